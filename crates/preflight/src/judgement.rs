//! What admission would make of one write.

use std::{collections::BTreeSet, sync::Arc};

use fairway_manifest::Value;
use fairway_policy::{Clause, Explanation, Finding, Mark, Policy};

pub struct Judgement {
    /// With defaults and mutations. For a deletion it is the old object.
    pub object: Value,
    /// Why the write does or does not reach the policies.
    pub routing: Vec<Clause>,
    pub rulings: Vec<Ruling>,
    /// The earlier steps that have changed a policy for this kind, or something that one has read.
    pub after: BTreeSet<usize>,
    /// Only if they were asked for.
    pub explanations: Vec<(Arc<Policy>, Explanation)>,
    pub(crate) review: Value,
    /// If the plan itself gives them.
    pub(crate) namespace_labels: Option<Value>,
}

pub struct Ruling {
    pub policy: Arc<Policy>,
    pub finding: Finding,
    pub bearing: Bearing,
    /// Whether an earlier step has changed its policy, or something that its policy has read.
    pub follows_plan: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Bearing {
    Clear,
    /// It fails, and the write is admitted all the same.
    Audited,
    Denies,
    /// It cannot be decided here, for this reason.
    Open(String),
}

impl Ruling {
    pub fn is_of_same_rule(&self, other: &Self) -> bool {
        self.policy.id == other.policy.id && self.finding.rule == other.finding.rule
    }
}

impl Judgement {
    /// Whether the settings keep the write from every policy.
    pub fn is_spared(&self) -> bool {
        self.routing.iter().any(|clause| clause.mark == Mark::Fails)
    }

    pub fn denials(&self) -> impl Iterator<Item = &Ruling> {
        self.rulings.iter().filter(|ruling| ruling.bearing == Bearing::Denies)
    }

    /// The line of `written` that a ruling is about.
    pub fn line_in(&self, written: &Value, ruling: &Ruling) -> Option<u32> {
        ruling.finding.path.carried(&self.object, written).line_in(written)
    }

    /// A ruling's message, without the values of a Secret.
    pub fn message(&self, ruling: &Ruling) -> String {
        self.object.redact(ruling.finding.message().trim_end())
    }
}
