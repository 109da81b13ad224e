//! The steps of one sync, and each as a request.

use std::collections::{BTreeSet, HashMap};

use fairway_cluster::Error;
use fairway_gitops::{
    Difference, Id, has_option,
    hooks::{Phase, Stage, phases, wave},
    may_remove,
    plan::{Turn, created_namespace, defines, is_name, namespace_target},
    secrets, sources, was_last_applied,
};
use fairway_manifest::{Gvk, Value, object};

use crate::{
    Comparison, Item, State, hooks,
    status::has_new_namespace_metadata,
    writes::{Mode, apply, delete, read},
};

pub(crate) struct Step {
    pub(crate) item: Item,
    pub(crate) action: Action,
    pub(crate) turn: (Stage, Turn),
    is_strict: bool,
    propagation: &'static str,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Action {
    Apply,
    /// A binding's role cannot be changed, so the binding is made anew.
    Replace,
    Prune,
    Hook,
    /// Nothing is written, with this status and message.
    Leave(&'static str, &'static str),
    Refuse(String),
}

/// In the order that they are taken.
pub(crate) async fn steps(comparison: &Comparison, application: &Value, sync: &Value) -> Result<Vec<Step>, Error> {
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
    let is_needed = |item: &&Item| {
        is_chosen(&item.id)
            && !(is_automated && matches!(item.state, State::Shared(_)) && !has("FailOnSharedResource=true"))
            && !(item.state == State::Synced && has("ApplyOutOfSyncOnly=true"))
    };
    let namespace = namespace_item(comparison, application, has("CreateNamespace=true")).await?;
    let items: Vec<&Item> = comparison.items.iter().filter(is_needed).chain(&namespace).collect();
    let new_namespaces: Vec<&str> = items
        .iter()
        .filter(|item| item.id.is("", "Namespace") && item.live.is_null())
        .map(|item| &*item.id.name)
        .collect();
    let propagation = ["Background", "Orphan"]
        .into_iter()
        .find(|name| has(&format!("PrunePropagationPolicy={}", name.to_lowercase())));
    let step = |item: Item, phase: Phase, action: Action| {
        let (is_served, is_in_new) =
            (comparison.resource(&item.gvk).is_some(), new_namespaces.contains(&&*item.id.namespace));
        let (wave, turn) = match &item.target {
            Value::Null => (wave(&item.live), Turn::of_prune(&item.id.kind)),
            target => (wave(target), Turn::of_write(target, &item.live, is_served, is_in_new)),
        };
        let is_strict = !has("Validate=false") && !has_option(&item.target, "Validate=false");
        // A policy owns nothing, and would stay in force until the garbage collector came by.
        let propagation =
            propagation.unwrap_or(if item.id.group == "kyverno.io" { "Background" } else { "Foreground" });
        Step { item, action, turn: (Stage { phase, wave }, turn), is_strict, propagation }
    };
    let may_prune = sync.field("prune").is_true();
    let mut steps: Vec<Step> =
        items.iter().map(|item| step((*item).clone(), Phase::Sync, action(item, may_prune, is_automated))).collect();
    // A sync of some objects, a rollback and the strategy `apply` run no hooks.
    let runs_hooks = chosen.is_empty() && sources::of(sync).is_empty() && sync.at(&["syncStrategy", "apply"]).is_null();
    for hook in comparison.hooks.iter().filter(|_| runs_hooks) {
        let action =
            if let State::Refused(message) = &hook.state { Action::Refuse(message.clone()) } else { Action::Hook };
        let each = |phase: Phase| step(hooks::instance(hook, phase, application, comparison), phase, action.clone());
        steps.extend(phases(&hook.target).into_iter().map(each));
    }
    move_prunes(&mut steps, has("PruneLast=true"));
    move_groundwork(&mut steps);
    steps.sort_by_key(|step| step.turn);
    Ok(steps)
}

/// What came last goes first.
fn move_prunes(steps: &mut [Step], are_all_last: bool) {
    let waves: BTreeSet<i64> =
        steps.iter().filter(|step| step.action == Action::Prune).map(|step| step.stage().wave).collect();
    let opposite: HashMap<i64, i64> = waves.iter().copied().zip(waves.iter().copied().rev()).collect();
    let last = steps
        .iter()
        .map(Step::stage)
        .filter(|stage| stage.phase == Phase::Sync)
        .map(|stage| stage.wave)
        .max()
        .unwrap_or(0);
    for step in steps.iter_mut().filter(|step| step.action == Action::Prune) {
        let is_last = are_all_last || has_option(&step.item.live, "PruneLast=true");
        step.turn.0.wave =
            if is_last { last.saturating_add(1) } else { opposite.get(&step.stage().wave).copied().unwrap_or(0) };
    }
}

/// Exceptions come before all that is written, and a namespace or a CRD before what needs it.
fn move_groundwork(steps: &mut [Step]) {
    let is_exception = |step: &Step| step.action == Action::Apply && step.item.id.is("kyverno.io", "PolicyException");
    for only_exceptions in [true, false] {
        let first = |step: &Step| match only_exceptions {
            _ if step.action != Action::Apply => None,
            true => steps.iter().filter(|other| is_exception(step) && other.is_write()).map(Step::stage).min(),
            false if step.item.id.is("", "Namespace") || step.item.id.is_crd() => {
                steps.iter().filter(|other| step.prepares(other)).map(Step::stage).min()
            }
            false => None,
        };
        let stages: Vec<Option<Stage>> = steps.iter().map(first).collect();
        steps
            .iter_mut()
            .zip(stages)
            .for_each(|(step, first)| step.turn.0 = step.stage().min(first.unwrap_or(step.stage())));
    }
}

fn action(item: &Item, may_prune: bool, is_automated: bool) -> Action {
    let differs = |key: &&str| item.live.at(&["roleRef", key]) != item.target.at(&["roleRef", key]);
    let has_another_role = item.id.group == "rbac.authorization.k8s.io"
        && [&item.live, &item.target].iter().all(|object| object.given("roleRef").is_some())
        && ["kind", "name"].iter().any(differs);
    match &item.state {
        State::Refused(message) => Action::Refuse(message.clone()),
        State::Shared((namespace, name)) => Action::Refuse(format!(
            "{} belongs to the application {namespace}/{name}: remove it from there first",
            item.id
        )),
        _ if item.target.is_null() && may_prune && may_remove(&item.live, "Prune") => Action::Prune,
        _ if item.target.is_null() => Action::Leave("PruneSkipped", "ignored (requires pruning)"),
        // A person's sync also tries to undo a mutation, whose policy may be gone.
        State::Synced
            if was_last_applied(&item.target, &item.live)
                && (is_automated || Difference::between(&item.target, &item.live).is_none()) =>
        {
            Action::Leave("Synced", "unchanged")
        }
        _ if has_another_role => Action::Replace,
        _ => Action::Apply,
    }
}

/// The destination namespace, if an automatic sync would need it and the project forbids it.
pub(crate) async fn refused_namespace(comparison: &Comparison, application: &Value) -> Option<Item> {
    let id = Id::from_fields(&object! { "kind": "Namespace", "name": created_namespace(application)? });
    let has_work = !comparison.is_synced() || has_new_namespace_metadata(application);
    namespace_item(comparison, application, has_work && comparison.permits(&id).is_err()).await.ok()?
}

/// The destination namespace, if it is to be created or given metadata. It is not tracked, and so is never pruned.
async fn namespace_item(comparison: &Comparison, application: &Value, is_wanted: bool) -> Result<Option<Item>, Error> {
    let target = namespace_target(application);
    let id = Id::of(&target);
    if !is_wanted || !is_name(&id.name) || comparison.items.iter().any(|item| item.id == id) {
        return Ok(None);
    }
    let state = comparison.permits(&id).map_or_else(State::Refused, |()| State::OutOfSync);
    let mut item =
        Item { id, gvk: Gvk::of(&target), target, live: Value::Null, state, origin: "CreateNamespace".into() };
    item.live = read(comparison, &item).await?;
    let has_metadata = application.at(&["spec", "syncPolicy"]).given("managedNamespaceMetadata").is_some();
    Ok((item.live.is_null() || has_metadata).then_some(item))
}

impl Step {
    pub(crate) fn is_write(&self) -> bool {
        matches!(self.action, Action::Apply | Action::Replace | Action::Prune | Action::Hook)
    }

    pub(crate) fn stage(&self) -> Stage {
        self.turn.0
    }

    /// Whether the API server would refuse `later`, or misjudge it, until this step is taken.
    pub(crate) fn prepares(&self, later: &Self) -> bool {
        let (own, other) = (&self.item.id, &later.item.id);
        let is_new = self.item.live.is_null();
        matches!(self.action, Action::Apply | Action::Hook)
            && later.action != Action::Prune
            && match own.kind.as_str() {
                "Namespace" => is_new && own.name == other.namespace,
                "CustomResourceDefinition" => defines(&self.item.target, &later.item.gvk),
                "ServiceAccount" => is_new && other.is("", "Pod") && own.namespace == other.namespace,
                "LimitRange" => later.item.live.is_null() && other.is("", "Pod") && own.namespace == other.namespace,
                "Role" | "ClusterRole" => later.item.target.at(&["roleRef", "name"]).text() == own.name,
                _ => false,
            }
    }

    /// Returns what the API server made of the object, or null if it is gone.
    pub(crate) async fn send(&self, comparison: &Comparison, is_dry_run: bool) -> Result<Value, Error> {
        let (item, mode) = (&self.item, Mode { is_dry_run, is_strict: self.is_strict, only_creates: false });
        match self.action {
            Action::Apply => apply(comparison, item, mode).await,
            Action::Hook => hooks::create(comparison, item, mode).await,
            Action::Prune => delete(comparison, item, self.propagation, is_dry_run).await.map(|()| Value::Null),
            // The new one cannot be tried while the old one is there.
            Action::Replace if is_dry_run => delete(comparison, item, "Background", true).await.map(|()| Value::Null),
            Action::Replace => {
                delete(comparison, item, "Background", false).await?;
                apply(comparison, &Item { live: Value::Null, ..item.clone() }, mode).await
            }
            Action::Leave(..) | Action::Refuse(_) => Ok(Value::Null),
        }
    }

    /// A message about this step, after its file and line. `line` is where in the object the cause is.
    pub(crate) fn tell(&self, line: Option<u32>, message: &str) -> String {
        let Item { id, origin, .. } = &self.item;
        match (origin.rsplit_once(':'), line) {
            (Some((file, _)), Some(line)) => format!("{file}:{line}: {id}: {message}"),
            _ if origin.is_empty() => format!("pruning {id}: {message}"),
            _ => format!("{origin}: {id}: {message}"),
        }
    }

    pub(crate) fn refusal(&self, error: &Error) -> String {
        let message = secrets::redacted(&error.to_string(), &self.item.target);
        self.tell(None, self.item.live.redact(message.trim_end()).as_str())
    }

    /// An entry of `syncResult.resources`.
    pub(crate) fn result(&self, status: &str, message: &str) -> Value {
        let phase = match status {
            "SyncFailed" => "Failed",
            "Deferred" => "Pending",
            _ => "Succeeded",
        };
        let phase_name = format!("{:?}", self.stage().phase);
        let hook_type = (self.action == Action::Hook).then_some(phase_name.as_str());
        let own = object! {
            "version": &self.item.gvk.version, "status": status, "message": message, "hookPhase": phase, "hookType": hook_type,
            "syncPhase": phase_name.as_str(),
        };
        let own = own.compact();
        self.item.id.to_fields().merged(&own)
    }
}
