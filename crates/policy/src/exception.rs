//! `PolicyException`: named rules are skipped for what it matches.

use std::sync::Arc;

use fairway_jmespath::Error;
use fairway_manifest::{Gvk, Text, Value, object, wildcard};

use crate::{
    Clause, Mark, Policy, Problem, Setting, Severity, Status,
    compile::{Compiler, Source, check_exception},
    language::{BUILT_IN_VARIABLES, Conditions, Scope},
    matching::{Filter, Side, Undecided},
    pod_security::Exclusion,
    verdict::Outcome,
};

#[derive(Debug)]
pub struct Exception {
    pub namespace: Text,
    pub name: Text,
    /// A policy's id, and a pattern for the names of its rules.
    rules: Vec<(Text, Text)>,
    matches: Filter,
    conditions: Conditions,
    applies_to_scans: bool,
    /// If there are any, a `podSecurity` rule is not skipped, and only these are excused.
    pub(crate) controls: Vec<Exclusion>,
}

pub fn is_exception(object: &Value) -> bool {
    object.kind() == "PolicyException" && Gvk::of(object).group == "kyverno.io"
}

impl Exception {
    /// One with an error exempts nothing.
    pub fn compile(object: &Value, setting: Setting) -> (Self, Vec<Problem>) {
        let (root, applies_to_scans) =
            (Source::root(object), object.at(&["spec", "background"]).as_bool() != Some(false));
        let mut compiler = Compiler::new(setting, None, applies_to_scans);
        // Its conditions may read the context of whichever rule it is applied to.
        compiler.knows_all_variables = false;
        compiler.variables = BUILT_IN_VARIABLES.map(Text::from).into();
        check_exception(&root, &mut compiler);
        let spec = root.field("spec");
        let matches = Filter::compile(&spec.field("match"), &mut compiler, &mut Vec::new()).unwrap_or_else(|| {
            compiler.warn(&spec.field("match"), "the exception matches nothing: give `any` or `all`");
            Filter::Any(Vec::new())
        });
        // Unlike in a rule, an empty `any` asks for nothing.
        let written = spec.value.field("conditions");
        let conditions = if written.as_array().is_some() { written.clone() } else { written.compact() };
        let conditions = Conditions::compile(&spec.field("conditions").with_value(&conditions), &mut compiler);
        let controls = Exclusion::compile_all(&spec.field("podSecurity"), &mut compiler);
        let problems = compiler.into_problems();
        let is_sound = problems.iter().all(|problem| problem.severity != Severity::Error);
        let entries = spec.value.field("exceptions").items().iter().filter(|_| is_sound);
        let rules = entries
            .flat_map(|entry| {
                entry.field("ruleNames").texts().map(|rule| (entry.field("policyName").to_text(), rule.into()))
            })
            .collect();
        let (namespace, name) = (object.namespace().into(), object.name().into());
        (Self { namespace, name, rules, matches, conditions, applies_to_scans, controls }, problems)
    }

    /// The ids of the policies that it names.
    pub fn policies(&self) -> impl Iterator<Item = &Text> {
        self.rules.iter().map(|(policy, _)| policy)
    }

    fn patterns(&self, id: &str) -> impl Iterator<Item = &str> {
        self.rules.iter().filter(move |(policy, _)| policy == id).map(|(_, rule)| rule.as_str())
    }

    pub(crate) fn explain(&self, scope: &Scope<'_>) -> Clause {
        let (run, patterns) = (scope.run, self.patterns(&scope.run.policy.id).collect::<Vec<&str>>());
        let is_named = patterns.iter().any(|rule| wildcard::matches(rule, &run.rule.name));
        let named = Clause::new(is_named, format!("ruleNames: [{}]", patterns.join(", "))).seeing(&run.rule.name);
        let parts = [named, self.matches.explain(run, Side::Exclude).under("match")].into_iter();
        Clause::new(
            self.covers(scope).map_or(Mark::Open, Mark::from),
            format!("exception {}/{}", self.namespace, self.name),
        )
        .with_parts(parts.chain(self.conditions.explain("conditions", scope)).collect())
    }

    /// What cannot be decided is not exempt.
    fn covers(&self, scope: &Scope<'_>) -> Result<bool, Error> {
        let run = scope.run;
        run.budget.spend(self.rules.len())?;
        if !self.patterns(&run.policy.id).any(|rule| wildcard::matches(rule, &run.rule.name))
            || (run.request.is_scan && !self.applies_to_scans)
        {
            return Ok(false);
        }
        match self.matches.holds(run, Side::Exclude) {
            Ok(true) => match self.conditions.decide(scope) {
                Err(error) if error.is_interruption() => Err(error),
                decision => Ok(decision.is_ok_and(|decision| decision.holds)),
            },
            Ok(false) | Err(Undecided::Failed(_)) => Ok(false),
            Err(Undecided::Needs(need)) => Err(run.wait_for(need)),
        }
    }
}

impl Policy {
    /// A copy that honours these exceptions.
    pub fn with_exceptions(&self, mut exceptions: Vec<Arc<Exception>>) -> Self {
        exceptions.dedup_by(|a, b| Arc::ptr_eq(a, b));
        Self { exceptions, ..self.clone() }
    }
}

/// The exceptions that cover the rule and the request of a scope.
pub(crate) fn covering<'a>(scope: &Scope<'a>) -> Result<Vec<&'a Exception>, Error> {
    let each =
        |exception: &'a Arc<Exception>| exception.covers(scope).map(|is_so| is_so.then_some(&**exception)).transpose();
    scope.run.policy.exceptions.iter().filter_map(each).collect()
}

/// The outcome of a rule that these exceptions exempt.
pub(crate) fn skip(exceptions: &[&Exception]) -> Outcome {
    let names: Vec<&str> = exceptions.iter().map(|one| one.name.as_str()).collect();
    let ids: Vec<String> =
        exceptions.iter().map(|one| format!("{}/{}", one.namespace, one.name).trim_start_matches('/').into()).collect();
    let message = format!("rule is skipped due to policy exceptions {}", ids.join(", "));
    Outcome { properties: object! { "exceptions": names.join(",") }, ..Outcome::new(Status::Skip, message) }
}
