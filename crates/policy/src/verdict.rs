//! What a rule says about a request.

use std::borrow::Cow;

use fairway_manifest::{Path, Text};

use crate::Action;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Pass,
    Fail,
    Error,
    Skip,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: Text,
    pub status: Status,
    /// For a failure or an error, the action after overrides.
    pub action: Action,
    /// Where in the object a failure is. It is empty when it concerns the whole.
    pub path: Path,
    pub(crate) note: Note,
}

/// Most findings are passes that nobody reads, so their words are made only on demand.
#[derive(Clone, Debug)]
pub(crate) enum Note {
    Passed,
    PassedAlternative(usize),
    Text(Cow<'static, str>),
}

impl Finding {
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
}

impl Outcome {
    pub(crate) fn new(status: Status, text: impl Into<Cow<'static, str>>) -> Self {
        Self { status, note: Note::Text(text.into()), path: Path::default() }
    }

    pub(crate) fn pass(note: Note) -> Self {
        Self { status: Status::Pass, note, path: Path::default() }
    }

    pub(crate) fn at(self, path: Path) -> Self {
        Self { path, ..self }
    }
}
