//! A checkout on disk in the place of a repository, with its uncommitted edits.

use std::{fs, io, path::Path};

use fairway_manifest::{Text, Value, text};
use walkdir::WalkDir;

use crate::{
    Error, Rendered, directory,
    repository::{File, Tree},
};

/// Reads what a commit of everything in `root` would hold, and nothing that a link leads to outside it.
pub fn render_folder(root: &Path, source: &Value) -> Result<Rendered, Error> {
    let failure = |error: io::Error| Error(format!("cannot read {}: {error}", root.display()));
    let root = root.canonicalize().map_err(failure)?;
    let inside =
        |path: &str| root.join(path).canonicalize().ok().filter(|real| real.starts_with(&root) && real.is_file());
    let start = root.join(&*directory::prefix(source.field("path").text())?);
    let mut tree = Tree::new();
    // Git does not go through a link to a folder.
    if start.canonicalize().is_ok_and(|real| real == start) {
        for entry in WalkDir::new(&start).min_depth(1).into_iter().filter_entry(|entry| entry.file_name() != ".git") {
            let entry = entry.map_err(|error| failure(error.into()))?;
            let path: Text = text!("{}", entry.path().strip_prefix(&root).unwrap_or(entry.path()).display());
            if !entry.file_type().is_dir() {
                let size = entry.path().metadata().map_or(0, |metadata| metadata.len() as usize);
                tree.insert(path, File { blob: Text::default(), mode: Text::default(), size });
            } else if entry.path().join(".git").exists() {
                tree.insert(path, File { blob: Text::default(), mode: directory::SUBMODULE.into(), size: 0 });
            }
        }
    }
    let files = directory::select(&tree, source, "")?;
    let contents: io::Result<Vec<Option<Vec<u8>>>> =
        files.iter().map(|(path, _)| inside(path).map(fs::read).transpose()).collect();
    directory::parse(files, contents.map_err(failure)?.iter().map(Option::as_deref))
}
