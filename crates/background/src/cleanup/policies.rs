//! Runs each cleanup policy on its schedule. Runs that were missed make one.

use std::{sync::Arc, time::Duration};

use fairway_cluster::{Error, Event, Events, Form, Key, Method, Mirror, Resource, Watched};
use fairway_context::{Engine, path_of};
use fairway_manifest::{Value, object};
use fairway_policy::{Phase, Policy, Request, Schedule, Setting, Severity, Status};
use futures::TryStreamExt;
use jiff::Timestamp;
use tokio::time::Instant;

use crate::{AFTER_FAILURE, LOOK_UP_PATIENCE, queue::Queue};

const WORKERS: usize = 4;

struct Cleaner {
    engine: Arc<Engine>,
    /// Those of the cluster, and those in namespaces.
    policies: [Mirror<Value>; 2],
    events: Events,
}

pub(super) async fn run(engine: &Arc<Engine>) {
    let queue = Queue::<Key>::new();
    let policies = ["clustercleanuppolicies", "cleanuppolicies"].map(|plural| {
        let (watched, queue) = (Watched::whole(format!("/apis/kyverno.io/v2/{plural}")), queue.clone());
        Mirror::observed(&engine.cluster, watched, |policy, _| policy.clone(), move |key, _, _| queue.push(key.clone()))
    });
    let cleaner = Arc::new(Cleaner {
        engine: engine.clone(),
        policies,
        events: Events::start(&engine.cluster, "kyverno-cleanup"),
    });
    queue.run(WORKERS, |key| cleaner.clone().look_at(key)).await;
}

impl Cleaner {
    /// Returns when it is next due.
    async fn look_at(self: Arc<Self>, key: Key) -> Option<Duration> {
        let [wide, namespaced] = &self.policies;
        let mirror = if key.0.is_empty() { wide } else { namespaced };
        let Ok(stored) = mirror.read(|all| all.get(&key).cloned()) else { return Some(AFTER_FAILURE) };
        let stored = stored?;
        let compiled = fairway_policy::compile(&stored, Setting::Cluster);
        if let Some(error) = compiled.problems(Severity::Error).next() {
            self.tell(&compiled.policy, Value::Null, Err(format!("the policy deletes nothing: {error}")));
            return None;
        }
        let last = stored.field("status").given("lastExecutionTime").unwrap_or(stored.meta("creationTimestamp"));
        let due = Schedule::parse(stored.at(&["spec", "schedule"]).text()).ok()?.next(last.text().parse().ok()?)?;
        if let Some(pause) = super::until(due) {
            return Some(pause);
        }
        let run = async {
            self.clean(&compiled.policy, &stored).await?;
            let place = if key.0.is_empty() {
                "clustercleanuppolicies".to_owned()
            } else {
                format!("namespaces/{}/cleanuppolicies", key.0)
            };
            let status = object! { "status": object! { "lastExecutionTime": fairway_cluster::now() } };
            let written = self
                .engine
                .cluster
                .write(Method::PATCH, &format!("/apis/kyverno.io/v2/{place}/{}/status", key.1), &status)
                .await?;
            mirror.caught_up(&written).await;
            Ok(())
        };
        run.await.err().map(|error: Error| {
            self.tell(&compiled.policy, Value::Null, Err(error.to_string()));
            (Timestamp::now().duration_since(due).unsigned_abs() / 2).clamp(AFTER_FAILURE, Duration::from_secs(600))
        })
    }

    async fn clean(&self, policy: &Policy, stored: &Value) -> Result<(), Error> {
        let (discovery, mut outcome) = (self.engine.kinds(), Ok(()));
        let mut resources: Vec<&Resource> =
            policy.targets().flat_map(|target| fairway_context::resources(&target.kind, &discovery)).collect();
        resources.retain(|resource| resource.can_list && (resource.is_namespaced || policy.namespace.is_none()));
        resources.dedup();
        for resource in resources {
            outcome = outcome.and(self.clean_kind(policy, resource, stored).await);
        }
        outcome
    }

    async fn clean_kind(&self, policy: &Policy, resource: &Resource, stored: &Value) -> Result<(), Error> {
        let propagation = stored.at(&["spec", "deletionPropagationPolicy"]).as_str();
        let (collection, settings) =
            (resource.path(policy.namespace.as_deref()), self.engine.loaded().settings.clone());
        let mut pages = std::pin::pin!(self.engine.cluster.pages(&collection, Form::Whole));
        while let Some(page) = pages.try_next().await? {
            let mut session = (Instant::now(), self.engine.session(Instant::now() + LOOK_UP_PATIENCE, false));
            for object in page.field("items").items().iter().filter(|object| object.meta("deletionTimestamp").is_null())
            {
                let request = Request::for_scan(&resource.typed(object));
                if session.0.elapsed() > LOOK_UP_PATIENCE / 2 {
                    session = (Instant::now(), self.engine.session(Instant::now() + LOOK_UP_PATIENCE, false));
                }
                let Some(finding) = session.1.judge(policy, Phase::Rule(0), &request, Timestamp::now()).await.pop()
                else {
                    continue;
                };
                let outcome = match finding.status {
                    Status::Pass if !self.is_current(stored) => return Ok(()),
                    _ if settings.skips_object(&request) => continue,
                    Status::Pass => {
                        let Ok(path) = path_of(resource, object.namespace(), &[object.name()]) else { continue };
                        let judged =
                            object! { "uid": object.meta("uid"), "resourceVersion": object.meta("resourceVersion") };
                        match self.engine.cluster.delete(&path.to_string(), judged, propagation).await {
                            // It has changed since, so the next run judges it anew.
                            Err(error) if error.has_code(409) => continue,
                            deleted => deleted.map_err(|error| error.to_string()),
                        }
                    }
                    Status::Error => Err(request.subject.redact(&finding.message())),
                    _ => continue,
                };
                self.tell(policy, request.subject.reference(), outcome);
            }
        }
        Ok(())
    }

    /// A run ends when its policy is changed or deleted.
    fn is_current(&self, stored: &Value) -> bool {
        let key: Key = (stored.namespace().into(), stored.name().into());
        let is_same = |now: &Value| ["uid", "generation"].iter().all(|field| now.meta(field) == stored.meta(field));
        self.policies.iter().any(|mirror| mirror.read_last(|all| all.get(&key).is_some_and(is_same)))
    }

    /// `related` refers to the object, or is null if the whole run failed.
    fn tell(&self, policy: &Policy, related: Value, outcome: Result<(), String>) {
        let name = ["kind", "namespace", "name"].map(|key| related.field(key).text()).join("/");
        let (reason, action, message) = match &outcome {
            Ok(()) => {
                ("PolicyApplied", "Resource Cleaned Up", format!("successfully cleaned up the target resource {name}"))
            }
            Err(cause) if related.is_null() => ("PolicyError", "None", cause.clone()),
            Err(cause) => ("PolicyError", "None", format!("failed to clean up the target resource {name}: {cause}")),
        };
        tracing::info!(policy = %policy.id, ?message);
        self.events.record(Event {
            regarding: policy.reference.clone(),
            related,
            reason,
            action,
            is_warning: outcome.is_err(),
            message,
        });
    }
}
