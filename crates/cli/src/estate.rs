//! All that `check` and `explain` know: the objects in files, over those of a cluster if there is one.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    convert::Infallible,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{bail, ensure};
use fairway_gitops::{Id, Project, SECRET_TYPE, Setup, Stored, secrets};
use fairway_manifest::{Gvk, Value, is_builtin_cluster_scoped, object};
use fairway_policy::groups_of;
use fairway_preflight::Published;
use rayon::prelude::*;

use crate::{
    input::{self, File, Located, Place},
    remote::{self, Remote},
};

pub(crate) const ARGO: &str = "argoproj.io";
/// Where `fairway serve` has its objects unless it is told otherwise.
const DEFAULT_HOME: &str = "kyverno";

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Flags {
    /// Read policies, projects and live data from a cluster. What is in the files takes the place of that
    #[arg(long)]
    pub(crate) cluster: bool,
    #[command(flatten)]
    remote: remote::Flags,
    /// The user who writes
    #[arg(long = "as", value_name = "USER")]
    user: Option<String>,
    /// A group of that user
    #[arg(long = "as-group", value_name = "GROUP", requires = "user")]
    groups: Vec<String>,
    /// The one namespace whose exceptions count [default: the cluster's setting, or else all]
    #[arg(long, value_name = "NS")]
    pub(crate) exception_namespace: Option<String>,
}

pub(crate) struct Estate {
    /// The control namespace.
    pub(crate) home: String,
    /// The other namespaces that may hold Applications, unless the ConfigMap is to say.
    pub(crate) enabled: Option<String>,
    /// Those of the cluster have no file.
    pub(crate) objects: BTreeMap<Id, Located>,
    pub(crate) remote: Option<Remote>,
    /// What the cluster's admission says of itself.
    pub(crate) published: Option<Published>,
    /// The texts of files, for snippets.
    pub(crate) texts: HashMap<Arc<str>, String>,
}

impl Flags {
    pub(crate) fn connect(&self, is_needed: bool) -> anyhow::Result<Option<Remote>> {
        (self.cluster || is_needed).then(|| Remote::connect(&self.remote)).transpose()
    }

    /// The `userInfo` of `--as`, or else of `default`.
    pub(crate) fn user(&self, default: Option<&str>) -> Option<Value> {
        let name = self.user.as_deref().or(default)?;
        Some(object! { "username": name, "groups": Value::array(self.groups.iter().cloned().chain(groups_of(name))) })
    }
}

/// The files at `paths`. The templates of a Helm chart are no YAML until they are rendered.
pub(crate) fn read_files(paths: &[PathBuf]) -> anyhow::Result<Vec<File>> {
    let is_templates = |folder: &Path| folder.ends_with("templates") && folder.with_file_name("Chart.yaml").exists();
    let names = input::file_names(paths)?;
    let names = names.par_iter().filter(|name| paths.contains(name) || !name.ancestors().any(is_templates));
    input::in_order(names.map(|name| File::read(name)))
}

impl Estate {
    /// Of `objects`, those that are Kubernetes objects. `home` is found from the projects unless it is given.
    pub(crate) fn new(
        files: Vec<File>,
        objects: Vec<Located>,
        remote: Option<Remote>,
        home: Option<&str>,
    ) -> anyhow::Result<Self> {
        let texts = files.into_iter().map(|file| (file.name, file.text)).collect();
        let mut estate =
            Self { home: String::new(), enabled: None, objects: BTreeMap::new(), remote, published: None, texts };
        estate.read_policies()?;
        let is_project =
            |object: &&Located| Id::of(&object.value).is(ARGO, "AppProject") && !object.value.namespace().is_empty();
        let homes: BTreeSet<&str> =
            objects.iter().filter(is_project).map(|project| project.value.namespace()).collect();
        let published = estate.published.as_ref().map(|published| published.settings.own_namespace.as_str());
        estate.home = match (home.or(published), Vec::from_iter(homes).as_slice()) {
            (Some(home), _) | (None, &[home]) => home.to_owned(),
            (None, []) => estate.find_home(),
            (None, homes) => bail!(
                "there are projects in {}: say with --namespace which is the control namespace",
                homes.join(" and ")
            ),
        };
        for object in objects {
            let has = |key: &str| !object.value.field(key).text().is_empty();
            // A slip there would otherwise make a policy or an Application vanish, and the rest seem to pass.
            let is_meant = ["Application", "AppProject", "ClusterPolicy", "Policy", "PolicyException"]
                .contains(&object.value.kind());
            let is_whole = has("kind")
                && has("apiVersion")
                && !(object.value.name().is_empty() && object.value.meta("generateName").is_empty());
            ensure!(
                is_whole || !is_meant,
                "{}: an object needs `apiVersion`, `kind` and `metadata.name`",
                object.place
            );
            if is_whole {
                let fallback =
                    if Gvk::of(&object.value).group == ARGO { estate.home.clone() } else { "default".to_owned() };
                estate.add(Located { value: estate.placed(&object.value, &fallback), ..object });
            }
        }
        Ok(estate)
    }

    /// Where the cluster has the project `default`.
    fn find_home(&self) -> String {
        let found = self
            .remote
            .as_ref()
            .and_then(|remote| remote.list(ARGO, "AppProject", None, "?fieldSelector=metadata.name=default").ok());
        match found.unwrap_or_default().as_slice() {
            [project] => project.namespace().to_owned(),
            _ => DEFAULT_HOME.to_owned(),
        }
    }

    fn read_policies(&mut self) -> anyhow::Result<()> {
        let Some(remote) = &self.remote else { return Ok(()) };
        let holder = Gvk::new("admissionregistration.k8s.io", "v1", "ValidatingWebhookConfiguration");
        self.published = Published::read(&remote.get(&holder, "", Published::HOLDER)?);
        let mut objects = Vec::new();
        for kind in ["ClusterPolicy", "Policy", "PolicyException"] {
            objects.extend(remote.list("kyverno.io", kind, None, "")?);
        }
        self.add_live(objects);
        Ok(())
    }

    /// Reads the cluster's projects and settings. Its Secrets are left out if they may not be read.
    pub(crate) fn read_setup(&mut self) -> anyhow::Result<()> {
        let Some(remote) = &self.remote else { return Ok(()) };
        let mut objects = remote.list(ARGO, "AppProject", Some(&self.home), "")?;
        for name in ["argocd-cm", "argocd-cmd-params-cm"] {
            objects.push(remote.get(&Gvk::new("", "v1", "ConfigMap"), &self.home, name)?);
        }
        objects.extend(
            remote.list("", "Secret", Some(&self.home), &format!("?labelSelector={SECRET_TYPE}")).unwrap_or_default(),
        );
        self.add_live(objects);
        Ok(())
    }

    fn add_live(&mut self, objects: Vec<Value>) {
        for value in objects.into_iter().filter(|object| !object.is_null()) {
            // A list's lines are not those of any file.
            self.objects.entry(Id::of(&value)).or_insert(Located { value, place: Place::default() });
        }
    }

    pub(crate) fn add(&mut self, object: Located) {
        self.objects.insert(Id::of(&object.value), object);
    }

    pub(crate) fn of_kind<'a>(&'a self, group: &'a str, kind: &'a str) -> impl Iterator<Item = &'a Located> {
        of_kind(&self.objects, group, kind)
    }

    /// The definition of a custom kind among the objects, or null.
    pub(crate) fn crd(&self, gvk: &Gvk) -> Value {
        let mut crds = self.of_kind("apiextensions.k8s.io", "CustomResourceDefinition").map(|crd| &crd.value);
        crds.find(|crd| fairway_gitops::plan::defines(crd, gvk)).into()
    }

    /// With no cluster and no `crd` to say, a custom kind is namespaced unless its name begins with `Cluster`.
    pub(crate) fn is_namespaced(&self, gvk: &Gvk, crd: &Value) -> bool {
        match self.remote.as_ref().and_then(|remote| remote.resource(gvk)) {
            Some(served) => served.is_namespaced,
            None if !crd.is_null() => crd.at(&["spec", "scope"]).text() == "Namespaced",
            None => !is_builtin_cluster_scoped(gvk) && (gvk.kind == "Cluster" || !gvk.kind.starts_with("Cluster")),
        }
    }

    /// The object in its own namespace, in `fallback`, or in none, as its kind has it.
    pub(crate) fn placed(&self, object: &Value, fallback: &str) -> Value {
        match object.namespace() {
            _ if !self.is_namespaced(&Gvk::of(object), &self.crd(&Gvk::of(object))) => {
                object.without(&["metadata", "namespace"])
            }
            "" => object.with(&["metadata", "namespace"], fallback.into()),
            _ => object.clone(),
        }
    }

    fn own(&self, group: &str, kind: &str, name: &str) -> Option<&Value> {
        let id = Id { group: group.into(), kind: kind.into(), namespace: self.home.as_str().into(), name: name.into() };
        self.objects.get(&id).map(|object| &object.value)
    }
}

pub(crate) fn of_kind<'a>(
    objects: &'a BTreeMap<Id, Located>,
    group: &'a str,
    kind: &'a str,
) -> impl Iterator<Item = &'a Located> {
    let first = Id { group: group.into(), kind: kind.into(), namespace: Default::default(), name: Default::default() };
    objects.range(first..).take_while(move |(id, _)| id.is(group, kind)).map(|(_, object)| object)
}

impl Setup for Estate {
    type Error = Infallible;

    fn home(&self) -> &str {
        &self.home
    }

    fn given_namespaces(&self) -> Option<&str> {
        self.enabled.as_deref()
    }

    fn config(&self, name: &str) -> Result<Value, Infallible> {
        Ok(self.own("", "ConfigMap", name).map(|map| map.field("data")).into())
    }

    fn secrets_of(&self, kind: &str) -> Result<Vec<Stored>, Infallible> {
        let is_it = |secret: &&Value| {
            secret.namespace() == self.home && secret.meta("labels").field(SECRET_TYPE).text() == kind
        };
        let own = self.of_kind("", "Secret").map(|secret| &secret.value).filter(is_it);
        Ok(own.filter_map(|secret| Some(Stored::read(&secrets::with_data(secret).ok()?))).collect())
    }

    fn project(&self, name: &str) -> Result<Option<Project>, Infallible> {
        let stored = self.own(ARGO, "AppProject", name).cloned().map(Project);
        Ok(stored.or_else(|| (name == "default").then(|| Project::permissive(&self.home))))
    }
}
