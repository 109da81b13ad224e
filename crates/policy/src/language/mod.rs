//! The body of a rule: variables, context, conditions, patterns and loops. Each file compiles its part and runs it.

mod anchor;
mod conditions;
mod context;
mod leaf;
mod operator;
mod pattern;
mod pattern_check;
mod query;
mod reference;
mod scope;
mod step;
mod template;
mod tree;

pub(crate) use reference::resolve_references;
pub(crate) use scope::{BUILT_IN_VARIABLES, Run, Scope};
pub(crate) use step::Step;
pub(crate) use template::Template;

pub(crate) fn key_without_anchor(key: &str) -> &str {
    anchor::Anchor::split(key).1
}
