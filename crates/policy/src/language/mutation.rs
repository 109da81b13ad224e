//! What a mutate rule, or a turn of its `foreach`, does to an object.

use fairway_jmespath::Error;
use fairway_manifest::Value;

use super::{
    Scope, anchored_patch,
    gate::{During, Fault, Loop},
    patch_text::PatchText,
    resolve_references,
    tree::Tree,
};
use crate::{
    Effect, Status,
    compile::{Compiler, Source},
    verdict::Outcome,
};

const SUBSTITUTION: &str = "variable substitution failed";
const PATCHING: &str = "failed to patch resource";

#[derive(Debug)]
pub(super) enum Mutation {
    Overlay(Tree),
    Operations(PatchText),
    /// Each loop, and whether it goes from the last element to the first.
    Each(Vec<(Loop<Mutation>, bool)>),
}

impl Mutation {
    pub(super) fn compile(source: &Source<'_>, compiler: &mut Compiler) -> Option<Self> {
        Some(match compiler.one_of(source, &["patchStrategicMerge", "patchesJson6902", "foreach"])? {
            ("patchesJson6902", text) => Self::Operations(PatchText::compile(&text, compiler)?),
            ("foreach", loops) => {
                let each = |entry: Source<'_>| {
                    // An overlay puts its items first, so going backwards leaves a list in its order.
                    let is_descending = match entry.value.field("order").text() {
                        "" => entry.given("patchStrategicMerge").is_some(),
                        order => order == "Descending",
                    };
                    Some((Loop::compile(&entry, compiler, |compiler| Self::compile(&entry, compiler))?, is_descending))
                };
                Self::Each(loops.items().filter_map(each).collect())
            }
            (_, patch) => {
                let resolved =
                    resolve_references(patch.value).map_err(|message| compiler.error(&patch, message)).ok()?;
                if resolved.as_object().is_none() && !resolved.text().contains("{{") {
                    compiler.error(&patch, format!("expected a map, found {}", resolved.type_name()));
                }
                Self::Overlay(Tree::compile(&patch.with_value(&resolved).as_pattern_root(), compiler))
            }
        })
    }

    /// A deletion has no object to change, and so no outcome.
    pub(super) fn run(&self, scope: &Scope<'_>) -> Result<Option<Outcome>, Fault> {
        let object = &scope.run.request.subject;
        if scope.is_deletion() {
            return Ok(None);
        }
        let patched = self.apply(object, scope, true)?;
        Ok(Some(match self {
            _ if patched != *object => {
                Outcome { effect: Effect::Patched(patched), ..Outcome::new(Status::Pass, mutated(object)) }
            }
            Self::Each(_) => Outcome::new(Status::Skip, "0 elements processed"),
            _ => Outcome::new(Status::Skip, "no patches applied"),
        }))
    }

    /// If it `is_subject`, each entry of a `foreach` finds the work of those before it in `request.object`.
    pub(super) fn apply(&self, object: &Value, scope: &Scope<'_>, is_subject: bool) -> Result<Value, Fault> {
        let budget = scope.run.budget;
        let patched = match self {
            Self::Overlay(tree) => {
                let pattern = tree.evaluate(scope).during(SUBSTITUTION)?;
                match anchored_patch::resolve(&pattern, object, budget).during(PATCHING)? {
                    Some(patch) => fairway_merge::overlay(object, &patch).map_err(Error::Failed).during(PATCHING)?,
                    None => return Ok(object.clone()),
                }
            }
            Self::Operations(text) => {
                let operations = text.evaluate(scope).during(SUBSTITUTION)?;
                budget.spend(64 * operations.len()).during(PATCHING)?;
                let each = |object: Value, operation: &Value| {
                    let patched = fairway_merge::json_patch::apply(&object, operation).map_err(Error::Failed)?;
                    // A copy can double the object, so it is paid for at once.
                    if operation.get("from").is_some() {
                        budget.weigh(&patched)
                    } else {
                        pay_for_copy(&object, &patched, budget)
                    }
                    .map(|()| patched)
                };
                // The API server may ask again, and a later update brings back what was added.
                fairway_merge::json_patch::without_repeats(object, &operations)
                    .into_iter()
                    .try_fold(object.clone(), each)
                    .during(PATCHING)?
            }
            Self::Each(loops) => {
                return loops.iter().try_fold(object.clone(), |object, each| run_loop(each, object, scope, is_subject));
            }
        };
        if patched.as_object().is_none() {
            return Err(Error::Failed("the result is not an object".to_owned())).during(PATCHING);
        }
        if scope.loops == 0 { budget.weigh(&patched) } else { pay_for_copy(object, &patched, budget) }
            .during(PATCHING)
            .map(|()| patched)
    }
}

/// A change copies each map and list on the way to it, and shares the rest.
fn pay_for_copy(old: &Value, new: &Value, budget: &fairway_jmespath::Budget) -> Result<(), Error> {
    let (items, entries) = (new.items(), new.entries());
    if (items.is_empty() || std::ptr::eq(items, old.items()))
        && (entries.is_empty() || std::ptr::eq(entries, old.entries()))
    {
        return Ok(());
    }
    budget.spend(8 + items.len() + entries.len())?;
    old.items().iter().zip(items).try_for_each(|(old, new)| pay_for_copy(old, new, budget))?;
    entries
        .iter()
        .try_for_each(|entry| old.get(&entry.key).map_or(Ok(()), |old| pay_for_copy(old, &entry.value, budget)))
}

fn run_loop(
    (each, is_descending): &(Loop<Mutation>, bool),
    object: Value,
    scope: &Scope<'_>,
    is_subject: bool,
) -> Result<Value, Fault> {
    let request = scope.variable("request").during(SUBSTITUTION)?.unwrap_or_default();
    let request = if is_subject { request.with(&["object"], object.clone()) } else { request };
    let scope = &scope.with_variable("request", &request);
    let mut elements = each.elements(scope)?;
    if *is_descending {
        elements.reverse();
    }
    let patched = elements.iter().try_fold(object, |object, element| {
        Ok(each.turn(element, scope, |scope| each.body.apply(&object, scope, is_subject))?.unwrap_or(object))
    })?;
    scope.run.budget.weigh(&patched).during(PATCHING).map(|()| patched)
}

pub(super) fn mutated(object: &Value) -> String {
    let place = if object.namespace().is_empty() { "" } else { " in namespace " };
    format!("mutated {}/{}{place}{}", object.kind(), object.name(), object.namespace())
}
