//! The objects that synchronizing rules have generated, found by their labels.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use fairway_cluster::{Cluster, Key, Mirror, Resource, Watched, version_of};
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
    written: Arc<Mutex<HashMap<Place, Written>>>,
}

/// Our last write of an object: the digests of what we wanted and of what the API server made of that.
#[derive(Clone, Copy)]
struct Written {
    wanted: u64,
    answer: u64,
    version: u64,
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

    /// Whether we have written just this, and the watch has yet to show it.
    pub(super) fn is_on_its_way(&self, resource: &Resource, wanted: &Value) -> bool {
        let is_ahead = |written: &Written| self.watch(resource).version().is_ok_and(|seen| seen < written.version);
        self.written(wanted).is_some_and(|written| is_ahead(&written) && written.wanted == digest(wanted))
    }

    /// Defaults and mutations that remained after our own write are no difference.
    pub(super) fn is_as_wanted(&self, wanted: &Value, live: &Value) -> bool {
        let [wanted, found] = [wanted, live].map(digest);
        wanted == found || self.written(live).is_some_and(|written| (written.wanted, written.answer) == (wanted, found))
    }

    pub(super) fn is_as_written(&self, live: &Value) -> bool {
        self.written(live).is_some_and(|written| written.answer == digest(live))
    }

    pub(super) fn note_written(&self, wanted: &Value, answer: &Value) {
        let written = Written { wanted: digest(wanted), answer: digest(answer), version: version_of(answer) };
        self.written.lock().unwrap_or_else(PoisonError::into_inner).insert(Place::of(wanted), written);
    }

    fn written(&self, object: &Value) -> Option<Written> {
        self.written.lock().unwrap_or_else(PoisonError::into_inner).get(&Place::of(object)).copied()
    }
}
