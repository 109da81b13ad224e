//! A directory of plain YAML and JSON.

use fairway_manifest::{Document, Text, Value, glob, text};

use crate::{Error, repository::Tree};

const MAX_BYTES: usize = 32 << 20;
const SYMLINK: &str = "120000";
pub(crate) const SUBMODULE: &str = "160000";
const SKIP_MARK: &str = "+argocd:skip-file-rendering";
const OTHER_TOOLS: [(&str, &str); 5] = [
    ("Chart.yaml", "Helm"),
    ("kustomization.yaml", "Kustomize"),
    ("kustomization.yml", "Kustomize"),
    ("Kustomization", "Kustomize"),
    (".argocd-source.yaml", "overriding the source"),
];

pub struct Rendered {
    pub manifests: Vec<Manifest>,
    /// Each path that was read, and what Git was asked for to read it. This is the key of the result.
    pub(crate) files: Vec<(Text, Text)>,
}

pub struct Manifest {
    pub object: Value,
    /// `path:line`.
    pub origin: Text,
}

impl Manifest {
    /// The path and the line.
    pub fn place(&self) -> (&str, u32) {
        self.origin.rsplit_once(':').map_or(("", 0), |(path, line)| (path, line.parse().unwrap_or(0)))
    }
}

/// A source's path from the root, with a slash at its end unless it is the root.
pub(crate) fn prefix(path: &str) -> Result<Text, Error> {
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." {
            parts.push(part);
        } else if parts.pop().is_none() {
            return Err(Error(format!("the path `{path}` leads out of the repository")));
        }
    }
    Ok(parts.iter().flat_map(|part| [part, "/"]).collect())
}

pub(crate) fn select(tree: &Tree, source: &Value, commit: &str) -> Result<Vec<(Text, Text)>, Error> {
    let (path, options) = (source.field("path").text(), source.field("directory"));
    let prefix = prefix(path)?;
    let inside = || {
        tree.range(prefix.clone()..).map_while(|(full, file)| Some((full, full.strip_prefix(prefix.as_str())?, file)))
    };
    if inside().next().is_none() && !prefix.is_empty() {
        return Err(Error(format!("{path}: app path does not exist")));
    }
    if let Some((name, tool)) = OTHER_TOOLS
        .into_iter()
        .find(|(name, _)| tree.contains_key(&text!("{prefix}{name}")) && (options.is_null() || name.starts_with('.')))
    {
        return Err(Error(format!("{prefix}{name}: {tool} is not supported by Fairway yet")));
    }
    let is_matched = |key: &str, name: &str| {
        Some(options.field(key).text())
            .filter(|pattern| !pattern.is_empty())
            .map(|pattern| glob::matches(pattern, name, None))
    };
    let (mut files, mut bytes, recurses) = (Vec::new(), 0, options.field("recurse").is_true());
    for (full, name, file) in
        inside().filter(|(_, name, _)| (recurses || !name.contains('/')) && is_matched("exclude", name) != Some(true))
    {
        let extension = name
            .rsplit_once('.')
            .map(|(_, extension)| extension)
            .filter(|_| is_matched("include", name) != Some(false));
        // Leaving either out would make its objects look removed.
        if (file.mode == SUBMODULE && recurses) || extension == Some("jsonnet") {
            return Err(Error(format!("{full}: submodules and Jsonnet are not supported by Fairway yet")));
        } else if matches!(extension, Some("yaml" | "yml" | "json")) {
            bytes += file.size;
            let is_followed = file.mode == SYMLINK && !full.contains('\n');
            files.push((full.clone(), if is_followed { text!("{commit}:{full}") } else { file.blob.clone() }));
        }
    }
    if bytes > MAX_BYTES {
        Err(Error(format!("the manifests in `{path}` are larger than {} MiB", MAX_BYTES >> 20)))
    } else {
        Ok(files)
    }
}

/// `contents` has each file in turn, or `None` for a link that leads nowhere in the repository.
pub(crate) fn parse<'a>(
    files: Vec<(Text, Text)>,
    mut contents: impl Iterator<Item = Option<&'a [u8]>>,
) -> Result<Rendered, Error> {
    let mut manifests = Vec::new();
    for (path, _) in &files {
        let content = contents
            .next()
            .flatten()
            .ok_or_else(|| Error(format!("{path} is a link that leads to no file in the repository")))?;
        let located = |error: fairway_manifest::ReadError| Error(format!("{path}:{}: {}", error.line, error.message));
        let text = fairway_manifest::decode(content).map_err(located)?;
        if text.contains(SKIP_MARK) {
            continue;
        }
        for Document { value, line } in
            fairway_manifest::read(&text).map_err(located)?.into_iter().flat_map(Document::flatten)
        {
            let has = |key: &str| !value.field(key).text().is_empty();
            // Other files often lie among manifests. One that has part of an object's head is a broken manifest.
            if has("kind") && has("apiVersion") && !value.name().is_empty() {
                manifests.push(Manifest { object: value, origin: text!("{path}:{line}") });
            } else if has("apiVersion") || (has("kind") && value.get("metadata").is_some()) {
                return Err(Error(format!("{path}:{line}: an object needs `apiVersion`, `kind` and `metadata.name`")));
            }
        }
    }
    Ok(Rendered { manifests, files })
}

/// Splits the output of `cat-file --batch`, which follows a link only within the repository.
pub(crate) fn blobs(batch: &[u8]) -> impl Iterator<Item = Option<&[u8]>> {
    std::iter::successors(next_blob(batch), |(_, rest)| next_blob(rest)).map(|(content, _)| Some(content))
}

fn next_blob(batch: &[u8]) -> Option<(&[u8], &[u8])> {
    let (header, rest) = batch.split_at(batch.iter().position(|byte| *byte == b'\n')? + 1);
    let (id, size) = str::from_utf8(header).ok()?.trim_end().split_once(" blob ")?;
    let (content, rest) = rest.split_at_checked(size.parse().ok().filter(|_| crate::revision::is_commit(id))?)?;
    Some((content, rest.get(1..)?))
}
