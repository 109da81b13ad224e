//! All that `check` and `explain` know: the objects in files, over those of a cluster if there is one.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    convert::Infallible,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::bail;
use fairway_gitops::{Id, Project, SECRET_TYPE, Setup, Stored, secrets};
use fairway_manifest::{Gvk, Value, is_builtin_cluster_scoped, object};
use fairway_policy::groups_of;
use fairway_preflight::Published;

use crate::{
    input::{self, Located, Place},
    remote::{self, Remote},
};

pub(crate) const ARGO: &str = "argoproj.io";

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
    /// Every object in the files, also where several have one name.
    pub(crate) written: Vec<Located>,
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
pub(crate) fn file_names(paths: &[PathBuf]) -> anyhow::Result<Vec<PathBuf>> {
    let is_templates = |folder: &Path| folder.ends_with("templates") && folder.with_file_name("Chart.yaml").exists();
    let mut names = input::file_names(&paths.iter().map(|path| short(path)).collect::<Vec<PathBuf>>())?;
    names.retain(|name| paths.contains(name) || !name.ancestors().any(is_templates));
    Ok(names.iter().map(|name| short(name)).collect())
}

pub(crate) fn read_objects(paths: &[PathBuf]) -> anyhow::Result<Vec<Located>> {
    input::objects(&file_names(paths)?)
}

/// From the working directory, if it is under that.
pub(crate) fn short(path: &Path) -> PathBuf {
    let own = std::env::current_dir().unwrap_or_default();
    let rest = path.strip_prefix(&own).or_else(|_| path.strip_prefix(".")).unwrap_or(path);
    if rest.as_os_str().is_empty() { ".".into() } else { rest.to_owned() }
}

pub(crate) fn is_object(value: &Value) -> bool {
    let has = |text: &Value| !text.text().is_empty();
    has(value.field("kind"))
        && has(value.field("apiVersion"))
        && (has(value.meta("name")) || has(value.meta("generateName")))
}

impl Estate {
    /// Of `objects`, those that are Kubernetes objects. `home` is worked out unless it is given.
    pub(crate) fn new(objects: &[Located], remote: Option<Remote>, home: Option<&str>) -> anyhow::Result<Self> {
        let (home_name, known, written, texts) = Default::default();
        let mut estate =
            Self { home: home_name, enabled: None, objects: known, written, remote, published: None, texts };
        estate.read_policies()?;
        estate.home = home.map_or_else(|| estate.find_home(objects), |home| Ok(home.to_owned()))?;
        let (crds, others): (Vec<&Located>, Vec<&Located>) =
            objects.iter().filter(|object| is_object(&object.value)).partition(|object| Id::of(&object.value).is_crd());
        for object in crds.into_iter().chain(others) {
            let fallback = if Gvk::of(&object.value).group == ARGO { &estate.home } else { "default" };
            let object = Located { value: estate.placed(&object.value, fallback), place: object.place.clone() };
            estate.written.push(object.clone());
            estate.add(object);
        }
        Ok(estate)
    }

    /// Where the cluster has the project `default`, or else where the files have their projects.
    fn find_home(&self, objects: &[Located]) -> anyhow::Result<String> {
        let list = |remote: &Remote| remote.list(ARGO, "AppProject", None, "?fieldSelector=metadata.name=default").ok();
        if let Some([project]) = self.remote.as_ref().and_then(list).as_deref() {
            return Ok(project.namespace().to_owned());
        }
        let namespaces = |kind: &str| -> BTreeSet<&str> {
            let own = objects.iter().map(|object| &object.value).filter(|object| Id::of(object).is(ARGO, kind));
            own.map(Value::namespace).filter(|name| !name.is_empty()).collect()
        };
        Ok(match *Vec::from_iter(namespaces("AppProject")) {
            [home] => home,
            [] if namespaces("Application").contains("kyverno") => "kyverno",
            [] => "argocd",
            ref homes => bail!(
                "there are projects in {}: say with --namespace which is the control namespace",
                homes.join(" and ")
            ),
        }
        .to_owned())
    }

    /// The ServiceAccount that the chart gives the controller.
    pub(crate) fn controller(&self) -> String {
        format!("system:serviceaccount:{}:fairway-gitops-controller", self.home)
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
