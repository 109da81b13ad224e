//! Rules for Pod controllers, made from the rules for Pods, so that a bad Deployment is refused and not only its Pods.

use fairway_manifest::{Text, Value};

use super::{Setting, lint::MAX_RULE_NAME, rule::kind_of};
use crate::{KindSelector, RuleKind, language::resolve_references};

const ANNOTATION: &str = "pod-policies.kyverno.io/autogen-controllers";
const MAX_CUSTOM_KINDS: usize = 64;

/// Controllers that keep their Pod template in the same place.
struct Family {
    prefix: &'static str,
    kinds: &'static [&'static str],
    template: &'static [&'static str],
}

const FAMILIES: [Family; 2] = [
    Family {
        prefix: "autogen",
        kinds: &[
            "apps/v1/DaemonSet",
            "apps/v1/Deployment",
            "batch/v1/Job",
            "apps/v1/ReplicaSet",
            "v1/ReplicationController",
            "apps/v1/StatefulSet",
        ],
        template: &["spec", "template"],
    },
    Family {
        prefix: "autogen-cronjob",
        kinds: &["batch/v1/CronJob"],
        template: &["spec", "jobTemplate", "spec", "template"],
    },
];

/// The generated rules, each after the position of the rule that it is made from.
pub(super) fn generate(policy: &Value, setting: Setting) -> Vec<(usize, Value)> {
    let rules = policy.at(&["spec", "rules"]).items();
    let mut all = rules.iter().flat_map(|rule| [rule.field("match"), rule.field("exclude")]).flat_map(descriptions);
    // A JSON Patch cannot be pointed at a Pod template, and a controller would generate a second time.
    let cannot_move = |rule: &Value| !rule.field("generate").is_empty() || has_operations(rule.field("mutate"));
    if all.any(is_about_particular_pods) || rules.iter().any(cannot_move) {
        return Vec::new();
    }
    let chosen = policy.meta("annotations").get(ANNOTATION).map_or("all", Value::text);
    let mut generated = Vec::new();
    for (position, rule) in rules.iter().enumerate().filter(|(_, rule)| is_for_pods(rule)) {
        for family in &FAMILIES {
            let kinds = family.chosen_kinds(chosen, setting);
            generated.extend((!kinds.is_empty()).then(|| (position, family.rewrite(rule, &kinds))));
        }
    }
    generated
}

fn has_operations(mutation: &Value) -> bool {
    !mutation.field("patchesJson6902").is_empty() || mutation.field("foreach").items().iter().any(has_operations)
}

/// Every `resources` map in a block, however deep.
fn descriptions(block: &Value) -> Vec<&Value> {
    let nested = ["any", "all"].into_iter().flat_map(|key| block.field(key).items()).flat_map(descriptions);
    nested.chain(block.given("resources")).collect()
}

fn names_pod(description: &Value) -> bool {
    description
        .field("kinds")
        .texts()
        .filter_map(KindSelector::parse)
        .any(|kind| kind.kind == "Pod" && kind.subresource.is_empty())
}

/// A controller does not have the name, labels or annotations of its Pods.
fn is_about_particular_pods(description: &Value) -> bool {
    ["name", "names"].iter().any(|key| !description.field(key).is_empty())
        || ["selector", "labelSelector", "annotations", "annotationSelector"]
            .iter()
            .any(|key| description.given(key).is_some())
        || (names_pod(description) && description.field("kinds").items().len() > 1)
}

fn is_for_pods(rule: &Value) -> bool {
    let (matched, excluded) = (descriptions(rule.field("match")), descriptions(rule.field("exclude")));
    let excludes_kinds = excluded.iter().any(|description| !description.field("kinds").is_empty());
    (rule.given("validate").is_some() || kind_of(rule) == RuleKind::Mutate)
        && !rule.field("name").text().starts_with("autogen-")
        && matched.into_iter().any(names_pod)
        && (!excludes_kinds || excluded.into_iter().any(names_pod))
}

fn bare(kind: &str) -> &str {
    kind.rsplit('/').next().unwrap_or(kind)
}

impl Family {
    /// A controller that the annotation names and Kubernetes does not have is taken to be built like a Deployment.
    /// Files may still use a version that no cluster serves, so on the command line any version counts.
    fn chosen_kinds(&self, annotation: &str, setting: Setting) -> Value {
        let names = || annotation.split(',').map(str::trim);
        let own = self.kinds.iter().filter(|kind| names().any(|name| name == "all" || name == bare(kind)));
        let is_known = |name: &&str| {
            matches!(*name, "" | "all" | "none" | "Pod")
                || FAMILIES.iter().flat_map(|family| family.kinds).any(|kind| bare(kind) == *name)
        };
        let custom =
            names().filter(|name| !is_known(name) && self.template == ["spec", "template"]).take(MAX_CUSTOM_KINDS);
        Value::array(own.map(|kind| if setting == Setting::Cluster { kind } else { bare(kind) }).chain(custom))
    }

    fn rewrite(&self, original: &Value, kinds: &Value) -> Value {
        let name = format!("{}-{}", self.prefix, original.field("name").text());
        let mut rule = original.map_strings(&|text| self.shift(text));
        rule = rule.with(&["name"], name.get(..name.floor_char_boundary(MAX_RULE_NAME)).into());
        for key in ["match", "exclude"] {
            if let Some(block) = original.given(key) {
                rule = rule.with(&[key], retarget(block, kinds, key == "match"));
            }
        }
        // References are followed before the pattern moves, so that absolute ones still lead where they did.
        let resolved = |key: &str| {
            rule.field("validate").given(key).map(|value| resolve_references(value).unwrap_or_else(|_| value.clone()))
        };
        let wrap = |pattern: &Value| Value::Null.with(self.template, pattern.clone());
        let asserted = |rule: Value, key: &str| match rule.at(&["validate", "assert"]).given(key).map(wrap) {
            Some(wrapped) => rule.with(&["validate", "assert", key], wrapped),
            None => rule,
        };
        match (resolved("pattern"), resolved("anyPattern")) {
            (Some(pattern), _) => rule.with(&["validate", "pattern"], wrap(&pattern)),
            (_, Some(patterns)) => {
                rule.with(&["validate", "anyPattern"], Value::array(patterns.items().iter().map(wrap)))
            }
            _ if kind_of(&rule) == RuleKind::Mutate => rule.with(&["mutate"], self.move_mutation(rule.field("mutate"))),
            _ => ["object", "oldObject"].into_iter().fold(rule, asserted),
        }
    }

    fn move_mutation(&self, mutation: &Value) -> Value {
        match mutation.given("patchStrategicMerge") {
            Some(patch) => {
                let resolved = resolve_references(patch).unwrap_or_else(|_| patch.clone());
                mutation.with(&["patchStrategicMerge"], Value::Null.with(self.template, resolved))
            }
            None => mutation.with(
                &["foreach"],
                Value::array(mutation.field("foreach").items().iter().map(|one| self.move_mutation(one))),
            ),
        }
    }

    /// Points expressions at the Pod template.
    fn shift(&self, text: &Text) -> Text {
        if !text.contains("request.") {
            return text.clone();
        }
        let template = self.template.join(".");
        let places = [("object", "spec"), ("oldObject", "spec"), ("object", "metadata"), ("oldObject", "metadata")];
        let shifted = places.into_iter().fold(text.to_string(), |text, (object, part)| {
            text.replace(&format!("request.{object}.{part}"), &format!("request.{object}.{template}.{part}"))
        });
        shifted.into()
    }
}

/// Puts the controllers in place of Pod. In `match`, alternatives for other kinds go, since no template is in them.
fn retarget(block: &Value, kinds: &Value, drops_others: bool) -> Value {
    let mut out = if names_pod(block.field("resources")) {
        block.with(&["resources", "kinds"], kinds.clone())
    } else {
        block.clone()
    };
    for key in ["any", "all"] {
        let Some(entries) = block.given(key) else { continue };
        let is_for_others = |entry: &Value| {
            let found = descriptions(entry);
            found.iter().any(|description| !description.field("kinds").is_empty()) && !found.into_iter().any(names_pod)
        };
        let kept = entries.items().iter().filter(|entry| !(drops_others && key == "any" && is_for_others(entry)));
        out = out.with(&[key], Value::array(kept.map(|entry| retarget(entry, kinds, drops_others))));
    }
    out
}
