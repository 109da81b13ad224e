//! Reads the command line's own files strictly, so that a misspelt field is named and not dropped.

use anyhow::{bail, ensure};
use fairway_manifest::{Path, Value};

use crate::input::Located;

impl Located {
    /// Refuses anything but a map with some of the `known` fields, which are separated by spaces.
    pub(crate) fn expect_fields(&self, known: &str) -> anyhow::Result<()> {
        ensure!(
            self.value.is_null() || self.value.as_object().is_some(),
            "{}: expected a map, found {}",
            self.place,
            self.value.type_name()
        );
        match self.value.entries().iter().find(|entry| !known.split_whitespace().any(|name| name == entry.key)) {
            Some(entry) => bail!(
                "{}: {}",
                self.place_of(&Path::default().key(&entry.key)),
                fairway_policy::unknown("field", &entry.key, known.split_whitespace())
            ),
            None => Ok(()),
        }
    }

    /// Refuses the fields of Kyverno's that are not built.
    pub(crate) fn refuse_fields(&self, unbuilt: &str) -> anyhow::Result<()> {
        let is_used =
            |name: &&str| !self.value.field(name).is_empty() && self.value.field(name).as_bool() != Some(false);
        match unbuilt.split_whitespace().find(is_used) {
            Some(name) => {
                bail!("{}: `{name}` is not supported by Fairway yet", self.place_of(&Path::default().key(name)))
            }
            None => Ok(()),
        }
    }

    pub(crate) fn list(&self, key: &str) -> anyhow::Result<&[Value]> {
        self.typed(key, "array").map(Value::items)
    }

    pub(crate) fn map(&self, key: &str) -> anyhow::Result<&Value> {
        self.typed(key, "object")
    }

    /// The items of a list of maps, each with some of the `known` fields.
    pub(crate) fn records(&self, key: &str, known: &str) -> anyhow::Result<Vec<Located>> {
        self.list(key)?
            .iter()
            .map(|item| self.part(item))
            .map(|item| item.expect_fields(known).map(|()| item))
            .collect()
    }

    fn typed(&self, key: &str, wanted: &str) -> anyhow::Result<&Value> {
        let value = self.value.field(key);
        let found = value.type_name();
        ensure!(
            value.is_null() || found == wanted,
            "{}: `{key}` must be an {wanted}, not {found}",
            self.place_of(&Path::default().key(key))
        );
        Ok(value)
    }
}
