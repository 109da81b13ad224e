//! Deletes what cleanup policies match, and what has outlived its time to live.
//!
//! Each deletion is conditional on the UID and the version that were judged.

mod policies;
mod ttl;

use std::sync::Arc;

use fairway_context::Engine;

const LEASE: &str = "kyverno-cleanup-controller";

pub async fn serve(engine: Arc<Engine>) {
    engine.health.set_ready("cleanup");
    let work = || async {
        tokio::join!(policies::run(&engine), ttl::run(&engine));
    };
    engine.lease(LEASE).lead(engine.shutdown.begun(), work).await;
}

fn until(due: jiff::Timestamp) -> Option<std::time::Duration> {
    due.duration_since(jiff::Timestamp::now()).try_into().ok()
}
