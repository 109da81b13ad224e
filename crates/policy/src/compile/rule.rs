//! Compiles one rule.

use fairway_manifest::{Text, Value};

use super::{Compiler, Source, duty, lint};
use crate::{
    Action, Operation, Operations, Rule, RuleKind,
    language::{BUILT_IN_VARIABLES, Body, Template},
    matching::{Filter, Reach},
};

pub(super) fn kind_of(rule: &Value) -> RuleKind {
    match (rule.field("mutate"), rule.field("generate")) {
        (mutate, _) if !mutate.field("targets").is_empty() => RuleKind::MutateExisting,
        (mutate, _) if !mutate.is_empty() => RuleKind::Mutate,
        (_, generate) if !generate.is_empty() => RuleKind::Generate,
        _ => RuleKind::Validate,
    }
}

pub(super) fn compile(source: &Source<'_>, kind: RuleKind, spec: &Source<'_>, compiler: &mut Compiler) -> Rule {
    compiler.variables =
        BUILT_IN_VARIABLES.into_iter().chain((kind == RuleKind::Cleanup).then_some("target")).map(Text::from).collect();
    let (mut match_entries, mut exclude_entries) = (Vec::new(), Vec::new());
    let matches = Filter::compile(&source.field("match"), compiler, &mut match_entries).unwrap_or_else(|| {
        if !compiler.has_error_in(&source.field("match")) {
            compiler.error(&source.field("match"), "the rule matches nothing: give `any`, `all` or `resources`");
        }
        Filter::Any(Vec::new())
    });
    let exclude = source.field("exclude");
    // An exclusion that was not understood must not widen, so a broken one excludes nothing.
    let excludes =
        Filter::compile(&exclude, compiler, &mut exclude_entries).filter(|_| !compiler.has_error_in(&exclude));
    let reach = Reach::of(&matches);
    match_entries.push((source.field("match").path, reach.clone()));
    if exclude_entries.is_empty() {
        exclude_entries.extend(excludes.as_ref().map(|filter| (exclude.path.clone(), Reach::of(filter))));
    }
    if !compiler.has_error_in(source) {
        lint::dead_entries(&reach, match_entries, exclude_entries, compiler);
    }

    let validate = source.field("validate");
    let body = Body::compile(source, kind, compiler);
    let never = excludes.as_ref().map(Filter::certain_operations).unwrap_or_default();
    let targets = reach.targets(operations(kind, source.value.field("match")).without(never));
    lint::rule(source, &targets, compiler);
    let tests_requester = matches.tests_requester() || excludes.as_ref().is_some_and(Filter::tests_requester);
    let needs_request = tests_requester || targets.iter().any(|target| !target.operations.contains(Operation::Create));
    let mut duty = duty::compile(source, spec.value, kind, &targets, compiler);
    duty.needs_request |= needs_request;
    if tests_requester && kind == RuleKind::Cleanup {
        compiler.error(source, "a cleanup has no requester, so subjects and roles cannot be used");
    }

    let own_action = validate.value.given("failureAction").or_else(|| image_action(source.value));
    Rule {
        name: source.value.field("name").text().into(),
        kind,
        duty,
        is_scannable: !needs_request,
        needs_requester: tests_requester
            || source
                .value
                .any_string(&|text| text.contains("request.userInfo") || text.contains("serviceAccountName")),
        reads_status: source.value.any_string(&|text| text.contains("status")),
        targets,
        matches,
        excludes,
        action: action(own_action.unwrap_or(spec.value.field("validationFailureAction"))),
        overrides: compile_overrides(&validate.field("failureActionOverrides"), compiler),
        has_own_action: own_action.is_some(),
        allows_existing_violations: validate.value.field("allowExistingViolations").as_bool().unwrap_or(true),
        reads_roles: source
            .value
            .any_string(&|text| text.contains("request") && (text.contains("roles") || text.contains("clusterRoles"))),
        message: Template::of_field(&validate.field("message"), compiler),
        body: body.ok_or_else(|| "it has nothing to check".to_owned()),
    }
}

/// Only a validate rule covers every operation without naming it.
fn operations(kind: RuleKind, block: &Value) -> Operations {
    let is_covered = |operation: &Operation| match (kind, operation) {
        (RuleKind::Validate, _) | (_, Operation::Create | Operation::Update) => true,
        (RuleKind::Generate | RuleKind::MutateExisting, Operation::Connect) => true,
        _ => block.any_string(&|text| text == operation.name()),
    };
    Operation::ALL.into_iter().filter(is_covered).collect()
}

/// A stored `verifyImages` rule cannot be run. Its action still decides whether that blocks.
fn image_action(rule: &Value) -> Option<&Value> {
    let actions = rule.field("verifyImages").items().iter().filter_map(|entry| entry.given("failureAction"));
    actions.max_by_key(|given| action(given) == Action::Enforce)
}

/// What is not plainly Audit is Enforce, so that a slip in a stored policy does not turn it off.
fn action(value: &Value) -> Action {
    if value.is_empty() || value.text().eq_ignore_ascii_case("audit") { Action::Audit } else { Action::Enforce }
}

pub(super) fn compile_overrides(source: &Source<'_>, compiler: &mut Compiler) -> Vec<(Filter, Action)> {
    let each = |entry: Source<'_>| {
        let parts = Filter::of_resources(&entry, compiler);
        (!parts.is_empty()).then(|| (Filter::All(parts), action(entry.value.field("action"))))
    };
    source.items().filter_map(each).collect()
}
