//! Delivers Applications: compares Git with a cluster, and syncs. The API shares its view of both.

mod admission;
mod comparison;
mod connect;
mod controller;
mod deletion;
mod descendants;
mod destination;
mod events;
mod guard;
mod hooks;
mod inspection;
mod metrics;
mod operation;
mod plan;
mod rendering;
mod settings;
mod sharing;
mod skip;
mod stage;
mod status;
mod survey;
mod sync;
mod worker;
mod workspace;
mod writes;

pub use comparison::{Comparison, Item, Memory, State};
pub use controller::run;
pub use inspection::Shown;
pub use skip::asks_to_skip;
pub use workspace::{Options, Workspace};

/// The path of the Applications in a namespace.
pub fn applications_path(namespace: &str) -> String {
    format!("/apis/argoproj.io/v1alpha1/namespaces/{namespace}/applications")
}

pub fn projects_path(namespace: &str) -> String {
    format!("/apis/argoproj.io/v1alpha1/namespaces/{namespace}/appprojects")
}

/// Whether an operation in this state has yet to end.
pub fn is_running(state: &fairway_manifest::Value) -> bool {
    matches!(state.field("phase").text(), "Running" | "Terminating")
}
