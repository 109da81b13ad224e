//! Helm and Kustomize, seen through `check`. A policy that denies everything prints each object.

use serde_json::{Value, json};

use crate::{FAIRWAY, Folder};

const ECHO: &str = "apiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata: {name: echo}\nspec: {background: false, validationFailureAction: Enforce,
  rules: [{name: r, match: {resources: {kinds: [ConfigMap, Deployment], namespaces: [web]}}, validate: {message: '{{ to_string(request.object) }}', deny: {}}}]}";
const CHART: &str = "apiVersion: v2\nname: shop\nversion: 1.0.0";
const TEMPLATE: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Release.Name }}}
data: {values: {{ toJson .Values | quote }}, kube: {{ .Capabilities.KubeVersion.Version }}, namespace: {{ .Release.Namespace }}}";
const DEPLOYMENT: &str = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  replicas: 1\n  template:\n    spec:\n      containers:\n        - name: web\n          image: web:1\n";

/// The files are those of the repository `repo`, and `spec` has the Application's sources.
fn folder(files: &[(&str, &str)], spec: &str) -> Folder {
    let spec = spec.replace("URL", "repoURL: 'https://git.example/a.git'");
    let application = format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: app}}\nspec: {{project: default, destination: {{name: in-cluster, namespace: web}}, {spec}}}"
    );
    let names: Vec<String> = files.iter().map(|(name, _)| format!("repo/{name}")).collect();
    let files = names.iter().zip(files).map(|(name, (_, text))| (name.as_str(), *text));
    Folder::with(
        &files
            .chain([
                ("in/application.yaml", application.as_str()),
                ("in/echo.yaml", ECHO),
                ("secret.yaml", "key: sesame"),
            ])
            .collect::<Vec<_>>(),
    )
}

/// Each object with its place, or else the error.
fn rendered(folder: &Folder) -> Result<Vec<(String, Value)>, String> {
    let run = folder.run(FAIRWAY, "check in --repo https://git.example/a.git=repo -o json".split(' '));
    assert!(!run.stdout.contains("sesame"), "{}", run.stdout);
    let findings = serde_json::from_str::<Value>(&run.stdout).unwrap()["findings"].as_array().unwrap().clone();
    let object = |one: &Value| match one["level"].as_str().unwrap() {
        "violation" => Ok((
            format!("{}:{}", one["file"].as_str().unwrap(), one["line"]),
            serde_json::from_str(one["message"].as_str().unwrap()).unwrap(),
        )),
        _ => Err(one["message"].to_string()),
    };
    findings.iter().map(object).collect()
}

#[test]
fn helm_takes_every_form_of_value_in_order() {
    let files = [
        ("charts/shop/Chart.yaml", CHART),
        ("charts/shop/templates/map.yaml", TEMPLATE),
        (
            "charts/shop/templates/test.yaml",
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: test, annotations: {helm.sh/hook: test}}",
        ),
        ("charts/shop/values.yaml", "{a: chart, b: chart, c: chart, d: chart, e: chart}"),
        ("charts/shop/.argocd-source.yaml", "helm: {releaseName: renamed}"),
        ("values/x,y.yaml", "{b: file, c: file, d: file, e: file}"),
        ("more/1.yaml", "{c: first, d: first, e: first}"),
        ("more/2.yaml", "{c: second}"),
        ("more/text.txt", "some text"),
    ];
    let helm = "valueFiles: ['../../values/x,y.yaml', $lent/more/*.yaml, gone.yaml], ignoreMissingValueFiles: true, valuesObject: {d: inline, e: inline},
        parameters: [{name: e, value: 'a,b'}, {name: number, value: '1'}, {name: text, value: '1', forceString: true}, {name: list, value: '{a,b}'},
                     {name: env, value: '$ARGOCD_APP_NAME/${ARGOCD_APP_NAMESPACE}/$HOME/$$'}],
        fileParameters: [{name: file, path: /more/text.txt}], kubeVersion: 1.29.1";
    let objects = rendered(&folder(
        &files,
        &format!("sources: [{{URL, path: charts/shop, helm: {{{helm}}}}}, {{URL, ref: lent}}]"),
    ))
    .unwrap();
    let [(place, map)] = objects.as_slice() else { panic!("{objects:?}") };
    assert_eq!(
        (place.as_str(), &map["metadata"]["name"], &map["data"]["kube"]),
        ("repo/charts/shop/templates/map.yaml:0", &json!("renamed"), &json!("v1.29.1"))
    );
    let expected = json!({"a": "chart", "b": "file", "c": "second", "d": "inline", "e": "a,b", "number": 1, "text": "1", "list": ["a", "b"], "env": "app/web//$", "file": "some text"});
    assert_eq!(serde_json::from_str::<Value>(map["data"]["values"].as_str().unwrap()).unwrap(), expected);
}

#[test]
fn a_chart_brings_its_local_dependencies() {
    let parent = "apiVersion: v2\nname: all\nversion: 1.0.0\ndependencies: [{name: shop, version: 1.x, repository: 'file://../shop'}]";
    let files = [("all/Chart.yaml", parent), ("shop/Chart.yaml", CHART), ("shop/templates/map.yaml", TEMPLATE)];
    assert_eq!(
        rendered(&folder(&files, "source: {URL, path: all}")).unwrap()[0].0,
        "repo/all/charts/shop/templates/map.yaml:0"
    );
}

#[test]
fn kustomize_takes_the_overrides_and_names_the_file() {
    let files = [
        ("base/kustomization.yaml", "resources: [web.yaml]"),
        ("base/web.yaml", DEPLOYMENT),
        (
            "part/kustomization.yaml",
            "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nconfigMapGenerator: [{name: extra, literals: [a=b]}]",
        ),
        ("envs/prod/kustomization.yaml", "resources: [../../base]"),
    ];
    let options = "namePrefix: -p-, images: ['web=mirror/web:2'], replicas: [{name: web, count: 3}], commonLabels: {app: $ARGOCD_APP_NAME}, commonAnnotations: {note: 'a b'},
        components: [../../part, ../../gone], ignoreMissingComponents: true,
        patches: [{target: {kind: Deployment}, patch: '- {op: add, path: /spec/paused, value: true}'}]";
    let objects =
        rendered(&folder(&files, &format!("source: {{URL, path: envs/prod, kustomize: {{{options}}}}}"))).unwrap();
    let [(place, web), (generated, _)] = objects.as_slice() else { panic!("{objects:?}") };
    assert_eq!([place, generated], ["repo/base/web.yaml:1", "repo/part/kustomization.yaml:0"]);
    assert!(
        web["metadata"]["name"] == "-p-web" && web["spec"]["replicas"] == 3 && web["spec"]["paused"] == true,
        "{web:#}"
    );
    assert!(
        web["spec"]["selector"]["matchLabels"]["app"] == "app"
            && web["spec"]["template"]["spec"]["containers"][0]["image"] == "mirror/web:2"
    );
    assert!(web["metadata"]["annotations"]["note"] == "a b" && !web.to_string().contains("config.kubernetes.io"));
}

#[test]
fn rendering_reads_nothing_outside_the_repository() {
    let chart =
        |more: &'static [(&str, &str)]| [&[("a/Chart.yaml", CHART), ("a/templates/map.yaml", TEMPLATE)], more].concat();
    let climbing = "apiVersion: v2\nname: a\nversion: 1.0.0\ndependencies: [{name: b, version: 1.x, repository: 'file://../../b'}]";
    for (files, options, expected) in [
        (chart(&[]), "helm: {valueFiles: [../../secret.yaml]}", "leads out of the repository"),
        (chart(&[]), "helm: {valueFiles: ['file:///etc/passwd']}", "cannot be read by file"),
        (
            chart(&[]),
            "helm: {fileParameters: [{name: 'a=/etc/passwd,b', path: Chart.yaml}]}",
            "not the name of a value",
        ),
        (chart(&[]), "helm: {releaseName: --post-renderer=sh}", "release name"),
        (vec![("a/Chart.yaml", climbing)], "", "leads out of the repository"),
        (vec![("a/kustomization.yaml", "resources: [../../other]")], "", "leads out of the repository"),
        (
            vec![("a/kustomization.yaml", "configMapGenerator: [{name: a, files: [key=/etc/passwd]}]")],
            "",
            "leads out of the repository",
        ),
        (vec![("a/kustomization.yaml", "resources: ['file:///tmp/repo']")], "", "leads out of the repository"),
    ] {
        let error = rendered(&folder(&files, &format!("source: {{URL, path: a, {options}}}"))).unwrap_err();
        assert!(error.contains(expected), "{options}: {error}");
    }
    for (target, is_read) in [("../../secret.yaml", false), ("../shared.yaml", true)] {
        let linked = folder(&chart(&[("shared.yaml", "a: b")]), "source: {URL, path: a}");
        std::os::unix::fs::symlink(target, linked.0.path().join("repo/a/values.yaml")).unwrap();
        assert_eq!(rendered(&linked).is_ok(), is_read);
    }

    // No check of ours knows of this way to name a file. The kernel keeps Helm from it.
    let schema = folder(&chart(&[]), "source: {URL, path: a}");
    std::fs::write(schema.0.path().join("schema.json"), r#"{"required": ["sesame"]}"#).unwrap();
    std::fs::write(
        schema.0.path().join("repo/a/values.schema.json"),
        json!({"$ref": format!("file://{}/schema.json", schema.0.path().display())}).to_string(),
    )
    .unwrap();
    assert!(rendered(&schema).unwrap_err().contains("permission denied"));
}

#[test]
fn health_is_printed_by_the_rules_or_by_a_script() {
    let config = "kind: ConfigMap\ndata: {resource.customizations.health.example.com_Widget: 'return {status = \"Degraded\", message = obj.kind}'}";
    let folder = Folder::with(&[
        ("web.yaml", DEPLOYMENT),
        ("widget.yaml", "apiVersion: example.com/v1\nkind: Widget"),
        ("config.yaml", config),
    ]);
    folder.check("health web.yaml", 0, &["status: Progressing"]);
    folder.check("health widget.yaml -o json", 0, &[r#""status": "none""#]);
    folder.check("health widget.yaml --config config.yaml", 0, &["status: Degraded\nmessage: Widget"]);
}
