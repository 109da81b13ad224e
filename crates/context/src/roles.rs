//! The roles that a requester is bound to.

use std::collections::BTreeSet;

use fairway_cluster::{Cluster, Error, Mirror, Watched};
use fairway_manifest::{Text, Value, object, text};
use fairway_policy::Requester;

pub(crate) struct Bindings([Mirror<Binding>; 2]);

#[derive(Clone)]
struct Binding {
    /// Empty for a ClusterRoleBinding.
    namespace: Text,
    is_cluster_role: bool,
    role: Text,
    users: Vec<Text>,
    groups: Vec<Text>,
}

impl Bindings {
    pub(crate) fn watch(cluster: &Cluster) -> Self {
        Self(["rolebindings", "clusterrolebindings"].map(|plural| {
            let watched = Watched::whole(format!("/apis/rbac.authorization.k8s.io/v1/{plural}"));
            Mirror::start(cluster, watched, |binding, _| Binding::read(binding))
        }))
    }

    pub(crate) async fn roles(&self, requester: &Requester) -> Result<Value, Error> {
        let mut naming = Vec::new();
        for mirror in &self.0 {
            mirror.started().await;
            mirror.read(|all| naming.extend(all.values().filter(|binding| binding.names(requester)).cloned()))?;
        }
        Ok(roles(&naming, requester))
    }
}

/// The roles that these bindings give, if any of them names the requester.
pub fn roles_by<'a>(bindings: impl Iterator<Item = &'a Value>, requester: &Requester) -> Option<Value> {
    let naming: Vec<Binding> = bindings.map(Binding::read).filter(|binding| binding.names(requester)).collect();
    (!naming.is_empty()).then(|| roles(&naming, requester))
}

fn roles(bindings: &[Binding], requester: &Requester) -> Value {
    let (mut roles, mut cluster_roles) = (BTreeSet::new(), BTreeSet::new());
    for binding in bindings {
        if !binding.is_cluster_role {
            roles.insert(text!("{}:{}", binding.namespace, binding.role));
        } else if binding.namespace.is_empty() || binding.namespace == requester.namespace {
            cluster_roles.insert(binding.role.clone());
        }
    }
    object! { "roles": Value::array(roles), "clusterRoles": Value::array(cluster_roles) }
}

impl Binding {
    fn read(binding: &Value) -> Self {
        let (mut users, mut groups) = (Vec::new(), Vec::new());
        for subject in binding.field("subjects").items() {
            let name = subject.field("name").text();
            let namespace = subject.given("namespace").map_or(binding.namespace(), Value::text);
            match subject.kind() {
                "Group" => groups.push(name.into()),
                "ServiceAccount" => users.push(text!("system:serviceaccount:{namespace}:{name}")),
                _ => users.push(name.into()),
            }
        }
        let role = binding.field("roleRef");
        Self {
            namespace: binding.namespace().into(),
            is_cluster_role: role.kind() == "ClusterRole",
            role: role.field("name").text().into(),
            users,
            groups,
        }
    }

    fn names(&self, requester: &Requester) -> bool {
        self.users.contains(&requester.name) || self.groups.iter().any(|group| requester.groups.contains(group))
    }
}
