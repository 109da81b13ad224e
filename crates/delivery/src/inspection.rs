//! A comparison for someone who only looks, and the form in which its objects may be shown.

use std::sync::PoisonError;

use fairway_gitops::{Condition, applied_form, secrets::masked};
use fairway_manifest::Value;
use tokio::time::Instant;

use crate::{Comparison, Item, Memory, State, Workspace};

/// How many Applications' clones and watches are kept for the next look.
const KEPT: usize = 16;

/// An object with its Secret values masked.
pub struct Shown {
    pub target: Value,
    pub live: Value,
    /// The live object to diff against. A client's own diff of it with the target is empty exactly when it is Synced.
    pub normalized: Value,
    pub predicted: Value,
    pub is_modified: bool,
}

impl Workspace {
    /// Compares at `revision`, or else at the one that the status is about.
    pub async fn inspect(&self, application: &Value, revision: Option<&str>) -> Result<Comparison, Condition> {
        let sync = application.at(&["status", "sync"]);
        let is_current = sync.at(&["comparedTo", "source"]) == application.at(&["spec", "source"]);
        let known = sync.field("revision").as_str().filter(|_| is_current);
        let mut memory = Memory::default();
        let comparison = self.compare(application, revision.or(known), Instant::now(), &mut memory).await;
        let mut kept = self.inspected.lock().unwrap_or_else(PoisonError::into_inner);
        kept.insert(0, memory);
        kept.truncate(KEPT);
        comparison
    }
}

impl Item {
    pub fn shown(&self) -> Shown {
        let (target, live) = masked(&self.target, &self.live);
        let is_synced = self.state == State::Synced;
        let predicted = if is_synced {
            live.clone()
        } else if target.is_null() {
            Value::Null
        } else {
            masked(&applied_form(&self.target, &self.live), &Value::Null).0
        };
        Shown {
            normalized: if is_synced { target.clone() } else { live.without(&["metadata", "creationTimestamp"]) },
            target,
            live,
            predicted,
            is_modified: !is_synced,
        }
    }
}
