//! `validate.assert`: a tree whose keys are fields or `(expressions)`, and whose leaves are what those must give.

use std::net::IpAddr;

use fairway_jmespath::{Budget, Error, Expression, Host};
use fairway_manifest::{Text, Value, object};

use super::Scope;
use crate::{
    Need, Status,
    compile::{Compiler, Source},
    verdict::Outcome,
};

#[derive(Debug)]
pub(super) enum Assertion {
    Map(Vec<Branch>),
    List(Vec<Assertion>),
    Equal(Value),
    /// The expected value, computed from the actual one.
    Computed(Expression),
}

#[derive(Debug)]
pub(super) struct Branch {
    written: Text,
    /// After `~`, the rest holds for each item. A name between it and its dot is bound to the item's position.
    each: Option<Text>,
    projection: Result<Expression, Text>,
    /// After `->`, a name for the projected value.
    binding: Option<Text>,
    inner: Assertion,
}

/// `$name` is the innermost binding of that name, or else a variable of the rule.
#[derive(Clone)]
struct Bindings<'a> {
    scope: &'a Scope<'a>,
    bound: Vec<(Text, Value)>,
}

impl Assertion {
    pub(super) fn compile(source: &Source<'_>, compiler: &mut Compiler) -> Self {
        match source.value {
            Value::Object(_) => {
                Self::Map(source.entries().map(|(key, child)| Branch::compile(key, &child, compiler)).collect())
            }
            Value::Array(_) => Self::List(source.items().map(|item| Self::compile(&item, compiler)).collect()),
            leaf => expression(leaf.text(), source, compiler).map_or_else(|| Self::Equal(leaf.clone()), Self::Computed),
        }
    }

    pub(super) fn run(&self, scope: &Scope<'_>) -> Result<Option<Outcome>, Error> {
        let (request, rule) = (scope.run.request, &scope.run.rule.name);
        let labels = match self {
            Self::Map(branches)
                if !request.namespace.is_empty()
                    && branches.iter().any(|one| one.written.contains("namespaceLabels")) =>
            {
                scope.run.look_up(Need::NamespaceLabels(request.namespace.clone()))?
            }
            _ => None,
        };
        let review = &request.review;
        let payload = object! {
            "object": review.field("object"), "oldObject": review.field("oldObject"), "operation": request.operation.name(),
            "admissionInfo": object! { "userInfo": review.field("userInfo") }, "admissionOperation": !request.is_scan,
            "namespaceLabels": labels, "requestResource": review.field("requestResource"),
            "resourceKind": request.kind.to_fields().with(&["subResource"], (&request.subresource).into()),
        };
        let mut failures = Vec::new();
        self.check(&payload, "", &Bindings { scope, bound: Vec::new() }, &mut failures)?;
        Ok(Some(match failures.is_empty() {
            true => Outcome::new(Status::Pass, format!("Validation rule '{rule}' passed.")),
            false => Outcome::new(Status::Fail, failures.join("; ")),
        }))
    }

    fn check(&self, actual: &Value, path: &str, host: &Bindings<'_>, failures: &mut Vec<String>) -> Result<(), Error> {
        host.budget().spend_bytes(path.len())?;
        let expected = match self {
            Self::Map(branches) if branches.is_empty() && actual.is_null() => "must not be null".to_owned(),
            Self::Map(branches) => {
                return branches.iter().try_for_each(|branch| branch.check(actual, path, host, failures));
            }
            Self::List(items) if actual.as_array().is_some_and(|found| found.len() == items.len()) => {
                let mut pairs = items.iter().zip(actual.items()).enumerate();
                return pairs
                    .try_for_each(|(at, (item, found))| item.check(found, &format!("{path}[{at}]"), host, failures));
            }
            Self::List(items) => format!("Expected a list of {}", items.len()),
            Self::Equal(wanted) if wanted == actual => return Ok(()),
            Self::Equal(wanted) => format!("Expected value: {wanted}"),
            Self::Computed(expression) => {
                return Self::Equal(host.search(expression, actual)?).check(actual, path, host, failures);
            }
        };
        host.budget().weigh(actual)?;
        failures.push(format!("{path}: Invalid value: {actual}: {expected}"));
        Ok(())
    }
}

fn expression(text: &str, source: &Source<'_>, compiler: &mut Compiler) -> Option<Expression> {
    let inside = text.strip_prefix('(')?.strip_suffix(')')?;
    let parsed = Expression::parse_with_bindings(inside.strip_prefix("jp:").unwrap_or(inside));
    parsed.map_err(|error| compiler.error(source, format!("invalid expression `{inside}`: {}", error.message))).ok()
}

impl Branch {
    fn compile(written: &str, source: &Source<'_>, compiler: &mut Compiler) -> Self {
        let is_word = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let each = written.strip_prefix('~').and_then(|rest| rest.split_once('.')).filter(|(name, _)| is_word(name));
        let key = each.map_or(written, |(_, rest)| rest);
        let bound = key.rsplit_once("->").filter(|(_, name)| is_word(name.trim()));
        let key = bound.map_or(key, |(rest, _)| rest.trim());
        let projection = match key.strip_prefix('\\').and_then(|rest| rest.strip_suffix('\\')) {
            Some(literal) => Err(literal.into()),
            None => expression(key, source, compiler).ok_or_else(|| key.into()),
        };
        let (each, binding) = (each.map(|(name, _)| name.into()), bound.map(|(_, name)| name.trim().into()));
        Self { written: written.into(), each, projection, binding, inner: Assertion::compile(source, compiler) }
    }

    fn check(&self, parent: &Value, path: &str, host: &Bindings<'_>, failures: &mut Vec<String>) -> Result<(), Error> {
        let path = format!("{path}{}{}", if path.is_empty() { "" } else { "." }, self.written);
        let value = match self.projection.as_ref().map_err(|key| parent.get(key)) {
            Ok(expression) => host.search(expression, parent)?,
            Err(Some(found)) => found.clone(),
            Err(None) => {
                failures.push(format!("{path}: Required value: field not found in the input object"));
                return Ok(());
            }
        };
        let host = host.with(self.binding.as_ref(), &value);
        let Some(name) = &self.each else { return self.inner.check(&value, &path, &host, failures) };
        if !matches!(value, Value::Array(_) | Value::Object(_) | Value::Null) {
            return Err(Error::Failed(format!("{path}: expected a list or a map")));
        }
        let items = value.items().iter().enumerate().map(|(at, item)| (Value::from(at), item));
        items.chain(value.entries().iter().map(|entry| ((&entry.key).into(), &entry.value))).try_for_each(
            |(at, item)| {
                self.inner.check(item, &format!("{path}[{}]", at.to_text()), &host.with(Some(name), &at), failures)
            },
        )
    }
}

impl Bindings<'_> {
    fn with(&self, name: Option<&Text>, value: &Value) -> Self {
        let mut more = self.clone();
        more.bound.extend(name.map(|name| (name.clone(), value.clone())));
        more
    }

    /// In this dialect a missing key is null.
    fn search(&self, expression: &Expression, value: &Value) -> Result<Value, Error> {
        match expression.search(value, self) {
            Err(Error::UnknownKey(_)) => Ok(Value::Null),
            found => found,
        }
    }
}

impl Host for Bindings<'_> {
    fn budget(&self) -> &Budget {
        self.scope.run.budget
    }

    fn now(&self) -> jiff::Timestamp {
        self.scope.run.now
    }

    fn resolve(&self, _: &str) -> Result<Vec<IpAddr>, Error> {
        Err(Error::Host("an assertion resolves no host names".to_owned()))
    }

    fn variable(&self, name: &str) -> Result<Option<Value>, Error> {
        match self.bound.iter().rfind(|(own, _)| own == name) {
            Some((_, value)) => Ok(Some(value.clone())),
            None => self.scope.variable(name),
        }
    }
}
