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
    /// A folder of policies, searched at any depth [default: three of the examples, in turn]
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

/// In the place of a rule, it marks a result that is a whole object.
const MUTATED: &str = "(mutated)";

/// One folder of policies, and the resources for it.
struct Trial<'a> {
    name: &'a std::ffi::OsStr,
    arguments: &'a Arguments,
    policies: Vec<PathBuf>,
    programs: [(&'static str, PathBuf); 2],
    scratch: tempfile::TempDir,
}

pub(super) fn run(fairway: &Path, arguments: &Arguments) -> anyhow::Result<()> {
    let examples =
        ["pod-security", "pod-security-levels", "mutation"].map(|name| xtask::root().join("examples").join(name));
    let folders = arguments.policies.as_ref().map_or(&examples[..], std::slice::from_ref);
    let trials = folders
        .iter()
        .map(|folder| Trial::prepare(fairway, folder, arguments))
        .collect::<anyhow::Result<Vec<Trial<'_>>>>()?;
    // A child's peak memory starts from its parent's, so all the measuring comes before any output is read.
    trials.iter().try_for_each(Trial::compare_costs)?;
    trials.iter().try_for_each(Trial::compare_results)
}

impl<'a> Trial<'a> {
    fn prepare(fairway: &Path, folder: &'a Path, arguments: &'a Arguments) -> anyhow::Result<Self> {
        let (scratch, policies) = (tempfile::tempdir()?, policy_files(folder)?);
        ensure!(!policies.is_empty(), "the folder holds no policy");
        workloads::write(&scratch.path().join("resources.yaml"), arguments.resources, arguments.seed)?;
        let programs = [("Kyverno CLI 1.17.1", tools::program("kyverno")?), ("Fairway", fairway.to_owned())];
        Ok(Self { name: folder.file_name().unwrap_or_default(), arguments, policies, programs, scratch })
    }

    fn apply(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command
            .arg("apply")
            .args(&self.policies)
            .arg("--resource")
            .arg(self.scratch.path().join("resources.yaml"))
            .stdin(Stdio::null());
        command
    }

    fn compare_costs(&self) -> anyhow::Result<()> {
        let Arguments { resources, seed, runs, .. } = self.arguments;
        println!("{}: {resources} resources, seed {seed}, median of {runs} runs\n", self.name.display());
        println!("{:<20}{:>10}{:>10}{:>12}", "", "CPU s", "wall s", "peak MB");
        let (mut costs, output) = (Vec::new(), self.scratch.path().join("output"));
        for (name, program) in &self.programs {
            let runs = (0..*runs)
                .map(|_| measure(&mut self.apply(program), &output))
                .collect::<anyhow::Result<Vec<Cost>>>()?;
            let cost @ [cpu, wall, memory] = median(&runs);
            println!("{name:<20}{cpu:>10.3}{wall:>10.3}{memory:>12.1}");
            costs.push(cost);
        }
        if let [[peer_cpu, peer_wall, peer_memory], [cpu, wall, memory]] = costs.as_slice() {
            println!(
                "{:<20}{:>9.0}x{:>9.0}x{:>11.1}x\n",
                "ratio",
                peer_cpu / cpu,
                peer_wall / wall,
                peer_memory / memory
            );
        }
        Ok(())
    }

    fn compare_results(&self) -> anyhow::Result<()> {
        let [theirs, ours] = self.programs.each_ref().map(|(_, program)| self.results(program));
        let (theirs, ours) = (theirs?, ours?);
        for result in theirs.symmetric_difference(&ours).take(20) {
            println!("only {}: {}", if ours.contains(result) { "Fairway" } else { "Kyverno" }, result.join(" "));
        }
        ensure!(theirs == ours, "the results differ");
        ensure!(!ours.is_empty(), "no policy applies to the generated resources");
        let count =
            |wanted: &str| ours.iter().filter(|[_, _, rule, result]| result == wanted || rule == wanted).count();
        println!(
            "{}: all {} results are the same; {} are failures and {} saved objects.",
            self.name.display(),
            ours.len(),
            count("fail"),
            count(MUTATED)
        );
        Ok(())
    }

    fn results(&self, program: &Path) -> anyhow::Result<BTreeSet<Verdict>> {
        let (mut command, mutated) = (self.apply(program), tempfile::tempdir()?);
        let output =
            command.args(["--policy-report", "--output-format=json", "--output"]).arg(mutated.path()).output()?;
        let output = String::from_utf8(output.stdout)?;
        let report: Value = serde_json::from_str(
            output.lines().find_map(|line| line.get(line.find("{\"")?..)).context("there is no report")?,
        )?;
        let text = |value: &Value, at: &str| value.pointer(at).and_then(Value::as_str).unwrap_or_default().to_owned();
        let verdict = |result: &Value| ["/resources/0/name", "/policy", "/rule", "/result"].map(|at| text(result, at));
        let mut results: BTreeSet<Verdict> =
            report.get("results").and_then(Value::as_array).into_iter().flatten().map(verdict).collect();
        let saved = fs::read_dir(mutated.path())?
            .map(|file| fs::read_to_string(file?.path()))
            .collect::<Result<String, _>>()?;
        for document in fairway_manifest::read(&saved)? {
            results.insert([
                document.value.name().to_owned(),
                String::new(),
                MUTATED.to_owned(),
                document.value.to_string(),
            ]);
        }
        Ok(results)
    }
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
