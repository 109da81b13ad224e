//! The live state, with a plan's earlier steps on top.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
};

use fairway_manifest::{Text, Value};
use fairway_policy::{Address, Answer, ApiPath, Method, Need, World};

#[derive(Default)]
pub(crate) struct Written {
    /// By group and plural, then by namespace and name.
    objects: BTreeMap<(Text, Text), BTreeMap<(Text, Text), Stored>>,
    /// Each new namespace, with the plural of a kind that a generate rule may put there.
    pub(crate) generated: BTreeSet<(Text, Text)>,
}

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
        self.objects.entry(kind).or_default().insert(key, Stored { step, object });
    }

    pub(crate) fn labels_of(&self, namespace: &Text) -> Option<Value> {
        let namespaces = self.objects.get(&(Text::default(), "namespaces".into()))?;
        Some(namespaces.get(&(Text::default(), namespace.clone()))?.object.meta("labels").clone())
    }
}

impl Overlay<'_> {
    fn of_kind(&self, group: &str, plural: &str) -> Option<&BTreeMap<(Text, Text), Stored>> {
        self.written.objects.get(&(group.into(), plural.into()))
    }

    fn get(&self, group: &str, plural: &str, namespace: &str, name: &str) -> Option<Answer> {
        let Stored { step, object } = self.of_kind(group, plural)?.get(&(namespace.into(), name.into()))?;
        self.used.borrow_mut().insert(*step);
        Some(match object {
            Value::Null => Answer::Failed(format!("{plural} \"{name}\" not found")),
            object => Answer::Found(object.clone()),
        })
    }

    /// `None` if it cannot be said which of the written objects the list would hold.
    fn list(&self, list: Value, path: &ApiPath, address: &Address<'_>) -> Option<Value> {
        let Some(written) = self.of_kind(address.group, address.plural) else { return Some(list) };
        let is_kept = |item: &&Value| !written.contains_key(&(item.namespace().into(), item.name().into()));
        let mut items: Vec<Value> = list.field("items").items().iter().filter(is_kept).cloned().collect();
        for (_, Stored { step, object }) in
            written.iter().filter(|((own, _), _)| ["", own].contains(&address.namespace))
        {
            self.used.borrow_mut().insert(*step);
            items.extend((path.selects(object)? && !object.is_null()).then(|| object.clone()));
        }
        Some(list.with(&["items"], items.into()))
    }

    fn api(&self, need: &Need, path: &ApiPath) -> Option<Answer> {
        // What may not be read live may not be read from the plan, which has the values of live Secrets.
        let (live, Some(address)) = (self.live.answer(need)?, path.address()) else { return self.live.answer(need) };
        match (address.name, live) {
            _ if self.written.generated.contains(&(address.namespace.into(), address.plural.into())) => None,
            (Some(name), live) => {
                Some(self.get(address.group, address.plural, address.namespace, name).unwrap_or(live))
            }
            (None, Answer::Found(list)) => self.list(list, path, &address).map(Answer::Found),
            (None, other) => Some(other),
        }
    }
}

impl World for Overlay<'_> {
    fn answer(&self, need: &Need) -> Option<Answer> {
        match need {
            Need::NamespaceLabels(name) => match self.get("", "namespaces", "", name) {
                Some(Answer::Found(namespace)) => Some(Answer::Found(namespace.meta("labels").clone())),
                _ => self.live.answer(need),
            },
            Need::Api { method: Method::Get, path, .. } => self.api(need, path),
            _ => self.live.answer(need),
        }
    }

    fn is_closed(&self) -> bool {
        true
    }
}
