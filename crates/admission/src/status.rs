//! The `status` of a policy.

use fairway_cluster::{Cluster, Discovery, Error, Method};
use fairway_manifest::{Value, object};

use crate::{registration::Coverage, store::Stored};

pub(crate) const NO_SCANS: &str =
    "with `admission: false` the policy runs only in background scans, which are not supported by Fairway yet";

/// Writes the status if it differs. `reached` says whether the API server calls us under the current registration.
pub(crate) async fn update(
    cluster: &Cluster,
    stored: &Stored,
    discovery: &Discovery,
    reached: &Result<(), String>,
) -> Result<(), Error> {
    let status = status(stored, readiness(stored, discovery, reached));
    if status.entries().iter().all(|entry| *stored.status.field(&entry.key) == entry.value) {
        return Ok(());
    }
    let policy = &stored.policy;
    let path = match &policy.namespace {
        Some(namespace) => format!("/apis/kyverno.io/v1/namespaces/{namespace}/policies/{}/status", policy.name),
        None => format!("/apis/kyverno.io/v1/clusterpolicies/{}/status", policy.name),
    };
    // The version keeps this from vouching for a newer policy. If it fails, the watch brings that one.
    let patch = object! { "metadata": object! { "resourceVersion": &stored.resource_version }, "status": status };
    match cluster.write(Method::PATCH, &path, &patch).await {
        Err(error) if !error.has_code(409) && !error.has_code(404) => Err(error),
        _ => Ok(()),
    }
}

/// The message of a policy that is ready, or of one that is not.
fn readiness(stored: &Stored, discovery: &Discovery, reached: &Result<(), String>) -> Result<String, String> {
    if let Some(error) = &stored.first_error {
        return Err(error.clone());
    }
    if !stored.policy.admission {
        return Err(NO_SCANS.to_owned());
    }
    reached.clone()?;
    match Coverage::of(&stored.policy, discovery) {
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
        "type": "Ready", "status": state, "reason": reason, "message": message, "observedGeneration": &stored.generation,
        "lastTransitionTime": since.unwrap_or_else(fairway_cluster::now),
    };
    let written = stored.policy.rules.len() - stored.generated.items().len();
    object! {
        "conditions": Value::array([condition]),
        "autogen": object! { "rules": &stored.generated },
        "rulecount": object! { "validate": written, "mutate": 0, "generate": 0, "verifyimages": 0 },
    }
}
