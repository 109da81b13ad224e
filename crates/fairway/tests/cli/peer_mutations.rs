//! Seeded random Pods, mutated by `kyverno apply` and by ours.
//!
//! No `+()` in a list names a field that only some items have: Kyverno lets the first item decide for all.

use serde_json::{Value, json};
use xtask::tools;

use crate::{
    FAIRWAY, Folder,
    peer_verdicts::{pick, random},
};

const PODS: usize = 12;

fn pods() -> String {
    let random = &mut random();
    let containers = json!([
        {"image": "x:1"},
        {"image": "x:latest", "args": ["-v"]},
        {"image": "z:latest", "env": [{"name": "B", "value": "1"}, {"name": "A", "value": "2"}]},
        {"image": "z:2", "ports": [{"containerPort": 53, "protocol": "TCP"}, {"containerPort": 53, "protocol": "UDP"}]},
    ]);
    let specs = json!([
        {}, {"hostPID": true}, {"securityContext": {"runAsUser": 7}}, {"tolerations": [{"key": "a"}]},
        {"volumes": [{"name": "a", "hostPath": {"path": "/a"}}, {"name": "b", "secret": {"secretName": "b"}}]},
    ]);
    let pod = |index: usize| {
        let mut spec = pick(random, &specs);
        let names = &["a", "b", "c"][..random.usize(1..=3)];
        let container = |name: &&str| {
            let mut container = pick(random, &containers);
            container["name"] = json!(name);
            container
        };
        spec["containers"] = names.iter().map(container).collect();
        let labels = pick(random, &json!([{"tier": "gold"}, {"team": "a"}]));
        let metadata = json!({"name": format!("pod{index}"), "namespace": "shop", "labels": labels});
        format!("---\n{}\n", json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}))
    };
    (0..PODS).map(pod).collect()
}

/// Each mutation is a policy. Each finds the work of those before it, and the Pods are compared after each.
fn compare(mutations: &[Value]) {
    let policy = |(index, mutate): (usize, &Value)| {
        let rule = json!({"name": "r", "match": {"any": [{"resources": {"kinds": ["Pod"]}}]}, "mutate": mutate});
        let policy = json!({"apiVersion": "kyverno.io/v1", "kind": "ClusterPolicy", "metadata": {"name": format!("p{index:02}")}, "spec": {"rules": [rule]}});
        format!("---\n{policy}\n")
    };
    let policies: String = mutations.iter().enumerate().map(policy).collect();
    let [theirs, ours] = [tools::program("kyverno").unwrap(), FAIRWAY.into()].map(|program| {
        let folder = Folder::with(&[("p.yaml", &policies), ("r.yaml", &pods())]);
        let run = folder.run(program, "apply p.yaml -r r.yaml -o out".split(' '));
        assert_eq!(run.code, 0, "{}{}", run.stdout, run.stderr);
        let stages: Vec<_> = (0..PODS).flat_map(|index| folder.read(&format!("out/pod{index}-mutated.yaml"))).collect();
        assert_eq!(stages.len(), PODS * mutations.len());
        (stages, run.stdout.trim().lines().last().unwrap().to_owned())
    });
    for ((theirs, ours), mutation) in theirs.0.iter().zip(&ours.0).zip(mutations.iter().cycle()) {
        assert!(theirs == ours, "{mutation}\ntheirs {theirs}\nours   {ours}");
    }
    assert_eq!(theirs.1, ours.1);
}

#[test]
fn overlays_give_the_same_pods() {
    let patches = json!([
        {"metadata": {"labels": {"+(tier)": "iron", "team": "b"}}},
        {"metadata": {"labels": {"(tier)": "g*"}}, "spec": {"priorityClassName": "high"}},
        {"spec": {"(hostPID)": true, "hostIPC": true}},
        {"spec": {"hostPID": null}},
        {"spec": {"securityContext": {"+(runAsUser)": 1000, "fsGroup": 2}}},
        {"spec": {"containers": [{"(image)": "*:latest", "imagePullPolicy": "Always"}]}},
        {"spec": {"containers": [{"<(image)": "z:*"}], "imagePullSecrets": [{"name": "z"}]}},
        {"spec": {"volumes": [{"<(hostPath)": {"path": "/*"}}]}, "metadata": {"annotations": {"host": "used"}}},
        {"spec": {"containers": [{"(name)": "*", "env": [{"name": "A", "value": "new"}, {"name": "C", "value": "new"}]}]}},
        {"spec": {"containers": [{"name": "a", "args": ["-q"], "ports": [{"containerPort": 53, "protocol": "UDP", "name": "dns"}]}]}},
        {"spec": {"containers": [{"name": "proxy", "image": "proxy:{{ request.object.metadata.name }}"}, {"name": "a", "tty": true}]}},
        {"spec": {"containers": [{"name": "b", "$patch": "delete"}], "tolerations": [{"key": "b"}]}},
        {"spec": {"securityContext": {"$patch": "replace", "runAsGroup": 3}}},
    ]);
    compare(&patches.as_array().unwrap().iter().map(|patch| json!({"patchStrategicMerge": patch})).collect::<Vec<_>>());
}

#[test]
fn operations_and_loops_give_the_same_pods() {
    let list = "request.object.spec.containers";
    let volume = |prefix: &str| json!({"spec": {"volumes": [{"name": format!("{prefix}-{{{{ element.name }}}}"), "emptyDir": {"medium": "Memory"}}]}});
    let is_latest = json!({"all": [{"key": "{{ element.image }}", "operator": "Equals", "value": "*:latest"}]});
    compare(&[
        json!({"patchesJson6902": "- {op: add, path: /spec/tolerations/-, value: {key: b}}\n- {op: remove, path: /spec/hostPID}"}),
        json!({"patchesJson6902": "- op: add\n  path: /metadata/annotations/a.test~1count\n  value: '{{ length(request.object.spec.containers) }}'"}),
        json!({"patchesJson6902": "- op: add\n  path: /spec/priority\n  value: {{ length(request.object.spec.containers) }}"}),
        json!({"patchesJson6902": "- {op: copy, from: /spec/containers/0, path: /spec/initContainers}\n- {op: move, from: /spec/initContainers, path: /spec/first}"}),
        json!({"foreach": [{"list": list, "patchStrategicMerge": volume("default")}]}),
        json!({"foreach": [{"list": list, "order": "Ascending", "patchStrategicMerge": volume("up")}]}),
        json!({"foreach": [{"list": list, "patchStrategicMerge": {"spec": {"containers": [{"name": "{{ element.name }}", "+(tty)": true}]}}}]}),
        json!({"foreach": [{"list": list, "foreach": [{"list": "element.env || `[]`",
            "patchesJson6902": "- op: replace\n  path: /spec/containers/{{ elementIndex0 }}/env/{{ elementIndex1 }}/value\n  value: v{{ element.name }}"}]}]}),
        json!({"foreach": [{"list": list, "order": "Descending", "preconditions": is_latest,
            "patchesJson6902": "- op: remove\n  path: /spec/containers/{{ elementIndex }}"}]}),
    ]);
}
