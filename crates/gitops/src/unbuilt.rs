//! What Argo CD has and Fairway does not yet. Each stops a sync, since going on without it would deliver something else.

use fairway_manifest::Value;

use crate::{
    Project,
    hooks::{HELM_HOOK, HOOK, words},
    object::SYNC_OPTIONS,
};

/// Those that are built, and those that only spell out a default.
const OPTIONS: &str = "ApplyOutOfSyncOnly=true ApplyOutOfSyncOnly=false CreateNamespace=true CreateNamespace=false Validate=true \
    Validate=false PruneLast=true PruneLast=false Replace=false ServerSideApply=false PrunePropagationPolicy=foreground \
    PrunePropagationPolicy=background PrunePropagationPolicy=orphan RespectIgnoreDifferences=false FailOnSharedResource=true \
    FailOnSharedResource=false SkipDryRunOnMissingResource=true SkipDryRunOnMissingResource=false";
const OBJECT_OPTIONS: &str = "Prune=false Delete=false Validate=false Validate=true Replace=false ServerSideApply=false \
    PruneLast=true PruneLast=false SkipDryRunOnMissingResource=true SkipDryRunOnMissingResource=false";
const COMPARE_OPTIONS: &str = "argocd.argoproj.io/compare-options";

fn refuse(what: Option<String>) -> Result<(), String> {
    what.map_or(Ok(()), |what| Err(format!("{what} is not supported by Fairway yet")))
}

fn first_used(value: &Value, prefix: &str, paths: &str) -> Option<String> {
    let is_used = |path: &&str| {
        let found = value.at(&path.split('.').collect::<Vec<&str>>());
        found.is_true() || (found.as_bool().is_none() && !found.is_empty())
    };
    paths.split(' ').find(is_used).map(|path| format!("`{prefix}{path}`"))
}

fn first_unknown<'a>(mut options: impl Iterator<Item = &'a str>, known: &str) -> Option<String> {
    options
        .find(|option| !option.is_empty() && !known.split(' ').any(|name| name == *option))
        .map(|option| format!("the sync option `{option}`"))
}

pub fn check_spec(spec: &Value) -> Result<(), String> {
    let options = spec.at(&["syncPolicy", "syncOptions"]).texts();
    refuse(first_used(spec, "spec.", "sourceHydrator ignoreDifferences").or_else(|| first_unknown(options, OPTIONS)))?;
    crate::sources::of(spec).iter().try_for_each(check_source)
}

pub fn check_source(source: &Value) -> Result<(), String> {
    let is_artifact = source.field("repoURL").text().starts_with("oci://") && source.field("chart").is_empty();
    let is_old_helm = !["", "v3"].contains(&source.at(&["helm", "version"]).text());
    let found = first_used(source, "source.", "directory.jsonnet kustomize.version helm.passCredentials")
        .or(source.given("plugin").map(|_| "a config management plugin".to_owned()))
        .or(is_artifact.then(|| "an OCI artifact that is no chart".to_owned()))
        .or(is_old_helm.then(|| "`source.helm.version`".to_owned()));
    refuse(found)
}

pub fn check_project(project: &Project) -> Result<(), String> {
    refuse(
        first_used(project.0.field("spec"), "", "signatureKeys syncWindows destinationServiceAccounts")
            .map(|field| format!("the project's {field}")),
    )
}

/// Checks the data of `argocd-cm` for settings that decide whose an object is, or who writes it.
pub fn check_settings(data: &Value) -> Result<(), String> {
    let uses = |key: &str, default: &str| !["", default].contains(&data.field(key).text().trim());
    let keys = [
        ("application.resourceTrackingMethod", "annotation"),
        ("application.sync.impersonation.enabled", "false"),
        ("globalProjects", ""),
    ];
    refuse(keys.into_iter().find(|(key, default)| uses(key, default)).map(|(key, _)| format!("`{key}` in argocd-cm")))
}

/// Checks the `sync` of an operation.
pub fn check_sync(sync: &Value) -> Result<(), String> {
    let fields = first_used(sync, "", "manifests syncStrategy.apply.force syncStrategy.hook.force");
    refuse(
        fields
            .map(|field| format!("a sync with {field}"))
            .or_else(|| first_unknown(sync.field("syncOptions").texts(), OPTIONS)),
    )
}

pub fn check_manifest(manifest: &Value) -> Result<(), String> {
    let annotations = manifest.meta("annotations");
    let mut named = [HOOK, HELM_HOOK].into_iter().flat_map(|key| words(manifest, key));
    let on_deletion = named.find(|word| matches!(*word, "PreDelete" | "PostDelete" | "pre-delete" | "post-delete"));
    let found = on_deletion
        .map(|word| format!("a `{word}` hook"))
        .or(annotations.get(COMPARE_OPTIONS).map(|_| format!("the annotation `{COMPARE_OPTIONS}`")));
    refuse(
        found.or_else(|| {
            first_unknown(annotations.field(SYNC_OPTIONS).text().split(',').map(str::trim), OBJECT_OPTIONS)
        }),
    )
}

/// Settings in `argocd-cm` and in projects that only refine what is shown, or how one logs in. A stock installation has
/// several, so they do not stop a sync.
pub fn without_effect<'a>(settings: &Value, projects: impl Iterator<Item = &'a Value>) -> Vec<String> {
    let keys = settings.entries().iter().filter(|entry| {
        ["resource.", "oidc.", "dex."].iter().any(|prefix| entry.key.starts_with(prefix))
            && !crate::health::is_setting(&entry.key, entry.value.text())
    });
    let watchful = projects.filter(|project| project.field("spec").given("orphanedResources").is_some());
    (keys.map(|entry| format!("`{}` in argocd-cm", entry.key)))
        .chain(watchful.map(|project| format!("`orphanedResources` in the project {}", project.name())))
        .collect()
}
