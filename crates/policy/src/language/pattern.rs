//! Matches an object against the shape that a pattern gives it.

use std::{cell::Cell, fmt};

use fairway_jmespath::{Budget, Error};
use fairway_manifest::{Entry, Object, Path, Step, Text, Value, wildcard};

use super::{anchor::Anchor, leaf::Leaf};

#[derive(Debug)]
pub(super) enum Pattern {
    Leaf(Leaf),
    /// The fields, in the order in which they are checked.
    Map(Vec<Field>),
    /// Every item of a list must fit the first item of the pattern.
    List(Vec<Pattern>),
}

#[derive(Debug)]
pub(super) struct Field {
    anchor: Anchor,
    key: Text,
    /// Whether the key has wildcards, which it may among labels and annotations.
    is_wildcard: bool,
    /// For `()` and `^()`, a bit that all anchors of this spelling share.
    bit: u64,
    pattern: Pattern,
}

/// Why an object does not fit.
#[derive(Debug)]
pub(super) struct Mismatch {
    pub(super) kind: Kind,
    /// From the place of the mismatch outward.
    steps: Vec<Step>,
    cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Violation,
    /// A key under `X()` is there.
    Forbidden,
    /// A violation while the key of some `()` or `^()` was nowhere to be found. Kyverno reports that as an error.
    Unanchored,
    /// A condition of this very map does not hold.
    Condition,
    /// Conditions further down passed over everything.
    PassedOver,
    Exhausted,
}

#[derive(Debug)]
enum Cause {
    Differs { found: Value, wanted: Value },
    Text(&'static str),
}

type Matched = Result<(), Mismatch>;

impl Pattern {
    pub(super) fn new(value: &Value) -> Self {
        Self::build(value, ["", ""], &mut Vec::new())
    }

    /// `parents` are the two keys above `value`.
    fn build<'a>(value: &'a Value, parents: [&str; 2], spellings: &mut Vec<&'a str>) -> Self {
        let entries = match value {
            Value::Object(object) => object.entries(),
            Value::Array(items) => {
                return Self::List(items.iter().map(|item| Self::build(item, ["", ""], spellings)).collect());
            }
            scalar => return Self::Leaf(Leaf::new(scalar)),
        };
        let allows_wildcards = matches!(parents, ["metadata", "labels" | "annotations"]);
        let field = |entry: &'a Entry| {
            let (anchor, key) = Anchor::split(&entry.key);
            let bit = if matches!(anchor, Anchor::Condition | Anchor::Existence) {
                bit_for(&entry.key, spellings)
            } else {
                0
            };
            let pattern = Self::build(&entry.value, [parents[1], key], spellings);
            Field { anchor, key: key.into(), is_wildcard: allows_wildcards && wildcard::is_pattern(key), bit, pattern }
        };
        // Anchors go first, then whatever has anchors under it, so that a skip is found before a violation.
        let (mut fields, others): (Vec<Field>, Vec<Field>) =
            entries.iter().map(field).partition(|field| field.anchor.leads());
        let (anchored, plain): (Vec<Field>, Vec<Field>) = others.into_iter().partition(Field::has_anchors);
        fields.extend(anchored.into_iter().rev().chain(plain));
        Self::Map(fields)
    }

    fn has_anchors(&self) -> bool {
        match self {
            Self::Leaf(_) => false,
            Self::Map(fields) => fields.iter().any(Field::has_anchors),
            Self::List(items) => items.iter().any(Self::has_anchors),
        }
    }

    pub(super) fn check(&self, value: &Value, budget: &Budget) -> Matched {
        let walk = Walk { budget, met: Cell::new(0), found: Cell::new(0) };
        walk.value(self, value).map_err(|mismatch| match mismatch.kind {
            Kind::Violation if walk.met.get() & !walk.found.get() != 0 => {
                Mismatch { kind: Kind::Unanchored, ..mismatch }
            }
            _ => mismatch,
        })
    }
}

fn bit_for<'a>(spelling: &'a str, spellings: &mut Vec<&'a str>) -> u64 {
    let position = spellings.iter().position(|known| *known == spelling).unwrap_or(spellings.len());
    if position == spellings.len() && position < 63 {
        spellings.push(spelling);
    }
    1 << position
}

impl Field {
    fn has_anchors(&self) -> bool {
        self.anchor != Anchor::None || self.pattern.has_anchors()
    }
}

struct Walk<'a> {
    budget: &'a Budget,
    /// The bits of the anchors whose maps were reached, and of those whose key was there.
    met: Cell<u64>,
    found: Cell<u64>,
}

impl Walk<'_> {
    fn value(&self, pattern: &Pattern, value: &Value) -> Matched {
        self.budget.spend(1)?;
        match (pattern, value) {
            (Pattern::Leaf(leaf), _) => {
                for item in value.as_array().unwrap_or(std::slice::from_ref(value)) {
                    if !leaf.accepts(item, self.budget)? {
                        let cause = Cause::Differs { found: item.clone(), wanted: leaf.written.clone() };
                        return Err(Mismatch { kind: Kind::Violation, steps: Vec::new(), cause });
                    }
                }
                Ok(())
            }
            (Pattern::Map(fields), Value::Object(object)) => self.map(fields, object),
            (Pattern::Map(_), _) => Err(Mismatch::new(Kind::Violation, "a map is expected")),
            (Pattern::List(patterns), Value::Array(items)) => match patterns.first() {
                Some(leaf @ Pattern::Leaf(_)) => self.value(leaf, value),
                Some(map @ Pattern::Map(_)) => self.items(std::iter::repeat(map).zip(items.iter())),
                Some(Pattern::List(_)) if items.len() >= patterns.len() => {
                    self.items(patterns.iter().zip(items.iter()))
                }
                Some(Pattern::List(_)) => Err(Mismatch::new(Kind::Violation, "the list is too short")),
                None => Err(Mismatch::new(Kind::Violation, "nothing fits an empty list in a pattern")),
            },
            (Pattern::List(_), _) => Err(Mismatch::new(Kind::Violation, "a list is expected")),
        }
    }

    fn items<'a>(&self, pairs: impl Iterator<Item = (&'a Pattern, &'a Value)>) -> Matched {
        let (mut skipped, mut has_applied) = (None, false);
        for (index, (pattern, item)) in pairs.enumerate() {
            match self.value(pattern, item).map_err(|mismatch| mismatch.under(Step::Index(index))) {
                Ok(()) => has_applied = true,
                Err(mismatch) if mismatch.is_skip() => skipped = skipped.or(Some(mismatch)),
                Err(mismatch) => return Err(mismatch),
            }
        }
        skipped.filter(|_| !has_applied).map_or(Ok(()), |skip| Err(Mismatch { kind: Kind::PassedOver, ..skip }))
    }

    fn map(&self, fields: &[Field], object: &Object) -> Matched {
        self.budget.spend(fields.len())?;
        let (leading, others) = fields.split_at(fields.iter().take_while(|field| field.anchor.leads()).count());
        for field in leading.iter().filter(|field| field.bit != 0) {
            self.met.update(|met| met | field.bit);
            if !self.entries(field, object)?.is_empty() {
                self.found.update(|found| found | field.bit);
            }
        }
        let (mut skipped, mut has_applied) = (None, false);
        for field in leading {
            match self.field(field, object) {
                Ok(()) => has_applied = true,
                Err(mismatch) if mismatch.kind == Kind::Condition => {
                    return Err(Mismatch { kind: Kind::PassedOver, ..mismatch });
                }
                Err(mismatch) if mismatch.kind == Kind::PassedOver => skipped = skipped.or(Some(mismatch)),
                Err(mismatch) => return Err(mismatch),
            }
        }
        match skipped {
            Some(skip) if !has_applied => Err(skip),
            _ => others.iter().try_for_each(|field| self.field(field, object)),
        }
    }

    /// The entries that a field is about: one at most, unless its key has wildcards.
    fn entries<'a>(&self, field: &Field, object: &'a Object) -> Result<std::borrow::Cow<'a, [Entry]>, Error> {
        if !field.is_wildcard {
            return Ok(object.entry(&field.key).map_or(&[][..], std::slice::from_ref).into());
        }
        let mut entries = Vec::new();
        for entry in object.entries() {
            if self.budget.matches(&field.key, &entry.key)? {
                entries.push(entry.clone());
            }
        }
        Ok(entries.into())
    }

    /// With wildcards, a condition needs one key that fits, and anything else needs all of them to.
    fn field(&self, field: &Field, object: &Object) -> Matched {
        let entries = self.entries(field, object)?;
        let Some((last, others)) = entries.split_last() else { return self.entry(field, &field.key, None) };
        let is_condition = matches!(field.anchor, Anchor::Condition | Anchor::Global);
        for entry in others {
            let matched = self.entry(field, &entry.key, Some(&entry.value));
            if matched.is_ok() == is_condition {
                return matched;
            }
        }
        self.entry(field, &last.key, Some(&last.value))
    }

    fn entry(&self, field: &Field, key: &Text, value: Option<&Value>) -> Matched {
        let is_star = matches!(&field.pattern, Pattern::Leaf(leaf) if leaf.written.text() == "*");
        let matched = match (field.anchor, value) {
            (Anchor::None | Anchor::Add, None | Some(Value::Null)) if is_star => {
                return Err(Mismatch::new(Kind::Violation, "a required field is missing"));
            }
            (Anchor::None | Anchor::Add, _) if is_star => Ok(()),
            (Anchor::None | Anchor::Add, _) => self.value(&field.pattern, value.unwrap_or(&Value::Null)),
            (Anchor::Condition, None) => Err(Mismatch::new(Kind::Condition, "the key is missing")),
            (_, None) => Ok(()),
            (Anchor::Negation, Some(_)) => Err(Mismatch::new(Kind::Forbidden, "the key is not allowed")),
            (Anchor::Equality, Some(value)) => self.value(&field.pattern, value),
            (Anchor::Existence, Some(value)) => self.exists(&field.pattern, value),
            (Anchor::Condition | Anchor::Global, Some(value)) => {
                self.value(&field.pattern, value).map_err(|mismatch| {
                    if mismatch.kind == Kind::Exhausted {
                        mismatch
                    } else {
                        Mismatch { kind: Kind::Condition, ..mismatch }
                    }
                })
            }
        };
        matched.map_err(|mismatch| mismatch.under(Step::Key(key.clone())))
    }

    fn exists(&self, pattern: &Pattern, value: &Value) -> Matched {
        let Pattern::List(patterns) = pattern else { return Err(Mismatch::new(Kind::Violation, "`^()` takes a list")) };
        if patterns.iter().all(|pattern| value.items().iter().any(|item| self.value(pattern, item).is_ok())) {
            return Ok(());
        }
        self.budget.spend(1)?;
        Err(Mismatch::new(Kind::Violation, "no item fits"))
    }
}

impl Mismatch {
    fn new(kind: Kind, cause: &'static str) -> Self {
        Self { kind, steps: Vec::new(), cause: Cause::Text(cause) }
    }

    fn under(mut self, step: Step) -> Self {
        self.steps.push(step);
        self
    }

    pub(super) fn is_skip(&self) -> bool {
        matches!(self.kind, Kind::Condition | Kind::PassedOver)
    }

    pub(super) fn steps(&self) -> impl Iterator<Item = Step> {
        self.steps.iter().rev().cloned()
    }

    /// The place as Kyverno writes it: `/spec/containers/0/`.
    pub(super) fn pointer(&self) -> String {
        self.steps.iter().rev().fold("/".to_owned(), |pointer, step| match step {
            Step::Key(key) => pointer + key + "/",
            Step::Index(index) => pointer + &index.to_string() + "/",
        })
    }

    pub(super) fn path(&self) -> Path {
        Path(self.steps().collect())
    }
}

impl From<Error> for Mismatch {
    fn from(_: Error) -> Self {
        Self::new(Kind::Exhausted, "the limit on steps is reached")
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_skip() {
            out.write_str("conditional anchor mismatch: ")?;
        }
        match &self.cause {
            Cause::Differs { found, wanted } => {
                write!(out, "resource value '{}' does not match '{}'", found.to_text(), wanted.to_text())
            }
            Cause::Text(text) => out.write_str(text),
        }?;
        write!(out, " at path {}", self.pointer())
    }
}
