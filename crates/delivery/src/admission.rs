//! Fairway's admission at a destination, as it has published itself there.

use std::{
    sync::{Arc, Mutex, OnceLock, PoisonError},
    time::Duration,
};

use fairway_cluster::{Cluster, Mirror, Watched};
use fairway_context::{Limits, Loaded, Session, Sources, watch_policies};
use fairway_manifest::Value;
use fairway_policy::{Answer, Need, PolicySet, World};
use fairway_preflight::{Admission, Published, Rehearsal};
use tokio::{
    runtime::Handle,
    sync::{OnceCell, Semaphore, watch},
    time::{Instant, timeout},
};

use crate::destination::Connection;

const PATIENCE: Duration = Duration::from_secs(5);
const LOOK_UP_PATIENCE: Duration = Duration::from_secs(30);
const MAX_FETCHED_BYTES: usize = 256 << 20;
/// Each takes a thread.
static REHEARSALS: Semaphore = Semaphore::const_new(8);

/// Nothing is watched until a sync asks, and no policy unless Fairway's admission is there.
#[derive(Default)]
pub(crate) struct Outpost {
    published: OnceLock<Mirror<Option<Published>>>,
    followed: Mutex<Option<Arc<Followed>>>,
    identity: OnceCell<Value>,
}

struct Followed {
    published: Published,
    policies: watch::Receiver<Arc<Loaded>>,
    /// With admission's permissions. With ours, a tenant's policy could read what admission may not.
    sources: Arc<Sources>,
}

/// What is in force at one moment.
pub(crate) struct Snapshot {
    admission: Admission,
    set: Arc<PolicySet>,
    sources: Arc<Sources>,
    user: Value,
}

/// What cannot be read now is left to the API server to decide.
struct Live {
    runtime: Handle,
    session: Session,
    may_read: bool,
}

impl Outpost {
    /// `None` if there is no admission of ours, or if it cannot be read. Dry runs are then all that there is.
    pub(crate) async fn snapshot(&self, Connection { cluster, discovery, .. }: &Connection) -> Option<Snapshot> {
        let watch = || {
            Mirror::start(cluster, Watched::named(Published::COLLECTION, Published::HOLDER), |object, _| {
                Published::read(object)
            })
        };
        let published = self.published.get_or_init(watch);
        timeout(PATIENCE, published.started()).await.ok()?;
        let published = published.values().ok()?.pop().flatten();
        let followed = {
            let mut known = self.followed.lock().unwrap_or_else(PoisonError::into_inner);
            if known.as_ref().map(|known| &known.published) != published.as_ref() {
                *known = published.map(|published| Followed::start(cluster, published, discovery.clone()).into());
            }
            known.clone()?
        };
        // This clone has seen nothing yet, so it waits only until the first listing.
        let mut policies = followed.policies.clone();
        timeout(PATIENCE, policies.changed()).await.ok()?.ok()?;
        let loaded = policies.borrow().clone();
        let stored = loaded.stored.iter().map(|stored| stored.policy.clone());
        Some(Snapshot {
            admission: Admission::new(followed.published.clone(), stored, loaded.exceptions.iter().cloned()),
            set: loaded.set.clone(),
            sources: followed.sources.clone(),
            user: self.identity.get_or_try_init(|| cluster.identity()).await.cloned().unwrap_or_default(),
        })
    }

    /// It tells of the next change of a policy or an exception.
    pub(crate) fn changes(&self) -> Option<watch::Receiver<Arc<Loaded>>> {
        let mut policies = self.followed.lock().unwrap_or_else(PoisonError::into_inner).as_ref()?.policies.clone();
        policies.mark_unchanged();
        Some(policies)
    }
}

impl Followed {
    fn start(cluster: &Cluster, published: Published, discovery: Arc<fairway_cluster::Discovery>) -> Self {
        Self {
            policies: watch_policies(cluster, published.exception_namespace.as_deref(), None),
            sources: Sources::new(cluster.clone(), watch::channel(discovery).1, &[]).calling_as(&published.user).into(),
            published,
        }
    }
}

impl Snapshot {
    pub(crate) fn has_policies(&self) -> bool {
        !self.set.policies().is_empty()
    }

    /// Gives `work` two rehearsals that start from now, on a thread that may wait for look-ups.
    pub(crate) async fn rehearse<R: Send + 'static>(
        self,
        work: impl FnOnce([Rehearsal<'_>; 2]) -> R + Send + 'static,
    ) -> Option<R> {
        let _place = REHEARSALS.acquire().await;
        let limits =
            Limits { deadline: Some(Instant::now() + LOOK_UP_PATIENCE), bytes: MAX_FETCHED_BYTES, is_dry_run: true };
        let may_read = !self.admission.published.user.is_null();
        let live = Live { runtime: Handle::current(), session: Session::new(self.sources.clone(), limits), may_read };
        let now = jiff::Timestamp::now();
        let run = move || work([(); 2].map(|()| Rehearsal::new(&self.admission, &self.set, &live, &self.user, now)));
        tokio::task::spawn_blocking(run).await.ok()
    }
}

impl World for Live {
    fn answer(&self, need: &Need) -> Option<Answer> {
        // A service may act on a call, and may not be reachable from here.
        let is_asked = matches!(need, Need::NamespaceLabels(_) | Need::Roles(_))
            || (self.may_read && matches!(need, Need::Api { .. }));
        is_asked.then(|| self.runtime.block_on(self.session.fetch(need.clone()))).filter(Answer::is_certain)
    }
}
