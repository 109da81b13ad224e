//! A small language for describing fields, and the check of a value against such a description.

use fairway_manifest::Value;

use super::{Compiler, Setting, Source, unknown};

pub(super) enum Shape {
    Any,
    Text,
    Flag,
    Integer,
    Choice(&'static [&'static str]),
    TextMap,
    List(&'static Shape),
    Record(&'static [Field]),
    /// A list of the first shape, or else the second shape.
    ListOr(&'static Shape, &'static Shape),
}

pub(super) struct Field {
    pub(super) name: &'static str,
    pub(super) shape: &'static Shape,
    pub(super) description: &'static str,
    pub(super) status: Status,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Optional,
    Required,
    /// Kyverno has it, and Fairway refuses it.
    Unbuilt,
    /// It works only where the user gives the answer.
    CommandLineOnly,
}

pub(super) fn check(shape: &Shape, source: &Source<'_>, compiler: &mut Compiler) {
    let value = source.value;
    let wanted = match (shape, value) {
        (Shape::Any, _)
        | (Shape::Text, Value::String(_))
        | (Shape::Flag, Value::Bool(_))
        | (Shape::Integer, Value::Int(_)) => return,
        (Shape::Choice(choices), Value::String(text)) => {
            if !choices.contains(&text.as_str()) {
                compiler.error(source, format!("`{text}` is not one of {}", choices.join(", ")));
            }
            return;
        }
        (Shape::TextMap, Value::Object(_)) => {
            return source.entries().for_each(|(_, entry)| check(&Shape::Text, &entry, compiler));
        }
        (Shape::List(item) | Shape::ListOr(item, _), Value::Array(_)) => {
            return source.items().for_each(|each| check(item, &each, compiler));
        }
        (Shape::ListOr(_, other), _) => return check(other, source, compiler),
        (Shape::Record(fields), Value::Object(_)) => return check_record(fields, source, compiler),
        (Shape::Text | Shape::Choice(_), Value::Bool(_) | Value::Int(_) | Value::Float(_)) => {
            "a string (put it in quotes)"
        }
        (Shape::Text | Shape::Choice(_), _) => "a string",
        (Shape::Flag, _) => "true or false",
        (Shape::Integer, _) => "a whole number",
        (Shape::List(_), _) => "a list",
        (Shape::TextMap | Shape::Record(_), _) => "a map",
    };
    compiler.error(source, format!("expected {wanted}, found {}", value.type_name()));
}

fn check_record(fields: &[Field], source: &Source<'_>, compiler: &mut Compiler) {
    for (key, child) in source.entries() {
        match fields.iter().find(|field| field.name == key) {
            None => compiler.error(&child, unknown("field", key, fields.iter().map(|field| field.name))),
            Some(_) if child.value.is_null() => {}
            Some(Field { status: Status::Unbuilt, .. }) if child.value.is_empty() => {}
            Some(Field { status: Status::Unbuilt, .. }) => {
                compiler.error(&child, format!("`{key}` is not supported by Fairway yet"))
            }
            Some(Field { status: Status::CommandLineOnly, .. }) if compiler.setting == Setting::Cluster => {
                compiler.error(&child, format!("`{key}` is not supported by Fairway in a cluster yet"));
            }
            Some(field) => check(field.shape, &child, compiler),
        }
    }
    for field in
        fields.iter().filter(|field| field.status == Status::Required && source.value.field(field.name).is_empty())
    {
        if !compiler.has_error_in(source) {
            compiler.error(source, format!("`{}` is missing or empty", field.name));
        }
    }
}
