//! The function library: how a call is checked and made. Each family of functions has a file with its own table.

mod arithmetic;
mod collections;
mod encoding;
mod layout;
mod patterns;
mod standard;
mod strings;
mod time;
mod versions;
mod x509;

use fairway_manifest::Value;

use crate::{Error, Host, ast::Node, evaluate::or_null};

type Returned = Result<Value, Error>;

pub struct Function {
    pub name: &'static str,
    parameters: &'static [Type],
    pub returns: &'static str,
    pub note: &'static str,
    run: fn(&Call<'_>) -> Returned,
}

/// What a parameter accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Type {
    Any,
    String,
    Number,
    Array,
    Object,
    Strings,
    Numbers,
    Sortable,
    StringOrNumber,
    StringOrArray,
    Collection,
    Sized,
    Expression,
    /// The parameter before this may repeat.
    More,
}

/// The checked arguments of one call.
struct Call<'a> {
    name: &'static str,
    values: &'a [Value],
    nodes: &'a [Node],
    host: &'a dyn Host,
}

/// Every function, in no particular order.
pub fn all() -> impl Iterator<Item = &'static Function> {
    [
        standard::FUNCTIONS,
        strings::FUNCTIONS,
        collections::FUNCTIONS,
        patterns::FUNCTIONS,
        arithmetic::FUNCTIONS,
        encoding::FUNCTIONS,
        time::FUNCTIONS,
        versions::FUNCTIONS,
        x509::FUNCTIONS,
    ]
    .into_iter()
    .flatten()
}

/// Finds a function, and checks what can be known of a call before it is made.
pub(crate) fn resolve(name: &str, arguments: &[Node]) -> Result<&'static Function, String> {
    let function = all().find(|function| function.name == name).ok_or_else(|| {
        match crate::nearest(name, all().map(|function| function.name)) {
            Some(nearest) => format!("unknown function `{name}` (did you mean `{nearest}`?)"),
            None => format!("unknown function `{name}`"),
        }
    })?;
    let fits = match function.parameters {
        [fixed @ .., Type::More] => arguments.len() >= fixed.len(),
        fixed => arguments.len() == fixed.len(),
    };
    if !fits {
        return Err(format!("{} cannot take {} argument(s)", function.signature(), arguments.len()));
    }
    if let (true, Some(Node::Literal(Value::String(pattern)))) = (name.starts_with("regex_"), arguments.first()) {
        patterns::check(pattern)?;
    }
    Ok(function)
}

const fn function(
    name: &'static str,
    parameters: &'static [Type],
    returns: &'static str,
    note: &'static str,
    run: fn(&Call<'_>) -> Returned,
) -> Function {
    Function { name, parameters, returns, note, run }
}

impl Function {
    /// As in `split(string, string)`.
    pub fn signature(&self) -> String {
        let parameters: Vec<&str> = self.parameters.iter().map(|parameter| parameter.name()).collect();
        format!("{}({})", self.name, parameters.join(", "))
    }

    pub(crate) fn call(&self, nodes: &[Node], current: Option<&Value>, host: &dyn Host) -> Returned {
        let mut values = Vec::with_capacity(nodes.len());
        let mut wanted = Type::Any;
        for (position, node) in nodes.iter().enumerate() {
            wanted = self.parameters.get(position).copied().filter(|next| *next != Type::More).unwrap_or(wanted);
            if wanted == Type::Expression && matches!(node, Node::Reference(_)) {
                values.push(Value::Null);
                continue;
            }
            let value = or_null(node, current, host)?;
            if !wanted.accepts(&value) {
                let (name, found) = (self.name, value.type_name());
                return Err(Error::Failed(format!(
                    "{name}: argument {} must be {}, not {found}",
                    position + 1,
                    wanted.name()
                )));
            }
            host.budget().spend_bytes(value.text().len() + value.items().len() + value.entries().len())?;
            values.push(value);
        }
        let result = (self.run)(&Call { name: self.name, values: &values, nodes, host })?;
        host.budget().weigh(&result)?;
        Ok(result)
    }
}

impl std::fmt::Debug for Function {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.name)
    }
}

impl Type {
    fn accepts(self, value: &Value) -> bool {
        let list_of = |kind: Type| value.as_array().is_some_and(|items| items.iter().all(|item| kind.accepts(item)));
        match self {
            Self::Any => true,
            Self::String => value.as_str().is_some(),
            Self::Number => value.as_f64().is_some(),
            Self::Array => value.as_array().is_some(),
            Self::Object => value.as_object().is_some(),
            Self::Strings => list_of(Self::String),
            Self::Numbers => list_of(Self::Number),
            Self::Sortable => list_of(Self::String) || list_of(Self::Number),
            Self::StringOrNumber => Self::String.accepts(value) || Self::Number.accepts(value),
            Self::StringOrArray => Self::String.accepts(value) || Self::Array.accepts(value),
            Self::Collection => Self::Object.accepts(value) || Self::Array.accepts(value),
            Self::Sized => Self::String.accepts(value) || Self::Collection.accepts(value),
            Self::Expression | Self::More => false,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Any => "any",
            Self::String => "string",
            Self::Number => "number",
            Self::Array => "array",
            Self::Object => "object",
            Self::Strings => "array[string]",
            Self::Numbers => "array[number]",
            Self::Sortable => "array[string]|array[number]",
            Self::StringOrNumber => "string|number",
            Self::StringOrArray => "string|array",
            Self::Collection => "object|array",
            Self::Sized => "string|array|object",
            Self::Expression => "&expression",
            Self::More => "...",
        }
    }
}

impl Call<'_> {
    fn value(&self, position: usize) -> &Value {
        self.values.get(position).unwrap_or(&Value::Null)
    }

    fn text(&self, position: usize) -> &str {
        self.value(position).text()
    }

    fn number(&self, position: usize) -> f64 {
        self.value(position).as_f64().unwrap_or_default()
    }

    fn items(&self, position: usize) -> &[Value] {
        self.value(position).items()
    }

    /// Applies the `&expression` at `position` to each item.
    fn apply(&self, position: usize, items: &[Value]) -> Result<Vec<Value>, Error> {
        let Some(Node::Reference(node)) = self.nodes.get(position) else { return Err(self.error("expected `&`")) };
        items.iter().map(|item| or_null(node, Some(item), self.host)).collect()
    }

    fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::Failed(format!("{}: {cause}", self.name))
    }
}
