use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use xtask::{
    client::Client,
    control_plane::{self, ControlPlane},
    release,
    server::Server,
};

use crate::{FAIRWAY, Stage, availability::balance, deny_all, eventually, policy};

/// Denies a create when `query` of the list at `path` has reached `limit`.
fn limit(name: &str, kind: &str, path: &str, query: &str, limit: usize) -> String {
    let rule = format!(
        "context: [{{name: used, apiCall: {{urlPath: '/api/v1/{path}', jmesPath: \"{query}\"}}}}],
         validate: {{message: 'full at {{{{ used }}}}', deny: {{conditions: [{{key: '{{{{ used }}}}', operator: GreaterThanOrEquals, value: {limit}}}]}}}}"
    );
    policy(name, &format!("{kind}, operations: [CREATE]"), &rule, "")
}

fn pod_limit(count: usize) -> String {
    limit("pods", "kinds: [Pod]", "namespaces/{{ request.namespace }}/pods", "items | length(@)", count)
}

fn pod(name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": {"nodeName": "a-node", "containers": [{"name": "a", "image": "a"}]}})
}

/// Creates all at once, and returns how many were let in.
fn burst(stage: &Stage, objects: impl Iterator<Item = (String, Value)>) -> usize {
    let mut client = Client::new(&stage.plane).unwrap();
    client.writers = 60;
    client.create(objects).unwrap().0
}

#[test]
fn three_replicas_admit_exactly_ten_of_sixty() {
    let turn = control_plane::take_turn();
    let mut stage = Stage::install_on(ControlPlane::start_spreading().unwrap(), "", turn);
    stage.server.process.take().unwrap().terminate().unwrap();
    let mut replicas =
        [(); 3].map(|()| release::replica(FAIRWAY.as_ref(), &stage.plane, "admission-controller").unwrap());
    let endpoints = Arc::new(Mutex::new(Vec::new()));
    let service = balance(endpoints.clone());
    for replica in &mut replicas {
        replica.registered_port = service;
        endpoints.lock().unwrap().push(replica.webhook_port);
        replica.start().unwrap();
    }
    let labelled = limit(
        "labelled",
        "kinds: [ConfigMap], selector: {matchLabels: {tier: gold}}",
        "configmaps?labelSelector=tier%3Dgold",
        "length(items)",
        7,
    );
    let sizes = limit(
        "sizes",
        "kinds: [ConfigMap], names: [sized-*]",
        "namespaces/{{ request.namespace }}/configmaps",
        "sum(items[].to_number(data.size || '0'))",
        12,
    );
    let example = std::fs::read_to_string(xtask::root().join("examples/limits/pods.yaml")).unwrap();
    stage.enforce(&(example + &labelled + &sizes));
    for round in 0..3 {
        let namespace = format!("team-{round}");
        stage.plane.create_namespace(&namespace).unwrap();
        let pods = (0..60).map(|number| (format!("/api/v1/namespaces/{namespace}/pods"), pod(&format!("p-{number}"))));
        assert_eq!(burst(&stage, pods), 10, "{}", stage.log());
        stage.denied(&format!("create -n {namespace} -f -"), &pod("late").to_string(), "has 10 Pods");
    }
    let has_judged = |replica: &Server| {
        replica
            .health("/metrics")
            .unwrap()
            .lines()
            .any(|line| line.starts_with("kyverno_admission_requests_total") && line.contains("Pod"))
    };
    assert!(replicas.iter().all(has_judged));

    let maps = |number: usize| format!("/api/v1/namespaces/team-{}/configmaps", number % 3);
    let gold = (0..40)
        .map(|number| (maps(number), json!({"metadata": {"generateName": "gold-", "labels": {"tier": "gold"}}})));
    assert_eq!(burst(&stage, gold), 7);
    let sized = (0..40)
        .map(|number| (maps(0), json!({"metadata": {"name": format!("sized-{number}")}, "data": {"size": "3"}})));
    assert_eq!(burst(&stage, sized), 4);

    // A namespace's own, lower limit. What it denies keeps no place under the cluster's.
    stage.plane.create_namespace("team-own").unwrap();
    let own = limit(
        "own, namespace: team-own",
        "kinds: [Pod]",
        "namespaces/team-own/pods?fieldSelector=spec.nodeName=a-node",
        "length(items)",
        3,
    );
    stage.enforce(&own.replace("ClusterPolicy", "Policy"));
    let pods = |range: std::ops::Range<usize>| {
        range.map(|number| ("/api/v1/namespaces/team-own/pods".to_owned(), pod(&format!("p-{number}"))))
    };
    assert_eq!(burst(&stage, pods(0..9)), 3);
    let began = std::time::Instant::now();
    eventually(|| stage.get("ledger in-team-own.pods -n kyverno")["places"] == json!([]));
    assert!(began.elapsed().as_secs() < 30, "the places came back only by their timeout");
}

#[test]
fn a_place_is_held_while_its_object_is_listed_or_may_still_come() {
    let stage = Stage::start();
    let create = |name: &str| stage.admits("create -f -", &pod(name).to_string());
    stage.enforce(&(pod_limit(2) + &deny_all("names", "kinds: [Pod], names: [bad]")));
    assert!(create("a") && !create("bad") && stage.admits(crate::DRY_RUN, &pod("dry").to_string()));
    stage.denied("create -f -", &pod("a").to_string(), "(AlreadyExists)");
    assert!(create("b") && !create("c"));

    // With no kubelet, a Pod on a node stays Terminating.
    stage.must("delete pod a --wait=false", "");
    stage.must(r#"patch pod b --subresource=status --type=merge -p {"status":{"phase":"Succeeded"}}"#, "");
    assert!(!create("c"));
    for name in ["c", "d", "e"] {
        stage.must("delete pod --all --force --wait=false", "");
        assert!(create("a") && create(name));
    }

    // A quota is asked after the webhooks, so this create fails with its place taken.
    stage.must("delete pod --all --force --wait=false", "");
    stage.must("create quota none --hard=pods=0", "");
    stage.becomes("quota none", ".status.hard.pods", Some("0"));
    for name in ["lost", "lost", "lost-too"] {
        stage.denied("create -f -", &pod(name).to_string(), "exceeded quota");
    }
    let failed = std::time::Instant::now();
    stage.must("delete quota none", "");
    assert!(!create("f") && create("lost"));
    while !create("f") {
        assert!(failed.elapsed().as_secs() < 90, "the place never came back");
        std::thread::sleep(std::time::Duration::from_secs(1));
    }
    assert!(failed.elapsed().as_secs() >= 34);
    eventually(|| stage.get("ledger in-default.pods -n kyverno")["places"] == json!([]));
}

#[test]
fn a_ledger_that_fails_is_an_error_only_for_the_rules_that_count() {
    let stage = Stage::start();
    let lenient = |policy: String| policy.replace("background: false,", "background: false, failurePolicy: Ignore,");
    stage.enforce(&lenient(pod_limit(2) + &deny_all("names", "kinds: [Pod], names: [bad]")));
    stage.must("delete crd ledgers.fairway.dev", "");
    assert!(stage.admits("create -f -", &pod("a").to_string()));
    stage.denied("create -f -", &pod("bad").to_string(), "names:");
    stage.enforce(&pod_limit(2));
    stage.denied("create -f -", &pod("b").to_string(), "install the CRDs");
}
