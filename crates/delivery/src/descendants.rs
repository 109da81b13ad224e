//! What Kubernetes' own controllers made from an Application's objects. It is listed when asked for, and not watched.

use std::collections::{BTreeSet, HashSet};

use fairway_cluster::Form;
use fairway_gitops::{Condition, Id};
use fairway_manifest::{Text, Value};

use crate::{Comparison, Item, State};

/// A group, a kind, and the kinds that own it. An owner comes before what it owns.
const CHILDREN: [(&str, &str, &[&str]); 5] = [
    ("apps", "ReplicaSet", &["Deployment"]),
    ("batch", "Job", &["CronJob"]),
    ("apps", "ControllerRevision", &["StatefulSet", "DaemonSet"]),
    ("discovery.k8s.io", "EndpointSlice", &["Service"]),
    ("", "Pod", &["ReplicaSet", "Job", "StatefulSet", "DaemonSet", "ReplicationController"]),
];

impl Comparison {
    /// Only what the project permits is shown.
    pub async fn descendants(&self) -> Result<Vec<Item>, Condition> {
        let mut found: Vec<Item> = Vec::new();
        for (group, kind, parent_kinds) in CHILDREN {
            let Some(resource) = self.connection.discovery.of_kind(group, kind).next() else { continue };
            let parents = self.items.iter().chain(&found).filter(|item| {
                parent_kinds.contains(&item.id.kind.as_str()) && matches!(item.state, State::Synced | State::OutOfSync)
            });
            let (namespaces, uids): (BTreeSet<Text>, HashSet<Text>) =
                parents.map(|item| (item.id.namespace.clone(), item.live.meta("uid").to_text())).unzip();
            let is_child = |object: &&Value| {
                object.meta("ownerReferences").items().iter().any(|owner| uids.contains(owner.field("uid").text()))
            };
            let item = |object: &Value| {
                let live = resource.typed(object);
                let (id, gvk) = (Id::of(&live), resource.gvk.clone());
                let item = Item { id, gvk, target: Value::Null, live, state: State::Synced, origin: Text::default() };
                self.permits(&item.id).is_ok().then_some(item)
            };
            for namespace in namespaces {
                let (path, take) = (resource.path(Some(&namespace)), |page: &[Value]| {
                    found.extend(page.iter().filter(is_child).filter_map(item))
                });
                match self.connection.cluster.list(&path, Form::Whole, take).await {
                    // The credentials of a cluster may cover only what is delivered.
                    Err(error) if !error.has_code(403) => return Err(Condition::comparison(error)),
                    _ => {}
                }
            }
        }
        Ok(found)
    }
}
