//! Electing a leader through a Lease.
//!
//! A Lease does not fence, so the leader drops its work well before another may take over, whether or not it can
//! reach the API server. Clocks are never compared: a Lease has run out when it was seen not to change for its duration.

use std::time::Duration;

use fairway_manifest::{Value, object};
use tokio::time::{Instant, sleep, sleep_until, timeout, timeout_at};

use crate::{Cluster, Error, Mirror, Watched};

const DURATION: Duration = Duration::from_secs(15);
/// The leader stops once it has not renewed for this long.
const TENURE: Duration = Duration::from_secs(10);
const RENEWAL: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Lease {
    pub cluster: Cluster,
    pub namespace: String,
    pub name: &'static str,
    /// No two running processes have the same. One that restarts takes its own Lease back at once.
    pub identity: String,
    /// What the leader tells others.
    pub annotations: Value,
}

impl Lease {
    pub fn new(cluster: &Cluster, namespace: &str, name: &'static str, identity: &str) -> Self {
        Self {
            cluster: cluster.clone(),
            namespace: namespace.into(),
            name,
            identity: identity.into(),
            annotations: Value::Null,
        }
    }

    /// Runs `work` whenever this process leads. When `stop` ends, the Lease is handed on.
    pub async fn lead<Work: Future<Output = ()>>(&self, stop: impl Future<Output = ()>, work: impl Fn() -> Work) {
        let terms = async {
            loop {
                let (held, since) = self.acquire().await;
                tracing::info!("leading {}", self.name);
                tokio::select! {
                    () = work() => {}
                    () = self.keep(held, since) => tracing::warn!("lost the Lease {}", self.name),
                }
            }
        };
        tokio::select! {
            () = stop => {}
            () = terms => {}
        }
        let release = async {
            let held = self.cluster.get(&self.path()).await?;
            if self.is_ours(&held) {
                let free = held.without(&["spec", "holderIdentity"]);
                self.cluster.save(&self.collection(), Some(&held), &free).await?;
            }
            Ok::<(), Error>(())
        };
        // If this fails, the Lease runs out by itself.
        drop(timeout(RENEWAL, release).await);
    }

    /// The Lease as it changes.
    pub fn watch(&self) -> Mirror<Value> {
        Mirror::start(&self.cluster, Watched::named(&self.collection(), self.name), |lease, _| lease.clone())
    }

    pub fn collection(&self) -> String {
        format!("/apis/coordination.k8s.io/v1/namespaces/{}/leases", self.namespace)
    }

    fn path(&self) -> String {
        format!("{}/{}", self.collection(), self.name)
    }

    fn is_ours(&self, lease: &Value) -> bool {
        lease.at(&["spec", "holderIdentity"]).text() == self.identity
    }

    async fn acquire(&self) -> (Value, Instant) {
        let (mut watch, mut seen) = (self.watch(), (None, Instant::now()));
        loop {
            watch.ready().await;
            let current = watch.read(|all| all.values().next().cloned()).unwrap_or_default();
            if current != seen.0 {
                seen = (current.clone(), Instant::now());
            }
            let is_held = |lease: &Value| !lease.at(&["spec", "holderIdentity"]).is_empty() && !self.is_ours(lease);
            let mut due = seen.1 + DURATION;
            if !current.as_ref().is_some_and(is_held) || Instant::now() >= due {
                let asked = Instant::now();
                match self.claim(current.as_ref()).await {
                    Ok(held) if asked.elapsed() < TENURE => return (held, asked),
                    Err(error) if !error.has_code(409) => {
                        tracing::warn!("cannot take the Lease {}: {error}", self.name)
                    }
                    _ => {}
                }
                due = Instant::now() + RENEWAL;
            }
            tokio::select! {
                () = watch.changed() => {}
                () = sleep_until(due) => {}
            }
        }
    }

    /// Ends when the Lease can no longer be counted on.
    async fn keep(&self, mut held: Value, mut since: Instant) {
        loop {
            let renewal = async {
                sleep(RENEWAL).await;
                let asked = Instant::now();
                match self.claim(Some(&held)).await {
                    // An earlier renewal may have been stored although its answer was lost.
                    Err(error) if error.has_code(409) || error.has_code(404) => {
                        self.cluster.find(&self.path()).await.map(|now| (now.unwrap_or_default(), since))
                    }
                    renewed => renewed.map(|renewed| (renewed, asked)),
                }
            };
            match timeout_at(since + TENURE, renewal).await {
                Ok(Ok(renewed)) if self.is_ours(&renewed.0) => (held, since) = renewed,
                Ok(Err(error)) => tracing::warn!("cannot renew the Lease {}: {error}", self.name),
                _ => return,
            }
        }
    }

    async fn claim(&self, current: Option<&Value>) -> Result<Value, Error> {
        let now = Value::from(format!("{:.6}", jiff::Timestamp::now()));
        let acquired = current.filter(|lease| self.is_ours(lease)).map(|lease| lease.at(&["spec", "acquireTime"]));
        let spec = object! {
            "holderIdentity": self.identity.as_str(), "leaseDurationSeconds": DURATION.as_secs() as i64,
            "acquireTime": acquired.unwrap_or(&now), "renewTime": &now,
        };
        let metadata = object! { "name": self.name, "annotations": &self.annotations }.compact();
        self.cluster.save(&self.collection(), current, &object! { "metadata": metadata, "spec": spec }).await
    }
}
