use std::sync::Arc;

use fairway_manifest::Value;
use fairway_policy::{Exception, Request, Setting, Severity};

use crate::{Stub, policy, request, sound, summary, yaml};

const DENY: &str = "validate: {deny: {}}";
const SKIPPED: &str = "skip: rule is skipped due to policy exceptions ops/e";

/// An exception from rule `r` of policy `p` for Pods, with `spec` merged over that.
fn exception(spec: &str) -> Value {
    let base = "{apiVersion: kyverno.io/v2, kind: PolicyException, metadata: {namespace: ops, name: e},
                 spec: {exceptions: [{policyName: p, ruleNames: [r]}], match: {any: [{resources: {kinds: [Pod]}}]}}}";
    yaml(base).merged(&yaml(&format!("spec: {{{spec}}}")))
}

#[track_caller]
fn check(policy: &Value, spec: &str, request: &Request, expected: &str) {
    let (exception, _) = Exception::compile(&exception(spec), Setting::Cluster);
    let findings = Stub::failing().evaluate(&sound(policy).with_exceptions(vec![Arc::new(exception)]), request);
    assert!(summary(&findings).starts_with(expected), "{spec}\ngave {}", summary(&findings));
}

#[test]
fn an_exception_covers_exactly_what_it_names() {
    let condition =
        |key: &str| format!("conditions: {{all: [{{key: '{{{{ {key} }}}}', operator: Equals, value: web}}]}}");
    for (spec, expected) in [
        ("", SKIPPED),
        ("exceptions: [{policyName: p, ruleNames: [other, '*']}]", SKIPPED),
        ("exceptions: [{policyName: p, ruleNames: [r2, autogen-r]}]", "fail"),
        ("exceptions: [{policyName: '*', ruleNames: [r]}]", "fail"),
        ("exceptions: [{policyName: shop/p, ruleNames: [r]}]", "fail"),
        ("exceptions: [{policyName: p, ruleNames: [other]}, {policyName: q, ruleNames: [r]}]", "fail"),
        ("match: {any: [{resources: {names: ['w*'], namespaces: [shop]}}]}", SKIPPED),
        ("match: {any: [{resources: {names: ['w*'], namespaces: [bank]}}]}", "fail"),
        ("match: {any: [{subjects: [{kind: User, name: alice}]}]}", SKIPPED),
        ("match: {any: [{subjects: [{kind: User, name: bob}]}]}", "fail"),
        ("match: null", "fail"),
        ("match: {any: []}", "fail"),
        ("match: {any: [{}]}", "fail"),
        (&condition("request.object.metadata.name"), SKIPPED),
        (&condition("request.namespace"), "fail"),
        // What cannot be decided is not exempt.
        (&condition("request.object.gone"), "fail"),
        ("match: {any: [{resources: {namespaceSelector: {matchLabels: {a: b}}}}]}", "fail"),
    ] {
        check(&policy("", DENY), spec, &request(""), expected);
    }
}

#[test]
fn a_namespaced_policy_and_a_generated_rule_go_by_their_full_names() {
    let tenant = policy("", DENY).merged(&yaml("{kind: Policy, metadata: {namespace: shop}}"));
    check(&tenant, "", &request(""), "fail");
    check(&tenant, "exceptions: [{policyName: shop/p, ruleNames: [r]}]", &request(""), SKIPPED);
    let deployment = request("object: {apiVersion: apps/v1, kind: Deployment}");
    for (rule, expected) in [("r", "fail"), ("autogen-r", SKIPPED)] {
        let spec = format!(
            "exceptions: [{{policyName: p, ruleNames: [{rule}]}}], match: {{any: [{{resources: {{kinds: ['*']}}}}]}}"
        );
        check(&policy("", DENY), &spec, &deployment, expected);
    }
}

#[test]
fn an_exception_holds_for_every_kind_of_rule() {
    for rule in [
        "mutate: {patchStrategicMerge: {a: b}}",
        "mutate: {targets: [{kind: Secret}], patchStrategicMerge: {a: b}}",
        "generate: {apiVersion: v1, kind: Namespace, name: a}",
        "validate: {assert: {operation: UPDATE}}",
        "validate: {podSecurity: {level: restricted}}",
    ] {
        check(&policy("", rule), "", &request(""), SKIPPED);
    }
}

#[test]
fn an_exception_may_be_kept_from_scans() {
    let scan = Request::for_scan(&request("").subject);
    check(&policy("", DENY), "", &scan, SKIPPED);
    check(&policy("", DENY), "background: false", &scan, "fail");
    check(&policy("", DENY), "background: false", &request(""), SKIPPED);
}

#[test]
fn an_exception_with_controls_excuses_only_those() {
    let standard = policy("", "validate: {podSecurity: {level: baseline}}");
    let privileged = |image: &str| format!("containers: [{{image: {image}, securityContext: {{privileged: true}}}}]");
    for (spec, expected) in [
        (String::new(), "pass"),
        (privileged("agent"), SKIPPED),
        (privileged("app"), "fail"),
        (format!("hostPID: true, {}", privileged("agent")), "fail"),
    ] {
        let controls = "podSecurity: [{controlName: Privileged Containers, images: [agent]}]";
        check(&standard, controls, &request(&format!("object: {{spec: {{{spec}}}}}")), expected);
    }
}

#[test]
fn an_exception_with_a_mistake_is_refused_and_exempts_nothing() {
    for (spec, expected) in [
        ("match: {any: [{resources: {kinds: [Pod], name5: [db]}}]}", "unknown field `name5`"),
        ("condition: {}", "did you mean `conditions`"),
        ("conditions: {all: [{key: a, operator: Equalz, value: b}]}", "unknown operator"),
        ("exceptions: [{policyName: p}]", "`ruleNames` is missing"),
        ("podSecurity: [{controlName: Capabilities}]", "exclude.images must be specified"),
        ("podSecurity: [{controlName: Sysctls, restrictedField: a}]", "spec.podSecurity[0].values: values is required"),
    ] {
        let (_, problems) = Exception::compile(&exception(spec), Setting::Cluster);
        let is_named = problems.iter().any(|one| one.severity == Severity::Error && one.to_string().contains(expected));
        assert!(is_named, "{problems:#?}");
        check(&policy("", DENY), spec, &request(""), "fail");
    }
}
