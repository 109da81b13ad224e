//! The webhook configurations that should exist, worked out from the policies and what the cluster serves.

use std::collections::{BTreeSet, HashSet};

use base64::{Engine, engine::general_purpose::STANDARD};
use fairway_cluster::Discovery;
use fairway_context::Loaded;
use fairway_manifest::{Value, object};
use fairway_policy::{FailurePolicy, Operation, Operations, Policy, Settings, TTL_LABEL};

use crate::{
    audience::{Audience, Group, Stage},
    coverage::{self, Wanted, rule},
};

pub(crate) const SUBMISSION_PATH: &str = "/policyvalidate";
pub(crate) const TTL_PATH: &str = "/verifyttl";
pub(crate) const PROBE_PATH: &str = "/probe";
pub(crate) const PROBE_LABEL: &str = "fairway.dev/probe";
pub(crate) const PROBE_ANSWER: &str = "fairway received its probe";

const NAMESPACE_LABEL: &str = "kubernetes.io/metadata.name";
const SUBMITTED: [&str; 6] = [
    "cleanuppolicies",
    "clustercleanuppolicies",
    "clusterpolicies",
    "globalcontextentries",
    "policies",
    "policyexceptions",
];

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
    pub(crate) settings: &'a Settings,
    /// An OwnerReference, or null.
    pub(crate) owner: &'a Value,
    pub(crate) stage: Stage,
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
    /// One webhook for each failure policy, and one for each policy with `matchConditions`. Conditions that are not
    /// `is_sound` would have the whole configuration refused, so their policy is called without them.
    pub(crate) fn for_resources(
        &self,
        loaded: &Loaded,
        discovery: &Discovery,
        path_suffix: &str,
        is_sound: impl Fn(&Value) -> bool,
    ) -> Value {
        let all = || loaded.set.policies().iter().map(|policy| &**policy);
        let watches_itself = self.settings.skipped_namespaces().all(|name| name != self.namespace);
        let shared = [FailurePolicy::Ignore, FailurePolicy::Fail]
            .map(Group::Shared)
            .into_iter()
            .chain(watches_itself.then_some(Group::OwnNamespace));
        let singles = all().filter(|policy| !policy.match_conditions.is_empty());
        let singles = singles.map(|policy| (Group::Single(policy.failure_policy, policy.id.clone()), Some(policy)));
        let mut names = HashSet::new();
        let webhook = |(group, single): (Group, Option<&Policy>)| {
            let audience = Audience { stage: self.stage, group };
            let mut policies: Vec<&Policy> = single.map_or_else(|| all().collect(), |policy| vec![policy]);
            policies
                .retain(|policy| audience.includes(policy) && policy.rules.iter().any(|rule| self.stage.runs(rule)));
            let rules = coverage::rules(self.wanted(&audience, &policies, loaded), discovery, self.settings);
            let own_conditions =
                single.map(|policy| &policy.match_conditions).filter(|conditions| is_sound(conditions));
            let own = object! {
                "failurePolicy": format!("{:?}", audience.failure_policy()),
                "timeoutSeconds": policies.iter().map(|policy| policy.timeout_seconds).max(),
                "namespaceSelector": self.namespace_selector(&audience, single),
                "objectSelector": self.settings.selectors.field("objectSelector").compact(),
                "matchConditions": own_conditions.cloned().unwrap_or_else(|| self.shared_conditions(&is_sound)),
            };
            let name = Some(audience.name()).filter(|name| name.len() < 200 && names.insert(name.clone()));
            let name = name.unwrap_or_else(|| {
                format!("{}.kyverno.svc-{:x}", self.stage.verb(), Value::from(audience.to_string()).digest())
            });
            (!rules.is_empty())
                .then(|| self.webhook(&name, &format!("{audience}{path_suffix}"), rules).merged(&own.compact()))
        };
        let [name, _] = self.stage.names();
        self.configuration(&name, shared.map(|group| (group, None)).chain(singles).filter_map(webhook))
    }

    /// The probe, which takes only a Lease that is labelled with `token`, and the checks of what is submitted.
    pub(crate) fn for_policies(&self, token: &str) -> Value {
        let writes: Operations = [Operation::Create, Operation::Update].into_iter().collect();
        let leases =
            rule("coordination.k8s.io", "v1", ["leases"], [Operation::Create].into_iter().collect(), "Namespaced");
        let probe = self.webhook("probe.kyverno.svc", PROBE_PATH, vec![leases]).merged(&object! {
            "namespaceSelector": selector(NAMESPACE_LABEL, "In", [self.namespace]),
            "objectSelector": selector(PROBE_LABEL, "In", [token]),
            "timeoutSeconds": 2,
        });
        let checks = [
            self.webhook("validate-policy.kyverno.svc", SUBMISSION_PATH, vec![rule("kyverno.io", "*", SUBMITTED, writes, "*")]),
            (self.webhook("verify-ttl.kyverno.svc", TTL_PATH, vec![rule("*", "*", ["*"], writes, "*")]))
                .merged(&object! { "objectSelector": selector(TTL_LABEL, "Exists", []), "failurePolicy": "Ignore", "timeoutSeconds": 2 }),
        ];
        let [_, name] = self.stage.names();
        self.configuration(&name, checks.into_iter().filter(|_| self.stage == Stage::Validating).chain([probe]))
    }

    fn wanted<'a>(&self, audience: &Audience, policies: &[&'a Policy], loaded: &'a Loaded) -> Wanted<'a> {
        let mut wanted = Wanted::new();
        let mut add = |key, operations: Operations| {
            wanted.entry(key).and_modify(|all: &mut Operations| *all = all.union(operations)).or_insert(operations);
        };
        for policy in policies {
            for target in policy.rules.iter().filter(|rule| self.stage.runs(rule)).flat_map(|rule| &rule.targets) {
                add((&target.kind, policy.namespace.is_some()), target.operations);
            }
        }
        // A synchronized object that is deleted while the background controller is away must still come back.
        if self.stage == Stage::Validating && matches!(audience.group, Group::Shared(FailurePolicy::Ignore)) {
            let rules = loaded
                .set
                .policies()
                .iter()
                .flat_map(|policy| policy.rules.iter())
                .filter(|rule| rule.duty.synchronizes);
            rules
                .flat_map(|rule| rule.duty.made_kinds())
                .for_each(|kind| add((kind, false), [Operation::Delete].into_iter().collect()));
        }
        wanted
    }

    /// A tenant's match conditions can fail a request, so they are asked only about its own namespace.
    fn namespace_selector(&self, audience: &Audience, single: Option<&Policy>) -> Value {
        if matches!(audience.group, Group::OwnNamespace) {
            return selector(NAMESPACE_LABEL, "In", [self.namespace]);
        }
        let skipped: BTreeSet<&str> = self.settings.skipped_namespaces().chain([self.namespace]).collect();
        let (given, own) =
            (self.settings.selectors.field("namespaceSelector"), selector(NAMESPACE_LABEL, "NotIn", skipped));
        let tenant: Value = single
            .and_then(|policy| policy.namespace.as_deref())
            .map(|home| selector(NAMESPACE_LABEL, "In", [home]))
            .into();
        given.compact().with(
            &["matchExpressions"],
            [given, &own, &tenant].map(|one| one.field("matchExpressions").items()).concat().into(),
        )
    }

    fn shared_conditions(&self, is_sound: impl Fn(&Value) -> bool) -> Value {
        let not_nodes = self.settings.skipped_nodes().map(|group| {
            object! { "name": "not-from-nodes", "expression": format!("!has(request.userInfo.groups) || !('{group}' in request.userInfo.groups)") }
        });
        let given = Some(&self.settings.match_conditions).filter(|conditions| is_sound(conditions));
        Value::array(given.into_iter().flat_map(Value::items).cloned().chain(not_nodes))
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
        let webhook = object! {
            "name": name, "rules": rules, "clientConfig": client.with(&["caBundle"], STANDARD.encode(self.ca_bundle).into()),
            "admissionReviewVersions": Value::array(["v1"]), "sideEffects": "NoneOnDryRun", "matchPolicy": "Equivalent",
            "failurePolicy": "Fail", "timeoutSeconds": 10, "namespaceSelector": &everything, "objectSelector": everything,
        };
        if self.stage == Stage::Mutating { webhook.with(&["reinvocationPolicy"], "IfNeeded".into()) } else { webhook }
    }

    fn configuration(&self, name: &str, webhooks: impl IntoIterator<Item = Value>) -> Value {
        let metadata = object! {
            "name": name, "labels": self.settings.labels.merged(&object! { "webhook.kyverno.io/managed-by": "kyverno" }),
            "annotations": &self.settings.annotations,
        };
        let owners = (!self.owner.is_null()).then(|| Value::array([self.owner]));
        object! {
            "apiVersion": "admissionregistration.k8s.io/v1", "kind": self.stage.kind(),
            "metadata": metadata.compact().with(&["ownerReferences"], owners.into()), "webhooks": Value::array(webhooks),
        }
    }
}

fn selector<'a>(key: &str, operator: &str, values: impl IntoIterator<Item = &'a str>) -> Value {
    let requirement = object! { "key": key, "operator": operator, "values": Value::array(values) };
    object! { "matchExpressions": Value::array([requirement.compact()]) }
}

/// Has the API server compile `matchConditions`, by a dry run. The inner error is its objection.
pub(crate) async fn check_conditions(
    cluster: &fairway_cluster::Cluster,
    conditions: &Value,
) -> Result<Result<(), String>, fairway_cluster::Error> {
    let webhook = object! {
        "name": "trial.kyverno.svc", "clientConfig": object! { "url": "https://trial.invalid" }, "sideEffects": "None",
        "admissionReviewVersions": Value::array(["v1"]), "matchConditions": conditions,
    };
    let trial =
        object! { "metadata": object! { "generateName": "fairway-trial-" }, "webhooks": Value::array([webhook]) };
    match cluster
        .write(fairway_cluster::Method::POST, &format!("{}?dryRun=All", Stage::Validating.collection()), &trial)
        .await
    {
        Ok(answer)
            if answer.field("webhooks").items().iter().all(|webhook| webhook.get("matchConditions").is_none()) =>
        {
            Ok(Err("this cluster has no match conditions, which need Kubernetes 1.28".to_owned()))
        }
        Err(error) if error.has_code(422) || error.has_code(400) => {
            let text = error.to_string();
            Ok(Err(text.split_once("webhooks[0].").map_or(&*text, |(_, rest)| rest).to_owned()))
        }
        other => other.map(|_| Ok(())),
    }
}
