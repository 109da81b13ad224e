//! The `status` of a policy.

use std::sync::Arc;

use fairway_cluster::{Error, Method};
use fairway_context::{Engine, Stored};
use fairway_manifest::{Value, object};

use crate::coverage::Coverage;

pub(crate) const NO_SCANS: &str =
    "with `admission: false` the policy runs only in background scans, which are turned off";

/// Writes the status if it differs. `reached` says whether the API server calls us as the policy needs.
pub(crate) async fn update(engine: &Engine, stored: Arc<Stored>, reached: Result<(), String>) -> Result<(), Error> {
    let status = status(&stored, readiness(engine, &stored, reached));
    if status.entries().iter().all(|entry| *stored.status.field(&entry.key) == entry.value) {
        return Ok(());
    }
    let policy = &stored.policy;
    let path = match &policy.namespace {
        Some(namespace) => format!("/apis/kyverno.io/v1/namespaces/{namespace}/policies/{}/status", policy.name),
        None => format!("/apis/kyverno.io/v1/clusterpolicies/{}/status", policy.name),
    };
    // The version keeps this from vouching for a newer policy. If it fails, the watch brings that one.
    let patch = object! { "metadata": object! { "resourceVersion": stored.metadata.field("resourceVersion") }, "status": status };
    match engine.cluster.write(Method::PATCH, &path, &patch).await {
        Err(error) if !error.has_code(409) && !error.has_code(404) => Err(error),
        _ => Ok(()),
    }
}

/// The message of a policy that is ready, or of one that is not.
fn readiness(engine: &Engine, stored: &Stored, reached: Result<(), String>) -> Result<String, String> {
    if let Some(error) = &stored.first_error {
        return Err(error.clone());
    }
    if !stored.policy.admission && engine.options.scan_interval.is_none() {
        return Err(NO_SCANS.to_owned());
    }
    reached?;
    match Coverage::of(&stored.policy, &engine.kinds(), &engine.loaded().settings) {
        Coverage { gaps, .. } if gaps.is_empty() => Ok("Ready".to_owned()),
        Coverage { gaps, is_called: true, .. } => Ok(format!("Ready, but {}", gaps.join("; "))),
        Coverage { gaps, is_called: false, .. } => Err(gaps.join("; ")),
    }
}

fn status(stored: &Stored, readiness: Result<String, String>) -> Value {
    let (state, reason, message) =
        readiness.map_or_else(|message| ("False", "Failed", message), |message| ("True", "Succeeded", message));
    let before = stored.status.field("conditions").items().iter().find(|old| old.field("status").text() == state);
    let since = before.and_then(|old| old.given("lastTransitionTime")).cloned();
    let condition = object! {
        "type": "Ready", "status": state, "reason": reason, "message": message, "observedGeneration": stored.metadata.field("generation"),
        "lastTransitionTime": since.unwrap_or_else(fairway_cluster::now),
    };
    let written = || stored.policy.rules.iter().rev().skip(stored.generated.items().len());
    let count = |kind: &str| written().filter(|rule| rule.kind.name() == kind).count();
    object! {
        "conditions": Value::array([condition]),
        "autogen": object! { "rules": &stored.generated },
        "rulecount": object! { "validate": count("validate"), "mutate": count("mutate"), "generate": count("generate"), "verifyimages": 0 },
    }
}
