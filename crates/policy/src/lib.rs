//! Kyverno's `ClusterPolicy` and `Policy`: checked and compiled once, then evaluated for each request.
//!
//! This crate knows no network, clock or disk. [`Policy::evaluate`] returns findings, or else what it needs; the
//! caller fetches that into its [`World`] and asks again.

mod api_path;
mod compile;
mod evaluate;
mod language;
mod matching;
mod policy;
mod request;
mod set;
mod verdict;
mod world;

pub use api_path::ApiPath;
pub use compile::{Compiled, Problem, Setting, Severity, compile, crds, is_policy, unknown};
pub use evaluate::{Evaluation, FULL_STEPS, STACK_BYTES, Unfinished};
pub use matching::{KindSelector, Target};
pub use policy::{Action, FailurePolicy, Policy, Rule};
pub use request::{Operation, Operations, Request};
pub use set::PolicySet;
pub use verdict::{Finding, Status};
pub use world::{Answer, Method, Need, Requester, World};
