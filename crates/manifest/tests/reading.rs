//! Files read as kubectl reads them, with their lines.
#![cfg(test)]

use fairway_manifest::{Document, Path, Value, decode, json, read, yaml};
use proptest::{prelude::*, test_runner::RngSeed};

fn check(text: &str, expected: &str) {
    let values =
        Value::array(read(text).unwrap().into_iter().flat_map(Document::flatten).map(|document| document.value));
    assert_eq!(values, json::parse(expected.as_bytes()).unwrap(), "{text}");
}

fn refused(text: &str, line: u32, cause: &str) {
    let error = read(text).unwrap_err();
    assert!(error.line == line && error.message.contains(cause), "{error}");
}

#[test]
fn scalars_follow_yaml_1_1() {
    check(
        "[yes, Off, yEs, ~, 0644, 089, 1.0, 0x1f, 1_000, 1e3, .5, 1.2.3, 500m, '12', !!str 12, 2024-01-01, -inf]",
        r#"[[true, false, "yEs", null, 420, 89, 1, 31, 1000, 1000, 0.5, "1.2.3", "500m", "12", "12", "2024-01-01", "-inf"]]"#,
    );
    check("on: a\n0644: b\nk: 1\nk: 2", r#"[{"true": "a", "420": "b", "k": 2}]"#);
}

#[test]
fn merges_override_what_comes_before_them() {
    check(
        "a: &a {x: 1, z: 1}\nb: &b {x: 2, w: 2}\nc: {w: 0, <<: [*a, *b], z: 3}",
        r#"[{"a": {"x": 1, "z": 1}, "b": {"x": 2, "w": 2}, "c": {"x": 1, "z": 3, "w": 2}}]"#,
    );
}

#[test]
fn streams_and_lists_give_their_objects() {
    check("# note\n---\na: 1\n...\n--- # note\r\n\r\n---\r\na: 2\r\n", r#"[{"a": 1}, {"a": 2}]"#);
    check("%YAML 1.1\n---\na: 1\n---\n\u{feff}a: 2", r#"[{"a": 1}, {"a": 2}]"#);
    check("{\n\t\"a\": \"\\ud83d\\ude00\\/\"\n}{\"a\": 2}\n---\n{a: 3}", r#"[{"a": "😀/"}, {"a": 2}, {"a": 3}]"#);
    check("kind: PodList\napiVersion: v1\nitems: [{a: 1}]", r#"[{"a": 1, "kind": "Pod", "apiVersion": "v1"}]"#);
    check("kind: AllowList\nspec: 1", r#"[{"kind": "AllowList", "spec": 1}]"#);
}

#[test]
fn every_encoding_that_kubectl_takes_is_read() {
    let utf16: Vec<u8> = "\u{feff}a: é".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(decode(&utf16).unwrap(), "a: é");
    assert_eq!(decode("\u{feff}a: é".as_bytes()).unwrap(), "a: é");
    assert_eq!(
        decode(b"a: 1\nb: caf\xe9").unwrap_err().to_string(),
        "line 2: this is not UTF-8 text: save the file as UTF-8"
    );
}

#[test]
fn a_path_leads_to_its_line_or_to_the_nearest_parent() {
    let path = Path::default().key("spec").key("list").index(1);
    for text in [
        "a: 0\n---\nspec:\n  list:\n  - x: 1\n  - x: 2\n    z: 3\n",
        "a: 0\n---\n{\"spec\":\n{\"list\": [\n{\"x\": 1},\n{\"x\": 2,\n\"z\": 3}]}}",
    ] {
        let document = read(text).unwrap().remove(1);
        assert_eq!(document.line, 3);
        assert_eq!(
            [path.key("z").line_in(&document.value), path.key("missing").line_in(&document.value)],
            [Some(7), Some(6)]
        );
    }
}

#[test]
fn errors_name_the_line_and_the_cause() {
    refused("a: 1\n---\nb:\n\u{a0}\u{a0}c: 1", 4, "non-breaking");
    refused("a: 1\nb: {{ request.name }}", 2, "quote a value");
    refused("a:\u{a0}1\nb: 2", 1, "colon is followed by a non-breaking");
    refused("a: .inf", 1, "no form in JSON");
    refused("{\"a\": 1,\n\"b\": [}", 2, "expected value");
}

#[test]
fn depth_and_alias_expansion_are_limited() {
    refused(&("[".repeat(200) + &"]".repeat(200)), 1, "120 levels");
    assert!(json::parse("[".repeat(100_000).as_bytes()).unwrap_err().to_string().contains("120 levels"));
    let bomb: String = (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    assert!(read(&format!("a0: &a0 x\n{bomb}")).unwrap_err().message.contains("aliases"));
    let chain: String = (1..200).map(|n| format!("a{n}: &a{n} [*a{}]\n", n - 1)).collect();
    assert!(read(&format!("a0: &a0 x\n{chain}")).unwrap_err().message.contains("120 levels"));
}

fn values() -> impl Strategy<Value = Value> {
    let text = "(yes|n|on|~|null|0644|1e3|0x1|1_0|<<|---|[ -~\né]{0,12})";
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        (-4000..4000).prop_map(|eighths| Value::from(f64::from(eighths) / 8.0)),
        text.prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 40, 5, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
            prop::collection::vec((text, inner), 0..5).prop_map(Value::object),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn what_is_written_reads_back(value in values()) {
        let value = Value::object([("root", value)]);
        for text in [yaml::to_string(&value).unwrap(), format!("{value:#}")] {
            prop_assert_eq!(&read(&text).unwrap()[0].value, &value, "{}", text);
        }
    }

    #[test]
    fn any_text_gives_documents_or_a_line_inside_it(text in "([-:?&*!|>'\"%#,\\[\\]{} \t\n]|a|<<|---|é){0,40}") {
        if let Err(error) = read(&text) {
            prop_assert!((1..=text.lines().count() as u32 + 2).contains(&error.line));
        }
    }
}
