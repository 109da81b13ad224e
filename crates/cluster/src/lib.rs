//! A Kubernetes API server: requests, discovery, watches, Leases and Events. This crate knows nothing of policies.

mod client;
mod discovery;
mod events;
mod lease;
mod mirror;

pub use client::{Cluster, Error, Form, Method};
pub use discovery::{Discovery, Resource};
pub use events::{Event, Events};
pub use lease::Lease;
pub use mirror::{Key, Mirror, Watched, version_of};

/// The present time, as Kubernetes writes it.
pub fn now() -> fairway_manifest::Value {
    format!("{:.0}", jiff::Timestamp::now()).into()
}
