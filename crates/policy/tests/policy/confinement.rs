use fairway_manifest::Value;
use fairway_policy::{Effect, Need, Severity};

use crate::{Stub, compile, policy, request, sound, summary, yaml};

fn tenant(rule: &str) -> Value {
    policy("", rule).merged(&yaml("{kind: Policy, metadata: {namespace: shop}}"))
}

/// What a tenant's rule fetches when the object's field `x` holds `input`.
fn fetched(entry: &str, input: &str) -> Vec<Need> {
    let rule = format!(
        "context: [{{name: v, {entry}}}], validate: {{deny: {{conditions: [{{key: '{{{{ v }}}}', operator: Equals, value: 0}}]}}}}"
    );
    assert_eq!(compile(&tenant(&rule)).problems(Severity::Error).next(), None);
    let world = Stub::answering("{data: {}}");
    let outcome = world.outcome(&tenant(&rule), &format!("object: {{x: '{input}'}}"));
    assert_eq!(outcome.starts_with("error"), world.fetched.borrow().is_empty(), "{outcome}");
    world.fetched.take()
}

#[test]
fn a_namespaced_policy_calls_only_its_own_namespace() {
    let call = "apiCall: {urlPath: '{{ request.object.x }}'}";
    for path in [
        "/api/v1/namespaces/shop/pods?labelSelector=a in (b)",
        "/apis/apps/v1/namespaces/shop/deployments/a/scale",
        "/api/v1/namespaces/shop/",
    ] {
        assert_eq!(fetched(call, path).len(), 1, "{path}");
    }
    for path in [
        "/api/v1/secrets",
        "/api/v1/namespaces",
        "/api/v1/namespaces/bank/secrets",
        "/api/v1/namespaces/shop/../bank/secrets",
        "/api/v1/namespaces/shop/%2e%2e/bank",
        "/api/v1/namespaces/shop/%252e%252e/bank",
        "/api/v1/namespaces/shop/..%2Fbank%2Fsecrets",
        "/api/v1/secrets?x=/api/v1/namespaces/shop/",
        "/api/v1/nodes/a/proxy/namespaces/shop/pods",
        "/api/v1/namespaces/shop/services/a/proxy",
        "https://elsewhere.test/api/v1/namespaces/shop/pods",
    ] {
        assert_eq!(fetched(call, path), [], "{path}");
    }
    assert_eq!(
        fetched("apiCall: {method: POST, urlPath: '{{ request.object.x }}'}", "/api/v1/namespaces/shop/pods"),
        []
    );
}

#[test]
fn a_namespaced_policy_reads_only_its_own_config_maps_and_resolves_no_names() {
    assert_eq!(fetched("configMap: {name: a, namespace: '{{ request.object.x }}'}", "shop").len(), 1);
    assert_eq!(fetched("configMap: {name: a, namespace: '{{ request.object.x }}'}", "bank"), []);
    assert_eq!(fetched("configMap: {name: '{{ request.object.x }}'}", "../../bank/configmaps/a"), []);
    assert_eq!(fetched("variable: {jmesPath: 'is_external_url(request.object.x)'}", "https://elsewhere.test"), []);
}

#[test]
fn a_namespaced_policy_judges_only_its_own_namespace() {
    let everything = tenant("match: {resources: {kinds: ['*']}}, validate: {deny: {}}");
    assert!(Stub::failing().outcome(&everything, "").starts_with("fail"));
    for fields in ["namespace: bank", "namespace: ''", "object: {kind: Namespace, metadata: {name: shop}}"] {
        assert_eq!(Stub::failing().outcome(&everything, fields), "none");
    }
}

#[test]
fn loops_and_chains_of_entries_end_at_a_limit() {
    let nested = (0..8).fold("deny: {conditions: {any: []}}".to_owned(), |inner, _| {
        format!("foreach: [{{list: request.object.x, {inner}}}]")
    });
    let entries = |count: usize, value: &str| {
        format!(
            "{{name: v, variable: {{value: a}}}}, {}",
            format!("{{name: v, variable: {{value: {value}}}}},").repeat(count)
        )
    };
    let uses = |context: String| format!("context: [{context}], validate: {{pattern: {{a: '{{{{ v }}}}'}}}}");
    for rule in [
        format!("validate: {{{nested}}}"),
        uses(entries(50, "'{{v}}{{v}}'")),
        uses(entries(50, "['{{v}}', '{{v}}']")),
        uses(entries(500, "'{{v}}'")),
    ] {
        let outcome = Stub::failing().outcome(&tenant(&rule), &format!("object: {{x: {:?}}}", [1; 50]));
        assert!(outcome.starts_with("error") && outcome.contains("passed its limit"), "{outcome}");
    }
}

/// The namespaces of what a tenant's rule makes or changes, when the object's field `x` holds `input`.
#[track_caller]
fn written(rule: &str, input: &str) -> Vec<String> {
    let world = Stub::answering(
        "[{apiVersion: v1, kind: Secret, metadata: {namespace: shop, name: key}},
          {apiVersion: v1, kind: Secret, metadata: {namespace: bank, name: key}},
          {apiVersion: v1, kind: Node, metadata: {name: key}}]",
    );
    let rule = rule.replace('X', "'{{ request.object.x }}'");
    let findings = world.evaluate(&sound(&tenant(&rule)), &request(&format!("object: {{x: {input}}}")));
    for need in world.fetched.take() {
        assert!(matches!(&need, Need::Objects(what) if what.namespace == "shop" && what.is_confined), "{need:?}");
    }
    match &findings[0].effect {
        Effect::Generated { objects, .. } => objects.iter().map(|one| one.namespace().to_owned()).collect(),
        Effect::Targets(patches) => patches.iter().map(|one| one.after.namespace().to_owned()).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn a_namespaced_policy_generates_and_clones_only_in_its_own_namespace() {
    for generate in [
        "apiVersion: v1, kind: Secret, name: a, namespace: X, data: {metadata: {namespace: bank}}",
        "foreach: [{list: '[`1`]', apiVersion: v1, kind: Secret, name: a, namespace: X}]",
        "apiVersion: v1, kind: Secret, name: a, namespace: X, clone: {namespace: shop, name: key}",
        "apiVersion: v1, kind: Secret, name: a, namespace: shop, clone: {namespace: X, name: key}",
    ] {
        let rule = format!("generate: {{{generate}}}");
        assert_eq!(written(&rule, "shop"), ["shop"], "{generate}");
        for namespace in ["bank", "''", "'*'", "'sho?'", "shop/../bank", "null", "[shop]"] {
            assert_eq!(written(&rule, namespace), [""; 0], "{generate} with {namespace}");
        }
    }
    for namespace in ["bank", "''", "'*'"] {
        let rule = "generate: {namespace: shop, cloneList: {namespace: X, kinds: [v1/Secret]}}";
        assert_eq!(written(rule, namespace), [""; 0], "{namespace}");
    }
    let node = "generate: {apiVersion: v1, kind: Node, name: a, namespace: shop, clone: {namespace: shop, name: key}}";
    assert_eq!(written(node, "a"), [""; 0]);
}

#[test]
fn a_namespaced_policy_mutates_only_targets_in_its_own_namespace() {
    let rule = |kind: &str| {
        format!("mutate: {{targets: [{{apiVersion: v1, kind: {kind}, namespace: X}}], patchStrategicMerge: {{a: b}}}}")
    };
    for (namespace, expected) in [("shop", &["shop"][..]), ("''", &["shop"]), ("bank", &[]), ("'*'", &[])] {
        assert_eq!(written(&rule("Secret"), namespace), expected, "{namespace}");
        assert_eq!(written(&rule("Node"), namespace), [""; 0], "{namespace}");
    }
}

#[test]
fn a_namespaced_policy_that_names_what_is_not_its_own_is_refused() {
    for (rule, expected) in [
        ("generate: {apiVersion: v1, kind: Secret, name: a, namespace: bank}", "generate.namespace"),
        (
            "generate: {apiVersion: v1, kind: Secret, name: a, namespace: shop, clone: {namespace: bank, name: a}}",
            "clone.namespace",
        ),
        ("generate: {namespace: shop, cloneList: {namespace: bank, kinds: [v1/Secret]}}", "cloneList.namespace"),
        ("mutate: {targets: [{kind: Secret, namespace: bank}], patchStrategicMerge: {a: b}}", "targets[0].namespace"),
        ("context: [{name: g, globalReference: {name: g}}], validate: {pattern: {a: '{{ g }}'}}", "global context"),
    ] {
        assert_eq!(compile(&policy("", rule)).problems(Severity::Error).next(), None);
        // If it is stored all the same, it reaches nothing.
        let world = Stub::answering("[]");
        let outcome = world.outcome(&tenant(rule), "");
        assert!(outcome.starts_with("error: the rule cannot be run") && outcome.contains(expected), "{outcome}");
        assert_eq!(world.fetched.take(), []);
    }
}

#[test]
fn a_service_call_of_a_namespaced_policy_is_marked_as_confined() {
    let needs = fetched("apiCall: {service: {url: '{{ request.object.x }}'}}", "https://elsewhere.test");
    assert!(matches!(&needs[..], [Need::Service(call)] if call.is_confined), "{needs:?}");
}

#[test]
fn mutations_and_generations_end_at_a_limit() {
    let each = |inner: String| format!("foreach: [{{list: request.object.x, {inner}}}]");
    let copies: String = (0..60).map(|at| format!("{{op: copy, from: /x, path: /x/{at}}},")).collect();
    let grow = "patchStrategicMerge: {m: {'k{{elementIndex0}}-{{elementIndex1}}': 1}}";
    let many = format!("{{{{ request.object.x[].{} }}}}", ["[@, @, @, @][]"; 3].join("."));
    for rule in [
        format!("mutate: {{{}}}", (0..8).fold("patchStrategicMerge: {a: b}".to_owned(), |inner, _| each(inner))),
        format!("mutate: {{{}}}", each(format!("foreach: [{{list: 'request.object.x[:20]', {grow}}}]"))),
        format!("mutate: {{patchesJson6902: '[{copies}]'}}"),
        format!("mutate: {{{}}}", each("patchesJson6902: '[{op: copy, from: /x, path: /x/0}]'".to_owned())),
        format!(
            "mutate: {{foreach: [{}]}}",
            "{list: '[`1`]', patchStrategicMerge: {x: ['{{ request.object.x }}', '{{ request.object.x }}']}},"
                .repeat(60)
        ),
        format!(
            "generate: {{{}}}",
            each(format!("apiVersion: v1, kind: Secret, namespace: shop, name: a, data: {{a: '{many}'}}"))
        ),
    ] {
        let findings =
            Stub::failing().evaluate(&sound(&tenant(&rule)), &request(&format!("object: {{x: {:?}}}", [1; 500])));
        let outcome = summary(&findings);
        assert!(outcome.starts_with("error") && outcome.contains("passed its limit"), "{rule:.80}\n{outcome:.200}");
        assert!(matches!(findings[0].effect, Effect::None));
    }
}
