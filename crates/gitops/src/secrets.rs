//! Keeps the values of Secrets out of what leaves.

use base64::{Engine, engine::general_purpose::STANDARD};
use fairway_manifest::Value;

use crate::object::LAST_APPLIED;

const MASK: &str = "++++++++";
const OTHER_MASK: &str = "++++++++++++";

pub(crate) fn is_secret(object: &Value) -> bool {
    object.kind() == "Secret" && object.field("apiVersion").text() == "v1"
}

/// A target and its live object, either of which may be null, fit to be shown. Values that differ still differ.
pub fn masked(target: &Value, live: &Value) -> (Value, Value) {
    let mask = |object: &Value, reference: &Value| {
        if !is_secret(object) {
            return object.clone();
        }
        let data = object.field("data").entries().iter().map(|entry| {
            let differs = reference.field("data").get(&entry.key).is_some_and(|other| *other != entry.value);
            (entry.key.clone(), if differs { OTHER_MASK } else { MASK }.into())
        });
        let bare = object.without(&["metadata", "annotations", LAST_APPLIED]).without(&["stringData"]);
        if object.given("data").is_some() { bare.with(&["data"], Value::object(data)) } else { bare }
    };
    (mask(target, target), mask(live, target))
}

/// The API server's message about an object, without any value of it if it is a Secret.
pub fn redacted(message: &str, object: &Value) -> String {
    if !is_secret(object) {
        return message.to_owned();
    }
    // A refused patch is quoted whole, live values included.
    let message = message.split_once('{').map_or(message, |(before, _)| before);
    let values = object.field("data").entries().iter().map(|entry| entry.value.to_text().to_string());
    let forms = values
        .flat_map(|value| [STANDARD.decode(&value).ok().and_then(|bytes| String::from_utf8(bytes).ok()), Some(value)]);
    forms
        .flatten()
        .filter(|value| value.len() >= 4)
        .fold(message.to_owned(), |message, value| message.replace(&value, MASK))
}
