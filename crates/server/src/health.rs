//! `/healthz`, `/readyz` and `/metrics`.

use std::{
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use http::StatusCode;

use crate::listener::{Request, Response, text};

#[derive(Default)]
pub struct Health {
    /// The components that are not ready yet. One stays ready through a later outage of the API server.
    waiting: Mutex<Vec<String>>,
    allowed: AtomicU64,
    denied: AtomicU64,
    microseconds: AtomicU64,
}

impl Health {
    pub fn waiting_for(components: &[String]) -> Self {
        Self { waiting: components.to_vec().into(), ..Self::default() }
    }

    pub fn set_ready(&self, component: &str) {
        if self.waiting.lock().unwrap_or_else(PoisonError::into_inner).extract_if(.., |name| name == component).count()
            > 0
        {
            tracing::info!("{component} is ready");
        }
    }

    pub fn count_admission(&self, is_allowed: bool, took: Duration) {
        (if is_allowed { &self.allowed } else { &self.denied }).fetch_add(1, Relaxed);
        self.microseconds.fetch_add(took.as_micros() as u64, Relaxed);
    }

    pub fn respond(&self, request: &Request) -> Response {
        match request.uri().path() {
            "/healthz" => text(StatusCode::OK, "ok"),
            "/readyz" => match self.waiting.lock().unwrap_or_else(PoisonError::into_inner).as_slice() {
                [] => text(StatusCode::OK, "ok"),
                waiting => text(StatusCode::SERVICE_UNAVAILABLE, &format!("not ready: {}", waiting.join(", "))),
            },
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
