//! What a policy may ask of the world outside the request.

use std::fmt;

use fairway_manifest::{Text, Value};

use crate::{ApiPath, Policy, Selection};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Need {
    /// The labels of a namespace, as a map.
    NamespaceLabels(Text),
    /// A map of `roles` (each `namespace:name`) and `clusterRoles`.
    Roles(Requester),
    /// The answer of the Kubernetes API server. A namespaced policy's path is already confined.
    Api {
        method: Method,
        path: ApiPath,
        body: Text,
        /// Whether nothing is read of the answer but how many `items` it has.
        is_counted: bool,
    },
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

    /// Whether what it has no answer for now will never be fetched. A rule that needs that is left undecided.
    fn is_closed(&self) -> bool {
        false
    }

    /// Variables that the user gave for a rule, as a map.
    fn values(&self, _policy: &Policy, _rule: &str) -> Option<Value> {
        None
    }
}

impl Answer {
    /// Whether another process, with other permissions and at another moment, would have had this answer too.
    pub fn is_certain(&self) -> bool {
        !matches!(self, Self::Failed(cause) if !cause.ends_with("not found") || cause.starts_with("cannot read the namespace"))
    }
}

impl fmt::Display for Need {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NamespaceLabels(name) => write!(out, "the labels of the namespace {name}"),
            Self::Roles(requester) => write!(out, "the roles of {}", requester.name),
            Self::Api { method, path, .. } => write!(out, "{} {path}", method.name()),
            Self::Service(_) => out.write_str("the answer of a service"),
            Self::Objects(selection) => write!(out, "the stored objects of the kind {}", selection.kind),
            Self::Image(reference) => write!(out, "the registry's data of {reference}"),
            Self::Global(name) => write!(out, "the GlobalContextEntry {name}"),
            Self::Addresses(name) => write!(out, "the addresses of {name}"),
        }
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
