//! The cluster's policies, compiled when they change and published as one set.

use std::sync::Arc;

use fairway_cluster::{Cluster, Mirror, Watched};
use fairway_manifest::{Text, Value};
use fairway_policy::{Policy, PolicySet, Setting, Severity};
use tokio::sync::watch;

/// `None` until both kinds have been listed. After that it holds the last complete state.
pub(crate) type Policies = watch::Receiver<Option<Arc<Loaded>>>;

pub(crate) struct Loaded {
    /// The policies that judge requests.
    pub(crate) set: PolicySet,
    pub(crate) stored: Vec<Arc<Stored>>,
}

#[derive(Clone)]
pub(crate) struct Stored {
    pub(crate) policy: Arc<Policy>,
    pub(crate) first_error: Option<String>,
    pub(crate) generated: Value,
    pub(crate) generation: Value,
    pub(crate) resource_version: Text,
    pub(crate) status: Value,
    uid: Text,
}

pub(crate) fn watch(cluster: &Cluster) -> Policies {
    let (sender, receiver) = watch::channel(None);
    let [mut wide, mut namespaced] = ["clusterpolicies", "policies"].map(|plural| {
        Mirror::start(cluster, Watched { path: format!("/apis/kyverno.io/v1/{plural}"), is_metadata_only: false }, keep)
    });
    tokio::spawn(async move {
        loop {
            tokio::select! {
                () = wide.changed() => {}
                () = namespaced.changed() => {}
            }
            let read =
                |mirror: &Mirror<Arc<Stored>>| mirror.read(|all| all.values().cloned().collect::<Vec<Arc<Stored>>>());
            match read(&wide).and_then(|wide| Ok([wide, read(&namespaced)?].concat())) {
                Ok(stored) => {
                    let judging = stored.iter().map(|stored| &stored.policy).filter(|policy| policy.admission);
                    sender.send_replace(Some(Arc::new(Loaded {
                        set: PolicySet::new(judging.cloned().collect()),
                        stored,
                    })));
                }
                Err(error) if error.has_code(404) => {
                    tracing::error!(
                        "the policy CRDs are missing: run `fairway crds | kubectl apply --server-side -f -`"
                    );
                }
                Err(_) => {}
            }
        }
    });
    receiver
}

fn keep(object: &Value, before: Option<&Arc<Stored>>) -> Arc<Stored> {
    let (uid, generation) = (object.meta("uid").to_text(), object.meta("generation").clone());
    let (resource_version, status) = (object.meta("resourceVersion").to_text(), object.field("status").clone());
    let is_same = |before: &&Arc<Stored>| {
        before.uid == uid && before.generation == generation && before.policy.annotations == *object.meta("annotations")
    };
    if let Some(before) = before.filter(is_same) {
        return Arc::new(Stored { resource_version, status, ..Stored::clone(before) });
    }
    let compiled = fairway_policy::compile(object, Setting::Cluster);
    let first_error = compiled.problems(Severity::Error).next().map(ToString::to_string);
    if let Some(error) = &first_error {
        tracing::warn!(policy = %compiled.policy.id(), ?error, "a stored policy cannot be run in full");
    }
    let (policy, generated) = (Arc::new(compiled.policy), compiled.generated.into());
    Arc::new(Stored { policy, first_error, generated, generation, resource_version, status, uid })
}
