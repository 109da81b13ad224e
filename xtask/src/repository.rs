//! A Git repository, served on loopback.

use std::{
    fs,
    net::TcpStream,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::ensure;

use crate::process::{Process, free_port};

pub struct Repository {
    folder: PathBuf,
    url: String,
    daemon: Process,
}

impl Repository {
    /// Makes an empty repository under `base`.
    pub fn serve(base: &Path) -> anyhow::Result<Self> {
        let (folder, port) = (base.join("apps.git"), free_port()?);
        fs::create_dir_all(&folder)?;
        // `git daemon` would start this as a child of its own, which would outlive it.
        let helpers = String::from_utf8(Command::new("git").arg("--exec-path").output()?.stdout)?;
        let mut command = Command::new(Path::new(helpers.trim()).join("git-daemon"));
        command.args([
            "--export-all",
            "--verbose",
            "--listen=127.0.0.1",
            &format!("--port={port}"),
            &format!("--base-path={}", base.display()),
        ]);
        let mut daemon = Process::start(&mut command, &base.join("git.log"))?;
        daemon.wait_until(|| TcpStream::connect(("127.0.0.1", port)).is_ok())?;
        let repository = Self { folder, url: format!("git://127.0.0.1:{port}/apps.git"), daemon };
        repository.git(&["init", "--quiet", "--initial-branch=main"]).map(|_| repository)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// How often it has been asked for its refs or its objects.
    pub fn requests(&self) -> usize {
        self.daemon.log().matches("Request upload-pack").count()
    }

    /// Writes the files, or removes those without content, and returns the commit.
    pub fn commit(&self, files: &[(&str, Option<&str>)]) -> anyhow::Result<String> {
        for (name, content) in files {
            let path = self.folder.join(name);
            path.parent().map(fs::create_dir_all).transpose()?;
            content.map_or_else(|| fs::remove_file(&path), |content| fs::write(&path, content))?;
        }
        self.git(&["add", "--all"])?;
        self.git(&["commit", "--quiet", "--allow-empty", "--message=Change the manifests"])?;
        self.git(&["rev-parse", "HEAD"])
    }

    pub fn git(&self, arguments: &[&str]) -> anyhow::Result<String> {
        let mut command = Command::new("git");
        command.current_dir(&self.folder).env("GIT_CONFIG_GLOBAL", "/dev/null").args([
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.com",
        ]);
        let output = command.args(arguments).output()?;
        ensure!(output.status.success(), "git {}: {}", arguments.join(" "), String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?.trim().to_owned())
    }
}
