//! The kinds that a cluster serves.

use fairway_manifest::{Gvk, Text, Value, object};

use crate::{Cluster, Error, Form};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Discovery {
    /// Within a group, the preferred version comes first.
    pub resources: Vec<Resource>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    pub gvk: Gvk,
    pub plural: Text,
    pub is_namespaced: bool,
    pub can_list: bool,
    pub subresources: Vec<Text>,
}

impl Discovery {
    /// A group whose own server is down keeps what it had, so that its kinds do not drop out of enforcement.
    pub async fn refreshed(&self, cluster: &Cluster) -> Result<Self, Error> {
        let mut resources = Vec::new();
        for root in ["/api", "/apis"] {
            let list = cluster.get_as(root, Form::Discovery).await?;
            if list.kind() != "APIGroupDiscoveryList" {
                return Err(Error::Answer(
                    "it has no aggregated discovery, which needs Kubernetes 1.30 or later".to_owned(),
                ));
            }
            for group in list.field("items").items() {
                for version in group.field("versions").items() {
                    let (group, name) = (group.name(), version.field("version").text());
                    if version.field("freshness").text() == "Stale" {
                        resources.extend(
                            self.resources
                                .iter()
                                .filter(|old| old.gvk.group == group && old.gvk.version == name)
                                .cloned(),
                        );
                    } else {
                        resources.extend(
                            version.field("resources").items().iter().map(|found| Resource::read(group, name, found)),
                        );
                    }
                }
            }
        }
        Ok(Self { resources })
    }

    pub fn of_kind(&self, group: &str, kind: &str) -> impl Iterator<Item = &Resource> {
        self.resources.iter().filter(move |found| found.gvk.kind == kind && found.gvk.group == group)
    }

    pub fn find(&self, group: &str, version: &str, plural: &str) -> Option<&Resource> {
        self.resources
            .iter()
            .find(|found| found.plural == plural && found.gvk.group == group && found.gvk.version == version)
    }
}

impl Resource {
    fn read(group: &str, version: &str, resource: &Value) -> Self {
        Self {
            gvk: Gvk::new(group, version, resource.field("responseKind").kind()),
            plural: resource.field("resource").text().into(),
            is_namespaced: resource.field("scope").text() == "Namespaced",
            can_list: resource.field("verbs").texts().any(|verb| verb == "list"),
            subresources: resource
                .field("subresources")
                .items()
                .iter()
                .map(|sub| sub.field("subresource").text().into())
                .collect(),
        }
    }

    /// An item of a list, with the type that the list leaves out and without `managedFields`.
    pub fn typed(&self, object: &Value) -> Value {
        let head = object! { "apiVersion": self.gvk.api_version(), "kind": &self.gvk.kind };
        object.merged(&head).without(&["metadata", "managedFields"])
    }

    /// The path of the collection, in one namespace or in all.
    pub fn path(&self, namespace: Option<&str>) -> String {
        let root = if self.gvk.group.is_empty() { "api" } else { "apis" };
        let scope =
            namespace.filter(|_| self.is_namespaced).map(|name| format!("/namespaces/{name}")).unwrap_or_default();
        format!("/{root}/{}{scope}/{}", self.gvk.api_version(), self.plural)
    }
}
