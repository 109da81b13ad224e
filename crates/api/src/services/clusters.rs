//! Destination clusters, each kept in a Secret.

use std::time::Duration;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use fairway_cluster::Method;
use fairway_gitops::{SECRET_TYPE, Setup, Stored};
use fairway_manifest::{Value, json, object};

use super::{check_name, connection_state, delete_secret, empty, list_of, scoped, secret_metadata};
use crate::{
    bootstrap::edit_secret,
    call::Call,
    error::{Code, Result, denied},
    sessions::stored_json,
};

const TOKEN_POLLS: usize = 100;
const FIELDS: [&str; 7] = ["name", "namespaces", "config", "clusterResources", "project", "labels", "annotations"];

/// Of the connection's settings only `insecure` is shown.
pub(super) fn shown(stored: &Stored) -> Value {
    let tls = object! { "insecure": stored_json(stored, "config").at(&["tlsClientConfig", "insecure"]).is_true() };
    let annotations =
        stored.metadata.field("annotations").without(&["kubectl.kubernetes.io/last-applied-configuration"]);
    object! {
        "server": stored.destination().server, "name": stored.text("name"), "project": stored.text("project"), "config": object! { "tlsClientConfig": tls },
        "namespaces": Value::array(stored.text("namespaces").split(',').map(str::trim).filter(|name| !name.is_empty())),
        "clusterResources": stored.text("clusterResources") == "true", "labels": stored.metadata.field("labels").without(&[SECRET_TYPE]), "annotations": annotations,
    }
    .compact()
}

fn may(call: &Call, action: &str, stored: &Stored) -> bool {
    call.may(["clusters", action, &scoped(stored.text("project"), &stored.destination().server)])
}

async fn with_state(call: &Call, stored: &Stored) -> Value {
    let version = call.workspace().server_version(stored).await;
    let state = object! { "connectionState": connection_state(&version), "serverVersion": version.ok() }.compact();
    let is_there = |application: &&Value| {
        call.workspace().is_enabled(application.namespace())
            && stored.is_named_by(application.at(&["spec", "destination"]))
    };
    let count = call.workspace().applications.read(|all| all.values().filter(is_there).count()).ok();
    shown(stored).merged(&state).with(&["info"], state.with(&["applicationsCount"], count.into()))
}

fn is_asked_for(request: &Value, stored: &Stored) -> bool {
    let (id, own) = (request.at(&["id", "value"]).text(), stored.destination());
    let by_id = if request.at(&["id", "type"]).text().starts_with("name") { &own.name } else { &own.server };
    // The CLI gives what the user typed as both the server and the name.
    let typed = [request.field("server").text().trim_end_matches('/'), request.field("name").text()];
    if id.is_empty() {
        typed == ["", ""] || typed[0] == own.server || (!own.name.is_empty() && typed[1] == own.name)
    } else {
        by_id == id
    }
}

fn named(call: &Call, action: &str, request: &Value) -> Result<Stored> {
    let is_named = [request.at(&["id", "value"]), request.field("server"), request.field("name")]
        .iter()
        .any(|given| !given.is_empty());
    call.workspace()
        .clusters()?
        .into_iter()
        .find(|stored| is_named && is_asked_for(request, stored) && may(call, action, stored))
        .ok_or_else(denied)
}

pub(crate) async fn list(call: Call) -> Result<Value> {
    let all = call.workspace().clusters()?;
    let visible = all.iter().filter(|stored| is_asked_for(&call.request, stored) && may(&call, "get", stored));
    Ok(list_of(futures::future::join_all(visible.map(|stored| with_state(&call, stored))).await))
}

pub(crate) async fn get(call: Call) -> Result<Value> {
    Ok(with_state(&call, &named(&call, "get", &call.request)?).await)
}

pub(crate) async fn create(call: Call) -> Result<Value> {
    let given = call.request.field("cluster");
    let server = given.field("server").text().trim_end_matches('/');
    call.require(["clusters", "create", &scoped(given.field("project").text(), server)])?;
    let existing = call.workspace().clusters()?.into_iter().find(|stored| stored.destination().server == server);
    if let Some(existing) = &existing {
        call.require(["clusters", "update", &scoped(existing.text("project"), server)])?;
        let is_new = existing.metadata.is_null() || call.request.field("upsert").is_true();
        Code::InvalidArgument.unless(is_new, "this cluster is already registered; use upsert flag to force update")?;
    }
    write(&call, existing.as_ref(), &given.with(&["server"], server.into())).await
}

pub(crate) async fn update(call: Call) -> Result<Value> {
    let given = call.request.field("cluster");
    let existing = named(&call, "update", &call.request.with(&["server"], given.field("server").clone()))?;
    let listed: Vec<&str> = call.request.field("updatedFields").texts().collect();
    // A caller that read the cluster was shown no credentials, and must not wipe them by writing it back.
    let is_updated = |key: &&str| {
        if listed.is_empty() {
            *key != "config" || given.field(key) != shown(&existing).field(key)
        } else {
            listed.contains(key)
        }
    };
    let whole = shown(&existing).with(&["config"], stored_json(&existing, "config"));
    let wanted = FIELDS
        .into_iter()
        .filter(is_updated)
        .fold(whole, |cluster, key| cluster.with(&[key], given.field(key).clone()));
    if wanted.field("project").text() != existing.text("project") {
        call.require(["clusters", "create", &scoped(wanted.field("project").text(), wanted.field("server").text())])?;
    }
    write(&call, Some(&existing), &wanted).await
}

async fn write(call: &Call, existing: Option<&Stored>, cluster: &Value) -> Result<Value> {
    let (server, config, workspace) = (cluster.field("server").text(), cluster.field("config"), call.workspace());
    // A credential program runs here, with our rights. Only one who may add any cluster at all may name one.
    if config.given("execProviderConfig").or(config.given("awsAuthConfig")).is_some() {
        call.require(["clusters", "create", "*"])?;
    }
    let data = object! {
        "server": server, "name": cluster.given("name").filter(|name| !name.is_empty()).unwrap_or(cluster.field("server")), "project": cluster.field("project"),
        "namespaces": cluster.field("namespaces").texts().collect::<Vec<&str>>().join(","),
        "clusterResources": cluster.field("clusterResources").is_true().then_some("true"), "config": config.compact().to_string(),
    };
    let wanted = Stored {
        metadata: object! { "labels": cluster.field("labels"), "annotations": cluster.field("annotations") }.compact(),
        data: data.compact(),
    };
    let is_taken = workspace
        .clusters()?
        .iter()
        .any(|other| other.text("name") == wanted.text("name") && other.destination().server != server);
    Code::InvalidArgument.unless(!is_taken, "another cluster has this name")?;
    workspace.server_version(&wanted).await.map_err(|error| Code::InvalidArgument.says(error))?;
    let before = existing.map(shown).unwrap_or_default();
    let marks = ["labels", "annotations"].map(|key| (key, fairway_merge::patch(before.field(key), cluster.field(key))));
    let metadata = Value::object(marks).merged(&secret_metadata("cluster", existing, server));
    // The server is always set, so that a change of labels alone is written too.
    edit_secret(workspace, &metadata, |stored| {
        Ok(fairway_merge::patch(&stored.data, &wanted.data).with(&["server"], server.into()))
    })
    .await?;
    Ok(shown(&wanted))
}

pub(crate) async fn delete(call: Call) -> Result<Value> {
    let stored = named(&call, "delete", &call.request)?;
    Code::InvalidArgument.unless(
        !stored.metadata.is_null(),
        "in-cluster cannot be removed: set cluster.inClusterEnabled to \"false\" in argocd-cm",
    )?;
    delete_secret(&call, &stored).await
}

/// Replaces the ServiceAccount token that `cluster add` made. The old one is deleted once the new one is stored.
pub(crate) async fn rotate_token(call: Call) -> Result<Value> {
    let stored = named(&call, "update", &call.request)?;
    let config = stored_json(&stored, "config");
    let payload =
        config.field("bearerToken").text().split('.').nth(1).and_then(|part| URL_SAFE_NO_PAD.decode(part).ok());
    let claims = payload.and_then(|bytes| json::parse(&bytes).ok()).unwrap_or_default();
    let [namespace, old, account] = ["namespace", "secret.name", "service-account.name"]
        .map(|key| claims.field(&format!("kubernetes.io/serviceaccount/{key}")).text());
    let has_secret = [namespace, old, account].into_iter().all(|name| check_name(name).is_ok());
    Code::InvalidArgument.unless(has_secret, "the cluster is not reached by a token from a ServiceAccount's Secret")?;

    let (remote, secrets) =
        (call.workspace().connect(&stored).await?, format!("/api/v1/namespaces/{namespace}/secrets"));
    let metadata = object! { "generateName": format!("{account}-token-"), "annotations": object! { "kubernetes.io/service-account.name": account } };
    let mut fresh = remote
        .save(&secrets, None, &object! { "metadata": metadata, "type": "kubernetes.io/service-account-token" })
        .await?;
    for _ in 0..TOKEN_POLLS {
        if let Some(token) = Stored::read(&fresh).data.given("token") {
            write(
                &call,
                Some(&stored),
                &shown(&stored).with(&["config"], config.with(&["bearerToken"], token.clone())),
            )
            .await?;
            remote.write(Method::DELETE, &format!("{secrets}/{old}"), &empty()).await?;
            return Ok(empty());
        }
        tokio::time::sleep(Duration::from_millis(200)).await;
        fresh = remote.get(&format!("{secrets}/{}", fresh.name())).await?;
    }
    Err(Code::Unavailable.says("the cluster did not issue a new token"))
}
