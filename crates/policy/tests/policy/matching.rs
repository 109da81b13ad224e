use fairway_policy::{Action, PolicySet};

use crate::{Stub, check, compile, policy, request, yaml};

#[track_caller]
fn hits(filter: &str, fields: &str, expected: bool) {
    check(&format!("{filter}, validate: {{deny: {{}}}}"), fields, if expected { "fail" } else { "none" });
}

#[test]
fn kinds_take_group_version_and_subresource() {
    let scale = "subResource: scale, object: {apiVersion: apps/v1, kind: Deployment}";
    for (kind, fields, expected) in [
        ("v1/Pod", "", true),
        ("v2/Pod", "", false),
        ("'P*'", "", true),
        ("apps/v1/Pod", "", false),
        ("Pod", "subResource: status", false),
        ("Pod", "subResource: ephemeralcontainers", true),
        ("Pod.exec", "subResource: exec", true),
        ("Deployment", scale, false),
        ("Deployment/scale", scale, true),
        ("'*/scale'", scale, true),
        ("apps/v1/Deployment/scale", scale, true),
        ("'apps/*/Deployment'", "object: {apiVersion: apps/v1, kind: Deployment}", true),
    ] {
        hits(&format!("match: {{resources: {{kinds: [{kind}]}}}}"), fields, expected);
    }
}

#[test]
fn every_field_of_an_entry_can_hold_or_not() {
    let labelled = "object: {metadata: {labels: {app: web}, annotations: {a.io/x: 'on'}}}";
    for (holding, failing) in [
        ("resources: {names: ['w*']}", "resources: {names: [db]}"),
        ("resources: {namespaces: ['sh?p']}", "resources: {namespaces: [bank]}"),
        ("resources: {operations: [CREATE]}", "resources: {operations: [DELETE]}"),
        ("resources: {selector: {matchLabels: {'a*': '?*'}}}", "resources: {labelSelector: {matchLabels: {app: db}}}"),
        (
            "resources: {selector: {matchExpressions: [{key: z, operator: NotIn, values: [a]}]}}",
            "resources: {selector: {matchExpressions: [{key: app, operator: DoesNotExist}]}}",
        ),
        ("resources: {annotations: {'a.io/*': 'on'}}", "resources: {annotationSelector: {matchLabels: {app: web}}}"),
        (
            "resources: {namespaceSelector: {matchLabels: {tier: gold}}}",
            "resources: {namespaceSelector: {matchLabels: {tier: tin}}}",
        ),
        ("subjects: [{kind: Group, name: dev}]", "subjects: [{kind: ServiceAccount, name: alice, namespace: shop}]"),
        ("users: ['al*']", "users: [dev]"),
        ("roles: ['shop:releaser']", "roles: [releaser]"),
        ("clusterRoles: [view]", "clusterRoles: [edit]"),
    ] {
        hits(&format!("match: {{any: [{{{failing}}}, {{all: [{{{holding}}}]}}]}}"), labelled, true);
        hits(&format!("match: {{all: [{{{holding}}}, {{any: [{{{failing}}}]}}]}}"), labelled, false);
        hits(&format!("exclude: {{{holding}}}"), labelled, false);
        hits(&format!("exclude: {{{failing}}}"), labelled, true);
    }
}

#[test]
fn a_failed_look_up_is_an_error_unless_the_rest_decides() {
    let outcome =
        |filter: &str| Stub::failing().outcome(&policy("", &format!("{filter}, validate: {{deny: {{}}}}")), "");
    for filter in [
        "match: {resources: {namespaceSelector: {matchLabels: {a: b}}}}",
        "match: {clusterRoles: [a]}",
        "exclude: {roles: [a]}",
    ] {
        assert_eq!(outcome(filter), "error: failed to match the rule: it is down");
    }
    assert_eq!(outcome("exclude: {any: [{roles: [a]}, {users: [alice]}]}"), "none");
}

#[test]
fn rules_for_pods_reach_their_controllers() {
    let rule =
        "validate: {message: '{{ request.object.spec.host }}', pattern: {spec: {host: '$(/spec/ok)', =(ok): a}}}";
    let deployment = "object: {apiVersion: apps/v1, kind: Deployment, spec: {template: {spec: {host: b}}}}";
    check(rule, deployment, "fail: validation error: b. rule autogen-r failed at path /spec/template/spec/host/");
    check(
        rule,
        "object: {apiVersion: batch/v1, kind: CronJob, spec: {jobTemplate: {spec: {template: {spec: {host: a}}}}}}",
        "pass",
    );
    check(&format!("{rule}, exclude: {{resources: {{names: [x]}}}}"), deployment, "none");
    let only_jobs =
        policy("", rule).merged(&yaml("metadata: {annotations: {pod-policies.kyverno.io/autogen-controllers: Job}}"));
    assert_eq!(Stub::failing().outcome(&only_jobs, deployment), "none");
    let rollouts = only_jobs.map_strings(&|text| text.replace("Job", "Job,Rollout").into());
    assert!(Stub::failing().outcome(&rollouts, &deployment.replace("Deployment", "Rollout")).starts_with("fail"));
}

#[test]
fn overrides_choose_the_action() {
    let action = |world: Stub, spec: &str, validate: &str| {
        world.findings(&policy(spec, &format!("validate: {{deny: {{}}, {validate}}}")), &request(""))[0].action
    };
    let by_spec =
        "validationFailureAction: enforce, validationFailureActionOverrides: [{action: audit, namespaces: ['s*']}]";
    assert_eq!(action(Stub::failing(), "", "failureAction: null"), Action::Audit);
    assert_eq!(action(Stub::failing(), by_spec, "failureAction: null"), Action::Audit);
    assert_eq!(action(Stub::failing(), by_spec, ""), Action::Enforce);
    let by_label = "failureActionOverrides: [{action: Audit, namespaceSelector: {matchLabels: {tier: gold}}}]";
    assert_eq!(action(Stub::answering("tier: gold"), "", by_label), Action::Audit);
    assert_eq!(action(Stub::failing(), "", by_label), Action::Enforce);
}

#[test]
fn the_index_offers_each_policy_that_can_match_once() {
    let for_kinds = |name: &str, kinds: &str| {
        let policy = policy("", &format!("match: {{resources: {{kinds: {kinds}}}}}, validate: {{deny: {{}}}}"));
        compile(&policy.with(&["metadata", "name"], name.into())).policy.into()
    };
    let set = PolicySet::new(vec![
        for_kinds("both", "[Pod, '*']"),
        for_kinds("other", "[Secret]"),
        for_kinds("pods", "[Pod]"),
    ]);
    assert_eq!(set.candidates(&request("")).map(|policy| policy.name.as_str()).collect::<Vec<_>>(), ["both", "pods"]);
}
