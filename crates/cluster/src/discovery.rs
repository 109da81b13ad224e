//! The kinds that a cluster serves.

use std::{sync::Arc, time::Duration};

use fairway_manifest::{Gvk, Text, Value, object};
use futures::{FutureExt, future::join_all};
use tokio::{sync::watch, time::Instant};

use crate::{Cluster, Error, Form, Mirror, Watched};

/// Discovery lags behind a new CRD, so it is read again for this long after one changes.
const LAG: Duration = Duration::from_secs(2);
const RECHECK: Duration = Duration::from_secs(60);
const GROUP_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Discovery {
    /// Within a group, the preferred version comes first.
    pub resources: Vec<Resource>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    pub gvk: Gvk,
    pub plural: Text,
    pub short_names: Vec<Text>,
    pub is_namespaced: bool,
    pub can_list: bool,
    pub can_watch: bool,
    pub subresources: Vec<Text>,
}

impl Discovery {
    /// Follows the cluster's kinds as they come and go. There are none until they have first been read.
    pub fn follow(cluster: &Cluster) -> watch::Receiver<Arc<Self>> {
        let (sender, receiver) = watch::channel(Arc::<Self>::default());
        let [mut crds, mut services] =
            ["apiextensions.k8s.io/v1/customresourcedefinitions", "apiregistration.k8s.io/v1/apiservices"]
                .map(|path| Mirror::start(cluster, Watched::metadata(format!("/apis/{path}")), |_, _| ()));
        let (cluster, mut changed) = (cluster.clone(), Instant::now());
        tokio::spawn(async move {
            loop {
                let before = sender.borrow().clone();
                let mut pause = if changed.elapsed() < LAG { LAG / 4 } else { RECHECK };
                match before.refreshed(&cluster).await {
                    Ok(found) if found == *before => {}
                    Ok(found) => drop(sender.send_replace(found.into())),
                    Err(error) => {
                        tracing::warn!("cannot discover the cluster's kinds: {error}");
                        pause = LAG;
                    }
                }
                tokio::select! {
                    () = crds.changed() => changed = Instant::now(),
                    () = services.changed() => changed = Instant::now(),
                    () = tokio::time::sleep(pause) => {}
                }
            }
        });
        receiver
    }

    /// A group whose own server is down keeps what it had, so that its kinds do not drop out of enforcement.
    pub async fn refreshed(&self, cluster: &Cluster) -> Result<Self, Error> {
        let mut resources = Vec::new();
        for root in ["/api", "/apis"] {
            let list = cluster.get_as(root, Form::Discovery).await?;
            let groups =
                if list.kind() == "APIGroupDiscoveryList" { list } else { aggregate(cluster, root, &list).await };
            for group in groups.field("items").items() {
                for version in group.field("versions").items() {
                    let (group, name) = (group.name(), version.field("version").text());
                    if version.field("freshness").text() == "Stale" {
                        let is_there = |old: &&Resource| old.gvk.group == group && old.gvk.version == name;
                        resources.extend(self.resources.iter().filter(is_there).cloned());
                    } else {
                        let found = version.field("resources").items();
                        resources.extend(found.iter().map(|found| Resource::read(group, name, found)));
                    }
                }
            }
        }
        Ok(Self { resources })
    }

    pub fn of_kind(&self, group: &str, kind: &str) -> impl Iterator<Item = &Resource> {
        self.resources.iter().filter(move |found| found.gvk.kind == kind && found.gvk.group == group)
    }

    /// Each `group/version` and `group/version/Kind`, as Helm takes them.
    pub fn apis(&self) -> Vec<Text> {
        let both = |Resource { gvk, .. }: &Resource| {
            [gvk.api_version(), fairway_manifest::text!("{}/{}", gvk.api_version(), gvk.kind)]
        };
        self.resources.iter().flat_map(both).collect::<std::collections::BTreeSet<Text>>().into_iter().collect()
    }

    /// By a kind, a plural or a short name, in any case, and perhaps with `.group` after it.
    pub fn named(&self, name: &str) -> Option<&Resource> {
        let (name, group) = name.split_once('.').map_or((name, None), |(name, group)| (name, Some(group)));
        self.resources.iter().filter(|found| group.is_none_or(|group| found.gvk.group == group)).find(|found| {
            [&found.gvk.kind, &found.plural]
                .into_iter()
                .chain(&found.short_names)
                .any(|own| own.eq_ignore_ascii_case(name))
        })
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
            short_names: resource.field("shortNames").texts().map(Text::from).collect(),
            is_namespaced: resource.field("scope").text() == "Namespaced",
            can_list: resource.field("verbs").texts().any(|verb| verb == "list"),
            can_watch: resource.field("verbs").texts().any(|verb| verb == "watch"),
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

/// Before Kubernetes 1.30 each version of each group is asked apart. The answers are put in the later form.
async fn aggregate(cluster: &Cluster, root: &str, list: &Value) -> Value {
    let core =
        [object! { "versions": Value::array(list.field("versions").texts().map(|name| object! { "version": name })) }];
    let version = async |group: &str, name: &str| {
        let path = if group.is_empty() { format!("{root}/{name}") } else { format!("{root}/{group}/{name}") };
        let Ok(Ok(answer)) = tokio::time::timeout(GROUP_PATIENCE, cluster.get(&path)).await else {
            return object! { "version": name, "freshness": "Stale" };
        };
        let all = answer.field("resources").items();
        let resource = |entry: &Value| {
            let prefix = format!("{}/", entry.field("name").text());
            let under = all.iter().filter_map(|other| other.field("name").text().strip_prefix(&prefix));
            object! {
                "resource": entry.field("name"), "responseKind": object! { "kind": entry.kind() }, "verbs": entry.field("verbs"),
                "shortNames": entry.field("shortNames"),
                "scope": entry.field("namespaced").is_true().then_some("Namespaced"),
                "subresources": Value::array(under.map(|name| object! { "subresource": name })),
            }
        };
        let whole = all.iter().filter(|entry| !entry.field("name").text().contains('/'));
        object! { "version": name, "resources": Value::array(whole.map(resource)) }
    };
    let mut groups = Vec::new();
    for group in if root == "/api" { &core } else { list.field("groups").items() } {
        let name = group.field("name").text();
        let versions =
            join_all(group.field("versions").items().iter().map(|one| version(name, one.field("version").text())));
        groups
            .push(versions.map(move |versions| object! { "metadata": object! { "name": name }, "versions": versions }));
    }
    object! { "items": join_all(groups).await }
}
