//! `/healthz`, `/readyz` and `/metrics`.

use std::sync::{Mutex, PoisonError};

use http::StatusCode;

use crate::{
    Metrics,
    listener::{Request, Response, response, text},
};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

#[derive(Default)]
pub struct Health {
    /// The components that are not ready yet. One stays ready through a later outage of the API server.
    waiting: Mutex<Vec<String>>,
    pub metrics: Metrics,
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

    pub fn respond(&self, request: &Request) -> Response {
        match request.uri().path() {
            "/healthz" => text(StatusCode::OK, "ok"),
            "/readyz" => match self.waiting.lock().unwrap_or_else(PoisonError::into_inner).as_slice() {
                [] => text(StatusCode::OK, "ok"),
                waiting => text(StatusCode::SERVICE_UNAVAILABLE, &format!("not ready: {}", waiting.join(", "))),
            },
            "/metrics" => match self.metrics.to_text() {
                Ok(metrics) => response(StatusCode::OK, OPEN_METRICS, metrics),
                Err(error) => text(StatusCode::INTERNAL_SERVER_ERROR, &error.to_string()),
            },
            _ => text(StatusCode::NOT_FOUND, "not found"),
        }
    }
}
