//! An attempt at a sync, one stage at a time. All that it has done is in its results, so any controller can go on.

use std::collections::HashSet;

use fairway_cluster::Error;
use fairway_gitops::{
    Id,
    health::{Health, Status},
    hooks::Phase,
};
use fairway_manifest::{Text, Value, object};

use crate::{
    Comparison, Memory,
    guard::{self, Check},
    hooks,
    plan::{self, Action, Step},
    stage::Runner,
    writes::read,
};

/// How the message of a sync that admission would deny begins.
pub(crate) const STOPPED: &str = "stopped before the first write";
/// The operation's message has this many failures, and the results of the objects have the rest.
const MAX_LISTED: usize = 50;

#[derive(Default)]
pub(crate) struct Attempt {
    pub(crate) results: Vec<Value>,
    pub(crate) outcome: Outcome,
}

#[derive(Default)]
pub(crate) enum Outcome {
    #[default]
    Succeeded,
    Failed(String),
    /// It goes on when its results are stored, or when what this names is done.
    Waiting(String),
}

#[derive(Clone, Copy)]
pub(crate) struct Order<'a> {
    pub(crate) application: &'a Value,
    pub(crate) sync: &'a Value,
    /// Those of the stages so far.
    pub(crate) results: &'a [Value],
    pub(crate) skips_preflight: bool,
    pub(crate) is_terminating: bool,
}

impl Attempt {
    pub(crate) fn failed(message: impl ToString) -> Self {
        Self { results: Vec::new(), outcome: Outcome::Failed(message.to_string()) }
    }
}

fn has_phase(result: &Value, phase: &str) -> bool {
    result.field("hookPhase").text() == phase
}

fn key(result: &Value) -> (Id, Text) {
    (Id::from_fields(result), result.field("syncPhase").to_text())
}

fn key_of(step: &Step) -> (Id, Text) {
    (step.item.id.clone(), fairway_manifest::text!("{:?}", step.stage().phase))
}

/// `should_stop` is asked between writes.
pub(crate) async fn advance(
    comparison: &mut Comparison,
    order: Order<'_>,
    memory: &mut Memory,
    should_stop: impl Fn() -> bool,
) -> Result<Attempt, Error> {
    let (steps, mut results) = (plan::steps(comparison, order.application, order.sync).await?, Vec::new());
    for result in order.results {
        results.push(if has_phase(result, "Running") {
            follow(comparison, &steps, result).await?
        } else {
            result.clone()
        });
    }
    let has_failed = results.iter().any(|result| has_phase(result, "Failed"));
    let is_awaited =
        |result: &&Value| has_phase(result, "Running") && (!has_failed || result.get("hookType").is_some());
    if let Some(result) = results.iter().find(is_awaited).filter(|_| !order.is_terminating) {
        let what = if result.get("hookType").is_some() {
            "completion of hook"
        } else if result.field("status").text() == "Pruned" {
            "deletion of"
        } else {
            "healthy state of"
        };
        return Ok(Attempt {
            outcome: Outcome::Waiting(format!("waiting for {what} {}", Id::from_fields(result))),
            results,
        });
    }
    let (is_first, is_dry_run, done): (_, _, HashSet<(Id, Text)>) =
        (results.is_empty(), order.sync.field("dryRun").is_true(), results.iter().map(key).collect());
    let is_due = |step: &Step| {
        !order.is_terminating && !done.contains(&key_of(step)) && (step.stage().phase == Phase::SyncFail) == has_failed
    };
    let (mut due, rest): (Vec<Step>, Vec<Step>) = steps.into_iter().partition(is_due);
    let Some(stage) = due.first().map(Step::stage) else { return finish(comparison, &rest, results, &order).await };
    let has_sequel = due.last().map(Step::stage) != Some(stage);
    let has_more = has_sequel || due.iter().chain(&rest).any(|step| step.action == Action::Hook);
    // All is checked before the first write, and each later stage again before it begins.
    due.retain(|step| is_first || step.stage() == stage);
    // What the project refuses is never skipped.
    let is_skipped =
        order.skips_preflight && !is_dry_run && due.iter().all(|step| !matches!(step.action, Action::Refuse(_)));
    let checks =
        if is_skipped { due.iter().map(|_| Check::Passed).collect() } else { guard::check(comparison, &due).await };
    let (mut runner, is_refused) =
        (Runner::new(comparison, memory), checks.iter().any(|check| matches!(check, Check::Failed { .. })));
    if is_dry_run || is_refused {
        runner.report(&due, &checks, is_dry_run);
    } else {
        runner.run(due, &checks, is_skipped, has_sequel, &should_stop).await;
    }
    results.append(&mut runner.results);
    let is_stopped = is_first && checks.iter().any(|check| matches!(check, Check::Failed { is_denial: true, .. }));
    let outcome = match runner.failures {
        _ if !(is_dry_run || (is_first && is_refused)) && (has_more || should_stop()) => {
            Outcome::Waiting("one or more tasks are running".to_owned())
        }
        failures if failures.is_empty() => Outcome::Succeeded,
        failures => Outcome::Failed(listed(failures, is_stopped)),
    };
    Ok(Attempt { results, outcome })
}

/// The result of a step that was running, as things stand now.
async fn follow(comparison: &Comparison, steps: &[Step], result: &Value) -> Result<Value, Error> {
    let (id, is_hook) = (Id::from_fields(result), result.get("hookType").is_some());
    let live = match is_hook {
        true => match steps.iter().find(|step| key_of(step) == key(result)) {
            Some(step) => read(comparison, &step.item).await?,
            None => Value::Null,
        },
        false => {
            // The namespace of `CreateNamespace` is no item.
            let found =
                comparison.items.binary_search_by(|item| item.id.cmp(&id)).ok().and_then(|at| comparison.items.get(at));
            let Some(item) = found else { return Ok(result.with(&["hookPhase"], "Succeeded".into())) };
            item.live.clone()
        }
    };
    // A hook that has ended may be held only by our finalizer.
    let live = if is_hook { live.without(&["metadata", "deletionTimestamp"]) } else { live };
    let (phase, message) = match comparison.checks.assess(&live) {
        _ if result.field("status").text() == "Pruned" => return Ok(result.clone()),
        _ if live.is_null() => ("Failed", "it was deleted".to_owned()),
        None | Some(Health(Status::Healthy, _)) => return Ok(result.with(&["hookPhase"], "Succeeded".into())),
        Some(Health(Status::Degraded, message)) => ("Failed", message),
        Some(_) => return Ok(result.clone()),
    };
    Ok(result.merged(&object! { "hookPhase": phase, "message": format!("{id}: {message}") }))
}

/// Ends the attempt. Its hooks are let go only when their outcomes are stored.
async fn finish(
    comparison: &Comparison,
    steps: &[Step],
    results: Vec<Value>,
    order: &Order<'_>,
) -> Result<Attempt, Error> {
    let hooks: Vec<&Step> = steps.iter().filter(|step| step.action == Action::Hook).collect();
    if !hooks.is_empty() && results != order.results {
        return Ok(Attempt { results, outcome: Outcome::Waiting("one or more tasks are running".to_owned()) });
    }
    let failures = results.iter().filter(|result| has_phase(result, "Failed"));
    let failures: Vec<String> = failures.map(|result| result.field("message").text().to_owned()).collect();
    for step in hooks {
        let outcome = match results.iter().find(|result| key(result) == key_of(step)) {
            Some(result) if has_phase(result, "Succeeded") => Some("HookSucceeded"),
            Some(result) if has_phase(result, "Failed") => Some("HookFailed"),
            _ => None,
        };
        hooks::clean_up(comparison, &step.item, outcome).await?;
    }
    let outcome = match failures {
        _ if order.is_terminating => Outcome::Failed("Operation terminated".to_owned()),
        failures if failures.is_empty() => Outcome::Succeeded,
        failures => Outcome::Failed(listed(failures, false)),
    };
    Ok(Attempt { results, outcome })
}

fn listed(mut failures: Vec<String>, is_stopped: bool) -> String {
    let count = failures.len();
    if count > MAX_LISTED {
        failures.truncate(MAX_LISTED);
        failures.push(format!("and {} more, in the results of the objects", count - MAX_LISTED));
    }
    let heading = is_stopped.then(|| format!("{STOPPED}, by {count} violation{}:", if count == 1 { "" } else { "s" }));
    heading.into_iter().chain(failures).collect::<Vec<String>>().join("\n")
}
