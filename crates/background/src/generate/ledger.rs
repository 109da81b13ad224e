//! What is known of each trigger. It is rebuilt at a start, from records and from the labels of what was generated.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use fairway_manifest::{Text, Value, text};
use fairway_policy::{GENERATED, Selection};
use tokio::time::Instant;

use super::{RuleId, Task, made::Place};
use crate::{
    objects::{Change, Id},
    queue::Queue,
};

pub(super) struct Ledger {
    state: Mutex<State>,
    queue: Arc<Queue<Task>>,
}

#[derive(Default)]
struct State {
    triggers: HashMap<Text, Trigger>,
    /// Every watched object, by its UID. Labels lack the name of a trigger, and anyone may have written the rest.
    watched: HashMap<Text, Id>,
    /// How many entries of each record are yet to be served.
    open: HashMap<Text, usize>,
}

#[derive(Clone)]
pub(super) struct Trigger {
    /// Its name is empty while it is not known.
    pub(super) id: Id,
    pub(super) pending: Vec<Arc<Pending>>,
    /// The synchronizing rules that have served it.
    pub(super) rules: BTreeMap<RuleId, Service>,
    pub(super) made: BTreeSet<(RuleId, Place)>,
}

/// An entry of a record, or a stored object that a rule has yet to see.
pub(super) struct Pending {
    pub(super) entry: Value,
    pub(super) since: Instant,
    record: Option<Text>,
}

/// What is remembered of the last time that a rule served a trigger.
#[derive(Clone, Default)]
pub(super) struct Service {
    /// The request, without its object.
    pub(super) review: Option<Value>,
    pub(super) sources: Vec<Selection>,
}

/// The trigger and the rule that the labels of a generated object name.
pub(super) fn origin(labels: &Value) -> (Id, RuleId) {
    let [group, kind, namespace, uid, home, policy, rule] = [
        "trigger-group",
        "trigger-kind",
        "trigger-namespace",
        "trigger-uid",
        "policy-namespace",
        "policy-name",
        "rule-name",
    ]
    .map(|key| Text::from(labels.field(&text!("{GENERATED}{key}")).text()));
    let policy = if home.is_empty() { policy } else { text!("{home}/{policy}") };
    (Id { group, kind, namespace, name: Text::default(), uid }, (policy, rule))
}

impl Ledger {
    pub(super) fn new(queue: Arc<Queue<Task>>) -> Self {
        Self { state: Mutex::default(), queue }
    }

    pub(super) fn add_record(&self, name: &Text, entries: &[Value]) {
        let (deletions, requests): (Vec<&Value>, Vec<&Value>) =
            entries.iter().partition(|entry| entry.get("deleted").is_some());
        self.lock().open.insert(name.clone(), entries.len());
        let pending = |entry: &Value| {
            Arc::new(Pending { entry: entry.clone(), since: Instant::now(), record: Some(name.clone()) })
        };
        for entry in deletions {
            let (id, rule) = origin(entry.field("deleted"));
            self.change(id, |trigger| {
                trigger.rules.entry(rule).or_default();
                trigger.pending.push(pending(entry));
            });
        }
        for entry in requests {
            // What is never stored, such as an exec, has only the UID of its request.
            let id = Id::of(entry.field("object"));
            let uid = Some(id.uid.clone())
                .filter(|uid| !uid.is_empty())
                .unwrap_or_else(|| entry.at(&["request", "uid"]).to_text());
            self.change(Id { uid, ..id }, |trigger| trigger.pending.push(pending(entry)));
        }
    }

    pub(super) fn add_existing(&self, id: Id, entry: Value) {
        self.change(id, |trigger| {
            if trigger.pending.iter().all(|pending| pending.entry != entry) {
                trigger.pending.push(Pending { entry, since: Instant::now(), record: None }.into());
            }
        });
    }

    pub(super) fn note_trigger(&self, id: Id, change: Change) {
        let mut state = self.lock();
        match change {
            Change::Gone => state.watched.remove(&id.uid),
            _ => state.watched.insert(id.uid.clone(), id.clone()),
        };
        if let Some(trigger) = state.triggers.get_mut(&id.uid) {
            self.queue.push(Task::Trigger(id.uid.clone()));
            trigger.id = id;
        }
    }

    /// A generated object with these labels came or went. One that comes enrols its trigger.
    pub(super) fn note_made(&self, place: &Place, labels: &Value, is_there: bool) {
        let (id, rule) = origin(labels);
        if is_there || self.lock().triggers.contains_key(&id.uid) {
            self.change(id, |trigger| {
                if is_there {
                    trigger.rules.entry(rule.clone()).or_default();
                    trigger.made.insert((rule, place.clone()));
                } else {
                    trigger.made.remove(&(rule, place.clone()));
                }
            });
        }
    }

    pub(super) fn requeue(&self, is_touched: impl Fn(&Trigger) -> bool) {
        let touched = self
            .lock()
            .triggers
            .values()
            .filter(|trigger| is_touched(trigger))
            .map(|trigger| Task::Trigger(trigger.id.uid.clone()))
            .collect();
        self.queue.extend(touched);
    }

    pub(super) fn get(&self, uid: &Text) -> Option<Trigger> {
        self.lock().triggers.get(uid).cloned()
    }

    /// Remembers how a rule served a trigger, or with `None` that it no longer does.
    pub(super) fn set_service(&self, uid: &Text, rule: &RuleId, service: Option<Service>) {
        if let Some(trigger) = self.lock().triggers.get_mut(uid) {
            match service {
                Some(service) => trigger.rules.insert(rule.clone(), service),
                // While something is left that was made for it, the rule must look again.
                None if trigger.made.iter().any(|(own, _)| own == rule) => None,
                None => trigger.rules.remove(rule),
            };
        }
    }

    pub(super) fn settle(&self, uid: &Text, pending: &Arc<Pending>) {
        let mut state = self.lock();
        state
            .triggers
            .get_mut(uid)
            .into_iter()
            .for_each(|trigger| trigger.pending.retain(|other| !Arc::ptr_eq(other, pending)));
        let Some((record, left)) =
            pending.record.as_ref().and_then(|record| Some((record, state.open.remove(record)? - 1)))
        else {
            return;
        };
        match left {
            0 => self.queue.push(Task::Record(record.clone())),
            _ => drop(state.open.insert(record.clone(), left)),
        }
    }

    pub(super) fn forget_if_idle(&self, uid: &Text) {
        let mut state = self.lock();
        if state
            .triggers
            .get(uid)
            .is_some_and(|trigger| trigger.pending.is_empty() && trigger.rules.is_empty() && trigger.made.is_empty())
        {
            state.triggers.remove(uid);
        }
    }

    fn change(&self, id: Id, change: impl FnOnce(&mut Trigger)) {
        let (mut state, uid) = (self.lock(), id.uid.clone());
        let id = state.watched.get(&uid).cloned().unwrap_or(id);
        let fresh = || Trigger { id, pending: Vec::new(), rules: BTreeMap::new(), made: BTreeSet::new() };
        change(state.triggers.entry(uid.clone()).or_insert_with(fresh));
        self.queue.push(Task::Trigger(uid));
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
