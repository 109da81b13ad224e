//! One set of watches for all the policy components of a process.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use fairway_cluster::{Cluster, Discovery, Lease};
use fairway_manifest::Value;
use fairway_preflight::Published;
use fairway_server::{Health, Shutdown};
use tokio::{
    sync::{mpsc, watch},
    time::Instant,
};

use crate::{Limits, Loaded, Session, Sources, relay, store};

/// The field manager of the background controller's writes.
pub const BACKGROUND_MANAGER: &str = "background-controller";

const MAX_FETCHED_BYTES: usize = 256 << 20;

pub struct Options {
    /// Our own namespace. It holds the certificates, the Leases and the settings.
    pub namespace: String,
    /// The name of the settings ConfigMap.
    pub settings: String,
    /// Where exceptions count: in one namespace, in `*`, or nowhere.
    pub exception_namespace: Option<String>,
    /// How often everything is judged again. `None` turns scans off.
    pub scan_interval: Option<Duration>,
    /// Patterns for the hosts that a `Policy` may call. One without wildcards may also be a local address.
    pub allowed_hosts: Vec<String>,
    /// What this process calls itself in a Lease.
    pub identity: String,
}

pub struct Engine {
    pub cluster: Cluster,
    pub options: Options,
    /// The last complete state, also while a watch is down.
    pub policies: watch::Receiver<Arc<Loaded>>,
    pub discovery: watch::Receiver<Arc<Discovery>>,
    pub sources: Arc<Sources>,
    pub health: Arc<Health>,
    pub shutdown: Shutdown,
    results: OnceLock<mpsc::Sender<Value>>,
}

impl Engine {
    /// Starts the watches, and waits until they are current.
    pub async fn start(cluster: Cluster, options: Options, health: Arc<Health>, shutdown: Shutdown) -> Arc<Self> {
        let settings = Some((options.namespace.as_str(), options.settings.as_str()));
        let (mut policies, mut discovery) =
            (store::watch(&cluster, options.exception_namespace.as_deref(), settings), Discovery::follow(&cluster));
        drop(tokio::join!(policies.changed(), discovery.changed()));
        let sources = Arc::new(Sources::new(cluster.clone(), discovery.clone(), &options.allowed_hosts));
        let engine = Arc::new(Self {
            cluster,
            options,
            policies,
            discovery,
            sources,
            health,
            shutdown,
            results: OnceLock::new(),
        });
        let own = engine.clone();
        engine.health.metrics.expose(move |scrape| own.sources.tally.expose(scrape, &own.loaded()));
        let own = engine.clone();
        tokio::spawn(async move {
            let mut policies = own.policies.clone();
            while policies.changed().await.is_ok() {
                own.sources.tally.retain(&own.loaded());
            }
        });
        engine
    }

    pub fn loaded(&self) -> Arc<Loaded> {
        self.policies.borrow().clone()
    }

    pub fn kinds(&self) -> Arc<Discovery> {
        self.discovery.borrow().clone()
    }

    /// Look-ups that are still open at `deadline` fail.
    pub fn session(&self, deadline: Instant, is_dry_run: bool) -> Session {
        Session::new(self.sources.clone(), Limits { deadline: Some(deadline), bytes: MAX_FETCHED_BYTES, is_dry_run })
    }

    /// The way to the reports leader.
    pub fn results(self: &Arc<Self>) -> &mpsc::Sender<Value> {
        self.results.get_or_init(|| relay::sender(self.clone()))
    }

    /// What admission says of itself, if it makes its look-ups as `user`.
    pub fn published(&self, loaded: &Loaded, user: Value) -> Published {
        Published {
            settings: loaded.settings.clone(),
            exception_namespace: self.options.exception_namespace.clone(),
            user,
        }
    }

    pub fn lease(&self, name: &'static str) -> Lease {
        Lease::new(&self.cluster, &self.options.namespace, name, &self.options.identity)
    }

    pub fn trigger_records(&self) -> String {
        format!("/apis/fairway.dev/v1/namespaces/{}/triggerrecords", self.options.namespace)
    }

    /// The path of a core collection in our namespace.
    pub fn own(&self, plural: &str) -> String {
        format!("/api/v1/namespaces/{}/{plural}", self.options.namespace)
    }
}
