//! AppProjects, and the tokens of their roles.

use fairway_cluster::Method;
use fairway_delivery::projects_path;
use fairway_gitops::{Project, Setup};
use fairway_manifest::{Value, object};
use fairway_rbac::Rules;

use super::{check_name, clusters, empty, list_of, repositories, token_record, with_user_fields};
use crate::{
    call::Call,
    error::{Code, Result},
    sessions,
};

fn named(call: &Call, action: &str, name: &str) -> Result<Value> {
    call.require(["projects", action, name])?;
    Ok(call
        .workspace()
        .project(name)?
        .ok_or_else(|| Code::NotFound.says(format!("appprojects.argoproj.io \"{name}\" not found")))?
        .0)
}

async fn save(call: &Call, existing: Option<&Value>, project: &Value) -> Result<Value> {
    let workspace = call.workspace();
    Rules::default().add_project(project).map_err(|cause| Code::InvalidArgument.says(cause))?;
    let path = projects_path(&workspace.options.namespace);
    let saved = match existing {
        Some(_) => workspace.cluster.write(Method::PUT, &format!("{path}/{}", project.name()), project).await?,
        None => workspace.cluster.save(&path, None, project).await?,
    };
    workspace.projects.caught_up(&saved).await;
    Ok(saved)
}

pub(crate) async fn list(call: Call) -> Result<Value> {
    Ok(list_of(
        call.workspace().projects.read(|all| {
            all.values().filter(|project| call.may(["projects", "get", project.name()])).cloned().collect()
        })?,
    ))
}

pub(crate) async fn get(call: Call) -> Result<Value> {
    named(&call, "get", call.text("name"))
}

pub(crate) async fn details(call: Call) -> Result<Value> {
    let (project, workspace) = (named(&call, "get", call.text("name"))?, call.workspace());
    let own = |kind: &str| {
        workspace.secrets_of(kind).map(|all| all.into_iter().filter(|stored| stored.text("project") == project.name()))
    };
    let (repositories, clusters) = (
        own("repository")?.map(|stored| repositories::shown(&stored)),
        own("cluster")?.map(|stored| clusters::shown(&stored)),
    );
    Ok(object! { "project": &project, "repositories": Value::array(repositories), "clusters": Value::array(clusters) })
}

pub(crate) async fn create(call: Call) -> Result<Value> {
    let given = call.request.field("project");
    check_name(given.name()).and_then(|()| call.require(["projects", "create", given.name()]))?;
    match call.workspace().project(given.name())? {
        Some(Project(existing)) if existing.field("spec") == given.field("spec") => Ok(existing),
        Some(_) if call.request.field("upsert").is_true() => update(call).await,
        Some(_) => {
            Err(Code::InvalidArgument.says("existing project spec is different, use upsert flag to force update"))
        }
        None => {
            let head = object! { "apiVersion": "argoproj.io/v1alpha1", "kind": "AppProject", "metadata": object! { "name": given.name() } };
            save(&call, None, &with_user_fields(&head, given)).await
        }
    }
}

/// Widening where a project may deliver from or to needs the right to those repositories and clusters too.
pub(crate) async fn update(call: Call) -> Result<Value> {
    let given = call.request.field("project");
    let existing = named(&call, "update", given.name())?;
    let is_current = [&Value::Null, existing.meta("resourceVersion")].contains(&given.meta("resourceVersion"));
    Code::Aborted.unless(is_current, "the project has changed since it was read: try again")?;
    let changed = |key: &str| {
        let (old, new) = (existing.at(&["spec", key]).items(), given.at(&["spec", key]).items());
        old.iter().chain(new).filter(move |entry| old.contains(entry) != new.contains(entry))
    };
    changed("sourceRepos").try_for_each(|url| call.require(["repositories", "update", url.text()]))?;
    let lists = [
        "clusterResourceWhitelist",
        "clusterResourceBlacklist",
        "namespaceResourceWhitelist",
        "namespaceResourceBlacklist",
        "permitOnlyProjectScopedClusters",
    ];
    let has_new_kinds = lists.into_iter().any(|key| existing.at(&["spec", key]) != given.at(&["spec", key]));
    let mut destinations =
        changed("destinations").chain(given.at(&["spec", "destinations"]).items().iter().filter(|_| has_new_kinds));
    destinations.try_for_each(|entry| {
        call.require(["clusters", "update", entry.given("server").unwrap_or(entry.field("name")).text()])
    })?;
    let project = with_user_fields(&existing, given);
    // A role that is removed takes its tokens with it, so that they do not come back with its name.
    let has_role =
        |name: &str| project.at(&["spec", "roles"]).items().iter().any(|role| role.field("name").text() == name);
    let gone = existing.at(&["status", "jwtTokensByRole"]).entries().iter().filter(|entry| !has_role(&entry.key));
    save(
        &call,
        Some(&existing),
        &gone.fold(project.clone(), |project, entry| project.without(&["status", "jwtTokensByRole", &entry.key])),
    )
    .await
}

pub(crate) async fn delete(call: Call) -> Result<Value> {
    let (project, workspace) = (Project(named(&call, "delete", call.text("name"))?), call.workspace());
    Code::InvalidArgument.unless(project.name() != "default", "name 'default' is reserved and cannot be deleted")?;
    Code::InvalidArgument.unless(!workspace.is_in_use(&project)?, "project is referenced by applications")?;
    workspace
        .cluster
        .write(Method::DELETE, &format!("{}/{}", projects_path(&workspace.options.namespace), project.name()), &empty())
        .await?;
    workspace
        .projects
        .until(|all| {
            all.values().all(|other| other.name() != project.name() || !other.meta("deletionTimestamp").is_null())
        })
        .await;
    Ok(empty())
}

/// Argo CD lists a role's tokens in both the spec and the status.
async fn edit_tokens(call: &Call, change: impl Fn(Vec<Value>) -> Result<Vec<Value>>) -> Result<()> {
    let (existing, name) = (named(call, "update", call.text("project"))?, call.text("role"));
    let (roles, in_status) = (existing.at(&["spec", "roles"]).items(), ["status", "jwtTokensByRole", name, "items"]);
    let role = roles
        .iter()
        .find(|role| role.field("name").text() == name)
        .ok_or_else(|| Code::NotFound.says(format!("the project has no role '{name}'")))?;
    let listed = role.field("jwtTokens").items();
    let tokens = Value::from(change(
        listed
            .iter()
            .chain(existing.at(&in_status).items().iter().filter(|token| !listed.contains(token)))
            .cloned()
            .collect(),
    )?);
    let roles = Value::array(
        roles.iter().map(|each| if each == role { each.with(&["jwtTokens"], tokens.clone()) } else { each.clone() }),
    );
    save(call, Some(&existing), &existing.with(&["spec", "roles"], roles).with(&in_status, tokens)).await.map(drop)
}

pub(crate) async fn create_token(call: Call) -> Result<Value> {
    let record = token_record(&call)?;
    edit_tokens(&call, |tokens| {
        Code::AlreadyExists.unless(
            tokens.iter().all(|token| token.field("id") != record.field("id")),
            "the role already has a token with this id",
        )?;
        Ok([tokens, vec![record.clone()]].concat())
    })
    .await?;
    Ok(
        object! { "token": sessions::sign(call.workspace(), &format!("proj:{}:{}", call.text("project"), call.text("role")), &record, None)? },
    )
}

pub(crate) async fn delete_token(call: Call) -> Result<Value> {
    let key = if call.text("id").is_empty() { "iat" } else { "id" };
    edit_tokens(&call, |tokens| {
        let (meant, others): (Vec<Value>, Vec<Value>) =
            tokens.into_iter().partition(|token| token.field(key) == call.request.field(key));
        Code::NotFound.unless(!meant.is_empty(), "the role has no such token").map(|()| others)
    })
    .await?;
    Ok(empty())
}
