//! From a `patchStrategicMerge` with anchors to the plain patch that it means for one object.

use fairway_jmespath::{Budget, Error};
use fairway_manifest::{Text, Value};

use super::{
    anchor::Anchor,
    pattern::{Kind, Pattern},
};

enum Stop {
    /// A `()` does not hold. In a list that passes over one item.
    Condition,
    /// A `<()` does not hold.
    Global,
    Exhausted,
}

/// `None` if its conditions do not hold.
pub(super) fn resolve(pattern: &Value, object: &Value, budget: &Budget) -> Result<Option<Value>, Error> {
    match decide(pattern, Some(object), budget) {
        Ok(decided) => Ok(without_conditions(&decided)),
        Err(Stop::Condition | Stop::Global) => Ok(None),
        Err(Stop::Exhausted) => Err(Error::Exhausted),
    }
}

fn anchor_of(key: &str) -> (Anchor, &str) {
    match Anchor::split(key) {
        found @ (Anchor::Condition | Anchor::Global | Anchor::Add, _) => found,
        _ => (Anchor::None, key),
    }
}

fn has_anchor(pattern: &Value, is_wanted: fn(Anchor) -> bool) -> bool {
    pattern.items().iter().any(|item| has_anchor(item, is_wanted))
        || pattern
            .entries()
            .iter()
            .any(|entry| is_wanted(anchor_of(&entry.key).0) || has_anchor(&entry.value, is_wanted))
}

/// Settles each `+()`, checks each condition, and turns an anchored item of a list into one for each item that it fits.
fn decide(pattern: &Value, live: Option<&Value>, budget: &Budget) -> Result<Value, Stop> {
    budget.spend(1).map_err(|_| Stop::Exhausted)?;
    match pattern {
        Value::Object(_) => decide_map(pattern, live, budget),
        Value::Array(items) if items.first().is_some_and(|first| first.as_object().is_some()) => {
            let (mut plain, mut fitted) = (Vec::new(), Vec::new());
            for item in items.iter() {
                match has_anchor(item, |anchor| anchor != Anchor::None) {
                    true => fitted.extend(fit(item, live.filter(|live| !live.is_null()), budget)?),
                    false => plain.push(item.clone()),
                }
            }
            plain.append(&mut fitted);
            // Nothing to say is not the same as an empty list, which would replace the object's.
            Ok(if plain.is_empty() { Value::object([("(nothing)", Value::Null)]) } else { plain.into() })
        }
        _ => Ok(pattern.clone()),
    }
}

fn decide_map(pattern: &Value, live: Option<&Value>, budget: &Budget) -> Result<Value, Stop> {
    let child = |key: &str| live.and_then(|live| live.get(key));
    let mut pairs: Vec<(Text, Value)> = Vec::new();
    for (wanted, stop) in [(Anchor::Global, Stop::Global), (Anchor::Condition, Stop::Condition)] {
        for entry in pattern.entries().iter().filter(|entry| anchor_of(&entry.key).0 == wanted) {
            let Some(found) = child(anchor_of(&entry.key).1) else { return Err(stop) };
            // A condition over a map that only adds to it asks no more than that the map is there.
            if entry.value.entries().iter().any(|inner| anchor_of(&inner.key).0 == Anchor::Add) {
                pairs.push((anchor_of(&entry.key).1.into(), decide(&entry.value, Some(found), budget)?));
            } else if holds(&entry.value, found, budget)? {
                pairs.push((entry.key.clone(), Value::Null));
            } else {
                return Err(stop);
            }
        }
    }
    for entry in pattern.entries() {
        match anchor_of(&entry.key) {
            (Anchor::Add, key) if child(key).is_some() => pairs.push((fairway_manifest::text!("({key})"), Value::Null)),
            (Anchor::Add | Anchor::None, key) => pairs.push((key.into(), decide(&entry.value, child(key), budget)?)),
            _ => {}
        }
    }
    Ok(Value::object(pairs))
}

/// Scalars are compared as text, so that `true` fits `"true"`.
fn holds(pattern: &Value, found: &Value, budget: &Budget) -> Result<bool, Stop> {
    let as_text = |value: &Value| {
        if matches!(value, Value::Array(_) | Value::Object(_)) { value.clone() } else { value.to_text().into() }
    };
    budget.weigh(pattern).map_err(|_| Stop::Exhausted)?;
    match Pattern::new(&as_text(pattern)).check(&as_text(found), budget) {
        Err(mismatch) if mismatch.kind == Kind::Exhausted => Err(Stop::Exhausted),
        checked => Ok(checked.is_ok()),
    }
}

/// An item with a `<()` only decides whether the rule applies. Any other is repeated for each named item that it fits.
fn fit(pattern: &Value, live: Option<&Value>, budget: &Budget) -> Result<Vec<Value>, Stop> {
    let is_global = has_anchor(pattern, |anchor| anchor == Anchor::Global);
    let (mut fitted, mut has_passed, mut has_failed) = (Vec::new(), false, false);
    for item in live.map_or(&[Value::Null][..], Value::items) {
        match decide(pattern, Some(item), budget) {
            Ok(decided) => {
                has_passed = true;
                let named = item.get("name").filter(|_| !is_global).zip(without_conditions(&decided));
                fitted.extend(named.map(|(name, patch)| patch.with(&["name"], name.clone())));
            }
            Err(Stop::Condition) => {}
            Err(Stop::Global) => has_failed = true,
            Err(Stop::Exhausted) => return Err(Stop::Exhausted),
        }
    }
    if has_failed && !has_passed { Err(Stop::Global) } else { Ok(fitted) }
}

/// `None` if nothing is left of a map but its conditions.
fn without_conditions(decided: &Value) -> Option<Value> {
    if decided.entries().is_empty() {
        return Some(decided.clone());
    }
    let plain = decided.entries().iter().filter(|entry| anchor_of(&entry.key).0 == Anchor::None);
    let pairs: Vec<(Text, Value)> =
        plain.filter_map(|entry| Some((entry.key.clone(), without_conditions(&entry.value)?))).collect();
    (!pairs.is_empty()).then(|| Value::object(pairs))
}
