//! An Application's `status`, in Argo CD's shape.

use std::collections::BTreeSet;

use fairway_gitops::{
    Condition,
    health::{Checks, Health, Status},
    hooks,
    plan::created_namespace,
    sources,
};
use fairway_manifest::{Text, Value, object};

use crate::{Comparison, Item, State};

impl Item {
    pub fn health(&self, checks: &Checks) -> Option<Health> {
        match self.state {
            State::Refused(_) => Some(Health(Status::Unknown, String::new())),
            _ if self.live.is_null() => Some(Health(Status::Missing, String::new())),
            _ => checks.assess(&self.live),
        }
    }

    pub fn images(&self) -> impl Iterator<Item = &str> {
        let specs =
            [&["spec"][..], &["spec", "template", "spec"], &["spec", "jobTemplate", "spec", "template", "spec"]]
                .map(|keys| self.live.at(keys));
        let containers = specs
            .into_iter()
            .flat_map(|spec| ["initContainers", "containers"].map(|key| spec.field(key).items()))
            .flatten();
        containers.filter_map(|container| container.field("image").as_str())
    }

    fn to_status(&self, health: Option<&Health>) -> Value {
        let status = match self.state {
            State::Synced => "Synced",
            State::OutOfSync | State::Shared(_) => "OutOfSync",
            State::Refused(_) => "Unknown",
        };
        let own = object! { "version": &self.gvk.version, "status": status, "requiresPruning": self.target.is_null(), "health": health.map(Health::to_fields), "syncWave": Some(hooks::wave(&self.target)).filter(|wave| *wave != 0) };
        self.id.to_fields().merged(&own).compact()
    }
}

/// Whether the destination namespace has yet to be given the metadata that the spec asks for.
pub(crate) fn has_new_namespace_metadata(application: &Value) -> bool {
    let (policy, result) =
        (application.at(&["spec", "syncPolicy"]), application.at(&["status", "operationState", "syncResult"]));
    created_namespace(application).is_some()
        && policy
            .given("managedNamespaceMetadata")
            .is_some_and(|wanted| wanted != result.field("managedNamespaceMetadata"))
}

/// The Application with what a comparison found. `reconciledAt` moves only if something else does, or if `is_asked_for`.
pub(crate) fn with_comparison(
    application: &Value,
    compared: &Result<Comparison, Condition>,
    extra: Option<&Condition>,
    home: &str,
    is_asked_for: bool,
) -> Value {
    let (old, spec, now) = (application.field("status"), application.field("spec"), fairway_cluster::now());
    let (sync, revision, health, conditions, mut status) = match compared {
        Ok(comparison) => {
            let items = &comparison.items;
            let healths: Vec<Option<Health>> = items.iter().map(|item| item.health(&comparison.checks)).collect();
            let images: BTreeSet<&str> = items.iter().flat_map(Item::images).collect();
            let status = (old.with(
                &["resources"],
                Value::array(items.iter().zip(&healths).map(|(item, health)| item.to_status(health.as_ref()))),
            ))
            .with(&["summary"], object! { "images": Value::array(images) }.compact())
            .without(&["sourceType"])
            .without(&["sourceTypes"]);
            let tools = Value::array(comparison.tools.iter().map(|tool| format!("{tool:?}")));
            let status = status.merged(&if sources::is_several(spec) {
                object! { "sourceTypes": tools }
            } else {
                object! { "sourceType": tools.items().first() }
            });
            let health = healths.into_iter().flatten().map(|health| health.0).max().unwrap_or(Status::Healthy);
            let is_synced = comparison.is_synced() && !has_new_namespace_metadata(application);
            (
                if is_synced { "Synced" } else { "OutOfSync" },
                comparison.revision.clone(),
                health,
                comparison.warnings.as_slice(),
                status,
            )
        }
        // The list of resources stays: it says which kinds to look in for what is ours.
        Err(condition) => ("Unknown", Text::default(), Status::Unknown, std::slice::from_ref(condition), old.clone()),
    };
    let since =
        |before: Option<&Value>| before.and_then(|before| before.given("lastTransitionTime")).unwrap_or(&now).clone();
    let condition = |Condition { kind, message }: &Condition| {
        let before = old.field("conditions").items().iter().find(|found| found.field("message").text() == message);
        object! { "type": *kind, "message": message.as_str(), "lastTransitionTime": since(before) }
    };
    let (health, conditions) =
        (format!("{health:?}"), Value::array(extra.into_iter().chain(conditions).take(20).map(condition)));
    let unchanged = old.given("health").filter(|before| before.field("status").text() == health);
    let compared_to = sources::fields(spec).with(&["destination"], spec.field("destination").clone()).compact();
    status = (status.with(
        &["sync"],
        object! { "status": sync, "comparedTo": compared_to }
            .compact()
            .merged(&sources::revision_fields(spec, &revision)),
    ))
    .with(&["health"], object! { "lastTransitionTime": since(unchanged), "status": health })
    .with(&["conditions"], conditions)
    .with(&["controllerNamespace"], home.into())
    .without(&["resourceHealthSource"])
    .compact();
    if is_asked_for || status != *old {
        status = status.with(&["reconciledAt"], now);
    }
    application.with(&["status"], status)
}
