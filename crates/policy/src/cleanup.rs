//! What is deleted on a schedule, and when an object's time to live ends.

use croner::Cron;
use fairway_manifest::{Gvk, Value, duration};
use jiff::{SignedDuration, Timestamp, civil, tz::TimeZone};

pub const TTL_LABEL: &str = "cleanup.kyverno.io/ttl";

#[derive(Clone, Debug)]
pub enum Schedule {
    /// In UTC.
    Cron(Box<Cron>),
    Every(SignedDuration),
}

pub fn is_cleanup_policy(object: &Value) -> bool {
    let gvk = Gvk::of(object);
    gvk.group == "kyverno.io" && matches!(gvk.kind.as_str(), "ClusterCleanupPolicy" | "CleanupPolicy")
}

impl Schedule {
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let parsed = match text.strip_prefix("@every ") {
            Some(span) => (duration::parse(span.trim()).filter(|span| *span >= duration::SECOND))
                .map(|span| Self::Every(SignedDuration::from_nanos(span)))
                .ok_or_else(|| "`@every` takes a duration of a second or more".to_owned()),
            None if !text.starts_with('@') && text.split_whitespace().count() != 5 => {
                Err("expected five fields, in UTC".to_owned())
            }
            None => {
                let parser = croner::parser::CronParser::builder().sloppy_ranges(true).build();
                parser
                    .parse(&text.replace("@midnight", "@daily"))
                    .map(|cron| Self::Cron(cron.into()))
                    .map_err(|error| error.to_string())
            }
        };
        parsed.map_err(|cause| format!("`{text}` is not in proper cron format: {cause}"))
    }

    /// The first time after `last`.
    pub fn next(&self, last: Timestamp) -> Option<Timestamp> {
        match self {
            Self::Cron(cron) => cron
                .find_next_occurrence(&TimeZone::UTC.to_datetime(last), false)
                .ok()
                .and_then(|time| TimeZone::UTC.to_timestamp(time).ok()),
            Self::Every(span) => last.checked_add(*span).ok(),
        }
    }
}

/// When the value of [`TTL_LABEL`] ends, for an object that was made at `created`.
pub fn expiry(label: &str, created: Timestamp) -> Option<Timestamp> {
    let moment = civil::DateTime::strptime("%Y-%m-%dT%H%M%SZ", label)
        .or_else(|_| civil::Date::strptime("%Y-%m-%d", label).map(Into::into));
    if let Ok(moment) = moment {
        return TimeZone::UTC.to_timestamp(moment).ok();
    }
    let span: jiff::Span = label.parse().ok().filter(|_| label.starts_with(|c: char| c.is_ascii_digit()))?;
    created.checked_add(span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok()?).ok()
}
