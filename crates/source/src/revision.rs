//! From a `targetRevision` to a commit.

use std::collections::BTreeMap;

use semver::{Version, VersionReq};

/// What a remote advertises: from full names to commits.
#[derive(Debug, PartialEq)]
pub(crate) struct Refs(BTreeMap<String, String>);

pub fn is_commit(revision: &str) -> bool {
    revision.len() == 40 && revision.bytes().all(|byte| byte.is_ascii_hexdigit())
}

impl Refs {
    /// Reads the output of `ls-remote`. An annotated tag is followed by its commit, which then takes its place.
    pub(crate) fn parse(listing: &str) -> Self {
        let pairs = listing.lines().filter_map(|line| line.split_once('\t')).filter(|(commit, _)| is_commit(commit));
        Self(pairs.map(|(commit, name)| (name.trim_end_matches("^{}").to_owned(), commit.to_owned())).collect())
    }

    /// A branch, a tag, `HEAD`, a full name, or else a range over the tags that are versions.
    pub(crate) fn resolve(&self, revision: &str) -> Option<&str> {
        let revision = if revision.is_empty() { "HEAD" } else { revision };
        let named =
            ["", "refs/heads/", "refs/tags/"].into_iter().find_map(|prefix| self.0.get(&format!("{prefix}{revision}")));
        named.map(String::as_str).or_else(|| {
            let ranges: Vec<VersionReq> = revision.split("||").map(range).collect::<Option<Vec<VersionReq>>>()?;
            let tags = self
                .0
                .iter()
                .filter_map(|(name, commit)| Some((version(name.strip_prefix("refs/tags/")?)?, commit.as_str())));
            tags.filter(|(version, _)| ranges.iter().any(|range| range.matches(version)))
                .max()
                .map(|(_, commit)| commit)
        })
    }
}

fn version(tag: &str) -> Option<Version> {
    let tag = tag.strip_prefix('v').unwrap_or(tag);
    ["", ".0", ".0.0"].into_iter().find_map(|padding| Version::parse(&format!("{tag}{padding}")).ok())
}

/// Argo CD's ranges differ from Cargo's: spaces separate, a `v` is allowed, `a - b` is a span, and a bare version is exact.
fn range(text: &str) -> Option<VersionReq> {
    let text = text
        .split_once(" - ")
        .map_or_else(|| text.to_owned(), |(low, high)| format!(">={} <={}", low.trim(), high.trim()));
    let (mut bounds, mut operator) = (Vec::new(), "");
    for word in text.split([' ', ',']).filter(|word| !word.is_empty()) {
        let (sign, number) = word.split_at(word.find(|c| !"<>=~^".contains(c)).unwrap_or(word.len()));
        operator = if sign.is_empty() { operator } else { sign };
        if !number.is_empty() {
            let sign = if operator.is_empty() && !number.contains(['*', 'x', 'X']) { "=" } else { operator };
            bounds.push(format!("{sign}{}", number.trim_start_matches('v')));
            operator = "";
        }
    }
    VersionReq::parse(&bounds.join(",")).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_come_before_ranges() {
        let names = [
            "HEAD",
            "refs/heads/main",
            "refs/tags/v1.0.0",
            "refs/tags/v1.2.0",
            "refs/tags/v1.2.0^{}",
            "refs/tags/1.10.1",
            "refs/tags/v2.0.0-rc.1",
            "refs/heads/1.x",
        ];
        let refs = Refs::parse(
            &names.iter().enumerate().map(|(index, name)| format!("{index:040}\t{name}\n")).collect::<String>(),
        );
        let found = |revision| refs.resolve(revision).map(|commit| commit.parse::<usize>().unwrap());
        assert_eq!(
            ["", "main", "v1.2.0", "1.x", "1.*", ">= v1.0.0 <1.5", "~1.0 || 3.x", "1.0 - 1.2", "1.0.0", ">=2.0.0-0"]
                .map(found),
            [0, 1, 4, 7, 5, 4, 2, 4, 2, 6].map(Some)
        );
        assert_eq!(["gone", "1.1.0", ">2", "--upload-pack=a"].map(found), [None; 4]);
    }
}
