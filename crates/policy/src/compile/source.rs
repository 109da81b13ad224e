//! A part of a policy, with the way to it.

use fairway_manifest::{Path, Step, Value};

#[derive(Clone)]
pub(crate) struct Source<'a> {
    pub(crate) value: &'a Value,
    pub(crate) path: Path,
    /// How many steps of the path lead to the pattern that this is in.
    pattern_depth: Option<usize>,
}

impl<'a> Source<'a> {
    pub(crate) fn root(value: &'a Value) -> Self {
        Self { value, path: Path::default(), pattern_depth: None }
    }

    /// The field, which is null if it is missing.
    pub(crate) fn field(&self, key: &str) -> Self {
        Self { value: self.value.field(key), path: self.path.key(key), ..*self }
    }

    pub(crate) fn given(&self, key: &str) -> Option<Self> {
        self.value.given(key).map(|_| self.field(key))
    }

    pub(crate) fn items(&self) -> impl Iterator<Item = Source<'a>> + use<'a> {
        let this = self.clone();
        self.value.items().iter().enumerate().map(move |(index, value)| Self {
            value,
            path: this.path.index(index),
            ..this
        })
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = (&'a str, Source<'a>)> + use<'a> {
        let this = self.clone();
        self.value.entries().iter().map(move |entry| (entry.key.as_str(), this.field(&entry.key)))
    }

    pub(crate) fn with_value<'b>(&self, value: &'b Value) -> Source<'b> {
        Source { value, path: self.path.clone(), pattern_depth: self.pattern_depth }
    }

    pub(crate) fn as_pattern_root(&self) -> Self {
        Self { pattern_depth: Some(self.path.0.len()), ..self.clone() }
    }

    /// What `{{ @ }}` stands for here: the same place in the object as this is in its pattern.
    pub(crate) fn place_in_object(&self) -> String {
        let steps = self.path.0.iter().skip(self.pattern_depth.unwrap_or(usize::MAX));
        steps.fold("request.object".to_owned(), |expression, step| match step {
            Step::Key(key) => format!("{expression}.{}", Value::from(crate::language::key_without_anchor(key))),
            Step::Index(index) => format!("{expression}[{index}]"),
        })
    }
}
