//! Kyverno's functions over maps and lists.

use fairway_manifest::Value;

use super::{Call, Function, Returned, Type as T, function};

#[rustfmt::skip]
pub(super) const FUNCTIONS: &[Function] = &[
    function("items", &[T::Collection, T::String, T::String], "array[object]", "each entry as a map, under the two given names for key and value", items),
    function("label_match", &[T::Object, T::Object], "boolean", "whether the second map has every entry of the first", label_match),
    function("lookup", &[T::Collection, T::StringOrNumber], "any", "the value at a key or an index, or null", lookup),
    function("object_from_lists", &[T::Array, T::Array], "object", "a map from a list of keys and a list of values", object_from_lists),
];

fn items(call: &Call<'_>) -> Returned {
    let pair = |key: Value, value: &Value| {
        Value::object([(call.value(1).to_text(), key), (call.value(2).to_text(), value.clone())])
    };
    let entries = call.value(0).entries().iter().map(|entry| pair((&entry.key).into(), &entry.value));
    Ok(Value::array(entries.chain(call.items(0).iter().enumerate().map(|(index, item)| pair(index.into(), item)))))
}

fn label_match(call: &Call<'_>) -> Returned {
    call.host.budget().weigh(call.value(0))?;
    Ok(call.value(0).entries().iter().all(|entry| call.value(1).get(&entry.key) == Some(&entry.value)).into())
}

fn lookup(call: &Call<'_>) -> Returned {
    match (call.value(0), call.value(1)) {
        (Value::Object(object), Value::String(key)) => Ok(object.get(key).into()),
        (Value::Array(items), Value::Int(index)) => {
            Ok(usize::try_from(*index).ok().and_then(|at| items.get(at)).into())
        }
        _ => Err(call.error("a map takes a string, and a list a whole number")),
    }
}

fn object_from_lists(call: &Call<'_>) -> Returned {
    let keys = call.items(0);
    if keys.iter().any(|key| matches!(key, Value::Null | Value::Array(_) | Value::Object(_))) {
        return Err(call.error("every key must be a string, a number or a boolean"));
    }
    let values = call.items(1).iter().cloned().chain(std::iter::repeat(Value::Null));
    Ok(Value::object(keys.iter().map(Value::to_text).zip(values)))
}
