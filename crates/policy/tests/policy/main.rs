//! Policies as data: each test is a small policy, a request, and what must come out.
#![cfg(test)]

mod checks;
mod confinement;
mod matching;
mod submission;
mod variables;

use std::cell::RefCell;

use fairway_manifest::{Gvk, Value, object};
use fairway_policy::{
    Answer, Compiled, Evaluation, FULL_STEPS, Finding, Need, Operation, Phase, Request, RuleKind, Setting, Severity,
    World,
};

fn yaml(text: &str) -> Value {
    fairway_manifest::read(text).unwrap().remove(0).value
}

/// A policy with one rule for Pods. Both arguments are the insides of flow maps, merged over the defaults.
fn policy(spec: &str, rule: &str) -> Value {
    let rule = yaml("{name: r, validate: {failureAction: Enforce}}").merged(&yaml(&format!("{{{rule}}}")));
    let rule =
        if rule.get("match").is_some() { rule } else { rule.merged(&yaml("match: {resources: {kinds: [Pod]}}")) };
    let spec = object! { "background": false, "rules": Value::array([rule]) }.merged(&yaml(&format!("{{{spec}}}")));
    yaml("{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}}").with(&["spec"], spec)
}

fn compile(policy: &Value) -> Compiled {
    fairway_policy::compile(policy, Setting::Cluster)
}

/// A request by alice to create a Pod in `shop`, with `fields` merged over it.
fn request(fields: &str) -> Request {
    let defaults = "{operation: CREATE, namespace: shop, userInfo: {username: alice, groups: [dev]}, oldObject: null,
                     object: {apiVersion: v1, kind: Pod, metadata: {name: web}}}";
    let review = yaml(defaults).merged(&yaml(&format!("{{{fields}}}")));
    let kind = Gvk::of(review.given("object").unwrap_or(review.field("oldObject")));
    Request::new(review.clone(), kind, Operation::parse(review.field("operation").text()).unwrap())
}

/// Answers every look-up alike, and remembers what it was made to fetch.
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
        let policy = compile(policy).policy;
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

    /// `status: message` for each finding, or `none`.
    fn outcome(&self, policy: &Value, fields: &str) -> String {
        let lines: Vec<_> = self
            .findings(policy, &request(fields))
            .iter()
            .map(|found| format!("{}: {}", found.status.name(), found.message()))
            .collect();
        if lines.is_empty() { "none".to_owned() } else { lines.join("\n") }
    }
}

impl World for Stub {
    fn answer(&self, need: &Need) -> Option<Answer> {
        self.fetched.borrow().contains(need).then(|| self.answer.clone())
    }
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
