//! Programs that run beside us and end with us.

use std::{
    fs::File,
    net::{Ipv4Addr, TcpListener},
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::atomic::{AtomicU16, Ordering},
    time::{Duration, Instant},
};

use anyhow::{Context, bail, ensure};

/// It is killed when this is dropped.
pub struct Process {
    child: Child,
    log: PathBuf,
}

impl Process {
    /// Starts it in a group of its own, so that Ctrl-C reaches only us and we stop it in order.
    pub fn start(command: &mut Command, log: &Path) -> anyhow::Result<Self> {
        let file = File::options().create(true).append(true).open(log)?;
        command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file).process_group(0);
        Ok(Self {
            child: command.spawn().with_context(|| format!("cannot start {}", command.get_program().display()))?,
            log: log.to_owned(),
        })
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Sends it a signal, such as TERM.
    pub fn signal(&self, name: &str) -> anyhow::Result<()> {
        ensure!(
            Command::new("sh").args(["-c", "kill -s $0 $1", name, &self.id().to_string()]).status()?.success(),
            "cannot send {name}"
        );
        Ok(())
    }

    /// Ends it as a kubelet would, and waits for that.
    pub fn terminate(mut self) -> anyhow::Result<()> {
        self.signal("TERM")?;
        ensure!(eventually(|| !matches!(self.child.try_wait(), Ok(None))), "it did not end");
        Ok(())
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap_or_default()
    }

    /// Waits until `is_ready`. If the program ends or two minutes pass first, the error holds the end of its log.
    pub fn wait_until(&mut self, mut is_ready: impl FnMut() -> bool) -> anyhow::Result<()> {
        let began = Instant::now();
        while !is_ready() {
            if self.child.try_wait()?.is_some() || began.elapsed() > Duration::from_secs(120) {
                let log = self.log();
                let lines: Vec<&str> = log.lines().collect();
                let end = lines.rchunks(15).next().unwrap_or_default().join("\n");
                bail!("{} did not become ready:\n{end}", self.log.file_stem().unwrap_or_default().display());
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        Ok(())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        drop(self.child.kill());
        drop(self.child.wait());
    }
}

/// A free port on loopback. It is below the range that the kernel gives to outgoing connections, so that none of
/// those takes it before its server starts.
pub fn free_port() -> anyhow::Result<u16> {
    static TRIED: AtomicU16 = AtomicU16::new(0);
    let start = (std::process::id() % 200) as u16 * 100;
    let mut candidates =
        std::iter::repeat_with(|| 10_000 + (start + TRIED.fetch_add(1, Ordering::Relaxed) % 20_000) % 20_000)
            .take(1000);
    candidates.find(|port| TcpListener::bind((Ipv4Addr::LOCALHOST, *port)).is_ok()).context("there is no free port")
}

/// Whether something comes to hold within a minute.
#[must_use]
pub fn eventually(mut holds: impl FnMut() -> bool) -> bool {
    let began = Instant::now();
    while !holds() {
        if began.elapsed() > Duration::from_secs(60) {
            return false;
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    true
}
