//! The label `cleanup.kyverno.io/ttl`, on every kind that we may delete.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use fairway_cluster::{Key, Mirror, Resource, Watched};
use fairway_context::{Engine, path_of};
use fairway_manifest::{Text, Value, object};
use fairway_policy::{KindSelector, TTL_LABEL};

use crate::{AFTER_CONFLICT, AFTER_FAILURE, queue::Queue};

const WORKERS: usize = 8;
/// How soon a new permission is noticed.
const RECHECK: Duration = Duration::from_secs(60);
const PROPAGATION: &str = "cleanup.kyverno.io/propagation-policy";

/// The `metadata` of each labelled object, by the path of its kind.
type Watches = Arc<Mutex<HashMap<Text, (Resource, Mirror<Value>)>>>;

pub(super) async fn run(engine: &Arc<Engine>) {
    let (queue, watches) = (Queue::<(Text, Key)>::new(), Watches::default());
    tokio::join!(
        follow(engine, &watches, &queue),
        queue.run(WORKERS, |key| expire(engine.clone(), watches.clone(), key))
    );
}

async fn follow(engine: &Engine, watches: &Watches, queue: &Arc<Queue<(Text, Key)>>) {
    let (mut discovery, Some(everything)) = (engine.discovery.clone(), KindSelector::parse("*")) else { return };
    loop {
        let (kinds, mut allowed) = (discovery.borrow_and_update().clone(), Vec::new());
        for resource in
            fairway_context::resources(&everything, &kinds).into_iter().filter(|resource| resource.can_watch)
        {
            let attributes = object! { "verb": "delete", "group": &resource.gvk.group, "resource": &resource.plural };
            allowed.extend(engine.cluster.may(attributes, None).await.then_some(resource));
        }
        {
            let mut all = watches.lock().unwrap_or_else(PoisonError::into_inner);
            let watch = |resource: &Resource| {
                let (path, queue) = (Text::from(resource.path(None)), queue.clone());
                let (own, watched) = (path.clone(), Watched::metadata(format!("{path}?labelSelector={TTL_LABEL}")));
                let keep = |object: &Value, _: Option<&Value>| object.field("metadata").without(&["managedFields"]);
                let start = || {
                    Mirror::observed(&engine.cluster, watched, keep, move |key, _, _| {
                        queue.push((own.clone(), key.clone()))
                    })
                };
                let entry = all.remove(&path).unwrap_or_else(|| (resource.clone(), start()));
                (path, entry)
            };
            *all = allowed.into_iter().map(watch).collect();
        }
        drop(tokio::time::timeout(RECHECK, discovery.changed()).await);
    }
}

/// Deletes an object if its time is up, and otherwise returns when that will be.
async fn expire(engine: Arc<Engine>, watches: Watches, (kind, key): (Text, Key)) -> Option<Duration> {
    let (resource, mirror) = watches.lock().unwrap_or_else(PoisonError::into_inner).get(&kind).cloned()?;
    let Ok(metadata) = mirror.read(|all| all.get(&key).cloned()) else { return Some(AFTER_FAILURE) };
    let metadata = metadata.filter(|metadata| metadata.field("deletionTimestamp").is_null())?;
    let due = fairway_policy::expiry(
        metadata.at(&["labels", TTL_LABEL]).text(),
        metadata.field("creationTimestamp").text().parse().ok()?,
    )?;
    if let Some(pause) = super::until(due) {
        return Some(pause);
    }
    let propagation = metadata
        .at(&["annotations", PROPAGATION])
        .as_str()
        .filter(|name| matches!(*name, "Foreground" | "Background" | "Orphan"));
    let judged = object! { "uid": metadata.field("uid"), "resourceVersion": metadata.field("resourceVersion") };
    let path = path_of(&resource, &key.0, &[&key.1]).ok()?.to_string();
    match engine.cluster.delete(&path, judged, propagation).await {
        Ok(()) => tracing::info!("deleted {path}, whose time to live has ended"),
        Err(error) if error.has_code(409) => return Some(AFTER_CONFLICT),
        Err(error) => {
            tracing::warn!("cannot delete {path}: {error}");
            return Some(RECHECK);
        }
    }
    None
}
