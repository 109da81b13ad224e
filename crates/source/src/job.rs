//! A folder of its own for a run of Helm or Kustomize, which is all of our files that the program can reach.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use landlock::{ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, path_beneath_rules};
use rustix::process::{Pid, Resource, Rlimit, prlimit};
use tempfile::TempDir;
use tokio::{process::Command, runtime::Handle, sync::Semaphore};

use crate::{Error, process};

const MAX_MEMORY_BYTES: u64 = 2 << 30;
/// What programs need to start, to resolve names and to verify certificates.
const SYSTEM: [&str; 13] = [
    "/usr",
    "/bin",
    "/lib",
    "/lib64",
    "/etc/ssl",
    "/etc/pki",
    "/etc/hosts",
    "/etc/resolv.conf",
    "/etc/nsswitch.conf",
    "/etc/passwd",
    "/etc/ld.so.cache",
    "/etc/gitconfig",
    "/dev/urandom",
];

/// Some wait for the network, so there are more than cores.
static RUNS: LazyLock<Semaphore> =
    LazyLock::new(|| Semaphore::new(2 * std::thread::available_parallelism().map_or(1, usize::from).min(4)));

pub(crate) struct Job(TempDir);

impl Job {
    pub(crate) fn new() -> Result<Self, Error> {
        Ok(Self(
            tempfile::Builder::new().prefix("fairway-job-").permissions(fs::Permissions::from_mode(0o700)).tempdir()?,
        ))
    }

    pub(crate) fn path(&self, inside: &str) -> PathBuf {
        self.0.path().join(inside)
    }

    /// Returns the whole path.
    pub(crate) fn write(&self, inside: &str, content: impl AsRef<[u8]>) -> Result<String, Error> {
        let path = self.path(inside);
        path.parent().map(fs::create_dir_all).transpose()?;
        fs::write(&path, content)?;
        Ok(path.display().to_string())
    }

    /// Runs a program in `folder`. `shown` is the start of the paths that its messages are to leave out.
    pub(crate) async fn run(
        &self,
        program: &str,
        arguments: &[String],
        folder: &str,
        shown: &str,
    ) -> Result<Vec<u8>, Error> {
        let (_place, root) = (RUNS.acquire().await, self.0.path());
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.path(folder)).env_clear().envs(process::inherited());
        command
            .env("HOME", root)
            .env("TMPDIR", root)
            .env("GIT_ALLOW_PROTOCOL", "https:http:git")
            .env("GIT_TERMINAL_PROMPT", "0");
        // A thread cannot be freed again, so it is a new one that is confined and starts the program.
        let runtime = Handle::current();
        let start = || {
            let _context = runtime.enter();
            confine(root).map_err(|error| Error(format!("cannot confine {program}: {error}")))?;
            process::start(&mut command)
        };
        let child = std::thread::scope(|scope| scope.spawn(start).join())
            .map_err(|_| Error(format!("cannot run {program}")))??;
        let limit = Rlimit { current: Some(MAX_MEMORY_BYTES), maximum: Some(MAX_MEMORY_BYTES) };
        // It fails only if the program has ended already, or has a lower limit.
        let _ = child
            .id()
            .and_then(|id| Pid::from_raw(id.try_into().ok()?))
            .map(|pid| prlimit(Some(pid), Resource::Data, limit));
        let hide = |Error(message): Error| {
            Error(
                message
                    .replace(&*self.path(shown).join("").to_string_lossy(), "")
                    .replace(&*root.to_string_lossy(), ""),
            )
        };
        process::finish(child, program, "").await.map_err(hide)
    }
}

/// On a kernel without Landlock this does nothing, and the checks of paths stand alone.
fn confine(root: &Path) -> Result<(), RulesetError> {
    let (abi, variable) = (ABI::V3, |name: &str| std::env::var_os(name).unwrap_or_default());
    let (search, certificates) = (variable("PATH"), variable("SSL_CERT_FILE"));
    let programs =
        std::env::split_paths(&search).flat_map(|folder| ["helm", "kustomize", "git"].map(|name| folder.join(name)));
    let readable = SYSTEM.into_iter().map(PathBuf::from).chain(programs).chain([certificates.into()]);
    let rules = Ruleset::default().handle_access(AccessFs::from_all(abi))?.create()?;
    let rules = rules.add_rules(path_beneath_rules(readable, AccessFs::from_read(abi)))?;
    rules
        .add_rules(path_beneath_rules([root, Path::new("/dev/null")], AccessFs::from_all(abi)))?
        .restrict_self()
        .map(drop)
}
