//! The controllers that run beside admission. Each works out what should exist from what it watches, writes only
//! differences, and is led through a Lease of its own.

pub mod cleanup;
pub mod generate;
pub mod reports;

mod objects;
mod queue;

use std::time::Duration;

/// How soon something is tried again when another write came first, or a watch has yet to list.
const AFTER_CONFLICT: Duration = Duration::from_millis(200);
const AFTER_FAILURE: Duration = Duration::from_secs(10);
const LOOK_UP_PATIENCE: Duration = Duration::from_secs(30);
