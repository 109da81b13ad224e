//! The task that looks after one Application.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use fairway_cluster::{Error, Key, version_of};
use fairway_context::Loaded;
use fairway_gitops::{
    Condition, REFRESH_ANNOTATION,
    autosync::{self, Decision, Drift},
    may_remove,
};
use fairway_manifest::Value;
use jiff::Timestamp;
use tokio::{
    sync::{Notify, watch},
    time::Instant,
};

use crate::{
    Comparison, Item, Memory, State, Workspace, events, operation, plan, status,
    sync::{self, Attempt, Order, Outcome, STOPPED},
    workspace::Wake,
};

/// How soon Git or a cluster that failed is asked again.
const RETRY: Duration = Duration::from_secs(10);
/// How soon a stopped sync is checked again, for what policies read besides each other.
const RECHECK: Duration = Duration::from_secs(30);
/// Admission learns of a change of policies at about the time that we do.
const POLICY_LAG: Duration = Duration::from_millis(500);
/// Changes that come in a burst, as during a rollout, are looked at together.
const SETTLE: Duration = Duration::from_millis(50);
const REFRESH: [&str; 3] = ["metadata", "annotations", REFRESH_ANNOTATION];

#[derive(Default)]
pub(crate) struct Alarm {
    bell: Notify,
    /// Whether anything but the Application itself has changed.
    has_news: AtomicBool,
}

impl Alarm {
    pub(crate) fn ring(&self, wake: &Wake) {
        self.has_news.fetch_or(!matches!(wake, Wake::Application(_)), Ordering::SeqCst);
        self.bell.notify_one();
    }
}

pub(crate) struct Worker {
    pub(crate) workspace: Arc<Workspace>,
    pub(crate) key: Key,
    pub(crate) memory: Memory,
    /// What Git said before this does not count.
    pub(crate) fresh_since: Instant,
    pub(crate) is_troubled: bool,
    /// The answer to our last write, which the watch may not have shown yet.
    written: Value,
    spec: Value,
    /// The version of the Application that has nothing left to act on.
    settled: Option<u64>,
    /// Those of the destination, while they stop a sync.
    policies: Option<watch::Receiver<Arc<Loaded>>>,
}

impl Worker {
    /// `polls` gives the start of each round in which every repository is asked once.
    pub(crate) async fn run(workspace: Arc<Workspace>, key: Key, alarm: Arc<Alarm>, polls: watch::Receiver<Instant>) {
        let mut worker = Self {
            workspace,
            key,
            memory: Memory::default(),
            fresh_since: *polls.borrow(),
            is_troubled: false,
            written: Value::Null,
            spec: Value::Null,
            settled: None,
            policies: None,
        };
        loop {
            worker.fresh_since = worker.fresh_since.max(*polls.borrow());
            if std::mem::take(&mut worker.is_troubled) {
                worker.fresh_since =
                    worker.fresh_since.max(Instant::now().checked_sub(RETRY).unwrap_or(worker.fresh_since));
            }
            let due = Box::pin(worker.reconcile()).await.unwrap_or_else(|error| {
                if !error.has_code(404) {
                    tracing::warn!(application = %format_args!("{}/{}", worker.key.0, worker.key.1), "{error}");
                }
                worker.is_troubled = true;
                None
            });
            let until_due = due.map(|due| due.duration_since(Timestamp::now()).try_into().unwrap_or_default());
            let pause = until_due.into_iter().chain(worker.is_troubled.then_some(RETRY)).min().unwrap_or(Duration::MAX);
            let policies = worker.policies.take();
            tokio::select! {
                () = tokio::time::sleep(pause) => {}
                () = worker.wait(&alarm) => {}
                Some(Ok(())) = async { Some(policies?.changed().await) } => tokio::time::sleep(POLICY_LAG).await,
            }
        }
    }

    /// Sleeps through the echo of our own write, if that left nothing to do.
    async fn wait(&self, alarm: &Alarm) {
        loop {
            alarm.bell.notified().await;
            tokio::time::sleep(SETTLE).await;
            let watched = self.workspace.application(&self.key).ok().flatten();
            let is_echo =
                watched.is_some_and(|watched| self.settled.is_some_and(|settled| version_of(&watched) <= settled));
            if alarm.has_news.swap(false, Ordering::SeqCst) || !is_echo {
                return;
            }
        }
    }

    pub(crate) async fn write(
        &mut self,
        application: &Value,
        change: impl Fn(&Value) -> Result<Value, Error>,
    ) -> Result<Value, Error> {
        self.written = self.workspace.update(application, change).await?;
        self.workspace.figures.count_sync(application, &self.written);
        events::between(application, &self.written).into_iter().for_each(|event| self.workspace.events.record(event));
        Ok(self.written.clone())
    }

    /// Returns when it must run again even if nothing happens.
    async fn reconcile(&mut self) -> Result<Option<Timestamp>, Error> {
        self.settled = None;
        let Some(watched) = self.workspace.application(&self.key)? else { return Ok(None) };
        if version_of(&watched) >= version_of(&self.written) {
            self.written = watched;
        }
        let mut application = self.written.clone();
        if application.given("operation").is_some() {
            let Some(due) = self.operate(application).await? else { return Ok(None) };
            application = self.written.clone();
            return self.refresh(&application).await.map(|_| Some(due));
        }
        if !application.meta("deletionTimestamp").is_null() {
            return self.cascade(&application).await.map(|()| None);
        }
        self.refresh(&application).await
    }

    async fn refresh(&mut self, application: &Value) -> Result<Option<Timestamp>, Error> {
        let (asked, spec) = (application.at(&REFRESH), application.field("spec"));
        let is_new = if self.spec.is_null() { application.field("status").is_empty() } else { self.spec != *spec };
        if !asked.is_null() || is_new {
            self.fresh_since = Instant::now();
        }
        if asked.text() == "hard" {
            (self.memory.rendered, self.memory.accepted) = Default::default();
        }
        self.spec = spec.clone();
        let began = Instant::now();
        let mut compared = self.workspace.compare(application, None, self.fresh_since, &mut self.memory).await;
        let server = compared.as_ref().map_or("", |comparison| &comparison.site.destination.server);
        self.workspace.figures.time_reconciliation(&self.key.0, server, began.elapsed());
        self.is_troubled = compared.as_ref().is_err_and(|condition| condition.kind == "ComparisonError");
        let decision = match &mut compared {
            _ if operation::is_under_way(application) => Decision::Nothing,
            Ok(comparison) => match decide(application, comparison).await {
                refusal @ Decision::Refuse(_) if operation::was_stopped(application) => {
                    self.try_again(application, comparison).await.unwrap_or(refusal)
                }
                decision => decision,
            },
            Err(_) => Decision::Nothing,
        };
        let home = self.workspace.options.namespace.clone();
        let change = |current: &Value| {
            // What was found says nothing about another spec, or about a refresh that was asked for since.
            if current.field("spec") != spec || current.at(&REFRESH) != asked {
                return Ok(current.clone());
            }
            let refusal = if let Decision::Refuse(condition) = &decision { Some(condition) } else { None };
            let updated =
                status::with_comparison(current, &compared, refusal, &home, !asked.is_null()).without(&REFRESH);
            if current.at(&["status", "operationState"]) != application.at(&["status", "operationState"]) {
                return Ok(updated);
            }
            let superseded = compared.as_ref().ok().and_then(|found| operation::superseded(&updated, &found.revision));
            let updated = superseded.unwrap_or(updated);
            Ok(match &decision {
                Decision::Sync(operation) if updated.given("operation").is_none() => {
                    operation::begun(&updated, operation)
                }
                _ => updated,
            })
        };
        // After a push, most Applications have only a new revision to tell. They wait for those that have work.
        let workspace = self.workspace.clone();
        let _turn = if decision == Decision::Nothing && asked.is_null() {
            workspace.idle_writes.acquire().await.ok()
        } else {
            None
        };
        let written = self.write(application, change).await?;
        let is_settled = written.given("operation").is_none()
            && written.at(&REFRESH).is_null()
            && written.field("spec") == spec
            && written.meta("deletionTimestamp").is_null();
        self.settled = (is_settled && !matches!(decision, Decision::Sync(_))).then(|| version_of(&written));
        let is_stopped = matches!(decision, Decision::Refuse(_)) && operation::was_stopped(&written);
        // Nothing tells us when the owner of a shared object lets go of it.
        let is_sharing =
            compared.is_ok_and(|comparison| comparison.items.iter().any(|item| matches!(item.state, State::Shared(_))));
        Ok(if let Decision::Wait(due) = decision {
            Some(due)
        } else if is_sharing {
            Timestamp::now().checked_add(RETRY).ok()
        } else {
            Timestamp::now().checked_add(RECHECK).ok().filter(|_| is_stopped)
        })
    }

    /// Runs the preflight of a stopped automatic sync again, and starts the sync if it passes.
    async fn try_again(&mut self, application: &Value, comparison: &mut Comparison) -> Option<Decision> {
        let Decision::Sync(operation) = decide(
            &application.without(&["status", "operationState", "syncResult", "revision"]).without(&[
                "status",
                "operationState",
                "syncResult",
                "revisions",
            ]),
            comparison,
        )
        .await
        else {
            return None;
        };
        self.policies = comparison.site.admission.changes();
        let (subject, sync) = (
            application.with(&["operation"], operation.clone()),
            operation.field("sync").with(&["dryRun"], true.into()),
        );
        let order =
            Order { application: &subject, sync: &sync, results: &[], skips_preflight: false, is_terminating: false };
        let attempt =
            sync::advance(comparison, order, &mut self.memory, || false).await.unwrap_or_else(Attempt::failed);
        let Outcome::Failed(failure) = attempt.outcome else { return Some(Decision::Sync(operation)) };
        let failure = if failure.starts_with(STOPPED) { failure } else { format!("{STOPPED}: {failure}") };
        Some(Decision::Refuse(Condition::new("SyncError", format!("The sync to {} is {failure}", comparison.revision))))
    }
}

async fn decide(application: &Value, comparison: &Comparison) -> Decision {
    let items = &comparison.items;
    let namespace = plan::refused_namespace(comparison, application).await;
    // No attempt is made and used up, so the sync starts as soon as the project allows it.
    for item in items.iter().chain(&comparison.hooks).chain(&namespace) {
        if let State::Refused(message) = &item.state {
            return Decision::Refuse(Condition::new("SyncError", message));
        }
    }
    let is_extra = |item: &&Item| {
        item.target.is_null() && may_remove(&item.live, "Prune") && item.live.meta("deletionTimestamp").is_null()
    };
    let drift = Drift {
        revision: &comparison.revision,
        changed: items
            .iter()
            .filter(|item| !item.target.is_null() && item.state == State::OutOfSync)
            .map(|item| &item.id)
            .collect(),
        extra: items.iter().filter(is_extra).map(|item| &item.id).collect(),
        has_targets: items.iter().any(|item| !item.target.is_null()),
        has_new_namespace_metadata: status::has_new_namespace_metadata(application),
    };
    autosync::decide(application, &drift, Timestamp::now())
}
