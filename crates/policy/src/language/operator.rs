//! The operators of conditions, with Kyverno's rules for comparing values of different types.

use std::cmp::Ordering;

use fairway_jmespath::{Budget, Error};
use fairway_manifest::{Quantity, Text, Value, duration, json};

use super::leaf::{Leaf, Sign};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Equals,
    NotEquals,
    /// Whether some (or every) key is in (or not in) the value.
    Member {
        needs_all: bool,
        is_negated: bool,
    },
    /// The older `In` and `NotIn`.
    Subset {
        is_negated: bool,
    },
    Order(Sign),
    DurationOrder(Sign),
}

const OPERATORS: [(&str, Operator); 18] = [
    ("Equals", Operator::Equals),
    ("NotEquals", Operator::NotEquals),
    ("AnyIn", Operator::Member { needs_all: false, is_negated: false }),
    ("AllIn", Operator::Member { needs_all: true, is_negated: false }),
    ("AnyNotIn", Operator::Member { needs_all: false, is_negated: true }),
    ("AllNotIn", Operator::Member { needs_all: true, is_negated: true }),
    ("GreaterThan", Operator::Order(Sign::Greater)),
    ("GreaterThanOrEquals", Operator::Order(Sign::GreaterOrEqual)),
    ("LessThan", Operator::Order(Sign::Less)),
    ("LessThanOrEquals", Operator::Order(Sign::LessOrEqual)),
    ("DurationGreaterThan", Operator::DurationOrder(Sign::Greater)),
    ("DurationGreaterThanOrEquals", Operator::DurationOrder(Sign::GreaterOrEqual)),
    ("DurationLessThan", Operator::DurationOrder(Sign::Less)),
    ("DurationLessThanOrEquals", Operator::DurationOrder(Sign::LessOrEqual)),
    ("In", Operator::Subset { is_negated: false }),
    ("NotIn", Operator::Subset { is_negated: true }),
    ("Equal", Operator::Equals),
    ("NotEqual", Operator::NotEquals),
];

impl Operator {
    pub(super) fn parse(name: &str) -> Result<Self, String> {
        let known = OPERATORS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        known
            .map(|(_, operator)| *operator)
            .ok_or_else(|| crate::compile::unknown("operator", name, OPERATORS.map(|(name, _)| name)))
    }

    /// A null key fails every operator, the negative ones included.
    pub(super) fn holds(self, key: &Value, value: &Value, budget: &Budget) -> Result<bool, Error> {
        if key.is_null() {
            return Ok(false);
        }
        budget.weigh(key)?;
        budget.weigh(value)?;
        Ok(match self {
            Self::Equals => equals(key, value, budget)?,
            Self::NotEquals => !equals(key, value, budget)?,
            Self::Member { .. } | Self::Subset { .. } if key.as_object().is_some() => false,
            Self::Member { needs_all, is_negated } => member(key, value, needs_all, is_negated, budget)?,
            Self::Subset { is_negated } => subset(key, value, budget)?.is_some_and(|is_in| is_in != is_negated),
            Self::Order(sign) => order(key, value).is_some_and(|order| sign.accepts(order)),
            Self::DurationOrder(sign) => span(key).zip(span(value)).is_some_and(|(a, b)| sign.accepts(a.cmp(&b))),
        })
    }
}

fn equals(key: &Value, value: &Value, budget: &Budget) -> Result<bool, Error> {
    match (key, value) {
        (Value::Int(_) | Value::Float(_), Value::String(text)) => Ok(text.parse().ok() == key.as_f64()),
        (Value::String(text), _) => {
            match as_durations(key, value).or_else(|| Quantity::parse(text)?.compare(Quantity::parse(value.text())?)) {
                Some(order) => Ok(order.is_eq()),
                None => value.as_str().map_or(Ok(false), |pattern| budget.matches(pattern, text)),
            }
        }
        _ => Ok(key == value),
    }
}

fn order(key: &Value, value: &Value) -> Option<Ordering> {
    let number = |value: &Value| value.as_f64().or_else(|| value.text().parse().ok());
    let version = |value: &Value| semver::Version::parse(value.text()).ok();
    // Kyverno finds "2Gi" neither above nor below the number 1000. Comparing them is what a policy means.
    let quantity = |value: &Value| Quantity::parse(&value.to_text());
    as_durations(key, value)
        .or_else(|| key.as_f64()?.partial_cmp(&value.as_f64()?))
        .or_else(|| quantity(key)?.compare(quantity(value)?))
        .or_else(|| as_durations(&number(key)?.into(), value))
        .or_else(|| number(key)?.partial_cmp(&number(value)?))
        .or_else(|| Some(version(key)?.cmp_precedence(&version(value)?)))
}

/// Compares as durations if one side is written as a duration and the other is one too, or a number of seconds.
fn as_durations(key: &Value, value: &Value) -> Option<Ordering> {
    let is_written = |value: &Value| value.text().ends_with(['s', 'm', 'h']);
    let is_zero = |value: &Value| value.text() == "0";
    if !(is_written(key) || is_written(value)) || is_zero(key) || is_zero(value) {
        return None;
    }
    Some(span(key)?.cmp(&span(value)?))
}

fn span(value: &Value) -> Option<i64> {
    value
        .as_f64()
        .map(|seconds| (seconds as i64).saturating_mul(duration::SECOND))
        .or_else(|| duration::parse(value.text()))
}

/// What a key is looked for in.
enum Set {
    /// Wildcards work in both directions.
    Patterns(Vec<Text>),
    Range(Leaf),
}

impl Set {
    fn of(value: &Value) -> Option<Self> {
        Some(match value {
            Value::Array(items) => Self::Patterns(items.iter().map(Value::to_text).collect()),
            Value::String(text) => match (Leaf::range(text), json_list(text)) {
                (Some(range), _) => Self::Range(range),
                (None, list) => Self::Patterns(list.unwrap_or_else(|| vec![text.clone()])),
            },
            Value::Null | Value::Object(_) => return None,
            scalar => Self::Patterns(vec![scalar.to_text()]),
        })
    }

    fn contains(&self, key: &Value, budget: &Budget) -> Result<bool, Error> {
        let key = key.to_text();
        match self {
            Self::Range(range) => range.accepts(&key.into(), budget),
            Self::Patterns(patterns) => patterns.iter().try_fold(false, |found, pattern| {
                Ok(found || budget.matches(pattern, &key)? || budget.matches(&key, pattern)?)
            }),
        }
    }
}

/// The strings of a list that is written as JSON, as it is in a ConfigMap.
fn json_list(text: &str) -> Option<Vec<Text>> {
    let list = json::parse(Some(text.trim_start()).filter(|text| text.starts_with('['))?.as_bytes()).ok()?;
    Some(list.items().iter().map(Value::to_text).collect())
}

fn member(key: &Value, value: &Value, needs_all: bool, is_negated: bool, budget: &Budget) -> Result<bool, Error> {
    let Some(set) = Set::of(value) else { return Ok(false) };
    let Some(keys) = key.as_array() else {
        // Between two single strings, only the value is a pattern.
        let is_in = match (&set, value) {
            (Set::Patterns(listed), Value::String(text)) => {
                budget.matches(text, &key.to_text())? || listed.contains(&key.to_text())
            }
            _ => set.contains(key, budget)?,
        };
        return Ok(is_in != is_negated);
    };
    for key in keys {
        if (set.contains(key, budget)? != is_negated) != needs_all {
            return Ok(!needs_all);
        }
    }
    Ok(needs_all)
}

/// Whether the key, or every key, is in the value. `None` where the value is no list.
fn subset(key: &Value, value: &Value, budget: &Budget) -> Result<Option<bool>, Error> {
    let listed =
        value.as_array().map(|items| items.iter().map(Value::to_text).collect()).or_else(|| json_list(value.text()));
    Ok(match (key.as_array(), listed) {
        (None, Some(listed)) if value.as_array().is_some() => Some(Set::Patterns(listed).contains(key, budget)?),
        (None, Some(listed)) => Some(key == value || listed.contains(&key.to_text())),
        (None, None) => (value.as_str().is_some() && budget.matches(value.text(), &key.to_text())?).then_some(true),
        (Some(keys), Some(listed)) => {
            budget.spend(keys.len() * listed.len() / 4)?;
            Some(keys.iter().all(|key| listed.contains(&key.to_text())))
        }
        (Some(keys), None) => (keys == std::slice::from_ref(value)).then_some(true),
    })
}
