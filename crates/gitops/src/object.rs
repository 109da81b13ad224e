//! One managed object: its identity, its owner, and how it differs from its target.

use std::fmt;

use fairway_manifest::{Gvk, Text, Value, json, object, text};

const TRACKING_ID: &str = "argocd.argoproj.io/tracking-id";
const INSTALLATION_ID: &str = "argocd.argoproj.io/installation-id";
pub(crate) const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
pub(crate) const SYNC_OPTIONS: &str = "argocd.argoproj.io/sync-options";

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id {
    pub group: Text,
    pub kind: Text,
    /// Empty outside namespaces.
    pub namespace: Text,
    pub name: Text,
}

/// Marks objects as an Application's, and reads those marks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tracker {
    pub control_namespace: Text,
    pub installation: Text,
}

/// How a live object differs from what applying its target would make of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    forward: Value,
    backward: Value,
}

/// Whether the object's `sync-options` annotation has this option.
pub fn has_option(object: &Value, option: &str) -> bool {
    object.meta("annotations").field(SYNC_OPTIONS).text().split(',').any(|given| given.trim() == option)
}

impl Id {
    pub fn of(object: &Value) -> Self {
        let Gvk { group, kind, .. } = Gvk::of(object);
        Self { group, kind, namespace: object.namespace().into(), name: object.name().into() }
    }

    pub fn to_fields(&self) -> Value {
        object! { "group": &self.group, "kind": &self.kind, "namespace": &self.namespace, "name": &self.name }
    }

    pub fn from_fields(fields: &Value) -> Self {
        let [group, kind, namespace, name] =
            ["group", "kind", "namespace", "name"].map(|key| fields.field(key).text().into());
        Self { group, kind, namespace, name }
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.group == group && self.kind == kind
    }

    pub fn is_crd(&self) -> bool {
        self.kind == "CustomResourceDefinition" && self.group == "apiextensions.k8s.io"
    }
}

impl fmt::Display for Id {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}{}{}", self.kind, self.namespace, if self.namespace.is_empty() { "" } else { "/" }, self.name)
    }
}

impl Tracker {
    /// The target as it is applied: with its owner's mark, and without what only the API server sets.
    pub fn mark(&self, manifest: &Value, application: &Value) -> Value {
        let server_set = ["creationTimestamp", "resourceVersion", "uid", "generation", "managedFields", "selfLink"];
        let mut target = server_set
            .into_iter()
            .fold(manifest.without(&["status"]), |target, key| target.without(&["metadata", key]));
        target = [LAST_APPLIED, TRACKING_ID, INSTALLATION_ID]
            .into_iter()
            .fold(target, |target, key| target.without(&["metadata", "annotations", key]));
        let id = Id::of(&target);
        if id.is_crd() {
            return target;
        }
        // The rules of an aggregated role are Kubernetes' to fill in.
        if id.kind == "ClusterRole" && target.given("aggregationRule").is_some() {
            target = target.without(&["rules"]);
        }
        let instance = self.instance(application);
        let namespace = if id.namespace.is_empty() {
            application.at(&["spec", "destination", "namespace"]).text()
        } else {
            &id.namespace
        };
        let marks = Value::object([
            (TRACKING_ID, format!("{instance}:{}/{}:{namespace}/{}", id.group, id.kind, id.name).into()),
            (INSTALLATION_ID, (&self.installation).into()),
        ]);
        target.merged(&object! { "metadata": object! { "annotations": marks.compact() } })
    }

    /// What an Application is called in marks and in the build environment.
    pub fn instance(&self, application: &Value) -> Text {
        match application.namespace() {
            namespace if namespace == self.control_namespace => application.name().into(),
            namespace => text!("{namespace}_{}", application.name()),
        }
    }

    /// The namespace and name of the Application that owns a live object. A mark that was copied from another object,
    /// as controllers do, does not count.
    pub fn owner(&self, live: &Value, id: &Id) -> Option<(Text, Text)> {
        let annotations = live.meta("annotations");
        let (instance, rest) = annotations.get(TRACKING_ID)?.text().split_once(':')?;
        let (namespace, name) = rest.strip_prefix(&*text!("{}/{}:", id.group, id.kind))?.split_once('/')?;
        let is_own = name == id.name
            && (id.namespace.is_empty() || namespace == id.namespace)
            && annotations.field(INSTALLATION_ID).text() == self.installation;
        let (home, application) = instance.split_once('_').unwrap_or((&self.control_namespace, instance));
        is_own.then(|| (home.into(), application.into()))
    }
}

/// What applying `target` makes of `live`, which may be null. It records the target as last applied.
pub fn applied_form(target: &Value, live: &Value) -> Value {
    predict(target, live).with(&["metadata", "annotations", LAST_APPLIED], format!("{target}\n").into())
}

/// Whether `target` is exactly what was last applied to `live`.
pub fn was_last_applied(target: &Value, live: &Value) -> bool {
    last_applied(live) == *target
}

/// Whether a live object may be removed, where `how` is `Prune` or `Delete`. Asking for confirmation means no.
pub fn may_remove(live: &Value, how: &str) -> bool {
    let is_kept_by_helm = how == "Delete" && live.meta("annotations").field("helm.sh/resource-policy").text() == "keep";
    !is_kept_by_helm && !["false", "confirm"].iter().any(|answer| has_option(live, &format!("{how}={answer}")))
}

pub(crate) fn last_applied(live: &Value) -> Value {
    let last = json::parse(live.meta("annotations").field(LAST_APPLIED).text().as_bytes()).unwrap_or_default();
    last.without(&["status"]).without(&["metadata", "creationTimestamp"])
}

fn predict(target: &Value, live: &Value) -> Value {
    // An absent map of labels or annotations must take away only our own, and not those of others.
    let target =
        ["labels", "annotations"].into_iter().fold(target.clone(), |target, key| match target.meta(key).is_null() {
            true if live.meta(key).is_null() => target,
            true => target.with(&["metadata", key], Value::Object(Default::default())),
            false => target,
        });
    fairway_merge::three_way(&last_applied(live), &target, live)
}

impl Difference {
    /// `None` if applying would change nothing.
    pub fn between(target: &Value, live: &Value) -> Option<Self> {
        let predicted = predict(target, live);
        (predicted != *live).then(|| Self {
            forward: fairway_merge::patch(live, &predicted),
            backward: fairway_merge::patch(&predicted, live),
        })
    }
}
