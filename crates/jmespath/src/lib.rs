//! JMESPath in Kyverno's dialect, with its custom functions.
//!
//! The dialect differs from the specification in one large way: a key that a map does not have is an error, which
//! `||`, comparisons, pipes, projections and function arguments turn into null.
//!
//! This crate knows no network, clock or disk. What it needs of them it asks its [`Host`] for.

mod ast;
mod budget;
mod evaluate;
mod functions;
mod lexer;
mod parser;

use fairway_manifest::{Text, Value};

pub use budget::Budget;
pub use functions::{Function, all as functions};
pub use lexer::{HOLE, hole_marker};

/// A parsed expression.
#[derive(Debug)]
pub struct Expression(ast::Node);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message} at character {}", position + 1)]
pub struct SyntaxError {
    pub message: String,
    pub position: usize,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("Unknown key \"{0}\" in path")]
    UnknownKey(Text),
    #[error("{0}")]
    Failed(String),
    /// The host could not supply something. No operator absorbs this: a failed look-up is never an empty answer.
    #[error("{0}")]
    Host(String),
    /// The definition of one of the host's variables failed. No operator absorbs this either.
    #[error("context entry `{0}`: {1}")]
    Variable(Text, Box<Error>),
    /// The host must fetch something first, and will then evaluate again.
    #[error("a look-up is pending")]
    Pending,
    #[error("the evaluation passed its limit on steps, size or depth")]
    Exhausted,
}

impl Error {
    /// The first thing that went wrong.
    pub fn cause(&self) -> &Error {
        if let Self::Variable(_, cause) = self { cause.cause() } else { self }
    }

    /// Whether the evaluation was cut short, and so says nothing about the expression.
    pub fn is_interruption(&self) -> bool {
        matches!(self.cause(), Self::Pending | Self::Exhausted)
    }
}

/// What an evaluation takes from outside.
pub trait Host {
    fn budget(&self) -> &Budget;

    fn now(&self) -> jiff::Timestamp;

    /// The addresses of a host name.
    fn resolve(&self, name: &str) -> Result<Vec<std::net::IpAddr>, Error>;

    /// The text for a [`hole_marker`].
    fn hole(&self, _index: usize) -> Option<&str> {
        None
    }

    /// A top-level variable, for [`Expression::evaluate`].
    fn variable(&self, _name: &str) -> Result<Option<Value>, Error> {
        Ok(None)
    }

    /// All top-level variables as one map, for an expression that uses `@` there.
    fn variables(&self) -> Result<Value, Error> {
        Ok(Value::Null)
    }
}

impl Expression {
    pub fn parse(source: &str) -> Result<Self, SyntaxError> {
        parser::parse(source, false).map(Self)
    }

    /// Also takes `$name`, for one of the host's variables.
    pub fn parse_with_bindings(source: &str) -> Result<Self, SyntaxError> {
        parser::parse(source, true).map(Self)
    }

    /// Evaluates against the host's variables.
    pub fn evaluate(&self, host: &dyn Host) -> Result<Value, Error> {
        evaluate::evaluate(&self.0, None, host)
    }

    /// Evaluates against a document.
    pub fn search(&self, document: &Value, host: &dyn Host) -> Result<Value, Error> {
        evaluate::evaluate(&self.0, Some(document), host)
    }

    /// The chains of fields that the expression reads from the top, such as `request.object.spec`, in order.
    pub fn paths(&self) -> Vec<&[Text]> {
        let mut paths = Vec::new();
        self.0.collect_paths(&mut paths);
        paths
    }
}

/// The syntax tree, one node to a line.
impl std::fmt::Display for Expression {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.print(out, 0)
    }
}

/// The closest of `known` to a name that is not among them, if any is close.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name: String = name.chars().take(64).flat_map(char::to_lowercase).collect();
    let scored = known.into_iter().map(|known| (strsim::jaro_winkler(&name, &known.to_lowercase()), known));
    scored.filter(|(score, _)| *score > 0.75).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, known)| known)
}
