//! The CustomResourceDefinitions of `ClusterPolicy` and `Policy`.

use fairway_manifest::{Value, object};

use super::{schema::SPEC, shape::Shape};

const KEEP_UNKNOWN: &str = "x-kubernetes-preserve-unknown-fields";

pub fn crds() -> [Value; 2] {
    [
        crd("ClusterPolicy", "clusterpolicies", "cpol", "Cluster", "Rules for objects anywhere in the cluster."),
        crd("Policy", "policies", "pol", "Namespaced", "Rules for the objects of one namespace."),
    ]
}

fn crd(kind: &str, plural: &str, short_name: &str, scope: &str, description: &str) -> Value {
    let defaults =
        [("admission", true.into()), ("background", true.into()), ("validationFailureAction", "Audit".into())];
    let spec = defaults
        .into_iter()
        .fold(schema(&SPEC, &[]), |spec, (key, value)| spec.with(&["properties", key, "default"], value));
    let in_rule =
        |keys: &[&'static str]| [&["properties", "rules", "items", "properties"], keys, &["default"]].concat();
    let spec = spec
        .with(&in_rule(&["skipBackgroundRequests"]), true.into())
        .with(&in_rule(&["validate", "properties", "allowExistingViolations"]), true.into());
    let status =
        object! { "type": "object", "description": "Whether the policy is in force, and the rules generated from it." };
    let properties = object! { "spec": spec, "status": status.with(&[KEEP_UNKNOWN], true.into()) };
    let root = object! { "type": "object", "description": description, "required": Value::array(["spec"]), "properties": properties };
    let columns = [
        ("ADMISSION", "boolean", ".spec.admission"),
        ("BACKGROUND", "boolean", ".spec.background"),
        ("READY", "string", r#".status.conditions[?(@.type=="Ready")].status"#),
        ("AGE", "date", ".metadata.creationTimestamp"),
        ("MESSAGE", "string", r#".status.conditions[?(@.type=="Ready")].message"#),
    ];
    let columns =
        Value::array(columns.map(|(name, kind, path)| object! { "name": name, "type": kind, "jsonPath": path }));
    let version = |name: &str| {
        object! {
            "name": name, "served": true, "storage": name == "v1", "additionalPrinterColumns": &columns,
            "schema": object! { "openAPIV3Schema": &root },
            "subresources": object! { "status": Value::Object(Default::default()) },
        }
    };
    let names = object! {
        "kind": kind, "listKind": format!("{kind}List"), "plural": plural, "singular": kind.to_lowercase(),
        "shortNames": Value::array([short_name]), "categories": Value::array(["kyverno"]),
    };
    object! {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": object! { "name": format!("{plural}.kyverno.io") },
        "spec": object! { "group": "kyverno.io", "scope": scope, "names": names, "versions": Value::array(["v1", "v2beta1"].map(version)) },
    }
}

/// Every map keeps its unknown fields. Pruned, a misspelt filter would vanish before the webhook could name it.
fn schema(shape: &'static Shape, enclosing: &[&'static Shape]) -> Value {
    let open = |schema: Value| schema.with(&[KEEP_UNKNOWN], true.into());
    match shape {
        Shape::Any | Shape::ListOr(..) => open(Value::Null),
        Shape::Text => object! { "type": "string" },
        Shape::Flag => object! { "type": "boolean" },
        Shape::Integer => object! { "type": "integer" },
        Shape::Choice(choices) => object! { "type": "string", "enum": Value::array(choices.iter().copied()) },
        Shape::TextMap => object! { "type": "object", "additionalProperties": object! { "type": "string" } },
        Shape::List(item) => object! { "type": "array", "items": schema(item, enclosing) },
        // A CRD cannot refer to itself, so the description ends where a shape comes round again.
        Shape::Record(_) if enclosing.iter().any(|outer| std::ptr::eq(*outer, shape)) => {
            open(object! { "type": "object" })
        }
        Shape::Record(fields) => {
            let enclosing = [enclosing, &[shape]].concat();
            let properties = fields.iter().map(|field| {
                (field.name, schema(field.shape, &enclosing).with(&["description"], field.description.into()))
            });
            open(object! { "type": "object", "properties": Value::object(properties) })
        }
    }
}
