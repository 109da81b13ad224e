//! Argo CD's four processes, beside a control plane.

use std::{net::TcpStream, process::Command};

use serde_json::json;
use xtask::{
    control_plane::ControlPlane,
    process::{Process, free_port},
    server::NAMESPACE,
    tools,
};

pub(super) fn start(plane: &ControlPlane) -> anyhow::Result<Vec<Process>> {
    configure(plane)?;
    let (redis, repo, api) = (free_port()?, free_port()?, free_port()?);
    let mut cache = Command::new(tools::program("redis-server")?);
    cache.env("LD_LIBRARY_PATH", tools::program("libssl.so.3")?.with_file_name("")).current_dir(plane.folder());
    cache.args(["--bind", "127.0.0.1", "--save", "", "--port", &redis.to_string()]);
    let mut processes = vec![Process::start(&mut cache, &plane.folder().join("redis.log"))?];
    let client = format!("--namespace={NAMESPACE} --repo-server=127.0.0.1:{repo}");
    for (name, flags, port) in [
        ("argocd-repo-server", format!("--port={repo}"), Some(repo)),
        ("argocd-server", format!("--port={api} {client}"), Some(api)),
        ("argocd-application-controller", client.clone(), None),
    ] {
        let mut command = Command::new(tools::program("argocd")?);
        command.args(flags.split(' ')).args(["--loglevel=warn", &format!("--redis=127.0.0.1:{redis}")]);
        command.env("ARGOCD_BINARY_NAME", name).env("KUBECONFIG", plane.kubeconfig()).env("TMPDIR", plane.folder());
        command.env("ARGOCD_ASK_PASS_SOCK", plane.folder().join("askpass"));
        command.envs([
            ("ARGOCD_FAKE_IN_CLUSTER", "true"),
            ("ARGOCD_GPG_ENABLED", "false"),
            ("GRPC_ENABLE_TXT_SERVICE_CONFIG", "false"),
        ]);
        let mut process = Process::start(&mut command, &plane.folder().join(format!("{name}.log")))?;
        process.wait_until(|| port.is_none_or(|port| TcpStream::connect(("127.0.0.1", port)).is_ok()))?;
        processes.push(process);
    }
    Ok(processes)
}

/// The settings of a stock installation that spare it work, and a CRD that its API server waits for.
fn configure(plane: &ControlPlane) -> anyhow::Result<()> {
    let object = |kind: &str, name: &str, data: serde_json::Value| {
        let metadata = json!({"name": name, "namespace": NAMESPACE, "labels": {"app.kubernetes.io/part-of": "argocd"}});
        json!({"apiVersion": "v1", "kind": kind, "metadata": metadata, "data": data})
    };
    let settings = json!({
        "resource.customizations.ignoreResourceUpdates.all": "jsonPointers: [/status]",
        "resource.exclusions": "[{apiGroups: ['*'], kinds: [Endpoints, EndpointSlice, Lease, CertificateSigningRequest]}]",
    });
    let version =
        json!({"name": "v1alpha1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object"}}});
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "applicationsets.argoproj.io"},
        "spec": {"group": "argoproj.io", "scope": "Namespaced", "names": {"kind": "ApplicationSet", "plural": "applicationsets"}, "versions": [version]},
    });
    let empty = ["rbac", "ssh-known-hosts", "tls-certs", "gpg-keys"]
        .map(|name| object("ConfigMap", &format!("argocd-{name}-cm"), json!({})));
    let all = [crd, object("Secret", "argocd-secret", json!({})), object("ConfigMap", "argocd-cm", settings)]
        .into_iter()
        .chain(empty);
    plane.must("create -f -", &all.map(|object| object.to_string()).collect::<String>())?;
    plane.await_crds()
}
