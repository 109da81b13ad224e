//! A JMESPath expression in a policy, which may have `{{ }}` variables inside it.

use std::net::IpAddr;

use fairway_jmespath::{Budget, Error, Expression, Host, hole_marker};
use fairway_manifest::{Path, Step, Text, Value};

use super::{
    Scope,
    template::{self, Span},
};
use crate::{
    Need,
    compile::{Compiler, Source},
};

#[derive(Debug)]
pub(crate) struct Query {
    pub(super) source: Text,
    form: Form,
    /// The variables that stand between quotes. Their text fills holes in the parsed expression, and stays text.
    holes: Vec<Query>,
    /// Inside `{{ }}`, `request.object` means the old object when that is being deleted.
    is_variable: bool,
}

/// Where an expression stands.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Use {
    Field,
    Braces,
    /// In braces, with a function, to which a missing variable is null.
    Call,
}

#[derive(Debug)]
enum Form {
    Parsed(Expression),
    /// A variable outside quotes becomes part of the expression, which is therefore parsed at each use. Each variable
    /// stands after its text.
    Spliced(Vec<(String, Option<Query>)>),
}

impl Query {
    /// Compiles a field that is an expression over the rule's variables.
    pub(super) fn over_variables(source: &Source<'_>, compiler: &mut Compiler) -> Option<Self> {
        let query = Self::over_document(source, compiler)?;
        compiler.check_variables(&query.paths(), source, Use::Field);
        Some(query)
    }

    /// Compiles a field that is an expression over a fetched or given value.
    pub(super) fn over_document(source: &Source<'_>, compiler: &mut Compiler) -> Option<Self> {
        Self::compile(source.value.as_str().filter(|text| !text.is_empty())?, source, compiler, 0)
    }

    /// Compiles what stands between `{{` and `}}`.
    pub(super) fn variable(inside: &str, source: &Source<'_>, compiler: &mut Compiler, depth: usize) -> Option<Self> {
        // `{{-` asks that the value not be searched for more variables, which here it never is.
        let text = inside.trim().trim_start_matches('-').trim_start();
        let query = match text {
            "@" => Self::compile(&source.place_in_object(), source, compiler, depth),
            _ => Self::compile(text, source, compiler, depth),
        }?;
        let place = if text.contains('(') { Use::Call } else { Use::Braces };
        compiler.check_variables(&query.paths(), source, place);
        Some(Self { is_variable: true, ..query })
    }

    fn compile(text: &str, source: &Source<'_>, compiler: &mut Compiler, depth: usize) -> Option<Self> {
        let (mut pieces, mut holes, mut current, mut quote) = (Vec::new(), Vec::new(), String::new(), None);
        for span in template::scan(text, source, compiler, depth) {
            match span {
                Span::Text(text) => {
                    quote = open_quote(quote, text);
                    current.push_str(text);
                }
                Span::Variable(inside) if matches!(quote, Some('\'' | '"')) => {
                    current.push_str(&hole_marker(holes.len()));
                    holes.push(Self::variable(inside, source, compiler, depth + 1)?);
                }
                Span::Variable(inside) => {
                    pieces.push((
                        std::mem::take(&mut current),
                        Some(Self::variable(inside, source, compiler, depth + 1)?),
                    ));
                }
            }
        }
        let form = if pieces.is_empty() {
            Expression::parse(&current).map(Form::Parsed).map_err(|error| error.message)
        } else {
            pieces.push((current, None));
            check_spliced(&pieces).map(|()| Form::Spliced(pieces))
        };
        let form =
            form.map_err(|cause| compiler.error(source, format!("invalid expression `{text}`: {cause}"))).ok()?;
        Some(Self { source: text.into(), form, holes, is_variable: false })
    }

    fn paths(&self) -> Vec<&[Text]> {
        match &self.form {
            Form::Parsed(expression) => expression.paths(),
            Form::Spliced(_) => Vec::new(),
        }
    }

    /// Where in the object the expression first looks, if it looks there.
    pub(super) fn place(&self, scope: &Scope<'_>) -> Option<Path> {
        self.paths().into_iter().find_map(|keys| {
            let (start, rest) = match keys {
                [first, second, rest @ ..] if first == "request" && second == "object" => (Path::default(), rest),
                [first, rest @ ..] if first.starts_with("element") => {
                    (Path::to(&scope.run.request.subject, &scope.variable(first).ok()??)?, rest)
                }
                _ => return None,
            };
            Some(start.then(rest.iter().cloned().map(Step::Key)))
        })
    }

    pub(super) fn evaluate(&self, scope: &Scope<'_>) -> Result<Value, Error> {
        self.run(None, scope)
    }

    pub(super) fn search(&self, document: &Value, scope: &Scope<'_>) -> Result<Value, Error> {
        self.run(Some(document), scope)
    }

    /// The value as it stands inside a longer text.
    pub(super) fn text(&self, scope: &Scope<'_>) -> Result<Text, Error> {
        let value = self.evaluate(scope)?;
        scope.run.budget.weigh(&value)?;
        Ok(value.to_text())
    }

    fn run(&self, document: Option<&Value>, scope: &Scope<'_>) -> Result<Value, Error> {
        let holes = self.holes.iter().map(|hole| hole.text(scope)).collect::<Result<Vec<Text>, Error>>()?;
        let host = View { scope, holes, reads_old_object: self.is_variable && scope.is_deletion() };
        let spliced;
        let expression = match &self.form {
            Form::Parsed(expression) => expression,
            Form::Spliced(pieces) => {
                spliced = splice(pieces, scope)?;
                &spliced
            }
        };
        document.map_or_else(|| expression.evaluate(&host), |document| expression.search(document, &host))
    }
}

/// The quote that is open after `text`, given the one that was open before it.
fn open_quote(mut quote: Option<char>, text: &str) -> Option<char> {
    let mut previous = ' ';
    for c in text.chars() {
        match quote {
            None if matches!(c, '\'' | '"' | '`') => quote = Some(c),
            Some(open) if c == open && previous != '\\' => quote = None,
            _ => {}
        }
        previous = c;
    }
    quote
}

/// The expression is sound if it parses with a name or a number in place of each variable.
fn check_spliced(pieces: &[(String, Option<Query>)]) -> Result<(), String> {
    let parse_with = |stand_in: fn(&str) -> &'static str| {
        let parts = pieces
            .iter()
            .flat_map(|(text, variable)| [text.as_str(), variable.as_ref().map_or("", |_| stand_in(text))]);
        Expression::parse(&parts.collect::<String>()).map(drop).map_err(|error| error.message)
    };
    parse_with(|before| if before.trim_end().ends_with(['[', '`']) { "0" } else { "x" })
        .or_else(|error| parse_with(|_| "0").or_else(|_| parse_with(|_| "x")).map_err(|_| error))
}

fn splice(pieces: &[(String, Option<Query>)], scope: &Scope<'_>) -> Result<Expression, Error> {
    let (mut text, mut quote) = (String::new(), None);
    for (before, variable) in pieces {
        text.push_str(before);
        quote = open_quote(quote, before);
        let inserted = variable.as_ref().map(|variable| variable.text(scope)).transpose()?.unwrap_or_default();
        text.push_str(&if quote == Some('`') { inserted.replace('`', "\\`") } else { inserted.into() });
    }
    scope.run.budget.spend(2 * text.len())?;
    Expression::parse(&text).map_err(|error| Error::Failed(format!("invalid expression `{text}`: {}", error.message)))
}

/// A scope, as one expression sees it.
struct View<'a> {
    scope: &'a Scope<'a>,
    holes: Vec<Text>,
    reads_old_object: bool,
}

impl Host for View<'_> {
    fn budget(&self) -> &Budget {
        self.scope.run.budget
    }

    fn now(&self) -> jiff::Timestamp {
        self.scope.run.now
    }

    fn resolve(&self, name: &str) -> Result<Vec<IpAddr>, Error> {
        let addresses = self.scope.run.look_up(Need::Addresses(name.into()))?.unwrap_or_default();
        Ok(addresses.texts().filter_map(|address| address.parse().ok()).collect())
    }

    fn hole(&self, index: usize) -> Option<&str> {
        self.holes.get(index).map(Text::as_str)
    }

    fn variable(&self, name: &str) -> Result<Option<Value>, Error> {
        let value = self.scope.variable(name)?;
        if self.reads_old_object && name == "request" {
            return Ok(value.map(|request| request.with(&["object"], request.field("oldObject").clone())));
        }
        Ok(value)
    }

    fn variables(&self) -> Result<Value, Error> {
        self.scope.variables()
    }
}
