//! Kubernetes Events, written in the background at a limited rate. Recording one never waits.

use std::{
    collections::{HashMap, VecDeque},
    hash::{BuildHasher, RandomState},
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use fairway_manifest::{Text, Value, object};
use tokio::sync::mpsc;

use crate::{Cluster, Error, Method, now};

/// The API server's work goes to objects first. Events get ten writes a second.
const PAUSE: Duration = Duration::from_millis(100);
/// Past this many that differ, the oldest is dropped.
const BACKLOG: usize = 1000;
const MAX_MESSAGE_BYTES: usize = 1024;

pub struct Event {
    /// A reference to what it is about.
    pub regarding: Value,
    /// A second object, or null.
    pub related: Value,
    pub reason: &'static str,
    pub action: &'static str,
    pub is_warning: bool,
    pub message: String,
}

/// The writer ends when the last clone is dropped.
#[derive(Clone)]
pub struct Events {
    component: &'static str,
    queue: Arc<Mutex<Queue>>,
    bell: mpsc::Sender<()>,
}

/// An Event that is recorded again while it waits takes no second place, so a flood of one crowds out no other.
#[derive(Default)]
struct Queue {
    hasher: RandomState,
    order: VecDeque<u64>,
    waiting: HashMap<u64, (Value, i64)>,
}

impl Events {
    pub fn start(cluster: &Cluster, component: &'static str) -> Self {
        let (queue, (bell, rings)) = (Arc::<Mutex<Queue>>::default(), mpsc::channel(1));
        tokio::spawn(write_all(cluster.clone(), queue.clone(), rings));
        Self { component, queue, bell }
    }

    pub fn record(&self, event: Event) {
        let message = event.message.get(..event.message.floor_char_boundary(MAX_MESSAGE_BYTES));
        let body = object! {
            "involvedObject": event.regarding, "related": event.related, "reason": event.reason, "action": event.action,
            "message": message, "type": if event.is_warning { "Warning" } else { "Normal" },
            "source": object! { "component": self.component }, "reportingComponent": self.component,
        };
        let mut queue = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        let identity = queue.hasher.hash_one(body.to_string());
        if let Some((_, count)) = queue.waiting.get_mut(&identity) {
            *count += 1;
            return;
        }
        if queue.order.len() >= BACKLOG {
            queue.pop();
        }
        queue.order.push_back(identity);
        queue.waiting.insert(identity, (body.compact().with(&["firstTimestamp"], now()), 1));
        // A full channel means that the writer is already due to look.
        self.bell.try_send(()).unwrap_or_default();
    }
}

impl Queue {
    fn pop(&mut self) -> Option<(u64, (Value, i64))> {
        self.waiting.remove_entry(&self.order.pop_front()?)
    }
}

async fn write_all(cluster: Cluster, queue: Arc<Mutex<Queue>>, mut rings: mpsc::Receiver<()>) {
    // The name and count of each recent Event, so that a repeat adds to it.
    let mut written: HashMap<u64, (Text, i64)> = HashMap::new();
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).pop();
    while rings.recv().await.is_some() {
        while let Some((identity, (event, count))) = next() {
            match write(&cluster, &event, count, written.remove(&identity)).await {
                Ok(_) if written.len() >= BACKLOG => written.clear(),
                Ok(stored) => drop(written.insert(identity, stored)),
                Err(error) if error.is_namespace_gone() => {}
                Err(error) => tracing::warn!("cannot record an event: {error}"),
            }
            tokio::time::sleep(PAUSE).await;
        }
    }
}

async fn write(
    cluster: &Cluster,
    event: &Value,
    count: i64,
    before: Option<(Text, i64)>,
) -> Result<(Text, i64), Error> {
    let about = event.field("involvedObject");
    let events = format!("/api/v1/namespaces/{}/events", about.get("namespace").map_or("default", Value::text));
    if let Some((name, earlier)) = before {
        let patch = object! { "count": earlier + count, "lastTimestamp": now() };
        match cluster.write(Method::PATCH, &format!("{events}/{name}"), &patch).await {
            // It has expired.
            Err(error) if error.has_code(404) => {}
            patched => return patched.map(|_| (name, earlier + count)),
        }
    }
    let is_plain = |c: &char| c.is_ascii_lowercase() || c.is_ascii_digit() || *c == '-';
    let prefix: String = about.field("name").text().chars().filter(is_plain).take(48).chain(['-']).collect();
    let more = object! { "metadata": object! { "generateName": prefix }, "count": count, "lastTimestamp": now() };
    Ok((cluster.write(Method::POST, &events, &event.merged(&more)).await?.name().into(), count))
}
