//! Argo CD's ConfigMaps, and its Secrets for repositories and clusters.

use base64::{Engine, engine::general_purpose::STANDARD};
use fairway_cluster::Error;
use fairway_gitops::{Destination, Project, Tracker, url};
use fairway_manifest::{Value, glob, object};
use fairway_source::Access;

use crate::Workspace;

pub const IN_CLUSTER: &str = "https://kubernetes.default.svc";
pub const SECRET_TYPE: &str = "argocd.argoproj.io/secret-type";

const CREDENTIALS: [&str; 5] = ["password", "bearerToken", "sshPrivateKey", "tlsClientCertKey", "githubAppPrivateKey"];

/// A Secret, with its data as text.
#[derive(Clone, Default, PartialEq)]
pub struct Stored {
    pub metadata: Value,
    pub data: Value,
}

impl Stored {
    pub fn read(secret: &Value) -> Self {
        let text =
            |encoded: &Value| STANDARD.decode(encoded.text()).ok().and_then(|bytes| String::from_utf8(bytes).ok());
        let data = secret
            .field("data")
            .entries()
            .iter()
            .filter_map(|entry| Some((entry.key.clone(), text(&entry.value)?.into())));
        Self { metadata: secret.field("metadata").without(&["managedFields"]), data: Value::object(data) }
    }

    pub fn kind(&self) -> &str {
        self.metadata.at(&["labels", SECRET_TYPE]).text()
    }

    pub fn text(&self, key: &str) -> &str {
        self.data.field(key).text().trim()
    }

    /// Whether this is the Secret of the cluster that a `destination` names.
    pub fn is_named_by(&self, destination: &Value) -> bool {
        match destination.field("name").text() {
            "" => self.destination().server == destination.field("server").text().trim_end_matches('/'),
            name => self.text("name") == name,
        }
    }

    pub fn destination(&self) -> Destination {
        Destination {
            server: self.text("server").trim_end_matches('/').into(),
            name: self.text("name").into(),
            project: self.text("project").into(),
        }
    }
}

impl Workspace {
    /// The data of a ConfigMap of ours, or null.
    pub fn config(&self, name: &str) -> Result<Value, Error> {
        self.config_maps.read(|all| all.get(&self.own_key(name)).into())
    }

    pub fn secret(&self, name: &str) -> Result<Option<Stored>, Error> {
        self.secrets.read(|all| all.get(&self.own_key(name)).cloned())
    }

    pub fn secrets_of(&self, kind: &str) -> Result<Vec<Stored>, Error> {
        self.secrets.read(|all| all.values().filter(|stored| stored.kind() == kind).cloned().collect())
    }

    /// The registered clusters, and our own unless it is turned off or has a Secret.
    pub fn clusters(&self) -> Result<Vec<Stored>, Error> {
        let mut clusters = self.secrets_of("cluster")?;
        if self.config("argocd-cm")?.field("cluster.inClusterEnabled").text().trim() == "false" {
            clusters.retain(|stored| stored.destination().server != IN_CLUSTER);
        } else if clusters.iter().all(|stored| stored.destination().server != IN_CLUSTER) {
            clusters
                .push(Stored { metadata: Value::Null, data: object! { "server": IN_CLUSTER, "name": "in-cluster" } });
        }
        Ok(clusters)
    }

    /// A repository or a cluster whose Secret names a project is allowed to it without being listed.
    pub(crate) fn with_own_resources(&self, Project(project): Project) -> Result<Project, Error> {
        let own = |kind: &str| {
            self.secrets_of(kind).map(|all| all.into_iter().filter(|stored| stored.text("project") == project.name()))
        };
        let repositories = own("repository")?.map(|stored| glob::escape(stored.text("url")).into()).collect();
        let destinations = own("cluster")?.flat_map(|stored| {
            let namespaces =
                Some(stored.text("namespaces")).filter(|listed| !listed.is_empty()).unwrap_or("*").split(',');
            namespaces
                .map(|name| object! { "server": glob::escape(&stored.destination().server), "namespace": name.trim() })
                .collect::<Vec<Value>>()
        });
        let additions: [(&str, Vec<Value>); 2] =
            [("sourceRepos", repositories), ("destinations", destinations.collect())];
        Ok(Project(
            additions.into_iter().filter(|(_, more)| !more.is_empty()).fold(project.clone(), |all, (key, more)| {
                all.with(&["spec", key], [all.at(&["spec", key]).items(), &more].concat().into())
            }),
        ))
    }

    pub fn tracker(&self) -> Result<Tracker, Error> {
        Ok(Tracker {
            control_namespace: self.options.namespace.as_str().into(),
            installation: self.config("argocd-cm")?.field("installationID").text().trim().into(),
        })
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
