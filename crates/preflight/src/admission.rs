//! What a cluster's admission goes by.

use std::{collections::BTreeMap, sync::Arc};

use fairway_manifest::{Text, Value, json, object, text};
use fairway_policy::{Exception, Policy, PolicySet, Setting, Settings, is_exception, is_policy};

/// What admission says of itself, so that another process can judge as it does.
#[derive(Clone, Debug, PartialEq)]
pub struct Published {
    pub settings: Arc<Settings>,
    /// Where exceptions count: in one namespace, in `*`, or nowhere.
    pub exception_namespace: Option<String>,
    /// The `userInfo` that it makes look-ups as. It is null where the API server does not tell.
    pub user: Value,
}

#[derive(Clone)]
pub struct Admission {
    pub published: Published,
    /// In the order that admission has: those of the cluster, then those of each namespace, by name.
    policies: BTreeMap<(Text, Text), Arc<Policy>>,
    exceptions: BTreeMap<(Text, Text), Arc<Exception>>,
}

impl Published {
    /// The ValidatingWebhookConfiguration that has [`Self::ANNOTATION`].
    pub const HOLDER: &str = "kyverno-resource-validating-webhook-cfg";
    pub const COLLECTION: &str = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations";
    pub const ANNOTATION: &str = "fairway.dev/settings";

    /// `None` if the configuration is not Fairway's.
    pub fn read(configuration: &Value) -> Option<Self> {
        let all = json::parse(configuration.meta("annotations").get(Self::ANNOTATION)?.text().as_bytes()).ok()?;
        Some(Self {
            settings: Settings::read(all.field("settings"), all.field("namespace").text()).into(),
            exception_namespace: all.field("exceptionNamespace").as_str().map(str::to_owned),
            user: all.field("user").clone(),
        })
    }

    pub fn to_annotation(&self) -> Value {
        let all = object! {
            "namespace": &self.settings.own_namespace, "settings": &self.settings.data,
            "exceptionNamespace": self.exception_namespace.as_deref(), "user": &self.user,
        };
        Value::object([(Self::ANNOTATION, all.compact().to_string().into())])
    }

    pub fn honours_exceptions_in(&self, namespace: &str) -> bool {
        self.exception_namespace.as_deref().is_some_and(|allowed| allowed == "*" || allowed == namespace)
    }
}

impl Admission {
    pub fn new(
        published: Published,
        policies: impl IntoIterator<Item = Arc<Policy>>,
        exceptions: impl IntoIterator<Item = Arc<Exception>>,
    ) -> Self {
        let policy =
            |policy: Arc<Policy>| ((policy.namespace.clone().unwrap_or_default(), policy.name.clone()), policy);
        let exception = |one: Arc<Exception>| ((one.namespace.clone(), one.name.clone()), one);
        let exceptions = exceptions.into_iter().map(exception).collect();
        Self { published, policies: policies.into_iter().map(policy).collect(), exceptions }
    }

    /// Stores or removes a policy or an exception. Returns the ids of the policies that this touches.
    pub(crate) fn change(&mut self, object: &Value, is_removal: bool) -> Vec<Text> {
        let key: (Text, Text) = (object.namespace().into(), object.name().into());
        if is_policy(object) {
            let id = if key.0.is_empty() { key.1.clone() } else { text!("{}/{}", key.0, key.1) };
            match is_removal {
                true => self.policies.remove(&key),
                false => self.policies.insert(key, fairway_policy::compile(object, Setting::Cluster).policy.into()),
            };
            vec![id]
        } else if is_exception(object) {
            let new = (!is_removal).then(|| Arc::new(Exception::compile(object, Setting::Cluster).0));
            let old = self.exceptions.remove(&key);
            self.exceptions.extend(new.clone().map(|new| (key, new)));
            old.iter().chain(&new).flat_map(|exception| exception.policies()).cloned().collect()
        } else {
            Vec::new()
        }
    }

    /// Every policy, with the exceptions that count.
    pub fn in_force(&self) -> PolicySet {
        let counting = self.exceptions.values().filter(|one| self.published.honours_exceptions_in(&one.namespace));
        PolicySet::with_exceptions(self.policies.values().cloned(), counting.cloned())
    }

    /// The exceptions that name a policy, and are in a namespace where they do not count.
    pub fn ignored_exceptions(&self, policy: &Policy) -> impl Iterator<Item = &Arc<Exception>> {
        let naming = self.exceptions.values().filter(|exception| exception.policies().any(|id| *id == policy.id));
        naming.filter(|exception| !self.published.honours_exceptions_in(&exception.namespace))
    }
}
