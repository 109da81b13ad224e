//! Keeps the certificates, the registration and each policy's status true.
//!
//! Every replica keeps its certificate current. Only the leader writes the rest, or a replica whose watch lags would
//! undo what another has registered.

use std::{collections::HashMap, future::pending, sync::Arc, time::Duration};

use anyhow::Context;
use base64::{Engine as _, engine::general_purpose::STANDARD};
use fairway_cluster::{Method, Mirror, Watched};
use fairway_context::{Engine, Loaded};
use fairway_manifest::{Value, object};
use futures::{StreamExt, TryStreamExt};
use tokio::{sync::watch, time::Instant};

use crate::{
    Address, Options,
    audience::Stage,
    certificates::{Identity, SECRET},
    registration::{Endpoint, PROBE_ANSWER, PROBE_LABEL, check_conditions},
    status,
};

pub(crate) const LEASE: &str = "kyverno";
const RECHECK: Duration = Duration::from_secs(60);
const RETRY: Duration = Duration::from_secs(1);
/// How long the API server gets to pick up a registration.
const PROBE_PATIENCE: Duration = Duration::from_secs(5);
/// How long every API server has had a bundle before a certificate that only it trusts is served.
const BUNDLE_LAG: Duration = Duration::from_secs(2);
const STATUS_WRITERS: usize = 8;

pub(crate) struct Controller {
    pub(crate) engine: Arc<Engine>,
    pub(crate) options: Arc<Options>,
    pub(crate) identity: Arc<Identity>,
    pub(crate) tokens: crate::caller::Tokens,
}

/// What earlier rounds established. Whatever may have gone stale is cleared.
#[derive(Default)]
struct Known {
    /// The registrations under which the probes last reached us.
    confirmed: HashMap<Stage, Value>,
    /// The API server's objection to each set of match conditions, by their digest.
    objections: HashMap<u64, Result<(), String>>,
    owner: Option<Value>,
    identity: Option<Value>,
}

impl Controller {
    /// Ends when the shutdown begins.
    pub(crate) async fn run(self) {
        let bundle = watch::Sender::new(String::new());
        let lease = self.engine.lease(LEASE);
        let lead = lease.lead(self.engine.shutdown.begun(), || self.lead(bundle.subscribe()));
        tokio::select! {
            () = lead => {}
            () = self.keep_certificate(&bundle) => {}
        }
    }

    async fn keep_certificate(&self, bundle: &watch::Sender<String>) {
        let (cluster, namespace) = (&self.engine.cluster, &self.engine.options.namespace);
        let mut secret = Mirror::start(cluster, Watched::named(&self.engine.own("secrets"), SECRET), |_, _| ());
        // It is written last, so the others have its bundle too.
        let [_, last] = Stage::Validating.names();
        let mut registered =
            Mirror::start(cluster, Watched::named(&Stage::Validating.collection(), &last), |configuration, _| {
                configuration
                    .field("webhooks")
                    .items()
                    .first()
                    .map(|webhook| webhook.at(&["clientConfig", "caBundle"]).clone())
            });
        loop {
            let renewed = self.identity.renew(cluster, namespace, &self.options.address.host(namespace)).await;
            let take_over = async {
                let Ok(current) = renewed.inspect_err(|error| {
                    tracing::warn!("cannot keep certificates in the Secret {namespace}/{SECRET}: {error:#}")
                }) else {
                    return tokio::time::sleep(RETRY).await;
                };
                let wanted = [Some(Value::from(STANDARD.encode(&current)))];
                bundle.send_if_modified(|old| std::mem::replace(old, current) != *old);
                while !registered.values().is_ok_and(|found| found == wanted) {
                    registered.changed().await;
                }
                // A Service sends nothing, the probe included, to a Pod that is not ready.
                if matches!(self.options.address, Address::Service(_))
                    || self.tokens.leader().await != self.engine.options.identity
                {
                    self.engine.health.set_ready("admission");
                }
                tokio::time::sleep(BUNDLE_LAG).await;
                self.identity.serve_current();
                tokio::time::sleep(RECHECK).await;
            };
            tokio::select! {
                () = take_over => {}
                () = secret.changed() => {}
            }
        }
    }

    async fn lead(&self, mut bundle: watch::Receiver<String>) {
        let (mut policies, mut discovery) = (self.engine.policies.clone(), self.engine.discovery.clone());
        let [mut mutating, mut validating] = Stage::ALL
            .map(|stage| Mirror::start(&self.engine.cluster, Watched::metadata(stage.collection()), |_, _| ()));
        let mut tokens = self.tokens.known.clone();
        if bundle.wait_for(|bundle| !bundle.is_empty()).await.is_err() {
            pending::<()>().await;
        }
        let (mut known, mut recheck) = (Known::default(), Instant::now() + RECHECK);
        loop {
            let trusted = bundle.borrow_and_update().clone();
            let outcome = self.reconcile(&trusted, &mut known).await.inspect_err(|error| tracing::warn!("{error:#}"));
            let wake = if outcome.is_err() { Instant::now() + RETRY } else { recheck };
            tokio::select! {
                _ = policies.changed() => {}
                _ = discovery.changed() => {}
                _ = bundle.changed() => {}
                _ = tokens.changed() => {}
                () = mutating.changed() => drop(known.confirmed.remove(&Stage::Mutating)),
                () = validating.changed() => drop(known.confirmed.remove(&Stage::Validating)),
                () = tokio::time::sleep_until(wake) => (known, recheck) = (Known::default(), Instant::now() + RECHECK),
            }
        }
    }

    async fn reconcile(&self, bundle: &str, known: &mut Known) -> anyhow::Result<()> {
        let loaded = self.engine.loaded();
        let reached = self.register(&loaded, bundle, known).await.map_err(|error| format!("{error:#}"));
        if reached.is_ok() {
            self.engine.health.set_ready("admission");
        }
        let update = |stored: &Arc<fairway_context::Stored>| {
            let objection = known.objections.get(&stored.policy.match_conditions.digest()).cloned();
            status::update(&self.engine, stored.clone(), objection.unwrap_or(Ok(())).and(reached.clone()))
        };
        let updates: Vec<_> = loaded.stored.iter().map(update).collect();
        let written: Result<(), _> =
            futures::stream::iter(updates).buffer_unordered(STATUS_WRITERS).try_collect().await;
        reached.map_err(anyhow::Error::msg)?;
        written.context("cannot write a policy's status")
    }

    /// Succeeds once the API server calls us under the registration that `loaded` needs.
    async fn register(&self, loaded: &Loaded, ca_bundle: &str, known: &mut Known) -> anyhow::Result<()> {
        let (cluster, discovery, settings) = (&self.engine.cluster, self.engine.kinds(), &*loaded.settings);
        let suffix = self.tokens.suffix().context("the Lease has not been seen yet")?;
        let conditions =
            loaded.set.policies().iter().map(|policy| &policy.match_conditions).chain([&settings.match_conditions]);
        for conditions in conditions.filter(|conditions| !conditions.is_empty()).collect::<Vec<&Value>>() {
            if let std::collections::hash_map::Entry::Vacant(place) = known.objections.entry(conditions.digest()) {
                let objection = place.insert(check_conditions(cluster, conditions).await?);
                if let Err(objection) = objection {
                    tracing::warn!("match conditions are left out of the registration: {objection}");
                }
            }
        }
        let owner = match (&known.owner, &self.options.owner) {
            (None, Some(name)) => {
                cluster.get(&format!("/apis/rbac.authorization.k8s.io/v1/clusterroles/{name}")).await?.reference()
            }
            (owner, _) => owner.as_ref().into(),
        };
        if known.identity.is_none() {
            // The question itself passes through admission, so it fails until a stale registration is replaced.
            known.identity = cluster.identity().await.inspect_err(|error| tracing::warn!("{error:#}")).ok();
        }
        let published = self.engine.published(loaded, known.identity.as_ref().into()).to_annotation();
        let (owner, mut probes) = (&*known.owner.insert(owner), Vec::new());
        for stage in Stage::ALL {
            let (address, namespace) = (&self.options.address, &self.engine.options.namespace);
            let endpoint = Endpoint { address, namespace, ca_bundle, settings, owner, stage };
            let is_sound = |conditions: &Value| known.objections.get(&conditions.digest()).is_none_or(Result::is_ok);
            let mut resources = endpoint.for_resources(loaded, &discovery, &suffix, is_sound);
            if stage == Stage::Validating {
                resources = resources.merged(&object! { "metadata": object! { "annotations": &published } });
            }
            if known.confirmed.get(&stage) != Some(&resources) {
                known.confirmed.remove(&stage);
                // The API server learns of both through one watch, in order. So when the second one's probe matches
                // the version of the first, it has the first.
                let token =
                    format!("{}-{}", stage.verb(), self.store(stage, &resources).await?.meta("resourceVersion").text());
                self.store(stage, &endpoint.for_policies(&token)).await?;
                probes.push((stage, resources, token));
            }
        }
        for (stage, resources, token) in probes {
            self.probe(&token).await.context("the API server is not calling the webhook")?;
            known.confirmed.insert(stage, resources);
        }
        Ok(())
    }

    async fn store(&self, stage: Stage, wanted: &Value) -> anyhow::Result<Value> {
        let is_current = |live: &Value| {
            live.field("webhooks").items() == wanted.field("webhooks").items()
                && fairway_merge::patched(live.field("metadata"), wanted.field("metadata")) == *live.field("metadata")
        };
        let write = async {
            match self.engine.cluster.find(&format!("{}/{}", stage.collection(), wanted.name())).await? {
                Some(live) if is_current(&live) => Ok(live),
                live => self.engine.cluster.save(&stage.collection(), live.as_ref(), wanted).await,
            }
        };
        write.await.with_context(|| format!("cannot register {}", wanted.name()))
    }

    /// Asks for a dry run that only our probe webhook refuses.
    async fn probe(&self, token: &str) -> anyhow::Result<()> {
        let path =
            format!("/apis/coordination.k8s.io/v1/namespaces/{}/leases?dryRun=All", self.engine.options.namespace);
        let metadata = object! { "name": "fairway-probe", "labels": Value::object([(PROBE_LABEL, token.into())]) };
        let lease = object! { "apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": metadata };
        let (began, mut pause) = (Instant::now(), Duration::from_millis(5));
        loop {
            let cause = match self.engine.cluster.write(Method::POST, &path, &lease).await {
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
