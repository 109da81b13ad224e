//! Which requests a rule applies to: `match` and `exclude`.

mod describe;
mod filter;
mod kind;
mod reach;
mod selector;

pub(crate) use filter::{Filter, Side, Undecided};
pub use kind::KindSelector;
pub(crate) use reach::Reach;
pub use reach::Target;
pub(crate) use selector::Selector;
pub use selector::selects;
