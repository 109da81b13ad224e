//! Argo CD's ConfigMaps, and its Secrets for repositories and clusters.

use fairway_cluster::Error;
use fairway_gitops::{Project, Setup, Stored, url};
use fairway_manifest::Value;
use fairway_source::Access;

use crate::Workspace;

const CREDENTIALS: [&str; 5] = ["password", "bearerToken", "sshPrivateKey", "tlsClientCertKey", "githubAppPrivateKey"];

impl Setup for Workspace {
    type Error = Error;

    fn home(&self) -> &str {
        &self.options.namespace
    }

    fn given_namespaces(&self) -> Option<&str> {
        self.options.application_namespaces.as_deref()
    }

    fn config(&self, name: &str) -> Result<Value, Error> {
        self.config_maps.read(|all| all.get(&self.own_key(name)).into())
    }

    fn secrets_of(&self, kind: &str) -> Result<Vec<Stored>, Error> {
        self.secrets.read(|all| all.values().filter(|stored| stored.kind() == kind).cloned().collect())
    }

    fn project(&self, name: &str) -> Result<Option<Project>, Error> {
        self.projects.read(|all| all.get(&self.own_key(name)).cloned().map(Project))
    }
}

impl Workspace {
    pub fn secret(&self, name: &str) -> Result<Option<Stored>, Error> {
        self.secrets.read(|all| all.get(&self.own_key(name)).cloned())
    }

    /// How a project reaches a repository: by its own Secret for it, or else by one that belongs to no project.
    pub fn access(&self, repository: &str, project: &str) -> Result<Access, Error> {
        let normal = url::normalize(repository);
        let usable = self.secrets_of("repository")?.into_iter().filter(|stored| {
            url::normalize(stored.text("url")) == normal && ["", project].contains(&stored.text("project"))
        });
        self.access_with(repository, &usable.max_by_key(|stored| stored.text("project").len()).unwrap_or_default().data)
    }

    /// With no credentials in `settings`, those of the longest `repo-creds` prefix are used.
    pub fn access_with(&self, repository: &str, settings: &Value) -> Result<Access, Error> {
        let normal = url::normalize(repository);
        // The prefix must end at a slash: `host/team` is not a prefix of `host/team-b`, nor `host` of `host.example`.
        let covers = |stored: &Stored| {
            normal
                .strip_prefix(&url::normalize(stored.text("url")))
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let may_inherit = CREDENTIALS.iter().all(|key| settings.field(key).is_empty());
        let inherited = self
            .secrets_of("repo-creds")?
            .into_iter()
            .filter(|stored| may_inherit && covers(stored))
            .max_by_key(|stored| stored.text("url").len());
        // A project's own Secret must not be able to send shared credentials through a proxy of its choosing.
        let settings = inherited.map_or_else(
            || settings.clone(),
            |shared| {
                if settings.field("project").is_empty() { shared.data.merged(&settings.compact()) } else { shared.data }
            },
        );
        let host = normal.split("://").last().and_then(|rest| rest.split(['/', ':']).next()).unwrap_or_default();
        Ok(Access {
            url: repository.to_owned(),
            settings,
            known_hosts: self.config("argocd-ssh-known-hosts-cm")?.field("ssh_known_hosts").text().to_owned(),
            authorities: self
                .config("argocd-tls-certs-cm")?
                .field(host.rsplit('@').next().unwrap_or(host))
                .text()
                .to_owned(),
        })
    }
}
