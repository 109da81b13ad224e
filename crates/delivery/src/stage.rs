//! The writes of one stage of a sync, after their checks.

use std::{collections::BTreeSet, time::Duration};

use fairway_cluster::{Error, version_of};
use fairway_gitops::{Difference, hooks::Stage, plan::Turn};
use fairway_manifest::{Gvk, Value};
use futures::future::join_all;
use tokio::time::{Instant, sleep};

use crate::{
    Comparison, Item, Memory, State,
    guard::Check,
    plan::{Action, Step},
    writes::read,
};

/// How long what an earlier step wrote gets to take effect: a kind to be served, or admission to learn of it.
const UPTAKE: Duration = Duration::from_secs(10);
const PAUSE: Duration = Duration::from_millis(100);
/// The status must fit in etcd. Failures past this are only counted.
const MAX_TOLD_BYTES: usize = 256 << 10;

pub(crate) struct Runner<'a> {
    comparison: &'a mut Comparison,
    memory: &'a mut Memory,
    /// Whether a write has to wait until what is pruned is gone.
    awaits_prunes: bool,
    /// Whether a later stage waits for this one.
    has_sequel: bool,
    pub(crate) results: Vec<Value>,
    pub(crate) failures: Vec<String>,
    told_bytes: usize,
}

/// A step whose check waits for others.
struct Deferral {
    /// The last turn that it waits for, and an object of that.
    turn: (Stage, Turn),
    cause: String,
    is_checked: bool,
}

impl Check {
    fn awaited(&self) -> Option<&BTreeSet<usize>> {
        if let Self::Deferred(after) = self { Some(after) } else { None }
    }
}

impl std::fmt::Display for Deferral {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "its check is deferred until after {}", self.cause)
    }
}

fn deferrals(steps: &[Step], checks: &[Check]) -> Vec<Option<Deferral>> {
    let deferral = |check: &Check| {
        let last = steps.get(*check.awaited()?.last()?)?;
        Some(Deferral { turn: last.turn, cause: last.item.id.to_string(), is_checked: false })
    };
    checks.iter().map(deferral).collect()
}

impl<'a> Runner<'a> {
    pub(crate) fn new(comparison: &'a mut Comparison, memory: &'a mut Memory) -> Self {
        Self {
            comparison,
            memory,
            awaits_prunes: false,
            has_sequel: false,
            results: Vec::new(),
            failures: Vec::new(),
            told_bytes: 0,
        }
    }

    /// Gives the checks as results, and writes nothing.
    pub(crate) fn report(&mut self, steps: &[Step], checks: &[Check], is_dry_run: bool) {
        for ((step, check), deferral) in steps.iter().zip(checks).zip(deferrals(steps, checks)) {
            match (check, deferral) {
                (Check::Failed { messages, .. }, _) => self.fail(step, messages),
                (_, Some(deferral)) => self.results.push(step.result("Deferred", &deferral.to_string())),
                _ if is_dry_run => {
                    let (status, message) = outcome(step, &step.item.live);
                    self.results.push(step.result(status, &format!("{message} (dry run)")));
                }
                _ => {}
            }
        }
    }

    /// Takes the first stage of these steps. `should_stop` is asked between its turns.
    pub(crate) async fn run(
        &mut self,
        steps: Vec<Step>,
        checks: &[Check],
        is_unchecked: bool,
        has_sequel: bool,
        should_stop: impl Fn() -> bool,
    ) {
        let (stage, deferrals) = (steps.first().map(Step::stage), deferrals(&steps, checks));
        let own = steps.iter().zip(checks).filter(|(step, _)| Some(step.stage()) == stage);
        let awaited: BTreeSet<usize> = own.filter_map(|(_, check)| check.awaited()).flatten().copied().collect();
        self.awaits_prunes = awaited.iter().any(|at| steps.get(*at).is_some_and(|step| step.action == Action::Prune));
        self.has_sequel = has_sequel;
        let mut steps: Vec<(Step, Option<Deferral>)> =
            steps.into_iter().zip(deferrals).filter(|(step, _)| Some(step.stage()) == stage).collect();
        if is_unchecked || (!awaited.is_empty() && !self.awaits_prunes) {
            steps.iter_mut().for_each(|(step, _)| step.turn.1 = step.turn.1.postponed());
        }
        for turn in steps.iter().map(|(step, _)| step.turn).collect::<BTreeSet<(Stage, Turn)>>() {
            if self.failures.is_empty() && !should_stop() {
                self.take_turn(turn, &mut steps).await;
            }
        }
    }

    /// First checks every deferred step that can now be decided, whichever turn it has.
    async fn take_turn(&mut self, turn: (Stage, Turn), steps: &mut [(Step, Option<Deferral>)]) {
        let mut due: Vec<&Step> = Vec::new();
        for (step, deferral) in steps.iter_mut() {
            if let Some(deferral) = deferral.as_mut().filter(|deferral| !deferral.is_checked && deferral.turn < turn) {
                deferral.is_checked = true;
                due.push(step);
            }
        }
        self.await_kinds(&due).await;
        let until = Instant::now() + UPTAKE;
        let answers = join_all(due.iter().map(|step| self.send(step, true, Some(until)))).await;
        for (step, answer) in due.into_iter().zip(answers) {
            answer.err().into_iter().for_each(|error| self.fail(step, &[step.refusal(&error)]));
        }
        if !self.failures.is_empty() {
            return;
        }
        let is_awaited = self.has_sequel
            || steps.iter().any(|(_, deferral)| deferral.as_ref().is_some_and(|deferral| !deferral.is_checked));
        let own: Vec<&(Step, Option<Deferral>)> = steps.iter().filter(|(step, _)| step.turn == turn).collect();
        self.await_kinds(&own.iter().map(|(step, _)| step).collect::<Vec<&Step>>()).await;
        // Another replica of admission than the one that was asked may have yet to learn of an earlier step.
        let until = Instant::now() + UPTAKE / 5;
        let mut writes = Vec::new();
        own.iter()
            .for_each(|(step, deferral)| writes.push(self.write(step, deferral.as_ref().map(|_| until), is_awaited)));
        for ((step, deferral), answer) in own.into_iter().zip(join_all(writes).await) {
            match answer {
                Ok(answer) => {
                    let (status, message) = outcome(step, &answer);
                    let remark = deferral.as_ref().map(|one| format!(" (deferred, and checked after {})", one.cause));
                    let result = step.result(status, &format!("{message}{}", remark.unwrap_or_default()));
                    let is_running = step.action == Action::Hook || (self.has_sequel && status != "PruneSkipped");
                    self.results.push(if is_running { result.with(&["hookPhase"], "Running".into()) } else { result });
                    let difference = (!answer.is_null() && step.action != Action::Hook)
                        .then(|| Difference::between(&step.item.target, &answer))
                        .flatten();
                    self.memory.accepted.extend(difference.map(|difference| (step.item.id.clone(), difference)));
                }
                Err(error) => self.fail(step, &[step.refusal(&error)]),
            }
        }
    }

    /// A denial is tried again `until` then.
    async fn send(&self, step: &Step, is_dry_run: bool, until: Option<Instant>) -> Result<Value, Error> {
        let mut pause = PAUSE;
        loop {
            match step.send(self.comparison, is_dry_run).await {
                Err(error)
                    if (error.is_denial() || error.has_code(403))
                        && until.is_some_and(|until| Instant::now() + pause < until) =>
                {
                    sleep(pause).await;
                    pause *= 2;
                }
                answer => return answer,
            }
        }
    }

    async fn write(&self, step: &Step, until: Option<Instant>, is_awaited: bool) -> Result<Value, Error> {
        let (item, answer) = (&step.item, self.send(step, false, until).await?);
        if step.action == Action::Prune {
            self.await_watch(item, if self.awaits_prunes { u64::MAX } else { version_of(&item.live) + 1 }).await;
        } else if step.is_write() && answer.meta("resourceVersion") != item.live.meta("resourceVersion") {
            self.await_watch(item, version_of(&answer)).await;
            if is_awaited && fairway_policy::is_policy(&answer) {
                self.await_policy(item, &answer).await;
            }
        }
        // Admission says nothing when it has an exception, or no longer has a policy. It watches as we do.
        if is_awaited && step.is_write() && item.id.group == "kyverno.io" {
            sleep(PAUSE).await;
        }
        Ok(answer)
    }

    /// Waits until the watch shows our write, or the next comparison would take it for drift.
    async fn await_watch(&self, item: &Item, version: u64) {
        let key = (item.id.namespace.clone(), item.id.name.clone());
        let watches = self.memory.watches.get(&item.gvk).into_iter().flatten();
        for watch in watches.filter(|watch| {
            watch.namespace.as_ref().is_none_or(|own| *own == key.0) && item.live.meta("deletionTimestamp").is_null()
        }) {
            watch.mirror.until(|all| all.get(&key).map_or(item.target.is_null(), |live| live.version >= version)).await;
        }
    }

    /// Waits until admission has answered a policy, so that the next steps are mutated as it says.
    async fn await_policy(&self, item: &Item, written: &Value) {
        let is_answered = |live: Value| {
            let conditions = live.at(&["status", "conditions"]).items();
            conditions.iter().any(|condition| condition.field("observedGeneration") == written.meta("generation"))
        };
        let until = Instant::now() + UPTAKE;
        while !read(self.comparison, item).await.is_ok_and(is_answered) && Instant::now() < until {
            sleep(PAUSE).await;
        }
    }

    /// A kind that this very sync has defined takes a moment to be served.
    async fn await_kinds(&mut self, steps: &[&Step]) {
        let (kinds, until): (Vec<Gvk>, _) =
            (steps.iter().map(|step| step.item.gvk.clone()).collect(), Instant::now() + UPTAKE);
        while kinds.iter().any(|gvk| self.comparison.resource(gvk).is_none()) && Instant::now() < until {
            sleep(2 * PAUSE).await;
            if let Ok(connection) = self.comparison.site.connection(&kinds, Instant::now()).await {
                self.comparison.connection = connection;
            }
        }
    }

    fn fail(&mut self, step: &Step, messages: &[String]) {
        let told = if self.told_bytes < MAX_TOLD_BYTES {
            messages.join("\n")
        } else {
            format!("{} more, which `fairway check` lists", messages.len())
        };
        self.told_bytes += told.len();
        self.results.push(step.result("SyncFailed", &told));
        self.failures.extend_from_slice(messages);
    }
}

/// The status and the message of a step that has succeeded with this answer.
fn outcome(step: &Step, answer: &Value) -> (&'static str, &'static str) {
    let Item { live, state, .. } = &step.item;
    match step.action {
        Action::Leave(status, message) => (status, message),
        Action::Prune => ("Pruned", "pruned"),
        Action::Replace => ("Synced", "replaced"),
        Action::Hook => ("Synced", "created"),
        _ if live.is_null() => ("Synced", "created"),
        _ if *state != State::Synced || answer.meta("resourceVersion") != live.meta("resourceVersion") => {
            ("Synced", "configured")
        }
        _ => ("Synced", "unchanged"),
    }
}
