//! Stored objects that a rule names: the targets of a mutation, and the sources of a clone.

use fairway_jmespath::Error;
use fairway_manifest::{Text, Value, wildcard};

use crate::{
    KindSelector, Need, Policy, Setting,
    compile::{Compiler, Source},
    language::Run,
    matching::Selector,
};

/// A [`crate::World`] may answer with more than this, but not with less.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Selection {
    pub kind: KindSelector,
    /// With wildcards. Empty means any.
    pub namespace: Text,
    pub name: Text,
    /// Labels that the objects must have, as the API server takes them.
    pub labels: Text,
    /// Whether it comes from a `Policy`, and so can mean nothing that is outside namespaces.
    pub is_confined: bool,
}

impl Selection {
    /// Reads `apiVersion`, `kind`, `namespace`, `name` and `selector`, with their variables filled in.
    pub(crate) fn read(fields: &Value, policy: &Policy) -> Result<Self, Error> {
        let text = |key: &str| fields.given(key).map(Value::to_text).unwrap_or_default();
        let kind = KindSelector::of(&text("apiVersion"), &text("kind"));
        let kind = kind.ok_or_else(|| Error::Failed(format!("`{}` is not a kind", text("kind"))))?;
        let pairs = fields
            .at(&["selector", "matchLabels"])
            .entries()
            .iter()
            .map(|entry| format!("{}={}", entry.key, entry.value.to_text()));
        let labels = pairs.filter(|pair| !wildcard::is_pattern(pair)).collect::<Vec<String>>().join(",").into();
        Ok(Self {
            kind,
            namespace: text("namespace"),
            name: text("name"),
            labels,
            is_confined: policy.namespace.is_some(),
        })
    }

    pub(crate) fn fetch(&self, selector: &Value, run: &Run<'_>) -> Result<Vec<Value>, Error> {
        let selector = Selector::compile(&Source::root(selector), &mut Compiler::new(Setting::Cluster, None, false));
        let (found, mut chosen) = (run.look_up(Need::Objects(self.clone().into()))?.unwrap_or_default(), Vec::new());
        for object in found.items() {
            run.budget.spend(4)?;
            if self.covers(object.namespace(), object.name()) && selector.selects(object.meta("labels"), run.budget)? {
                chosen.push(object.clone());
            }
        }
        Ok(chosen)
    }

    /// For a ClusterPolicy, a namespace says nothing about a kind that has none.
    pub fn covers(&self, namespace: &str, name: &str) -> bool {
        let fits = |pattern: &str, text: &str| pattern.is_empty() || wildcard::matches(pattern, text);
        fits(&self.name, name) && (fits(&self.namespace, namespace) || (namespace.is_empty() && !self.is_confined))
    }
}
