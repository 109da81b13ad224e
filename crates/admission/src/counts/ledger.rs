//! The stored record of the places that are taken for one kind and namespace.

use std::{collections::BTreeMap, time::Duration};

use fairway_cluster::{Error, Form, Key};
use fairway_context::Engine;
use fairway_manifest::{Value, object};
use jiff::Timestamp;
use tokio::time::Instant;

/// How long a place is held for an object that does not come. The API server gives a create 34 s, and the rest is for
/// the clocks of the replicas to differ by.
pub(super) const HOLD: Duration = Duration::from_secs(40);
/// The ledger must fit in etcd. Of an object past these, only the name, the labels and short fields are kept.
const MAX_OBJECT_BYTES: usize = 16 << 10;
const MAX_WHOLE_OBJECTS: usize = 48;

pub(super) struct Ledger {
    /// What it was read as, unless there is none yet.
    stored: Option<Value>,
    pub(super) read_at: Instant,
    pub(super) places: BTreeMap<Key, Place>,
    /// Places were given up for objects of this version or older, so a count must be of this version or newer.
    pub(super) floor: u64,
    pub(super) is_changed: bool,
}

pub(super) struct Place {
    pub(super) object: Value,
    /// In seconds since 1970.
    until: i64,
}

pub(super) fn key(object: &Value) -> Key {
    (object.namespace().into(), object.name().into())
}

fn collection(engine: &Engine) -> String {
    format!("/apis/fairway.dev/v1/namespaces/{}/ledgers", engine.options.namespace)
}

impl Ledger {
    pub(super) async fn read(engine: &Engine, name: &str) -> Result<Self, Error> {
        let (read_at, stored) = (Instant::now(), engine.cluster.find(&format!("{}/{name}", collection(engine))).await?);
        let all = stored.clone().unwrap_or_default();
        let places = all.field("places").items().iter().map(|place| {
            let (object, until) = (place.field("object").clone(), place.field("until").as_i64().unwrap_or(0));
            (key(&object), Place { object, until })
        });
        let floor = all.field("floor").text().parse().unwrap_or(0);
        Ok(Self { places: places.collect(), floor, stored, read_at, is_changed: false })
    }

    /// `None` if another replica has written it since it was read.
    pub(super) async fn write(self, engine: &Engine, name: &str) -> Result<Option<Self>, Error> {
        let places = self.places.values().map(|place| object! { "object": &place.object, "until": place.until });
        let ledger = object! {
            "apiVersion": "fairway.dev/v1", "kind": "Ledger", "metadata": object! { "name": name },
            "places": Value::array(places), "floor": self.floor.to_string(), "written": Timestamp::now().as_second(),
        };
        match engine.cluster.save(&collection(engine), self.stored.as_ref(), &ledger).await {
            Err(error) if error.has_code(409) || (error.has_code(404) && self.stored.is_some()) => Ok(None),
            stored => Ok(Some(Self { stored: Some(stored?), is_changed: false, ..self })),
        }
    }

    pub(super) fn is_same_version(&self, other: &Self) -> bool {
        let [own, other] = [self, other].map(|ledger| ledger.stored.as_ref().map(fairway_cluster::version_of));
        own == other
    }

    /// With `is_counted`, no rule will read the object itself.
    pub(super) fn take(&mut self, object: &Value, is_counted: bool) {
        let whole = || {
            let object = object.without(&["metadata", "managedFields"]);
            let object =
                object.without(&["metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"]);
            if object.is_secret() { object.without(&["data"]) } else { object }
        };
        let metadata = Value::object(["name", "namespace", "uid", "labels"].map(|key| (key, object.meta(key).clone())));
        let fits = |whole: &Value| self.places.len() < MAX_WHOLE_OBJECTS && whole.to_string().len() <= MAX_OBJECT_BYTES;
        let outline = || {
            let fields = object! { "type": object.field("type"), "spec": short_fields(object.field("spec")), "status": short_fields(object.field("status")) };
            fields.compact().with(&["metadata"], metadata.compact())
        };
        let object = if is_counted {
            object! { "metadata": metadata.compact() }
        } else {
            Some(whole()).filter(fits).unwrap_or_else(outline)
        };
        self.places.insert(key(&object), Place { object, until: Timestamp::now().as_second() + HOLD.as_secs() as i64 });
        self.is_changed = true;
    }

    /// `version` is one in which the object was stored, or 0 if it never was.
    pub(super) fn release(&mut self, key: &Key, version: u64) {
        self.places.remove(key);
        (self.floor, self.is_changed) = (self.floor.max(version), true);
    }
}

/// Those that a field selector can name.
fn short_fields(map: &Value) -> Value {
    let is_short = |value: &Value| value.items().is_empty() && value.entries().is_empty() && value.text().len() <= 256;
    Value::object(
        map.entries()
            .iter()
            .filter(|entry| is_short(&entry.value))
            .take(32)
            .map(|entry| (entry.key.clone(), entry.value.clone())),
    )
}

impl Place {
    pub(super) fn is_overdue(&self) -> bool {
        Timestamp::now().as_second() >= self.until
    }
}

pub(super) async fn delete_idle(engine: &Engine) -> Result<(), Error> {
    let (mut idle, before) = (Vec::new(), Timestamp::now().as_second() - super::IDLE.as_secs() as i64);
    let is_idle = |ledger: &&Value| ledger.field("written").as_i64().is_none_or(|written| written < before);
    let take = |page: &[Value]| idle.extend(page.iter().filter(is_idle).map(|ledger| ledger.field("metadata").clone()));
    engine.cluster.list(&collection(engine), Form::Whole, take).await?;
    for metadata in idle {
        let path = format!("{}/{}", collection(engine), metadata.field("name").text());
        match engine.cluster.delete(&path, object! { "resourceVersion": metadata.field("resourceVersion") }, None).await
        {
            Err(error) if !error.has_code(409) => return Err(error),
            _ => {}
        }
    }
    Ok(())
}
