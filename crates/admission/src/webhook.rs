//! The AdmissionReview protocol, and which handler a call goes to.

use std::{sync::Arc, time::Duration};

use fairway_cluster::Discovery;
use fairway_context::Sources;
use fairway_manifest::{Value, json, object};
use fairway_policy::FailurePolicy;
use fairway_server::{Health, Request, Response, read_body, response, text};
use http::{Method, StatusCode};
use tokio::{sync::watch, time::Instant};

use crate::{
    registration::{POLICY_PATH, PROBE_ANSWER, PROBE_PATH, resource_path},
    review,
    store::Policies,
    submission,
};

/// Room for an object and its old state, each at the API server's own limit of 3 MiB, after JSON escapes.
const MAX_REVIEW_BYTES: usize = 16 << 20;
/// The longest that the API server can be told to wait.
const MAX_TIMEOUT: Duration = Duration::from_secs(30);

pub(crate) struct Webhook {
    pub(crate) namespace: String,
    pub(crate) policies: Policies,
    pub(crate) discovery: watch::Receiver<Arc<Discovery>>,
    pub(crate) sources: Arc<Sources>,
    pub(crate) health: Arc<Health>,
}

#[derive(Default)]
pub(crate) struct Verdict {
    pub(crate) denial: Option<String>,
    pub(crate) warnings: Vec<String>,
}

impl Webhook {
    pub(crate) async fn respond(self: Arc<Self>, request: Request) -> Response {
        self.answer(request).await.unwrap_or_else(|(status, message)| text(status, &message))
    }

    /// On an error, the API server applies the failure policy of the webhook that it called.
    async fn answer(&self, request: Request) -> Result<Response, (StatusCode, String)> {
        let began = Instant::now();
        let (head, body) = request.into_parts();
        if head.method != Method::POST {
            return Err((StatusCode::METHOD_NOT_ALLOWED, "POST an AdmissionReview".to_owned()));
        }
        let review = read_review(body).await?;
        let uid = review.field("uid").clone();
        let path = head.uri.path();
        let verdict = if let Some(group) =
            [FailurePolicy::Fail, FailurePolicy::Ignore].into_iter().find(|group| resource_path(*group) == path)
        {
            // Look-ups end a little before the API server gives up, so that the answer can say which one was slow.
            let deadline = began + timeout_in(head.uri.query()).mul_f32(0.9);
            let verdict = review::judge(self, review, group, deadline)
                .await
                .map_err(|cause| (StatusCode::SERVICE_UNAVAILABLE, cause))?;
            self.health.count_admission(verdict.denial.is_none(), began.elapsed());
            verdict
        } else if path == POLICY_PATH {
            let discovery = self.discovery.borrow().clone();
            tokio::task::block_in_place(|| submission::check(&review, &discovery, &self.namespace))
        } else if path == PROBE_PATH {
            Verdict { denial: Some(PROBE_ANSWER.to_owned()), warnings: Vec::new() }
        } else {
            return Err((StatusCode::NOT_FOUND, "not found".to_owned()));
        };
        Ok(response(StatusCode::OK, "application/json", verdict.into_review(uid).to_string()))
    }
}

async fn read_review(body: hyper::body::Incoming) -> Result<Value, (StatusCode, String)> {
    let bytes = read_body(body, MAX_REVIEW_BYTES).await?;
    let review =
        json::parse(&bytes).map_err(|error| (StatusCode::BAD_REQUEST, format!("cannot read the review: {error}")))?;
    review.given("request").cloned().ok_or_else(|| (StatusCode::BAD_REQUEST, "the review has no request".to_owned()))
}

/// The API server says how long it will wait, as in `?timeout=10s`.
fn timeout_in(query: Option<&str>) -> Duration {
    let given = query.and_then(|query| query.strip_prefix("timeout=")).and_then(fairway_manifest::duration::parse);
    given.map_or(MAX_TIMEOUT, |nanoseconds| Duration::from_nanos(nanoseconds.unsigned_abs()).min(MAX_TIMEOUT))
}

impl Verdict {
    fn into_review(self, uid: Value) -> Value {
        // The API server drops a warning that has a control character in it.
        let warnings = self.warnings.iter().map(|warning| warning.replace(char::is_control, " "));
        let response = object! {
            "uid": uid,
            "allowed": self.denial.is_none(),
            "status": self.denial.map(|message| object! { "status": "Failure", "code": 403, "reason": "Forbidden", "message": message }),
            "warnings": Value::array(warnings),
        };
        object! { "apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response }
    }
}
