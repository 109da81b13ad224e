//! Kubernetes objects as kubectl reads them, and the small languages found inside them.
//!
//! This crate knows no network, clock or disk.

pub mod duration;
pub mod glob;
pub mod image;
pub mod json;
pub mod selector;
pub mod wildcard;
pub mod yaml;

mod documents;
mod path;
mod quantity;
mod resource;
mod scalar;
mod value;

pub use documents::{Document, MAX_FILE_BYTES, Part, ReadError, decode, parts, read};
pub use path::{Path, Step};
pub use quantity::Quantity;
pub use resource::{Gvk, MASK, is_builtin_cluster_scoped};
pub use smol_str::{SmolStr as Text, format_smolstr as text};
pub use value::{Entry, Object, Value};

/// The deepest nesting of lists and maps that any input may have.
pub const MAX_DEPTH: usize = 120;
