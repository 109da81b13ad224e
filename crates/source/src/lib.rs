//! From a Git repository and a revision to manifests with their origins.
//!
//! It runs `git` on bare repositories and checks nothing out, so no file of a repository is ever on a path.

mod directory;
mod folder;
mod git;
mod github;
mod repository;
mod revision;

pub use directory::{Manifest, Rendered};
pub use folder::render_folder;
pub use git::Access;
pub use repository::{Repositories, Repository};
pub use revision::is_commit;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self(format!("cannot run git: {error}"))
    }
}
