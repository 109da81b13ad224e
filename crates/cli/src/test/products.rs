//! Compares what a rule made with the resources that a test expects of it.

use fairway_manifest::{Value, object};
use fairway_policy::GENERATED;

use crate::input::Located;

/// How an object differs from the expected one of its name. `Ok(false)` if there is none.
pub(super) fn compare(actual: &Value, expected: &[Located]) -> Result<bool, String> {
    let identity = |object: &Value| {
        [object.field("apiVersion").text(), object.kind(), object.namespace(), object.name()].map(str::to_owned)
    };
    let (actual, mut difference) = (normal(actual), None);
    for candidate in expected.iter().filter(|candidate| identity(&candidate.value) == identity(&actual)) {
        let operations = fairway_merge::json_patch::between(&normal(&candidate.value), &actual);
        let Some(first) = operations.first() else { return Ok(true) };
        let found = first.get("value").map_or("nothing".into(), Value::to_string);
        difference = Some(format!(
            "it differs from {} at {}, where it has {found}",
            candidate.place,
            first.field("path").text()
        ));
    }
    difference.map_or(Ok(false), Err)
}

/// Without the labels that generation adds, and without anything that is null or empty.
fn normal(object: &Value) -> Value {
    let labels = object.meta("labels").entries().iter().filter(|entry| !entry.key.starts_with(GENERATED));
    let labels = object! { "app.kubernetes.io/managed-by": "kyverno" }
        .merged(&Value::object(labels.map(|entry| (entry.key.clone(), entry.value.clone()))));
    tidy(&object.with(&["metadata", "labels"], labels)).unwrap_or_default()
}

fn tidy(value: &Value) -> Option<Value> {
    let tidied = match value {
        Value::Array(items) => Value::array(items.iter().filter_map(tidy)),
        Value::Object(map) => {
            Value::object(map.entries().iter().filter_map(|entry| Some((entry.key.clone(), tidy(&entry.value)?))))
        }
        scalar => scalar.clone(),
    };
    (!tidied.is_empty() || tidied.as_str().is_some()).then_some(tidied)
}
