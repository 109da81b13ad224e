//! `fairway check`: what tenancy or a policy would refuse, found with no cluster.

mod files;
mod lint;
mod output;
mod plan;

use std::{
    collections::{BTreeMap, HashSet},
    io::{BufWriter, Write},
    path::PathBuf,
    process::ExitCode,
    sync::atomic::AtomicUsize,
};

use anyhow::ensure;
use fairway_gitops::{IN_CLUSTER, Id, Setup, plan::namespace_target};
use fairway_manifest::{Gvk, Text};
use rayon::prelude::*;

use crate::{
    deliveries::{self, Delivery, Renderer},
    destination::Destination,
    estate::{self, Estate},
    input::{Located, Place},
};

#[derive(clap::Args)]
pub struct Arguments {
    /// Files or folders with Applications, projects, namespaces, policies and exceptions; `-` is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    deliveries: deliveries::Flags,
    #[command(flatten)]
    estate: estate::Flags,
    /// The form of the output
    #[arg(short, long, visible_alias = "format", value_enum, default_value_t)]
    output: output::Format,
    /// Also exit with 1 for what was not checked, for lints, and for failed Audit rules
    #[arg(long)]
    strict: bool,
}

/// One thing that was found.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Remark {
    level: Level,
    place: Place,
    /// Both are empty for what tenancy says.
    policy: Text,
    rule: Text,
    message: String,
    object: String,
    application: String,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    /// Something could not be checked at all.
    Error,
    #[default]
    Violation,
    Audit,
    NotChecked,
    Lint,
    /// An exception has spared it. This never fails a run.
    Exempt,
}

#[derive(Default)]
struct Report {
    remarks: Vec<Remark>,
    /// Those of the Applications.
    names: Vec<String>,
    objects: usize,
    policies: usize,
    /// How many objects in the paths no Application delivers, and how many the settings keep from the policies.
    undelivered: usize,
    spared: usize,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let files = files::Files::read(&arguments.paths)?;
    let mut estate =
        Estate::new(&files.objects, arguments.estate.connect(false)?, arguments.deliveries.namespace.as_deref())?;
    estate.read_setup()?;
    let is_listed = estate.remote.is_some() && !estate.listed_namespaces().is_empty();
    estate.enabled = arguments.deliveries.application_namespaces.clone().or((!is_listed).then(|| "*".to_owned()));
    let deliveries = Renderer::new(&arguments.deliveries)?.render_all(&mut estate)?;
    let mut remarks = files.remarks(&mut estate, deliveries.is_empty());
    remarks.extend(files::sort_out(&mut estate, &deliveries));
    let report = judge(&estate, &deliveries, remarks, arguments);
    ensure!(
        !report.names.is_empty() || !report.remarks.is_empty() || report.policies > 0,
        "there is no Application and no policy in the paths, so there is nothing to check"
    );
    let mut out = BufWriter::new(std::io::stdout().lock());
    output::print(&mut out, &report, &estate, arguments)?;
    out.flush()?;
    Ok(ExitCode::from(match report.remarks.first().map(|remark| remark.level) {
        Some(Level::Error) => 2,
        Some(Level::Violation) => 1,
        Some(level) if arguments.strict && level != Level::Exempt => 1,
        _ => 0,
    }))
}

fn judge(estate: &Estate, deliveries: &[Delivery], mut remarks: Vec<Remark>, arguments: &Arguments) -> Report {
    let user = arguments.estate.user(Some(&estate.controller())).unwrap_or_default();
    // Beside Applications, other files may be patches or samples. What sets up tenancy is applied by some means.
    let is_judged = |object: &&Located| {
        deliveries.is_empty() || matches!(object.value.kind(), "Application" | "AppProject" | "Namespace")
    };
    let (loose, others): (Vec<&Located>, Vec<&Located>) = estate.written.iter().partition(is_judged);
    let mut clusters: BTreeMap<&str, Vec<&Delivery>> = BTreeMap::from([(IN_CLUSTER, Vec::new())]);
    deliveries.iter().for_each(|delivery| clusters.entry(&delivery.cluster).or_default().push(delivery));
    let (mut policies, mut unguarded, spared) = (HashSet::new(), Vec::new(), AtomicUsize::new(0));
    for (cluster, own) in &clusters {
        let is_managed = |one: &&&Delivery| {
            one.namespace == Some(Ok(())) && !one.application.value.at(&plan::NAMESPACE_METADATA).is_null()
        };
        let managed =
            own.iter().filter(is_managed).map(|delivery| namespace_target(&delivery.application.value)).collect();
        let delivered = own.iter().flat_map(|delivery| delivery.delivered());
        let destination = Destination::new(estate, delivered, &arguments.estate).with_namespaces(managed, &user);
        let judge = plan::Judge { estate, destination: &destination, user: &user, spared: &spared };
        remarks.par_extend(own.par_iter().flat_map_iter(|delivery| judge.delivery(delivery)));
        if *cluster == IN_CLUSTER {
            remarks.par_extend(loose.par_iter().flat_map_iter(|object| judge.loose(object)));
        }
        remarks.extend(lint::remarks(&destination));
        let mut known = destination.sources.iter().filter(|source| source.policy.is_some()).peekable();
        if known.peek().is_none() {
            unguarded.extend(
                own.iter().filter(|delivery| delivery.delivered().any(|object| object.value.kind() != "Application")),
            );
        }
        policies.extend(known.map(|source| Id::of(&source.object.value)));
    }
    remarks.extend(unguarded.into_iter().filter(|_| !policies.is_empty()).map(|delivery: &&Delivery| Remark {
        level: Level::NotChecked,
        place: delivery.place_of(&["spec", "destination"]),
        message: format!("no policy is known for the cluster {}: they are all delivered to others", delivery.cluster),
        application: delivery.name(),
        ..Remark::default()
    }));
    remarks.sort();
    remarks.dedup();
    Report {
        remarks,
        names: deliveries.iter().map(Delivery::name).collect(),
        objects: if deliveries.is_empty() {
            loose.iter().filter(|one| Gvk::of(&one.value).group != "kyverno.io").count()
        } else {
            deliveries.iter().map(|delivery| delivery.targets.len()).sum()
        },
        policies: policies.len(),
        undelivered: others
            .iter()
            .filter(|one| Gvk::of(&one.value).group != "kyverno.io" && one.value.namespace() != estate.home)
            .count(),
        spared: spared.into_inner(),
    }
}
