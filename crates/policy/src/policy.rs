//! A compiled policy.

use std::sync::Arc;

use fairway_manifest::{Text, Value};

use crate::{
    Duty, Exception, Request, Target,
    language::{Body, Template},
    matching::Filter,
};

/// A clone shares its rules.
#[derive(Clone, Debug)]
pub struct Policy {
    /// `name`, or `namespace/name`.
    pub id: Text,
    /// An ObjectReference.
    pub reference: Value,
    pub name: Text,
    /// The namespace that a `Policy` is confined to. A `ClusterPolicy` has none.
    pub namespace: Option<Text>,
    pub annotations: Value,
    /// The written rules, then those generated for Pod controllers.
    pub rules: Arc<[Rule]>,
    pub admission: bool,
    pub background: bool,
    /// Whether its results go into reports.
    pub is_reported: bool,
    pub emit_warning: bool,
    pub failure_policy: FailurePolicy,
    pub timeout_seconds: i64,
    /// Conditions in CEL, which the API server evaluates before it calls us.
    pub match_conditions: Value,
    /// For the rules that name no action, after their own overrides.
    pub(crate) overrides: Arc<[(Filter, Action)]>,
    pub(crate) exceptions: Vec<Arc<Exception>>,
    pub(crate) stops_at_first_rule: bool,
}

#[derive(Debug)]
pub struct Rule {
    pub name: Text,
    pub kind: RuleKind,
    pub duty: Duty,
    /// Everything that the rule's `match` can cover.
    pub targets: Vec<Target>,
    /// Whether a scan of the stored object can say what admission said.
    pub is_scannable: bool,
    pub needs_requester: bool,
    pub reads_status: bool,
    pub(crate) matches: Filter,
    pub(crate) excludes: Option<Filter>,
    pub action: Action,
    /// The first override whose filter holds decides.
    pub(crate) overrides: Vec<(Filter, Action)>,
    pub(crate) has_own_action: bool,
    pub(crate) allows_existing_violations: bool,
    pub(crate) reads_roles: bool,
    pub(crate) message: Option<Template>,
    /// What the rule checks, or why it cannot be run.
    pub(crate) body: Result<Body, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleKind {
    Validate,
    Mutate,
    /// A mutate rule with `targets`.
    MutateExisting,
    Generate,
    /// The one rule of a cleanup policy. It passes for what is to be deleted.
    Cleanup,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Audit,
    Enforce,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FailurePolicy {
    Fail,
    Ignore,
}

impl Policy {
    /// Whether both come from one compilation, with the same exceptions.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.rules, &other.rules)
            && self.exceptions.iter().map(Arc::as_ptr).eq(other.exceptions.iter().map(Arc::as_ptr))
    }

    /// A scan cannot evaluate `matchConditions`, so a policy that has them is heard only at admission.
    pub fn is_scanned(&self) -> bool {
        self.background && self.match_conditions.is_empty()
    }

    /// Whether any of its rules can deny a request.
    pub fn may_enforce(&self) -> bool {
        let overrides = self.rules.iter().flat_map(|rule| &rule.overrides).chain(self.overrides.iter());
        self.rules
            .iter()
            .map(|rule| rule.action)
            .chain(overrides.map(|(_, action)| *action))
            .any(|action| action == Action::Enforce)
    }

    /// The rule of this name, with its position.
    pub fn rule(&self, name: &str) -> Option<(usize, &Rule)> {
        self.rules.iter().enumerate().find(|(_, rule)| rule.name == name)
    }

    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        self.rules.iter().flat_map(|rule| &rule.targets)
    }
}

impl RuleKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Validate => "validate",
            Self::Mutate | Self::MutateExisting => "mutate",
            Self::Generate => "generate",
            Self::Cleanup => "cleanup",
        }
    }

    /// Whether its work is done after the request, by the background controller.
    pub fn is_deferred(self) -> bool {
        matches!(self, Self::MutateExisting | Self::Generate)
    }
}

impl Rule {
    pub(crate) fn may_cover(&self, request: &Request) -> bool {
        self.targets.iter().any(|target| target.covers(request))
    }
}
