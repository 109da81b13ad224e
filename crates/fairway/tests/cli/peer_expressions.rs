//! Expressions beside `kyverno jp`, and YAML beside kubectl.

use fairway_manifest::{Value, json};
use xtask::tools;

use crate::{FAIRWAY, Folder};

const DOCUMENT: &str = r#"{
    "text": "Hello world", "empty": "", "null_value": null, "dashed-key": false, "numbers": [3, 1, 2, 6], "map": {"a": 1, "b": 2},
    "nested": [[1, [2]], [3], 4], "list": [{"name": "b", "size": 3, "tags": ["x", "y"]}, {"name": "a", "size": 1}, {"name": "c", "size": 2, "tags": []}]
}"#;

#[test]
fn expressions_give_what_kyverno_gives() {
    let document =
        json::parse(DOCUMENT.as_bytes()).unwrap().with(&["certificate"], include_str!("certificate.pem").into());
    let folder = Folder::with(&[("stdin", &document.to_string())]);
    let expressions: Vec<&str> = include_str!("expressions.txt").lines().collect();
    let [theirs, ours] = [tools::program("kyverno").unwrap(), FAIRWAY.into()].map(|program| {
        let run = folder.run(
            program,
            ["jp", "query", "--compact", "--input", "stdin"].into_iter().chain(expressions.iter().copied()),
        );
        assert_eq!(run.code, 0, "{}{}", run.stdout, run.stderr);
        run.stdout
            .lines()
            .filter(|line| !line.starts_with('#'))
            .map(|line| json::parse(line.as_bytes()).unwrap())
            .collect::<Vec<Value>>()
    });
    assert_eq!([theirs.len(), ours.len()], [expressions.len(); 2]);
    let differences = expressions.iter().zip(theirs.iter().zip(&ours)).filter(|(_, (theirs, ours))| theirs != ours);
    assert_eq!(
        differences.map(|(text, (theirs, ours))| format!("{text}: {theirs} against {ours}")).collect::<Vec<_>>(),
        [""; 0]
    );
}

#[test]
fn every_function_of_kyverno_exists() {
    let listing = Folder::with(&[]).run(tools::program("kyverno").unwrap(), ["jp", "function"]).stdout;
    let names: Vec<&str> = listing.lines().filter_map(|line| line.strip_prefix("Name: ")).collect();
    assert!(names.len() > 40);
    Folder::with(&[]).check(&format!("jp function {}", names.join(" ")), 0, &["Signature: split(string, string)"]);
}

#[test]
fn yaml_means_what_it_means_to_kubectl() {
    let text = "apiVersion: a/v1\nkind: A\nmetadata: {name: a}\nspec:
  scalars: [y, No, yEs, ~, 0644, 089, 0o17, 0b11, -0x1F, +1, 1_0.5, 1e3, 1., .5e1, 1:30, 2024-01-01, 1.2.3, 0x, _1, !!str 1, !!float 2, !x 3]
  keys: {on: 1, 0644: 2, 1.5: 3}
  base: &base {a: 1, b: 2}
  merged: {a: 0, <<: *base, b: 3}
  folded: >-\n    one\n    two\n\n    three
  kept: |+\n    text\n\n  last: \"\\u00e9\\t\"\n";
    let folder = Folder::with(&[("stdin", text)]);
    let theirs =
        folder.run(tools::program("kubectl").unwrap(), "patch --local -f - --type=merge -p {} -o json".split(' '));
    let ours = folder.check("jp query @ -c", 0, &[]).stdout;
    assert_eq!(
        json::parse(ours.lines().nth(1).unwrap().as_bytes()).unwrap().to_string(),
        json::parse(theirs.stdout.as_bytes()).expect(&theirs.stderr).to_string()
    );
}
