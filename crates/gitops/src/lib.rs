//! The decisions of delivery: what a project allows, whose an object is, how it differs, and when to sync.
//!
//! This crate knows no network or disk, and a clock only for Lua.

pub mod autosync;
pub mod health;
pub mod hooks;
pub mod plan;
pub mod secrets;
pub mod sources;
pub mod unbuilt;
pub mod url;

mod object;
mod project;
mod setup;
mod stored;

use fairway_manifest::Value;
pub use object::{Difference, Id, Tracker, applied_form, has_option, may_remove, was_last_applied};
pub use project::{Destination, Project, in_list};
pub use setup::Setup;
pub use stored::{IN_CLUSTER, SECRET_TYPE, Stored};

pub const RESOURCES_FINALIZER: &str = "resources-finalizer.argocd.argoproj.io";
pub const REFRESH_ANNOTATION: &str = "argocd.argoproj.io/refresh";

/// A reason why an Application cannot go on, as its status tells it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    pub kind: &'static str,
    pub message: String,
}

impl Condition {
    pub fn new(kind: &'static str, message: impl ToString) -> Self {
        Self { kind, message: url::without_credentials(&message.to_string()).into_owned() }
    }

    pub fn invalid_spec(message: impl ToString) -> Self {
        Self::new("InvalidSpecError", message)
    }

    pub fn comparison(message: impl ToString) -> Self {
        Self::new("ComparisonError", message)
    }
}

/// The name of an Application's project.
pub fn project_name(application: &Value) -> &str {
    Some(application.at(&["spec", "project"]).text()).filter(|name| !name.is_empty()).unwrap_or("default")
}

/// Whether a finalizer asks that an Application's objects go before it, or that a project wait for its Applications.
pub fn is_cascade(finalizer: &str) -> bool {
    matches!(finalizer.strip_prefix(RESOURCES_FINALIZER), Some("" | "/foreground" | "/background"))
}

/// The object with this cascading finalizer, or with none. Other finalizers stay.
pub fn with_cascade(object: &Value, finalizer: Option<&str>) -> Value {
    let finalizers =
        Value::array(object.meta("finalizers").texts().filter(|other| !is_cascade(other)).chain(finalizer));
    if finalizers.is_empty() {
        object.without(&["metadata", "finalizers"])
    } else {
        object.with(&["metadata", "finalizers"], finalizers)
    }
}
