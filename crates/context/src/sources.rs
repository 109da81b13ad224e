//! Where answers come from. A watch starts only when a policy first needs what it holds.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicUsize, Ordering},
};

use bytes::Bytes;
use fairway_cluster::{Cluster, Discovery, Mirror, Resource, Watched};
use fairway_manifest::{Text, Value, json, wildcard};
use fairway_policy::{ApiPath, KindSelector, Method, Need, Selection};
use tokio::sync::{Semaphore, watch};

use crate::{calls::Caller, globals::Globals, roles::Bindings, tally::Tally};

/// An answer above this size is parsed off the threads that serve requests.
const LARGE_ANSWER_BYTES: usize = 256 << 10;

pub struct Sources {
    cluster: Cluster,
    caller: Arc<Caller>,
    discovery: watch::Receiver<Arc<Discovery>>,
    namespaces: OnceLock<Mirror<Value>>,
    bindings: OnceLock<Bindings>,
    globals: OnceLock<Globals>,
    pub(crate) tally: Tally,
    /// Places for heavy evaluations. Namespaced policies have their own, so that they cannot crowd out the others.
    pub(crate) cluster_lane: Semaphore,
    pub(crate) tenant_lane: Semaphore,
}

/// For each kind that a selector covers, itself or through a subresource, the first version that it accepts.
pub fn resources<'a>(selector: &KindSelector, discovery: &'a Discovery) -> Vec<&'a Resource> {
    let mut found: Vec<&Resource> = Vec::new();
    for resource in discovery.resources.iter().filter(|resource| selector.covers_parent(&resource.gvk)) {
        if found.iter().all(|other| (&other.gvk.group, &other.plural) != (&resource.gvk.group, &resource.plural)) {
            found.push(resource);
        }
    }
    found
}

/// The path of a collection, an object or a subresource. Names come from policies, so none may lead elsewhere.
pub fn path_of(resource: &Resource, namespace: &str, rest: &[&str]) -> Result<ApiPath, String> {
    let root = resource.path(None);
    let scope = ["namespaces", namespace].into_iter().filter(|_| resource.is_namespaced && !namespace.is_empty());
    let group = root.trim_matches('/').rsplit_once('/').map_or("", |(group, _)| group).split('/');
    let rest = rest.iter().copied().filter(|part| !part.is_empty());
    ApiPath::from_segments(group.chain(scope).chain([resource.plural.as_str()]).chain(rest).map(Text::from).collect())
}

impl Sources {
    pub fn new(cluster: Cluster, discovery: watch::Receiver<Arc<Discovery>>, allowed_hosts: &[String]) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            caller: Caller::new(cluster.clone(), allowed_hosts).into(),
            cluster,
            discovery,
            namespaces: OnceLock::new(),
            bindings: OnceLock::new(),
            globals: OnceLock::new(),
            tally: Tally::default(),
            cluster_lane: Semaphore::new(cores),
            tenant_lane: Semaphore::new((cores / 4).max(1)),
        }
    }

    /// The calls that policies spell out are then made as another user, and reach no local host.
    pub fn calling_as(self, user: &Value) -> Self {
        Self { caller: Caller::new(self.cluster.impersonating(user), &[]).into(), ..self }
    }

    /// The labels of each namespace.
    pub fn namespaces(&self) -> &Mirror<Value> {
        let labels = |namespace: &Value, _: Option<&Value>| namespace.meta("labels").clone();
        self.namespaces.get_or_init(|| Mirror::start(&self.cluster, Watched::metadata("/api/v1/namespaces"), labels))
    }

    /// The labels of a namespace, if the watch is current and has seen it.
    pub(crate) fn watched_labels(&self, namespace: &Text) -> Option<Value> {
        self.namespaces().read(|all| all.get(&(Text::default(), namespace.clone())).cloned()).ok()?
    }

    pub(crate) async fn fetch(&self, need: &Need, is_dry_run: bool, bytes_left: &AtomicUsize) -> Result<Value, String> {
        let cluster = &self.cluster;
        match need {
            Need::NamespaceLabels(name) => {
                let path = ApiPath::from_segments(vec!["api".into(), "v1".into(), "namespaces".into(), name.clone()])?;
                let namespace = cluster.get(&path.to_string()).await;
                Ok(namespace
                    .map_err(|error| format!("cannot read the namespace `{name}`: {error}"))?
                    .meta("labels")
                    .clone())
            }
            Need::Roles(requester) => {
                let roles = self.bindings.get_or_init(|| Bindings::watch(cluster)).roles(requester).await;
                roles.map_err(|error| format!("cannot read the role bindings: {error}"))
            }
            Need::Api { method, path, body, .. } => {
                parse(self.caller.api(*method, path, body, is_dry_run).await?, bytes_left).await
            }
            Need::Service(call) => parse(self.caller.service(call).await?, bytes_left).await,
            Need::Objects(selection) => self.objects(selection, bytes_left).await,
            Need::Global(name) => {
                let read = self.globals.get_or_init(|| Globals::watch(&self.caller)).read(name, &self.caller).await;
                read.map_err(|cause| format!("cannot read the GlobalContextEntry {name}: {cause}"))
            }
            Need::Addresses(name) => {
                let found = tokio::net::lookup_host((name.as_str(), 0)).await;
                let found = found.map_err(|error| format!("cannot resolve `{name}`: {error}"))?;
                Ok(Value::array(found.map(|found| found.ip().to_string())))
            }
            Need::Image(_) => Err("this look-up is not supported in a cluster yet".to_owned()),
        }
    }

    async fn objects(&self, selection: &Selection, bytes_left: &AtomicUsize) -> Result<Value, String> {
        let discovery = self.discovery.borrow().clone();
        let mut kinds = resources(&selection.kind, &discovery);
        kinds.retain(|resource| resource.is_namespaced || !selection.is_confined);
        if kinds.is_empty() {
            return Err(format!(
                "the cluster serves no {}kind {}",
                if selection.is_confined { "namespaced " } else { "" },
                selection.kind
            ));
        }
        let [namespace, name] =
            [&selection.namespace, &selection.name].map(|text| if wildcard::is_pattern(text) { "" } else { text });
        let (cluster, subresource, mut found) = (&self.caller.cluster, selection.kind.subresource.as_str(), Vec::new());
        for resource in kinds {
            let mut objects = Vec::new();
            if !name.is_empty() && (!namespace.is_empty() || !resource.is_namespaced) {
                objects.extend(
                    cluster
                        .find(&path_of(resource, namespace, &[name])?.to_string())
                        .await
                        .map_err(|error| error.to_string())?,
                );
            } else {
                let query: String = url::form_urlencoded::byte_serialize(selection.labels.as_bytes()).collect();
                let path = ApiPath::parse(&format!("{}?labelSelector={query}", path_of(resource, namespace, &[])?))?;
                let list = parse(self.caller.api(Method::Get, &path, "", false).await?, bytes_left).await?;
                objects.extend_from_slice(list.field("items").items());
            }
            for object in objects.iter().filter(|object| selection.covers(object.namespace(), object.name())) {
                found.push(match subresource {
                    "" => resource.typed(object),
                    _ => {
                        let path = path_of(resource, object.namespace(), &[object.name(), subresource])?;
                        parse(self.caller.api(Method::Get, &path, "", false).await?, bytes_left).await?
                    }
                });
            }
        }
        Ok(found.into())
    }
}

async fn parse(bytes: Bytes, bytes_left: &AtomicUsize) -> Result<Value, String> {
    let spent = bytes_left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(bytes.len()));
    spent.map_err(|_| "the answers for this request are too large in total")?;
    let parsed = if bytes.len() > LARGE_ANSWER_BYTES {
        tokio::task::spawn_blocking(move || json::parse(&bytes)).await.map_err(|error| error.to_string())?
    } else {
        json::parse(&bytes)
    };
    parsed.map_err(|error| format!("the answer is not JSON: {error}"))
}
