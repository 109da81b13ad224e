//! Text with `{{ }}` variables in it.
//!
//! What a variable gives is never searched for more variables, so text in an object cannot read a rule's context.

use fairway_jmespath::Error;
use fairway_manifest::{Path, Text, Value};

use super::{Scope, query::Query};
use crate::compile::{Compiler, Source};

const MAX_NESTING: usize = 16;
const MAX_UNCLOSED: usize = 16;

#[derive(Debug)]
pub(crate) struct Template(Vec<Piece>);

#[derive(Debug)]
enum Piece {
    Text(Text),
    Variable(Query),
}

pub(super) enum Span<'a> {
    Text(&'a str),
    /// What stands between the braces.
    Variable(&'a str),
}

/// Splits text at its outermost variables. `\{{` stands for the braces themselves.
pub(super) fn scan<'a>(mut text: &'a str, source: &Source<'_>, compiler: &mut Compiler, depth: usize) -> Vec<Span<'a>> {
    let (mut spans, mut unclosed) = (Vec::new(), 0);
    while let Some((before, after)) = text.split_once("{{") {
        if depth > MAX_NESTING || unclosed > MAX_UNCLOSED {
            compiler.error(source, format!("more than {MAX_NESTING} `{{{{` are open at once"));
            break;
        }
        if let Some(before) = before.strip_suffix('\\') {
            spans.extend([Span::Text(before), Span::Text("{{")]);
            text = after;
        } else if let Some((inside, rest)) = close(after) {
            spans.extend([Span::Text(before), Span::Variable(inside)]);
            text = rest;
        } else {
            compiler.warn(source, "a `{{` is never closed, so it is plain text; write `\\{{` if that is meant");
            spans.extend([Span::Text(before), Span::Text("{{")]);
            (text, unclosed) = (after, unclosed + 1);
        }
    }
    spans.push(Span::Text(text));
    spans.retain(|span| !matches!(span, Span::Text("")));
    spans
}

/// Splits at the `}}` that closes a variable, passing over the braces that open inside it.
fn close(text: &str) -> Option<(&str, &str)> {
    let mut open = 0_i32;
    let (inside, rest) = text.split_once(|c: char| {
        open += i32::from(c == '{') - i32::from(c == '}');
        open < 0
    })?;
    Some((inside, rest.strip_prefix('}')?))
}

impl Template {
    pub(crate) fn compile(text: &str, source: &Source<'_>, compiler: &mut Compiler) -> Self {
        let spans = scan(text, source, compiler, 0);
        let piece = |span: Span<'_>| match span {
            Span::Text(text) => Some(Piece::Text(text.replace("\\$(", "$(").into())),
            Span::Variable(inside) => Query::variable(inside, source, compiler, 1).map(Piece::Variable),
        };
        Self(spans.into_iter().filter_map(piece).collect())
    }

    /// Compiles a field, unless it is missing or empty.
    pub(crate) fn of_field(source: &Source<'_>, compiler: &mut Compiler) -> Option<Self> {
        source.value.as_str().filter(|text| !text.is_empty()).map(|text| Self::compile(text, source, compiler))
    }

    /// The text, if it has no variables.
    pub(super) fn fixed(&self) -> Option<String> {
        self.0.iter().map(|piece| if let Piece::Text(text) = piece { Some(text.as_str()) } else { None }).collect()
    }

    /// A variable that is the whole text keeps its type.
    pub(super) fn evaluate(&self, scope: &Scope<'_>) -> Result<Value, Error> {
        match self.0.as_slice() {
            [Piece::Variable(query)] => query.evaluate(scope),
            _ => self.text(scope).map(Value::from),
        }
    }

    pub(super) fn text(&self, scope: &Scope<'_>) -> Result<String, Error> {
        self.render(scope, |_, error| Err(error))
    }

    /// For a message: a variable that cannot be resolved stays as it was written, so that the rest is still told.
    pub(super) fn message(&self, scope: &Scope<'_>) -> Result<String, Error> {
        self.render(scope, |query, error| match error.is_interruption() {
            true => Err(error),
            false => Ok(fairway_manifest::text!("{{{{ {} }}}}", query.source)),
        })
    }

    pub(super) fn place(&self, scope: &Scope<'_>) -> Option<Path> {
        self.0.iter().find_map(|piece| if let Piece::Variable(query) = piece { query.place(scope) } else { None })
    }

    fn render(&self, scope: &Scope<'_>, recover: fn(&Query, Error) -> Result<Text, Error>) -> Result<String, Error> {
        let mut out = String::new();
        for piece in &self.0 {
            match piece {
                Piece::Text(text) => out.push_str(text),
                Piece::Variable(query) => out.push_str(&query.text(scope).or_else(|error| recover(query, error))?),
            }
        }
        scope.run.budget.spend_bytes(out.len())?;
        Ok(out)
    }
}
