//! The admission webhook: its server, its certificates, its registration, and the status of policies.

mod certificates;
mod controller;
mod health;
mod listener;
mod registration;
mod review;
mod skipped;
mod status;
mod store;
mod submission;
mod webhook;

use std::{net::SocketAddr, sync::Arc};

use anyhow::Context;
use fairway_cluster::Cluster;
use fairway_context::Sources;
use tokio::{net::TcpListener, sync::watch};

pub use registration::Address;

use crate::{certificates::Identity, controller::Controller, health::Health, webhook::Webhook};

pub struct Options {
    /// Our own namespace. It holds the certificates, and is never intercepted.
    pub namespace: String,
    pub webhook_listen: SocketAddr,
    pub health_listen: SocketAddr,
    pub address: Address,
}

/// Serves until `stop` ends, then finishes the requests that are open.
///
/// The registration stays behind, so that what policies guard is not left open while we are away.
pub async fn serve(options: Options, stop: impl Future<Output = ()>) -> anyhow::Result<()> {
    let bind = async |address: SocketAddr| {
        TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))
    };
    let (health_socket, webhook_socket) = (bind(options.health_listen).await?, bind(options.webhook_listen).await?);
    let cluster = Cluster::connect(None, None).await?;
    let (health, identity) = (Arc::new(Health::default()), Arc::new(Identity::default()));
    let (policies, discovery) = (store::watch(&cluster), watch::Sender::default());
    let webhook = Arc::new(Webhook {
        namespace: options.namespace.clone(),
        policies: policies.clone(),
        discovery: discovery.subscribe(),
        sources: Arc::new(Sources::new(cluster.clone())),
        health: health.clone(),
    });
    let tls = identity.clone().acceptor()?;
    let probes = health.clone();
    tokio::spawn(listener::serve(health_socket, None, std::future::pending(), move |request| {
        std::future::ready(probes.respond(&request))
    }));
    tracing::info!(
        "listening on {} for the API server, and on {} for health checks",
        options.webhook_listen,
        options.health_listen
    );
    tokio::spawn(Controller { cluster, options, identity, policies, discovery, health }.run());
    listener::serve(webhook_socket, Some(tls), stop, move |request| webhook.clone().respond(request)).await;
    Ok(())
}
