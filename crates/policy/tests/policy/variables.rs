use crate::{Stub, check, policy};

#[track_caller]
fn says(context: &str, message: &str, fields: &str, expected: &str) {
    let message = fairway_manifest::Value::from(message);
    check(
        &format!("context: [{context}], validate: {{message: {message}, deny: {{}}}}"),
        fields,
        &format!("fail: {expected}"),
    );
}

#[test]
fn built_in_variables_describe_the_request() {
    let pod = "userInfo: {username: 'system:serviceaccount:ci:bot'}, object: {spec: {containers: [{name: a, image: team/app}]}}";
    says(
        "",
        "{{serviceAccountNamespace}}/{{serviceAccountName}} {{ request.clusterRoles }}",
        pod,
        r#"ci/bot ["view"]"#,
    );
    says(
        "",
        "{{ images.containers.a.[registry, path, name, tag] }}",
        pod,
        r#"["docker.io","team/app","app","latest"]"#,
    );
    says("", "{{ request.object.a }}", "operation: DELETE, object: null, oldObject: {kind: Pod, a: old}", "old");
}

#[test]
fn entries_see_those_before_them() {
    let context = "{name: a, variable: {value: 1}}, {name: a, variable: {jmesPath: 'add(a, `1`)'}},
                   {name: b, variable: {jmesPath: request.nothing, default: '{{ a }}'}}, {name: c, configMap: {name: limits}}";
    says(context, "{{ a }} {{ b }} {{ c.data.limit }}", "", "2 2 3");
}

#[test]
fn an_entry_is_fetched_only_when_it_is_used() {
    let rule = "context: [{name: a, apiCall: {urlPath: /a}}, {name: b, apiCall: {urlPath: /b, default: none}}],
                validate: {message: '{{ b }} {{ b }}', deny: {}}";
    let world = Stub::failing();
    assert_eq!(world.outcome(&policy("", rule), ""), "fail: none none");
    assert_eq!(world.fetched.borrow().len(), 1);
}

#[test]
fn variables_nest_and_can_be_escaped() {
    let object = "object: {key: b, index: 1, map: {b: [x, z]}}";
    says("", "{{ request.object.map.{{ request.object.key }}[{{ request.object.index }}] }}", object, "z");
    says("", r#"{{ request.object.map."{{ request.object.key }}" | {first: [0]} }}"#, object, r#"{"first":"x"}"#);
    says("", r"\{{ a }} \$(b) {{- request.object.key }}", object, "{{ a }} $(b) b");
    says("", "{{ request.nothing }} is missing", object, "{{ request.nothing }} is missing");
}

#[test]
fn text_from_an_object_stays_text() {
    let secret = "{name: secret, variable: {value: hunter2}}";
    says(secret, "got {{ request.object.a }}", "object: {a: '{{ secret }}'}", "got {{ secret }}");
    says(secret, "{{ join('', ['{{ request.object.a }}']) }}", r#"object: {a: "', secret, '\\"}"#, r"', secret, '\");
}

#[test]
fn a_variable_in_a_pattern_keeps_its_type() {
    let rule = "context: [{name: v, variable: {value: {a: '>1'}}}], validate: {pattern: {spec: '{{ v }}'}}";
    check(rule, "object: {spec: {a: 2}}", "pass");
    check(rule, "object: {spec: {a: 1}}", "fail");
    check("validate: {pattern: {low: '$(<=./../high)', high: 5}}", "object: {low: 6, high: 5}", "fail");
}
