//! A directory of plain YAML and JSON.

use fairway_manifest::{Text, Value, glob, text};

use crate::{
    Error, Manifest, Snapshot,
    build::{MAX_MANIFEST_BYTES, Reader, located},
    snapshot::{Node, prefix},
};

const SKIP_MARK: &str = "+argocd:skip-file-rendering";

pub(crate) async fn render(reader: &mut Reader<'_>) -> Result<Vec<Manifest>, Error> {
    let files = reader.manifests()?;
    let (contents, mut manifests) = (reader.contents(reader.position, &files).await?, Vec::new());
    tokio::task::block_in_place(|| {
        for ((path, _), content) in files.iter().zip(contents) {
            let text = fairway_manifest::decode(&content).map_err(|error| located(path, &error))?;
            if !text.contains(SKIP_MARK) {
                manifests.extend(reader.objects(&text, path, |line| text!("{path}:{line}"))?);
            }
        }
        Ok(manifests)
    })
}

pub(crate) fn select(snapshot: &Snapshot, folder: &str, options: &Value) -> Result<Vec<(Text, Node)>, Error> {
    let (all, prefix, recurses) = (snapshot.list(folder, false)?, prefix(folder), options.field("recurse").is_true());
    if !folder.is_empty() && all.iter().all(|(path, _)| path == folder) {
        return Err(Error(format!("{folder}: app path does not exist")));
    }
    let is_matched = |key: &str, name: &str| {
        Some(options.field(key).text())
            .filter(|pattern| !pattern.is_empty())
            .map(|pattern| glob::matches(pattern, name, None))
    };
    let (mut files, mut bytes) = (Vec::new(), 0);
    for (path, node) in all {
        let name = path.strip_prefix(prefix.as_str()).unwrap_or_default();
        if (!recurses && name.contains('/')) || is_matched("exclude", name) == Some(true) {
            continue;
        }
        let extension = name
            .rsplit_once('.')
            .map(|(_, extension)| extension)
            .filter(|_| is_matched("include", name) != Some(false));
        if extension == Some("jsonnet") {
            return Err(Error(format!("{path}: Jsonnet is not supported by Fairway yet")));
        } else if matches!(extension, Some("yaml" | "yml" | "json")) || (node == Node::Submodule && recurses) {
            bytes += if let Node::File { size, .. } = node { size } else { 0 };
            files.push((path, node));
        }
    }
    if bytes > MAX_MANIFEST_BYTES {
        return Err(Error(format!("the manifests in `{folder}` are larger than {} MiB", MAX_MANIFEST_BYTES >> 20)));
    }
    Ok(files)
}
