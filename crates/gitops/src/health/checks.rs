//! What `argocd-cm` says about health, and which check an object gets.

use std::{collections::BTreeMap, sync::Arc};

use fairway_manifest::{Text, Value, glob, read};

use super::{Health, Status, assess, deletion, group_kind, lua, standard};

const SCRIPT_PREFIX: &str = "resource.customizations.health.";
const LIBRARIES_PREFIX: &str = "resource.customizations.useOpenLibs.";
const STANDARD: &str = "resource.health.standardConditions";
/// The older form: one YAML map from `GROUP/KIND` to its customizations.
const COMBINED: &str = "resource.customizations";
const SCRIPT_FIELD: &str = "health.lua";
const LIBRARIES_FIELD: &str = "health.lua.useOpenLibs";

/// The health checks of one installation.
#[derive(Clone, Debug, Default)]
pub struct Checks {
    /// By `GROUP/KIND`, which may be a pattern.
    scripts: Arc<BTreeMap<Text, Script>>,
    /// Why the older form cannot be read.
    fault: Option<Text>,
    uses_standard: bool,
}

#[derive(Debug, Default)]
struct Script {
    source: Text,
    has_libraries: bool,
}

impl Checks {
    pub fn read(argocd_cm_data: &Value) -> Self {
        let combined = combined(argocd_cm_data.field(COMBINED).text());
        let mut scripts = BTreeMap::new();
        for entry in combined.iter().flat_map(Value::entries) {
            let source = entry.value.field(SCRIPT_FIELD).text().into();
            let has_libraries = entry.value.field(LIBRARIES_FIELD).is_true();
            scripts.insert(entry.key.clone(), Script { source, has_libraries });
        }
        let name = |suffix: &str| Text::from(if suffix == "all" { "*/*".to_owned() } else { suffix.replace('_', "/") });
        for entry in argocd_cm_data.entries() {
            if let Some(suffix) = entry.key.strip_prefix(SCRIPT_PREFIX) {
                scripts.entry(name(suffix)).or_default().source = entry.value.to_text();
            } else if let Some(suffix) = entry.key.strip_prefix(LIBRARIES_PREFIX) {
                scripts.entry(name(suffix)).or_default().has_libraries = is_on(&entry.value);
            }
        }
        scripts.retain(|_, script| !script.source.is_empty());
        Self { scripts: scripts.into(), fault: combined.err(), uses_standard: is_on(argocd_cm_data.field(STANDARD)) }
    }

    /// `None` for an object that has no health.
    pub fn assess(&self, object: &Value) -> Option<Health> {
        let unknown = |cause: &str| Some(Health(Status::Unknown, cause.to_owned()));
        if let Some(health) = deletion(object) {
            return Some(health);
        }
        match (self.script(object), &self.fault) {
            (Some(script), _) => lua::run(&script.source, script.has_libraries, object)
                .unwrap_or_else(|cause| unknown(&format!("the health check failed: {cause}")))
                .map(|Health(status, message)| Health(status, object.redact(&message))),
            // The text that cannot be read may hold a check for this kind.
            (None, Some(fault)) => unknown(fault),
            (None, None) => assess(object).or_else(|| self.uses_standard.then(|| standard::assess(object))?),
        }
    }

    fn script(&self, object: &Value) -> Option<&Script> {
        let name = group_kind(object);
        self.scripts.get(&name).or_else(|| {
            let matching = self.scripts.iter().filter(|(pattern, _)| glob::matches(pattern, &name, None));
            matching.max_by_key(|(pattern, _)| pattern.len()).map(|(_, script)| script)
        })
    }
}

/// Whether all that this key of `argocd-cm` says is about health.
pub fn is_setting(key: &str, text: &str) -> bool {
    let is_all_health = |kinds: Value| {
        let mut fields = kinds.entries().iter().flat_map(|kind| kind.value.entries());
        fields.all(|field| [SCRIPT_FIELD, LIBRARIES_FIELD].contains(&field.key.as_str()))
    };
    key == STANDARD
        || key.starts_with(SCRIPT_PREFIX)
        || key.starts_with(LIBRARIES_PREFIX)
        || (key == COMBINED && combined(text).is_ok_and(is_all_health))
}

fn combined(text: &str) -> Result<Value, Text> {
    let fault = |cause: &str| Text::from(format!("`{COMBINED}` in argocd-cm cannot be read: {cause}"));
    let documents = read(text).map_err(|error| fault(&error.to_string()))?;
    match documents.into_iter().next().map(|document| document.value).unwrap_or_default() {
        kinds @ (Value::Null | Value::Object(_)) => Ok(kinds),
        _ => Err(fault("it is not a map")),
    }
}

/// The spellings of true that Go accepts.
fn is_on(value: &Value) -> bool {
    matches!(value.to_text().trim(), "true" | "True" | "TRUE" | "t" | "T" | "1")
}
