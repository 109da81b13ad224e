//! The CustomResourceDefinitions of `Application` and `AppProject`.

use fairway_manifest::{Text, Value, object};
use prost_reflect::{Kind, MessageDescriptor};

use crate::{descriptor, is_inline};

const KEEP_UNKNOWN: &str = "x-kubernetes-preserve-unknown-fields";

pub fn crds() -> [Value; 2] {
    let columns = [
        ("Sync Status", ".status.sync.status", 0),
        ("Health Status", ".status.health.status", 0),
        ("Revision", ".status.sync.revision", 10),
        ("Project", ".spec.project", 10),
    ];
    [crd("Application", ["app", "apps"], &columns), crd("AppProject", ["appproj", "appprojs"], &[])]
}

/// There is no status subresource: an operation and its state must change in one write.
fn crd(kind: &str, short_names: [&str; 2], columns: &[(&str, &str, i32)]) -> Value {
    let plural = format!("{}s", kind.to_lowercase());
    let root = descriptor(kind).map(|message| schema(&Kind::Message(message))).unwrap_or_default();
    let root = (root
        .with(&["required"], Value::array(["spec"]))
        .with(&["properties", "metadata"], object! { "type": "object" }))
    // The API server checks a schema on every write, and the status is both large and written only by us.
    .with(&["properties", "status"], object! { "type": "object" }.with(&[KEEP_UNKNOWN], true.into()));
    let columns = columns.iter().map(
        |(name, path, priority)| object! { "name": *name, "jsonPath": *path, "priority": *priority, "type": "string" },
    );
    let version = object! {
        "name": "v1alpha1", "served": true, "storage": true, "additionalPrinterColumns": Value::array(columns),
        "schema": object! { "openAPIV3Schema": root },
    };
    let names = object! { "kind": kind, "plural": plural.as_str(), "singular": kind.to_lowercase(), "shortNames": Value::array(short_names) };
    object! {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": object! { "name": format!("{plural}.argoproj.io") },
        "spec": object! { "group": "argoproj.io", "scope": "Namespaced", "names": names, "versions": Value::array([version.compact()]) },
    }
}

fn schema(kind: &Kind) -> Value {
    match kind {
        Kind::Bool => object! { "type": "boolean" },
        Kind::Int32 | Kind::Int64 => object! { "type": "integer" },
        Kind::Message(message) => match message.name() {
            "Time" => object! { "type": "string", "format": "date-time" },
            "RawJson" => object! { "type": "object" }.with(&[KEEP_UNKNOWN], true.into()),
            "IntOrString" => object! { "x-kubernetes-int-or-string": true },
            _ if message.is_map_entry() => {
                object! { "type": "object", "additionalProperties": schema(&message.map_entry_value_field().kind()) }
            }
            _ => object! { "type": "object", "properties": Value::object(properties(message)) },
        },
        _ => object! { "type": "string" },
    }
}

fn properties(message: &MessageDescriptor) -> Vec<(Text, Value)> {
    let each = |field: prost_reflect::FieldDescriptor| match field.kind() {
        Kind::Message(inner) if is_inline(&field) => properties(&inner),
        kind if field.is_list() => vec![(field.name().into(), object! { "type": "array", "items": schema(&kind) })],
        kind => vec![(field.name().into(), schema(&kind))],
    };
    message.fields().flat_map(each).collect()
}
