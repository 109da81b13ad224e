use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    sync::mpsc::{Receiver, channel},
};

use crate::{DRY_RUN, Stage, config_map, eventually, policy};

/// A service on loopback that always gives one answer. It returns its port, and the heads of the requests.
fn service(status: &str, body: &str) -> (u16, Receiver<String>) {
    let (listener, (sender, heads)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
    let answer = format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len());
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
            drop(sender.send(lines.collect::<Vec<_>>().join("\n").to_lowercase()));
            drop(stream.write_all(answer.as_bytes()));
        }
    });
    (port, heads)
}

/// A policy that denies every ConfigMap `sample`, with the value of a context entry.
fn telling(entry: &str) -> String {
    let rule = format!(
        "context: [{{name: v, {entry}}}], validate: {{message: 'got {{{{ v }}}}', deny: {{conditions: [{{key: '{{{{ to_string(v) }}}}', operator: NotEquals, value: never}}]}}}}"
    );
    policy("tell", "kinds: [ConfigMap], names: [sample]", &rule, "")
}

#[test]
fn a_service_is_called_only_where_it_is_allowed_and_never_with_our_token() {
    let stage = Stage::install("features: {allowedHosts: [127.0.0.1]}");
    let (port, heads) = service("200 OK", r#"{"answer": "served"}"#);
    let (detour, _) = service(&format!("302 Found\r\nLocation: http://localhost:{port}/"), "");
    let call = |host: &str, port: u16, more: &str| {
        telling(&format!("apiCall: {{service: {{url: 'http://{host}:{port}/'}}, jmesPath: answer, {more}}}"))
    };
    let check = |policy: &str, expected: &str| {
        stage.enforce(policy);
        stage.denied(DRY_RUN, &config_map("default"), expected);
        stage.must("delete -f -", policy);
    };
    let tenant = |policy: String| policy.replace("ClusterPolicy", "Policy");
    check(&tenant(call("127.0.0.1", port, "")), "got served");
    assert!(!heads.recv().unwrap().contains("authorization"));
    check(&tenant(call("localhost", port, "")), "localhost");
    check(&call("localhost", port, ""), "localhost");
    check(&tenant(call("127.0.0.1", detour, "")), "302");
    assert!(heads.try_recv().is_err());
    check(&call("127.0.0.1", xtask::process::free_port().unwrap(), "default: {answer: assumed}"), "assumed");

    let review =
        "apiCall: {method: POST, urlPath: /apis/authorization.k8s.io/v1/subjectaccessreviews, jmesPath: status.allowed,
        data: [{key: kind, value: SubjectAccessReview}, {key: apiVersion, value: authorization.k8s.io/v1},
            {key: spec, value: {user: nobody, resourceAttributes: {verb: get, resource: pods}}}]}";
    check(&telling(review), "got false");
}

#[test]
fn global_context_follows_the_cluster_and_is_closed_to_tenants() {
    let stage = Stage::install("");
    let entry = |name: &str, spec: &str| {
        format!(
            "---\napiVersion: kyverno.io/v2\nkind: GlobalContextEntry\nmetadata: {{name: {name}}}\nspec: {{{spec}}}\n"
        )
    };
    let watched = "kubernetesResource: {group: apps, version: v1, resource: deployments, namespace: default}";
    let polled = "apiCall: {urlPath: /apis/apps/v1/namespaces/default/deployments, refreshInterval: 1s}";
    stage.denied("apply -f -", &entry("both", &format!("{watched}, {polled}")), "one of");
    stage.must("apply -f -", &(entry("watched", watched) + &entry("polled", polled)));
    for (count, name, path) in [(1, "watched", "length(@)"), (2, "polled", "length(items)")] {
        stage.enforce(&telling(&format!("globalReference: {{name: {name}, jmesPath: '{path}'}}")));
        for count in [count - 1, count] {
            eventually(|| {
                stage.plane.kubectl(DRY_RUN, &config_map("default")).unwrap().stderr.contains(&format!("got {count}"))
            });
            drop(stage.plane.kubectl(&format!("create deployment {name} --image=app:1 --replicas=0"), ""));
        }
    }
    stage.denied(
        "apply -f -",
        &telling("globalReference: {name: watched}").replace("ClusterPolicy", "Policy"),
        "global",
    );
}
