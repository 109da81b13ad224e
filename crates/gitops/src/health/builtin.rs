//! The health of Kubernetes' own kinds.

use fairway_manifest::{Gvk, Value, json};

use super::{
    Health,
    Status::{self, Degraded, Healthy, Progressing, Suspended},
};

pub fn assess(object: &Value) -> Option<Health> {
    let (gvk, status) = (Gvk::of(object), object.field("status"));
    let has_address =
        || waiting(status.at(&["loadBalancer", "ingress"]).is_empty(), "for a load balancer").unwrap_or_else(healthy);
    Some(match (gvk.group.as_str(), gvk.kind.as_str()) {
        ("apps", kind @ ("Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet")) => {
            workload(kind, object).unwrap_or_else(healthy)
        }
        ("", "Pod") => pod(object),
        ("", "Service") if object.at(&["spec", "type"]).text() != "LoadBalancer" => healthy(),
        ("", "Service") | ("networking.k8s.io" | "extensions", "Ingress") => has_address(),
        ("", "PersistentVolumeClaim") => match status.field("phase").text() {
            "Bound" => healthy(),
            "Lost" => Health(Degraded, "The volume is lost".to_owned()),
            _ => Health(Progressing, "Waiting for a volume".to_owned()),
        },
        ("batch", "Job") => [("Failed", Degraded), ("Complete", Healthy), ("Suspended", Suspended)]
            .into_iter()
            .find_map(|(name, health)| condition(object, name, "True").map(|found| said(health, found)))
            .unwrap_or(Health(Progressing, String::new())),
        ("autoscaling", "HorizontalPodAutoscaler") => autoscaler(object),
        ("apiregistration.k8s.io", "APIService") => {
            waiting(condition(object, "Available", "True").is_none(), "to be available").unwrap_or_else(healthy)
        }
        _ => return None,
    })
}

fn healthy() -> Health {
    Health(Healthy, String::new())
}

fn waiting(is_so: bool, what: &str) -> Option<Health> {
    is_so.then(|| Health(Progressing, format!("Waiting {what}")))
}

fn said(status: Status, source: &Value) -> Health {
    Health(status, source.field("message").text().to_owned())
}

fn condition<'a>(object: &'a Value, name: &str, state: &str) -> Option<&'a Value> {
    object
        .at(&["status", "conditions"])
        .items()
        .iter()
        .find(|found| found.field("type").text() == name && found.field("status").text() == state)
}

/// What keeps a workload from being healthy.
fn workload(kind: &str, object: &Value) -> Option<Health> {
    let (spec, status) = (object.field("spec"), object.field("status"));
    let count = |key: &str| status.field(key).as_i64().unwrap_or(0);
    let short = |key: &str, wanted: i64, what: &str| {
        waiting(count(key) < wanted, &format!("for the rollout: {} of {wanted} Pods are {what}", count(key)))
    };
    let (replicas, strategy) = (spec.field("replicas").as_i64().unwrap_or(0), spec.field("updateStrategy"));
    let is_on_delete = strategy.field("type").text() == "OnDelete";
    if spec.field("paused").is_true() {
        return Some(Health(Suspended, "Deployment is paused".to_owned()));
    }
    waiting(
        count("observedGeneration") < object.meta("generation").as_i64().unwrap_or(0),
        "for the change to be observed",
    )
    .or_else(|| match kind {
        "Deployment" => condition(object, "Progressing", "False")
            .filter(|found| found.field("reason").text() == "ProgressDeadlineExceeded")
            .map(|found| said(Degraded, found))
            .or_else(|| short("updatedReplicas", replicas, "updated"))
            .or_else(|| waiting(count("replicas") > count("updatedReplicas"), "for old Pods to end"))
            .or_else(|| short("availableReplicas", count("updatedReplicas"), "available")),
        "StatefulSet" => short("readyReplicas", replicas, "ready").or_else(|| {
            match strategy.at(&["rollingUpdate", "partition"]).as_i64() {
                Some(partition) => short("updatedReplicas", replicas - partition, "updated"),
                None => waiting(
                    !is_on_delete && status.field("updateRevision") != status.field("currentRevision"),
                    "for the rolling update",
                ),
            }
        }),
        "DaemonSet" if is_on_delete => None,
        "DaemonSet" => short("updatedNumberScheduled", count("desiredNumberScheduled"), "updated")
            .or_else(|| short("numberAvailable", count("desiredNumberScheduled"), "available")),
        _ => condition(object, "ReplicaFailure", "True")
            .map(|found| said(Degraded, found))
            .or_else(|| short("availableReplicas", replicas, "available")),
    })
}

fn pod(object: &Value) -> Health {
    let (status, annotations) = (object.field("status"), object.meta("annotations"));
    let is_hook = annotations.given("argocd.argoproj.io/hook").is_some_and(|hook| hook.text() != "Skip")
        || annotations.given("helm.sh/hook").is_some_and(|hook| hook.text() != "crd-install");
    let restarts = object.at(&["spec", "restartPolicy"]).text() == "Always"
        || (annotations.field("argocd.argoproj.io/ignore-restart-policy").text() == "true" && !is_hook);
    let containers = status.field("containerStatuses").items();
    let is_stuck = |waiting: &&Value| {
        let reason = waiting.field("reason").text();
        restarts && (reason.starts_with("Err") || reason.ends_with("Error") || reason.ends_with("BackOff"))
    };
    if let Some(stuck) = containers.iter().map(|container| container.at(&["state", "waiting"])).find(is_stuck) {
        return said(Degraded, stuck);
    }
    let has_crashed = containers.iter().any(|container| !container.at(&["lastState", "terminated"]).is_null());
    let health = match status.field("phase").text() {
        "Succeeded" => Healthy,
        "Failed" => Degraded,
        "Running" if restarts && condition(object, "Ready", "True").is_some() => Healthy,
        "Running" if restarts && has_crashed => Degraded,
        "Running" | "Pending" => Progressing,
        _ => Status::Unknown,
    };
    said(health, status)
}

fn autoscaler(object: &Value) -> Health {
    // In `autoscaling/v1` they are kept in an annotation.
    let annotated = object.meta("annotations").get("autoscaling.alpha.kubernetes.io/conditions");
    let annotated = annotated.and_then(|text| json::parse(text.text().as_bytes()).ok());
    let object =
        &annotated.map_or_else(|| object.clone(), |conditions| object.with(&["status", "conditions"], conditions));
    let conditions = object.at(&["status", "conditions"]).items();
    let is_fault = |found: &&Value| {
        matches!(
            found.field("reason").text(),
            "FailedGetScale"
                | "FailedUpdateScale"
                | "FailedGetResourceMetric"
                | "FailedGetObjectMetric"
                | "FailedGetPodsMetric"
                | "FailedGetExternalMetric"
                | "FailedComputeMetricsReplicas"
                | "InvalidSelector"
        )
    };
    (conditions.iter().find(is_fault).map(|found| said(Degraded, found)))
        .or_else(|| {
            ["AbleToScale", "ScalingLimited"]
                .into_iter()
                .find_map(|name| condition(object, name, "True"))
                .map(|found| said(Healthy, found))
        })
        .unwrap_or(Health(Progressing, "Waiting to Autoscale".to_owned()))
}
