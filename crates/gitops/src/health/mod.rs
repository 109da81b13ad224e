//! The health of an object: by a user's script, a table of known kinds, or the standard conditions.

mod builtin;
mod checks;
mod lua;
mod pattern;
mod rules;
mod standard;
mod table;

pub use checks::Checks;
pub(crate) use checks::is_setting;
use fairway_manifest::{Gvk, Text, Value, object, text};

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Healthy,
    Suspended,
    Progressing,
    Missing,
    Degraded,
    Unknown,
}

impl Status {
    fn parse(name: &str) -> Option<Self> {
        Some(match name {
            "Healthy" => Self::Healthy,
            "Suspended" => Self::Suspended,
            "Progressing" => Self::Progressing,
            "Missing" => Self::Missing,
            "Degraded" => Self::Degraded,
            "Unknown" => Self::Unknown,
            _ => return None,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Health(pub Status, pub String);

impl Health {
    pub fn to_fields(&self) -> Value {
        object! { "status": format!("{:?}", self.0), "message": self.1.as_str() }.compact()
    }
}

/// The health without any settings. `None` for a kind that has no notion of health.
pub fn assess(object: &Value) -> Option<Health> {
    deletion(object).or_else(|| builtin::assess(object)).or_else(|| table::assess(object))
}

fn deletion(object: &Value) -> Option<Health> {
    // A hook is held by this finalizer so that its outcome can still be read.
    let is_held = || object.meta("finalizers").texts().any(|name| name == "argocd.argoproj.io/hook-finalizer");
    (!object.meta("deletionTimestamp").is_null() && !is_held())
        .then(|| Health(Status::Progressing, "Pending deletion".to_owned()))
}

/// `GROUP/KIND`, or the kind alone in the core group.
fn group_kind(object: &Value) -> Text {
    let Gvk { group, kind, .. } = Gvk::of(object);
    if group.is_empty() { kind } else { text!("{group}/{kind}") }
}
