//! What is open to all: the version, the settings, and logging in and out.

use fairway_gitops::Setup;
use fairway_manifest::{Value, object};

use super::empty;
use crate::{
    bootstrap::{edit_own_secret, random_text},
    call::Call,
    error::{Code, Result},
    sessions::{self, ISSUER, LOGGED_OUT, stored_json},
};

const SESSION_SECONDS: i64 = 24 * 3600;

pub(crate) async fn version(_: Call) -> Result<Value> {
    Ok(object! { "Version": concat!("v", env!("CARGO_PKG_VERSION"), "+fairway") })
}

pub(crate) async fn settings(call: Call) -> Result<Value> {
    let (workspace, data) = (call.workspace(), call.workspace().config("argocd-cm")?);
    let open = object! { "url": data.field("url"), "appLabelKey": "app.kubernetes.io/instance", "trackingMethod": "annotation" };
    let private = object! { "controllerNamespace": workspace.options.namespace.as_str(), "installationID": data.field("installationID"), "appsInAnyNamespaceEnabled": true };
    Ok(if call.session.is_some() { open.merged(&private) } else { open }.compact())
}

pub(crate) async fn log_in(call: Call) -> Result<Value> {
    let name = call.text("username");
    let account = sessions::account(call.workspace(), name)?.filter(|account| account.can("login"));
    let fits = call
        .api
        .throttle
        .verify(name, call.text("password"), account.as_ref().and_then(|account| account.password_hash()))
        .await?;
    let account = account.filter(|_| fits).ok_or_else(|| Code::Unauthenticated.says("Invalid username or password"))?;
    let record =
        object! { "id": random_text::<18>()?, "iat": sessions::now(), "exp": sessions::now() + SESSION_SECONDS };
    Ok(
        object! { "token": sessions::sign(call.workspace(), &format!("{name}:login"), &record, Some(account.password_mark()))? },
    )
}

/// Ends a login. An API key is ended by deleting it.
pub(crate) async fn log_out(call: Call) -> Result<Value> {
    let Some(claims) = call
        .session
        .as_ref()
        .map(|session| &session.claims)
        .filter(|claims| claims.field("sub").text().ends_with(":login"))
    else {
        return Ok(empty());
    };
    edit_own_secret(call.workspace(), |stored| {
        let all = stored_json(stored, LOGGED_OUT).with(&[claims.field("jti").text()], claims.field("exp").clone());
        let unexpired =
            all.entries().iter().filter(|entry| entry.value.as_i64().is_none_or(|expiry| expiry >= sessions::now()));
        Ok(Value::object([(
            LOGGED_OUT,
            Value::object(unexpired.map(|entry| (entry.key.clone(), entry.value.clone()))),
        )]))
    })
    .await?;
    Ok(empty())
}

pub(crate) async fn user_info(call: Call) -> Result<Value> {
    Ok(call.session.as_ref().map_or_else(
        empty,
        |session| object! { "loggedIn": true, "username": session.subject.as_str(), "iss": ISSUER },
    ))
}
