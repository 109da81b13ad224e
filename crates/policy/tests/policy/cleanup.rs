use fairway_manifest::Value;
use fairway_policy::{Request, Schedule, Severity, Status, expiry};
use jiff::Timestamp;

use crate::{Stub, compile, sound, yaml};

/// A Wednesday.
fn start() -> Timestamp {
    "2030-01-02T10:20:30Z".parse().unwrap()
}

fn cleanup(spec: &str) -> Value {
    let base = "{apiVersion: kyverno.io/v2, kind: ClusterCleanupPolicy, metadata: {name: c},
                 spec: {schedule: '@daily', match: {any: [{resources: {kinds: [Pod]}}]}}}";
    yaml(base).merged(&yaml(&format!("spec: {{{spec}}}")))
}

fn selects(policy: &Value) -> bool {
    let pod = yaml("{apiVersion: v1, kind: Pod, metadata: {namespace: shop, name: web}, status: {phase: Failed}}");
    Stub::failing().evaluate(&sound(policy), &Request::for_scan(&pod)).iter().any(|found| found.status == Status::Pass)
}

#[test]
fn a_cleanup_policy_selects_what_matches_and_meets_its_conditions() {
    let condition =
        |key: &str| format!("conditions: {{all: [{{key: '{{{{ {key} }}}}', operator: Equals, value: Failed}}]}}");
    for (spec, expected) in [
        ("", true),
        ("match: {any: [{resources: {kinds: [Secret]}}]}", false),
        ("exclude: {any: [{resources: {namespaces: [shop]}}]}", false),
        (&condition("target.status.phase"), true),
        (&condition("target.metadata.name"), false),
        (&format!("context: [{{name: v, variable: {{jmesPath: target.status.phase}}}}], {}", condition("v")), true),
        // What cannot be decided stays.
        (&condition("target.gone"), false),
        (&format!("context: [{{name: v, apiCall: {{urlPath: /a}}}}], {}", condition("v")), false),
        ("exclude: {any: [{resources: {namespaceSelector: {matchLabels: {keep: all}}}}]}", false),
    ] {
        assert_eq!(selects(&cleanup(spec)), expected, "{spec}");
    }
}

#[test]
fn a_namespaced_cleanup_policy_selects_only_in_its_own_namespace() {
    for (namespace, expected) in [("shop", true), ("bank", false)] {
        let head = yaml(&format!("{{kind: CleanupPolicy, metadata: {{namespace: {namespace}}}}}"));
        assert_eq!(selects(&cleanup("").merged(&head)), expected);
    }
}

#[test]
fn a_cleanup_policy_with_a_mistake_is_refused_and_selects_nothing() {
    for (spec, expected) in [
        ("schedule: null", "`schedule` is missing"),
        ("schedule: often", "not in proper cron format"),
        ("match: null", "matches nothing"),
        ("exclude: {any: [{clusterRoles: [admin]}]}", "a cleanup has no requester"),
        ("exclude: {any: [{resources: {name5: [web]}}]}", "unknown field `name5`"),
        ("deletionPropagationPolicy: Soon", "`Soon` is not one of"),
    ] {
        let compiled = compile(&cleanup(spec));
        assert!(
            compiled.problems(Severity::Error).any(|one| one.to_string().contains(expected)),
            "{:?}",
            compiled.problems
        );
        let findings =
            Stub::failing().findings(&cleanup(spec), &Request::for_scan(&yaml("{apiVersion: v1, kind: Pod}")));
        assert!(findings.iter().all(|found| found.status == Status::Error), "{spec}");
    }
}

#[test]
fn a_schedule_gives_the_next_time() {
    for (text, expected) in [
        ("* * * * *", "2030-01-02T10:21:00Z"),
        ("*/15 * * * *", "2030-01-02T10:30:00Z"),
        ("5/20 9-17 * * ?", "2030-01-02T10:25:00Z"),
        ("0 0 * * SUN", "2030-01-06T00:00:00Z"),
        ("0 0 20 * 5", "2030-01-04T00:00:00Z"),
        ("0 0 29 feb *", "2032-02-29T00:00:00Z"),
        ("@hourly", "2030-01-02T11:00:00Z"),
        ("@midnight", "2030-01-03T00:00:00Z"),
        ("@every 1h30m", "2030-01-02T11:50:30Z"),
    ] {
        let schedule = Schedule::parse(text).unwrap();
        let next = schedule.next(start()).unwrap();
        assert_eq!(next.to_string(), expected, "{text}");
        assert!(schedule.next(next).unwrap() > next, "{text}");
    }
    assert_eq!(Schedule::parse("0 0 30 2 *").ok().and_then(|never| never.next(start())), None);
    for text in ["", "* * * *", "* * * * * *", "60 * * * *", "*/0 * * * *", "@often", "@every 1ms", "@every -1h"] {
        assert!(Schedule::parse(text).is_err(), "{text}");
    }
}

#[test]
fn a_time_to_live_is_a_duration_a_time_or_a_date() {
    for (label, expected) in [
        ("10s", Some("2030-01-02T10:20:40Z")),
        ("2m", Some("2030-01-02T10:22:30Z")),
        ("1h30m", Some("2030-01-02T11:50:30Z")),
        ("1.5h", Some("2030-01-02T11:50:30Z")),
        ("2d", Some("2030-01-04T10:20:30Z")),
        ("1w", Some("2030-01-09T10:20:30Z")),
        ("2031-05-06T070809Z", Some("2031-05-06T07:08:09Z")),
        ("2020-05-06", Some("2020-05-06T00:00:00Z")),
        ("", None),
        ("10", None),
        ("10ay", None),
        ("PT1H", None),
        ("2031-13-01", None),
        ("99999999999999999999h", None),
    ] {
        assert_eq!(expiry(label, start()).map(|time| time.to_string()).as_deref(), expected, "{label}");
    }
}
