//! YAML to and from [`Value`]: scalars, aliases and merge keys as kubectl has them.

use std::collections::HashMap;

use granit_parser::{Event, Parser, ScalarStyle, Span, StrInput};

use crate::{Entry, MAX_DEPTH, Object, ReadError, Value, scalar};

/// How many values aliases may add to a document, beyond ten for each one that is written out.
const ALIAS_ALLOWANCE: usize = 100_000;

/// Writes one document that kubectl reads back unchanged.
pub fn to_string(value: &Value) -> Result<String, impl std::error::Error + Send + Sync + use<>> {
    serde_saphyr::to_string(value)
}

/// Parses the documents in `text`, which starts on `first_line` of its file.
pub(crate) fn parse(text: &str, first_line: u32) -> Result<Vec<Value>, ReadError> {
    let mut builder = Builder {
        parser: Parser::new_from_str(text),
        first_line,
        line: first_line,
        items: Vec::new(),
        entries: Vec::new(),
        anchors: HashMap::new(),
        written: 0,
        aliased: 0,
    };
    let mut documents = Vec::new();
    loop {
        match builder.next()? {
            Event::StreamEnd { .. } => return Ok(documents),
            Event::StreamStart { .. } | Event::DocumentStart { .. } | Event::DocumentEnd { .. } => {}
            event => documents.push(builder.node(event, 0)?),
        }
    }
}

struct Builder<'a> {
    parser: Parser<'a, StrInput<'a>>,
    first_line: u32,
    /// The line of the last event.
    line: u32,
    items: Vec<Value>,
    entries: Vec<Entry>,
    anchors: HashMap<usize, Value>,
    written: usize,
    aliased: usize,
}

impl<'a> Builder<'a> {
    fn next(&mut self) -> Result<Event<'a>, ReadError> {
        let line_of = |line: usize| self.first_line + (line as u32).saturating_sub(1);
        let (event, span): (Event<'a>, Span) = match self.parser.next() {
            Some(Ok(next)) => next,
            Some(Err(error)) => return Err(ReadError::new(line_of(error.marker().line()), error.info())),
            None => return Err(self.error("the document ends too early")),
        };
        self.line = line_of(span.start.line());
        Ok(event)
    }

    fn error(&self, message: impl ToString) -> ReadError {
        ReadError::new(self.line, message)
    }

    fn node(&mut self, event: Event<'a>, depth: usize) -> Result<Value, ReadError> {
        self.check_depth(depth)?;
        self.written += 1;
        let (value, anchor) = match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let typed = match tag.as_ref().and_then(|tag| tag.core_suffix()) {
                    Some("int" | "float" | "bool" | "null") => true,
                    _ => tag.is_none() && matches!(style, ScalarStyle::Plain { .. }),
                };
                if typed && scalar::is_not_finite(&value) {
                    return Err(self.error(format!("`{value}` has no form in JSON: quote it to make it a string")));
                }
                self.written += value.len() / 64;
                (if typed { scalar::resolve(&value) } else { Value::from(&*value) }, anchor_id)
            }
            Event::SequenceStart { anchor_id, .. } => (self.sequence(depth + 1)?, anchor_id),
            Event::MappingStart { anchor_id, .. } => (self.mapping(depth + 1)?, anchor_id),
            Event::Alias { anchor_id, .. } => {
                let value = self.anchors.get(&anchor_id).cloned();
                let value = value.ok_or_else(|| self.error("an alias is used inside its own anchor"))?;
                self.count_alias(&value, depth)?;
                return Ok(value);
            }
            _ => return Err(self.error("a value is missing")),
        };
        if anchor != 0 {
            self.anchors.insert(anchor, value.clone());
        }
        Ok(value)
    }

    fn sequence(&mut self, depth: usize) -> Result<Value, ReadError> {
        let start = self.items.len();
        loop {
            match self.next()? {
                Event::SequenceEnd { .. } => return Ok(Value::Array(self.items.drain(start..).collect())),
                event => {
                    let item = self.node(event, depth)?;
                    self.items.push(item);
                }
            }
        }
    }

    fn mapping(&mut self, depth: usize) -> Result<Value, ReadError> {
        let start = self.entries.len();
        loop {
            let event = self.next()?;
            if matches!(event, Event::MappingEnd { .. }) {
                return Ok(Value::Object(Object::take(&mut self.entries, start)));
            }
            let (line, is_merge) = (self.line, matches!(event.scalar(), Some(("<<", ScalarStyle::Plain { .. }))));
            let key = match self.node(event, depth)? {
                Value::Null => return Err(self.error("a key is null")),
                Value::Array(_) | Value::Object(_) => {
                    return Err(self.error("a key is a list or a map: quote a value that starts with `{{`"));
                }
                // Text pasted from a page is often indented so. It would quietly become a key of the outer map.
                Value::String(key) if key.starts_with(['\u{a0}', '\u{3000}']) => {
                    return Err(self.error("this line is indented with non-breaking or wide spaces: use plain spaces"));
                }
                key => key.to_text(),
            };
            let event = self.next()?;
            let value = self.node(event, depth)?;
            if is_merge {
                self.merge(&value)?;
            } else {
                self.entries.push(Entry { key, value, line });
            }
        }
    }

    /// A merge overrides the keys before it. In a list of maps, the first has the last word.
    fn merge(&mut self, source: &Value) -> Result<(), ReadError> {
        for map in source.as_array().unwrap_or(std::slice::from_ref(source)).iter().rev() {
            let map = map.as_object().ok_or_else(|| self.error("`<<` takes a map or a list of maps"))?;
            self.entries.extend_from_slice(map.entries());
        }
        Ok(())
    }

    /// An alias shares its value, but whatever walks the document later pays for the expansion.
    fn count_alias(&mut self, value: &Value, depth: usize) -> Result<(), ReadError> {
        self.check_depth(depth)?;
        self.aliased += 1 + value.text().len() / 64;
        if self.aliased > ALIAS_ALLOWANCE + 10 * self.written {
            return Err(self.error(format!("aliases add more than {ALIAS_ALLOWANCE} values to the document")));
        }
        let mut children = value.items().iter().chain(value.entries().iter().map(|entry| &entry.value));
        children.try_for_each(|child| self.count_alias(child, depth + 1))
    }

    fn check_depth(&self, depth: usize) -> Result<(), ReadError> {
        if depth > MAX_DEPTH { Err(self.error(format!("nested more than {MAX_DEPTH} levels deep"))) } else { Ok(()) }
    }
}
