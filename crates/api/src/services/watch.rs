//! The stream of changes to Applications. It ends when the session or the permission does.

use std::{collections::BTreeMap, time::Duration};

use fairway_cluster::{Key, Mirror, version_of};
use fairway_manifest::{Value, object};
use futures::{StreamExt, TryStreamExt, stream};

use super::applications::is_asked_for;
use crate::{
    call::Call,
    error::{Result, denied},
    methods::Reply,
};

/// How often the session and the rules are checked while nothing changes.
const RECHECK: Duration = Duration::from_secs(2);

struct Watcher {
    call: Call,
    changes: Mirror<Value>,
    sent: BTreeMap<Key, Value>,
}

pub(crate) async fn applications(mut call: Call) -> Result<Reply> {
    if !call.text("name").is_empty() {
        call.request = call.request.with(&["appNamespace"], call.namespace_or_home(call.text("appNamespace")).into());
    }
    let mut watcher = Watcher { changes: call.workspace().applications.clone(), call, sent: BTreeMap::new() };
    let mut first = watcher.events()?;
    if first.is_empty() && !watcher.call.text("name").is_empty() {
        // `app delete --wait` starts to watch after the deletion, which may be over by then. What is forbidden looks the same.
        let metadata = object! { "name": watcher.call.text("name"), "namespace": watcher.call.text("appNamespace") };
        first.push(object! { "type": "DELETED", "application": object! { "metadata": metadata } });
    }
    let later = stream::try_unfold(watcher, async |mut watcher| {
        drop(tokio::time::timeout(RECHECK, watcher.changes.changed()).await);
        watcher.call = watcher.call.renewed()?;
        watcher.events().map(|events| Some((events, watcher)))
    });
    Ok(Reply::Stream(
        stream::iter([Ok(first)]).chain(later).map_ok(|events| stream::iter(events).map(Ok)).try_flatten().boxed(),
    ))
}

impl Watcher {
    fn events(&mut self) -> Result<Vec<Value>> {
        let (call, name) = (&self.call, self.call.text("name"));
        let current: BTreeMap<Key, Value> = self.changes.read(|all| match name {
            "" => all.clone(),
            _ => all
                .get_key_value(&(call.text("appNamespace").into(), name.into()))
                .map(|(key, found)| (key.clone(), found.clone()))
                .into_iter()
                .collect(),
        })?;
        let event = |kind: &str, application: &Value| object! { "type": kind, "application": application };
        let gone = self.sent.extract_if(.., |key, _| !current.contains_key(key));
        let mut events: Vec<Value> = gone.map(|(_, application)| event("DELETED", &application)).collect();
        for (key, application) in current {
            let before = self.sent.get(&key).map(version_of);
            match (call.may_on("get", &application), before) {
                (false, Some(_)) => return Err(denied()),
                (true, _) if before != Some(version_of(&application)) && is_asked_for(call, &application)? => {
                    events.push(event(if before.is_some() { "MODIFIED" } else { "ADDED" }, &application));
                    self.sent.insert(key, application);
                }
                _ => {}
            }
        }
        Ok(events)
    }
}
