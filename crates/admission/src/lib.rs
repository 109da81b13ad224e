//! The admission webhooks: their server, certificates and registration, and the status of policies.

mod audience;
mod caller;
mod certificates;
mod controller;
mod counts;
mod coverage;
mod metrics;
mod permissions;
mod registration;
mod review;
mod status;
mod submission;
mod triggers;
mod unregister;
mod webhook;

use std::{net::SocketAddr, sync::Arc};

use fairway_cluster::Events;
use fairway_context::Engine;
pub use permissions::Account;
pub use registration::Address;
pub use unregister::unregister;

use crate::{certificates::Identity, controller::Controller, triggers::Recorder, webhook::Webhook};

pub struct Options {
    pub webhook_listen: SocketAddr,
    pub address: Address,
    /// A ClusterRole that the registration goes with.
    pub owner: Option<String>,
    /// Who the other controllers are.
    pub background: Account,
    pub cleanup: Account,
    pub reports: Account,
}

/// Serves until it is shut down, then finishes the requests that are open.
///
/// The registration stays behind, so that what policies guard is not left open while we are away.
pub async fn serve(engine: Arc<Engine>, options: Options) -> anyhow::Result<()> {
    let (socket, options) = (fairway_server::bind(options.webhook_listen).await?, Arc::new(options));
    let (identity, tokens) = (Arc::new(Identity::default()), caller::Tokens::follow(&engine));
    let webhook = Arc::new(Webhook {
        engine: engine.clone(),
        options: options.clone(),
        events: Events::start(&engine.cluster, "kyverno-admission"),

        counts: counts::Counts::start(&engine),
        recorder: Recorder::start(&engine),
        tokens: tokens.clone(),
        requests: metrics::expose(&engine),
    });
    let tls = fairway_server::acceptor(identity.clone())?;
    tracing::info!("the webhook listens on {}", options.webhook_listen);
    let controller = Controller { engine: engine.clone(), options, identity, tokens };
    let server = fairway_server::serve(socket, Some(tls), engine.shutdown.clone(), move |request| {
        webhook.clone().respond(request)
    });
    tokio::join!(server, controller.run());
    Ok(())
}
