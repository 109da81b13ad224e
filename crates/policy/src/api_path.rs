//! Paths on the API server. Every call that a policy makes is parsed, normalised and authorised here.

use std::fmt;

use fairway_manifest::{Text, Value, selector};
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

/// The collection or the object that a path leads to.
pub struct Address<'a> {
    pub group: &'a str,
    pub version: &'a str,
    /// Empty for all namespaces, and outside them.
    pub namespace: &'a str,
    pub plural: &'a str,
    pub name: Option<&'a str>,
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

    /// `None` for a subresource, and for what is no resource at all.
    pub fn address(&self) -> Option<Address<'_>> {
        let segments = self.segments();
        let (group, version, rest) = match *segments.as_slice() {
            ["api", version, ref rest @ ..] => ("", version, rest),
            ["apis", group, version, ref rest @ ..] => (group, version, rest),
            _ => return None,
        };
        let (namespace, plural, name) = match *rest {
            ["namespaces", namespace, plural, ref name @ ..] => (namespace, plural, name),
            [plural, ref name @ ..] => ("", plural, name),
            [] => return None,
        };
        (name.len() < 2).then(|| Address { group, version, namespace, plural, name: name.first().copied() })
    }

    /// Whether a list with this query would hold an object. `None` if the query is more than selectors.
    pub fn selects(&self, object: &Value) -> Option<bool> {
        let has_field = |requirement: &str| {
            let (field, _) = requirement.split_once(['!', '='])?;
            let found = object.at(&field.trim().split('.').collect::<Vec<&str>>());
            let text = if found.is_null() { Text::default() } else { found.to_text() };
            selector::selects(requirement, &Value::object([(field.trim(), text.into())]))
        };
        form_urlencoded::parse(self.query.as_bytes()).try_fold(true, |all, (key, text)| match &*key {
            "labelSelector" => Some(selector::selects(&text, object.meta("labels"))? && all),
            "fieldSelector" => text.split_terminator(',').try_fold(all, |all, one| Some(has_field(one)? && all)),
            _ => None,
        })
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
