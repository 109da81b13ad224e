//! What a rule does once it matches: its gate, then its exceptions, then its work.

use fairway_manifest::Text;

use super::{
    Scope, Template,
    check::{CHECKS, Check},
    gate::{During, Fault, Gate, Passage},
    generation::Generation,
    mutation::Mutation,
    targets::Targets,
};
use crate::{
    Clause, RuleKind, Status,
    compile::{Compiler, Source},
    exception,
    pod_security::PodSecurity,
    verdict::{Note, Outcome},
};

#[derive(Debug)]
pub(crate) struct Body {
    gate: Gate,
    properties: Vec<(Text, Template)>,
    work: Work,
}

#[derive(Debug)]
enum Work {
    Check(Check),
    PodSecurity(PodSecurity),
    Mutate(Mutation),
    MutateExisting(Targets),
    Generate(Generation),
    /// Passing the gate is all.
    Select,
}

impl Body {
    pub(crate) fn compile(source: &Source<'_>, kind: RuleKind, compiler: &mut Compiler) -> Option<Self> {
        let gate =
            Gate::compile(source, if kind == RuleKind::Cleanup { "conditions" } else { "preconditions" }, compiler);
        let property =
            |(key, text): (&str, Source<'_>)| (key.into(), Template::compile(text.value.text(), &text, compiler));
        let properties = source.field("reportProperties").entries().map(property).collect();
        if kind == RuleKind::Cleanup {
            return Some(Self { gate, properties, work: Work::Select });
        }
        let (_, inner) = compiler.one_of(source, &["validate", "mutate", "generate"])?;
        let work = match kind {
            RuleKind::Mutate => Work::Mutate(Mutation::compile(&inner, compiler)?),
            RuleKind::MutateExisting => Work::MutateExisting(Targets::compile(&inner, compiler)?),
            RuleKind::Generate => Work::Generate(Generation::compile(&inner, compiler)?),
            _ => match compiler.one_of(&inner, &[&CHECKS[..], &["podSecurity"]].concat())? {
                ("podSecurity", standard) => Work::PodSecurity(PodSecurity::compile(&standard, compiler)),
                (kind, check) => Work::Check(Check::compile(kind, &check, compiler)),
            },
        };
        Some(Self { gate, properties, work })
    }

    /// With `only_selects`, a rule that would do its work passes without doing it.
    pub(crate) fn run(&self, scope: &Scope<'_>, only_selects: bool) -> Result<Option<Outcome>, Fault> {
        let scope = &match self.work {
            Work::Select => scope.with_variable("target", &scope.run.request.subject),
            _ => *scope,
        };
        Ok(match self.gate.pass(scope, |scope| self.work(scope, only_selects))? {
            Passage::Through(outcome) => outcome,
            Passage::Stopped(message) => Some(Outcome::new(Status::Skip, message)),
        })
    }

    pub(crate) fn explain(&self, scope: &Scope<'_>, clauses: &mut Vec<Clause>) {
        self.gate.explain(scope, clauses, |scope, clauses| {
            clauses.extend(scope.run.policy.exceptions.iter().map(|exception| exception.explain(scope)));
            if let Work::Check(check) = &self.work {
                check.explain(scope, clauses);
            }
        });
    }

    fn work(&self, scope: &Scope<'_>, only_selects: bool) -> Result<Option<Outcome>, Fault> {
        let exceptions = exception::covering(scope).during("failed to match an exception")?;
        let mut outcome = match &self.work {
            Work::PodSecurity(standard) => standard.run(scope, &exceptions).during("failed to check the Pod")?,
            _ if !exceptions.is_empty() => Some(exception::skip(&exceptions)),
            Work::Check(check) => check.run(scope)?,
            Work::Mutate(mutation) => mutation.run(scope)?,
            Work::MutateExisting(targets) if !only_selects => Some(targets.run(scope)?),
            Work::Generate(generation) if !only_selects => Some(generation.run(scope)?),
            _ => Some(Outcome::pass(Note::Passed)),
        };
        if let Some(Outcome { properties, .. }) = &mut outcome {
            for (key, template) in &self.properties {
                let text = template.message(scope).during("failed to make a report property")?;
                *properties = properties.with(&[key], text.into());
            }
        }
        Ok(outcome)
    }
}
