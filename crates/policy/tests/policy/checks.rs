use crate::{Stub, check, policy, request, yaml};

const TWO: &str =
    "object: {spec: {containers: [{name: a, image: 'x:1', ports: [{port: 80}]}, {name: b, image: 'x:latest'}]}}";

#[test]
fn anchors_decide_what_is_checked() {
    for (containers, expected) in [
        (
            "containers: [{image: '!*:latest'}]",
            "fail: validation error: rule r failed at path /spec/containers/1/image/",
        ),
        ("containers: [{(image): '*:latest', name: b}]", "pass"),
        ("containers: [{(image): 'z*', name: c}]", "skip"),
        ("containers: [{=(ports): [{port: 1-99}]}]", "pass"),
        ("containers: [{X(ports): 'null'}]", "fail"),
        ("^(containers): [{name: b}]", "pass"),
        ("^(containers): [{name: c}]", "fail"),
        ("containers: [{<(image): 'z*'}], missing: '*'", "skip"),
        ("containers: [{<(image): 'x*'}], missing: '*'", "fail"),
    ] {
        check(&format!("validate: {{pattern: {{spec: {{{containers}}}}}}}"), TWO, expected);
    }
}

#[test]
fn a_wildcard_key_binds_every_label_that_it_matches() {
    let rule = "validate: {pattern: {metadata: {labels: {'=(team/*)': ok}}}}";
    check(rule, "object: {metadata: {labels: {team/a: ok, team/b: bad, team/c: ok}}}", "fail");
    check(rule, "object: {metadata: {labels: {team/a: ok, other: bad}}}", "pass");
}

#[test]
fn any_pattern_names_each_alternative() {
    check("validate: {anyPattern: [{a: 1}, {kind: Pod}]}", "", "pass: validation rule 'r' anyPattern[1] passed.");
    check(
        "validate: {message: m, anyPattern: [{a: 1}, {b: 1}]}",
        "",
        "fail: validation error: m. rule r[0] failed at path /a/ rule r[1] failed at path /b/",
    );
}

#[test]
fn loops_nest_and_point_at_the_element() {
    let inner =
        "{list: element.ports, deny: {conditions: [{key: '{{ element1.port }}', operator: LessThan, value: 1024}]}}";
    let rule = format!(
        "validate: {{message: '{{{{ element0.name }}}}', foreach: [{{list: request.object.spec.containers, foreach: [{inner}]}}]}}"
    );
    check(&rule, TWO, "fail: validation failure: validation failure: a");
    let findings = Stub::failing().findings(&policy("", &rule), &request(TWO));
    assert_eq!(findings[0].path.to_string(), "spec.containers[0].ports[0].port");
    check(&rule, "", "none");
}

#[test]
fn a_failed_look_up_in_a_loop_is_not_a_skipped_element() {
    let each = "{list: request.object.spec.containers, preconditions: [{key: '{{ c.data.a }}', operator: Equals, value: b}], deny: {}}";
    let rule = format!("context: [{{name: c, configMap: {{name: c}}}}], validate: {{foreach: [{each}]}}");
    assert!(Stub::failing().outcome(&policy("", &rule), TWO).ends_with("it is down"));
}

#[test]
fn an_existing_violation_may_stay_but_not_begin() {
    let update = |old: &str| format!("operation: UPDATE, object: {{a: 9}}, oldObject: {{kind: Pod, a: {old}}}");
    check("validate: {pattern: {a: '<5'}}", &update("8"), "skip");
    check("validate: {pattern: {a: '<5'}}", &update("4"), "fail");
    check("validate: {pattern: {a: '<5'}, allowExistingViolations: false}", &update("8"), "fail");
}

#[test]
fn apply_rules_one_stops_at_the_first_decision() {
    let rule = |name: &str, key: i32| {
        format!(
            "{{name: {name}, match: {{resources: {{kinds: [Pod]}}}}, preconditions: [{{key: {key}, operator: Equals, value: 1}}], validate: {{deny: {{}}}}}}"
        )
    };
    let policy = policy("applyRules: One", "")
        .with(&["spec", "rules"], yaml(&format!("[{}, {}, {}]", rule("a", 0), rule("b", 1), rule("c", 1))));
    assert_eq!(
        Stub::failing().outcome(&policy, ""),
        "skip: preconditions not met\nfail: validation error: rule b failed"
    );
}

#[test]
fn a_quantity_is_ordered_against_a_plain_number() {
    check("validate: {deny: {conditions: [{key: 2500m, operator: GreaterThan, value: 2}]}}", "", "fail");
    check("validate: {deny: {conditions: [{key: 500m, operator: GreaterThan, value: '2'}]}}", "", "pass");
    check("validate: {deny: {conditions: [{key: 2Gi, operator: GreaterThan, value: 1000}]}}", "", "fail");
}

#[test]
fn a_stored_rule_that_cannot_run_gives_an_error_for_what_it_matches() {
    let broken =
        policy("", "validate: {cel: {expressions: [a]}}, exclude: {resources: {namespaces: [shop], selectr: {}}}");
    assert!(Stub::failing().outcome(&broken, "").starts_with("error: the rule cannot be run"));
    assert_eq!(Stub::failing().outcome(&broken, "object: {kind: Secret}"), "none");
}

#[test]
fn a_rule_against_a_subresource_has_no_existing_violations() {
    let debug = "operation: UPDATE, subResource: ephemeralcontainers, oldObject: {apiVersion: v1, kind: Pod}";
    check("match: {resources: {kinds: [Pod/ephemeralcontainers]}}, validate: {deny: {}}", debug, "fail");
}

#[test]
fn a_wildcard_matches_text_that_looks_like_a_number() {
    check("validate: {deny: {conditions: [{key: '3', operator: NotEquals, value: '?*'}]}}", "", "pass");
}
