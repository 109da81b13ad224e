//! JSON Patch (RFC 6902): applying one as Kyverno does, and making a small one.

use fairway_manifest::{MAX_DEPTH, Value, object};

/// How many items one `add` may pad lists with, along its whole path. A short path must not build a large document.
const MAX_PADDING: usize = 64;
/// The search for an item is quadratic. After this many comparisons the item counts as new.
const MAX_COMPARISONS: usize = 1 << 16;

/// Beyond the RFC, `add` makes missing parents, `remove` lets a missing path be, and an index may count from the end.
pub fn apply(document: &Value, operation: &Value) -> Result<Value, String> {
    let (name, pointer) = (operation.field("op").text(), operation.field("path").text());
    let (path, value) = (tokens(pointer)?, operation.field("value"));
    let source = || tokens(operation.field("from").text());
    let moved = || find(document, &source()?).cloned().ok_or_else(|| "`from` leads to nothing".to_owned());
    let patched = match name {
        "add" => edit(document, &path, &Edit::Add(value)),
        "remove" => edit(document, &path, &Edit::Remove),
        "replace" if find(document, &path).is_none() => Err("there is nothing to replace".to_owned()),
        "replace" => edit(document, &path, &Edit::Replace(value)),
        "copy" => moved().and_then(|value| edit(document, &path, &Edit::Add(&value))),
        "move" => {
            moved().and_then(|value| edit(&edit(document, &source()?, &Edit::Remove)?, &path, &Edit::Add(&value)))
        }
        "test" if Value::from(find(document, &path)) == *value => Ok(document.clone()),
        "test" => Err("the test failed".to_owned()),
        _ => Err("this is no operation of JSON Patch".to_owned()),
    };
    patched.map_err(|cause| format!("`{name}` at `{pointer}`: {cause}"))
}

/// The operations, less those that would add to lists what an earlier pass has added, and those that work on that.
pub fn without_repeats<'a>(document: &Value, operations: &'a [Value]) -> Vec<&'a Value> {
    let path = |operation: &'a Value| operation.field("path").text();
    let found: Vec<Option<bool>> = operations.iter().map(|operation| is_item_there(document, operation)).collect();
    let added: Vec<&Value> =
        operations.iter().zip(&found).filter(|(_, found)| found.is_some()).map(|(one, _)| one).collect();
    // Words such as a flag and its value are there only if they stand together.
    let words: Vec<&Value> = added
        .iter()
        .copied()
        .filter(|one| path(one).ends_with("/-") && one.field("value").as_object().is_none())
        .collect();
    let stand_together = |pair: &[&'a Value]| {
        let [first, second] = pair else { return true };
        let list = tokens(path(first).trim_end_matches("/-")).ok().and_then(|list| find(document, &list));
        let wanted = [first, second].map(|one| one.field("value").clone());
        path(first) != path(second)
            || list.is_some_and(|list| list.items().windows(2).take(MAX_COMPARISONS).any(|items| items == wanted))
    };
    let removes = operations.iter().any(|operation| matches!(operation.field("op").text(), "remove" | "move"));
    if removes || found.contains(&Some(false)) || !words.windows(2).all(stand_together) {
        return operations.iter().collect();
    }
    let places: std::collections::HashSet<&str> = added.into_iter().map(path).collect();
    let is_repeat = |own: &str| {
        places.contains(own)
            || own.match_indices('/').any(|(at, _)| own.get(..at).is_some_and(|parent| places.contains(parent)))
    };
    operations.iter().filter(|operation| !is_repeat(path(operation))).collect()
}

/// For an operation that adds to a list, whether the list has such an item already. Its defaults may be filled in.
fn is_item_there(document: &Value, operation: &Value) -> Option<bool> {
    let path = tokens(operation.field("path").text()).ok().filter(|_| operation.field("op").text() == "add")?;
    let (_, parent) = path.split_last().filter(|(last, _)| is_index(last))?;
    let items = find(document, parent).map_or(Some(&[][..]), Value::as_array)?;
    let mut left = MAX_COMPARISONS;
    Some(items.iter().any(|item| contains(item, operation.field("value"), &mut left)))
}

fn contains(whole: &Value, part: &Value, left: &mut usize) -> bool {
    let Some(fewer) = left.checked_sub(1) else { return false };
    *left = fewer;
    match part {
        Value::Object(_) => part.entries().iter().all(|entry| contains(whole.field(&entry.key), &entry.value, left)),
        Value::Array(parts) => parts.iter().all(|part| whole.items().iter().any(|item| contains(item, part, left))),
        _ => whole == part || (whole.is_null() && (part.is_empty() || *part == false.into())),
    }
}

enum Edit<'a> {
    Add(&'a Value),
    Replace(&'a Value),
    Remove,
}

fn tokens(pointer: &str) -> Result<Vec<String>, String> {
    let tokens: Vec<String> = pointer
        .split('/')
        .skip(1)
        .take(MAX_DEPTH + 1)
        .map(|token| token.replace("~1", "/").replace("~0", "~"))
        .collect();
    let is_sound = tokens.len() <= MAX_DEPTH && (pointer.is_empty() || pointer.starts_with('/'));
    if is_sound {
        Ok(tokens)
    } else {
        Err(format!("`{pointer}` is not a path that starts with `/` and has at most {MAX_DEPTH} parts"))
    }
}

fn is_index(token: &str) -> bool {
    token == "-" || token.parse::<i64>().is_ok()
}

fn position(token: &str, length: usize) -> Option<usize> {
    let index: i64 = if token == "-" { -1 } else { token.parse().ok()? };
    usize::try_from(if index < 0 { index + length as i64 } else { index }).ok()
}

fn find<'a>(document: &'a Value, path: &[String]) -> Option<&'a Value> {
    path.iter().try_fold(document, |value, token| match value {
        Value::Array(items) => items.get(position(token, items.len())?),
        _ => value.get(token),
    })
}

fn edit(value: &Value, path: &[String], change: &Edit<'_>) -> Result<Value, String> {
    descend(value, path, change, MAX_PADDING)
}

fn descend(value: &Value, path: &[String], change: &Edit<'_>, mut padding: usize) -> Result<Value, String> {
    let Some((token, rest)) = path.split_first() else {
        return if let Edit::Add(new) | Edit::Replace(new) = change { Ok((*new).clone()) } else { Ok(Value::Null) };
    };
    let (is_add, is_remove) = (matches!(change, Edit::Add(_)), matches!(change, Edit::Remove));
    if is_remove && find(value, path).is_none() {
        return Ok(value.clone());
    }
    match value {
        Value::Object(_) if is_remove && rest.is_empty() => Ok(value.without(&[token])),
        Value::Object(_) | Value::Null if !(value.is_null() && is_index(token)) => {
            Ok(value.with(&[token], descend(value.field(token), rest, change, padding)?))
        }
        Value::Array(_) | Value::Null => {
            let (mut items, is_insertion) = (value.items().to_vec(), is_add && rest.is_empty());
            // The last item of an empty list is made, like any other missing parent.
            let at = position(token, (items.len() + usize::from(is_insertion)).max(usize::from(is_add)))
                .ok_or_else(|| format!("`{token}` is not an index"))?;
            let missing = (at + 1).saturating_sub(items.len());
            if is_add && !is_insertion && missing <= padding {
                padding -= missing;
                items.resize(items.len() + missing, Value::Null);
            }
            match items.get(at) {
                _ if is_insertion && at <= items.len() => {
                    items.insert(at, descend(&Value::Null, rest, change, padding)?)
                }
                Some(_) if is_remove && rest.is_empty() => drop(items.remove(at)),
                Some(item) => drop(items.splice(at..=at, [descend(item, rest, change, padding)?])),
                None => return Err(format!("the list has no place {token}")),
            }
            Ok(items.into())
        }
        _ => Err(format!("a {} has no `{token}`", value.type_name())),
    }
}

/// The operations that lead from one document to another. They touch nothing that stays the same.
pub fn between(from: &Value, to: &Value) -> Vec<Value> {
    let mut operations = Vec::new();
    difference(from, to, "", &mut operations);
    operations
}

fn difference(from: &Value, to: &Value, path: &str, out: &mut Vec<Value>) {
    let under = |token: &str| format!("{path}/{}", token.replace('~', "~0").replace('/', "~1"));
    let remove = |token: &str| object! { "op": "remove", "path": under(token) };
    let add = |token: &str, value: &Value| object! { "op": "add", "path": under(token), "value": value };
    match (from, to) {
        _ if from == to => {}
        (Value::Object(_), Value::Object(_)) => {
            out.extend(
                from.entries().iter().filter(|entry| to.get(&entry.key).is_none()).map(|entry| remove(&entry.key)),
            );
            for entry in to.entries() {
                match from.get(&entry.key) {
                    Some(old) => difference(old, &entry.value, &under(&entry.key), out),
                    None => out.push(add(&entry.key, &entry.value)),
                }
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            // Items are added or removed where the lists' common end begins, and those before are paired up.
            let tail = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
            let (old_end, new_end) = (old.len() - tail, new.len() - tail);
            for (at, item) in new.iter().enumerate().take(new_end) {
                match old.get(at).filter(|_| at < old_end) {
                    Some(before) => difference(before, item, &under(&at.to_string()), out),
                    None => out.push(add(&at.to_string(), item)),
                }
            }
            out.extend((new_end..old_end).rev().map(|at| remove(&at.to_string())));
        }
        _ => out.push(object! { "op": "replace", "path": path, "value": to }),
    }
}
