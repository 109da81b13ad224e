//! The merge of a `patchStrategicMerge`. It follows Kustomize and not kubectl: the patch's items come first in a list.

use std::collections::{HashMap, HashSet};

use fairway_manifest::{Gvk, Text, Value};

use crate::keys;

const DIRECTIVE: &str = "$patch";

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
        let identity = |item: &Value| item.get(key).unwrap_or(item).to_text();
        let positions: HashMap<Text, usize> =
            live.iter().enumerate().rev().map(|(at, item)| (identity(item), at)).collect();
        let (mut first, mut rest, mut seen) =
            (Vec::new(), live.iter().cloned().map(Some).collect::<Vec<Option<Value>>>(), HashSet::new());
        // In the lists that have a second key, an item that is already there keeps its place.
        let stays = matches!(place[1], "ports" | "topologySpreadConstraints");
        for item in patch.iter().filter(|item| !is_lone_directive(item) && (stays || seen.insert(identity(item)))) {
            if !key.is_empty() && item.get(key).is_none() {
                return Err(format!("an item of `{}` needs its `{key}`", place[1]));
            }
            let differs = |old: &Value| {
                ["protocol", "whenUnsatisfiable"]
                    .iter()
                    .any(|key| old.get(key).zip(item.get(key)).is_some_and(|(a, b)| a != b))
            };
            let slot = positions
                .get(&identity(item))
                .and_then(|at| rest.get_mut(*at))
                .filter(|old| !old.as_ref().is_some_and(differs));
            match slot {
                Some(slot) if stays => *slot = self.value(place, &slot.take().unwrap_or_default(), item)?,
                slot => first.extend(self.value(place, &slot.and_then(Option::take).unwrap_or_default(), item)?),
            }
        }
        Ok(Value::array(first.into_iter().chain(rest.into_iter().flatten())))
    }
}
