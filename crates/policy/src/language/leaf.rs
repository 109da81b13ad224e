//! The scalars of a pattern: wildcards, `|` and `&`, comparisons and ranges, over text, quantities and durations.

use std::cmp::Ordering;

use fairway_jmespath::{Budget, Error};
use fairway_manifest::{Quantity, Text, Value, duration};

#[derive(Debug)]
pub(super) struct Leaf {
    pub(super) written: Value,
    /// For a string: alternatives, each a list of tests that must all hold.
    alternatives: Vec<Vec<Test>>,
}

#[derive(Debug)]
enum Test {
    Compare(Sign, Operand),
    Between(Operand, Operand),
    Outside(Operand, Operand),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sign {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Debug)]
struct Operand {
    text: Text,
    duration: Option<i64>,
    quantity: Option<Quantity>,
}

impl Sign {
    pub(super) fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Equal => order.is_eq(),
            Self::NotEqual => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::LessOrEqual => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::GreaterOrEqual => order.is_ge(),
        }
    }
}

impl Leaf {
    pub(super) fn new(written: &Value) -> Self {
        let tests =
            |alternative: &str| alternative.split('&').map(|test| Test::parse(test.trim_matches(' '))).collect();
        let alternatives = written.as_str().map(|text| text.split('|').map(tests).collect()).unwrap_or_default();
        Self { written: written.clone(), alternatives }
    }

    /// A leaf for text such as `1-10`, if it is a range.
    pub(super) fn range(text: &str) -> Option<Self> {
        range(text, "-")
            .map(|(low, high)| Self { written: text.into(), alternatives: vec![vec![Test::Between(low, high)]] })
    }

    pub(super) fn accepts(&self, value: &Value, budget: &Budget) -> Result<bool, Error> {
        budget.spend_bytes(value.text().len())?;
        match (&self.written, value) {
            (written, _) if written == value => Ok(true),
            (Value::Null, _) => {
                Ok(value.as_f64() == Some(0.0) || value.as_str() == Some("") || value.as_bool() == Some(false))
            }
            (Value::Int(_) | Value::Float(_), Value::String(text)) => Ok(text.parse().ok() == self.written.as_f64()),
            _ => self.alternatives.iter().try_fold(false, |found, tests| {
                Ok(found
                    || tests
                        .iter()
                        .try_fold(true, |all, test| Ok::<bool, Error>(all && test.accepts(value, budget)?))?)
            }),
        }
    }
}

impl Test {
    fn parse(text: &str) -> Self {
        let signs = [
            (">=", Sign::GreaterOrEqual),
            ("<=", Sign::LessOrEqual),
            (">", Sign::Greater),
            ("<", Sign::Less),
            ("!", Sign::NotEqual),
        ];
        let signed = signs.into_iter().find_map(|(written, sign)| Some((sign, text.strip_prefix(written)?)));
        if let Some((sign, operand)) = signed.filter(|_| text.len() >= 2) {
            Self::Compare(sign, Operand::new(operand.trim()))
        } else if let Some((low, high)) = range(text, "!-") {
            Self::Outside(low, high)
        } else if let Some((low, high)) = range(text, "-") {
            Self::Between(low, high)
        } else {
            Self::Compare(Sign::Equal, Operand::new(text.trim()))
        }
    }

    fn accepts(&self, value: &Value, budget: &Budget) -> Result<bool, Error> {
        let is = |sign: Sign, operand: &Operand| operand.compare(sign, value, budget);
        Ok(match self {
            Self::Compare(sign, operand) => is(*sign, operand)?,
            Self::Between(low, high) => is(Sign::GreaterOrEqual, low)? && is(Sign::LessOrEqual, high)?,
            Self::Outside(low, high) => is(Sign::Less, low)? || is(Sign::Greater, high)?,
        })
    }
}

/// Two bounds, each a signed number with an optional unit, around `separator`.
fn range(text: &str, separator: &str) -> Option<(Operand, Operand)> {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_bound = |bound: &str| {
        let number =
            bound.strip_prefix(['+', '-']).unwrap_or(bound).trim_end_matches(|c: char| c.is_ascii_alphabetic());
        number.split_once('.').map_or(is_digits(number), |(whole, fraction)| is_digits(whole) && is_digits(fraction))
    };
    let (low, rest) = text.split_at(1 + text.get(1..)?.find(separator)?);
    let high = rest.strip_prefix(separator)?;
    (is_bound(low) && is_bound(high)).then(|| (Operand::new(low), Operand::new(high)))
}

impl Operand {
    fn new(text: &str) -> Self {
        Self { text: text.into(), duration: duration::parse(text), quantity: Quantity::parse(text) }
    }

    /// Compares as durations if both are, else as quantities if both are, else as text. A missing value counts as 0.
    fn compare(&self, sign: Sign, value: &Value, budget: &Budget) -> Result<bool, Error> {
        let text = match value {
            Value::Array(_) | Value::Object(_) => return Ok(false),
            Value::Null => "0".into(),
            scalar => scalar.to_text(),
        };
        budget.spend_bytes(text.len())?;
        let order = (self.duration.and_then(|own| Some(duration::parse(&text)?.cmp(&own))))
            .or_else(|| self.quantity.and_then(|own| Quantity::parse(&text)?.compare(own)));
        match order {
            Some(order) => Ok(sign.accepts(order)),
            None if value.is_null() || !matches!(sign, Sign::Equal | Sign::NotEqual) => Ok(false),
            None => Ok(budget.matches(&self.text, &text)? == (sign == Sign::Equal)),
        }
    }
}
