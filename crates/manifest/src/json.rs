//! JSON to and from [`Value`].

use std::fmt;

use serde::{
    Serialize, Serializer,
    de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor},
};

use crate::{Entry, MAX_DEPTH, Object, Text, Value};

pub use serde_json::Error;

/// Parses one JSON value. Its entries carry no lines.
pub fn parse(bytes: &[u8]) -> Result<Value, Error> {
    let mut deserializer = serde_json::Deserializer::from_slice(bytes);
    let value = Builder::default().deserialize(&mut deserializer)?;
    deserializer.end()?;
    Ok(value)
}

/// Parses JSON values that follow each other, in text that starts on `first_line`.
pub(crate) fn parse_stream(text: &str, first_line: u32) -> Result<Vec<Value>, Error> {
    let mut deserializer = serde_json::Deserializer::from_str(text);
    let mut builder = Builder { unread: text, line: first_line, ..Builder::default() };
    let mut values = Vec::new();
    while deserializer.end().is_err() {
        values.push(builder.deserialize(&mut deserializer)?);
    }
    Ok(values)
}

/// Children wait on shared stacks, so that each list or map costs one allocation.
#[derive(Default)]
struct Builder<'a> {
    items: Vec<Value>,
    entries: Vec<Entry>,
    depth: usize,
    /// The source from the last key on, when lines are wanted.
    unread: &'a str,
    line: u32,
}

impl Builder<'_> {
    fn enter<E: de::Error>(&mut self) -> Result<(), E> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            Err(E::custom(format!("nested more than {MAX_DEPTH} levels deep")))
        } else {
            Ok(())
        }
    }

    /// Moves the line count up to `key`, which is a slice of the source.
    fn advance_to(&mut self, key: &str) {
        let offset = key.as_ptr().addr().wrapping_sub(self.unread.as_ptr().addr());
        if let Some((passed, rest)) = self.unread.split_at_checked(offset) {
            self.line += passed.bytes().filter(|byte| *byte == b'\n').count() as u32;
            self.unread = rest;
        }
    }
}

impl<'de> DeserializeSeed<'de> for &mut Builder<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Builder<'_> {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(i64::try_from(number).map_or(Value::Float(number as f64), Value::Int))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Value, A::Error> {
        self.enter()?;
        let start = self.items.len();
        while let Some(item) = seq.next_element_seed(&mut *self)? {
            self.items.push(item);
        }
        self.depth -= 1;
        Ok(Value::Array(self.items.drain(start..).collect()))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        self.enter()?;
        let start = self.entries.len();
        while let Some(key) = map.next_key_seed(Key(self))? {
            let line = self.line;
            let value = map.next_value_seed(&mut *self)?;
            self.entries.push(Entry { key, value, line });
        }
        self.depth -= 1;
        Ok(Value::Object(Object::take(&mut self.entries, start)))
    }
}

struct Key<'b, 'a>(&'b mut Builder<'a>);

impl<'de> DeserializeSeed<'de> for Key<'_, '_> {
    type Value = Text;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Text, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<'de> Visitor<'de> for Key<'_, '_> {
    type Value = Text;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a key")
    }

    fn visit_borrowed_str<E>(self, key: &'de str) -> Result<Text, E> {
        self.0.advance_to(key);
        Ok(key.into())
    }

    fn visit_str<E>(self, key: &str) -> Result<Text, E> {
        Ok(key.into())
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            Self::Int(number) => serializer.serialize_i64(*number),
            Self::Float(number) => serializer.serialize_f64(*number),
            Self::String(text) => serializer.serialize_str(text),
            Self::Array(items) => serializer.collect_seq(items.iter()),
            Self::Object(object) => {
                serializer.collect_map(object.entries().iter().map(|entry| (entry.key.as_str(), &entry.value)))
            }
        }
    }
}
