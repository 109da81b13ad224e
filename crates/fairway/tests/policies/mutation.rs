use serde_json::json;

use crate::{GRANTS, Stage, eventually, policy};

#[test]
fn rules_build_on_each_other_once_and_validation_sees_the_result() {
    let stage = Stage::start();
    let mutate = |name: &str, rule: &str| policy(name, "kinds: [Pod]", &format!("mutate: {{{rule}}}"), "");
    let policies = [
        mutate("a-default", "patchStrategicMerge: {metadata: {labels: {+(team): none}}}"),
        mutate(
            "b-copy",
            "patchStrategicMerge: {metadata: {annotations: {owner: '{{ request.object.metadata.labels.team }}'}}}",
        ),
        mutate(
            "c-sidecar",
            r#"patchesJson6902: '[{"op": "add", "path": "/spec/containers/-", "value": {"name": "side", "image": "side:1"}}]'"#,
        ),
        policy("needs-team", "kinds: [Pod]", "validate: {pattern: {metadata: {labels: {team: '?*'}}}}", ""),
    ];
    // With two webhooks that both change the Pod, the API server calls the first again.
    let other = policy(
        "d-other",
        "kinds: [Pod]",
        "mutate: {patchStrategicMerge: {spec: {hostname: set}}}",
        "failurePolicy: Ignore",
    );
    stage.enforce(&(policies.concat() + &other));
    stage.must("run plain --image=app:1", "");
    stage.must("run owned --image=app:1 --labels=team=a", "");
    stage.must("label pod plain more=labels", "");
    for (name, owner) in [("plain", "none"), ("owned", "a")] {
        let pod = stage.get(&format!("pod {name}"));
        assert_eq!(
            (&pod["metadata"]["annotations"]["owner"], &pod["spec"]["hostname"]),
            (&json!(owner), &json!("set"))
        );
        stage.becomes(&format!("pod {name}"), ".spec.containers[*].image", Some("app:1 side:1"));
    }
    stage.must("create cronjob nightly --image=app:1 --schedule=@daily", "");
    stage.becomes("cronjob nightly", ".spec.jobTemplate.spec.template.metadata.annotations.owner", Some("none"));
}

#[test]
fn existing_objects_are_changed_by_a_trigger_and_by_a_new_policy() {
    let stage = Stage::install(GRANTS);
    let _background = stage.run("background-controller");
    stage.must("create cm settings --from-literal=version=1", "");
    for name in ["web", "other"] {
        stage.must(&format!("create deployment {name} --image=app:1 --replicas=0"), "");
    }
    let rule = "mutate: {mutateExistingOnPolicyUpdate: true, targets: [{apiVersion: apps/v1, kind: Deployment, namespace: default, name: 'w*'}],
        patchStrategicMerge: {metadata: {labels: {settings: '{{ target.metadata.name }}-{{ request.object.data.version }}'}}}}";
    stage.enforce(&policy("restart", "kinds: [ConfigMap], names: [settings]", rule, ""));
    stage.becomes("deployment web", ".metadata.labels.settings", Some("web-1"));
    stage.must(r#"patch cm settings -p {"data":{"version":"2"}}"#, "");
    stage.becomes("deployment web", ".metadata.labels.settings", Some("web-2"));
    stage.becomes("deployment other", ".metadata.labels.settings", Some(""));
}

#[test]
fn settings_are_reloaded_and_match_conditions_spare_requests_while_we_are_down() {
    let mut stage = Stage::start();
    let label = "mutate: {patchStrategicMerge: {metadata: {labels: {seen: 'yes'}}}}";
    stage.enforce(&policy("mark", "kinds: [ConfigMap]", label, ""));
    let is_marked = |more: &str| stage.must(&format!("create cm {more} --dry-run=server -o yaml"), "").contains("seen");
    assert!(is_marked("skipped"));
    stage.must("create cm kyverno -n kyverno --from-literal=resourceFilters=[ConfigMap,*,skip*] --from-literal=excludeUsernames=robot", "");
    eventually(|| !is_marked("skipped"));
    assert!(is_marked("other") && !is_marked("other --as=robot --as-group=system:masters"));

    let narrow = |expression: &str| {
        let spec = format!("webhookConfiguration: {{matchConditions: [{{name: some, expression: \"{expression}\"}}]}}");
        policy("narrow", "kinds: [Secret]", "validate: {message: refused, deny: {}}", &spec)
    };
    stage.denied("apply -f -", &narrow("object.("), "compilation failed");
    stage.enforce(&narrow("object.metadata.name == 'bad'"));
    stage.denied("create secret generic bad", "", "refused");
    let tenant = narrow("object.nothing == 1")
        .replace("ClusterPolicy", "Policy")
        .replace("name: narrow", "name: own, namespace: tenant");
    stage.plane.create_namespace("tenant").unwrap();
    stage.enforce(&tenant);
    stage.denied("create secret generic good -n tenant", "", "no such key");
    stage.server.process = None;
    stage.must("create secret generic good", "");
    stage.denied("create secret generic bad", "", "failed calling webhook");
}
