//! The flags of `fairway serve`, and the runtime that it runs on.

use std::net::{Ipv4Addr, SocketAddr};

use fairway_admission::{Address, Options};
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::filter::LevelFilter;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The components to run
    #[arg(long = "components", value_delimiter = ',', value_parser = component, default_value = "admission", value_name = "LIST")]
    _components: Vec<String>,
    /// Fairway's own namespace: it holds the certificates, and is never intercepted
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
    let is_in_cluster = std::env::var_os("KUBERNETES_SERVICE_HOST").is_some();
    // A Service that leads nowhere would have the API server deny everything that the policies match.
    anyhow::ensure!(
        is_in_cluster || arguments.webhook_url.is_some(),
        "outside a cluster, give --webhook-url: the address at which the API server reaches this process"
    );
    let on_port =
        |port: u16| SocketAddr::from((if is_in_cluster { Ipv4Addr::UNSPECIFIED } else { Ipv4Addr::LOCALHOST }, port));
    let options = Options {
        namespace: arguments.namespace,
        webhook_listen: arguments.webhook_listen.unwrap_or(on_port(9443)),
        health_listen: arguments.health_listen.unwrap_or(on_port(8080)),
        address: arguments.webhook_url.map_or(Address::Service(arguments.webhook_service), Address::Url),
    };
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .thread_stack_size(fairway_policy::STACK_BYTES)
        .enable_all()
        .build()?;
    runtime.block_on(async {
        let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        let stop = async move {
            tokio::select! {
                _ = terminate.recv() => {}
                _ = interrupt.recv() => {}
            }
        };
        fairway_admission::serve(options, stop).await
    })
}

fn component(name: &str) -> Result<String, String> {
    match name {
        "admission" => Ok(name.to_owned()),
        "reports" | "background" | "cleanup" | "gitops" | "api" => {
            Err("this component is not supported by Fairway yet".to_owned())
        }
        _ => Err(fairway_policy::unknown("component", name, ["admission"])),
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
