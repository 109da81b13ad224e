//! The Events that a violation raises.

use fairway_cluster::{Event, Events};
use fairway_manifest::Value;
use fairway_policy::Policy;

/// One Event on the policy, and one on the object unless it was blocked. `result` is an entry of a report.
pub fn announce(events: &Events, policy: &Policy, object: &Value, result: &Value, is_blocked: bool) {
    let [rule, verdict, message] = ["rule", "result", "message"].map(|key| result.field(key).text());
    let action = if is_blocked { "Resource Blocked" } else { "Resource Passed" };
    let record = |regarding: &Value, related: Option<&Value>, message: String| {
        let (regarding, related) = (regarding.clone(), related.into());
        events.record(Event { regarding, related, reason: "PolicyViolation", action, is_warning: true, message });
    };
    let name = ["namespace", "name"].map(|key| object.field(key).text()).join("/");
    let (name, suffix) = (name.trim_start_matches('/'), if is_blocked { " (blocked)" } else { "" });
    record(&policy.reference, Some(object), format!("{} {name}: [{rule}] {verdict}{suffix}; {message}", object.kind()));
    if !is_blocked && object.get("name").is_some() {
        record(object, None, format!("policy {}/{rule} {verdict}: {message}", policy.name));
    }
}
