//! The CustomResourceDefinitions of Kyverno's kinds, and of reports.

use fairway_manifest::{Value, object};

use super::{schema, shape::Shape};

const KEEP_UNKNOWN: &str = "x-kubernetes-preserve-unknown-fields";
const AGE: Column = ("AGE", "date", ".metadata.creationTimestamp");

/// A name, a type and a path.
type Column = (&'static str, &'static str, &'static str);

struct Definition<'a> {
    /// `plural.group`.
    name: &'a str,
    kind: &'a str,
    short_name: &'a str,
    is_namespaced: bool,
    /// The first is stored.
    versions: &'a [&'a str],
    schema: Value,
    columns: &'a [Column],
}

pub fn crds() -> Vec<Value> {
    let exception = Definition {
        name: "policyexceptions.kyverno.io",
        kind: "PolicyException",
        short_name: "polex",
        is_namespaced: true,
        versions: &["v2", "v2beta1"],
        schema: root("Exempts objects from rules.", schema(&schema::EXCEPTION_SPEC, &[]), None),
        columns: &[],
    };
    let reports = [
        ("policyreports.wgpolicyk8s.io", "PolicyReport", "polr", "v1alpha2"),
        ("clusterpolicyreports.wgpolicyk8s.io", "ClusterPolicyReport", "cpolr", "v1alpha2"),
        ("reports.openreports.io", "Report", "reps", "v1alpha1"),
        ("clusterreports.openreports.io", "ClusterReport", "creps", "v1alpha1"),
    ];
    let policies = [
        policy("clusterpolicies.kyverno.io", "ClusterPolicy", "cpol", "Rules for objects anywhere in the cluster."),
        policy("policies.kyverno.io", "Policy", "pol", "Rules for the objects of one namespace."),
    ];
    let cleanups = [
        ("clustercleanuppolicies.kyverno.io", "ClusterCleanupPolicy", "ccleanpol"),
        ("cleanuppolicies.kyverno.io", "CleanupPolicy", "cleanpol"),
    ];
    let cleanups = cleanups.map(|(name, kind, short_name)| Definition {
        name,
        kind,
        short_name,
        is_namespaced: kind == "CleanupPolicy",
        versions: &["v2", "v2beta1"],
        schema: root(
            "Deletes what it matches, on a schedule.",
            schema(&schema::CLEANUP_SPEC, &[]),
            Some("When it last ran."),
        ),
        columns: &[("Schedule", "string", ".spec.schedule"), AGE],
    });
    let global = Definition {
        name: "globalcontextentries.kyverno.io",
        kind: "GlobalContextEntry",
        short_name: "gctxentry",
        is_namespaced: false,
        versions: &["v2beta1", "v2", "v2alpha1"],
        schema: root(
            "Data that is fetched once for all policies.",
            schema(&schema::GLOBAL_SPEC, &[]),
            Some("When it was last fetched."),
        ),
        columns: &[AGE, ("LAST REFRESH", "date", ".status.lastRefreshTime")],
    };
    let triggers = Definition {
        name: "triggerrecords.fairway.dev",
        kind: "TriggerRecord",
        // That of Kyverno's UpdateRequest, whose place it takes.
        short_name: "ur",
        is_namespaced: true,
        versions: &["v1"],
        schema: open(
            object! { "type": "object", "description": "Requests whose generate rules and targets are yet to be served." },
        ),
        columns: &[],
    };
    let ledgers = Definition {
        name: "ledgers.fairway.dev",
        kind: "Ledger",
        short_name: "ledg",
        schema: open(
            object! { "type": "object", "description": "Objects that were admitted, and that a list may not show yet." },
        ),
        ..triggers
    };
    let others =
        cleanups.into_iter().chain([exception, global, triggers, ledgers]).map(|definition| definition.build());
    policies.into_iter().chain(others).chain(reports.map(report)).collect()
}

fn policy(name: &str, kind: &str, short_name: &str, description: &str) -> Value {
    let defaults =
        [("admission", true.into()), ("background", true.into()), ("validationFailureAction", "Audit".into())];
    let spec = defaults
        .into_iter()
        .fold(schema(&schema::SPEC, &[]), |spec, (key, value)| spec.with(&["properties", key, "default"], value));
    let in_rule =
        |keys: &[&'static str]| [&["properties", "rules", "items", "properties"], keys, &["default"]].concat();
    let spec = spec
        .with(&in_rule(&["skipBackgroundRequests"]), true.into())
        .with(&in_rule(&["validate", "properties", "allowExistingViolations"]), true.into());
    let columns = &[
        ("ADMISSION", "boolean", ".spec.admission"),
        ("BACKGROUND", "boolean", ".spec.background"),
        ("READY", "string", r#".status.conditions[?(@.type=="Ready")].status"#),
        AGE,
        ("MESSAGE", "string", r#".status.conditions[?(@.type=="Ready")].message"#),
    ];
    let schema = root(description, spec, Some("Whether the policy is in force, and the rules generated from it."));
    Definition {
        name,
        kind,
        short_name,
        is_namespaced: kind == "Policy",
        versions: &["v1", "v2beta1"],
        schema,
        columns,
    }
    .build()
}

/// The API server checks a schema on every write, so the results are left undescribed.
fn report((name, kind, short_name, version): (&str, &str, &str, &str)) -> Value {
    let description = "What policies say of the object in `scope`: their `results`, and a `summary` of them.";
    let schema = open(object! { "type": "object", "description": description });
    let columns = &[
        ("Kind", "string", ".scope.kind"),
        ("Name", "string", ".scope.name"),
        ("Pass", "integer", ".summary.pass"),
        ("Fail", "integer", ".summary.fail"),
        ("Warn", "integer", ".summary.warn"),
        ("Error", "integer", ".summary.error"),
        ("Skip", "integer", ".summary.skip"),
        AGE,
    ];
    Definition {
        name,
        kind,
        short_name,
        is_namespaced: !kind.starts_with("Cluster"),
        versions: &[version],
        schema,
        columns,
    }
    .build()
}

/// `status` is what the status says, if there is one.
fn root(description: &str, spec: Value, status: Option<&str>) -> Value {
    let status = status.map(|description| open(object! { "type": "object", "description": description }));
    let properties = object! { "spec": spec, "status": status }.compact();
    object! { "type": "object", "description": description, "required": Value::array(["spec"]), "properties": properties }
}

impl Definition<'_> {
    fn build(&self) -> Value {
        let (plural, group) = self.name.split_once('.').unwrap_or_default();
        let column = |(name, kind, path): &Column| object! { "name": *name, "type": *kind, "jsonPath": *path };
        let status = self
            .schema
            .field("properties")
            .get("status")
            .map(|_| object! { "status": Value::Object(Default::default()) });
        let version = |(position, name): (usize, &&str)| {
            let version = object! {
                "name": *name, "served": true, "additionalPrinterColumns": Value::array(self.columns.iter().map(column)),
                "schema": object! { "openAPIV3Schema": &self.schema }, "subresources": status.as_ref(),
            };
            version.compact().with(&["storage"], (position == 0).into())
        };
        let names = object! {
            "kind": self.kind, "plural": plural, "singular": self.kind.to_lowercase(), "shortNames": Value::array([self.short_name]),
            "categories": (group == "kyverno.io").then(|| Value::array(["kyverno"])),
        };
        let spec = object! {
            "group": group, "scope": if self.is_namespaced { "Namespaced" } else { "Cluster" }, "names": names.compact(),
            "versions": Value::array(self.versions.iter().enumerate().map(version)),
        };
        object! {
            "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
            "metadata": object! { "name": self.name }, "spec": spec,
        }
    }
}

fn open(schema: Value) -> Value {
    schema.with(&[KEEP_UNKNOWN], true.into())
}

/// Every map keeps its unknown fields. Pruned, a misspelt filter would vanish before the webhook could name it.
fn schema(shape: &'static Shape, enclosing: &[&'static Shape]) -> Value {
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
