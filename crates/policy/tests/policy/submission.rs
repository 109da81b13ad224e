use fairway_manifest::Value;
use fairway_policy::Severity;
use proptest::{prelude::*, test_runner::RngSeed};

use crate::{Stub, compile, policy, request, yaml};

#[track_caller]
fn reports(severity: Severity, spec: &str, rule: &str, expected: &str) {
    let problems = compile(&policy(spec, rule)).problems;
    let is_expected =
        matches!(&problems[..], [only] if only.severity == severity && only.to_string().contains(expected));
    assert!(is_expected, "{problems:#?}");
}

#[test]
fn a_mistake_is_refused_once_with_its_path() {
    for (rule, expected) in [
        (
            "match: {any: [{resources: {kinds: [Pod], labelSelectr: {}}}]}, validate: {deny: {}}",
            "spec.rules[0].match.any[0].resources.labelSelectr: unknown field `labelSelectr` (did you mean `labelSelector`?)",
        ),
        ("validate: {patern: {}}", "spec.rules[0].validate.patern: unknown field"),
        (
            "validate: {deny: {conditions: {all: [{key: a, operator: Equalz, value: b}]}}}",
            "conditions.all[0].operator: unknown operator `Equalz` (did you mean",
        ),
        ("validate: {pattern: {a: ['{{ request.a || }}']}}", "validate.pattern.a[0]: invalid expression"),
        (
            "validate: {message: '{{ reqest.name }}', deny: {}}",
            "validate.message: unknown variable `reqest` (did you mean `request`?)",
        ),
        ("validate: {pattern: {a: '{{ element.a }}'}}", "only inside a foreach"),
        ("validate: {pattern: {a: '$(./../b)'}}", "leads to no string or number"),
        ("validate: {pattern: {+(a): b}}", "only a mutate rule"),
        ("validate: {pattern: {}, deny: {}}", "only one of `pattern`, `deny`"),
        ("validate: {foreach: [{deny: {}}]}", "foreach[0]: `list` is missing"),
        ("match: {resources: {kinds: Pod}}, validate: {deny: {}}", "kinds: expected a list, found string"),
        ("match: {}, validate: {deny: {}}", "matches nothing"),
        ("exclude: {resources: {names: ['{{ a }}']}}, validate: {deny: {}}", "variables cannot be used here"),
        ("context: [{name: request, variable: {value: 1}}], validate: {deny: {}}", "built-in variable"),
    ] {
        reports(Severity::Error, "", rule, expected);
    }
}

#[test]
fn what_is_not_built_is_refused_by_name() {
    for (rule, name) in [
        ("validate: null, verifyImages: [{imageReferences: [a]}]", "verifyImages"),
        ("validate: {cel: {expressions: [a]}}", "cel"),
        ("context: [{name: a, imageRegistry: {reference: a}}], validate: {deny: {}}", "imageRegistry"),
    ] {
        reports(Severity::Error, "", rule, &format!("`{name}` is not supported"));
    }
}

#[test]
fn a_mistake_in_a_mutation_is_refused() {
    for (mutate, expected) in [
        ("patchStrategicMerge: {a: b}, patchesJson6902: '[]'", "only one of `patchStrategicMerge`, `patchesJson6902`"),
        ("patchStrategicMerge: [a]", "patchStrategicMerge: expected a map"),
        ("patchStrategicMerge: {a: '{{ target.a }}'}", "unknown variable `target`"),
        ("patchesJson6902: '[{op: add'", "the patch cannot be read"),
        ("patchesJson6902: '[{op: append, path: /a}]'", "each with a `path` and an `op`"),
        ("patchesJson6902: '{op: add, path: /a}'", "expected a list"),
        ("foreach: [{list: request.object.a}]", "foreach[0]: one of `patchStrategicMerge`"),
        ("foreach: [{list: request.object.a, order: Up, patchStrategicMerge: {a: b}}]", "order: `Up` is not one of"),
        ("mutateExistingOnPolicyUpdate: true, patchStrategicMerge: {a: b}", "needs `targets`"),
        ("targets: [{name: a}], patchStrategicMerge: {a: b}", "targets[0]: `kind` is missing"),
        ("targets: [{kind: Pod, name: '{{ target.a }}'}], patchStrategicMerge: {a: b}", "unknown variable `target`"),
    ] {
        reports(Severity::Error, "", &format!("mutate: {{{mutate}}}"), expected);
    }
    let mutate = "mutate: {patchStrategicMerge: {a: b}}";
    reports(Severity::Error, "", &format!("{mutate}, validate: {{deny: {{}}}}"), "only one of `validate`, `mutate`");
    reports(Severity::Error, "admission: false, background: true", mutate, "only a policy of validate rules");
}

#[test]
fn a_mistake_in_a_generation_is_refused() {
    for (generate, expected) in [
        ("kind: Secret, name: a", "`apiVersion` is missing"),
        ("apiVersion: v1, name: a", "`kind` is missing"),
        ("apiVersion: v1, kind: Secret", "`name` is missing"),
        ("apiVersion: v1, kind: Secret, name: a, data: {a: b}, clone: {name: b}", "only one of `data`, `clone`"),
        ("data: {a: b}, foreach: [{list: request.object.a, apiVersion: v1, kind: Secret, name: a}]", "only one of"),
        ("foreach: [{list: request.object.a, apiVersion: v1, kind: Secret}]", "foreach[0]: `name` is missing"),
        ("apiVersion: v1, kind: Secret, name: a, synchronise: true", "did you mean `synchronize`"),
    ] {
        reports(Severity::Error, "", &format!("generate: {{{generate}}}"), expected);
    }
}

#[test]
fn a_mistake_in_a_standard_or_an_assertion_is_refused() {
    for (standard, expected) in [
        ("level: strict", "`strict` is not one of"),
        ("level: baseline, version: '1.30'", "version: `1.30` is not `latest`"),
        ("level: baseline, exclude: [{controlName: Secomp}]", "did you mean `Seccomp`"),
        ("level: baseline, exclude: [{controlName: Volume Types}]", "the baseline level has no such control"),
        ("level: baseline, exclude: [{controlName: Capabilities}]", "exclude.images must be specified"),
        ("level: baseline, exclude: [{controlName: Sysctls, images: [a]}]", "exclude.images must not be specified"),
        ("level: baseline, exclude: [{controlName: Sysctls, values: [a]}]", "restrictedField is required"),
        ("level: baseline, exclude: [{controlName: Sysctls, restrictedField: a}]", "values is required"),
    ] {
        reports(Severity::Error, "", &format!("validate: {{podSecurity: {{{standard}}}}}"), expected);
    }
    reports(Severity::Error, "", "validate: {assert: {object: {(a ||): 1}}}", "invalid expression `a ||`");
}

#[test]
fn a_background_policy_has_no_subresource_and_no_requester_variable() {
    let scale = "match: {resources: {kinds: [Deployment/scale]}}, validate: {deny: {}}";
    reports(Severity::Error, "background: true", scale, "background scan enabled with subresource Deployment/scale");
    reports(
        Severity::Error,
        "background: true",
        "validate: {pattern: {a: '{{ request.userInfo.uid }}'}}",
        "{{request.userInfo.uid}} is not allowed",
    );
}

#[test]
fn what_is_surely_not_meant_draws_a_warning() {
    for (rule, expected) in [
        (
            "match: {resources: {kinds: [Deployment]}}, validate: {pattern: {spec: {replicas: '<5'}}}",
            "matching on replicas but not including the scale subresource",
        ),
        (
            "exclude: {any: [{users: [a]}, {resources: {kinds: [Secret]}}]}, validate: {deny: {}}",
            "exclude.any[1]: this entry can never apply: none of its kinds",
        ),
        (
            "match: {all: [{resources: {kinds: [Pod]}}, {resources: {kinds: [Secret]}}]}, validate: {deny: {}}",
            "match: this entry can never apply",
        ),
        ("validate: {pattern: {a: '{{ request.name }'}}", "never closed"),
    ] {
        reports(Severity::Warning, "", rule, expected);
    }
}

/// `value` with the node that `choices` leads to replaced.
fn damaged(value: &Value, choices: &[prop::sample::Index], junk: &Value) -> Value {
    match (choices.split_first(), value) {
        (Some((choice, rest)), Value::Object(_)) if !value.is_empty() => {
            let entry = choice.get(value.entries());
            value.with(&[&entry.key], damaged(&entry.value, rest, junk))
        }
        (Some((_, rest)), Value::Array(items)) => Value::array(items.iter().map(|item| damaged(item, rest, junk))),
        _ => junk.clone(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_rule_that_is_refused_never_passes_anything(
        choices in prop::collection::vec(any::<prop::sample::Index>(), 1..8),
        junk in "(null|1|\\[\\]|\\[\\[\\]\\]|\\{\\}|\\{a: b\\}|\"(\\{\\{|\\}\\}|\\$\\(|[)'`@é.|&!<*-]|request){0,6}\")",
    ) {
        let whole = policy("", "context: [{name: v, apiCall: {urlPath: /a, jmesPath: a}}], exclude: {any: [{resources: {names: [a]}}]},
            preconditions: {any: [{key: a, operator: AnyIn, value: [a]}]},
            validate: {message: m, foreach: [{list: '[request.object]', anyPattern: [{kind: '{{ v }}'}, {(kind): Pod}]}]}");
        let rules = damaged(whole.at(&["spec", "rules"]), &choices, &yaml(&format!("[{junk}]")).items()[0]);
        let policy = whole.with(&["spec", "rules"], rules);
        let findings = Stub::answering("a: Pod").findings(&policy, &request(""));
        if compile(&policy).problems(Severity::Error).next().is_some() {
            prop_assert!(findings.iter().all(|finding| finding.status == fairway_policy::Status::Error));
        }
    }
}
