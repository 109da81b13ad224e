//! Asking for a sync or a rollback, and stopping one. The controller does the work.

use fairway_delivery::{asks_to_skip, is_running};
use fairway_gitops::{autosync::is_automated, project_name, unbuilt};
use fairway_manifest::{Value, object};

use super::{applications::save, empty};
use crate::{
    call::Call,
    error::{Code, Result},
};

pub(crate) async fn sync(call: Call) -> Result<Value> {
    let (application, request) = (call.application("sync")?, &call.request);
    let (target, revision) = (application.at(&["spec", "source", "targetRevision"]).text(), call.text("revision"));
    let is_elsewhere = !request.field("revisions").is_empty()
        || (!revision.is_empty() && revision != if target.is_empty() { "HEAD" } else { target });
    let is_refused = is_elsewhere && is_automated(&application) && !request.field("dryRun").is_true();
    Code::FailedPrecondition
        .unless(!is_refused, format!("Cannot sync to {revision}: auto-sync currently set to {target}"))?;
    let own = object! {
        "revision": revision, "syncStrategy": request.field("strategy"), "resources": request.field("resources"), "manifests": request.field("manifests"),
        "revisions": revisions(&application, request), "syncOptions": request.at(&["syncOptions", "items"]),
    };
    start(&call, &application, &own.compact()).await
}

/// One for each of several sources, if the request has any. It counts their positions from 1.
fn revisions(application: &Value, request: &Value) -> Value {
    let given: Vec<(&Value, &Value)> =
        request.field("sourcePositions").items().iter().zip(request.field("revisions").items()).collect();
    let at = |position: usize| {
        given.iter().find(|(own, _)| **own == position.into()).map_or("", |(_, revision)| revision.text())
    };
    Value::array((1..=application.at(&["spec", "sources"]).items().len()).filter(|_| !given.is_empty()).map(at))
}

pub(crate) async fn roll_back(call: Call) -> Result<Value> {
    let (application, id) = (call.application("sync")?, call.request.field("id").as_i64().unwrap_or(0));
    Code::FailedPrecondition
        .unless(!is_automated(&application), "rollback cannot be initiated when auto-sync is enabled")?;
    let entry =
        application.at(&["status", "history"]).items().iter().find(|entry| entry.field("id").as_i64() == Some(id));
    let entry = entry.ok_or_else(|| {
        Code::InvalidArgument.says(format!("application {} does not have deployment with id {id}", application.name()))
    })?;
    start(&call, &application, &object! { "revision": entry.field("revision"), "source": entry.field("source"), "sources": entry.field("sources"), "revisions": entry.field("revisions") }.compact()).await
}

async fn start(call: &Call, application: &Value, own: &Value) -> Result<Value> {
    let (request, policy) = (&call.request, application.at(&["spec", "syncPolicy"]));
    let sync = object! { "prune": request.field("prune"), "dryRun": request.field("dryRun"), "syncOptions": policy.field("syncOptions") }.compact().merged(own);
    unbuilt::check_sync(&sync).map_err(|message| Code::Unimplemented.says(message))?;
    let rest = object! { "initiatedBy": object! { "username": call.user() }, "info": request.field("infos"), "retry": request.given("retryStrategy").or(policy.given("retry")) };
    let mut operation = rest.compact().with(&["sync"], sync);
    if asks_to_skip(&operation) {
        let may_skip = call.may(["projects", "update", project_name(application)]);
        Code::PermissionDenied
            .unless(may_skip, "permission denied: skipping the preflight takes `update` on the project")?;
        operation = call.workspace().grant_skip(application, &operation);
    }
    save(call, application, |current| {
        Code::FailedPrecondition.unless(current.meta("deletionTimestamp").is_null(), "application is deleting")?;
        Code::FailedPrecondition
            .unless(current.given("operation").is_none(), "another operation is already in progress")?;
        Ok(current.with(&["operation"], operation.clone()).without(&["status", "operationState"]))
    })
    .await
}

pub(crate) async fn terminate(call: Call) -> Result<Value> {
    save(&call, &call.application("sync")?, |current| {
        let has_one = current.given("operation").is_some() && is_running(current.at(&["status", "operationState"]));
        Code::InvalidArgument.unless(has_one, "Unable to terminate operation. No operation is in progress")?;
        Ok(current.with(&["status", "operationState", "phase"], "Terminating".into()))
    })
    .await?;
    Ok(empty())
}
