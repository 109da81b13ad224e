//! A value in a policy whose strings and keys may hold variables.

use fairway_jmespath::Error;
use fairway_manifest::{Path, Value};

use super::{Scope, Template};
use crate::compile::{Compiler, Source};

#[derive(Debug)]
pub(super) enum Tree {
    Fixed(Value),
    Text(Template),
    List(Vec<Tree>),
    Map(Vec<(Template, Tree)>),
}

impl Tree {
    pub(super) fn compile(source: &Source<'_>, compiler: &mut Compiler) -> Self {
        if !source.value.any_string(&|text| text.contains("{{")) {
            return Self::Fixed(source.value.map_strings(&|text| text.replace("\\$(", "$(").into()));
        }
        match source.value {
            Value::Array(_) => Self::List(source.items().map(|item| Self::compile(&item, compiler)).collect()),
            Value::Object(_) => {
                let pair = |(key, child): (&str, Source<'_>)| {
                    (Template::compile(key, &child, compiler), Self::compile(&child, compiler))
                };
                Self::Map(source.entries().map(pair).collect())
            }
            other => Self::Text(Template::compile(other.text(), source, compiler)),
        }
    }

    pub(super) fn evaluate(&self, scope: &Scope<'_>) -> Result<Value, Error> {
        let built = match self {
            Self::Fixed(value) => return Ok(value.clone()),
            Self::Text(template) => return template.evaluate(scope),
            Self::List(items) => {
                items.iter().map(|item| item.evaluate(scope)).collect::<Result<Vec<Value>, Error>>()?.into()
            }
            Self::Map(pairs) => {
                let pairs = pairs.iter().map(|(key, value)| Ok((key.text(scope)?, value.evaluate(scope)?)));
                Value::object(pairs.collect::<Result<Vec<(String, Value)>, Error>>()?)
            }
        };
        scope.run.budget.weigh(&built).map(|()| built)
    }

    /// Where in the object its first variable looks.
    pub(super) fn place(&self, scope: &Scope<'_>) -> Option<Path> {
        match self {
            Self::Text(template) => template.place(scope),
            Self::List(items) => items.iter().find_map(|item| item.place(scope)),
            Self::Fixed(_) | Self::Map(_) => None,
        }
    }
}
