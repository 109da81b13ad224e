use crate::check;

const POD: &str =
    "object: {spec: {count: 2, labels: {a: a, b: b}, (odd): 1, containers: [{name: a, at: 0}, {name: b, at: 1}]}}";

#[test]
fn a_tree_holds_when_each_of_its_leaves_does() {
    for (tree, expected) in [
        ("count: 2.0", "pass: Validation rule 'r' passed."),
        ("count: 3", "fail: object.spec.count: Invalid value: 2: Expected value: 3"),
        ("count: '*'", "fail"),
        ("gone: 1", "fail: object.spec.gone: Required value"),
        ("(count > `1`): true", "pass"),
        ("(length(containers)): 3", "fail"),
        ("count: '(sum([`1`, `1`]))'", "pass"),
        (r"\(odd)\: 1", "pass"),
        ("labels: {}", "pass"),
        ("containers: [{name: a}, {name: b}]", "pass"),
        ("containers: [{name: a}]", "fail"),
        (
            "~.containers: {name: a}",
            "fail: object.spec.~.containers[1].name: Invalid value: \"b\": Expected value: \"a\"",
        ),
        ("'~.(containers[?at == `0`])': {name: a}", "pass"),
        ("~index.containers: {at: ($index)}", "pass"),
        ("~key.labels: ($key)", "pass"),
        ("(@)->spec: {(length(containers)): ($spec.count)}", "pass"),
        ("~.count: 2", "error: failed to apply assertion"),
    ] {
        check(&format!("validate: {{assert: {{object: {{spec: {{{tree}}}}}}}}}"), POD, expected);
    }
}

#[test]
fn a_missing_field_is_null_in_an_expression() {
    for (expression, value, expected) in [
        ("gone", "null", "pass"),
        ("gone", "{}", "fail"),
        ("gone.deeper == null", "true", "pass"),
        ("gone != `true`", "true", "pass"),
        ("!gone", "true", "pass"),
        ("gone || count", "2", "pass"),
        ("not_null(gone, count)", "2", "pass"),
        ("[gone, count]", "[null, 2]", "pass"),
        ("containers[?gone != `1`].name", "[a, b]", "pass"),
    ] {
        check(&format!("validate: {{assert: {{object: {{spec: {{'({expression})': {value}}}}}}}}}"), POD, expected);
    }
}

#[test]
fn a_tree_sees_the_request_and_the_context() {
    let tree = "{operation: CREATE, admissionInfo: {userInfo: {username: alice}}, namespaceLabels: {tier: gold},
                 resourceKind: {kind: Pod}, object: {spec: {count: ($wanted)}}}";
    for (wanted, expected) in [(2, "pass"), (3, "fail")] {
        let context = format!("context: [{{name: wanted, variable: {{value: {wanted}}}}}]");
        check(&format!("{context}, validate: {{assert: {tree}}}"), POD, expected);
    }
}

#[test]
fn a_tree_for_pods_reaches_the_templates_of_their_controllers() {
    for (count, expected) in [(2, "pass"), (3, "fail: object.spec.template.spec.count")] {
        let deployment = format!(
            "object: {{apiVersion: apps/v1, kind: Deployment, spec: {{template: {{spec: {{count: {count}}}}}}}}}"
        );
        check("validate: {assert: {object: {spec: {count: 2}}}}", &deployment, expected);
    }
}
