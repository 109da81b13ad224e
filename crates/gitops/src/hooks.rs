//! Phases, waves and hooks, by Argo CD's annotations or else by Helm's.

use fairway_manifest::Value;

/// It keeps a hook from going before its outcome is known.
pub const FINALIZER: &str = "argocd.argoproj.io/hook-finalizer";
pub(crate) const HOOK: &str = "argocd.argoproj.io/hook";
pub(crate) const HELM_HOOK: &str = "helm.sh/hook";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Phase {
    PreSync,
    Sync,
    PostSync,
    SyncFail,
}

/// A stage begins when all of those before it is done and healthy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stage {
    pub phase: Phase,
    pub wave: i64,
}

pub(crate) fn words<'a>(object: &'a Value, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    object.meta("annotations").field(key).text().split(',').map(str::trim).filter(|word| !word.is_empty())
}

pub fn is_hook(object: &Value) -> bool {
    words(object, HOOK).next().is_some() || words(object, HELM_HOOK).any(|word| word != "crd-install")
}

/// The phases that a hook runs in. One that is skipped, such as a Helm test, has none.
pub fn phases(hook: &Value) -> Vec<Phase> {
    let key = if words(hook, HOOK).next().is_some() { HOOK } else { HELM_HOOK };
    let names = [
        (Phase::PreSync, &["PreSync", "pre-install", "pre-upgrade"][..]),
        (Phase::Sync, &["Sync"]),
        (Phase::PostSync, &["PostSync", "post-install", "post-upgrade"]),
        (Phase::SyncFail, &["SyncFail"]),
    ];
    names
        .into_iter()
        .filter(|(_, names)| words(hook, key).any(|word| names.contains(&word)))
        .map(|(phase, _)| phase)
        .collect()
}

pub fn wave(object: &Value) -> i64 {
    let number = |key: &str| object.meta("annotations").get(key)?.text().parse().ok();
    number("argocd.argoproj.io/sync-wave").or_else(|| number("helm.sh/hook-weight")).unwrap_or(0)
}

/// `when` is `BeforeHookCreation`, which holds for a hook that names none, `HookSucceeded` or `HookFailed`.
pub fn is_deleted(hook: &Value, when: &str) -> bool {
    let given = ["argocd.argoproj.io/hook-delete-policy", "helm.sh/hook-delete-policy"].map(|key| words(hook, key));
    let given: Vec<String> = given.into_iter().flatten().map(|word| word.replace('-', "")).collect();
    given.iter().any(|word| word.eq_ignore_ascii_case(when)) || (given.is_empty() && when == "BeforeHookCreation")
}
