//! Kyverno's metrics about requests and about the policies in force.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use fairway_context::{Engine, policy_labels};
use fairway_manifest::Text;
use fairway_policy::Request;
use fairway_server::{Timings, labels};

use crate::audience::Stage;

/// Whoever reaches the webhook can make up kinds.
const MAX_SERIES: usize = 4096;

/// A stage, a kind, an operation, and whether it was allowed.
type Series = (Stage, Text, &'static str, bool);

#[derive(Default)]
pub(crate) struct Requests(Mutex<HashMap<Series, Timings>>);

impl Requests {
    pub(crate) fn count(&self, stage: Stage, request: &Request, is_allowed: bool, took: Duration) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (stage, request.kind.kind.clone(), request.operation.name(), is_allowed);
        if all.len() < MAX_SERIES || all.contains_key(&key) {
            all.entry(key).or_default().add(took);
        }
    }
}

pub(crate) fn expose(engine: &Arc<Engine>) -> Arc<Requests> {
    let (requests, own) = (Arc::<Requests>::default(), engine.clone());
    let counted = requests.clone();
    engine.health.metrics.expose(move |scrape| {
        let all = counted.0.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let series = all.into_iter().map(|((stage, kind, operation, is_allowed), took)| {
            let labels = labels! {
                "request_webhook": stage.kind(), "resource_kind": kind, "resource_request_operation": operation.to_lowercase(),
                "request_allowed": is_allowed,
            };
            (labels, took)
        });
        let series: Vec<_> = series.collect();
        let counts = series.iter().map(|(labels, took)| (labels.clone(), took.count));
        scrape.counters("kyverno_admission_requests", "Requests that policies were asked about.", counts);
        scrape.histograms("kyverno_admission_review_duration_seconds", "Time for one request, with its look-ups.", series);
        let loaded = own.loaded();
        let rules = loaded.stored.iter().flat_map(|stored| {
            let is_ready = stored.status.field("conditions").items().iter().any(|condition| condition.field("status").text() == "True");
            stored.policy.rules.iter().map(move |rule| {
                let own = labels! { "rule_name": rule.name, "rule_type": rule.kind.name(), "status_ready": is_ready };
                ([policy_labels(&stored.policy), own].concat(), 1)
            })
        });
        scrape.gauges("kyverno_policy_rule_info_total", "The rules in force.", rules);
        let changes = loaded.changes.iter().map(|((kind, change), count)| (labels! { "policy_type": kind, "policy_change_type": change }, *count));
        scrape.counters("kyverno_policy_changes", "Policies that were created, updated and deleted.", changes);
    });
    requests
}
