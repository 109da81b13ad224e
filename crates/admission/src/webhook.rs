//! The AdmissionReview protocol, and which handler a call goes to.

use std::{sync::Arc, time::Duration};

use base64::{Engine as _, engine::general_purpose::STANDARD};
use fairway_cluster::Events;
use fairway_context::Engine;
use fairway_manifest::{Value, json, object};
use fairway_server::{Request, Response, read_body, response, text};
use http::{Method, StatusCode};
use tokio::time::Instant;

use crate::{
    Options,
    audience::Audience,
    counts::Counts,
    metrics::Requests,
    registration::{PROBE_ANSWER, PROBE_PATH, SUBMISSION_PATH, TTL_PATH},
    review, submission,
    triggers::Recorder,
};

/// Room for an object and its old state, each at the API server's own limit of 3 MiB, after JSON escapes.
const MAX_REVIEW_BYTES: usize = 16 << 20;
/// The longest that the API server can be told to wait.
const MAX_TIMEOUT: Duration = Duration::from_secs(30);

pub(crate) struct Webhook {
    pub(crate) engine: Arc<Engine>,
    pub(crate) options: Arc<Options>,
    pub(crate) events: Events,
    pub(crate) counts: Arc<Counts>,
    pub(crate) recorder: Recorder,
    pub(crate) tokens: crate::caller::Tokens,
    pub(crate) requests: Arc<Requests>,
}

#[derive(Default)]
pub(crate) struct Verdict {
    pub(crate) denial: Option<String>,
    /// Whether the denial is that the object exists already.
    pub(crate) is_conflict: bool,
    pub(crate) warnings: Vec<String>,
    /// The operations of a JSON Patch.
    pub(crate) patch: Vec<Value>,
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
        let verdict = match head.uri.path() {
            SUBMISSION_PATH => Box::pin(submission::check(self, &review)).await,
            TTL_PATH => submission::check_ttl(&review),
            PROBE_PATH => Verdict { denial: Some(PROBE_ANSWER.to_owned()), ..Verdict::default() },
            path => {
                let (path, is_api_server) = self.tokens.check(path).await;
                let audience = Audience::parse(path).ok_or_else(|| (StatusCode::NOT_FOUND, "not found".to_owned()))?;
                let (loaded, unavailable) =
                    (self.engine.loaded(), |cause: String| (StatusCode::SERVICE_UNAVAILABLE, cause));
                let request = review::read_request(self, review, &loaded).map_err(unavailable)?;
                // Look-ups end a little before the API server gives up, so that the answer can say which one was slow.
                let deadline = began + timeout_in(head.uri.query()).mul_f32(0.9);
                let verdict = review::judge(self, &request, &audience, is_api_server, &loaded, deadline)
                    .await
                    .map_err(unavailable)?;
                self.requests.count(audience.stage, &request, verdict.denial.is_none(), began.elapsed());
                verdict
            }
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
        let patch = (self.denial.is_none() && !self.patch.is_empty())
            .then(|| STANDARD.encode(Value::from(self.patch).to_string()));
        let (code, reason) = if self.is_conflict { (409, "AlreadyExists") } else { (403, "Forbidden") };
        let response = object! {
            "uid": uid,
            "patchType": patch.as_ref().map(|_| "JSONPatch"),
            "patch": patch,
            "allowed": self.denial.is_none(),
            "status": self.denial.map(|message| object! { "status": "Failure", "code": code, "reason": reason, "message": message }),
            "warnings": Value::array(warnings),
        };
        object! { "apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response }
    }
}
