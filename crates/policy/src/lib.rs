//! Kyverno's `ClusterPolicy` and `Policy`: checked and compiled once, then evaluated for each request.
//!
//! This crate knows no network, clock or disk. [`Policy::evaluate`] returns findings, or else what it needs; the
//! caller fetches that into its [`World`] and asks again.

mod api_path;
mod cleanup;
mod compile;
mod evaluate;
mod exception;
mod explain;
mod global;
mod language;
mod matching;
mod pod_security;
mod policy;
mod report;
mod request;
mod selection;
mod set;
mod settings;
mod verdict;
mod world;

pub use api_path::{Address, ApiPath};
pub use cleanup::{Schedule, TTL_LABEL, expiry, is_cleanup_policy};
pub use compile::{Compiled, Duty, Permission, Problem, Setting, Severity, compile, crds, is_policy, unknown};
pub use evaluate::{Evaluation, FULL_STEPS, Phase, STACK_BYTES, Unfinished};
pub use exception::{Exception, is_exception};
pub use explain::{Clause, Explanation, Mark};
pub use global::{Global, GlobalOrigin};
pub use language::GENERATED;
pub use matching::{KindSelector, Target, selects};
pub use policy::{Action, FailurePolicy, Policy, Rule, RuleKind};
pub use report::{FROM_ADMISSION, FROM_SCAN, RESULTS};
pub use request::{Operation, Operations, Request, groups_of};
pub use selection::Selection;
pub use set::PolicySet;
pub use settings::Settings;
pub use verdict::{Effect, Finding, Status, TargetPatch};
pub use world::{Answer, Method, Need, Requester, ServiceCall, World};
