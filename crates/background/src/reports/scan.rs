//! Works out one object's report.

use std::{
    collections::{BTreeMap, HashSet},
    sync::{Arc, PoisonError},
    time::Duration,
};

use fairway_cluster::Error;
use fairway_context::{Session, announce};
use fairway_manifest::{Text, Value};
use fairway_policy::{FROM_SCAN, Phase, Policy, Request};
use tokio::time::Instant;

use super::{
    Reporter, View,
    shelf::{Contents, identify},
};
use crate::{AFTER_CONFLICT, AFTER_FAILURE, LOOK_UP_PATIENCE, objects::Id};

/// How long the answers of look-ups are shared.
const SESSION_LIFETIME: Duration = Duration::from_secs(1);
const AFTER_FAILED_LOOK_UP: Duration = Duration::from_secs(60);

impl Reporter {
    /// Returns how soon it must be done again.
    pub(super) async fn reconcile(self: Arc<Self>, id: Id) -> Option<Duration> {
        let session = self.session();
        match self.report(&id, &session).await {
            Ok(has_errors) => (has_errors && session.has_failed()).then_some(AFTER_FAILED_LOOK_UP),
            Err(error) if error.is_namespace_gone() => None,
            Err(error) if error.has_code(409) || error.is_starting() => Some(AFTER_CONFLICT),
            Err(error) => {
                tracing::warn!("cannot report on {} {}/{}: {error}", id.kind, id.namespace, id.name);
                Some(AFTER_FAILURE)
            }
        }
    }

    /// Returns whether a rule gave an error.
    async fn report(&self, id: &Id, session: &Session) -> Result<bool, Error> {
        let view = self.view.borrow().clone();
        let (known, versions) = (self.shelf.known(id)?, view.objects.get(id)?);
        let Some(object) = versions.first() else {
            // The garbage collector takes a report with its owner.
            let is_collected =
                view.objects.has_kind(&id.group, &id.kind) && known.as_ref().is_some_and(|known| known.is_owned);
            return self.shelf.remove(id, known.as_ref().filter(|_| !is_collected)).await.map(|()| false);
        };
        let scanned = self.scan(&view, &versions, session).await;
        let has_errors = scanned.iter().any(|(_, result)| result.field("result").text() == "error");
        let decided: HashSet<u64> = scanned.iter().map(|(_, result)| identify(result).0).collect();
        // A result from admission stays until its rule goes, or a scan has its own.
        let stays = |rule: &u64| view.rules.contains(rule) && !decided.contains(rule);
        let (admitted, until) = self.inbox.confirmed(id, object);
        let stored = known.as_ref().map(|known| known.contents.clone()).unwrap_or_default();
        let has_new_scan = Contents::of(scanned.iter().map(|(_, result)| result)).scanned != stored.scanned;
        if has_new_scan
            || !stored.admitted.iter().all(|(rule, _)| stays(rule))
            || admitted.iter().map(identify).any(|result| stays(&result.0) && !stored.admitted.contains(&result))
        {
            let earlier = if stored.admitted.is_empty() { Vec::new() } else { self.shelf.admitted(id).await? };
            let all = earlier
                .iter()
                .chain(&admitted)
                .filter(|result| stays(&identify(result).0))
                .chain(scanned.iter().map(|(_, result)| result));
            let by_rule: BTreeMap<[&str; 2], &Value> =
                all.map(|result| (["policy", "rule"].map(|key| result.field(key).text()), result)).collect();
            match by_rule.is_empty() {
                true => self.shelf.remove(id, known.as_ref()).await?,
                false => {
                    self.shelf
                        .write(id, &object.reference(), known.as_ref(), by_rule.into_values().cloned().collect())
                        .await?
                }
            }
        }
        for (policy, result) in scanned
            .iter()
            .filter(|(_, result)| has_new_scan && matches!(result.field("result").text(), "fail" | "error"))
        {
            announce(&self.events, policy, &object.reference(), result, false);
        }
        until.into_iter().for_each(|until| self.inbox.settle(&id.uid, until));
        Ok(has_errors)
    }

    /// Each policy judges the first version that it has something to say about.
    async fn scan<'a>(&self, view: &'a View, versions: &[Value], session: &Session) -> Vec<(&'a Policy, Value)> {
        let (mut results, mut heard, now) = (Vec::new(), HashSet::<&Text>::new(), jiff::Timestamp::now());
        for object in versions.iter().filter(|_| self.engine.options.scan_interval.is_some()) {
            let mut request = Request::for_scan(object);
            request.default_registry = view.loaded.settings.default_registry.clone();
            for policy in view.loaded.set.candidates(&request) {
                if policy.is_scanned() && policy.is_reported && !heard.contains(&policy.id) {
                    for finding in session.judge(policy, Phase::Validate, &request, now).await {
                        heard.insert(&policy.id);
                        results.push((&**policy, policy.result(&finding, object, FROM_SCAN, now)));
                    }
                }
            }
        }
        results
    }

    fn session(&self) -> Arc<Session> {
        let mut current = self.session.lock().unwrap_or_else(PoisonError::into_inner);
        let fresh = || (Instant::now(), Arc::new(self.engine.session(Instant::now() + LOOK_UP_PATIENCE, true)));
        current.take_if(|(since, _)| since.elapsed() > SESSION_LIFETIME);
        current.get_or_insert_with(fresh).1.clone()
    }
}
