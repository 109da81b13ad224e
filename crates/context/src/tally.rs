//! How often each rule gave each result, under Kyverno's metric names.

use std::{
    collections::HashMap,
    sync::{Mutex, PoisonError},
    time::Duration,
};

use fairway_manifest::Text;
use fairway_policy::{Action, Finding, Policy, Request, RuleKind};
use fairway_server::{Labels, Scrape, Timings, labels};

use crate::Loaded;

/// By the id of a policy.
#[derive(Default)]
pub(crate) struct Tally(Mutex<HashMap<Text, Figures>>);

#[derive(Default)]
struct Figures {
    results: HashMap<Series, u64>,
    /// By the type of the rules.
    durations: HashMap<&'static str, Timings>,
}

/// It has no namespace: that would multiply the series by the size of the cluster, and no dashboard reads it.
#[derive(PartialEq, Eq, Hash)]
struct Series {
    rule: Text,
    rule_type: &'static str,
    result: &'static str,
    kind: Text,
    operation: &'static str,
    is_scan: bool,
}

/// The labels that every metric about a policy has.
pub fn policy_labels(policy: &Policy) -> Labels {
    let enforces = policy.rules.iter().any(|rule| rule.action == Action::Enforce);
    labels! {
        "policy_name": policy.name,
        "policy_namespace": policy.namespace.as_deref().unwrap_or("-"),
        "policy_type": if policy.namespace.is_some() { "namespaced" } else { "cluster" },
        "policy_validation_mode": if enforces { "enforce" } else { "audit" },
        "policy_background_mode": policy.background,
    }
}

impl Tally {
    pub(crate) fn count(&self, policy: &Policy, request: &Request, findings: &[Finding], took: Duration) {
        let Some(first) = findings.first().filter(|first| first.kind != RuleKind::Cleanup) else { return };
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let figures = all.entry(policy.id.clone()).or_default();
        let durations = figures.durations.entry(first.kind.name()).or_default();
        durations.add(took);
        for finding in findings {
            let series = Series {
                rule: finding.rule.clone(),
                rule_type: finding.kind.name(),
                result: policy.verdict(finding),
                kind: request.kind.kind.clone(),
                operation: request.operation.name(),
                is_scan: request.is_scan,
            };
            *figures.results.entry(series).or_default() += 1;
        }
    }

    /// Drops the figures of policies that are gone.
    pub(crate) fn retain(&self, loaded: &Loaded) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *all = loaded.set.policies().iter().filter_map(|policy| all.remove_entry(&policy.id)).collect();
    }

    pub(crate) fn expose(&self, scrape: &mut Scrape<'_>, loaded: &Loaded) {
        let (mut results, mut durations) = (Vec::new(), Vec::new());
        for policy in loaded.set.policies() {
            let all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            let Some(figures) = all.get(&policy.id) else { continue };
            let with = |own: Labels| [policy_labels(policy), own].concat();
            results.extend(figures.results.iter().map(|(series, count)| {
                let own = labels! {
                    "rule_name": series.rule, "rule_type": series.rule_type, "rule_result": series.result,
                    "resource_kind": series.kind, "resource_request_operation": series.operation.to_lowercase(),
                    "rule_execution_cause": if series.is_scan { "background_scan" } else { "admission_request" },
                };
                (with(own), *count)
            }));
            durations.extend(
                figures.durations.iter().map(|(kind, took)| (with(labels! { "rule_type": kind }), took.clone())),
            );
        }
        scrape.counters("kyverno_policy_results", "Results of rules.", results);
        scrape.histograms(
            "kyverno_policy_execution_duration_seconds",
            "Time for one policy, with its look-ups.",
            durations,
        );
    }
}
