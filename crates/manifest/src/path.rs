//! Places inside a value, and the lines that they were written on.

use std::fmt;

use crate::{Text, Value};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Key(Text),
    Index(usize),
}

/// The way from a root to something inside it. It shows as `spec.rules[0].name`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Path(pub Vec<Step>);

impl Path {
    pub fn key(&self, key: &str) -> Path {
        self.then([Step::Key(key.into())])
    }

    pub fn index(&self, index: usize) -> Path {
        self.then([Step::Index(index)])
    }

    pub fn then(&self, steps: impl IntoIterator<Item = Step>) -> Path {
        Path(self.0.iter().cloned().chain(steps).collect())
    }

    /// The way to the very map `wanted` inside `root`. An equal map elsewhere does not count.
    pub fn to(root: &Value, wanted: &Value) -> Option<Path> {
        fn search(value: &Value, wanted: &crate::Object) -> Option<Vec<Step>> {
            let under = |child: &Value, step: &dyn Fn() -> Step| {
                let mut steps = search(child, wanted)?;
                steps.push(step());
                Some(steps)
            };
            match value {
                Value::Object(object) if object.is_same(wanted) => Some(Vec::new()),
                Value::Object(object) => {
                    object.entries().iter().find_map(|entry| under(&entry.value, &|| Step::Key(entry.key.clone())))
                }
                Value::Array(items) => items.iter().enumerate().find_map(|(at, item)| under(item, &|| Step::Index(at))),
                _ => None,
            }
        }
        Some(Path(search(root, wanted.as_object()?)?.into_iter().rev().collect()))
    }

    pub fn find<'a>(&self, root: &'a Value) -> Option<&'a Value> {
        self.0.iter().try_fold(root, |value, step| match step {
            Step::Key(key) => value.get(key),
            Step::Index(index) => value.items().get(*index),
        })
    }

    /// The way to the same place in `after`, whose lists may hold the named items of `before` in other positions.
    pub fn carried(&self, mut before: &Value, mut after: &Value) -> Path {
        let mut steps = Vec::new();
        for step in &self.0 {
            let (step, pair) = match step {
                Step::Key(key) => (step.clone(), Some((before.field(key), after.field(key)))),
                Step::Index(index) => {
                    let Some(item) = before.items().get(*index) else { break };
                    let moved = |name: &Value| after.items().iter().position(|other| other.field("name") == name);
                    let Some(index) = item.get("name").map_or(Some(*index), moved) else { break };
                    (Step::Index(index), after.items().get(index).map(|other| (item, other)))
                }
            };
            let Some(pair) = pair else { break };
            (before, after) = pair;
            steps.push(step);
        }
        Path(steps)
    }

    /// The line of the last part of this path that `root` has.
    pub fn line_in(&self, root: &Value) -> Option<u32> {
        let first_line = |value: &Value| value.entries().iter().map(|entry| entry.line).filter(|line| *line > 0).min();
        let (mut value, mut line) = (root, first_line(root));
        for step in &self.0 {
            let next = match step {
                Step::Key(key) => (value.as_object().and_then(|object| object.entry(key)))
                    .map(|entry| (&entry.value, Some(entry.line).filter(|line| *line > 0))),
                Step::Index(index) => value.items().get(*index).map(|item| (item, first_line(item))),
            };
            let Some((child, child_line)) = next else { break };
            (value, line) = (child, child_line.or(line));
        }
        line
    }
}

impl fmt::Display for Path {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(position, step)| match step {
            Step::Key(key) if position == 0 => out.write_str(key),
            Step::Key(key) => write!(out, ".{key}"),
            Step::Index(index) => write!(out, "[{index}]"),
        })
    }
}
