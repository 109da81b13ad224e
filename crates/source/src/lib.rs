//! From an Application's sources to manifests with their origins.
//!
//! Git runs on bare repositories. Helm and Kustomize get a copy of just the files that they need, with no links in it.

mod build;
mod charts;
mod directory;
mod git;
mod github;
mod helm;
mod job;
mod kustomize;
mod process;
mod repository;
mod revision;
mod snapshot;

pub use build::{Build, Capabilities, Manifest, Rendered, Tool};
pub use git::Access;
pub use repository::{Hold, Repositories, Repository};
pub use revision::is_commit;
pub use snapshot::Snapshot;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self(format!("cannot use a temporary folder: {error}"))
    }
}
