//! The answers that a test gives to calls and to global context references.

use std::{collections::HashMap, path::Path};

use anyhow::Context;
use fairway_manifest::{Text, Value};
use fairway_policy::{Answer, ApiPath, Method, Need};

use crate::input::{self, Located};

#[derive(Default)]
pub(crate) struct Mocks {
    /// By method, which may be empty, and by path or URL.
    calls: HashMap<(Text, Text), Answer>,
    globals: HashMap<Text, Value>,
}

impl Mocks {
    pub(crate) fn read(test: &Located, folder: &Path) -> anyhow::Result<Self> {
        let mut mocks = Self::default();
        for call in test.records("apiCallResponses", "url urlPath method response")? {
            let response = call.part(call.map("response")?);
            response.expect_fields("statusCode body")?;
            let target = call.value.given("url").unwrap_or(call.value.field("urlPath")).text().trim();
            let path = ApiPath::parse(target).ok().filter(|_| target.starts_with('/'));
            let answer = match response.value.field("statusCode").as_i64().unwrap_or(200) {
                0 | 200..300 => Answer::Found(response.value.field("body").clone()),
                code => Answer::Failed(format!("{target} answered with HTTP {code}")),
            };
            let method = call.value.field("method").text().to_uppercase();
            mocks
                .calls
                .insert((method.into(), path.map_or_else(|| target.into(), |path| path.to_string().into())), answer);
        }
        for entry in test.records("globalContextEntries", "name data resources resourceFiles fieldPath projections")? {
            let value =
                global(&entry, folder).with_context(|| format!("{}: in this global context entry", entry.place))?;
            let name = entry.value.field("name").text();
            if entry.value.given("projections").is_some() {
                mocks.globals.extend(
                    value.entries().iter().map(|each| (format!("{name}.{}", each.key).into(), each.value.clone())),
                );
            }
            mocks.globals.insert(name.into(), value);
        }
        Ok(mocks)
    }

    pub(crate) fn answer(&self, need: &Need) -> Option<Answer> {
        let call = |method: &Method, target: Text| {
            [method.name(), ""].into_iter().find_map(|method| self.calls.get(&(method.into(), target.clone()))).cloned()
        };
        match need {
            Need::Api { method, path, .. } => call(method, path.to_string().into()),
            Need::Service(service) => call(&service.method, service.url.clone()),
            Need::Global(name) => self.globals.get(name).cloned().map(Answer::Found),
            _ => None,
        }
    }
}

fn global(entry: &Located, folder: &Path) -> anyhow::Result<Value> {
    let files: Vec<_> = entry.list("resourceFiles")?.iter().map(|name| folder.join(name.text())).collect();
    let mut value = match entry.value.given("resourceFiles") {
        Some(_) => Value::array(input::objects(&files)?.into_iter().map(|object| object.value)),
        None => entry.value.given("resources").unwrap_or(entry.value.field("data")).clone(),
    };
    if let Some(expression) = entry.value.field("fieldPath").as_str() {
        value = crate::jp::search(expression, &value)?;
    }
    let mut projected = Vec::new();
    for projection in entry.records("projections", "name path")? {
        projected.push((
            projection.value.field("name").to_text(),
            crate::jp::search(projection.value.field("path").text(), &value)?,
        ));
    }
    Ok(if projected.is_empty() { value } else { Value::object(projected) })
}
