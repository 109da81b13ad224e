//! Argo CD's Secrets for repositories and clusters.

use base64::{Engine, engine::general_purpose::STANDARD};
use fairway_manifest::Value;

use crate::Destination;

pub const IN_CLUSTER: &str = "https://kubernetes.default.svc";
pub const SECRET_TYPE: &str = "argocd.argoproj.io/secret-type";

/// A Secret, with its data as text.
#[derive(Clone, Default, PartialEq)]
pub struct Stored {
    pub metadata: Value,
    pub data: Value,
}

impl Stored {
    pub fn read(secret: &Value) -> Self {
        let text =
            |encoded: &Value| STANDARD.decode(encoded.text()).ok().and_then(|bytes| String::from_utf8(bytes).ok());
        let data = secret
            .field("data")
            .entries()
            .iter()
            .filter_map(|entry| Some((entry.key.clone(), text(&entry.value)?.into())));
        Self { metadata: secret.field("metadata").without(&["managedFields"]), data: Value::object(data) }
    }

    pub fn kind(&self) -> &str {
        self.metadata.at(&["labels", SECRET_TYPE]).text()
    }

    pub fn text(&self, key: &str) -> &str {
        self.data.field(key).text().trim()
    }

    /// Whether this is the Secret of the cluster that a `destination` names.
    pub fn is_named_by(&self, destination: &Value) -> bool {
        match destination.field("name").text() {
            "" => self.destination().server == destination.field("server").text().trim_end_matches('/'),
            name => self.text("name") == name,
        }
    }

    pub fn destination(&self) -> Destination {
        Destination {
            server: self.text("server").trim_end_matches('/').into(),
            name: self.text("name").into(),
            project: self.text("project").into(),
        }
    }

    pub fn namespaces(&self) -> Vec<&str> {
        self.text("namespaces").split(',').map(str::trim).filter(|name| !name.is_empty()).collect()
    }

    /// Whether the cluster's Secret lets us manage objects in this namespace, or outside namespaces.
    pub fn manages(&self, namespace: &str) -> bool {
        let listed = self.namespaces();
        listed.is_empty()
            || listed.contains(&namespace)
            || (namespace.is_empty() && self.text("clusterResources") == "true")
    }
}
