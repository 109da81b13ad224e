//! Kyverno's settings ConfigMap: what is never judged, and how the webhooks are registered.

use fairway_manifest::{Gvk, Text, Value, json, wildcard};

use crate::{KindSelector, Request, unknown};

/// Kyverno's defaults, with their groups, so that a custom kind of the same name is not skipped.
const DEFAULT_FILTERS: &str = "[*/*,kube-system,*] [*/*,kube-public,*] [*/*,kube-node-lease,*] \
    [/v1/Event,*,*] [events.k8s.io/*/Event,*,*] [/v1/Node/*,*,*] [/v1/Binding,*,*] [/v1/Pod/binding,*,*] \
    [apps/*/ReplicaSet/*,*,*] [apiregistration.k8s.io/*/APIService/*,*,*] [authentication.k8s.io/*/TokenReview,*,*] \
    [authorization.k8s.io/*/SubjectAccessReview,*,*] [authorization.k8s.io/*/SelfSubjectAccessReview,*,*]";
const EXCLUSIONS: [&str; 4] = ["excludeUsernames", "excludeGroups", "excludeRoles", "excludeClusterRoles"];
const JSON_KEYS: [&str; 4] = ["webhooks", "webhookAnnotations", "webhookLabels", "matchConditions"];
const OTHER_KEYS: [&str; 3] = ["resourceFilters", "defaultRegistry", "enableDefaultRegistryMutation"];
/// They tune parts of Kyverno that Fairway does not have.
const KEYS_WITHOUT_EFFECT: [&str; 4] =
    ["generateSuccessEvents", "successEventActions", "updateRequestThreshold", "maxContextSize"];
const NODES: &str = "system:nodes";

#[derive(Debug, Default, PartialEq)]
pub struct Settings {
    /// A kind, a namespace and a name.
    filters: Vec<(KindSelector, Text, Text)>,
    /// Patterns for each of [`EXCLUSIONS`].
    exclusions: [Vec<Text>; 4],
    pub own_namespace: Text,
    /// What it was read from.
    pub data: Value,
    /// `namespaceSelector` and `objectSelector`.
    pub selectors: Value,
    pub annotations: Value,
    pub labels: Value,
    pub match_conditions: Value,
    pub default_registry: Option<Text>,
    /// What could not be read. Its default holds.
    pub problems: Vec<String>,
}

impl Settings {
    /// `data` is null if there is no ConfigMap.
    pub fn read(data: &Value, own_namespace: &str) -> Self {
        let known = || EXCLUSIONS.into_iter().chain(JSON_KEYS).chain(OTHER_KEYS).chain(KEYS_WITHOUT_EFFECT);
        let strange = data.entries().iter().filter(|entry| known().all(|key| key != entry.key));
        let mut problems: Vec<String> = strange.map(|entry| unknown("key", &entry.key, known())).collect();
        let default_filters = format!("{DEFAULT_FILTERS} [*/*,{own_namespace},*]");
        let written = data.get("resourceFilters").map_or(default_filters.as_str(), Value::text);
        let mut filters = Vec::new();
        for (group, _) in written.split('[').skip(1).filter_map(|rest| rest.split_once(']')) {
            let mut parts = group.split(',').map(str::trim);
            let [kind, namespace, name] = [(); 3].map(|()| parts.next().unwrap_or_default());
            match KindSelector::parse(kind) {
                Some(kind) => filters.push((kind, namespace.into(), name.into())),
                None => problems.push(format!("resourceFilters: `[{group}]` does not start with a kind")),
            }
        }
        let exclusions = EXCLUSIONS.map(|key| {
            let list = data.get(key).map_or(if key == "excludeGroups" { NODES } else { "" }, Value::text);
            list.split(',').map(str::trim).filter(|name| !name.is_empty()).map(Text::from).collect()
        });
        let [selectors, annotations, labels, match_conditions] = JSON_KEYS.map(|key| {
            let parsed = data.get(key).filter(|text| !text.is_empty()).map(|text| json::parse(text.text().as_bytes()));
            parsed.transpose().map_err(|error| problems.push(format!("{key}: {error}"))).ok().flatten().into()
        });
        let default_registry = match data.field("enableDefaultRegistryMutation").text().trim() {
            "false" => Some(Text::default()),
            _ => Some(data.field("defaultRegistry").text().trim()).filter(|name| !name.is_empty()).map(Text::from),
        };
        // Older versions of Kyverno wrote a list of one.
        let selectors = Value::items(&selectors).first().unwrap_or(&selectors).clone();
        let own_namespace = own_namespace.into();
        Self {
            filters,
            exclusions,
            own_namespace,
            data: data.clone(),
            selectors,
            annotations,
            labels,
            match_conditions,
            default_registry,
            problems,
        }
    }

    /// Whether no request for this kind is judged.
    pub fn skips_kind(&self, kind: &Gvk, subresource: &str) -> bool {
        is_own_status(kind, subresource)
            || (self.filters.iter())
                .any(|(filter, namespace, name)| namespace == "*" && name == "*" && filter.covers(kind, subresource))
    }

    /// The namespaces in which nothing is judged, as far as they are named without wildcards.
    pub fn skipped_namespaces(&self) -> impl Iterator<Item = &str> {
        let is_all = |kind: &KindSelector| [&kind.group, &kind.version, &kind.kind, &kind.subresource] == ["*"; 4];
        let whole = self.filters.iter().filter(move |(kind, _, name)| is_all(kind) && name == "*");
        whole.map(|(_, namespace, _)| namespace.as_str()).filter(|name| {
            (1..=63).contains(&name.len())
                && name.trim_matches('-') == *name
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        })
    }

    /// Whether a request is left alone because of what it is about.
    pub fn skips_object(&self, request: &Request) -> bool {
        // Whatever the settings say, we must be able to hold our Leases, keep our records and renew our certificates.
        let is_vital = request.namespace == self.own_namespace
            && (request.kind.kind == "Lease"
                || request.kind.group == "fairway.dev"
                || (request.kind.kind == "Secret" && request.name().starts_with("fairway-")));
        is_vital || is_own_status(&request.kind, &request.subresource) || self.filter_for(request).is_some()
    }

    /// The entry of `resourceFilters` that covers a request.
    pub fn filter_for(&self, request: &Request) -> Option<&(KindSelector, Text, Text)> {
        self.filters.iter().find(|(kind, namespace, name)| {
            kind.covers(&request.kind, &request.subresource)
                && wildcard::matches(namespace, request.home())
                && wildcard::matches(name, request.name())
        })
    }

    /// Whether [`Self::skips_requester`] needs to be given roles.
    pub fn reads_roles(&self) -> bool {
        self.exclusions.iter().skip(2).any(|patterns| !patterns.is_empty())
    }

    /// `roles` is a map of `roles` and `clusterRoles`. An entry that starts with `!` overrides all others.
    pub fn skips_requester(&self, user: &Value, roles: &Value) -> bool {
        let held = [user.field("username"), user.field("groups"), roles.field("roles"), roles.field("clusterRoles")];
        let has_entry = |is_negated: bool| {
            self.exclusions.iter().zip(held).any(|(patterns, held)| {
                let mut patterns = patterns.iter().filter(|pattern| pattern.starts_with('!') == is_negated);
                patterns.any(|pattern| {
                    held.texts()
                        .chain(held.as_str())
                        .any(|name| wildcard::matches(pattern.trim_start_matches('!'), name))
                })
            })
        };
        has_entry(false) && !has_entry(true)
    }

    /// The group of the kubelets, if all their requests are left alone.
    pub fn skipped_nodes(&self) -> Option<&'static str> {
        let [_, groups, ..] = &self.exclusions;
        let has_override = self.exclusions.iter().flatten().any(|pattern| pattern.starts_with('!'));
        (groups.iter().any(|group| group == NODES) && !has_override).then_some(NODES)
    }
}

fn is_own_status(kind: &Gvk, subresource: &str) -> bool {
    kind.group == "kyverno.io" && subresource == "status"
}
