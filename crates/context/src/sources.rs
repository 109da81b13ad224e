//! Where answers come from. A watch starts only when a policy first needs what it holds.

use std::sync::{
    OnceLock,
    atomic::{AtomicUsize, Ordering},
};

use fairway_cluster::{Cluster, Form, Mirror, Watched};
use fairway_manifest::{Text, Value, json};
use fairway_policy::{ApiPath, Method, Need};
use tokio::sync::Semaphore;

use crate::roles::Bindings;

/// An answer above this size is parsed off the threads that serve requests.
const LARGE_ANSWER_BYTES: usize = 256 << 10;

pub struct Sources {
    cluster: Cluster,
    namespaces: OnceLock<Mirror<Value>>,
    bindings: OnceLock<Bindings>,
    /// Places for heavy evaluations. Namespaced policies have their own, so that they cannot crowd out the others.
    pub(crate) cluster_lane: Semaphore,
    pub(crate) tenant_lane: Semaphore,
}

impl Sources {
    pub fn new(cluster: Cluster) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let (cluster_lane, tenant_lane) = (Semaphore::new(cores), Semaphore::new((cores / 4).max(1)));
        Self { cluster, namespaces: OnceLock::new(), bindings: OnceLock::new(), cluster_lane, tenant_lane }
    }

    /// The labels of a namespace, if the watch is current and has seen it.
    pub(crate) fn watched_labels(&self, namespace: &Text) -> Option<Value> {
        self.namespaces.get()?.read(|all| all.get(&(Text::default(), namespace.clone())).cloned()).ok()?
    }

    pub(crate) async fn fetch(&self, need: &Need, is_dry_run: bool, bytes_left: &AtomicUsize) -> Result<Value, String> {
        match need {
            Need::NamespaceLabels(name) => {
                self.namespaces.get_or_init(|| {
                    let watched = Watched { path: "/api/v1/namespaces".to_owned(), is_metadata_only: true };
                    Mirror::start(&self.cluster, watched, |namespace, _| namespace.meta("labels").clone())
                });
                let path = ApiPath::from_segments(vec!["api".into(), "v1".into(), "namespaces".into(), name.clone()])?;
                let namespace = self.cluster.get(&path.to_string()).await;
                Ok(namespace
                    .map_err(|error| format!("cannot read the namespace `{name}`: {error}"))?
                    .meta("labels")
                    .clone())
            }
            Need::Roles(requester) => {
                let roles = self.bindings.get_or_init(|| Bindings::watch(&self.cluster)).roles(requester).await;
                roles.map_err(|error| format!("cannot read the role bindings: {error}"))
            }
            Need::Api { method, path, body } => {
                let answer = self.call(*method, path, body, is_dry_run, bytes_left).await;
                answer.map_err(|cause| format!("{} {path}: {cause}", method.name()))
            }
            Need::Addresses(name) => {
                let found = tokio::net::lookup_host((name.as_str(), 0)).await;
                Ok(Value::array(
                    found
                        .map_err(|error| format!("cannot resolve `{name}`: {error}"))?
                        .map(|found| found.ip().to_string()),
                ))
            }
            Need::Service { .. } | Need::Image(_) | Need::Global(_) => {
                Err("this look-up is not supported in a cluster yet".to_owned())
            }
        }
    }

    async fn call(
        &self,
        method: Method,
        path: &ApiPath,
        body: &str,
        is_dry_run: bool,
        bytes_left: &AtomicUsize,
    ) -> Result<Value, String> {
        let (method, target) = match method {
            Method::Get => (fairway_cluster::Method::GET, path.to_string()),
            // The webhook promises to have no side effects on a dry run.
            Method::Post if is_dry_run => (
                fairway_cluster::Method::POST,
                format!("{path}{}dryRun=All", if path.query().is_empty() { '?' } else { '&' }),
            ),
            Method::Post => (fairway_cluster::Method::POST, path.to_string()),
        };
        let bytes =
            self.cluster.send(method, &target, body.into(), Form::Whole).await.map_err(|error| error.to_string())?;
        let spent = bytes_left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(bytes.len()));
        spent.map_err(|_| "the answers for this request are too large in total")?;
        let parsed = if bytes.len() > LARGE_ANSWER_BYTES {
            tokio::task::spawn_blocking(move || json::parse(&bytes)).await.map_err(|error| error.to_string())?
        } else {
            json::parse(&bytes)
        };
        parsed.map_err(|error| format!("the answer is not JSON: {error}"))
    }
}
