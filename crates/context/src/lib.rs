//! What the components that run policies share: the policies in force, the look-ups that they make, and the loop that
//! drives an evaluation to its end.
//!
//! What a namespaced policy may ask for is decided before it gets here, in the policy crate.

pub mod evidence;
pub mod relay;

mod calls;
mod engine;
mod globals;
mod roles;
mod session;
mod sources;
mod store;
mod tally;
mod violations;

pub use engine::{BACKGROUND_MANAGER, Engine, Options};
pub use roles::roles_by;
pub use session::{Limits, Session};
pub use sources::{Sources, path_of, resources};
pub use store::{Loaded, Stored, watch as watch_policies};
pub use tally::policy_labels;
pub use violations::announce;
