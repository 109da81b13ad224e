//! From the bytes of a file to the documents in it.

use std::borrow::Cow;

use crate::{Path, Value, json, yaml};

/// The largest file that is read.
pub const MAX_FILE_BYTES: u64 = 512 << 20;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct ReadError {
    pub line: u32,
    pub message: String,
}

impl ReadError {
    pub(crate) fn new(line: u32, message: impl ToString) -> Self {
        Self { line, message: message.to_string() }
    }
}

/// One top-level value of a file.
#[derive(Clone, Debug)]
pub struct Document {
    pub value: Value,
    pub line: u32,
}

/// The text between two `---` lines. Parts parse independently, so they can be spread over threads.
#[derive(Clone, Copy, Debug)]
pub struct Part<'a> {
    text: &'a str,
    line: u32,
}

/// Reads UTF-8, or UTF-16 with a byte order mark, as kubectl does.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, ReadError> {
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
    let Some(at) = (if malformed { text.find('\u{fffd}') } else { text.find('\0') }) else { return Ok(text) };
    let line = 1 + text.bytes().take(at).filter(|byte| *byte == b'\n').count() as u32;
    Err(ReadError::new(line, format!("this is not {} text: save the file as UTF-8", encoding.name())))
}

/// Every document of a text, in order. Empty ones are left out.
pub fn read(text: &str) -> Result<Vec<Document>, ReadError> {
    let mut documents = Vec::new();
    for part in parts(text) {
        documents.extend(part.parse()?);
    }
    Ok(documents)
}

pub fn parts(text: &str) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    let (mut start, mut start_line, mut offset, mut in_directives) = (0, 1, 0, false);
    for (line, content) in (1..).zip(text.split_inclusive('\n')) {
        let is_marker =
            content.strip_prefix("---").is_some_and(|rest| rest.chars().next().is_none_or(char::is_whitespace));
        // A directive belongs to the document after it.
        let is_directive = content.starts_with("%YAML ") || content.starts_with("%TAG ");
        if (is_marker || is_directive) && !in_directives {
            parts.push(Part { text: text.get(start..offset).unwrap_or_default(), line: start_line });
            let is_bare = content.trim_end() == "---";
            (start, start_line) = if is_bare { (offset + content.len(), line + 1) } else { (offset, line) };
        }
        in_directives = is_directive || (in_directives && !is_marker);
        offset += content.len();
    }
    parts.push(Part { text: text.get(start..).unwrap_or_default(), line: start_line });
    parts
}

impl Part<'_> {
    pub fn parse(self) -> Result<Vec<Document>, ReadError> {
        // Files that were joined with `cat` keep their byte order marks.
        let text = self.text.trim_start_matches('\u{feff}');
        let values = if text.trim_start().starts_with("{{") {
            return Err(ReadError::new(self.line, "this is a template, not YAML or JSON: render it first"));
        } else if text.trim_start().starts_with('{') {
            // YAML's flow style starts the same way.
            json::parse_stream(text, self.line).or_else(|error| {
                yaml::parse(text, self.line).map_err(|_| {
                    let message = error.to_string();
                    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
                    ReadError::new(self.line + (error.line() as u32).saturating_sub(1), cause)
                })
            })?
        } else {
            yaml::parse(text, self.line).map_err(|error| self.pasted_space(error.line).unwrap_or(error))?
        };
        Ok(values.into_iter().filter(|value| !value.is_null()).map(|value| Document::new(value, self.line)).collect())
    }

    /// A key whose colon is followed by a non-breaking space is no key, and the parser stumbles on or just after it.
    fn pasted_space(self, failed_line: u32) -> Option<ReadError> {
        let mut lines = (self.line..=failed_line).zip(self.text.lines());
        let (line, _) = lines.find(|(line, text)| line + 1 >= failed_line && text.contains(":\u{a0}"))?;
        Some(ReadError::new(line, "a colon is followed by a non-breaking space: use a plain one"))
    }
}

impl Document {
    fn new(value: Value, fallback_line: u32) -> Self {
        Self { line: Path::default().line_in(&value).unwrap_or(fallback_line), value }
    }

    /// The items of a `List`, or else this document itself.
    pub fn flatten(self) -> Vec<Document> {
        let kind = self.value.kind();
        let (Some(item_kind), Some(items)) = (kind.strip_suffix("List"), self.value.get("items")) else {
            return vec![self];
        };
        // The API server leaves out the type of the items of a typed list.
        let typed = |item: &Value| match item.get("kind") {
            None if !item_kind.is_empty() && item.as_object().is_some() => {
                item.with(&["kind"], item_kind.into()).with(&["apiVersion"], self.value.field("apiVersion").clone())
            }
            _ => item.clone(),
        };
        items.items().iter().flat_map(|item| Document::new(typed(item), self.line).flatten()).collect()
    }
}
