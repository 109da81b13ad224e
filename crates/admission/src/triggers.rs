//! Records the requests that set off a generate rule or a mutation of targets, before they are answered.
//!
//! No watch can recover who asked, or what a deleted object was. Requests that come together share one record.

use std::sync::Arc;

use fairway_cluster::{Form, Method};
use fairway_context::{BACKGROUND_MANAGER, Engine, evidence};
use fairway_manifest::{Value, object};
use fairway_policy::{GENERATED, Operation, Policy, Request, Rule};
use tokio::sync::{OnceCell, mpsc, oneshot};

use crate::Account;

const MAX_ENTRIES: usize = 64;
/// A record with more than one entry stays well below what etcd takes.
const MAX_SHARED_BYTES: usize = 256 << 10;

type Entry = (String, oneshot::Sender<Result<(), String>>);

pub(crate) struct Recorder {
    entries: mpsc::Sender<Entry>,
    engine: Arc<Engine>,
    own: OnceCell<Value>,
}

impl Recorder {
    pub(crate) fn start(engine: &Arc<Engine>) -> Self {
        let (entries, waiting) = mpsc::channel(MAX_ENTRIES);
        tokio::spawn(write_all(engine.clone(), waiting));
        Self { entries, engine: engine.clone(), own: OnceCell::new() }
    }

    pub(crate) async fn record(&self, entry: &Value) -> Result<(), String> {
        let (sender, answer) = oneshot::channel();
        self.entries.send((entry.to_string(), sender)).await.map_err(|error| error.to_string())?;
        answer.await.map_err(|error| error.to_string())?
    }

    /// Without an account of its own the background controller shares ours, and is told by its field manager.
    pub(crate) async fn is_from_background(&self, request: &Request, background: &Account) -> bool {
        let user = request.review.at(&["userInfo", "username"]);
        if let Account::Named(name) = background {
            return user.text() == name;
        }
        request.review.at(&["options", "fieldManager"]).text() == BACKGROUND_MANAGER
            && self
                .own
                .get_or_try_init(|| self.engine.cluster.identity())
                .await
                .ok()
                .and_then(|own| own.given("username"))
                .is_none_or(|own| own == user)
    }
}

/// The entry for a request and the rules that it sets off. What the controller can read for itself is left out.
pub(crate) fn for_rules(request: &Request, rules: &[(&Policy, &Rule)]) -> Value {
    let is_stored =
        matches!(request.operation, Operation::Create | Operation::Update) && request.subresource.is_empty();
    let needs_old = request.operation == Operation::Delete || rules.iter().any(|(_, rule)| rule.duty.reads_old_object);
    let keep = |key: &str, is_needed: bool| {
        let object = request.review.field(key).without(&["metadata", "managedFields"]);
        // A record is no place for the values of a Secret.
        let bare = || {
            object.without(&["data"]).without(&[
                "metadata",
                "annotations",
                "kubectl.kubernetes.io/last-applied-configuration",
            ])
        };
        is_needed.then(|| if object.is_secret() { bare() } else { object.clone() })
    };
    let review = request.review.merged(&object! { "object": Value::Null, "oldObject": Value::Null });
    let review =
        review.merged(&object! { "object": keep("object", !is_stored), "oldObject": keep("oldObject", needs_old) });
    let rules = Value::array(rules.iter().map(|(policy, rule)| Value::array([&policy.id, &rule.name])));
    evidence::of(request).merged(&object! { "request": review, "rules": rules })
}

/// The entry for the deletion of a generated object, if it is one and somebody asked for that.
pub(crate) fn for_deleted(request: &Request) -> Option<Value> {
    let labels = request.subject.meta("labels");
    let is_by_kubernetes =
        request.review.at(&["userInfo", "username"]).text().starts_with("system:serviceaccount:kube-system:");
    (request.operation == Operation::Delete
        && !is_by_kubernetes
        && labels.get(&format!("{GENERATED}trigger-uid")).is_some())
    .then(|| object! { "deleted": labels })
}

async fn write_all(engine: Arc<Engine>, mut waiting: mpsc::Receiver<Entry>) {
    let (path, mut batch) = (format!("{}?fieldValidation=Ignore", engine.trigger_records()), Vec::new());
    while waiting.recv_many(&mut batch, MAX_ENTRIES).await > 0 {
        while !batch.is_empty() {
            let sizes = batch
                .iter()
                .scan(0, |sum, (entry, _): &Entry| Some(std::mem::replace(sum, *sum + entry.len()) + entry.len()));
            let count = sizes.take_while(|sum| *sum <= MAX_SHARED_BYTES).count().max(1);
            let (entries, answers): (Vec<String>, Vec<_>) = batch.drain(..count).unzip();
            let record = format!(
                r#"{{"apiVersion":"fairway.dev/v1","kind":"TriggerRecord","metadata":{{"generateName":"triggers-"}},"entries":[{}]}}"#,
                entries.join(",")
            );
            let written = engine.cluster.send(Method::POST, &path, record.into(), Form::Metadata).await;
            let written = written
                .map(drop)
                .map_err(|error| format!("cannot record the request for the background controller: {error}"));
            answers.into_iter().for_each(|answer| drop(answer.send(written.clone())));
        }
    }
}
