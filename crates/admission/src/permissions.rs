//! Whether the other controllers may do what a policy will ask of them.

use std::collections::BTreeSet;

use fairway_cluster::{Cluster, Discovery, Resource};
use fairway_manifest::{Value, object};
use fairway_policy::Permission;
use futures::future::join_all;

/// Each takes a few questions to the API server.
const MAX_CHECKED: usize = 64;
const AGGREGATION_LAG: std::time::Duration = std::time::Duration::from_secs(1);

/// Who a controller is to the API server.
#[derive(Clone, PartialEq, Eq)]
pub enum Account {
    Unknown,
    /// It runs in this process.
    Own,
    Named(String),
}

impl Account {
    /// Says, for each permission that the `controller` lacks, which rule to add.
    pub(crate) async fn lacks(
        &self,
        controller: &str,
        permissions: &[Permission],
        cluster: &Cluster,
        discovery: &Discovery,
    ) -> BTreeSet<String> {
        let check = async |permission: &Permission, resource: &Resource| {
            let answers =
                join_all(permission.verbs.iter().map(|verb| self.may_soon(verb, permission, resource, cluster))).await;
            let missing: Vec<&str> =
                permission.verbs.iter().zip(answers).filter(|(_, may)| !may).map(|(verb, _)| *verb).collect();
            let plural = [resource.plural.as_str(), &permission.kind.subresource].join("/");
            let who = if let Self::Named(name) = self { name.clone() } else { format!("the {controller} controller") };
            (!missing.is_empty()).then(|| {
                format!(
                    "{who} requires permissions {} for resource {}/{}: add {{apiGroups: [\"{}\"], resources: [{}], verbs: [{}]}} to a \
                     ClusterRole with the label rbac.kyverno.io/aggregate-to-{controller}-controller: \"true\"",
                    missing.join(","), resource.gvk.api_version(), resource.gvk.kind, resource.gvk.group, plural.trim_end_matches('/'), missing.join(", ")
                )
            })
        };
        let mut checks = Vec::new();
        for permission in permissions.iter().filter(|_| *self != Self::Unknown) {
            // A name alone, such as Event, may be in several groups. The first is the one that is meant.
            let served =
                fairway_context::resources(&permission.kind, discovery).into_iter().find(|resource| resource.can_watch);
            checks.extend(served.filter(|_| checks.len() < MAX_CHECKED).map(|resource| check(permission, resource)));
        }
        join_all(checks).await.into_iter().flatten().collect()
    }

    /// A role that is applied together with its policy takes a moment to be aggregated.
    async fn may_soon(&self, verb: &str, permission: &Permission, resource: &Resource, cluster: &Cluster) -> bool {
        self.may(verb, permission, resource, cluster).await || {
            tokio::time::sleep(AGGREGATION_LAG).await;
            self.may(verb, permission, resource, cluster).await
        }
    }

    async fn may(&self, verb: &str, permission: &Permission, resource: &Resource, cluster: &Cluster) -> bool {
        let attributes = object! {
            "verb": verb, "group": &resource.gvk.group, "resource": &resource.plural, "subresource": &permission.kind.subresource,
            "namespace": &permission.namespace, "name": &permission.name,
        };
        let Self::Named(name) = self else { return cluster.may(attributes, None).await };
        cluster
            .may(
                attributes,
                Some(&object! { "user": name.as_str(), "groups": Value::array(fairway_policy::groups_of(name)) }),
            )
            .await
    }
}
