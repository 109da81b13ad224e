//! The admission webhook: its server, its certificates, its registration, and the status of policies.

mod certificates;
mod controller;
mod registration;
mod review;
mod skipped;
mod status;
mod store;
mod submission;
mod webhook;

use std::{net::SocketAddr, sync::Arc};

use fairway_cluster::Cluster;
use fairway_context::Sources;
use fairway_server::Health;
use tokio::sync::watch;

pub use registration::Address;

use crate::{certificates::Identity, controller::Controller, webhook::Webhook};

pub struct Options {
    /// Our own namespace. It holds the certificates, and is never intercepted.
    pub namespace: String,
    pub webhook_listen: SocketAddr,
    pub address: Address,
}

/// Serves until `stop` ends, then finishes the requests that are open.
///
/// The registration stays behind, so that what policies guard is not left open while we are away.
pub async fn serve(
    cluster: Cluster,
    options: Options,
    health: Arc<Health>,
    stop: impl Future<Output = ()>,
) -> anyhow::Result<()> {
    let socket = fairway_server::bind(options.webhook_listen).await?;
    let identity = Arc::new(Identity::default());
    let (policies, discovery) = (store::watch(&cluster), watch::Sender::default());
    let webhook = Arc::new(Webhook {
        namespace: options.namespace.clone(),
        policies: policies.clone(),
        discovery: discovery.subscribe(),
        sources: Arc::new(Sources::new(cluster.clone())),
        health: health.clone(),
    });
    let tls = fairway_server::acceptor(identity.clone())?;
    tracing::info!("the webhook listens on {}", options.webhook_listen);
    tokio::spawn(Controller { cluster, options, identity, policies, discovery, health }.run());
    fairway_server::serve(socket, Some(tls), stop, move |request| webhook.clone().respond(request)).await;
    Ok(())
}
