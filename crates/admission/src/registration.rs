//! The webhook configurations that should exist, worked out from the policies and what the cluster serves.

use std::collections::{BTreeMap, BTreeSet};

use base64::{Engine, engine::general_purpose::STANDARD};
use fairway_cluster::{Discovery, Resource};
use fairway_manifest::{Value, object};
use fairway_policy::{FailurePolicy, KindSelector, Operation, Operations, Policy, PolicySet};

use crate::skipped;

pub(crate) const CONFIGURATIONS: &str = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations";
pub(crate) const POLICY_PATH: &str = "/policyvalidate";
pub(crate) const PROBE_PATH: &str = "/probe";
pub(crate) const PROBE_LABEL: &str = "fairway.dev/probe";
pub(crate) const PROBE_ANSWER: &str = "fairway received its probe";

const NAMESPACE_LABEL: &str = "kubernetes.io/metadata.name";
const MAX_GAPS: usize = 10;

/// How the API server reaches us.
pub enum Address {
    Url(url::Url),
    /// A Service in our namespace, on port 443.
    Service(String),
}

/// What every webhook of ours has in common.
pub(crate) struct Endpoint<'a> {
    pub(crate) address: &'a Address,
    pub(crate) namespace: &'a str,
    pub(crate) ca_bundle: &'a str,
}

/// How much of what a policy names will really be sent to us.
pub(crate) struct Coverage {
    pub(crate) is_called: bool,
    pub(crate) gaps: Vec<String>,
    /// Whether a namespaced policy names a kind that is outside namespaces.
    pub(crate) is_out_of_scope: bool,
}

pub(crate) fn resource_path(group: FailurePolicy) -> &'static str {
    match group {
        FailurePolicy::Fail => "/validate/fail",
        FailurePolicy::Ignore => "/validate/ignore",
    }
}

impl Address {
    /// The name that the API server expects in our certificate.
    pub(crate) fn host(&self, namespace: &str) -> String {
        match self {
            Self::Url(url) => url.host_str().unwrap_or_default().trim_matches(['[', ']']).to_owned(),
            Self::Service(name) => format!("{name}.{namespace}.svc"),
        }
    }
}

impl Endpoint<'_> {
    /// At most two webhooks, one for each failure policy.
    pub(crate) fn for_resources(&self, set: &PolicySet, discovery: &Discovery) -> Value {
        let groups = [
            (FailurePolicy::Ignore, "validate.kyverno.svc-ignore"),
            (FailurePolicy::Fail, "validate.kyverno.svc-fail"),
        ];
        let webhook = |(group, name): (FailurePolicy, &str)| {
            let policies: Vec<&Policy> =
                set.policies().iter().map(|policy| &**policy).filter(|policy| policy.failure_policy == group).collect();
            let rules = Some(rules(&policies, discovery)).filter(|rules| !rules.is_empty())?;
            let not_nodes =
                format!("!has(request.userInfo.groups) || !('{}' in request.userInfo.groups)", skipped::NODES_GROUP);
            let own = object! {
                "failurePolicy": format!("{group:?}"),
                "timeoutSeconds": policies.iter().map(|policy| policy.timeout_seconds).max(),
                "namespaceSelector": selector(NAMESPACE_LABEL, "NotIn", &skipped::namespaces(self.namespace)),
                "matchConditions": Value::array([object! { "name": "not-from-nodes", "expression": not_nodes }]),
            };
            Some(self.webhook(name, resource_path(group), rules).merged(&own))
        };
        configuration("kyverno-resource-validating-webhook-cfg", groups.into_iter().filter_map(webhook))
    }

    /// The check of submitted policies, and the probe, which takes only a Lease that is labelled with `token`.
    pub(crate) fn for_policies(&self, token: &str) -> Value {
        let writes: Operations = [Operation::Create, Operation::Update].into_iter().collect();
        let policies = rule("kyverno.io", "v1", ["clusterpolicies", "policies"], writes, "*");
        let leases =
            rule("coordination.k8s.io", "v1", ["leases"], [Operation::Create].into_iter().collect(), "Namespaced");
        let probe = (self.webhook("probe.kyverno.svc", PROBE_PATH, vec![leases]))
            .with(&["namespaceSelector"], selector(NAMESPACE_LABEL, "In", &[self.namespace]))
            .with(&["objectSelector"], selector(PROBE_LABEL, "In", &[token]))
            .with(&["timeoutSeconds"], 2.into());
        configuration(
            "kyverno-policy-validating-webhook-cfg",
            [self.webhook("validate-policy.kyverno.svc", POLICY_PATH, vec![policies]), probe],
        )
    }

    /// Every default is spelt out, so that what is stored can be compared with this.
    fn webhook(&self, name: &str, path: &str, rules: Vec<Value>) -> Value {
        let client = match self.address {
            Address::Url(url) => object! { "url": format!("{}{path}", url.origin().ascii_serialization()) },
            Address::Service(service) => {
                object! { "service": object! { "namespace": self.namespace, "name": service.as_str(), "path": path, "port": 443 } }
            }
        };
        let everything = Value::Object(Default::default());
        object! {
            "name": name, "rules": rules, "clientConfig": client.with(&["caBundle"], STANDARD.encode(self.ca_bundle).into()),
            "admissionReviewVersions": Value::array(["v1"]), "sideEffects": "NoneOnDryRun", "matchPolicy": "Equivalent",
            "failurePolicy": "Fail", "timeoutSeconds": 10, "namespaceSelector": &everything, "objectSelector": everything,
        }
    }
}

fn configuration(name: &str, webhooks: impl IntoIterator<Item = Value>) -> Value {
    object! {
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "ValidatingWebhookConfiguration",
        "metadata": object! { "name": name, "labels": object! { "webhook.kyverno.io/managed-by": "kyverno" } },
        "webhooks": Value::array(webhooks),
    }
}

fn selector(key: &str, operator: &str, values: &[&str]) -> Value {
    let requirement = object! { "key": key, "operator": operator, "values": Value::array(values.iter().copied()) };
    object! { "matchExpressions": Value::array([requirement]) }
}

fn rule(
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

fn rules(policies: &[&Policy], discovery: &Discovery) -> Vec<Value> {
    let mut wanted: BTreeMap<(&KindSelector, bool), Operations> = BTreeMap::new();
    for policy in policies {
        for target in policy.targets() {
            let operations = wanted.entry((&target.kind, policy.namespace.is_some())).or_default();
            *operations = operations.union(target.operations);
        }
    }
    let mut by_resource: BTreeMap<(&str, &str, String), (Operations, bool)> = BTreeMap::new();
    for ((kind, is_confined), operations) in wanted {
        for (key, is_namespaced) in resources(kind, is_confined, discovery) {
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
    let judged = served(kind, is_confined, discovery).filter(|(resource, _)| !skipped::kind(&resource.gvk, ""));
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
    pub(crate) fn of(policy: &Policy, discovery: &Discovery) -> Self {
        let written = policy.rules.iter().filter(|rule| !rule.name.starts_with("autogen-"));
        let kinds: BTreeSet<&KindSelector> =
            written.flat_map(|rule| &rule.targets).map(|target| &target.kind).collect();
        let is_confined = policy.namespace.is_some();
        let (mut is_called, mut is_out_of_scope, mut gaps) = (false, false, Vec::new());
        for kind in kinds {
            if served(kind, is_confined, discovery)
                .any(|(resource, subresource)| !skipped::kind(&resource.gvk, subresource))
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
