//! Label selectors. As in Kyverno, the keys and values of `matchLabels` may have wildcards.

use std::fmt;

use fairway_jmespath::{Budget, Error};
use fairway_manifest::{Text, Value, wildcard};

use crate::{
    FULL_STEPS, Setting,
    compile::{Compiler, Source},
};

#[derive(Debug)]
pub(crate) struct Selector(Vec<Requirement>);

#[derive(Debug)]
enum Requirement {
    Pair(Text, Text),
    /// The key is there, with one of the values if any are listed.
    Has {
        key: Text,
        values: Vec<Text>,
        is_negated: bool,
    },
}

/// Whether a LabelSelector selects these labels.
pub fn selects(selector: &Value, labels: &Value) -> bool {
    let selector = Selector::compile(&Source::root(selector), &mut Compiler::new(Setting::Cluster, None, false));
    selector.selects(labels, &Budget::new(FULL_STEPS)).unwrap_or(true)
}

impl Selector {
    pub(crate) fn compile(source: &Source<'_>, compiler: &mut Compiler) -> Self {
        let Self(mut requirements) = Self::of_pairs(source.value.field("matchLabels"));
        for expression in source.field("matchExpressions").items() {
            let operator = expression.value.field("operator").text();
            let values: Vec<Text> = expression.value.field("values").texts().map(Text::from).collect();
            match (operator, values.is_empty()) {
                ("In" | "NotIn", true) => compiler.error(&expression, format!("`{operator}` needs `values`")),
                ("Exists" | "DoesNotExist", false) => {
                    compiler.error(&expression, format!("`{operator}` takes no `values`"))
                }
                _ => {}
            }
            let is_negated = matches!(operator, "NotIn" | "DoesNotExist");
            requirements.push(Requirement::Has {
                key: expression.value.field("key").text().into(),
                values,
                is_negated,
            });
        }
        Self(requirements)
    }

    pub(crate) fn of_pairs(pairs: &Value) -> Self {
        Self(pairs.entries().iter().map(|entry| Requirement::Pair(entry.key.clone(), entry.value.to_text())).collect())
    }

    pub(crate) fn selects(&self, labels: &Value, budget: &Budget) -> Result<bool, Error> {
        for requirement in &self.0 {
            if !requirement.holds(labels, budget)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Requirement {
    fn holds(&self, labels: &Value, budget: &Budget) -> Result<bool, Error> {
        match self {
            Self::Pair(key, value) if wildcard::is_pattern(key) => {
                for label in labels.entries() {
                    if budget.matches(key, &label.key)? && budget.matches(value, label.value.text())? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
            Self::Pair(key, value) => labels.get(key).map_or(Ok(false), |found| budget.matches(value, found.text())),
            Self::Has { key, values, is_negated } => {
                let is_listed = |found: &Value| values.is_empty() || values.iter().any(|value| value == found.text());
                Ok(labels.get(key).is_some_and(is_listed) != *is_negated)
            }
        }
    }
}

/// As kubectl takes it.
impl fmt::Display for Selector {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let each = |requirement: &Requirement| match requirement {
            Requirement::Pair(key, value) => format!("{key}={value}"),
            Requirement::Has { key, values, is_negated } if values.is_empty() => {
                format!("{}{key}", if *is_negated { "!" } else { "" })
            }
            Requirement::Has { key, values, is_negated } => {
                format!("{key} {} ({})", if *is_negated { "notin" } else { "in" }, values.join(","))
            }
        };
        out.write_str(&self.0.iter().map(each).collect::<Vec<String>>().join(", "))
    }
}
