//! From the kinds that policies name to the resources that the API server is asked to send.

use std::collections::{BTreeMap, BTreeSet};

use fairway_cluster::{Discovery, Resource};
use fairway_manifest::{Value, object};
use fairway_policy::{KindSelector, Operation, Operations, Policy, Settings};

const MAX_GAPS: usize = 10;

/// The operations on each kind, and whether only namespaced policies ask for it.
pub(crate) type Wanted<'a> = BTreeMap<(&'a KindSelector, bool), Operations>;

/// How much of what a policy names will really be sent to us.
pub(crate) struct Coverage {
    pub(crate) is_called: bool,
    pub(crate) gaps: Vec<String>,
    /// Whether a namespaced policy names a kind that is outside namespaces.
    pub(crate) is_out_of_scope: bool,
}

pub(crate) fn rule(
    group: &str,
    version: &str,
    resources: impl IntoIterator<Item = impl Into<Value>>,
    operations: Operations,
    scope: &str,
) -> Value {
    object! {
        "apiGroups": Value::array([group]), "apiVersions": Value::array([version]), "resources": Value::array(resources),
        "operations": Value::array(operations.iter().map(Operation::name).collect::<BTreeSet<&str>>()), "scope": scope,
    }
}

pub(crate) fn rules(wanted: Wanted<'_>, discovery: &Discovery, settings: &Settings) -> Vec<Value> {
    let mut by_resource: BTreeMap<(&str, &str, String), (Operations, bool)> = BTreeMap::new();
    for ((kind, is_confined), operations) in wanted {
        for (key, is_namespaced) in resources(kind, is_confined, discovery, settings) {
            let entry = by_resource.entry(key).or_insert((operations, is_namespaced));
            *entry = (entry.0.union(operations), entry.1 && is_namespaced);
        }
    }
    // The API server refuses a rule in which a wildcard overlaps another of its resources.
    let mut grouped: BTreeMap<(&str, &str, Operations, bool, String), Vec<String>> = BTreeMap::new();
    for ((group, version, resource), (operations, is_namespaced)) in by_resource {
        let apart = if resource.starts_with("*/") { resource.clone() } else { String::new() };
        grouped.entry((group, version, operations, is_namespaced, apart)).or_default().push(resource);
    }
    let scope = |is_namespaced: bool| if is_namespaced { "Namespaced" } else { "*" };
    grouped
        .into_iter()
        .map(|((group, version, operations, is_namespaced, _), names)| {
            rule(group, version, names, operations, scope(is_namespaced))
        })
        .collect()
}

/// The group, version and resource of each rule that a selector needs, and whether that may be limited to namespaces.
fn resources<'a>(
    kind: &KindSelector,
    is_confined: bool,
    discovery: &'a Discovery,
    settings: &Settings,
) -> Vec<((&'a str, &'a str, String), bool)> {
    // Registered as a wildcard, it also covers a kind from the moment that it is installed.
    let everywhere = match (kind.group.as_str(), kind.version.as_str(), kind.kind.as_str(), kind.subresource.as_str()) {
        ("*", "*", "*", "") => vec!["*".to_owned(), "pods/ephemeralcontainers".to_owned()],
        ("*", "*", "*", name) if name == "*" || name.bytes().all(|byte| byte.is_ascii_lowercase()) => {
            vec![format!("*/{name}")]
        }
        _ => Vec::new(),
    };
    if !everywhere.is_empty() {
        return everywhere.into_iter().map(|name| (("*", "*", name), is_confined)).collect();
    }
    let judged = served(kind, is_confined, discovery).filter(|(resource, _)| !settings.skips_kind(&resource.gvk, ""));
    let entry = |(resource, subresource): (&'a Resource, &str)| {
        let name = if subresource.is_empty() {
            resource.plural.to_string()
        } else {
            format!("{}/{subresource}", resource.plural)
        };
        ((resource.gvk.group.as_str(), resource.gvk.version.as_str(), name), resource.is_namespaced)
    };
    judged.map(entry).collect()
}

/// Each resource and subresource of the cluster that a selector covers.
fn served<'a>(
    kind: &KindSelector,
    is_confined: bool,
    discovery: &'a Discovery,
) -> impl Iterator<Item = (&'a Resource, &'a str)> {
    let resources = discovery.resources.iter().filter(move |resource| resource.is_namespaced || !is_confined);
    let pairs = resources.flat_map(|resource| {
        [""].into_iter().chain(resource.subresources.iter().map(|name| name.as_str())).map(move |name| (resource, name))
    });
    pairs.filter(|(resource, subresource)| kind.covers(&resource.gvk, subresource))
}

impl Coverage {
    pub(crate) fn of(policy: &Policy, discovery: &Discovery, settings: &Settings) -> Self {
        let written = policy.rules.iter().filter(|rule| !rule.name.starts_with("autogen-"));
        let kinds: BTreeSet<&KindSelector> =
            written.flat_map(|rule| &rule.targets).map(|target| &target.kind).collect();
        let is_confined = policy.namespace.is_some();
        let (mut is_called, mut is_out_of_scope, mut gaps) = (false, false, Vec::new());
        for kind in kinds {
            if served(kind, is_confined, discovery)
                .any(|(resource, subresource)| !settings.skips_kind(&resource.gvk, subresource))
            {
                is_called = true;
            } else if served(kind, is_confined, discovery).next().is_some() {
                gaps.push(format!("requests for {kind} are never judged"));
            } else if served(kind, false, discovery).next().is_some() {
                is_out_of_scope = true;
                gaps.push(format!("{kind} is not namespaced, so a Policy cannot match it"));
            } else {
                gaps.push(format!("the cluster serves no kind {kind}"));
            }
        }
        gaps.truncate(MAX_GAPS);
        Self { is_called, gaps, is_out_of_scope }
    }
}
