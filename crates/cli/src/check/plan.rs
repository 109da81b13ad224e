//! The remarks on one Application: those of tenancy, then those of the policies on each write.

use std::sync::atomic::{AtomicUsize, Ordering};

use fairway_gitops::{
    Difference, IN_CLUSTER, Id, Setup, applied_form, hooks, may_remove,
    plan::{Turn, namespace_target},
    was_last_applied,
};
use fairway_manifest::{Gvk, Value};
use fairway_policy::Mark;
use fairway_preflight::{Bearing, Rehearsal, Ruling, Write};

use super::{Level, Remark};
use crate::{
    deliveries::Delivery,
    destination::{Destination, is_for_updates},
    estate::Estate,
    input::Located,
};

pub(super) const NAMESPACE_METADATA: [&str; 3] = ["spec", "syncPolicy", "managedNamespaceMetadata"];

pub(super) struct Judge<'a> {
    pub(super) estate: &'a Estate,
    pub(super) destination: &'a Destination<'a>,
    pub(super) user: &'a Value,
    /// Counts the writes that the settings keep from the policies.
    pub(super) spared: &'a AtomicUsize,
}

struct Step {
    /// Where its remarks point.
    source: Located,
    write: Write,
    /// Whether it is a namespace that may well be there already.
    is_doubtful: bool,
}

impl Judge<'_> {
    pub(super) fn delivery(&self, delivery: &Delivery) -> Vec<Remark> {
        let own = Remark { place: delivery.application.place.clone(), ..Remark::default() };
        let mut remarks = Vec::new();
        for gate in delivery.gates.iter().filter(|gate| gate.clause.mark != Mark::Holds) {
            let level = if gate.clause.mark == Mark::Open { Level::NotChecked } else { Level::Violation };
            remarks.push(Remark { level, place: gate.place.clone(), message: gate.message.clone(), ..own.clone() });
        }
        for target in &delivery.targets {
            let (place, object) = (&target.object.place, || Id::of(&target.object.value).to_string());
            remarks.extend(target.refusal.clone().map(|message| Remark {
                place: place.clone(),
                message,
                object: object(),
                ..own.clone()
            }));
        }
        let is_child = |object: &&Located| {
            delivery.cluster != IN_CLUSTER && Id::of(&object.value).is(crate::estate::ARGO, "Application")
        };
        remarks.extend(
            delivery.delivered().filter(is_child).map(|child| Remark {
                level: Level::NotChecked,
                place: child.place.clone(),
                message: "an Application in another cluster is for the controller there: check it in a run of its own"
                    .to_owned(),
                object: Id::of(&child.value).to_string(),
                ..Remark::default()
            }),
        );
        let steps = delivery
            .failure
            .clone()
            .map_or_else(|| self.steps(delivery, &mut remarks).map_err(|error| format!("{error:#}")), Err);
        match steps {
            Ok(steps) => {
                let mut rehearsal = self.destination.rehearsal(self.user);
                steps
                    .iter()
                    .enumerate()
                    .for_each(|(position, step)| self.judge(&mut rehearsal, position, step, &mut remarks));
            }
            Err(message) => remarks.push(Remark { level: Level::Error, message, ..own }),
        }
        remarks.into_iter().map(|remark| Remark { application: delivery.name(), ..remark }).collect()
    }

    /// An object that no Application delivers, as if it were applied by itself.
    pub(super) fn loose(&self, object: &Located) -> Vec<Remark> {
        let mut remarks = Vec::new();
        let target = fairway_gitops::secrets::with_data(&object.value).map_err(anyhow::Error::msg);
        match target.and_then(|target| self.step(object, &target)) {
            Ok(step) => step
                .iter()
                .for_each(|step| self.judge(&mut self.destination.rehearsal(self.user), 0, step, &mut remarks)),
            Err(error) => remarks.push(Remark {
                level: Level::Error,
                place: object.place.clone(),
                message: format!("{error:#}"),
                ..Remark::default()
            }),
        }
        remarks
    }

    fn judge(&self, rehearsal: &mut Rehearsal<'_>, position: usize, step: &Step, remarks: &mut Vec<Remark>) {
        let judgement = rehearsal.judge(&step.write);
        self.spared.fetch_add(
            usize::from(judgement.is_spared() && Gvk::of(&judgement.object).group != crate::estate::ARGO),
            Ordering::Relaxed,
        );
        let about = |ruling: &Ruling, remark: Remark| Remark {
            policy: ruling.policy.id.clone(),
            rule: ruling.finding.rule.clone(),
            ..remark
        };
        for ruling in &judgement.rulings {
            let mut remark = match &ruling.bearing {
                Bearing::Clear if ruling.finding.properties.get("exceptions").is_none() => continue,
                Bearing::Clear => step.remark(Level::Exempt, judgement.message(ruling)),
                Bearing::Denies => step.remark(Level::Violation, judgement.message(ruling)),
                Bearing::Audited => step.remark(Level::Audit, judgement.message(ruling)),
                Bearing::Open(reason) => step.remark(Level::NotChecked, reason.clone()),
            };
            remark.place.line = judgement.line_in(&step.source.value, ruling).unwrap_or(remark.place.line);
            remarks.push(about(ruling, remark));
        }
        if self.estate.remote.is_none() && self.destination.has_update_rules {
            let update = rehearsal.judge(&Write { old: judgement.object.clone(), ..step.write.clone() });
            let rulings = update.rulings.iter().filter(|ruling| {
                ruling.policy.rule(&ruling.finding.rule).is_some_and(|(_, rule)| is_for_updates(rule))
            });
            remarks.extend(rulings.map(|ruling| {
                about(
                    ruling,
                    step.remark(Level::NotChecked, "it judges only updates, and needs the live object".to_owned()),
                )
            }));
        }
        // The policies that it brings are in force from the start.
        if !step.is_doubtful && (step.write.object.is_null() || Gvk::of(&step.write.object).group != "kyverno.io") {
            rehearsal.record(position, &step.write, &judgement.object);
        }
    }

    fn live(&self, gvk: &Gvk, id: &Id) -> anyhow::Result<Value> {
        self.estate.remote.as_ref().map_or(Ok(Value::Null), |remote| remote.get(gvk, &id.namespace, &id.name))
    }

    /// `None` if it would write nothing.
    fn step(&self, source: &Located, target: &Value) -> anyhow::Result<Option<Step>> {
        let live = if hooks::is_hook(target) { Value::Null } else { self.live(&Gvk::of(target), &Id::of(target))? };
        let is_synced =
            !live.is_null() && (was_last_applied(target, &live) || Difference::between(target, &live).is_none());
        let write = (!is_synced).then(|| self.destination.write(applied_form(target, &live), live));
        Ok(write.map(|write| Step { source: source.clone(), write, is_doubtful: false }))
    }

    fn steps(&self, delivery: &Delivery, remarks: &mut Vec<Remark>) -> anyhow::Result<Vec<Step>> {
        let (application, Ok(tracker), mut steps) = (&delivery.application.value, self.estate.tracker(), Vec::new());
        for object in delivery.delivered() {
            steps.extend(self.step(object, &tracker.mark(&object.value, application))?);
        }
        steps.extend(self.namespace_step(delivery, remarks)?);
        if !delivery.cluster.is_empty() && application.at(&["spec", "syncPolicy", "automated", "prune"]).is_true() {
            let stored = self.live(&Gvk::of(application), &Id::of(application))?;
            let wanted: std::collections::HashSet<Id> =
                delivery.targets.iter().map(|target| Id::of(&target.object.value)).collect();
            for entry in stored
                .at(&["status", "resources"])
                .items()
                .iter()
                .filter(|entry| !wanted.contains(&Id::from_fields(entry)))
            {
                let live = self.live(&Gvk::from_fields(entry), &Id::from_fields(entry))?;
                let write =
                    (!live.is_null() && may_remove(&live, "Prune")).then(|| self.destination.write(Value::Null, live));
                let source = Located { value: Value::Null, place: delivery.application.place.clone() };
                steps.extend(write.map(|write| Step { source, write, is_doubtful: false }));
            }
        }
        steps.sort_by_cached_key(|Step { write, .. }| match &write.object {
            Value::Null => Turn::of_prune(write.old.kind()),
            object => Turn::of_write(object, &write.old, true, false),
        });
        Ok(steps)
    }

    /// The write that `CreateNamespace=true` leads to, if any.
    fn namespace_step(&self, delivery: &Delivery, remarks: &mut Vec<Remark>) -> anyhow::Result<Option<Step>> {
        let (Some(permission), target) = (&delivery.namespace, namespace_target(&delivery.application.value)) else {
            return Ok(None);
        };
        let (id, keys) = (Id::of(&target), NAMESPACE_METADATA);
        let has_metadata = !delivery.application.value.at(&keys).is_null();
        let written = self.destination.objects.get(&id).map(|namespace| namespace.value.clone());
        let old =
            Some(self.live(&Gvk::of(&target), &id)?).filter(|live| !live.is_null()).or(written).unwrap_or_default();
        if (!old.is_null() && !has_metadata) || delivery.targets.iter().any(|own| Id::of(&own.object.value) == id) {
            return Ok(None);
        }
        let (is_doubtful, place) = (!has_metadata && self.estate.remote.is_none(), delivery.place_of(&keys));
        let step = Step {
            source: Located { value: Value::Null, place },
            write: self.destination.write(applied_form(&target, &old), old),
            is_doubtful,
        };
        remarks.extend(permission.clone().err().map(|message| step.remark(Level::Violation, message)));
        Ok(permission.is_ok().then_some(step))
    }
}

impl Step {
    fn remark(&self, level: Level, message: String) -> Remark {
        let (level, message) = match self.is_doubtful && level != Level::NotChecked {
            true => (Level::NotChecked, format!("unless the namespace is there already: {message}")),
            false => (level, message),
        };
        Remark {
            level,
            place: self.source.place.clone(),
            message,
            object: Id::of(self.write.subject()).to_string(),
            ..Remark::default()
        }
    }
}
