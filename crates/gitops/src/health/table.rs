//! Finds a kind's rules in `kinds.txt`.

use std::sync::LazyLock;

use fairway_manifest::{Value, wildcard};

use super::{Health, Status, group_kind, rules::Rule};

struct Entry {
    kinds: Vec<String>,
    rules: Vec<Rule>,
}

static TABLE: LazyLock<Vec<Entry>> = LazyLock::new(|| parse(include_str!("kinds.txt")).unwrap_or_default());

pub fn assess(object: &Value) -> Option<Health> {
    let name = group_kind(object);
    let entry = TABLE.iter().find(|entry| entry.kinds.iter().any(|kind| wildcard::matches(kind, &name)))?;
    entry.rules.iter().find_map(|rule| rule.apply(object)).or_else(|| {
        let ready =
            object.at(&["status", "conditions"]).items().iter().find(|found| found.field("type").text() == "Ready");
        let said = ready.and_then(|ready| ready.field("message").as_str()).filter(|text| !text.is_empty());
        Some(Health(
            Status::Progressing,
            said.map_or_else(|| format!("Waiting for the {}", object.kind()), str::to_owned),
        ))
    })
}

/// The error is the line at fault.
fn parse(text: &'static str) -> Result<Vec<Entry>, &'static str> {
    let blocks = text.split("\n\n").map(|block| {
        let mut entry = Entry { kinds: Vec::new(), rules: Vec::new() };
        for line in block.lines().filter(|line| !line.starts_with('#')) {
            if line.starts_with(' ') {
                entry.rules.push(Rule::parse(line).ok_or(line)?);
            } else {
                let (group, kinds) = line.split_once(": ").ok_or(line)?;
                entry.kinds.extend(kinds.split(' ').map(|kind| format!("{group}/{kind}")));
            }
        }
        Ok(entry)
    });
    blocks.collect()
}

#[test]
fn the_table_parses() {
    assert_eq!(parse(include_str!("kinds.txt")).err(), None);
}
