//! What an AppProject allows. Each refusal says which list refused, and what to add.

use fairway_manifest::{Text, Value, glob};

use crate::{Id, url};

#[derive(Clone, Debug)]
pub struct Project(pub Value);

/// A cluster, as a project sees it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Destination {
    pub server: Text,
    pub name: Text,
    /// The project that its Secret belongs to, if any.
    pub project: Text,
}

/// Whether one of the entries, each a glob or an unanchored `/regex/`, matches.
pub fn in_list<'a>(entries: impl IntoIterator<Item = &'a str>, name: &str) -> bool {
    entries.into_iter().map(str::trim).any(|entry| {
        match entry.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
            Some(regex) => fancy_regex::RegexBuilder::new(regex)
                .backtrack_limit(10_000)
                .build()
                .is_ok_and(|regex| regex.is_match(name).unwrap_or(false)),
            None => glob::matches(entry, name, None),
        }
    })
}

impl Project {
    pub fn name(&self) -> &str {
        self.0.name()
    }

    fn list(&self, name: &str) -> &Value {
        self.0.at(&["spec", name])
    }

    /// The project's own namespace always may.
    pub fn admits(&self, application: &Value) -> Result<(), String> {
        let (namespace, name, project) = (application.namespace(), application.name(), self.name());
        if namespace == self.0.namespace() || in_list(self.list("sourceNamespaces").texts(), namespace) {
            return Ok(());
        }
        Err(format!(
            "application '{name}' in namespace '{namespace}' is not permitted to use project '{project}': add '{namespace}' to the project's sourceNamespaces"
        ))
    }

    pub fn allows_repository(&self, repository: &str) -> Result<(), String> {
        let normal = url::normalize(repository);
        let fits = |pattern: &str| pattern == "*" || glob::matches(&url::normalize(pattern), &normal, Some('/'));
        let entries = || self.list("sourceRepos").texts();
        let advice = match entries().find(|entry| entry.strip_prefix('!').is_some_and(fits)) {
            Some(entry) => format!("'{entry}' in its sourceRepos denies it"),
            None if entries().any(|entry| entry.starts_with('!') || fits(entry)) => return Ok(()),
            None => "add it to the project's sourceRepos".to_owned(),
        };
        Err(format!("application repo {repository} is not permitted in project '{}': {advice}", self.name()))
    }

    pub fn allows_destination(&self, cluster: &Destination, namespace: &str) -> Result<(), String> {
        let refuse = |advice: &str| {
            Err(format!(
                "destination server '{}' and namespace '{namespace}' are not permitted in project '{}': {advice}",
                cluster.server,
                self.name()
            ))
        };
        let mut is_allowed = false;
        for entry in self.list("destinations").items() {
            // Each is whether the entry lets the value through, and whether it names it with `!`.
            let [server, name, space] =
                [("server", &*cluster.server), ("name", &cluster.name), ("namespace", namespace)].map(
                    |(key, value)| {
                        let pattern = entry.field(key).text();
                        let is_named = glob::matches(pattern.strip_prefix('!').unwrap_or(pattern), value, None);
                        let is_given = key == "namespace" || !pattern.is_empty();
                        (is_given && is_named != pattern.starts_with('!'), is_named && pattern.starts_with('!'))
                    },
                );
            if name.1 || (server.1 && space.0) || (space.1 && (server.0 || name.0)) {
                return refuse(&format!("{entry} in its destinations denies them"));
            }
            is_allowed |= (server.0 || name.0) && space.0;
        }
        if !is_allowed {
            return refuse("add them to the project's destinations");
        }
        if self.list("permitOnlyProjectScopedClusters").is_true() && cluster.project != self.name() {
            return refuse("it has permitOnlyProjectScopedClusters, so set `project` in the cluster's Secret");
        }
        Ok(())
    }

    /// Every write passes this: applies, prunes, deletions and created namespaces.
    pub fn allows_object(&self, cluster: &Destination, id: &Id) -> Result<(), String> {
        let scope = if id.namespace.is_empty() { "cluster" } else { "namespace" };
        let [allowed, denied] = ["Whitelist", "Blacklist"].map(|list| self.list(&format!("{scope}Resource{list}")));
        let is_in = |list: &Value| {
            list.items().iter().any(|entry| {
                let fits = |key: &str, value: &str| glob::matches(entry.field(key).text(), value, None);
                fits("group", &id.group)
                    && fits("kind", &id.kind)
                    && (entry.field("name").is_empty() || fits("name", &id.name))
            })
        };
        let advice = if is_in(denied) {
            format!("its {scope}ResourceBlacklist names it")
        } else if !is_in(allowed) && (id.namespace.is_empty() || !allowed.is_null()) {
            format!("add {{group: '{}', kind: {}}} to its {scope}ResourceWhitelist", id.group, id.kind)
        } else {
            return if id.namespace.is_empty() { Ok(()) } else { self.allows_destination(cluster, &id.namespace) };
        };
        Err(format!("resource {}:{} is not permitted in project {}: {advice}", id.group, id.kind, self.name()))
    }
}
