//! `fairway serve` behind a real kube-apiserver. Each test has a control plane of its own.
#![cfg(test)]

mod enforcement;
mod lifecycle;
mod look_ups;

use std::sync::MutexGuard;

use serde_json::Value;
use xtask::{control_plane::ControlPlane, server::Server};

const FAIRWAY: &str = env!("CARGO_BIN_EXE_fairway");
const DRY_RUN: &str = "create --dry-run=server -f -";

struct Stage {
    server: Server,
    plane: ControlPlane,
    _turn: MutexGuard<'static, ()>,
}

impl Stage {
    fn start() -> Self {
        let turn = xtask::control_plane::take_turn();
        let plane = ControlPlane::start().unwrap();
        Self { server: Server::install(FAIRWAY.as_ref(), &plane, "admission").unwrap(), plane, _turn: turn }
    }

    #[track_caller]
    fn must(&self, arguments: &str, input: &str) -> String {
        self.plane.must(arguments, input).unwrap()
    }

    /// Applies policies, and waits until they are ready.
    #[track_caller]
    fn enforce(&self, policies: &str) {
        self.must("apply -f -", policies);
        self.must("wait --for=condition=Ready -f -", policies);
    }

    #[track_caller]
    fn denied(&self, arguments: &str, input: &str, expected: &str) {
        let reply = self.plane.kubectl(arguments, input).unwrap();
        assert!(!reply.succeeded && reply.stderr.contains(expected), "{reply:?}");
    }

    fn admits(&self, arguments: &str, input: &str) -> bool {
        self.plane.kubectl(arguments, input).unwrap().succeeded
    }

    fn get(&self, what: &str) -> Value {
        serde_json::from_str(&self.must(&format!("get -o json {what}"), "")).unwrap()
    }

    fn ready_condition(&self, policy: &str) -> Value {
        self.get(&format!("cpol {policy}"))["status"]["conditions"][0].clone()
    }

    fn webhooks(&self) -> Value {
        self.get("validatingwebhookconfiguration kyverno-resource-validating-webhook-cfg")["webhooks"].clone()
    }
}

#[track_caller]
fn eventually(holds: impl FnMut() -> bool) {
    assert!(xtask::process::eventually(holds), "it never came to hold");
}

/// An enforced policy with one rule. `resources`, `rule` and `spec` are the insides of flow maps.
fn policy(name: &str, resources: &str, rule: &str, spec: &str) -> String {
    format!(
        "---\napiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata: {{name: {name}}}\nspec: {{background: false, validationFailureAction: Enforce,
            rules: [{{name: r, match: {{resources: {{{resources}}}}}, {rule}}}], {spec}}}\n"
    )
}

fn deny_all(name: &str, resources: &str) -> String {
    policy(name, resources, "validate: {message: refused, deny: {}}", "")
}

fn config_map(namespace: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: sample, namespace: {namespace}}}")
}
