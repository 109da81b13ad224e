//! Reading, creating, changing and deleting Applications.

use std::time::Duration;

use fairway_delivery::{Memory, applications_path};
use fairway_gitops::{REFRESH_ANNOTATION, RESOURCES_FINALIZER, Setup, project_name, url, with_cascade};
use fairway_manifest::{Value, object};
use tokio::time::{Instant, timeout};

use super::{check_name, empty, list_of, with_user_fields};
use crate::{
    call::Call,
    error::{Code, Result, denied},
};

const REFRESH_PATIENCE: Duration = Duration::from_secs(120);

/// Whether a query asks for this Application. It says nothing of whether the caller may see it.
pub(super) fn is_asked_for(call: &Call, application: &Value) -> Result<bool> {
    let fits = |key: &str, own: &str| call.text(key).is_empty() || call.text(key) == own;
    let projects: Vec<&str> =
        ["projects", "project"].into_iter().flat_map(|key| call.request.field(key).texts()).collect();
    let is_selected = fairway_manifest::selector::selects(call.text("selector"), application.meta("labels"))
        .ok_or_else(|| Code::InvalidArgument.says("the selector cannot be read"))?;
    Ok(is_selected
        && fits("name", application.name())
        && fits("appNamespace", application.namespace())
        && (projects.is_empty() || projects.contains(&project_name(application)))
        && (call.text("repo").is_empty()
            || url::normalize(call.text("repo"))
                == url::normalize(application.at(&["spec", "source", "repoURL"]).text())))
}

pub(crate) async fn list(call: Call) -> Result<Value> {
    let mut found = Vec::new();
    for application in call.workspace().applications.read(|all| all.values().cloned().collect::<Vec<Value>>())? {
        if call.may_on("get", &application) && is_asked_for(&call, &application)? {
            found.push(application);
        }
    }
    Ok(list_of(found))
}

/// With `refresh`, answers once the controller has looked at Git again.
pub(crate) async fn get(call: Call) -> Result<Value> {
    let mut application = call.application("get")?;
    let Some(kind) = call.request.given("refresh") else { return Ok(application) };
    let (kind, mut changes) =
        (if kind.text() == "hard" { "hard" } else { "normal" }, call.workspace().applications.clone());
    application = save(&call, &application, |current| {
        Ok(current.with(&["metadata", "annotations", REFRESH_ANNOTATION], kind.into()))
    })
    .await?;
    let refreshed = async {
        while application.meta("annotations").get(REFRESH_ANNOTATION).is_some() {
            changes.changed().await;
            application = call.application("get")?;
        }
        Ok(application)
    };
    timeout(REFRESH_PATIENCE, refreshed)
        .await
        .map_err(|_| Code::Unavailable.says("the controller did not refresh the Application in time"))?
}

/// Writes a change, and waits until reads show it.
pub(super) async fn save(call: &Call, application: &Value, change: impl Fn(&Value) -> Result<Value>) -> Result<Value> {
    // The caller was authorised under one project. If it has moved to another since, that no longer holds.
    let checked = |current: &Value| {
        if project_name(current) == project_name(application) { change(current) } else { Err(denied()) }
    };
    let saved = call.workspace().update(application, checked).await?;
    call.workspace().applications.caught_up(&saved).await;
    Ok(saved)
}

async fn validate(call: &Call, application: &Value) -> Result<()> {
    call.admit(application)?;
    if call.request.field("validate").as_bool() != Some(false) {
        call.workspace().render(application, None, Instant::now(), &mut Memory::default()).await?;
    }
    Ok(())
}

pub(crate) async fn create(call: Call) -> Result<Value> {
    let given = call.request.field("application");
    let (namespace, name) = (call.namespace_or_home(given.namespace()), given.name());
    [namespace, name].into_iter().try_for_each(check_name)?;
    let head = object! { "apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": object! { "namespace": namespace, "name": name } };
    let wanted = with_user_fields(&head, given).with(&["spec", "project"], project_name(given).into());
    let object = format!("{}/{namespace}/{name}", project_name(&wanted));
    if !call.workspace().is_enabled(namespace) && call.may(["applications", "create", &object]) {
        call.workspace().admit(&wanted)?;
    }
    if !call.may_on("create", &wanted) {
        return Err(denied());
    }
    let Some(existing) = call.workspace().application(&(namespace.into(), name.into()))? else {
        validate(&call, &wanted).await?;
        let created = call.workspace().cluster.save(&applications_path(namespace), None, &wanted).await?;
        call.workspace().applications.caught_up(&created).await;
        return Ok(created);
    };
    if !call.may_on("get", &existing) {
        return Err(denied());
    } else if with_user_fields(&existing, &wanted) == existing {
        return Ok(existing);
    }
    Code::InvalidArgument.unless(
        call.request.field("upsert").is_true(),
        "existing application spec is different, use upsert flag to force update",
    )?;
    let existing = call.named_application("update", namespace, name)?;
    // As in Argo CD, an upsert adds to labels and annotations, and takes none away.
    replace(&call, &existing, |current| {
        with_user_fields(
            current,
            &wanted.with(&["metadata"], current.field("metadata").merged(wanted.field("metadata"))),
        )
    })
    .await
}

/// Moving to another project is creating there.
async fn replace(call: &Call, existing: &Value, change: impl Fn(&Value) -> Value) -> Result<Value> {
    let wanted = change(existing);
    if project_name(&wanted) != project_name(existing) && !call.may_on("create", &wanted) {
        return Err(denied());
    }
    validate(call, &wanted).await?;
    save(call, existing, |current| Ok(change(current))).await
}

pub(crate) async fn update(call: Call) -> Result<Value> {
    let given = call.request.field("application");
    replace(&call, &call.named_application("update", given.namespace(), given.name())?, |current| {
        with_user_fields(current, given)
    })
    .await
}

pub(crate) async fn update_spec(call: Call) -> Result<Value> {
    let spec = call.request.given("spec").ok_or_else(|| Code::InvalidArgument.says("the request has no spec"))?;
    Ok(replace(&call, &call.application("update")?, |current| current.with(&["spec"], spec.clone()))
        .await?
        .field("spec")
        .clone())
}

pub(crate) async fn delete(call: Call) -> Result<Value> {
    let application = call.application("delete")?;
    let finalizer = match (call.request.field("cascade").as_bool(), call.text("propagationPolicy")) {
        (Some(false), _) => None,
        (_, "" | "foreground") => Some(RESOURCES_FINALIZER.to_owned()),
        (_, "background") => Some(format!("{RESOURCES_FINALIZER}/background")),
        (_, other) => return Err(Code::InvalidArgument.says(format!("`{other}` is not a propagation policy"))),
    };
    let saved = save(&call, &application, |current| Ok(with_cascade(current, finalizer.as_deref()))).await?;
    let path = format!("{}/{}", applications_path(saved.namespace()), saved.name());
    call.workspace().cluster.delete(&path, object! { "uid": saved.meta("uid") }, None).await?;
    Ok(empty())
}
