use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    path::PathBuf,
    process::{Command, Stdio},
    sync::{
        Arc,
        mpsc::{Receiver, channel},
    },
    thread::spawn,
};

use rcgen::{CertifiedKey, KeyPair};
use rustls::{RootCertStore, pki_types::PrivateKeyDer};
use serde_json::json;
use xtask::process::eventually;

use crate::{Stage, config_map, credentials::add_secret};

fn certificate(name: &str) -> CertifiedKey<KeyPair> {
    rcgen::generate_simple_self_signed([name.to_owned()]).unwrap()
}

fn provider() -> Arc<rustls::crypto::CryptoProvider> {
    rustls::crypto::aws_lc_rs::default_provider().into()
}

fn trusting(key: &CertifiedKey<KeyPair>) -> RootCertStore {
    let mut roots = RootCertStore::empty();
    roots.add(key.cert.der().clone()).unwrap();
    roots
}

fn read_head(stream: &mut impl BufRead) -> Vec<String> {
    stream.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect()
}

/// `git http-backend` behind TLS that demands a client certificate. Returns the port.
fn serve_git(base: PathBuf, server: &CertifiedKey<KeyPair>, client: &CertifiedKey<KeyPair>) -> u16 {
    let config = rustls::ServerConfig::builder_with_provider(provider())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_client_cert_verifier(
            rustls::server::WebPkiClientVerifier::builder_with_provider(trusting(client).into(), provider())
                .build()
                .unwrap(),
        )
        .with_single_cert(
            vec![server.cert.der().clone()],
            PrivateKeyDer::Pkcs8(server.signing_key.serialize_der().into()),
        );
    let (config, listener) = (Arc::new(config.unwrap()), TcpListener::bind("127.0.0.1:0").unwrap());
    let port = listener.local_addr().unwrap().port();
    spawn(move || {
        for socket in listener.incoming().flatten() {
            let mut stream = BufReader::new(rustls::StreamOwned::new(
                rustls::ServerConnection::new(config.clone()).unwrap(),
                socket,
            ));
            let head = read_head(&mut stream);
            let Some([method, target]) = head.first().map(|line| [0, 1].map(|at| line.split(' ').nth(at).unwrap()))
            else {
                continue;
            };
            let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name)).unwrap_or_default();
            let mut body = vec![0; header("Content-Length: ").parse().unwrap_or(0)];
            stream.read_exact(&mut body).unwrap();
            let (path, query) = target.split_once('?').unwrap_or((target, ""));
            let mut backend = Command::new("git");
            backend.arg("http-backend").env("GIT_PROJECT_ROOT", &base).stdin(Stdio::piped()).stdout(Stdio::piped());
            backend.envs([
                ("GIT_HTTP_EXPORT_ALL", "1"),
                ("REQUEST_METHOD", method),
                ("PATH_INFO", path),
                ("QUERY_STRING", query),
            ]);
            let mut backend = backend.env("CONTENT_TYPE", header("Content-Type: ")).spawn().unwrap();
            backend.stdin.take().unwrap().write_all(&body).unwrap();
            let stream = stream.get_mut();
            drop(stream.write_all(&[b"HTTP/1.0 200 OK\r\n", &*backend.wait_with_output().unwrap().stdout].concat()));
            stream.conn.send_close_notify();
            drop(stream.flush());
        }
    });
    port
}

/// A proxy that tunnels to ports on loopback, whatever host is named. Returns its URL, and what it is asked for.
fn proxy() -> (String, Receiver<String>) {
    let (listener, (sender, asked)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
    let url = format!("http://{}", listener.local_addr().unwrap());
    spawn(move || {
        for mut near in listener.incoming().flatten() {
            let target = read_head(&mut BufReader::new(&near))[0].split(' ').nth(1).unwrap().to_owned();
            let far = TcpStream::connect(format!("127.0.0.1:{}", target.rsplit(':').next().unwrap())).unwrap();
            drop(sender.send(target));
            near.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
            for (mut from, mut to) in [(near.try_clone().unwrap(), far.try_clone().unwrap()), (far, near)] {
                spawn(move || (std::io::copy(&mut from, &mut to), to.shutdown(std::net::Shutdown::Write)));
            }
        }
    });
    (url, asked)
}

#[test]
fn git_and_a_cluster_are_reached_through_a_proxy_with_verified_certificates() {
    let stage = Stage::start();
    let (server, client, (proxy, asked)) = (certificate("git.test"), certificate("fairway"), proxy());
    let port = serve_git(stage.plane.folder().join("git"), &server, &client);
    let url = format!("https://git.test:{port}/apps.git");
    add_secret(
        &stage,
        "repository",
        json!({"url": url, "proxy": proxy, "tlsClientCertData": client.cert.pem(), "tlsClientCertKey": client.signing_key.serialize_pem()}),
    );
    let [api_server, authority, own, key] =
        ["server", "certificate-authority-data", "client-certificate-data", "client-key-data"]
            .map(|key| stage.must(&format!("config view --raw --flatten -o jsonpath={{..{key}}}"), ""));
    let config = json!({"proxyUrl": proxy, "tlsClientConfig": {"caData": authority, "certData": own, "keyData": key}});
    add_secret(&stage, "cluster", json!({"name": "far", "server": api_server, "config": config.to_string()}));
    let commit = stage.commit(&[("web/a.yaml", Some(&config_map("a", "one")))]);
    stage.add("kyverno", "web", &format!("source: {{repoURL: '{url}'}}, destination: {{name: far}}"));
    stage.status_says("kyverno", "web", "certificate");

    stage.configure("argocd-tls-certs-cm", &format!("git.test: {:?}", server.cert.pem()));
    stage.synced("kyverno", "web", &commit);
    assert!(asked.try_iter().any(|target| api_server.ends_with(&target)));
}

#[test]
fn the_api_serves_a_given_certificate_as_it_is_renewed_and_redirects_plain_http() {
    let stage = Stage::start();
    let connect = || TcpStream::connect(("127.0.0.1", stage.server.api_port)).unwrap();
    let serves = |key: &CertifiedKey<KeyPair>| {
        let config = rustls::ClientConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_root_certificates(trusting(key))
            .with_no_client_auth();
        let mut tls = rustls::ClientConnection::new(config.into(), "cd.test".try_into().unwrap()).unwrap();
        tls.complete_io(&mut connect()).is_ok()
    };
    for key in [certificate("cd.test"), certificate("cd.test")] {
        assert!(!serves(&key));
        let data = json!({"tls.crt": key.cert.pem(), "tls.key": key.signing_key.serialize_pem()});
        let metadata = json!({"name": "argocd-server-tls", "namespace": "kyverno"});
        stage.must(
            "apply -f -",
            &json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data}).to_string(),
        );
        assert!(eventually(|| serves(&key)));
    }
    let mut plain = connect();
    plain.write_all(b"GET /api/version?a=b HTTP/1.0\r\nHost: cd.test:8443\r\n\r\n").unwrap();
    let answer = std::io::read_to_string(plain).unwrap();
    assert!(answer.contains(" 307 ") && answer.contains("https://cd.test:8443/api/version?a=b"), "{answer}");
}
