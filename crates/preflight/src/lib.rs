//! Writes, judged as admission will judge them, before any is made. It serves `check`, `explain` and guarded syncs.
//!
//! This crate knows no network, clock or disk. Its caller's [`fairway_policy::World`] answers at once or never.

mod admission;
mod judgement;
mod overlay;
mod rehearsal;
mod routing;

pub use admission::{Admission, Published};
pub use judgement::{Bearing, Judgement, Ruling};
pub use rehearsal::{Rehearsal, Write};
pub use routing::may_be_mutated;
