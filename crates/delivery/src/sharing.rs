//! Objects that more than one Application wants.

use fairway_cluster::Key;
use fairway_gitops::{Condition, Id};
use fairway_manifest::Value;

use crate::{Workspace, destination::Site};

impl Workspace {
    pub(crate) fn is_wanted_by(&self, owner: &Key, id: &Id) -> bool {
        self.application(owner)
            .map_or(true, |application| application.is_some_and(|application| wants(&application, id)))
    }

    /// An object that is moving to another Application is left for it to take, and is not deleted on the way.
    pub(crate) fn is_wanted_by_another(&self, own: &Key, id: &Id, site: &Site) -> Result<bool, Condition> {
        let others = self.applications.read(|all| {
            all.iter()
                .filter(|(key, other)| *key != own && wants(other, id))
                .map(|(_, other)| other.clone())
                .collect::<Vec<Value>>()
        });
        let may_have_it = |other: &Value| {
            self.permitted_site(other).is_ok_and(|(project, theirs)| {
                theirs.destination == site.destination && project.allows_object(&site.destination, id).is_ok()
            })
        };
        Ok(others.map_err(Condition::comparison)?.iter().any(may_have_it))
    }
}

fn wants(application: &Value, id: &Id) -> bool {
    let is_it = |entry: &Value| {
        entry.field("name").text() == id.name
            && Id::from_fields(entry) == *id
            && !entry.field("requiresPruning").is_true()
    };
    application.meta("deletionTimestamp").is_null()
        && application.at(&["status", "resources"]).items().iter().any(is_it)
}
