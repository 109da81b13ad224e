//! `fairway health`: an object's health, for people who write checks.

use std::{io::Write, path::PathBuf};

use fairway_gitops::health::{Checks, Health};
use fairway_manifest::object;

use crate::{input, judge::check_kind, terminal::plain};

#[derive(clap::Args)]
pub struct Arguments {
    /// A file with one object; `-` is standard input
    file: PathBuf,
    /// A file with the ConfigMap argocd-cm, for its Lua checks and settings
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The form of the output
    #[arg(short, long, value_parser = ["text", "json"], default_value = "text")]
    output: String,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let (object, config) =
        (input::single(&arguments.file)?, arguments.config.as_deref().map(input::single).transpose()?);
    check_kind(&object.value, &object.place)?;
    anyhow::ensure!(
        config.as_ref().is_none_or(|config| config.value.kind() == "ConfigMap"),
        "--config takes a ConfigMap"
    );
    let checks = config.map(|config| Checks::read(config.value.field("data"))).unwrap_or_default();
    let (status, message) = checks
        .assess(&object.value)
        .map_or(("none".to_owned(), String::new()), |Health(status, message)| (format!("{status:?}"), message));
    Ok(match arguments.output.as_str() {
        "json" => writeln!(std::io::stdout(), "{:#}", object! { "status": status, "message": message }),
        _ => writeln!(std::io::stdout(), "status: {status}\nmessage: {}", plain(&message)),
    }?)
}
