use xtask::process::eventually;

use crate::{Stage, config_map};

const HOME: &str = "kyverno";

fn deployment(extra: &str) -> String {
    format!(
        "apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: web}}\nspec: {{{extra} selector: {{matchLabels: {{a: b}}}}, template: {{metadata: {{labels: {{a: b}}}},
         spec: {{hostNetwork: false, containers: [{{name: web, image: web, resources: {{limits: {{cpu: 1000m}}}}, env: [{{name: A, value: '1'}}, {{name: A, value: '2'}}]}}]}}}}}}\n"
    )
}

#[test]
fn what_we_wrote_is_not_drift_even_after_a_restart() {
    let mut stage = Stage::start();
    let first = stage.commit(&[("web/web.yaml", Some(&deployment("")))]);
    stage.add(HOME, "web", "");
    stage.synced(HOME, "web", &first);
    stage.must("scale deployment web --replicas=0", "");
    stage.server.process = None;
    stage.server.start().unwrap();
    let untouched = stage.commit(&[("README", Some("a"))]);
    stage.synced(HOME, "web", &untouched);
    assert_eq!(stage.status(HOME, "web")["operationState"]["syncResult"]["revision"], first);

    let second = stage.commit(&[("web/web.yaml", Some(&deployment("strategy: {type: Recreate},")))]);
    stage.synced(HOME, "web", &second);
    stage.must("set image deployment/web web=other", "");
    let state = || stage.must("get deployment web -o jsonpath={.spec.replicas},{.spec.strategy.type},{..image}", "");
    assert!(eventually(|| state() == "0,Recreate,web"), "{}", state());
    for said in [
        format!("Initiated automated sync to '{second}'"),
        format!("Sync operation to {second} succeeded"),
        "Updated sync status: Synced -> OutOfSync".to_owned(),
    ] {
        assert!(eventually(|| stage.must("get events -n kyverno", "").contains(&said)), "{said}");
    }

    stage.must("scale deployment web --replicas=1", "");
    stage.log_in_as_admin();
    assert!(eventually(|| stage.argocd("admin", "app get web --output tree").1.contains("└─Pod/web-")));
    stage.says("admin", "app diff web", true, "");
    let preview = stage.says("admin", &format!("app diff web --revision {}", &first[..7]), false, "Recreate");
    assert!(!preview.contains("dnsPolicy") && !preview.contains("cpu"), "{preview}");
    stage.says("admin", "cluster get in-cluster", true, "applicationsCount: 1");
}

#[test]
fn a_bad_commit_writes_and_prunes_nothing() {
    let stage = Stage::start();
    let first =
        stage.commit(&[("web/a.yaml", Some(&config_map("a", "one"))), ("web/b.yaml", Some(&config_map("b", "one")))]);
    stage.add(HOME, "web", "");
    stage.synced(HOME, "web", &first);
    let copy = stage
        .must("get configmap a -o yaml", "")
        .replace("  name: a\n", "  name: copy\n")
        .replace("resourceVersion", "selfLink");
    stage.must("create -f -", &copy);

    for (content, expected) in [
        ("a: [", "web/b.yaml:"),
        ("apiVersion: v1\nmetadata: {name: b}", "web/b.yaml:1: an object needs"),
        ("apiVersion: a.test/v1\nkind: Gone\nmetadata: {name: b}", "serves no kind Gone"),
        (
            "apiVersion: v1\nkind: Secret\nmetadata: {name: b, annotations: {argocd.argoproj.io/hook: PostDelete}}",
            "`PostDelete` hook is not supported",
        ),
        ("apiVersion: v1\nkind: Service\nmetadata: {name: b}\nspec: {prots: []}", "Retrying attempt #1"),
    ] {
        stage.commit(&[("web/a.yaml", Some(&config_map("a", "two"))), ("web/b.yaml", Some(content))]);
        stage.status_says(HOME, "web", expected);
        assert_eq!(stage.must("get configmap a b -o jsonpath={..data.key}", ""), "one one");
    }
    stage.log_in_as_admin();
    stage.says("admin", "app terminate-op web", true, "terminating");
    stage.status_says(HOME, "web", "Operation terminated");

    std::fs::remove_file(stage.git.folder().join("web/b.yaml")).unwrap();
    std::os::unix::fs::symlink("../../git.log", stage.git.folder().join("web/b.yaml")).unwrap();
    stage.commit(&[]);
    stage.status_says(HOME, "web", "leads to no file in the repository");
    let last = stage.commit(&[("web/b.yaml", None)]);
    stage.synced(HOME, "web", &last);
    assert!(!stage.exists("configmap b") && stage.exists("configmap copy"));
}

#[test]
fn an_app_of_apps_delivers_a_crd_with_its_objects_and_is_deleted_whole() {
    let stage = Stage::start();
    let crd = "---\n{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.a.test}, spec: {group: a.test, scope: Namespaced,
        names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}";
    let kept =
        config_map("kept", "a").replace("kept}", "kept, annotations: {argocd.argoproj.io/sync-options: Delete=false}}");
    let child = stage.application(
        HOME,
        "child",
        "project: held, destination: {namespace: made}, syncPolicy: {syncOptions: [CreateNamespace=true]}",
    );
    let project = "apiVersion: argoproj.io/v1alpha1\nkind: AppProject\nmetadata: {name: held, namespace: kyverno}
spec: {sourceRepos: ['*'], destinations: [{name: '*', namespace: '*'}], clusterResourceWhitelist: [{group: '*', kind: '*'}]}";
    let role = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: wide}\nrules: []
aggregationRule: {clusterRoleSelectors: [{matchLabels: {rbac.authorization.k8s.io/aggregate-to-view: 'true'}}]}";
    let widget = "apiVersion: a.test/v1\nkind: Widget\nmetadata: {name: a}";
    let commit = stage.commit(&[
        ("root/child.json", Some(&child)),
        ("root/project.yaml", Some(project)),
        ("child/role.yaml", Some(role)),
        ("child/a.yaml", Some(widget)),
        ("child/crd.yaml", Some(crd)),
        ("child/kept.yaml", Some(&kept)),
    ]);
    stage.add(HOME, "root", "");
    stage.synced(HOME, "root", &commit);
    stage.synced(HOME, "child", &commit);
    assert!(stage.exists("widget a -n made"));
    let wider = crd.replace("{type: object}", "{type: object, properties: {size: {type: integer}}}");
    let commit =
        stage.commit(&[("child/crd.yaml", Some(&wider)), ("child/a.yaml", Some(&format!("{widget}\nsize: 3")))]);
    stage.synced(HOME, "child", &commit);
    assert_eq!(stage.must("get widget a -n made -o jsonpath={.size}", ""), "3");
    stage.must(r#"patch widget a -n made --type=merge -p {"metadata":{"finalizers":["a.test/hold"]}}"#, "");
    stage.must("delete application root -n kyverno --wait=false", "");
    stage.status_says(HOME, "child", "waiting for Widget/made/a to be deleted");
    stage.must(r#"patch widget a -n made --type=merge -p {"metadata":{"finalizers":null}}"#, "");
    stage.must("wait --for=delete application/root -n kyverno --timeout=90s", "");
    assert!(!stage.exists("widget a -n made") && !stage.exists("application child -n kyverno"));
    assert!(stage.exists("configmap kept -n made") && stage.exists("crd widgets.a.test"));
}

#[test]
fn one_poll_serves_every_application_and_a_dead_cluster_delays_none() {
    let stage = Stage::start();
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    stage.must(
        &format!(
            "create secret generic dead -n kyverno --from-literal=name=dead --from-literal=server=https://{}",
            silent.local_addr().unwrap()
        ),
        "",
    );
    stage.must("label secret dead -n kyverno argocd.argoproj.io/secret-type=cluster", "");
    let names: Vec<String> = (0..20).map(|index| format!("app{index}")).collect();
    names
        .iter()
        .for_each(|name| drop(stage.git.commit(&[(&format!("{name}/a.yaml"), Some(&config_map(name, "one")))])));
    stage.add(HOME, "stuck", "source: {path: app0}, destination: {name: dead}");
    stage.must("apply -f -", &names.iter().map(|name| stage.application(HOME, name, "")).collect::<String>());
    let first = stage.git.git(&["rev-parse", "HEAD"]).unwrap();
    names.iter().for_each(|name| stage.synced(HOME, name, &first));

    let before = stage.git.requests();
    let second = stage.git.commit(&[("app3/a.yaml", Some(&config_map("app3", "two")))]).unwrap();
    stage.must("annotate application app0 -n kyverno argocd.argoproj.io/refresh=normal", "");
    names.iter().for_each(|name| stage.synced(HOME, name, &second));
    assert!(stage.git.requests() - before < names.len() / 2);
    stage.status_says(HOME, "stuck", "did not answer in time");
}

#[test]
fn nothing_that_is_still_wanted_is_lost_on_the_way() {
    let stage = Stage::start();
    let binding = |role: &str| {
        format!(
            "apiVersion: rbac.authorization.k8s.io/v1\nkind: RoleBinding\nmetadata: {{name: b}}\nroleRef: {{kind: ClusterRole, name: {role}}}"
        )
    };
    let namespace = "apiVersion: v1\nkind: Namespace\nmetadata: {name: first}";
    let spec =
        |name: &str| format!("destination: {{namespace: {name}}}, syncPolicy: {{syncOptions: [CreateNamespace=true]}}");
    let first = stage.commit(&[
        ("web/n.yaml", Some(namespace)),
        ("web/a.yaml", Some(&config_map("a", "one"))),
        ("web/b.yaml", Some(&binding("view"))),
    ]);
    stage.add(HOME, "web", &spec("first"));
    stage.synced(HOME, "web", &first);
    let second = stage.commit(&[("web/n.yaml", None), ("web/b.yaml", Some(&binding("edit")))]);
    stage.synced(HOME, "web", &second);
    assert_eq!(stage.must("get namespace first -o jsonpath={.status.phase}", ""), "Active");

    stage
        .git
        .commit(&[(
            "moved/a.yaml",
            Some(&config_map("a", "one").replace("data", "dta").replace("metadta", "metadata")),
        )])
        .unwrap();
    stage.add(HOME, "web", &format!("{}, source: {{path: moved}}", spec("second")));
    stage.status_says(HOME, "web", "unknown field");
    assert!(stage.exists("configmap a -n first"));

    stage
        .commit(&[("keys/s.yaml", Some("apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {pin: 0123}"))]);
    stage.add(HOME, "keys", "");
    stage.status_says(HOME, "keys", "stringData.pin is a number");
    let own = stage.commit(&[("root/root.json", Some(&stage.application(HOME, "root", "")))]);
    stage.add(HOME, "root", "");
    stage.synced(HOME, "root", &own);
    stage.must("delete application root -n kyverno --timeout=60s", "");
}

#[test]
fn a_renamed_service_takes_over_its_node_port() {
    let stage = Stage::start();
    for name in ["old", "new"] {
        let service = format!(
            "apiVersion: v1\nkind: Service\nmetadata: {{name: {name}}}\nspec: {{type: NodePort, ports: [{{port: 80, nodePort: 30080}}]}}"
        );
        let commit = stage.commit(&[("web/a.yaml", Some(&service))]);
        stage.add(HOME, "web", "");
        stage.synced(HOME, "web", &commit);
    }
    assert!(stage.exists("service new") && !stage.exists("service old"));
}
