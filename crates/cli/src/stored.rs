//! Objects from files that stand in for a cluster: targets, the sources of clones, and a test's `clusterResources`.

use fairway_manifest::{Gvk, Value, object};
use fairway_policy::{Answer, Method, Need};

#[derive(Default)]
pub(crate) struct Stored {
    pub(crate) objects: Vec<Value>,
    /// Whether they also answer calls to the API server, and say what a namespace's labels are.
    pub(crate) is_whole_cluster: bool,
}

impl Stored {
    pub(crate) fn answer(&self, need: &Need) -> Option<Answer> {
        match need {
            Need::Objects(selection) => {
                let found = self.objects.iter().filter(|object| selection.kind.covers_parent(&Gvk::of(object)));
                Some(Answer::Found(Value::array(
                    found.filter(|object| selection.covers(object.namespace(), object.name())),
                )))
            }
            _ if !self.is_whole_cluster => None,
            Need::NamespaceLabels(name) => {
                let found = self.objects.iter().find(|object| object.kind() == "Namespace" && object.name() == name);
                found.map(|namespace| Answer::Found(namespace.meta("labels").clone()))
            }
            Need::Api { method: Method::Get, path, .. } if path.query().is_empty() => self.get(&path.segments()),
            _ => None,
        }
    }

    fn get(&self, segments: &[&str]) -> Option<Answer> {
        let (group, rest) = match segments {
            ["api", _, rest @ ..] => ("", rest),
            ["apis", group, _, rest @ ..] => (*group, rest),
            _ => return None,
        };
        let (namespace, plural, name) = match rest {
            ["namespaces", namespace, plural, name @ ..] => (Some(*namespace), *plural, name.first()),
            [plural, name @ ..] => (None, *plural, name.first()),
            [] => return None,
        };
        let is_there = |object: &&Value| {
            Gvk::of(object).group == group
                && self.is_plural_of(plural, object.kind())
                && namespace.is_none_or(|name| name == object.namespace())
        };
        let mut found = self.objects.iter().filter(is_there);
        Some(match name {
            None => Answer::Found(object! { "items": Value::array(found) }),
            Some(name) => match found.find(|object| object.name() == *name) {
                Some(object) => Answer::Found(object.clone()),
                None => Answer::Failed(format!("{plural} \"{name}\" not found")),
            },
        })
    }

    /// By a CRD among the objects, or else as English has it.
    fn is_plural_of(&self, plural: &str, kind: &str) -> bool {
        let is_defined = |crd: &Value| {
            crd.at(&["spec", "names"]).kind() == kind && crd.at(&["spec", "names", "plural"]).text() == plural
        };
        let singulars = [plural.strip_suffix('s'), plural.strip_suffix("es"), Some(plural)]
            .into_iter()
            .flatten()
            .map(str::to_owned);
        singulars
            .chain(plural.strip_suffix("ies").map(|stem| format!("{stem}y")))
            .any(|singular| singular.eq_ignore_ascii_case(kind))
            || self.objects.iter().any(is_defined)
    }
}
