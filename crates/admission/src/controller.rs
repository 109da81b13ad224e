//! Keeps the certificates, the registration and each policy's status true.

use std::{sync::Arc, time::Duration};

use anyhow::Context;
use fairway_cluster::{Cluster, Discovery, Method, Mirror, Watched};
use fairway_manifest::{Value, object};
use fairway_server::Health;
use futures::{StreamExt, TryStreamExt};
use tokio::{sync::watch, time::Instant};

use crate::{
    Address, Options,
    certificates::{Identity, SECRET},
    registration::{CONFIGURATIONS, Endpoint, PROBE_ANSWER, PROBE_LABEL},
    status,
    store::{Loaded, Policies},
};

const RECHECK: Duration = Duration::from_secs(60);
const RETRY: Duration = Duration::from_secs(1);
/// Discovery lags behind a new CRD, so it is read again for this long after one changes.
const DISCOVERY_LAG: Duration = Duration::from_secs(2);
/// How long the API server gets to pick up a registration.
const PROBE_PATIENCE: Duration = Duration::from_secs(5);
const STATUS_WRITERS: usize = 8;

pub(crate) struct Controller {
    pub(crate) cluster: Cluster,
    pub(crate) options: Options,
    pub(crate) identity: Arc<Identity>,
    pub(crate) policies: Policies,
    pub(crate) discovery: watch::Sender<Arc<Discovery>>,
    pub(crate) health: Arc<Health>,
}

/// What earlier rounds established. Whatever may have gone stale is cleared.
#[derive(Default)]
struct Known {
    ca_bundle: Option<String>,
    /// The registration under which the probe last reached us.
    confirmed: Option<Value>,
    is_discovery_current: bool,
}

impl Controller {
    pub(crate) async fn run(mut self) {
        let changes = |path: String| Mirror::start(&self.cluster, Watched { path, is_metadata_only: true }, |_, _| ());
        let mut secret = changes(format!(
            "/api/v1/namespaces/{}/secrets?fieldSelector=metadata.name={SECRET}",
            self.options.namespace
        ));
        let mut configurations = changes(CONFIGURATIONS.to_owned());
        let mut crds = changes("/apis/apiextensions.k8s.io/v1/customresourcedefinitions".to_owned());
        let mut services = changes("/apis/apiregistration.k8s.io/v1/apiservices".to_owned());
        let (mut known, mut kinds_changed, mut recheck) = (Known::default(), None, Instant::now() + RECHECK);
        loop {
            let outcome = self.reconcile(&mut known).await.inspect_err(|error| tracing::warn!("{error:#}"));
            let is_settling = kinds_changed.is_some_and(|at: Instant| at.elapsed() < DISCOVERY_LAG);
            let wake = if outcome.is_err() { Instant::now() + RETRY } else { recheck };
            tokio::select! {
                _ = self.policies.changed() => {}
                () = secret.changed() => known.ca_bundle = None,
                () = configurations.changed() => known.confirmed = None,
                () = crds.changed() => (kinds_changed, known.is_discovery_current) = (Some(Instant::now()), false),
                () = services.changed() => (kinds_changed, known.is_discovery_current) = (Some(Instant::now()), false),
                () = tokio::time::sleep(DISCOVERY_LAG / 4), if is_settling => known.is_discovery_current = false,
                () = tokio::time::sleep_until(wake) => (known, recheck) = (Known::default(), Instant::now() + RECHECK),
            }
        }
    }

    async fn reconcile(&self, known: &mut Known) -> anyhow::Result<()> {
        let Some(loaded) = self.policies.borrow().clone() else { return Ok(()) };
        if !known.is_discovery_current {
            let before = self.discovery.borrow().clone();
            self.discovery.send_replace(
                before.refreshed(&self.cluster).await.context("cannot discover the cluster's kinds")?.into(),
            );
            known.is_discovery_current = true;
        }
        let discovery = self.discovery.borrow().clone();
        let reached = self.register(&loaded, &discovery, known).await.map_err(|error| format!("{error:#}"));
        if reached.is_ok() {
            self.health.set_ready("admission");
        }
        let updates: Vec<_> =
            loaded.stored.iter().map(|stored| status::update(&self.cluster, stored, &discovery, &reached)).collect();
        let written: Result<(), _> =
            futures::stream::iter(updates).buffer_unordered(STATUS_WRITERS).try_collect().await;
        reached.map_err(anyhow::Error::msg)?;
        written.context("cannot write a policy's status")
    }

    /// Succeeds once the API server calls us under the registration that `loaded` needs.
    async fn register(&self, loaded: &Loaded, discovery: &Discovery, known: &mut Known) -> anyhow::Result<()> {
        let Options { namespace, address, .. } = &self.options;
        let ca_bundle = match &mut known.ca_bundle {
            Some(bundle) => bundle,
            unknown => {
                let renewed = self.identity.renew(&self.cluster, namespace, &address.host(namespace)).await;
                unknown.insert(
                    renewed.with_context(|| format!("cannot keep certificates in the Secret {namespace}/{SECRET}"))?,
                )
            }
        };
        let endpoint = Endpoint { address, namespace, ca_bundle };
        let resources = endpoint.for_resources(&loaded.set, discovery);
        if known.confirmed.as_ref() == Some(&resources) {
            return Ok(());
        }
        known.confirmed = None;
        // The API server learns of both through one watch, in order. So when the second one's probe matches the
        // version of the first, it has the first.
        let token = self.store(&resources).await?.meta("resourceVersion").to_text();
        self.store(&endpoint.for_policies(&token)).await?;
        if matches!(address, Address::Service(_)) {
            // A Service sends nothing, the probe included, to a Pod that is not ready.
            self.health.set_ready("admission");
        }
        self.probe(&token).await.context("the API server is not calling the webhook")?;
        known.confirmed = Some(resources);
        Ok(())
    }

    async fn store(&self, wanted: &Value) -> anyhow::Result<Value> {
        let write = async {
            match self.cluster.find(&format!("{CONFIGURATIONS}/{}", wanted.name())).await? {
                Some(live) if live.field("webhooks").items() == wanted.field("webhooks").items() => Ok(live),
                live => self.cluster.save(CONFIGURATIONS, live.as_ref(), wanted).await,
            }
        };
        write.await.with_context(|| format!("cannot register {}", wanted.name()))
    }

    /// Asks for a dry run that only our probe webhook refuses.
    async fn probe(&self, token: &str) -> anyhow::Result<()> {
        let path = format!("/apis/coordination.k8s.io/v1/namespaces/{}/leases?dryRun=All", self.options.namespace);
        let metadata = object! { "name": "fairway-probe", "labels": Value::object([(PROBE_LABEL, token.into())]) };
        let lease = object! { "apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": metadata };
        let (began, mut pause) = (Instant::now(), Duration::from_millis(5));
        loop {
            let cause = match self.cluster.write(Method::POST, &path, &lease).await {
                Err(error) if error.to_string().contains(PROBE_ANSWER) => return Ok(()),
                Err(error) => error.into(),
                Ok(_) => anyhow::anyhow!("it has not picked up the registration"),
            };
            if began.elapsed() > PROBE_PATIENCE {
                return Err(cause);
            }
            tokio::time::sleep(pause).await;
            pause = (2 * pause).min(RETRY);
        }
    }
}
