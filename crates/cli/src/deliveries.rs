//! What each Application would deliver, and what tenancy says of that.

use std::{
    collections::{BTreeMap, HashSet},
    path::PathBuf,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use anyhow::{Context, ensure};
use fairway_gitops::{
    Condition, IN_CLUSTER, Id, Project, Setup, Stored, hooks,
    plan::{self, defines},
    project_name, sources, url,
};
use fairway_manifest::{Gvk, Path, Step, Text, Value, object};
use fairway_policy::{Clause, Mark};
use fairway_source::{Access, Build, Capabilities, Hold, Rendered, Repositories, Snapshot};
use rayon::prelude::*;
use tokio::{runtime::Runtime, time::Instant};

use crate::{
    estate::{self, ARGO, Estate},
    input::{Located, Place},
    judge::check_kind,
};

/// Apps of apps that go on past this lead to no end.
const MAX_APPLICATIONS: usize = 20_000;
/// The revision of a folder.
const UNCOMMITTED: &str = "0000000000000000000000000000000000000000";

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Flags {
    /// Read a repository from a folder, with its uncommitted edits, whatever revision is asked for
    #[arg(long = "repo", value_name = "URL=DIR", value_parser = checkout)]
    checkouts: Vec<(String, PathBuf)>,
    /// The control namespace, which has the projects [default: where they are]
    #[arg(long, value_name = "NS")]
    pub(crate) namespace: Option<String>,
    /// Other namespaces that may hold Applications [default: the cluster's setting, or else all]
    #[arg(long, value_name = "GLOBS")]
    pub(crate) application_namespaces: Option<String>,
}

pub(crate) struct Delivery {
    pub(crate) application: Located,
    /// In the order that the controller asks. It stops at one that it cannot do without.
    pub(crate) gates: Vec<Gate>,
    /// The server of its cluster, or else the name.
    pub(crate) cluster: Text,
    pub(crate) targets: Vec<Target>,
    /// Why it could not be rendered.
    pub(crate) failure: Option<String>,
    /// What the project says of creating the destination namespace, if that is asked for.
    pub(crate) namespace: Option<Result<(), String>>,
    texts: Vec<(Arc<str>, String)>,
}

pub(crate) struct Gate {
    pub(crate) clause: Clause,
    /// What to do about it, unless it holds.
    pub(crate) message: String,
    pub(crate) place: Place,
}

pub(crate) struct Target {
    pub(crate) object: Located,
    pub(crate) refusal: Option<String>,
}

pub(crate) struct Renderer<'a> {
    flags: &'a Flags,
    began: Instant,
    repositories: Repositories,
    runtime: Runtime,
    holds: Mutex<Vec<Hold>>,
    /// Each is read when it is first needed.
    checkouts: Vec<OnceLock<Result<Snapshot, fairway_source::Error>>>,
}

fn checkout(text: &str) -> Result<(String, PathBuf), String> {
    let (url, folder) = text.split_once('=').ok_or("give it as URL=DIR")?;
    PathBuf::from(folder)
        .is_dir()
        .then(|| (url::normalize(url), folder.into()))
        .ok_or_else(|| format!("{folder} is no folder"))
}

impl<'a> Renderer<'a> {
    pub(crate) fn new(flags: &'a Flags) -> anyhow::Result<Self> {
        let (repositories, checkouts) =
            (Repositories::new(|| (), |_, _, _| ()), flags.checkouts.iter().map(|_| OnceLock::new()).collect());
        Ok(Self {
            flags,
            began: Instant::now(),
            repositories,
            runtime: Runtime::new()?,
            holds: Mutex::default(),
            checkouts,
        })
    }

    /// Goes on to the Applications that these deliver. What they deliver to the control namespace joins the estate.
    pub(crate) fn render_all(&self, estate: &mut Estate) -> anyhow::Result<Vec<Delivery>> {
        let mut waiting = estate.written.clone();
        let identity = |application: &Located| (Id::of(&application.value), application.value.field("spec").digest());
        let (mut seen, mut done): (HashSet<(Id, u64)>, _) = (HashSet::new(), BTreeMap::new());
        // Two of one name, as for two clusters, are both checked.
        waiting.retain(|object| Id::of(&object.value).is(ARGO, "Application") && seen.insert(identity(object)));
        while !waiting.is_empty() {
            ensure!(seen.len() <= MAX_APPLICATIONS, "there are more than {MAX_APPLICATIONS} Applications");
            // A missing project may be one that another Application delivers.
            let (mut ready, mut rest): (Vec<Located>, Vec<Located>) =
                waiting.into_iter().partition(|one| estate.project_of(&one.value).is_ok());
            if ready.is_empty() {
                ready.append(&mut rest);
            }
            for mut delivery in
                ready.par_iter().map(|application| self.render(estate, application)).collect::<Vec<Delivery>>()
            {
                estate.texts.extend(delivery.texts.drain(..));
                for object in delivery.delivered().filter(|_| delivery.cluster == IN_CLUSTER) {
                    let id = Id::of(&object.value);
                    if id.is(ARGO, "Application") && seen.insert(identity(object)) {
                        rest.push(object.clone());
                    } else if id.is_crd()
                        || (id.namespace == estate.home && matches!(&*id.kind, "AppProject" | "ConfigMap" | "Secret"))
                    {
                        estate.add(object.clone());
                    }
                }
                done.insert(identity(&delivery.application), delivery);
            }
            waiting = rest;
        }
        Ok(done.into_values().collect())
    }

    pub(crate) fn render(&self, estate: &Estate, application: &Located) -> Delivery {
        let (gates, cluster, targets, texts) = Default::default();
        let mut delivery = Delivery {
            application: application.clone(),
            gates,
            cluster,
            targets,
            failure: None,
            namespace: None,
            texts,
        };
        let Some((project, cluster)) = delivery.pass_gates(estate) else { return delivery };
        let destination = cluster.destination();
        delivery.cluster = Some(destination.server).filter(|server| !server.is_empty()).unwrap_or(destination.name);
        let created =
            plan::created_namespace(&application.value).map(|_| Id::of(&plan::namespace_target(&application.value)));
        delivery.namespace = created.map(|id| project.permits(&cluster, &id));
        let read = self
            .runtime
            .block_on(self.read(estate, &mut delivery))
            .and_then(|(roots, rendered)| delivery.place(estate, &roots, &rendered, (&project, &cluster)));
        delivery.failure = read.err().map(|error| url::without_credentials(&format!("{error:#}")).into_owned());
        delivery
    }

    /// Also returns, for each source, what the paths of its files are shown after.
    async fn read(&self, estate: &Estate, delivery: &mut Delivery) -> anyhow::Result<(Vec<String>, Arc<Rendered>)> {
        let (application, mut roots, mut snapshots) = (&delivery.application.value, Vec::new(), Vec::new());
        for source in sources::of(application.field("spec")) {
            let (root, snapshot) = self.open(source).await?;
            roots.push(root);
            snapshots.push((source.clone(), snapshot));
        }
        let mut capabilities = Capabilities::default();
        if let Some(remote) = &estate.remote {
            capabilities = Capabilities { version: remote.version.clone(), apis: remote.discovery.apis() };
        }
        let (Ok(tracker), Ok(settings)) = (estate.tracker(), estate.config("argocd-cm"));
        let access = |url: &str| Access { url: url.to_owned(), ..Access::default() };
        let build = Build {
            application,
            instance: tracker.instance(application),
            sources: snapshots,
            settings,
            capabilities,
            access: &access,
        };
        let rendered = build.render(None).await?;
        let files: HashSet<(usize, &str)> =
            rendered.manifests.iter().filter(|one| one.place().1 > 0).map(|one| (one.source, one.place().0)).collect();
        for (position, path) in files {
            if let Some((root, (_, snapshot))) =
                roots.get(position).filter(|root| root.ends_with("//")).zip(build.sources.get(position))
            {
                delivery.texts.extend(snapshot.text(path).await?.map(|text| (format!("{root}{path}").into(), text)));
            }
        }
        Ok((roots, rendered))
    }

    async fn open(&self, source: &Value) -> anyhow::Result<(String, Snapshot)> {
        let (address, chart) = (source.field("repoURL").text(), source.field("chart").text());
        let mut checkouts = self.flags.checkouts.iter().zip(&self.checkouts).filter(|_| chart.is_empty());
        if let Some(((_, folder), read)) = checkouts.find(|((known, _), _)| *known == url::normalize(address)) {
            let root = estate::short(folder).join("").display().to_string();
            return Ok((
                root.trim_start_matches("./").to_owned(),
                read.get_or_init(|| Snapshot::of_folder(folder, UNCOMMITTED)).clone()?,
            ));
        }
        let (access, mut holds) = (Access { url: address.to_owned(), ..Access::default() }, Vec::new());
        let snapshot = self
            .repositories
            .snapshot(access, source, source.field("targetRevision").text(), self.began, &mut holds)
            .await;
        self.holds.lock().unwrap_or_else(PoisonError::into_inner).append(&mut holds);
        let advice = if chart.is_empty() {
            format!("; to read it from a checkout, give --repo {address}=DIR")
        } else {
            String::new()
        };
        Ok((
            format!("{}//", format!("{address}/{chart}").trim_end_matches('/')),
            snapshot.map_err(|error| anyhow::anyhow!("{error}{advice}"))?,
        ))
    }
}

impl Delivery {
    /// The targets that tenancy lets through.
    pub(crate) fn delivered(&self) -> impl Iterator<Item = &Located> {
        self.targets.iter().filter(|target| target.refusal.is_none()).map(|target| &target.object)
    }

    pub(crate) fn name(&self) -> String {
        format!("{}/{}", self.application.value.namespace(), self.application.value.name())
    }

    /// Returns the project and the cluster, if every gate lets it through.
    fn pass_gates(&mut self, estate: &Estate) -> Option<(Project, Stored)> {
        let application = self.application.value.clone();
        let (namespace, spec) = (application.namespace(), application.field("spec"));
        let text = format!(
            "application.namespaces: [{}], or the control namespace {}",
            estate.listed_namespaces(),
            estate.home
        );
        self.gate(text, namespace, &["metadata", "namespace"], estate.check_enabled(namespace));
        let project = estate.project_of(&application);
        let project = project.map_err(|missing| {
            Condition::invalid_spec(format!("{} in the control namespace {}", missing.message, estate.home))
        });
        let text = format!("the project is in {}", estate.home);
        self.gate(
            text,
            project_name(&application),
            &["spec", "project"],
            project.as_ref().map(drop).map_err(Clone::clone),
        );
        let project = project.ok()?;
        let list = |key: &str| {
            format!("the project's {key}: {}", project.0.field("spec").given(key).cloned().unwrap_or(Vec::new().into()))
        };
        let admitted = project.admits(&application);
        let admitted = admitted.map_err(|message| {
            Condition::invalid_spec(format!("{message} (the control namespace is {})", estate.home))
        });
        self.gate(format!("{}, or its own", list("sourceNamespaces")), namespace, &["spec", "project"], admitted);
        for source in sources::of(spec) {
            let keys: &[&str] =
                if sources::is_several(spec) { &["spec", "sources"] } else { &["spec", "source", "repoURL"] };
            let allowed = project.check_source(source).map_err(Condition::invalid_spec);
            self.gate(list("sourceRepos"), &url::without_credentials(source.field("repoURL").text()), keys, allowed);
        }
        let is_built =
            fairway_gitops::unbuilt::check_spec(spec).and_then(|()| fairway_gitops::unbuilt::check_project(&project));
        self.failure =
            is_built.err().or(sources::of(spec).is_empty().then(|| "the Application has no source".to_owned()));
        let cluster = self.pass_destination(estate, &project, list("destinations"))?;
        let is_through = self.failure.is_none() && self.gates.iter().all(|gate| gate.clause.mark != Mark::Fails);
        is_through.then_some((project, cluster))
    }

    /// The Secrets of clusters are seldom in Git. Without one, only what the Application calls its cluster is known.
    fn pass_destination(&mut self, estate: &Estate, project: &Project, text: String) -> Option<Stored> {
        let (application, keys) = (self.application.value.clone(), ["spec", "destination"]);
        let (wanted, Ok(mut clusters)) = (application.at(&keys), estate.clusters());
        let is_unknown = !clusters.iter().any(|stored| stored.is_named_by(wanted));
        let stand_in = |entry: &Value| {
            let known =
                object! { "server": wanted.field("server"), "name": wanted.field("name"), "project": project.name() };
            Stored { metadata: Value::Null, data: entry.merged(&known.compact()) }
        };
        clusters.extend(is_unknown.then(|| stand_in(&Value::Null)));
        let check =
            |cluster: &Stored| project.allows_destination(&cluster.destination(), wanted.field("namespace").text());
        let cluster = Estate::cluster(&clusters, wanted).cloned();
        let entries = project.0.at(&["spec", "destinations"]).items().iter();
        let assumed = entries
            .map(stand_in)
            .find(|other| is_unknown && cluster.as_ref().is_ok_and(|own| check(own).is_err()) && check(other).is_ok());
        if assumed.is_some() {
            let message =
                "the project knows the cluster by its other name, and its Secret is not among the files".to_owned();
            let (clause, place) = (Clause::new(Mark::Open, text).seeing(wanted), self.place_of(&keys));
            self.gates.push(Gate { clause, message, place });
            return assumed;
        }
        let allowed = cluster.clone().and_then(|cluster| check(&cluster).map_err(Condition::invalid_spec));
        self.gate(text, &wanted.to_string(), &keys, allowed);
        cluster.ok()
    }

    fn gate(&mut self, text: String, saw: &str, keys: &[&str], outcome: Result<(), Condition>) {
        let (clause, place) = (Clause::new(outcome.is_ok(), text).seeing(saw), self.place_of(keys));
        self.gates.push(Gate {
            clause,
            message: outcome.err().map(|condition| condition.message).unwrap_or_default(),
            place,
        });
    }

    pub(crate) fn place_of(&self, keys: &[&str]) -> Place {
        self.application.place_of(&Path(keys.iter().map(|key| Step::Key((*key).into())).collect()))
    }

    fn place(
        &mut self,
        estate: &Estate,
        roots: &[String],
        rendered: &Rendered,
        (project, cluster): (&Project, &Stored),
    ) -> anyhow::Result<()> {
        let crds: Vec<&Value> =
            rendered.manifests.iter().map(|one| &one.object).filter(|object| Id::of(object).is_crd()).collect();
        let mut targets = BTreeMap::new();
        for manifest in &rendered.manifests {
            let (gvk, (file, line)) = (Gvk::of(&manifest.object), manifest.place());
            let crd = crds.iter().find(|crd| defines(crd, &gvk)).map_or_else(|| estate.crd(&gvk), |crd| (*crd).clone());
            let place =
                Place { file: format!("{}{file}", roots.get(manifest.source).map_or("", String::as_str)).into(), line };
            check_kind(&manifest.object, &place)?;
            let placed = plan::placed(&manifest.object, estate.is_namespaced(&gvk, &crd), &self.application.value);
            let value = placed.map_err(anyhow::Error::msg).with_context(|| place.to_string())?;
            if hooks::is_hook(&value) && hooks::phases(&value).is_empty() {
                continue;
            }
            let id = Id::of(&value);
            let target = Target { refusal: project.permits(cluster, &id).err(), object: Located { value, place } };
            targets.insert(id, target);
        }
        self.targets = targets.into_values().collect();
        Ok(())
    }
}
