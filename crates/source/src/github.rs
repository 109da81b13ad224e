//! Logging in as a GitHub App: its key buys a token that lasts an hour.

use std::time::Duration;

use fairway_gitops::url;
use fairway_manifest::{Value, json, object};
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use reqwest::{Certificate, Client, Method, NoProxy, Proxy, redirect::Policy};
use tokio::{sync::Mutex, time::Instant};

use crate::{Access, Error};

const TOKEN_LIFETIME: Duration = Duration::from_secs(45 * 60);
const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_ANSWER_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(crate) struct AppToken(Mutex<Option<(Instant, String)>>);

impl AppToken {
    /// `None` if the repository is not reached through an App.
    pub(crate) async fn get(&self, access: &Access) -> Result<Option<String>, Error> {
        if access.settings.field("githubAppPrivateKey").is_empty() {
            return Ok(None);
        }
        let mut known = self.0.lock().await;
        if known.as_ref().is_none_or(|(at, _)| at.elapsed() > TOKEN_LIFETIME) {
            let failed = |error: Failure| {
                Error(format!("cannot log in as the GitHub App: {}", url::without_credentials(&error.to_string())))
            };
            *known = Some((Instant::now(), fetch(access).await.map_err(failed)?));
        }
        Ok(known.as_ref().map(|(_, token)| token.clone()))
    }
}

type Failure = Box<dyn std::error::Error + Send + Sync>;

async fn fetch(access: &Access) -> Result<String, Failure> {
    let setting = |key: &str| access.settings.field(key).text().trim();
    // GitHub takes at most ten minutes, and its clock may be behind ours.
    let now = jiff::Timestamp::now().as_second();
    let claims = object! { "iss": setting("githubAppID"), "iat": now - 60, "exp": now + 480 };
    let proof = jsonwebtoken::encode(
        &Header::new(Algorithm::RS256),
        &claims,
        &EncodingKey::from_rsa_pem(setting("githubAppPrivateKey").as_bytes())?,
    )?;
    let mut client = Client::builder().user_agent("fairway").timeout(TIMEOUT).redirect(Policy::none());
    client = client
        .tls_certs_merge(Certificate::from_pem_bundle(access.authorities.as_bytes())?)
        .tls_danger_accept_invalid_certs(setting("insecure") == "true");
    if !setting("proxy").is_empty() {
        client = client.proxy(Proxy::all(setting("proxy"))?.no_proxy(NoProxy::from_string(setting("noProxy"))));
    }
    let (client, base) = (
        client.build()?,
        Some(setting("githubAppEnterpriseBaseUrl")).filter(|base| !base.is_empty()).unwrap_or("https://api.github.com"),
    );
    let call = async |method: Method, path: String| -> Result<Value, Failure> {
        let request = client.request(method, format!("{}{path}", base.trim_end_matches('/'))).bearer_auth(&proof);
        let (mut answer, mut bytes) =
            (request.header("accept", "application/vnd.github+json").send().await?.error_for_status()?, Vec::new());
        while let Some(chunk) = answer.chunk().await?.filter(|_| bytes.len() < MAX_ANSWER_BYTES) {
            bytes.extend_from_slice(&chunk);
        }
        Ok(json::parse(&bytes)?)
    };
    let installation = match setting("githubAppInstallationID").parse::<i64>() {
        Ok(id @ 1..) => id,
        _ => {
            let normal = url::normalize(&access.url);
            let [name, owner]: [&str; 2] = normal
                .rsplit('/')
                .take(2)
                .collect::<Vec<&str>>()
                .try_into()
                .map_err(|_| "the URL names no repository")?;
            call(Method::GET, format!("/repos/{owner}/{name}/installation"))
                .await?
                .field("id")
                .as_i64()
                .ok_or("the App is not installed there")?
        }
    };
    let answer = call(Method::POST, format!("/app/installations/{installation}/access_tokens")).await?;
    Ok(answer.field("token").as_str().ok_or("the answer has no token")?.to_owned())
}
