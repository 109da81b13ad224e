//! The cluster's policies, exceptions and settings, compiled when they change and published as one.

use std::{collections::HashMap, future::pending, sync::Arc};

use fairway_cluster::{Cluster, Error, Mirror, Watched};
use fairway_manifest::{Text, Value};
use fairway_policy::{Exception, Policy, PolicySet, Setting, Settings, Severity};
use tokio::sync::watch;

#[derive(Default)]
pub struct Loaded {
    /// Every policy, with the exceptions that name it.
    pub set: Arc<PolicySet>,
    pub exceptions: Vec<Arc<Exception>>,
    pub stored: Vec<Arc<Stored>>,
    pub settings: Arc<Settings>,
    /// How many policies of each scope have been created, updated and deleted since the start.
    pub changes: HashMap<(&'static str, &'static str), u64>,
}

#[derive(Clone)]
pub struct Stored {
    pub policy: Arc<Policy>,
    pub first_error: Option<String>,
    pub generated: Value,
    pub metadata: Value,
    pub status: Value,
}

struct Store {
    policies: [Mirror<Arc<Stored>>; 2],
    exceptions: Option<Mirror<Arc<Exception>>>,
    settings: Option<Mirror<Arc<Settings>>>,
    default_settings: Arc<Settings>,
}

/// `settings` is the namespace and the name of their ConfigMap. The first change comes when everything has been
/// listed, and the watches end with the last receiver.
pub fn watch(
    cluster: &Cluster,
    exception_namespace: Option<&str>,
    settings: Option<(&str, &str)>,
) -> watch::Receiver<Arc<Loaded>> {
    let (sender, receiver) = watch::channel(Arc::<Loaded>::default());
    let exceptions = exception_namespace.map(|namespace| {
        let scope = if namespace == "*" { String::new() } else { format!("/namespaces/{namespace}") };
        Mirror::start(cluster, Watched::whole(format!("/apis/kyverno.io/v2{scope}/policyexceptions")), keep_exception)
    });
    let default_settings = Settings::read(&Value::Null, settings.unwrap_or_default().0).into();
    let settings = settings.map(|(home, name)| {
        let (watched, home) = (Watched::named(&format!("/api/v1/namespaces/{home}/configmaps"), name), home.to_owned());
        Mirror::observed(cluster, watched, move |map, _| keep_settings(map, &home), |_, _, _| {})
    });
    let mut store = Store {
        policies: ["clusterpolicies", "policies"]
            .map(|plural| Mirror::start(cluster, Watched::whole(format!("/apis/kyverno.io/v1/{plural}")), keep_policy)),
        exceptions,
        default_settings,
        settings,
    };
    tokio::spawn(async move {
        loop {
            tokio::select! {
                () = store.changed() => {}
                () = sender.closed() => return,
            }
            let before = sender.borrow().clone();
            match store.load(&before) {
                Ok(loaded) => drop(sender.send_replace(loaded.into())),
                Err(error) if error.has_code(404) => {
                    tracing::error!("the CRDs are missing: run `fairway crds | kubectl apply --server-side -f -`");
                }
                Err(_) => {}
            }
        }
    });
    receiver
}

impl Store {
    async fn changed(&mut self) {
        let [wide, namespaced] = &mut self.policies;
        tokio::select! {
            () = wide.changed() => {}
            () = namespaced.changed() => {}
            () = changed(&mut self.settings) => {}
            () = changed(&mut self.exceptions) => {}
        }
    }

    fn load(&self, before: &Loaded) -> Result<Loaded, Error> {
        let [wide, namespaced] = &self.policies;
        let stored = [wide.values()?, namespaced.values()?].concat();
        let exceptions = self.exceptions.as_ref().map(Mirror::values).transpose()?.unwrap_or_default();
        let policies = stored.iter().map(|stored| stored.policy.clone());
        let settings = self.settings.as_ref().map(Mirror::values).transpose()?.and_then(|mut all| all.pop());
        let settings = settings.unwrap_or_else(|| self.default_settings.clone());
        Ok(Loaded {
            set: PolicySet::with_exceptions(policies, exceptions.iter().cloned()).into(),
            exceptions,
            changes: count_changes(before, &stored),
            stored,
            settings,
        })
    }
}

async fn changed<T: Send + Sync + 'static>(mirror: &mut Option<Mirror<T>>) {
    match mirror {
        Some(mirror) => mirror.changed().await,
        None => pending().await,
    }
}

fn count_changes(before: &Loaded, now: &[Arc<Stored>]) -> HashMap<(&'static str, &'static str), u64> {
    let mut old: HashMap<&Text, &Policy> =
        before.stored.iter().map(|stored| (&stored.policy.id, &*stored.policy)).collect();
    let mut changes = before.changes.clone();
    let mut count = |policy: &Policy, change: &'static str| {
        *changes.entry((if policy.namespace.is_some() { "namespaced" } else { "cluster" }, change)).or_default() += 1;
    };
    for Stored { policy, .. } in now.iter().map(|stored| &**stored) {
        match old.remove(&policy.id) {
            Some(old) if old.is_same(policy) => {}
            old => count(policy, if old.is_some() { "updated" } else { "created" }),
        }
    }
    old.values().for_each(|policy| count(policy, "deleted"));
    changes
}

fn keep_policy(object: &Value, before: Option<&Arc<Stored>>) -> Arc<Stored> {
    let (metadata, status) = (object.field("metadata").without(&["managedFields"]), object.field("status").clone());
    let is_same = |before: &&Arc<Stored>| {
        ["uid", "generation", "labels", "annotations"]
            .iter()
            .all(|key| before.metadata.field(key) == metadata.field(key))
    };
    if let Some(before) = before.filter(is_same) {
        return Arc::new(Stored { metadata, status, ..Stored::clone(before) });
    }
    let compiled = fairway_policy::compile(object, Setting::Cluster);
    let first_error = compiled.problems(Severity::Error).next().map(ToString::to_string);
    if let Some(error) = &first_error {
        tracing::warn!(policy = %compiled.policy.id, ?error, "a stored policy cannot be run in full");
    }
    let (policy, generated) = (Arc::new(compiled.policy), compiled.generated.into());
    Arc::new(Stored { policy, first_error, generated, metadata, status })
}

fn keep_exception(object: &Value, _: Option<&Arc<Exception>>) -> Arc<Exception> {
    let (exception, problems) = Exception::compile(object, Setting::Cluster);
    if let Some(error) = problems.iter().find(|problem| problem.severity == Severity::Error) {
        tracing::warn!("the exception {}/{} exempts nothing: {error}", exception.namespace, exception.name);
    }
    exception.into()
}

fn keep_settings(map: &Value, home: &str) -> Arc<Settings> {
    let settings = Settings::read(map.field("data"), home);
    settings.problems.iter().for_each(|problem| tracing::warn!("in the ConfigMap {}: {problem}", map.name()));
    settings.into()
}
