//! When an Application syncs by itself, and when a failed sync is tried again.

use fairway_manifest::{Value, duration, object};
use jiff::{SignedDuration, Timestamp};

use crate::{Condition, Id, sources};

const DEFAULT_RETRIES: i64 = 5;
const MAX_HEAL_PAUSE: i64 = 300;

/// What a comparison found.
pub struct Drift<'a> {
    pub revision: &'a str,
    /// Objects that are missing or differ.
    pub changed: Vec<&'a Id>,
    /// Objects that Git no longer has, and that may be pruned.
    pub extra: Vec<&'a Id>,
    pub has_targets: bool,
    pub has_new_namespace_metadata: bool,
}

#[derive(Debug, PartialEq)]
pub enum Decision {
    Nothing,
    Wait(Timestamp),
    Refuse(Condition),
    /// Start this operation.
    Sync(Value),
}

pub fn is_automated(application: &Value) -> bool {
    application
        .at(&["spec", "syncPolicy"])
        .given("automated")
        .is_some_and(|automated| automated.field("enabled").as_bool() != Some(false))
}

pub fn decide(application: &Value, drift: &Drift<'_>, now: Timestamp) -> Decision {
    let (policy, state) = (application.at(&["spec", "syncPolicy"]), application.at(&["status", "operationState"]));
    let is_on = |key: &str| policy.at(&["automated", key]).is_true();
    let extra = if is_on("prune") { drift.extra.as_slice() } else { &[] };
    if !is_automated(application) || (drift.changed.is_empty() && extra.is_empty() && !drift.has_new_namespace_metadata)
    {
        return Decision::Nothing;
    }
    let refuse = |message: String| Decision::Refuse(Condition::new("SyncError", message));
    if !drift.has_targets && !extra.is_empty() && !is_on("allowEmpty") {
        return refuse(format!(
            "Skipping sync attempt to {}: it would prune every resource; set allowEmpty to permit that",
            drift.revision
        ));
    }
    let mut sync = object! { "prune": is_on("prune"), "syncOptions": policy.field("syncOptions") }
        .compact()
        .merged(&sources::revision_fields(application.field("spec"), drift.revision));
    let (result, last) = (state.field("syncResult"), state.at(&["operation", "sync"]));
    let was_attempted = sources::revision(result) == drift.revision
        && sources::of(result) == sources::of(application.field("spec"))
        && !last.field("dryRun").is_true()
        && (state.field("phase").text() != "Succeeded" || !drift.has_new_namespace_metadata);
    if was_attempted && state.field("phase").text() != "Succeeded" {
        return refuse(format!("Failed last sync attempt to {}: {}", drift.revision, state.field("message").text()));
    } else if was_attempted && !is_on("selfHeal") {
        return Decision::Nothing;
    } else if was_attempted {
        // Something that keeps undoing our writes is answered ever more slowly, until it has been quiet for a while.
        let finished = finished_at(state).unwrap_or(Timestamp::UNIX_EPOCH);
        let is_recent = now.duration_since(finished).as_secs() <= MAX_HEAL_PAUSE + 30;
        let attempts = last.field("autoHealAttemptsCount").as_i64().filter(|_| is_recent).unwrap_or(0).clamp(0, 1000);
        let pause = if attempts == 0 {
            0
        } else {
            3_i64.saturating_pow(attempts as u32 - 1).saturating_mul(2).min(MAX_HEAL_PAUSE)
        };
        if let Some(due) = finished.checked_add(SignedDuration::from_secs(pause)).ok().filter(|due| *due > now) {
            return Decision::Wait(due);
        }
        let resources = Value::array(drift.changed.iter().chain(extra).map(|id| id.to_fields().compact()));
        sync = sync.merged(&object! { "resources": resources, "autoHealAttemptsCount": attempts + 1 });
    }
    let retry = policy.given("retry").cloned().unwrap_or_else(|| object! { "limit": DEFAULT_RETRIES });
    Decision::Sync(object! { "sync": sync, "retry": retry, "initiatedBy": object! { "automated": true } })
}

/// Whether an operation in this state, having just failed, gets another attempt.
pub fn may_retry(state: &Value) -> bool {
    let limit = state.at(&["operation", "retry", "limit"]).as_i64().unwrap_or(0);
    limit < 0 || state.field("retryCount").as_i64().unwrap_or(0) < limit
}

/// When an operation that is waiting between attempts goes on.
pub fn retry_at(state: &Value) -> Option<Timestamp> {
    let backoff = state.at(&["operation", "retry", "backoff"]);
    let span = |key: &str, default: i64| {
        let text = backoff.field(key).text();
        duration::parse(text)
            .or_else(|| text.parse::<i64>().ok()?.checked_mul(duration::SECOND))
            .unwrap_or(default * duration::SECOND)
    };
    let factor = backoff
        .field("factor")
        .as_i64()
        .unwrap_or(2)
        .saturating_pow(state.field("retryCount").as_i64()?.clamp(0, 64) as u32);
    let pause = span("duration", 5).saturating_mul(factor).min(span("maxDuration", 180)).max(duration::SECOND);
    finished_at(state)?.checked_add(SignedDuration::from_nanos(pause)).ok()
}

fn finished_at(state: &Value) -> Option<Timestamp> {
    state.field("finishedAt").text().parse().ok()
}
