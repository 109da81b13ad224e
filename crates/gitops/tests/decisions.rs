//! Projects, ownership, health and automatic syncs, as data.
#![cfg(test)]

use fairway_gitops::{
    Destination, Id, Project, Tracker,
    autosync::{self, Decision, Drift},
    health::{self, Status},
    in_list, secrets, unbuilt, url,
};
use fairway_manifest::Value;

fn yaml(fields: &str) -> Value {
    fairway_manifest::read(&format!("{{{fields}}}")).unwrap().remove(0).value
}

fn project(spec: &str) -> Project {
    Project(yaml(&format!("metadata: {{name: p, namespace: home}}, spec: {{{spec}}}")))
}

fn cluster() -> Destination {
    Destination { server: "https://a.test".into(), name: "a".into(), project: "".into() }
}

#[test]
fn namespaces_match_by_glob_or_regex() {
    assert!(in_list(["x", " team-*"], "team-a") && in_list(["/^(?!kube-)/"], "shop"));
    assert!(!in_list(["/^(?!kube-)/", "/(/", ""], "kube-system"));
    let admits = |namespace: &str| {
        project("sourceNamespaces: [shop]").admits(&yaml(&format!("metadata: {{namespace: {namespace}}}")))
    };
    assert!(admits("shop").is_ok() && admits("home").is_ok());
    assert!(admits("bank").unwrap_err().ends_with("add 'bank' to the project's sourceNamespaces"));
}

#[test]
fn repositories_are_compared_in_one_form() {
    let project = project("sourceRepos: ['https://git.test/shop/*', 'git@git.test:ops/a.git']");
    for (repository, expected) in [
        ("https://Git.test/shop/web.git", true),
        ("ssh://git@git.test/ops/a", true),
        ("https://git.test/shop/a/b", false),
        ("https://git.test/bank/a", false),
    ] {
        assert_eq!(project.allows_repository(repository).is_ok(), expected, "{repository}");
    }
    assert!(
        crate::project("sourceRepos: ['*', '!https://git.test/bank/**']")
            .allows_repository("https://git.test/bank/a/b.git/")
            .unwrap_err()
            .contains("denies it")
    );
}

#[test]
fn a_url_is_never_a_path_an_option_or_a_way_around_a_project() {
    for bad in [
        "/srv/git",
        "file:///etc",
        "ext::sh -c a",
        "-oProxyCommand=a@b:c",
        "https://git.test/shop/../bank",
        "https://git.test/shop/%2e%2e/bank",
        "https://a:hunter2@git.test/a",
    ] {
        assert!(url::check(bad).is_err_and(|message| !message.contains("hunter2")), "{bad}");
    }
    assert_eq!(
        url::without_credentials("see https://a:b@c/d and ssh://git@e/f"),
        "see https://a:***@c/d and ssh://git@e/f"
    );
}

#[test]
fn destinations_allow_and_deny() {
    for (entries, namespace, expected) in [
        ("{server: '*', namespace: 'team-*'}", "team-a", true),
        ("{name: a, namespace: shop}", "bank", false),
        ("{name: b, namespace: '*'}", "shop", false),
        ("{namespace: '*'}", "shop", false),
        ("{server: '*', namespace: '*'}, {server: '*', namespace: '!kube-*'}", "kube-system", false),
        ("{name: '*', namespace: '*'}, {name: a, namespace: '!kube-*'}", "kube-system", false),
        ("{server: '*', namespace: '*'}, {server: '!https://a.test', namespace: '*'}", "shop", false),
        ("{server: '!https://b.test', namespace: '*'}", "shop", true),
    ] {
        assert_eq!(
            project(&format!("destinations: [{entries}]")).allows_destination(&cluster(), namespace).is_ok(),
            expected,
            "{entries}"
        );
    }
    let scoped = project("destinations: [{server: '*', namespace: '*'}], permitOnlyProjectScopedClusters: true");
    assert!(
        scoped.allows_destination(&cluster(), "a").is_err()
            && scoped.allows_destination(&Destination { project: "p".into(), ..cluster() }, "a").is_ok()
    );
}

#[test]
fn the_four_lists_name_themselves() {
    let check = |lists: &str, id: &str| {
        project(&format!("destinations: [{{name: a, namespace: shop}}], {lists}"))
            .allows_object(&cluster(), &Id::from_fields(&yaml(id)))
    };
    let (secret, namespace) = ("kind: Secret, namespace: shop", "kind: Namespace, name: shop");
    assert!(
        check("", secret).is_ok()
            && check("clusterResourceWhitelist: [{group: '', kind: Namespace, name: 's*'}]", namespace).is_ok()
    );
    for (lists, id, cause) in [
        ("", namespace, "clusterResourceWhitelist"),
        (
            "clusterResourceWhitelist: [{group: '*', kind: '*'}], clusterResourceBlacklist: [{group: '', kind: Namespace}]",
            namespace,
            "clusterResourceBlacklist",
        ),
        ("namespaceResourceWhitelist: []", secret, "namespaceResourceWhitelist"),
        ("namespaceResourceBlacklist: [{group: '*', kind: Secret}]", secret, "namespaceResourceBlacklist"),
        ("", "kind: Secret, namespace: bank", "destinations"),
    ] {
        assert!(check(lists, id).unwrap_err().contains(cause), "{lists}");
    }
}

#[test]
fn a_copied_or_foreign_mark_owns_nothing() {
    let tracker = Tracker { control_namespace: "home".into(), installation: "".into() };
    let marked = tracker.mark(
        &yaml("apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop}"),
        &yaml("metadata: {name: a, namespace: team}"),
    );
    let id = Id::of(&marked);
    assert_eq!(tracker.owner(&marked, &id), Some(("team".into(), "a".into())));
    for copy in [
        Id { kind: "ReplicaSet".into(), ..id.clone() },
        Id { namespace: "bank".into(), ..id.clone() },
        Id { name: "web2".into(), ..id.clone() },
    ] {
        assert_eq!(tracker.owner(&marked, &copy), None);
    }
    assert_eq!(Tracker { installation: "other".into(), ..tracker }.owner(&marked, &id), None);
}

#[test]
fn secret_values_are_masked_but_still_differ() {
    let secret = |data: &str| {
        yaml(&format!(
            "apiVersion: v1, kind: Secret, metadata: {{annotations: {{kubectl.kubernetes.io/last-applied-configuration: aHVudGVyMg==}}}}, data: {{{data}}}"
        ))
    };
    let (target, live) = secrets::masked(&secret("a: aHVudGVyMg==, b: eA=="), &secret("a: aHVudGVyMg==, b: eQ=="));
    assert!(!format!("{target}{live}").contains("=="));
    assert!(
        target.at(&["data", "a"]) == live.at(&["data", "a"]) && target.at(&["data", "b"]) != live.at(&["data", "b"])
    );
    assert_eq!(secrets::redacted("bad hunter2 in {live}", &secret("a: aHVudGVyMg==")), "bad ++++++++ in ");
}

#[test]
fn what_is_not_built_is_named() {
    for (result, name) in [
        (unbuilt::check_spec(&yaml("source: {plugin: {}}")), "plugin"),
        (unbuilt::check_spec(&yaml("syncPolicy: {syncOptions: [Validate=false, Replace=true]}")), "Replace=true"),
        (unbuilt::check_project(&project("signatureKeys: [{keyID: a}]")), "signatureKeys"),
        (unbuilt::check_manifest(&yaml("metadata: {annotations: {helm.sh/hook: pre-delete}}")), "pre-delete"),
        (unbuilt::check_sync(&yaml("syncStrategy: {hook: {force: true}}")), "force"),
    ] {
        assert!(result.unwrap_err().contains(name));
    }
}

#[test]
fn built_in_kinds_have_a_health() {
    for (kind, fields, expected) in [
        (
            "apps/v1, kind: Deployment",
            "spec: {replicas: 2}, status: {replicas: 2, updatedReplicas: 2, availableReplicas: 2}",
            Some(Status::Healthy),
        ),
        (
            "apps/v1, kind: Deployment",
            "spec: {replicas: 2}, status: {replicas: 3, updatedReplicas: 2, availableReplicas: 2}",
            Some(Status::Progressing),
        ),
        (
            "apps/v1, kind: Deployment",
            "status: {conditions: [{type: Progressing, status: 'False', reason: ProgressDeadlineExceeded}]}",
            Some(Status::Degraded),
        ),
        (
            "apps/v1, kind: StatefulSet",
            "metadata: {generation: 2}, status: {observedGeneration: 1}",
            Some(Status::Progressing),
        ),
        ("batch/v1, kind: Job", "status: {conditions: [{type: Suspended, status: 'True'}]}", Some(Status::Suspended)),
        (
            "v1, kind: Pod",
            "spec: {restartPolicy: Always}, status: {phase: Pending, containerStatuses: [{state: {waiting: {reason: ErrImagePull}}}]}",
            Some(Status::Degraded),
        ),
        ("v1, kind: Service", "spec: {type: LoadBalancer}", Some(Status::Progressing)),
        (
            "autoscaling/v1, kind: HorizontalPodAutoscaler",
            r#"metadata: {annotations: {autoscaling.alpha.kubernetes.io/conditions: '[{"reason": "FailedGetScale"}]'}}"#,
            Some(Status::Degraded),
        ),
        ("v1, kind: ConfigMap", "", None),
    ] {
        assert_eq!(
            health::assess(&yaml(&format!("apiVersion: {kind}, {fields}"))).map(|health| health.0),
            expected,
            "{kind} {fields}"
        );
    }
}

#[test]
fn a_revision_is_attempted_once_and_healed_ever_more_slowly() {
    let (id, now) = (Id::from_fields(&yaml("kind: A, name: a")), "2030-01-01T00:00:10Z".parse().unwrap());
    let decide = |automated: &str, state: &str, has_targets: bool| {
        let application = yaml(&format!(
            "spec: {{syncPolicy: {{automated: {{{automated}}}}}}}, status: {{operationState: {{finishedAt: '2030-01-01T00:00:00Z', {state}}}}}"
        ));
        let (changed, extra) = if has_targets { (vec![&id], vec![]) } else { (vec![], vec![&id]) };
        autosync::decide(
            &application,
            &Drift { revision: "new", changed, extra, has_targets, has_new_namespace_metadata: false },
            now,
        )
    };
    let healed = |count: i32| {
        format!(
            "phase: Succeeded, syncResult: {{revision: new}}, operation: {{sync: {{autoHealAttemptsCount: {count}}}}}"
        )
    };
    assert!(matches!(decide("", "phase: Failed, syncResult: {revision: old}", true), Decision::Sync(_)));
    assert!(matches!(
        decide("selfHeal: true", "phase: Failed, syncResult: {revision: new}", true),
        Decision::Refuse(_)
    ));
    assert!(matches!(decide("selfHeal: true", &healed(2), true), Decision::Sync(_)));
    assert_eq!(decide("selfHeal: true", &healed(3), true), Decision::Wait("2030-01-01T00:00:18Z".parse().unwrap()));
    assert_eq!(
        [decide("", &healed(0), true), decide("enabled: false", "", true), decide("", "", false)],
        [const { Decision::Nothing }; 3]
    );
    assert!(matches!(decide("prune: true", "", false), Decision::Refuse(_)));
    assert!(matches!(decide("prune: true, allowEmpty: true", "", false), Decision::Sync(_)));
}
