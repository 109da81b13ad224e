use fairway_manifest::Value;
use fairway_policy::{Finding, Status};

use crate::{Stub, check, compile, policy, request, sound, summary, yaml};

const TWO: &str = "containers: [{name: a, image: 'x:1', tty: true}, {name: b, image: 'y:latest'}]";

/// The object after the policy. A second pass must leave that as it is.
#[track_caller]
fn mutated(policy: &Value, object: &str) -> Value {
    let (policy, mut request) = (sound(policy), request(&format!("object: {{{object}}}")));
    let [once, twice] = [(); 2].map(|()| {
        let findings = Stub::failing().evaluate(&policy, &request);
        assert!(findings.iter().all(|finding| finding.status != Status::Error), "{}", summary(&findings));
        request = request.with_object(findings.iter().rev().find_map(Finding::patched).unwrap_or(&request.subject));
        request.subject.clone()
    });
    assert_eq!(twice.to_string(), once.to_string(), "a second pass changed it");
    once
}

/// All three are the insides of flow maps: of `mutate`, and of a Pod's spec before and after.
#[track_caller]
fn turns(mutate: &str, before: &str, after: &str) {
    let object = mutated(&policy("", &format!("mutate: {{{mutate}}}")), &format!("spec: {{{before}}}"));
    assert_eq!(object.field("spec").to_string(), yaml(&format!("{{{after}}}")).to_string(), "{mutate}");
}

fn overlay(spec: &str) -> String {
    format!("patchStrategicMerge: {{spec: {{{spec}}}}}")
}

fn operations(text: &str) -> String {
    format!("patchesJson6902: {}", Value::from(text))
}

#[test]
fn anchors_in_a_map_decide_what_is_patched() {
    for (patch, before, after) in [
        ("a: 2, b: null", "a: 1, b: 1, c: 1", "a: 2, c: 1"),
        ("+(a): 2, +(b): 2", "a: 1", "a: 1, b: 2"),
        ("+(a): 2", "a: null", "a: null"),
        ("m: {+(a): {b: 1}}", "", "m: {a: {b: 1}}"),
        ("+(m): {a: 2, b: 2}", "m: {a: 1}", "m: {a: 1}"),
        ("(a): 'x*', b: 2", "a: xy", "a: xy, b: 2"),
        ("(a): 'x*', b: 2", "a: z", "a: z"),
        ("(a): '*', b: 2", "", ""),
        ("(a): '>3', b: 2", "a: 4", "a: 4, b: 2"),
        ("(a): 'true', b: 2", "a: true", "a: true, b: 2"),
        ("(m): {a: '?*'}, b: 2", "m: {a: x}", "m: {a: x}, b: 2"),
        ("m: {(a): 1}, b: 2", "m: {a: 0}", "m: {a: 0}"),
        ("(m): {+(b): 2}", "m: {a: 1}", "m: {a: 1, b: 2}"),
        ("(m): {+(b): 2}", "", ""),
        ("m: {<(a): 1}, b: 2", "m: {a: 1}", "m: {a: 1}, b: 2"),
        ("m: {<(a): 1}, b: 2", "", ""),
        ("=(a): 1, X(b): 1, ^(c): 1", "", "=(a): 1, X(b): 1, ^(c): 1"),
        ("volumes: [{name: v, emptyDir: {}}]", "", "volumes: [{name: v, emptyDir: {}}]"),
        ("'{{ request.object.spec.k }}': '{{ request.object.spec.v }}'", "k: a, v: [1]", "k: a, v: [1], a: [1]"),
    ] {
        turns(&overlay(patch), before, after);
    }
}

#[test]
fn anchors_in_a_list_choose_its_items() {
    let (a, b) = ("name: a, image: 'x:1', tty: true", "name: b, image: 'y:latest'");
    for (patch, after) in [
        ("containers: [{(name): '*', p: 1}]", format!("containers: [{{{a}, p: 1}}, {{{b}, p: 1}}]")),
        ("containers: [{(image): '*:latest', p: 1}]", format!("containers: [{{{b}, p: 1}}, {{{a}}}]")),
        ("containers: [{(image): 'z*', p: 1}], q: 1", format!("{TWO}, q: 1")),
        ("containers: [{(name): '*', +(tty): false}]", format!("containers: [{{{b}, tty: false}}, {{{a}}}]")),
        ("containers: [{(name): a, p: 1}, {(name): b, p: 2}]", format!("containers: [{{{a}, p: 1}}, {{{b}, p: 2}}]")),
        ("containers: [{(image): 'x*', $patch: delete}]", format!("containers: [{{{b}}}]")),
        (
            "containers: [{(name): a, env: [{name: E, value: v}]}]",
            format!("containers: [{{{a}, env: [{{name: E, value: v}}]}}, {{{b}}}]"),
        ),
        ("initContainers: [{(name): '*', p: 1}]", TWO.to_owned()),
        ("containers: [{<(image): 'y*'}], q: 1", format!("{TWO}, q: 1")),
        ("containers: [{<(image): 'y*', p: 1}]", TWO.to_owned()),
        ("containers: [{<(image): 'z*'}], q: 1", TWO.to_owned()),
        ("initContainers: [{<(image): '*'}], q: 1", TWO.to_owned()),
    ] {
        turns(&overlay(patch), TWO, &after);
    }
}

#[test]
fn operations_take_variables_as_values() {
    for (text, before, after) in [
        ("- op: add\n  path: /spec/m/a~1b\n  value: 1", "", "m: {a/b: 1}"),
        (
            r#"[{"op": "replace", "path": "/spec/a", "value": 2}, {"op": "remove", "path": "/spec/b"}]"#,
            "a: 1, b: 1",
            "a: 2",
        ),
        ("[{op: add, path: '/spec/{{ request.object.spec.a }}', value: 1}]", "a: k", "a: k, k: 1"),
        ("[{op: add, path: /spec/b, value: {{ request.object.spec.a }} }]", "a: '5'", "a: '5', b: 5"),
        ("[{op: add, path: /spec/b, value: '{{ request.object.spec.a }}'}]", "a: 5", "a: 5, b: '5'"),
        ("[{op: add, path: /spec/b, value: {{ request.object.spec.a }} }]", "a: {c: [1]}", "a: {c: [1]}, b: {c: [1]}"),
        ("[{op: add, path: /spec/b, value: {{ request.object.spec.a }}0 }]", "a: x", "a: x, b: x0"),
        ("[{op: add, path: /spec/b, value: {{ request.object.spec.a }} }]", "a: ''", "a: '', b: ''"),
        ("[{op: add, path: /spec/l/-, value: {name: b}}]", "l: [{name: a}]", "l: [{name: a}, {name: b}]"),
        ("[{op: add, path: /spec/l/0, value: {name: a}}]", "l: [{name: a, default: 1}]", "l: [{name: a, default: 1}]"),
        (
            "[{op: add, path: /spec/l/-, value: -v}, {op: add, path: /spec/l/-, value: b}]",
            "l: [-v, a]",
            "l: [-v, a, -v, b]",
        ),
    ] {
        turns(&operations(text), before, after);
    }
}

#[test]
fn a_value_cannot_add_operations() {
    let text = "- op: add\n  path: /spec/b\n  value: \"{{ request.object.spec.a }}\"";
    let value = Value::from("x\"\n- op: add\n  path: /spec/hostPID\n  value: \"true");
    for text in [text, &text.replace('"', "")] {
        turns(&operations(text), &format!("a: {value}"), &format!("a: {value}, b: {value}"));
    }
}

#[test]
fn the_outcome_says_what_was_done() {
    for (mutate, expected) in [
        (overlay("a: 2"), "pass: mutated Pod/web in namespace shop"),
        (overlay("a: 1"), "skip: no patches applied"),
        (overlay("a: {b: 1}"), "error: failed to patch resource: `a` is of type"),
        (overlay("a: '{{ request.object.gone }}'"), "error: variable substitution failed"),
        (operations("[{op: add, path: /b, value: 1}, {op: test, path: /spec/a, value: 2}]"), "error: failed to patch"),
        (operations("[{op: replace, path: '', value: 1}]"), "error: failed to patch resource: the result is not"),
        (format!("foreach: [{{list: request.object.gone, {}}}]", overlay("a: 2")), "skip: 0 elements processed"),
    ] {
        check(&format!("mutate: {{{mutate}}}"), "object: {metadata: {namespace: shop}, spec: {a: 1}}", expected);
    }
    let deletion = "operation: DELETE, object: null, oldObject: {apiVersion: v1, kind: Pod}";
    check(&format!("mutate: {{{}}}", overlay("a: 2")), deletion, "none");
}

#[test]
fn loops_go_in_their_order() {
    let append = operations("[{op: add, path: /spec/out/-, value: '{{ elementIndex }}{{ element }}'}]");
    let prepend = overlay("volumes: [{name: '{{ element }}'}]");
    for (entry, added) in [
        (append.clone(), "out: [0a, 2b]"),
        (format!("order: Descending, {append}"), "out: [2b, 0a]"),
        (format!("preconditions: [{{key: '{{{{ element }}}}', operator: Equals, value: b}}], {append}"), "out: [2b]"),
        (prepend.clone(), "volumes: [{name: a}, {name: b}]"),
        (format!("order: Ascending, {prepend}"), "volumes: [{name: b}, {name: a}]"),
        (
            format!(
                "context: [{{name: up, variable: {{jmesPath: to_upper(element)}}}}], {}",
                overlay("'{{ up }}': '{{ elementIndex }}'")
            ),
            "A: 0, B: 2",
        ),
        (
            format!("foreach: [{{list: '[`1`, `2`]', {}}}]", overlay("'{{ element0 }}{{ element1 }}': 0")),
            "a1: 0, a2: 0, b1: 0, b2: 0",
        ),
    ] {
        let list = "l: [a, null, b]";
        turns(&format!("foreach: [{{list: request.object.spec.l, {entry}}}]"), list, &format!("{list}, {added}"));
    }
}

#[test]
fn a_loop_finds_the_work_of_the_loop_before_it() {
    let (first, second) = (overlay("l: [a]"), overlay("'{{ element }}': 1"));
    let loops = format!("foreach: [{{list: '[`1`]', {first}}}, {{list: request.object.spec.l, {second}}}]");
    turns(&loops, "", "l: [a], a: 1");
}

#[test]
fn a_rule_finds_the_work_of_the_rules_before_it() {
    let rules = yaml(
        "[{name: a, match: {resources: {kinds: [Pod]}}, mutate: {patchStrategicMerge: {metadata: {labels: {tier: gold}}}}},
          {name: b, match: {resources: {kinds: [Pod], selector: {matchLabels: {tier: gold}}}},
           mutate: {patchStrategicMerge: {spec: {class: '{{ request.object.metadata.labels.tier }}'}}}}]",
    );
    assert_eq!(
        mutated(&policy("", "").with(&["spec", "rules"], rules.clone()), "").field("spec"),
        &yaml("class: gold")
    );
    let only_one = policy("applyRules: One", "").with(&["spec", "rules"], rules);
    assert_eq!(Stub::failing().outcome(&only_one, ""), "pass: mutated Pod/web");
}

#[test]
fn a_mutation_of_pods_reaches_the_templates_of_their_controllers() {
    let each = format!(
        "foreach: [{{list: request.object.spec.containers, {}}}]",
        overlay("containers: [{name: '{{ element.name }}', tty: true}]")
    );
    for mutate in [overlay("containers: [{(name): '*', tty: true}]"), each] {
        for (kind, wrapping) in [
            ("apiVersion: apps/v1, kind: Deployment", "{template: {spec: POD}}"),
            ("apiVersion: batch/v1, kind: CronJob", "{jobTemplate: {spec: {template: {spec: POD}}}}"),
        ] {
            let spec = |more: &str| {
                wrapping.replace("POD", &format!("{{containers: [{{name: a{more}}}, {{name: b{more}}}]}}"))
            };
            let object = mutated(&policy("", &format!("mutate: {{{mutate}}}")), &format!("{kind}, spec: {}", spec("")));
            assert_eq!(object.field("spec"), &yaml(&spec(", tty: true")), "{mutate}");
        }
    }
}

#[test]
fn operations_targets_and_generations_are_not_repeated_for_controllers() {
    let remove = operations("[{op: remove, path: /a}]");
    for (rule, count) in [
        (format!("mutate: {{{}}}", overlay("a: 1")), 2),
        (format!("mutate: {{{remove}}}"), 0),
        (format!("mutate: {{foreach: [{{list: request.object.a, {remove}}}]}}"), 0),
        (format!("mutate: {{targets: [{{kind: Secret}}], {}}}", overlay("a: 1")), 0),
        ("generate: {apiVersion: v1, kind: Namespace, name: a}".to_owned(), 0),
    ] {
        assert_eq!(compile(&policy("", &rule)).generated.len(), count, "{rule}");
    }
}
