//! From an Application's spec to its manifests.

use std::sync::{Arc, atomic::Ordering};

use fairway_gitops::{Condition, Setup, sources};
use fairway_manifest::{Text, Value, text};
use fairway_source::{Access, Build, Capabilities, Hold, Rendered, Tool};
use tokio::time::Instant;

use crate::{Memory, Workspace};

impl Workspace {
    /// Checks the spec against its project, and renders `revision` or else its own target. Returns what that is, too.
    pub async fn render(
        &self,
        application: &Value,
        revision: Option<&str>,
        fresh_since: Instant,
        memory: &mut Memory,
    ) -> Result<(Text, Arc<Rendered>), Condition> {
        let ((project, site), spec) = (self.permitted_site(application)?, application.field("spec"));
        project.check_sources(application)?;
        // The earlier ones are let go only when the new ones are held.
        let (_earlier, mut snapshots): (Vec<Hold>, _) = (std::mem::take(&mut memory.holds), Vec::new());
        for (position, source) in sources::of(spec).iter().enumerate() {
            let access = self.access(source.field("repoURL").text(), project.name()).map_err(Condition::comparison)?;
            let asked = revision
                .map(|revision| sources::revision_at(spec, revision, position))
                .filter(|asked| !asked.is_empty());
            let snapshot = self.repositories.snapshot(
                access,
                source,
                asked.unwrap_or(source.field("targetRevision").text()),
                fresh_since,
                &mut memory.holds,
            );
            snapshots.push((source.clone(), snapshot.await.map_err(Condition::comparison)?));
        }
        let mut capabilities = Capabilities::default();
        if snapshots.iter().any(|(source, snapshot)| Tool::of(source, snapshot) != Tool::Directory) {
            let connection = site.connection(&[], fresh_since).await;
            let connection = connection
                .map_err(|error| Condition::comparison(format!("cluster {}: {error}", site.destination.server)))?;
            capabilities = Capabilities { apis: connection.discovery.apis(), version: connection.version };
        }
        // A dependency gets credentials only for a repository that the project allows.
        let access = |written: &str| {
            let alias = written.strip_prefix('@').or(written.strip_prefix("alias:"));
            let named = self
                .secrets_of("repository")
                .unwrap_or_default()
                .into_iter()
                .find(|stored| Some(stored.text("name")) == alias);
            let url = named.as_ref().map_or(written.trim_start_matches("oci://"), |stored| stored.text("url"));
            let allowed = [url, written].iter().any(|url| project.allows_repository(url).is_ok());
            let access = self.access(url, project.name()).unwrap_or_default();
            Access {
                url: url.to_owned(),
                settings: if allowed { access.settings.clone() } else { Value::Null },
                ..access
            }
        };
        let revision = text!(
            "{}",
            snapshots.iter().map(|(_, snapshot)| snapshot.revision.as_str()).collect::<Vec<&str>>().join(";")
        );
        let settings = self.config("argocd-cm").map_err(Condition::comparison)?;
        let build = Build {
            application,
            instance: site.tracker.instance(application),
            sources: snapshots,
            settings,
            capabilities,
            access: &access,
        };
        let rendered = build.render(memory.rendered.clone()).await.map_err(Condition::comparison)?;
        let is_new = memory.rendered.as_ref().is_none_or(|before| !Arc::ptr_eq(before, &rendered));
        self.figures.renderings.fetch_add(is_new.into(), Ordering::Relaxed);
        Ok((revision, memory.rendered.insert(rendered).clone()))
    }
}
