//! The objects of the kinds that policies match, each at rest as compact JSON.

use std::{collections::BTreeMap, sync::Arc};

use fairway_cluster::{Cluster, Error, Key, Mirror, Resource, Watched};
use fairway_manifest::{Gvk, Text, Value, json};

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Id {
    pub(crate) group: Text,
    pub(crate) kind: Text,
    pub(crate) namespace: Text,
    pub(crate) name: Text,
    pub(crate) uid: Text,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Change {
    Status,
    Other,
    Gone,
}

pub(crate) type Observer = Arc<dyn Fn(Id, Change) + Send + Sync>;

/// By group and kind. Policies may ask for more than one version.
#[derive(Clone, Default)]
pub(crate) struct Objects(BTreeMap<(Text, Text), Vec<Version>>);

/// The model is read again for each object.
const MAX_MODEL_BYTES: usize = 8 << 10;

type Version = (Resource, Mirror<Kept>);

struct Kept {
    uid: Text,
    /// Its JSON, compressed against `model`.
    packed: Box<[u8]>,
    /// The first object that its watch saw. Those of one kind have most of their text in common.
    model: Arc<[u8]>,
    /// Of all but the status.
    digest: u64,
}

impl Id {
    /// Reads an ObjectReference.
    pub(crate) fn of(reference: &Value) -> Self {
        let Gvk { group, kind, .. } = Gvk::of(reference);
        let [namespace, name, uid] = ["namespace", "name", "uid"].map(|key| reference.field(key).text().into());
        Self { group, kind, namespace, name, uid }
    }

    fn new(gvk: &Gvk, (namespace, name): &Key, uid: &Text) -> Self {
        Self {
            group: gvk.group.clone(),
            kind: gvk.kind.clone(),
            namespace: namespace.clone(),
            name: name.clone(),
            uid: uid.clone(),
        }
    }
}

/// The namespaces whose labels differ from those that are `known`, which is then brought up to date.
pub(crate) fn relabelled(namespaces: &Mirror<Value>, known: &mut BTreeMap<Key, Value>) -> Vec<Text> {
    namespaces.read_last(|now| {
        known.retain(|key, _| now.contains_key(key));
        let differs = |(key, labels): &(&Key, &Value)| {
            known.insert((*key).clone(), (*labels).clone()).is_some_and(|old| old != **labels)
        };
        now.iter().filter(differs).map(|((_, name), _)| name.clone()).collect()
    })
}

impl Objects {
    /// Watches just these resources. The watches that it already has go on.
    pub(crate) fn covering<'a>(
        &self,
        wanted: impl IntoIterator<Item = &'a Resource>,
        cluster: &Cluster,
        observer: &Observer,
    ) -> Self {
        let mut next = Self::default();
        for resource in wanted.into_iter().filter(|resource| resource.can_watch) {
            let kind = (resource.gvk.group.clone(), resource.gvk.kind.clone());
            let is_it = |(other, _): &&Version| other.gvk == resource.gvk;
            let known = self.0.get(&kind).and_then(|versions| versions.iter().find(is_it)).cloned();
            let versions = next.0.entry(kind).or_default();
            if !versions.iter().any(|version| is_it(&version)) {
                versions.push(known.unwrap_or_else(|| (resource.clone(), watch(resource, cluster, observer.clone()))));
            }
        }
        next
    }

    pub(crate) fn has_kind(&self, group: &Text, kind: &Text) -> bool {
        self.0.contains_key(&(group.clone(), kind.clone()))
    }

    pub(crate) fn is_listed(&self, is_wanted: impl Fn(&Gvk) -> bool) -> bool {
        self.0.values().flatten().all(|(resource, mirror)| !is_wanted(&resource.gvk) || mirror.version().is_ok())
    }

    /// The object in each watched version. It is in none if it is gone, or if its kind is not watched.
    pub(crate) fn get(&self, id: &Id) -> Result<Vec<Value>, Error> {
        let (key, mut found) = ((id.namespace.clone(), id.name.clone()), Vec::new());
        for (_, mirror) in self.0.get(&(id.group.clone(), id.kind.clone())).into_iter().flatten() {
            let parse = |kept: &Kept| {
                json::parse(&lz4_flex::block::decompress_size_prepended_with_dict(&kept.packed, &kept.model).ok()?).ok()
            };
            found.extend(mirror.read(|all| all.get(&key).filter(|kept| kept.uid == id.uid).and_then(parse))?);
        }
        Ok(found)
    }

    /// The object that has this name now, whatever its UID.
    pub(crate) fn named(&self, id: Id) -> Option<Id> {
        let (_, mirror) = self.0.get(&(id.group.clone(), id.kind.clone()))?.first()?;
        let uid = mirror.read_last(|all| Some(all.get(&(id.namespace.clone(), id.name.clone()))?.uid.clone()))?;
        Some(Id { uid, ..id })
    }

    /// Those of the wanted kinds, in one namespace or in all.
    pub(crate) fn ids(&self, is_wanted: impl Fn(&Gvk) -> bool, namespace: Option<&Text>) -> Vec<Id> {
        let start: Key = (namespace.cloned().unwrap_or_default(), Text::default());
        let of_one = |(resource, mirror): &Version| {
            mirror.read_last(|all| {
                let there = all.range(start.clone()..).take_while(|(key, _)| namespace.is_none_or(|own| *own == key.0));
                there.map(|(key, kept)| Id::new(&resource.gvk, key, &kept.uid)).collect::<Vec<Id>>()
            })
        };
        self.0.values().flatten().filter(|(resource, _)| is_wanted(&resource.gvk)).flat_map(of_one).collect()
    }
}

fn watch(resource: &Resource, cluster: &Cluster, observer: Observer) -> Mirror<Kept> {
    let (kind, gvk, model) = (resource.clone(), resource.gvk.clone(), std::sync::OnceLock::<Arc<[u8]>>::new());
    let keep = move |object: &Value, _: Option<&Kept>| {
        let object = kind.typed(object);
        let digest = object.without(&["status"]).without(&["metadata", "resourceVersion"]).digest();
        let json = object.to_string().into_bytes();
        let model = model.get_or_init(|| json.get(..MAX_MODEL_BYTES).unwrap_or(&json).into()).clone();
        let packed = lz4_flex::block::compress_prepend_size_with_dict(&json, &model).as_slice().into();
        Kept { uid: object.meta("uid").to_text(), packed, model, digest }
    };
    let observe = move |key: &Key, old: Option<&Kept>, new: Option<&Kept>| match (old, new) {
        (Some(old), Some(new)) if old.packed == new.packed => {}
        (Some(old), Some(new)) if old.digest == new.digest => observer(Id::new(&gvk, key, &new.uid), Change::Status),
        _ => {
            let gone = old.filter(|old| new.is_none_or(|new| new.uid != old.uid));
            gone.into_iter().for_each(|kept| observer(Id::new(&gvk, key, &kept.uid), Change::Gone));
            new.into_iter().for_each(|kept| observer(Id::new(&gvk, key, &kept.uid), Change::Other));
        }
    };
    Mirror::observed(cluster, Watched::whole(resource.path(None)), keep, observe)
}
