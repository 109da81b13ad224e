//! The preflight: every write of a plan is checked before the first is made.
//!
//! A dry run has the last word on the live state, since it passes all of the destination's admission. The policies are
//! also run here, for what a dry run cannot give: lines, every violation, and the effect of the plan's earlier steps.

use std::{
    collections::BTreeSet,
    time::{Duration, Instant},
};

use fairway_cluster::Error;
use fairway_gitops::{applied_form, plan::defines};
use fairway_manifest::Value;
use fairway_policy::FailurePolicy;
use fairway_preflight::{Bearing, Judgement, Rehearsal, Ruling, Write, may_be_mutated};
use futures::future::join_all;

use crate::{
    Comparison, Item, hooks,
    plan::{Action, Step},
};

const MUTATING_WEBHOOKS: &str = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations";
/// Steps that the policies have not come to by then are left to their dry runs.
const PATIENCE: Duration = Duration::from_secs(30);
const MAX_MESSAGE_BYTES: usize = 1000;

pub(crate) enum Check {
    Passed,
    /// It cannot be decided until the steps at these positions are taken.
    Deferred(BTreeSet<usize>),
    Failed {
        messages: Vec<String>,
        is_denial: bool,
    },
}

/// What the policies say of a step.
struct Opinion {
    /// After the earlier steps.
    judgements: Vec<Judgement>,
    /// On the live state alone, if there is a denial to explain.
    now: Vec<Ruling>,
}

struct Guard<'a> {
    steps: &'a [Step],
    /// The positions of the writes that others may depend on.
    groundwork: Vec<usize>,
    has_own_admission: bool,
    brings_policies: bool,
    /// The MutatingWebhookConfigurations, if they were needed.
    mutators: Vec<Value>,
}

/// One for each step.
pub(crate) async fn check(comparison: &Comparison, steps: &[Step]) -> Vec<Check> {
    let is_groundwork = |step: &Step| {
        let kinds = "Namespace CustomResourceDefinition ServiceAccount Role ClusterRole RoleBinding ClusterRoleBinding ResourceQuota LimitRange";
        step.is_write()
            && (step.action == Action::Prune
                || step.item.id.group == "kyverno.io"
                || kinds.split(' ').any(|kind| kind == step.item.id.kind))
    };
    let groundwork = steps.iter().enumerate().filter(|(_, step)| is_groundwork(step)).map(|(at, _)| at).collect();
    let brings_policies = steps.iter().any(|step| step.is_write() && step.item.id.group == "kyverno.io");
    let mut guard = Guard { steps, groundwork, has_own_admission: false, brings_policies, mutators: Vec::new() };
    let dry_run = async |step: &Step| {
        let can_try = step.is_write()
            && comparison.resource(&step.item.gvk).is_some()
            && guard.earlier(step, |earlier| earlier.prepares(step)).is_empty();
        if can_try { Some(step.send(comparison, true).await) } else { None }
    };
    let mut dry_runs = Vec::new();
    steps.iter().for_each(|step| dry_runs.push(dry_run(step)));
    let (answers, snapshot) =
        tokio::join!(join_all(dry_runs), comparison.site.admission.snapshot(&comparison.connection));
    let mut opinions: Vec<Opinion> = Vec::new();
    guard.has_own_admission = snapshot.is_some();
    if let Some(snapshot) = snapshot.filter(|snapshot| snapshot.has_policies() || brings_policies) {
        let plan = steps
            .iter()
            .zip(&answers)
            .map(|(step, answer)| (guard.writes(comparison, step, answer), matches!(answer, Some(Err(_)))));
        let plan: Vec<(Vec<Write>, bool)> = plan.collect();
        opinions = snapshot.rehearse(|rehearsals| rehearse(rehearsals, plan)).await.unwrap_or_default();
    }
    if opinions.iter().any(|opinion| opinion.denials().next().is_some()) {
        guard.mutators = comparison
            .connection
            .cluster
            .get(MUTATING_WEBHOOKS)
            .await
            .unwrap_or_default()
            .field("items")
            .items()
            .to_vec();
    }
    steps
        .iter()
        .zip(&answers)
        .enumerate()
        .map(|(at, (step, answer))| guard.conclude(step, answer, opinions.get(at)))
        .collect()
}

fn rehearse([mut planned, live]: [Rehearsal<'_>; 2], plan: Vec<(Vec<Write>, bool)>) -> Vec<Opinion> {
    let (mut opinions, began) = (Vec::new(), Instant::now());
    for (position, (writes, was_refused)) in plan.iter().enumerate().take_while(|_| began.elapsed() < PATIENCE) {
        let mut judgements = Vec::new();
        for write in writes {
            let judgement = planned.judge(write);
            planned.record(position, write, &judgement.object);
            judgements.push(judgement);
        }
        let is_denied = *was_refused || judgements.iter().any(|judgement| judgement.denials().next().is_some());
        let now = writes.iter().filter(|_| is_denied).flat_map(|write| live.judge(write).rulings).collect();
        opinions.push(Opinion { judgements, now });
    }
    opinions
}

impl Opinion {
    fn is_denied_now(&self, ruling: &Ruling) -> bool {
        self.now.iter().any(|other| other.bearing == Bearing::Denies && other.is_of_same_rule(ruling))
    }

    /// Whether the earlier steps may do away with all that our webhook has named in a refusal.
    fn is_lifted(&self, refusal: &str) -> bool {
        let mut later = self.judgements.iter().flat_map(|judgement| &judgement.rulings);
        let stays = |ruling: &Ruling| {
            matches!(ruling.bearing, Bearing::Open(_)) && !ruling.follows_plan && is_named(ruling, refusal)
        };
        !later.any(stays) && self.now.iter().any(|ruling| ruling.bearing != Bearing::Clear && is_named(ruling, refusal))
    }

    fn denials(&self) -> impl Iterator<Item = (&Judgement, &Ruling)> {
        self.judgements.iter().flat_map(|judgement| judgement.denials().map(move |ruling| (judgement, ruling)))
    }
}

impl Guard<'_> {
    /// The groundwork of earlier turns that passes a test.
    fn earlier(&self, step: &Step, holds: impl Fn(&Step) -> bool) -> BTreeSet<usize> {
        let is_it = |at: &usize| self.steps.get(*at).is_some_and(|earlier| earlier.turn < step.turn && holds(earlier));
        self.groundwork.iter().copied().filter(is_it).collect()
    }

    /// The requests of a step. The answer to its dry run has the true defaults, and the mutations of other webhooks.
    fn writes(&self, comparison: &Comparison, step: &Step, answer: &Option<Result<Value, Error>>) -> Vec<Write> {
        let Item { gvk, target, live, .. } = &step.item;
        let crds = self.groundwork.iter().filter_map(|at| Some(&self.steps.get(*at)?.item.target));
        let crd: Value = crds.into_iter().find(|crd| defines(crd, gvk)).into();
        let plural = comparison
            .resource(gvk)
            .map_or_else(|| crd.at(&["spec", "names", "plural"]).to_text(), |served| served.plural.clone());
        let write = |object: Value, old: &Value| Write {
            object,
            old: old.clone(),
            plural: plural.clone(),
            crd: crd.clone(),
            ..Write::default()
        };
        match (&step.action, answer) {
            (Action::Apply, _) if applied_form(target, live) == *live => Vec::new(),
            // It also has the mutations of the policies as they are now.
            (Action::Apply, Some(Ok(answer))) if !self.brings_policies => vec![write(answer.clone(), live)],
            (Action::Apply, _) => vec![write(applied_form(target, live), live)],
            (Action::Hook, _) if !hooks::replaces(&step.item) => vec![write(applied_form(target, live), live)],
            (Action::Replace | Action::Hook, _) => {
                vec![write(Value::Null, live), write(applied_form(target, &Value::Null), &Value::Null)]
            }
            (Action::Prune, _) => vec![write(Value::Null, live)],
            (Action::Leave(..) | Action::Refuse(_), _) => Vec::new(),
        }
    }

    fn conclude(&self, step: &Step, answer: &Option<Result<Value, Error>>, opinion: Option<&Opinion>) -> Check {
        if let Action::Refuse(message) = &step.action {
            return Check::Failed { messages: vec![message.clone()], is_denial: false };
        }
        let (refusal, error) = match answer {
            Some(Err(error)) => (error.to_string(), Some(error)),
            _ => (String::new(), None),
        };
        let is_certain = |(judgement, ruling): &(&Judgement, &Ruling)| match answer {
            Some(tried)
                if step.action != Action::Replace && opinion.is_some_and(|opinion| opinion.is_denied_now(ruling)) =>
            {
                // The API server has judged the same, and this webhook names each of its policies that denies.
                let is_covered = refusal.contains("\"validate.kyverno.svc-fail\"")
                    && ruling.policy.failure_policy == FailurePolicy::Fail;
                tried.is_err() && (!is_covered || is_named(ruling, &refusal))
            }
            Some(Ok(_)) if step.action == Action::Apply && !self.brings_policies => true,
            _ => step.action == Action::Prune || !self.may_be_changed(step, judgement),
        };
        let denials: Vec<(&Judgement, &Ruling)> =
            opinion.into_iter().flat_map(Opinion::denials).filter(is_certain).collect();
        let is_ours = error.is_some_and(Error::is_denial)
            && ["validate", "mutate"].iter().any(|verb| refusal.contains(&format!("\"{verb}.kyverno.svc")));
        let judgements = opinion.into_iter().flat_map(|opinion| &opinion.judgements);
        let is_before = |at: &usize| self.steps.get(*at).is_some_and(|earlier| earlier.turn < step.turn);
        let mut after: BTreeSet<usize> =
            judgements.flat_map(|judgement| &judgement.after).copied().filter(is_before).collect();
        match error {
            None => {
                let may_need_roles = answer.is_none() && step.item.id.group == "kyverno.io";
                let is_needed = |earlier: &Step| {
                    earlier.prepares(step) || (may_need_roles && earlier.item.id.group == "rbac.authorization.k8s.io")
                };
                after.append(&mut self.earlier(step, is_needed));
            }
            Some(_) if is_ours && self.has_own_admission => {
                after.retain(|_| opinion.is_some_and(|opinion| opinion.is_lifted(&refusal)))
            }
            Some(error) => after = self.earlier(step, |earlier| self.may_lift(earlier, step, error)),
        }
        // An earlier wave may bring up the webhook, or define the kind.
        if answer.is_none() || refusal.contains("failed calling webhook") || refusal.contains("conversion webhook") {
            let is_earlier = |other: &Step| other.is_write() && other.stage() < step.stage();
            after.extend(self.steps.iter().rposition(is_earlier).filter(|_| after.is_empty()));
        }
        if denials.is_empty() && (error.is_none() || !after.is_empty()) {
            return if after.is_empty() || !step.is_write() { Check::Passed } else { Check::Deferred(after) };
        }
        let is_told = !after.is_empty() || (is_ours && denials.iter().any(|(_, ruling)| is_named(ruling, &refusal)));
        let violation = |(judgement, ruling): &(&Judgement, &Ruling)| {
            let message = step.item.live.redact(&judgement.message(ruling)).replace('\n', " ");
            let message = message.get(..message.floor_char_boundary(MAX_MESSAGE_BYTES)).unwrap_or_default();
            let line = judgement.line_in(&step.item.target, ruling);
            step.tell(line, &format!("policy {}, rule {}: {message}", ruling.policy.id, ruling.finding.rule))
        };
        let messages = denials.iter().map(violation).chain(error.filter(|_| !is_told).map(|error| step.refusal(error)));
        Check::Failed {
            messages: messages.collect(),
            is_denial: !denials.is_empty() || error.is_some_and(Error::is_denial),
        }
    }

    /// Whether admission that is not ours may change the object before the policies see it.
    fn may_be_changed(&self, step: &Step, judgement: &Judgement) -> bool {
        let is_range = |earlier: &Step| {
            earlier.item.id.is("", "LimitRange") && earlier.item.id.namespace == step.item.id.namespace
        };
        (step.item.id.is("", "Pod") && !self.earlier(step, is_range).is_empty())
            || may_be_mutated(judgement, &self.mutators)
    }

    /// Whether an earlier step may do away with a refusal that our policies have no part in.
    fn may_lift(&self, earlier: &Step, step: &Step, error: &Error) -> bool {
        let (Item { id, target, live, .. }, refusal) = (&earlier.item, error.to_string());
        let (is_forbidden, is_there) = (error.is_denial(), id.namespace == step.item.id.namespace);
        match (id.group.as_str(), id.kind.as_str()) {
            ("kyverno.io", _) if !self.has_own_admission => error.is_denial() && refusal.contains(".kyverno.svc"),
            _ if earlier.action == Action::Prune => is_in_the_way(&earlier.item, &step.item, &refusal),
            ("", "Namespace") => {
                is_forbidden
                    && id.name == step.item.id.namespace
                    && applied_form(target, live).meta("labels") != live.meta("labels")
            }
            ("", "ResourceQuota") => is_there && !error.is_denial() && refusal.contains(&format!("quota: {}", id.name)),
            ("", "LimitRange") => is_there && error.has_code(403) && refusal.contains(" usage per "),
            ("rbac.authorization.k8s.io", _) => {
                step.item.id.group == "kyverno.io" && refusal.contains("requires permissions")
            }
            _ => false,
        }
    }
}

fn is_named(ruling: &Ruling, refusal: &str) -> bool {
    refusal.contains(&format!("\n{}:", ruling.policy.name))
        && refusal.contains(&format!("\n  {}:", ruling.finding.rule))
}

/// Whether a refusal is only that `old` still holds what `new` wants, as when a Service or an Ingress is renamed.
fn is_in_the_way(old: &Item, new: &Item, refusal: &str) -> bool {
    let spec = old.live.field("spec");
    let names = |held: &str| refusal.split([' ', '"', ',', ':']).any(|word| word == held);
    let mut held =
        spec.field("ports").items().iter().map(|port| port.field("nodePort")).chain([spec.field("clusterIP")]);
    old.id.kind == new.id.kind
        && refusal.contains("already")
        && (names(&format!("{}/{}", old.id.namespace, old.id.name))
            || held.any(|held| !held.is_null() && names(&held.to_text())))
}
