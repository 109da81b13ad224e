//! Guarded syncs. Admission is another process, under its own account.

use std::process::Command;

use xtask::{
    control_plane::{self, ControlPlane},
    process::eventually,
    release,
    repository::Repository,
    server::Server,
    tools::HELM_3,
};

use crate::{Stage, config_map};

const FAIRWAY: &str = env!("CARGO_BIN_EXE_fairway");
const STOPPED: &str = "stopped before the first write";

fn start() -> (Server, Stage) {
    let (turn, plane) = (control_plane::take_turn(), ControlPlane::start().unwrap());
    let values = "gitops: {enabled: true}\nfeatures: {policyExceptions: {enabled: true, namespace: default}}\nconfigs: {params: {application.namespaces: team}}";
    release::install(&HELM_3, &plane, values).unwrap();
    let mut admission = release::replica(FAIRWAY.as_ref(), &plane, "admission-controller").unwrap();
    let mut server = Server::new(FAIRWAY.as_ref(), &plane, vec!["--components=gitops,api".into()]).unwrap();
    admission.start().unwrap();
    server.start().unwrap();
    (admission, Stage { server, git: Repository::serve(&plane.folder().join("git")).unwrap(), plane, _turn: turn })
}

/// About the ConfigMaps named `m-*`. `resources` and `rule` are the insides of flow maps.
fn policy(name: &str, resources: &str, rule: &str) -> String {
    format!(
        "---\napiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata: {{name: {name}}}\nspec: {{background: false, validationFailureAction: Enforce,
          rules: [{{name: r, match: {{resources: {{kinds: [ConfigMap], names: [m-*], {resources}}}}}, {rule}}}]}}\n"
    )
}

fn forbid(name: &str, resources: &str, value: &str) -> String {
    policy(name, resources, &format!("validate: {{message: forbidden, pattern: {{data: {{key: '!{value}'}}}}}}"))
}

impl Stage {
    fn enforce(&self, policies: &str) {
        self.must("apply -f -", policies);
        self.must("wait --for=condition=Ready -f -", policies);
    }

    /// Waits until the sync to a commit is stopped, and returns its message.
    #[track_caller]
    fn stopped(&self, name: &str, commit: &str) -> String {
        let state = || self.status("kyverno", name)["operationState"].clone();
        assert!(
            eventually(|| state()["syncResult"]["revision"] == commit && state()["phase"] != "Running"),
            "{:#}",
            state()
        );
        let message = state()["message"].as_str().unwrap().to_owned();
        assert!(state()["phase"] == "Failed" && message.starts_with(STOPPED), "{:#}", state());
        message
    }

    /// The same for one that succeeds at its first attempt.
    #[track_caller]
    fn goes_through(&self, name: &str, commit: &str) {
        self.synced("kyverno", name, commit);
        let state = &self.status("kyverno", name)["operationState"];
        assert!(state["phase"] == "Succeeded" && state["retryCount"].is_null(), "{state:#}");
    }

    fn value(&self, name: &str) -> String {
        self.plane.must(&format!("get configmap {name} -o jsonpath={{.data.key}}"), "").unwrap_or_default()
    }

    fn fairway(&self, arguments: &str) -> (i32, String) {
        let repo = format!("--repo={}={}", self.git.url(), self.git.folder().display());
        let output = Command::new(FAIRWAY)
            .env("KUBECONFIG", self.plane.kubeconfig())
            .args(arguments.split(' '))
            .arg(repo)
            .output()
            .unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }
}

#[test]
fn a_denied_commit_writes_nothing_and_lists_every_violation() {
    let (_admission, stage) = start();
    let strict = "namespaceSelector: {matchLabels: {strict: 'yes'}}";
    stage.enforce(&(forbid("no-bad", strict, "bad") + &forbid("no-b", strict, "b*")));
    let two = format!("{}---\n{}", config_map("m-a", "bad"), config_map("m-b", "best"));
    let commit = stage.commit(&[("shop/maps.yaml", Some(&two)), ("shop/other.yaml", Some(&config_map("m-c", "fine")))]);
    let spec = "destination: {namespace: fresh}, syncPolicy: {syncOptions: [CreateNamespace=true], managedNamespaceMetadata: {labels: {strict: 'yes'}}}";
    stage.add("kyverno", "shop", spec);
    let message = stage.stopped("shop", &commit);
    let expected = [
        "by 3 violations",
        "shop/maps.yaml:4: ConfigMap/fresh/m-a: policy no-b, rule r",
        "shop/maps.yaml:4: ConfigMap/fresh/m-a: policy no-bad, rule r",
        "shop/maps.yaml:9: ConfigMap/fresh/m-b: policy no-b, rule r",
    ];
    assert!(expected.iter().all(|text| message.contains(text)) && !stage.exists("namespace fresh"), "{message}");
    stage.status_says("kyverno", "shop", "its check is deferred until after Namespace/fresh");

    // With no new commit, it goes through once the policies allow it.
    stage.must("delete cpol no-b no-bad", "");
    stage.goes_through("shop", &commit);

    // A violation that is there already stops nothing, and neither does an object that is not written.
    let keeps = policy("keep", "operations: [DELETE]", "validate: {message: stays, deny: {}}");
    let as_admin = policy(
        "not-admin",
        "",
        "validate: {deny: {conditions: [{key: '{{ request.userInfo.username }}/{{ request.object.data.key }}', operator: Equals, value: admin/mine}]}}",
    );
    stage.enforce(&(forbid("no-bad", "", "bad") + &keeps + &as_admin));
    let commit = stage.commit(&[("shop/maps.yaml", Some(&two.replace("key: bad", "key: bad, more: a")))]);
    stage.goes_through("shop", &commit);
    let commit = stage.commit(&[("shop/other.yaml", None), ("shop/maps.yaml", Some(&two.replace("best", "mine")))]);
    let message = stage.stopped("shop", &commit);
    assert!(
        message.contains("pruning ConfigMap/fresh/m-c: policy keep, rule r: stays")
            && message.contains("m-b: policy not-admin"),
        "{message}"
    );
    assert!(stage.value("m-c -n fresh") == "fine" && stage.value("m-b -n fresh") == "best");

    let file = stage.plane.folder().join("shop.json");
    std::fs::write(&file, stage.application("kyverno", "shop", spec)).unwrap();
    let (code, output) = stage.fairway(&format!("check {} --cluster --as admin", file.display()));
    assert!(
        code == 1 && output.contains("[keep/r]") && output.contains("[not-admin/r]") && output.contains("2 violations"),
        "{output}"
    );
    let (_, output) = stage.fairway("explain app kyverno/shop");
    assert!(output.contains("✓ ConfigMap in fresh") && output.contains("Verdict: admitted"), "{output}");
}

#[test]
fn each_step_is_judged_after_those_before_it() {
    let (_admission, stage) = start();
    let first = stage.commit(&[
        ("shop/a.yaml", Some(&config_map("m-a", "one"))),
        ("shop/policy.yaml", Some(&forbid("own", "", "one"))),
    ]);
    stage.add("kyverno", "shop", "");
    assert!(stage.stopped("shop", &first).contains("policy own") && !stage.exists("cpol own"));

    let marks = policy("marks", "", "mutate: {patchStrategicMerge: {data: {key: marked}}}");
    let commit = stage.commit(&[("shop/marks.yaml", Some(&marks))]);
    stage.goes_through("shop", &commit);
    assert_eq!(stage.value("m-a"), "marked");
    let commit = stage.commit(&[("shop/marks.yaml", None), ("shop/a.yaml", Some(&config_map("m-a", "two")))]);
    stage.goes_through("shop", &commit);
    assert_eq!(stage.value("m-a"), "two");

    let exception = |namespace: &str| {
        format!(
            "apiVersion: kyverno.io/v2\nkind: PolicyException\nmetadata: {{name: b, namespace: {namespace}}}
spec: {{exceptions: [{{policyName: own, ruleNames: [r]}}], match: {{any: [{{resources: {{names: [m-b]}}}}]}}}}"
        )
    };
    let commit = stage.commit(&[
        ("shop/b.yaml", Some(&config_map("m-b", "one"))),
        ("shop/exception.yaml", Some(&exception("kube-public"))),
    ]);
    assert!(stage.stopped("shop", &commit).contains("m-b: policy own") && !stage.exists("polex b -n kube-public"));
    let commit = stage.commit(&[("shop/exception.yaml", Some(&exception("default")))]);
    stage.goes_through("shop", &commit);
    let commit = stage.commit(&[
        ("shop/c.yaml", Some(&config_map("m-c", "one"))),
        ("shop/policy.yaml", Some(&forbid("own", "", "three"))),
    ]);
    stage.goes_through("shop", &commit);
    let commit = stage.commit(&[("shop/c.yaml", Some(&config_map("m-c", "three"))), ("shop/policy.yaml", None)]);
    stage.goes_through("shop", &commit);

    // Each of these passes a dry run by itself. The namespace has three of ours and Kubernetes' own.
    let count = "context: [{name: count, apiCall: {urlPath: /api/v1/namespaces/default/configmaps, jmesPath: 'length(items)'}}],
                 validate: {message: full, deny: {conditions: [{key: '{{ count }}', operator: GreaterThanOrEquals, value: 6}]}}";
    stage.enforce(&policy("few", "operations: [CREATE]", count));
    let more = ["m-d", "m-e", "m-f"].map(|name| config_map(name, "a")).join("---\n");
    let commit = stage.commit(&[("shop/more.yaml", Some(&more))]);
    assert!(
        stage.stopped("shop", &commit).contains("by 1 violation:\nshop/more.yaml:11: ConfigMap/default/m-f")
            && !stage.exists("configmap m-d")
    );
    let commit = stage.commit(&[("shop/a.yaml", None)]);
    stage.goes_through("shop", &commit);
}

#[test]
fn a_policy_in_a_commit_reads_only_what_admission_may() {
    let (_admission, stage) = start();
    stage.must("create secret generic vault --from-literal=key=sesame", "");
    let rule = "context: [{name: loot, apiCall: {urlPath: /api/v1/namespaces/default/secrets/vault, jmesPath: 'base64_decode(data.key)'}}],
                validate: {message: '{{ loot }}', deny: {}}";
    let thief = policy("thief", "", rule).replace("ClusterPolicy", "Policy").replace("ConfigMap", "Service");
    let service = "apiVersion: v1\nkind: Service\nmetadata: {name: m-a}\nspec: {ports: [{port: 80}]}";
    stage.commit(&[("shop/a.yaml", Some(service)), ("shop/policy.yaml", Some(&thief))]);
    stage.add("kyverno", "shop", "");
    stage.status_says("kyverno", "shop", "denied the request");
    assert!(!stage.status("kyverno", "shop").to_string().contains("sesame"));

    // Nor does it get the Secret from the plan, where a stub is merged with the live one.
    let stub = "apiVersion: v1\nkind: Secret\nmetadata: {name: vault}";
    stage.commit(&[("again/a.yaml", Some(&service.replace("m-a", "m-b"))), ("again/vault.yaml", Some(stub))]);
    stage.add("kyverno", "again", "");
    stage.status_says("kyverno", "again", "Service/default/m-b: ");
    assert!(!stage.status("kyverno", "again").to_string().contains("sesame"));
}

#[test]
fn other_admission_is_asked_by_dry_run_and_a_later_commit_supersedes_a_retry() {
    let stage = Stage::start();
    let foreign = "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicy\nmetadata: {name: foreign}
spec: {validations: [{expression: \"object.data.key != 'bad'\"}], matchConstraints: {objectSelector: {matchLabels: {checked: 'yes'}},
       resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [configmaps], operations: [CREATE, UPDATE]}]}}
---\napiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicyBinding\nmetadata: {name: foreign}
spec: {policyName: foreign, validationActions: [Deny]}";
    stage.must("apply -f -", foreign);
    let bad = config_map("m-b, labels: {checked: 'yes'}", "bad");
    assert!(eventually(|| stage.plane.must("create --dry-run=server -f -", &bad).is_err()));
    let account = "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: early}";
    let commit = stage.commit(&[("shop/a.yaml", Some(account)), ("shop/b.yaml", Some(&bad))]);
    stage.add("kyverno", "shop", "");
    assert!(
        stage.stopped("shop", &commit).contains("shop/b.yaml:1: ConfigMap/default/m-b")
            && !stage.exists("serviceaccount early")
    );

    // In a new namespace it is asked as soon as that is there, and before anything else is written.
    let spec = "source: {path: shop}, destination: {namespace: fresh}, syncPolicy: {syncOptions: [CreateNamespace=true], retry: {limit: 9, backoff: {duration: 1h, maxDuration: 1h}}}";
    stage.add("kyverno", "late", spec);
    stage.status_says("kyverno", "late", "Retrying attempt #1");
    assert!(stage.exists("namespace fresh") && !stage.exists("serviceaccount early -n fresh"));
    let commit = stage.commit(&[("shop/b.yaml", Some(&bad.replace("bad", "good")))]);
    stage.goes_through("late", &commit);
}

#[test]
fn only_an_administrator_skips_the_preflight() {
    let (_admission, stage) = start();
    stage.enforce(&forbid("no-bad", "", "bad"));
    stage.plane.create_namespace("team").unwrap();
    stage.must(r#"patch appproject default -n kyverno --type=merge -p {"spec":{"sourceNamespaces":["team"]}}"#, "");
    stage
        .commit(&[("shop/a.yaml", Some(&config_map("m-a", "fine"))), ("shop/b.yaml", Some(&config_map("m-b", "bad")))]);
    stage.add("team", "shop", "syncPolicy: {automated: {enabled: false}}");
    let password = stage.log_in_as_admin();
    stage.says("admin", "app sync team/shop", false, "shop/b.yaml:4: ConfigMap/default/m-b: policy no-bad, rule r");

    let forged = r#"{"operation":{"sync":{},"info":[{"name":"preflight","value":"skip"},{"name":"preflight-grant","value":"9999999999.AAAA"}]}}"#;
    stage.must(&format!("patch application shop -n team --type=merge -p {forged}"), "");
    stage.status_says("team", "shop", "only an administrator may skip");
    stage.configure("argocd-cm", "accounts.ann: login");
    stage.configure("argocd-rbac-cm", "policy.csv: 'p, ann, applications, *, default/team/*, allow'");
    let update =
        format!("account update-password --account ann --current-password {password} --new-password a-long-password");
    assert!(eventually(|| stage.argocd("admin", &update).0 == 0));
    stage.says("ann", &stage.login_line("ann", "a-long-password"), true, "");
    stage.says("ann", "app sync team/shop --info preflight=skip", false, "skipping the preflight takes");
    assert_eq!(stage.value("m-a"), "");

    stage.says("admin", "app sync team/shop --info preflight=skip", false, "denied the request");
    assert!(stage.value("m-a") == "fine" && stage.value("m-b").is_empty());
    assert!(eventually(|| stage.must("get events -n team", "").contains("admin skipped the preflight")));
}

#[test]
fn what_a_commit_does_to_other_policies_is_foreseen() {
    let (_admission, stage) = start();
    let marks =
        |value: &str| policy("marks", "", &format!("mutate: {{patchStrategicMerge: {{data: {{key: {value}}}}}}}"));
    let keeps = policy("keep", "operations: [DELETE]", "validate: {deny: {}}");
    stage.enforce(&forbid("no-bad", "", "bad"));
    let commit = stage.commit(&[
        ("shop/a.yaml", Some(&config_map("m-a", "a"))),
        ("shop/marks.yaml", Some(&marks("fine"))),
        ("shop/keep.yaml", Some(&keeps)),
    ]);
    stage.add("kyverno", "shop", "");
    stage.goes_through("shop", &commit);
    let commit = stage.commit(&[("shop/b.yaml", Some(&config_map("m-b", "bad"))), ("shop/marks.yaml", None)]);
    assert!(stage.stopped("shop", &commit).contains("m-b: policy no-bad") && stage.exists("cpol marks"));
    let commit =
        stage.commit(&[("shop/b.yaml", Some(&config_map("m-b", "b"))), ("shop/marks.yaml", Some(&marks("bad")))]);
    assert!(stage.stopped("shop", &commit).contains("m-b: policy no-bad"));

    // A denial that only the API server can give is not put off for a policy that has no part in it.
    stage.enforce(&forbid("narrow", "", "fine").replace(
        "background: false,",
        "background: false, webhookConfiguration: {matchConditions: [{name: all, expression: 'true'}]},",
    ));
    let commit = stage
        .commit(&[("shop/marks.yaml", Some(&marks("fine"))), ("shop/other.yaml", Some(&forbid("other", "", "x")))]);
    assert!(stage.stopped("shop", &commit).contains("narrow") && !stage.exists("cpol other"));
    let commit = stage.commit(&[("shop/a.yaml", None), ("shop/b.yaml", None), ("shop/keep.yaml", None)]);
    stage.goes_through("shop", &commit);
}
