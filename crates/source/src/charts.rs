//! Charts in a chart repository or an OCI registry. Helm fetches them, and resolves their ranges.

use std::{fs, sync::Arc};

use base64::{Engine, engine::general_purpose::STANDARD};
use fairway_manifest::{Text, Value, object};
use tokio::{sync::Mutex, time::Instant};

use crate::{Access, Error, Snapshot, job::Job, snapshot::Store};

const HOME: &str = "helm";

/// One chart at one version or range, shared by all Applications that ask for it with the same credentials.
pub struct Chart {
    pub(crate) access: Access,
    pub(crate) name: Text,
    pub(crate) version: Text,
    pub(crate) pulled: Mutex<Option<(Instant, Result<Snapshot, Error>)>>,
}

/// Helm's settings in a job, with the credentials of each repository. They are in no argument.
pub(crate) struct Home<'a> {
    job: &'a Job,
    flags: Vec<String>,
    /// What a registry needs besides.
    registry_flags: Vec<String>,
}

impl Chart {
    /// An exact version is pulled once, and a range as of `fresh_since` or later.
    pub(crate) async fn snapshot(&self, fresh_since: Instant) -> Result<Snapshot, Error> {
        let mut known = self.pulled.lock().await;
        let is_exact =
            |snapshot: &Snapshot| snapshot.revision.trim_start_matches('v') == self.version.trim_start_matches('v');
        match &*known {
            Some((at, pulled)) if *at >= fresh_since || pulled.as_ref().is_ok_and(is_exact) => pulled.clone(),
            _ => known.insert((Instant::now(), self.pull().await)).1.clone(),
        }
    }

    async fn pull(&self) -> Result<Snapshot, Error> {
        let (job, url) = (Arc::new(Job::new()?), self.access.url.trim_end_matches('/'));
        let home = Home::write(&job, [(url, self.access.clone())].into_iter())?;
        let reference = match registry(url) {
            Some(path) => format!("oci://{path}/{}", self.name),
            None => {
                home.run(&["repo", "update", "--fail-on-repo-update-fail"], "", "").await?;
                format!("repository-0/{}", self.name)
            }
        };
        let version = format!("--version={}", if self.version == "HEAD" { "" } else { &self.version });
        home.run(&["pull", "--untar", "--untardir=chart", &version, &reference], "", "").await?;
        home.remove()?;
        let is_chart = |path: &std::path::PathBuf| path.join("Chart.yaml").is_file();
        let root = fs::read_dir(job.path("chart"))?.flatten().map(|entry| entry.path()).find(is_chart);
        let root = root.ok_or_else(|| Error(format!("{} is no chart", self.name)))?;
        let snapshot = Snapshot {
            store: Store::Folder(root.as_path().into(), Some(job.clone())),
            ..Snapshot::of_folder(&root, "")?
        };
        let description =
            fairway_manifest::read(&snapshot.text("Chart.yaml").await?.unwrap_or_default()).unwrap_or_default().pop();
        Ok(Snapshot {
            revision: description.map(|one| one.value.field("version").to_text()).unwrap_or_default(),
            ..snapshot
        })
    }
}

/// The host and the path, if it is a registry. Argo CD writes one with no scheme.
fn registry(url: &str) -> Option<&str> {
    url.strip_prefix("oci://")
        .or((!url.contains("://") && !url.starts_with('@') && !url.starts_with("alias:")).then_some(url))
}

impl<'a> Home<'a> {
    pub(crate) fn write<'b>(
        job: &'a Job,
        repositories: impl Iterator<Item = (&'b str, Access)>,
    ) -> Result<Self, Error> {
        let (mut listed, mut logins, mut registry_flags) = (Vec::new(), Vec::new(), Vec::new());
        for (position, (written, access)) in repositories.enumerate() {
            let setting = |key: &str| access.settings.field(key).text().trim_matches(['\r', '\n']);
            let file = |name: &str, text: &str| {
                (!text.is_empty()).then(|| job.write(&format!("{HOME}/{position}-{name}"), text)).transpose()
            };
            let [authorities, certificate, key] = [
                ("ca", &*access.authorities),
                ("crt", setting("tlsClientCertData")),
                ("key", setting("tlsClientCertKey")),
            ];
            let [authorities, certificate, key] = [authorities, certificate, key].map(|(name, text)| file(name, text));
            let is_insecure = setting("insecure") == "true";
            if let Some(path) = registry(written) {
                let login =
                    object! { "auth": STANDARD.encode(format!("{}:{}", setting("username"), setting("password"))) };
                logins.extend(
                    (!setting("password").is_empty())
                        .then(|| (path.split('/').next().unwrap_or(path).to_owned(), login)),
                );
                let files = [("ca", authorities?), ("cert", certificate?), ("key", key?)];
                registry_flags
                    .extend(files.into_iter().filter_map(|(name, path)| Some(format!("--{name}-file={}", path?))));
                registry_flags.extend(is_insecure.then(|| "--insecure-skip-tls-verify".to_owned()));
                continue;
            }
            let alias = written.strip_prefix('@').or(written.strip_prefix("alias:"));
            let entry = object! {
                "name": alias.map_or_else(|| format!("repository-{position}"), str::to_owned), "url": access.url.as_str(),
                "username": setting("username"), "password": setting("password"), "insecure_skip_tls_verify": is_insecure,
                "caFile": authorities?, "certFile": certificate?, "keyFile": key?,
            };
            listed.push(entry.compact());
        }
        let flags = vec![
            format!(
                "--repository-config={}",
                job.write(&format!("{HOME}/repositories.yaml"), object! { "repositories": listed }.to_string())?
            ),
            format!(
                "--registry-config={}",
                job.write(&format!("{HOME}/registries.json"), object! { "auths": Value::object(logins) }.to_string())?
            ),
            format!("--repository-cache={}", job.path(HOME).join("cache").display()),
        ];
        Ok(Self { job, flags, registry_flags })
    }

    pub(crate) async fn run(&self, arguments: &[&str], folder: &str, shown: &str) -> Result<(), Error> {
        let own = arguments.iter().map(|word| (*word).to_owned());
        let arguments: Vec<String> = own.chain(self.flags.iter().chain(&self.registry_flags).cloned()).collect();
        self.job.run("helm", &arguments, folder, shown).await.map(drop)
    }

    /// Before a chart's own templates run.
    pub(crate) fn remove(self) -> Result<(), Error> {
        Ok(fs::remove_dir_all(self.job.path(HOME))?)
    }
}
