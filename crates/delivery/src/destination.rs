//! A cluster that is delivered to. Only the kinds that Applications hold are watched.

use std::{
    collections::{BTreeSet, HashMap},
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use fairway_cluster::{Cluster, Discovery, Error, Key, Mirror, Resource, Watched, version_of};
use fairway_gitops::{Condition, Destination, Id, Setup, Stored, Tracker};
use fairway_manifest::{Gvk, Text, Value, json};
use tokio::{
    sync::{Semaphore, broadcast},
    time::{Instant, timeout},
};

use crate::{Workspace, admission::Outpost, connect::connect, workspace::Wake};

const PATIENCE: Duration = Duration::from_secs(20);
const DISCOVERY_LIFETIME: Duration = Duration::from_secs(60);
/// Each cluster has its own places, so one that hangs holds up no other.
const CONCURRENT_WRITES: usize = 16;

/// A kind, in one namespace or in all.
type Scope = (Gvk, Option<Text>);

pub(crate) struct Site {
    pub(crate) destination: Destination,
    pub(crate) tracker: Tracker,
    pub(crate) writers: Semaphore,
    pub(crate) stored: Stored,
    pub(crate) admission: Outpost,
    home: Cluster,
    connection: tokio::sync::Mutex<Option<(Instant, Result<Connection, Error>)>>,
    watches: Mutex<HashMap<Scope, Arc<Watch>>>,
    wakes: broadcast::Sender<Wake>,
}

#[derive(Clone)]
pub(crate) struct Connection {
    pub(crate) cluster: Cluster,
    pub(crate) discovery: Arc<Discovery>,
    pub(crate) version: Text,
}

/// One kind, in one namespace or in all.
pub(crate) struct Watch {
    pub(crate) mirror: Mirror<Live>,
    pub(crate) namespace: Option<Text>,
    owned: Arc<Mutex<HashMap<Key, BTreeSet<Key>>>>,
}

/// An object at rest: compact JSON if an Application owns it, and otherwise only its version.
#[derive(Clone)]
pub(crate) struct Live {
    pub(crate) version: u64,
    pub(crate) owner: Option<Key>,
    pub(crate) json: Option<Arc<str>>,
}

impl Live {
    /// The stored copy. Only an object that has an owner has one.
    pub(crate) fn object(&self) -> Result<Value, Condition> {
        json::parse(self.json.as_deref().unwrap_or_default().as_bytes()).map_err(Condition::comparison)
    }
}

impl Workspace {
    /// The cluster that a `destination` names.
    pub(crate) fn site(&self, wanted: &Value) -> Result<Arc<Site>, Condition> {
        let clusters = self.clusters().map_err(Condition::comparison)?;
        let stored = Self::cluster(&clusters, wanted)?;
        let (destination, tracker) = (stored.destination(), self.tracker().map_err(Condition::comparison)?);
        let mut sites = self.sites.lock().unwrap_or_else(PoisonError::into_inner);
        sites
            .retain(|_, site| site.tracker == tracker && clusters.iter().any(|stored| stored.data == site.stored.data));
        let site =
            sites.entry(fairway_manifest::text!("{} {}", destination.server, destination.name)).or_insert_with(|| {
                let (stored, home, wakes) = (stored.clone(), self.cluster.clone(), self.wakes.clone());
                Arc::new(Site {
                    destination,
                    tracker,
                    stored,
                    home,
                    wakes,
                    writers: Semaphore::new(CONCURRENT_WRITES),
                    connection: Default::default(),
                    admission: Outpost::default(),
                    watches: Mutex::default(),
                })
            });
        Ok(site.clone())
    }

    pub async fn connect(&self, stored: &Stored) -> Result<Cluster, Error> {
        patiently(connect(stored, &self.cluster)).await
    }

    /// Connects to a cluster by the data of its Secret, and asks for its version.
    pub async fn server_version(&self, stored: &Stored) -> Result<Text, Error> {
        let version = patiently(async { connect(stored, &self.cluster).await?.get("/version").await }).await?;
        Ok(fairway_manifest::text!("{}.{}", version.field("major").text(), version.field("minor").text()))
    }
}

pub(crate) async fn patiently<T>(work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    timeout(PATIENCE, work).await.map_err(|_| Error::Transport("it did not answer in time".to_owned()))?
}

impl Site {
    /// The cluster and its kinds. If it failed or lacks one of `kinds`, it was asked at `fresh_since` or later.
    pub(crate) async fn connection(&self, kinds: &[Gvk], fresh_since: Instant) -> Result<Connection, Error> {
        let mut known = self.connection.lock().await;
        let has_kinds = |found: &Connection| {
            kinds.iter().all(|gvk| found.discovery.resources.iter().any(|resource| resource.gvk == *gvk))
        };
        let is_enough = |(at, answer): &&(Instant, Result<Connection, Error>)| {
            *at >= fresh_since || (at.elapsed() < DISCOVERY_LIFETIME && answer.as_ref().is_ok_and(has_kinds))
        };
        if let Some((_, answer)) = known.as_ref().filter(is_enough) {
            return answer.clone();
        }
        let (asked, before) = (Instant::now(), known.as_ref().and_then(|(_, answer)| answer.clone().ok()));
        let answer = patiently(async {
            let (cluster, discovery) = match before {
                Some(Connection { cluster, discovery, .. }) => (cluster, discovery),
                None => (connect(&self.stored, &self.home).await?, Arc::default()),
            };
            Ok(Connection {
                discovery: discovery.refreshed(&cluster).await?.into(),
                version: cluster.version().await?,
                cluster,
            })
        });
        let answer = answer.await;
        // Those who waited through a failure share it, and do not each wait again.
        known.insert((if answer.is_ok() { asked } else { Instant::now() }, answer)).1.clone()
    }

    /// The watches that together cover a kind, once they have listed it.
    pub(crate) async fn watches(&self, cluster: &Cluster, resource: &Resource) -> Result<Vec<Arc<Watch>>, Error> {
        let mut scopes: Vec<Option<&str>> =
            self.stored.namespaces().into_iter().map(Some).filter(|_| resource.is_namespaced).collect();
        scopes.extend((scopes.is_empty() && self.stored.manages("")).then_some(None));
        let watch = |scope: Option<&str>| {
            let mut watches = self.watches.lock().unwrap_or_else(PoisonError::into_inner);
            watches
                .entry((resource.gvk.clone(), scope.map(Text::from)))
                .or_insert_with(|| self.start_watch(cluster, resource, scope).into())
                .clone()
        };
        let watches: Vec<Arc<Watch>> = scopes.into_iter().map(watch).collect();
        for watch in &watches {
            patiently(futures::FutureExt::map(watch.mirror.started(), Ok)).await?;
        }
        Ok(watches)
    }

    /// Whether it answered when it was last asked, how many watches it has, and how many objects are in them.
    pub(crate) fn census(&self) -> [usize; 3] {
        let watches = self.watches.lock().unwrap_or_else(PoisonError::into_inner);
        let has_failed = self.connection.try_lock().is_ok_and(|known| !matches!(*known, Some((_, Ok(_)))));
        let is_up = !has_failed && watches.values().any(|watch| watch.mirror.version().is_ok());
        [is_up.into(), watches.len(), watches.values().map(|watch| watch.mirror.read_last(|all| all.len())).sum()]
    }

    /// Ends the watches of kinds that no Application holds any more.
    pub(crate) fn forget_unused(&self) {
        self.watches.lock().unwrap_or_else(PoisonError::into_inner).retain(|_, watch| Arc::strong_count(watch) > 1);
    }

    fn start_watch(&self, cluster: &Cluster, resource: &Resource, namespace: Option<&str>) -> Watch {
        let (kind, tracker, wakes) = (resource.clone(), self.tracker.clone(), self.wakes.clone());
        let keep = move |object: &Value, _: Option<&Live>| {
            let id = Id {
                group: kind.gvk.group.clone(),
                kind: kind.gvk.kind.clone(),
                namespace: object.namespace().into(),
                name: object.name().into(),
            };
            let owner = tracker.owner(object, &id);

            Live {
                version: version_of(object),
                json: owner.as_ref().map(|_| kind.typed(object).to_string().into()),
                owner,
            }
        };
        let owned: Arc<Mutex<HashMap<Key, BTreeSet<Key>>>> = Arc::default();
        let index = owned.clone();
        let observe = move |key: &Key, old: Option<&Live>, new: Option<&Live>| {
            let mut index = index.lock().unwrap_or_else(PoisonError::into_inner);
            let [old, new] = [old, new].map(|live| live.and_then(|live| live.owner.clone()));
            if let Some(owner) = &old
                && index.get_mut(owner).is_some_and(|keys| keys.remove(key) && keys.is_empty())
            {
                index.remove(owner);
            }
            if let Some(owner) = &new {
                index.entry(owner.clone()).or_default().insert(key.clone());
            }
            old.into_iter().chain(new).for_each(|owner| drop(wakes.send(Wake::Owned(owner))));
        };
        Watch {
            mirror: Mirror::observed(cluster, Watched::whole(resource.path(namespace)), keep, observe),
            namespace: namespace.map(Text::from),
            owned,
        }
    }
}

impl Watch {
    pub(crate) fn owned_by(&self, application: &Key) -> Result<Vec<(Key, Live)>, Error> {
        self.mirror.read(|all| {
            let index = self.owned.lock().unwrap_or_else(PoisonError::into_inner);
            index
                .get(application)
                .into_iter()
                .flatten()
                .filter_map(|key| Some((key.clone(), all.get(key)?.clone())))
                .collect()
        })
    }
}
