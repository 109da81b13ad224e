//! What every Kubernetes object has: a type, a name, labels.

use base64::{Engine, engine::general_purpose::STANDARD};

use crate::{Text, Value};

/// What is shown in place of a value of a Secret.
pub const MASK: &str = "++++++++";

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

    /// The plural, as English has it. That is right for Kubernetes' own kinds, and for nearly all others.
    pub fn likely_plural(&self) -> Text {
        let kind = self.kind.to_lowercase();
        match kind.strip_suffix('y') {
            Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => crate::text!("{stem}ies"),
            _ if kind == "endpoints" => kind.into(),
            _ if kind.ends_with(['s', 'x']) || kind.ends_with("ch") || kind.ends_with("sh") => crate::text!("{kind}es"),
            _ => crate::text!("{kind}s"),
        }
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

    pub fn is_secret(&self) -> bool {
        self.kind() == "Secret" && self.field("apiVersion").text() == "v1"
    }

    /// An ObjectReference.
    pub fn reference(&self) -> Value {
        let fields = crate::object! {
            "apiVersion": self.field("apiVersion"), "kind": self.kind(),
            "namespace": self.namespace(), "name": self.name(), "uid": self.meta("uid"),
        };
        fields.compact()
    }

    /// A message about this object, without any value of it if it is a Secret.
    pub fn redact(&self, message: &str) -> String {
        let values = if self.is_secret() { self.field("data").entries() } else { &[] };
        let forms = values.iter().map(|entry| entry.value.to_text().to_string()).flat_map(|value| {
            [STANDARD.decode(&value).ok().and_then(|bytes| String::from_utf8(bytes).ok()), Some(value)]
        });
        forms
            .flatten()
            .filter(|value| value.len() >= 4)
            .fold(message.to_owned(), |text, value| text.replace(&value, MASK))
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
