//! A compiled policy.

use fairway_manifest::{Text, Value};

use crate::{
    Request, Target,
    language::{Step, Template},
    matching::Filter,
};

#[derive(Debug)]
pub struct Policy {
    pub name: Text,
    /// The namespace that a `Policy` is confined to. A `ClusterPolicy` has none.
    pub namespace: Option<Text>,
    pub annotations: Value,
    /// The written rules, then those generated for Pod controllers.
    pub rules: Vec<Rule>,
    pub admission: bool,
    pub emit_warning: bool,
    pub failure_policy: FailurePolicy,
    pub timeout_seconds: i64,
    /// For the rules that name no action, after their own overrides.
    pub(crate) overrides: Vec<(Filter, Action)>,
    pub(crate) stops_at_first_rule: bool,
}

#[derive(Debug)]
pub struct Rule {
    pub name: Text,
    /// Everything that the rule's `match` can cover.
    pub targets: Vec<Target>,
    pub properties: Value,
    pub(crate) matches: Filter,
    pub(crate) excludes: Option<Filter>,
    pub(crate) action: Action,
    /// The first override whose filter holds decides.
    pub(crate) overrides: Vec<(Filter, Action)>,
    pub(crate) has_own_action: bool,
    pub(crate) allows_existing_violations: bool,
    pub(crate) reads_roles: bool,
    pub(crate) message: Option<Template>,
    /// What the rule checks, or why it cannot be run.
    pub(crate) body: Result<Step, String>,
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
    /// `name`, or `namespace/name`.
    pub fn id(&self) -> Text {
        match &self.namespace {
            Some(namespace) => fairway_manifest::text!("{namespace}/{}", self.name),
            None => self.name.clone(),
        }
    }

    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        self.rules.iter().flat_map(|rule| &rule.targets)
    }

    /// A policy that is not scored reports its failures as warnings.
    pub fn is_scored(&self) -> bool {
        self.annotations.field("policies.kyverno.io/scored").text() != "false"
    }
}

impl Rule {
    pub(crate) fn may_cover(&self, request: &Request) -> bool {
        self.targets.iter().any(|target| target.covers(request))
    }
}
