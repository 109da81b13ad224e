//! What delivery watches.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use fairway_cluster::{Cluster, Error, Events, Key, Method, Mirror, Watched};
use fairway_gitops::{Project, Setup, Stored, project_name};
use fairway_manifest::{Text, Value, object};
use fairway_source::Repositories;
use tokio::sync::{Semaphore, broadcast};

use crate::{applications_path, destination::Site, metrics::Figures, projects_path};

const WAKE_BACKLOG: usize = 4096;
const IDLE_WRITES: usize = 4;
const CONFLICT_RETRIES: usize = 8;

pub struct Options {
    /// Where projects, settings and credentials are.
    pub namespace: String,
    /// Other namespaces that may hold Applications. If it is given, `argocd-cmd-params-cm` is not asked.
    pub application_namespaces: Option<String>,
}

pub struct Workspace {
    pub cluster: Cluster,
    pub options: Options,
    pub applications: Mirror<Value>,
    pub projects: Mirror<Value>,
    pub config_maps: Mirror<Value>,
    pub secrets: Mirror<Stored>,
    pub repositories: Repositories,
    pub(crate) sites: Mutex<HashMap<Text, Arc<Site>>>,
    pub(crate) inspected: Mutex<Vec<(Key, crate::Memory)>>,
    /// The signatures of the grants to skip a preflight, until they run out.
    pub(crate) used_grants: Mutex<HashMap<Vec<u8>, i64>>,
    pub(crate) idle_writes: Semaphore,
    pub(crate) events: Events,
    pub(crate) figures: Arc<Figures>,
    pub(crate) wakes: broadcast::Sender<Wake>,
}

/// What changed, and so what to look at again.
#[derive(Clone)]
pub(crate) enum Wake {
    Anything,
    /// The Application itself, perhaps only by our own write.
    Application(Key),
    /// An object that the Application owns.
    Owned(Key),
}

impl Workspace {
    /// Starts the watches, and waits until they are current.
    pub async fn open(cluster: Cluster, options: Options) -> Arc<Self> {
        let (wakes, figures) = (broadcast::Sender::new(WAKE_BACKLOG), Arc::<Figures>::default());

        let lean = |object: &Value, _: Option<&Value>| object.without(&["metadata", "managedFields"]);
        let waker = || {
            let wakes = wakes.clone();
            move |wake: Wake| drop(wakes.send(wake))
        };
        let (home, [one, project, setting, secret, moved]) = (&options.namespace, [(); 5].map(|()| waker()));
        let workspace = Self {
            applications: Mirror::observed(
                &cluster,
                Watched::whole("/apis/argoproj.io/v1alpha1/applications"),
                lean,
                move |key, _, _| one(Wake::Application(key.clone())),
            ),
            projects: Mirror::observed(&cluster, Watched::whole(projects_path(home)), lean, move |_, _, _| {
                project(Wake::Anything)
            }),
            config_maps: Mirror::observed(
                &cluster,
                Watched::whole(format!("/api/v1/namespaces/{home}/configmaps")),
                |map, _| map.field("data").clone(),
                move |(_, name), _, _| {
                    if name.starts_with("argocd-") {
                        setting(Wake::Anything);
                    }
                },
            ),
            secrets: Mirror::observed(
                &cluster,
                Watched::whole(format!("/api/v1/namespaces/{home}/secrets")),
                |secret, _| Stored::read(secret),
                move |_, old, new| {
                    if old.or(new).is_some_and(|stored| !stored.kind().is_empty()) {
                        secret(Wake::Anything);
                    }
                },
            ),
            figures: figures.clone(),
            repositories: Repositories::new(
                move || moved(Wake::Anything),
                move |url, command, took| figures.time_git(url, command, took),
            ),
            sites: Mutex::default(),
            inspected: Mutex::default(),
            used_grants: Mutex::default(),
            idle_writes: Semaphore::new(IDLE_WRITES),
            events: Events::start(&cluster, "argocd-application-controller"),
            cluster,
            options,
            wakes,
        };
        tokio::join!(
            workspace.applications.ready(),
            workspace.projects.ready(),
            workspace.config_maps.ready(),
            workspace.secrets.ready()
        );
        Arc::new(workspace)
    }

    /// Only the leader listens for changes.
    pub(crate) fn is_leading(&self) -> bool {
        self.wakes.receiver_count() > 0
    }

    pub(crate) fn own_key(&self, name: &str) -> Key {
        (self.options.namespace.as_str().into(), name.into())
    }

    pub fn application(&self, key: &Key) -> Result<Option<Value>, Error> {
        self.applications.read(|all| all.get(key).cloned())
    }

    /// Whether an Application still needs this project. One that the project does not admit cannot hold it back.
    pub fn is_in_use(&self, project: &Project) -> Result<bool, Error> {
        let users: Vec<Value> = self
            .applications
            .read(|all| all.values().filter(|one| project_name(one) == project.name()).cloned().collect())?;
        Ok(users
            .iter()
            .any(|application| self.is_enabled(application.namespace()) && project.admits(application).is_ok()))
    }

    /// Writes what `change` makes of an Application. If another write comes first, `change` is asked again.
    pub async fn update<E: From<Error>>(
        &self,
        application: &Value,
        change: impl Fn(&Value) -> Result<Value, E>,
    ) -> Result<Value, E> {
        let path = format!("{}/{}", applications_path(application.namespace()), application.name());
        let (mut current, mut attempts) = (application.clone(), 0);
        loop {
            let patch = fairway_merge::patch(&current, &change(&current)?);
            if patch.is_empty() {
                return Ok(current);
            }
            let patch =
                patch.merged(&object! { "metadata": object! { "resourceVersion": current.meta("resourceVersion") } });
            match self.cluster.write(Method::PATCH, &path, &patch).await {
                Err(error) if error.has_code(409) && attempts < CONFLICT_RETRIES => {
                    (current, attempts) = (self.cluster.get(&path).await?, attempts + 1);
                    // Another Application of the same name was authorised by nobody.
                    if current.meta("uid") != application.meta("uid") {
                        return Err(error.into());
                    }
                }
                written => return Ok(written?.without(&["metadata", "managedFields"])),
            }
        }
    }
}
