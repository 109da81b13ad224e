//! Push webhooks. All that one can do is ask for a refresh.

use std::collections::HashSet;

use aws_lc_rs::{constant_time::verify_slices_are_equal, hmac};
use fairway_delivery::Workspace;
use fairway_gitops::{REFRESH_ANNOTATION, Setup, Stored, project_name, sources, url::normalize};
use fairway_manifest::{Value, json};
use fairway_server::{Response, read_body, text};
use http::{HeaderMap, StatusCode};
use hyper::body::Incoming;
use tokio::sync::Semaphore;

use crate::bootstrap::SECRET;

pub(crate) const PATH: &str = "/api/webhook";
const MAX_BYTES: usize = 25 << 20;
/// Anyone may send one, so only so many are in memory at a time.
static READS: Semaphore = Semaphore::const_new(4);
const PATIENCE: std::time::Duration = std::time::Duration::from_secs(10);

/// The header that tells a provider, its key in `argocd-secret`, the header with its proof, and whether that is a
/// signature. Gitea also sends GitHub's headers, so it comes first.
const PROVIDERS: [(&str, &str, &str, bool); 5] = [
    ("x-gogs-event", "webhook.gogs.secret", "x-gogs-signature", true),
    ("x-github-event", "webhook.github.secret", "x-hub-signature-256", true),
    ("x-gitlab-event", "webhook.gitlab.secret", "x-gitlab-token", false),
    ("x-hook-uuid", "webhook.bitbucket.uuid", "x-hook-uuid", false),
    ("x-event-key", "webhook.bitbucketserver.secret", "x-hub-signature", true),
];

type Refusal = (StatusCode, String);

pub(crate) async fn respond(workspace: &Workspace, headers: &HeaderMap, body: Incoming) -> Response {
    let late = (StatusCode::REQUEST_TIMEOUT, "the event did not come in time".to_owned());
    match tokio::time::timeout(PATIENCE, take(workspace, headers, body)).await.unwrap_or(Err(late)) {
        Ok(()) => text(StatusCode::OK, "ok"),
        Err((status, message)) => text(status, &message),
    }
}

async fn take(workspace: &Workspace, headers: &HeaderMap, body: Incoming) -> Result<(), Refusal> {
    let (refuse, unavailable) = (
        |message: &str| (StatusCode::BAD_REQUEST, message.to_owned()),
        |error: fairway_cluster::Error| (StatusCode::SERVICE_UNAVAILABLE, error.to_string()),
    );
    let provider = PROVIDERS.into_iter().find(|(header, ..)| headers.contains_key(*header));
    let (_, key, proof, is_signed) =
        provider.ok_or_else(|| refuse("this is no event of GitHub, GitLab, Gitea or Bitbucket"))?;
    let secret = secret(workspace, key).map_err(unavailable)?;
    let mut named = HashSet::new();
    {
        let _turn = READS.acquire().await;
        let (bytes, proof) =
            (read_body(body, MAX_BYTES).await?, headers.get(proof).map_or(&[][..], |value| value.as_bytes()));
        let is_proven = |secret: &str| {
            let signature = || {
                hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()), &bytes)
                    .as_ref()
                    .iter()
                    .map(|byte| format!("{byte:02x}"))
                    .collect()
            };
            let expected: String = if is_signed { signature() } else { secret.to_owned() };
            !secret.is_empty()
                && verify_slices_are_equal(expected.as_bytes(), proof.strip_prefix(b"sha256=").unwrap_or(proof)).is_ok()
        };
        if !secret.as_deref().is_none_or(is_proven) {
            return Err((StatusCode::UNAUTHORIZED, format!("the event does not match {key}")));
        }
        let event = json::parse(&bytes)
            .map_err(|_| refuse("the event is not JSON: set its content type to application/json"))?;
        ["repository", "project"].iter().for_each(|key| collect_addresses(event.field(key), &mut named));
    }
    // Those of one project share a clone, and a refresh of one moves them all.
    let mut asked = HashSet::new();
    for application in workspace.applications.values().map_err(unavailable)? {
        let own = sources::of(application.field("spec")).iter().map(|source| source.field("repoURL").text());
        let own: Vec<&str> =
            own.filter(|url| named.contains(&address(url)) && workspace.admit(&application).is_ok()).collect();
        let is_idle = application.given("operation").is_none() && application.meta("deletionTimestamp").is_null();
        let is_sound = application.at(&["status", "sync", "status"]).text() != "Unknown";
        let clones = own.into_iter().map(|url| (project_name(&application).to_owned(), url.to_owned()));
        if clones
            .filter(|clone| if is_idle && is_sound { asked.insert(clone.clone()) } else { !asked.contains(clone) })
            .count()
            > 0
        {
            let keys = ["metadata", "annotations", REFRESH_ANNOTATION];
            let ask = |current: &Value| {
                Ok(if current.at(&keys).is_null() { current.with(&keys, "normal".into()) } else { current.clone() })
            };
            workspace.update(&application, ask).await.map_err(unavailable)?;
        }
    }
    Ok(())
}

/// `$name:key` stands for a key of another Secret. If that is missing, the secret is empty and nothing matches it.
fn secret(workspace: &Workspace, key: &str) -> Result<Option<String>, fairway_cluster::Error> {
    let own: Stored = workspace.secret(SECRET)?.unwrap_or_default();
    let Some(reference) = own.text(key).strip_prefix('$') else {
        return Ok(Some(own.text(key).to_owned()).filter(|secret| !secret.is_empty()));
    };
    let (name, key) = reference.split_once(':').unwrap_or((SECRET, reference));
    Ok(Some(workspace.secret(name)?.unwrap_or_default().text(key).to_owned()))
}

fn collect_addresses(value: &Value, found: &mut HashSet<String>) {
    found.extend(value.as_str().filter(|text| text.contains(':') && found.len() < 1000).map(address));
    value
        .items()
        .iter()
        .chain(value.entries().iter().map(|entry| &entry.value))
        .for_each(|inner| collect_addresses(inner, found));
}

/// The host and the path, which are the same by whichever protocol.
fn address(url: &str) -> String {
    let url = normalize(url);
    let (authority, path) = url.rsplit("://").next().and_then(|rest| rest.split_once('/')).unwrap_or_default();
    format!("{}/{path}", authority.rsplit('@').next().and_then(|host| host.split(':').next()).unwrap_or_default())
}
