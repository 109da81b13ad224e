use crate::Folder;

const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\n";

fn policy(rule: &str) -> String {
    format!(
        "apiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata: {{name: p}}\nspec:\n  background: false\n  rules:\n  - name: r\n{rule}"
    )
}

#[test]
fn failures_show_their_file_and_line() {
    let bad = "at examples/resources/bad-deployment.yaml";
    let expected = [
        &format!("not 8.\n    {bad}:6\n"),
        &format!("{bad}:17\n"),
        &format!("{bad}:12\n"),
        "pass: 3, fail: 3, warn: 0, error: 0, skip: 0",
    ];
    Folder::with(&[]).check("apply examples/policies -r examples/resources", 1, &expected);
    Folder::with(&[]).check(
        "apply examples/policies -r examples/resources/good-deployment.yaml -t",
        0,
        &["│ default/Deployment/shop │ Pass"],
    );
}

#[test]
fn audit_failures_can_be_warnings_with_their_own_exit_code() {
    let folder = Folder::with(&[
        ("stdin", POD),
        ("p.yaml", &policy("    match: {resources: {kinds: [Pod]}}\n    validate: {deny: {}}")),
    ]);
    folder.check("apply p.yaml -r -", 1, &["at <stdin>:1"]);
    folder.check("apply p.yaml -r - --audit-warn", 0, &["failed as audit warning", "warn: 1"]);
    folder.check("apply p.yaml -r - --audit-warn=true --policy-report=false -v 4", 0, &["warn: 1"]);
    folder.check("apply p.yaml -r - --audit-warn --warn-exit-code 3", 3, &[]);
}

#[test]
fn values_and_a_requester_stand_in_for_the_cluster() {
    let rule = "    match: {resources: {kinds: [Pod], namespaceSelector: {matchLabels: {tier: gold}}}}
    exclude: {clusterRoles: [admin]}
    context: [{name: limits, configMap: {name: limits}}]
    preconditions: [{key: '{{ limits.data.max }}', operator: GreaterThan, value: 1}]
    validate: {deny: {}, message: '{{ request.operation }} {{ limits.data.max }}'}";
    let values =
        "globalValues: {request.operation: UPDATE}\nnamespaceSelector: [{name: default, labels: {tier: gold}}]";
    let folder = Folder::with(&[
        ("p.yaml", &policy(rule)),
        ("r.yaml", POD),
        ("v.yaml", values),
        ("u.yaml", "clusterRoles: [admin]"),
    ]);
    folder.check("apply p.yaml -r r.yaml -f v.yaml --set limits.data.max=7", 1, &["1 - r UPDATE 7"]);
    folder.check(
        "apply p.yaml -r r.yaml -f v.yaml",
        1,
        &["context entry `limits`: there is no cluster to ask", "error: 1"],
    );
    folder.check("apply p.yaml -r r.yaml -f v.yaml -u u.yaml", 0, &["pass: 0, fail: 0"]);
    folder.check("apply p.yaml -r r.yaml -f u.yaml", 1, &["u.yaml:1: unknown field `clusterRoles`"]);
}

#[test]
fn a_report_is_the_same_in_yaml_and_json() {
    let report = |format: &str| {
        let run = Folder::with(&[]).check(
            &format!("apply examples/policies -r examples/resources -p --output-format {format}"),
            1,
            &[],
        );
        let report = fairway_manifest::read(&run.stdout).unwrap().remove(0).value;
        report.field("results").items().iter().map(|result| result.with(&["timestamp"], 0.into())).collect::<Vec<_>>()
    };
    assert_eq!(report("yaml"), report("json"));
    assert_eq!(report("json")[0].at(&["properties", "location"]).text(), "examples/resources/bad-deployment.yaml:6");
}

#[test]
fn bad_input_stops_the_run_and_names_the_cause() {
    let typo = policy("    match: {resources: {kinds: [Pod]}}\n    validate:\n      patern: {}");
    let files = [
        ("typo.yaml", &*typo),
        ("r.yaml", POD),
        ("bare.yaml", "a: 1"),
        ("cel.yaml", "apiVersion: policies.kyverno.io/v1\nkind: ValidatingPolicy"),
    ];
    let folder = Folder::with(&files);
    folder.check(
        "apply typo.yaml -r r.yaml",
        1,
        &["typo.yaml:10: policy `p`: spec.rules[0].validate.patern", "did you mean `pattern`"],
    );
    folder.check(
        "apply examples/policies cel.yaml -r r.yaml",
        1,
        &["cel.yaml:1: the kind ValidatingPolicy is not supported"],
    );
    folder.check("apply r.yaml -r r.yaml", 1, &["there is no ClusterPolicy or Policy in r.yaml"]);
    folder.check("apply examples/policies -r bare.yaml", 1, &["bare.yaml:1: this is not a Kubernetes object"]);
    folder.check("apply examples/policies -r r.yaml --set request.operation=delete", 1, &["must be CREATE"]);
    Folder::with(&[("r.yaml", &POD.replace("Pod", "pod"))]).check(
        "apply examples/policies -r r.yaml",
        1,
        &["`pod` is not a kind"],
    );
    folder.check("apply examples/policies -r gone.yaml", 1, &["cannot read gone.yaml"]);
    folder.check("apply examples/policies -r r.yaml --exceptions r.yaml", 1, &["r.yaml:1: expected a PolicyException"]);
    folder.check("apply examples/policies -r r.yaml --crd-paths c.yaml", 1, &["--crd-paths", "not supported"]);
}
