//! Loads policies from files.

use std::{path::PathBuf, sync::Arc};

use anyhow::{bail, ensure};
use fairway_manifest::{Gvk, Value};
use fairway_policy::{Exception, Policy, Setting, Severity, is_exception};
use rayon::prelude::*;

use crate::{input::Located, terminal::plain};

pub(crate) struct Loaded {
    pub(crate) policy: Arc<Policy>,
    /// Each begins with its file and line.
    pub(crate) errors: Vec<String>,
    pub(crate) warnings: Vec<String>,
}

/// Objects that are no policy at all are passed over, since they often share a folder with policies.
pub(crate) fn load(paths: &[PathBuf], objects: &[Located]) -> anyhow::Result<Vec<Loaded>> {
    objects.iter().filter(|object| !fairway_policy::is_policy(&object.value)).try_for_each(refuse_lookalike)?;
    let loaded: Vec<Loaded> =
        objects.par_iter().filter(|object| fairway_policy::is_policy(&object.value)).map(compile).collect();
    let names: Vec<String> = paths.iter().map(|path| path.display().to_string()).collect();
    ensure!(!loaded.is_empty(), "there is no ClusterPolicy or Policy in {}", names.join(", "));
    Ok(loaded)
}

/// Every one of `objects` must be a sound exception.
pub(crate) fn exceptions(objects: &[Located]) -> anyhow::Result<Vec<Arc<Exception>>> {
    let compile = |object: &Located| {
        let gvk = Gvk::of(&object.value);
        ensure!(
            is_exception(&object.value),
            "{}: expected a PolicyException of kyverno.io; {}/{} is not supported here",
            object.place,
            gvk.group,
            gvk.kind
        );
        let (exception, problems) = Exception::compile(&object.value, Setting::CommandLine);
        match problems.iter().find(|problem| problem.severity == Severity::Error) {
            Some(error) => {
                bail!("{}: exception `{}`: {}", object.place_of(&error.path), exception.name, plain(&error.to_string()))
            }
            None => Ok(Arc::new(exception)),
        }
    };
    objects.iter().map(compile).collect()
}

/// Refuses what is meant as a policy and would otherwise be skipped.
fn refuse_lookalike(object: &Located) -> anyhow::Result<()> {
    let (Gvk { group, kind, .. }, place) = (Gvk::of(&object.value), &object.place);
    if has_rules(&object.value) {
        bail!("{place}: a policy needs `apiVersion: kyverno.io/v1`, and `kind: ClusterPolicy` or `kind: Policy`");
    }
    if is_exception(&object.value) {
        bail!(
            "{place}: give an exception with --exception or under `exceptions`, or pass --exceptions-within-policies"
        );
    }
    if fairway_policy::is_cleanup_policy(&object.value) || kind == "GlobalContextEntry" {
        bail!("{place}: a {kind} runs only in a cluster");
    }
    if matches!(group.as_str(), "kyverno.io" | "policies.kyverno.io" | "json.kyverno.io")
        || kind.contains("AdmissionPolicy")
    {
        bail!("{place}: the kind {kind} is not supported by Fairway yet");
    }
    Ok(())
}

/// Whether it is written as a policy, whatever it calls itself.
pub(crate) fn has_rules(object: &Value) -> bool {
    object.at(&["spec", "rules"]).items().iter().any(|rule| {
        rule.given("match").is_some() && ["validate", "mutate", "generate"].iter().any(|key| rule.given(key).is_some())
    })
}

fn compile(object: &Located) -> Loaded {
    let compiled = fairway_policy::compile(&object.value, Setting::CommandLine);
    let [errors, warnings] = [Severity::Error, Severity::Warning].map(|severity| {
        let lines = compiled
            .problems(severity)
            .map(|problem| format!("{}: policy `{}`: {problem}", object.place_of(&problem.path), compiled.policy.name));
        lines.map(|line| plain(&line).into_owned()).collect()
    });
    Loaded { policy: Arc::new(compiled.policy), errors, warnings }
}
