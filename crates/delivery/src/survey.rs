//! The live side of a comparison: what an Application owns at its destination, and how each target stands there.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use fairway_cluster::{Key, version_of};
use fairway_gitops::{Condition, Difference, Id, Setup, health::Checks, hooks, plan::created_namespace};
use fairway_manifest::{Gvk, Text, Value};
use fairway_source::Manifest;

use crate::{
    Comparison, Item, Memory, State, Workspace,
    destination::Live,
    writes::{self, Mode},
};

type Items = BTreeMap<Id, Item>;

impl Workspace {
    pub(crate) async fn survey(
        &self,
        mut comparison: Comparison,
        application: &Value,
        manifests: &[Manifest],
        memory: &mut Memory,
    ) -> Result<Comparison, Condition> {
        let key: Key = (application.namespace().into(), application.name().into());
        comparison.checks = Checks::read(&self.config("argocd-cm").map_err(Condition::comparison)?);
        let mut items = comparison.targets(application, manifests)?;
        comparison.watch_kinds(application, &items, memory).await?;
        self.add_extras(&comparison, application, &mut items, memory)?;
        comparison.live_hooks =
            items.extract_if(.., |_, item| item.target.is_null() && hooks::is_hook(&item.live)).collect();
        for item in items.values_mut().filter(|item| !item.target.is_null() && item.state == State::OutOfSync) {
            let name = (item.id.namespace.clone(), item.id.name.clone());
            let mut watches = memory.watches.get(&item.gvk).into_iter().flatten();
            let Some(live) = watches.find_map(|watch| watch.mirror.read(|all| all.get(&name).cloned()).ok()?) else {
                continue;
            };
            match live.owner.clone().filter(|owner| *owner != key && self.is_wanted_by(owner, &item.id)) {
                Some(owner) => {
                    let message =
                        format!("{} is part of applications {}/{} and {}/{}", item.id, key.0, key.1, owner.0, owner.1);
                    comparison.warnings.push(Condition::new("SharedResourceWarning", message));
                    (item.state, item.live) = (State::Shared(owner), live.object()?);
                }
                None => comparison.examine(item, live, memory).await?,
            }
        }
        memory.accepted.retain(|id, _| items.contains_key(id));
        memory.fetched.retain(|id, _| items.contains_key(id));
        comparison.items = items.into_values().collect();
        Ok(comparison)
    }

    /// Adds what the Application owns and Git no longer has.
    fn add_extras(
        &self,
        comparison: &Comparison,
        application: &Value,
        items: &mut Items,
        memory: &Memory,
    ) -> Result<(), Condition> {
        let key: Key = (application.namespace().into(), application.name().into());
        // Deleting a namespace would take with it what is still wanted there.
        let needed: BTreeSet<Text> =
            items.keys().map(|id| id.namespace.clone()).chain(created_namespace(application).map(Text::from)).collect();
        for (gvk, watches) in &memory.watches {
            let owned: Result<Vec<Vec<(Key, Live)>>, _> = watches.iter().map(|watch| watch.owned_by(&key)).collect();
            let owned = owned.map_err(|error| Condition::comparison(format!("cannot watch {}: {error}", gvk.kind)))?;
            for ((namespace, name), live) in owned.into_iter().flatten() {
                let id = Id { group: gvk.group.clone(), kind: gvk.kind.clone(), namespace, name };
                let is_needed = id.group.is_empty() && id.kind == "Namespace" && needed.contains(&id.name);
                if !items.contains_key(&id)
                    && !is_needed
                    && comparison.permits(&id).is_ok()
                    && !self.is_wanted_by_another(&key, &id, &comparison.site)?
                {
                    let (gvk, live, state) = (gvk.clone(), live.object()?, State::OutOfSync);
                    items.insert(
                        id.clone(),
                        Item { id, gvk, target: Value::Null, live, state, origin: Text::default() },
                    );
                }
            }
        }
        Ok(())
    }
}

impl Comparison {
    /// Watches the kinds that Git wants, and those that the status says were delivered before.
    async fn watch_kinds(&self, application: &Value, items: &Items, memory: &mut Memory) -> Result<(), Condition> {
        let wanted = items
            .values()
            .chain(&self.hooks)
            .filter(|item| !matches!(item.state, State::Refused(_)))
            .map(|item| item.gvk.clone());
        let status = application.field("status");
        let recorded = [status.field("resources"), status.at(&["operationState", "syncResult", "resources"])];
        let held =
            recorded.into_iter().flat_map(Value::items).filter(|entry| entry.field("status").text() != "Unknown");
        let served = held.map(Gvk::from_fields).collect::<BTreeSet<Gvk>>().into_iter().filter_map(|gvk| {
            let versions = self.connection.discovery.of_kind(&gvk.group, &gvk.kind);
            versions.min_by_key(|found| found.gvk != gvk).map(|found| found.gvk.clone())
        });
        let mut watches = HashMap::new();
        for gvk in wanted.chain(served).collect::<BTreeSet<Gvk>>() {
            if let Some(resource) = self.resource(&gvk) {
                let started = self.site.watches(&self.connection.cluster, resource).await;
                watches.insert(gvk, started.map_err(Condition::comparison)?);
            }
        }
        memory.watches = watches;
        Ok(())
    }

    /// Finds out whether a live object is what its target would make it.
    async fn examine(&self, item: &mut Item, live: Live, memory: &mut Memory) -> Result<(), Condition> {
        let known = memory.fetched.get(&item.id).filter(|known| version_of(known) == live.version).cloned();
        let watched = live.json.is_some().then(|| live.object()).transpose()?;
        // A watch that began before a CRD changed leaves out the new fields, so a custom object that differs is read.
        let is_sound = |watched: &Value| {
            !item.id.group.contains('.')
                || Difference::between(&item.target, watched)
                    .is_none_or(|found| memory.accepted.get(&item.id) == Some(&found))
        };
        item.live = match known.or(watched.filter(is_sound)) {
            Some(object) => object,
            None => {
                let found = writes::read(self, item).await.map_err(Condition::comparison)?;
                memory.fetched.insert(item.id.clone(), found.clone());
                found
            }
        };
        if item.live.is_null() {
            return Ok(());
        }
        let difference = Difference::between(&item.target, &item.live);
        if difference.is_none() || memory.accepted.get(&item.id) == difference.as_ref() {
            item.state = State::Synced;
        } else if let Some(difference) =
            difference.filter(|_| fairway_gitops::was_last_applied(&item.target, &item.live))
        {
            // Git has not changed, so this is drift or only another spelling. A dry run tells which.
            let answer =
                writes::apply(self, item, Mode { is_dry_run: true, is_strict: false, only_creates: false }).await;
            if answer.is_ok_and(|answer| Difference::between(&item.target, &answer).as_ref() == Some(&difference)) {
                memory.accepted.insert(item.id.clone(), difference);
                item.state = State::Synced;
            }
        }
        Ok(())
    }
}
