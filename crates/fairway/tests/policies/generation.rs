use crate::{GRANTS, Stage, deny_all, eventually, policy};

const TEAMS: &str = "kinds: [Namespace], selector: {matchLabels: {team: '*'}}";

fn namespace(name: &str) -> String {
    format!("---\napiVersion: v1\nkind: Namespace\nmetadata: {{name: {name}, labels: {{team: a}}}}\n")
}

/// A policy that gives each team's namespace a ConfigMap of the policy's name.
fn data(name: &str, value: &str, more: &str) -> String {
    let rule = format!(
        "generate: {{apiVersion: v1, kind: ConfigMap, name: {name}, namespace: '{{{{ request.object.metadata.name }}}}',
            data: {{data: {{key: '{value}'}}}}, {more}}}"
    );
    policy(name, TEAMS, &rule, "")
}

#[test]
fn synchronized_data_follows_its_rule_and_its_trigger_and_other_data_is_left_alone() {
    let stage = Stage::install("");
    let _background = stage.run("background-controller");
    stage.must("apply -f -", &namespace("old"));
    let all = |value: &str| {
        data("synced", value, "synchronize: true, generateExisting: true")
            + &data("once", value, "")
            + &data("orphan", value, "synchronize: true, orphanDownstreamOnPolicyDelete: true")
    };
    stage.enforce(&all("one"));
    stage.must("apply -f -", &(namespace("a") + &namespace("b")));
    for object in ["synced -n old", "synced -n a", "synced -n b", "once -n a", "once -n b", "orphan -n a"] {
        stage.becomes(&format!("cm {object}"), ".data.key", Some("one"));
    }
    let labels = stage.get("cm synced -n a")["metadata"]["labels"].clone();
    assert_eq!(labels["generate.kyverno.io/policy-name"], "synced");
    assert_eq!(labels["generate.kyverno.io/trigger-uid"], stage.get("ns a")["metadata"]["uid"]);

    stage.must("delete cm once synced -n b", "");
    stage.must(r#"patch cm synced -n a -p {"data":{"key":"edited"}}"#, "");
    stage.becomes("cm synced -n a", ".data.key", Some("one"));
    stage.becomes("cm synced -n b", ".data.key", Some("one"));
    for label in ["rule-name", "trigger-uid", "trigger-namespace"] {
        stage.must(&format!(r#"patch cm synced -n a -p {{"data":{{"key":"edited"}},"metadata":{{"labels":{{"generate.kyverno.io/{label}":"other"}}}}}}"#), "");
        stage.becomes("cm synced -n a", ".data.key", Some("one"));
    }
    stage.enforce(&all("two"));
    stage.becomes("cm synced -n a", ".data.key", Some("two"));
    stage.must("label ns b team-", "");
    stage.goes("cm synced -n b");
    stage.must("delete cpol orphan once synced", "");
    stage.goes("cm synced -n a");
    stage.becomes("cm orphan -n a", ".data.key", Some("two"));
    stage.becomes("cm once -n a", ".data.key", Some("one"));
    stage.goes("cm once -n b");
    stage.goes("cm once -n old");
}

#[test]
fn clones_follow_their_sources_once_the_controller_may_copy_them() {
    let stage = Stage::install("");
    let target = "synchronize: true, namespace: '{{ request.object.metadata.name }}'";
    let one = format!(
        "generate: {{{target}, apiVersion: v1, kind: Secret, name: copy, clone: {{namespace: default, name: pull}}}}"
    );
    let one = policy("one", TEAMS, &one, "");
    stage.denied("apply -f -", &one, "add {apiGroups: [\"\"], resources: [secrets], verbs: [");
    let role = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nrules: [{apiGroups: [''], resources: [secrets], verbs: ['*']}]
metadata: {name: more, labels: {rbac.kyverno.io/aggregate-to-background-controller: 'true', rbac.kyverno.io/aggregate-to-admission-controller: 'true'}}";
    stage.must("apply -f -", role);
    eventually(|| stage.admits("apply -f -", &one));

    let _background = stage.run("background-controller");
    stage.must("create secret generic pull --from-literal=key=one", "");
    for name in ["first", "second", "private"] {
        stage.must(&format!("create cm {name} --from-literal=key={name}"), "");
    }
    stage.must("label cm first second shared=yes", "");
    let list = "cloneList: {namespace: default, kinds: [v1/ConfigMap], selector: {matchLabels: {shared: 'yes'}}}";
    stage.enforce(&(one + &policy("many", TEAMS, &format!("generate: {{{target}, {list}}}"), "")));
    stage.must("apply -f -", &namespace("a"));
    stage.becomes("secret copy -n a", ".data.key", Some("b25l"));
    stage.becomes("cm second -n a", ".data.key", Some("second"));

    stage.must(r#"patch secret pull -p {"stringData":{"key":"two"}}"#, "");
    stage.must("delete cm second", "");
    stage.becomes("secret copy -n a", ".data.key", Some("dHdv"));
    stage.goes("cm second -n a");
    stage.becomes("cm first -n a", ".data.key", Some("first"));
    stage.goes("cm private -n a");

    stage.must("label secret pull shared=yes", "");
    stage.enforce(&policy(
        "many",
        TEAMS,
        &format!("generate: {{{target}, {}}}", list.replace("ConfigMap", "Secret")),
        "",
    ));
    stage.becomes("secret pull -n a", ".data.key", Some("dHdv"));
    stage.must("delete secret pull", "");
    stage.goes("secret pull -n a");
    stage.becomes("cm first -n a", ".data.key", Some("first"));
}

#[test]
fn a_trigger_outlasts_the_controller_and_only_a_stored_one_counts() {
    let stage = Stage::install(GRANTS);
    let refusal = deny_all("refusal", "kinds: [Namespace], names: [denied]");
    let note = "generate: {apiVersion: v1, kind: ConfigMap, namespace: default, name: '{{ request.operation | to_lower(@) }}-{{ request.name }}',
        data: {data: {by: '{{ request.userInfo.username }}'}}}";
    stage.enforce(&(refusal + &policy("note", "kinds: [Namespace, Secret], operations: [CREATE, DELETE]", note, "")));
    stage.must("create ns dry --dry-run=server", "");
    stage.denied("create ns denied", "", "refused");
    stage.must("create ns real --as=asker --as-group=system:masters", "");
    stage.must("create secret generic brief", "");
    stage.must("delete secret brief --as=remover --as-group=system:masters", "");

    let review = r#"{"request": {"uid": "1", "operation": "DELETE", "kind": {"version": "v1", "kind": "Secret"}, "namespace": "default", "name": "forged",
        "oldObject": {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "forged"}}, "userInfo": {"username": "a"}}}"#;
    let forge = format!(
        "create --raw /validate/fail/token-guess -f - --server=https://127.0.0.1:{} --insecure-skip-tls-verify",
        stage.server.webhook_port
    );
    stage.denied(&forge, review, "ServiceUnavailable");

    let _background = stage.run("background-controller");
    stage.becomes("cm create-real", ".data.by", Some("asker"));
    stage.becomes("cm delete-brief", ".data.by", Some("remover"));
    stage.goes("cm create-dry");
    stage.goes("cm create-denied");
}

#[test]
fn what_was_generated_before_is_adopted_and_another_replica_carries_on() {
    let stage = Stage::install(GRANTS);
    let mut first = stage.run("background-controller");
    let each = "generate: {synchronize: true, foreach: [{list: \"split(request.object.data.to, ',')\", apiVersion: v1, kind: Secret,
        namespace: default, name: '{{ element }}', data: {type: Opaque}}]}";
    stage.enforce(&policy("each", "kinds: [ConfigMap], names: [list]", each, ""));
    stage.must("create cm list --from-literal=to=a,b", "");
    stage.becomes("secret a b", ".items[*].metadata.name", Some("a b"));
    let before = stage.get("secret a")["metadata"]["uid"].clone();

    let _second = stage.run("background-controller");
    first.process.take().unwrap().terminate().unwrap();
    stage.must(r#"patch cm list -p {"data":{"to":"a,c"}}"#, "");
    stage.becomes("secret c", ".type", Some("Opaque"));
    stage.goes("secret b");
    assert_eq!(stage.get("secret a")["metadata"]["uid"], before);
    stage.must("delete cm list", "");
    stage.goes("secret a");
    stage.becomes("triggerrecords -n kyverno", ".items[*].metadata.name", Some(""));
}

#[test]
fn a_tenant_generates_only_in_its_own_namespace() {
    let stage = Stage::install("");
    let _background = stage.run("background-controller");
    let rule = "generate: {apiVersion: v1, kind: ConfigMap, name: made, namespace: '{{ request.object.data.to }}', data: {data: {a: b}}}";
    let own =
        |rule: &str| policy("own", "kinds: [ConfigMap], names: ['to-*']", rule, "").replace("ClusterPolicy", "Policy");
    stage.denied("apply -f -", &own(&rule.replace("{{ request.object.data.to }}", "kube-public")), "namespace");
    stage.enforce(&own(rule));
    stage.must("create cm to-other --from-literal=to=kube-public", "");
    stage.must("create cm to-own --from-literal=to=default", "");
    stage.becomes("cm made", ".data.a", Some("b"));
    eventually(|| stage.must("get events --field-selector=reason=PolicyError", "").contains("namespace"));
    stage.goes("cm made -n kube-public");
}
