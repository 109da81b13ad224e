use xtask::process::eventually;

use crate::{Stage, config_map};

#[test]
fn an_application_is_driven_from_creation_to_deletion() {
    let stage = Stage::start();
    stage.log_in_as_admin();
    let admin = |arguments: &str, expected: &str| stage.says("admin", arguments, true, expected);
    let secret =
        |value: &str| format!("apiVersion: v1\nkind: Secret\nmetadata: {{name: s}}\nstringData: {{key: {value}}}");
    stage.commit(&[("web/a.yaml", Some(&config_map("a", "one"))), ("web/s.yaml", Some(&secret("hunter2")))]);
    stage.git.git(&["tag", "--annotate", "--message=a", "v1.2.0"]).unwrap();
    let create = format!(
        "app create web --repo {} --dest-name in-cluster --dest-namespace default --label a=b --path",
        stage.git.url()
    );
    stage.says("admin", &format!("{create} gone"), false, "app path does not exist");
    admin(&format!("{create} web --revision 1.*"), "created");
    admin("app sync web --dry-run", "created (dry run)");
    assert!(!stage.exists("configmap a"));
    admin("app sync web --grpc-web", "successfully synced");
    admin("app wait web", "Healthy");
    assert_eq!(admin("app diff web", ""), "");
    assert_eq!([admin("app list -o name -l a=b", ""), admin("app list -o name -l a!=b", "")], ["kyverno/web\n", ""]);

    stage.commit(&[("web/a.yaml", None), ("web/s.yaml", Some(&secret("swordfish")))]);
    admin("app set web --revision main", "");
    admin("app get web --refresh", "OutOfSync from main");
    let shown = [
        stage.says("admin", "app diff web", false, "key: ++++++++"),
        admin("app manifests web", "kind: Secret"),
        admin("app get web -o json", ""),
    ]
    .concat();
    assert!(
        ["hunter2", "aHVudGVyMg", "swordfish", "c3dvcmRmaXNo"].iter().all(|value| !shown.contains(value)),
        "{shown}"
    );
    admin("app resources web", "ConfigMap");
    admin("app sync web --prune", "pruned");
    assert!(eventually(|| !stage.exists("configmap a")));
    admin("app history web", "1.* (");
    admin("app rollback web 0", "Succeeded");
    assert!(stage.exists("configmap a"));
    stage.says("admin", "app logs web", false, "PodLogs is not supported");
    admin("app delete web --yes --wait", "deleted");
    assert!(!stage.exists("secret s"));
}

#[test]
fn projects_repositories_and_clusters_are_managed() {
    let stage = Stage::start();
    stage.log_in_as_admin();
    let admin = |arguments: &str, expected: &str| stage.says("admin", arguments, true, expected);
    admin("version", "+fairway");
    let (url, commit) = (stage.git.url(), stage.commit(&[("web/a.yaml", Some(&config_map("a", "one")))]));
    admin("proj create shop --dest *,default", "");
    admin("proj add-source shop https://git.test/*", "");
    admin(&format!("repo add {url} --project shop"), "added");
    stage.says("admin", &format!("repo add {url}-gone"), false, "cannot reach");
    admin("repo list", "Successful");
    admin("proj get shop", "Scoped Repositories:");

    // From a context with a client certificate, the CLI would hand over that and make no token.
    stage.must("create clusterrolebinding operator --clusterrole=cluster-admin --serviceaccount=default:default", "");
    stage.must(&format!("config set-credentials operator --token={}", stage.must("create token default", "")), "");
    stage.must("config set-context remote --cluster=local --user=operator", "");
    admin("cluster add remote --yes", "added");
    let listed = admin("cluster list -o json", "\"name\": \"remote\"");
    assert!(listed.contains("Successful") && !listed.contains("bearerToken"), "{listed}");
    admin("cluster rotate-auth remote", "rotated");
    assert!(!stage.exists("secret argocd-manager-long-lived-token -n kube-system"));
    admin("cluster set remote --label tier=gold", "updated");
    admin("cluster get remote", "tier: gold");
    stage.add("kyverno", "web", "project: shop, destination: {name: remote}");
    stage.synced("kyverno", "web", &commit);

    admin("proj role create shop ci", "created");
    admin("proj role add-policy shop ci --action get --object * --permission allow", "");
    let token = admin("proj role create-token shop ci --id first --token-only", "");
    stage.says("admin", &format!("app sync web --auth-token {}", token.trim()), false, "permission denied");
    admin(&format!("app get web --auth-token {}", token.trim()), "Synced");
    stage.says("admin", "proj delete shop", false, "referenced by applications");
    admin("app delete web --cascade=false --yes --wait", "");
    assert!(stage.exists("configmap a"));
    ["proj delete shop", &format!("repo rm {url}"), "cluster rm remote --yes"]
        .iter()
        .for_each(|arguments| drop(admin(arguments, "")));
    assert!(!stage.must("get secrets -n kyverno --show-labels", "").contains("secret-type"));
}
