//! Wildcards, quantities, durations and image references.
#![cfg(test)]

use std::cmp::Ordering;

use fairway_manifest::{Quantity, duration, glob, image::Image, wildcard};
use proptest::{prelude::*, test_runner::RngSeed};

fn quantity(text: &str) -> Quantity {
    Quantity::parse(text).unwrap()
}

#[test]
fn quantities_have_one_canonical_form() {
    for (text, canonical) in [
        ("1000m", "1"),
        ("1.5Gi", "1536Mi"),
        ("0.5", "500m"),
        ("1024Ki", "1Mi"),
        ("12e6", "12e6"),
        ("0.1n", "1n"),
        ("-2000", "-2k"),
    ] {
        assert_eq!(quantity(text).to_string(), canonical);
    }
    for text in ["", "Gi", "1GB", "1.2.3", "1 Gi", "1e"] {
        assert!(Quantity::parse(text).is_none(), "{text}");
    }
}

#[test]
fn huge_quantities_are_large_but_not_equal() {
    assert_eq!(quantity("1e999999").compare(quantity("8Ei")), Some(Ordering::Greater));
    assert_eq!(quantity(&"1".repeat(60)).compare(quantity(&"2".repeat(60))), None);
}

#[test]
fn durations_follow_go() {
    assert_eq!(
        ["1h30m", "-1.5s", "0", "1µs"].map(duration::parse),
        [5_400_000_000_000, -1_500_000_000, 0, 1000].map(Some)
    );
    assert_eq!(["", "5", "1d", "s", "1.2.3s", "9999999h"].map(duration::parse), [None; 6]);
    assert_eq!([3_600_000_000_000, 1_500_000, 0].map(duration::format), ["1h0m0s", "1.5ms", "0s"]);
}

#[test]
fn images_get_their_defaults() {
    let digest = format!("sha256:{}", "a".repeat(64));
    for (text, full) in [
        ("nginx", "docker.io/nginx:latest"),
        ("localhost:5000/a/b:1", "localhost:5000/a/b:1"),
        ("team/app", "docker.io/team/app:latest"),
    ] {
        assert_eq!(Image::parse(text).unwrap().to_string(), full);
    }
    assert_eq!(Image::parse(&format!("a.io/b:1@{digest}")).unwrap().to_string(), format!("a.io/b@{digest}"));
    for text in ["", "Nginx", "a//b", "a:", "a@sha256:12", "a b"] {
        assert!(Image::parse(text).is_err(), "{text}");
    }
}

fn by_backtracking(pattern: &[char], text: &[char]) -> bool {
    match pattern {
        [] => text.is_empty(),
        ['*', rest @ ..] => (0..=text.len()).any(|skip| by_backtracking(rest, &text[skip..])),
        [first, rest @ ..] => {
            text.first().is_some_and(|c| c == first || *first == '?') && by_backtracking(rest, &text[1..])
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn wildcards_agree_with_backtracking(pattern in "[aé*?]{0,7}", text in "[aé*]{0,7}") {
        let chars = |text: &str| text.chars().collect::<Vec<_>>();
        prop_assert_eq!(wildcard::matches(&pattern, &text), by_backtracking(&chars(&pattern), &chars(&text)));
        prop_assert_eq!(wildcard::matches(&pattern, &text), glob::matches(&pattern, &text, None));
    }

    #[test]
    fn durations_read_back(nanoseconds: i64, shift in 0..63) {
        prop_assert_eq!(duration::parse(&duration::format(nanoseconds >> shift)), Some(nanoseconds >> shift));
    }

    #[test]
    fn quantities_read_back(text in "-?[0-9]{1,5}(\\.[0-9]{1,4})?(n|m|k|G|Ki|Ti|e3|e-2)?") {
        prop_assert_eq!(quantity(&quantity(&text).to_string()).compare(quantity(&text)), Some(Ordering::Equal));
    }
}

#[test]
fn globs_have_classes_alternatives_and_a_separator() {
    for (pattern, text, separator, expected) in [
        ("{*.yaml,*.y{m,a}l}", "a/b.yml", None, true),
        ("*.yaml", "a/b.yaml", Some('/'), false),
        ("**.yaml", "a/b.yaml", Some('/'), true),
        ("team-[a-c]?", "team-b1", None, true),
        ("team-[!a-c]", "team-b", None, false),
        (r"a\*", "a*", None, true),
        (r"a\*", "ab", None, false),
        (&"{a,b}".repeat(100), "c", None, false),
    ] {
        assert_eq!(glob::matches(pattern, text, separator), expected, "{pattern} {text}");
    }
}
