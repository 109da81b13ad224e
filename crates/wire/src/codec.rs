//! Protobuf to and from the JSON that Go makes of the same types.

use base64::{Engine, engine::general_purpose::STANDARD};
use fairway_manifest::{Value, json, object};
use prost::Message;
use prost_reflect::{DynamicMessage, Kind, MapKey, MessageDescriptor, ReflectMessage, Value as Field};

use crate::{descriptor, is_inline};

pub fn decode(message: &str, bytes: &[u8]) -> Result<Value, String> {
    Ok(from_message(&DynamicMessage::decode(descriptor(message)?, bytes).map_err(|error| error.to_string())?))
}

/// Fields that the message does not have are left out.
pub fn encode(message: &str, value: &Value) -> Result<Vec<u8>, String> {
    Ok(to_message(descriptor(message)?, value).encode_to_vec())
}

/// Sets a field, named with dots, from the text of a path or a query. A repeated field gains an item.
pub fn set_text(message: &str, request: &Value, name: &str, text: &str) -> Value {
    let keys: Vec<&str> = name.split('.').collect();
    let field = keys.split_last().and_then(|(last, parents)| {
        let inner = |outer: MessageDescriptor, key: &&str| outer.get_field_by_name(key)?.kind().as_message().cloned();
        parents.iter().try_fold(descriptor(message).ok()?, inner)?.get_field_by_name(last)
    });
    let Some(field) = field else { return request.clone() };
    let value = match field.kind() {
        Kind::Bool => matches!(text, "true" | "True" | "1").into(),
        Kind::Int32 | Kind::Int64 => text.parse::<i64>().ok().into(),
        _ => text.into(),
    };
    request.with(
        &keys,
        if field.is_list() { Value::array(request.at(&keys).items().iter().cloned().chain([value])) } else { value },
    )
}

fn from_message(message: &DynamicMessage) -> Value {
    let mut pairs = Vec::new();
    for (field, value) in message.fields() {
        let value = from_field(value);
        if is_inline(&field) {
            pairs.extend(value.entries().iter().map(|entry| (entry.key.clone(), entry.value.clone())));
        } else if field.field_descriptor_proto().proto3_optional() || !value.is_empty() {
            pairs.push((field.name().into(), value));
        }
    }
    let value = Value::object(pairs);
    match message.descriptor().name() {
        "Time" => value
            .field("seconds")
            .as_i64()
            .and_then(|seconds| jiff::Timestamp::from_second(seconds).ok())
            .map(|time| time.to_string())
            .into(),
        "RawJson" => STANDARD.decode(value.field("json").text()).ok().and_then(|bytes| json::parse(&bytes).ok()).into(),
        "IntOrString" if value.get("is_text").is_some() => value.field("text").text().into(),
        "IntOrString" => value.field("number").as_i64().unwrap_or(0).into(),
        _ => value,
    }
}

fn from_field(field: &Field) -> Value {
    match field {
        Field::Bool(flag) => (*flag).into(),
        Field::I32(number) => (*number).into(),
        Field::I64(number) => (*number).into(),
        Field::String(text) => text.as_str().into(),
        Field::Bytes(bytes) => STANDARD.encode(bytes).into(),
        Field::Message(message) => from_message(message),
        Field::List(items) => Value::array(items.iter().map(from_field)),
        Field::Map(map) => {
            Value::object(map.iter().map(|(key, value)| (key.as_str().unwrap_or_default(), from_field(value))))
        }
        _ => Value::Null,
    }
}

fn to_message(descriptor: MessageDescriptor, value: &Value) -> DynamicMessage {
    let value = &match descriptor.name() {
        "Time" => object! { "seconds": value.text().parse::<jiff::Timestamp>().ok().map(|time| time.as_second()) },
        "RawJson" => object! { "json": STANDARD.encode(value.to_string()) },
        "IntOrString" => object! { "is_text": i64::from(value.as_str().is_some()), "number": value, "text": value },
        _ => value.clone(),
    };
    let mut message = DynamicMessage::new(descriptor.clone());
    for field in descriptor.fields() {
        let (given, kind) = (if is_inline(&field) { value } else { value.field(field.name()) }, field.kind());
        let converted = match kind.as_message() {
            _ if given.is_null() => None,
            Some(inner)
                if is_inline(&field)
                    && inner.fields().all(|own| !is_inline(&own) && value.get(own.name()).is_none()) =>
            {
                None
            }
            Some(entry) if field.is_map() => {
                let pair = |pair: &fairway_manifest::Entry| {
                    Some((
                        MapKey::String(pair.key.to_string()),
                        to_field(&entry.map_entry_value_field().kind(), &pair.value)?,
                    ))
                };
                Some(Field::Map(given.entries().iter().filter_map(pair).collect()))
            }
            _ if field.is_list() => {
                Some(Field::List(given.items().iter().filter_map(|item| to_field(&kind, item)).collect()))
            }
            _ => to_field(&kind, given),
        };
        if let Some(converted) = converted {
            drop(message.try_set_field(&field, converted));
        }
    }
    message
}

fn to_field(kind: &Kind, value: &Value) -> Option<Field> {
    Some(match kind {
        Kind::Bool => Field::Bool(value.as_bool()?),
        Kind::Int32 => Field::I32(value.as_i64()?.try_into().ok()?),
        Kind::Int64 => Field::I64(value.as_i64()?),
        Kind::String => Field::String(value.as_str()?.to_owned()),
        Kind::Bytes => Field::Bytes(STANDARD.decode(value.as_str()?).ok()?.into()),
        Kind::Message(descriptor) => Field::Message(to_message(descriptor.clone(), value)),
        _ => return None,
    })
}
