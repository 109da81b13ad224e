//! Fetches what policies ask for from a cluster, and drives an evaluation to its end.
//!
//! What a namespaced policy may ask for is decided before it gets here, in the policy crate.

mod roles;
mod session;
mod sources;

pub use session::{Limits, Session};
pub use sources::Sources;
