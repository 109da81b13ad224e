//! Merges and patches. This file has what `kubectl apply` would make of an object, and the patch that leads there.
//!
//! The merge is done here and sent as a plain merge patch, so built-in and custom kinds take one path.

pub mod json_patch;

mod defaults;
mod keys;
mod overlay;

use std::collections::HashMap;

pub use defaults::with_defaults;
use fairway_manifest::{Gvk, Text, Value};
pub use overlay::overlay;

/// `live` with what `target` sets, and without what `last` set and `target` no longer does.
pub fn three_way(last: &Value, target: &Value, live: &Value) -> Value {
    let gvk = Gvk::of(target);
    Merge { kind: keys::is_built_in(&gvk.group).then_some(&gvk.kind) }.value(["", ""], last, target, live)
}

/// The JSON merge patch from one map to another.
pub fn patch(from: &Value, to: &Value) -> Value {
    let removed = from
        .entries()
        .iter()
        .filter(|entry| to.get(&entry.key).is_none())
        .map(|entry| (entry.key.clone(), Value::Null));
    let changed = to.entries().iter().filter(|entry| *from.field(&entry.key) != entry.value).map(|entry| {
        let old = from.field(&entry.key);
        let both_maps = old.as_object().and(entry.value.as_object()).is_some();
        (entry.key.clone(), if both_maps { patch(old, &entry.value) } else { entry.value.clone() })
    });
    Value::object(removed.chain(changed))
}

/// Applies a JSON merge patch.
pub fn patched(value: &Value, patch: &Value) -> Value {
    Merge { kind: None }.value(["", ""], &Value::Null, patch, value)
}

struct Merge<'a> {
    /// Only built-in kinds have lists that merge by key.
    kind: Option<&'a Text>,
}

impl Merge<'_> {
    /// `place` is the name of this field, after that of its parent.
    fn value(&self, place: [&str; 2], last: &Value, target: &Value, live: &Value) -> Value {
        match (target, self.kind.and_then(|kind| keys::merge_key(kind, place))) {
            (Value::Object(_), _) => self.map(place, last, target, live),
            (Value::Array(items), Some(key)) => self.list(place, key, last.items(), items, live.items()),
            _ => target.clone(),
        }
    }

    fn map(&self, place: [&str; 2], last: &Value, target: &Value, live: &Value) -> Value {
        let is_exclusive = self.kind.is_some() && keys::has_changed_choice(place, target, live);
        let is_kept = |key: &str| target.get(key).is_none() && last.get(key).is_none() && !is_exclusive;
        let kept = live
            .entries()
            .iter()
            .filter(|entry| is_kept(&entry.key))
            .map(|entry| (entry.key.clone(), entry.value.clone()));
        let set = target.entries().iter().filter(|entry| !entry.value.is_null()).map(|entry| {
            let key = &entry.key;
            (key.clone(), self.value([place[1], key], last.field(key), &entry.value, live.field(key)))
        });
        Value::object(kept.chain(set))
    }

    /// The target's items take its order. Items that others added keep their places.
    fn list(&self, place: [&str; 2], key: &str, last: &[Value], target: &[Value], live: &[Value]) -> Value {
        let [last, target, live] = [last, target, live].map(|items| identify(items, key));
        let [in_last, in_target, in_live] =
            [&last, &target, &live].map(|items| items.iter().cloned().collect::<HashMap<Identity, &Value>>());
        let find = |items: &HashMap<Identity, &Value>, identity: &Identity| Value::from(items.get(identity).copied());
        let mut merged = target.iter().map(|(identity, item)| {
            (
                in_live.contains_key(identity),
                self.value(place, &find(&in_last, identity), item, &find(&in_live, identity)),
            )
        });
        let mut items = Vec::new();
        for (identity, item) in &live {
            if in_target.contains_key(identity) {
                for (is_live, item) in merged.by_ref() {
                    items.push(item);
                    if is_live {
                        break;
                    }
                }
            } else if !in_last.contains_key(identity) {
                items.push((*item).clone());
            }
        }
        items.extend(merged.map(|(_, item)| item));
        items.into()
    }
}

/// An item's key, and how many before it have the same: an `env` name or a port number may be repeated.
type Identity = (Text, usize);

fn identify<'a>(items: &'a [Value], key: &str) -> Vec<(Identity, &'a Value)> {
    let mut seen: HashMap<Text, usize> = HashMap::new();
    let identify = |item: &'a Value| {
        let name = item.get(key).unwrap_or(item).to_text();
        let count = seen.entry(name.clone()).or_default();
        *count += 1;
        ((name, *count), item)
    };
    items.iter().map(identify).collect()
}
