//! The answers fetched for one request, shared by all policies that judge it.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError, atomic::AtomicUsize},
};

use fairway_policy::{Answer, Evaluation, FULL_STEPS, Finding, Need, Phase, Policy, Request, Unfinished, World};
use jiff::Timestamp;
use tokio::{sync::OnceCell, time::Instant};

use crate::Sources;

/// The steps that a policy may take on a thread that serves requests. Nearly all take a few hundred.
const QUICK_STEPS: usize = 50_000;
/// How many look-ups one policy may wait for over one request.
const MAX_LOOK_UPS: usize = 256;

/// Answers that take the place of fetched ones.
type Given<'a> = dyn Fn(&Need) -> Option<Answer> + Sync + 'a;

pub struct Session {
    sources: Arc<Sources>,
    answers: Mutex<HashMap<Need, Arc<OnceCell<Answer>>>>,
    deadline: Option<Instant>,
    is_dry_run: bool,
    bytes_left: AtomicUsize,
}

pub struct Limits {
    /// When look-ups that are still open fail.
    pub deadline: Option<Instant>,
    /// How much the API server may send in all.
    pub bytes: usize,
    /// Whether a POST must leave nothing behind.
    pub is_dry_run: bool,
}

impl Session {
    pub fn new(sources: Arc<Sources>, Limits { deadline, bytes, is_dry_run }: Limits) -> Self {
        Self { sources, answers: Mutex::default(), deadline, is_dry_run, bytes_left: bytes.into() }
    }

    /// Evaluates a policy, fetching what it asks for, without holding up the thread.
    pub async fn judge(&self, policy: &Policy, phase: Phase, request: &Request, now: Timestamp) -> Vec<Finding> {
        let began = Instant::now();
        let findings = self.judge_until(policy, phase, request, now, &|_| None, |_| false).await.unwrap_or_default();
        if phase != Phase::Triggers {
            self.count(policy, request, &findings, began);
        }
        findings
    }

    /// The same with some answers `given`, up to a need that it `stops_at`. The findings are not counted.
    pub async fn judge_until(
        &self,
        policy: &Policy,
        phase: Phase,
        request: &Request,
        now: Timestamp,
        given: &Given<'_>,
        stops_at: impl Fn(&Need) -> bool,
    ) -> Result<Vec<Finding>, Need> {
        let lane = if policy.namespace.is_some() { &self.sources.tenant_lane } else { &self.sources.cluster_lane };
        let (mut is_heavy, mut look_ups) = (false, 0);
        loop {
            tokio::task::consume_budget().await;
            let attempt = |steps: usize| {
                let world = &Turn { session: self, given, may_fetch: look_ups < MAX_LOOK_UPS };
                policy.evaluate(Evaluation { phase, request, world, now, steps })
            };
            let result = if is_heavy {
                let _place = lane.acquire().await;
                tokio::task::block_in_place(|| attempt(FULL_STEPS))
            } else {
                attempt(QUICK_STEPS)
            };
            match result {
                Ok(findings) => return Ok(findings),
                Err(Unfinished::Heavy) => is_heavy = true,
                Err(Unfinished::Needs(need)) if stops_at(&need) => return Err(need),
                Err(Unfinished::Needs(need)) => {
                    look_ups += 1;
                    self.fetch(need).await;
                }
            }
        }
    }

    /// Adds findings to the metrics.
    pub fn count(&self, policy: &Policy, request: &Request, findings: &[Finding], began: Instant) {
        self.sources.tally.count(policy, request, findings, began.elapsed());
    }

    pub fn has_failed(&self) -> bool {
        self.answers
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .values()
            .any(|cell| matches!(cell.get(), Some(Answer::Failed(_))))
    }

    /// Afterwards [`World::answer`] has an answer, which may be a failure.
    pub async fn fetch(&self, need: Need) -> Answer {
        let cell = self.answers.lock().unwrap_or_else(PoisonError::into_inner).entry(need.clone()).or_default().clone();
        let fetch = || async {
            let fetching = self.sources.fetch(&need, self.is_dry_run, &self.bytes_left);
            let fetched = match self.deadline {
                Some(deadline) => tokio::time::timeout_at(deadline, fetching)
                    .await
                    .unwrap_or_else(|_| Err("the look-up timed out".to_owned())),
                None => fetching.await,
            };
            fetched.map_or_else(Answer::Failed, Answer::Found)
        };
        // Boxed, since most requests fetch nothing and should not carry the state of an HTTP exchange.
        Box::pin(cell.get_or_init(fetch)).await.clone()
    }
}

impl World for Session {
    fn answer(&self, need: &Need) -> Option<Answer> {
        if let Need::NamespaceLabels(namespace) = need
            && let Some(labels) = self.sources.watched_labels(namespace)
        {
            return Some(Answer::Found(labels));
        }
        self.answers.lock().unwrap_or_else(PoisonError::into_inner).get(need)?.get().cloned()
    }
}

/// A session, as one attempt sees it.
struct Turn<'a> {
    session: &'a Session,
    given: &'a Given<'a>,
    may_fetch: bool,
}

impl World for Turn<'_> {
    fn answer(&self, need: &Need) -> Option<Answer> {
        let too_many = || Answer::Failed(format!("the policy makes more than {MAX_LOOK_UPS} look-ups"));
        (self.given)(need).or_else(|| self.session.answer(need)).or_else(|| (!self.may_fetch).then(too_many))
    }
}
