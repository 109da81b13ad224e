//! What an Application manages. Objects leave only through [`Item::shown`], which masks Secrets.

use fairway_delivery::{Comparison, Item};
use fairway_manifest::{Gvk, Value, object};

use crate::{call::Call, error::Result};

async fn compare(call: &Call) -> Result<(Value, Comparison)> {
    let application = call.application("get")?;
    let comparison = call
        .workspace()
        .inspect(&application, Some(call.text("revision")).filter(|revision| !revision.is_empty()))
        .await?;
    Ok((application, comparison))
}

pub(crate) async fn manifests(call: Call) -> Result<Value> {
    let (application, comparison) = compare(&call).await?;
    let targets =
        comparison.items.iter().filter(|item| !item.target.is_null()).map(|item| item.shown().target.to_string());
    Ok(
        object! { "manifests": Value::array(targets), "namespace": application.at(&["spec", "destination", "namespace"]), "revision": &comparison.revision, "sourceType": comparison.tools.first().map(|tool| format!("{tool:?}")) },
    )
}

pub(crate) async fn managed_resources(call: Call) -> Result<Value> {
    let (_, comparison) = compare(&call).await?;
    let is_asked_for = |item: &&Item| {
        item.id.to_fields().entries().iter().all(|entry| ["", entry.value.text()].contains(&call.text(&entry.key)))
    };
    let diff = |item: &Item| {
        let shown = item.shown();
        let states = object! {
            "targetState": shown.target.to_string(), "liveState": shown.live.to_string(), "normalizedLiveState": shown.normalized.to_string(),
            "predictedLiveState": shown.predicted.to_string(), "modified": shown.is_modified, "resourceVersion": item.live.meta("resourceVersion"),
        };
        item.id.to_fields().merged(&states).compact()
    };
    Ok(object! { "items": Value::array(comparison.items.iter().filter(is_asked_for).map(diff)) })
}

pub(crate) async fn resource_tree(call: Call) -> Result<Value> {
    let (_, comparison) = compare(&call).await?;
    let descendants = comparison.descendants().await?;
    let node = |item: &Item| {
        let parent = |owner: &Value| {
            let place =
                object! { "namespace": &item.id.namespace, "name": owner.field("name"), "uid": owner.field("uid") };
            Gvk::of(owner).to_fields().merged(&place).compact()
        };
        let facts = object! {
            "version": &item.gvk.version, "uid": item.live.meta("uid"), "resourceVersion": item.live.meta("resourceVersion"),
            "createdAt": item.live.meta("creationTimestamp"), "images": Value::array(item.images()),
            "health": item.health(&comparison.checks).map(|health| health.to_fields()),
            "parentRefs": Value::array(item.live.meta("ownerReferences").items().iter().map(parent)),
        };
        item.id.to_fields().merged(&facts).compact()
    };
    Ok(object! { "nodes": Value::array(comparison.items.iter().chain(&descendants).map(node)) })
}
