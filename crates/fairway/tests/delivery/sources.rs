//! Helm and Kustomize in a cluster, and push webhooks.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    path::PathBuf,
    process::Command,
};

use serde_json::json;
use xtask::{process::eventually, tools};

use crate::{Stage, config_map};

const TEMPLATE: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Release.Name }}}
data: {key: '{{ .Chart.Version }} {{ .Values.key }}', random: {{ randAlpha 12 }}, apis: '{{ .Capabilities.KubeVersion.Minor }} {{ .Capabilities.APIVersions.Has \"argoproj.io/v1alpha1/Application\" }}'}";

/// Serves the files of a folder to the user `ann` with the password `sesame`, and returns its URL.
fn serve(folder: PathBuf) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<String> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let is_known = head.iter().any(|line| line == "Authorization: Basic YW5uOnNlc2FtZQ==");
            let body = std::fs::read(folder.join(&head[0].split(' ').nth(1).unwrap()[1..])).ok().filter(|_| is_known);
            let (status, body) = body.map_or(("401 Unauthorized", Vec::new()), |body| ("200 OK", body));
            drop(
                stream.write_all(
                    &[
                        format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len())
                            .as_bytes(),
                        &body,
                    ]
                    .concat(),
                ),
            );
        }
    });
    url
}

impl Stage {
    fn data(&self, name: &str, key: &str) -> String {
        self.plane.must(&format!("get configmap {name} -o jsonpath={{.data.{key}}}"), "").unwrap_or_default()
    }

    #[track_caller]
    fn comes_to(&self, name: &str, value: &str) {
        assert!(
            eventually(|| self.data(name, "key") == value),
            "{}\n{:#}",
            self.data(name, "key"),
            self.status("kyverno", name)
        );
    }
}

#[test]
fn charts_come_from_git_and_from_a_chart_repository() {
    let stage = Stage::start();
    let shelf = stage.plane.folder().join("shelf");
    let (url, chart) = (serve(shelf.clone()), stage.git.folder().join("shop"));
    let publish = |version: &str| {
        for arguments in [
            format!("package {} --version={version} --destination={}", chart.display(), shelf.display()),
            format!("repo index {}", shelf.display()),
        ] {
            assert!(
                Command::new(tools::program("helm").unwrap())
                    .args(arguments.split(' '))
                    .output()
                    .unwrap()
                    .status
                    .success()
            );
        }
    };
    let parent = format!(
        "apiVersion: v2\nname: parent\nversion: 1.0.0\ndependencies: [{{name: shop, version: 1.0.0, repository: '{url}'}}]"
    );
    let commit = stage.commit(&[
        ("shop/Chart.yaml", Some("apiVersion: v2\nname: shop\nversion: 0.1.0")),
        ("shop/templates/map.yaml", Some(TEMPLATE)),
        ("parent/Chart.yaml", Some(&parent)),
        ("values.yaml", Some("key: one")),
    ]);
    stage.add("kyverno", "shop", "source: {helm: {valueFiles: [../values.yaml]}}");
    stage.synced("kyverno", "shop", &commit);
    assert!(stage.data("shop", "apis") == "34 true" && stage.status("kyverno", "shop")["sourceType"] == "Helm");
    // It would have another random value if it were rendered again.
    let (random, commit) = (stage.data("shop", "random"), stage.commit(&[("other.txt", Some("a"))]));
    stage.synced("kyverno", "shop", &commit);
    assert_eq!(stage.data("shop", "random"), random);

    ["1.0.0", "1.1.0", "2.0.0"].into_iter().for_each(publish);
    let sources = format!(
        "source: null, sources: [{{repoURL: '{url}', chart: shop, targetRevision: 1.x, helm: {{valueFiles: [$git/values.yaml]}}}}, {{repoURL: '{}', ref: git}}]",
        stage.git.url()
    );
    stage.add("kyverno", "pulled", &sources);
    stage.status_says("kyverno", "pulled", "401");
    stage.must(&format!("create secret generic shelf -n kyverno --from-literal=url={url} --from-literal=username=ann --from-literal=password=sesame"), "");
    stage.must("label secret shelf -n kyverno argocd.argoproj.io/secret-type=repository", "");
    stage.comes_to("pulled", "1.1.0 one");
    stage.add("kyverno", "parent", "source: {helm: {parameters: [{name: shop.key, value: set}]}}");
    stage.comes_to("parent", "1.0.0 set");
    publish("1.2.0");
    let commit = stage.commit(&[("values.yaml", Some("key: two"))]);
    stage.comes_to("pulled", "1.2.0 two");
    stage.comes_to("shop", "0.1.0 two");
    stage.status_says("kyverno", "pulled", &format!(r#""revisions":["1.2.0","{commit}"],"status":"Synced""#));

    stage.log_in_as_admin();
    stage.says("admin", "app set pulled --source-position 1 --sync-policy none", true, "");
    stage.says("admin", "app rollback pulled 0 --timeout 60", true, "");
    assert_eq!(stage.data("pulled", "key"), "1.1.0 one");
}

#[test]
fn a_push_moves_a_kustomization_if_its_proof_holds() {
    let stage = Stage::start();
    let base = |value: &str| stage.git.commit(&[("base/map.yaml", Some(&config_map("shop", value)))]).unwrap();
    stage.commit(&[
        ("base/kustomization.yaml", Some("resources: [map.yaml]")),
        ("shop/kustomization.yaml", Some("resources: [../base]")),
    ]);
    let commit = base("zero");
    stage.add("kyverno", "shop", "");
    stage.synced("kyverno", "shop", &commit);
    let event =
        json!({"repository": {"links": {"clone": [{"href": "ssh://git@127.0.0.1:7999/apps.git"}]}}}).to_string();
    let secrets = json!({"stringData": {"webhook.github.secret": "key", "webhook.gitlab.secret": "$argocd-secret:other", "other": "token"}});
    stage.must(&format!("patch secret argocd-secret -n kyverno -p {secrets}"), "");
    let key = aws_lc_rs::hmac::Key::new(aws_lc_rs::hmac::HMAC_SHA256, b"key");
    let signature: String =
        aws_lc_rs::hmac::sign(&key, event.as_bytes()).as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
    let push = |headers: &[&str]| stage.server.push(headers, &event).unwrap();

    assert!(eventually(|| push(&["X-GitHub-Event: push"]) == "401"));
    assert!(push(&["X-Gitlab-Event: Push Hook", "X-Gitlab-Token: wrong"]) == "401" && push(&[]) == "400");
    let signed = format!("X-Hub-Signature-256: sha256={signature}");
    for (value, headers) in [
        ("one", ["X-GitHub-Event: push", &signed]),
        ("two", ["X-Gitlab-Event: Push Hook", "X-Gitlab-Token: token"]),
        ("three", ["X-Event-Key: repo:refs_changed", "A: b"]),
    ] {
        let (commit, began) = (base(value), std::time::Instant::now());
        assert_eq!(push(&headers), "200");
        stage.synced("kyverno", "shop", &commit);
        assert!(
            stage.data("shop", "key") == value && began.elapsed().as_secs() < 30,
            "it came only with the next poll"
        );
    }
}
