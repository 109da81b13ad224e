//! What is done for one trigger.

use std::{
    sync::{Arc, PoisonError},
    time::Duration,
};

use fairway_cluster::{Error, Event, Key, Mirror, Watched, version_of};
use fairway_context::{evidence, path_of};
use fairway_manifest::{Gvk, Text, Value, object, wildcard};
use fairway_policy::{Effect, FROM_ADMISSION, Operation, Phase, Request, Selection, Status};
use tokio::time::Instant;

use super::{
    Generator, RuleId, Task, View,
    ledger::{Pending, Service, Trigger},
    made::Place,
};
use crate::{AFTER_CONFLICT, AFTER_FAILURE, LOOK_UP_PATIENCE};

/// How long a request has to show in its object. The API server gives it a minute at most.
const WRITE_PATIENCE: Duration = Duration::from_secs(70);
/// How long a request whose rule fails is tried again.
const PERSISTENCE: Duration = Duration::from_secs(3600);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

/// One look at one trigger.
struct Round<'a> {
    generator: &'a Generator,
    view: &'a View,
    trigger: Trigger,
    /// The trigger in each watched version. There is none if it is gone.
    versions: Vec<Value>,
}

fn pause_after(error: &Error) -> Duration {
    if error.has_code(409) || error.is_starting() { AFTER_CONFLICT } else { AFTER_FAILURE }
}

impl Generator {
    /// Returns how soon it must be done again.
    pub(super) async fn work(self: Arc<Self>, task: Task) -> Option<Duration> {
        let view = self.view.borrow().clone();
        let done = match &task {
            Task::Trigger(uid) => self.look_at(&view, uid).await,
            Task::Record(name) => self
                .engine
                .cluster
                .delete(&format!("{}/{name}", self.engine.trigger_records()), Value::Null, None)
                .await
                .map(|()| None),
            Task::Retired(rule, kinds) if view.rule(rule).is_none() => self.retire(rule, kinds).await.map(|()| None),
            Task::Retired(..) => Ok(None),
        };
        done.unwrap_or_else(|error| {
            if pause_after(&error) == AFTER_FAILURE {
                tracing::warn!("{error}");
            }
            Some(pause_after(&error))
        })
    }

    async fn look_at(&self, view: &View, uid: &Text) -> Result<Option<Duration>, Error> {
        let Some(trigger) = self.ledger.get(uid) else { return Ok(None) };
        // The first read shows that the kind is listed. Only after that does a missing name mean a missing trigger.
        view.triggers.get(&trigger.id)?;
        let Some(trigger) = self.ledger.get(uid) else { return Ok(None) };
        let versions = view.triggers.get(&trigger.id)?;
        let (round, mut pauses, mut served) =
            (Round { generator: self, view, trigger, versions }, Vec::new(), Vec::new());
        for pending in &round.trigger.pending {
            match round.serve_pending(pending, &mut served).await {
                Some(pause) => pauses.push(pause),
                None => self.ledger.settle(uid, pending),
            }
        }
        for (rule, service) in round.trigger.rules.iter().filter(|(rule, _)| !served.contains(rule)) {
            pauses.extend(round.keep(rule, service).await.err().map(|error| round.tell(rule, &error)));
        }
        self.ledger.forget_if_idle(uid);
        Ok(pauses.into_iter().min())
    }

    /// Queues the triggers that copy from a place whenever something changes there.
    fn watch_source(&self, selection: &Selection) {
        let (kinds, namespace) =
            (self.engine.kinds(), if wildcard::is_pattern(&selection.namespace) { "" } else { &selection.namespace });
        for resource in fairway_context::resources(&selection.kind, &kinds) {
            let Ok(path) = path_of(resource, namespace, &[]) else { continue };
            let (ledger, gvk) = (self.ledger.clone(), resource.gvk.clone());
            let observe = move |(namespace, name): &Key, old: Option<&u64>, new: Option<&u64>| {
                let is_it = |source: &Selection| source.kind.covers(&gvk, "") && source.covers(namespace, name);
                if old != new {
                    ledger.requeue(|trigger| trigger.rules.values().flat_map(|service| &service.sources).any(is_it));
                }
            };
            let start = || {
                Mirror::observed(
                    &self.engine.cluster,
                    Watched::metadata(path.to_string()),
                    |object, _| version_of(object),
                    observe,
                )
            };
            self.sources
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .entry((resource.gvk.clone(), namespace.into()))
                .or_insert_with(start);
        }
    }
}

impl Round<'_> {
    fn is_watched(&self) -> bool {
        self.view.triggers.has_kind(&self.trigger.id.group, &self.trigger.id.kind)
    }

    /// The trigger in the version that a rule matches, unless it is gone or going.
    fn live(&self, id: &RuleId) -> Option<&Value> {
        let (_, _, rule) = self.view.rule(id)?;
        let is_matched =
            |object: &&Value| rule.targets.iter().any(|target| target.kind.covers_parent(&Gvk::of(object)));
        self.versions
            .iter()
            .find(is_matched)
            .or(self.versions.first())
            .filter(|object| object.meta("deletionTimestamp").is_null())
    }

    /// Serves an entry once its request is seen to have been stored. Returns how soon to try again, if need be.
    async fn serve_pending(&self, pending: &Pending, served: &mut Vec<RuleId>) -> Option<Duration> {
        let (entry, age) = (&pending.entry, pending.since.elapsed());
        let review = entry.given("request");
        let is_deletion = entry.at(&["request", "operation"]).text() == "DELETE";
        let rules = entry
            .field("rules")
            .items()
            .iter()
            .filter_map(|pair| Some((pair.items().first()?.to_text(), pair.items().get(1)?.to_text())));
        let rules: Vec<RuleId> = rules.collect();
        let is_stored = match self.versions.first() {
            // Admission may have learnt of the policy before us.
            _ if rules.iter().any(|rule| self.view.rule(rule).is_none()) && age < AFTER_FAILURE => false,
            _ if review.is_none() || entry.at(&["object", "uid"]).is_null() || !self.is_watched() => true,
            live if is_deletion => live.is_none_or(|live| !live.meta("deletionTimestamp").is_null()),
            live => live.is_some_and(|live| evidence::is_shown_by(entry, live)),
        };
        if !is_stored {
            return (age < WRITE_PATIENCE).then(|| age.clamp(AFTER_CONFLICT, AFTER_FAILURE));
        }
        let mut pauses = Vec::new();
        for rule in rules {
            let Some(request) = self.request(&rule, review) else { continue };
            pauses.extend(self.serve(&rule, &request, review, true).await.err().map(|error| self.tell(&rule, &error)));
            served.push(rule);
        }
        pauses
            .into_iter()
            .min()
            .filter(|_| age < PERSISTENCE)
            .map(|pause| (age / 2).clamp(pause.min(Duration::from_secs(1)), LONGEST_PAUSE))
    }

    /// The request as it was recorded, about the trigger as it is now. With no record, the trigger as if it were new.
    fn request(&self, rule: &RuleId, review: Option<&Value>) -> Option<Request> {
        let mut request = match review {
            None => Request::for_scan(self.live(rule)?),
            Some(review) => {
                let operation = Operation::parse(review.field("operation").text())?;
                let is_whole = operation == Operation::Delete || review.given("object").is_some();
                let review = if is_whole { review.clone() } else { review.with(&["object"], self.live(rule)?.clone()) };
                let kind = Gvk { kind: self.trigger.id.kind.clone(), ..Gvk::from_fields(review.field("resource")) };
                Request::new(review, kind, operation)
            }
        };
        let settings = &self.view.loaded.settings;
        request.default_registry = settings.default_registry.clone();
        Some(request)
    }

    /// Keeps what a synchronizing rule has made as the rule says.
    async fn keep(&self, id: &RuleId, service: &Service) -> Result<(), Error> {
        let (ledger, uid) = (&self.generator.ledger, &self.trigger.id.uid);
        let Some((_, _, rule)) = self.view.rule(id) else { return Ok(()) };
        if !rule.duty.synchronizes || !self.is_watched() {
            if self.versions.is_empty() {
                ledger.set_service(uid, id, None);
            }
            return Ok(());
        }
        match self.request(id, service.review.as_ref()) {
            None => self.withdraw(id).await,
            // Without its request the rule might come out differently, so what it made is left as it is.
            Some(_) if rule.duty.needs_request && service.review.is_none() => Ok(()),
            Some(request) => self.serve(id, &request, service.review.as_ref(), false).await,
        }
    }

    /// `is_asked_for` is false when a trigger that was served before is only being kept.
    async fn serve(
        &self,
        id: &RuleId,
        request: &Request,
        review: Option<&Value>,
        is_asked_for: bool,
    ) -> Result<(), Error> {
        let (generator, Some((policy, position, rule))) = (self.generator, self.view.rule(id)) else { return Ok(()) };
        let session = generator.engine.session(Instant::now() + LOOK_UP_PATIENCE, false);
        let now = jiff::Timestamp::now();
        let finding = session.judge(policy, Phase::Rule(position), request, now).await.pop();
        let result = finding
            .as_ref()
            .filter(|finding| finding.status == Status::Pass && is_asked_for && policy.is_reported)
            .map(|finding| policy.result(finding, &request.subject, FROM_ADMISSION, now));
        let failure = finding
            .as_ref()
            .filter(|finding| finding.status == Status::Error)
            .map(|finding| request.subject.redact(&finding.message()));
        match finding {
            Some(finding) if finding.properties.get("exceptions").is_some() => {}
            Some(fairway_policy::Finding { effect: Effect::Targets(patches), .. }) => {
                let written = futures::future::join_all(
                    patches.chunks(patches.len().div_ceil(8).max(1)).map(|some| generator.patch_all(some)),
                )
                .await;
                written.into_iter().collect::<Result<(), Error>>()?;
            }
            Some(fairway_policy::Finding { effect: Effect::Generated { objects, sources }, .. }) => {
                let before = self.trigger.rules.get(id).map(|service| service.sources.as_slice());
                // A source that was there has been deleted. One that never was may be a slip in the rule.
                let is_complete = failure.is_none() || before == Some(&sources);
                if rule.duty.synchronizes {
                    let known = if is_complete || before.is_none() {
                        sources.clone()
                    } else {
                        before.unwrap_or_default().to_vec()
                    };
                    let review = review.filter(|_| rule.duty.needs_request).cloned();
                    generator.ledger.set_service(&self.trigger.id.uid, id, Some(Service { review, sources: known }));
                    sources.iter().for_each(|source| generator.watch_source(source));
                }
                let written = futures::future::join_all(
                    objects.iter().map(|object| generator.put(object, policy, &rule.duty, is_asked_for)),
                )
                .await;
                written.into_iter().collect::<Result<(), Error>>()?;
                if rule.duty.synchronizes && is_complete && (rule.duty.makes_many || objects.is_empty()) {
                    self.remove_all_but(id, &objects, &sources).await?;
                }
                if rule.duty.synchronizes && before == Some(&sources) {
                    // The watch on the source will tell when it is back.
                    return Ok(());
                }
            }
            _ if failure.is_none() && rule.duty.synchronizes && (review.is_some() || !rule.duty.needs_request) => {
                self.withdraw(id).await?
            }
            _ => {}
        }
        if let Some((result, trigger)) = result.zip(self.live(id)) {
            drop(
                generator
                    .engine
                    .results()
                    .try_send(object! { "object": trigger.reference(), "results": Value::array([result]) }),
            );
        }
        failure.map_or(Ok(()), |message| Err(Error::Refused { code: 500, message }))
    }

    /// The trigger is gone, or no longer matches.
    async fn withdraw(&self, id: &RuleId) -> Result<(), Error> {
        self.remove_all_but(id, &[], &[]).await?;
        self.generator.ledger.set_service(&self.trigger.id.uid, id, None);
        Ok(())
    }

    async fn remove_all_but(&self, id: &RuleId, wanted: &[Value], sources: &[Selection]) -> Result<(), Error> {
        let wanted: Vec<Place> = wanted.iter().map(Place::of).collect();
        for (_, place) in
            self.trigger.made.iter().filter(|(rule, place)| rule == id && !wanted.iter().any(|one| one.is(place)))
        {
            self.generator.remove(place, &self.trigger.id, id, sources).await?;
        }
        Ok(())
    }

    /// Says why a rule failed, and returns how soon to try again.
    fn tell(&self, id: &RuleId, error: &Error) -> Duration {
        if let Some((policy, ..)) = self.view.rule(id).filter(|_| pause_after(error) == AFTER_FAILURE) {
            let (message, related) = (
                format!("policy {}/{} error: {error}", id.0, id.1),
                self.versions.first().map(Value::reference).into(),
            );
            tracing::warn!(trigger = %self.trigger.id.uid, ?message);
            let regarding = policy.reference.clone();
            self.generator.events.record(Event {
                regarding,
                related,
                reason: "PolicyError",
                action: "None",
                is_warning: true,
                message,
            });
        }
        pause_after(error)
    }
}
