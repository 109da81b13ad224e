//! `check` and `explain` beside the webhook and the API server.

use std::{collections::BTreeSet, fs};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{Stage, deny_all, eventually, policy};

const NAMESPACES: [&str; 4] = ["red", "blue", "plain", "kube-public"];

fn pick<'a>(random: &mut Rng, options: &[&'a str]) -> &'a str {
    options[random.usize(..options.len())]
}

fn entry(random: &mut Rng) -> String {
    let tests = [
        "names: ['*-1*', '*3']",
        "namespaces: [red, 'p*']",
        "selector: {matchLabels: {tier: 'g*'}}",
        "operations: [CREATE]",
        "selector: {matchExpressions: [{key: tier, operator: DoesNotExist}]}",
        "namespaceSelector: {matchLabels: {colour: blue}}",
        "selector: {matchLabels: {added: 'yes'}}",
    ];
    let requester =
        pick(random, &["", "", "", "subjects: [{kind: User, name: admin}]", "subjects: [{kind: Group, name: others}]"]);
    let kinds = pick(random, &["Pod", "Deployment", "Service", "Pod, Service"]);
    format!("{{resources: {{kinds: [{kinds}], {}}}, {requester}}}", pick(random, &tests))
}

fn random_policy(random: &mut Rng, number: usize) -> String {
    // Most read what only the API server's defaults put there.
    let checks = [
        "pattern: {spec: {=(containers): [{imagePullPolicy: IfNotPresent}]}}",
        "pattern: {spec: {=(containers): [{resources: {requests: {cpu: '?*'}}}]}}",
        "pattern: {spec: {=(ports): [{protocol: TCP, targetPort: '<100'}], =(type): ClusterIP}}",
        "pattern: {spec: {X(hostNetwork): 'null', =(restartPolicy): Always}}",
        "pattern: {metadata: {labels: {added: '?*'}}}",
        "deny: {conditions: [{key: '{{ request.object.spec.replicas || `0` }}', operator: Equals, value: 1}]}",
        "deny: {conditions: [{key: '{{ request.object.metadata.labels.tier }}', operator: Equals, value: '{{ map.data.tier }}'}]}",
    ];
    let work = match random.u8(..5) {
        0 => "mutate: {patchStrategicMerge: {metadata: {labels: {+(added): 'yes'}}}}".to_owned(),
        _ => format!(
            "validate: {{failureAction: {}, {}}}",
            pick(random, &["Enforce", "Enforce", "Audit"]),
            pick(random, &checks)
        ),
    };
    let exclude = if random.bool() { format!("exclude: {{any: [{}]}},", entry(random)) } else { String::new() };
    let preconditions =
        pick(random, &["", "", "preconditions: [{key: '{{ request.namespace }}', operator: NotEquals, value: red}],"]);
    let failure = pick(random, &["Fail", "Fail", "Ignore"]);
    format!(
        "---\napiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata: {{name: p-{number}}}\nspec: {{background: false, failurePolicy: {failure}, rules: [{{name: r,
          match: {{any: [{}, {}]}}, {exclude} {preconditions} context: [{{name: map, configMap: {{namespace: red, name: settings}}}}], {work}}}]}}\n",
        entry(random), entry(random)
    )
}

fn random_object(random: &mut Rng, number: usize) -> String {
    let labels = pick(random, &["", "labels: {tier: gold}", "labels: {tier: tin}", "labels: {}"]);
    let (image, resources) =
        (pick(random, &["web", "web:1", "web:latest"]), pick(random, &["", "resources: {limits: {cpu: '1'}}"]));
    let pod = format!(
        "{{containers: [{{name: a, image: '{image}', {resources}}}], {}}}",
        pick(random, &["", "hostNetwork: false", "hostNetwork: true"])
    );
    let (head, spec) = match random.u8(..3) {
        0 => ("v1\nkind: Pod", pod),
        1 => (
            "v1\nkind: Service",
            format!(
                "{{ports: [{{port: {}}}], {}}}",
                pick(random, &["80", "8080"]),
                pick(random, &["", "type: NodePort"])
            ),
        ),
        _ => {
            let replicas = pick(random, &["", "replicas: 2"]);
            (
                "apps/v1\nkind: Deployment",
                format!(
                    "{{selector: {{matchLabels: {{a: b}}}}, template: {{metadata: {{labels: {{a: b}}}}, spec: {pod}}}, {replicas}}}"
                ),
            )
        }
    };
    format!(
        "---\napiVersion: {head}\nmetadata: {{name: o-{number}, namespace: {}, {labels}}}\nspec: {spec}\n",
        pick(random, &NAMESPACES)
    )
}

#[test]
fn check_and_explain_agree_with_the_webhook_on_random_policies_and_objects() {
    let stage = Stage::start();
    let mut surroundings = String::new();
    for name in NAMESPACES {
        surroundings +=
            &format!("---\napiVersion: v1\nkind: Namespace\nmetadata: {{name: {name}, labels: {{colour: {name}}}}}\n");
    }
    surroundings +=
        "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings, namespace: red}\ndata: {tier: gold}\n";
    stage.must("apply -f -", &surroundings);
    NAMESPACES
        .iter()
        .for_each(|name| drop(stage.must(&format!("wait --for=create serviceaccount/default -n {name}"), "")));
    let name = |subject: &str| subject.split([' ', '/']).find(|word| word.starts_with("o-")).unwrap().to_owned();
    let (mut denials, count) = (0, 60);
    for seed in 0..12 {
        let random = &mut Rng::with_seed(seed);
        let policies: String = (0..5).map(|number| random_policy(random, number)).collect();
        let objects: String = (0..count).map(|number| random_object(random, number)).collect();
        stage.must("delete cpol --all", "");
        stage.enforce(&policies);
        fs::write(stage.plane.folder().join("rules.yaml"), surroundings.clone() + &policies).unwrap();
        fs::write(stage.plane.folder().join("objects.yaml"), &objects).unwrap();

        let reply = stage.plane.kubectl("create --dry-run=server -o name -f -", &objects).unwrap();
        let admitted: BTreeSet<String> = reply.stdout.lines().map(name).collect();
        let denied: BTreeSet<String> =
            (0..count).map(|number| format!("o-{number}")).filter(|one| !admitted.contains(one)).collect();
        assert_eq!(reply.stderr.matches("denied the request").count(), denied.len(), "{}", reply.stderr);
        denials += denied.len();

        let read = |arguments: &str| {
            let (_, output) = stage.fairway(&format!("{arguments} --as admin --as-group system:masters -o json"));
            serde_json::from_str::<Value>(&output).unwrap_or_else(|_| panic!("{output}"))
        };
        let those = |all: &Value, (key, wanted): (&str, &str), subject: &str| -> BTreeSet<String> {
            all.as_array()
                .unwrap()
                .iter()
                .filter(|one| one[key] == wanted)
                .map(|one| name(one[subject].as_str().unwrap()))
                .collect()
        };
        for command in ["check rules.yaml objects.yaml", "check objects.yaml --cluster"] {
            let checked = read(command);
            assert_eq!(
                those(&checked["findings"], ("level", "violation"), "object"),
                denied,
                "seed {seed}: {command}\n{policies}\n{objects}\n{checked:#}"
            );
            assert_eq!(checked["summary"]["not-checked"], 0);
        }
        for command in ["explain rules.yaml -r objects.yaml", "explain objects.yaml"] {
            assert_eq!(those(&read(command), ("verdict", "denied"), "subject"), denied, "seed {seed}: {command}");
        }
    }
    assert!((100..600).contains(&denials), "{denials} of 720 were denied");
}

#[test]
fn the_defaults_are_those_of_the_api_server() {
    let stage = Stage::start();
    let pod = "{containers: [{name: a, image: a, ports: [{containerPort: 1}], livenessProbe: {httpGet: {port: 1}}, resources: {limits: {cpu: '1'}},
                env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}], initContainers: [{name: b, image: 'b:1'}], restartPolicy: RESTART,
                automountServiceAccountToken: false, volumes: [{name: a, secret: {secretName: a}}, {name: b, hostPath: {path: /b}}]}";
    let template = format!("template: {{metadata: {{labels: {{a: b}}}}, spec: {pod}}}");
    let (workload, job) = (
        format!("spec: {{selector: {{matchLabels: {{a: b}}}}, {}}}", template.replace("RESTART", "null")),
        template.replace("RESTART", "Never"),
    );
    for (version, kind, rest) in [
        ("v1", "Pod", format!("spec: {}", pod.replace("RESTART", "null"))),
        ("apps/v1", "Deployment", workload.clone()),
        ("apps/v1", "StatefulSet", workload.clone()),
        ("apps/v1", "DaemonSet", workload),
        ("batch/v1", "Job", format!("spec: {{{job}}}")),
        ("batch/v1", "CronJob", format!("spec: {{schedule: '@daily', jobTemplate: {{spec: {{{job}}}}}}}")),
        ("v1", "Service", "spec: {ports: [{port: 80}]}".into()),
        ("v1", "Secret", "data: {a: null}".into()),
        ("v1", "Namespace", "spec: {}".into()),
        ("networking.k8s.io/v1", "NetworkPolicy", "spec: {podSelector: {}, egress: [{ports: [{port: 1}]}]}".into()),
        (
            "rbac.authorization.k8s.io/v1",
            "RoleBinding",
            "roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: User, name: a}]".into(),
        ),
    ] {
        let text = format!("{{apiVersion: {version}, kind: {kind}, metadata: {{name: a}}, {rest}}}");
        let written = fairway_manifest::read(&text).unwrap().remove(0).value;
        let theirs = fairway_manifest::json::parse(
            stage.must("create --dry-run=server -o json -f -", &written.to_string()).as_bytes(),
        )
        .unwrap();
        let ours = fairway_merge::with_defaults(&written, &fairway_manifest::Value::Null);
        assert_ne!(ours, written);
        assert_eq!(theirs.merged(&ours), theirs, "{kind}: {:#}", fairway_merge::patch(&theirs, &theirs.merged(&ours)));
    }
}

#[test]
fn explain_reads_a_live_object_and_the_causes_outside_the_rule() {
    let stage = Stage::start();
    stage.must("create deployment web --image=web --replicas=0", "");
    stage.enforce(&policy(
        "no-web",
        "kinds: [Deployment], names: [web]",
        "exclude: {clusterRoles: [edit]}, validate: {deny: {}}",
        "",
    ));
    stage.must("create clusterrolebinding ann --clusterrole=edit --user=ann", "");
    stage.must("apply -f -", &deny_all("unserved", "kinds: [Widget]"));
    let exception = json!({"apiVersion": "kyverno.io/v2", "kind": "PolicyException", "metadata": {"name": "web"},
        "spec": {"exceptions": [{"policyName": "no-web", "ruleNames": ["r"]}], "match": {"any": [{"resources": {"kinds": ["Deployment"]}}]}}});
    stage.must("apply -f -", &exception.to_string());
    let says = |arguments: &str, expected: &[&str]| {
        let (_, output) = stage.fairway(arguments);
        expected.iter().all(|text| output.contains(text)) || {
            eprintln!("{output}");
            false
        }
    };
    eventually(|| {
        says(
            "explain deploy/web",
            &[
                "by admin",
                "✗ it is Ready  ← the cluster serves no kind Widget",
                "← exceptions are not enabled",
                "Verdict: denied",
            ],
        )
    });
    assert!(says(
        "explain deployments.apps/web --as ann",
        &["✓ clusterRoles: [edit]  ← [", "rule r: does not apply", "Verdict: admitted"]
    ));
    stage.must("create configmap kyverno -n kyverno --from-literal=resourceFilters=[Deployment,def*,*]", "");
    eventually(|| {
        says(
            "explain deploy/web",
            &[
                "✗ no entry of resourceFilters covers it  ← [Deployment,def*,*]",
                "would fail, but is not asked",
                "Verdict: admitted",
            ],
        )
    });
    assert!(says("explain deploy/gone", &["there is no Deployment gone in default"]));
}
