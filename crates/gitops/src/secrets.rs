//! Keeps the values of Secrets out of what leaves.

use base64::{Engine, engine::general_purpose::STANDARD};
use fairway_manifest::{MASK, Value};

use crate::object::{LAST_APPLIED, last_applied};

const ANNOTATION: [&str; 3] = ["metadata", "annotations", LAST_APPLIED];
const OTHER_MASK: &str = "++++++++++++";

/// A Secret with its `stringData` moved into `data`, where the API server keeps it. Anything else is left as it is.
pub fn with_data(object: &Value) -> Result<Value, String> {
    if !object.is_secret() {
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
        _ if !object.is_secret() => object.clone(),
        last if last.is_secret() => mask(object).with(&ANNOTATION, mask(&last).to_string().into()),
        _ => mask(object),
    };
    (show(target), show(live))
}

/// The API server's message about an object, without any value of it if it is a Secret.
pub fn redacted(message: &str, object: &Value) -> String {
    // A refused patch is quoted whole, live values included.
    object.redact(message.split_once('{').filter(|_| object.is_secret()).map_or(message, |(before, _)| before))
}
