use crate::{Stage, eventually, policy};

const RESULTS: &str = ".results[*]['policy','result']";
const EXCEPTIONS: &str = "features: {policyExceptions: {enabled: true, namespace: kyverno}}";

fn audit(name: &str, resources: &str, rule: &str) -> String {
    policy(name, resources, rule, "").replace("background: false, validationFailureAction: Enforce", "background: true")
}

fn exception(namespace: &str, policy: &str, more: &str) -> String {
    format!(
        "---\napiVersion: kyverno.io/v2\nkind: PolicyException\nmetadata: {{name: waiver, namespace: {namespace}}}
spec: {{exceptions: [{{policyName: {policy}, ruleNames: [r]}}], match: {{any: [{{resources: {{names: ['web*']}}}}]}}, {more}}}\n"
    )
}

#[test]
fn a_report_follows_its_object_the_policies_the_exceptions_and_the_namespace() {
    let stage = Stage::install(EXCEPTIONS);
    let mut reports = stage.run("reports-controller");
    stage.must("create cm web", "");
    let report = format!("policyreport {}", stage.get("cm web")["metadata"]["uid"].as_str().unwrap());
    let gold = "kinds: [ConfigMap], names: [web], namespaceSelector: {matchLabels: {tier: gold}}";
    let team = "validate: {message: no team, pattern: {metadata: {labels: {team: '?*'}}}}";
    stage.enforce(&(audit("team", gold, team) + &audit("spaces", "kinds: [Namespace], names: [default]", team)));
    stage.becomes("clusterpolicyreport", ".items[*].summary.fail", Some("1"));
    stage.must("label ns default tier=gold", "");
    stage.becomes(&report, RESULTS, Some("team fail"));
    stage.becomes(&report, ".metadata.ownerReferences[0].name", Some("web"));
    eventually(|| stage.must("get events --field-selector=reason=PolicyViolation", "").contains("no team"));

    stage.must("apply -f -", &exception("kyverno", "team", ""));
    stage.becomes(&report, RESULTS, Some("team skip"));
    stage.must("delete policyexception waiver -n kyverno", "");
    stage.enforce(&policy("entry", "kinds: [ConfigMap], operations: [UPDATE]", team, ""));
    stage.must("label cm web team=a", "");
    stage.becomes(&report, RESULTS, Some("entry team pass pass"));

    stage.must(
        &format!(r#"patch {report} --type=json -p [{{"op":"replace","path":"/results/1/result","value":"skip"}}]"#),
        "",
    );
    stage.becomes(&report, RESULTS, Some("entry team pass pass"));

    // The next leader keeps what admission said, and writes nothing that is already there.
    let version = stage.get(&report)["metadata"]["resourceVersion"].clone();
    reports.process.take().unwrap().terminate().unwrap();
    reports.start().unwrap();
    stage.must("label ns default team=a", "");
    stage.becomes("clusterpolicyreport", ".items[*].summary.pass", Some("1"));
    assert_eq!(stage.get(&report)["metadata"]["resourceVersion"], version);

    reports.process.as_ref().unwrap().signal("STOP").unwrap();
    stage.must("label cm web more=labels --request-timeout=5s", "");
    reports.process.as_ref().unwrap().signal("CONT").unwrap();
    stage.must("delete cpol team entry", "");
    stage.goes(&report);
    assert!(!stage.log().contains("forbidden"), "{}", stage.log());
}

#[test]
fn what_was_mutated_and_generated_is_reported_on_its_trigger() {
    let stage = Stage::install("");
    let _others = ["reports-controller", "background-controller"].map(|role| stage.run(role));
    let mark = policy(
        "mark",
        "kinds: [Service]",
        "mutate: {patchStrategicMerge: {metadata: {labels: {a: b}}}}",
        "emitWarning: true",
    );
    let make = "generate: {apiVersion: v1, kind: ConfigMap, name: made, namespace: default, data: {metadata: {labels: {port: '{{ request.object.spec.ports[0].port }}'}}}}";
    stage.enforce(&(mark + &policy("make", "kinds: [Service]", make, "")));
    let reply = stage.plane.kubectl("create service clusterip web --tcp=80", "").unwrap();
    assert!(reply.stderr.contains("Warning: policy mark.r: mutated Service/web"), "{reply:?}");
    stage.becomes("policyreports", &format!(".items[*]{RESULTS}"), Some("make mark pass pass"));
    stage.becomes("cm made", ".metadata.labels.port", Some("80"));
}

#[test]
fn open_reports_hold_the_results_of_generated_rules() {
    let stage = Stage::install("openreports: {enabled: true}");
    let _reports = stage.run("reports-controller");
    stage.must("create cronjob web --image=app:1 --schedule=@yearly", "");
    stage.enforce(&audit("strict", "kinds: [Pod]", "validate: {podSecurity: {level: restricted, version: latest}}"));
    stage.becomes("reports.openreports.io", ".items[*].results[*]['rule','result']", Some("autogen-cronjob-r fail"));
    stage.becomes("policyreports", ".items[*].kind", Some(""));
}

#[test]
fn an_exception_counts_only_in_its_namespace_and_for_the_controls_that_it_names() {
    let stage = Stage::install(EXCEPTIONS);
    stage.enforce(&policy(
        "baseline",
        "kinds: [Pod]",
        "validate: {podSecurity: {level: baseline, version: latest}}",
        "",
    ));
    let run = |name: &str, more: &str| {
        format!(r#"run {name} --image=app:1 --dry-run=server --overrides={{"spec":{{"hostPID":true}}}} {more}"#)
    };
    let reply = stage.plane.kubectl("apply -f -", &exception("default", "baseline", "")).unwrap();
    assert!(reply.stderr.contains("Warning"), "{reply:?}");
    let only = "podSecurity: [{controlName: Host Namespaces}], conditions: {all: [{key: '{{ request.name }}', operator: NotEquals, value: web-2}]}";
    stage.must("apply -f -", &exception("kyverno", "baseline", only));
    eventually(|| stage.admits(&run("web", ""), ""));
    stage.denied(&run("web", "--privileged"), "", "privileged");
    stage.denied(&run("web-2", ""), "", "hostPID");
    stage.denied(&run("other", ""), "", "hostPID");
}
