//! A Kubernetes API server: requests, discovery and watches. This crate knows nothing of policies.

mod client;
mod discovery;
mod mirror;

pub use client::{Cluster, Error, Form, Method};
pub use discovery::{Discovery, Resource};
pub use mirror::{Key, Mirror, Watched, version_of};
