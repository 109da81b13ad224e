//! The text of a `patchesJson6902`.
//!
//! Kyverno fills in the variables and then parses. Here it is parsed first, so that a value cannot add operations.

use fairway_jmespath::{Error, HOLE, hole_marker};
use fairway_manifest::{Text, Value};

use super::{
    Scope,
    query::Query,
    template::{Span, scan},
};
use crate::compile::{Compiler, Source};

const OPERATIONS: [&str; 6] = ["add", "remove", "replace", "move", "copy", "test"];

#[derive(Debug)]
pub(super) struct PatchText {
    /// The operations, with a marker in place of each variable.
    outline: Value,
    /// Each variable, and whether it stands right after a quote.
    variables: Vec<(Query, bool)>,
}

impl PatchText {
    pub(super) fn compile(source: &Source<'_>, compiler: &mut Compiler) -> Option<Self> {
        let (mut text, mut variables) = (String::new(), Vec::new());
        for span in scan(source.value.text(), source, compiler, 0) {
            match span {
                Span::Text(piece) => text.push_str(piece),
                Span::Variable(inside) => {
                    // Between double quotes, those of the expression are escaped.
                    let query = Query::variable(&inside.replace("\\\"", "\""), source, compiler, 1)?;
                    variables.push((query, text.ends_with(['"', '\''])));
                    text.push_str(&hole_marker(variables.len() - 1));
                }
            }
        }
        let outline =
            parse(&text).map_err(|cause| compiler.error(source, format!("the patch cannot be read: {cause}"))).ok()?;
        let is_open = |value: &Value| value.text().contains(HOLE);
        let is_sound = |operation: &Value| {
            let name = operation.field("op");
            is_open(operation)
                || ((OPERATIONS.contains(&name.text()) || is_open(name)) && operation.get("path").is_some())
        };
        if !is_open(&outline) && !outline.as_array().is_some_and(|all| all.iter().all(is_sound)) {
            compiler.error(
                source,
                format!("expected a list, each with a `path` and an `op` out of {}", OPERATIONS.join(", ")),
            );
        }
        Some(Self { outline, variables })
    }

    pub(super) fn evaluate(&self, scope: &Scope<'_>) -> Result<Vec<Value>, Error> {
        let operations = self.fill(&self.outline, scope)?;
        scope.run.budget.weigh(&operations)?;
        operations.as_array().map(<[Value]>::to_vec).ok_or_else(|| Error::Failed("the patch is not a list".to_owned()))
    }

    fn fill(&self, value: &Value, scope: &Scope<'_>) -> Result<Value, Error> {
        match value {
            Value::Array(items) => {
                items.iter().map(|item| self.fill(item, scope)).collect::<Result<Vec<Value>, Error>>().map(Value::from)
            }
            Value::Object(object) => {
                let pairs = object
                    .entries()
                    .iter()
                    .map(|entry| Ok((self.text(&entry.key, scope)?, self.fill(&entry.value, scope)?)));
                pairs.collect::<Result<Vec<(Text, Value)>, Error>>().map(Value::object)
            }
            Value::String(text) => match self.variable(text.trim_matches(HOLE)).filter(|_| text.starts_with(HOLE)) {
                // A whole value without quotes takes the type that YAML would give it.
                Some((query, false)) => Ok(match query.evaluate(scope)? {
                    Value::String(text) => {
                        scope.run.budget.spend(text.len())?;
                        let is_typed = |read: &Value| read.as_str().is_none() && (!read.is_null() || text == "null");
                        parse(&text).ok().filter(is_typed).unwrap_or(Value::String(text))
                    }
                    other => other,
                }),
                _ => self.text(text, scope).map(Value::from),
            },
            _ => Ok(value.clone()),
        }
    }

    fn text(&self, text: &str, scope: &Scope<'_>) -> Result<Text, Error> {
        let piece = |(position, piece): (usize, &str)| match self.variable(piece).filter(|_| position % 2 == 1) {
            Some((query, _)) => query.text(scope),
            None => Ok(piece.into()),
        };
        Ok(text.split(HOLE).enumerate().map(piece).collect::<Result<Vec<Text>, Error>>()?.concat().into())
    }

    fn variable(&self, number: &str) -> Option<&(Query, bool)> {
        self.variables.get(number.parse::<usize>().ok()?)
    }
}

fn parse(text: &str) -> Result<Value, String> {
    let mut documents =
        fairway_manifest::read(text).map_err(|error| format!("line {}: {}", error.line, error.message))?;
    Ok(documents.pop().filter(|_| documents.is_empty()).map(|document| document.value).unwrap_or_default())
}
