//! The controller and the API, with a real kube-apiserver, git and the stock argocd CLI.
#![cfg(test)]

mod access;
mod commands;
mod credentials;
mod guarding;
mod sources;
mod stages;
mod syncing;
mod tenancy;
mod transports;

use std::{process::Command, sync::MutexGuard};

use serde_json::Value;
use xtask::{
    control_plane::{self, ControlPlane},
    process::eventually,
    repository::Repository,
    server::Server,
    tools,
};

struct Stage {
    server: Server,
    git: Repository,
    plane: ControlPlane,
    _turn: MutexGuard<'static, ()>,
}

impl Stage {
    fn start() -> Self {
        let (turn, plane) = (control_plane::take_turn(), ControlPlane::start().unwrap());
        let server = Server::install(env!("CARGO_BIN_EXE_fairway").as_ref(), &plane, "gitops,api").unwrap();
        Self { server, git: Repository::serve(&plane.folder().join("git")).unwrap(), plane, _turn: turn }
    }

    #[track_caller]
    fn must(&self, arguments: &str, input: &str) -> String {
        self.plane.must(arguments, input).unwrap()
    }

    fn exists(&self, what: &str) -> bool {
        self.plane.must(&format!("get {what}"), "").is_ok()
    }

    fn commit(&self, files: &[(&str, Option<&str>)]) -> String {
        let commit = self.git.commit(files).unwrap();
        self.must("annotate applications --all --all-namespaces --overwrite argocd.argoproj.io/refresh=normal", "");
        commit
    }

    /// An Application for the folder of its name. `spec` is merged over the defaults.
    fn application(&self, namespace: &str, name: &str, spec: &str) -> String {
        let read = |text: &str| fairway_manifest::read(text).unwrap().remove(0).value;
        let defaults = format!(
            "{{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {{name: {name}, namespace: {namespace}, finalizers: [resources-finalizer.argocd.argoproj.io]}},
              spec: {{project: default, source: {{repoURL: '{}', path: {name}}}, destination: {{name: in-cluster, namespace: default}},
                      syncPolicy: {{automated: {{prune: true, selfHeal: true}}}}}}}}",
            self.git.url()
        );
        read(&defaults).merged(&read(&format!("spec: {{{spec}}}"))).to_string()
    }

    fn add(&self, namespace: &str, name: &str, spec: &str) {
        self.must("apply -f -", &self.application(namespace, name, spec));
    }

    fn configure(&self, name: &str, data: &str) {
        self.must(
            "apply -f -",
            &format!(
                "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}, namespace: kyverno}}\ndata: {{{data}}}"
            ),
        );
    }

    fn status(&self, namespace: &str, name: &str) -> Value {
        serde_json::from_str::<Value>(&self.must(&format!("get application {name} -n {namespace} -o json"), ""))
            .unwrap()["status"]
            .clone()
    }

    #[track_caller]
    fn status_says(&self, namespace: &str, name: &str, text: &str) {
        assert!(
            eventually(|| self.status(namespace, name).to_string().contains(text)),
            "{:#}",
            self.status(namespace, name)
        );
    }

    #[track_caller]
    fn synced(&self, namespace: &str, name: &str, commit: &str) {
        self.status_says(namespace, name, &format!(r#""revision":"{commit}","status":"Synced""#));
    }

    /// Runs the CLI with the configuration of `user`, and returns its exit code and all that it printed.
    fn argocd(&self, user: &str, arguments: &str) -> (i32, String) {
        let mut command = Command::new(tools::program("argocd").unwrap());
        command
            .env("KUBECONFIG", self.plane.kubeconfig())
            .arg("--config")
            .arg(self.plane.folder().join(format!("{user}.yaml")));
        let output = command.args(arguments.split(' ')).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }

    #[track_caller]
    fn says(&self, user: &str, arguments: &str, succeeds: bool, expected: &str) -> String {
        let (code, output) = self.argocd(user, arguments);
        assert!((code == 0) == succeeds && output.contains(expected), "exit {code}\n{output}");
        output
    }

    fn login_line(&self, user: &str, password: &str) -> String {
        format!("login 127.0.0.1:{} --insecure --username {user} --password {password}", self.server.api_port)
    }

    /// Returns the password.
    fn log_in_as_admin(&self) -> String {
        let password = Server::admin_password(&self.plane).unwrap();
        self.says("admin", &self.login_line("admin", &password), true, "logged in successfully");
        password
    }
}

fn config_map(name: &str, value: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\ndata: {{key: {value}}}\n")
}
