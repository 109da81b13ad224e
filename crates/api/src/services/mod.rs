//! The handlers, a file for each kind of thing that they are about.

pub(crate) mod accounts;
pub(crate) mod applications;
pub(crate) mod clusters;
pub(crate) mod operations;
pub(crate) mod projects;
pub(crate) mod repositories;
pub(crate) mod session;
pub(crate) mod views;
pub(crate) mod watch;

use fairway_cluster::Method;
use fairway_gitops::{SECRET_TYPE, Stored};
use fairway_manifest::{Value, object};
use sha2::{Digest, Sha256};

use crate::{
    bootstrap::random_text,
    call::Call,
    error::{Code, Result},
    sessions,
};

fn empty() -> Value {
    Value::Object(Default::default())
}

/// Go writes an empty list as null.
fn list_of(items: Vec<Value>) -> Value {
    object! { "metadata": empty(), "items": (!items.is_empty()).then_some(items) }
}

/// A name goes into paths and into RBAC objects, so it is checked before either.
fn check_name(name: &str) -> Result<()> {
    let is_valid = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.'));
    Code::InvalidArgument
        .unless(is_valid, format!("`{name}` is not a valid name: use lower-case letters, digits, dashes and dots"))
}

/// `current` with the spec, labels, annotations and finalizers of `wanted`. Nothing else is the caller's to set.
fn with_user_fields(current: &Value, wanted: &Value) -> Value {
    let spec = current.with(&["spec"], wanted.given("spec").cloned().unwrap_or_else(empty));
    ["labels", "annotations", "finalizers"].into_iter().fold(spec, |object, key| match wanted.meta(key) {
        given if given.is_empty() => object.without(&["metadata", key]),
        given => object.with(&["metadata", key], given.clone()),
    })
}

/// What is kept of a new token: its id, and when it was issued and ends.
fn token_record(call: &Call) -> Result<Value> {
    let id = if call.text("id").is_empty() { random_text::<18>()? } else { call.text("id").to_owned() };
    let (issued, lifetime) = (sessions::now(), call.request.field("expiresIn").as_i64().filter(|seconds| *seconds > 0));
    Ok(object! { "id": id, "iat": issued, "exp": lifetime.map(|seconds| issued.saturating_add(seconds)) }.compact())
}

/// The RBAC object of a repository or a cluster.
fn scoped(project: &str, url: &str) -> String {
    if project.is_empty() { url.to_owned() } else { format!("{project}/{url}") }
}

/// The metadata of the Secret for a repository or a cluster.
fn secret_metadata(kind: &str, existing: Option<&Stored>, identity: &str) -> Value {
    let digest: String = Sha256::digest(identity).iter().take(8).map(|byte| format!("{byte:02x}")).collect();
    let name = existing
        .and_then(|stored| stored.metadata.given("name"))
        .cloned()
        .unwrap_or_else(|| format!("{kind}-{digest}").into());
    object! { "name": name, "labels": Value::object([(SECRET_TYPE, kind.into())]) }
}

async fn delete_secret(call: &Call, stored: &Stored) -> Result<Value> {
    let (workspace, name) = (call.workspace(), stored.metadata.field("name").text());
    workspace
        .cluster
        .write(Method::DELETE, &format!("/api/v1/namespaces/{}/secrets/{name}", workspace.options.namespace), &empty())
        .await?;
    workspace.secrets.until(|all| all.keys().all(|(_, other)| other != name)).await;
    Ok(empty())
}

/// A ConnectionState.
fn connection_state<T, E: ToString>(outcome: &std::result::Result<T, E>) -> Value {
    let (status, message) =
        outcome.as_ref().map_or_else(|error| ("Failed", error.to_string()), |_| ("Successful", String::new()));
    object! { "status": status, "message": message, "attemptedAt": fairway_cluster::now() }
}
