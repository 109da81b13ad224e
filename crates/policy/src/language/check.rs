//! What a validate rule, or a turn of its `foreach`, checks.

use fairway_jmespath::Error;
use fairway_manifest::Path;

use super::{
    Scope,
    assertion::Assertion,
    conditions::Conditions,
    gate::{During, Fault, Loop},
    pattern_check::PatternCheck,
};
use crate::{
    Clause, Status,
    compile::{Compiler, Source},
    verdict::{Note, Outcome},
};

pub(super) const CHECKS: [&str; 5] = ["pattern", "anyPattern", "deny", "foreach", "assert"];

#[derive(Debug)]
pub(super) enum Check {
    Patterns(PatternCheck),
    Deny(Conditions),
    Each(Vec<Loop<Check>>),
    Assert(Assertion),
}

impl Check {
    /// `kind` is one of [`CHECKS`], and `source` is that field.
    pub(super) fn compile(kind: &str, source: &Source<'_>, compiler: &mut Compiler) -> Self {
        match kind {
            "deny" => Self::Deny(Conditions::compile(&source.field("conditions"), compiler)),
            "assert" => Self::Assert(Assertion::compile(source, compiler)),
            "foreach" => {
                let each = |entry: Source<'_>| {
                    Loop::compile(&entry, compiler, |compiler| {
                        let (kind, inner) = compiler.one_of(&entry, &CHECKS[..4])?;
                        Some(Self::compile(kind, &inner, compiler))
                    })
                };
                Self::Each(source.items().filter_map(each).collect())
            }
            _ => Self::Patterns(PatternCheck::compile(source, kind == "anyPattern", compiler)),
        }
    }

    pub(super) fn run(&self, scope: &Scope<'_>) -> Result<Option<Outcome>, Fault> {
        match self {
            Self::Patterns(patterns) => patterns.run(scope),
            Self::Deny(conditions) => deny(conditions, scope).during("failed to check deny conditions").map(Some),
            Self::Each(loops) => each(loops, scope),
            Self::Assert(assertion) => assertion.run(scope).during("failed to apply assertion"),
        }
    }

    pub(super) fn explain(&self, scope: &Scope<'_>, clauses: &mut Vec<Clause>) {
        match self {
            Self::Deny(conditions) => clauses.extend(conditions.explain("deny if", scope)),
            Self::Each(loops) => clauses.extend(
                loops.iter().map(|each| each.explain(scope, |scope, clauses| each.body.explain(scope, clauses))),
            ),
            Self::Patterns(_) | Self::Assert(_) => clauses.extend(match self.run(scope) {
                Ok(Some(Outcome { status: Status::Pass, .. })) => Some(Clause::new(true, "pattern")),
                Ok(Some(Outcome { status: Status::Fail, path, .. })) => {
                    let found = path.find(&scope.run.request.subject).map_or("nothing".to_owned(), ToString::to_string);
                    Some(Clause::new(false, format!("pattern, at `{path}`")).seeing(found))
                }
                _ => None,
            }),
        }
    }
}

fn deny(conditions: &Conditions, scope: &Scope<'_>) -> Result<Outcome, Error> {
    let decision = conditions.decide(scope)?;
    if !decision.holds {
        return Ok(Outcome::pass(Note::Passed));
    }
    let rule = scope.run.rule;
    let lead = rule.message.as_ref().map(|message| message.message(scope)).transpose()?.unwrap_or_default();
    let message = Some(decision.message(lead, scope)?).filter(|message| !message.is_empty());
    let message = message.unwrap_or_else(|| format!("validation error: rule {} failed", rule.name));
    let place = decision.place(scope).or_else(|| Path::to(&scope.run.request.subject, scope.element?));
    Ok(Outcome::new(Status::Fail, message).at(place.unwrap_or_default()))
}

/// Where no element is judged there is no outcome.
fn each(loops: &[Loop<Check>], scope: &Scope<'_>) -> Result<Option<Outcome>, Fault> {
    let mut has_applied = false;
    for each in loops {
        for element in each.elements(scope)? {
            match each.turn(&element, scope, |scope| each.body.run(scope))?.flatten() {
                None | Some(Outcome { status: Status::Skip, .. }) => {}
                Some(Outcome { status: Status::Pass, .. }) => has_applied = true,
                Some(Outcome { status, note, path, .. }) => {
                    let Note::Text(message) = note else { continue };
                    let path = if path.0.is_empty() { each.list.place(scope).unwrap_or_default() } else { path };
                    return Ok(Some(Outcome::new(status, format!("validation failure: {message}")).at(path)));
                }
            }
        }
    }
    Ok(has_applied.then(|| Outcome::new(Status::Pass, "rule passed")))
}
