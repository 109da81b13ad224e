//! The tree that every object is held in. Clones share, so evaluation never copies a request.

use std::{
    fmt,
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

use crate::Text;

/// A JSON value. Numbers compare by value, whichever way they are held.
#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    String(Text),
    Array(Arc<[Value]>),
    Object(Object),
}

/// A map, sorted by key.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Object(Arc<[Entry]>);

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: Text,
    pub value: Value,
    /// The line of the key in its file, from 1. It is 0 for a value that came from no file.
    pub line: u32,
}

static NULL: Value = Value::Null;

/// Builds a [`Value::Object`] from `"key": value` pairs.
#[macro_export]
macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        $crate::Value::object([$(($key, $crate::Value::from($value))),*])
    };
}

impl Value {
    /// A map of these pairs. Of two with one key, the later stays.
    pub fn object<K: Into<Text>>(pairs: impl IntoIterator<Item = (K, Value)>) -> Self {
        let mut entries: Vec<Entry> =
            pairs.into_iter().map(|(key, value)| Entry { key: key.into(), value, line: 0 }).collect();
        Self::Object(Object::take(&mut entries, 0))
    }

    pub fn array<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Self {
        Self::Array(items.into_iter().map(Into::into).collect())
    }

    /// A whole number becomes an integer, as it does on its way through JSON.
    pub fn number(number: f64) -> Self {
        if number.fract() == 0.0 && number.abs() < 9.2e18 { Self::Int(number as i64) } else { Self::Float(number) }
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.as_object()?.get(key)
    }

    /// The field, or null where there is none.
    pub fn field(&self, key: &str) -> &Value {
        self.get(key).unwrap_or(&NULL)
    }

    /// The field, unless it is missing or null.
    pub fn given(&self, key: &str) -> Option<&Value> {
        self.get(key).filter(|value| !value.is_null())
    }

    /// The value at the end of a chain of fields, or null.
    pub fn at(&self, keys: &[&str]) -> &Value {
        keys.iter().fold(self, |value, key| value.field(key))
    }

    /// The string, or `""` for anything else.
    pub fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    /// The items of a list, or none.
    pub fn items(&self) -> &[Value] {
        self.as_array().unwrap_or_default()
    }

    /// The items of a list, as strings.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.items().iter().filter_map(Value::as_str)
    }

    /// The entries of a map, or none.
    pub fn entries(&self) -> &[Entry] {
        self.as_object().map_or(&[], Object::entries)
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// Whether this is null, or a string, list or map with nothing in it.
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Null => true,
            Self::String(text) => text.is_empty(),
            Self::Array(items) => items.is_empty(),
            Self::Object(object) => object.0.is_empty(),
            Self::Bool(_) | Self::Int(_) | Self::Float(_) => false,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(flag) = self { Some(*flag) } else { None }
    }

    pub fn as_i64(&self) -> Option<i64> {
        if let Self::Int(number) = self { Some(*number) } else { None }
    }

    pub fn as_f64(&self) -> Option<f64> {
        match self {
            Self::Int(number) => Some(*number as f64),
            Self::Float(number) => Some(*number),
            _ => None,
        }
    }

    pub fn as_array(&self) -> Option<&[Value]> {
        if let Self::Array(items) = self { Some(items) } else { None }
    }

    pub fn as_object(&self) -> Option<&Object> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }

    /// The name that JSON gives to this value's type.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "boolean",
            Self::Int(_) | Self::Float(_) => "number",
            Self::String(_) => "string",
            Self::Array(_) => "array",
            Self::Object(_) => "object",
        }
    }

    /// A string as it is, and anything else as JSON.
    pub fn to_text(&self) -> Text {
        match self {
            Self::String(text) => text.clone(),
            other => crate::text!("{other}"),
        }
    }

    /// A copy with the field at the end of `keys` set. Maps are made on the way where needed.
    pub fn with(&self, keys: &[&str], value: Value) -> Value {
        let Some((key, rest)) = keys.split_first() else { return value };
        let old = self.as_object().and_then(|object| object.entry(key));
        let value = old.map_or(&NULL, |entry| &entry.value).with(rest, value);
        let mut entries = self.entries().to_vec();
        entries.push(Entry { key: (*key).into(), value, line: old.map_or(0, |entry| entry.line) });
        Self::Object(Object::take(&mut entries, 0))
    }

    /// A copy without the field at the end of `keys`.
    pub fn without(&self, keys: &[&str]) -> Value {
        match keys {
            [key, ..] if self.get(key).is_none() => self.clone(),
            [key] => Self::Object(Object(self.entries().iter().filter(|entry| entry.key != *key).cloned().collect())),
            [key, rest @ ..] => self.with(&[key], self.field(key).without(rest)),
            [] => self.clone(),
        }
    }

    /// A copy of a map without its empty fields, as Go leaves them out.
    pub fn compact(&self) -> Value {
        let is_kept = |entry: &&Entry| !entry.value.is_empty() && entry.value.as_bool() != Some(false);
        Self::Object(Object(self.entries().iter().filter(is_kept).cloned().collect()))
    }

    pub fn is_true(&self) -> bool {
        self.as_bool() == Some(true)
    }

    /// A copy in which `top` replaces what it names. Maps are merged key by key.
    pub fn merged(&self, top: &Value) -> Value {
        let (Self::Object(base), Self::Object(top)) = (self, top) else { return top.clone() };
        let mut entries = base.entries().to_vec();
        entries.extend(top.entries().iter().map(|entry| match base.entry(&entry.key) {
            Some(old) => Entry { value: old.value.merged(&entry.value), key: old.key.clone(), line: old.line },
            None => Entry { line: 0, ..entry.clone() },
        }));
        Self::Object(Object::take(&mut entries, 0))
    }

    /// A copy with every string, keys included, passed through `change`.
    pub fn map_strings(&self, change: &impl Fn(&Text) -> Text) -> Value {
        match self {
            Self::String(text) => Self::String(change(text)),
            Self::Array(items) => Self::array(items.iter().map(|item| item.map_strings(change))),
            Self::Object(object) => {
                Self::object(object.entries().iter().map(|entry| (change(&entry.key), entry.value.map_strings(change))))
            }
            other => other.clone(),
        }
    }

    /// A copy with the lines of `written`, where that has the same field and no other value in it.
    pub fn with_lines_of(&self, written: &Value) -> Value {
        let entry = |own: &Entry| {
            let theirs = written.as_object().and_then(|object| object.entry(&own.key));
            let is_whole = matches!(own.value, Self::Object(_) | Self::Array(_));
            let line = theirs.filter(|theirs| is_whole || theirs.value == own.value).map_or(0, |theirs| theirs.line);
            Entry { key: own.key.clone(), value: own.value.with_lines_of(written.field(&own.key)), line }
        };
        let item = |(position, own): (usize, &Value)| {
            let named = |name: &Value| written.items().iter().find(|other| other.field("name") == name);
            own.with_lines_of(own.get("name").map_or(written.items().get(position), named).unwrap_or(&NULL))
        };
        match self {
            Self::Object(object) => Self::Object(Object(object.entries().iter().map(entry).collect())),
            Self::Array(items) => Self::array(items.iter().enumerate().map(item)),
            other => other.clone(),
        }
    }

    /// A hash of the content, which is the same in every process of one build.
    pub fn digest(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.feed(&mut hasher);
        hasher.finish()
    }

    fn feed(&self, hasher: &mut DefaultHasher) {
        (self.type_name(), self.text(), self.as_bool(), self.as_f64().map(f64::to_bits), self.as_i64()).hash(hasher);
        (self.items().len() + self.entries().len()).hash(hasher);
        self.items().iter().for_each(|item| item.feed(hasher));
        for entry in self.entries() {
            entry.key.hash(hasher);
            entry.value.feed(hasher);
        }
    }

    /// Whether this is a string that passes `test`, or holds one as a key or a value.
    pub fn any_string(&self, test: &impl Fn(&str) -> bool) -> bool {
        self.as_str().is_some_and(test)
            || self.items().iter().any(|item| item.any_string(test))
            || self.entries().iter().any(|entry| test(&entry.key) || entry.value.any_string(test))
    }
}

impl Object {
    /// Makes a map of `stack[start..]`, which it removes. Of two entries with one key, the later stays.
    pub fn take(stack: &mut Vec<Entry>, start: usize) -> Self {
        let entries = stack.get_mut(start..).unwrap_or_default();
        entries.sort_by(|a, b| a.key.as_str().cmp(&b.key));
        if entries.array_windows().all(|[a, b]| a.key != b.key) {
            return Self(stack.drain(start..).collect());
        }
        let mut entries: Vec<Entry> = stack.drain(start..).rev().collect();
        entries.dedup_by(|a, b| a.key == b.key);
        Self(entries.into_iter().rev().collect())
    }

    pub fn entries(&self) -> &[Entry] {
        &self.0
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        // Most maps are small, and most of their keys already differ in length.
        if self.0.len() <= 16 {
            return self.0.iter().find(|entry| entry.key.as_str() == key);
        }
        self.0.get(self.0.binary_search_by(|entry| entry.key.as_str().cmp(key)).ok()?)
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.entry(key).map(|entry| &entry.value)
    }

    /// Whether both are clones of one map, and not merely equal.
    pub fn is_same(&self, other: &Object) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key && self.value == other.value
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::String(a), Self::String(b)) => a == b,
            (Self::Array(a), Self::Array(b)) => a == b,
            (Self::Object(a), Self::Object(b)) => a == b,
            _ => self.as_f64().is_some_and(|number| Some(number) == other.as_f64()),
        }
    }
}

/// Compact JSON, or indented with `{:#}`.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let json = if out.alternate() { serde_json::to_string_pretty(self) } else { serde_json::to_string(self) };
        out.write_str(&json.map_err(|_| fmt::Error)?)
    }
}

macro_rules! conversions {
    ($($source:ty => $convert:expr),* $(,)?) => {
        $(impl From<$source> for Value {
            fn from(source: $source) -> Self {
                $convert(source)
            }
        })*
    };
}

conversions! {
    bool => Value::Bool,
    i64 => Value::Int,
    i32 => |number: i32| Value::Int(number.into()),
    usize => |number| Value::number(number as f64),
    f64 => Value::number,
    Text => Value::String,
    &Text => |text: &Text| Value::String(text.clone()),
    &str => |text: &str| Value::String(text.into()),
    String => |text: String| Value::String(text.into()),
    &Value => Value::clone,
    Vec<Value> => |items: Vec<Value>| Value::Array(items.into()),
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(option: Option<T>) -> Self {
        option.map_or(Value::Null, Into::into)
    }
}
