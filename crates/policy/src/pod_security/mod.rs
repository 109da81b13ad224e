//! `validate.podSecurity`: a level of the Pod Security Standards, less what is excluded.

mod controls;
mod survey;

use fairway_jmespath::{Budget, Error};
use fairway_manifest::{Path, Step, Text, Value, object};

use self::{
    controls::CONTROLS,
    survey::{Found, Survey, Violation},
};
use crate::{
    Exception, Status,
    compile::{Compiler, Source, unknown},
    exception,
    language::Scope,
    request::template_path,
    verdict::Outcome,
};

#[derive(Debug)]
pub(crate) struct PodSecurity {
    level: Text,
    version: Text,
    minor: u32,
    exclusions: Vec<Exclusion>,
}

#[derive(Debug)]
pub(crate) struct Exclusion {
    control: Text,
    images: Vec<Text>,
    field: Text,
    values: Vec<Text>,
}

impl PodSecurity {
    pub(crate) fn compile(source: &Source<'_>, compiler: &mut Compiler) -> Self {
        let [level, version] = ["level", "version"].map(|key| Text::from(source.value.field(key).text()));
        let minor = match version.as_str() {
            "" | "latest" => Some(u32::MAX),
            other => other.strip_prefix("v1.").and_then(|minor| minor.parse().ok()),
        };
        if minor.is_none() {
            compiler.error(&source.field("version"), format!("`{version}` is not `latest` or of the form `v1.30`"));
        }
        for entry in source.field("exclude").items().filter(|_| level == "baseline") {
            let mut named =
                CONTROLS.iter().filter(|control| control.name == entry.value.field("controlName").text()).peekable();
            if named.peek().is_some() && named.all(|control| control.is_restricted) {
                compiler.error(&entry.field("controlName"), "the baseline level has no such control");
            }
        }
        Self {
            level,
            version,
            minor: minor.unwrap_or(u32::MAX),
            exclusions: Exclusion::compile_all(&source.field("exclude"), compiler),
        }
    }

    pub(crate) fn run(&self, scope: &Scope<'_>, exceptions: &[&Exception]) -> Result<Option<Outcome>, Error> {
        let (object, rule, budget) = (&scope.run.request.subject, &scope.run.rule.name, scope.run.budget);
        if scope.is_deletion() {
            return Ok(None);
        } else if exceptions.iter().any(|exception| exception.controls.is_empty()) {
            return Ok(Some(exception::skip(exceptions)));
        }
        let template = template_path(object.kind())
            .ok_or_else(|| Error::Failed(format!("a {} has no Pod in it", object.kind())))?;
        let mut survey = Survey::new(object.at(template), self.minor);
        let is_asked = |is_restricted: bool| self.level == "restricted" || (self.level == "baseline" && !is_restricted);
        CONTROLS.iter().filter(|control| is_asked(control.is_restricted)).for_each(|control| survey.run(control));
        let violations = without(survey.violations, &self.exclusions, budget)?;
        if violations.is_empty() {
            return Ok(Some(Outcome::new(Status::Pass, format!("Validation rule '{rule}' passed."))));
        }
        let left =
            exceptions.iter().try_fold(violations, |left, exception| without(left, &exception.controls, budget))?;
        Ok(Some(if left.is_empty() { exception::skip(exceptions) } else { self.failure(rule, &left, template) }))
    }

    fn failure(&self, rule: &str, violations: &[Violation<'_>], template: &[&str]) -> Outcome {
        let whole = |violation: &Violation<'_>| {
            Path(template.iter().map(|key| Step::Key((*key).into())).collect()).then(violation.path.0.clone())
        };
        let describe = |violation: &Violation<'_>| match &violation.found {
            Found::Missing => format!("{}: Required value", field_name(&whole(violation))),
            Found::Present => format!("{}: Forbidden", field_name(&whole(violation))),
            Found::Value(value) => {
                let shown = value.as_array().map_or_else(
                    || value.to_text().into(),
                    |_| format!("[{}]", value.texts().collect::<Vec<&str>>().join(" ")),
                );
                format!("{} is forbidden, forbidden values found: {shown}", field_name(&whole(violation)))
            }
        };
        let mut message =
            format!("Validation rule '{rule}' failed. It violates PodSecurity \"{}:{}\": ", self.level, self.version);
        let mut controls = Vec::new();
        for group in violations.chunk_by(|a, b| a.control.id == b.control.id) {
            let Some(Violation { control, .. }) = group.first() else { continue };
            let errors: Vec<String> = group.iter().map(describe).collect();
            message += &format!("(Forbidden reason: {}, field error list: [{}])", control.reason, errors.join(", "));
            let images = group.iter().filter_map(|violation| violation.container?.get("image"));
            controls.push(object! { "ID": control.id, "Name": control.name, "Images": Value::array(images) });
        }
        let ids: Vec<&str> = controls.iter().map(|control| control.field("ID").text()).collect();
        let properties = object! {
            "standard": &self.level, "version": &self.version, "controls": ids.join(","), "controlsJSON": Value::array(&controls).to_string(),
        };
        Outcome {
            properties,
            ..Outcome::new(Status::Fail, message).at(violations.first().map(whole).unwrap_or_default())
        }
    }
}

/// An annotation's key stands in brackets.
fn field_name(path: &Path) -> String {
    let name = path.to_string();
    name.split_once("annotations.").map_or_else(|| name.clone(), |(start, key)| format!("{start}annotations[{key}]"))
}

fn without<'a>(
    violations: Vec<Violation<'a>>,
    exclusions: &[Exclusion],
    budget: &Budget,
) -> Result<Vec<Violation<'a>>, Error> {
    let mut left = Vec::new();
    for violation in violations {
        budget.spend(16 + exclusions.len())?;
        if !exclusions
            .iter()
            .try_fold(false, |found, exclusion| Ok::<bool, Error>(found || exclusion.covers(&violation, budget)?))?
        {
            left.push(violation);
        }
    }
    Ok(left)
}

impl Exclusion {
    pub(crate) fn compile_all(list: &Source<'_>, compiler: &mut Compiler) -> Vec<Self> {
        let each = |source: Source<'_>| {
            let [control, field] =
                ["controlName", "restrictedField"].map(|key| Text::from(source.value.field(key).text()));
            let [images, values]: [Vec<Text>; 2] =
                ["images", "values"].map(|key| source.value.field(key).texts().map(Text::from).collect());
            match (controls::levels(&control), images.is_empty()) {
                ((false, false), _) => compiler.error(
                    &source.field("controlName"),
                    unknown("control", &control, CONTROLS.iter().map(|one| one.name)),
                ),
                ((false, _), true) => compiler.error_in_cluster(
                    &source,
                    "exclude.images must be specified: this control is about containers".to_owned(),
                ),
                ((_, false), false) => compiler.error_in_cluster(
                    &source,
                    "exclude.images must not be specified: this control is about the Pod".to_owned(),
                ),
                _ => {}
            }
            if field.is_empty() != values.is_empty() {
                let (missing, given) =
                    if field.is_empty() { ("restrictedField", "values") } else { ("values", "restrictedField") };
                compiler.error_in_cluster(&source.field(missing), format!("{missing} is required with {given}"));
            }
            Self { control, images, field, values }
        };
        list.items().map(each).collect()
    }

    fn covers(&self, violation: &Violation<'_>, budget: &Budget) -> Result<bool, Error> {
        if self.control != violation.control.name {
            return Ok(false);
        }
        let is_among = |patterns: &[Text], text: &str| {
            patterns.iter().try_fold(false, |found, pattern| Ok::<bool, Error>(found || budget.matches(pattern, text)?))
        };
        let name = field_name(&violation.path);
        let is_meant = match violation.container {
            // As in Kyverno, leaving the Pod's own field unset also excuses its first container.
            Some(_) if self.images.is_empty() => {
                matches!(violation.found, Found::Missing) && name.starts_with("spec.containers[0]")
            }
            Some(container) => is_among(&self.images, container.field("image").text())?,
            None => self.images.is_empty(),
        };
        let general = |name: &str| {
            name.split(|c: char| c.is_ascii_digit()).filter(|part| !part.is_empty()).collect::<Vec<&str>>().join("*")
        };
        let values = match &violation.found {
            Found::Value(value) if !self.values.is_empty() => value.as_array().unwrap_or(std::slice::from_ref(value)),
            _ => &[],
        };
        let is_field = self.field.is_empty() || general(&self.field) == general(&name);
        values.iter().try_fold(is_meant && is_field, |all, value| Ok(all && is_among(&self.values, &value.to_text())?))
    }
}
