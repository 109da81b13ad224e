//! Runs one Test, and compares what came out with what it expects.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    path::{Path, PathBuf},
};

use anyhow::{Context, bail, ensure};
use fairway_manifest::{Gvk, Value};
use fairway_policy::{Effect, Operation, RuleKind};

use super::{Selector, products};
use crate::{
    input::{self, Located},
    judge::{self, Judge, Ruling},
    mocks::Mocks,
    policies::{self, Loaded},
    stored::Stored,
    values::Values,
};

const TEST_FIELDS: &str = "apiVersion kind metadata name policies resources variables values userinfo results \
                           apiCallResponses globalContextEntries exceptions targetResources clusterResources";
const UNBUILT_TEST_FIELDS: &str = "checks context envoyPayloads httpPayloads jsonPayload jsonPayloads paramResources";
const RESULT_FIELDS: &str = "policy rule result kind resources resourceSpecs operation failOnMissingResources \
                             cloneSourceResource generatedResource generatedResources patchedResources";
const UNBUILT_RESULT_FIELDS: &str = "isDeletingPolicy isGeneratingPolicy isImageValidatingPolicy isMutatingPolicy \
                                     isMutatingAdmissionPolicy isValidatingAdmissionPolicy isValidatingPolicy";

pub(super) struct Outcome {
    pub(super) name: String,
    pub(super) file: String,
    pub(super) rows: Vec<Row>,
    pub(super) warnings: Vec<String>,
}

pub(super) struct Row {
    pub(super) policy: String,
    pub(super) rule: String,
    pub(super) resource: String,
    pub(super) is_as_expected: bool,
    pub(super) reason: String,
    pub(super) message: String,
    /// Where the expectation is written, and where in the resource the rule looked.
    pub(super) places: [String; 2],
}

pub(super) fn run(test: &Located, path: &Path, selector: &Selector) -> anyhow::Result<Outcome> {
    test.expect_fields(&format!("{TEST_FIELDS} {UNBUILT_TEST_FIELDS}"))?;
    test.refuse_fields(UNBUILT_TEST_FIELDS)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    let paths =
        |key: &str| anyhow::Ok(test.list(key)?.iter().map(|name| folder.join(name.text())).collect::<Vec<PathBuf>>());
    let file = |key: &str| test.value.field(key).as_str().filter(|name| !name.is_empty()).map(|name| folder.join(name));
    let expectations = test.records("results", &format!("{RESULT_FIELDS} {UNBUILT_RESULT_FIELDS}"))?;
    ensure!(!expectations.is_empty(), "{}: the test expects no `results`", test.place);
    ensure!(!paths("policies")?.is_empty(), "{}: the test names no `policies`", test.place);

    let loaded = policies::load(&paths("policies")?, &input::objects(&paths("policies")?)?)?;
    let mut values = match (test.value.given("values"), file("variables")) {
        (None, Some(path)) => Values::read(&input::single(&path)?)?,
        _ => Values::read(&test.part(test.value.field("values")))?,
    };
    file("userinfo").iter().try_for_each(|path| values.read_requester(path))?;
    let mut warnings: Vec<String> = loaded.iter().flat_map(|one| one.warnings.clone()).collect();
    let resources = load_resources(&paths("resources")?, &mut warnings)?;
    ensure!(!resources.is_empty(), "{}: the test has no resources", test.place);
    let sound = loaded.iter().filter(|one| one.errors.is_empty()).map(|one| one.policy.clone()).collect();
    let mut judge = Judge::new(sound, &policies::exceptions(&input::objects(&paths("exceptions")?)?)?, values);
    let (targets, sources) = (
        judge::prepared(&paths("targetResources")?)?,
        expectations.iter().flat_map(|one| files(one, "cloneSourceResource", folder)),
    );
    let sources = judge::prepared(&sources.collect::<BTreeSet<PathBuf>>().into_iter().collect::<Vec<PathBuf>>())?;
    let (cluster, mut seen) = (cluster_resources(&paths("clusterResources")?, folder)?, HashSet::new());
    let stored = [&targets, &sources, &cluster, &resources].into_iter().flatten().map(|object| object.value.clone());
    judge.stored = Stored {
        objects: stored.filter(|object| seen.insert(resource_name(object))).collect(),
        is_whole_cluster: !cluster.is_empty(),
    };
    judge.mocks = Mocks::read(test, folder)?;

    let mut rulings: HashMap<(usize, Option<&str>), Vec<Ruling<'_>>> = HashMap::new();
    let (mut rows, named) = (Vec::new(), [&resources[..], &targets].concat());
    for expectation in &expectations {
        let expectation = Expectation::read(expectation, folder)?;
        for (position, resource) in expectation.choose(&named, &mut warnings)? {
            let qualified = format!("{}/{}", resource.value.namespace(), resource.value.name());
            if ![resource.value.name(), &qualified]
                .iter()
                .any(|name| selector.selects([expectation.policy, expectation.rule, name]))
            {
                continue;
            }
            // A target is changed by the rules that any of the resources sets off.
            let is_target = position >= resources.len();
            let triggers = || resources.iter().enumerate().filter(|(at, _)| is_target || *at == position);
            let key = |at: usize| (at, expectation.operation.map(Operation::name));
            for (at, trigger) in triggers() {
                rulings.entry(key(at)).or_insert_with(|| judge.judge(&trigger.value, expectation.operation));
            }
            let found: Vec<&Ruling<'_>> = triggers().filter_map(|(at, _)| rulings.get(&key(at))).flatten().collect();
            rows.extend(expectation.compare(resource, is_target, &found, &loaded));
        }
    }
    let name = Some(test.value.name()).filter(|name| !name.is_empty()).unwrap_or(test.value.field("name").text());
    Ok(Outcome { name: name.to_owned(), file: test.place.file.to_string(), rows, warnings })
}

/// The files that a field names, one or several.
fn files(record: &Located, key: &str, folder: &Path) -> Vec<PathBuf> {
    let field = record.value.field(key);
    field.texts().chain(field.as_str()).filter(|name| !name.is_empty()).map(|name| folder.join(name)).collect()
}

fn cluster_resources(paths: &[PathBuf], folder: &Path) -> anyhow::Result<Vec<Located>> {
    let mut all = Vec::new();
    for file in input::objects(paths)? {
        let spec = file.part(file.map("spec")?);
        spec.expect_fields("crds resources")?;
        all.extend(input::objects(&files(&spec, "crds", folder))?);
        all.extend(spec.list("resources")?.iter().map(|object| spec.part(object)));
    }
    Ok(all)
}

/// Of two resources with one name, the first is tested.
fn load_resources(paths: &[PathBuf], warnings: &mut Vec<String>) -> anyhow::Result<Vec<Located>> {
    let (mut resources, mut seen) = (Vec::new(), HashSet::new());
    for object in input::objects(paths)? {
        match judge::prepare(object) {
            Ok(resource) if seen.insert(resource_name(&resource.value)) => resources.push(resource),
            Ok(resource) => warnings.push(format!(
                "{}: {} is defined twice; this one is not tested",
                resource.place,
                resource_name(&resource.value)
            )),
            Err(error) => warnings.push(format!("{error}; it is not tested")),
        }
    }
    Ok(resources)
}

fn resource_name(object: &Value) -> String {
    [object.field("apiVersion").text(), object.kind(), object.namespace(), object.name()].join("/")
}

struct Expectation<'a> {
    source: &'a Located,
    policy: &'a str,
    rule: &'a str,
    result: &'a str,
    operation: Option<Operation>,
    /// What the rule must make of the resource or its target, and what it must generate.
    patched: Option<Vec<Located>>,
    generated: Option<Vec<Located>>,
}

impl<'a> Expectation<'a> {
    fn read(source: &'a Located, folder: &Path) -> anyhow::Result<Self> {
        source.refuse_fields(UNBUILT_RESULT_FIELDS)?;
        let [policy, rule, result, operation] =
            ["policy", "rule", "result", "operation"].map(|key| source.value.field(key).text());
        if !["pass", "fail", "warn", "error", "skip"].contains(&result) {
            bail!("{}: `result` must be pass, fail, warn, error or skip", source.place);
        }
        let operation = Some(operation).filter(|name| !name.is_empty());
        let operation = operation.map(|name| {
            Operation::parse(name).with_context(|| format!("{}: unknown operation `{name}`", source.place))
        });
        let expected = |keys: &[&str]| {
            let paths: Vec<PathBuf> = keys.iter().flat_map(|key| files(source, key, folder)).collect();
            (!paths.is_empty()).then(|| judge::prepared(&paths)).transpose()
        };
        let (patched, generated) =
            (expected(&["patchedResources"])?, expected(&["generatedResource", "generatedResources"])?);
        Ok(Self { source, policy, rule, result, operation: operation.transpose()?, patched, generated })
    }

    /// The resources that are named, once for each mention. As in Kyverno, it is all of them if none has such a name.
    fn choose<'r>(
        &self,
        resources: &'r [Located],

        warnings: &mut Vec<String>,
    ) -> anyhow::Result<Vec<(usize, &'r Located)>> {
        let names = self.source.list("resources")?;
        let specs = self.source.records("resourceSpecs", "group version kind namespace name subresource")?;
        let those = |is_meant: &dyn Fn(&Value) -> bool| {
            resources
                .iter()
                .enumerate()
                .filter(|(_, resource)| is_meant(&resource.value))
                .collect::<Vec<(usize, &Located)>>()
        };
        let mut chosen = Vec::new();
        for name in names.iter().map(Value::to_text) {
            chosen.extend(those(&|object| {
                object.name() == name || name.split_once('/') == Some((object.namespace(), object.name()))
            }));
        }
        for spec in specs.iter().map(|spec| &spec.value) {
            let wanted =
                [&Gvk::from_fields(spec).api_version(), spec.field("namespace").text(), spec.field("name").text()]
                    .map(str::to_owned);
            chosen.extend(those(&|object| {
                wanted == [object.field("apiVersion").text(), object.namespace(), object.name()]
            }));
        }
        if chosen.is_empty() && names.len() + specs.len() > 0 {
            warnings.push(format!(
                "{}: no resource has one of these names, so the result is expected of all",
                self.source.place
            ));
        }
        Ok(if chosen.is_empty() { resources.iter().enumerate().collect() } else { chosen })
    }

    fn compare(&self, resource: &Located, is_target: bool, rulings: &[&Ruling<'_>], loaded: &[Loaded]) -> Vec<Row> {
        let row = |rule: &str, is_as_expected: bool, reason: &str, message: &str| Row {
            policy: self.policy.to_owned(),
            rule: rule.to_owned(),
            resource: resource_name(&resource.value),
            is_as_expected,
            reason: reason.to_owned(),
            message: message.to_owned(),
            places: [self.source.place.to_string(), resource.place.to_string()],
        };
        let name = self.policy.rsplit('/').next().unwrap_or_default();
        let Some(policy) = loaded.iter().find(|one| one.policy.name == name) else {
            return vec![row(self.rule, false, "Not found", &format!("the test has no policy named `{name}`"))];
        };
        if !policy.errors.is_empty() {
            return vec![row(self.rule, false, "Invalid Policy", &policy.errors.join("; "))];
        }
        let is_meant = |ruling: &&Ruling<'_>| {
            let prefix = ruling.finding.rule.strip_suffix(self.rule);
            ruling.policy.name == name
                && (!is_target || patched_target(ruling, &resource.value).is_some())
                && (self.rule.is_empty() || matches!(prefix, Some("" | "autogen-" | "autogen-cronjob-")))
        };
        let judged = |ruling: &Ruling<'_>| {
            if let Err(difference) = self.check_products(ruling, resource, is_target) {
                // `result: fail` beside expected resources says that the rule makes something else.
                return row(&ruling.finding.rule, self.result == "fail", "Resource diff", &difference);
            }
            let got = ruling.result(false);
            let reason = if got == self.result { "Ok".to_owned() } else { format!("Want {}, got {got}", self.result) };
            let places = [self.source.place.to_string(), resource.place_of(&ruling.finding.path).to_string()];
            Row { places, ..row(&ruling.finding.rule, got == self.result, &reason, &ruling.finding.message()) }
        };
        let rows: Vec<Row> =
            rulings.iter().copied().filter(is_meant).map(judged).take(if is_target { 1 } else { usize::MAX }).collect();
        // Kyverno lets any expectation pass where the rule says nothing, and many tests rely on it.
        if rows.is_empty() && is_target && self.result == "pass" {
            vec![row(self.rule, false, "Not found", "the rule does not change this target")]
        } else if rows.is_empty() {
            vec![row(self.rule, true, "Excluded", "the rule does not apply to the resource")]
        } else {
            rows
        }
    }

    fn check_products(&self, ruling: &Ruling<'_>, resource: &Located, is_target: bool) -> Result<(), String> {
        let (actual, expected): (Vec<&Value>, _) = match &ruling.finding.effect {
            Effect::Generated { objects, .. } => (objects.iter().collect(), &self.generated),
            _ if is_target => (patched_target(ruling, &resource.value).into_iter().collect(), &self.patched),
            _ => (vec![&ruling.resource], &self.patched),
        };
        let may_be_missing = ruling.finding.kind != RuleKind::Generate
            && !is_target
            && self.result != "fail"
            && !self.source.value.field("failOnMissingResources").is_true();
        for (object, expected) in actual.into_iter().filter_map(|object| Some((object, expected.as_ref()?))) {
            let object = judge::prepare(resource.part(object)).map_err(|error| error.to_string())?.value;
            if !products::compare(&object, expected).map_err(|cause| format!("{}: {cause}", resource_name(&object)))?
                && !may_be_missing
            {
                return Err(format!("{} is not among the expected resources", resource_name(&object)));
            }
        }
        Ok(())
    }
}

fn patched_target<'a>(ruling: &'a Ruling<'_>, target: &Value) -> Option<&'a Value> {
    let Effect::Targets(patches) = &ruling.finding.effect else { return None };
    patches.iter().find(|patch| resource_name(&patch.before) == resource_name(target)).map(|patch| &patch.after)
}
