//! The entries of `kinds`, such as `Pod`, `apps/v1/Deployment` and `Deployment/scale`.

use std::fmt;

use fairway_manifest::{Gvk, Text, wildcard};

const EPHEMERAL: &str = "ephemeralcontainers";

/// Each part may have wildcards. An empty subresource means the resource itself.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct KindSelector {
    pub group: Text,
    pub version: Text,
    pub kind: Text,
    pub subresource: Text,
}

impl KindSelector {
    pub fn parse(text: &str) -> Option<Self> {
        let mut parts: Vec<&str> = text.split('/').collect();
        let last = parts.pop()?;
        parts.extend(last.split('.'));
        let (group, version, kind, subresource) = match *parts.as_slice() {
            [kind] => ("*", "*", kind, ""),
            ["*", subresource] if subresource == subresource.to_lowercase() => ("*", "*", "*", subresource),
            [version, kind] if is_version(version) => ("*", version, kind, ""),
            [kind, subresource] => ("*", "*", kind, subresource),
            [version, kind, subresource] if is_version(version) && !is_version(kind) => {
                ("*", version, kind, subresource)
            }
            ["*", "*", subresource] if subresource == subresource.to_lowercase() && subresource != "*" => {
                ("*", "*", "*", subresource)
            }
            [group, version, kind] => (group, version, kind, ""),
            [group, version, kind, subresource] => (group, version, kind, subresource),
            _ => return None,
        };
        (!kind.is_empty()).then(|| Self::new(group, version, kind, subresource))
    }

    /// From an `apiVersion`, which may be empty, and a kind with perhaps a subresource. `v1` is the core group alone.
    pub fn of(api_version: &str, kind: &str) -> Option<Self> {
        match api_version {
            "" => Self::parse(kind),
            core if !core.contains(['/', '*']) => Self::parse(&format!("/{core}/{kind}")),
            other => Self::parse(&format!("{other}/{kind}")),
        }
    }

    /// The same without its subresource.
    pub fn parent(&self) -> Self {
        Self { subresource: Text::default(), ..self.clone() }
    }

    /// Whether it covers a kind, or one of its subresources.
    pub fn covers_parent(&self, kind: &Gvk) -> bool {
        wildcard::matches(&self.kind, &kind.kind)
            && wildcard::matches(&self.group, &kind.group)
            && wildcard::matches(&self.version, &kind.version)
    }

    pub(crate) fn new(group: &str, version: &str, kind: &str, subresource: &str) -> Self {
        Self { group: group.into(), version: version.into(), kind: kind.into(), subresource: subresource.into() }
    }

    /// Whatever covers Pods covers the adding of ephemeral containers to them.
    pub fn covers(&self, kind: &Gvk, subresource: &str) -> bool {
        self.covers_parent(kind)
            && (wildcard::matches(&self.subresource, subresource)
                || (self.subresource.is_empty() && subresource == EPHEMERAL && kind.kind == "Pod"))
    }

    /// A selector that covers at least what both cover, or none if that is surely nothing.
    pub(crate) fn intersect(&self, other: &Self) -> Option<Self> {
        let subresource = match (self.subresource.as_str(), other.subresource.as_str()) {
            ("", EPHEMERAL) | (EPHEMERAL, "") => EPHEMERAL,
            (own, theirs) => narrower(own, theirs)?,
        };
        let (group, version) = (narrower(&self.group, &other.group)?, narrower(&self.version, &other.version)?);
        Some(Self::new(group, version, narrower(&self.kind, &other.kind)?, subresource))
    }
}

/// Of two patterns, one that covers at least what both cover, or none if that is surely nothing.
pub(super) fn narrower<'a>(a: &'a str, b: &'a str) -> Option<&'a str> {
    match (wildcard::is_pattern(a), wildcard::is_pattern(b)) {
        (_, false) => wildcard::matches(a, b).then_some(b),
        (false, true) => wildcard::matches(b, a).then_some(a),
        (true, true) => Some(if a == "*" { b } else { a }),
    }
}

fn is_version(text: &str) -> bool {
    text == "*"
        || text
            .strip_prefix('v')
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()) && !rest.contains('.'))
}

impl fmt::Display for KindSelector {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = [&self.group, &self.version].into_iter().skip_while(|part| matches!(part.as_str(), "*" | ""));
        let parts = prefix.chain([&self.kind]).chain(Some(&self.subresource).filter(|part| !part.is_empty()));
        out.write_str(&parts.map(Text::as_str).collect::<Vec<&str>>().join("/"))
    }
}
