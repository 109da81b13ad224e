//! `fairway apply` and `kyverno apply` over the same files, in one run.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Instant,
};

use anyhow::{Context, ensure};
use serde_json::Value;
use wait4::Wait4;
use xtask::tools;

use super::workloads;

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Arguments {
    /// A folder of policies, searched at any depth [default: examples/pod-security]
    #[arg(long, value_name = "FOLDER")]
    policies: Option<PathBuf>,
    /// How many Pods, Deployments and CronJobs to generate
    #[arg(long, default_value_t = 2000)]
    resources: usize,
    /// The seed that they are generated from
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How often each program is measured. The median is reported
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    runs: u8,
}

/// CPU seconds, wall seconds, and peak resident megabytes.
type Cost = [f64; 3];

/// Resource, policy, rule and result.
type Verdict = [String; 4];

pub(super) fn run(fairway: &Path, arguments: &Arguments) -> anyhow::Result<()> {
    let scratch = tempfile::tempdir()?;
    let (resources, output) = (scratch.path().join("resources.yaml"), scratch.path().join("output"));
    workloads::write(&resources, arguments.resources, arguments.seed)?;
    let policies =
        policy_files(&arguments.policies.clone().unwrap_or_else(|| xtask::root().join("examples/pod-security")))?;
    ensure!(!policies.is_empty(), "the folder holds no policy");
    let apply = |program: &Path| {
        let mut command = Command::new(program);
        command.arg("apply").args(&policies).arg("--resource").arg(&resources).stdin(Stdio::null());
        command
    };
    let programs = [("Kyverno CLI 1.17.1", tools::program("kyverno")?), ("Fairway", fairway.to_owned())];
    println!(
        "{} policy files, {} resources, seed {}, median of {} runs\n",
        policies.len(),
        arguments.resources,
        arguments.seed,
        arguments.runs
    );

    // A child's peak memory starts from its parent's, so the measuring comes before the reports are read.
    println!("{:<20}{:>10}{:>10}{:>12}", "", "CPU s", "wall s", "peak MB");
    let mut costs = Vec::new();
    for (name, program) in &programs {
        let runs = (0..arguments.runs)
            .map(|_| measure(&mut apply(program), &output))
            .collect::<anyhow::Result<Vec<Cost>>>()?;
        let cost @ [cpu, wall, memory] = median(&runs);
        println!("{name:<20}{cpu:>10.3}{wall:>10.3}{memory:>12.1}");
        costs.push(cost);
    }
    if let [[peer_cpu, peer_wall, peer_memory], [cpu, wall, memory]] = costs.as_slice() {
        println!("{:<20}{:>9.0}x{:>9.0}x{:>11.1}x\n", "ratio", peer_cpu / cpu, peer_wall / wall, peer_memory / memory);
    }

    let [theirs, ours] = programs.map(|(_, program)| verdicts(&mut apply(&program)));
    let (theirs, ours) = (theirs?, ours?);
    for verdict in theirs.symmetric_difference(&ours).take(20) {
        println!("only {}: {}", if ours.contains(verdict) { "Fairway" } else { "Kyverno" }, verdict.join(" "));
    }
    ensure!(theirs == ours, "the verdicts differ");
    ensure!(!ours.is_empty(), "no policy applies to the generated resources");
    println!(
        "All {} verdicts are the same; {} of them are failures.",
        ours.len(),
        ours.iter().filter(|[.., result]| result == "fail").count()
    );
    Ok(())
}

/// Both programs get the same list of files, since they differ in what else they accept in a folder.
fn policy_files(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))? {
        let path = entry?.path();
        if path.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.')) {
            continue;
        } else if path.is_dir() {
            files.extend(policy_files(&path)?);
        } else if fs::read_to_string(&path).is_ok_and(|text| {
            text.lines().any(|line| matches!(line.trim_end(), "kind: ClusterPolicy" | "kind: Policy"))
        }) {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

fn measure(command: &mut Command, output: &Path) -> anyhow::Result<Cost> {
    let (file, began) = (File::create(output)?, Instant::now());
    let usage = command.stdout(file.try_clone()?).stderr(file).spawn()?.wait4()?.rusage;
    let wall = began.elapsed();
    // A program that gave up early would look fast.
    let mut lines = std::io::BufRead::lines(std::io::BufReader::new(File::open(output)?));
    ensure!(
        lines.any(|line| line.is_ok_and(|line| line.starts_with("pass: "))),
        "it printed no summary:\n{}",
        fs::read_to_string(output)?
    );
    Ok([(usage.utime + usage.stime).as_secs_f64(), wall.as_secs_f64(), usage.maxrss as f64 / 1e6])
}

fn median(runs: &[Cost]) -> Cost {
    [0, 1, 2].map(|column| {
        let mut figures: Vec<f64> = runs.iter().filter_map(|run| run.get(column).copied()).collect();
        figures.sort_by(f64::total_cmp);
        figures.get(figures.len() / 2).copied().unwrap_or_default()
    })
}

fn verdicts(command: &mut Command) -> anyhow::Result<BTreeSet<Verdict>> {
    let output = String::from_utf8(command.args(["--policy-report", "--output-format=json"]).output()?.stdout)?;
    let report: Value =
        serde_json::from_str(output.lines().find(|line| line.starts_with('{')).context("there is no report")?)?;
    let verdict = |result: &Value| {
        ["/resources/0/name", "/policy", "/rule", "/result"]
            .map(|at| result.pointer(at).and_then(Value::as_str).unwrap_or_default().to_owned())
    };
    Ok(report.get("results").and_then(Value::as_array).into_iter().flatten().map(verdict).collect())
}
