//! A local copy of a collection, kept current by a watch. Only what its owner takes from each object is stored.

use std::{collections::BTreeMap, time::Duration};

use fairway_manifest::{Text, Value};
use http_body_util::BodyExt;
use tokio::{sync::watch, time::timeout};

use crate::{
    Cluster, Error, Form, Method,
    client::{MAX_RESPONSE_BYTES, parse, transport_error, with_query},
};

/// The server is asked to end each watch well within this, so a longer silence means a dead connection.
const SILENCE: Duration = Duration::from_secs(90);
const WATCH_SECONDS: u64 = 60;
const FIRST_RETRY: Duration = Duration::from_millis(100);
const LAST_RETRY: Duration = Duration::from_secs(5);

/// Namespace and name.
pub type Key = (Text, Text);

/// The watch ends when the last clone is dropped.
pub struct Mirror<T>(watch::Receiver<State<T>>);

pub struct Watched {
    path: String,
    is_metadata_only: bool,
}

impl Watched {
    pub fn whole(path: impl Into<String>) -> Self {
        Self { path: path.into(), is_metadata_only: false }
    }

    pub fn metadata(path: impl Into<String>) -> Self {
        Self { path: path.into(), is_metadata_only: true }
    }

    /// One object of a collection. RBAC can grant this by its name.
    pub fn named(collection: &str, name: &str) -> Self {
        Self::whole(format!("{collection}?fieldSelector=metadata.name={name}"))
    }
}

struct State<T> {
    objects: BTreeMap<Key, T>,
    version: u64,
    /// `None` until the first listing ends.
    health: Option<Result<(), Error>>,
}

impl<T: Send + Sync + 'static> Mirror<T> {
    /// `keep` is given each object, and what was kept of it before.
    pub fn start(cluster: &Cluster, watched: Watched, keep: fn(&Value, Option<&T>) -> T) -> Self {
        Self::observed(cluster, watched, keep, |_, _, _| {})
    }

    /// `observe` is told of each change, with what was kept before and after. It runs under the copy's lock, so a
    /// reader never sees one without the other.
    pub fn observed(
        cluster: &Cluster,
        watched: Watched,
        keep: impl Fn(&Value, Option<&T>) -> T + Send + Sync + 'static,
        observe: impl Fn(&Key, Option<&T>, Option<&T>) + Send + Sync + 'static,
    ) -> Self {
        let (state, receiver) = watch::channel(State { objects: BTreeMap::new(), version: 0, health: None });
        let follower =
            Follower { cluster: cluster.clone(), watched, keep: Box::new(keep), observe: Box::new(observe), state };
        tokio::spawn(async move {
            tokio::select! {
                () = follower.run() => {}
                () = follower.state.closed() => {}
            }
        });
        Self(receiver)
    }

    /// Reads the copy, unless it is not known to be current.
    pub fn read<R>(&self, reader: impl FnOnce(&BTreeMap<Key, T>) -> R) -> Result<R, Error> {
        let state = self.0.borrow();
        state.health.clone().unwrap_or(Err(Error::NotListed))?;
        Ok(reader(&state.objects))
    }

    pub fn values(&self) -> Result<Vec<T>, Error>
    where
        T: Clone,
    {
        self.read(|all| all.values().cloned().collect())
    }

    /// It differs whenever the copy does.
    pub fn version(&self) -> Result<u64, Error> {
        self.read(|_| ()).map(|()| self.0.borrow().version)
    }

    /// Reads the copy as it was last known.
    pub fn read_last<R>(&self, reader: impl FnOnce(&BTreeMap<Key, T>) -> R) -> R {
        reader(&self.0.borrow().objects)
    }

    /// Waits until the first listing has succeeded or failed.
    pub async fn started(&self) {
        drop(self.0.clone().wait_for(|state| state.health.is_some()).await);
    }

    /// Waits until the first listing has succeeded.
    pub async fn ready(&self) {
        drop(self.0.clone().wait_for(|state| matches!(state.health, Some(Ok(())))).await);
    }

    /// Waits, for a few seconds at most, until the copy shows a write that gave this object back.
    pub async fn caught_up(&self, written: &Value) {
        drop(timeout(LAST_RETRY, self.reached(version_of(written))).await);
    }

    /// Waits until the copy is of this version or a later one.
    pub async fn reached(&self, version: u64) {
        drop(self.0.clone().wait_for(|state| state.version >= version).await);
    }

    /// Waits, for a few seconds at most, until the copy passes a test.
    pub async fn until(&self, holds: impl Fn(&BTreeMap<Key, T>) -> bool) {
        drop(timeout(LAST_RETRY, self.0.clone().wait_for(|state| holds(&state.objects))).await);
    }

    /// Waits for a change that this clone has not yet been told of.
    pub async fn changed(&mut self) {
        if self.0.changed().await.is_err() {
            std::future::pending::<()>().await;
        }
    }
}

impl<T> Clone for Mirror<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

type Keep<T> = dyn Fn(&Value, Option<&T>) -> T + Send + Sync;
type Observe<T> = dyn Fn(&Key, Option<&T>, Option<&T>) + Send + Sync;

struct Follower<T> {
    cluster: Cluster,
    watched: Watched,
    keep: Box<Keep<T>>,
    observe: Box<Observe<T>>,
    state: watch::Sender<State<T>>,
}

impl<T> Follower<T> {
    async fn run(&self) {
        let (mut pause, mut told) = (FIRST_RETRY, String::new());
        loop {
            let began = tokio::time::Instant::now();
            let Err(error) = self.follow().await;
            // 410 only says that the version is too old to go on from.
            if !error.has_code(410) && (began.elapsed() > LAST_RETRY || told != error.to_string()) {
                told = error.to_string();
                tracing::warn!("cannot watch {}: {error}", self.watched.path);
            }
            self.state.send_modify(|state| state.health = (!error.has_code(410)).then_some(Err(error)));
            pause = if began.elapsed() > LAST_RETRY { FIRST_RETRY } else { (2 * pause).min(LAST_RETRY) };
            tokio::time::sleep(pause).await;
        }
    }

    async fn follow(&self) -> Result<std::convert::Infallible, Error> {
        let mut objects = BTreeMap::new();
        let form = if self.watched.is_metadata_only { Form::MetadataList } else { Form::Whole };
        let listing = self
            .cluster
            .list(&self.watched.path, form, |page| objects.extend(page.iter().map(|object| self.kept(object))));
        let mut version = listing.await?;
        self.state.send_modify(|state| {
            state
                .objects
                .iter()
                .filter(|(key, _)| !objects.contains_key(key))
                .for_each(|(key, old)| (self.observe)(key, Some(old), None));
            objects.iter().for_each(|(key, new)| (self.observe)(key, state.objects.get(key), Some(new)));
            *state = State { objects, version: version.parse().unwrap_or(0), health: Some(Ok(())) };
        });
        loop {
            self.watch(&mut version).await?;
            tokio::time::sleep(FIRST_RETRY / 10).await;
        }
    }

    async fn watch(&self, version: &mut Text) -> Result<(), Error> {
        let query =
            format!("watch=true&allowWatchBookmarks=true&timeoutSeconds={WATCH_SECONDS}&resourceVersion={version}");
        let form = if self.watched.is_metadata_only { Form::Metadata } else { Form::Whole };
        let path = with_query(&self.watched.path, &query);
        let mut body = timeout(SILENCE, self.cluster.open(Method::GET, &path, Vec::new(), form))
            .await
            .map_err(transport_error)??;
        let mut line = Vec::new();
        while let Some(frame) = timeout(SILENCE, body.frame()).await.map_err(transport_error)? {
            let data = frame.map_err(transport_error)?.into_data().unwrap_or_default();
            for piece in data.split_inclusive(|byte| *byte == b'\n') {
                line.extend_from_slice(piece);
                if line.ends_with(b"\n") || line.len() > MAX_RESPONSE_BYTES {
                    *version = self.apply(&parse(&std::mem::take(&mut line))?)?;
                }
            }
        }
        Ok(())
    }

    /// Applies an event, and returns the version that it leads to.
    fn apply(&self, event: &Value) -> Result<Text, Error> {
        let object = event.field("object");
        match event.field("type").text() {
            "ADDED" | "MODIFIED" => {
                self.change(object, Some(self.kept(object).1));
            }
            "DELETED" => self.change(object, None),
            "BOOKMARK" => {}
            _ => {
                let code = object.field("code").as_i64().and_then(|code| code.try_into().ok()).unwrap_or(500);
                return Err(Error::Refused { code, message: object.field("message").text().to_owned() });
            }
        }
        Ok(object.meta("resourceVersion").text().into())
    }

    fn change(&self, object: &Value, kept: Option<T>) {
        let key = key(object);
        self.state.send_modify(|state| {
            (self.observe)(&key, state.objects.get(&key), kept.as_ref());
            state.version = version_of(object);
            match kept {
                Some(kept) => state.objects.insert(key, kept),
                None => state.objects.remove(&key),
            };
        });
    }

    fn kept(&self, object: &Value) -> (Key, T) {
        let key = key(object);
        let kept = (self.keep)(object, self.state.borrow().objects.get(&key));
        (key, kept)
    }
}

fn key(object: &Value) -> Key {
    (object.namespace().into(), object.name().into())
}

/// Within one kind, a later write has a greater version.
pub fn version_of(object: &Value) -> u64 {
    object.meta("resourceVersion").text().parse().unwrap_or(0)
}
