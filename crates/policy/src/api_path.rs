//! Paths on the API server. Every call that a policy makes is parsed, normalised and authorised here.

use std::fmt;

use fairway_manifest::Text;
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::Method;

const SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b':').remove(b'~');
const QUERY: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'<').add(b'>').add(b'`');

/// A path with no `.`, `..` or empty part, however it was encoded. It shows as it is sent.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ApiPath {
    segments: Vec<Text>,
    query: Text,
}

impl ApiPath {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (path, query) = text.trim().split_once('?').unwrap_or((text.trim(), ""));
        let segments = path.split('/').filter(|segment| !segment.is_empty());
        let segments = segments.map(|segment| Text::from(percent_decode_str(segment).decode_utf8_lossy()));
        Ok(Self { query: query.into(), ..Self::from_segments(segments.collect())? })
    }

    pub fn from_segments(segments: Vec<Text>) -> Result<Self, String> {
        match segments
            .iter()
            .find(|segment| matches!(segment.as_str(), "" | "." | "..") || segment.contains(['/', '%']))
        {
            Some(segment) => Err(format!("`{segment}` cannot be part of an API path")),
            None => Ok(Self { segments, query: Text::default() }),
        }
    }

    pub fn segments(&self) -> Vec<&str> {
        self.segments.iter().map(Text::as_str).collect()
    }

    pub fn query(&self) -> &str {
        &self.query
    }

    /// Allows only reading objects in `namespace`. Subresources such as `proxy` and `exec` lead out of it.
    pub(crate) fn confine(&self, method: Method, namespace: &str) -> Result<(), String> {
        let segments = self.segments();
        let is_inside = match segments.as_slice() {
            ["api", _, "namespaces", found, rest @ ..] | ["apis", _, _, "namespaces", found, rest @ ..] => {
                *found == namespace && matches!(rest, [] | [_] | [_, _] | [_, _, "status" | "scale"])
            }
            _ => false,
        };
        if is_inside && method == Method::Get {
            return Ok(());
        }
        Err(format!("a Policy may only read objects in its own namespace `{namespace}`, not {} {self}", method.name()))
    }
}

impl fmt::Display for ApiPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.segments.iter().try_for_each(|segment| write!(out, "/{}", utf8_percent_encode(segment, SEGMENT)))?;
        if self.query.is_empty() { Ok(()) } else { write!(out, "?{}", utf8_percent_encode(&self.query, QUERY)) }
    }
}
