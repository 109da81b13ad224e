//! The life of an operation. Its progress is in `status.operationState`, so a restart carries on.

use std::time::Duration;

use fairway_cluster::Error;
use fairway_gitops::{autosync, sources, unbuilt};
use fairway_manifest::{Value, object};
use jiff::Timestamp;
use tokio::time::Instant;

use crate::{
    is_running, status,
    sync::{self, Attempt, Order, Outcome, STOPPED},
    worker::Worker,
};

const STATE: [&str; 2] = ["status", "operationState"];
const DEFAULT_HISTORY: i64 = 10;
const SUPERSEDED: &str = "superseded by";
/// How soon a stage is looked at again if no watch tells of it.
const LOOK_AGAIN: Duration = Duration::from_secs(10);

/// The Application with `operation` asked for and begun.
pub(crate) fn begun(application: &Value, operation: &Value) -> Value {
    let state = object! { "operation": operation, "phase": "Running", "startedAt": fairway_cluster::now() };
    application.with(&["operation"], operation.clone()).with(&STATE, state)
}

/// Whether the last operation was stopped by its preflight.
pub(crate) fn was_stopped(application: &Value) -> bool {
    application.at(&STATE).field("message").text().starts_with(STOPPED)
}

/// Whether an attempt has begun and not ended.
pub(crate) fn is_under_way(application: &Value) -> bool {
    application.given("operation").is_some() && application.at(&STATE).given("finishedAt").is_none()
}

/// If its operation is waiting to retry what `revision` has overtaken, or for that to be healthy, the Application with
/// an end put to it. A hook that is running is left to finish.
pub(crate) fn superseded(application: &Value, revision: &str) -> Option<Value> {
    let (state, spec) = (application.at(&STATE), application.field("spec"));
    let (operation, result) = (application.given("operation")?, state.given("syncResult")?);
    let (sync, is_automated) = (operation.field("sync"), operation.at(&["initiatedBy", "automated"]).is_true());
    let (asked, tried) = (sources::revision(sync), sources::revision(result));
    let target =
        Some(spec.at(&["source", "targetRevision"]).text()).filter(|target| !target.is_empty()).unwrap_or("HEAD");
    let follows_target = sources::of(sync).is_empty() && (is_automated || asked.is_empty() || asked == target);
    let is_overtaken = (!tried.is_empty() && tried != revision) || sources::of(result) != sources::of(spec);
    if state.field("phase").text() != "Running" || !follows_target || !is_overtaken {
        return None;
    }
    let message = format!("{SUPERSEDED} {revision}");
    if is_under_way(application) {
        let is_stuck = is_automated && state.field("message").text().starts_with("waiting for healthy state");
        return is_stuck
            .then(|| application.with(&STATE, state.merged(&object! { "phase": "Terminating", "message": message })));
    } else if !is_automated && operation.at(&["retry", "refresh"]).is_true() {
        return Some(begun(application, operation));
    }
    let end = object! { "phase": "Failed", "message": message, "finishedAt": fairway_cluster::now() };
    Some(application.without(&["operation"]).with(&STATE, state.merged(&end)))
}

impl Worker {
    /// Takes the Application's operation a stage further. Unless that ends it, returns when the next look is due.
    pub(crate) async fn operate(&mut self, application: Value) -> Result<Option<Timestamp>, Error> {
        let begin = |current: &Value| {
            Ok(current
                .given("operation")
                .filter(|_| !is_running(current.at(&STATE)))
                .map_or_else(|| current.clone(), |asked| begun(current, asked)))
        };
        let application = self.write(&application, begin).await?;
        let state = application.at(&STATE);
        let is_terminating =
            state.field("phase").text() == "Terminating" || !application.meta("deletionTimestamp").is_null();
        let due = autosync::retry_at(state).filter(|due| !is_terminating && *due > Timestamp::now());
        if due.is_some() || !is_running(state) {
            return Ok(due);
        }
        let (attempt, failed_phase, mut result) = self.take_stage(&application, is_terminating).await?;
        let is_same = |current: &Value| current.at(&STATE).field("startedAt") == state.field("startedAt");
        result = result.with(&["resources"], attempt.results.into());
        let failure = match attempt.outcome {
            Outcome::Waiting(message) => {
                let store = |current: &Value| {
                    let own = current.at(&STATE).without(&["finishedAt"]).with(&["syncResult"], result.compact());
                    let own = if own.field("phase").text() == "Running" {
                        own.with(&["message"], message.as_str().into())
                    } else {
                        own
                    };
                    Ok(if is_same(current) { current.with(&STATE, own) } else { current.clone() })
                };
                return self.write(&application, store).await.map(|_| Timestamp::now().checked_add(LOOK_AGAIN).ok());
            }
            Outcome::Failed(_) if is_terminating && state.field("message").text().starts_with(SUPERSEDED) => {
                Some(state.field("message").text().to_owned())
            }
            Outcome::Failed(cause) => Some(cause),
            Outcome::Succeeded => None,
        };
        if failure.is_none() && !state.at(&["operation", "sync", "dryRun"]).is_true() {
            result = result.with(
                &["managedNamespaceMetadata"],
                application.at(&["spec", "syncPolicy", "managedNamespaceMetadata"]).clone(),
            );
        }
        let ended =
            |current: &Value| ended(current, &result.compact(), failure.as_deref(), failed_phase, is_terminating);

        // The outcome and the state that it led to are written together, so nobody sees one without the other.
        let compared = self.workspace.compare(&ended(&application), None, self.fresh_since, &mut self.memory).await;
        let home = self.workspace.options.namespace.clone();
        let finish = |current: &Value| match is_same(current) {
            true if current.field("spec") == application.field("spec") => {
                Ok(status::with_comparison(&ended(current), &compared, None, &home, true))
            }
            true => Ok(ended(current)),
            false => Ok(current.clone()),
        };
        self.write(&application, finish).await.map(|_| None)
    }

    /// Also returns the phase that a failure has, and what is being synced.
    async fn take_stage(
        &mut self,
        application: &Value,
        is_terminating: bool,
    ) -> Result<(Attempt, &'static str, Value), Error> {
        let state = application.at(&STATE);
        let (operation, before) = (state.field("operation"), state.field("syncResult"));
        let (sync, results) =
            (operation.field("sync"), if is_under_way(application) { before.field("resources").items() } else { &[] });
        // A rollback brings its own sources, which the project must allow like any other. So does a sync that has begun.
        let subject = sources::replaced(application, if results.is_empty() { sync } else { before });
        let (spec, known) = (subject.field("spec"), sources::revision(before));
        let pinned = [known.clone(), sources::revision(sync)].into_iter().find(|revision| !revision.is_empty());
        let mut result = sources::fields(spec).merged(&sources::revision_fields(spec, &known));
        if results.is_empty() && !operation.at(&["initiatedBy", "automated"]).is_true() {
            self.fresh_since = Instant::now();
        }
        let skips =
            || if results.is_empty() { self.workspace.skips_preflight(application, operation) } else { Ok(false) };
        let skips_preflight = match unbuilt::check_sync(sync).and_then(|()| skips()) {
            _ if is_terminating && results.is_empty() => {
                return Ok((Attempt::failed("Operation terminated"), "Failed", result));
            }
            _ if sync.is_null() => return Ok((Attempt::failed("the operation has no `sync`"), "Error", result)),
            Err(message) => return Ok((Attempt::failed(message), "Error", result)),
            Ok(skips) => skips,
        };
        let mut comparison = match self
            .workspace
            .compare(&subject, pinned.as_deref(), self.fresh_since, &mut self.memory)
            .await
        {
            Ok(comparison) => comparison,
            // To begin again would run its hooks again.
            Err(condition) if !results.is_empty() && !is_terminating => {
                self.is_troubled = true;
                let outcome = Outcome::Waiting(format!("{}: {}", condition.kind, condition.message));
                return Ok((Attempt { results: results.to_vec(), outcome }, "Error", result));
            }
            Err(condition) => {
                let asked = pinned.filter(|_| operation.at(&["initiatedBy", "automated"]).is_true()).unwrap_or(known);
                let result = result.merged(&sources::revision_fields(spec, &asked));
                return Ok((Attempt::failed(format!("{}: {}", condition.kind, condition.message)), "Error", result));
            }
        };
        result = result.merged(&sources::revision_fields(spec, &comparison.revision));
        let (workspace, key) = (self.workspace.clone(), self.key.clone());
        let should_stop = || {
            workspace
                .application(&key)
                .is_ok_and(|now| now.is_none_or(|now| now.at(&STATE).field("phase").text() == "Terminating"))
        };
        let order = Order { application: &subject, sync, results, skips_preflight, is_terminating };
        match sync::advance(&mut comparison, order, &mut self.memory, should_stop).await {
            Err(error) if results.is_empty() || is_terminating => Ok((Attempt::failed(error), "Failed", result)),
            attempt => Ok((attempt?, "Failed", result)),
        }
    }
}

/// The Application after an attempt: waiting for the next, or done.
fn ended(application: &Value, result: &Value, failure: Option<&str>, failed_phase: &str, is_final: bool) -> Value {
    let (state, now) = (application.at(&STATE), fairway_cluster::now());
    let after = |phase: &str, message: &str| {
        state
            .with(&["syncResult"], result.clone())
            .merged(&object! { "phase": phase, "message": message, "finishedAt": &now })
    };
    let retries = state.field("retryCount").as_i64().unwrap_or(0);
    let done = application.without(&["operation"]);
    match failure {
        // A denial does not pass with time. An automatic sync starts again when the preflight passes.
        Some(cause) if cause.starts_with(STOPPED) => done.with(&STATE, after(failed_phase, cause)),
        Some(cause) if !is_final && state.field("phase").text() == "Running" && autosync::may_retry(state) => {
            application.with(
                &STATE,
                after("Running", &format!("{cause}. Retrying attempt #{}", retries + 1))
                    .with(&["retryCount"], (retries + 1).into()),
            )
        }
        Some(cause) => done.with(&STATE, after(failed_phase, cause)),
        None => with_history(&done.with(&STATE, after("Succeeded", "successfully synced (all tasks run)"))),
    }
}

/// Only a full, real sync is something to roll back to.
fn with_history(application: &Value) -> Value {
    let state = application.at(&STATE);
    let (sync, result) = (state.at(&["operation", "sync"]), state.field("syncResult"));
    if sync.field("dryRun").is_true() || !sync.field("resources").is_empty() {
        return application.clone();
    }
    let mut history = application.at(&["status", "history"]).items().to_vec();
    let entry = object! {
        "id": history.last().and_then(|last| last.field("id").as_i64()).map_or(0, |id| id.saturating_add(1)),
        "initiatedBy": state.at(&["operation", "initiatedBy"]).compact(),
        "deployStartedAt": state.field("startedAt"), "deployedAt": state.field("finishedAt"),
    };
    history.push(
        entry.merged(&sources::fields(result)).merged(&sources::revision_fields(result, &sources::revision(result))),
    );
    let limit = application.at(&["spec", "revisionHistoryLimit"]).as_i64().unwrap_or(DEFAULT_HISTORY).max(0) as usize;
    application.with(&["status", "history"], history.split_off(history.len().saturating_sub(limit)).into())
}
