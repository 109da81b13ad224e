//! Runs git with one repository's credentials, and with nothing of our own environment.

use std::{fs, os::unix::fs::PermissionsExt};

use base64::{Engine, engine::general_purpose::STANDARD};
use fairway_gitops::url;
use fairway_manifest::Value;
use tempfile::TempDir;
use tokio::process::Command;

use crate::{Error, github::AppToken, process};

const UNBUILT: [&str; 3] = ["gcpServiceAccountKey", "useAzureWorkloadIdentity", "enableLfs"];

/// Everything that decides what a fetch may see. Two Applications share a clone only if all of it is equal.
#[derive(Clone, Default, PartialEq)]
pub struct Access {
    pub url: String,
    /// The data of a repository Secret.
    pub settings: Value,
    pub known_hosts: String,
    /// In PEM. If there are none, the system's are trusted.
    pub authorities: String,
}

pub(crate) struct Git {
    folder: TempDir,
    app_token: AppToken,
    environment: Vec<(String, String)>,
}

impl Git {
    /// Makes an empty bare repository.
    pub(crate) fn new(access: &Access) -> Result<Self, Error> {
        url::check(&access.url).map_err(Error)?;
        let setting = |key: &str| access.settings.field(key).text();
        if let Some(key) = UNBUILT.into_iter().find(|key| !matches!(setting(key), "" | "false")) {
            return Err(Error(format!("`{key}` in the repository's Secret is not supported by Fairway yet")));
        }
        let folder =
            tempfile::Builder::new().prefix("fairway-git-").permissions(fs::Permissions::from_mode(0o700)).tempdir()?;
        let write = |name: &str, text: &str| -> Result<String, Error> {
            let path = folder.path().join(name);
            fs::write(&path, format!("{}\n", text.trim().replace('\r', "")))?;
            fs::set_permissions(&path, fs::Permissions::from_mode(0o600))?;
            Ok(path.display().to_string())
        };
        ["objects", "refs"].into_iter().try_for_each(|name| fs::create_dir(folder.path().join(name)))?;
        write("HEAD", "ref: refs/heads/none")?;
        let is_insecure = setting("insecure") == "true";
        let mut config = vec![
            ("gc.auto", "0".to_owned()),
            ("maintenance.auto", "false".to_owned()),
            ("http.sslVerify", (!is_insecure).to_string()),
        ];
        config.extend(
            Some(setting("proxy"))
                .filter(|proxy| !proxy.is_empty())
                .map(|proxy| ("http.proxy", proxy.trim().to_owned())),
        );
        for (key, text) in [
            ("http.sslCAInfo", &*access.authorities),
            ("http.sslCert", setting("tlsClientCertData")),
            ("http.sslKey", setting("tlsClientCertKey")),
        ] {
            if !text.is_empty() {
                config.push((key, write(key, text)?));
            }
        }
        write("key", setting("sshPrivateKey"))?;
        write("known_hosts", &access.known_hosts)?;
        // Git runs this line with a shell. Nothing in it comes from a user.
        let ssh = format!(
            "ssh -F /dev/null -i key -o IdentitiesOnly=yes -o BatchMode=yes -o UserKnownHostsFile=known_hosts -o StrictHostKeyChecking={}",
            if is_insecure { "no" } else { "yes" }
        );
        let fixed = [
            ("GIT_DIR", "."),
            ("GIT_CONFIG_NOSYSTEM", "1"),
            ("GIT_TERMINAL_PROMPT", "0"),
            ("GIT_ALLOW_PROTOCOL", "https:http:ssh:git"),
            ("GIT_SSH_COMMAND", &ssh),
        ];
        let mut environment: Vec<(String, String)> = process::inherited().collect();
        let exceptions = Some(("no_proxy", setting("noProxy"))).filter(|_| !setting("proxy").is_empty());
        environment
            .extend(fixed.into_iter().chain(exceptions).map(|(name, value)| (name.to_owned(), value.to_owned())));
        environment.push(("GIT_CONFIG_COUNT".to_owned(), config.len().to_string()));
        for (index, (key, value)) in config.into_iter().enumerate() {
            environment.extend([
                (format!("GIT_CONFIG_KEY_{index}"), key.to_owned()),
                (format!("GIT_CONFIG_VALUE_{index}"), value),
            ]);
        }
        Ok(Self { folder, environment, app_token: AppToken::default() })
    }

    /// Runs a command that reaches the remote. Credentials go only there, so with them no redirect is followed.
    pub(crate) async fn ask(&self, access: &Access, arguments: &[&str]) -> Result<Vec<u8>, Error> {
        let setting = |key: &str| access.settings.field(key).text().trim_matches(['\r', '\n']);
        let basic = |user: &str, password: &str| {
            format!(
                "Basic {}",
                STANDARD.encode(format!("{}:{password}", if user.is_empty() { "x-access-token" } else { user }))
            )
        };
        let authorization = match (self.app_token.get(access).await?, setting("bearerToken"), setting("password")) {
            (Some(token), _, _) => Some(basic("", &token)),
            (None, "", "") => None,
            (None, "", password) => Some(basic(setting("username"), password)),
            (None, token, _) => Some(format!("Bearer {}", token.replace(char::is_control, ""))),
        };
        let mut command = self.command();
        if authorization.is_some() || !setting("tlsClientCertKey").is_empty() {
            command.args(["-c", "http.followRedirects=false"]);
        }
        if let Some(value) = authorization {
            command
                .arg("--config-env=http.extraHeader=AUTHORIZATION")
                .env("AUTHORIZATION", format!("Authorization: {value}"));
        }
        process::finish(process::start(command.args(arguments))?, "git", "").await
    }

    /// Runs a command on the clone.
    pub(crate) async fn run(&self, arguments: &[&str], input: &str) -> Result<Vec<u8>, Error> {
        process::finish(process::start(self.command().args(arguments))?, "git", input).await
    }

    fn command(&self) -> Command {
        let mut command = Command::new("git");
        command.current_dir(self.folder.path()).env_clear().envs(self.environment.iter().cloned());
        command
    }
}
