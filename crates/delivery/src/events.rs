//! The Events that a change of an Application's status calls for.

use fairway_cluster::Event;
use fairway_gitops::sources;
use fairway_manifest::Value;

use crate::is_running;

pub(crate) fn between(before: &Value, after: &Value) -> Vec<Event> {
    let event = |reason: &'static str, is_warning: bool, message: String| Event {
        regarding: after.reference(),
        related: Value::Null,
        reason,
        action: "",
        is_warning,
        message,
    };
    let revision = |holder: &Value| {
        let named = [sources::revision(holder), after.at(&["spec", "source", "targetRevision"]).text().into()];
        named.into_iter().find(|name| !name.is_empty()).unwrap_or("HEAD".into())
    };
    let mut events = Vec::new();
    let [old, new] = [before, after].map(|application| application.at(&["status", "operationState"]));
    if is_running(new) && !is_running(old) {
        let (asker, revision) = (new.at(&["operation", "initiatedBy"]), revision(new.at(&["operation", "sync"])));
        let message = match asker.field("username").text() {
            _ if asker.field("automated").is_true() => format!("Initiated automated sync to '{revision}'"),
            "" => format!("Initiated sync to '{revision}'"),
            user => format!("{user} initiated sync to '{revision}'"),
        };
        events.push(event("OperationStarted", false, message));
    } else if is_running(old) && !is_running(new) && !new.is_null() {
        let has_failed = new.field("phase").text() != "Succeeded";
        let outcome = if has_failed { format!("failed: {}", new.field("message").text()) } else { "succeeded".into() };
        let message = format!("Sync operation to {} {outcome}", revision(new.field("syncResult")));
        tracing::info!(application = %format_args!("{}/{}", after.namespace(), after.name()), ?message);
        events.push(event("OperationCompleted", has_failed, message));
    }
    for part in ["sync", "health"] {
        let [old, new] = [before, after].map(|application| application.at(&["status", part, "status"]).text());
        if old != new && !old.is_empty() {
            events.push(event("ResourceUpdated", false, format!("Updated {part} status: {old} -> {new}")));
        }
    }
    events
}
