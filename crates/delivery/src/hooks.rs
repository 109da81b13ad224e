//! The hooks of one attempt at a sync.
//!
//! Each carries the mark of its attempt, and a finalizer until its outcome is in the status. So a controller that takes
//! over finds every hook that was created, and runs none twice.

use std::time::Duration;

use fairway_cluster::Error;
use fairway_gitops::{
    Id,
    hooks::{FINALIZER, Phase, is_deleted},
    plan::stand_in,
    sources,
};
use fairway_manifest::{Value, object};
use tokio::time::{Instant, sleep};

use crate::{
    Comparison, Item,
    writes::{Mode, apply, delete, read, release},
};

const ATTEMPT: &str = "fairway.dev/attempt";
/// How long the hook of an earlier sync gets to go.
const PATIENCE: Duration = Duration::from_secs(60);

/// The hook as this attempt creates it in one phase.
pub(crate) fn instance(hook: &Item, phase: Phase, application: &Value, comparison: &Comparison) -> Item {
    let (state, mut target) = (application.at(&["status", "operationState"]), hook.target.clone());
    if target.name() == stand_in(&target) && !target.meta("generateName").is_empty() {
        let began = state.field("startedAt").text().parse().map_or(0, jiff::Timestamp::as_second);
        let revision = Some(&*comparison.revision).filter(|_| !sources::is_several(application.field("spec")));
        let revision = revision
            .map_or("", |revision| revision.get(..7).unwrap_or(revision))
            .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let name = format!(
            "{}{}",
            target.meta("generateName").text(),
            format!("{revision}-{phase:?}-{began}").trim_start_matches('-').to_lowercase()
        );
        target = target.with(&["metadata", "name"], name.into());
    }
    let earlier = application.at(&["status", "history"]).items().last().map(|entry| entry.field("id"));
    let attempt = format!(
        "{} {} {} {phase:?} {}",
        state.field("startedAt").text(),
        state.field("retryCount"),
        Value::from(earlier),
        comparison.revision
    );
    let finalizers = Value::array(target.meta("finalizers").texts().filter(|own| *own != FINALIZER).chain([FINALIZER]));
    let metadata = object! { "finalizers": finalizers, "annotations": Value::object([(ATTEMPT, attempt.into())]) };
    let target = comparison.site.tracker.mark(&target.merged(&object! { "metadata": metadata }), application);
    let id = Id::of(&target);
    Item {
        live: comparison.live_hooks.get(&id).map(|old| old.live.clone()).unwrap_or_default(),
        id,
        target,
        ..hook.clone()
    }
}

fn is_own(hook: &Item, live: &Value) -> bool {
    live.meta("annotations").get(ATTEMPT) == hook.target.meta("annotations").get(ATTEMPT)
}

/// Whether what an earlier sync has left under its name is to be deleted first.
pub(crate) fn replaces(hook: &Item) -> bool {
    !hook.live.is_null() && !is_own(hook, &hook.live) && is_deleted(&hook.target, "BeforeHookCreation")
}

pub(crate) async fn create(comparison: &Comparison, hook: &Item, mode: Mode) -> Result<Value, Error> {
    let mut hook = Item { live: read(comparison, hook).await?, ..hook.clone() };
    let [theirs, ours] = [&hook.live, &hook.target].map(|object| comparison.site.tracker.owner(object, &hook.id));
    if let Some((namespace, name)) = theirs.filter(|theirs| Some(theirs) != ours.as_ref()) {
        return Err(Error::Refused { code: 409, message: format!("it belongs to the application {namespace}/{name}") });
    } else if is_own(&hook, &hook.live) {
        return Ok(hook.live);
    } else if !replaces(&hook) {
        return apply(comparison, &hook, mode).await;
    } else if !mode.is_dry_run {
        remove(comparison, &hook).await?;
        let until = Instant::now() + PATIENCE;
        while !read(comparison, &hook).await?.is_null() && Instant::now() < until {
            sleep(PATIENCE / 300).await;
        }
    }
    hook.live = Value::Null;
    match apply(comparison, &hook, Mode { only_creates: true, ..mode }).await {
        // Admission has had its say by then.
        Err(error) if mode.is_dry_run && error.has_code(409) => Ok(Value::Null),
        answer => answer,
    }
}

/// Once the operation is over. `outcome` is its delete policy that applies, or `None` for a hook that was cut short.
pub(crate) async fn clean_up(comparison: &Comparison, hook: &Item, outcome: Option<&str>) -> Result<(), Error> {
    let hook = Item { live: read(comparison, hook).await?, ..hook.clone() };
    match outcome.is_none_or(|outcome| is_deleted(&hook.target, outcome)) {
        _ if !is_own(&hook, &hook.live) => Ok(()),
        true => remove(comparison, &hook).await,
        false => release(comparison, &hook, FINALIZER).await,
    }
}

async fn remove(comparison: &Comparison, hook: &Item) -> Result<(), Error> {
    release(comparison, hook, FINALIZER).await?;
    delete(comparison, hook, "Background", false).await
}
