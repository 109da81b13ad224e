//! The remarks on the policies themselves.

use fairway_gitops::Id;
use fairway_manifest::{Gvk, Path, Value, is_builtin_cluster_scoped, object, wildcard};
use fairway_policy::{
    Answer, Evaluation, FULL_STEPS, Need, Phase, Policy, Request, Rule, RuleKind, Severity, Target, World, groups_of,
};

use super::{Level, Remark};
use crate::destination::{Destination, Source};

const SYSTEM_NAMESPACES: [&str; 3] = ["kube-system", "kube-public", "kube-node-lease"];
const CONTROLLER: &str = "system:serviceaccount:kube-system:replicaset-controller";

pub(super) fn remarks(destination: &Destination<'_>) -> Vec<Remark> {
    let mut remarks = Vec::new();
    for source in destination.sources.iter().filter(|source| source.is_from_file()) {
        let remark = |level: Level, path: &Path, message: String| Remark {
            level,
            place: source.object.place_of(path),
            policy: source
                .policy
                .as_ref()
                .map_or_else(|| source.object.value.name().into(), |policy| policy.id.clone()),
            message,
            object: Id::of(&source.object.value).to_string(),
            ..Remark::default()
        };
        for problem in &source.problems {
            let level = if problem.severity == Severity::Error { Level::Violation } else { Level::Lint };
            remarks.push(remark(level, &problem.path, problem.to_string()));
        }
        remarks.extend(
            dead_names(source, destination).into_iter().map(|(path, message)| remark(Level::Lint, &path, message)),
        );
        for (position, rule, message) in system_reaches(source, destination) {
            let path = Path::default().key("spec").key("rules").index(position).key("match");
            remarks.push(Remark { rule: rule.name.clone(), ..remark(Level::Lint, &path, message) });
        }
    }
    for (id, object) in &destination.objects {
        let is_unbuilt = matches!(&*id.group, "policies.kyverno.io" | "json.kyverno.io")
            || id.kind.ends_with("AdmissionPolicy")
            || id.is(crate::estate::ARGO, "ApplicationSet");
        let remark = |level: Level, message: String| Remark {
            level,
            place: object.place.clone(),
            message,
            object: id.to_string(),
            ..Remark::default()
        };
        remarks.extend(
            is_unbuilt
                .then(|| remark(Level::NotChecked, format!("the kind {} is not supported by Fairway yet", id.kind))),
        );
    }
    remarks
}

/// The kinds, policies and rules that it names, and that there cannot be or are not.
fn dead_names(source: &Source, destination: &Destination<'_>) -> Vec<(Path, String)> {
    let (spec, mut found) = (Path::default().key("spec"), Vec::new());
    let rules = source.policy.iter().flat_map(|policy| policy.rules.iter().enumerate());
    for (position, rule) in rules.take(source.object.value.at(&["spec", "rules"]).items().len()) {
        let lower = rule.targets.iter().filter(|target| target.kind.kind.starts_with(char::is_lowercase));
        let message = |target: &Target| format!("`{}` can never apply: a kind begins with a capital", target.kind);
        found.extend(lower.map(|target| (spec.key("rules").index(position).key("match"), message(target))));
    }
    let policies = || destination.sources.iter().filter_map(|source| source.policy.as_deref());
    for (position, entry) in source.object.value.at(&["spec", "exceptions"]).items().iter().enumerate() {
        let (path, id) = (spec.key("exceptions").index(position), entry.field("policyName").text());
        let Some(policy) = policies().find(|policy| policy.id == id) else {
            found.push((path, format!("no policy {id} is known")));
            continue;
        };
        let is_there = |name: &str| {
            name.starts_with("autogen-") || policy.rules.iter().any(|rule| wildcard::matches(name, &rule.name))
        };
        let missing = entry.field("ruleNames").texts().filter(|name| !is_there(name));
        found.extend(missing.map(|name| (path.key("ruleNames"), format!("the policy {id} has no rule {name}"))));
    }
    found
}

/// The written rules that would deny Kubernetes' own controllers in a system namespace.
fn system_reaches<'a>(source: &'a Source, destination: &Destination<'_>) -> Vec<(usize, &'a Rule, String)> {
    let Some(policy) = source
        .policy
        .as_deref()
        .filter(|policy| policy.namespace.is_none() && policy.admission && !source.is_refused())
    else {
        return Vec::new();
    };
    let written = policy.rules.iter().enumerate().take(source.object.value.at(&["spec", "rules"]).items().len());
    let reach = |(position, rule): (usize, &'a Rule)| {
        let is_reached =
            |namespace: &&str| rule.targets.iter().any(|target| reaches(policy, rule, target, namespace, destination));
        let reached: Vec<&str> = SYSTEM_NAMESPACES.into_iter().filter(is_reached).collect();
        let caveat = if destination.has_settings {
            ""
        } else {
            ", unless the cluster's resourceFilters spare them, as they do by default"
        };
        let message =
            format!("this Enforce rule reaches system namespaces ({}){caveat}: exclude them", reached.join(", "));
        // The other two hold next to nothing.
        reached.contains(&"kube-system").then_some((position, rule, message))
    };
    written.filter(|(_, rule)| rule.kind == RuleKind::Validate).filter_map(reach).collect()
}

fn reaches(policy: &Policy, rule: &Rule, target: &Target, namespace: &str, destination: &Destination<'_>) -> bool {
    let or = |part: &str, default: &str| if wildcard::is_pattern(part) { default.to_owned() } else { part.to_owned() };
    let gvk = Gvk::new(&or(&target.kind.group, ""), &or(&target.kind.version, "v1"), &or(&target.kind.kind, "Pod"));
    let is_outside = gvk.kind.starts_with(char::is_lowercase)
        || is_builtin_cluster_scoped(&gvk)
        || gvk.kind.starts_with("Cluster")
        || gvk.kind.ends_with("Class")
        || gvk.kind == "CustomResourceDefinition";
    let object = object! { "apiVersion": gvk.api_version(), "kind": &gvk.kind, "metadata": object! { "name": "probe", "namespace": namespace } };
    let review = object! {
        "namespace": namespace, "name": "probe", "object": &object, "oldObject": object, "subResource": or(&target.kind.subresource, ""),
        "userInfo": object! { "username": CONTROLLER, "groups": Value::array(groups_of(CONTROLLER)) },
    };
    target.operations.iter().filter(|_| !is_outside).any(|operation| {
        let request = Request::new(review.with(&["operation"], operation.name().into()), gvk.clone(), operation);
        let evaluation = Evaluation {
            phase: Phase::Validate,
            request: &request,
            world: &Unlabelled,
            now: jiff::Timestamp::now(),
            steps: FULL_STEPS,
        };
        !(destination.has_settings && destination.admission.published.settings.skips_object(&request))
            && policy.enforces(rule, evaluation)
    })
}

/// Namespaces as Kubernetes makes them.
struct Unlabelled;

impl World for Unlabelled {
    fn answer(&self, need: &Need) -> Option<Answer> {
        Some(match need {
            Need::NamespaceLabels(name) => Answer::Found(object! { "kubernetes.io/metadata.name": name }),
            _ => Answer::Unavailable,
        })
    }
}
