//! `fairway jp`: tries out expressions.

use std::{
    io::{IsTerminal, Write},
    net::{IpAddr, ToSocketAddrs},
    path::{Path, PathBuf},
};

use anyhow::{Context, bail, ensure};
use fairway_jmespath::{Budget, Error, Expression, Function, Host};
use fairway_manifest::Value;

use crate::input::{self, File};

/// A query here holds up nobody else, and may be over a whole cluster's objects.
const STEPS: usize = 20 * fairway_policy::FULL_STEPS;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Evaluate expressions over a JSON or YAML document
    Query {
        queries: Vec<String>,
        /// The document; the default is standard input
        #[arg(short, long, value_name = "FILE")]
        input: Option<PathBuf>,
        /// Read an expression from a file
        #[arg(short, long = "query", value_delimiter = ',', value_name = "FILE")]
        query_files: Vec<PathBuf>,
        /// Print JSON on one line
        #[arg(short, long)]
        compact: bool,
        /// Print a string without its quotes
        #[arg(short, long)]
        unquoted: bool,
    },
    /// Print the syntax tree of expressions
    Parse {
        expressions: Vec<String>,
        /// Read an expression from a file
        #[arg(short, long, value_delimiter = ',')]
        file: Vec<PathBuf>,
    },
    /// Describe functions; with no name, all of them
    Function { names: Vec<String> },
}

pub fn run(command: &Command) -> anyhow::Result<()> {
    let mut out = std::io::stdout().lock();
    match command {
        Command::Query { queries, input, query_files, compact, unquoted } => {
            ensure!(
                input.is_some() || queries.len() + query_files.len() > 0,
                "give a query, or an --input file and the query on standard input"
            );
            let queries = expressions(queries, query_files)?;
            let document = input::single(input.as_deref().unwrap_or_else(|| stdin("the document")))?.value;
            for query in queries {
                match search(&query, &document)? {
                    Value::String(text) if *unquoted => writeln!(out, "# {query}\n{text}"),
                    value if *compact => writeln!(out, "# {query}\n{value}"),
                    value => writeln!(out, "# {query}\n{value:#}"),
                }?;
            }
        }
        Command::Parse { expressions: given, file } => {
            expressions(given, file)?
                .iter()
                .try_for_each(|text| anyhow::Ok(writeln!(out, "# {text}\n{}", parse(text)?)?))?;
        }
        Command::Function { names } => {
            let mut functions: Vec<&Function> = fairway_jmespath::functions().collect();
            functions.sort_by_key(|function| function.name);
            if let Some(name) = names.iter().find(|name| functions.iter().all(|function| function.name != **name)) {
                bail!(fairway_policy::unknown("function", name, functions.iter().map(|function| function.name)));
            }
            for function in
                functions.iter().filter(|function| names.is_empty() || names.iter().any(|name| name == function.name))
            {
                writeln!(
                    out,
                    "Name: {}\n  Signature: {} {}\n  Note:      {}\n",
                    function.name,
                    function.signature(),
                    function.returns,
                    function.note
                )?;
            }
        }
    }
    Ok(())
}

/// Those given, then those in files. With neither, the one on standard input.
fn expressions(given: &[String], files: &[PathBuf]) -> anyhow::Result<Vec<String>> {
    let fallback = (given.is_empty() && files.is_empty()).then(|| stdin("an expression"));
    let read =
        files.iter().map(PathBuf::as_path).chain(fallback).map(|path| Ok(File::read(path)?.text.trim().to_owned()));
    given.iter().cloned().map(Ok).chain(read).collect()
}

fn stdin(what: &str) -> &'static Path {
    if std::io::stdin().is_terminal() {
        eprintln!("Type {what}, then Ctrl-D.");
    }
    Path::new("-")
}

fn parse(text: &str) -> anyhow::Result<Expression> {
    Expression::parse(text).with_context(|| format!("invalid expression `{text}`"))
}

pub(crate) fn search(text: &str, document: &Value) -> anyhow::Result<Value> {
    parse(text)?.search(document, &Machine(Budget::new(STEPS))).with_context(|| format!("cannot evaluate `{text}`"))
}

pub(crate) fn resolve(name: &str) -> Result<Vec<IpAddr>, Error> {
    let found =
        (name, 0).to_socket_addrs().map_err(|error| Error::Host(format!("cannot resolve `{name}`: {error}")))?;
    Ok(found.map(|address| address.ip()).collect())
}

struct Machine(Budget);

impl Host for Machine {
    fn budget(&self) -> &Budget {
        &self.0
    }

    fn now(&self) -> jiff::Timestamp {
        jiff::Timestamp::now()
    }

    fn resolve(&self, name: &str) -> Result<Vec<IpAddr>, Error> {
        resolve(name)
    }
}
