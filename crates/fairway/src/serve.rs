//! The flags of `fairway serve`, and the runtime that it runs on.

use std::{
    future::{pending, ready},
    net::{Ipv4Addr, SocketAddr},
    sync::Arc,
};

use fairway_admission::Address;
use fairway_cluster::Cluster;
use fairway_delivery::Workspace;
use fairway_server::Health;
use tokio::{
    signal::unix::{SignalKind, signal},
    sync::watch,
};
use tracing_subscriber::filter::LevelFilter;

const COMPONENTS: [&str; 3] = ["admission", "gitops", "api"];

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The components to run: admission, gitops, api
    #[arg(long, value_delimiter = ',', value_parser = component, default_value = "admission", value_name = "LIST")]
    components: Vec<String>,
    /// Fairway's own namespace. It holds certificates, projects and settings, and is never intercepted
    #[arg(long, value_parser = name, default_value = "kyverno")]
    namespace: String,
    /// Where the API server's calls arrive [default: port 9443; on loopback outside a cluster]
    #[arg(long, value_name = "IP:PORT")]
    webhook_listen: Option<SocketAddr>,
    /// Where /readyz, /healthz and /metrics are served [default: port 8080; on loopback outside a cluster]
    #[arg(long, value_name = "IP:PORT")]
    health_listen: Option<SocketAddr>,
    /// Register this URL and not a Service. It is needed outside a cluster
    #[arg(long, value_parser = origin, value_name = "https://HOST:PORT")]
    webhook_url: Option<url::Url>,
    /// The Service, in our namespace, whose port 443 leads to the webhook
    #[arg(long, value_parser = name, default_value = "fairway", value_name = "NAME")]
    webhook_service: String,
    /// Where Argo CD's API is served [default: port 8443; on loopback outside a cluster]
    #[arg(long, value_name = "IP:PORT")]
    api_listen: Option<SocketAddr>,
    /// Other namespaces that may hold Applications: names, globs or /regex/ [default: from argocd-cmd-params-cm]
    #[arg(long, value_name = "LIST")]
    application_namespaces: Option<String>,
    /// The least level that is logged: error, warn, info or debug
    #[arg(long, default_value = "info", value_name = "LEVEL")]
    log_level: LevelFilter,
}

pub(crate) fn run(arguments: Arguments) -> anyhow::Result<()> {
    tracing_subscriber::fmt()
        .with_max_level(arguments.log_level)
        .with_target(false)
        .with_writer(std::io::stderr)
        .init();
    // A Service that leads nowhere would have the API server deny everything that the policies match.
    let is_reachable = is_in_cluster() || arguments.webhook_url.is_some() || !arguments.has("admission");
    anyhow::ensure!(
        is_reachable,
        "outside a cluster, give --webhook-url: the address at which the API server reaches this process"
    );
    tokio::runtime::Builder::new_multi_thread()
        .thread_stack_size(fairway_policy::STACK_BYTES)
        .enable_all()
        .build()?
        .block_on(serve(&arguments))
}

async fn serve(arguments: &Arguments) -> anyhow::Result<()> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let (stopping, stop) = watch::channel(());
    tokio::spawn(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        drop(stopping);
    });
    let stopped = || {
        let mut stop = stop.clone();
        async move { stop.changed().await.unwrap_or_default() }
    };
    let (cluster, health) = (Cluster::connect(None, None).await?, Arc::new(Health::waiting_for(&arguments.components)));
    let (socket, probes) = (fairway_server::bind(or_port(arguments.health_listen, 8080)).await?, health.clone());
    tokio::spawn(fairway_server::serve(socket, None, pending(), move |request| ready(probes.respond(&request))));

    let admission = async {
        let address =
            arguments.webhook_url.clone().map_or(Address::Service(arguments.webhook_service.clone()), Address::Url);
        let options = fairway_admission::Options {
            namespace: arguments.namespace.clone(),
            webhook_listen: or_port(arguments.webhook_listen, 9443),
            address,
        };
        if arguments.has("admission") {
            fairway_admission::serve(cluster.clone(), options, health.clone(), stopped()).await
        } else {
            Ok(())
        }
    };
    let delivery = async {
        let options = fairway_delivery::Options {
            namespace: arguments.namespace.clone(),
            application_namespaces: arguments.application_namespaces.clone(),
        };
        let workspace = Workspace::open(cluster.clone(), options).await;
        let controller = fairway_delivery::run(workspace.clone(), || health.set_ready("gitops"));
        let api =
            fairway_api::serve(workspace, or_port(arguments.api_listen, 8443), || health.set_ready("api"), pending());
        tokio::select! {
            () = controller, if arguments.has("gitops") => Ok(()),
            served = api, if arguments.has("api") => served,
        }
    };
    // A sync that is cut off here is carried on from its status by the next process.
    let delivery = async {
        tokio::select! {
            ended = delivery, if arguments.has("gitops") || arguments.has("api") => ended,
            () = stopped() => Ok(()),
        }
    };
    tokio::try_join!(admission, delivery).map(drop)
}

impl Arguments {
    fn has(&self, component: &str) -> bool {
        self.components.iter().any(|name| name == component)
    }
}

fn is_in_cluster() -> bool {
    std::env::var_os("KUBERNETES_SERVICE_HOST").is_some()
}

fn or_port(given: Option<SocketAddr>, port: u16) -> SocketAddr {
    given.unwrap_or_else(|| (if is_in_cluster() { Ipv4Addr::UNSPECIFIED } else { Ipv4Addr::LOCALHOST }, port).into())
}

fn component(name: &str) -> Result<String, String> {
    match name {
        _ if COMPONENTS.contains(&name) => Ok(name.to_owned()),
        "reports" | "background" | "cleanup" => Err("this component is not supported by Fairway yet".to_owned()),
        _ => Err(fairway_policy::unknown("component", name, COMPONENTS)),
    }
}

fn name(text: &str) -> Result<String, &'static str> {
    let is_label =
        (1..=63).contains(&text.len()) && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
    is_label.then(|| text.to_owned()).ok_or("a name has up to 63 lower-case letters, digits and dashes")
}

fn origin(text: &str) -> Result<url::Url, &'static str> {
    let is_origin = |url: &url::Url| {
        url.scheme() == "https" && url.as_str().trim_end_matches('/') == url.origin().ascii_serialization()
    };
    url::Url::parse(text).ok().filter(is_origin).ok_or("expected https://HOST:PORT, with no path")
}
