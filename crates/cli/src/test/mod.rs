//! `fairway test`: runs `kyverno-test.yaml` files.

mod case;
mod output;
mod products;

use std::{
    io::{BufWriter, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{bail, ensure};
use fairway_manifest::wildcard;
use rayon::prelude::*;

use crate::{
    input::{self, File},
    terminal::Progress,
    unbuilt_flag,
};

#[derive(clap::Args)]
#[command(args = [("git-branch", Some('b')), ("registry", None)].map(unbuilt_flag))]
pub struct Arguments {
    /// Folders to search for tests
    #[arg(required = true, value_name = "FOLDER")]
    paths: Vec<PathBuf>,
    /// The name of the test files
    #[arg(short, long, default_value = "kyverno-test.yaml")]
    file_name: String,
    /// Check only some results, as in "policy=require-*, rule=team, resource=web"
    #[arg(short, long, value_parser = Selector::parse, default_value = "policy=*,rule=*,resource=*", value_name = "SELECTOR")]
    test_case_selector: Selector,
    /// Print the results in this format, and not as tables
    #[arg(short, long, value_parser = ["json", "yaml", "markdown", "junit"], value_name = "FORMAT")]
    output_format: Option<String>,
    /// Show only the results that were not as expected
    #[arg(long)]
    fail_only: bool,
    /// Add each result's message
    #[arg(long)]
    detailed_results: bool,
    /// Fail if there are no tests
    #[arg(long)]
    require_tests: bool,
    #[arg(long = "remove-color", hide = true)]
    _remove_color: bool,
}

/// Patterns for the policy, the rule and the resource of a result.
#[derive(Clone)]
struct Selector([String; 3]);

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let mut paths = Vec::new();
    for root in &arguments.paths {
        if root.to_string_lossy().starts_with("https://") {
            bail!("testing a Git repository by its URL is not supported by Fairway yet: clone it first");
        }
        let is_test =
            |path: &PathBuf| path == root || path.file_name().is_some_and(|name| *name == *arguments.file_name);
        paths.extend(input::walk(root, |name| name != ".git")?.into_iter().filter(is_test));
    }
    if paths.is_empty() {
        ensure!(!arguments.require_tests, "no file named {} was found", arguments.file_name);
        println!("No test yamls available");
        return Ok(ExitCode::SUCCESS);
    }
    let progress = Progress::new(paths.len(), "tests");
    let run_file = |path: &PathBuf| {
        let outcomes = match File::read(path).and_then(|file| file.documents()) {
            Ok(tests) if tests.is_empty() => vec![Err(anyhow::anyhow!("{} holds no test", path.display()))],
            Ok(tests) => tests.iter().map(|test| case::run(test, path, &arguments.test_case_selector)).collect(),
            Err(error) => vec![Err(error)],
        };
        progress.advance();
        outcomes
    };
    let outcomes: Vec<anyhow::Result<case::Outcome>> = paths.par_iter().flat_map_iter(run_file).collect();
    drop(progress);
    let (ran, broken): (Vec<_>, Vec<_>) = outcomes.into_iter().partition(Result::is_ok);
    let ran: Vec<case::Outcome> = ran.into_iter().flatten().collect();
    let mut out = BufWriter::new(std::io::stdout().lock());
    output::print(&mut out, &ran, arguments)?;
    out.flush()?;
    broken.iter().filter_map(|outcome| outcome.as_ref().err()).for_each(|error| eprintln!("Error: {error:#}"));
    let has_failed = !broken.is_empty() || ran.iter().flat_map(|outcome| &outcome.rows).any(|row| !row.is_as_expected);
    Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

impl Selector {
    fn parse(text: &str) -> Result<Self, String> {
        let mut patterns = ["*", "*", "*"];
        for part in text.split(',').map(str::trim).filter(|part| !part.is_empty()) {
            match part.split_once('=').map(|(key, pattern)| (key.trim(), pattern.trim())) {
                Some(("policy", pattern)) => patterns[0] = pattern,
                Some(("rule", pattern)) => patterns[1] = pattern,
                Some(("resource", pattern)) => patterns[2] = pattern,
                _ => return Err(format!("`{part}` is not policy=…, rule=… or resource=…")),
            }
        }
        Ok(Self(patterns.map(str::to_owned)))
    }

    fn selects(&self, names: [&str; 3]) -> bool {
        self.0.iter().zip(names).all(|(pattern, name)| wildcard::matches(pattern, name))
    }
}
