//! The marks around a pattern's keys.

/// In the order in which the keys of one map are checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Anchor {
    /// `(key)`: unless this holds, the map is passed over.
    Condition,
    /// `=(key)`: if the key is there, this must hold.
    Equality,
    /// `X(key)`: the key must not be there.
    Negation,
    /// `^(key)`: at least one item of the list must fit.
    Existence,
    /// `<(key)`: unless this holds, the rule is skipped.
    Global,
    /// `+(key)`, which only mutation has.
    Add,
    None,
}

impl Anchor {
    /// The anchor of a key, and the key without it.
    pub(super) fn split(key: &str) -> (Self, &str) {
        let parts =
            key.trim().strip_suffix(')').and_then(|rest| rest.split_once('(')).filter(|(_, name)| !name.is_empty());
        match parts {
            Some(("", name)) => (Self::Condition, name),
            Some(("=", name)) => (Self::Equality, name),
            Some(("X", name)) => (Self::Negation, name),
            Some(("^", name)) => (Self::Existence, name),
            Some(("<", name)) => (Self::Global, name),
            Some(("+", name)) => (Self::Add, name),
            _ => (Self::None, key),
        }
    }

    /// Whether keys with this anchor are checked first, as a group.
    pub(super) fn leads(self) -> bool {
        matches!(self, Self::Condition | Self::Equality | Self::Negation | Self::Existence)
    }
}
