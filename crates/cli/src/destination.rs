//! One cluster as files describe it: its policies, and the objects that those can read.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use fairway_gitops::Id;
use fairway_manifest::{Gvk, Text, Value};
use fairway_merge::with_defaults;
use fairway_policy::{
    Answer, Exception, Method, Need, Operation, Policy, PolicySet, Problem, Rule, Setting, Settings, Severity, World,
};
use fairway_preflight::{Admission, Published, Rehearsal, Write};
use rayon::prelude::*;

use crate::{
    estate::{Estate, Flags, of_kind},
    input::Located,
};

const RBAC: &str = "rbac.authorization.k8s.io";

pub(crate) struct Destination<'a> {
    estate: &'a Estate,
    /// Those of the estate, and those that are delivered here.
    pub(crate) objects: BTreeMap<Id, Located>,
    pub(crate) sources: Vec<Source>,
    pub(crate) admission: Admission,
    set: Arc<PolicySet>,
    /// Whether its settings are known, and are not just the defaults.
    pub(crate) has_settings: bool,
    pub(crate) has_update_rules: bool,
    /// Those of the namespaces that are written, after mutation.
    labels: HashMap<Text, Value>,
}

/// A policy or an exception, as it is written.
pub(crate) struct Source {
    pub(crate) object: Located,
    pub(crate) policy: Option<Arc<Policy>>,
    exception: Option<Arc<Exception>>,
    pub(crate) problems: Vec<Problem>,
}

/// Whether it runs on updates and on no creation.
pub(crate) fn is_for_updates(rule: &Rule) -> bool {
    let has = |operation: Operation| rule.targets.iter().any(|target| target.operations.contains(operation));
    has(Operation::Update) && !has(Operation::Create)
}

impl Source {
    fn compile(object: &Located) -> Option<Self> {
        let (policy, exception, problems) = if fairway_policy::is_policy(&object.value) {
            let compiled = fairway_policy::compile(&object.value, Setting::Cluster);
            (Some(compiled.policy.into()), None, compiled.problems)
        } else {
            let (exception, problems) = fairway_policy::is_exception(&object.value)
                .then(|| Exception::compile(&object.value, Setting::Cluster))?;
            (None, Some(exception.into()), problems)
        };
        Some(Self { object: object.clone(), policy, exception, problems })
    }

    pub(crate) fn is_from_file(&self) -> bool {
        !self.object.place.file.is_empty()
    }

    /// Whether admission would not let it in.
    pub(crate) fn is_refused(&self) -> bool {
        self.is_from_file() && self.problems.iter().any(|problem| problem.severity == Severity::Error)
    }
}

impl<'a> Destination<'a> {
    pub(crate) fn new<'b>(estate: &'a Estate, delivered: impl Iterator<Item = &'b Located>, flags: &Flags) -> Self {
        let mut objects = estate.objects.clone();
        objects.extend(delivered.map(|object| (Id::of(&object.value), object.clone())));
        let sources: Vec<Source> = objects.par_iter().filter_map(|(_, object)| Source::compile(object)).collect();
        let is_settings = |map: &&Located| {
            map.value.name() == "kyverno" && [estate.home.as_str(), "kyverno"].contains(&map.value.namespace())
        };
        let written = of_kind(&objects, "", "ConfigMap").find(is_settings);
        let has_settings = written.is_some() || estate.published.is_some();
        let mut published = estate.published.clone().unwrap_or_else(|| Published {
            settings: Settings::read(&Value::Null, "kyverno").into(),
            exception_namespace: Some("*".to_owned()),
            user: Value::Null,
        });
        if let Some(Located { value: map, .. }) = written {
            published.settings = Settings::read(map.field("data"), map.namespace()).into();
        }
        published.exception_namespace = flags.exception_namespace.clone().or(published.exception_namespace);
        let stored = || sources.iter().filter(|source| !source.is_refused());
        let (policies, exceptions) =
            (stored().filter_map(|one| one.policy.clone()), stored().filter_map(|one| one.exception.clone()));
        let has_update_rules = policies.clone().any(|policy| policy.rules.iter().any(is_for_updates));
        let admission = Admission::new(published, policies, exceptions);
        Self {
            estate,
            objects,
            set: admission.in_force().into(),
            sources,
            admission,
            has_settings,
            has_update_rules,
            labels: HashMap::new(),
        }
    }

    /// Takes the namespaces among its objects, and those that are `managed` besides, as written by `user`.
    pub(crate) fn with_namespaces(self, managed: Vec<Value>, user: &Value) -> Self {
        let (rehearsal, mut namespaces) = (self.rehearsal(user), BTreeMap::<Text, Value>::new());
        for namespace in of_kind(&self.objects, "", "Namespace").map(|one| &one.value).chain(&managed) {
            let known = namespaces.entry(namespace.name().into()).or_default();
            *known = known.merged(namespace);
        }
        let mutated =
            |namespace: Value| rehearsal.judge(&self.write(namespace, Value::Null)).object.meta("labels").clone();
        let labels = namespaces.into_iter().map(|(name, namespace)| (name, mutated(namespace))).collect();
        Self { labels, ..self }
    }

    pub(crate) fn rehearsal(&self, user: &Value) -> Rehearsal<'_> {
        Rehearsal::new(&self.admission, &self.set, self, user, jiff::Timestamp::now())
    }

    /// `object` is null for a deletion, and `old` for a creation.
    pub(crate) fn write(&self, object: Value, old: Value) -> Write {
        let mut write = Write { object, old, ..Write::default() };
        let gvk = Gvk::of(write.subject());
        write.crd = self.crd(&gvk);
        write.plural = self.plural(&gvk, &write.crd);
        write
    }

    fn crd(&self, gvk: &Gvk) -> Value {
        let mut crds = of_kind(&self.objects, "apiextensions.k8s.io", "CustomResourceDefinition").map(|crd| &crd.value);
        crds.find(|crd| fairway_gitops::plan::defines(crd, gvk)).into()
    }

    fn plural(&self, gvk: &Gvk, crd: &Value) -> Text {
        let served =
            self.estate.remote.as_ref().and_then(|remote| remote.resource(gvk)).map(|served| served.plural.clone());
        served
            .or_else(|| crd.at(&["spec", "names"]).given("plural").map(Value::to_text))
            .unwrap_or_else(|| gvk.likely_plural())
    }

    fn find(&self, group: &str, plural: &str, namespace: &str, name: &str) -> Option<Value> {
        let mut first =
            Id { group: group.into(), kind: Text::default(), namespace: Text::default(), name: Text::default() };
        // One look for each kind of the group.
        while let Some((id, sample)) = self.objects.range(first..).next().filter(|(id, _)| id.group == group) {
            let gvk = Gvk::of(&sample.value);
            if self.plural(&gvk, &self.crd(&gvk)) == plural {
                let found = self.objects.get(&Id { namespace: namespace.into(), name: name.into(), ..id.clone() })?;
                return Some(with_defaults(&fairway_gitops::secrets::with_data(&found.value).ok()?, &Value::Null));
            }
            first = Id {
                kind: fairway_manifest::text!("{}\0", id.kind),
                namespace: Text::default(),
                name: Text::default(),
                ..id.clone()
            };
        }
        None
    }
}

/// A list is never answered from files, which do not say what else there is.
impl World for Destination<'_> {
    fn answer(&self, need: &Need) -> Option<Answer> {
        let live = || self.estate.remote.as_ref().map(|remote| remote.answer(need)).filter(Answer::is_certain);
        let written = match need {
            Need::NamespaceLabels(name) => self.labels.get(name).map(|written| match live() {
                Some(Answer::Found(labels)) => labels.merged(written),
                _ => written.clone(),
            }),
            Need::Api { method: Method::Get, path, .. } => path
                .address()
                .and_then(|address| self.find(address.group, address.plural, address.namespace, address.name?)),
            Need::Roles(requester) if self.estate.remote.is_none() => {
                let bindings = ["RoleBinding", "ClusterRoleBinding"]
                    .into_iter()
                    .flat_map(|kind| of_kind(&self.objects, RBAC, kind));
                let given = fairway_context::roles_by(bindings.map(|binding| &binding.value), requester);
                // The chart binds it to no role that a policy would name.
                given
                    .or_else(|| (requester.name == self.estate.controller()).then(|| Value::Object(Default::default())))
            }
            _ => None,
        };
        written.map(Answer::Found).or_else(live)
    }
}
