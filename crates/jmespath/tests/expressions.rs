//! Errors, limits, and what depends on the host. Results are compared with Kyverno's in the `fairway` crate's tests.
#![cfg(test)]

use std::net::IpAddr;

use fairway_jmespath::{Budget, Error, Expression, Host};
use fairway_manifest::{Value, json};
use proptest::{prelude::*, test_runner::RngSeed};

struct Fixed(Budget);

impl Host for Fixed {
    fn budget(&self) -> &Budget {
        &self.0
    }

    fn now(&self) -> jiff::Timestamp {
        "2030-01-02T03:04:05Z".parse().unwrap()
    }

    fn resolve(&self, name: &str) -> Result<Vec<IpAddr>, Error> {
        Ok(vec![if name == "inside.test" { [10, 0, 0, 1] } else { [192, 0, 2, 1] }.into()])
    }

    fn variable(&self, name: &str) -> Result<Option<Value>, Error> {
        if name == "broken" { Err(Error::Host("down".to_owned())) } else { Ok(None) }
    }
}

fn search(text: &str) -> Result<Value, Error> {
    let document = json::parse(br#"{"a": {"b": [1, 2, {"c": "x"}]}, "s": "text"}"#).unwrap();
    Expression::parse(text).unwrap().search(&document, &Fixed(Budget::new(100_000)))
}

#[test]
fn a_missing_key_is_an_error_until_something_absorbs_it() {
    assert_eq!(search("a.z.y"), Err(Error::UnknownKey("z".into())));
    assert_eq!(search("a.z.y || 'other'"), Ok("other".into()));
    assert_eq!(search("s.z"), Ok(Value::Null));
}

#[test]
fn nothing_absorbs_a_failed_look_up() {
    for text in ["broken || 'x'", "broken[]", "broken[?a]", "broken.*", "not_null(broken, 'x')", "[broken]", "!broken"]
    {
        let result = Expression::parse(text).unwrap().evaluate(&Fixed(Budget::new(100)));
        assert_eq!(result, Err(Error::Host("down".to_owned())), "{text}");
    }
}

#[test]
fn time_and_names_come_from_the_host() {
    assert_eq!(search("time_now_utc()"), Ok("2030-01-02T03:04:05Z".into()));
    assert_eq!(search("time_since('', '2030-01-01T03:04:05Z', '')"), Ok("24h0m0s".into()));
    for (url, is_external) in
        [("https://inside.test/a", false), ("https://outside.test", true), ("http://[::1]:80", false)]
    {
        assert_eq!(search(&format!("is_external_url('{url}')")), Ok(is_external.into()));
    }
}

#[test]
fn random_text_fits_its_pattern_and_varies() {
    let pattern = "[0-9a-f]{16}-(x|yz)+[^a]";
    assert_eq!(search(&format!("regex_match('^{pattern}$', random('{pattern}'))")), Ok(true.into()));
    assert_ne!(search("random('[a-z]{20}')"), search("random('[a-z]{20}')"));
}

#[test]
fn mistakes_are_named_when_parsing() {
    for (text, message) in [
        ("a ||", "ends too early"),
        ("lenght(a)", "did you mean `length`"),
        ("split(a)", "split(string, string) cannot take 1"),
        ("a > 5", "needs backticks"),
        ("labels.app-name", "needs double quotes"),
        ("regex_match('(', a)", "unclosed group"),
        (&"(".repeat(5000), "200 levels"),
        (&"a|".repeat(5000), "200 levels"),
    ] {
        let error = Expression::parse(text).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn growth_ends_at_the_budget() {
    for step in [
        "[@, @]",
        "join('', [to_string(@), to_string(@)])",
        "replace_all(to_string(@), '', to_string(@))",
        "regex_replace_all('', to_string(@), to_string(@))",
    ] {
        assert_eq!(search(&format!("s{}", format!(" | {step}").repeat(60))), Err(Error::Exhausted), "{step}");
    }
    assert_eq!(search(&format!("s{}", " | [@]".repeat(150))), Err(Error::Exhausted));
    assert_eq!(search("random('((a{999}){999}){999}')"), Err(Error::Exhausted));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_syntax_error_points_inside_the_text(text in "(a|b|s|é|-?[0-9]|[.*@&|!,:(){}\\[\\]?'\"`\\\\ ]|==|length\\(){0,12}") {
        match Expression::parse(&text) {
            Ok(_) => prop_assert_eq!(search(&text), search(&format!("({text})"))),
            Err(error) => prop_assert!(error.position <= text.chars().count()),
        }
    }

    #[test]
    fn a_function_gives_a_value_or_names_itself(
        index: prop::sample::Index,
        arguments in prop::collection::vec("(a|a.b|s|&c|`-?[0-9]{1,20}`|`null`|'(é|[-+.:0-9xZTmh<>=|{\\[ ]|\\\\Q|2006|Jan|1e99){0,8}')", 4),
    ) {
        let function = *index.get(&fairway_jmespath::functions().collect::<Vec<_>>());
        let mut calls = (0..=4).map(|count| format!("{}({})", function.name, arguments[..count].join(", ")));
        if let Some(Err(error)) = calls.rfind(|call| Expression::parse(call).is_ok()).map(|call| search(&call)) {
            prop_assert!(error == Error::Exhausted || error.to_string().contains(function.name) || error.to_string().contains('&'), "{}", error);
        }
    }
}
