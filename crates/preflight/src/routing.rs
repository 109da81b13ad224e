//! Whether a request reaches the policies at all, and whether it passes other webhooks first.

use fairway_manifest::Value;
use fairway_policy::{Answer, Clause, Mark, Need, Request, Settings, World, selects};

use crate::Judgement;

/// A clause for each setting that can spare a request. It is judged unless one of them fails.
pub(crate) fn clauses(request: &Request, settings: &Settings, world: &dyn World) -> Vec<Clause> {
    let found = |need: Need| match world.answer(&need) {
        Some(Answer::Found(value)) => Ok(value),
        _ => Err(format!("nothing: it needs {need}")),
    };
    let filtered = Clause::new(!settings.skips_object(request), "no entry of resourceFilters covers it");
    let mut clauses = vec![match settings.filter_for(request) {
        Some((kind, namespace, name)) => filtered.seeing(format!("[{kind},{namespace},{name}]")),
        None => filtered,
    }];
    for key in ["namespaceSelector", "objectSelector"] {
        let Some(selector) = settings.selectors.given(key).filter(|selector| !selector.is_empty()) else { continue };
        let own = request.subject.meta("labels").clone();
        let labels = match (key, request.home()) {
            ("objectSelector", _) => Ok(vec![own, request.review.field("oldObject").meta("labels").clone()]),
            (_, "") => continue,
            _ if request.namespace.is_empty() => Ok(vec![own]),
            (_, home) => found(Need::NamespaceLabels(home.into())).map(|labels| vec![labels]),
        };
        let text = format!("the webhooks' {key} selects it: {selector}");
        clauses.push(match labels {
            Ok(mut labels) => {
                labels.truncate(if request.review.given("oldObject").is_some() { 2 } else { 1 });
                let saw = labels.first().cloned().unwrap_or_default();
                Clause::new(labels.iter().any(|labels| selects(selector, labels)), text).seeing(saw)
            }
            Err(missing) => Clause::new(Mark::Open, text).seeing(missing),
        });
    }
    if let Some((user, requester)) = request.user().zip(request.requester()) {
        let roles = settings.reads_roles().then(|| found(Need::Roles(requester)).unwrap_or_default());
        let is_excluded = settings.skips_requester(user, &Value::from(roles));
        clauses.push(
            Clause::new(!is_excluded, "the settings do not exclude the requester")
                .seeing(user.field("username").text()),
        );
    }
    if !settings.match_conditions.is_empty() {
        clauses.push(
            Clause::new(Mark::Open, "the settings' matchConditions hold")
                .seeing("nothing: the API server evaluates them"),
        );
    }
    clauses
}

/// Whether a webhook that is not ours, in one of these MutatingWebhookConfigurations, may be called for a write.
pub fn may_be_mutated(judgement: &Judgement, configurations: &[Value]) -> bool {
    let review = &judgement.review;
    let covers = |rule: &Value| {
        let resource = review.field("resource");
        let own = [
            ("apiGroups", resource.field("group")),
            ("resources", resource.field("resource")),
            ("operations", review.field("operation")),
        ];
        own.iter()
            .all(|(key, own)| rule.field(key).texts().any(|name| name == own.text() || matches!(name, "*" | "*/*")))
    };
    let is_called = |webhook: &Value| {
        webhook.field("rules").items().iter().any(covers)
            && selects(webhook.field("objectSelector"), judgement.object.meta("labels"))
            && judgement
                .namespace_labels
                .as_ref()
                .is_none_or(|labels| selects(webhook.field("namespaceSelector"), labels))
    };
    let foreign = configurations.iter().filter(|one| one.meta("labels").get("webhook.kyverno.io/managed-by").is_none());
    foreign.flat_map(|one| one.field("webhooks").items()).any(is_called)
}
