//! The body of a rule: variables, context, conditions, patterns, patches and loops. Each file compiles its part and runs it.

mod anchor;
mod anchored_patch;
mod assertion;
mod body;
mod check;
mod conditions;
mod context;
mod gate;
mod generation;
mod leaf;
mod mutation;
mod operator;
mod patch_text;
mod pattern;
mod pattern_check;
mod query;
mod reference;
mod scope;
mod targets;
mod template;
mod tree;

pub(crate) use body::Body;
pub(crate) use conditions::Conditions;
pub use generation::GENERATED;
pub(crate) use reference::resolve_references;
pub(crate) use scope::{BUILT_IN_VARIABLES, Run, Scope};
pub(crate) use template::Template;

pub(crate) fn key_without_anchor(key: &str) -> &str {
    anchor::Anchor::split(key).1
}
pub(crate) use query::Use;
