//! Three-way merges and merge patches.
#![cfg(test)]

use fairway_manifest::Value;
use fairway_merge::{patch, patched, three_way};
use proptest::{prelude::*, test_runner::RngSeed};

#[track_caller]
fn check(head: &str, [last, target, live, expected]: [&str; 4]) {
    let object = |spec: &str| fairway_manifest::read(&format!("{head}\nspec: {{{spec}}}")).unwrap().remove(0).value;
    assert_eq!(three_way(&object(last), &object(target), &object(live)).to_string(), object(expected).to_string());
}

const DEPLOYMENT: &str = "apiVersion: apps/v1\nkind: Deployment";

#[test]
fn only_what_was_applied_is_taken_away() {
    check(DEPLOYMENT, ["a: 1, b: 1", "a: 2, c: null", "a: 1, b: 1, c: 1, replicas: 7", "a: 2, replicas: 7"]);
}

#[test]
fn keyed_lists_keep_what_others_added() {
    let live = "containers: [{name: proxy}, {name: a, pull: Always}, {name: b}]";
    check(
        DEPLOYMENT,
        [
            "containers: [{name: a}, {name: b}]",
            "containers: [{name: c}, {name: a, image: x}]",
            live,
            "containers: [{name: proxy}, {name: c}, {name: a, image: x, pull: Always}]",
        ],
    );
    check("apiVersion: a.test/v1\nkind: Thing", ["", "containers: [{name: c}]", live, "containers: [{name: c}]"]);
}

#[test]
fn repeated_keys_are_matched_in_turn() {
    let target = "ports: [{port: 53, protocol: TCP}, {port: 53, protocol: UDP}]";
    let live = "ports: [{port: 53, protocol: TCP, nodePort: 1}, {port: 53, protocol: UDP, nodePort: 2}]";
    check("apiVersion: v1\nkind: Service", [target, target, live, live]);
}

#[test]
fn a_union_drops_the_defaults_of_its_old_member() {
    check(
        DEPLOYMENT,
        [
            "",
            "strategy: {type: Recreate}",
            "strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}",
            "strategy: {type: Recreate}",
        ],
    );
    check(
        DEPLOYMENT,
        [
            "",
            "volumes: [{name: a, secret: {}}]",
            "volumes: [{name: a, emptyDir: {}}]",
            "volumes: [{name: a, secret: {}}]",
        ],
    );
}

fn maps() -> impl Strategy<Value = Value> {
    let items = prop::collection::vec((0..3, 0..2), 0..4).prop_map(|items| {
        Value::array(items.into_iter().map(|(name, a)| fairway_manifest::object! { "name": name, "a": a }))
    });
    let map = |inner: BoxedStrategy<Value>| prop::collection::vec(("a|b|env", inner), 0..3).prop_map(Value::object);
    map(prop_oneof![(0..3).prop_map(Value::from), items].prop_recursive(3, 12, 3, map).boxed())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_patch_leads_where_it_was_made_to(from in maps(), to in maps()) {
        prop_assert_eq!(patched(&from, &patch(&from, &to)), to);
    }

    #[test]
    fn applying_twice_changes_nothing_more(last in maps(), target in maps(), live in maps()) {
        let once = three_way(&last, &target, &live);
        prop_assert_eq!(three_way(&target, &target, &once), once);
    }
}
