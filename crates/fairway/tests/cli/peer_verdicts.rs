//! Seeded random patterns, conditions and Pods, judged by `kyverno apply` and by ours.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};
use xtask::tools;

use crate::{FAIRWAY, Folder};

/// Set `SEED` to explore others.
pub(crate) fn random() -> Rng {
    Rng::with_seed(std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap()))
}

fn compare(checks: &[Value], specs: &[Value]) {
    compare_as(["a.test/v1", "Thing"], checks, specs);
}

fn compare_as([version, kind]: [&str; 2], checks: &[Value], specs: &[Value]) {
    let rule = |(index, check): (usize, &Value)| json!({"name": index.to_string(), "match": {"any": [{"resources": {"kinds": [kind]}}]}, "validate": check});
    let policy = json!({"apiVersion": "kyverno.io/v1", "kind": "ClusterPolicy", "metadata": {"name": "p"},
                        "spec": {"rules": checks.iter().enumerate().map(rule).collect::<Vec<_>>()}});
    let thing = |(index, spec): (usize, &Value)| {
        format!(
            "---\n{}\n",
            json!({"apiVersion": version, "kind": kind, "metadata": {"name": index.to_string()}, "spec": spec})
        )
    };
    let folder = Folder::with(&[
        ("p.yaml", &policy.to_string()),
        ("r.yaml", &specs.iter().enumerate().map(thing).collect::<String>()),
    ]);
    let [theirs, ours] = [tools::program("kyverno").unwrap(), FAIRWAY.into()].map(|program| {
        let run = folder.run(program, "apply p.yaml -r r.yaml -p --output-format json".split(' '));
        let report: Value =
            serde_json::from_str(run.stdout.lines().find(|line| line.starts_with('{')).expect(&run.stderr)).unwrap();
        let index = |name: &Value| name.as_str().unwrap().parse::<usize>().unwrap();
        let verdict = |result: &Value| {
            ((index(&result["rule"]), index(&result["resources"][0]["name"])), result["result"].clone())
        };
        report["results"].as_array().expect(&run.stdout).iter().map(verdict).collect::<BTreeMap<_, _>>()
    });
    assert_eq!([theirs.len(), ours.len()], [checks.len() * specs.len(); 2]);
    let differences: Vec<String> = (theirs.iter().filter(|(key, result)| ours[key] != **result))
        .map(|(key, result)| format!("{} over {}: theirs {result}, ours {}", checks[key.0], specs[key.1], ours[key]))
        .collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

pub(crate) fn pick(random: &mut Rng, choices: &Value) -> Value {
    random.choice(choices.as_array().unwrap()).unwrap().clone()
}

/// A map in which `a` and `b` are scalars, `m` is such a map, and `l` a list of them.
fn tree(random: &mut Rng, depth: u32, leaves: &Value, anchors: &[&str]) -> Value {
    let mut map = serde_json::Map::new();
    for key in ["a", "b", "m", "l"].into_iter().take(if depth == 0 { 2 } else { 4 }) {
        if random.u8(..10) < if anchors.is_empty() { 2 } else { 5 } {
            continue;
        }
        let value = match key {
            "m" => tree(random, depth - 1, leaves, anchors),
            "l" => (0..if anchors.is_empty() { random.u8(..3) } else { 1 })
                .map(|_| tree(random, depth - 1, leaves, anchors))
                .collect(),
            _ => pick(random, leaves),
        };
        let anchor =
            random.choice(anchors).filter(|anchor| **anchor != "^(" || key == "l").filter(|anchor| !anchor.is_empty());
        map.insert(anchor.map_or(key.to_owned(), |anchor| format!("{anchor}{key})")), value);
    }
    map.into()
}

#[test]
fn anchors_give_the_same_verdicts() {
    let random = &mut random();
    let anchors = ["", "", "", "=(", "=(", "(", "<(", "^(", "X("];
    let mut pattern = || json!({"spec": tree(random, 2, &json!(["x", "*", "?*", "!x"]), &anchors)});
    let checks: Vec<Value> =
        (0..120)
            .map(|index| {
                if index % 4 == 0 {
                    json!({"anyPattern": [pattern(), pattern()]})
                } else {
                    json!({"pattern": pattern()})
                }
            })
            .collect();
    compare(&checks, &(0..25).map(|_| tree(random, 2, &json!(["x", "x", "z"]), &[])).collect::<Vec<_>>());
}

#[test]
fn scalar_patterns_give_the_same_verdicts() {
    let patterns = json!([
        "*",
        "?*",
        "a*",
        "!a*",
        "abc | 5",
        ">1 & <=5",
        "1-10",
        "1!-10",
        "-5--1",
        ">=500m",
        "<1Gi",
        "256Mi-1Gi",
        ">1h",
        ">=90s",
        "!5",
        "5",
        5,
        1.5,
        "1.5",
        true,
        "true",
        "!false",
        null,
        "",
        "0",
        "!0",
        ">",
        ["a*"],
        "1h30m"
    ]);
    let values = json!([
        5,
        "5",
        1.5,
        0,
        -3,
        "",
        "abc",
        "500m",
        "512Mi",
        "2Gi",
        "90m",
        "30s",
        true,
        false,
        "true",
        null,
        [],
        ["ab", "ac"],
        [1, 20],
        {}
    ]);
    let checks: Vec<Value> =
        patterns.as_array().unwrap().iter().map(|pattern| json!({"pattern": {"spec": {"v": pattern}}})).collect();
    compare(&checks, &values.as_array().unwrap().iter().map(|value| json!({"v": value})).collect::<Vec<_>>());
}

#[test]
fn operators_give_the_same_verdicts() {
    for (operators, values) in [
        (
            "Equals NotEquals",
            json!([1, 2, 1.5, true, "true", "", "a", "a*", "ab", "1h", "3600s", 3600, null, [], ["a"], {"a": 1}]),
        ),
        ("Equals NotEquals", json!([1, "1", "2", 2])),
        ("Equals GreaterThan LessThanOrEquals", json!(["1Gi", "1024Mi", "2G", "500m", "0.5", "2", "0"])),
        (
            "GreaterThanOrEquals LessThan",
            json!([1, 2.5, "1", "3", "1h", "90s", 90, "1.2.3", "1.10.0", "x", true, null, [1]]),
        ),
        ("DurationGreaterThan DurationLessThanOrEquals", json!([60, "1m", "2h", "x", 1.5])),
        (
            "AnyIn AllIn AnyNotIn AllNotIn",
            json!(["a", "a*", "ab", "", "[\"a\", \"b\"]", null, [], ["a"], ["a", "b"], ["*b", "c"], [2, 9], {"a": 1}]),
        ),
        ("AnyIn AllIn AnyNotIn AllNotIn", json!(["1-5", [2, 9], [2], [7]])),
        ("In NotIn", json!(["a", "a*", "[\"a\", \"b\"]", null, [], ["b"], ["a", "b"], ["*b", "c"]])),
    ] {
        let check = |operator| json!({"deny": {"conditions": {"all": [{"key": "{{ request.object.spec.k }}", "operator": operator, "value": "{{ request.object.spec.v }}"}]}}});
        let values = values.as_array().unwrap();
        let pairs: Vec<Value> =
            values.iter().flat_map(|key| values.iter().map(move |value| json!({"k": key, "v": value}))).collect();
        compare(&operators.split(' ').map(check).collect::<Vec<_>>(), &pairs);
    }
}

#[test]
fn pod_security_gives_the_same_verdicts() {
    let random = &mut random();
    let pod_fields = json!([
        {"hostPID": true}, {"hostNetwork": false}, {"os": {"name": "windows"}},
        {"volumes": [{"name": "v", "hostPath": {"path": "/var/log"}}]},
        {"volumes": [{"name": "v", "nfs": {"server": "a.test", "path": "/"}}]},
        {"volumes": [{"name": "v", "emptyDir": {}}]},
    ]);
    let shared = [
        ("runAsNonRoot", json!([true, false, null])),
        ("runAsUser", json!([0, 1000])),
        ("seccompProfile", json!([{"type": "Unconfined"}, {"type": "RuntimeDefault"}, null])),
        ("seLinuxOptions", json!([{"type": "container_engine_t"}, {"type": "spc_t"}, {"role": "a"}, {"level": "s0"}])),
        ("appArmorProfile", json!([{"type": "Unconfined"}, {"type": "RuntimeDefault"}])),
    ];
    let of_pod = [("sysctls", json!([[{"name": "net.ipv4.tcp_rmem", "value": "1"}], [{"name": "a.b", "value": "1"}]]))];
    let of_container = [
        ("privileged", json!([true, false])),
        ("allowPrivilegeEscalation", json!([true, null])),
        ("procMount", json!(["Default", "Unmasked"])),
        (
            "capabilities",
            json!([null, {"drop": ["KILL"]}, {"drop": ["ALL"], "add": ["CHOWN"]}, {"drop": ["ALL"], "add": ["NET_RAW"]}]),
        ),
    ];
    // Few fields stray from the restricted level, so that no violation hides behind another.
    let strayed = |random: &mut Rng, mut context: Value, own: &[(&str, Value)]| {
        for (key, choices) in shared.iter().chain(own) {
            if random.u8(..16) == 0 {
                context[key] = pick(random, choices);
            }
        }
        context
    };
    let pod = |_| {
        let mut spec = if random.u8(..4) == 0 { pick(random, &pod_fields) } else { json!({}) };
        let context = json!({"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}});
        spec["securityContext"] = strayed(random, context, &of_pod);
        for (list, name) in [("containers", "app"), ("initContainers", "setup")] {
            let context = json!({"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}});
            spec[list] =
                json!([{"name": name, "image": name, "securityContext": strayed(random, context, &of_container)}]);
        }
        spec
    };
    let exclusions = json!([
        [],
        [{"controlName": "Host Namespaces"}, {"controlName": "Sysctls"}, {"controlName": "SELinux"}],
        [{"controlName": "Capabilities", "images": ["app"]}, {"controlName": "Seccomp", "images": ["*"]}],
        [{"controlName": "HostPath Volumes", "restrictedField": "spec.volumes[*].hostPath", "values": ["/var/*"]},
         {"controlName": "SELinux", "images": ["*"], "restrictedField": "spec.containers[*].securityContext.seLinuxOptions.type", "values": ["spc_t"]}],
    ]);
    let mut checks = Vec::new();
    for (level, version) in
        [("baseline", "v1.29"), ("baseline", "latest"), ("restricted", "v1.24"), ("restricted", "latest")]
    {
        let check = |exclude| json!({"podSecurity": {"level": level, "version": version, "exclude": exclude}});
        checks.extend(exclusions.as_array().unwrap().iter().map(check));
    }
    compare_as(["v1", "Pod"], &checks, &(0..120).map(pod).collect::<Vec<_>>());
}
