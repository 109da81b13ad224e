//! The merge of a `patchStrategicMerge`. It follows Kustomize and not kubectl: the patch's items come first in a list.

use std::collections::{HashMap, HashSet};

use fairway_manifest::{Gvk, Text, Value};

use crate::keys;

const DIRECTIVE: &str = "$patch";
const SECOND_KEYS: [&str; 2] = ["protocol", "whenUnsatisfiable"];
/// The protocol of a port that names none.
const TCP: &str = "TCP";

/// `object` with `patch` laid over it.
pub fn overlay(object: &Value, patch: &Value) -> Result<Value, String> {
    let gvk = Gvk::of(object);
    let overlay = Overlay { kind: keys::is_built_in(&gvk.group).then_some(&gvk.kind) };
    Ok(overlay.value(["", ""], object, patch)?.unwrap_or_default())
}

struct Overlay<'a> {
    /// Only built-in kinds have lists that merge by key, apart from those in `metadata`.
    kind: Option<&'a Text>,
}

impl Overlay<'_> {
    /// `None` removes the value. `place` is the name of this field, after that of its parent.
    fn value(&self, place: [&str; 2], live: &Value, patch: &Value) -> Result<Option<Value>, String> {
        let is_whole = |value: &Value| matches!(value, Value::Array(_) | Value::Object(_));
        let base = match patch.field(DIRECTIVE).text() {
            "delete" => return Ok(None),
            "replace" => &Value::Null,
            "" | "merge" => live,
            other => return Err(format!("`{other}` is not one of delete, replace and merge")),
        };
        let key = self
            .kind
            .map(Text::as_str)
            .or((place[0] == "metadata").then_some(""))
            .and_then(|kind| keys::merge_key(kind, place));
        Ok(Some(match (patch, base) {
            (Value::Null, _) => return Ok(None),
            _ if !base.is_null() && (is_whole(base) || is_whole(patch)) && base.type_name() != patch.type_name() => {
                return Err(format!(
                    "`{}` is of type {}, and the patch has {}",
                    place[1],
                    base.type_name(),
                    patch.type_name()
                ));
            }
            (Value::Object(_), _) => self.map(place, base, patch)?,
            (Value::Array(items), _) => match key {
                Some(key) => self.list(place, key, base.items(), items)?,
                None => patch.clone(),
            },
            // YAML leaves a number unquoted, although a label can only be text.
            (_, Value::String(_)) => patch.to_text().into(),
            _ => patch.clone(),
        }))
    }

    fn map(&self, place: [&str; 2], live: &Value, patch: &Value) -> Result<Value, String> {
        let kept = live.entries().iter().filter(|entry| patch.get(&entry.key).is_none());
        let mut pairs: Vec<(Text, Value)> = kept.map(|entry| (entry.key.clone(), entry.value.clone())).collect();
        for entry in patch.entries().iter().filter(|entry| entry.key != DIRECTIVE) {
            let merged = self.value([place[1], &entry.key], live.field(&entry.key), &entry.value)?;
            pairs.extend(merged.map(|value| (entry.key.clone(), value)));
        }
        Ok(Value::object(pairs))
    }

    fn list(&self, place: [&str; 2], key: &str, live: &[Value], patch: &[Value]) -> Result<Value, String> {
        let is_lone_directive = |item: &&Value| item.entries().len() == 1 && item.get(DIRECTIVE).is_some();
        let live = if patch.iter().any(|item| is_lone_directive(&item) && item.field(DIRECTIVE).text() != "merge") {
            &[]
        } else {
            live
        };
        // In the lists that have a second key, an item that is already there keeps its place.
        let stays = matches!(place[1], "ports" | "topologySpreadConstraints");
        let second =
            |item: &Value| SECOND_KEYS.iter().find_map(|key| item.given(key)).filter(|_| stays).map(Value::to_text);
        let identity = |item: &Value| (item.get(key).unwrap_or(item).to_text(), second(item).unwrap_or(TCP.into()));
        let mut seen = HashSet::new();
        let patch: Vec<&Value> =
            patch.iter().filter(|item| !is_lone_directive(item) && seen.insert(identity(item))).collect();
        if !key.is_empty() && patch.iter().any(|item| item.get(key).is_none()) {
            return Err(format!("an item of `{}` needs its `{key}`", place[1]));
        }
        let named: HashMap<(Text, Text), &Value> = patch.iter().map(|item| (identity(item), *item)).collect();
        let (mut found, mut rest) = (HashMap::new(), Vec::new());
        for old in live {
            // An item that gives no second key is meant for any.
            let loose = || named.get(&(identity(old).0, TCP.into())).filter(|item| second(item).is_none());
            let Some(item) = named.get(&identity(old)).or_else(loose) else {
                rest.push(old.clone());
                continue;
            };
            // Of repeated items only the last is kept: a second `env` entry would override the patched one.
            found.insert(identity(item), old);
            if stays {
                rest.extend(self.value(place, old, item)?);
            }
        }
        let mut first = Vec::new();
        for item in patch {
            match found.get(&identity(item)) {
                Some(_) if stays => {}
                old => first.extend(self.value(place, old.copied().unwrap_or(&Value::Null), item)?),
            }
        }
        Ok(Value::array(first.into_iter().chain(rest)))
    }
}
