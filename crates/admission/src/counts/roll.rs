//! Which objects of a kind there are, by a watch on their metadata.

use std::{
    collections::{HashMap, VecDeque},
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use fairway_cluster::{Cluster, Key, Mirror, Resource, Watched, version_of};
use fairway_manifest::{Text, Value, object};
use fairway_policy::ApiPath;
use tokio::time::Instant;

use super::ledger::HOLD;

/// A watch that lags more than this is passed over for a list.
const PATIENCE: Duration = Duration::from_millis(200);

pub(super) struct Roll {
    mirror: Mirror<Seen>,
    gone: Arc<Mutex<Gone>>,
}

struct Seen {
    /// A digest.
    uid: u64,
    version: u64,
    labels: Value,
}

/// The last version of each object that went while it may still have had a place.
#[derive(Default)]
struct Gone {
    versions: HashMap<u64, u64>,
    order: VecDeque<(Instant, u64)>,
}

impl Roll {
    pub(super) fn watch(cluster: &Cluster, resource: &Resource) -> Self {
        let keep = |object: &Value, _: Option<&Seen>| Seen {
            uid: object.meta("uid").digest(),
            version: version_of(object),
            labels: object.meta("labels").clone(),
        };
        let gone = Arc::<Mutex<Gone>>::default();
        let record = gone.clone();
        let observe = move |_: &Key, old: Option<&Seen>, new: Option<&Seen>| {
            if let Some(old) = old.filter(|old| new.is_none_or(|new| new.uid != old.uid)) {
                record.lock().unwrap_or_else(PoisonError::into_inner).add(old);
            }
        };
        Self { mirror: Mirror::observed(cluster, Watched::metadata(resource.path(None)), keep, observe), gone }
    }

    /// A version in which the watch has shown this very object.
    pub(super) fn sighting(&self, key: &Key, uid: &Value) -> Option<u64> {
        let uid = uid.digest();
        let present = self.mirror.read_last(|all| all.get(key).filter(|seen| seen.uid == uid).map(|seen| seen.version));
        present.or_else(|| self.gone.lock().unwrap_or_else(PoisonError::into_inner).versions.get(&uid).copied())
    }

    pub(super) fn has(&self, key: &Key) -> bool {
        self.mirror.read_last(|all| all.contains_key(key))
    }

    /// How many objects a list would hold, with those of `pending` that it would lack. `None` if the watch cannot say
    /// that for version `floor` or a later one.
    pub(super) async fn count(&self, path: &ApiPath, namespace: &Text, floor: u64, pending: &[&Key]) -> Option<usize> {
        if self.mirror.version().ok()? < floor {
            tokio::time::timeout(PATIENCE, self.mirror.reached(floor)).await.ok()?;
        }
        let is_listed = |seen: &Seen| {
            path.query().is_empty()
                || path.selects(&object! { "metadata": object! { "labels": &seen.labels } }) == Some(true)
        };
        let count = self.mirror.read(|all| {
            let there = all.range((namespace.clone(), Text::default())..);
            let there = there.take_while(|((own, _), _)| namespace.is_empty() || own == namespace);
            there.filter(|(_, seen)| is_listed(seen)).count()
                + pending.iter().filter(|key| !all.get(key).is_some_and(is_listed)).count()
        });
        count.ok()
    }
}

impl Gone {
    fn add(&mut self, seen: &Seen) {
        while let Some((_, uid)) = self.order.pop_front_if(|(at, _)| at.elapsed() > HOLD) {
            self.versions.remove(&uid);
        }
        self.versions.insert(seen.uid, seen.version);
        self.order.push_back((Instant::now(), seen.uid));
    }
}
