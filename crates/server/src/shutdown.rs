//! Stopping in two steps. A Service goes on sending requests for a moment after its Pod is told to stop.

use std::time::Duration;

use tokio::{
    signal::unix::{SignalKind, signal},
    sync::watch,
};

#[derive(Clone)]
pub struct Shutdown {
    is_asked_for: watch::Receiver<bool>,
    delay: Duration,
}

impl Shutdown {
    /// It begins with SIGTERM or SIGINT, and listeners close `delay` later.
    pub fn on_signal(delay: Duration) -> std::io::Result<Self> {
        let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        let (sender, is_asked_for) = watch::channel(false);
        tokio::spawn(async move {
            tokio::select! {
                _ = terminate.recv() => {}
                _ = interrupt.recv() => {}
            }
            sender.send_replace(true);
        });
        Ok(Self { is_asked_for, delay })
    }

    pub fn has_begun(&self) -> bool {
        *self.is_asked_for.borrow()
    }

    pub async fn begun(&self) {
        drop(self.is_asked_for.clone().wait_for(|is_asked_for| *is_asked_for).await);
    }

    pub(crate) async fn due(&self) {
        self.begun().await;
        tokio::time::sleep(self.delay).await;
    }
}
