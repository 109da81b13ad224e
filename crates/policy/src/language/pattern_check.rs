//! `pattern` and `anyPattern` as checks of a rule: their variables, and the words of their findings.

use fairway_jmespath::Error;
use fairway_manifest::{Path, Value};

use super::{
    Scope,
    anchor::Anchor,
    gate::{During, Fault},
    pattern::{Kind, Mismatch, Pattern},
    resolve_references,
    tree::Tree,
};
use crate::{
    Status,
    compile::{Compiler, Source},
    verdict::{Note, Outcome},
};

#[derive(Debug)]
pub(super) struct PatternCheck {
    alternatives: Vec<Alternative>,
    is_any: bool,
}

#[derive(Debug)]
enum Alternative {
    Fixed(Pattern),
    /// A variable may give a whole map, with anchors of its own, so the pattern is built at each use.
    Variable(Tree),
}

impl PatternCheck {
    pub(super) fn compile(source: &Source<'_>, is_any: bool, compiler: &mut Compiler) -> Self {
        let resolved = resolve_references(source.value).unwrap_or_else(|message| {
            compiler.error(source, message);
            source.value.clone()
        });
        let source = source.with_value(&resolved);
        let sources: Vec<Source<'_>> = if is_any { source.items().collect() } else { vec![source.clone()] };
        if sources.is_empty() {
            compiler.error(&source, "there is no pattern in the list");
        }
        let alternative = |source: Source<'_>| {
            check_anchors(&source, compiler);
            match Tree::compile(&source.as_pattern_root(), compiler) {
                Tree::Fixed(value) => Alternative::Fixed(Pattern::new(&value)),
                tree => Alternative::Variable(tree),
            }
        };
        Self { alternatives: sources.into_iter().map(alternative).collect(), is_any }
    }

    /// A deletion has no object to match, and so no outcome.
    pub(super) fn run(&self, scope: &Scope<'_>) -> Result<Option<Outcome>, Fault> {
        let subject = match scope.element {
            Some(element) => element,
            None if scope.is_deletion() => return Ok(None),
            None => &scope.run.request.subject,
        };
        let mut mismatches = Vec::new();
        for (index, alternative) in self.alternatives.iter().enumerate() {
            match alternative.check(subject, scope).during("variable substitution failed")? {
                Ok(()) => {
                    return Ok(Some(Outcome::pass(if self.is_any {
                        Note::PassedAlternative(index)
                    } else {
                        Note::Passed
                    })));
                }
                Err(mismatch) if mismatch.kind == Kind::Exhausted => {
                    return Err(Error::Exhausted).during("failed to match the pattern");
                }
                Err(mismatch) => mismatches.push(mismatch),
            }
        }
        self.explain(&mismatches, subject, scope).during("failed to make the message").map(Some)
    }

    fn explain(&self, mismatches: &[Mismatch], subject: &Value, scope: &Scope<'_>) -> Result<Outcome, Error> {
        let rule = scope.run.rule;
        let Some(first) = mismatches.iter().find(|mismatch| !mismatch.is_skip()) else {
            return Ok(Outcome::new(
                Status::Skip,
                mismatches.iter().map(Mismatch::to_string).collect::<Vec<String>>().join("; "),
            ));
        };
        let mut text = "validation error:".to_owned();
        if let Some(message) = &rule.message {
            let message = message.message(scope)?;
            text.extend([" ", &message, if message.ends_with('.') { "" } else { "." }]);
        }
        for (index, mismatch) in mismatches.iter().enumerate().filter(|(_, mismatch)| !mismatch.is_skip()) {
            let position = if self.is_any { format!("[{index}]") } else { String::new() };
            let tail = match mismatch.kind {
                Kind::Unanchored if !self.is_any => format!("execution error: {mismatch}"),
                _ => format!("failed at path {}", mismatch.pointer()),
            };
            text.extend([" rule ", &rule.name, &position, " ", &tail]);
        }
        let status = if first.kind == Kind::Unanchored && !self.is_any { Status::Error } else { Status::Fail };
        let path = match scope.element {
            Some(_) => {
                Path::to(&scope.run.request.subject, subject).map(|start| start.then(first.steps())).unwrap_or_default()
            }
            None => first.path(),
        };
        Ok(Outcome::new(status, text).at(path))
    }
}

impl Alternative {
    fn check(&self, subject: &Value, scope: &Scope<'_>) -> Result<Result<(), Mismatch>, Error> {
        let budget = scope.run.budget;
        match self {
            Self::Fixed(pattern) => Ok(pattern.check(subject, budget)),
            Self::Variable(tree) => {
                let value = tree.evaluate(scope)?;
                budget.weigh(&value)?;
                Ok(Pattern::new(&value).check(subject, budget))
            }
        }
    }
}

fn check_anchors(source: &Source<'_>, compiler: &mut Compiler) {
    for (key, child) in source.entries() {
        match Anchor::split(key).0 {
            Anchor::Add => compiler.error(&child, "`+()` adds a field, which only a mutate rule can do"),
            Anchor::Existence if child.value.items().is_empty() => {
                compiler.error(&child, "`^()` takes a list with a pattern in it")
            }
            _ => check_anchors(&child, compiler),
        }
    }
    source.items().for_each(|item| check_anchors(&item, compiler));
}
