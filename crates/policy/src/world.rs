//! What a policy may ask of the world outside the request.

use fairway_manifest::{Text, Value};

use crate::{ApiPath, Policy, Selection};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Need {
    /// The labels of a namespace, as a map.
    NamespaceLabels(Text),
    /// A map of `roles` (each `namespace:name`) and `clusterRoles`.
    Roles(Requester),
    /// The answer of the Kubernetes API server. A namespaced policy's path is already confined.
    Api { method: Method, path: ApiPath, body: Text },
    /// The answer of another HTTP service.
    Service(Box<ServiceCall>),
    /// A list of stored objects. A namespaced policy's selection is already confined.
    Objects(Box<Selection>),
    /// What a registry says of an image.
    Image(Text),
    /// A global context entry.
    Global(Text),
    /// The addresses of a host name, as a list of strings.
    Addresses(Text),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ServiceCall {
    pub method: Method,
    pub url: Text,
    pub headers: Vec<(Text, Text)>,
    pub body: Text,
    /// In PEM. If there are none, the system's are trusted.
    pub authorities: Text,
    /// Whether it comes from a `Policy`, which may call only the hosts that an administrator lists.
    pub is_confined: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Requester {
    pub name: Text,
    pub groups: Vec<Text>,
    /// The namespace of the request. A RoleBinding to a ClusterRole counts only there.
    pub namespace: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Method {
    Get,
    Post,
}

#[derive(Clone, Debug)]
pub enum Answer {
    Found(Value),
    /// There is nobody to ask, as on a command line without a cluster. Given values then stand in.
    Unavailable,
    Failed(String),
}

pub trait World {
    /// The answer, or `None` if it has not been fetched yet.
    fn answer(&self, need: &Need) -> Option<Answer>;

    /// Variables that the user gave for a rule, as a map.
    fn values(&self, _policy: &Policy, _rule: &str) -> Option<Value> {
        None
    }
}

impl ServiceCall {
    pub(crate) fn new(service: &Value, method: Method, body: Text, is_confined: bool) -> Box<Self> {
        let headers = key_values(service.field("headers"));
        let headers = headers.entries().iter().map(|entry| (entry.key.clone(), entry.value.to_text())).collect();
        let [url, authorities] = ["url", "caBundle"].map(|key| service.field(key).text().trim().into());
        Self { method, url, headers, body, authorities, is_confined }.into()
    }
}

/// The map that a list of `key` and `value` stands for.
pub(crate) fn key_values(list: &Value) -> Value {
    Value::object(list.items().iter().map(|pair| (pair.field("key").to_text(), pair.field("value").clone())))
}

impl Method {
    pub fn name(self) -> &'static str {
        match self {
            Self::Get => "GET",
            Self::Post => "POST",
        }
    }
}
