//! What goes through protobuf comes back as it was. The argocd CLI checks the numbers, in the `fairway` crate's tests.
#![cfg(test)]

use fairway_wire::{decode, encode, set_text};

#[test]
fn an_application_survives_the_wire() {
    let text = "
metadata: {name: a, creationTimestamp: '2030-01-02T03:04:05Z', labels: {a: ''}}
spec:
  syncPolicy: {automated: {selfHeal: false}, managedNamespaceMetadata: {}}
  source:
    helm: {valuesObject: {a: [1, {b: null}]}}
    kustomize: {replicas: [{name: a, count: 0}, {name: b, count: '2'}], patches: [{target: {kind: A, name: b}}]}
    plugin: {parameters: [{name: a, array: [b]}]}
status: {history: [{id: 0}]}";
    let application = fairway_manifest::read(text).unwrap().remove(0).value;
    assert_eq!(
        decode("Application", &encode("Application", &application).unwrap()).unwrap().to_string(),
        application.to_string()
    );
    assert!(decode("Application", b"\x0a\xff").is_err());
}

#[test]
fn text_from_a_url_takes_the_type_of_its_field() {
    let pairs = [("projects", "a"), ("projects", "b"), ("name", "1"), ("unknown", "x")];
    let query = pairs
        .into_iter()
        .fold(Default::default(), |query, (name, text)| set_text("ApplicationQuery", &query, name, text));
    assert_eq!(query.to_string(), r#"{"name":"1","projects":["a","b"]}"#);
    assert_eq!(
        set_text("ApplicationDeletion", &Default::default(), "cascade", "false").to_string(),
        r#"{"cascade":false}"#
    );
}
