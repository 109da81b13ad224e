//! A finding as a report shows it.

use fairway_manifest::{Value, object};

use crate::{Finding, Policy, Status};

/// What a result can be, in the order of a report's summary.
pub const RESULTS: [&str; 5] = ["pass", "fail", "warn", "error", "skip"];
/// The `process` property of a result that was made from a request.
pub const FROM_ADMISSION: &str = "admission review";
pub const FROM_SCAN: &str = "background scan";

const SEVERITIES: [&str; 5] = ["critical", "high", "medium", "low", "info"];
/// A report must fit in etcd, and a message may quote its object.
const MAX_MESSAGE_BYTES: usize = 4096;

impl Policy {
    /// One of [`RESULTS`]. A policy that is not scored reports its failures as warnings.
    pub fn verdict(&self, finding: &Finding) -> &'static str {
        if finding.status == Status::Fail && !self.is_scored() { "warn" } else { finding.status.name() }
    }

    /// An entry of a report's `results`, about `object`.
    pub fn result(&self, finding: &Finding, object: &Value, process: &str, now: jiff::Timestamp) -> Value {
        let (verdict, properties) = (self.verdict(finding), &finding.properties);
        let worded = properties.get("message").or_else(|| properties.get(&format!("{verdict}Message")));
        let message = object.redact(&worded.map_or_else(|| finding.message(), |message| message.text().into()));
        let properties = (properties.entries().iter())
            .map(|entry| (entry.key.clone(), object.redact(entry.value.text()).into()))
            .chain([("process".into(), process.into())]);
        let annotation = |key: &str| self.annotations.field(key);
        let fields = object! {
            "source": "kyverno", "policy": &self.id, "rule": &finding.rule, "result": verdict, "scored": self.is_scored(),
            "message": message.get(..message.floor_char_boundary(MAX_MESSAGE_BYTES)),
            "category": annotation("policies.kyverno.io/category"),
            "severity": Some(annotation("policies.kyverno.io/severity")).filter(|given| SEVERITIES.contains(&given.text())),
            "properties": Value::object(properties),
            "timestamp": object! { "seconds": now.as_second(), "nanos": 0 },
        };
        fields.compact()
    }

    fn is_scored(&self) -> bool {
        self.annotations.field("policies.kyverno.io/scored").text() != "false"
    }
}
