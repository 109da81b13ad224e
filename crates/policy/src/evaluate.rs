//! Runs a policy's rules over one request.

use std::cell::Cell;

use fairway_jmespath::{Budget, Error};

use crate::{
    Action, Effect, FailurePolicy, Finding, Need, Operation, Policy, Request, Rule, RuleKind, Status, World, exception,
    language::{Body, Run, Scope},
    matching::{Side, Undecided},
    verdict::Outcome,
};

/// The steps that one policy may take over one request.
pub const FULL_STEPS: usize = 5_000_000;

/// The stack that a thread needs for the deepest evaluation that the limits allow.
pub const STACK_BYTES: usize = 64 << 20;

/// Everything that an evaluation depends on, besides the policy.
#[derive(Clone, Copy)]
pub struct Evaluation<'a> {
    pub phase: Phase,
    pub request: &'a Request,
    pub world: &'a dyn World,
    pub now: jiff::Timestamp,
    /// [`FULL_STEPS`], or fewer to find out cheaply whether the policy is a heavy one.
    pub steps: usize,
}

/// Which rules of a policy are run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Each finds the object as those before it left it.
    Mutate,
    Validate,
    /// The generate rules, and the mutate rules with targets.
    Deferred,
    /// The same rules, but only as far as their preconditions and exceptions. A pass means that one is set off.
    Triggers,
    /// The rule at this position.
    Rule(usize),
}

#[derive(Debug, PartialEq, Eq)]
pub enum Unfinished {
    Needs(Need),
    /// It takes more steps than it was given, which were fewer than [`FULL_STEPS`].
    Heavy,
}

impl Policy {
    pub fn has_rules_for(&self, phase: Phase) -> bool {
        self.rules.iter().enumerate().any(|(position, rule)| phase.runs(position, rule.kind))
    }

    /// Whether admission denies a request for this finding.
    pub fn blocks(&self, finding: &Finding) -> bool {
        (finding.action == Action::Enforce || finding.kind == RuleKind::Mutate)
            && (finding.status == Status::Fail
                || (finding.status == Status::Error && self.failure_policy == FailurePolicy::Fail))
    }

    /// A policy that denies everything must still let itself be deleted.
    pub fn is_removed_by(&self, request: &Request) -> bool {
        request.operation == Operation::Delete
            && crate::is_policy(&request.subject)
            && request.name() == self.name
            && request.namespace == self.namespace.as_deref().unwrap_or_default()
    }

    /// Whether a validate rule applies to a request and is enforced there, whatever it would then find.
    pub fn enforces(&self, rule: &Rule, evaluation: Evaluation<'_>) -> bool {
        let (budget, pending) = (Budget::new(evaluation.steps), Cell::new(None));
        let run = Run::new(evaluation, self, rule, &budget, &pending);
        let is_skipped = |body: &Body| {
            body.run(&Scope::root(&run), false)
                .is_ok_and(|outcome| outcome.is_some_and(|outcome| outcome.status == Status::Skip))
        };
        matches!(applies(&run), Ok(true))
            && action(rule, &run) == Ok(Action::Enforce)
            && !rule.body.as_ref().is_ok_and(is_skipped)
    }

    /// One finding for each rule that applies.
    pub fn evaluate(&self, evaluation: Evaluation<'_>) -> Result<Vec<Finding>, Unfinished> {
        let mut findings = Vec::new();
        if self.namespace.as_ref().is_some_and(|own| *own != evaluation.request.namespace) {
            return Ok(findings);
        }
        let (budget, pending) = (Budget::new(evaluation.steps), Cell::new(None));
        let mut patched: Option<Request> = None;
        for (position, rule) in self.rules.iter().enumerate() {
            if !evaluation.phase.runs(position, rule.kind) || !rule.may_cover(evaluation.request) {
                continue;
            }
            let request = patched.as_ref().unwrap_or(evaluation.request);
            let run = Run::new(Evaluation { request, ..evaluation }, self, rule, &budget, &pending);
            let finding = judge(&run).or_else(|need| match evaluation.world.is_closed() {
                true => Ok(Some(undecided(&run, need))),
                false => Err(need),
            });
            if budget.left() == 0 && evaluation.steps < FULL_STEPS {
                return Err(Unfinished::Heavy);
            }
            let Some(finding) = finding.map_err(Unfinished::Needs)? else { continue };
            if let Some(object) = finding.patched() {
                patched = Some(evaluation.request.with_object(object));
            }
            let is_decided = matches!(finding.status, Status::Pass | Status::Fail);
            findings.push(finding);
            if self.stops_at_first_rule && is_decided {
                break;
            }
        }
        Ok(findings)
    }
}

impl Phase {
    pub(crate) fn runs(self, position: usize, kind: RuleKind) -> bool {
        match self {
            Self::Mutate => kind == RuleKind::Mutate,
            Self::Validate => kind == RuleKind::Validate,
            Self::Deferred | Self::Triggers => kind.is_deferred(),
            Self::Rule(wanted) => position == wanted,
        }
    }
}

fn judge(run: &Run<'_>) -> Result<Option<Finding>, Need> {
    let rule = run.rule;
    let Some(mut outcome) = outcome(run)? else { return Ok(None) };
    if outcome.status == Status::Fail
        && run.request.operation == Operation::Update
        && rule.action == Action::Enforce
        && rule.allows_existing_violations
        && was_violated_before(run)?
    {
        outcome = Outcome::new(Status::Skip, "skipping the rule evaluation as pre-existing violations are allowed");
    }
    let action = if matches!(outcome.status, Status::Fail | Status::Error) { action(rule, run)? } else { rule.action };
    Ok(Some(finding(rule, outcome, action)))
}

fn undecided(run: &Run<'_>, need: Need) -> Finding {
    let outcome = Outcome::new(Status::Skip, format!("it needs {need}"));
    finding(
        run.rule,
        Outcome { effect: Effect::Undecided(need.into()), ..outcome },
        action(run.rule, run).unwrap_or(Action::Enforce),
    )
}

fn finding(rule: &Rule, Outcome { status, note, path, properties, effect }: Outcome, action: Action) -> Finding {
    Finding { rule: rule.name.clone(), kind: rule.kind, effect, status, action, path, note, properties }
}

fn outcome(run: &Run<'_>) -> Result<Option<Outcome>, Need> {
    let error = |message: String| Ok(Some(Outcome::new(Status::Error, message)));
    match (applies(run), &run.rule.body) {
        (Ok(false), _) => Ok(None),
        (Err(Undecided::Needs(need)), _) => Err(need),
        (Err(Undecided::Failed(cause)), _) => error(format!("failed to match the rule: {cause}")),
        (Ok(true), Err(reason)) => match (exception::covering(&Scope::root(run)), run.pending.take()) {
            (Ok(exceptions), _) if !exceptions.is_empty() => Ok(Some(exception::skip(&exceptions))),
            (Err(_), Some(need)) => Err(need),
            _ => error(format!("the rule cannot be run: {reason}")),
        },
        (Ok(true), Ok(body)) => {
            body.run(&Scope::root(run), run.phase == Phase::Triggers).or_else(|fault| match run.pending.take() {
                Some(need) if *fault.error.cause() == Error::Pending => Err(need),
                _ => error(match run.unavailable.take() {
                    Some(name) => format!(
                        "{fault}; context entry `{name}`: there is no cluster to ask, and no value was given for it"
                    ),
                    None => fault.to_string(),
                }),
            })
        }
    }
}

fn applies(run: &Run<'_>) -> Result<bool, Undecided> {
    let matched = run.rule.matches.holds(run, Side::Match);
    if matches!(matched, Ok(false)) {
        return Ok(false);
    }
    match run.rule.excludes.as_ref().map_or(Ok(false), |filter| filter.holds(run, Side::Exclude)) {
        Ok(true) => Ok(false),
        Ok(false) => matched,
        Err(undecided) => Err(undecided),
    }
}

fn was_violated_before(run: &Run<'_>) -> Result<bool, Need> {
    let before = run.request.creation_of_old_object();
    Ok(outcome(&run.with_request(&before))?.is_some_and(|outcome| outcome.status == Status::Fail))
}

fn action(rule: &Rule, run: &Run<'_>) -> Result<Action, Need> {
    for (filter, action) in rule.overrides.iter().chain(run.policy.overrides.iter().filter(|_| !rule.has_own_action)) {
        match filter.holds(run, Side::Exclude) {
            Ok(false) => {}
            Ok(true) => return Ok(*action),
            Err(Undecided::Needs(need)) => return Err(need),
            // A failed look-up must not soften the rule.
            Err(Undecided::Failed(_)) if *action == Action::Enforce => return Ok(Action::Enforce),
            Err(Undecided::Failed(_)) => {}
        }
    }
    Ok(rule.action)
}
