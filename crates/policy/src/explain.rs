//! Why each rule did or did not apply. The compiled parts are asked one by one, so evaluation itself records nothing.

use std::cell::Cell;

use fairway_jmespath::{Budget, Error};
use fairway_manifest::{Text, Value, object};

use crate::{
    Evaluation, Finding, Policy, Request, Rule,
    language::{Run, Scope},
    matching::Side,
};

#[derive(Clone, Debug)]
pub struct Clause {
    pub mark: Mark,
    pub text: String,
    pub saw: Option<String>,
    pub parts: Vec<Clause>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Holds,
    Fails,
    /// It cannot be decided.
    Open,
    /// It is no test.
    Plain,
}

pub struct Explanation {
    pub rule: Text,
    /// Whether it is for this kind at all.
    pub is_for_kind: bool,
    pub clauses: Vec<Clause>,
}

impl Policy {
    /// One for each rule of the phase. `findings` are those of this same evaluation, whose world must be closed.
    pub fn explain(&self, evaluation: Evaluation<'_>, findings: &[Finding]) -> Vec<Explanation> {
        let (mut request, mut explanations): (Request, _) = (evaluation.request.clone(), Vec::new());
        for (_, rule) in self.rules.iter().enumerate().filter(|(at, rule)| evaluation.phase.runs(*at, rule.kind)) {
            let (budget, pending) = (Budget::new(evaluation.steps), Cell::new(None));
            let run = Run::new(Evaluation { request: &request, ..evaluation }, self, rule, &budget, &pending);
            let is_for_kind = rule.targets.iter().any(|target| target.kind.covers_parent(&request.kind));
            explanations.push(Explanation { rule: rule.name.clone(), is_for_kind, clauses: clauses(rule, &run) });
            if let Some(object) = findings.iter().find(|finding| finding.rule == rule.name).and_then(Finding::patched) {
                request = request.with_object(object);
            }
        }
        explanations
    }
}

fn clauses(rule: &Rule, run: &Run<'_>) -> Vec<Clause> {
    let matched = rule.matches.explain(run, Side::Match).under("match");
    let excluded = rule.excludes.as_ref().map(|filter| filter.explain(run, Side::Exclude).under("exclude"));
    let applies = matched.mark != Mark::Fails && excluded.as_ref().is_none_or(|excluded| excluded.mark != Mark::Holds);
    let mut clauses: Vec<Clause> = [matched].into_iter().chain(excluded).collect();
    match &rule.body {
        _ if !applies => {}
        _ if !rule.may_cover(run.request) => {
            let text = format!("a {} rule runs on this operation only if `match` names it", rule.kind.name());
            clauses.push(Clause::new(Mark::Fails, text).seeing(run.request.operation.name()));
        }
        Ok(body) => body.explain(&Scope::root(run), &mut clauses),
        Err(reason) => clauses.push(Clause::new(Mark::Fails, format!("the rule cannot be run: {reason}"))),
    }
    clauses
}

impl Clause {
    pub fn new(mark: impl Into<Mark>, text: impl Into<String>) -> Self {
        Self { mark: mark.into(), text: text.into(), saw: None, parts: Vec::new() }
    }

    pub fn seeing(self, saw: impl ToString) -> Self {
        Self { saw: Some(saw.to_string()), ..self }
    }

    pub fn with_parts(self, parts: Vec<Self>) -> Self {
        Self { parts, ..self }
    }

    /// Under a heading. Groups of one say nothing, and are left out.
    pub(crate) fn under(self, heading: &str) -> Self {
        let own = self.without_lone_groups();
        if own.parts.is_empty() {
            return Self::new(own.mark, heading).with_parts(vec![own]);
        }
        Self { text: format!("{heading} {}", own.text), ..own }
    }

    fn without_lone_groups(self) -> Self {
        match <[Self; 1]>::try_from(self.parts) {
            Ok([only]) => only.without_lone_groups(),
            Err(parts) => Self { parts: parts.into_iter().map(Self::without_lone_groups).collect(), ..self },
        }
    }

    /// A clause whose evaluation did not end.
    pub(crate) fn open(text: impl Into<String>, error: &Error, run: &Run<'_>) -> Self {
        let saw = match run.pending.take().filter(|_| *error.cause() == Error::Pending) {
            Some(need) => format!("nothing: it needs {need}"),
            None => format!("an error: {error}"),
        };
        Self::new(Mark::Open, text).seeing(saw)
    }

    pub fn to_value(&self) -> Value {
        let own =
            object! { "clause": self.text.as_str(), "parts": Value::array(self.parts.iter().map(Self::to_value)) };
        let result = [(Mark::Holds, "true"), (Mark::Fails, "false"), (Mark::Open, "unknown")];
        let result = result.into_iter().find(|(mark, _)| *mark == self.mark).map(|(_, name)| ("result", name.into()));
        own.compact()
            .merged(&Value::object(result.into_iter().chain(self.saw.as_deref().map(|saw| ("saw", saw.into())))))
    }
}

impl From<bool> for Mark {
    fn from(holds: bool) -> Self {
        if holds { Self::Holds } else { Self::Fails }
    }
}
