use std::{
    io::{Read, Write},
    os::unix::fs::PermissionsExt,
    sync::mpsc::{Receiver, channel},
};

use serde_json::json;

use crate::{Stage, config_map, tenancy::project};

/// An HTTP server on loopback: its URL, and the heads of the requests that it gets.
fn mock(answer: fn(&str) -> &'static str) -> (String, Receiver<String>) {
    let (server, (sender, requests)) = (std::net::TcpListener::bind("127.0.0.1:0").unwrap(), channel());
    let base = format!("http://{}", server.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in server.incoming().flatten() {
            let mut head = [0; 4096];
            let length = stream.read(&mut head).unwrap();
            let head = String::from_utf8_lossy(&head[..length]).into_owned();
            let answer = format!("HTTP/1.0 {}", answer(&head));
            drop(sender.send(head));
            drop(stream.write_all(answer.as_bytes()));
        }
    });
    (base, requests)
}

pub(crate) fn add_secret(stage: &Stage, kind: &str, data: serde_json::Value) {
    let metadata =
        json!({"generateName": "s-", "namespace": "kyverno", "labels": {"argocd.argoproj.io/secret-type": kind}});
    stage.must(
        "create -f -",
        &json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data}).to_string(),
    );
}

#[test]
fn credentials_go_only_to_their_repository_and_project() {
    let stage = Stage::start();
    let (base, requests) = mock(|head| {
        if head.contains("/elsewhere") {
            "404 Not Found\r\n\r\n"
        } else {
            "302 Found\r\nLocation: /elsewhere/info/refs?service=git-upload-pack\r\n\r\n"
        }
    });
    project(&stage, "");
    add_secret(
        &stage,
        "repository",
        json!({"url": format!("{base}/private"), "project": "teams", "bearerToken": "hunter2"}),
    );
    add_secret(&stage, "repo-creds", json!({"url": format!("{base}/team"), "bearerToken": "hunter2"}));
    for (name, path, project, is_sent) in [
        ("a", "private", "default", false),
        ("b", "private.git", "teams", true),
        ("c", "team/a", "default", true),
        ("d", "team-b/a", "default", false),
    ] {
        let source = format!("{base}/{path}");
        stage.add("kyverno", name, &format!("project: {project}, source: {{repoURL: '{source}'}}"));
        stage.status_says("kyverno", name, "cannot reach");
        stage.must(&format!("delete application {name} -n kyverno"), "");
        let heads: Vec<String> = requests.try_iter().collect();
        assert!(!heads.is_empty() && heads.iter().all(|head| head.contains("hunter2") == is_sent), "{heads:?}");
        assert!(heads.iter().all(|head| !(is_sent && head.contains("/elsewhere"))));
    }
}

#[test]
fn a_github_app_trades_its_key_for_a_token() {
    let stage = Stage::start();
    let (base, requests) = mock(|head| match head.split(" HTTP").next() {
        Some("GET /api/repos/shop/web/installation") => "200 OK\r\n\r\n{\"id\": 7}",
        Some("POST /api/app/installations/7/access_tokens") => "201 Created\r\n\r\n{\"token\": \"abc\"}",
        _ => "404 Not Found\r\n\r\n",
    });
    let key = rcgen::KeyPair::generate_for(&rcgen::PKCS_RSA_SHA256).unwrap().serialize_pem();
    add_secret(
        &stage,
        "repo-creds",
        json!({"url": base, "githubAppID": "1", "githubAppPrivateKey": key, "githubAppEnterpriseBaseUrl": format!("{base}/api")}),
    );
    stage.add("kyverno", "web", &format!("source: {{repoURL: '{base}/shop/web.git'}}"));
    stage.status_says("kyverno", "web", "not found");
    let heads: Vec<String> = requests.try_iter().collect();
    // The last is `x-access-token:abc`.
    assert!(heads[1].contains("Bearer ey") && heads[2].contains("Basic eC1hY2Nlc3MtdG9rZW46YWJj"), "{heads:?}");
}

#[test]
fn a_cluster_is_reached_through_a_credential_program() {
    let stage = Stage::start();
    stage.must("create clusterrolebinding deployer --clusterrole=cluster-admin --serviceaccount=default:default", "");
    let credential = json!({"apiVersion": "client.authentication.k8s.io/v1beta1", "kind": "ExecCredential", "status": {"token": stage.must("create token default", "").trim()}});
    let program = stage.plane.folder().join("aws");
    std::fs::write(
        &program,
        format!("#!/bin/sh\n[ \"$*\" = 'eks get-token --output=json --cluster-name=prod' ] && echo '{credential}'"),
    )
    .unwrap();
    std::fs::set_permissions(&program, PermissionsExt::from_mode(0o700)).unwrap();
    let [server, authority] = ["server", "certificate-authority-data"]
        .map(|key| stage.must(&format!("config view --flatten -o jsonpath={{..{key}}}"), ""));
    let config = json!({"awsAuthConfig": {"clusterName": "prod"}, "tlsClientConfig": {"caData": authority}});
    add_secret(
        &stage,
        "cluster",
        json!({"name": "eks", "server": server, "namespaces": "default", "config": config.to_string()}),
    );
    let commit = stage.commit(&[("web/a.yaml", Some(&config_map("a", "one")))]);
    stage.add("kyverno", "web", "destination: {name: eks}");
    stage.synced("kyverno", "web", &commit);
    stage.add("kyverno", "outside", "source: {path: web}, destination: {name: eks, namespace: kyverno}");
    stage.status_says("kyverno", "outside", "outside the namespaces that the cluster's Secret lists");
}
