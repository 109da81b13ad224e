//! What Git wants beside what the cluster has. Any failure fails the whole, so nothing is pruned on partial knowledge.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use fairway_cluster::{Key, Resource};
use fairway_gitops::{
    Condition, Difference, Id, Project, Setup, has_option,
    health::Checks,
    hooks,
    plan::{self, defines},
    unbuilt,
};
use fairway_manifest::{Gvk, Text, Value};
use fairway_source::{Hold, Manifest, Rendered, Tool};
use tokio::time::Instant;

use crate::{
    Workspace,
    destination::{Connection, Site, Watch},
};

const MAY_BE_MISSING: &str = "SkipDryRunOnMissingResource=true";

pub struct Comparison {
    pub revision: Text,
    /// For each source.
    pub tools: Vec<Tool>,
    /// Sorted by identity.
    pub items: Vec<Item>,
    /// Those in Git, not yet named or marked, and those that earlier syncs have left. They are never out of sync.
    pub(crate) hooks: Vec<Item>,
    pub(crate) live_hooks: BTreeMap<Id, Item>,
    pub(crate) warnings: Vec<Condition>,
    pub checks: Checks,
    pub(crate) project: Project,
    pub(crate) site: Arc<Site>,
    pub(crate) connection: Connection,
}

#[derive(Clone)]
pub struct Item {
    pub id: Id,
    pub gvk: Gvk,
    /// Null for an object that Git no longer has.
    pub target: Value,
    /// Null for an object that is missing, or that we may not look at.
    pub live: Value,
    pub state: State,
    pub(crate) origin: Text,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    Synced,
    OutOfSync,
    /// Another Application has it and wants it, so it is left alone.
    Shared(Key),
    /// The project or the cluster's Secret forbids it.
    Refused(String),
}

/// What one Application's comparisons carry over. It also keeps its clone and its watches alive.
#[derive(Default)]
pub struct Memory {
    pub(crate) holds: Vec<Hold>,
    pub(crate) rendered: Option<Arc<Rendered>>,
    pub(crate) watches: HashMap<Gvk, Vec<Arc<Watch>>>,
    /// Differences that remained after our own write or a dry run of it: defaults, other spellings, mutations.
    pub(crate) accepted: HashMap<Id, Difference>,
    /// Objects that the watch keeps no sound copy of.
    pub(crate) fetched: HashMap<Id, Value>,
}

impl Workspace {
    pub(crate) fn permitted_site(&self, application: &Value) -> Result<(Project, Arc<Site>), Condition> {
        let (project, destination) = (self.admit(application)?, application.at(&["spec", "destination"]));
        let site = self.site(destination)?;
        self.check_destination(application, &project, &site.stored)?;
        Ok((project, site))
    }

    /// What Git says is no older than `fresh_since`.
    pub(crate) async fn compare(
        &self,
        application: &Value,
        revision: Option<&str>,
        fresh_since: Instant,
        memory: &mut Memory,
    ) -> Result<Comparison, Condition> {
        let (revision, rendered) = self.render(application, revision, fresh_since, memory).await?;
        let (project, site) = self.permitted_site(application)?;
        let gvks: Vec<Gvk> = rendered.manifests.iter().map(|manifest| Gvk::of(&manifest.object)).collect();
        let comparison = Comparison {
            revision,
            tools: rendered.tools.clone(),
            ..Comparison::empty(project, site, &gvks, fresh_since).await?
        };
        self.survey(comparison, application, &rendered.manifests, memory).await
    }

    /// Compares with nothing, which lists all that the Application owns.
    pub(crate) async fn compare_with_nothing(
        &self,
        application: &Value,
        fresh_since: Instant,
        memory: &mut Memory,
    ) -> Result<Comparison, Condition> {
        let (project, site) = self.permitted_site(application)?;
        self.survey(Comparison::empty(project, site, &[], fresh_since).await?, application, &[], memory).await
    }
}

impl Comparison {
    async fn empty(project: Project, site: Arc<Site>, kinds: &[Gvk], fresh_since: Instant) -> Result<Self, Condition> {
        let connection = site
            .connection(kinds, fresh_since)
            .await
            .map_err(|error| Condition::comparison(format!("cluster {}: {error}", site.destination.server)))?;
        Ok(Self {
            revision: Text::default(),
            tools: Vec::new(),
            checks: Checks::default(),
            items: Vec::new(),
            hooks: Vec::new(),
            live_hooks: BTreeMap::new(),
            warnings: Vec::new(),
            project,
            site,
            connection,
        })
    }

    pub(crate) fn resource(&self, gvk: &Gvk) -> Option<&Resource> {
        self.connection.discovery.of_kind(&gvk.group, &gvk.kind).find(|found| found.gvk == *gvk)
    }

    pub(crate) fn permits(&self, id: &Id) -> Result<(), String> {
        self.project.permits(&self.site.stored, id)
    }

    pub fn is_synced(&self) -> bool {
        self.items.iter().all(|item| item.state == State::Synced)
    }

    /// Gives each manifest its namespace and its mark. Of two with one identity, the later counts.
    pub(crate) fn targets(
        &mut self,
        application: &Value,
        manifests: &[Manifest],
    ) -> Result<BTreeMap<Id, Item>, Condition> {
        let mut items: BTreeMap<Id, Item> = BTreeMap::new();
        let options = application.at(&["spec", "syncPolicy", "syncOptions"]);
        let is_skipped = |one: &&Manifest| {
            hooks::is_hook(&one.object)
                && hooks::phases(&one.object).is_empty()
                && unbuilt::check_manifest(&one.object).is_ok()
        };
        for Manifest { object, origin, .. } in manifests.iter().filter(|one| !is_skipped(one)) {
            let (gvk, fail) = (Gvk::of(object), |message: &str| Condition::comparison(format!("{origin}: {message}")));
            let is_namespaced = match self.resource(&gvk) {
                Some(resource) => resource.is_namespaced,
                None => match manifests.iter().map(|manifest| &manifest.object).find(|crd| defines(crd, &gvk)) {
                    Some(crd) => crd.at(&["spec", "scope"]).text() == "Namespaced",
                    // An earlier wave is to define it. The next comparison then has its true scope.
                    None if has_option(object, MAY_BE_MISSING)
                        || options.texts().any(|option| option == MAY_BE_MISSING) =>
                    {
                        true
                    }
                    None => {
                        return Err(fail(&format!(
                            "the destination serves no kind {} in {}",
                            gvk.kind,
                            gvk.api_version()
                        )));
                    }
                },
            };
            let placed = plan::placed(object, is_namespaced, application).map_err(|message| fail(&message))?;
            let id = Id::of(&placed);
            let state = self
                .permits(&id)
                .map_or_else(|message| State::Refused(format!("{origin}: {message}")), |()| State::OutOfSync);
            let item = Item {
                id: id.clone(),
                gvk,
                target: self.site.tracker.mark(&placed, application),
                live: Value::Null,
                state,
                origin: origin.clone(),
            };
            if hooks::is_hook(object) {
                self.hooks.push(Item { target: placed, ..item });
            } else if let Some(earlier) = items.insert(id, item) {
                self.warnings.push(Condition::new(
                    "RepeatedResourceWarning",
                    format!("{} is in both {} and {origin}", earlier.id, earlier.origin),
                ));
            }
        }
        Ok(items)
    }
}
