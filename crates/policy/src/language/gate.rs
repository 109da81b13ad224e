//! What a rule, a turn of a `foreach` and a target all begin with: context, then preconditions.

use fairway_jmespath::Error;
use fairway_manifest::{Value, text};

use super::{Scope, conditions::Conditions, context::Entry, query::Query};
use crate::{
    Clause, Mark,
    compile::{Compiler, Source},
};

const PRECONDITIONS: &str = "failed to evaluate preconditions";

#[derive(Debug)]
pub(super) struct Gate {
    context: Vec<Entry>,
    preconditions: Conditions,
}

/// What came of a gate.
pub(super) enum Passage<T> {
    Through(T),
    /// The preconditions do not hold, with their message.
    Stopped(String),
}

/// An entry of a `foreach`, with what it does for each element.
#[derive(Debug)]
pub(super) struct Loop<T> {
    pub(super) list: Query,
    /// Whether patterns are matched against the element. By default they are when it is a map.
    element_scope: Option<bool>,
    gate: Gate,
    pub(super) body: T,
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

impl Gate {
    pub(super) fn compile(source: &Source<'_>, conditions: &str, compiler: &mut Compiler) -> Self {
        let context = source.field("context").items().filter_map(|entry| Entry::compile(&entry, compiler)).collect();
        Self { context, preconditions: Conditions::compile(&source.field(conditions), compiler) }
    }

    pub(super) fn pass<T>(
        &self,
        scope: &Scope<'_>,
        then: impl FnOnce(&Scope<'_>) -> Result<T, Fault>,
    ) -> Result<Passage<T>, Fault> {
        scope.run.budget.spend(1 + self.context.len()).during("failed to start")?;
        let slots = Scope::slots(&self.context);
        let scope = &if slots.is_empty() { *scope } else { scope.with_entries(&slots) };
        let decision = self.preconditions.decide(scope).during(PRECONDITIONS)?;
        if decision.holds {
            return then(scope).map(Passage::Through);
        }
        decision.message("preconditions not met".to_owned(), scope).during(PRECONDITIONS).map(Passage::Stopped)
    }

    /// Adds the preconditions and the variables. `then` is called unless the preconditions stop the rule.
    pub(super) fn explain(
        &self,
        scope: &Scope<'_>,
        clauses: &mut Vec<Clause>,
        then: impl FnOnce(&Scope<'_>, &mut Vec<Clause>),
    ) {
        let slots = Scope::slots(&self.context);
        let scope = &scope.with_entries(&slots);
        let variable = |name: &str| match scope.variable(name) {
            Ok(value) => Clause::new(Mark::Plain, format!("variable {name}")).seeing(value.unwrap_or_default()),
            Err(error) => Clause::open(format!("variable {name}"), &error, scope.run),
        };
        let variables: Vec<Clause> = self.context.iter().map(Entry::root).map(variable).collect();
        let preconditions = self.preconditions.explain("preconditions", scope);
        let is_stopped = preconditions.as_ref().is_some_and(|clause| clause.mark == Mark::Fails);
        clauses.extend(preconditions.into_iter().chain(variables));
        if !is_stopped {
            then(scope, clauses);
        }
    }
}

impl<T> Loop<T> {
    pub(super) fn compile(
        source: &Source<'_>,
        compiler: &mut Compiler,
        body: impl FnOnce(&mut Compiler) -> Option<T>,
    ) -> Option<Self> {
        let list = Query::over_variables(&source.field("list"), compiler);
        let depth = compiler.loops;
        compiler.variables.extend([
            "element".into(),
            "elementIndex".into(),
            text!("element{depth}"),
            text!("elementIndex{depth}"),
        ]);
        compiler.loops += 1;
        let (gate, body) = (Gate::compile(source, "preconditions", compiler), body(compiler));
        compiler.loops -= 1;
        Some(Self { list: list?, element_scope: source.value.field("elementScope").as_bool(), gate, body: body? })
    }

    /// The elements that are not null, with their positions. A list that is missing has none.
    pub(super) fn elements(&self, scope: &Scope<'_>) -> Result<Vec<(usize, Value)>, Fault> {
        let list = match self.list.evaluate(scope) {
            Err(error) if matches!(error.cause(), Error::UnknownKey(_)) => Value::Null,
            list => list.during("failed to evaluate list")?,
        };
        let elements = list.as_array().unwrap_or(std::slice::from_ref(&list));
        Ok(elements.iter().cloned().enumerate().filter(|(_, element)| !element.is_null()).collect())
    }

    /// A clause for each element. `body` adds what is done with it.
    pub(super) fn explain(&self, scope: &Scope<'_>, body: impl Fn(&Scope<'_>, &mut Vec<Clause>)) -> Clause {
        let text = format!("foreach {}", self.list.source);
        let turn = |(index, element): &(usize, Value)| {
            let (mut parts, name) = (Vec::new(), element.field("name").text());
            self.gate.explain(&scope.with_element(element, *index, self.is_subject(element)), &mut parts, &body);
            Clause::new(Mark::Plain, format!("element {index} {name}").trim_end()).with_parts(parts)
        };
        match self.elements(scope) {
            Ok(elements) if elements.is_empty() => Clause::new(Mark::Plain, text).seeing("no elements"),
            Ok(elements) => Clause::new(Mark::Plain, text).with_parts(elements.iter().map(turn).collect()),
            Err(fault) => Clause::open(text, &fault.error, scope.run),
        }
    }

    fn is_subject(&self, element: &Value) -> bool {
        self.element_scope.unwrap_or(element.as_object().is_some()) && !element.is_empty()
    }

    /// `None` if the element does not meet the preconditions.
    pub(super) fn turn<R>(
        &self,
        (index, element): &(usize, Value),
        scope: &Scope<'_>,
        then: impl FnOnce(&Scope<'_>) -> Result<R, Fault>,
    ) -> Result<Option<R>, Fault> {
        let is_map = element.as_object().is_some();
        if self.element_scope == Some(true) && !is_map {
            let message = format!("`elementScope` needs maps, and element {index} is a {}", element.type_name());
            return Err(Error::Failed(message)).during("failed to process foreach");
        }
        match self.gate.pass(&scope.with_element(element, *index, self.is_subject(element)), then) {
            Ok(Passage::Through(result)) => Ok(Some(result)),
            Ok(Passage::Stopped(_)) => Ok(None),
            // As in Kyverno, an element that lacks what its preconditions read does not meet them.
            Err(Fault { stage: PRECONDITIONS, error })
                if matches!(error.cause(), Error::UnknownKey(_) | Error::Failed(_)) =>
            {
                Ok(None)
            }
            Err(fault) => Err(fault),
        }
    }
}
