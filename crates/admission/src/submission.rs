//! Checks a policy when it is submitted.

use fairway_cluster::Discovery;
use fairway_manifest::Value;
use fairway_policy::{Setting, Severity};

use crate::{registration::Coverage, skipped, status::NO_SCANS, webhook::Verdict};

pub(crate) fn check(review: &Value, discovery: &Discovery, own_namespace: &str) -> Verdict {
    let (object, old) = (review.field("object"), review.field("oldObject"));
    let compiled = fairway_policy::compile(object, Setting::Cluster);
    let problems = |severity: Severity| compiled.problems(severity).map(ToString::to_string).collect::<Vec<String>>();
    let (mut errors, mut warnings) = (problems(Severity::Error), problems(Severity::Warning));
    let coverage = Coverage::of(&compiled.policy, discovery);
    (if coverage.is_out_of_scope { &mut errors } else { &mut warnings }).extend(coverage.gaps);
    if let Some(namespace) =
        compiled.policy.namespace.as_deref().filter(|name| skipped::namespaces(own_namespace).contains(name))
    {
        warnings.push(format!("requests in the namespace {namespace} are never judged, so this policy has no effect"));
    }
    warnings.extend((!compiled.policy.admission).then(|| NO_SCANS.to_owned()));
    // A stored policy that we cannot run may still have its labels or finalizers changed.
    if errors.is_empty() || object.field("spec") == old.field("spec") {
        return Verdict { denial: None, warnings: [errors, warnings].concat() };
    }
    Verdict { denial: Some(format!("policy `{}`: {}", compiled.policy.name, errors.join("\n  "))), warnings }
}
