//! Seeded random patterns and conditions, judged by `kyverno apply` and by ours.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};
use xtask::tools;

use crate::{FAIRWAY, Folder};

/// Set `SEED` to explore others.
fn random() -> Rng {
    Rng::with_seed(std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap()))
}

fn compare(checks: &[Value], specs: &[Value]) {
    let rule = |(index, check): (usize, &Value)| json!({"name": index.to_string(), "match": {"any": [{"resources": {"kinds": ["Thing"]}}]}, "validate": check});
    let policy = json!({"apiVersion": "kyverno.io/v1", "kind": "ClusterPolicy", "metadata": {"name": "p"},
                        "spec": {"rules": checks.iter().enumerate().map(rule).collect::<Vec<_>>()}});
    let thing = |(index, spec): (usize, &Value)| {
        format!(
            "---\n{}\n",
            json!({"apiVersion": "a.test/v1", "kind": "Thing", "metadata": {"name": index.to_string()}, "spec": spec})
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

fn pick(random: &mut Rng, choices: &Value) -> Value {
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
