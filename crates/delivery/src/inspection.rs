//! A comparison for someone who only looks, and the form in which its objects may be shown.

use std::{cmp::Ordering, sync::PoisonError};

use fairway_cluster::Key;
use fairway_gitops::{Condition, applied_form, secrets::masked, sources};
use fairway_manifest::{Entry, Quantity, Value};
use tokio::time::Instant;

use crate::{Comparison, Item, Memory, State, Workspace};

/// How many Applications' clones and watches are kept for the next look.
const KEPT: usize = 16;

/// An object with its Secret values masked.
pub struct Shown {
    pub target: Value,
    pub live: Value,
    /// The live object to diff against. A client's own diff of it with the target is empty exactly when it is Synced.
    pub normalized: Value,
    pub predicted: Value,
    pub is_modified: bool,
}

impl Workspace {
    /// Compares at `revision`, or else at the one that the status is about.
    pub async fn inspect(&self, application: &Value, revision: Option<&str>) -> Result<Comparison, Condition> {
        let sync = application.at(&["status", "sync"]);
        let is_current = sources::of(sync.field("comparedTo")) == sources::of(application.field("spec"));
        let known = Some(sources::revision(sync)).filter(|known| is_current && !known.is_empty());
        let key: Key = (application.namespace().into(), application.name().into());
        let kept = || self.inspected.lock().unwrap_or_else(PoisonError::into_inner);
        let mut memory: Memory = kept().extract_if(.., |(own, _)| *own == key).last().unwrap_or_default().1;
        let comparison = self.compare(application, revision.or(known.as_deref()), Instant::now(), &mut memory).await;
        let mut kept = kept();
        kept.insert(0, (key, memory));
        kept.truncate(KEPT);
        comparison
    }
}

impl Item {
    pub fn shown(&self) -> Shown {
        let (target, live) = masked(&self.target, &self.live);
        let is_synced = self.state == State::Synced;
        let predicted = if target.is_null() {
            Value::Null
        } else {
            masked(&applied_form(&self.target, &self.live), &Value::Null).0
        };
        Shown {
            normalized: (if is_synced { spelled_as(&live, &predicted) } else { live.clone() })
                .without(&["metadata", "creationTimestamp"]),
            predicted: if is_synced { live.clone() } else { predicted },
            target,
            live,
            is_modified: !is_synced,
        }
    }
}

/// `wanted`, but as `live` has it wherever the API server only wrote it differently: `1` for `1000m`, nothing for `false`.
fn spelled_as(live: &Value, wanted: &Value) -> Value {
    let quantity = |value: &Value| Quantity::parse(&value.to_text());
    let is_stored =
        |entry: &&Entry| live.get(&entry.key).is_some() || !(entry.value.is_empty() || entry.value == false.into());
    match wanted {
        Value::Object(_) => Value::object(
            wanted
                .entries()
                .iter()
                .filter(is_stored)
                .map(|entry| (entry.key.clone(), spelled_as(live.field(&entry.key), &entry.value))),
        ),
        Value::Array(items) if items.len() == live.items().len() => {
            Value::array(live.items().iter().zip(items.iter()).map(|(live, wanted)| spelled_as(live, wanted)))
        }
        _ if quantity(wanted).zip(quantity(live)).and_then(|(a, b)| a.compare(b)).is_some_and(Ordering::is_eq) => {
            live.clone()
        }
        _ => wanted.clone(),
    }
}
