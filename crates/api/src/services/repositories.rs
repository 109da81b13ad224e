//! Repositories, each kept in a Secret.

use fairway_gitops::{Setup, Stored, url};
use fairway_manifest::{Value, object};

use super::{connection_state, delete_secret, empty, list_of, scoped, secret_metadata};
use crate::{
    bootstrap::edit_secret,
    call::Call,
    error::{Code, Result, denied},
};

/// The fields of a Repository that go into its Secret under the same names.
const STORED_FIELDS: &str = "name project type username password bearerToken sshPrivateKey tlsClientCertData tlsClientCertKey insecure proxy noProxy \
                             enableLfs githubAppID githubAppInstallationID githubAppEnterpriseBaseUrl \
                             githubAppPrivateKey gcpServiceAccountKey useAzureWorkloadIdentity";

/// Only what is listed here is ever shown.
pub(super) fn shown(stored: &Stored) -> Value {
    let kind = Some(stored.text("type")).filter(|kind| !kind.is_empty()).unwrap_or("git");
    object! {
        "repo": stored.text("url"), "type": kind, "name": stored.text("name"), "project": stored.text("project"),
        "username": stored.text("username"), "insecure": stored.text("insecure") == "true", "proxy": stored.text("proxy"),
    }
    .compact()
}

fn may(call: &Call, action: &str, stored: &Stored) -> bool {
    call.may(["repositories", action, &scoped(stored.text("project"), stored.text("url"))])
}

fn as_stored(repository: &Value) -> Stored {
    let given = repository.compact();
    let fields = STORED_FIELDS.split_whitespace().filter_map(|key| Some((key, given.get(key)?.to_text().into())));
    Stored { metadata: Value::Null, data: Value::object(fields).with(&["url"], repository.field("repo").clone()) }
}

async fn reach(call: &Call, stored: &Stored) -> Result<()> {
    Code::Unimplemented.unless(
        matches!(stored.text("type"), "" | "git"),
        format!("a repository of type {} is not supported by Fairway yet", stored.text("type")),
    )?;
    let (workspace, refuse) = (call.workspace(), |error: fairway_source::Error| Code::InvalidArgument.says(error));
    workspace
        .repositories
        .open(workspace.access_with(stored.text("url"), &stored.data)?)
        .map_err(refuse)?
        .check()
        .await
        .map_err(refuse)
}

async fn with_state(call: &Call, stored: &Stored) -> Value {
    shown(stored)
        .with(&["connectionState"], connection_state(&reach(call, stored).await.map_err(|error| error.message)))
}

fn with_url(call: &Call, wanted: &str) -> Result<Vec<Stored>> {
    Ok(call
        .workspace()
        .secrets_of("repository")?
        .into_iter()
        .filter(|stored| url::normalize(stored.text("url")) == url::normalize(wanted))
        .collect())
}

fn named(call: &Call, action: &str) -> Result<Stored> {
    let mut found = with_url(call, call.text("repo"))?;
    found.retain(|stored| ["", stored.text("project")].contains(&call.text("appProject")) && may(call, action, stored));
    Code::InvalidArgument.unless(found.len() <= 1, "several projects have this repository: name one")?;
    found.pop().ok_or_else(denied)
}

pub(crate) async fn list(call: Call) -> Result<Value> {
    let all = call.workspace().secrets_of("repository")?;
    Ok(list_of(
        futures::future::join_all(
            all.iter().filter(|stored| may(&call, "get", stored)).map(|stored| with_state(&call, stored)),
        )
        .await,
    ))
}

pub(crate) async fn get(call: Call) -> Result<Value> {
    Ok(with_state(&call, &named(&call, "get")?).await)
}

pub(crate) async fn validate(call: Call) -> Result<Value> {
    let wanted = as_stored(&call.request);
    if may(&call, "create", &wanted) { reach(&call, &wanted).await.map(|()| empty()) } else { Err(denied()) }
}

pub(crate) async fn create(call: Call) -> Result<Value> {
    write(&call, "create", call.request.field("upsert").is_true()).await
}

pub(crate) async fn update(call: Call) -> Result<Value> {
    write(&call, "update", true).await
}

async fn write(call: &Call, action: &str, may_replace: bool) -> Result<Value> {
    let wanted = as_stored(call.request.field("repo"));
    let (address, project) = (wanted.text("url"), wanted.text("project"));
    if !may(call, action, &wanted) {
        return Err(denied());
    }
    let existing = with_url(call, address)?.into_iter().find(|stored| stored.text("project") == project);
    if existing.as_ref().is_none_or(|stored| stored.data != wanted.data) {
        Code::InvalidArgument.unless(
            existing.is_none() || may_replace,
            "existing repository spec is different; use upsert flag to force update",
        )?;
        call.require([
            "repositories",
            if existing.is_some() { "update" } else { "create" },
            &scoped(project, address),
        ])?;
        reach(call, &wanted).await?;
        let metadata = secret_metadata("repository", existing.as_ref(), &scoped(project, &url::normalize(address)));
        edit_secret(call.workspace(), &metadata, |stored| Ok(fairway_merge::patch(&stored.data, &wanted.data))).await?;
    }
    Ok(shown(&wanted))
}

pub(crate) async fn delete(call: Call) -> Result<Value> {
    delete_secret(&call, &named(&call, "delete")?).await
}
