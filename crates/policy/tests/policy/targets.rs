use fairway_policy::Effect;

use crate::{Stub, policy, request, sound, summary};

const STORED: &str = "[
    {apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: web, uid: u1, labels: {tier: gold}}, data: {was: one}},
    {apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: db, uid: u2}, data: {was: two}},
    {apiVersion: v1, kind: ConfigMap, metadata: {namespace: bank, name: web, uid: u3}}]";

/// The outcome, and `namespace/name=value` for each target that got a field `new`.
#[track_caller]
fn run(target: &str, value: &str) -> (String, String) {
    let rule = format!(
        "mutate: {{targets: [{{apiVersion: v1, kind: ConfigMap, {target}}}], patchStrategicMerge: {{data: {value}}}}}"
    );
    let findings = Stub::answering(STORED).evaluate(&sound(&policy("", &rule)), &request(""));
    let Effect::Targets(patches) = &findings[0].effect else { panic!("{}", summary(&findings)) };
    let lines: Vec<String> = (patches.iter().map(|patch| &patch.after))
        .map(|one| format!("{}/{}={}", one.namespace(), one.name(), one.at(&["data", "new"]).text()))
        .collect();
    (summary(&findings), lines.join(" "))
}

#[test]
fn targets_are_chosen_by_each_of_their_fields() {
    for (target, expected) in [
        ("", "shop/web=x shop/db=x bank/web=x"),
        ("namespace: '{{ request.namespace }}', name: '{{ request.object.metadata.name }}'", "shop/web=x"),
        ("name: 'w*'", "shop/web=x bank/web=x"),
        ("namespace: 'b?nk'", "bank/web=x"),
        ("uid: u2", "shop/db=x"),
        ("selector: {matchLabels: {tier: gold}}", "shop/web=x"),
        ("selector: {matchExpressions: [{key: tier, operator: DoesNotExist}]}", "shop/db=x bank/web=x"),
        ("preconditions: [{key: '{{ target.metadata.name }}', operator: Equals, value: db}]", "shop/db=x"),
        ("name: 'z*'", ""),
    ] {
        assert_eq!(run(target, "{new: x}").1, expected, "{target}");
    }
}

#[test]
fn a_patch_reads_its_trigger_and_its_target() {
    let target = "namespace: shop, context: [{name: was, variable: {jmesPath: target.data.was}}]";
    let (outcome, changed) = run(target, "{new: '{{ request.object.kind }}-{{ was }}'}");
    assert_eq!(changed, "shop/web=Pod-one shop/db=Pod-two");
    assert!(outcome.starts_with("pass: mutated ConfigMap/web in namespace shop"), "{outcome}");
}

#[test]
fn a_target_that_stays_the_same_is_not_written() {
    assert_eq!(run("uid: u1", "{was: one}"), ("skip: no patches applied".to_owned(), String::new()));
}

#[test]
fn a_target_that_fails_does_not_hold_up_the_others() {
    let (outcome, changed) = run("", "{new: '{{ target.metadata.labels.tier }}'}");
    assert!(outcome.starts_with("error: variable substitution failed"), "{outcome}");
    assert_eq!(changed, "shop/web=gold");
}

#[test]
fn a_failed_look_up_is_not_an_empty_list() {
    let policy = policy("", "mutate: {targets: [{kind: Secret}], patchStrategicMerge: {a: b}}");
    assert_eq!(Stub::failing().outcome(&policy, ""), "error: failed to load the targets: it is down");
}
