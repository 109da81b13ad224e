//! `fairway check`: what tenancy or a policy would refuse, found with no cluster.

mod lint;
mod output;
mod plan;

use std::{
    collections::{BTreeMap, HashSet},
    io::{BufWriter, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::ensure;
use fairway_gitops::{Id, Setup};
use fairway_manifest::Text;
use rayon::prelude::*;

use crate::{
    deliveries::{self, Delivery, Renderer},
    destination::Destination,
    estate::{self, Estate},
    input::{self, Place},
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
}

struct Report {
    remarks: Vec<Remark>,
    /// Those of the Applications.
    names: Vec<String>,
    objects: usize,
    policies: usize,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let files = estate::read_files(&arguments.paths)?;
    let (objects, remote) = (input::objects_in(&files)?, arguments.estate.connect(false)?);
    let mut estate = Estate::new(files, objects, remote, arguments.deliveries.namespace.as_deref())?;
    estate.read_setup()?;
    let is_listed = estate.remote.is_some() && !estate.listed_namespaces().is_empty();
    estate.enabled = arguments.deliveries.application_namespaces.clone().or((!is_listed).then(|| "*".to_owned()));
    let deliveries = Renderer::new(&arguments.deliveries).render_all(&mut estate)?;
    forget_rendered_files(&mut estate, &deliveries);
    let report = judge(&estate, &deliveries, arguments);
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
        Some(_) if arguments.strict => 1,
        _ => 0,
    }))
}

/// A file that an Application reads counts where that delivers it, and only if its project allows that.
fn forget_rendered_files(estate: &mut Estate, deliveries: &[Delivery]) {
    let real = |name: &&str| Path::new(name).canonicalize().ok();
    let targets = deliveries.iter().flat_map(|delivery| &delivery.targets);
    let rendered: HashSet<&str> = targets.map(|target| &*target.object.place.file).collect();
    let given: HashSet<&str> = estate.objects.values().map(|object| &*object.place.file).collect();
    let rendered: HashSet<PathBuf> = rendered.iter().filter_map(real).collect();
    let both: HashSet<String> = given
        .into_iter()
        .filter(|name| real(name).is_some_and(|real| rendered.contains(&real)))
        .map(str::to_owned)
        .collect();
    estate.objects.retain(|id, object| {
        id.is(estate::ARGO, "AppProject") || id.name.starts_with("argocd-") || !both.contains(&*object.place.file)
    });
}

fn judge(estate: &Estate, deliveries: &[Delivery], arguments: &Arguments) -> Report {
    let controller = format!("system:serviceaccount:{}:fairway-gitops-controller", estate.home);
    let user = arguments.estate.user(Some(&controller)).unwrap_or_default();
    let mut clusters: BTreeMap<&str, Vec<&Delivery>> = BTreeMap::new();
    deliveries.iter().for_each(|delivery| clusters.entry(&delivery.cluster).or_default().push(delivery));
    if deliveries.is_empty() {
        clusters.insert("", Vec::new());
    }
    let (mut remarks, mut objects, mut policies) = (Vec::new(), 0, HashSet::new());
    for own in clusters.values() {
        let destination =
            Destination::new(estate, own.iter().flat_map(|delivery| delivery.delivered()), &arguments.estate);
        let judge = plan::Judge { estate, destination: &destination, user: &user };
        remarks.par_extend(own.par_iter().flat_map_iter(|delivery| judge.delivery(delivery)));
        objects += own.iter().map(|delivery| delivery.targets.len()).sum::<usize>();
        if deliveries.is_empty() {
            let loose: Vec<_> = estate.objects.values().filter(|object| !object.place.file.is_empty()).collect();
            objects += loose.len();
            remarks.par_extend(loose.into_par_iter().flat_map_iter(|object| judge.loose(object)));
        }
        remarks.extend(lint::remarks(&destination));
        policies.extend(
            destination
                .sources
                .iter()
                .filter(|source| source.policy.is_some())
                .map(|source| Id::of(&source.object.value)),
        );
    }
    remarks.sort();
    remarks.dedup();
    Report { remarks, names: deliveries.iter().map(Delivery::name).collect(), objects, policies: policies.len() }
}
