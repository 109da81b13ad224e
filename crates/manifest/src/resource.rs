//! What every Kubernetes object has: a type, a name, labels.

use crate::{Text, Value};

/// Group, version and kind.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Gvk {
    pub group: Text,
    pub version: Text,
    pub kind: Text,
}

impl Gvk {
    pub fn new(group: &str, version: &str, kind: &str) -> Self {
        Self { group: group.into(), version: version.into(), kind: kind.into() }
    }

    /// The type of an object, from its `apiVersion` and `kind`.
    pub fn of(object: &Value) -> Self {
        let api_version = object.field("apiVersion").text();
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        Self::new(group, version, object.kind())
    }

    /// Reads a map of `group`, `version` and `kind`.
    pub fn from_fields(fields: &Value) -> Self {
        Self::new(fields.field("group").text(), fields.field("version").text(), fields.field("kind").text())
    }

    pub fn to_fields(&self) -> Value {
        crate::object! { "group": &self.group, "version": &self.version, "kind": &self.kind }
    }

    pub fn api_version(&self) -> Text {
        if self.group.is_empty() { self.version.clone() } else { crate::text!("{}/{}", self.group, self.version) }
    }
}

impl Value {
    pub fn kind(&self) -> &str {
        self.field("kind").text()
    }

    /// A field of `metadata`, or null.
    pub fn meta(&self, key: &str) -> &Value {
        self.field("metadata").field(key)
    }

    pub fn name(&self) -> &str {
        self.meta("name").text()
    }

    pub fn namespace(&self) -> &str {
        self.meta("namespace").text()
    }
}

/// Whether Kubernetes itself defines this kind outside namespaces. With no cluster to ask, all others are namespaced.
pub fn is_builtin_cluster_scoped(gvk: &Gvk) -> bool {
    let kind = gvk.kind.as_str();
    match gvk.group.as_str() {
        "" => matches!(kind, "Namespace" | "Node" | "PersistentVolume" | "ComponentStatus"),
        "rbac.authorization.k8s.io" | "kyverno.io" => kind.starts_with("Cluster"),
        "storage.k8s.io" => kind != "CSIStorageCapacity",
        "networking.k8s.io" => matches!(kind, "IngressClass" | "IPAddress" | "ServiceCIDR"),
        "resource.k8s.io" => !kind.starts_with("ResourceClaim"),
        "certificates.k8s.io" => kind != "PodCertificateRequest",
        "authorization.k8s.io" => kind != "LocalSubjectAccessReview",
        "policy" => kind == "PodSecurityPolicy",
        "admissionregistration.k8s.io"
        | "apiextensions.k8s.io"
        | "apiregistration.k8s.io"
        | "authentication.k8s.io"
        | "flowcontrol.apiserver.k8s.io"
        | "node.k8s.io"
        | "scheduling.k8s.io" => true,
        _ => false,
    }
}
