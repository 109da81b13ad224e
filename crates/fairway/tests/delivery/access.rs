use std::{
    io::{Read, Write},
    net::TcpStream,
};

use xtask::process::eventually;

use crate::{Stage, config_map};

#[test]
fn a_session_ends_with_a_password_change_a_logout_or_a_disabled_account() {
    let stage = Stage::start();
    let password = stage.log_in_as_admin();
    let set_password = |new: &str| {
        stage
            .argocd(
                "admin",
                &format!("account update-password --account ann --current-password {password} --new-password {new}"),
            )
            .0
            == 0
    };
    let works = |token: &str| stage.argocd("admin", &format!("app list --auth-token {token}")).0 == 0;
    let log_in = |password: &str| {
        stage.says("ann", &stage.login_line("ann", password), true, "");
        stage.says("ann", "account session-token", true, "").trim().to_owned()
    };
    stage.configure("argocd-cm", "accounts.ann: 'login, apiKey'");
    assert!(eventually(|| set_password("first-password")));
    let (first, key) =
        (log_in("first-password"), stage.says("ann", "account generate-token --id key", true, "").trim().to_owned());
    stage.says("ann", "account get-user-info", true, "Username: ann");
    stage.says("ann", "account generate-token --account admin", false, "permission denied");
    assert!(works(&first) && works(&key) && !works(&key[..key.len() - 2]));
    stage.says("ann", "account delete-token key", true, "");
    assert!(!works(&key));
    assert!(set_password("second-password") && !works(&first));

    let second = log_in("second-password");
    stage.says("ann", &format!("logout 127.0.0.1:{} --insecure", stage.server.api_port), true, "");
    let third = log_in("second-password");
    assert!(!works(&second) && works(&third));
    stage.configure("argocd-cm", "accounts.ann: login, accounts.ann.enabled: 'false'");
    assert!(eventually(|| !works(&third)));

    let attempts: Vec<String> = std::thread::scope(|scope| {
        let threads: Vec<_> =
            (0..8).map(|_| scope.spawn(|| stage.argocd("eve", &stage.login_line("admin", "wrong")).1)).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    assert_eq!(attempts.iter().filter(|said| said.contains("Invalid username or password")).count(), 5, "{attempts:?}");
    stage.says("eve", &stage.login_line("admin", &password), false, "too many wrong passwords");
}

#[test]
fn rest_works_behind_an_ingress_and_a_stream_ends_with_its_permission() {
    let mut stage = Stage::start();
    let commit = stage.commit(&[("web/a.yaml", Some(&config_map("a", "one")))]);
    stage.add("kyverno", "web", "");
    stage.synced("kyverno", "web", &commit);
    stage.configure("argocd-cm", "accounts.ann: apiKey");
    stage.configure("argocd-rbac-cm", "policy.csv: 'p, ann, applications, get, default/*, allow'");
    stage.log_in_as_admin();
    let token = format!(
        "Authorization: Bearer {}",
        stage.says("admin", "account generate-token --account ann", true, "").trim()
    );
    stage.configure("argocd-cmd-params-cm", "server.insecure: 'true', server.rootpath: /cd/");
    stage.server.process = None;
    stage.server.start().unwrap();

    let open = |request: &str, header: &str| {
        let mut stream = TcpStream::connect(("127.0.0.1", stage.server.api_port)).unwrap();
        stream.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
        stream
            .write_all(
                format!(
                    "{} HTTP/1.0\r\n{header}\r\nContent-Length: 0\r\n\r\n",
                    request.replacen(' ', " /cd/api/v1/", 1)
                )
                .as_bytes(),
            )
            .unwrap();
        stream
    };
    let cookie = token.replace("Authorization: Bearer ", "Cookie: argocd.token=");
    for (request, header, expected) in [
        ("GET applications", "A: b", "401 Unauthorized"),
        ("GET applications?projects=other", &token, r#"{"items":null"#),
        ("GET applications/web/manifests", &cookie, "ConfigMap"),
        ("GET applications/gone", &token, r#""code":7"#),
        ("GET applications/gone?project=default", &token, r#""code":5"#),
        ("GET applications/gone?project=other", &token, r#""code":7"#),
        ("POST applications/web/sync", &token, "403 Forbidden"),
        ("POST applications/web/sync", &cookie, "must be application/json"),
        ("GET account/can-i/applications/get/default/web", &token, r#""yes""#),
        ("GET gpgkeys", &token, "501 Not Implemented"),
    ] {
        let answer = std::io::read_to_string(open(request, header)).unwrap();
        assert!(answer.contains(expected), "{request}: {answer}");
    }
    let mut stream = open("GET stream/applications", &token);
    stream.read_exact(&mut [0; 12]).unwrap();
    stage.configure("argocd-rbac-cm", "policy.csv: ''");
    let events = std::io::read_to_string(stream).unwrap();
    assert!(events.contains("ADDED") && events.trim_end().ends_with(r#""message":"permission denied"}}"#), "{events}");
}
