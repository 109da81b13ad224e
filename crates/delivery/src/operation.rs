//! The life of an operation. Its progress is in `status.operationState`, so a restart carries on.

use fairway_cluster::Error;
use fairway_gitops::{autosync, unbuilt};
use fairway_manifest::{Value, object};
use jiff::Timestamp;
use tokio::time::Instant;

use crate::{
    is_running, status,
    sync::{self, Attempt, STOPPED},
    worker::Worker,
};

const STATE: [&str; 2] = ["status", "operationState"];
const DEFAULT_HISTORY: i64 = 10;

/// The Application with `operation` asked for and begun.
pub(crate) fn begun(application: &Value, operation: &Value) -> Value {
    let state = object! { "operation": operation, "phase": "Running", "startedAt": fairway_cluster::now() };
    application.with(&["operation"], operation.clone()).with(&STATE, state)
}

/// Whether the last operation was stopped by its preflight.
pub(crate) fn was_stopped(application: &Value) -> bool {
    application.at(&STATE).field("message").text().starts_with(STOPPED)
}

/// If its operation is waiting to retry what `revision` has overtaken, the Application without that.
pub(crate) fn superseded(application: &Value, revision: &str) -> Option<Value> {
    let (state, source) = (application.at(&STATE), application.at(&["spec", "source"]));
    let (operation, result) = (application.given("operation")?, state.field("syncResult"));
    let (sync, is_automated) = (operation.field("sync"), operation.at(&["initiatedBy", "automated"]).is_true());
    let asked = sync.field("revision").text();
    let follows_target = sync.given("source").is_none()
        && (is_automated
            || asked.is_empty()
            || asked
                == Some(source.field("targetRevision").text()).filter(|target| !target.is_empty()).unwrap_or("HEAD"));
    let is_overtaken = Some(result.field("revision").text())
        .is_some_and(|tried| fairway_source::is_commit(tried) && tried != revision)
        || result.field("source") != source;
    let is_waiting = state.field("phase").text() == "Running" && state.given("retryCount").is_some();
    (is_waiting && follows_target && is_overtaken).then(|| {
        if !is_automated && operation.at(&["retry", "refresh"]).is_true() {
            return begun(application, operation);
        }
        let end = object! { "phase": "Failed", "message": format!("superseded by {revision}"), "finishedAt": fairway_cluster::now() };
        application.without(&["operation"]).with(&STATE, state.merged(&end))
    })
}

impl Worker {
    /// Makes the next attempt at the Application's operation, or says when that is due.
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
        let (sync, is_automated) =
            (state.at(&["operation", "sync"]), state.at(&["operation", "initiatedBy", "automated"]).is_true());
        // A rollback brings its own source, which the project must allow like any other.
        let subject = sync
            .given("source")
            .map_or_else(|| application.clone(), |source| application.with(&["spec", "source"], source.clone()));
        let pinned = [state.at(&["syncResult", "revision"]), sync.field("revision")]
            .into_iter()
            .map(Value::text)
            .find(|revision| !revision.is_empty());
        let mut result = object! { "revision": pinned, "source": subject.at(&["spec", "source"]) };
        if !is_automated {
            self.fresh_since = Instant::now();
        }
        let stopped = |message: String| Attempt { results: Vec::new(), failure: Some(message) };
        let (attempt, failed_phase) = match unbuilt::check_sync(sync)
            .and_then(|()| self.workspace.skips_preflight(&application, state.field("operation")))
        {
            _ if is_terminating => (stopped("Operation terminated".to_owned()), "Failed"),
            _ if sync.is_null() => (stopped("the operation has no `sync`".to_owned()), "Error"),
            Err(message) => (stopped(message), "Error"),
            Ok(skips) => match self.workspace.compare(&subject, pinned, self.fresh_since, &mut self.memory).await {
                Err(condition) => (stopped(format!("{}: {}", condition.kind, condition.message)), "Error"),
                Ok(mut comparison) => {
                    result = result.with(&["revision"], (&comparison.revision).into());
                    let (workspace, key) = (self.workspace.clone(), self.key.clone());
                    let should_stop = || {
                        workspace.application(&key).is_ok_and(|now| {
                            now.is_none_or(|now| now.at(&STATE).field("phase").text() == "Terminating")
                        })
                    };
                    (
                        sync::attempt(&mut comparison, &subject, sync, skips, &mut self.memory, should_stop).await,
                        "Failed",
                    )
                }
            },
        };
        if attempt.failure.is_none() && !sync.field("dryRun").is_true() {
            result = result.with(
                &["managedNamespaceMetadata"],
                subject.at(&["spec", "syncPolicy", "managedNamespaceMetadata"]).clone(),
            );
        }
        let result = result.with(&["resources"], attempt.results.into()).compact();
        let ended = |current: &Value| ended(current, &result, attempt.failure.as_deref(), failed_phase, is_terminating);

        // The outcome and the state that it led to are written together, so nobody sees one without the other.
        let compared = self.workspace.compare(&ended(&application), None, self.fresh_since, &mut self.memory).await;
        let home = self.workspace.options.namespace.clone();
        let finish = |current: &Value| match current.at(&STATE).field("startedAt") == state.field("startedAt") {
            true if current.field("spec") == application.field("spec") => {
                Ok(status::with_comparison(&ended(current), &compared, None, &home, true))
            }
            true => Ok(ended(current)),
            false => Ok(current.clone()),
        };
        self.write(&application, finish).await.map(|_| None)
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
    history.push(object! {
        "id": history.last().and_then(|last| last.field("id").as_i64()).map_or(0, |id| id.saturating_add(1)),
        "revision": result.field("revision"), "source": result.field("source"), "initiatedBy": state.at(&["operation", "initiatedBy"]).compact(),
        "deployStartedAt": state.field("startedAt"), "deployedAt": state.field("finishedAt"),
    });
    let limit = application.at(&["spec", "revisionHistoryLimit"]).as_i64().unwrap_or(DEFAULT_HISTORY).max(0) as usize;
    application.with(&["status", "history"], history.split_off(history.len().saturating_sub(limit)).into())
}
