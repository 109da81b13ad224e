//! The files of a commit, a chart or a checkout. A link is followed only while it stays among them.

use std::{collections::BTreeMap, fs, path::Path, sync::Arc};

use fairway_manifest::{Text, text};
use walkdir::WalkDir;

use crate::{Error, Repository, job::Job};

const MAX_LINKS: usize = 16;
const MAX_FILES: usize = 100_000;

#[derive(Clone)]
pub struct Snapshot {
    /// A commit, or the version of a chart.
    pub revision: Text,
    pub(crate) tree: Arc<Tree>,
    pub(crate) store: Store,
}

#[derive(Clone)]
pub(crate) enum Store {
    Git(Arc<Repository>),
    /// A chart's is kept for as long as this is.
    Folder(Arc<Path>, #[expect(dead_code, reason = "it is only held")] Option<Arc<Job>>),
}

/// By path.
pub(crate) type Tree = BTreeMap<Text, Node>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    /// `id` is what the store knows its content by.
    File {
        id: Text,
        size: usize,
    },
    /// In a listing, one that leads to nothing here.
    Link(Text),
    Submodule,
}

/// `path` as seen from `folder`, with no `.` or `..`. `None` if it leads above the root.
pub(crate) fn join(folder: &str, path: &str) -> Option<Text> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')).filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." {
            parts.pop()?;
        } else {
            parts.push(part);
        }
    }
    Some(parts.join("/").into())
}

/// What the paths under a folder begin with.
pub(crate) fn prefix(folder: &str) -> Text {
    if folder.is_empty() { Text::default() } else { text!("{folder}/") }
}

impl Snapshot {
    /// What a commit of everything in `root` would hold.
    pub fn of_folder(root: &Path, revision: &str) -> Result<Self, Error> {
        let failure = |error: &dyn std::fmt::Display| Error(format!("cannot read {}: {error}", root.display()));
        let (mut tree, mut entries) = (
            Tree::new(),
            WalkDir::new(root).min_depth(1).into_iter().filter_entry(|entry| entry.file_name() != ".git"),
        );
        while let Some(entry) = entries.next().transpose().map_err(|error| failure(&error))? {
            let path: Text = text!("{}", entry.path().strip_prefix(root).unwrap_or(entry.path()).display());
            if entry.file_type().is_symlink() {
                tree.insert(
                    path,
                    Node::Link(text!("{}", fs::read_link(entry.path()).map_err(|error| failure(&error))?.display())),
                );
            } else if entry.file_type().is_file() {
                let size = entry.metadata().map_err(|error| failure(&error))?.len() as usize;
                tree.insert(path.clone(), Node::File { id: path, size });
            } else if entry.path().join(".git").exists() {
                entries.skip_current_dir();
                tree.insert(path, Node::Submodule);
            }
        }
        Ok(Self { revision: revision.into(), tree: tree.into(), store: Store::Folder(root.into(), None) })
    }

    /// The path that is left when every link in this one is followed.
    fn real(&self, path: &str) -> Option<Text> {
        let mut path = Text::from(path);
        for _ in 0..MAX_LINKS {
            let ends = path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
            let link = ends.map(|at| path.split_at(at)).find_map(|(start, rest)| match self.tree.get(start)? {
                Node::Link(target) => Some((start, target, rest)),
                _ => None,
            });
            let Some((start, target, rest)) = link else { return Some(path) };
            path = join(&format!("{start}/.."), &format!("{target}{rest}")).filter(|_| !target.starts_with('/'))?;
        }
        None
    }

    pub(crate) fn file(&self, path: &str) -> Option<&Node> {
        self.tree.get(&self.real(path)?).filter(|node| matches!(node, Node::File { .. }))
    }

    /// The file at `path`, or all that is under it. Links to folders are gone through only if it `goes_through_links`.
    pub(crate) fn list(&self, path: &str, goes_through_links: bool) -> Result<Vec<(Text, Node)>, Error> {
        let (mut found, mut waiting, mut visited) = (Vec::new(), vec![(Text::from(path), 0)], 0);
        while let Some((shown, depth)) = waiting.pop() {
            let (before, real) = (found.len() + waiting.len(), self.real(&shown).filter(|_| depth <= MAX_LINKS));
            found.extend(real.as_ref().and_then(|real| self.tree.get(real)).map(|node| (shown.clone(), node.clone())));
            let under = real.filter(|_| depth == 0 || goes_through_links).map(|real| prefix(&real));
            for (rest, node) in under.iter().flat_map(|under| {
                self.tree
                    .range(under.clone()..)
                    .map_while(|(full, node)| Some((full.strip_prefix(under.as_str())?, node)))
            }) {
                let full = text!("{}{rest}", prefix(&shown));
                if matches!(node, Node::Link(_)) {
                    waiting.push((full, depth + 1))
                } else {
                    found.push((full, node.clone()))
                }
                visited += 1;
            }
            if visited > MAX_FILES {
                return Err(Error(format!("`{path}` holds more than {MAX_FILES} files, or its links go round")));
            } else if depth > 0 && found.len() + waiting.len() == before {
                found.push((shown, Node::Link(Text::default())));
            }
        }
        found.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(found)
    }

    /// The content of each file, by its id.
    pub(crate) async fn read(&self, ids: &[&Text]) -> Result<Vec<Vec<u8>>, Error> {
        match &self.store {
            Store::Git(repository) => repository.read(ids).await,
            Store::Folder(root, _) => {
                let read = |id: &&Text| {
                    fs::read(root.join(id.as_str())).map_err(|error| Error(format!("cannot read {id}: {error}")))
                };
                ids.iter().map(read).collect()
            }
        }
    }

    /// The text of a file, if there is one.
    pub async fn text(&self, path: &str) -> Result<Option<String>, Error> {
        let Some(Node::File { id, .. }) = self.file(path) else { return Ok(None) };
        let content = self.read(&[id]).await?.pop().unwrap_or_default();
        let text = fairway_manifest::decode(&content)
            .map_err(|error| Error(format!("{path}:{}: {}", error.line, error.message)))?;
        Ok(Some(text.into_owned()))
    }
}
