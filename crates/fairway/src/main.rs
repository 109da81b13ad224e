//! The command line. It parses arguments and starts what they ask for.

mod flags;
mod serve;

use std::{io::Write, process::ExitCode};

use clap::{CommandFactory, FromArgMatches, Parser};
use fairway_cli::{apply, check, explain, health, jp, test};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Decides what may enter a Kubernetes cluster, and who may deliver it.
#[derive(Parser)]
#[command(name = "fairway", version)]
enum Command {
    /// Enforce policies, deliver Applications, and serve Argo CD's API
    Serve(Box<flags::Arguments>),
    /// Find what tenancy or a policy would refuse, with no cluster
    Check(Box<check::Arguments>),
    /// Show why each rule does or does not apply to an object
    Explain(Box<explain::Arguments>),
    /// Print the health of an object
    Health(health::Arguments),
    /// Take the webhooks out of the cluster
    Unregister(serve::Unregister),
    /// Print the CustomResourceDefinitions
    Crds,
    /// Judge resources in files, or in a cluster, by policies
    Apply(Box<apply::Arguments>),
    /// Run the kyverno-test.yaml files under folders
    Test(test::Arguments),
    /// Try out JMESPath expressions
    #[command(subcommand)]
    Jp(jp::Command),
    /// Print the version
    Version,
}

fn main() -> ExitCode {
    // `check` has 1 for its findings. Otherwise it is as Kyverno's, and a script may have given 2 to --warn-exit-code.
    let failure: u8 = if std::env::args_os().nth(1).is_some_and(|name| name == "check") { 2 } else { 1 };
    let grammar = ["apply", "test"]
        .into_iter()
        .fold(Command::command(), |all, name| all.mut_subcommand(name, fairway_cli::with_kyverno_flags));
    let command =
        grammar.try_get_matches().and_then(|matches| Command::from_arg_matches(&matches)).unwrap_or_else(|error| {
            drop(error.print());
            std::process::exit(if error.use_stderr() { failure.into() } else { 0 })
        });
    run(command).unwrap_or_else(|error| {
        let is_closed_pipe =
            error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe);
        if !is_closed_pipe {
            eprintln!("Error: {error:#}");
        }
        ExitCode::from(failure)
    })
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Apply(arguments) => return fairway_cli::start_threads().and_then(|()| apply::run(&arguments)),
        Command::Test(arguments) => return fairway_cli::start_threads().and_then(|()| test::run(&arguments)),
        Command::Check(arguments) => return fairway_cli::start_threads().and_then(|()| check::run(&arguments)),
        Command::Explain(arguments) => fairway_cli::start_threads().and_then(|()| explain::run(&arguments))?,
        Command::Health(arguments) => health::run(&arguments)?,
        Command::Jp(command) => jp::run(&command)?,
        Command::Serve(arguments) => serve::run(&arguments)?,
        Command::Unregister(arguments) => serve::unregister(&arguments)?,
        Command::Version => writeln!(std::io::stdout(), "Version: {}", env!("CARGO_PKG_VERSION"))?,
        Command::Crds => {
            for crd in fairway_policy::crds().into_iter().chain(fairway_wire::crds()) {
                write!(std::io::stdout(), "---\n{}", fairway_manifest::yaml::to_string(&crd)?)?;
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}
