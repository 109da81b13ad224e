//! Objects from files that stand in for a cluster: targets, the sources of clones, and a test's `clusterResources`.

use fairway_manifest::{Gvk, Value, object};
use fairway_policy::{Address, Answer, ApiPath, Method, Need};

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
            Need::Api { method: Method::Get, path, .. } if path.query().is_empty() => self.get(path),
            _ => None,
        }
    }

    fn get(&self, path: &ApiPath) -> Option<Answer> {
        let Address { group, namespace, plural, name, .. } = path.address()?;
        let is_there = |object: &&Value| {
            let gvk = Gvk::of(object);
            gvk.group == group && self.is_plural_of(plural, &gvk) && ["", object.namespace()].contains(&namespace)
        };
        let mut found = self.objects.iter().filter(is_there);
        Some(match name {
            None => Answer::Found(object! { "items": Value::array(found) }),
            Some(name) => match found.find(|object| object.name() == name) {
                Some(object) => Answer::Found(object.clone()),
                None => Answer::Failed(format!("{plural} \"{name}\" not found")),
            },
        })
    }

    /// By a CRD among the objects, or else as English has it.
    fn is_plural_of(&self, plural: &str, gvk: &Gvk) -> bool {
        let is_defined = |crd: &Value| {
            crd.at(&["spec", "names"]).kind() == gvk.kind && crd.at(&["spec", "names", "plural"]).text() == plural
        };
        gvk.likely_plural() == plural || self.objects.iter().any(is_defined)
    }
}
