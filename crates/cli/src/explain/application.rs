//! `fairway explain app`.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::Context;
use fairway_gitops::{Id, Setup};
use fairway_manifest::Gvk;
use fairway_policy::{Clause, Mark};

use super::Account;
use crate::{
    deliveries::{self, Delivery, Renderer},
    estate::{self, ARGO, Estate},
    input::{Located, Place},
};

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Arguments {
    /// The Application. Without NS, it is in the control namespace
    #[arg(value_name = "NS/NAME")]
    name: String,
    /// Files or folders with the Application and its project. Without any, the cluster is read
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    deliveries: deliveries::Flags,
    #[command(flatten)]
    estate: estate::Flags,
}

pub(super) fn explain(arguments: &Arguments) -> anyhow::Result<Account> {
    let (objects, remote) =
        (estate::read_objects(&arguments.paths)?, arguments.estate.connect(arguments.paths.is_empty())?);
    let mut estate = Estate::new(&objects, remote, arguments.deliveries.namespace.as_deref())?;
    estate.read_setup()?;
    let (namespace, name) = arguments.name.split_once('/').unwrap_or((&estate.home, &arguments.name));
    let id = Id { group: ARGO.into(), kind: "Application".into(), namespace: namespace.into(), name: name.into() };
    let live = estate
        .remote
        .as_ref()
        .map(|remote| remote.get(&Gvk::new(ARGO, "v1alpha1", "Application"), namespace, name))
        .transpose()?;
    let live = live.filter(|live| !live.is_null()).map(|value| Located { value, place: Place::default() });
    // The controller may have the list as a flag. It writes a status only where it is enabled.
    let is_served = live.as_ref().is_some_and(|live| !live.value.at(&["status", "controllerNamespace"]).is_empty());
    let assumed = if estate.remote.is_none() { Some("*") } else { is_served.then_some(&*id.namespace) };
    let assumed = assumed.filter(|_| estate.listed_namespaces().is_empty()).map(str::to_owned);
    estate.enabled = arguments.deliveries.application_namespaces.clone().or(assumed);
    let renderer = Renderer::new(&arguments.deliveries)?;
    let delivery = match estate.objects.get(&id).cloned().or(live) {
        Some(application) if estate.project_of(&application.value).is_ok() || estate.written.is_empty() => {
            Some(renderer.render(&estate, &application))
        }
        // It, or its project, may be one that another Application delivers.
        known => {
            estate.written.extend(known);
            renderer.render_all(&mut estate)?.into_iter().find(|delivery| Id::of(&delivery.application.value) == id)
        }
    };
    let delivery = delivery.with_context(|| format!("there is no {id}"))?;

    let mut clauses: Vec<Clause> = delivery.gates.iter().map(|gate| gate.clause.clone()).collect();
    let mut reasons: Vec<String> =
        delivery.gates.iter().map(|gate| gate.message.clone()).filter(|text| !text.is_empty()).collect();
    clauses.extend(kinds(&delivery, &mut reasons));
    let has = |mark: Mark| clauses.iter().any(|clause| clause.mark == mark);
    let verdict = if has(Mark::Fails) {
        "denied"
    } else if has(Mark::Open) {
        "undecided"
    } else {
        "admitted"
    };
    reasons.extend((verdict == "admitted").then(|| "by tenancy; `fairway check` also asks the policies".to_owned()));
    Ok(Account { subject: format!("Application {}", delivery.name()), clauses, verdict, reasons })
}

/// A clause for each kind and namespace that it delivers to.
fn kinds(delivery: &Delivery, reasons: &mut Vec<String>) -> Option<Clause> {
    const TEXT: &str = "the project allows each kind, where it goes";
    if let Some(failure) = &delivery.failure {
        reasons.push(failure.clone());
        return Some(Clause::new(Mark::Open, TEXT).seeing("nothing: it could not be rendered"));
    }
    let mut groups: BTreeMap<(String, Option<&String>), Vec<&str>> = BTreeMap::new();
    for target in &delivery.targets {
        let Id { group, kind, namespace, .. } = Id::of(&target.object.value);
        let scope = if namespace.is_empty() { "outside namespaces".to_owned() } else { format!("in {namespace}") };
        let text = format!("{} {scope}", format!("{group}/{kind}").trim_start_matches('/'));
        groups.entry((text, target.refusal.as_ref())).or_default().push(target.object.value.name());
    }
    reasons.extend(groups.keys().filter_map(|(_, refusal)| refusal.cloned()));
    let mut parts: Vec<Clause> = groups
        .iter()
        .map(|((text, refusal), names)| Clause::new(refusal.is_none(), text).seeing(names.join(", ")))
        .collect();
    let holds = parts.iter().all(|part| part.mark == Mark::Holds);
    parts.extend(delivery.namespace.as_ref().map(|permission| match permission {
        Ok(()) => Clause::new(true, "Namespace, for CreateNamespace=true"),
        Err(refusal) => Clause::new(Mark::Open, "Namespace, if CreateNamespace=true has to write it").seeing(refusal),
    }));
    (!parts.is_empty()).then(|| Clause::new(holds, TEXT).with_parts(parts))
}
