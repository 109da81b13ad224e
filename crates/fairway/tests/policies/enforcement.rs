use serde_json::json;

use crate::{DRY_RUN, Stage, config_map, deny_all, eventually, policy};

fn example(path: &str) -> String {
    std::fs::read_to_string(xtask::root().join("examples").join(path)).unwrap()
}

#[test]
fn workloads_are_judged_on_every_way_in() {
    let stage = Stage::start();
    stage.enforce(
        &["require-team", "pin-images", "limit-replicas"]
            .map(|name| example(&format!("policies/{name}.yaml")))
            .join("---\n"),
    );
    let denial = "admission webhook \"validate.kyverno.svc-fail\" denied the request: \nlimit-replicas:\n  at-most-five: A Deployment may have 5 replicas, not";
    stage.denied("apply -f -", &example("resources/bad-deployment.yaml"), &format!("{denial} 8.\npin-images:\n"));
    stage.must("apply -f -", &example("resources/good-deployment.yaml"));
    stage.denied("scale deployment shop --replicas=6", "", &format!("Error from server (Forbidden): {denial} 6."));
    stage.must("scale deployment shop --replicas=0", "");

    stage.must("run web --image=nginx:1 --labels=team=a", "");
    stage.denied("debug web --image=busybox --profile=general", "", "`busybox` may change");
    stage.must(r#"patch pod web -p {"metadata":{"finalizers":["a.test/hold"]}}"#, "");
    stage.must("delete pod web --wait=false", "");
    stage.denied("label pod web team-", "", "needs a `team` label");

    stage.enforce(&deny_all("no-exec", "kinds: [Pod/exec]"));
    stage.must("run shell --image=nginx:1 --labels=team=a", "");
    stage.denied("exec shell -- true", "", "no-exec:\n  r: refused");
    let metrics = stage.server.health("/metrics").unwrap();
    assert!(
        metrics
            .lines()
            .any(|line| line.starts_with("kyverno_admission_requests_total{")
                && line.contains("request_allowed=\"false\"")),
        "{metrics}"
    );
}

#[test]
fn only_what_policies_need_is_registered() {
    let stage = Stage::start();
    assert_eq!(stage.webhooks(), json!(null));
    let many: String = (0..30)
        .map(|index| deny_all(&format!("p{index}"), "kinds: [Secret, Node, Event], operations: [DELETE]"))
        .collect();
    stage.enforce(
        &(many
            + &policy(
                "lenient",
                "kinds: [Deployment/scale], operations: [UPDATE]",
                "validate: {deny: {}}",
                "failurePolicy: Ignore",
            )),
    );
    let summary = |index: usize| {
        let webhook = &stage.webhooks()[index];
        json!([
            webhook["failurePolicy"],
            webhook["rules"].as_array().unwrap().len(),
            webhook["rules"][0]["resources"],
            webhook["rules"][0]["operations"]
        ])
    };
    assert_eq!(
        [summary(0), summary(1)],
        [json!(["Ignore", 1, ["deployments/scale"], ["UPDATE"]]), json!(["Fail", 1, ["secrets"], ["DELETE"]])]
    );
    assert_eq!(stage.webhooks().as_array().unwrap().len(), 2);

    let reply = stage.plane.kubectl("apply -f -", &deny_all("widgets", "kinds: [Widget]")).unwrap();
    assert!(reply.stderr.contains("Warning: the cluster serves no kind Widget"), "{reply:?}");
    eventually(|| stage.ready_condition("widgets")["status"] == "False");
    let crd = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.a.test}, spec: {group: a.test, scope: Cluster,
        names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}";
    stage.must("apply -f -", &format!("---\n{crd}"));
    stage.must("wait --for=condition=Ready cpol/widgets", "");
    stage.denied(DRY_RUN, "apiVersion: a.test/v1\nkind: Widget\nmetadata: {name: a}", "widgets:");
}

#[test]
fn a_policy_is_in_force_the_moment_that_it_is_ready() {
    let stage = Stage::start();
    for _ in 0..5 {
        stage.enforce(&deny_all("flip", "kinds: [ConfigMap]"));
        stage.denied(DRY_RUN, &config_map("default"), "flip:");
        stage.enforce(&deny_all("flip", "kinds: [Secret]"));
        stage.must(DRY_RUN, &config_map("default"));
    }
}

#[test]
fn audits_warn_and_what_cannot_run_follows_the_failure_policy() {
    let stage = Stage::start();
    stage.denied(
        "apply -f -",
        &deny_all("typo", "kinds: [Pod], namspaces: [a]"),
        "spec.rules[0].match.resources.namspaces: unknown field",
    );
    let erring = "validate: {pattern: {a: '{{ request.nothing }}'}}";
    stage.enforce(&policy(
        "audit",
        "kinds: [ConfigMap]",
        "validate: {failureAction: Audit, message: careful, deny: {}}",
        "emitWarning: true",
    ));
    stage.enforce(&policy("erring", "kinds: [ConfigMap]", erring, "failurePolicy: Ignore"));
    let reply = stage.plane.kubectl(DRY_RUN, &config_map("default")).unwrap();
    assert!(reply.succeeded && reply.stderr.contains("Warning: policy audit.r: careful"), "{reply:?}");
    stage.enforce(&policy("erring", "kinds: [ConfigMap]", erring, ""));
    stage.denied(DRY_RUN, &config_map("default"), "Unknown key \"nothing\"");
}
