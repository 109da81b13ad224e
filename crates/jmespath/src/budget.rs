//! The limit on the work and memory of one evaluation.

use std::cell::Cell;

use fairway_manifest::{MAX_DEPTH, Value, wildcard};

use crate::Error;

/// How many bytes of text cost as much as one step.
const BYTES_PER_STEP: usize = 16;

/// Steps that may still be taken. Building or reading a value costs steps in proportion to its size.
#[derive(Debug)]
pub struct Budget(Cell<usize>);

impl Budget {
    pub fn new(steps: usize) -> Self {
        Self(Cell::new(steps))
    }

    pub fn left(&self) -> usize {
        self.0.get()
    }

    pub fn spend(&self, steps: usize) -> Result<(), Error> {
        let left = self.0.get().checked_sub(steps);
        self.0.set(left.unwrap_or(0));
        left.map(drop).ok_or(Error::Exhausted)
    }

    pub fn spend_bytes(&self, bytes: usize) -> Result<(), Error> {
        self.spend(1 + bytes / BYTES_PER_STEP)
    }

    /// Pays for a whole value. Values share their parts, so without this a short expression could build one that is
    /// too large or too deep to walk.
    pub fn weigh(&self, value: &Value) -> Result<(), Error> {
        self.weigh_at(value, 0)
    }

    /// A wildcard match, paid for.
    pub fn matches(&self, pattern: &str, text: &str) -> Result<bool, Error> {
        self.spend_bytes(wildcard::cost(pattern, text))?;
        Ok(wildcard::matches(pattern, text))
    }

    fn weigh_at(&self, value: &Value, depth: usize) -> Result<(), Error> {
        if depth > MAX_DEPTH + 8 {
            return Err(Error::Exhausted);
        }
        self.spend_bytes(value.text().len())?;
        value.items().iter().try_for_each(|item| self.weigh_at(item, depth + 1))?;
        value.entries().iter().try_for_each(|entry| {
            self.spend(entry.key.len() / BYTES_PER_STEP)?;
            self.weigh_at(&entry.value, depth + 1)
        })
    }
}
