//! Local accounts and their tokens.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use fairway_delivery::Workspace;
use fairway_gitops::{Setup, Stored};
use fairway_manifest::{Value, json, object};
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use sha2::{Digest, Sha256};

use crate::{
    bootstrap::{SECRET, SIGNING_KEY},
    error::{Code, Result, internal},
};

pub(crate) const ISSUER: &str = "argocd";
/// In `argocd-secret`: a JSON map from the ids of logged-out tokens to when they expire anyway.
pub(crate) const LOGGED_OUT: &str = "fairway.loggedOut";

pub(crate) struct Account {
    pub(crate) name: String,
    pub(crate) is_enabled: bool,
    pub(crate) capabilities: Vec<String>,
    secret: Stored,
}

/// Who a valid token belongs to.
#[derive(Clone)]
pub(crate) struct Session {
    /// An account's name, or `proj:PROJECT:ROLE`.
    pub(crate) subject: String,
    pub(crate) claims: Value,
}

pub(crate) fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

/// JSON that is kept under a key of a Secret.
pub(crate) fn stored_json(stored: &Stored, key: &str) -> Value {
    json::parse(stored.text(key).as_bytes()).unwrap_or_default()
}

pub(crate) fn accounts(workspace: &Workspace) -> Result<Vec<Account>> {
    let (settings, secret) = (workspace.config("argocd-cm")?, workspace.secret(SECRET)?.unwrap_or_default());
    let named = settings
        .entries()
        .iter()
        .filter_map(|entry| entry.key.strip_prefix("accounts."))
        .filter(|name| !name.contains(['.', ':']) && *name != "admin");
    let account = |name: &str| {
        let listed = settings
            .field(&format!("accounts.{name}"))
            .text()
            .split(',')
            .map(str::trim)
            .filter(|word| !word.is_empty());
        let mut capabilities: Vec<String> =
            (name == "admin").then_some("login").into_iter().chain(listed).map(str::to_owned).collect();
        capabilities.dedup();
        // Only a plain yes keeps it on, so that a slip in turning it off does not leave it on.
        let is_enabled =
            settings.get(&key_of(name, "enabled")).is_none_or(|given| given.text().trim().eq_ignore_ascii_case("true"));
        Account { name: name.to_owned(), is_enabled, capabilities, secret: secret.clone() }
    };
    Ok(["admin"].into_iter().chain(named).map(account).collect())
}

pub(crate) fn account(workspace: &Workspace, name: &str) -> Result<Option<Account>> {
    Ok(accounts(workspace)?.into_iter().find(|account| account.name == name))
}

/// The key under which something about an account is kept.
pub(crate) fn key_of(account: &str, what: &str) -> String {
    if account == "admin" && what != "tokens" { format!("admin.{what}") } else { format!("accounts.{account}.{what}") }
}

impl Account {
    pub(crate) fn can(&self, capability: &str) -> bool {
        self.is_enabled && self.capabilities.iter().any(|own| own == capability)
    }

    pub(crate) fn password_hash(&self) -> Option<&str> {
        Some(self.secret.text(&key_of(&self.name, "password"))).filter(|hash| !hash.is_empty())
    }

    /// A token carries this, and so ends with the password even within the same second.
    pub(crate) fn password_mark(&self) -> String {
        URL_SAFE_NO_PAD.encode(Sha256::digest(self.password_hash().unwrap_or_default())).chars().take(12).collect()
    }

    pub(crate) fn tokens(&self) -> Value {
        stored_json(&self.secret, &key_of(&self.name, "tokens"))
    }

    fn honours(&self, capability: &str, claims: &Value) -> bool {
        let changed = self
            .secret
            .text(&key_of(&self.name, "passwordMtime"))
            .parse::<jiff::Timestamp>()
            .map_or(0, |time| time.as_second());
        self.can(capability)
            && claims.field("iat").as_i64().is_some_and(|issued| issued >= changed)
            && claims.get("pwd").is_none_or(|mark| mark.text() == self.password_mark())
            && (capability == "login" || is_listed(&self.tokens(), claims))
    }
}

fn is_listed(records: &Value, claims: &Value) -> bool {
    records.items().iter().any(|record| record.given("id").is_some_and(|id| id == claims.field("jti")))
}

fn signing_key(workspace: &Workspace) -> Result<Value> {
    let key = workspace.secret(SECRET)?.unwrap_or_default().data.field(SIGNING_KEY).clone();
    Code::Unavailable.unless(!key.is_empty(), format!("{SECRET} has no {SIGNING_KEY}")).map(|()| key)
}

/// Signs a token. `record` has its `id`, `iat` and perhaps `exp`.
pub(crate) fn sign(
    workspace: &Workspace,
    subject: &str,
    record: &Value,
    password_mark: Option<String>,
) -> Result<String> {
    let claims = object! {
        "iss": ISSUER, "sub": subject, "jti": record.field("id"), "iat": record.field("iat"), "nbf": record.field("iat"),
        "exp": record.field("exp"), "pwd": password_mark,
    };
    jsonwebtoken::encode(
        &Header::default(),
        &claims.compact(),
        &EncodingKey::from_secret(signing_key(workspace)?.text().as_bytes()).map_err(internal)?,
    )
    .map_err(internal)
}

pub(crate) fn authenticate(workspace: &Workspace, token: &str) -> Result<Session> {
    Code::Unauthenticated.unless(!token.is_empty(), "no session information")?;
    let mut validation = Validation::new(Algorithm::HS256);
    validation.set_issuer(&[ISSUER]);
    validation.set_required_spec_claims(&["iss", "sub"]);
    validation.leeway = 0;
    let decoded = jsonwebtoken::decode::<serde_json::Value>(
        token,
        &DecodingKey::from_secret(signing_key(workspace)?.text().as_bytes()).map_err(internal)?,
        &validation,
    );
    let claims = decoded.map_err(|error| Code::Unauthenticated.says(format!("invalid session: {error}")))?.claims;
    let claims = json::parse(claims.to_string().as_bytes()).map_err(internal)?;
    let full = claims.field("sub").text();
    let (subject, is_valid) = match *full.split(':').collect::<Vec<&str>>().as_slice() {
        ["proj", project, name] => {
            let project = workspace.project(project)?.map(|project| project.0).unwrap_or_default();
            let role = project.at(&["spec", "roles"]).items().iter().find(|role| role.field("name").text() == name);
            (
                full,
                role.is_some_and(|role| {
                    [role.field("jwtTokens"), project.at(&["status", "jwtTokensByRole", name, "items"])]
                        .iter()
                        .any(|records| is_listed(records, &claims))
                }),
            )
        }
        [name, capability] => {
            (name, account(workspace, name)?.is_some_and(|account| account.honours(capability, &claims)))
        }
        _ => (full, false),
    };
    let has_logged_out = stored_json(&workspace.secret(SECRET)?.unwrap_or_default(), LOGGED_OUT)
        .get(claims.field("jti").text())
        .is_some();
    Code::Unauthenticated.unless(is_valid && !has_logged_out, "invalid session: it has ended; log in again")?;
    Ok(Session { subject: subject.to_owned(), claims: claims.clone() })
}
