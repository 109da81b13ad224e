//! Starts the components of `fairway serve`, and runs `fairway unregister`.

use std::{future::ready, sync::Arc, time::Duration};

use fairway_admission::Address;
use fairway_background::{cleanup, generate, reports};
use fairway_cluster::{Cluster, Lease};
use fairway_context::Engine;
use fairway_delivery::Workspace;
use fairway_server::{Health, Shutdown};
use futures::{
    FutureExt,
    future::{LocalBoxFuture, try_join_all},
};

use crate::flags::{self, Arguments, is_in_cluster};

const POLICY_COMPONENTS: [&str; 4] = ["admission", "reports", "background", "cleanup"];
const SHUTDOWN_DELAY: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub(crate) struct Unregister {
    /// Fairway's own namespace
    #[arg(long, value_parser = flags::name, default_value = "kyverno")]
    namespace: String,
    /// The Deployment of admission. It is scaled to zero, or it would register them again
    #[arg(long, value_parser = flags::name, value_name = "NAME")]
    deployment: Option<String>,
}

/// What the components of one process share.
struct Process<'a> {
    arguments: &'a Arguments,
    cluster: Cluster,
    health: Arc<Health>,
    shutdown: Shutdown,
    /// No two running processes have one host name and one port.
    identity: String,
}

type Component<'a> = LocalBoxFuture<'a, anyhow::Result<()>>;

pub(crate) fn run(arguments: &Arguments) -> anyhow::Result<()> {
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
    runtime()?.block_on(serve(arguments))
}

pub(crate) fn unregister(Unregister { namespace, deployment }: &Unregister) -> anyhow::Result<()> {
    runtime()?.block_on(async {
        fairway_admission::unregister(&Cluster::connect(None, None).await?, namespace, deployment.as_deref()).await
    })
}

fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_multi_thread().thread_stack_size(fairway_policy::STACK_BYTES).enable_all().build()
}

async fn serve(arguments: &Arguments) -> anyhow::Result<()> {
    let shutdown = Shutdown::on_signal(
        arguments.shutdown_delay.or(is_in_cluster().then_some(SHUTDOWN_DELAY)).unwrap_or_default(),
    )?;
    let (cluster, health) = (Cluster::connect(None, None).await?, Arc::new(Health::waiting_for(&arguments.components)));
    let (socket, probes) =
        (fairway_server::bind(arguments.or_port(arguments.health_listen, 8080)).await?, health.clone());
    let identity = format!("{}_{}", gethostname::gethostname().display(), socket.local_addr()?);
    tokio::spawn(fairway_server::serve(socket, None, shutdown.clone(), move |request| ready(probes.respond(&request))));
    let process = Process { arguments, cluster, health, shutdown, identity };
    tokio::try_join!(process.policies(), process.delivery()).map(drop)
}

impl Process<'_> {
    /// What `start` gives, if one of `components` is wanted and no shutdown begins first.
    async fn start<T>(&self, components: &[&str], start: impl Future<Output = T>) -> Option<T> {
        components.iter().find(|name| self.arguments.has(name))?;
        tokio::select! {
            started = start => Some(started),
            () = self.shutdown.begun() => None,
        }
    }

    async fn join<const N: usize>(&self, components: [(&str, Component<'_>); N]) -> anyhow::Result<()> {
        try_join_all(components.into_iter().filter(|(name, _)| self.arguments.has(name)).map(|(_, run)| run))
            .await
            .map(drop)
    }

    async fn policies(&self) -> anyhow::Result<()> {
        let arguments = self.arguments;
        let options = fairway_context::Options {
            namespace: arguments.namespace.clone(),
            settings: arguments.settings.clone(),
            exception_namespace: arguments.exception_namespace.clone().filter(|_| arguments.enable_policy_exceptions),
            scan_interval: arguments.background_scan.then_some(arguments.background_scan_interval),
            allowed_hosts: arguments.allowed_hosts.clone(),
            identity: self.identity.clone(),
        };
        let engine = Engine::start(self.cluster.clone(), options, self.health.clone(), self.shutdown.clone());
        let Some(engine) = self.start(&POLICY_COMPONENTS, engine).await else { return Ok(()) };
        let admission = fairway_admission::Options {
            webhook_listen: arguments.or_port(arguments.webhook_listen, 9443),
            address: arguments
                .webhook_url
                .clone()
                .map_or(Address::Service(arguments.webhook_service.clone()), Address::Url),
            owner: arguments.webhook_owner.clone(),
            background: arguments.account("background"),
            cleanup: arguments.account("cleanup"),
            reports: arguments.account("reports"),
        };
        let reports = reports::Options {
            listen: (arguments.pod_ip, arguments.reports_port).into(),
            uses_open_reports: arguments.openreports,
            removes_old_reports: arguments.remove_old_reports,
        };
        self.join([
            ("admission", fairway_admission::serve(engine.clone(), admission).boxed_local()),
            ("reports", reports::serve(engine.clone(), reports).boxed_local()),
            ("background", generate::serve(engine.clone()).map(Ok).boxed_local()),
            ("cleanup", cleanup::serve(engine).map(Ok).boxed_local()),
        ])
        .await
    }

    async fn delivery(&self) -> anyhow::Result<()> {
        let (arguments, namespace) = (self.arguments, self.arguments.namespace.clone());
        let options = fairway_delivery::Options {
            namespace: namespace.clone(),
            application_namespaces: arguments.application_namespaces.clone(),
        };
        let Some(workspace) = self.start(&["gitops", "api"], Workspace::open(self.cluster.clone(), options)).await
        else {
            return Ok(());
        };
        workspace.expose(&self.health.metrics);
        let lease = Lease::new(&self.cluster, &namespace, "fairway-gitops", &self.identity);
        let controller = fairway_delivery::run(workspace.clone(), lease, &self.health, &self.shutdown);
        let address = arguments.or_port(arguments.api_listen, 8443);
        let api = fairway_api::serve(workspace, address, || self.health.set_ready("api"), self.shutdown.clone());
        self.join([("gitops", controller.map(Ok).boxed_local()), ("api", api.boxed_local())]).await
    }
}
