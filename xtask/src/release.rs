//! The chart, installed where there is no kubelet. Its Pods are played by processes with their flags and their accounts.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, ensure};

use crate::{
    control_plane::ControlPlane,
    server::{NAMESPACE, Server},
    tools::Package,
};

/// The flags whose values only make sense in a Pod.
const POD_FLAGS: [&str; 5] =
    ["--namespace=", "--health-listen=", "--webhook-listen=", "--api-listen=", "--reports-port="];

pub fn chart() -> PathBuf {
    crate::root().join("charts/fairway")
}

/// Runs Helm in our namespace, and returns its output. It keeps its files in `folder`, and finds a `kubeconfig` there.
pub fn helm(version: &Package, folder: &Path, arguments: &[&str]) -> anyhow::Result<String> {
    let mut command = Command::new(version.install()?.join("helm"));
    command.env_clear().env("HOME", folder).env("KUBECONFIG", folder.join("kubeconfig")).current_dir(folder);
    let output = command.args(["--namespace", NAMESPACE]).args(arguments).output()?;
    ensure!(output.status.success(), "helm {}: {}", arguments.join(" "), String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

/// Installs or upgrades the release `fairway`.
pub fn install(version: &Package, plane: &ControlPlane, values: &str) -> anyhow::Result<()> {
    fs::write(plane.folder().join("values.yaml"), values)?;
    let chart = chart().display().to_string();
    helm(
        version,
        plane.folder(),
        &["upgrade", "--install", "--create-namespace", "--values=values.yaml", "fairway", &chart],
    )?;
    plane.await_crds()
}

/// What stands in for a Pod of the Deployment `fairway-{role}`. It is not started yet.
pub fn replica(binary: &Path, plane: &ControlPlane, role: &str) -> anyhow::Result<Server> {
    let field = |path: &str| {
        plane.must(
            &format!("get deployment fairway-{role} -n {NAMESPACE} -o jsonpath={{.spec.template.spec.{path}}}"),
            "",
        )
    };
    let arguments: Vec<String> = serde_json::from_str(&field("containers[0].args")?).context("the Pod has no flags")?;
    let flags = arguments.into_iter().skip(1).filter(|flag| !POD_FLAGS.iter().any(|name| flag.starts_with(name)));
    let mut server = Server::new(binary, plane, flags.collect())?;
    server.kubeconfig = plane.kubeconfig_of(NAMESPACE, &field("serviceAccountName")?)?;
    Ok(server)
}
