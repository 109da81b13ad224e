use serde_json::Value;
use xtask::repository::Repository;

use crate::Folder;

const URL: &str = "https://git.example/shop.git";
const CHECK: &str = "check examples/gitops examples/policies --repo https://git.example/shop=.";

fn example(name: &str) -> String {
    std::fs::read_to_string(xtask::root().join("examples").join(name)).unwrap()
}

fn application(name: &str, spec: &str) -> String {
    format!(
        "---\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: {name}}}
spec: {{source: {{repoURL: '{URL}', path: {name}}}, destination: {{name: in-cluster, namespace: kyverno}}, {spec}}}\n"
    )
}

fn policy(name: &str, resources: &str, rule: &str) -> String {
    format!(
        "---\napiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata: {{name: {name}}}\nspec: {{background: false, validationFailureAction: Enforce,
          rules: [{{name: r, match: {{resources: {{{resources}}}}}, {rule}}}]}}\n"
    )
}

#[test]
fn a_violation_is_shown_at_its_line_in_every_format() {
    let folder = Folder::with(&[(
        "shop/web.yaml",
        &example("resources/bad-deployment.yaml").replace("name: blog", "name: a<b&c"),
    )]);
    let snippet = "violation[limit-replicas/at-most-five]: A Deployment may have 5 replicas, not 8.
    --> shop/web.yaml:6
   4 |   name: a<b&c
   5 | spec:
   6 |   replicas: 8
     |   ^^^^^^^^^^^
     = Deployment/team-shop/a<b&c, of the Application team-shop/shop";
    folder.check(
        CHECK,
        1,
        &[snippet, "shop/web.yaml:17", "1 Application, 1 object, 3 policies: 3 violations, 3 lints"],
    );
    let read = |format: &str| {
        serde_json::from_str::<Value>(&folder.check(&format!("{CHECK} -o {format}"), 1, &[]).stdout).unwrap()
    };
    let first = &read("json")["findings"][0];
    assert!(
        first["file"] == "shop/web.yaml"
            && first["line"] == 6
            && first["rule"] == "at-most-five"
            && first["level"] == "violation"
    );
    let first = &read("sarif")["runs"][0]["results"][0];
    assert!(first["level"] == "error" && first["locations"][0]["physicalLocation"]["region"]["startLine"] == 6);
    folder.check(&format!("{CHECK} -o junit"), 1, &[r#"name="team-shop/shop" tests="3" failures="3""#, "a&lt;b&amp;c"]);
}

#[test]
fn lints_and_what_needs_live_data_fail_only_a_strict_run() {
    let count = "context: [{name: c, apiCall: {urlPath: /api/v1/pods, default: 0}}], validate: {deny: {conditions: [{key: '{{ c }}', operator: Equals, value: 9}]}}";
    let read = "context: [{name: c, configMap: {name: limits, namespace: team-shop}}], validate: {deny: {conditions: [{key: '{{ c.data.open }}', operator: Equals, value: 'no'}]}}";
    let ours = "kinds: [Deployment], namespaces: [team-*]";
    let folder = Folder::with(&[
        ("shop/web.yaml", &example("resources/good-deployment.yaml")),
        ("count.yaml", &policy("count", ours, count)),
        ("read.yaml", &policy("read", ours, read)),
        (
            "map.yaml",
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: limits, namespace: team-shop}\ndata: {open: 'no'}",
        ),
        (
            "dead.yaml",
            &policy(
                "dead",
                ours,
                "exclude: {resources: {kinds: [Pod]}}, validate: {pattern: {spec: {replicas: '<9'}}}",
            ),
        ),
        ("wide.yaml", &policy("wide", "kinds: [Secret]", "validate: {deny: {}}")),
        (
            "narrow.yaml",
            &policy("narrow", "kinds: [Secret]", "exclude: {resources: {namespaces: [kube-*]}}, validate: {deny: {}}"),
        ),
        ("cel.yaml", "apiVersion: policies.kyverno.io/v1\nkind: ValidatingPolicy\nmetadata: {name: a}"),
    ]);
    let check = |files: &str| format!("check examples/gitops {files} --repo {URL}=.");
    for (file, expected) in [
        ("count.yaml", &["not checked[count/r]: it needs GET /api/v1/pods"][..]),
        ("read.yaml", &["not checked[read/r]"]),
        ("dead.yaml", &["can never apply", "scale subresource"]),
        ("wide.yaml", &["lint[wide/r]: this Enforce rule reaches system namespaces"]),
        ("cel.yaml", &["ValidatingPolicy is not supported"]),
    ] {
        folder.check(&check(file), 0, expected);
        folder.check(&check(&format!("{file} --strict")), 1, expected);
    }
    folder.check(&check("narrow.yaml --strict"), 0, &["0 violations\n"]);
    folder.check(&check("read.yaml map.yaml"), 1, &["violation[read/r]"]);
}

#[test]
fn tenancy_is_that_of_the_controller() {
    let team = example("gitops/team.yaml");
    let role = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: mine}";
    let folder = Folder::with(&[
        ("shop/role.yaml", role),
        ("source.yaml", &team.replace("sourceNamespaces: [team-shop]", "sourceNamespaces: []")),
        ("repo.yaml", &team.replace("[https://git.example/shop.git]", "[other]")),
        (
            "place.yaml",
            &team.replace(
                "destination: {name: in-cluster, namespace: team-shop}",
                "destination: {name: in-cluster, namespace: prod}",
            ),
        ),
        ("alias.yaml", &team.replace("destination: {name: in-cluster", "destination: {server: 'https://far.example'")),
        ("own.yaml", &team.replace("{name: shop, namespace: kyverno}", "{name: shop, namespace: team-shop}")),
    ]);
    for (arguments, expected) in [
        ("examples/gitops", "clusterResourceWhitelist\n    --> shop/role.yaml:1"),
        ("examples/gitops --application-namespaces other-*", "namespace 'team-shop' is not permitted"),
        ("source.yaml", "sourceNamespaces (the control namespace is kyverno)\n    --> source.yaml:26"),
        ("repo.yaml", "add it to the project's sourceRepos"),
        ("place.yaml", "namespace 'prod' are not permitted"),
        ("alias.yaml", "not checked[input]: the project knows the cluster by its other name"),
        ("own.yaml --namespace kyverno", "project shop which does not exist"),
    ] {
        folder.check(&format!("check {arguments} --repo {URL}=."), 1, &[expected]);
    }
    let expected = [
        "✓ application.namespaces: [team-*]",
        "✓ the project's sourceRepos",
        "✗ rbac.authorization.k8s.io/ClusterRole outside namespaces  ← mine",
        "Verdict: denied",
    ];
    folder.check(&format!("explain app team-shop/shop examples/gitops --repo {URL}=."), 0, &expected);
    folder.check(
        "explain app team-shop/shop source.yaml",
        0,
        &["✗ the project's sourceNamespaces: [], or its own  ← team-shop"],
    );
}

#[test]
fn apps_of_apps_bring_projects_and_policies() {
    let exception = "apiVersion: kyverno.io/v2\nkind: PolicyException\nmetadata: {name: mine, namespace: elsewhere}
spec: {exceptions: [{policyName: limit-replicas, ruleNames: ['*']}], match: {any: [{resources: {kinds: [Deployment]}}]}}";
    let files = [
        ("root.yaml", application("root", "project: default")),
        ("root/self.yaml", application("root", "project: default") + &application("rules", "project: default")),
        ("root/team.yaml", example("gitops/team.yaml")),
        ("rules/limit.yaml", example("policies/limit-replicas.yaml")),
        ("shop/web.yaml", example("resources/bad-deployment.yaml")),
        ("shop/exception.yaml", exception.to_owned()),
        ("chart/Chart.yaml", "name: chart".to_owned()),
        ("chart/templates/a.yaml", "{{ include \"a\" . }}".to_owned()),
    ];
    let folder = Folder::with(&files.each_ref().map(|(name, text)| (*name, text.as_str())));
    // The project refuses the exception, so it exempts nothing, even when its file is among the paths.
    for paths in ["root.yaml", "root.yaml root rules shop chart"] {
        folder.check(
            &format!("check {paths} --namespace kyverno --repo {URL}=."),
            1,
            &["shop/web.yaml:6", "3 Applications", "2 violations"],
        );
    }
}

#[test]
fn a_repository_without_a_folder_is_fetched() {
    let folder = Folder::with(&[]);
    let git = Repository::serve(&folder.0.path().join("git")).unwrap();
    git.commit(&[("shop/web.yaml", Some(&example("resources/bad-deployment.yaml")))]).unwrap();
    std::fs::write(folder.0.path().join("team.yaml"), example("gitops/team.yaml").replace(URL, git.url())).unwrap();
    folder.check("check team.yaml examples/policies", 1, &["apps.git//shop/web.yaml:6", "6 |   replicas: 8"]);
    drop(git);
    folder.check("check team.yaml examples/policies", 2, &["cannot reach", "give --repo"]);
}

#[test]
fn what_cannot_be_checked_is_no_pass() {
    let folder = Folder::with(&[
        ("broken/shop/a.yaml", "a: [b"),
        ("jsonnet/shop/a.jsonnet", "{}"),
        ("linked/shop/a.txt", ""),
        ("outside.yaml", &example("resources/good-deployment.yaml")),
        ("unnamed.yaml", &example("policies/limit-replicas.yaml").replace("kyverno.io/v1", "v1")),
    ]);
    std::os::unix::fs::symlink("../../outside.yaml", folder.0.path().join("linked/shop/a.yaml")).unwrap();
    for (checkout, expected) in [
        ("broken", "shop/a.yaml:"),
        ("jsonnet", "Jsonnet is not supported"),
        ("linked", "leads to no file in the repository"),
        (".", "app path does not exist"),
        ("gone", "gone is no folder"),
    ] {
        folder.check(&format!("check examples/gitops --repo {URL}={checkout}"), 2, &[expected]);
    }
    folder.check("check missing.yaml", 2, &["cannot read missing.yaml"]);
    folder.check("check outside.yaml", 2, &["nothing to check"]);
    folder.check("check unnamed.yaml outside.yaml", 2, &["a policy needs `apiVersion: kyverno.io/v1`"]);
}

#[test]
fn no_value_of_a_secret_is_shown() {
    let quoting = policy(
        "quote",
        "kinds: [Secret]",
        "validate: {message: '{{ base64_decode(request.object.data.key) }}', pattern: {data: {key: x}}}",
    );
    let folder = Folder::with(&[
        ("policy.yaml", &quoting),
        ("secret.yaml", "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {key: sesame}"),
    ]);
    for (command, code) in [("check", 1), ("explain", 0)] {
        let run = folder.check(&format!("{command} policy.yaml secret.yaml"), code, &["++++"]);
        assert!(!run.stdout.contains("sesame") && !run.stdout.contains("c2VzYW1l"), "{}", run.stdout);
    }
}

#[test]
fn nothing_in_a_monorepo_hides_a_violation() {
    let (bad, limit) = (example("resources/bad-deployment.yaml"), example("policies/limit-replicas.yaml"));
    let app = |name: &str, cluster: &str| {
        application(name, "project: default")
            .replace("name: in-cluster, namespace: kyverno", &format!("name: {cluster}, namespace: web"))
    };
    let labels =
        policy("labels", "kinds: [Namespace]", "mutate: {patchStrategicMerge: {metadata: {labels: {closed: 'yes'}}}}")
            + &policy(
                "closed",
                "kinds: [Deployment], namespaceSelector: {matchLabels: {closed: 'yes'}}",
                "validate: {deny: {}}",
            )
            + "---\napiVersion: v1\nkind: Namespace\nmetadata: {name: web}";
    let folder = Folder::with(&[
        ("bad/web.yaml", &bad),
        ("good/web.yaml", &bad.replace("replicas: 8", "replicas: 1")),
        ("rules/limit.yaml", &limit),
        ("apps/a.yaml", &app("bad", "in-cluster")),
        ("apps/b.yaml", &app("bad", "in-cluster").replace("path: bad", "path: good")),
        ("apps/audit.yaml", "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: []"),
        ("apps/template.yaml", "{{ range .a }}"),
        ("far.yaml", &(app("rules", "in-cluster") + &app("bad", "far"))),
        ("lenient.yaml", &limit.replace("Enforce", "Audit")),
        (
            "no-default.yaml",
            &policy("no-default", "kinds: [Application]", "validate: {pattern: {spec: {project: '!default'}}}"),
        ),
        ("labels.yaml", &labels),
        ("updates.yaml", &policy("frozen", "kinds: [Deployment], operations: [UPDATE]", "validate: {deny: {}}")),
        ("slip.yaml", &bad.replacen("name: blog", "nmae: blog", 1)),
    ]);
    for (paths, code, expected) in [
        ("apps rules", 1, "2 Applications, 2 objects, 1 policy: 1 violation"),
        ("bad good rules", 1, "bad/web.yaml:6"),
        ("apps rules lenient.yaml", 2, "is also at rules/limit.yaml:1"),
        ("far.yaml", 0, "no policy is known for the cluster far"),
        ("apps no-default.yaml", 1, "violation[no-default/r]"),
        ("apps/b.yaml labels.yaml", 1, "violation[closed/r]"),
        ("apps/b.yaml updates.yaml", 0, "not checked[frozen/r]"),
        ("apps/b.yaml rules bad", 0, "no Application delivers them: 1"),
        ("slip.yaml rules", 2, "an object needs"),
    ] {
        folder.check(&format!("check {paths} --repo {URL}=."), code, &[expected]);
    }
}
