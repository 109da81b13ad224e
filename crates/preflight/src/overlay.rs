//! The live state, with a plan's earlier steps on top.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
};

use fairway_manifest::{Text, Value};
use fairway_policy::{Address, Answer, ApiPath, Method, Need, World};

/// By group and plural, then by namespace and name.
#[derive(Default)]
pub(crate) struct Written(BTreeMap<(Text, Text), BTreeMap<(Text, Text), Stored>>);

struct Stored {
    step: usize,
    /// Null if the step deletes it.
    object: Value,
}

pub(crate) struct Overlay<'a> {
    pub(crate) live: &'a dyn World,
    pub(crate) written: &'a Written,
    /// The steps that answers have come from.
    pub(crate) used: RefCell<BTreeSet<usize>>,
}

impl Written {
    pub(crate) fn insert(&mut self, kind: (Text, Text), key: (Text, Text), step: usize, object: Value) {
        self.0.entry(kind).or_default().insert(key, Stored { step, object });
    }

    pub(crate) fn labels_of(&self, namespace: &Text) -> Option<Value> {
        let namespaces = self.0.get(&(Text::default(), "namespaces".into()))?;
        Some(namespaces.get(&(Text::default(), namespace.clone()))?.object.meta("labels").clone())
    }
}

impl Overlay<'_> {
    fn of_kind(&self, group: &str, plural: &str) -> Option<&BTreeMap<(Text, Text), Stored>> {
        self.written.0.get(&(group.into(), plural.into()))
    }

    fn get(&self, group: &str, plural: &str, namespace: &str, name: &str) -> Option<Answer> {
        let Stored { step, object } = self.of_kind(group, plural)?.get(&(namespace.into(), name.into()))?;
        self.used.borrow_mut().insert(*step);
        Some(match object {
            Value::Null => Answer::Failed(format!("{plural} \"{name}\" not found")),
            object => Answer::Found(object.clone()),
        })
    }

    fn list(&self, list: Value, path: &ApiPath, address: &Address<'_>) -> Value {
        let Some(written) = self.of_kind(address.group, address.plural) else { return list };
        let is_kept = |item: &&Value| !written.contains_key(&(item.namespace().into(), item.name().into()));
        let there = written.iter().filter(|((namespace, _), _)| ["", namespace].contains(&address.namespace));
        let there = there.map(|(_, stored)| stored);
        self.used.borrow_mut().extend(there.clone().map(|stored| stored.step));
        let added = there.map(|stored| &stored.object).filter(|one| !one.is_null() && path.selects(one) == Some(true));
        list.with(&["items"], Value::array(list.field("items").items().iter().filter(is_kept).chain(added)))
    }
}

impl World for Overlay<'_> {
    fn answer(&self, need: &Need) -> Option<Answer> {
        let planned = match need {
            Need::NamespaceLabels(name) => match self.get("", "namespaces", "", name) {
                Some(Answer::Found(namespace)) => Some(Answer::Found(namespace.meta("labels").clone())),
                _ => None,
            },
            Need::Api { method: Method::Get, path, .. } => match path.address() {
                Some(Address { group, plural, namespace, name: Some(name), .. }) => {
                    self.get(group, plural, namespace, name)
                }
                Some(address) => match self.live.answer(need)? {
                    Answer::Found(list) => Some(Answer::Found(self.list(list, path, &address))),
                    other => Some(other),
                },
                None => None,
            },
            _ => None,
        };
        planned.or_else(|| self.live.answer(need))
    }

    fn is_closed(&self) -> bool {
        true
    }
}
