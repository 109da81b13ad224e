//! Skipping the preflight for one sync, which only an administrator may ask for.
//!
//! Whoever writes in the control namespace is one. A tenant can write the `operation` of its own Application, so there
//! the request counts only with a grant that the API has signed.

use std::sync::PoisonError;

use aws_lc_rs::hmac;
use base64::{Engine, engine::general_purpose::STANDARD};
use fairway_cluster::Event;
use fairway_manifest::{Value, object};
use jiff::Timestamp;

use crate::Workspace;

const REQUEST: &str = "preflight";
const GRANT: &str = "preflight-grant";
const GRANT_SECONDS: i64 = 300;

pub fn asks_to_skip(operation: &Value) -> bool {
    info(operation, REQUEST) == "skip"
}

fn info<'a>(operation: &'a Value, name: &str) -> &'a str {
    let entry = operation.field("info").items().iter().rfind(|entry| entry.field("name").text() == name);
    entry.map_or("", |entry| entry.field("value").text())
}

impl Workspace {
    /// The operation, with leave to skip the preflight.
    pub fn grant_skip(&self, application: &Value, operation: &Value) -> Value {
        let until = (Timestamp::now().as_second() + GRANT_SECONDS).to_string();
        let signature = self.grant_key().map(|key| hmac::sign(&key, &claim(application, operation, &until)));
        let grant = signature
            .map(|signature| object! { "name": GRANT, "value": format!("{until}.{}", STANDARD.encode(signature)) });
        operation.with(&["info"], Value::array(operation.field("info").items().iter().cloned().chain(grant)))
    }

    /// Whether this attempt skips it. That is logged. A grant serves one attempt.
    pub(crate) fn skips_preflight(&self, application: &Value, operation: &Value) -> Result<bool, String> {
        if !asks_to_skip(operation) {
            return Ok(false);
        }
        if application.namespace() != self.options.namespace {
            let (until, signature) = info(operation, GRANT).split_once('.').unwrap_or_default();
            let (claim, signature) =
                (claim(application, operation, until), STANDARD.decode(signature).unwrap_or_default());
            if self.grant_key().is_none_or(|key| hmac::verify(&key, &claim, &signature).is_err()) {
                return Err(
                    "only an administrator may skip the preflight, with `argocd app sync --info preflight=skip`"
                        .to_owned(),
                );
            }
            // The status shows the grant to the tenant, who could write it back.
            let (mut used, now) =
                (self.used_grants.lock().unwrap_or_else(PoisonError::into_inner), Timestamp::now().as_second());
            used.retain(|_, until| *until >= now);
            let until = until.parse().unwrap_or(0);
            if until < now || used.insert(signature, until).is_some() {
                return Ok(false);
            }
        }
        let who = operation.at(&["initiatedBy", "username"]).as_str().unwrap_or("a user of the control namespace");
        let message = format!("{who} skipped the preflight of this sync");
        tracing::warn!(application = %format_args!("{}/{}", application.namespace(), application.name()), ?message);
        let (regarding, related) = (application.reference(), Value::Null);
        self.events.record(Event {
            regarding,
            related,
            reason: "PreflightSkipped",
            action: "",
            is_warning: true,
            message,
        });
        Ok(true)
    }

    fn grant_key(&self) -> Option<hmac::Key> {
        let secret = self.secret("argocd-secret").ok()??;
        let key = Some(secret.text("server.secretkey")).filter(|key| !key.is_empty())?;
        Some(hmac::Key::new(hmac::HMAC_SHA256, key.as_bytes()))
    }
}

/// A grant holds for one request, and ends with any change of the spec.
fn claim(application: &Value, operation: &Value, until: &str) -> Vec<u8> {
    let asked = operation.without(&["info"]);
    Value::array([
        GRANT.into(),
        application.meta("uid").clone(),
        application.field("spec").clone(),
        asked,
        until.into(),
    ])
    .to_string()
    .into()
}
