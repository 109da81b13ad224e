//! `fairway serve` behind a real kube-apiserver. Each test has a control plane of its own.
#![cfg(test)]

mod agreement;
mod availability;
mod calls;
mod chart;
mod cleanup;
mod enforcement;
mod generation;
mod lifecycle;
mod limits;
mod look_ups;
mod mutation;
mod reports;

use std::sync::MutexGuard;

use serde_json::Value;
use xtask::{control_plane::ControlPlane, release, server::Server, tools::HELM_3};

const FAIRWAY: &str = env!("CARGO_BIN_EXE_fairway");
const DRY_RUN: &str = "create --dry-run=server -f -";

/// Values that let the controllers use Secrets and Deployments, and cleanup delete ConfigMaps.
const GRANTS: &str = "
backgroundController: {rbac: {clusterRole: {extraResources: [{apiGroups: ['', apps], resources: [secrets, deployments], verbs: ['*']}]}}}
cleanupController: {rbac: {clusterRole: {extraResources: [{apiGroups: [''], resources: [configmaps], verbs: [delete]}]}}}
";

struct Stage {
    /// Admission.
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

    /// The chart, with admission running under its account.
    fn install(values: &str) -> Self {
        let turn = xtask::control_plane::take_turn();
        Self::install_on(ControlPlane::start().unwrap(), values, turn)
    }

    fn install_on(plane: ControlPlane, values: &str, turn: MutexGuard<'static, ()>) -> Self {
        release::install(&HELM_3, &plane, values).unwrap();
        let mut server = release::replica(FAIRWAY.as_ref(), &plane, "admission-controller").unwrap();
        server.start().unwrap();
        Self { server, plane, _turn: turn }
    }

    /// Starts another of the chart's components, in a process of its own.
    fn run(&self, role: &str) -> Server {
        let mut server = release::replica(FAIRWAY.as_ref(), &self.plane, role).unwrap();
        server.start().unwrap();
        server
    }

    /// Waits until a JSONPath of an object is as expected. `None` is for an object that is not there.
    #[track_caller]
    fn becomes(&self, object: &str, path: &str, expected: Option<&str>) {
        let mut found = None;
        let holds = xtask::process::eventually(|| {
            found = self.plane.must(&format!("get {object} -o jsonpath={{{path}}}"), "").ok();
            found.as_deref() == expected
        });
        assert!(holds, "{object} has {found:?} at {path}, not {expected:?}\n{}", self.log());
    }

    #[track_caller]
    fn goes(&self, object: &str) {
        self.becomes(object, ".kind", None);
    }

    /// What all components have logged.
    fn log(&self) -> String {
        std::fs::read_to_string(self.plane.folder().join("fairway.log")).unwrap()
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

    /// Runs a command of the program against this cluster, and returns its exit code and its output.
    fn fairway(&self, arguments: &str) -> (i32, String) {
        let mut command = std::process::Command::new(FAIRWAY);
        let output = command
            .current_dir(self.plane.folder())
            .env("KUBECONFIG", self.plane.kubeconfig())
            .args(arguments.split(' '))
            .output()
            .unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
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
