//! One attempt at a sync: plan, check every step by a dry run, then write.

use std::sync::atomic::{AtomicBool, Ordering};

use fairway_cluster::{Error, version_of};
use fairway_gitops::{Difference, Id, has_option, kind_order, may_remove, secrets};
use fairway_manifest::{Gvk, Value, object};
use tokio::time::Instant;

use crate::{
    Comparison, Item, Memory, State,
    comparison::{created_namespace, defines},
    status::has_new_namespace_metadata,
    writes::{Mode, apply, delete, is_name, read},
};

/// How often a kind that a CRD has just defined is looked for, a quarter of a second apart.
const DISCOVERY_ATTEMPTS: usize = 40;

/// The result of each step, and why the attempt failed if it did.
pub(crate) struct Attempt {
    pub(crate) results: Vec<Value>,
    pub(crate) failure: Option<String>,
}

/// `should_stop` is asked between kinds.
pub(crate) async fn attempt(
    comparison: &mut Comparison,
    application: &Value,
    sync: &Value,
    memory: &mut Memory,
    should_stop: impl Fn() -> bool,
) -> Attempt {
    let has = |option: &str| sync.field("syncOptions").texts().any(|given| given == option);
    // A person is told that an object is not theirs to write. An automatic sync goes on without it.
    let is_automated = application.at(&["operation", "initiatedBy", "automated"]).is_true();
    let chosen: Vec<Id> = sync.field("resources").items().iter().map(Id::from_fields).collect();
    let is_chosen = |id: &Id| {
        chosen.is_empty()
            || chosen.iter().any(|one| {
                (&one.group, &one.kind, &one.name) == (&id.group, &id.kind, &id.name)
                    && ["", &id.namespace].contains(&one.namespace.as_str())
            })
    };
    let all = std::mem::take(&mut comparison.items);
    let namespace = match namespace_step(comparison, application, &all, has("CreateNamespace=true")).await {
        Ok(step) => step,
        Err(error) => return Attempt { results: Vec::new(), failure: Some(error.to_string()) },
    };
    let is_needed = |item: &&Item| {
        is_chosen(&item.id)
            && !(is_automated && matches!(item.state, State::Shared(_)))
            && !(item.state == State::Synced && has("ApplyOutOfSyncOnly=true"))
    };
    let mut steps: Vec<&Item> = all.iter().filter(is_needed).chain(&namespace).collect();
    let (may_prune, is_dry_run) = (sync.field("prune").is_true(), sync.field("dryRun").is_true());
    let mut runner = Runner {
        comparison,
        memory,
        may_prune,
        pruned: steps
            .iter()
            .copied()
            .filter(|item| may_prune && item.target.is_null() && may_remove(&item.live, "Prune"))
            .collect(),
        is_blocked_by_prunes: false.into(),
        is_strict: !has("Validate=false"),
        results: Vec::new(),
        failures: Vec::new(),
    };

    let is_new_namespace = |name: &str| {
        steps.iter().any(|step| step.id.kind == "Namespace" && step.id.name == name && step.live.is_null())
    };
    let has_new_schema =
        |gvk: &Gvk| steps.iter().any(|step| step.state == State::OutOfSync && defines(&step.target, gvk));
    let can_try = |item: &&Item| {
        matches!(item.state, State::Refused(_) | State::Shared(_))
            || (runner.comparison.resource(&item.gvk).is_some()
                && !is_new_namespace(&item.id.namespace)
                && !has_new_schema(&item.gvk))
    };
    let (tried, untried): (Vec<&Item>, Vec<&Item>) = steps.iter().copied().partition(can_try);
    // A Pod is refused while its ServiceAccount is missing, and a binding while its role is: those are left to the write.
    let needs_earlier = |item: &&Item| {
        item.live.is_null()
            && item.state == State::OutOfSync
            && matches!(item.id.kind.as_str(), "Pod" | "RoleBinding" | "ClusterRoleBinding")
    };
    let is_partly_unchecked = !untried.is_empty() || tried.iter().any(needs_earlier);
    let tried: Vec<&Item> =
        tried.into_iter().filter(|item| is_dry_run || (item.state != State::Synced && !needs_earlier(item))).collect();
    runner.run(&tried, true).await;
    // Prunes come first, so that what a new object replaces is out of its way. But if a write could not be checked,
    // nothing is taken away until it has succeeded.
    let prunes_last = is_partly_unchecked && !runner.is_blocked_by_prunes.load(Ordering::Relaxed);
    steps.sort_by_key(|item| (item.target.is_null() == prunes_last, kind_order(&item.id.kind)));
    if is_dry_run {
        runner.results.extend(untried.iter().map(|item| result(item, "Synced", "not checked (dry run)")));
    } else if runner.failures.is_empty() {
        runner.results.clear();
        for group in steps.chunk_by(|a, b| {
            a.target.is_null() == b.target.is_null() && kind_order(&a.id.kind) == kind_order(&b.id.kind)
        }) {
            if should_stop() {
                runner.failures.push("Operation terminated".to_owned());
            }
            if !runner.failures.is_empty() {
                break;
            }
            runner.await_kinds(group).await;
            runner.run(group, false).await;
        }
    } else {
        runner.results.retain(|result| result.field("status").text() == "SyncFailed");
    }
    runner.failures.truncate(5);
    Attempt { results: runner.results, failure: Some(runner.failures.join("; ")).filter(|text| !text.is_empty()) }
}

/// The step for the destination namespace, if an automatic sync would need it and the project forbids it.
pub(crate) async fn refused_namespace(comparison: &Comparison, application: &Value) -> Option<Item> {
    let id = Id::from_fields(&object! { "kind": "Namespace", "name": created_namespace(application)? });
    let has_work = !comparison.is_synced() || has_new_namespace_metadata(application);
    let is_refused = has_work && comparison.permits(&id).is_err();
    namespace_step(comparison, application, &comparison.items, is_refused).await.ok()?
}

/// The destination namespace, if it is to be created or given metadata. It is not tracked, and so is never pruned.
async fn namespace_step(
    comparison: &Comparison,
    application: &Value,
    items: &[Item],
    is_wanted: bool,
) -> Result<Option<Item>, Error> {
    let (name, metadata) = (
        application.at(&["spec", "destination", "namespace"]).text(),
        application.at(&["spec", "syncPolicy", "managedNamespaceMetadata"]),
    );
    let target = object! { "apiVersion": "v1", "kind": "Namespace", "metadata": metadata.compact().with(&["name"], name.into()) };
    let id = Id::of(&target);
    if !is_wanted || !is_name(name) || items.iter().any(|item| item.id == id) {
        return Ok(None);
    }
    let state = comparison.permits(&id).map_or_else(State::Refused, |()| State::OutOfSync);
    let mut item =
        Item { id, gvk: Gvk::of(&target), target, live: Value::Null, state, origin: "CreateNamespace".into() };
    item.live = read(comparison, &item).await?;
    Ok((item.live.is_null() || !metadata.is_null()).then_some(item))
}

struct Runner<'a> {
    comparison: &'a mut Comparison,
    memory: &'a mut Memory,
    may_prune: bool,
    /// What this sync is going to delete.
    pruned: Vec<&'a Item>,
    /// Whether a write has to wait until one of those is gone.
    is_blocked_by_prunes: AtomicBool,
    is_strict: bool,
    results: Vec<Value>,
    failures: Vec<String>,
}

impl Runner<'_> {
    async fn run(&mut self, items: &[&Item], is_dry_run: bool) {
        let outcomes = futures::future::join_all(items.iter().map(|item| self.step(item, is_dry_run))).await;
        for (item, outcome) in items.iter().zip(outcomes) {
            match outcome {
                Ok((status, message, answer)) => {
                    self.results.push(result(
                        item,
                        status,
                        &format!("{message}{}", if is_dry_run { " (dry run)" } else { "" }),
                    ));
                    if !is_dry_run && !answer.is_null() {
                        self.memory.accepted.extend(
                            Difference::between(&item.target, &answer).map(|difference| (item.id.clone(), difference)),
                        );
                    }
                }
                Err(message) => {
                    self.results.push(result(item, "SyncFailed", &message));
                    self.failures.push(message);
                }
            }
        }
    }

    async fn step(&self, item: &Item, is_dry_run: bool) -> Result<(&'static str, &'static str, Value), String> {
        let explain = |error: Error| {
            format!(
                "{}: {}",
                if item.origin.is_empty() { item.id.to_string() } else { item.origin.to_string() },
                secrets::redacted(&error.to_string(), &item.target)
            )
        };
        if let State::Refused(message) = &item.state {
            return Err(message.clone());
        } else if let State::Shared((namespace, name)) = &item.state {
            return Err(format!(
                "{} belongs to the application {namespace}/{name}: remove it from there first",
                item.id
            ));
        } else if item.target.is_null() && !(self.may_prune && may_remove(&item.live, "Prune")) {
            return Ok(("PruneSkipped", "ignored (requires pruning)", Value::Null));
        } else if item.target.is_null() {
            if !is_dry_run {
                delete(self.comparison, item, "Foreground").await.map_err(explain)?;
                let must_be_gone = self.is_blocked_by_prunes.load(Ordering::Relaxed);
                self.await_watch(item, if must_be_gone { u64::MAX } else { version_of(&item.live) + 1 }).await;
            }
            return Ok(("Pruned", "pruned", Value::Null));
        }
        let mode = Mode { is_dry_run, is_strict: self.is_strict && !has_option(&item.target, "Validate=false") };
        let answer = if has_another_role(item) {
            if is_dry_run {
                return Ok(("Synced", "replaced", Value::Null));
            }
            delete(self.comparison, item, "Background").await.map_err(explain)?;
            apply(self.comparison, &Item { live: Value::Null, ..item.clone() }, mode).await
        } else {
            apply(self.comparison, item, mode).await
        };
        if is_dry_run
            && answer.as_ref().is_err_and(|error| self.pruned.iter().any(|old| is_in_the_way(old, item, error)))
        {
            self.is_blocked_by_prunes.store(true, Ordering::Relaxed);
            return Ok(("Synced", "waits for a prune", Value::Null));
        }
        let answer = answer.map_err(explain)?;
        let is_changed = answer.meta("resourceVersion") != item.live.meta("resourceVersion");
        if is_changed && !is_dry_run {
            self.await_watch(item, version_of(&answer)).await;
        }
        let message = if item.live.is_null() {
            "created"
        } else if is_changed || item.state != State::Synced {
            "configured"
        } else {
            "unchanged"
        };
        Ok(("Synced", message, answer))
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

    /// A kind that this very sync has defined takes a moment to be served.
    async fn await_kinds(&mut self, items: &[&Item]) {
        let kinds: Vec<Gvk> = items.iter().map(|item| item.gvk.clone()).collect();
        for _ in 0..DISCOVERY_ATTEMPTS {
            if kinds.iter().all(|gvk| self.comparison.resource(gvk).is_some()) {
                return;
            }
            tokio::time::sleep(std::time::Duration::from_millis(250)).await;
            if let Ok(connection) = self.comparison.site.connection(&kinds, Instant::now()).await {
                self.comparison.connection = connection;
            }
        }
    }
}

/// Whether a refusal is only that `old` still holds what `new` wants, as when a Service or an Ingress is renamed.
fn is_in_the_way(old: &Item, new: &Item, refusal: &Error) -> bool {
    let (refusal, spec) = (refusal.to_string(), old.live.field("spec"));
    let names = |held: &str| refusal.split([' ', '"', ',', ':']).any(|word| word == held);
    let mut held =
        spec.field("ports").items().iter().map(|port| port.field("nodePort")).chain([spec.field("clusterIP")]);
    old.id.kind == new.id.kind
        && refusal.contains("already")
        && (names(&format!("{}/{}", old.id.namespace, old.id.name))
            || held.any(|held| !held.is_null() && names(&held.to_text())))
}

/// A binding's role cannot be changed, so the binding is made anew.
fn has_another_role(item: &Item) -> bool {
    let differs = |key: &&str| item.live.at(&["roleRef", key]) != item.target.at(&["roleRef", key]);
    item.id.group == "rbac.authorization.k8s.io"
        && [&item.live, &item.target].iter().all(|object| object.given("roleRef").is_some())
        && ["kind", "name"].iter().any(differs)
}

fn result(item: &Item, status: &str, message: &str) -> Value {
    let phase = if status == "SyncFailed" { "Failed" } else { "Succeeded" };
    item.id.to_fields().merged(&object! { "version": &item.gvk.version, "status": status, "message": message, "hookPhase": phase, "syncPhase": "Sync" })
}
