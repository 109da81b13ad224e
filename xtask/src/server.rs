//! `fairway serve` beside a control plane.

use std::{
    io::{Read, Write},
    net::TcpStream,
    path::{Path, PathBuf},
    process::Command,
};

use crate::{
    control_plane::ControlPlane,
    process::{Process, free_port},
};

pub const NAMESPACE: &str = "kyverno";

pub struct Server {
    /// `None` while it is stopped.
    pub process: Option<Process>,
    pub kubeconfig: PathBuf,
    pub webhook_port: u16,
    /// The port in the registration. It differs from `webhook_port` behind a balancer, or to be unreachable.
    pub registered_port: u16,
    pub api_port: u16,
    /// Given besides the namespace and the addresses.
    pub flags: Vec<String>,
    binary: PathBuf,
    log: PathBuf,
    pub health_port: u16,
}

/// Installs the CRDs and the namespace.
pub fn prepare(binary: &Path, plane: &ControlPlane) -> anyhow::Result<()> {
    let crds = Command::new(binary).arg("crds").output()?;
    plane.must("apply --server-side -f -", &String::from_utf8(crds.stdout)?)?;
    plane.await_crds()?;
    plane.create_namespace(NAMESPACE)
}

impl Server {
    /// Prepares the cluster, starts the server, and waits until it is ready.
    pub fn install(binary: &Path, plane: &ControlPlane, components: &str) -> anyhow::Result<Self> {
        prepare(binary, plane)?;
        let mut server = Self::new(binary, plane, vec![format!("--components={components}")])?;
        server.start()?;
        Ok(server)
    }

    /// One that is not started yet, with ports of its own.
    pub fn new(binary: &Path, plane: &ControlPlane, flags: Vec<String>) -> anyhow::Result<Self> {
        let port = free_port()?;
        Ok(Self {
            process: None,
            kubeconfig: plane.kubeconfig(),
            webhook_port: port,
            registered_port: port,
            api_port: free_port()?,
            flags,
            binary: binary.to_owned(),
            log: plane.folder().join("fairway.log"),
            health_port: free_port()?,
        })
    }

    pub fn start(&mut self) -> anyhow::Result<()> {
        let mut process = self.spawn()?;
        process.wait_until(|| self.is_ready())?;
        self.process = Some(process);
        Ok(())
    }

    /// Starts it, and does not wait.
    pub fn spawn(&self) -> anyhow::Result<Process> {
        // A test may put a program of its own beside the log.
        let path = format!("{}:{}", self.log.with_file_name("").display(), crate::tools::search_path()?);
        let mut command = Command::new(&self.binary);
        command.env("PATH", path);
        command
            .env("KUBECONFIG", &self.kubeconfig)
            .env_remove("KUBERNETES_SERVICE_HOST")
            .env("TMPDIR", self.log.with_file_name(""))
            .arg("serve")
            .args(&self.flags)
            .args([
                format!("--namespace={NAMESPACE}"),
                format!("--api-listen=127.0.0.1:{}", self.api_port),
                format!("--health-listen=127.0.0.1:{}", self.health_port),
                format!("--webhook-listen=127.0.0.1:{}", self.webhook_port),
                format!("--webhook-url=https://127.0.0.1:{}", self.registered_port),
            ]);
        Process::start(&mut command, &self.log)
    }

    /// The first password of `admin`.
    pub fn admin_password(plane: &ControlPlane) -> anyhow::Result<String> {
        plane.must(&format!("get secret argocd-initial-admin-secret -n {NAMESPACE} -o go-template={{{{.data.password|base64decode}}}}"), "")
    }

    /// Sends an event to the push webhook, and returns the status code.
    pub fn push(&self, headers: &[&str], event: &str) -> anyhow::Result<String> {
        let mut curl = Command::new("curl");
        curl.args([
            "--silent",
            "--insecure",
            "--noproxy",
            "*",
            "--output",
            "/dev/null",
            "--write-out",
            "%{http_code}",
            "--data-binary",
            event,
        ]);
        curl.args(headers.iter().flat_map(|header| ["--header", header]));
        Ok(String::from_utf8(curl.arg(format!("https://127.0.0.1:{}/api/webhook", self.api_port)).output()?.stdout)?)
    }

    pub fn is_ready(&self) -> bool {
        self.health("/readyz").is_ok_and(|answer| answer.split(' ').nth(1) == Some("200"))
    }

    /// The whole HTTP answer of the health port.
    pub fn health(&self, path: &str) -> std::io::Result<String> {
        let (mut stream, mut answer) = (TcpStream::connect(("127.0.0.1", self.health_port))?, String::new());
        stream.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes())?;
        stream.read_to_string(&mut answer).map(|_| answer)
    }
}
