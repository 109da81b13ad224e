//! `preconditions` and `deny.conditions`.

use fairway_jmespath::Error;
use fairway_manifest::{Path, Value};

use super::{Scope, Template, operator::Operator, tree::Tree};
use crate::{
    Operation,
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
}

/// The first condition that comes out as `wanted`, or none.
fn first_with<'a>(wanted: bool, conditions: &'a [Condition], scope: &Scope<'_>) -> Result<&'a [Condition], Error> {
    for condition in conditions {
        let (key, value) = (condition.key.evaluate(scope)?, condition.value.evaluate(scope)?);
        if condition.operator.holds(&key, &value, scope.run.budget)? == wanted {
            return Ok(std::slice::from_ref(condition));
        }
    }
    Ok(&[])
}

impl Condition {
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
