//! What `apply` and `test` do with mutated and generated resources, and with exceptions.

use crate::Folder;

/// Each policy has the name of its file, and one rule `r` for Pods.
const RULES: [(&str, &str); 5] = [
    ("label", "mutate: {patchStrategicMerge: {metadata: {labels: {+(team): core}}}}"),
    ("require", "validate: {pattern: {metadata: {labels: {team: '?*'}}}}"),
    (
        "touch",
        "mutate: {targets: [{apiVersion: v1, kind: Secret, namespace: base}],
                  patchStrategicMerge: {data: {k: '{{ request.object.metadata.name }}'}}}",
    ),
    ("make", "generate: {apiVersion: v1, kind: Secret, namespace: shop, name: key, data: {data: {k: made}}}"),
    (
        "copy",
        "generate: {apiVersion: v1, kind: Secret, namespace: shop, name: key, clone: {namespace: base, name: key}}",
    ),
];
const EXCEPTION: &str = "{apiVersion: kyverno.io/v2, kind: PolicyException, metadata: {name: e},
    spec: {exceptions: [{policyName: require, ruleNames: [r]}], match: {any: [{resources: {names: [web]}}]}}}";

fn pod(metadata: &str) -> String {
    format!("---\n{{apiVersion: v1, kind: Pod, metadata: {{{metadata}}}}}\n")
}

fn secret(namespace: &str, value: &str) -> String {
    format!("{{apiVersion: v1, kind: Secret, metadata: {{namespace: {namespace}, name: key}}, data: {{k: {value}}}}}")
}

fn folder(more: &[(&str, &str)]) -> Folder {
    let policies = RULES.map(|(name, rule)| {
        let head = format!("apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {{name: {name}}}");
        let rule = format!("name: r, match: {{resources: {{kinds: [Pod]}}}}, {rule}");
        (format!("{name}.yaml"), format!("{{{head}, spec: {{rules: [{{{rule}}}]}}}}"))
    });
    let (web, stored) = (pod("name: web"), secret("base", "stored"));
    let mut files = vec![("web.yaml", &*web), ("stored.yaml", &stored), ("e.yaml", EXCEPTION)];
    files.extend(policies.iter().map(|(name, text)| (&**name, &**text)));
    Folder::with(&[&files, more].concat())
}

#[test]
fn a_resource_is_mutated_before_it_is_validated() {
    folder(&[]).check("apply require.yaml -r web.yaml", 1, &["fail: 1"]);
    let expected = ["policy label applied to default/Pod/web:", "    team: core\n", "pass: 2, fail: 0"];
    folder(&[]).check("apply require.yaml label.yaml -r web.yaml", 0, &expected);
}

#[test]
fn output_goes_to_a_file_or_a_folder_and_replaces_the_last_run() {
    let folder = folder(&[("odd.yaml", &pod("name: ../odd"))]);
    for output in ["all.yaml", "all.yaml", "out/new", "out/new"] {
        let run = folder.check(&format!("apply label.yaml make.yaml -r web.yaml --output {output}"), 0, &["pass: 2"]);
        assert!(!run.stdout.contains("apiVersion"), "{}", run.stdout);
    }
    let all = folder.read("all.yaml");
    assert_eq!([all[0].meta("labels").field("team").text(), all[1].at(&["data", "k"]).text()], ["core", "made"]);
    assert_eq!([folder.read("out/new/web-mutated.yaml"), folder.read("out/new/make-generated.yaml")].concat(), all);
    // The name of a resource does not lead out of the folder.
    folder.check("apply label.yaml -r odd.yaml -o out", 0, &[]);
    assert_eq!(folder.read("out/.._odd-mutated.yaml")[0].name(), "../odd");
    folder.check("apply label.yaml -r web.yaml -o web.yaml/out", 1, &["cannot write web.yaml/out"]);
}

#[test]
fn target_resources_are_patched_and_cloned() {
    let folder = folder(&[]);
    folder.check(
        "apply touch.yaml -r web.yaml --target-resource stored.yaml",
        0,
        &["patched targets:", "k: web", "pass: 1"],
    );
    folder.check("apply touch.yaml -r web.yaml", 0, &["skip: 1"]);
    folder.check("apply copy.yaml -r web.yaml --target-resources stored.yaml", 0, &["k: stored", "namespace: shop"]);
    folder.check("apply copy.yaml -r web.yaml", 1, &["base/key does not exist"]);
}

#[test]
fn exceptions_count_only_where_they_are_asked_for() {
    let folder = folder(&[("db.yaml", &pod("name: db")), ("typo.yaml", &EXCEPTION.replace("names:", "name5:"))]);
    let skipped = "fail: 0, warn: 0, error: 0, skip: 1";
    for (arguments, code, expected) in [
        ("-r web.yaml --exception e.yaml", 0, skipped),
        ("-r db.yaml --exception e.yaml", 1, "fail: 1"),
        ("-r web.yaml,e.yaml --exceptions-with-resources", 0, skipped),
        ("-r web.yaml,e.yaml", 1, "fail: 1"),
        ("e.yaml -r web.yaml --exceptions-within-policies", 0, skipped),
        ("e.yaml -r web.yaml", 1, "give an exception with --exception"),
        ("-r web.yaml -e typo.yaml", 1, "typo.yaml:2: exception `e`"),
    ] {
        folder.check(&format!("apply require.yaml {arguments}"), code, &[expected]);
    }
}

#[test]
fn a_test_compares_what_is_made_with_what_it_expects() {
    let patched = "resources: [web], patchedResources: want.yaml";
    let strict = &format!("{patched}, failOnMissingResources: true");
    let target = "resources: [base/key], patchedResources: want.yaml";
    let generated = "resources: [web], generatedResource: want.yaml";
    let cloned = &format!("{generated}, cloneSourceResource: source.yaml");
    let (passed, missing) = ("1 tests passed and 0 tests failed", "is not among the expected resources");
    for (policy, fields, wanted, expected) in [
        ("label", patched, pod("name: web, labels: {team: core}, annotations: {}"), passed),
        ("label", patched, pod("name: web, labels: {team: ops}"), "at /metadata/labels/team, where it has \"core\""),
        ("label", patched, pod("name: web"), "Resource diff"),
        ("label", strict, pod("name: db, labels: {team: core}"), missing),
        ("touch", target, secret("base", "web"), passed),
        ("touch", target, secret("base", "stored"), "at /data/k"),
        ("make", generated, secret("shop", "made"), passed),
        ("make", generated, secret("shop", "other"), "at /data/k"),
        ("make", generated, secret("bank", "made"), missing),
        ("copy", cloned, secret("shop", "source"), passed),
        ("copy", cloned, secret("shop", "other"), "at /data/k"),
        ("copy", generated, secret("shop", "source"), "Want pass, got error"),
    ] {
        let targets = if policy == "touch" { "stored.yaml" } else { "" };
        let test = format!(
            "{{policies: [{policy}.yaml], resources: [web.yaml], targetResources: [{targets}],
              results: [{{policy: {policy}, rule: r, result: pass, {fields}}}]}}"
        );
        let files = [("t.yaml", &*test), ("want.yaml", &wanted), ("source.yaml", &secret("base", "source"))];
        folder(&files).check("test t.yaml --detailed-results", i32::from(expected != passed), &[expected]);
    }
}

#[test]
fn a_test_honours_its_exceptions() {
    let test = "{policies: [require.yaml], resources: [web.yaml], exceptions: [e.yaml],
                 results: [{policy: require, rule: r, resources: [web], result: skip}]}";
    folder(&[("t.yaml", test)]).check("test t.yaml", 0, &["1 tests passed"]);
    folder(&[("t.yaml", &test.replace("[e.yaml]", "[]"))]).check("test t.yaml", 1, &["Want skip, got fail"]);
}
