//! Judges one request by the policies in force.

use fairway_context::{Limits, Session};
use fairway_manifest::{Gvk, Value};
use fairway_policy::{Action, FailurePolicy, Finding, Operation, Policy, Request, Status};
use tokio::time::Instant;

use crate::{
    skipped,
    webhook::{Verdict, Webhook},
};

const MAX_FETCHED_BYTES: usize = 256 << 20;
/// A message may quote an object, and goes into the API server's logs and events.
const MAX_MESSAGE_BYTES: usize = 16 << 10;

/// Applies the policies of one failure policy. The other webhook is called for the rest.
pub(crate) async fn judge(
    webhook: &Webhook,
    review: Value,
    group: FailurePolicy,
    deadline: Instant,
) -> Result<Verdict, String> {
    let request = read_request(webhook, review)?;
    if skipped::request(&request, &webhook.namespace) {
        return Ok(Verdict::default());
    }
    let loaded = webhook.policies.borrow().clone().ok_or("the policies are not loaded yet")?;
    let limits = Limits { deadline: Some(deadline), bytes: MAX_FETCHED_BYTES, is_dry_run: request.is_dry_run() };
    let (session, now) = (Session::new(webhook.sources.clone(), limits), jiff::Timestamp::now());
    let mut judgements = Vec::new();
    for policy in loaded.set.candidates(&request) {
        if policy.failure_policy == group && !is_own_removal(policy, &request) {
            judgements.push(async { (&**policy, session.judge(policy, &request, now).await) });
        }
    }
    let mut verdict = Verdict::default();
    for (policy, findings) in futures::future::join_all(judgements).await {
        add(&mut verdict, policy, &findings, &request);
    }
    Ok(verdict)
}

fn read_request(webhook: &Webhook, review: Value) -> Result<Request, String> {
    let operation = review.field("operation");
    let operation = Operation::parse(operation.text()).ok_or_else(|| format!("unknown operation {operation}"))?;
    let kind = if review.field("subResource").is_empty() {
        Gvk::from_fields(review.field("kind"))
    } else {
        let [group, version, plural] =
            ["group", "version", "resource"].map(|key| review.field("resource").field(key).text());
        let discovery = webhook.discovery.borrow();
        discovery
            .find(group, version, plural)
            .ok_or_else(|| format!("the kind of `{plural}` is not known yet"))?
            .gvk
            .clone()
    };
    Ok(Request::new(review, kind, operation))
}

/// A policy that denies everything must still let itself be deleted.
fn is_own_removal(policy: &Policy, request: &Request) -> bool {
    request.operation == Operation::Delete
        && fairway_policy::is_policy(&request.subject)
        && request.name() == policy.name
        && request.namespace == policy.namespace.as_deref().unwrap_or_default()
}

fn add(verdict: &mut Verdict, policy: &Policy, findings: &[Finding], request: &Request) {
    let mut is_named = false;
    for finding in findings.iter().filter(|finding| matches!(finding.status, Status::Fail | Status::Error)) {
        let message = finding.message();
        let message = message.get(..message.floor_char_boundary(MAX_MESSAGE_BYTES)).unwrap_or_default();
        let blocks = finding.action == Action::Enforce
            && (finding.status == Status::Fail || policy.failure_policy == FailurePolicy::Fail);
        if blocks {
            let denial = verdict.denial.get_or_insert_default();
            if !std::mem::replace(&mut is_named, true) {
                denial.extend(["\n", &policy.name, ":"]);
            }
            denial.extend(["\n  ", &finding.rule, ": ", &as_yaml(message.trim_end())]);
        } else if policy.emit_warning {
            verdict.warnings.push(format!("policy {}.{}: {message}", policy.name, finding.rule));
        }
        // A message may quote a Secret, so it goes to the requester alone.
        tracing::info!(
            policy = %policy.id(), rule = ?finding.rule, result = %finding.status.name(), operation = %request.operation.name(),
            kind = %request.kind.kind, namespace = %request.namespace, name = ?request.name(),
            "{}", if blocks { "denied" } else { "admitted" }
        );
    }
}

/// The denial is a YAML map, as Kyverno's is. A message is quoted only where it must be.
fn as_yaml(message: &str) -> String {
    if message.contains('\n') {
        format!("|-\n    {}", message.replace('\n', "\n    "))
    } else if message.contains(": ")
        || message.contains(" #")
        || message.starts_with(|c: char| c.is_ascii_punctuation())
    {
        format!("'{}'", message.replace('\'', "''"))
    } else {
        message.to_owned()
    }
}
