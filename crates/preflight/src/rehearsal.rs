//! A plan, gone through step by step.

use std::{
    collections::{BTreeSet, HashMap},
    sync::{Arc, OnceLock},
};

use fairway_manifest::{Gvk, Text, Value, object};
use fairway_merge::with_defaults;
use fairway_policy::{
    Effect, Evaluation, FULL_STEPS, FailurePolicy, Finding, Mark, Operation, Phase, Policy, PolicySet, Request, Status,
    World,
};
use jiff::Timestamp;

use crate::{
    Admission, Bearing, Judgement, Ruling,
    overlay::{Overlay, Written},
    routing,
};

pub struct Rehearsal<'a> {
    admission: Admission,
    /// Shared, until a step changes it.
    set: OnceLock<Arc<PolicySet>>,
    live: &'a dyn World,
    /// The `userInfo` of whoever writes, or null if that is not known.
    user: Value,
    now: Timestamp,
    written: Written,
    /// The steps that have changed each policy or its exceptions.
    changes: HashMap<Text, Vec<usize>>,
    pub explains: bool,
}

#[derive(Clone, Default)]
pub struct Write {
    /// Null for a deletion.
    pub object: Value,
    /// Null for a creation.
    pub old: Value,
    pub plural: Text,
    /// The definition of a custom kind, for its defaults. It may be null.
    pub crd: Value,
    pub subresource: Text,
}

impl Write {
    pub fn subject(&self) -> &Value {
        if self.object.is_null() { &self.old } else { &self.object }
    }

    pub fn operation(&self) -> Operation {
        match (&self.object, &self.old) {
            (Value::Null, _) => Operation::Delete,
            (_, Value::Null) => Operation::Create,
            _ => Operation::Update,
        }
    }
}

impl<'a> Rehearsal<'a> {
    /// `set` is what `admission` has in force.
    pub fn new(admission: &Admission, set: &Arc<PolicySet>, live: &'a dyn World, user: &Value, now: Timestamp) -> Self {
        let (written, changes) = Default::default();
        Self {
            admission: admission.clone(),
            set: set.clone().into(),
            live,
            user: user.clone(),
            now,
            written,
            changes,
            explains: false,
        }
    }

    /// Takes a step as done, which has left `object`.
    pub fn record(&mut self, step: usize, write: &Write, object: &Value) {
        let (subject, is_removal) = (write.subject(), write.object.is_null());
        for id in self.admission.change(subject, is_removal) {
            self.changes.entry(id).or_default().push(step);
            self.set.take();
        }
        if subject.kind() == "Namespace" && write.old.is_null() {
            let set = self.set.get_or_init(|| self.admission.in_force().into());
            let rules = set.policies().iter().flat_map(|policy| policy.rules.iter());
            let rules =
                rules.filter(|rule| rule.targets.iter().any(|target| target.kind.covers(&Gvk::of(subject), "")));
            let plurals =
                rules.flat_map(|rule| rule.duty.made_kinds()).map(|made| Gvk::new("", "", &made.kind).likely_plural());
            self.written.generated.extend(plurals.map(|plural| (subject.name().into(), plural)));
        }
        let (kind, key) =
            ((Gvk::of(subject).group, write.plural.clone()), (subject.namespace().into(), subject.name().into()));
        self.written.insert(kind, key, step, if is_removal { Value::Null } else { object.clone() });
    }

    /// Judges a write against the live state and the steps that are recorded.
    pub fn judge(&self, write: &Write) -> Judgement {
        let (set, world) = (self.set.get_or_init(|| self.admission.in_force().into()), self.overlay());
        let mut request = self.request(write);
        let routing = routing::clauses(&request, &self.admission.published.settings, &world);
        let mut doubt = routing
            .iter()
            .find(|clause| clause.mark == Mark::Open)
            .map(|clause| format!("it is not known whether {}", clause.text));
        let (rulings, explanations) = Default::default();
        let mut judgement = Judgement {
            object: request.subject.clone(),
            routing,
            rulings,
            explanations,
            after: world.used.take(),
            review: request.review.clone(),
            namespace_labels: self.written.labels_of(&request.namespace),
        };
        let is_spared = judgement.is_spared();
        if is_spared && !self.explains {
            return judgement;
        }
        let mut policies: Vec<&Arc<Policy>> =
            if self.explains { set.policies().iter().collect() } else { set.candidates(&request).collect() };
        policies.retain(|policy| (policy.admission && !policy.is_removed_by(&request)) || self.explains);
        // The API server calls the webhook that may be ignored, then the one that may not, then those of single policies.
        let mut mutators = policies.clone();
        mutators
            .sort_by_key(|policy| (!policy.match_conditions.is_empty(), policy.failure_policy == FailurePolicy::Fail));
        let turns = mutators.into_iter().map(|policy| (policy, Phase::Mutate));
        let turns = turns.chain(policies.iter().map(|policy| (*policy, Phase::Validate)));
        let turns = turns.chain(policies.iter().filter(|_| self.explains).map(|policy| (*policy, Phase::Triggers)));
        for (policy, phase) in turns.filter(|(policy, phase)| policy.has_rules_for(*phase)) {
            let evaluation = Evaluation { phase, request: &request, world: &world, now: self.now, steps: FULL_STEPS };
            let findings = policy.evaluate(evaluation).unwrap_or_default();
            let is_called = !is_spared && policy.admission && !policy.is_removed_by(&request);
            let mut after: BTreeSet<usize> = world.used.take();
            after.extend(self.changes.get(&policy.id).into_iter().flatten());
            if self.explains {
                judgement
                    .explanations
                    .extend(policy.explain(evaluation, &findings).into_iter().map(|one| (policy.clone(), one)));
            }
            let patched =
                Finding::last_patched(&findings).filter(|_| is_called && policy.match_conditions.is_empty()).cloned();
            for finding in findings {
                let bearing = if is_called { self.bearing(policy, &finding, doubt.as_deref()) } else { Bearing::Clear };
                if phase == Phase::Mutate && matches!(bearing, Bearing::Open(_)) {
                    doubt.get_or_insert_with(|| {
                        format!("the rule {} of {} may change the object first", finding.rule, policy.id)
                    });
                }
                judgement.rulings.push(Ruling {
                    policy: policy.clone(),
                    finding,
                    bearing,
                    follows_plan: !after.is_empty(),
                });
            }
            judgement.after.append(&mut after);
            if let Some(object) = patched {
                request = request.with_object(&with_defaults(&object, &write.crd));
            }
        }
        // A policy that a step has removed or narrowed is no candidate any more.
        judgement.after.extend(self.changes.values().flatten());
        Judgement { object: request.subject, ..judgement }
    }

    fn bearing(&self, policy: &Policy, finding: &Finding, doubt: Option<&str>) -> Bearing {
        let has_failed = matches!(finding.status, Status::Fail | Status::Error);
        let needs_user =
            self.user.is_null() && policy.rule(&finding.rule).is_some_and(|(_, rule)| rule.needs_requester);
        match doubt {
            _ if matches!(finding.effect, Effect::Undecided(_)) => Bearing::Open(finding.message().into_owned()),
            _ if needs_user => Bearing::Open("it needs to know who writes".to_owned()),
            _ if !has_failed && finding.patched().is_none() => Bearing::Clear,
            _ if !policy.match_conditions.is_empty() => {
                Bearing::Open("it has matchConditions, which the API server evaluates".to_owned())
            }
            _ if !has_failed => Bearing::Clear,
            _ if !policy.blocks(finding) => Bearing::Audited,
            Some(doubt) => Bearing::Open(format!("it would deny, but {doubt}")),
            None => Bearing::Denies,
        }
    }

    fn overlay(&self) -> Overlay<'_> {
        Overlay { live: self.live, written: &self.written, used: Default::default() }
    }

    fn request(&self, write: &Write) -> Request {
        let (subject, operation) = (write.subject(), write.operation());
        let gvk = Gvk::of(subject);
        let mut object: Value = (!write.object.is_null()).then(|| with_defaults(&write.object, &write.crd)).into();
        let (mut old, mut kind) = (write.old.clone(), gvk.to_fields());
        if write.subresource == "scale" {
            [object, old] = [object, old].map(|whole| scale(&whole));
            kind = Gvk::of(&object).to_fields();
        }
        let resource = object! { "group": &gvk.group, "version": &gvk.version, "resource": &write.plural };
        let is_namespace = gvk.group.is_empty() && gvk.kind == "Namespace";
        let review = object! {
            "operation": operation.name(), "kind": &kind, "requestKind": kind, "resource": &resource,
            "requestResource": resource, "name": subject.name(), "object": object, "oldObject": old, "userInfo": &self.user,
            "namespace": if is_namespace { subject.name() } else { subject.namespace() }, "dryRun": false,
        };
        let review = review.merged(&object! { "subResource": &write.subresource }.compact());
        let mut request = Request::new(review, gvk, operation);
        request.default_registry = self.admission.published.settings.default_registry.clone();
        request
    }
}

fn scale(object: &Value) -> Value {
    let metadata = object! { "name": object.name(), "namespace": object.namespace() };
    let spec = object! { "replicas": object.at(&["spec", "replicas"]) };
    object! { "apiVersion": "autoscaling/v1", "kind": "Scale", "metadata": metadata, "spec": spec }
}
