use std::process::Command;

use crate::{DRY_RUN, FAIRWAY, Stage, config_map, deny_all, eventually, policy};

const LIMIT: &str = "context: [{name: limits, configMap: {name: limits, namespace: kyverno}},
        {name: count, apiCall: {urlPath: '/api/v1/namespaces/{{ request.namespace }}/secrets', jmesPath: 'length(items)'}}],
    validate: {message: 'already {{ count }}', deny: {conditions: [{key: '{{ count }}', operator: GreaterThanOrEquals, value: '{{ limits.data.max }}'}]}}";

#[test]
fn config_maps_calls_labels_and_roles_come_from_the_cluster() {
    let stage = Stage::start();
    stage.must("create configmap limits --namespace=kyverno --from-literal=max=1", "");
    stage.enforce(&policy("limit", "kinds: [Secret], operations: [CREATE]", LIMIT, ""));
    stage.must("create secret generic one", "");
    stage.denied("create secret generic two", "", "already 1");

    let path = stage.plane.folder().join("limit.yaml");
    std::fs::write(&path, policy("limit", "kinds: [Secret]", LIMIT, "")).unwrap();
    let mut apply = Command::new(FAIRWAY);
    let output = apply
        .arg("apply")
        .arg(path)
        .args(["--cluster", "--namespace=default", "--kubeconfig"])
        .arg(stage.plane.kubeconfig())
        .output()
        .unwrap();
    assert!(
        String::from_utf8(output.stdout).unwrap().contains("resource default/Secret/one failed:\n1 - r already 1"),
        "{:?}",
        output.stderr
    );

    let gold = "kinds: [ConfigMap], names: [sample], namespaceSelector: {matchLabels: {tier: gold}}";
    stage.enforce(&policy("gold", gold, "exclude: {clusterRoles: [view]}, validate: {deny: {}}", ""));
    stage.must(DRY_RUN, &config_map("default"));
    stage.must("label namespace default tier=gold", "");
    stage.must("create rolebinding elsewhere --namespace=kyverno --clusterrole=view --user=admin", "");
    eventually(|| !stage.admits(DRY_RUN, &config_map("default")));
    stage.must("create rolebinding here --clusterrole=view --user=admin", "");
    eventually(|| stage.admits(DRY_RUN, &config_map("default")));
}

#[test]
fn a_tenant_reads_and_slows_only_its_own_namespace() {
    let stage = Stage::start();
    stage.plane.create_namespace("tenant").unwrap();
    let own = |rule: &str| {
        policy("own", "kinds: [ConfigMap]", rule, "webhookTimeoutSeconds: 3")
            .replace("ClusterPolicy", "Policy")
            .replace("name: own", "name: own, namespace: tenant")
    };
    let reading = |path: &str| {
        own(&format!(
            "context: [{{name: v, apiCall: {{urlPath: '{path}'}}}}], validate: {{pattern: {{a: '{{{{ v }}}}'}}}}"
        ))
    };
    stage.denied("apply -f -", &reading("/api/v1/namespaces/kyverno/secrets"), "its own namespace");
    stage.enforce(&reading("/api/v1/namespaces/{{ to_lower(`\"KYVERNO\"`) }}/secrets"));
    stage.denied(DRY_RUN, &config_map("tenant"), "its own namespace");
    stage.enforce(&reading("/api/v1/namespaces/tenant/pods?watch=true"));
    stage.denied(DRY_RUN, &config_map("tenant"), "the look-up timed out");
    stage.enforce(&own(&format!("validate: {{pattern: {{a: '{{{{ request{} }}}}'}}}}", " | [@, @]".repeat(60))));
    stage.denied(DRY_RUN, &config_map("tenant"), "passed its limit");
    stage.must(DRY_RUN, &config_map("default"));
}

#[test]
fn a_look_up_that_is_forbidden_is_an_error_and_not_an_empty_answer() {
    let mut stage = Stage::install("");
    let mut role = stage.get("clusterrole fairway-admission-controller:core");
    let looks_up =
        |rule: &serde_json::Value| ["namespaces", "rolebindings"].iter().any(|name| rule["resources"][0] == *name);
    role["rules"].as_array_mut().unwrap().retain(|rule| !looks_up(rule));
    stage.must("replace -f -", &role.to_string());
    stage.must("delete clusterrolebinding fairway-admission-controller:view", "");
    stage.must("create role settings --namespace=kyverno --verb=list,watch --resource=configmaps", "");
    stage.must("create rolebinding settings --namespace=kyverno --role=settings --serviceaccount=kyverno:fairway-admission-controller", "");
    stage.server.process = None;
    stage.server.start().unwrap();

    stage.enforce(&deny_all("labels", "kinds: [ConfigMap], namespaceSelector: {matchLabels: {a: b}}"));
    stage.enforce(&deny_all("roles", "kinds: [Secret]").replace("match: {", "match: {clusterRoles: [view], "));
    stage.denied(DRY_RUN, &config_map("default"), "cannot read the namespace `default`");
    stage.denied("create secret generic a", "", "cannot read the role bindings");
}
