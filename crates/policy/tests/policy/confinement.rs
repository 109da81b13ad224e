use fairway_manifest::Value;
use fairway_policy::{Need, Severity};

use crate::{Stub, compile, policy, yaml};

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
