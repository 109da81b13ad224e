//! What a rule says about a request.

use std::borrow::Cow;

use fairway_manifest::{Path, Text, Value};

use crate::{Action, Need, RuleKind, Selection};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Status {
    Pass,
    Fail,
    Error,
    Skip,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: Text,
    pub kind: RuleKind,
    pub effect: Effect,
    pub status: Status,
    /// For a failure or an error, the action after overrides.
    pub action: Action,
    /// Where in the object a failure is. It is empty when it concerns the whole.
    pub path: Path,
    /// The rule's `reportProperties`, and what explains the outcome. Null if there are none.
    pub properties: Value,
    pub(crate) note: Note,
}

/// What a rule wants done.
#[derive(Clone, Debug, Default)]
pub enum Effect {
    #[default]
    None,
    /// The object of the request, after this rule and those before it.
    Patched(Value),
    Targets(Vec<TargetPatch>),
    /// Everything that the rule calls for, and where it looked for what it copies.
    Generated {
        objects: Vec<Value>,
        sources: Vec<Selection>,
    },
    /// The rule could not be run for want of this.
    Undecided(Box<Need>),
}

#[derive(Clone, Debug)]
pub struct TargetPatch {
    /// What it was found by.
    pub selection: Selection,
    pub before: Value,
    pub after: Value,
}

/// Most findings are passes that nobody reads, so their words are made only on demand.
#[derive(Clone, Debug)]
pub(crate) enum Note {
    Passed,
    PassedAlternative(usize),
    Text(Cow<'static, str>),
}

impl Finding {
    /// The object of the request, if this rule changed it.
    pub fn patched(&self) -> Option<&Value> {
        if let Effect::Patched(object) = &self.effect { Some(object) } else { None }
    }

    /// The object as a policy with these findings leaves it, if it changes it. One that gives an error does not.
    pub fn last_patched(findings: &[Self]) -> Option<&Value> {
        let last = findings.iter().rev().find_map(Self::patched);
        last.filter(|_| findings.iter().all(|finding| finding.status != Status::Error))
    }

    pub fn message(&self) -> Cow<'_, str> {
        match &self.note {
            Note::Passed => format!("validation rule '{}' passed.", self.rule).into(),
            Note::PassedAlternative(index) => {
                format!("validation rule '{}' anyPattern[{index}] passed.", self.rule).into()
            }
            Note::Text(text) => Cow::Borrowed(text),
        }
    }
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Error => "error",
            Self::Skip => "skip",
        }
    }
}

/// A finding before it is tied to its rule.
#[derive(Debug)]
pub(crate) struct Outcome {
    pub(crate) status: Status,
    pub(crate) note: Note,
    pub(crate) path: Path,
    pub(crate) properties: Value,
    pub(crate) effect: Effect,
}

impl Outcome {
    pub(crate) fn new(status: Status, text: impl Into<Cow<'static, str>>) -> Self {
        Self {
            status,
            note: Note::Text(text.into()),
            path: Path::default(),
            properties: Value::Null,
            effect: Effect::None,
        }
    }

    pub(crate) fn pass(note: Note) -> Self {
        Self { status: Status::Pass, note, path: Path::default(), properties: Value::Null, effect: Effect::None }
    }

    pub(crate) fn at(self, path: Path) -> Self {
        Self { path, ..self }
    }
}
