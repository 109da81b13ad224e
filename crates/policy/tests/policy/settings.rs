use fairway_policy::Settings;

use crate::{Stub, policy, request, summary, yaml};

fn settings(data: &str) -> Settings {
    Settings::read(&yaml(&format!("{{{data}}}")), "fairway")
}

#[test]
fn resource_filters_leave_objects_alone() {
    let own = "resourceFilters: '[Pod,sh*,w?b] [Secret, *, *][Namespace,bank,*]'";
    let lease = "object: {apiVersion: coordination.k8s.io/v1, kind: Lease}";
    for (data, fields, is_skipped) in [
        ("", "", false),
        ("", "namespace: kube-system", true),
        ("", "namespace: fairway", true),
        ("", "object: {kind: Namespace, metadata: {name: kube-system}}", true),
        ("", "object: {kind: Event}", true),
        ("", "object: {apiVersion: a.test/v1, kind: Event}", false),
        ("", "subResource: binding", true),
        ("", "subResource: exec", false),
        (own, "", true),
        (own, "namespace: bank", false),
        (own, "object: {metadata: {name: db}}", false),
        (own, "object: {kind: Secret}", true),
        (own, "object: {kind: Namespace, metadata: {name: bank}}", true),
        (own, "namespace: kube-system", false),
        (own, "namespace: fairway", false),
        (own, &format!("namespace: fairway, {lease}"), true),
        (own, lease, false),
    ] {
        assert_eq!(settings(data).skips_object(&request(fields)), is_skipped, "{data} over {fields}");
    }
}

#[test]
fn only_a_whole_kind_or_namespace_is_spared_the_webhook() {
    let settings = settings("resourceFilters: '[Secret,*,*] [Pod,shop,*] [*/*,bank,*] [*/*,dev-*,*] [*/*,ops,a]'");
    assert_eq!(settings.skipped_namespaces().collect::<Vec<_>>(), ["bank"]);
    assert!(settings.skips_kind(&request("object: {kind: Secret}").kind, ""));
    assert!(!settings.skips_kind(&request("").kind, ""));
}

#[test]
fn requesters_are_excluded_by_name_group_or_role() {
    let (user, roles) =
        (yaml("{username: alice, groups: [dev]}"), yaml("{roles: ['shop:releaser'], clusterRoles: [view]}"));
    for (data, is_skipped, reads_roles) in [
        ("", false, false),
        ("excludeUsernames: 'bob, a*'", true, false),
        ("excludeUsernames: dev", false, false),
        ("excludeGroups: 'ops,dev'", true, false),
        ("excludeRoles: 'shop:*'", true, true),
        ("excludeRoles: view", false, true),
        ("excludeClusterRoles: view", true, true),
        ("excludeGroups: dev, excludeUsernames: '!alice'", false, false),
        ("excludeUsernames: '!bob'", false, false),
    ] {
        let settings = settings(data);
        assert_eq!(
            (settings.skips_requester(&user, &roles), settings.reads_roles()),
            (is_skipped, reads_roles),
            "{data}"
        );
    }
}

#[test]
fn kubelets_are_excluded_unless_the_settings_say_otherwise() {
    let kubelet = yaml("{username: 'system:node:a', groups: ['system:nodes']}");
    for (data, is_skipped) in [("", true), ("excludeGroups: ''", false), ("excludeUsernames: '!system:node:a'", false)]
    {
        assert_eq!(settings(data).skips_requester(&kubelet, &yaml("{}")), is_skipped, "{data}");
        assert_eq!(settings(data).skipped_nodes().is_some(), is_skipped, "{data}");
    }
}

#[test]
fn selectors_are_read_in_each_form() {
    for text in [r#"{"objectSelector": {}}"#, r#"[{"objectSelector": {}}]"#] {
        assert_eq!(settings(&format!("webhooks: '{text}'")).selectors, yaml("objectSelector: {}"));
    }
}

#[test]
fn the_default_registry_completes_the_names_of_images() {
    let policy = policy("", "validate: {deny: {}, message: '{{ images.containers.a.reference }}'}");
    for (data, expected) in [
        ("", "fail: docker.io/app:1"),
        ("defaultRegistry: a.test", "fail: a.test/app:1"),
        ("defaultRegistry: a.test, enableDefaultRegistryMutation: 'false'", "fail: app:1"),
    ] {
        let mut request = request("object: {spec: {containers: [{name: a, image: 'app:1'}]}}");
        request.default_registry = settings(data).default_registry;
        assert_eq!(summary(&Stub::failing().findings(&policy, &request)), expected);
    }
}

#[test]
fn what_cannot_be_read_is_named() {
    for (data, expected) in [
        ("excludeGroup: a", "did you mean `excludeGroups`"),
        ("resourceFilters: '[,a,b]'", "does not start with a kind"),
        ("webhookAnnotations: '{'", "webhookAnnotations: "),
    ] {
        let problems = settings(data).problems;
        assert!(matches!(&problems[..], [only] if only.contains(expected)), "{problems:?}");
    }
}
