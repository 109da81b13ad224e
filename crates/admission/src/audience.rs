//! Which policies one webhook stands for. Its path says so.

use std::fmt;

use fairway_manifest::Text;
use fairway_policy::{FailurePolicy, Policy, Rule, RuleKind};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Stage {
    Mutating,
    Validating,
}

#[derive(Clone)]
pub(crate) struct Audience {
    pub(crate) stage: Stage,
    pub(crate) group: Group,
}

#[derive(Clone)]
pub(crate) enum Group {
    Shared(FailurePolicy),
    /// A policy with `matchConditions`, by its id.
    Single(FailurePolicy, Text),
    /// The shared groups together, for our own namespace. It never fails closed, or we could not start.
    OwnNamespace,
}

impl Stage {
    pub(crate) const ALL: [Self; 2] = [Self::Mutating, Self::Validating];

    pub(crate) fn verb(self) -> &'static str {
        if self == Self::Mutating { "mutate" } else { "validate" }
    }

    pub(crate) fn adjective(self) -> &'static str {
        if self == Self::Mutating { "mutating" } else { "validating" }
    }

    pub(crate) fn kind(self) -> &'static str {
        if self == Self::Mutating { "MutatingWebhookConfiguration" } else { "ValidatingWebhookConfiguration" }
    }

    pub(crate) fn collection(self) -> String {
        format!("/apis/admissionregistration.k8s.io/v1/{}webhookconfigurations", self.adjective())
    }

    /// The names of its configuration for resources, and of the one for our own business.
    pub(crate) fn names(self) -> [String; 2] {
        ["resource", "policy"].map(|about| format!("kyverno-{about}-{}-webhook-cfg", self.adjective()))
    }

    pub(crate) fn runs(self, rule: &Rule) -> bool {
        (rule.kind == RuleKind::Mutate) == (self == Self::Mutating)
    }
}

impl Audience {
    pub(crate) fn parse(path: &str) -> Option<Self> {
        let (verb, rest) = path.strip_prefix('/')?.split_once('/')?;
        let (group, single) = rest.split_once("/finegrained/").map_or((rest, None), |(group, id)| (group, Some(id)));
        let failure = match group {
            "fail" => Some(FailurePolicy::Fail),
            "ignore" => Some(FailurePolicy::Ignore),
            "own" => None,
            _ => return None,
        };
        let group = failure.map_or(Group::OwnNamespace, |failure| {
            single.map_or(Group::Shared(failure), |id| Group::Single(failure, id.into()))
        });
        Some(Self { stage: Stage::ALL.into_iter().find(|stage| stage.verb() == verb)?, group })
    }

    pub(crate) fn includes(&self, policy: &Policy) -> bool {
        let is_shared = policy.match_conditions.is_empty();
        policy.admission
            && match &self.group {
                Group::Shared(failure) => is_shared && policy.failure_policy == *failure,
                Group::Single(_, id) => !is_shared && policy.id == *id,
                Group::OwnNamespace => is_shared,
            }
    }

    pub(crate) fn failure_policy(&self) -> FailurePolicy {
        match self.group {
            Group::Shared(failure) | Group::Single(failure, _) => failure,
            Group::OwnNamespace => FailurePolicy::Ignore,
        }
    }

    /// As Kyverno names its webhooks. Dashes make `a/b-c` and `a-b/c` alike, so the caller keeps them apart.
    pub(crate) fn name(&self) -> String {
        self.to_string().trim_start_matches('/').replacen('/', ".kyverno.svc-", 1).replace('/', "-")
    }
}

/// The path.
impl fmt::Display for Audience {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let failure = if self.failure_policy() == FailurePolicy::Fail { "fail" } else { "ignore" };
        match &self.group {
            Group::Shared(_) => write!(out, "/{}/{failure}", self.stage.verb()),
            Group::Single(_, id) => write!(out, "/{}/{failure}/finegrained/{id}", self.stage.verb()),
            Group::OwnNamespace => write!(out, "/{}/own", self.stage.verb()),
        }
    }
}
