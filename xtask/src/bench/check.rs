//! `fairway check` over the repository of the delivery benchmark, under the Pod Security policies.

use std::{fs, path::Path, process::Command, time::Instant};

use anyhow::ensure;

use super::delivery::{application, manifests};

const URL: &str = "https://git.example/apps.git";
const RUNS: usize = 5;

pub(super) fn run(fairway: &Path, count: usize) -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let applications =
        (0..count).map(|index| (format!("applications/{index}.json"), application(index, URL).to_string()));
    for (name, text) in (0..count).flat_map(manifests).chain(applications) {
        let path = folder.path().join(name);
        path.parent().map(fs::create_dir_all).transpose()?;
        fs::write(path, text)?;
    }
    let mut command = Command::new(fairway);
    command
        .current_dir(folder.path())
        .args(["check", ".", &format!("--repo={URL}=.")])
        .arg(xtask::root().join("examples/pod-security"));
    let (mut seconds, mut output) = (Vec::new(), String::new());
    for _ in 0..RUNS {
        let began = Instant::now();
        output = String::from_utf8(command.output()?.stdout)?;
        seconds.push(began.elapsed().as_secs_f64());
    }
    seconds.sort_by(f64::total_cmp);
    let summary = output.lines().last().unwrap_or_default();
    ensure!(
        summary.starts_with(&format!("{count} Application")) && !summary.contains("error"),
        "not all was checked: {summary}"
    );
    println!("\ncheck: {summary}\n\nmedian of {RUNS} runs  {:.2} s", seconds.get(RUNS / 2).unwrap_or(&f64::NAN));
    Ok(())
}
