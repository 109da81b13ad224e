//! Admission's results, held until the write that they are about is seen. A request may still fail after admission.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use fairway_context::evidence;
use fairway_manifest::{Text, Value, text};
use tokio::time::Instant;

use crate::objects::Id;

const PATIENCE: Duration = Duration::from_secs(120);
const MAX_OBJECTS: usize = 2048;
const MAX_FOR_ONE_OBJECT: usize = 16;

/// Messages by the UID that they are about, or else by its [`place`]. The oldest come first.
#[derive(Default)]
pub(super) struct Inbox(Mutex<HashMap<Text, Vec<(Instant, Value)>>>);

fn place(id: &Id) -> Text {
    text!("{}/{}/{}/{}", id.group, id.kind, id.namespace, id.name)
}

impl Inbox {
    /// Returns the object that the message is about.
    pub(super) fn add(&self, message: Value) -> Id {
        let (id, mut all) = (Id::of(message.field("object")), self.lock());
        if all.len() >= MAX_OBJECTS {
            let oldest =
                all.iter().min_by_key(|(_, messages)| messages.last().map(|(at, _)| *at)).map(|(uid, _)| uid.clone());
            all.remove(&oldest.unwrap_or_default());
        }
        let messages = all.entry(if id.uid.is_empty() { place(&id) } else { id.uid.clone() }).or_default();
        messages.drain(..messages.len().saturating_sub(MAX_FOR_ONE_OBJECT));
        messages.push((Instant::now(), message));
        id
    }

    pub(super) fn has(&self, uid: &Text) -> bool {
        self.lock().contains_key(uid)
    }

    /// The results of the requests whose writes `object` shows, and when the last of them arrived.
    pub(super) fn confirmed(&self, id: &Id, object: &Value) -> (Vec<Value>, Option<Instant>) {
        let (mut all, uid) = (self.lock(), &id.uid);
        if let Some(early) = all.remove(&place(id)) {
            all.entry(uid.clone()).or_default().splice(..0, early);
        }
        let Some(messages) = all.get_mut(uid) else { return Default::default() };
        messages.retain(|(at, _)| at.elapsed() < PATIENCE);
        let seen = || messages.iter().filter(|(_, message)| evidence::is_shown_by(message, object));
        let found = (
            seen().flat_map(|(_, message)| message.field("results").items()).cloned().collect(),
            seen().next_back().map(|(at, _)| *at),
        );
        if messages.is_empty() {
            all.remove(uid);
        }
        found
    }

    /// Forgets what arrived up to a time, now that it is stored or overtaken.
    pub(super) fn settle(&self, uid: &Text, until: Instant) {
        let mut all = self.lock();
        if all.get_mut(uid).is_some_and(|messages| {
            messages.retain(|(at, _)| *at > until);
            messages.is_empty()
        }) {
            all.remove(uid);
        }
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<Text, Vec<(Instant, Value)>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
