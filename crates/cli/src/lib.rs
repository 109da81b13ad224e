//! `check` and `explain`, and `apply`, `test` and `jp` with the Kyverno command line's flags, files, summary lines and
//! exit codes.

pub mod apply;
pub mod check;
pub mod explain;
pub mod health;
pub mod jp;
pub mod test;

mod deliveries;
mod destination;
mod estate;
mod fields;
mod input;
mod judge;
mod mocks;
mod policies;
mod remote;
mod stored;
mod table;
mod terminal;
mod values;

/// Sets up the threads that the commands spread their work over.
pub fn start_threads() -> anyhow::Result<()> {
    Ok(rayon::ThreadPoolBuilder::new().stack_size(fairway_policy::STACK_BYTES).build_global()?)
}

/// Lets a command take its flags as Kyverno's does: a switch may be repeated or be given `=true` or `=false`.
pub fn with_kyverno_flags(command: clap::Command) -> clap::Command {
    let valued = |switch: clap::Arg| match switch.get_action() {
        clap::ArgAction::SetTrue => switch
            .action(clap::ArgAction::Set)
            .num_args(0..=1)
            .require_equals(true)
            .default_value("false")
            .default_missing_value("true")
            .value_name("BOOL")
            .hide_default_value(true)
            .hide_possible_values(true),
        _ => switch,
    };
    // There is no log for a verbosity to change.
    command.mut_args(valued).args_override_self(true).arg(clap::Arg::new("v").short('v').long("v").hide(true))
}

/// A flag of Kyverno's that is not built. It is accepted only to be refused by name.
fn unbuilt_flag((long, short): (&'static str, Option<char>)) -> clap::Arg {
    let refuse = |_: &str| Err::<String, &str>("this flag is not supported by Fairway yet");
    clap::Arg::new(long)
        .long(long)
        .short(short)
        .hide(true)
        .num_args(0..=1)
        .default_missing_value("")
        .value_parser(refuse)
}
