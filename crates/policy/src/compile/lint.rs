//! Checks of a policy that go beyond its shape: what contradicts itself, and what is surely not meant.

use std::collections::HashSet;

use fairway_manifest::{Path, Value, wildcard};

use super::{Compiler, Setting, Source, rule::kind_of};
use crate::{KindSelector, RuleKind, Schedule, Target, matching::Reach};

pub(super) const MAX_RULE_NAME: usize = 63;
/// The kinds of the objects that subresources carry.
const SUBRESOURCE_KINDS: [&str; 5] =
    ["Eviction", "PodAttachOptions", "PodExecOptions", "PodPortForwardOptions", "Scale"];
/// The search for dead entries is quadratic, so it is left out for a rule larger than anyone writes by hand.
const MAX_COMPARISONS: usize = 10_000;

pub(super) fn policy(root: &Source<'_>, compiler: &mut Compiler) {
    let spec = root.field("spec");
    if root.value.name().is_empty() && root.value.meta("generateName").is_empty() {
        compiler.error(&root.field("metadata").field("name"), "the policy needs a name");
    }
    if spec.value.field("admission").as_bool() == Some(false) && !compiler.runs_in_background {
        compiler.error(&spec, "with `admission` and `background` both false, the policy would never run");
    }
    let only_validates = spec.value.field("rules").items().iter().all(|rule| kind_of(rule) == RuleKind::Validate);
    if spec.value.field("admission").as_bool() == Some(false) && !only_validates {
        compiler.error(&spec.field("admission"), "only a policy of validate rules can do without admission");
    }
    if let Some(conditions) =
        spec.field("webhookConfiguration").given("matchConditions").filter(|_| compiler.setting == Setting::CommandLine)
    {
        compiler.error(&conditions, "`matchConditions` is not supported by Fairway on the command line yet");
    }
    if let Some(Err(message)) = spec.value.field("schedule").as_str().map(Schedule::parse) {
        compiler.error(&spec.field("schedule"), message);
    }
    for timeout in [spec.field("webhookTimeoutSeconds"), spec.field("webhookConfiguration").field("timeoutSeconds")] {
        if timeout.value.as_i64().is_some_and(|seconds| !(1..=30).contains(&seconds)) {
            compiler.error(&timeout, "the timeout must be from 1 to 30 seconds");
        }
    }
    overrides(&spec.field("validationFailureActionOverrides"), compiler);
    let mut names = HashSet::new();
    for rule in spec.field("rules").items() {
        let name = rule.field("name");
        if name.value.text().len() > MAX_RULE_NAME {
            compiler.error(&name, format!("the name is longer than {MAX_RULE_NAME} characters"));
        } else if !names.insert(name.value.text()) {
            compiler.error(&name, format!("another rule is named `{}` too", name.value.text()));
        }
        overrides(&rule.field("validate").field("failureActionOverrides"), compiler);
        for block in [rule.field("match"), rule.field("exclude")] {
            if block.value.any_string(&|text| text.contains("{{")) {
                compiler.error(&block, "variables cannot be used here: use `preconditions`");
            }
        }
    }
}

fn overrides(source: &Source<'_>, compiler: &mut Compiler) {
    let namespaces = |action: &str| -> HashSet<&str> {
        let entries = source.value.items().iter().filter(|entry| entry.given("namespaceSelector").is_none());
        let entries = entries.filter(|entry| entry.field("action").text().eq_ignore_ascii_case(action));
        entries.flat_map(|entry| entry.field("namespaces").texts()).collect()
    };
    if let Some(both) = namespaces("audit").intersection(&namespaces("enforce")).min() {
        compiler.error(source, format!("the namespace `{both}` is listed under both Audit and Enforce"));
    }
}

pub(super) fn rule(source: &Source<'_>, targets: &[Target], compiler: &mut Compiler) {
    let is_subresource =
        |kind: &KindSelector| !kind.subresource.is_empty() || SUBRESOURCE_KINDS.contains(&kind.kind.as_str());
    let scanned = targets.iter().find(|target| is_subresource(&target.kind));
    if let Some(target) = scanned.filter(|_| compiler.runs_in_background && source.given("validate").is_some()) {
        let message =
            format!("background scan enabled with subresource {}: set `spec.background` to false", target.kind);
        compiler.error_in_cluster(&source.field("match"), message);
    }
    let covers =
        |subresource: &str| targets.iter().any(|target| wildcard::matches(&target.kind.subresource, subresource));
    let validate = source.field("validate");
    let reads = |parent: &[&str], field: &str| {
        let path = parent.iter().chain([&field]).fold("request.object".to_owned(), |path, key| path + "." + key);
        validate.value.any_string(&|text| text.contains(&path)) || has_field(validate.value, parent, field)
    };
    if reads(&["spec"], "replicas") && !covers("scale") {
        compiler.warn(&validate, "You are matching on replicas but not including the scale subresource in the policy.");
    }
    if reads(&[], "status") && !covers("status") {
        compiler.warn(&validate, "You are matching on status but not including the status subresource in the policy.");
    }
}

/// Whether a pattern of the rule has this field.
fn has_field(validate: &Value, parent: &[&str], field: &str) -> bool {
    fn child<'a>(pattern: &'a Value, key: &str) -> Option<&'a Value> {
        pattern
            .entries()
            .iter()
            .find(|entry| crate::language::key_without_anchor(&entry.key) == key)
            .map(|entry| &entry.value)
    }
    let mut patterns = validate.field("anyPattern").items().iter().chain([validate.field("pattern")]);
    patterns
        .any(|pattern| parent.iter().chain([&field]).try_fold(pattern, |pattern, key| child(pattern, key)).is_some())
}

/// Warns of entries that can never apply. Each comes with what it alone could reach.
pub(super) fn dead_entries(
    reach: &Reach,
    matches: Vec<(Path, Reach)>,
    excludes: Vec<(Path, Reach)>,
    compiler: &mut Compiler,
) {
    if (matches.len() + excludes.len()) * reach.len() > MAX_COMPARISONS {
        return;
    }
    for (entries, rest) in [(matches, "the rest of `match` allows"), (excludes, "the rule matches")] {
        for (path, own) in entries {
            let reason = match reach.conflict(&own) {
                _ if own.is_empty() => "its parts have no kind, namespace and operation in common".to_owned(),
                Some(what) if !reach.is_empty() => format!("none of its {what} is among those that {rest}"),
                _ => continue,
            };
            compiler.warn_at(path, format!("this entry can never apply: {reason}"));
        }
    }
}
