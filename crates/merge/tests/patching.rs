//! JSON Patches, and the overlay of a `patchStrategicMerge`.
#![cfg(test)]

use fairway_manifest::{Value, object};
use fairway_merge::{json_patch, overlay};
use proptest::{prelude::*, test_runner::RngSeed};

const POD: &str = "apiVersion: v1, kind: Pod";

/// From the inside of a flow map.
fn map(text: &str) -> Value {
    fairway_manifest::read(&format!("{{{text}}}")).unwrap().remove(0).value
}

/// `expected` is the inside of the result, or a part of the error.
#[track_caller]
fn check(result: Result<Value, String>, expected: Result<&str, &str>, case: &str) {
    match (result, expected) {
        (Ok(value), Ok(expected)) => assert_eq!(value.to_string(), map(expected).to_string(), "{case}"),
        (Err(error), Err(expected)) => assert!(error.contains(expected), "{case}: {error}"),
        (result, _) => panic!("{case}: {result:?}"),
    }
}

#[test]
fn operations_follow_the_rfc_with_kyvernos_additions() {
    for (operation, expected) in [
        ("op: add, path: /l/0, value: 0", Ok("l: [0, 1, 2]")),
        ("op: add, path: /l/-, value: 3", Ok("l: [1, 2, 3]")),
        ("op: add, path: /l/-1, value: 3", Ok("l: [1, 2, 3]")),
        ("op: add, path: /l/3, value: 3", Err("`add` at `/l/3`: the list has no place 3")),
        ("op: add, path: /l/0/a, value: 3", Err("has no `a`")),
        ("op: add, path: /a~1b/~01, value: 3", Ok("l: [1, 2], a/b: {~1: 3}")),
        ("op: add, path: /m/-, value: 3", Ok("l: [1, 2], m: [3]")),
        ("op: add, path: /m/2/k, value: 3", Ok("l: [1, 2], m: [null, null, {k: 3}]")),
        ("op: add, path: /m/99999999999/k, value: 3", Err("no place")),
        ("op: add, path: /m/40/40/40/k, value: 3", Err("no place")),
        ("op: add, path: l, value: 3", Err("starts with `/`")),
        ("op: remove, path: /l/-2", Ok("l: [2]")),
        ("op: remove, path: /l/2", Ok("l: [1, 2]")),
        ("op: remove, path: /m/k", Ok("l: [1, 2]")),
        ("op: replace, path: /l/1, value: 3", Ok("l: [1, 3]")),
        ("op: replace, path: /m, value: 3", Err("nothing to replace")),
        ("op: copy, from: /l/0, path: /m", Ok("l: [1, 2], m: 1")),
        ("op: move, from: /l/0, path: /l/1", Ok("l: [2, 1]")),
        ("op: move, from: /m, path: /k", Err("leads to nothing")),
        ("op: test, path: /l, value: [1, 2]", Ok("l: [1, 2]")),
        ("op: test, path: /m, value: null", Ok("l: [1, 2]")),
        ("op: test, path: /l/0, value: '1'", Err("the test failed")),
        ("op: append, path: /l", Err("no operation")),
        (&format!("op: add, path: {}, value: 3", "/a".repeat(10_000)), Err("has at most")),
    ] {
        check(json_patch::apply(&map("l: [1, 2]"), &map(operation)), expected, operation);
    }
}

#[test]
fn an_added_item_is_known_again_after_others_have_changed_it() {
    let document = map("l: [{name: a, default: 1, env: [z, x]}], m: {}");
    for (operation, is_repeat) in [
        ("path: /l/-, value: {name: a, env: [x, z], tty: false}", true),
        ("path: /l/0, value: {name: a, env: [w]}", false),
        ("path: /gone/-, value: a", false),
        ("path: /m/0, value: a", false),
        ("path: /l, value: []", false),
    ] {
        let operations = [map(&format!("op: add, {operation}"))];
        assert_eq!(json_patch::without_repeats(&document, &operations).is_empty(), is_repeat, "{operation}");
    }
}

#[test]
fn the_search_for_an_item_ends_at_a_limit() {
    let long = Value::array(0..5000);
    let operation = object! { "op": "add", "path": "/-", "value": &long };
    assert_eq!(json_patch::without_repeats(&Value::array([long]), &[operation]).len(), 1);
}

#[test]
fn a_difference_touches_only_what_changed() {
    for (from, to, expected) in [
        ("a: 1", "a: 1", ""),
        ("m: {a: 1, b: 1}", "m: {a: 2, b: 1}", "{op: replace, path: /m/a, value: 2}"),
        ("a/b: 1", "c~: 1", "{op: remove, path: /a~1b}, {op: add, path: /c~0, value: 1}"),
        ("l: [a, b]", "l: [c, a, b]", "{op: add, path: /l/0, value: c}"),
        ("l: [a, b]", "l: [a, b, c]", "{op: add, path: /l/2, value: c}"),
        ("l: [a, b, c]", "l: [a, c]", "{op: remove, path: /l/1}"),
    ] {
        assert_eq!(json_patch::between(&map(from), &map(to)), map(&format!("all: [{expected}]")).field("all").items());
    }
}

#[test]
fn an_overlay_merges_maps_and_keyed_lists() {
    let abc = "volumes: [{name: a}, {name: b, k: 1}, {name: c}]";
    let dns =
        "containers: [{name: a, ports: [{containerPort: 53, protocol: TCP}, {containerPort: 53, protocol: UDP}]}]";
    for (live, patch, expected) in [
        ("m: {a: 1, b: 1}, k: null", "m: {a: null, c: {d: null}}", Ok("m: {b: 1, c: {}}, k: null")),
        ("a: x, b: x, c: 1", "a: 2, b: true, c: x", Ok("a: '2', b: 'true', c: x")),
        ("m: {a: 1, b: 1}", "m: {$patch: replace, a: 2}", Ok("m: {a: 2}")),
        ("m: {a: 1}", "m: {$patch: delete}", Ok("")),
        ("m: {a: 1}", "m: {$patch: drop}", Err("`drop` is not one of")),
        ("m: {a: 1}", "m: [a]", Err("`m` is of type")),
        ("tolerations: [{key: a}]", "tolerations: [{key: b}]", Ok("tolerations: [{key: b}]")),
        (
            abc,
            "volumes: [{name: z}, {name: b, j: 2}]",
            Ok("volumes: [{name: z}, {name: b, j: 2, k: 1}, {name: a}, {name: c}]"),
        ),
        (abc, "volumes: []", Ok(abc)),
        (abc, "volumes: [{name: b, $patch: delete}]", Ok("volumes: [{name: a}, {name: c}]")),
        (abc, "volumes: [{$patch: replace}, {name: z}]", Ok("volumes: [{name: z}]")),
        (abc, "volumes: [{k: 1}]", Err("needs its `name`")),
        ("", "volumes: [{name: a, k: 1}, {name: a, k: 2}]", Ok("volumes: [{name: a, k: 1}]")),
        // The last of two variables wins in a container, so one that was left would undo the patch.
        (
            "env: [{name: a, value: x}, {name: a, value: z}]",
            "env: [{name: a, value: p}]",
            Ok("env: [{name: a, value: p}]"),
        ),
        ("", dns, Ok(dns)),
        (dns, dns, Ok(dns)),
        (
            dns,
            "containers: [{name: a, ports: [{containerPort: 53, protocol: UDP, name: u}]}]",
            Ok(&dns.replace("UDP", "UDP, name: u")),
        ),
    ] {
        let [object, patch] = [live, patch].map(|spec| map(&format!("{POD}, spec: {{{spec}}}")));
        check(overlay(&object, &patch).map(|after| after.field("spec").clone()), expected, &patch.to_string());
    }
}

#[test]
fn the_kind_decides_which_lists_merge() {
    let lists = |name: &str| {
        format!(
            "metadata: {{finalizers: [{name}]}}, spec: {{volumes: [{{name: {name}}}]}}, status: {{conditions: [{{type: {name}}}]}}"
        )
    };
    for (head, lengths) in [(POD, [2, 2, 2]), ("apiVersion: a.test/v1, kind: Thing", [2, 1, 1])] {
        let after = overlay(&map(&format!("{head}, {}", lists("a"))), &map(&lists("b"))).unwrap();
        let paths = [["metadata", "finalizers"], ["spec", "volumes"], ["status", "conditions"]];
        assert_eq!(paths.map(|path| after.at(&path).items().len()), lengths, "{head}");
    }
}

fn values() -> impl Strategy<Value = Value> {
    prop_oneof![Just(Value::Null), (0..3).prop_map(Value::from)].prop_recursive(4, 24, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::array),
            prop::collection::vec(("a|0|-|/|~1|", inner), 0..4).prop_map(Value::object),
        ]
    })
}

/// Pods whose lists may repeat a key. In a patch, items may also be deleted.
fn pods(is_patch: bool) -> impl Strategy<Value = Value> {
    let list =
        |item: BoxedStrategy<Value>| {
            let item = (item, 0..6).prop_map(move |(item, dice)| {
                if is_patch && dice == 0 { item.with(&["$patch"], "delete".into()) } else { item }
            });
            prop::collection::vec(item, 0..4).prop_map(Value::array)
        };
    let scalar = || prop_oneof![Just(Value::Null), (0..2).prop_map(Value::from), "x|z".prop_map(Value::from)];
    let env = ("a|b", scalar()).prop_map(|(name, value)| object! { "name": name, "value": value });
    let port = (1..3, "TCP|UDP|", scalar()).prop_map(|(port, protocol, name)| {
        object! { "containerPort": port, "protocol": protocol, "name": name }.compact()
    });
    let container = ("a|b|c", list(env.boxed()), list(port.boxed()))
        .prop_map(|(name, env, ports)| object! { "name": name, "env": env, "ports": ports }.compact());
    list(container.boxed()).prop_map(|containers| map(POD).with(&["spec", "containers"], containers))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_difference_leads_where_it_was_made_to(from in values(), to in values()) {
        let operations = json_patch::between(&from, &to);
        prop_assert_eq!(operations.iter().try_fold(from, |value, one| json_patch::apply(&value, one)), Ok(to));
    }

    #[test]
    fn a_second_overlay_changes_nothing_more(live in pods(false), patch in pods(true)) {
        let once = overlay(&live, &patch).unwrap();
        prop_assert_eq!(overlay(&once, &patch).unwrap().to_string(), once.to_string());
    }
}

#[test]
fn only_what_an_earlier_pass_added_is_left_out() {
    let document = map("args: [--level, '1', --workers, '2'], list: [{name: b}, {name: a}]");
    for (operations, left) in [
        ("{op: add, path: /args/-, value: --level}, {op: add, path: /args/-, value: '1'}", 0),
        ("{op: add, path: /args/-, value: --level}, {op: add, path: /args/-, value: '2'}", 2),
        (
            "{op: add, path: /list/0, value: {name: a}}, {op: add, path: /list/0/tty, value: true}, {op: add, path: /b, value: 1}",
            1,
        ),
    ] {
        let given = map(&format!("all: [{operations}]"));
        assert_eq!(json_patch::without_repeats(&document, given.field("all").items()).len(), left, "{operations}");
    }
}
