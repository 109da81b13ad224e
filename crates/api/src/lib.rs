//! Argo CD's API on one port. A call passes the transport, then the session, then its handler.

mod bootstrap;
mod call;
mod error;
mod methods;
mod push;
mod services;
mod sessions;
mod throttle;
mod transport;

use std::{
    net::SocketAddr,
    sync::{Arc, Mutex},
    time::Duration,
};

use fairway_delivery::Workspace;
use fairway_gitops::Setup;

struct Api {
    workspace: Arc<Workspace>,
    /// What every path starts with behind an ingress, such as `/argocd`.
    root_path: String,
    rules: Mutex<call::KnownRules>,
    throttle: throttle::Throttle,
}

/// Serves until it is shut down. `server.insecure` and `server.rootpath` are read once, here.
pub async fn serve(
    workspace: Arc<Workspace>,
    address: SocketAddr,
    on_ready: impl FnOnce(),
    shutdown: fairway_server::Shutdown,
) -> anyhow::Result<()> {
    let socket = fairway_server::bind(address).await?;
    while let Err(error) = bootstrap::prepare(&workspace).await {
        tracing::warn!("cannot prepare the Secret {}: {}", bootstrap::SECRET, error.message);
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
    let parameters = workspace.config("argocd-cmd-params-cm")?;
    let is_plain = parameters.field("server.insecure").text().trim() == "true";
    let tls = (!is_plain)
        .then(|| fairway_server::acceptor(Arc::new(bootstrap::Certificates::new(workspace.clone()))))
        .transpose()?;
    let root_path = parameters
        .field("server.rootpath")
        .text()
        .trim()
        .split('/')
        .filter(|part| !part.is_empty())
        .flat_map(|part| ["/", part])
        .collect();
    let api = Arc::new(Api { workspace, root_path, rules: Mutex::default(), throttle: Default::default() });
    tracing::info!("the API listens on {address}{}", if is_plain { ", without TLS" } else { "" });
    on_ready();
    fairway_server::serve(socket, tls, shutdown, move |request| transport::respond(api.clone(), request)).await;
    Ok(())
}
