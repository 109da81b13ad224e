//! What a sync writes, and in which order.

use fairway_manifest::{Gvk, Value, object};

use crate::{Id, hooks, secrets, unbuilt};

/// What others depend on comes first. Any other kind comes last. `policies` stands for those that need what is before.
const KIND_ORDER: &str = "NetworkPolicy ResourceQuota LimitRange PodDisruptionBudget ServiceAccount Secret ConfigMap \
    StorageClass PersistentVolume PersistentVolumeClaim CustomResourceDefinition ClusterRole ClusterRoleBinding Role RoleBinding \
    policies Service DaemonSet Pod ReplicationController ReplicaSet Deployment HorizontalPodAutoscaler StatefulSet Job CronJob \
    IngressClass Ingress APIService";
/// A policy with one of these needs permissions, or a new one the objects that it reads.
const WRITING: [&str; 2] = ["generate", "targets"];
const READING: [&str; 3] = ["configMap", "apiCall", "globalReference"];

/// When a step is taken. Those of one turn are taken together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Turn {
    /// Exceptions, then policies, so that the rest is judged by what the commit says.
    Rules(u8),
    /// Before the writes, so that what a new object replaces is out of its way.
    Prune(usize),
    Namespaces,
    /// Exceptions and policies in a namespace that is new.
    RulesInNewNamespace(u8),
    Write(usize),
    /// If a write cannot be checked beforehand, nothing is taken away until it has succeeded.
    LatePrune(usize),
}

impl Turn {
    pub fn of_write(object: &Value, live: &Value, is_served: bool, is_in_new_namespace: bool) -> Self {
        let rules = if is_in_new_namespace { Self::RulesInNewNamespace } else { Self::Rules };
        let Gvk { group, kind, .. } = Gvk::of(object);
        match (group.as_str(), kind.as_str()) {
            ("", "Namespace") => Self::Namespaces,
            ("kyverno.io", "PolicyException") if is_served => rules(0),
            ("kyverno.io", "ClusterPolicy" | "Policy") if is_served => {
                let reaches = object
                    .field("spec")
                    .any_string(&|text| WRITING.contains(&text) || (live.is_null() && READING.contains(&text)));
                if reaches { Self::Write(order("policies")) } else { rules(1) }
            }
            _ => Self::Write(order(&kind)),
        }
    }

    pub fn of_prune(kind: &str) -> Self {
        Self::Prune(match kind {
            // A commit may take away a policy together with what that protects.
            "ClusterPolicy" | "Policy" => 0,
            "Namespace" => 1,
            _ => order(kind).saturating_add(2),
        })
    }

    pub fn postponed(self) -> Self {
        if let Self::Prune(order) = self { Self::LatePrune(order) } else { self }
    }
}

fn order(kind: &str) -> usize {
    KIND_ORDER.split(' ').position(|known| known == kind).unwrap_or(usize::MAX)
}

/// A manifest in the namespace that it goes to.
pub fn placed(manifest: &Value, is_namespaced: bool, application: &Value) -> Result<Value, String> {
    unbuilt::check_manifest(manifest)?;
    let manifest = &match manifest.name() {
        "" if hooks::is_hook(manifest) => manifest.with(&["metadata", "name"], stand_in(manifest).into()),
        "" => return Err("only a hook may have `generateName` in place of a name".to_owned()),
        _ => manifest.clone(),
    };
    let given = [manifest.namespace(), application.at(&["spec", "destination", "namespace"]).text()];
    let placed = match given.into_iter().find(|name| !name.is_empty()) {
        _ if !is_namespaced => manifest.without(&["metadata", "namespace"]),
        Some(namespace) => manifest.with(&["metadata", "namespace"], namespace.into()),
        None => return Err("neither the object nor the destination has a namespace".to_owned()),
    };
    if !is_name(placed.name()) || (is_namespaced && !is_name(placed.namespace())) {
        return Err("its name or namespace is not valid".to_owned());
    }
    secrets::with_data(&placed)
}

/// What a hook with `generateName` is called until a sync names it.
pub fn stand_in(hook: &Value) -> String {
    format!("{}hook", hook.meta("generateName").text())
}

/// A name that stays one part of a path, as the API server demands too.
pub fn is_name(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && name.bytes().all(|byte| byte.is_ascii_graphic() && !b"/%?#\\".contains(&byte))
}

/// The destination namespace, if the spec asks that it be created.
pub fn created_namespace(application: &Value) -> Option<&str> {
    let is_asked =
        application.at(&["spec", "syncPolicy", "syncOptions"]).texts().any(|option| option == "CreateNamespace=true");
    is_asked.then(|| application.at(&["spec", "destination", "namespace"]).text())
}

/// The destination namespace, with the metadata that the spec gives it.
pub fn namespace_target(application: &Value) -> Value {
    let metadata = application.at(&["spec", "syncPolicy", "managedNamespaceMetadata"]).compact();
    let metadata = metadata.with(&["name"], application.at(&["spec", "destination", "namespace"]).text().into());
    object! { "apiVersion": "v1", "kind": "Namespace", "metadata": metadata }
}

/// Whether an object is the CRD of this kind.
pub fn defines(crd: &Value, gvk: &Gvk) -> bool {
    crd.at(&["spec", "group"]).text() == gvk.group
        && crd.at(&["spec", "names"]).kind() == gvk.kind
        && Id::of(crd).is_crd()
}
