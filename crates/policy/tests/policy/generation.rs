use fairway_manifest::Value;
use fairway_policy::{Effect, GENERATED};

use crate::{Stub, check, policy, request, sound, summary, yaml};

const STORED: &str = "[
    {apiVersion: v1, kind: Secret, data: {k: v}, metadata: {namespace: base, name: key, uid: s1, resourceVersion: '7',
     creationTimestamp: then, managedFields: [{}], ownerReferences: [{uid: o}], annotations: {a: b}, labels: {share: all}}},
    {apiVersion: v1, kind: Secret, metadata: {namespace: base, name: private}},
    {apiVersion: v1, kind: Secret, metadata: {namespace: bank, name: other, labels: {share: all}}},
    {apiVersion: v1, kind: ConfigMap, metadata: {namespace: base, name: roots, labels: {share: all}}}]";
const SECRET: &str = "apiVersion: v1, kind: Secret";

#[track_caller]
fn run(generate: &str) -> (String, Vec<Value>) {
    let policy = sound(&policy("", &format!("generate: {{{generate}}}")));
    let findings =
        Stub::answering(STORED).evaluate(&policy, &request("object: {metadata: {uid: t1}, l: [a, null, b]}"));
    let objects =
        if let Effect::Generated { objects, .. } = &findings[0].effect { objects.clone() } else { Vec::new() };
    (summary(&findings), objects)
}

/// The labels of generation without their prefix, and the object without those.
fn split(object: &Value) -> (Value, Value) {
    let labels = || object.meta("labels").entries().iter();
    let own = labels().filter_map(|entry| Some((entry.key.strip_prefix(GENERATED)?, entry.value.clone())));
    let rest = labels().filter(|entry| !entry.key.starts_with(GENERATED));
    let rest = Value::object(rest.map(|entry| (entry.key.clone(), entry.value.clone())));
    (Value::object(own), object.with(&["metadata", "labels"], rest))
}

fn trigger_labels() -> Value {
    yaml(
        "{policy-name: p, policy-namespace: '', rule-name: r,
          trigger-group: '', trigger-version: v1, trigger-kind: Pod, trigger-namespace: shop, trigger-uid: t1}",
    )
}

#[test]
fn data_gets_its_name_from_the_rule_and_kyvernos_labels() {
    let (_, objects) = run(&format!(
        "{SECRET}, name: '{{{{ request.object.metadata.name }}}}-key', namespace: '{{{{ request.namespace }}}}',
         data: {{metadata: {{name: z, labels: {{a: b, app.kubernetes.io/managed-by: Helm}}}}, l: '{{{{ request.object.l }}}}'}}"
    ));
    let expected = yaml(
        "{apiVersion: v1, kind: Secret, l: [a, null, b],
          metadata: {name: web-key, namespace: shop, labels: {a: b, app.kubernetes.io/managed-by: kyverno}}}",
    );
    assert_eq!(objects.iter().map(split).collect::<Vec<_>>(), [(trigger_labels(), expected)]);
}

#[test]
fn a_clone_names_its_source_and_drops_what_the_server_set() {
    let clone = |namespace: &str| {
        run(&format!("{SECRET}, name: copy, namespace: {namespace}, clone: {{namespace: base, name: key}}")).1.remove(0)
    };
    let source = "{clone-source: '', source-group: '', source-version: v1, source-kind: Secret, source-namespace: base, source-uid: s1}";
    let expected = yaml(
        "{apiVersion: v1, kind: Secret, data: {k: v}, metadata: {name: copy, namespace: shop, annotations: {a: b},
          labels: {share: all, app.kubernetes.io/managed-by: kyverno}}}",
    );
    assert_eq!(split(&clone("shop")), (trigger_labels().merged(&yaml(source)), expected));
    assert_eq!(clone("base").meta("ownerReferences"), &yaml("[{uid: o}]"));
}

#[test]
fn the_outcome_names_everything_that_is_made() {
    let list = "cloneList: {namespace: base, kinds: [v1/Secret, v1/ConfigMap], selector: {matchLabels: {share: all}}}";
    let each =
        format!("list: request.object.l, {SECRET}, namespace: shop, name: '{{{{ element }}}}{{{{ elementIndex }}}}'");
    for (generate, expected, count) in [
        ("apiVersion: v1, kind: Namespace, name: a".to_owned(), "pass: generated Namespace/a", 1),
        (format!("namespace: shop, {list}"), "pass: generated Secret/key, ConfigMap/roots", 2),
        (format!("namespace: base, {list}"), "skip: there is nothing to generate", 0),
        (format!("{SECRET}, namespace: base, name: key, clone: {{namespace: base, name: key}}"), "skip", 0),
        (
            format!("{SECRET}, namespace: shop, name: a, clone: {{namespace: base, name: gone}}"),
            "error: the source v1/Secret base/gone does not exist",
            0,
        ),
        (
            format!("{SECRET}, namespace: shop, name: '{{{{ request.object.gone }}}}'"),
            "error: variable substitution",
            0,
        ),
        (format!("foreach: [{{{each}}}]"), "pass: generated Secret/a0, Secret/b2", 2),
        (
            format!("foreach: [{{{each}, preconditions: [{{key: '{{{{ element }}}}', operator: Equals, value: b}}]}}]"),
            "pass: generated Secret/b2",
            1,
        ),
        (
            format!(
                "foreach: [{{{each}, clone: {{namespace: base, name: key}}}}, {{list: '[`1`]', namespace: shop, {list}}}]"
            ),
            "pass: generated Secret/a0, Secret/b2, Secret/key, ConfigMap/roots",
            4,
        ),
    ] {
        let (outcome, objects) = run(&generate);
        assert!(outcome.starts_with(expected) && objects.len() == count, "{generate}\ngave {outcome}");
    }
}

#[test]
fn a_deletion_generates_only_where_the_rule_names_it() {
    let generate = "generate: {apiVersion: v1, kind: Namespace, name: a}";
    let deletion = "operation: DELETE, object: null, oldObject: {apiVersion: v1, kind: Pod}";
    check(generate, deletion, "none");
    check(&format!("match: {{resources: {{kinds: [Pod], operations: [DELETE]}}}}, {generate}"), deletion, "pass");
}

#[test]
fn flags_decide_what_the_controller_keeps_up() {
    for (spec, flags, expected) in [
        ("", "", [false, false, false]),
        ("generateExisting: true", "", [true, false, false]),
        ("generateExisting: true", "generateExisting: false", [false, false, false]),
        ("", "synchronize: true", [false, true, true]),
        ("", "synchronize: true, orphanDownstreamOnPolicyDelete: true", [false, true, false]),
        ("", "synchronize: true, clone: {namespace: base, name: key}", [false, true, false]),
    ] {
        let policy = sound(&policy(spec, &format!("generate: {{{SECRET}, namespace: shop, name: a, {flags}}}")));
        let duty = &policy.rules[0].duty;
        assert_eq!([duty.covers_existing, duty.synchronizes, duty.takes_its_objects], expected, "{spec} {flags}");
    }
}
