//! The command line. It parses arguments and starts what they ask for.

mod flags;
mod serve;

use std::{io::Write, process::ExitCode};

use clap::{CommandFactory, FromArgMatches, Parser};
use fairway_cli::{apply, jp, test};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Decides what may enter a Kubernetes cluster, and who may deliver it.
#[derive(Parser)]
#[command(name = "fairway", version)]
enum Command {
    /// Enforce policies, deliver Applications, and serve Argo CD's API
    Serve(Box<flags::Arguments>),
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
    let grammar = ["apply", "test"]
        .into_iter()
        .fold(Command::command(), |all, name| all.mut_subcommand(name, fairway_cli::with_kyverno_flags));
    let command =
        grammar.try_get_matches().and_then(|matches| Command::from_arg_matches(&matches)).unwrap_or_else(|error| {
            // Kyverno exits with 1 on a wrong flag, and a script may have given 2 to --warn-exit-code.
            drop(error.print());
            std::process::exit(error.use_stderr().into())
        });
    run(command).unwrap_or_else(|error| {
        let is_closed_pipe =
            error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe);
        if !is_closed_pipe {
            eprintln!("Error: {error:#}");
        }
        ExitCode::FAILURE
    })
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Apply(arguments) => return fairway_cli::start_threads().and_then(|()| apply::run(&arguments)),
        Command::Test(arguments) => return fairway_cli::start_threads().and_then(|()| test::run(&arguments)),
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
