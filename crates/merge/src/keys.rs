//! How the lists and unions of Kubernetes' own kinds merge.

use fairway_manifest::Value;

pub(crate) fn is_built_in(group: &str) -> bool {
    !group.contains('.') || group == "admissionregistration.k8s.io"
}

/// The field that identifies an item of this list, or `None` if the list is replaced whole.
pub(crate) fn merge_key(kind: &str, place: [&str; 2]) -> Option<&'static str> {
    Some(match place {
        ["metadata", "finalizers"] => "",
        ["metadata", "ownerReferences"] => "uid",
        ["containers" | "initContainers" | "ephemeralContainers", "ports"] => "containerPort",
        ["spec", "ports"] if kind == "Service" => "port",
        ["status", "conditions"] => "type",
        [_, "volumeMounts"] => "mountPath",
        [_, "volumeDevices"] => "devicePath",
        [_, "hostAliases"] => "ip",
        [_, "topologySpreadConstraints"] => "topologyKey",
        ["spec", "containers" | "initContainers" | "ephemeralContainers" | "volumes" | "imagePullSecrets"]
        | ["spec", "resourceClaims" | "schedulingGates" | "variables"]
        | ["", "secrets" | "webhooks"]
        | [_, "env" | "matchConditions"] => "name",
        _ => return None,
    })
}

/// Whether a union now has another member than the live one, whose defaults must then go with it.
pub(crate) fn has_changed_choice(place: [&str; 2], target: &Value, live: &Value) -> bool {
    match place {
        ["spec", "strategy"] => target.get("type").is_some_and(|chosen| chosen != live.field("type")),
        ["spec", "volumes"] => target.entries().iter().any(|entry| live.get(&entry.key).is_none()),
        _ => false,
    }
}
