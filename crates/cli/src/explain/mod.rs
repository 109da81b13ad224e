//! `fairway explain`: why each rule did or did not apply to an object, or why an Application may or may not sync.

mod application;
mod object;

use std::io::{self, BufWriter, Write};

use fairway_manifest::{Value, object};
use fairway_policy::{Clause, Mark};

use crate::terminal::plain;

/// A value that is longer is cut short in the text. The JSON has all of it.
const MAX_SEEN_BYTES: usize = 300;

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    object: object::Arguments,
    /// The form of the output
    #[arg(short, long, value_parser = ["text", "json"], default_value = "text", global = true)]
    output: String,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show what the two allow-lists and the project say of an Application
    App(Box<application::Arguments>),
}

struct Account {
    subject: String,
    clauses: Vec<Clause>,
    /// `admitted`, `denied` or `undecided`.
    verdict: &'static str,
    reasons: Vec<String>,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let accounts = match &arguments.command {
        Some(Command::App(arguments)) => vec![application::explain(arguments)?],
        None => object::explain(&arguments.object)?,
    };
    let mut out = BufWriter::new(io::stdout().lock());
    if arguments.output == "json" {
        writeln!(out, "{:#}", Value::array(accounts.iter().map(Account::to_value)))?;
    } else {
        accounts.iter().try_for_each(|account| account.print(&mut out))?;
    }
    Ok(out.flush()?)
}

impl Account {
    fn to_value(&self) -> Value {
        object! {
            "subject": self.subject.as_str(), "verdict": self.verdict, "reasons": Value::array(self.reasons.iter().map(String::as_str)),
            "clauses": Value::array(self.clauses.iter().map(Clause::to_value)),
        }
    }

    fn print(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{}", plain(&self.subject))?;
        let has_trees = self.clauses.iter().all(|clause| !clause.parts.is_empty());
        for (position, clause) in self.clauses.iter().enumerate() {
            out.write_all(if has_trees || position == 0 { b"\n" } else { b"" })?;
            print(out, clause, 0)?;
        }
        writeln!(out, "\nVerdict: {}", self.verdict)?;
        self.reasons.iter().try_for_each(|reason| writeln!(out, "  {}", plain(reason)))?;
        writeln!(out)
    }
}

fn print(out: &mut impl Write, clause: &Clause, depth: usize) -> io::Result<()> {
    let mark = match clause.mark {
        Mark::Holds => "✓ ",
        Mark::Fails => "✗ ",
        Mark::Open => "? ",
        Mark::Plain => "",
    };
    write!(out, "{}{mark}{}", "  ".repeat(depth), plain(&clause.text))?;
    if let Some(saw) = clause.saw.as_deref() {
        let shown = saw.get(..saw.floor_char_boundary(MAX_SEEN_BYTES)).unwrap_or_default();
        write!(
            out,
            "  ← {}{}",
            if saw.is_empty() { "\"\"".into() } else { plain(shown) },
            if shown == saw { "" } else { "…" }
        )?;
    }
    writeln!(out)?;
    clause.parts.iter().try_for_each(|part| print(out, part, depth + 1))
}
