use std::{fs, process::Command};

use xtask::{
    control_plane::{ControlPlane, take_turn},
    release,
    tools::{HELM_3, HELM_4},
};

use crate::{DRY_RUN, FAIRWAY, Stage, config_map, deny_all, eventually, policy};

const WEBHOOKS: &str = "validatingwebhookconfigurations,mutatingwebhookconfigurations";

/// What both versions of Helm make of the chart, or their objection.
fn render(values: &str) -> Result<String, String> {
    let (folder, chart) = (tempfile::tempdir().unwrap(), release::chart());
    fs::write(folder.path().join("values.yaml"), values).unwrap();
    let arguments = ["template", "--kube-version=1.25.0", "--values=values.yaml", "fairway", chart.to_str().unwrap()];
    let [old, new] =
        [HELM_3, HELM_4].map(|helm| release::helm(&helm, folder.path(), &arguments).map_err(|error| error.to_string()));
    let words =
        |output: &Result<String, String>| output.as_ref().ok().map(|text| text.split_whitespace().collect::<String>());
    assert!(words(&old) == words(&new), "Helm 3 and 4 differ: {:?}", new.err());
    old
}

#[test]
fn the_charts_crds_are_current() {
    let printed = Command::new(FAIRWAY).arg("crds").output().unwrap().stdout;
    assert!(printed == fs::read(release::chart().join("generated/crds.yaml")).unwrap(), "run `cargo xtask generate`");
    let version = format!("appVersion: {}\n", env!("CARGO_PKG_VERSION"));
    assert!(fs::read_to_string(release::chart().join("Chart.yaml")).unwrap().contains(&version));
}

#[test]
fn values_have_their_effect() {
    let plain = render("").unwrap();
    for (values, added) in [
        ("admissionController: {replicas: 3}", "kind: PodDisruptionBudget"),
        ("admissionController: {autoscaling: {enabled: true}}", "kind: HorizontalPodAutoscaler"),
        ("admissionController: {hostNetwork: true}", "dnsPolicy: ClusterFirstWithHostNet"),
        (
            "admissionController: {container: {image: {defaultRegistry: a.test, tag: v9}}}",
            "image: \"a.test/fairway:v9\"",
        ),
        ("global: {image: {registry: b.test}}", "image: \"b.test/fairway:"),
        ("global: {tolerations: [{operator: Exists}]}", "tolerations: [{\"operator\":\"Exists\"}]"),
        ("admissionController: {container: {resources: {requests: {memory: 8Gi}}}}", r#""limits":{"memory":"8Gi"}"#),
        ("cleanupController: {replicas: 0}", "replicas: 0"),
        ("reportsController: {serviceMonitor: {enabled: true}}", "kind: ServiceMonitor"),
        ("backgroundController: {rbac: {serviceAccount: {name: own}}}", "background=system:serviceaccount:kyverno:own"),
        (
            "{gitops: {enabled: true}, configs: {cm: {limit: 5000000, a: 'x: \"y'}}}",
            "\"a\": \"x: \\\"y\"\n  \"limit\": \"5000000\"",
        ),
        ("{gitops: {enabled: true}, server: {ingress: {enabled: true, hostname: a.test}}}", "kind: Ingress"),
    ] {
        assert!(!plain.contains(added) && render(values).unwrap().contains(added), "{values}");
    }
    for (values, removed) in [
        ("crds: {install: false}", "\"clusterpolicies.kyverno.io\""),
        ("config: {resourceFiltersExcludeNamespaces: [kube-public]}", "[*/*,kube-public,*]"),
        ("config: {excludeKyvernoNamespace: false}", "[*/*,kyverno,*]"),
        ("webhooksCleanup: {enabled: false}", "pre-delete"),
        ("policyReportsCleanup: {enabled: false}", "--remove-old-reports"),
        ("{policy: {enabled: false}, gitops: {enabled: true}}", "admission-controller"),
    ] {
        assert!(plain.contains(removed) && !render(values).unwrap().contains(removed), "{values}");
    }
    for (values, named) in [
        ("admissionController: {replica: 3}", "replica"),
        ("features: {policyExceptions: {enabled: true}}", "features.policyExceptions.namespace"),
        ("policy: {enabled: false}", "both false"),
        ("config: {resourceFiltersExclude: ['[Pod,*,*]']}", "resourceFiltersExclude"),
        ("features: {backgroundScan: {backgroundScanInterval: 0s}}", "backgroundScanInterval"),
    ] {
        assert!(render(values).unwrap_err().contains(named), "{values}");
    }
}

#[test]
fn every_component_works_on_the_oldest_kubernetes() {
    let turn = take_turn();
    let values = "{gitops: {enabled: true}, admissionController: {autoscaling: {enabled: true}}}";
    let stage = Stage::install_on(ControlPlane::start_oldest().unwrap(), values, turn);
    let _others = ["background-controller", "cleanup-controller", "reports-controller", "gitops-controller", "server"]
        .map(|role| stage.run(role));
    let copy = "generate: {apiVersion: v1, kind: ConfigMap, name: made, namespace: default, data: {data: {a: b}}}";
    let audit = deny_all("audit", "kinds: [ConfigMap], names: [made]").replace("Enforce", "Audit");
    stage.enforce(
        &(deny_all("names", "kinds: [ConfigMap], names: [sample]")
            + &policy("copy", "kinds: [Service]", copy, "")
            + &audit),
    );
    stage.denied(DRY_RUN, &config_map("default"), "names:");

    let repository = xtask::repository::Repository::serve(stage.plane.folder()).unwrap();
    repository
        .commit(&[(
            "a.yaml",
            Some("apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec: {ports: [{port: 80}]}"),
        )])
        .unwrap();
    let application = format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: web, namespace: kyverno}}
spec: {{project: default, source: {{repoURL: '{}', path: .}}, destination: {{name: in-cluster, namespace: default}}, syncPolicy: {{automated: {{}}}}}}",
        repository.url()
    );
    stage.must("apply -f -", &application);
    stage.becomes("application web -n kyverno", ".status.sync.status", Some("Synced"));
    stage.becomes("policyreports", ".items[?(@.scope.name==\"made\")].summary.fail", Some("1"));

    // The chart's Pods meet the restricted standard.
    let reply = stage
        .plane
        .kubectl("label --dry-run=server ns kyverno pod-security.kubernetes.io/enforce=restricted", "")
        .unwrap();
    assert_eq!(reply.stderr, "");
    for (role, action) in [
        ("admission-controller", "get secret/argocd-secret"),
        ("reports-controller", "list secrets"),
        ("cleanup-controller", "delete pods"),
    ] {
        assert!(
            !stage.admits(
                &format!("auth can-i {action} -n kyverno --as=system:serviceaccount:kyverno:fairway-{role}"),
                ""
            )
        );
    }
}

#[test]
fn an_uninstall_removes_the_webhooks_and_keeps_the_policies() {
    let mut stage = Stage::install("");
    release::install(&HELM_4, &stage.plane, "admissionController: {replicas: 3}").unwrap();
    stage.enforce(&deny_all("maps", "kinds: [ConfigMap]"));

    // There is no kubelet to run the hook, so its command is run here.
    stage.server.process = None;
    let mut unregister = Command::new(FAIRWAY);
    unregister.env("KUBECONFIG", stage.plane.kubeconfig_of("kyverno", "fairway-unregister").unwrap());
    assert!(unregister.args(["unregister", "--deployment=fairway-admission-controller"]).status().unwrap().success());
    assert_eq!(stage.must(&format!("get {WEBHOOKS} -o name"), ""), "");

    stage.server.start().unwrap();
    stage.denied(DRY_RUN, &config_map("default"), "maps:");
    release::helm(&HELM_4, stage.plane.folder(), &["uninstall", "--no-hooks", "fairway"]).unwrap();
    eventually(|| stage.must(&format!("get {WEBHOOKS} -o name"), "").is_empty());
    stage.must("get cpol maps", "");
}
