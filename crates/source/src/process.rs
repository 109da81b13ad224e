//! Other programs, with limits on their time and their output.

use std::{process::Stdio, time::Duration};

use fairway_gitops::url;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    process::{Child, Command},
};

use crate::Error;

const TIMEOUT: Duration = Duration::from_secs(120);
const MAX_OUTPUT_BYTES: u64 = 256 << 20;
const MAX_MESSAGE_BYTES: u64 = 256 << 10;
const MAX_MESSAGE_WORDS: usize = 150;
const INHERITED: [&str; 8] =
    ["PATH", "SSL_CERT_FILE", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"];

/// All of our own environment that a program gets.
pub(crate) fn inherited() -> impl Iterator<Item = (String, String)> {
    INHERITED.iter().filter_map(|name| Some(((*name).to_owned(), std::env::var(name).ok()?)))
}

pub(crate) fn start(command: &mut Command) -> Result<Child, Error> {
    let started =
        command.kill_on_drop(true).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    started.map_err(|error| Error(format!("cannot run {}: {error}", command.as_std().get_program().display())))
}

/// Returns what it has printed, if it succeeds.
pub(crate) async fn finish(mut child: Child, name: &str, input: &str) -> Result<Vec<u8>, Error> {
    let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let feed = async {
        if let Some(mut stdin) = stdin {
            // If it ends early, its own message says why.
            drop(stdin.write_all(input.as_bytes()).await);
        }
        Ok(())
    };
    let wait = async { child.wait().await.map_err(|error| Error(format!("{name}: {error}"))) };
    let exchange = async {
        tokio::try_join!(feed, read(stdout, name, MAX_OUTPUT_BYTES), read(stderr, name, MAX_MESSAGE_BYTES), wait)
    };
    let late = |_| Error(format!("{name} did not finish in {} s", TIMEOUT.as_secs()));
    let ((), output, message, status) = tokio::time::timeout(TIMEOUT, exchange).await.map_err(late)??;
    if status.success() {
        return Ok(output);
    }
    let message = String::from_utf8_lossy(&message);
    // Helm prints why a repository failed as if it were progress.
    let output = String::from_utf8_lossy(&output);
    let causes = output.lines().filter(|line| line.starts_with('\t') && name == "helm");
    let lines = message.lines().filter(|line| !line.starts_with("# Warning")).chain(causes);
    let words: Vec<&str> = lines.flat_map(str::split_whitespace).take(MAX_MESSAGE_WORDS).collect();
    Err(Error(if words.is_empty() {
        format!("{name}: {status}")
    } else {
        url::without_credentials(&words.join(" ")).into_owned()
    }))
}

async fn read(pipe: Option<impl AsyncRead + Unpin>, name: &str, limit: u64) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    if let Some(pipe) = pipe {
        pipe.take(limit + 1).read_to_end(&mut bytes).await.map_err(|error| Error(format!("{name}: {error}")))?;
    }
    if bytes.len() as u64 > limit {
        Err(Error(format!("{name} printed more than {} KiB", limit >> 10)))
    } else {
        Ok(bytes)
    }
}
