//! The functions of the JMESPath specification.

use std::cmp::Ordering;

use fairway_manifest::Value;

use super::{Call, Function, Returned, Type as T, function};
use crate::Error;

#[rustfmt::skip]
pub(super) const FUNCTIONS: &[Function] = &[
    function("abs", &[T::Number], "number", "the number without its sign", |call| Ok(call.number(0).abs().into())),
    function("avg", &[T::Numbers], "number", "the mean, or null for an empty list", avg),
    function("ceil", &[T::Number], "number", "rounds up", |call| Ok(call.number(0).ceil().into())),
    function("contains", &[T::StringOrArray, T::Any], "boolean", "whether a string has a substring, or a list an item", contains),
    function("ends_with", &[T::String, T::String], "boolean", "whether the first ends with the second", |call| Ok(call.text(0).ends_with(call.text(1)).into())),
    function("floor", &[T::Number], "number", "rounds down", |call| Ok(call.number(0).floor().into())),
    function("join", &[T::String, T::Strings], "string", "the strings, with a separator between them", join),
    function("keys", &[T::Object], "array[string]", "the keys, sorted", |call| Ok(Value::array(call.value(0).entries().iter().map(|entry| &entry.key)))),
    function("length", &[T::Sized], "number", "how many characters, items or keys", length),
    function("map", &[T::Expression, T::Array], "array", "the expression's value for each item, nulls included", |call| Ok(call.apply(0, call.items(1))?.into())),
    function("max", &[T::Sortable], "any", "the greatest item", |call| Ok(call.items(0).iter().max_by(|a, b| order(a, b)).into())),
    function("max_by", &[T::Array, T::Expression], "any", "the item for which the expression is greatest", |call| Ok(keyed(call)?.iter().min_by(|a, b| order(&b.0, &a.0)).map(|pair| pair.1).into())),
    function("merge", &[T::Object, T::More], "object", "one map from several; later keys win", merge),
    function("min", &[T::Sortable], "any", "the least item", |call| Ok(call.items(0).iter().min_by(|a, b| order(a, b)).into())),
    function("min_by", &[T::Array, T::Expression], "any", "the item for which the expression is least", |call| Ok(keyed(call)?.iter().min_by(|a, b| order(&a.0, &b.0)).map(|pair| pair.1).into())),
    function("not_null", &[T::Any, T::More], "any", "the first argument that is not null", |call| Ok(call.values.iter().find(|value| !value.is_null()).into())),
    function("reverse", &[T::StringOrArray], "any", "the characters or items, last first", reverse),
    function("sort", &[T::Sortable], "array", "the items in rising order", |call| Ok(sorted(call.items(0).iter().map(|item| (item.clone(), item)).collect()))),
    function("sort_by", &[T::Array, T::Expression], "array", "the items in rising order of the expression", |call| keyed(call).map(sorted)),
    function("starts_with", &[T::String, T::String], "boolean", "whether the first starts with the second", |call| Ok(call.text(0).starts_with(call.text(1)).into())),
    function("to_array", &[T::Any], "array", "a list as it is, and anything else in a list of one", to_array),
    function("to_number", &[T::Any], "number", "a number, or a string read as one; otherwise null", to_number),
    function("to_string", &[T::Any], "string", "a string as it is, and anything else as JSON", |call| call.host.budget().weigh(call.value(0)).map(|()| call.value(0).to_text().into())),
    function("type", &[T::Any], "string", "the name of the value's type", |call| Ok(call.value(0).type_name().into())),
    function("values", &[T::Object], "array", "the values, in the order of their keys", |call| Ok(Value::array(call.value(0).entries().iter().map(|entry| &entry.value)))),
];

fn avg(call: &Call<'_>) -> Returned {
    let items = call.items(0);
    let mean = items.iter().filter_map(Value::as_f64).sum::<f64>() / items.len() as f64;
    Ok(mean.is_finite().then_some(mean).into())
}

fn contains(call: &Call<'_>) -> Returned {
    let wanted = call.value(1);
    if let Some(text) = call.value(0).as_str() {
        return Ok(wanted.as_str().is_some_and(|wanted| text.contains(wanted)).into());
    }
    call.host.budget().weigh(call.value(0))?;
    Ok(call.items(0).contains(wanted).into())
}

fn join(call: &Call<'_>) -> Returned {
    let parts: Vec<&str> = call.value(1).texts().collect();
    call.host.budget().spend_bytes(parts.iter().map(|part| part.len() + call.text(0).len()).sum())?;
    Ok(parts.join(call.text(0)).into())
}

fn length(call: &Call<'_>) -> Returned {
    Ok((call.text(0).chars().count() + call.items(0).len() + call.value(0).entries().len()).into())
}

fn merge(call: &Call<'_>) -> Returned {
    Ok(Value::object(call.values.iter().flat_map(Value::entries).map(|entry| (entry.key.clone(), entry.value.clone()))))
}

fn reverse(call: &Call<'_>) -> Returned {
    Ok(match call.value(0) {
        Value::String(text) => text.chars().rev().collect::<String>().into(),
        list => Value::array(list.items().iter().rev()),
    })
}

fn to_array(call: &Call<'_>) -> Returned {
    let value = call.value(0);
    Ok(if value.as_array().is_some() { value.clone() } else { Value::array([value]) })
}

fn to_number(call: &Call<'_>) -> Returned {
    Ok(call.value(0).as_f64().or_else(|| call.text(0).parse().ok()).filter(|number: &f64| number.is_finite()).into())
}

fn order(a: &Value, b: &Value) -> Ordering {
    a.as_f64().zip(b.as_f64()).map_or_else(|| a.text().cmp(b.text()), |(a, b)| a.total_cmp(&b))
}

/// Each item of the first argument, after the key that the second gives it.
fn keyed<'a>(call: &'a Call<'_>) -> Result<Vec<(Value, &'a Value)>, Error> {
    let keys = Value::from(call.apply(1, call.items(0))?);
    if !T::Sortable.accepts(&keys) {
        return Err(call.error("the expression must give only strings or only numbers"));
    }
    Ok(keys.items().iter().cloned().zip(call.items(0)).collect())
}

fn sorted(mut pairs: Vec<(Value, &Value)>) -> Value {
    pairs.sort_by(|a, b| order(&a.0, &b.0));
    Value::array(pairs.into_iter().map(|(_, item)| item))
}
