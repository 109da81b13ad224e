//! `/healthz`, `/readyz` and `/metrics`.

use std::{
    sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    time::Duration,
};

use http::StatusCode;

use crate::listener::{Request, Response, text};

#[derive(Default)]
pub(crate) struct Health {
    /// It stays set through a later outage of the API server, since the policies that we hold are still enforced.
    is_ready: AtomicBool,
    allowed: AtomicU64,
    denied: AtomicU64,
    microseconds: AtomicU64,
}

impl Health {
    pub(crate) fn set_ready(&self) {
        if !self.is_ready.swap(true, Relaxed) {
            tracing::info!("ready");
        }
    }

    pub(crate) fn count(&self, is_allowed: bool, took: Duration) {
        (if is_allowed { &self.allowed } else { &self.denied }).fetch_add(1, Relaxed);
        self.microseconds.fetch_add(took.as_micros() as u64, Relaxed);
    }

    pub(crate) fn respond(&self, request: &Request) -> Response {
        match request.uri().path() {
            "/healthz" => text(StatusCode::OK, "ok"),
            "/readyz" if self.is_ready.load(Relaxed) => text(StatusCode::OK, "ok"),
            "/readyz" => text(StatusCode::SERVICE_UNAVAILABLE, "the policies are not in force yet"),
            "/metrics" => text(StatusCode::OK, &self.metrics()),
            _ => text(StatusCode::NOT_FOUND, "not found"),
        }
    }

    fn metrics(&self) -> String {
        format!(
            "# HELP fairway_admission_requests_total Requests judged by policies.\n\
             # TYPE fairway_admission_requests_total counter\n\
             fairway_admission_requests_total{{allowed=\"true\"}} {}\n\
             fairway_admission_requests_total{{allowed=\"false\"}} {}\n\
             # HELP fairway_admission_seconds_total Time spent on them, look-ups included.\n\
             # TYPE fairway_admission_seconds_total counter\n\
             fairway_admission_seconds_total {}",
            self.allowed.load(Relaxed),
            self.denied.load(Relaxed),
            self.microseconds.load(Relaxed) as f64 / 1e6,
        )
    }
}
