//! Policies as data: each test is a small policy, a request, and what must come out.
#![cfg(test)]

mod assertions;
mod checks;
mod cleanup;
mod confinement;
mod exceptions;
mod generation;
mod matching;
mod mutation;
mod pod_security;
mod settings;
mod submission;
mod targets;
mod variables;

use std::cell::RefCell;

use fairway_manifest::{Gvk, Value, object};
use fairway_policy::{
    Answer, Compiled, Evaluation, FULL_STEPS, Finding, Need, Operation, Phase, Policy, Request, RuleKind, Setting,
    Severity, World,
};

fn yaml(text: &str) -> Value {
    fairway_manifest::read(text).unwrap().remove(0).value
}

/// A policy with one rule for Pods. Both arguments are the insides of flow maps, merged over the defaults.
fn policy(spec: &str, rule: &str) -> Value {
    let rule = yaml(&format!("{{{rule}}}"));
    let validates = rule.get("mutate").or(rule.get("generate")).is_none();
    let rule = yaml(if validates { "{name: r, validate: {failureAction: Enforce}}" } else { "name: r" }).merged(&rule);
    let rule =
        if rule.get("match").is_some() { rule } else { rule.merged(&yaml("match: {resources: {kinds: [Pod]}}")) };
    let spec = object! { "background": false, "rules": Value::array([rule]) }.merged(&yaml(&format!("{{{spec}}}")));
    yaml("{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}}").with(&["spec"], spec)
}

fn compile(policy: &Value) -> Compiled {
    fairway_policy::compile(policy, Setting::Cluster)
}

/// A policy that a cluster would accept.
#[track_caller]
fn sound(policy: &Value) -> Policy {
    let compiled = compile(policy);
    assert_eq!(compiled.problems(Severity::Error).next(), None, "{policy}");
    compiled.policy
}

/// A request by alice to create a Pod in `shop`, with `fields` merged over it.
fn request(fields: &str) -> Request {
    let defaults = "{operation: CREATE, namespace: shop, userInfo: {username: alice, groups: [dev]}, oldObject: null,
                     object: {apiVersion: v1, kind: Pod, metadata: {name: web}}}";
    let review = yaml(defaults).merged(&yaml(&format!("{{{fields}}}")));
    let kind = Gvk::of(review.given("object").unwrap_or(review.field("oldObject")));
    Request::new(review.clone(), kind, Operation::parse(review.field("operation").text()).unwrap())
}

/// Answers every look-up alike, but for leaving out stored objects of other kinds, and remembers what it was made to fetch.
struct Stub {
    answer: Answer,
    fetched: RefCell<Vec<Need>>,
}

impl Stub {
    fn answering(text: &str) -> Self {
        Self { answer: Answer::Found(yaml(text)), fetched: RefCell::default() }
    }

    fn failing() -> Self {
        Self { answer: Answer::Failed("it is down".to_owned()), fetched: RefCell::default() }
    }

    fn findings(&self, policy: &Value, request: &Request) -> Vec<Finding> {
        self.evaluate(&compile(policy).policy, request)
    }

    fn evaluate(&self, policy: &Policy, request: &Request) -> Vec<Finding> {
        let phase = match policy.rules[0].kind {
            RuleKind::Validate => Phase::Validate,
            RuleKind::Mutate => Phase::Mutate,
            _ => Phase::Rule(0),
        };
        loop {
            match policy.evaluate(Evaluation {
                phase,
                request,
                world: self,
                now: jiff::Timestamp::UNIX_EPOCH,
                steps: FULL_STEPS,
            }) {
                Ok(findings) => return findings,
                Err(fairway_policy::Unfinished::Needs(need)) => self.fetched.borrow_mut().push(need),
                Err(heavy) => panic!("{heavy:?}"),
            }
        }
    }

    fn outcome(&self, policy: &Value, fields: &str) -> String {
        summary(&self.findings(policy, &request(fields)))
    }
}

impl World for Stub {
    fn answer(&self, need: &Need) -> Option<Answer> {
        self.fetched.borrow().contains(need).then(|| match (need, &self.answer) {
            (Need::Objects(selection), Answer::Found(all)) => Answer::Found(Value::array(
                all.items().iter().filter(|one| selection.kind.covers_parent(&Gvk::of(one))),
            )),
            _ => self.answer.clone(),
        })
    }
}

/// `status: message` for each finding, or `none`.
fn summary(findings: &[Finding]) -> String {
    let lines: Vec<_> = findings.iter().map(|found| format!("{}: {}", found.status.name(), found.message())).collect();
    if lines.is_empty() { "none".to_owned() } else { lines.join("\n") }
}

/// The rule is valid, and its outcome starts with `expected`.
#[track_caller]
fn check(rule: &str, fields: &str, expected: &str) {
    let policy = policy("", rule);
    assert_eq!(compile(&policy).problems(Severity::Error).next(), None);
    let world = Stub::answering("{tier: gold, roles: ['shop:releaser'], clusterRoles: [view], data: {limit: '3'}}");
    let outcome = world.outcome(&policy, fields);
    assert!(outcome.starts_with(expected), "{rule}\nover {fields}\ngave {outcome}");
}
