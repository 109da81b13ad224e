//! `cargo xtask bench`: Fairway and its peers on the same inputs, in one run.

mod apply;
mod argo_cd;
mod background;
mod check;
mod count;
mod delivery;
mod push;
mod usage;
mod workloads;

use std::path::Path;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Run one part only
    #[arg(value_parser = ["apply", "scan", "generate", "check", "count", "push", "delivery"])]
    part: Option<String>,
    #[command(flatten)]
    apply: apply::Arguments,
    #[command(flatten)]
    background: background::Arguments,
    #[command(flatten)]
    delivery: delivery::Arguments,
}

pub(crate) fn run(arguments: &Arguments) -> anyhow::Result<()> {
    if let Some(fairway) = &arguments.delivery.isolated {
        return delivery::measure(fairway, &arguments.delivery);
    }
    let (fairway, is_wanted): (&Path, _) =
        (&crate::build("release")?, |name: &str| arguments.part.as_ref().is_none_or(|part| part == name));
    if is_wanted("apply") {
        apply::run(fairway, &arguments.apply)?;
    }
    if is_wanted("scan") {
        background::scan(fairway, &arguments.background)?;
    }
    if is_wanted("generate") {
        background::generate(fairway, &arguments.background)?;
    }
    if is_wanted("check") {
        check::run(fairway, arguments.delivery.applications)?;
    }
    if is_wanted("count") {
        count::run(fairway)?;
    }
    if is_wanted("push") {
        push::run(fairway, arguments.delivery.applications)?;
    }
    if is_wanted("delivery") { delivery::run(fairway) } else { Ok(()) }
}
