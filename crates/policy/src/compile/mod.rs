//! From the text of a policy to a [`Policy`], with every problem found on the way.

mod autogen;
mod compiler;
mod crd;
mod duty;
mod lint;
mod rule;
mod schema;
mod shape;
mod source;

use std::collections::HashSet;

use fairway_manifest::{Gvk, Text, Value, text};

pub(crate) use compiler::Compiler;
pub use compiler::{Problem, Setting, Severity, unknown};
pub use crd::crds;
pub use duty::{Duty, Permission};
pub(crate) use source::Source;

use crate::{FailurePolicy, Policy, Rule, RuleKind, is_cleanup_policy};

const DEFAULT_TIMEOUT_SECONDS: i64 = 10;

#[derive(Debug)]
pub struct Compiled {
    /// A rule with an error is kept, and gives an error for whatever it matches.
    pub policy: Policy,
    pub problems: Vec<Problem>,
    /// The rules generated for Pod controllers, as they would be written.
    pub generated: Vec<Value>,
}

impl Compiled {
    pub fn problems(&self, severity: Severity) -> impl Iterator<Item = &Problem> {
        self.problems.iter().filter(move |problem| problem.severity == severity)
    }
}

pub fn is_policy(object: &Value) -> bool {
    let gvk = Gvk::of(object);
    gvk.group == "kyverno.io" && matches!(gvk.kind.as_str(), "ClusterPolicy" | "Policy")
}

pub(crate) fn check_exception(root: &Source<'_>, compiler: &mut Compiler) {
    shape::check(&schema::EXCEPTION, root, compiler);
}

pub(crate) fn check_global(root: &Source<'_>, compiler: &mut Compiler) {
    shape::check(&schema::GLOBAL, root, compiler);
}

/// Compiles a `ClusterPolicy` or a `Policy`. A cleanup policy compiles to one with a single rule.
pub fn compile(object: &Value, setting: Setting) -> Compiled {
    let root = Source::root(object);
    let spec = root.field("spec");
    let namespace: Option<Text> = (!object.kind().starts_with("Cluster"))
        .then(|| if object.namespace().is_empty() { "default" } else { object.namespace() }.into());
    let flag = |key: &str, default: bool| spec.value.field(key).as_bool().unwrap_or(default);
    // A rule that runs after its request is told who asked.
    let is_deferred =
        spec.value.field("rules").items().iter().any(|rule| rule::kind_of(rule) == RuleKind::MutateExisting);
    let mut compiler = Compiler::new(setting, namespace.clone(), flag("background", true) && !is_deferred);
    let is_cleanup = is_cleanup_policy(object);
    shape::check(if is_cleanup { &schema::CLEANUP } else { &schema::POLICY }, &root, &mut compiler);
    lint::policy(&root, &mut compiler);

    let overrides = rule::compile_overrides(&spec.field("validationFailureActionOverrides"), &mut compiler);
    let written = spec.field("rules").items().map(|rule| (rule::kind_of(rule.value), rule));
    let written = written.chain(is_cleanup.then(|| (RuleKind::Cleanup, spec.clone())));
    let mut rules: Vec<Rule> = written.map(|(kind, rule)| rule::compile(&rule, kind, &spec, &mut compiler)).collect();
    let mut generated = Vec::new();
    // The written rules have already reported whatever is wrong with those made from them.
    let mut quiet = Compiler::new(setting, namespace.clone(), false);
    let mut origins: Vec<usize> = (0..rules.len()).collect();
    let written: HashSet<Text> = rules.iter().map(|rule| rule.name.clone()).collect();
    for (origin, value) in
        autogen::generate(object, setting).into_iter().filter(|(_, rule)| !written.contains(rule.field("name").text()))
    {
        rules.push(rule::compile(&Source::root(&value), rule::kind_of(&value), &spec, &mut quiet));
        origins.push(origin);
        generated.push(value);
    }
    let problems = compiler.into_problems();
    for (rule, origin) in rules.iter_mut().zip(origins) {
        if let Some(problem) = problems.iter().find(|problem| problem.breaks_rule(origin)) {
            rule.body = Err(problem.to_string());
        }
    }

    let webhook =
        |key: &str, older: &str| spec.value.field("webhookConfiguration").given(key).unwrap_or(spec.value.field(older));
    let ignores_failure = webhook("failurePolicy", "failurePolicy").text() == "Ignore";
    let policy = Policy {
        id: namespace.as_ref().map_or(object.name().into(), |namespace| text!("{namespace}/{}", object.name())),
        reference: object.reference(),
        name: object.name().into(),
        namespace,
        annotations: object.meta("annotations").clone(),
        rules: rules.into(),
        admission: flag("admission", true),
        background: flag("background", true),
        is_reported: object.meta("labels").get("reports.kyverno.io/disabled").is_none(),
        exceptions: Vec::new(),
        emit_warning: flag("emitWarning", false),
        failure_policy: if ignores_failure { FailurePolicy::Ignore } else { FailurePolicy::Fail },
        timeout_seconds: webhook("timeoutSeconds", "webhookTimeoutSeconds")
            .as_i64()
            .unwrap_or(DEFAULT_TIMEOUT_SECONDS)
            .clamp(1, 30),
        match_conditions: spec.value.at(&["webhookConfiguration", "matchConditions"]).clone(),
        overrides: overrides.into(),
        stops_at_first_rule: spec.value.field("applyRules").text() == "One",
    };
    Compiled { policy, problems, generated }
}
