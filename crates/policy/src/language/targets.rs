//! A mutate rule with `targets`: it changes stored objects, and not the one that set it off.

use fairway_jmespath::Error;
use fairway_manifest::Value;

use super::{
    Scope,
    gate::{During, Fault, Gate, Passage},
    mutation::{Mutation, mutated},
    tree::Tree,
};
use crate::{
    Effect, Selection, Status, TargetPatch,
    compile::{Compiler, Source},
    verdict::Outcome,
};

const SELECTING: &str = "failed to load the targets";

#[derive(Debug)]
pub(super) struct Targets {
    entries: Vec<(Tree, Gate)>,
    mutation: Mutation,
}

impl Targets {
    pub(super) fn compile(source: &Source<'_>, compiler: &mut Compiler) -> Option<Self> {
        let identity = |target: Source<'_>| {
            let fields = target.value.without(&["context"]).without(&["preconditions"]);
            Tree::compile(&target.with_value(&fields), compiler)
        };
        let identities: Vec<Tree> = source.field("targets").items().map(identity).collect();
        compiler.variables.push("target".into());
        let gates = source.field("targets").items().map(|target| Gate::compile(&target, "preconditions", compiler));
        let entries = identities.into_iter().zip(gates).collect();
        Some(Self { entries, mutation: Mutation::compile(source, compiler)? })
    }

    /// A target that cannot be changed does not keep the others from it.
    pub(super) fn run(&self, scope: &Scope<'_>) -> Result<Outcome, Fault> {
        let (mut patches, mut failure) = (Vec::new(), None);
        let mut note = |fault: Fault| {
            if fault.error.is_interruption() {
                return Err(fault);
            }
            failure.get_or_insert(fault);
            Ok(())
        };
        for (identity, gate) in &self.entries {
            let (selection, targets) = match select(identity, scope).during(SELECTING) {
                Ok(found) => found,
                Err(fault) => {
                    note(fault)?;
                    continue;
                }
            };
            for before in targets {
                match gate
                    .pass(&scope.with_variable("target", &before), |scope| self.mutation.apply(&before, scope, false))
                {
                    Ok(Passage::Through(after))
                        if (after.kind(), after.namespace(), after.name())
                            != (before.kind(), before.namespace(), before.name()) =>
                    {
                        Err(Error::Host("a patch may not change the kind, namespace or name of its target".to_owned()))
                            .during(SELECTING)
                            .or_else(&mut note)?
                    }
                    Ok(Passage::Through(after)) if after != before => {
                        patches.push(TargetPatch { selection: selection.clone(), before, after })
                    }
                    Ok(_) => {}
                    Err(fault) => note(fault)?,
                }
            }
        }
        let outcome = match (failure, patches.as_slice()) {
            (Some(fault), _) => Outcome::new(Status::Error, fault.to_string()),
            (None, []) => Outcome::new(Status::Skip, "no patches applied"),
            (None, all) => Outcome::new(
                Status::Pass,
                all.iter().map(|patch| mutated(&patch.before)).collect::<Vec<String>>().join("; "),
            ),
        };
        let properties = fairway_manifest::object! { "patched-target": super::generation::listed(patches.iter().map(|patch| &patch.before)) }.compact();
        Ok(Outcome { properties, effect: Effect::Targets(patches), ..outcome })
    }
}

fn select(identity: &Tree, scope: &Scope<'_>) -> Result<(Selection, Vec<Value>), Error> {
    let mut fields = identity.evaluate(scope)?;
    if let Some(own) = scope.run.policy.namespace.as_ref().filter(|_| fields.field("namespace").is_empty()) {
        fields = fields.with(&["namespace"], own.into());
    }
    let selection = Selection::read(&fields, scope.run.policy)?;
    let found = selection.fetch(fields.field("selector"), scope.run)?;
    let is_meant = |object: &Value| fields.field("uid").is_empty() || fields.field("uid") == object.meta("uid");
    Ok((selection, found.into_iter().filter(is_meant).collect()))
}
