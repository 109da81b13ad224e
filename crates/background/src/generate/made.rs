//! The objects that synchronizing rules have generated, found by their labels.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use fairway_cluster::{Cluster, Key, Mirror, Resource, Watched};
use fairway_manifest::{Gvk, Text, Value, json};
use fairway_policy::GENERATED;

use super::ledger::Ledger;

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Place {
    pub(super) gvk: Gvk,
    pub(super) key: Key,
}

pub(super) struct Made {
    cluster: Cluster,
    ledger: Arc<Ledger>,
    mirrors: Mutex<HashMap<Gvk, Mirror<Box<str>>>>,
    /// For each object, the digest of what we last wanted and of what the API server made of that.
    written: Arc<Mutex<HashMap<Place, [u64; 2]>>>,
}

impl Place {
    pub(super) fn of(object: &Value) -> Self {
        Self { gvk: Gvk::of(object), key: (object.namespace().into(), object.name().into()) }
    }

    /// Whether it is the same object, in whichever version.
    pub(super) fn is(&self, other: &Self) -> bool {
        (&self.gvk.group, &self.gvk.kind, &self.key) == (&other.gvk.group, &other.gvk.kind, &other.key)
    }
}

/// Of what somebody could have changed.
fn digest(object: &Value) -> u64 {
    let body =
        ["status", "metadata", "apiVersion", "kind"].iter().fold(object.clone(), |object, key| object.without(&[key]));
    Value::array([&body, object.meta("labels"), object.meta("annotations")]).digest()
}

fn parse(json: &str) -> Value {
    json::parse(json.as_bytes()).unwrap_or_default()
}

impl Made {
    pub(super) fn new(cluster: &Cluster, ledger: Arc<Ledger>) -> Self {
        Self { cluster: cluster.clone(), ledger, mirrors: Mutex::default(), written: Arc::default() }
    }

    pub(super) fn watch(&self, resource: &Resource) -> Mirror<Box<str>> {
        let start = || {
            let (kind, gvk, ledger, written) =
                (resource.clone(), resource.gvk.clone(), self.ledger.clone(), self.written.clone());
            let observe = move |key: &Key, old: Option<&Box<str>>, new: Option<&Box<str>>| {
                let (place, [old, new]) =
                    (Place { gvk: gvk.clone(), key: key.clone() }, [old, new].map(|json| json.map(|json| parse(json))));
                if old.as_ref().map(digest) == new.as_ref().map(digest) {
                    return;
                }
                old.iter().for_each(|old| ledger.note_made(&place, old.meta("labels"), false));
                match new {
                    Some(new) => ledger.note_made(&place, new.meta("labels"), true),
                    None => drop(written.lock().unwrap_or_else(PoisonError::into_inner).remove(&place)),
                }
            };
            let watched = Watched::whole(format!("{}?labelSelector={GENERATED}trigger-uid", resource.path(None)));
            Mirror::observed(
                &self.cluster,
                watched,
                move |object, _| kind.typed(object).to_string().as_str().into(),
                observe,
            )
        };
        self.mirrors
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(resource.gvk.clone())
            .or_insert_with(start)
            .clone()
    }

    /// The object as the watch has it.
    pub(super) async fn get(
        &self,
        resource: &Resource,
        key: &(Text, Text),
    ) -> Result<Option<Value>, fairway_cluster::Error> {
        let mirror = self.watch(resource);
        mirror.started().await;
        mirror.read(|all| all.get(key).map(|json| parse(json)))
    }

    /// Defaults and mutations that remained after our own write are no difference.
    pub(super) fn is_as_wanted(&self, wanted: &Value, live: &Value) -> bool {
        let [wanted, found] = [wanted, live].map(digest);
        wanted == found
            || self.written.lock().unwrap_or_else(PoisonError::into_inner).get(&Place::of(live))
                == Some(&[wanted, found])
    }

    pub(super) fn is_as_written(&self, live: &Value) -> bool {
        let written = self.written.lock().unwrap_or_else(PoisonError::into_inner);
        written.get(&Place::of(live)).is_some_and(|[_, answer]| *answer == digest(live))
    }

    pub(super) fn note_written(&self, wanted: &Value, answer: &Value) {
        self.written
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(Place::of(wanted), [wanted, answer].map(digest));
    }
}
