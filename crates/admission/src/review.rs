//! Applies the policies of one webhook to one request.

use fairway_context::{Loaded, Session, announce, evidence};
use fairway_manifest::{Gvk, Value};
use fairway_policy::{
    Answer, FROM_ADMISSION, FailurePolicy, Finding, Need, Operation, Phase, Policy, Request, Rule, Status,
};
use jiff::Timestamp;
use tokio::time::Instant;

use crate::{
    audience::{Audience, Group, Stage},
    counts::{Claim, Exists, Findings, is_denied},
    triggers,
    webhook::{Verdict, Webhook},
};

/// A message may quote an object, and goes into the API server's logs and events.
const MAX_MESSAGE_BYTES: usize = 16 << 10;

struct Review<'a> {
    webhook: &'a Webhook,
    request: &'a Request,
    /// Another caller gets a verdict, but nothing comes of its request.
    is_api_server: bool,
    policies: Vec<&'a Policy>,
    session: Session,
    now: Timestamp,
    deadline: Instant,
}

/// On an error, the API server applies the failure policy of the webhook that it called.
pub(crate) async fn judge(
    webhook: &Webhook,
    request: &Request,
    audience: &Audience,
    is_api_server: bool,
    loaded: &Loaded,
    deadline: Instant,
) -> Result<Verdict, String> {
    let session = webhook.engine.session(deadline, request.is_dry_run());
    if is_skipped(request, loaded, &session).await? {
        return Ok(Verdict::default());
    }
    let is_asked = |policy: &&Policy| audience.includes(policy) && !policy.is_removed_by(request);
    let policies = loaded.set.candidates(request).map(|policy| &**policy).filter(is_asked).collect();
    let review = Review { webhook, request, is_api_server, policies, session, now: Timestamp::now(), deadline };
    if audience.stage == Stage::Mutating {
        return Ok(review.mutate().await);
    }
    let (verdict, findings) = match review.validate().await {
        Ok(judged) => judged,
        Err(Exists(message)) => return Ok(Verdict { denial: Some(message), is_conflict: true, ..Verdict::default() }),
    };
    if !request.is_dry_run() {
        if is_api_server {
            review.publish(&findings, verdict.denial.is_some());
        }
        if verdict.denial.is_none() {
            Box::pin(review.defer(matches!(audience.group, Group::Shared(FailurePolicy::Ignore)))).await?;
        }
    }
    Ok(verdict)
}

pub(crate) fn read_request(webhook: &Webhook, review: Value, loaded: &Loaded) -> Result<Request, String> {
    let operation = review.field("operation");
    let operation = Operation::parse(operation.text()).ok_or_else(|| format!("unknown operation {operation}"))?;
    let kind = if review.field("subResource").is_empty() {
        Gvk::from_fields(review.field("kind"))
    } else {
        let [group, version, plural] =
            ["group", "version", "resource"].map(|key| review.field("resource").field(key).text());
        let discovery = webhook.engine.discovery.borrow();
        discovery
            .find(group, version, plural)
            .ok_or_else(|| format!("the kind of `{plural}` is not known yet"))?
            .gvk
            .clone()
    };
    let mut request = Request::new(review, kind, operation);
    request.default_registry = loaded.settings.default_registry.clone();
    Ok(request)
}

async fn is_skipped(request: &Request, loaded: &Loaded, session: &Session) -> Result<bool, String> {
    if loaded.settings.skips_object(request) {
        return Ok(true);
    }
    let roles = match request.requester().filter(|_| loaded.settings.reads_roles()) {
        Some(requester) => session.fetch(Need::Roles(requester)).await,
        None => Answer::Unavailable,
    };
    let skips = |roles: &Value| request.user().is_some_and(|user| loaded.settings.skips_requester(user, roles));
    match roles {
        Answer::Found(roles) => Ok(skips(&roles)),
        Answer::Unavailable => Ok(skips(&Value::Null)),
        Answer::Failed(cause) => Err(cause),
    }
}

impl<'a> Review<'a> {
    /// Each policy finds the object as those before it left it. One that gives an error changes nothing.
    async fn mutate(&self) -> Verdict {
        let (mut verdict, mut current, mut results) = (Verdict::default(), None::<Request>, Vec::new());
        let is_lasting = self.is_api_server && !self.request.is_dry_run() && !self.request.subject.name().is_empty();
        let place = is_lasting.then(|| self.webhook.engine.results().try_reserve().ok()).flatten();
        for policy in &self.policies {
            let findings =
                self.session.judge(policy, Phase::Mutate, current.as_ref().unwrap_or(self.request), self.now).await;
            add(&mut verdict, policy, &findings, self.request);
            if let Some(object) = Finding::last_patched(&findings) {
                current = Some(self.request.with_object(object));
                for finding in findings.iter().filter(|finding| finding.patched().is_some()) {
                    verdict.warnings.extend(policy.emit_warning.then(|| warning(policy, finding, &finding.message())));
                    let result = || policy.result(finding, object, FROM_ADMISSION, self.now);
                    results.extend((place.is_some() && policy.is_reported).then(result));
                }
            }
        }
        if let Some((place, patched)) =
            place.zip(current.as_ref()).filter(|_| verdict.denial.is_none() && !results.is_empty())
        {
            place.send(evidence::of_mutation(self.request, patched).with(&["results"], results.into()));
        }
        verdict.patch = current
            .map(|patched| fairway_merge::json_patch::between(&self.request.subject, &patched.subject))
            .unwrap_or_default();
        verdict
    }

    /// The policies that list the kind being created come last, so that what another denies takes no place.
    async fn validate(&self) -> Result<(Verdict, Findings<'a>), Exists> {
        let (Self { request, session, now, .. }, counts, began) = (self, &self.webhook.counts, Instant::now());
        let judge = async |policy: &'a Policy| {
            let (began, is_own_list) = (Instant::now(), |need: &Need| counts.scope(need, request).is_some());
            let judged = session.judge_until(policy, Phase::Validate, request, *now, &|_| None, is_own_list).await;
            (policy, judged.inspect(|findings| session.count(policy, request, findings, began)))
        };
        let mut judgements = Vec::new();
        for policy in self.policies.iter().filter(|policy| policy.has_rules_for(Phase::Validate)) {
            judgements.push(judge(policy));
        }
        let (mut findings, mut asking) = (Vec::new(), Vec::new());
        for (policy, judged) in futures::future::join_all(judgements).await {
            match judged {
                Ok(own) => findings.push((policy, own)),
                Err(list) => asking.push((policy, list)),
            }
        }
        if !asking.is_empty() {
            let is_real = self.is_api_server && !request.is_dry_run() && !is_denied(&findings);
            let claim = Claim { request, session, now: *now, deadline: self.deadline, is_real };
            for (policy, own) in Box::pin(counts.judge(&asking, claim)).await? {
                session.count(policy, request, &own, began);
                findings.push((policy, own));
            }
        }
        let mut verdict = Verdict::default();
        findings.iter().for_each(|(policy, findings)| add(&mut verdict, policy, findings, request));
        Ok((verdict, findings))
    }

    /// Raises Events, and sends on the results that no scan can give. Neither waits.
    fn publish(&self, findings: &[(&Policy, Vec<Finding>)], is_denied: bool) {
        let (request, scans, mut results) =
            (self.request, self.webhook.engine.options.scan_interval.is_some(), Vec::new());
        let is_lasting =
            !is_denied && request.operation != Operation::Delete && !request.subject.meta("uid").is_empty();
        let place = is_lasting.then(|| self.webhook.engine.results().try_reserve().ok()).flatten();
        for (policy, finding) in
            findings.iter().flat_map(|(policy, findings)| findings.iter().map(move |finding| (*policy, finding)))
        {
            let result = || policy.result(finding, &request.subject, FROM_ADMISSION, self.now);
            let is_scanned = || {
                scans && policy.is_scanned() && policy.rule(&finding.rule).is_some_and(|(_, rule)| rule.is_scannable)
            };
            let blocks = policy.blocks(finding);
            if matches!(finding.status, Status::Fail | Status::Error) && blocks == is_denied {
                announce(&self.webhook.events, policy, evidence::of(request).field("object"), &result(), is_denied);
            }
            results.extend((place.is_some() && policy.is_reported && !is_scanned()).then(result));
        }
        if let Some(place) = place.filter(|_| !results.is_empty()) {
            place.send(evidence::of(request).with(&["results"], results.into()));
        }
    }

    /// Records what the background controller has to do. A rule that cannot be decided here is left for it to decide.
    async fn defer(&self, watches_generated: bool) -> Result<(), String> {
        let Webhook { recorder, options, .. } = self.webhook;
        let mut rules: Vec<(&Policy, &Rule)> = Vec::new();
        for policy in self.policies.iter().copied().filter(|policy| policy.has_rules_for(Phase::Triggers)) {
            let findings = self.session.judge(policy, Phase::Triggers, self.request, self.now).await;
            let set_off = findings.iter().filter(|finding| finding.status != Status::Skip);
            rules.extend(set_off.filter_map(|finding| Some((policy, policy.rule(&finding.rule)?.1))));
        }
        let mut deleted = watches_generated.then(|| triggers::for_deleted(self.request)).flatten();
        if (!rules.is_empty() || deleted.is_some())
            && recorder.is_from_background(self.request, &options.background).await
        {
            rules.retain(|(_, rule)| !rule.duty.skips_own_requests);
            deleted = None;
        }
        for entry in deleted.into_iter().chain((!rules.is_empty()).then(|| triggers::for_rules(self.request, &rules))) {
            if !self.is_api_server {
                return Err("the call lacks the token of the registration, so it sets off no rule".to_owned());
            }
            recorder.record(&entry).await?;
        }
        Ok(())
    }
}

fn warning(policy: &Policy, finding: &Finding, message: &str) -> String {
    format!("policy {}.{}: {message}", policy.name, finding.rule)
}

fn add(verdict: &mut Verdict, policy: &Policy, findings: &[Finding], request: &Request) {
    let mut is_named = false;
    for finding in findings.iter().filter(|finding| matches!(finding.status, Status::Fail | Status::Error)) {
        let message = finding.message();
        let message = message.get(..message.floor_char_boundary(MAX_MESSAGE_BYTES)).unwrap_or_default();
        let blocks = policy.blocks(finding);
        if blocks {
            let denial = verdict.denial.get_or_insert_default();
            if !std::mem::replace(&mut is_named, true) {
                denial.extend(["\n", &policy.name, ":"]);
            }
            denial.extend(["\n  ", &finding.rule, ": ", &as_yaml(message.trim_end())]);
        } else if policy.emit_warning {
            verdict.warnings.push(warning(policy, finding, message));
        }
        // A message may quote a Secret, so it goes to the requester alone.
        tracing::info!(
            policy = %policy.id, rule = ?finding.rule, result = %finding.status.name(), operation = %request.operation.name(),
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
