//! Judges one resource as if it were being sent to a cluster.

use std::sync::Arc;

use anyhow::ensure;
use fairway_manifest::{Gvk, Value, is_builtin_cluster_scoped, object};
use fairway_policy::{
    Action, Answer, Evaluation, Exception, FULL_STEPS, Finding, Need, Operation, Phase, Policy, PolicySet, Request,
    RuleKind, Status, World,
};

use crate::{
    input::{Located, Place},
    mocks::Mocks,
    remote::Remote,
    stored::Stored,
    values::{Values, over},
};

pub(crate) struct Judge {
    pub(crate) set: PolicySet,
    /// The policies with mutate or generate rules.
    pub(crate) makers: Vec<Arc<Policy>>,
    pub(crate) values: Values,
    pub(crate) stored: Stored,
    pub(crate) mocks: Mocks,
    /// With `--cluster`, where look-ups go.
    pub(crate) live: Option<Remote>,
    pub(crate) now: jiff::Timestamp,
}

/// A finding, with its policy.
pub(crate) struct Ruling<'a> {
    pub(crate) policy: &'a Policy,
    pub(crate) finding: Finding,
    /// The resource after that policy.
    pub(crate) resource: Value,
}

impl Judge {
    pub(crate) fn new(policies: Vec<Arc<Policy>>, exceptions: &[Arc<Exception>], values: Values) -> Self {
        let set = PolicySet::with_exceptions(policies, exceptions.iter().cloned());
        let makers = set
            .policies()
            .iter()
            .filter(|policy| policy.rules.iter().any(|rule| rule.kind != RuleKind::Validate))
            .cloned()
            .collect();
        let (mocks, stored) = Default::default();
        Self { set, makers, values, mocks, stored, live: None, now: jiff::Timestamp::now() }
    }

    /// Mutates, then validates what came of that, then runs the rest. `operation` overrides the one in the values.
    pub(crate) fn judge(&self, resource: &Value, operation: Option<Operation>) -> Vec<Ruling<'_>> {
        let (common, mut current, mut rulings) = (self.values.common(), resource.clone(), Vec::new());
        let mut request = self.request(resource, &common, operation);
        // Values for one policy can change the object, so then the index cannot choose for it.
        let has_particular = self.values.has_particular(resource.name());
        let policies: Vec<&Arc<Policy>> =
            if has_particular { self.set.policies().iter().collect() } else { self.set.candidates(&request).collect() };
        for phase in [Phase::Mutate, Phase::Validate, Phase::Deferred] {
            for policy in policies.iter().filter(|policy| policy.has_rules_for(phase)) {
                let own = self
                    .values
                    .particular(&policy.name, resource.name())
                    .map(|own| (self.request(&current, &own, operation), own));
                let (asked, variables) = own.as_ref().map_or((&request, &common), |(request, own)| (request, own));
                let world = Surroundings { judge: self, variables };
                // This world fetches as it is asked, and all steps are granted, so the evaluation always ends.
                let evaluation = Evaluation { phase, request: asked, world: &world, now: self.now, steps: FULL_STEPS };
                let findings = policy.evaluate(evaluation).unwrap_or_default();
                if let Some(patched) = findings.iter().rev().find_map(Finding::patched) {
                    // What the values added to the object is no part of the resource.
                    current = fairway_merge::patched(&current, &fairway_merge::patch(&asked.subject, patched));
                    request = request.with_object(&self.request(&current, &common, operation).subject);
                }
                rulings.extend(findings.into_iter().map(|finding| Ruling {
                    policy,
                    finding,
                    resource: current.clone(),
                }));
            }
        }
        rulings
    }

    fn request(&self, resource: &Value, variables: &Value, operation: Option<Operation>) -> Request {
        let given = variables.field("request");
        let named = operation.map(|operation| operation.name().into()).or_else(|| given.given("operation").cloned());
        let operation = named.as_ref().and_then(|name| Operation::parse(name.text())).unwrap_or(Operation::Create);
        let gvk = Gvk::of(resource);
        let (kind, subresource) =
            self.values.parent_of(&gvk).cloned().unwrap_or_else(|| (gvk.clone(), Default::default()));
        let mut fields = vec![
            ("kind", gvk.to_fields()),
            ("name", resource.name().into()),
            ("namespace", resource.namespace().into()),
        ];
        fields.extend((operation != Operation::Delete).then(|| ("object", resource.clone())));
        fields.extend(
            matches!(operation, Operation::Update | Operation::Delete).then(|| ("oldObject", resource.clone())),
        );
        fields.extend((!subresource.is_empty()).then(|| ("subResource", subresource.into())));
        let review = over(&over(&Value::object(fields), &self.values.requester), given);
        let review = review.with(&["operation"], named.unwrap_or_else(|| operation.name().into()));
        let mut request = Request::new(review, kind, operation);
        request.namespace = request.subject.namespace().into();
        request
    }
}

impl Ruling<'_> {
    /// As a report says it. A failure is only a warning in a policy that is not scored, or if audits are to warn.
    pub(crate) fn result(&self, audits_warn: bool) -> &'static str {
        let warns = audits_warn && self.finding.status == Status::Fail && self.finding.action == Action::Audit;
        if warns { "warn" } else { self.policy.verdict(&self.finding) }
    }
}

struct Surroundings<'a> {
    judge: &'a Judge,
    variables: &'a Value,
}

impl World for Surroundings<'_> {
    fn answer(&self, need: &Need) -> Option<Answer> {
        let Judge { values, mocks, stored, live, .. } = self.judge;
        let given = match need {
            Need::NamespaceLabels(namespace) => values.labels_of(namespace).cloned().map(Answer::Found),
            Need::Roles(_) => {
                let held = |key: &str| {
                    self.variables.field("request").given(key).unwrap_or(values.requester.field(key)).clone()
                };
                Some(Answer::Found(object! { "roles": held("roles"), "clusterRoles": held("clusterRoles") }))
            }
            Need::Addresses(name) => Some(match crate::jp::resolve(name) {
                Ok(addresses) => Answer::Found(Value::array(addresses.iter().map(ToString::to_string))),
                Err(error) => Answer::Failed(error.to_string()),
            }),
            _ => mocks.answer(need),
        };
        let fetched = || live.as_ref().map(|remote| remote.answer(need));
        Some(given.or_else(fetched).or_else(|| stored.answer(need)).unwrap_or(Answer::Unavailable))
    }

    fn values(&self, policy: &Policy, rule: &str) -> Option<Value> {
        // What was given under `request` is in the request already.
        let shared = self.variables.entries().iter().filter(|entry| entry.key != "request");
        let shared = (!self.variables.is_empty())
            .then(|| Value::object(shared.map(|entry| (entry.key.clone(), entry.value.clone()))));
        match self.judge.values.of_rule(&policy.name, rule) {
            Some(own) => Some(over(&shared.unwrap_or_default(), own)),
            None => shared,
        }
    }
}

pub(crate) fn prepared(paths: &[std::path::PathBuf]) -> anyhow::Result<Vec<Located>> {
    crate::input::objects(paths)?.into_iter().map(prepare).collect()
}

/// Checks that a document is an object, and fills in what the API server would: above all, the namespace.
pub(crate) fn prepare(Located { value, place }: Located) -> anyhow::Result<Located> {
    check_kind(&value, &place)?;
    let needs_namespace = value.namespace().is_empty() && !is_builtin_cluster_scoped(&Gvk::of(&value));
    let value = if needs_namespace { value.with(&["metadata", "namespace"], "default".into()) } else { value };
    Ok(Located { value: fill_empty_maps(&value).unwrap_or(value), place })
}

pub(crate) fn check_kind(value: &Value, place: &Place) -> anyhow::Result<()> {
    for key in ["kind", "apiVersion"] {
        ensure!(!value.field(key).text().is_empty(), "{place}: this is not a Kubernetes object: it has no `{key}`");
    }
    let kind = value.kind();
    // The API server would refuse it. Here it would match no rule, and so seem to pass.
    let is_kind = kind.starts_with(|c: char| c.is_ascii_uppercase())
        && kind.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    ensure!(is_kind, "{place}: `{kind}` is not a kind: a kind is one capitalised word, such as `Deployment`");
    Ok(())
}

/// `labels:` with nothing after it is an empty map. Gives `None` where there is nothing to change.
fn fill_empty_maps(value: &Value) -> Option<Value> {
    if let Some(items) = value.as_array() {
        let (first, filled) =
            items.iter().enumerate().find_map(|(index, item)| Some((index, fill_empty_maps(item)?)))?;
        let rest = items.iter().skip(first + 1).map(|item| fill_empty_maps(item).unwrap_or_else(|| item.clone()));
        return Some(Value::array(items.iter().take(first).cloned().chain([filled]).chain(rest)));
    }
    let mut changes = value.entries().iter().enumerate().filter_map(|(position, entry)| {
        let is_map = || {
            matches!(
                entry.key.as_str(),
                "labels" | "annotations" | "matchLabels" | "nodeSelector" | "data" | "stringData"
            )
        };
        let filled = if entry.value.is_null() && is_map() {
            Some(Value::Object(Default::default()))
        } else {
            fill_empty_maps(&entry.value)
        };
        Some((position, filled?))
    });
    let first = changes.next()?;
    let mut entries = value.entries().to_vec();
    for (position, filled) in [first].into_iter().chain(changes) {
        entries.get_mut(position)?.value = filled;
    }
    Some(Value::Object(fairway_manifest::Object::take(&mut entries, 0)))
}
