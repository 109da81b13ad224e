//! etcd, kube-apiserver and kube-controller-manager on loopback. There is no kubelet, so Pods stay Pending.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::{Mutex, MutexGuard, PoisonError},
};

use anyhow::{Context, ensure};
use rcgen::{CertificateParams, DnType, KeyPair};
use serde_json::json;
use tempfile::TempDir;

use crate::{
    process::{Process, eventually, free_port},
    tools,
};

pub struct ControlPlane {
    /// The last started comes first, since they are stopped in this order, and before the folder is removed.
    processes: Vec<Process>,
    kubectl: PathBuf,
    folder: TempDir,
    spreads_calls: bool,
}

/// What kubectl said.
#[derive(Debug)]
pub struct Reply {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

/// Several control planes at once starve each other on a small machine, so tests take turns.
pub fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

impl ControlPlane {
    pub fn start() -> anyhow::Result<Self> {
        Self::start_with(tools::program, false)
    }

    /// One that opens a connection for each concurrent call to a webhook.
    pub fn start_spreading() -> anyhow::Result<Self> {
        Self::start_with(tools::program, true)
    }

    /// One of the oldest version that is supported.
    pub fn start_oldest() -> anyhow::Result<Self> {
        Self::start_with(|name| Ok(tools::OLDEST_SERVER.install()?.join(name)), false)
    }

    fn start_with(server: fn(&str) -> anyhow::Result<PathBuf>, spreads_calls: bool) -> anyhow::Result<Self> {
        let folder = tempfile::Builder::new()
            .prefix("fairway-")
            .permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700))
            .tempdir()?;
        let mut plane = Self { processes: Vec::new(), kubectl: tools::program("kubectl")?, folder, spreads_calls };
        let (client, peer, port) =
            (format!("http://127.0.0.1:{}", free_port()?), format!("http://127.0.0.1:{}", free_port()?), free_port()?);
        plane.write_credentials(port)?;
        let etcd = format!(
            "--data-dir=etcd --unsafe-no-fsync --logger=zap --listen-client-urls={client} --advertise-client-urls={client} \
             --listen-peer-urls={peer} --initial-advertise-peer-urls={peer} --initial-cluster=default={peer}"
        );
        plane.run(&tools::program("etcd")?, &etcd, None)?;
        let api_server = format!(
            "--etcd-servers={client} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port={port} \
             --tls-cert-file=server.crt --tls-private-key-file=server.key --client-ca-file=admin.crt --authorization-mode=RBAC \
             --service-account-issuer=https://127.0.0.1 --service-account-signing-key-file=server.key \
             --service-account-key-file=server.crt --service-cluster-ip-range=10.96.0.0/16 \
             --endpoint-reconciler-type=none --allow-privileged"
        );
        plane.run(&server("kube-apiserver")?, &api_server, Some("get --raw /readyz"))?;
        let controllers = "--kubeconfig=kubeconfig --secure-port=0 --leader-elect=false --use-service-account-credentials \
                           --service-account-private-key-file=server.key --root-ca-file=server.crt --kube-api-qps=200 --kube-api-burst=400";
        plane.run(&server("kube-controller-manager")?, controllers, Some("get serviceaccount default"))?;
        Ok(plane)
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn kubeconfig(&self) -> PathBuf {
        self.folder().join("kubeconfig")
    }

    /// Writes a kubeconfig for a ServiceAccount, and returns its path.
    pub fn kubeconfig_of(&self, namespace: &str, account: &str) -> anyhow::Result<PathBuf> {
        let token = self.must(&format!("create token {account} --namespace={namespace}"), "")?;
        let mut config: serde_json::Value = serde_json::from_slice(&fs::read(self.kubeconfig())?)?;
        *config.pointer_mut("/users/0/user").context("the kubeconfig has no user")? = json!({"token": token.trim()});
        let path = self.folder().join(format!("kubeconfig-{account}"));
        Ok(fs::write(&path, config.to_string()).map(|()| path)?)
    }

    /// Runs kubectl as an administrator. The arguments are split at spaces, and `input` is its standard input.
    pub fn kubectl(&self, arguments: &str, input: &str) -> anyhow::Result<Reply> {
        let mut command = Command::new(&self.kubectl);
        command
            .env("KUBECONFIG", self.kubeconfig())
            .env("KUBECACHEDIR", self.folder().join("cache"))
            .args(arguments.split_whitespace());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let stdin = child.stdin.take();
        let output = std::thread::scope(|scope| {
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
            child.wait_with_output()
        })?;
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ok(Reply { succeeded: output.status.success(), stdout: text(&output.stdout), stderr: text(&output.stderr) })
    }

    /// The output of a kubectl command that must succeed.
    pub fn must(&self, arguments: &str, input: &str) -> anyhow::Result<String> {
        let reply = self.kubectl(arguments, input)?;
        ensure!(reply.succeeded, "kubectl {arguments}: {}", reply.stderr);
        Ok(reply.stdout)
    }

    /// `kubectl wait` gives up at once on a CRD that has no conditions yet, so it is asked again.
    pub fn await_crds(&self) -> anyhow::Result<()> {
        ensure!(
            eventually(|| self.must("wait --for=condition=Established crd --all", "").is_ok()),
            "the CRDs were not established"
        );
        Ok(())
    }

    /// Creates a namespace, and waits until Pods can be created in it.
    pub fn create_namespace(&self, name: &str) -> anyhow::Result<()> {
        self.must(&format!("create namespace {name}"), "")?;
        self.must(&format!("wait --for=create serviceaccount/default --namespace={name}"), "").map(drop)
    }

    fn run(&mut self, program: &Path, arguments: &str, ready_when: Option<&str>) -> anyhow::Result<()> {
        let (mut command, name) = (Command::new(program), program.file_name().unwrap_or_default().display());
        command.current_dir(self.folder()).args(arguments.split_whitespace());
        // It calls a webhook behind a Service over HTTP/1.1, so that calls spread over the replicas. On loopback it would not.
        command.envs(self.spreads_calls.then_some(("DISABLE_HTTP2", "1")));
        let mut process = Process::start(&mut command, &self.folder().join(format!("{name}.log")))?;
        process.wait_until(|| ready_when.is_none_or(|check| self.must(check, "").is_ok()))?;
        self.processes.insert(0, process);
        Ok(())
    }

    /// Each side has a self-signed certificate, which the other is told to trust.
    fn write_credentials(&self, port: u16) -> anyhow::Result<()> {
        for name in ["server", "admin"] {
            let (mut parameters, key) = (CertificateParams::new(["127.0.0.1".to_owned()])?, KeyPair::generate()?);
            parameters.distinguished_name.push(DnType::CommonName, name);
            parameters
                .distinguished_name
                .push(DnType::OrganizationName, if name == "admin" { "system:masters" } else { "fairway" });
            fs::write(self.folder().join(format!("{name}.crt")), parameters.self_signed(&key)?.pem())?;
            fs::write(self.folder().join(format!("{name}.key")), key.serialize_pem())?;
        }
        let file = |name: &str| self.folder().join(name);
        let config = json!({
            "apiVersion": "v1", "kind": "Config", "current-context": "local",
            "clusters": [{"name": "local", "cluster": {"server": format!("https://127.0.0.1:{port}"), "certificate-authority": file("server.crt")}}],
            "users": [{"name": "admin", "user": {"client-certificate": file("admin.crt"), "client-key": file("admin.key")}}],
            "contexts": [{"name": "local", "context": {"cluster": "local", "user": "admin"}}],
        });
        Ok(fs::write(self.kubeconfig(), config.to_string())?)
    }
}
