//! The shape that a rule and each turn of a `foreach` share: context, then preconditions, then one check.

use fairway_jmespath::Error;
use fairway_manifest::{Path, Value, text};

use super::{Scope, conditions::Conditions, context::Entry, pattern_check::PatternCheck, query::Query};
use crate::{
    Status,
    compile::{Compiler, Source},
    verdict::{Note, Outcome},
};

const PRECONDITIONS: &str = "failed to evaluate preconditions";

#[derive(Debug)]
pub(crate) struct Step {
    context: Vec<Entry>,
    preconditions: Conditions,
    check: Check,
}

#[derive(Debug)]
enum Check {
    Patterns(PatternCheck),
    Deny(Conditions),
    Each(Vec<Loop>),
}

#[derive(Debug)]
struct Loop {
    list: Query,
    /// Whether patterns are matched against the element. By default they are when it is a map.
    element_scope: Option<bool>,
    step: Step,
}

/// An error, and what was being done.
#[derive(Debug, thiserror::Error)]
#[error("{stage}: {error}")]
pub(crate) struct Fault {
    stage: &'static str,
    pub(crate) error: Error,
}

pub(super) trait During<T> {
    fn during(self, stage: &'static str) -> Result<T, Fault>;
}

impl<T> During<T> for Result<T, Error> {
    fn during(self, stage: &'static str) -> Result<T, Fault> {
        self.map_err(|error| Fault { stage, error })
    }
}

impl Step {
    /// `outer` holds the context and the preconditions, and `inner` the check. In a `foreach` they are one map.
    pub(crate) fn compile(outer: &Source<'_>, inner: &Source<'_>, compiler: &mut Compiler) -> Option<Self> {
        let context = outer.field("context").items().filter_map(|entry| Entry::compile(&entry, compiler)).collect();
        let preconditions = Conditions::compile(&outer.field("preconditions"), compiler);
        let check = match compiler.one_of(inner, &["pattern", "anyPattern", "deny", "foreach"])? {
            ("deny", deny) => Check::Deny(Conditions::compile(&deny.field("conditions"), compiler)),
            ("foreach", loops) => {
                Check::Each(loops.items().filter_map(|each| Loop::compile(&each, compiler)).collect())
            }
            (kind, patterns) => Check::Patterns(PatternCheck::compile(&patterns, kind == "anyPattern", compiler)),
        };
        Some(Self { context, preconditions, check })
    }

    pub(crate) fn run(&self, scope: &Scope<'_>) -> Result<Option<Outcome>, Fault> {
        scope.run.budget.spend(1 + self.context.len()).during("failed to start")?;
        let slots = Scope::slots(&self.context);
        let scope = &if slots.is_empty() { *scope } else { scope.with_entries(&slots) };
        let decision = self.preconditions.decide(scope).during(PRECONDITIONS)?;
        if !decision.holds {
            let message = decision.message("preconditions not met".to_owned(), scope).during(PRECONDITIONS)?;
            return Ok(Some(Outcome::new(Status::Skip, message)));
        }
        match &self.check {
            Check::Patterns(patterns) => patterns.run(scope),
            Check::Deny(conditions) => deny(conditions, scope).during("failed to check deny conditions").map(Some),
            Check::Each(loops) => each(loops, scope),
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
fn each(loops: &[Loop], scope: &Scope<'_>) -> Result<Option<Outcome>, Fault> {
    let mut has_applied = false;
    for each in loops {
        let list = match each.list.evaluate(scope) {
            Err(error) if matches!(error.cause(), Error::UnknownKey(_)) => continue,
            list => list.during("failed to evaluate list")?,
        };
        let elements = list.as_array().unwrap_or(std::slice::from_ref(&list));
        for (index, element) in elements.iter().enumerate().filter(|(_, element)| !element.is_null()) {
            match each.run(element, index, scope)? {
                None | Some(Outcome { status: Status::Skip, .. }) => {}
                Some(Outcome { status: Status::Pass, .. }) => has_applied = true,
                Some(Outcome { status, note, path }) => {
                    let Note::Text(message) = note else { continue };
                    let path = if path.0.is_empty() { each.list.place(scope).unwrap_or_default() } else { path };
                    return Ok(Some(Outcome::new(status, format!("validation failure: {message}")).at(path)));
                }
            }
        }
    }
    Ok(has_applied.then(|| Outcome::new(Status::Pass, "rule passed")))
}

impl Loop {
    fn compile(source: &Source<'_>, compiler: &mut Compiler) -> Option<Self> {
        let list = Query::over_variables(&source.field("list"), compiler);
        let depth = compiler.loops;
        compiler.variables.extend([
            "element".into(),
            "elementIndex".into(),
            text!("element{depth}"),
            text!("elementIndex{depth}"),
        ]);
        compiler.loops += 1;
        let step = Step::compile(source, source, compiler);
        compiler.loops -= 1;
        Some(Self { list: list?, element_scope: source.value.field("elementScope").as_bool(), step: step? })
    }

    fn run(&self, element: &Value, index: usize, scope: &Scope<'_>) -> Result<Option<Outcome>, Fault> {
        let is_map = element.as_object().is_some();
        if self.element_scope == Some(true) && !is_map {
            let message = format!("`elementScope` needs maps, and element {index} is a {}", element.type_name());
            return Err(Error::Failed(message)).during("failed to process foreach");
        }
        match self.step.run(&scope.with_element(
            element,
            index,
            self.element_scope.unwrap_or(is_map) && !element.is_empty(),
        )) {
            // As in Kyverno, an element that lacks what its preconditions read does not meet them.
            Err(Fault { stage: PRECONDITIONS, error })
                if matches!(error.cause(), Error::UnknownKey(_) | Error::Failed(_)) =>
            {
                Ok(None)
            }
            outcome => outcome,
        }
    }
}
