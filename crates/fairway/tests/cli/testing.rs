use crate::Folder;

fn test_of(results: &str) -> String {
    format!("policies: [examples/policies]\nresources: [examples/resources]\nresults:\n{results}")
}

#[test]
fn the_examples_pass_their_test() {
    Folder::with(&[]).check("test examples", 0, &["Test Summary: 6 tests passed and 0 tests failed"]);
    Folder::with(&[]).check("test examples -t policy=pin-*,resource=blog", 0, &["Test Summary: 1 tests passed"]);
}

#[test]
fn a_wrong_expectation_fails_with_both_places() {
    let results = "- {policy: require-team, rule: team-label, resources: [blog], result: pass}
- {policy: require-team, rule: team-label, resources: [shop], result: fail}
- {policy: gone, rule: a, resources: [shop], result: pass}";
    let folder = Folder::with(&[("kyverno-test.yaml", &test_of(results))]);
    let expected = [
        "kyverno-test.yaml:4: autogen-team-label",
        "bad-deployment.yaml:12:",
        "Want fail, got pass",
        "Not found",
        "0 tests passed and 3 tests failed",
    ];
    folder.check("test kyverno-test.yaml", 1, &expected);
    let junit = folder.check("test kyverno-test.yaml -o junit", 1, &["<testsuites tests=\"3\" failures=\"3\">"]).stdout;
    assert!(junit.starts_with("<?xml") && junit.ends_with("</testsuites>\n"));
    let rows: serde_json::Value =
        serde_json::from_str(&folder.check("test kyverno-test.yaml -o json", 1, &[]).stdout).unwrap();
    assert_eq!(rows[0]["REASON"], "Want pass, got fail");
}

#[test]
fn a_test_that_cannot_be_run_as_written_fails() {
    let result = "- {policy: require-team, rule: team-label, result: pass";
    for (text, cause) in [
        (test_of(&format!("{result}, resource: shop}}")), "did you mean `resources`"),
        (test_of(&format!("{result}, patchedResources: a.yaml}}")), "cannot read a.yaml"),
        (test_of(&format!("{result}, isMutatingPolicy: true}}")), "`isMutatingPolicy` is not supported"),
        (test_of(""), "expects no `results`"),
    ] {
        Folder::with(&[("t.yaml", &text)]).check("test t.yaml", 1, &[cause]);
    }
    Folder::with(&[]).check("test examples/policies --require-tests", 1, &["no file named kyverno-test.yaml"]);
}

#[test]
fn calls_are_answered_by_the_test() {
    let policy = "{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}, spec: {rules: [{name: r,
        match: {resources: {kinds: [Deployment]}},
        context: [{name: a, apiCall: {urlPath: '/things/{{ request.object.metadata.name }}', jmesPath: count}}, {name: g, globalReference: {name: limits, jmesPath: max}}],
        validate: {deny: {conditions: [{key: '{{ a }}', operator: GreaterThan, value: '{{ g }}'}]}}}]}}";
    let test = "policies: [p.yaml]
resources: [examples/resources]
apiCallResponses: [{urlPath: /things/shop, response: {body: {count: 3}}}, {urlPath: /things/blog, response: {statusCode: 500}}]
globalContextEntries: [{name: limits, data: {max: 2}}]
results: [{policy: p, rule: r, resources: [shop], result: fail}, {policy: p, rule: r, resources: [blog], result: error}]";
    Folder::with(&[("p.yaml", policy), ("t.yaml", test)]).check(
        "test t.yaml --detailed-results",
        0,
        &["2 tests passed", "HTTP 500", "rule r failed"],
    );
}
