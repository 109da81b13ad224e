//! The one check of whether an Application may act, over a cluster's objects or over files.

use fairway_manifest::{Value, glob, object};

use crate::{Condition, IN_CLUSTER, Id, Project, Stored, Tracker, in_list, project_name, sources, unbuilt, url};

/// The objects of the control namespace.
pub trait Setup {
    type Error: std::fmt::Display;

    /// The name of the control namespace.
    fn home(&self) -> &str;

    /// Other namespaces that may hold Applications. If it is given, `argocd-cmd-params-cm` is not asked.
    fn given_namespaces(&self) -> Option<&str>;

    /// The data of a ConfigMap, or null.
    fn config(&self, name: &str) -> Result<Value, Self::Error>;

    fn secrets_of(&self, kind: &str) -> Result<Vec<Stored>, Self::Error>;

    fn project(&self, name: &str) -> Result<Option<Project>, Self::Error>;

    fn listed_namespaces(&self) -> String {
        let stored =
            || Some(self.config("argocd-cmd-params-cm").ok()?.field("application.namespaces").text().to_owned());
        self.given_namespaces().map(str::to_owned).or_else(stored).unwrap_or_default()
    }

    /// An Application in any other namespace is not looked at, listed or written.
    fn is_enabled(&self, namespace: &str) -> bool {
        namespace == self.home()
            || in_list(self.listed_namespaces().split(',').filter(|entry| !entry.is_empty()), namespace)
    }

    fn check_enabled(&self, namespace: &str) -> Result<(), Condition> {
        let refusal = || format!("namespace '{namespace}' is not permitted: add it to application.namespaces");
        self.is_enabled(namespace).then_some(()).ok_or_else(|| Condition::invalid_spec(refusal()))
    }

    /// The project that an Application names, whether or not it admits it.
    fn project_of(&self, application: &Value) -> Result<Project, Condition> {
        let name = project_name(application);
        let project = self.project(name).map_err(Condition::comparison)?.ok_or_else(|| {
            Condition::invalid_spec(format!("Application referencing project {name} which does not exist"))
        })?;
        self.with_own_resources(project).map_err(Condition::comparison)
    }

    /// The Application's project, if its namespace is enabled and the project admits it. The controller and every
    /// call of the API ask here.
    fn admit(&self, application: &Value) -> Result<Project, Condition> {
        self.check_enabled(application.namespace())?;
        let project = self.project_of(application)?;
        project.admits(application).map(|()| project).map_err(|message| Condition::new("UnknownError", message))
    }

    /// The cluster that a `destination` names, among `clusters`.
    fn cluster<'a>(clusters: &'a [Stored], wanted: &Value) -> Result<&'a Stored, Condition> {
        let (server, name) = (wanted.field("server").text().trim_end_matches('/'), wanted.field("name").text());
        if server.is_empty() == name.is_empty() {
            return Err(Condition::invalid_spec("the destination needs either `server` or `name`, and not both"));
        }
        match *clusters.iter().filter(|stored| stored.is_named_by(wanted)).collect::<Vec<&Stored>>() {
            [stored] => Ok(stored),
            ref found => Err(Condition::invalid_spec(format!(
                "there are {} clusters known as '{server}{name}', and there must be one",
                found.len()
            ))),
        }
    }

    fn check_destination(&self, application: &Value, project: &Project, cluster: &Stored) -> Result<(), Condition> {
        let settings = self.config("argocd-cm").map_err(Condition::comparison)?;
        let allowed = project
            .allows_destination(&cluster.destination(), application.at(&["spec", "destination", "namespace"]).text());
        let checked =
            allowed.and_then(|()| unbuilt::check_settings(&settings)).and_then(|()| unbuilt::check_project(project));
        checked.map_err(Condition::invalid_spec)
    }

    /// The registered clusters, and our own unless it is turned off or has a Secret.
    fn clusters(&self) -> Result<Vec<Stored>, Self::Error> {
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
    fn with_own_resources(&self, Project(project): Project) -> Result<Project, Self::Error> {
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

    fn tracker(&self) -> Result<Tracker, Self::Error> {
        Ok(Tracker {
            control_namespace: self.home().into(),
            installation: self.config("argocd-cm")?.field("installationID").text().trim().into(),
        })
    }
}

impl Project {
    /// The project that there is from the start. It allows everything, to Applications in its own namespace.
    pub fn permissive(home: &str) -> Self {
        let spec = object! {
            "sourceRepos": Value::array(["*"]),
            "destinations": Value::array([object! { "server": "*", "namespace": "*" }]),
            "clusterResourceWhitelist": Value::array([object! { "group": "*", "kind": "*" }]),
        };
        let metadata = object! { "name": "default", "namespace": home };
        Self(object! { "apiVersion": "argoproj.io/v1alpha1", "kind": "AppProject", "metadata": metadata, "spec": spec })
    }

    pub fn check_sources(&self, application: &Value) -> Result<(), Condition> {
        let spec = application.field("spec");
        let checked = match sources::of(spec) {
            [] => Err("the Application has no source".to_owned()),
            all => unbuilt::check_spec(spec).and_then(|()| all.iter().try_for_each(|source| self.check_source(source))),
        };
        checked.map_err(Condition::invalid_spec)
    }

    pub fn check_source(&self, source: &Value) -> Result<(), String> {
        let (repository, chart) = (source.field("repoURL").text(), source.field("chart").text());
        // A registry is written with `oci://` or with no scheme.
        let address = repository.strip_prefix("oci://").unwrap_or(repository);
        url::check(&if chart.is_empty() || address.contains("://") {
            repository.to_owned()
        } else {
            format!("https://{address}")
        })?;
        if !chart.is_empty() && !chart.split('/').all(crate::plan::is_name) {
            return Err(format!("`{chart}` is not the name of a chart"));
        }
        self.allows_repository(repository)
    }

    /// Whether it and the cluster's Secret allow a write.
    pub fn permits(&self, cluster: &Stored, id: &Id) -> Result<(), String> {
        self.allows_object(&cluster.destination(), id)?;
        let refusal = || format!("{id} is outside the namespaces that the cluster's Secret lists");
        cluster.manages(&id.namespace).then_some(()).ok_or_else(refusal)
    }
}
