//! How admission's results travel to the reports leader: lines of JSON over mutual TLS, to the address in its Lease.
//!
//! It is lossy on purpose. When the receiver is slow or away, results are dropped and no request waits.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use anyhow::Context;
use base64::{Engine as _, engine::general_purpose::STANDARD};
use fairway_cluster::{Lease, Mirror, Watched};
use fairway_manifest::{Value, json, object};
use rustls::{
    ClientConfig, RootCertStore, ServerConfig,
    crypto::aws_lc_rs,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::WebPkiClientVerifier,
};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    sync::mpsc,
    task::JoinSet,
    time::{sleep, timeout},
};
use tokio_rustls::{TlsAcceptor, TlsConnector};

use crate::Engine;

const LEASE: &str = "kyverno-reports-controller";
const ADDRESS: &str = "fairway.dev/results-address";
/// Both ends show the one certificate in this Secret, and trust only that.
const SECRET: &str = "fairway-reports-tls";
const HOST: &str = "reports.fairway";
const BACKLOG: usize = 1024;
const MAX_LINE_BYTES: u64 = 2 << 20;
const MAX_CONNECTIONS: usize = 256;
const PATIENCE: Duration = Duration::from_secs(5);
const RETRY: Duration = Duration::from_millis(500);

/// The Lease of the reports leader, which says where it listens.
pub fn lease(engine: &Engine, address: SocketAddr) -> Lease {
    Lease { annotations: Value::object([(ADDRESS, address.to_string().into())]), ..engine.lease(LEASE) }
}

/// Sends whatever is put in the channel.
pub(crate) fn sender(engine: Arc<Engine>) -> mpsc::Sender<Value> {
    let (sender, mut outbox) = mpsc::channel(BACKLOG);
    tokio::spawn(async move {
        let (mut lease, mut told) = (engine.lease(LEASE).watch(), String::new());
        let leader = |lease: &Mirror<Value>| {
            let held = lease.values().ok()?.pop()?;
            let holder = held.field("spec").given("holderIdentity")?.clone();
            Some((held.meta("annotations").field(ADDRESS).text().parse::<SocketAddr>().ok()?, holder))
        };
        loop {
            let known = leader(&lease);
            let replaced = async {
                while leader(&lease) == known {
                    lease.changed().await;
                }
            };
            let Some((address, _)) = known else {
                replaced.await;
                continue;
            };
            tokio::select! {
                () = replaced => {}
                Err(error) = send(&engine, address, &mut outbox) => {
                    if std::mem::replace(&mut told, format!("{error:#}")) != told {
                        tracing::warn!("cannot send results to the reports controller at {address}: {told}");
                    }
                    sleep(RETRY).await;
                }
            }
        }
    });
    sender
}

async fn send(engine: &Engine, address: SocketAddr, outbox: &mut mpsc::Receiver<Value>) -> anyhow::Result<()> {
    let secret = loop {
        // The first leader fills it just after taking the Lease.
        match engine.cluster.find(&format!("{}/{SECRET}", engine.own("secrets"))).await? {
            Some(secret) if !secret.field("data").is_empty() => break secret,
            _ => sleep(RETRY).await,
        }
    };
    let (roots, certificate, key) = identity(&secret)?;
    let config = ClientConfig::builder_with_provider(aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots)
        .with_client_auth_cert(vec![certificate], key)?;
    let connect = async {
        let socket = TcpStream::connect(address).await?;
        socket.set_nodelay(true)?;
        anyhow::Ok(TlsConnector::from(Arc::new(config)).connect(HOST.try_into()?, socket).await?)
    };
    let mut stream = timeout(PATIENCE, connect).await??;
    loop {
        tokio::select! {
            _ = stream.read_u8() => anyhow::bail!("it closed the connection"),
            Some(message) = outbox.recv() => {
                stream.write_all(format!("{message}\n").as_bytes()).await?;
                stream.flush().await?;
            }
        }
    }
}

/// Hands each message to `take`, until this is dropped.
pub async fn receive(engine: &Engine, listener: &TcpListener, take: impl Fn(Value) + Clone + Send + 'static) {
    let mut connections = JoinSet::new();
    let mut watch =
        Mirror::start(&engine.cluster, Watched::named(&engine.own("secrets"), SECRET), |secret, _| secret.clone());
    loop {
        watch.ready().await;
        let stored = watch.values().unwrap_or_default();
        let made = acceptor(engine, stored.first()).await;
        let Ok(acceptor) = made.inspect_err(|error| tracing::warn!("cannot keep the Secret {SECRET}: {error:#}"))
        else {
            sleep(PATIENCE).await;
            continue;
        };
        while watch.values().map_or(true, |now| now == stored) {
            tokio::select! {
                () = watch.changed() => {}
                Some(_) = connections.join_next() => {}
                accepted = listener.accept(), if connections.len() < MAX_CONNECTIONS => match accepted {
                    Ok((socket, _)) => drop(connections.spawn(read(acceptor.clone(), socket, take.clone()))),
                    Err(_) => sleep(RETRY).await,
                }
            }
        }
    }
}

async fn read(acceptor: TlsAcceptor, socket: TcpStream, take: impl Fn(Value)) -> anyhow::Result<()> {
    let (mut stream, mut line) = (BufReader::new(timeout(PATIENCE, acceptor.accept(socket)).await??), Vec::new());
    while (&mut stream).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await? > 0 {
        take(json::parse(&std::mem::take(&mut line))?);
    }
    Ok(())
}

async fn acceptor(engine: &Engine, stored: Option<&Value>) -> anyhow::Result<TlsAcceptor> {
    let (roots, certificate, key) = match stored.map(identity) {
        Some(Ok(sound)) => sound,
        _ => {
            let made = rcgen::generate_simple_self_signed([HOST.to_owned()])?;
            let data = object! { "tls.crt": STANDARD.encode(made.cert.pem()), "tls.key": STANDARD.encode(made.signing_key.serialize_pem()) };
            let secret = stored
                .cloned()
                .unwrap_or_else(|| object! { "metadata": object! { "name": SECRET } })
                .with(&["data"], data);
            identity(&engine.cluster.save(&engine.own("secrets"), stored, &secret).await?)?
        }
    };
    let provider = Arc::new(aws_lc_rs::default_provider());
    let config = ServerConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()?
        .with_client_cert_verifier(WebPkiClientVerifier::builder_with_provider(roots.into(), provider).build()?)
        .with_single_cert(vec![certificate], key)?;
    Ok(Arc::new(config).into())
}

fn identity(secret: &Value) -> anyhow::Result<(RootCertStore, CertificateDer<'static>, PrivateKeyDer<'static>)> {
    let read = |key: &str| STANDARD.decode(secret.field("data").field(key).text()).context("the Secret is damaged");
    let (mut roots, certificate) = (RootCertStore::empty(), CertificateDer::from_pem_slice(&read("tls.crt")?)?);
    roots.add(certificate.clone())?;
    Ok((roots, certificate, PrivateKeyDer::from_pem_slice(&read("tls.key")?)?))
}
