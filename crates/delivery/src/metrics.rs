//! Argo CD's metrics about Applications, clusters and Git.

use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use fairway_cluster::Key;
use fairway_gitops::{Setup, autosync, project_name, url};
use fairway_manifest::{Text, Value};
use fairway_server::{Labels, Metrics, Scrape, Timings, labels};

use crate::{Workspace, is_running};

#[derive(Default)]
pub(crate) struct Figures {
    /// Finished syncs, by Application, phase and whether it was a dry run.
    syncs: Mutex<HashMap<(Key, Text, bool), u64>>,
    /// By the Application's namespace and the destination's server.
    reconciliations: Mutex<HashMap<[Text; 2], Timings>>,
    /// By repository and command.
    git: Mutex<HashMap<[Text; 2], Timings>>,
    pub(crate) renderings: AtomicU64,
}

fn observe(all: &Mutex<HashMap<[Text; 2], Timings>>, key: [&str; 2], took: Duration) {
    let mut all = all.lock().unwrap_or_else(PoisonError::into_inner);
    all.entry(key.map(Text::from)).or_default().add(took);
}

impl Figures {
    /// Counts the sync that a write has ended, if it has.
    pub(crate) fn count_sync(&self, before: &Value, after: &Value) {
        let [old, new] = [before, after].map(|application| application.at(&["status", "operationState"]));
        if is_running(old) && !is_running(new) {
            let key = (after.namespace().into(), after.name().into());
            let series = (key, new.field("phase").to_text(), new.at(&["operation", "sync", "dryRun"]).is_true());
            *self.syncs.lock().unwrap_or_else(PoisonError::into_inner).entry(series).or_default() += 1;
        }
    }

    pub(crate) fn time_reconciliation(&self, namespace: &str, server: &str, took: Duration) {
        observe(&self.reconciliations, [namespace, server], took);
    }

    pub(crate) fn time_git(&self, repository: &str, command: &str, took: Duration) {
        observe(&self.git, [&url::normalize(repository), command], took);
    }
}

impl Workspace {
    pub fn expose(self: &Arc<Self>, metrics: &Metrics) {
        let workspace = self.clone();
        metrics.expose(move |scrape| {
            workspace.expose_applications(scrape);
            workspace.expose_clusters(scrape);
            workspace.expose_git(scrape);
        });
    }

    /// Only the leader has figures, so that a sum over replicas counts each Application once.
    fn expose_applications(&self, scrape: &mut Scrape<'_>) {
        let reconciliations = self.figures.reconciliations.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let mut all = self.applications.read_last(Clone::clone);
        all.retain(|(namespace, _), _| self.is_leading() && self.is_enabled(namespace));
        let common = |application: &Value, own: Labels| {
            let server =
                self.site(application.at(&["spec", "destination"])).map(|site| site.destination.server.clone());
            let common = labels! {
                "namespace": application.namespace(), "name": application.name(), "project": project_name(application),
                "dest_server": server.unwrap_or_default(),
            };
            [common, own].concat()
        };
        let info = all.values().map(|application| {
            let [sync, health] = ["sync", "health"].map(|part| application.at(&["status", part, "status"]).as_str().unwrap_or("Unknown"));
            let operation = [("delete", application.meta("deletionTimestamp")), ("sync", application.field("operation"))];
            let own = labels! {
                "autosync_enabled": autosync::is_automated(application), "sync_status": sync, "health_status": health,
                "repo": url::without_credentials(&url::normalize(fairway_gitops::sources::of(application.field("spec")).first().map_or("", |source| source.field("repoURL").text()))),
                "dest_namespace": application.at(&["spec", "destination", "namespace"]).text(),
                "operation": operation.iter().find(|(_, sign)| !sign.is_null()).map_or("", |(name, _)| name),
            };
            (common(application, own), 1)
        });
        scrape.gauges("argocd_app_info", "The state of each Application.", info);
        let mut syncs = self.figures.syncs.lock().unwrap_or_else(PoisonError::into_inner);
        syncs.retain(|(key, ..), _| all.contains_key(key));
        let syncs = syncs.iter().filter_map(|((key, phase, is_dry_run), count)| {
            Some((common(all.get(key)?, labels! { "phase": phase, "dry_run": is_dry_run }), *count))
        });
        scrape.counters("argocd_app_sync", "Finished syncs.", syncs);
        let series = reconciliations
            .into_iter()
            .map(|([namespace, server], took)| (labels! { "namespace": namespace, "dest_server": server }, took));
        scrape.histograms("argocd_app_reconcile", "Seconds to compare one Application.", series);
    }

    fn expose_clusters(&self, scrape: &mut Scrape<'_>) {
        let sites: Vec<_> = self
            .sites
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .values()
            .map(|site| (site.destination.clone(), site.census()))
            .collect();
        let each = |figure: usize| {
            sites.iter().map(move |(site, census)| {
                (labels! { "server": site.server }, census.get(figure).copied().unwrap_or(0))
            })
        };
        scrape.gauges(
            "argocd_cluster_info",
            "The clusters in use.",
            sites.iter().map(|(site, _)| (labels! { "server": site.server, "name": site.name }, 1)),
        );
        scrape.gauges("argocd_cluster_connection_status", "1 if the cluster answered when it was last asked.", each(0));
        scrape.gauges("argocd_cluster_api_resources", "Watches on the cluster.", each(1));
        scrape.gauges("argocd_cluster_api_resource_objects", "Objects in those watches.", each(2));
    }

    fn expose_git(&self, scrape: &mut Scrape<'_>) {
        let (mut all, open) =
            (self.figures.git.lock().unwrap_or_else(PoisonError::into_inner), self.repositories.urls());
        all.retain(|[repository, _], _| open.iter().any(|open| url::normalize(open) == *repository));
        let series = || {
            all.iter().map(|([repository, command], took)| {
                (labels! { "repo": repository, "request_type": command }, took.clone())
            })
        };
        scrape.counters(
            "argocd_git_request",
            "Requests to Git servers.",
            series().map(|(labels, took)| (labels, took.count)),
        );
        scrape.histograms("argocd_git_request_duration_seconds", "Their time.", series());
        let renderings = [(Labels::new(), self.figures.renderings.load(Ordering::Relaxed))];
        scrape.counters("fairway_renderings", "Renderings of an Application whose inputs had changed.", renderings);
    }
}
