//! `fairway apply`: judges resources from files or from a cluster.

mod live;
mod output;
mod products;

use std::{
    io::{BufWriter, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{bail, ensure};
use fairway_manifest::Value;
use fairway_policy::{RESULTS, Status, is_exception};
use rayon::prelude::*;

use crate::{
    input::{self, File, Located, Place},
    judge::{self, Judge, Ruling},
    policies,
    remote::{self, Remote},
    terminal::Progress,
    unbuilt_flag,
    values::Values,
};

const UNBUILT_FLAGS: [(&str, Option<char>); 11] = [
    ("generate-exceptions", None),
    ("generated-exception-ttl", None),
    ("git-branch", Some('b')),
    ("username", None),
    ("password", None),
    ("parameter-resource", None),
    ("context-file", None),
    ("crd-paths", None),
    ("json", None),
    ("registry", None),
    ("show-performance", None),
];

#[derive(clap::Args)]
#[command(args = UNBUILT_FLAGS.map(unbuilt_flag))]
pub struct Arguments {
    /// Files or folders of policies; `-` is standard input
    #[arg(required = true, value_name = "POLICIES")]
    policies: Vec<PathBuf>,
    /// Files or folders of resources; `-` is standard input. With --cluster, names of resources
    #[arg(
        short,
        long,
        visible_alias = "resources",
        value_delimiter = ',',
        value_name = "PATH",
        required_unless_present = "cluster"
    )]
    resource: Vec<PathBuf>,
    /// Judge what is in the cluster, and send look-ups there
    #[arg(short, long)]
    cluster: bool,
    /// With --cluster, judge this namespace only
    #[arg(short, long)]
    namespace: Option<String>,
    /// With --cluster and --namespace, also judge what is outside namespaces
    #[arg(long)]
    cluster_wide_resources: bool,
    #[command(flatten)]
    remote: remote::Flags,
    /// A file of values for variables, namespaces and subresources
    #[arg(short = 'f', long, value_name = "FILE")]
    values_file: Option<PathBuf>,
    /// A value for a variable
    #[arg(short, long, value_delimiter = ',', value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// A file that describes the requester
    #[arg(short, long, value_name = "FILE")]
    userinfo: Option<PathBuf>,
    /// Files or folders of PolicyExceptions
    #[arg(short, long, visible_alias = "exceptions", value_delimiter = ',', value_name = "PATH")]
    exception: Vec<PathBuf>,
    /// Also take the exceptions that are among the resources
    #[arg(long, alias = "exceptions-within-resources")]
    exceptions_with_resources: bool,
    /// Also take the exceptions that are among the policies
    #[arg(long)]
    exceptions_within_policies: bool,
    /// Files or folders of the objects that rules find as targets, or clone
    #[arg(long, visible_alias = "target-resources", value_delimiter = ',', value_name = "PATH")]
    target_resource: Vec<PathBuf>,
    /// Save what is mutated and generated in this .yaml file or this folder
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Print what is mutated and generated without headings
    #[arg(short = 'i', long)]
    stdin: bool,
    /// Print a report of all results
    #[arg(short, long)]
    policy_report: bool,
    /// The format of the report
    #[arg(long, value_parser = ["yaml", "json"], default_value = "yaml")]
    output_format: String,
    /// Print a table of all results
    #[arg(short, long)]
    table: bool,
    /// Add messages to the table
    #[arg(long)]
    detailed_results: bool,
    /// Count the failures of Audit rules as warnings
    #[arg(long)]
    audit_warn: bool,
    /// The exit code when there are warnings and nothing worse
    #[arg(long, default_value_t = 0, value_name = "CODE")]
    warn_exit_code: u8,
    /// Also use --warn-exit-code when nothing passed
    #[arg(long)]
    warn_no_pass: bool,
    #[command(flatten)]
    _always: AlwaysSo,
}

/// Flags that ask for what is done anyway: no colour, no early stop, paged lists and all cores.
#[derive(clap::Args)]
struct AlwaysSo {
    #[arg(long, hide = true)]
    remove_color: bool,
    #[arg(long, hide = true)]
    continue_on_fail: bool,
    #[arg(long, hide = true)]
    continue_on_error: bool,
    #[arg(long, hide = true)]
    batch_size: Option<u32>,
    #[arg(long, hide = true)]
    concurrent: Option<u32>,
}

/// What is kept of a judged resource. The resource itself is dropped at once.
struct Judged<'a> {
    /// An ObjectReference.
    reference: Value,
    summary: Summary,
    /// The rulings that will be shown.
    shown: Vec<(Ruling<'a>, Place)>,
    products: Vec<products::Product<'a>>,
}

/// How often each of [`RESULTS`] came out.
#[derive(Clone, Copy, Default)]
struct Summary([usize; 5]);

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let from_stdin = arguments.policies.iter().chain(&arguments.resource).filter(|path| path.as_os_str() == "-");
    ensure!(from_stdin.count() <= 1, "standard input can be read only once");
    let files = if arguments.cluster { Vec::new() } else { input::files(&arguments.resource)? };
    let (mut judge, exceptions) = load(arguments, &files)?;
    let is_name =
        |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    ensure!(
        !arguments.cluster || arguments.namespace.as_deref().is_none_or(is_name),
        "--namespace takes the name of a namespace"
    );
    judge.live = arguments.cluster.then(|| Remote::connect(&arguments.remote)).transpose()?;
    let judged = match &judge.live {
        Some(live) => live.judge_all(&judge, arguments)?,
        None => judge_files(&judge, &files, arguments)?,
    };
    if judged.is_empty() {
        eprintln!("Warning: there are no resources to judge");
    }
    let summary = judged.iter().fold(Summary::default(), |sum, one| sum.plus(one.summary));
    let mut out = BufWriter::with_capacity(64 << 10, std::io::stdout().lock());
    arguments.output.iter().try_for_each(|path| products::save(&judged, path))?;
    output::print(&mut out, (&judge, exceptions), &judged, summary, arguments)?;
    out.flush()?;
    let Summary([passed, failed, warned, errors, _]) = summary;
    let warns = warned > 0 || (arguments.warn_no_pass && passed == 0);
    Ok(ExitCode::from(if failed + errors > 0 {
        1
    } else if warns {
        arguments.warn_exit_code
    } else {
        0
    }))
}

/// Also returns how many exceptions there are.
fn load(arguments: &Arguments, resources: &[File]) -> anyhow::Result<(Judge, usize)> {
    let (mut exceptions, objects): (Vec<Located>, Vec<Located>) = input::objects(&arguments.policies)?
        .into_iter()
        .partition(|object| arguments.exceptions_within_policies && is_exception(&object.value));
    exceptions.extend(input::objects(&arguments.exception)?);
    for (file, part) in input::parts(if arguments.exceptions_with_resources { resources } else { &[] }) {
        exceptions.extend(file.objects(part)?.into_iter().filter(|object| is_exception(&object.value)));
    }
    let loaded = policies::load(&arguments.policies, &objects)?;
    loaded.iter().flat_map(|one| &one.warnings).for_each(|warning| eprintln!("Warning: {warning}"));
    let errors: Vec<&str> = loaded.iter().flat_map(|one| &one.errors).map(String::as_str).collect();
    if !errors.is_empty() {
        bail!("{}", errors.join("\n       "));
    }
    let mut values = arguments
        .values_file
        .as_deref()
        .map_or_else(|| Ok(Values::default()), |path| Values::read(&input::single(path)?))?;
    values.set(&arguments.set)?;
    arguments.userinfo.iter().try_for_each(|path| values.read_requester(path))?;
    let mut judge =
        Judge::new(loaded.into_iter().map(|one| one.policy).collect(), &policies::exceptions(&exceptions)?, values);
    judge.stored.objects =
        judge::prepared(&arguments.target_resource)?.into_iter().map(|object| object.value).collect();
    Ok((judge, exceptions.len()))
}

fn judge_files<'a>(judge: &'a Judge, files: &[File], arguments: &Arguments) -> anyhow::Result<Vec<Judged<'a>>> {
    let parts = input::parts(files);
    let progress = Progress::new(parts.len(), "documents");
    let judged = input::in_order(parts.into_par_iter().map(|(file, part)| {
        let objects = file
            .objects(part)?
            .into_par_iter()
            .filter(|object| !(arguments.exceptions_with_resources && is_exception(&object.value)));
        let judged = input::in_order(objects.map(|object| Judged::new(judge, &judge::prepare(object)?, arguments)));
        progress.advance();
        judged
    }))?;
    Ok(judged.into_iter().flatten().collect())
}

impl<'a> Judged<'a> {
    fn new(judge: &'a Judge, resource: &Located, arguments: &Arguments) -> anyhow::Result<Self> {
        let (mut summary, mut shown, object) = (Summary::default(), Vec::new(), &resource.value);
        let rulings = judge.judge(object, None);
        let is_wanted = arguments.output.is_some() || !(arguments.table || arguments.policy_report);
        let products = if is_wanted { products::collect(judge, object, &rulings)? } else { Vec::new() };
        for mut ruling in rulings {
            let result = ruling.result(arguments.audit_warn);
            summary = summary.plus(Summary(RESULTS.map(|known| usize::from(known == result))));
            if arguments.table
                || arguments.policy_report
                || matches!(ruling.finding.status, Status::Fail | Status::Error)
            {
                let place = resource.place_of(&ruling.finding.path);
                // Only a Secret is kept, to keep its values out of a report.
                ruling.resource = Some(ruling.resource).filter(Value::is_secret).into();
                ruling.finding.effect = Default::default();
                shown.push((ruling, place));
            }
        }
        let fields = (["apiVersion", "kind"].map(|key| (key, object.field(key))).into_iter())
            .chain(["namespace", "name", "uid", "resourceVersion"].map(|key| (key, object.meta(key))));
        let reference = Value::object(
            fields
                .filter(|(_, value)| shown.len() + products.len() > 0 && !value.is_empty())
                .map(|(key, value)| (key, value.clone())),
        );
        Ok(Self { reference, summary, shown, products })
    }
}

impl Summary {
    fn plus(mut self, other: Self) -> Self {
        self.0.iter_mut().zip(other.0).for_each(|(sum, more)| *sum += more);
        self
    }

    fn pairs(self) -> impl Iterator<Item = (&'static str, usize)> {
        RESULTS.into_iter().zip(self.0)
    }
}
