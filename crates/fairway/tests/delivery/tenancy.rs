use xtask::process::eventually;

use crate::{Stage, config_map};

pub(crate) fn project(stage: &Stage, extra: &str) {
    let text = format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: AppProject\nmetadata: {{name: teams, namespace: kyverno, finalizers: [resources-finalizer.argocd.argoproj.io]}}
spec: {{sourceRepos: ['*'], destinations: [{{name: in-cluster, namespace: default}}], {extra}}}"
    );
    stage.must("apply -f -", &text);
}

#[test]
fn each_fence_says_what_to_add_and_opens_at_once() {
    let stage = Stage::start();
    stage.plane.create_namespace("team-a").unwrap();
    let commit = stage.commit(&[("web/a.yaml", Some(&config_map("a", "one")))]);
    project(&stage, "");
    stage.add("team-a", "web", "project: teams");
    stage.add("kyverno", "witness", "project: gone");
    stage.status_says("kyverno", "witness", "project gone which does not exist");
    assert!(stage.status("team-a", "web").is_null());

    stage.configure("argocd-cmd-params-cm", "application.namespaces: '/^team-/'");
    stage.status_says("team-a", "web", "add 'team-a' to the project's sourceNamespaces");
    project(&stage, "sourceNamespaces: [team-a], namespaceResourceWhitelist: [{group: apps, kind: '*'}]");
    stage.status_says("team-a", "web", "add {group: '', kind: ConfigMap} to its namespaceResourceWhitelist");
    assert!(!stage.exists("configmap a"));
    project(&stage, "sourceNamespaces: [team-a]");
    stage.synced("team-a", "web", &commit);

    stage.must(r#"patch application web -n team-a --type=merge -p {"operation":{"sync":{"source":{"repoURL":"file:///etc"}}}}"#, "");
    stage.status_says("team-a", "web", "is not an https, http, ssh or git URL");

    let policy = "syncPolicy: {syncOptions: [CreateNamespace=true], managedNamespaceMetadata: {labels: {a: b}}, retry: {limit: 0}}";
    stage.add("team-a", "web", &format!("project: teams, {policy}"));
    stage.status_says("team-a", "web", "add {group: '', kind: Namespace} to its clusterResourceWhitelist");
    project(&stage, "sourceNamespaces: [team-a], clusterResourceWhitelist: [{group: '', kind: Namespace}]");
    assert!(eventually(|| stage.must("get namespace default --show-labels", "").contains("a=b")));
    stage.synced("team-a", "web", &commit);
    stage.must("delete appproject teams -n kyverno --wait=false", "");
    stage.must("delete application web -n team-a --timeout=60s", "");
    assert!(!stage.exists("configmap a"));
    assert!(eventually(|| !stage.exists("appproject teams -n kyverno")));
}

#[test]
fn two_applications_of_one_name_never_share_or_prune_each_others_objects() {
    let stage = Stage::start();
    stage.configure("argocd-cmd-params-cm", "application.namespaces: team-*");
    project(&stage, "sourceNamespaces: ['*']");
    let (shared, own) = (config_map("shared", "first"), config_map("own", "a"));
    let commit = stage.commit(&[
        ("web/a.yaml", Some(&shared)),
        ("other/a.yaml", Some(&config_map("shared", "second"))),
        ("other/b.yaml", Some(&own)),
    ]);
    ["team-a", "team-b"].into_iter().for_each(|name| stage.plane.create_namespace(name).unwrap());
    stage.add("team-a", "web", "project: teams");
    stage.synced("team-a", "web", &commit);
    stage.add("team-b", "web", "project: teams, source: {path: other}");
    stage.status_says("team-b", "web", "is part of applications team-b/web and team-a/web");
    assert!(eventually(|| stage.exists("configmap own")));
    stage.must("delete application web -n team-b --timeout=60s", "");
    assert_eq!(stage.must("get configmap shared -o jsonpath={.data.key}", ""), "first");

    let uid = stage.must("get configmap shared -o jsonpath={.metadata.uid}", "");
    stage.add("team-b", "heir", "project: teams, source: {path: web}");
    stage.status_says("team-b", "heir", "SharedResourceWarning");
    stage.must("delete application web -n team-a --timeout=60s", "");
    stage.synced("team-b", "heir", &commit);
    assert_eq!(stage.must("get configmap shared -o jsonpath={.metadata.uid}", ""), uid);
}
