//! `preconditions` and `deny.conditions`.

use fairway_jmespath::Error;
use fairway_manifest::{Path, Value};

use super::{Scope, Template, operator::Operator, tree::Tree};
use crate::{
    Clause, Mark, Operation,
    compile::{Compiler, Source, unknown},
};

#[derive(Debug, Default)]
pub(crate) struct Conditions {
    /// A list that is given but empty holds for nothing.
    any: Option<Vec<Condition>>,
    all: Vec<Condition>,
}

#[derive(Debug)]
struct Condition {
    key: Tree,
    operator: Operator,
    value: Tree,
    message: Option<Template>,
    written: Value,
}

/// Whether conditions hold, and those of them that made it so.
pub(crate) struct Decision<'a> {
    pub(crate) holds: bool,
    any: &'a [Condition],
    all: &'a [Condition],
}

impl Conditions {
    /// A plain list is the older spelling of `all`.
    pub(crate) fn compile(source: &Source<'_>, compiler: &mut Compiler) -> Self {
        let mut list =
            |source: Source<'_>| source.items().filter_map(|item| Condition::compile(&item, compiler)).collect();
        match source.value {
            Value::Array(_) => Self { any: None, all: list(source.clone()) },
            _ => Self { any: source.given("any").map(&mut list), all: list(source.field("all")) },
        }
    }

    pub(crate) fn decide(&self, scope: &Scope<'_>) -> Result<Decision<'_>, Error> {
        let any = self.any.as_deref().unwrap_or_default();
        let passed = first_with(true, any, scope)?;
        if self.any.is_some() && passed.is_empty() {
            return Ok(Decision { holds: false, any, all: &[] });
        }
        Ok(match first_with(false, &self.all, scope)? {
            [] => Decision { holds: true, any: passed, all: &self.all },
            failed => Decision { holds: false, any: &[], all: failed },
        })
    }

    /// `None` if there are no conditions.
    pub(crate) fn explain(&self, heading: &str, scope: &Scope<'_>) -> Option<Clause> {
        let each = |conditions: &[Condition]| conditions.iter().map(|one| one.explain(scope)).collect::<Vec<Clause>>();
        let any = self.any.as_deref().map(|any| {
            let mark = first_with(true, any, scope).map_or(Mark::Open, |passed| (!passed.is_empty()).into());
            Clause::new(mark, "any of").with_parts(each(any))
        });
        let parts: Vec<Clause> = any.into_iter().chain(each(&self.all)).collect();
        let mark = self.decide(scope).map_or(Mark::Open, |decision| decision.holds.into());
        (!parts.is_empty()).then(|| Clause::new(mark, "all of").with_parts(parts).under(heading))
    }
}

/// The first condition that comes out as `wanted`, or none.
fn first_with<'a>(wanted: bool, conditions: &'a [Condition], scope: &Scope<'_>) -> Result<&'a [Condition], Error> {
    for condition in conditions {
        if condition.test(scope)?.0 == wanted {
            return Ok(std::slice::from_ref(condition));
        }
    }
    Ok(&[])
}

impl Condition {
    /// Whether it holds, with its key and its value.
    fn test(&self, scope: &Scope<'_>) -> Result<(bool, Value, Value), Error> {
        let (key, value) = (self.key.evaluate(scope)?, self.value.evaluate(scope)?);
        Ok((self.operator.holds(&key, &value, scope.run.budget)?, key, value))
    }

    fn explain(&self, scope: &Scope<'_>) -> Clause {
        let text = ["key", "operator", "value"].map(|key| self.written.field(key).to_text()).join(" ");
        match self.test(scope) {
            Ok((holds, key, _)) if matches!(self.value, Tree::Fixed(_)) => Clause::new(holds, text).seeing(key),
            Ok((holds, key, value)) => Clause::new(holds, text).seeing(format!("{key} and {value}")),
            Err(error) => Clause::open(text, &error, scope.run),
        }
    }

    fn compile(source: &Source<'_>, compiler: &mut Compiler) -> Option<Self> {
        let (key, value) = (source.field("key"), source.field("value"));
        if key.value.text().replace(' ', "") == "{{request.operation}}" {
            let names = value.value.texts().chain(value.value.as_str());
            for name in
                names.filter(|name| Operation::parse(name).is_none() && !name.contains(['{', '*']) && !name.is_empty())
            {
                compiler.warn(&value, unknown("operation", name, Operation::ALL.map(Operation::name)));
            }
        }
        let operator = source.field("operator");
        let operator = Operator::parse(operator.value.text()).map_err(|message| compiler.error(&operator, message));
        Some(Self {
            key: Tree::compile(&key, compiler),
            value: Tree::compile(&value, compiler),
            message: Template::of_field(&source.field("message"), compiler),
            operator: operator.ok()?,
            written: source.value.clone(),
        })
    }
}

impl Decision<'_> {
    /// `lead`, then the messages of the deciding conditions.
    pub(super) fn message(&self, lead: String, scope: &Scope<'_>) -> Result<String, Error> {
        self.any.iter().chain(self.all).filter_map(|condition| condition.message.as_ref()).try_fold(
            lead,
            |text, message| {
                let separator = if text.is_empty() { "" } else { "; " };
                Ok(text + separator + &message.message(scope)?)
            },
        )
    }

    /// Where in the object the deciding conditions looked.
    pub(super) fn place(&self, scope: &Scope<'_>) -> Option<Path> {
        self.any
            .iter()
            .chain(self.all)
            .find_map(|condition| condition.key.place(scope).or_else(|| condition.value.place(scope)))
    }
}
