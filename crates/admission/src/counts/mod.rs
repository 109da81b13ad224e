//! Exact limits. A rule that lists the kind being created also sees what was admitted and is not stored yet.
//!
//! Requests for one kind and namespace are judged one at a time, and each that is admitted takes a place in a ledger.
//! The ledger is written by compare-and-swap, so replicas that judged on the same state cannot both succeed.

mod book;
mod ledger;
mod roll;

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use fairway_cluster::Resource;
use fairway_context::{Engine, Session};
use fairway_manifest::{Gvk, Text};
use fairway_policy::{Answer, Finding, Method, Need, Operation, Phase, Policy, Request};
use jiff::Timestamp;
use tokio::time::{Instant, timeout_at};

use self::{book::Book, roll::Roll};

/// Lists beyond these are fetched like any other look-up.
const MAX_LISTS: usize = 16;
const MAX_LOOK_UPS: usize = 256;
/// What has not been used for this long is dropped. It is well above the time that a dead watch can go unnoticed.
const IDLE: Duration = Duration::from_secs(300);

pub(crate) struct Counts {
    engine: Arc<Engine>,
    kinds: Mutex<HashMap<Gvk, Kind>>,
}

struct Kind {
    roll: Arc<Roll>,
    /// By namespace, where `""` is for lists over all of them, and by whether it is that of namespaced policies.
    books: HashMap<(Text, bool), Arc<Book>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Claim<'a> {
    pub(crate) request: &'a Request,
    pub(crate) session: &'a Session,
    pub(crate) now: Timestamp,
    pub(crate) deadline: Instant,
    /// Whether the object will be stored if these policies admit it.
    pub(crate) is_real: bool,
}

/// The name is taken, so the create would fail. Letting it through without a place could pass the limit.
pub(crate) struct Exists(pub(crate) String);

enum Refusal {
    Exists(Exists),
    Failed(String),
}

pub(crate) type Findings<'a> = Vec<(&'a Policy, Vec<Finding>)>;

pub(crate) fn is_denied(findings: &Findings<'_>) -> bool {
    findings.iter().any(|(policy, own)| own.iter().any(|finding| policy.blocks(finding)))
}

impl Counts {
    pub(crate) fn start(engine: &Arc<Engine>) -> Arc<Self> {
        let counts = Arc::new(Self { engine: engine.clone(), kinds: Mutex::default() });
        tokio::spawn(counts.clone().sweep());
        counts
    }

    /// If `need` is a list that would hold the object being created, its kind and its namespace.
    pub(crate) fn scope(&self, need: &Need, request: &Request) -> Option<(Resource, Text)> {
        let Need::Api { method: Method::Get, path, .. } = need else { return None };
        let is_creation = request.operation == Operation::Create && request.subresource.is_empty();
        let address = path.address().filter(|address| is_creation && address.name.is_none())?;
        let resource = self.engine.kinds().find(address.group, address.version, address.plural)?.clone();
        let is_own = (&resource.gvk.group, &resource.gvk.kind) == (&request.kind.group, &request.kind.kind)
            && ["", &request.namespace].contains(&address.namespace);
        (is_own && path.selects(&request.subject).is_some()).then(|| (resource, address.namespace.into()))
    }

    /// Judges by the policies that have asked for such a list. Those of the cluster come first, and namespaced ones
    /// have ledgers of their own, so a tenant's can hold up no other.
    pub(crate) async fn judge<'a>(
        &self,
        asking: &[(&'a Policy, Need)],
        mut claim: Claim<'_>,
    ) -> Result<Findings<'a>, Exists> {
        let (mut findings, mut touched, request) = (Vec::new(), Vec::new(), claim.request);
        for is_tenant in [false, true] {
            let own = asking.iter().filter(|(policy, _)| policy.namespace.is_some() == is_tenant);
            let (policies, lists): (Vec<&Policy>, HashSet<&Need>) = own.map(|(policy, list)| (*policy, list)).unzip();
            let rounds = self.rounds(&policies, lists.into_iter().cloned().collect(), &claim, &mut touched);
            match timeout_at(claim.deadline, rounds)
                .await
                .unwrap_or_else(|_| Err(Refusal::Failed("counting timed out".to_owned())))
            {
                Ok(own) => findings.extend(own),
                Err(Refusal::Exists(exists)) => return Err(exists),
                // Each policy takes it as it would any look-up that fails.
                Err(Refusal::Failed(cause)) => {
                    let failed = |need: &Need| self.scope(need, request).map(|_| Answer::Failed(cause.clone()));
                    for policy in policies {
                        let own = claim
                            .session
                            .judge_until(policy, Phase::Validate, request, claim.now, &failed, |_| false)
                            .await;
                        findings.push((policy, own.unwrap_or_default()));
                    }
                }
            }
            claim.is_real &= !is_denied(&findings);
        }
        for book in touched.into_iter().filter(|_| !claim.is_real) {
            book.withdraw(&request.subject).await;
        }
        Ok(findings)
    }

    /// Goes on until it is denied, or has a place. `touched` gets the books in which it may have taken one.
    async fn rounds<'a>(
        &self,
        policies: &[&'a Policy],
        mut lists: Vec<Need>,
        claim: &Claim<'_>,
        touched: &mut Vec<Arc<Book>>,
    ) -> Result<Findings<'a>, Refusal> {
        let is_tenant = policies.iter().any(|policy| policy.namespace.is_some());
        let (request, arrived, mut look_ups) = (claim.request, Instant::now(), 0);
        let takes_place = claim.is_real && policies.iter().any(|policy| policy.may_enforce());
        // A watch may not show a deletion yet, so a denial is confirmed by what is read after the request came.
        let mut fresh_since = None;
        loop {
            let books: Vec<(&Need, Arc<Book>)> = lists
                .iter()
                .filter_map(|need| Some((need, self.book(self.scope(need, request)?, is_tenant))))
                .collect();
            // Always in one order, so that two requests cannot wait for each other.
            let mut pages = BTreeMap::new();
            for (name, book) in books.iter().map(|(_, book)| (book.name(), book)).collect::<BTreeMap<_, _>>() {
                pages.insert(name, book.open(fresh_since).await.map_err(Refusal::Failed)?);
            }
            let mut given: Vec<(Need, Answer)> = Vec::new();
            for (need, book) in &books {
                let Some(page) = pages.get_mut(book.name()) else { continue };
                let list = page.list(need, request, arrived, fresh_since.is_none()).await;
                given.push(((*need).clone(), list.map_or_else(Answer::Failed, Answer::Found)));
            }
            let findings = match attempt(policies, claim, &given).await {
                Ok(findings) => findings,
                Err(_) if look_ups >= MAX_LOOK_UPS => {
                    return Err(Refusal::Failed(format!("the policies make more than {MAX_LOOK_UPS} look-ups")));
                }
                Err(need) => {
                    drop(pages);
                    look_ups += 1;
                    match self.scope(&need, request).filter(|_| lists.len() < MAX_LISTS) {
                        Some(_) => lists.push(need),
                        None => drop(claim.session.fetch(need).await),
                    }
                    continue;
                }
            };
            let is_denied = is_denied(&findings);
            if is_denied && fresh_since.replace(arrived).is_none() {
                continue;
            } else if is_denied || !takes_place {
                return Ok(findings);
            }
            let is_counted = lists.iter().all(book::is_counted);
            touched.extend(books.iter().map(|(_, book)| book.clone()));
            let mut tickets = Vec::new();
            for page in pages.into_values() {
                tickets.push(page.reserve(request, is_counted).await?);
            }
            let kept = futures::future::try_join_all(tickets.into_iter().map(book::Ticket::commit)).await;
            if kept.map_err(Refusal::Failed)?.into_iter().all(|is_kept| is_kept) {
                return Ok(findings);
            }
        }
    }

    fn book(&self, (resource, namespace): (Resource, Text), is_tenant: bool) -> Arc<Book> {
        let mut kinds = self.kinds.lock().unwrap_or_else(PoisonError::into_inner);
        let start = || Kind { roll: Roll::watch(&self.engine.cluster, &resource).into(), books: HashMap::new() };
        let Kind { roll, books } =
            kinds.entry(Gvk { version: Text::default(), ..resource.gvk.clone() }).or_insert_with(start);
        let open = || Book::new(self.engine.clone(), resource, namespace.clone(), is_tenant, roll.clone());
        books.entry((namespace.clone(), is_tenant)).or_insert_with(open).clone()
    }

    async fn sweep(self: Arc<Self>) {
        loop {
            tokio::time::sleep(IDLE).await;
            self.kinds.lock().unwrap_or_else(PoisonError::into_inner).retain(|_, kind| {
                kind.books.retain(|_, book| Arc::strong_count(book) > 1 || !book.is_idle());
                !kind.books.is_empty()
            });
            if let Err(error) = ledger::delete_idle(&self.engine).await {
                tracing::warn!("cannot delete the ledgers that are not in use: {error}");
            }
        }
    }
}

/// Fetches nothing, since others are waiting.
async fn attempt<'a>(
    policies: &[&'a Policy],
    claim: &Claim<'_>,
    given: &[(Need, Answer)],
) -> Result<Findings<'a>, Need> {
    let given = |need: &Need| given.iter().find(|(own, _)| own == need).map(|(_, answer)| answer.clone());
    let mut findings = Vec::new();
    for policy in policies {
        let own =
            claim.session.judge_until(policy, Phase::Validate, claim.request, claim.now, &given, |_| true).await?;
        findings.push((*policy, own));
    }
    Ok(findings)
}
