use crate::{DRY_RUN, Stage, config_map, deny_all, eventually, policy};

const POLICY_WEBHOOKS: &str = "validatingwebhookconfiguration kyverno-policy-validating-webhook-cfg";

#[test]
fn a_policy_that_denies_everything_locks_nobody_out() {
    let mut stage = Stage::start();
    stage.must("create clusterrolebinding nodes --clusterrole=cluster-admin --group=system:nodes", "");
    stage.enforce(&deny_all("everything", "kinds: ['*', '*/*']"));
    stage.denied(DRY_RUN, &config_map("default"), "everything:");
    stage.must(DRY_RUN, "apiVersion: v1\nkind: Node\nmetadata: {name: a}");

    stage.server.process = None;
    stage.denied(DRY_RUN, &config_map("default"), "failed calling webhook");
    for spared in ["kube-system", "kube-public", "kube-node-lease", "kyverno"] {
        stage.must(DRY_RUN, &config_map(spared));
    }
    stage.must(&format!("{DRY_RUN} --as=system:node:a --as-group=system:nodes"), &config_map("default"));

    stage.must("delete secret --namespace=kyverno fairway-webhook-tls", "");
    stage.server.start().unwrap();
    stage.denied(DRY_RUN, &config_map("default"), "everything:");
    stage.must("delete cpol everything", "");
    eventually(|| stage.admits(DRY_RUN, &config_map("default")));
}

#[test]
fn certificates_and_registration_are_restored_while_it_runs() {
    let stage = Stage::start();
    stage.enforce(&deny_all("maps", "kinds: [ConfigMap]"));
    let denies = || stage.plane.kubectl(DRY_RUN, &config_map("default")).unwrap().stderr.contains("maps:");
    let bundle = || stage.webhooks()[0]["clientConfig"]["caBundle"].clone();
    let before = bundle();
    stage.must("delete secret --namespace=kyverno fairway-webhook-tls", "");
    eventually(|| bundle() != before && denies());
    stage.must("delete validatingwebhookconfiguration --all", "");
    eventually(denies);
}

#[test]
fn nothing_is_ready_while_the_api_server_cannot_reach_the_webhook() {
    let mut stage = Stage::start();
    stage.enforce(&deny_all("maps", "kinds: [ConfigMap]"));
    stage.server.process = None;
    stage.server.registered_port = xtask::process::free_port().unwrap();
    let _unreachable = stage.server.spawn().unwrap();
    eventually(|| stage.ready_condition("maps")["status"] == "False");
    assert!(stage.ready_condition("maps")["message"].as_str().unwrap().contains("connection refused"));
    assert!(!stage.server.is_ready());
}

#[test]
fn a_stored_rule_that_cannot_run_blocks_only_what_it_matches() {
    let mut stage = Stage::start();
    stage.server.process = None;
    stage.must(&format!("delete {POLICY_WEBHOOKS}"), "");
    let unbuilt = policy(
        "unbuilt",
        "kinds: [ConfigMap], names: [sample]",
        "validate: {cel: {expressions: [{expression: 'true'}]}}",
        "",
    );
    eventually(|| stage.admits("apply -f -", &unbuilt));
    stage.server.start().unwrap();
    stage.enforce(&deny_all("secrets", "kinds: [Secret]"));
    assert_eq!(stage.ready_condition("unbuilt")["status"], "False");
    stage.denied(DRY_RUN, &config_map("default"), "`cel` is not supported");
    stage.must("create configmap other", "");
    stage.must("label cpol unbuilt a=b", "");
}
