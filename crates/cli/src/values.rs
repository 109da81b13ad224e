//! What the user says in place of a cluster: a values file, `--set`, and a requester.

use std::{collections::HashMap, path::Path};

use anyhow::{Context, ensure};
use fairway_manifest::{Gvk, Text, Value, object};

use crate::input::{self, Located};

#[derive(Default)]
pub(crate) struct Values {
    global: Value,
    /// From `--set`. These have the last word.
    set: Value,
    by_resource: HashMap<Text, HashMap<Text, Value>>,
    by_rule: HashMap<Text, HashMap<Text, Value>>,
    namespace_labels: HashMap<Text, Value>,
    /// From the type of a subresource's object to its parent's type and its own name.
    subresources: HashMap<Gvk, (Gvk, Text)>,
    /// `userInfo`, `roles` and `clusterRoles`, or null.
    pub(crate) requester: Value,
}

impl Values {
    pub(crate) fn read(source: &Located) -> anyhow::Result<Self> {
        source.expect_fields(
            "apiVersion kind metadata globalValues policies namespaceSelector namespaces subresources",
        )?;
        let mut values = Self { global: nested(&Value::Null, pairs(source.map("globalValues")?))?, ..Self::default() };
        for policy in source.records("policies", "name resources rules")? {
            for resource in policy.records("resources", "name values")? {
                let known = values.by_resource.entry(name(&policy)).or_default().entry(name(&resource)).or_default();
                *known = nested(known, pairs(resource.map("values")?))?;
            }
            for rule in policy.records("rules", "name values foreachValues")? {
                // Kyverno gives every element the first of the `foreachValues`.
                let each = pairs(rule.map("foreachValues")?)
                    .filter_map(|(key, list)| Some((key, list.items().first()?.clone())));
                let known = values.by_rule.entry(name(&policy)).or_default().entry(name(&rule)).or_default();
                *known = nested(known, pairs(rule.map("values")?).chain(each))?;
            }
        }
        for namespace in source.records("namespaceSelector", "name labels")? {
            values.namespace_labels.insert(name(&namespace), namespace.map("labels")?.clone());
        }
        for namespace in source.list("namespaces")? {
            values.namespace_labels.insert(namespace.name().into(), namespace.meta("labels").clone());
        }
        for entry in source.records("subresources", "subresource parentResource")? {
            let (own, parent) = (entry.map("subresource")?, entry.map("parentResource")?);
            let name = own.field("name").text().rsplit('/').next().unwrap_or_default();
            values.subresources.insert(Gvk::from_fields(own), (Gvk::from_fields(parent), name.into()));
        }
        Ok(values)
    }

    pub(crate) fn set(&mut self, assignments: &[String]) -> anyhow::Result<()> {
        for assignment in assignments {
            let (key, value) =
                assignment.split_once('=').with_context(|| format!("--set takes name=value, not `{assignment}`"))?;
            self.set = nested(&self.set, [(key.trim(), value.trim().into())])?;
        }
        Ok(())
    }

    pub(crate) fn read_requester(&mut self, path: &Path) -> anyhow::Result<()> {
        let source = input::single(path)?;
        source.expect_fields("apiVersion kind metadata userInfo roles clusterRoles dryRun")?;
        let user = source.part(source.map("userInfo")?);
        user.expect_fields("username uid groups extra")?;
        user.list("groups")?;
        self.requester = object! {
            "userInfo": Some(user.value).filter(|user| !user.is_null()).unwrap_or(Value::Object(Default::default())),
            "roles": Value::array(source.list("roles")?),
            "clusterRoles": Value::array(source.list("clusterRoles")?),
        };
        Ok(())
    }

    /// The variables for any policy over any resource.
    pub(crate) fn common(&self) -> Value {
        over(&self.global, &self.set)
    }

    /// The variables for this policy over this resource, if it has some of its own.
    pub(crate) fn particular(&self, policy: &str, resource: &str) -> Option<Value> {
        Some(over(&over(&self.global, self.by_resource.get(policy)?.get(resource)?), &self.set))
    }

    /// Whether any policy has variables for this resource.
    pub(crate) fn has_particular(&self, resource: &str) -> bool {
        self.by_resource.values().any(|resources| resources.contains_key(resource))
    }

    /// A generated rule has the variables of the rule that it is made from, unless it is given its own.
    pub(crate) fn of_rule(&self, policy: &str, rule: &str) -> Option<&Value> {
        let rules = self.by_rule.get(policy)?;
        [Some(rule), rule.strip_prefix("autogen-"), rule.strip_prefix("autogen-cronjob-")]
            .into_iter()
            .find_map(|name| rules.get(name?))
    }

    pub(crate) fn labels_of(&self, namespace: &str) -> Option<&Value> {
        self.namespace_labels.get(namespace)
    }

    pub(crate) fn parent_of(&self, gvk: &Gvk) -> Option<&(Gvk, Text)> {
        self.subresources.get(gvk)
    }
}

fn name(record: &Located) -> Text {
    record.value.field("name").to_text()
}

fn pairs(map: &Value) -> impl Iterator<Item = (&str, Value)> {
    map.entries().iter().map(|entry| (entry.key.as_str(), entry.value.clone()))
}

/// `top` merged over `base`, where null means nothing.
pub(crate) fn over(base: &Value, top: &Value) -> Value {
    if top.is_null() { base.clone() } else { base.merged(top) }
}

/// Adds variables whose names have dots, as in `a."b.c".d`.
fn nested<'a>(base: &Value, variables: impl IntoIterator<Item = (&'a str, Value)>) -> anyhow::Result<Value> {
    variables.into_iter().try_fold(base.clone(), |all, (name, value)| {
        // A slip here would quietly turn the request into a CREATE.
        let is_operation = value.as_str().is_some_and(|word| word.bytes().all(|byte| byte.is_ascii_uppercase()));
        ensure!(
            name != "request.operation" || is_operation,
            "request.operation must be CREATE, UPDATE, DELETE or CONNECT, not {value}"
        );
        let mut is_quoted = false;
        let keys = name.splitn(fairway_manifest::MAX_DEPTH, |c: char| {
            is_quoted ^= c == '"';
            c == '.' && !is_quoted
        });
        Ok(all.merged(&Value::Null.with(&keys.map(|key| key.trim_matches('"')).collect::<Vec<&str>>(), value)))
    })
}
