//! What running processes have used.

use std::fs;

use anyhow::Context;
use xtask::process::Process;

/// Linux counts CPU time in these, whatever the kernel's own tick.
const TICKS_PER_SECOND: f64 = 100.0;

/// With the children that have ended, such as git.
pub(super) fn cpu_seconds(processes: &[Process]) -> anyhow::Result<f64> {
    let of = |process: &Process| {
        let stat = fs::read_to_string(format!("/proc/{}/stat", process.id()))?;
        let fields = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
        anyhow::Ok(fields.skip(11).take(4).map(str::parse::<f64>).sum::<Result<f64, _>>()? / TICKS_PER_SECOND)
    };
    processes.iter().map(of).sum()
}

pub(super) fn peak_mebibytes(process: &Process) -> anyhow::Result<f64> {
    let status = fs::read_to_string(format!("/proc/{}/status", process.id()))?;
    let kibibytes = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next())
        .context("a process has ended")?;
    Ok(kibibytes.parse::<f64>()? / 1024.0)
}
