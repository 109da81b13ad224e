//! The project's chores: `cargo xtask demo`, `test`, `bench`, `image` and `generate`.

mod bench;
mod demo;
mod image;

use std::{path::PathBuf, process::Stdio};

use anyhow::{Context, ensure};
use clap::Parser;
use xtask::{cargo, tools};

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Chore {
    /// Run Fairway against a real control plane on loopback
    Demo,
    /// Run all tests, those on a real control plane included
    Test {
        /// Passed on to `cargo test`
        #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
        arguments: Vec<String>,
    },
    /// Measure Fairway beside the Kyverno CLI and Argo CD
    Bench(bench::Arguments),
    /// Build a container image from this machine's programs, with no daemon and no pull
    Image(image::Arguments),
    /// Write the chart's CRDs
    Generate,
}

fn main() -> anyhow::Result<()> {
    match Chore::parse() {
        Chore::Demo => demo::run(&build("dev")?),
        Chore::Bench(arguments) => bench::run(&arguments),
        Chore::Image(arguments) => image::run(&arguments),
        Chore::Generate => {
            let output = std::process::Command::new(build("dev")?).arg("crds").output()?;
            ensure!(output.status.success(), "`fairway crds` failed");
            Ok(std::fs::write(xtask::release::chart().join("generated/crds.yaml"), output.stdout)?)
        }
        Chore::Test { arguments } => {
            tools::CONTROL_PLANE
                .iter()
                .chain([
                    &tools::KYVERNO,
                    &tools::ARGOCD,
                    &tools::HELM_3,
                    &tools::HELM_4,
                    &tools::KUSTOMIZE,
                    &tools::OLDEST_SERVER,
                ])
                .try_for_each(|package| package.install().map(drop))?;
            ensure!(
                cargo().args(["test", "--workspace", "--locked"]).args(arguments).status()?.success(),
                "the tests failed"
            );
            Ok(())
        }
    }
}

/// Builds `fairway`, and returns its path.
fn build(profile: &str) -> anyhow::Result<PathBuf> {
    let arguments =
        ["build", "--locked", "--package=fairway", "--message-format=json-render-diagnostics", "--profile", profile];
    let output = cargo().args(arguments).stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "the build failed");
    let mut messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>().flatten();
    messages.find_map(|message| Some(message.get("executable")?.as_str()?.into())).context("the build made no program")
}
