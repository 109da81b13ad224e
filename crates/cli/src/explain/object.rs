//! `fairway explain` for an object in a file or in a cluster.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use fairway_gitops::{Id, applied_form, secrets};
use fairway_manifest::{Gvk, Value};
use fairway_policy::{Clause, Mark, Operation, Policy, Severity, Status, is_exception, is_policy};
use fairway_preflight::{Bearing, Judgement, Ruling, Write};

use super::Account;
use crate::{
    destination::{Destination, Source},
    estate::{self, Estate},
    input::{Located, Place},
    judge,
    remote::Remote,
};

/// What describes the surroundings. It is explained only if the paths have nothing else.
const SURROUNDINGS: [&str; 4] = ["Namespace", "RoleBinding", "ClusterRoleBinding", "CustomResourceDefinition"];

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Arguments {
    /// Files or folders with objects, policies and exceptions, or a live object as KIND/NAME. With no policy among
    /// them, those of the cluster are read
    #[arg(value_name = "PATH", required_unless_present = "resource")]
    paths: Vec<PathBuf>,
    /// Explain only this file or live object. The paths then give its surroundings
    #[arg(short, long, value_name = "PATH")]
    resource: Vec<PathBuf>,
    /// The namespace of a live object, and of one that names none
    #[arg(short, long, value_name = "NS", default_value = "default")]
    namespace: String,
    /// Show only this policy
    #[arg(long, value_name = "NAME")]
    policy: Vec<String>,
    /// [default: UPDATE for a file whose object is in the cluster, or else CREATE]
    #[arg(long, value_parser = ["CREATE", "UPDATE", "DELETE"], ignore_case = true)]
    operation: Option<String>,
    /// Explain an update of this subresource
    #[arg(long, value_parser = ["scale", "status", "ephemeralcontainers"], conflicts_with = "operation")]
    subresource: Option<String>,
    #[command(flatten)]
    estate: estate::Flags,
}

pub(super) fn explain(arguments: &Arguments) -> anyhow::Result<Vec<Account>> {
    let is_live = |path: &&PathBuf| !path.exists() && path.components().count() == 2 && !has_file_ending(path);
    let (live, given): (Vec<&PathBuf>, Vec<&PathBuf>) =
        arguments.paths.iter().chain(&arguments.resource).partition(is_live);
    let read = |wanted: &[PathBuf]| {
        estate::read_objects(&wanted.iter().filter(|path| given.contains(path)).cloned().collect::<Vec<PathBuf>>())
    };
    let (mut objects, mut subjects) = (read(&arguments.paths)?, read(&arguments.resource)?);
    let has_policies = objects.iter().any(|object| is_policy(&object.value));
    let remote = arguments.estate.connect(!live.is_empty() || !has_policies);
    let remote = remote.with_context(|| match live.first() {
        Some(name) => format!("{} is no file, and there is no cluster to find it in", name.display()),
        None if has_policies => "cannot read the cluster".to_owned(),
        None => "there is no policy in the paths, and no cluster to read them from".to_owned(),
    })?;
    for (name, remote) in live.iter().zip(std::iter::repeat(remote.as_ref()).flatten()) {
        subjects.push(Located {
            value: find(remote, &name.to_string_lossy(), &arguments.namespace)?,
            place: Place::default(),
        });
    }
    if subjects.is_empty() {
        let candidates = objects.iter().filter(|object| {
            object.value.given("metadata").is_some() && !is_policy(&object.value) && !is_exception(&object.value)
        });
        let is_only_surroundings = candidates.clone().all(|object| SURROUNDINGS.contains(&object.value.kind()));
        subjects = candidates
            .filter(|object| is_only_surroundings || !SURROUNDINGS.contains(&object.value.kind()))
            .cloned()
            .collect();
    }
    ensure!(!subjects.is_empty(), "there is no object to explain: give its file, or KIND/NAME");
    objects
        .iter_mut()
        .filter(|object| object.value.kind() == "Policy" && object.value.namespace().is_empty())
        .for_each(|policy| {
            policy.value = policy.value.with(&["metadata", "namespace"], arguments.namespace.as_str().into());
        });
    let estate = Estate::new(&objects, remote, Some("kyverno"))?;
    let own =
        || estate.remote.as_ref().map_or(Ok(Value::Null), |remote| remote.runtime.block_on(remote.cluster.identity()));
    let user = arguments.estate.user(None).map_or_else(own, Ok)?;
    let destination =
        Destination::new(&estate, std::iter::empty(), &arguments.estate).with_namespaces(Vec::new(), &user);
    for name in &arguments.policy {
        ensure!(
            destination.sources.iter().flat_map(|source| &source.policy).any(|policy| is_named(policy, name)),
            "there is no policy {name}"
        );
    }
    let mut rehearsal = destination.rehearsal(&user);
    rehearsal.explains = true;
    let account = |subject: Located| {
        judge::check_kind(&subject.value, &subject.place)?;
        let write = write(&subject, &estate, &destination, arguments)?;
        Ok(account(&subject, &write, &rehearsal.judge(&write), &user, &destination, &estate, arguments))
    };
    subjects.into_iter().map(account).collect()
}

fn has_file_ending(path: &Path) -> bool {
    path.extension().is_some_and(|end| ["yaml", "yml", "json"].iter().any(|known| end == *known))
}

fn is_named(policy: &Policy, name: &str) -> bool {
    policy.name == name || policy.id == name
}

/// `KIND/NAME`, where the kind is as kubectl takes it.
fn find(remote: &Remote, wanted: &str, namespace: &str) -> anyhow::Result<Value> {
    let (kind, name) = wanted.split_once('/').unwrap_or_default();
    let resource = remote
        .discovery
        .named(kind)
        .with_context(|| format!("{wanted} is no file, and the cluster serves no kind `{kind}`"))?;
    let found = remote.get(&resource.gvk, namespace, name)?;
    ensure!(
        !found.is_null(),
        "there is no {} {name}{}",
        resource.gvk.kind,
        if resource.is_namespaced { format!(" in {namespace}") } else { String::new() }
    );
    Ok(found)
}

fn write(
    subject: &Located,
    estate: &Estate,
    destination: &Destination<'_>,
    arguments: &Arguments,
) -> anyhow::Result<Write> {
    let object =
        secrets::with_data(&estate.placed(&subject.value, &arguments.namespace)).map_err(anyhow::Error::msg)?;
    let remote = estate.remote.as_ref().filter(|_| !subject.place.file.is_empty() && !object.name().is_empty());
    let live = remote
        .map(|remote| remote.get(&Gvk::of(&object), object.namespace(), object.name()))
        .transpose()?
        .filter(|live| !live.is_null());
    let asked = arguments.operation.as_ref().and_then(|name| Operation::parse(&name.to_uppercase()));
    let (object, old) = match (asked.or(arguments.subresource.as_ref().map(|_| Operation::Update)), live) {
        (Some(Operation::Create), _) | (None, None) => (object, Value::Null),
        (Some(Operation::Delete), live) => (Value::Null, live.unwrap_or(object)),
        (_, Some(live)) => (applied_form(&object, &live), live),
        (_, None) => (object.clone(), fairway_merge::with_defaults(&object, &Value::Null)),
    };
    Ok(Write {
        subresource: arguments.subresource.as_deref().unwrap_or_default().into(),
        ..destination.write(object, old)
    })
}

fn account(
    subject: &Located,
    write: &Write,
    judgement: &Judgement,
    user: &Value,
    destination: &Destination<'_>,
    estate: &Estate,
    arguments: &Arguments,
) -> Account {
    let mut routing = judgement.routing.clone();
    if estate.remote.is_some() {
        let registered = Clause::new(
            if estate.published.is_some() { Mark::Holds } else { Mark::Open },
            "Fairway's webhooks are registered",
        );
        routing.insert(
            0,
            if estate.published.is_some() {
                registered
            } else {
                registered.seeing("none, so its default settings are assumed")
            },
        );
    }
    if write.operation() == Operation::Update && write.subresource.is_empty() && write.old.meta("uid").is_null() {
        routing.push(Clause::new(Mark::Plain, "there is no live object, so the old one is taken to be the same"));
    }
    let is_spared = judgement.is_spared();
    let mut clauses = vec![Clause::new(!is_spared, "the request reaches the policies").with_parts(routing)];
    for source in &destination.sources {
        let Some(policy) = source.policy.as_deref() else { continue };
        if arguments.policy.is_empty() || arguments.policy.iter().any(|name| is_named(policy, name)) {
            let mut parts = circumstances(source, policy, write.subject(), destination);
            if policy.namespace.as_ref().is_none_or(|own| own == write.subject().namespace()) {
                parts.extend(rules(policy, judgement, subject));
            }
            clauses.push(
                Clause::new(Mark::Plain, format!("{} {}", source.object.value.kind(), policy.id)).with_parts(parts),
            );
        }
    }
    let reason = |ruling: &Ruling, text: &str| format!("{}/{}: {text}", ruling.policy.id, ruling.finding.rule);
    let open = |ruling: &Ruling| match &ruling.bearing {
        Bearing::Open(cause)
            if ruling.policy.may_enforce() || ruling.finding.kind == fairway_policy::RuleKind::Mutate =>
        {
            Some(reason(ruling, cause))
        }
        _ => None,
    };
    let denials: Vec<String> = judgement.denials().map(|ruling| reason(ruling, &judgement.message(ruling))).collect();
    let (verdict, reasons) = match (denials, judgement.rulings.iter().filter_map(open).collect::<Vec<String>>()) {
        (denials, _) if !denials.is_empty() => ("denied", denials),
        (_, open) if !open.is_empty() => ("undecided", open),
        _ => (
            "admitted",
            Vec::from_iter(is_spared.then(|| "no policy is asked, whatever its rules would say".to_owned())),
        ),
    };
    let who = user.field("username").as_str().unwrap_or("an unknown user (give one with --as)");
    let what = format!("{}/{}", Id::of(write.subject()), write.subresource);
    clauses.iter_mut().for_each(|clause| redact(clause, write));
    Account {
        subject: format!("{} of {} by {who}", write.operation().name(), what.trim_end_matches('/')),
        clauses,
        verdict,
        reasons,
    }
}

/// What decides, outside its rules, whether a policy has its say.
fn circumstances(source: &Source, policy: &Policy, subject: &Value, destination: &Destination<'_>) -> Vec<Clause> {
    let mut clauses = Vec::new();
    if !source.is_from_file() {
        let ready = source
            .object
            .value
            .at(&["status", "conditions"])
            .items()
            .iter()
            .find(|one| one.field("type").text() == "Ready");
        let saw = ready.map_or("no status yet", |ready| ready.field("message").text());
        clauses.push(
            Clause::new(ready.is_some_and(|ready| ready.field("status").text() == "True"), "it is Ready").seeing(saw),
        );
    }
    for problem in &source.problems {
        let place =
            if source.is_from_file() { format!("{}: ", source.object.place_of(&problem.path)) } else { String::new() };
        clauses.push(match problem.severity {
            Severity::Error => Clause::new(false, "it is valid").seeing(format!("{place}{problem}")),
            Severity::Warning => Clause::new(Mark::Plain, format!("warning: {place}{problem}")),
        });
    }
    clauses.extend((!policy.admission).then(|| Clause::new(false, "it runs at admission").seeing("admission: false")));
    let is_there = |own: &fairway_manifest::Text| {
        Clause::new(own == subject.namespace(), format!("the object is in its namespace, {own}"))
    };
    clauses.extend(policy.namespace.as_ref().map(|own| is_there(own).seeing(subject.namespace())));
    let conditions = policy
        .match_conditions
        .items()
        .iter()
        .map(|one| format!("matchConditions: {}", one.field("expression").text()));
    clauses.extend(conditions.map(|text| Clause::new(Mark::Open, text).seeing("nothing: the API server evaluates it")));
    let counted = match &destination.admission.published.exception_namespace {
        Some(namespace) => format!("only those in {namespace} do"),
        None => "exceptions are not enabled".to_owned(),
    };
    let ignored = destination.admission.ignored_exceptions(policy);
    clauses.extend(ignored.map(|one| {
        Clause::new(false, format!("the exception {}/{} counts", one.namespace, one.name)).seeing(&counted)
    }));
    clauses
}

/// Of a rule and those generated from it, only the ones for the object's kind are shown, or else the written one.
fn rules(policy: &Policy, judgement: &Judgement, subject: &Located) -> Vec<Clause> {
    let own =
        || judgement.explanations.iter().filter(|(owner, _)| owner.id == policy.id).map(|(_, explanation)| explanation);
    let has_twin = |rule: &str| {
        own().any(|other| other.is_for_kind && other.rule.starts_with("autogen-") && other.rule.ends_with(rule))
    };
    let shown = own().filter(|one| one.is_for_kind || !(one.rule.starts_with("autogen-") || has_twin(&one.rule)));
    let clause = |explanation: &fairway_policy::Explanation| {
        let ruling = judgement
            .rulings
            .iter()
            .find(|ruling| ruling.policy.id == policy.id && ruling.finding.rule == explanation.rule);
        let (outcome, remark) = ruling.map_or(("does not apply", None), |ruling| outcome(ruling, judgement, subject));
        let parts =
            explanation.clauses.iter().cloned().chain(remark.map(|text| Clause::new(Mark::Plain, format!("→ {text}"))));
        Clause::new(Mark::Plain, format!("rule {}: {outcome}", explanation.rule)).with_parts(parts.collect())
    };
    shown.map(clause).collect()
}

fn outcome(ruling: &Ruling, judgement: &Judgement, subject: &Located) -> (&'static str, Option<String>) {
    let line = judgement.line_in(&subject.value, ruling).filter(|_| !subject.place.file.is_empty());
    let at = line.map(|line| format!(" (at {}:{line})", subject.place.file)).unwrap_or_default();
    let (finding, failure) = (&ruling.finding, Some(format!("{}{at}", judgement.message(ruling))));
    match (&ruling.bearing, finding.status) {
        (Bearing::Denies, _) => ("denies", failure),
        (Bearing::Audited, _) => ("fails, but does not deny", failure),
        (Bearing::Open(cause), _) => ("undecided", Some(cause.clone())),
        (_, Status::Fail | Status::Error) => ("would fail, but is not asked", failure),
        (_, Status::Skip) => ("is skipped", Some(judgement.message(ruling))),
        _ if finding.patched().is_some() => ("changes the object", None),
        _ if finding.kind.is_deferred() => ("is set off", None),
        _ => ("passes", None),
    }
}

fn redact(clause: &mut Clause, write: &Write) {
    clause.saw = clause.saw.take().map(|saw| write.old.redact(&write.object.redact(&saw)));
    clause.parts.iter_mut().for_each(|part| redact(part, write));
}
