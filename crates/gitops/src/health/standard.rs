//! The health of an unlisted kind, by the conditions that Kubernetes' conventions give to all.

use std::sync::LazyLock;

use fairway_manifest::Value;

use super::{Health, rules::Rule};

/// An object with none of the three conditions meets no rule, since nothing says that it will ever have one.
const LINES: [&str; 6] = [
    "Progressing stale conditions[type=Ready|Reconciling|Stalled]: Waiting for the change to be observed",
    "Progressing conditions[type=Ready stale]: Waiting for the change to be observed",
    "Degraded Stalled=True",
    "Progressing Reconciling=True",
    "Progressing Ready!=True",
    "Healthy conditions[type=Ready|Reconciling|Stalled]",
];

static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| LINES.into_iter().filter_map(Rule::parse).collect());

pub fn assess(object: &Value) -> Option<Health> {
    RULES.iter().find_map(|rule| rule.apply(object))
}
