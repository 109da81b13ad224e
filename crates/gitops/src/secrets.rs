//! Keeps the values of Secrets out of what leaves.

use base64::{Engine, engine::general_purpose::STANDARD};
use fairway_manifest::Value;

use crate::object::{LAST_APPLIED, last_applied};

const ANNOTATION: [&str; 3] = ["metadata", "annotations", LAST_APPLIED];
const MASK: &str = "++++++++";
const OTHER_MASK: &str = "++++++++++++";

fn is_secret(object: &Value) -> bool {
    object.kind() == "Secret" && object.field("apiVersion").text() == "v1"
}

/// A Secret with its `stringData` moved into `data`, where the API server keeps it. Anything else is left as it is.
pub fn with_data(object: &Value) -> Result<Value, String> {
    if !is_secret(object) {
        return Ok(object.clone());
    }
    object.field("stringData").entries().iter().try_fold(object.without(&["stringData"]), |secret, entry| match &entry
        .value
    {
        value @ (Value::Null | Value::String(_)) => {
            Ok(secret.with(&["data", &entry.key], STANDARD.encode(value.text()).into()))
        }
        // YAML has already turned `0123` into 83.
        other => Err(format!("stringData.{} is a {}, not a string: put it in quotes", entry.key, other.type_name())),
    })
}

/// A target and its live object, either of which may be null, fit to be shown. Values that differ still differ.
pub fn masked(target: &Value, live: &Value) -> (Value, Value) {
    let mask = |secret: &Value| {
        let entries = ["data", "stringData"].into_iter().flat_map(|key| secret.field(key).entries());
        let data = Value::object(entries.map(|entry| {
            let differs = target.field("data").get(&entry.key).is_some_and(|other| *other != entry.value);
            (entry.key.clone(), if differs { OTHER_MASK } else { MASK }.into())
        }));
        let bare = secret.without(&ANNOTATION).without(&["stringData"]).without(&["data"]);
        if data.is_empty() { bare } else { bare.with(&["data"], data) }
    };
    // A client's diff needs what was last applied, to see that a key was removed.
    let show = |object: &Value| match last_applied(object) {
        _ if !is_secret(object) => object.clone(),
        last if is_secret(&last) => mask(object).with(&ANNOTATION, mask(&last).to_string().into()),
        _ => mask(object),
    };
    (show(target), show(live))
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
