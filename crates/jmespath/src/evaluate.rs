//! Walks a tree over a document, or over the host's variables where `current` is `None`.

use fairway_manifest::{Text, Value};

use crate::{
    Error, Host,
    ast::{Comparison, Node, Operator},
    lexer::HOLE,
};

type Evaluated = Result<Value, Error>;

pub(crate) fn evaluate(node: &Node, current: Option<&Value>, host: &dyn Host) -> Evaluated {
    host.budget().spend(1)?;
    let built = |value: Value| host.budget().weigh(&value).map(|()| value);
    match node {
        Node::Current => current.map_or_else(|| host.variables(), |value| Ok(value.clone())),
        Node::Literal(value) => Ok(value.clone()),
        Node::Interpolated(text) => Ok(fill(text, host)?.into()),
        Node::Fields(keys) => fields(keys, current, host),
        Node::InterpolatedField(key) => fields(&[fill(key, host)?], current, host),
        Node::Binding(name) => host.variable(name)?.ok_or_else(|| Error::Failed(format!("`${name}` is not bound"))),
        Node::Index(index) => {
            let items = current.map_or(&[][..], Value::items);
            let index = if *index < 0 { index + items.len() as i64 } else { *index };
            Ok(usize::try_from(index).ok().and_then(|index| items.get(index)).into())
        }
        Node::Slice(bounds) => current.and_then(Value::as_array).map_or(Ok(Value::Null), |items| slice(items, *bounds)),
        Node::Flatten(source) => {
            let Value::Array(items) = forgiving(source, current, host)? else { return Ok(Value::Null) };
            host.budget().spend(items.iter().map(|item| 1 + item.items().len()).sum())?;
            Ok(Value::array(items.iter().flat_map(|item| item.as_array().unwrap_or(std::slice::from_ref(item)))))
        }
        Node::Not(inner) => Ok((!is_true(&or_null(inner, current, host)?)).into()),
        Node::Binary(operator, parts) => binary(*operator, parts, current, host),
        Node::Filter(parts) => {
            let [source, condition, each] = &**parts;
            let Value::Array(items) = forgiving(source, current, host)? else { return Ok(Value::Null) };
            project(items.iter(), Some(condition), each, host)
        }
        Node::List(_) | Node::Hash(_) if current.is_some_and(Value::is_null) => Ok(Value::Null),
        Node::List(items) => {
            built(items.iter().map(|item| or_null(item, current, host)).collect::<Result<Vec<Value>, Error>>()?.into())
        }
        Node::Hash(pairs) => {
            let pairs = pairs.iter().map(|(key, node)| Ok((fill(key, host)?, or_null(node, current, host)?)));
            built(Value::object(pairs.collect::<Result<Vec<(Text, Value)>, Error>>()?))
        }
        Node::Call(function, arguments) => function.call(arguments, current, host),
        Node::Reference(_) => Err(Error::Failed("`&` belongs before the argument of a function".to_owned())),
    }
}

/// Evaluates, with an unknown key giving null.
pub(crate) fn or_null(node: &Node, current: Option<&Value>, host: &dyn Host) -> Evaluated {
    match evaluate(node, current, host) {
        Err(Error::UnknownKey(_)) => Ok(Value::Null),
        other => other,
    }
}

/// Evaluates the source of a flatten, a filter or a `.*`, where Kyverno lets a failed function give null too.
fn forgiving(node: &Node, current: Option<&Value>, host: &dyn Host) -> Evaluated {
    match or_null(node, current, host) {
        Err(Error::Failed(_)) => Ok(Value::Null),
        other => other,
    }
}

fn is_true(value: &Value) -> bool {
    !value.is_empty() && value.as_bool() != Some(false)
}

fn fields(keys: &[Text], current: Option<&Value>, host: &dyn Host) -> Evaluated {
    let variable;
    let (mut value, keys) = match (current, keys) {
        (Some(value), _) => (value, keys),
        (None, [name, rest @ ..]) => {
            variable = host.variable(name)?.ok_or_else(|| Error::UnknownKey(name.clone()))?;
            (&variable, rest)
        }
        (None, []) => return host.variables(),
    };
    for key in keys {
        let Some(object) = value.as_object() else { return Ok(Value::Null) };
        value = object.get(key).ok_or_else(|| Error::UnknownKey(key.clone()))?;
    }
    Ok(value.clone())
}

fn binary(operator: Operator, [left, right]: &[Node; 2], current: Option<&Value>, host: &dyn Host) -> Evaluated {
    match operator {
        Operator::Child => evaluate(right, Some(&evaluate(left, current, host)?), host),
        Operator::Pipe => or_null(right, Some(&or_null(left, current, host)?), host),
        Operator::Or => {
            let first = or_null(left, current, host)?;
            if is_true(&first) { Ok(first) } else { or_null(right, current, host) }
        }
        Operator::And => {
            let first = or_null(left, current, host)?;
            if is_true(&first) { evaluate(right, current, host) } else { Ok(first) }
        }
        Operator::ProjectItems => match or_null(left, current, host)? {
            Value::Array(items) => project(items.iter(), None, right, host),
            _ => Ok(Value::Null),
        },
        Operator::ProjectValues => match forgiving(left, current, host)? {
            Value::Object(object) => project(object.entries().iter().map(|entry| &entry.value), None, right, host),
            _ => Ok(Value::Null),
        },
        Operator::Compare(comparison) => {
            let (left, right) = (or_null(left, current, host)?, or_null(right, current, host)?);
            if left.type_name() == right.type_name() && !right.is_empty() {
                host.budget().weigh(&left)?;
            }
            let numbers = left.as_f64().zip(right.as_f64());
            Ok(match comparison {
                Comparison::Equal => (left == right).into(),
                Comparison::NotEqual => (left != right).into(),
                Comparison::Less => numbers.map(|(a, b)| a < b).into(),
                Comparison::LessOrEqual => numbers.map(|(a, b)| a <= b).into(),
                Comparison::Greater => numbers.map(|(a, b)| a > b).into(),
                Comparison::GreaterOrEqual => numbers.map(|(a, b)| a >= b).into(),
            })
        }
    }
}

fn project<'a>(
    items: impl Iterator<Item = &'a Value>,
    condition: Option<&Node>,
    each: &Node,
    host: &dyn Host,
) -> Evaluated {
    let mut results = Vec::new();
    for item in items {
        if let Some(condition) = condition
            && !is_true(&or_null(condition, Some(item), host)?)
        {
            continue;
        }
        results.extend(Some(or_null(each, Some(item), host)?).filter(|result| !result.is_null()));
    }
    Ok(results.into())
}

fn slice(items: &[Value], [start, stop, step]: [Option<i64>; 3]) -> Evaluated {
    let (step, length) = (step.unwrap_or(1), items.len() as i64);
    if step == 0 {
        return Err(Error::Failed("the step of a slice cannot be 0".to_owned()));
    }
    let (lowest, highest) = if step < 0 { (-1, length - 1) } else { (0, length) };
    let place = |bound: i64| (if bound < 0 { bound + length } else { bound }).clamp(lowest, highest);
    let (first, last) = if step < 0 { (highest, lowest) } else { (lowest, highest) };
    let (start, stop) = (start.map_or(first, place), stop.map_or(last, place));
    let places = std::iter::successors(Some(start), |at| at.checked_add(step));
    let places = places.take_while(|at| if step < 0 { *at > stop } else { *at < stop });
    Ok(Value::array(places.filter_map(|at| items.get(at as usize))))
}

/// Puts the host's text in place of each hole marker.
fn fill(text: &Text, host: &dyn Host) -> Result<Text, Error> {
    if !text.contains(HOLE) {
        return Ok(text.clone());
    }
    let mut filled = String::new();
    for (position, piece) in text.split(HOLE).enumerate() {
        let hole = piece.parse().ok().filter(|_| position % 2 == 1).and_then(|index| host.hole(index));
        let piece = hole.unwrap_or(piece);
        host.budget().spend_bytes(piece.len())?;
        filled.push_str(piece);
    }
    Ok(filled.into())
}
