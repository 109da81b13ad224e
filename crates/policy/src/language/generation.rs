//! The objects that a generate rule calls for, with the labels by which Kyverno knows them.

use fairway_jmespath::Error;
use fairway_manifest::{Gvk, Value, object};

use super::{
    Scope,
    gate::{During, Fault, Loop},
    tree::Tree,
};
use crate::{
    Effect, Selection, Status,
    compile::{Compiler, Source},
    verdict::Outcome,
};

/// What the labels of a generated object start with.
pub const GENERATED: &str = "generate.kyverno.io/";
const MAX_LISTED: usize = 32;
const SOURCES: [&str; 4] = ["data", "clone", "cloneList", "foreach"];
const SERVER_SET: [&str; 8] = [
    "uid",
    "selfLink",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
    "generation",
    "managedFields",
    "resourceVersion",
];

#[derive(Debug)]
pub(super) enum Generation {
    One(Tree),
    Each(Vec<Loop<Tree>>),
}

#[derive(Default)]
struct Yield {
    objects: Vec<Value>,
    sources: Vec<Selection>,
    missing: Option<String>,
}

impl Generation {
    pub(super) fn compile(source: &Source<'_>, compiler: &mut Compiler) -> Option<Self> {
        if source.value.field("foreach").is_empty() {
            return compile_one(source, compiler).map(Self::One);
        }
        let (_, loops) = compiler.one_of(source, &SOURCES)?;
        let each = |entry: Source<'_>| Loop::compile(&entry, compiler, |compiler| compile_one(&entry, compiler));
        Some(Self::Each(loops.items().filter_map(each).collect()))
    }

    /// With an effect, the list is complete: whatever else the rule once made for this trigger is no longer wanted.
    pub(super) fn run(&self, scope: &Scope<'_>) -> Result<Outcome, Fault> {
        let mut all = Yield::default();
        let mut add = |tree: &Tree, scope: &Scope<'_>| {
            all.add(&tree.evaluate(scope).during("variable substitution failed")?, scope).during("failed to generate")
        };
        match self {
            Self::One(tree) => add(tree, scope)?,
            Self::Each(loops) => {
                for each in loops {
                    for element in each.elements(scope)? {
                        each.turn(&element, scope, |scope| add(&each.body, scope))?;
                    }
                }
            }
        }
        let Yield { objects, sources, missing } = all;
        let names: Vec<String> = objects.iter().map(|object| format!("{}/{}", object.kind(), object.name())).collect();
        let outcome = match missing {
            Some(message) => Outcome::new(Status::Error, message),
            None if objects.is_empty() => Outcome::new(Status::Skip, "there is nothing to generate"),
            None => Outcome::new(Status::Pass, format!("generated {}", names.join(", "))),
        };
        let properties = object! { "generated-resources": listed(objects.iter()) }.compact();
        Ok(Outcome { properties, effect: Effect::Generated { objects, sources }, ..outcome })
    }
}

/// Objects as a report's properties name them.
pub(super) fn listed<'a>(objects: impl Iterator<Item = &'a Value>) -> Option<String> {
    let name = |object: &Value| {
        let Gvk { group, version, kind } = Gvk::of(object);
        format!("{group}/{version}, Kind={kind} Name={} Namespace={}", object.name(), object.namespace())
    };
    Some(objects.take(MAX_LISTED).map(name).collect::<Vec<String>>().join("; ")).filter(|names| !names.is_empty())
}

fn compile_one(source: &Source<'_>, compiler: &mut Compiler) -> Option<Tree> {
    let is_given = |key: &&str| !source.value.field(key).is_empty();
    // With none of them, an object with just a name is made.
    if SOURCES.into_iter().filter(is_given).count() > 1 {
        compiler.one_of(source, &SOURCES)?;
    }
    for key in ["apiVersion", "kind", "name"].into_iter().filter(|key| !is_given(key) && !is_given(&"cloneList")) {
        match key {
            "apiVersion" => compiler.error_in_cluster(source, format!("`{key}` is missing or empty")),
            _ => compiler.error(source, format!("`{key}` is missing or empty")),
        }
    }
    let fields =
        ["list", "context", "preconditions"].into_iter().fold(source.value.clone(), |all, key| all.without(&[key]));
    Some(Tree::compile(&source.with_value(&fields), compiler))
}

impl Yield {
    fn add(&mut self, fields: &Value, scope: &Scope<'_>) -> Result<(), Error> {
        let (policy, namespace) = (scope.run.policy, fields.field("namespace").to_text());
        let namespace = if fields.field("namespace").is_null() { "" } else { &namespace };
        if let Some(own) = policy.namespace.as_ref().filter(|own| *own != namespace) {
            return Err(Error::Host(format!(
                "a Policy may only generate in its own namespace `{own}`, not in `{namespace}`"
            )));
        }
        let (clone, list) = (fields.field("clone"), fields.field("cloneList"));
        if list.is_empty() && fields.field("name").is_empty() {
            return Err(Error::Host("the name is empty".to_owned()));
        }
        let wanted: Vec<Value> = match (clone.is_empty(), list.is_empty()) {
            (true, true) => {
                let kind = fields.field("data").given("kind").unwrap_or(fields.field("kind"));
                let api_version = fields.given("apiVersion").unwrap_or(fields.field("data").field("apiVersion"));
                let object = fields.field("data").merged(&object! { "apiVersion": api_version, "kind": kind });
                self.objects.push(labelled(&object, namespace, &fields.field("name").to_text(), None, scope));
                return Ok(());
            }
            (false, _) => {
                vec![object! { "apiVersion": fields.field("apiVersion"), "kind": fields.field("kind") }.merged(clone)]
            }
            (true, false) => {
                list.field("kinds").items().iter().map(|kind| list.with(&["kind"], kind.clone())).collect()
            }
        };
        for source in wanted {
            let selection = Selection::read(&source, policy)?;
            let found = selection.fetch(list.field("selector"), scope.run)?;
            if found.is_empty() && !clone.is_empty() {
                self.missing = Some(format!(
                    "the source {} {}/{} does not exist",
                    selection.kind, selection.namespace, selection.name
                ));
            }
            for original in &found {
                let name = if clone.is_empty() { original.name().into() } else { fields.field("name").to_text() };
                if (original.namespace(), original.name()) != (namespace, &name) {
                    self.objects.push(labelled(original, namespace, &name, Some(original), scope));
                }
            }
            self.sources.push(selection);
        }
        Ok(())
    }
}

fn labelled(object: &Value, namespace: &str, name: &str, source: Option<&Value>, scope: &Scope<'_>) -> Value {
    let (policy, request) = (scope.run.policy, scope.run.request);
    let mut labels = object! {
        "policy-name": &policy.name, "policy-namespace": policy.namespace.clone().unwrap_or_default(), "rule-name": &scope.run.rule.name,
    };
    let trigger = Some((&request.subject, request.namespace.as_str()));
    for (role, about) in [("trigger", trigger), ("source", source.map(|source| (source, source.namespace())))] {
        let Some((about, namespace)) = about else { continue };
        let Gvk { group, version, kind } = Gvk::of(about);
        let facts = [
            ("group", &*group),
            ("version", &version),
            ("kind", &kind),
            ("namespace", namespace),
            ("uid", about.meta("uid").text()),
        ];
        labels = labels.merged(&Value::object(facts.map(|(key, text)| (format!("{role}-{key}"), text.into()))));
    }
    let mut metadata = object.field("metadata").without(&["namespace"]).without(&["generateName"]);
    // A variable that stands alone keeps its type, but these can only be text.
    for key in ["labels", "annotations"].into_iter().filter(|key| object.meta(key).as_object().is_some()) {
        let given = object.meta(key).entries().iter().filter(|entry| !entry.value.is_null());
        metadata =
            metadata.with(&[key], Value::object(given.map(|entry| (entry.key.clone(), entry.value.to_text().into()))));
    }
    if let Some(source) = source {
        labels = labels.with(&["clone-source"], "".into());
        metadata = SERVER_SET.into_iter().fold(metadata, |metadata, key| metadata.without(&[key]));
        // An owner in another namespace would have the copy collected as garbage.
        if source.namespace() != namespace {
            metadata = metadata.without(&["ownerReferences"]);
        }
    }
    let labels = labels.entries().iter().map(|entry| (format!("{GENERATED}{}", entry.key), entry.value.clone()));
    let labels = Value::object(labels.chain([("app.kubernetes.io/managed-by".to_owned(), "kyverno".into())]));
    object.with(
        &["metadata"],
        metadata.merged(&object! { "name": name, "namespace": namespace, "labels": labels }.compact()),
    )
}
