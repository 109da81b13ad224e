//! Every write of the background controller. Where a `Policy` may write was decided when its rule was evaluated; that
//! the kind is namespaced, and so stays there, is checked here.

use fairway_cluster::{Discovery, Error, Form, Method, Resource};
use fairway_context::{BACKGROUND_MANAGER, path_of};
use fairway_manifest::{Gvk, Text, Value, object};
use fairway_policy::{Duty, GENERATED, KindSelector, Policy, Selection, TargetPatch};
use futures::TryStreamExt;

use super::{Generator, RuleId, ledger::origin, made::Place};
use crate::objects::Id;

fn refusal(message: String) -> Error {
    Error::Refused { code: 400, message }
}

fn served<'a>(discovery: &'a Discovery, gvk: &Gvk) -> Result<&'a Resource, Error> {
    let found = discovery.of_kind(&gvk.group, &gvk.kind).find(|resource| resource.gvk == *gvk);
    found.ok_or_else(|| refusal(format!("the cluster serves no kind {} in {}", gvk.kind, gvk.api_version())))
}

fn path(resource: &Resource, namespace: &str, rest: &[&str]) -> Result<String, Error> {
    path_of(resource, namespace, rest).map(|path| path.to_string()).map_err(refusal)
}

impl Generator {
    async fn send(&self, method: Method, path: &str, object: &Value) -> Result<Value, Error> {
        let sent =
            self.engine.cluster.write(method, &format!("{path}?fieldManager={BACKGROUND_MANAGER}"), object).await;
        sent.map_err(|error| match error {
            Error::Refused { code, message } => Error::Refused { code, message: object.redact(&message) },
            other => other,
        })
    }

    /// Creates an object. If the rule synchronizes, one that is there is made what the rule says.
    pub(super) async fn put(
        &self,
        wanted: &Value,
        policy: &Policy,
        duty: &Duty,
        may_take_over: bool,
    ) -> Result<(), Error> {
        let (discovery, Place { gvk, key }) = (self.engine.kinds(), Place::of(wanted));
        let resource = served(&discovery, &gvk)?;
        if key.1.is_empty()
            || resource.is_namespaced == key.0.is_empty()
            || (policy.namespace.is_some() && !resource.is_namespaced)
        {
            let needs = if resource.is_namespaced {
                "a name and a namespace"
            } else {
                "a name, no namespace, and a ClusterPolicy"
            };
            return Err(refusal(format!("a {} needs {needs}", gvk.kind)));
        }
        if self.made.is_on_its_way(resource, wanted) {
            return Ok(());
        }
        let (collection, own) = (path(resource, &key.0, &[])?, path(resource, &key.0, &[&key.1])?);
        let mut live = if duty.synchronizes { self.made.get(resource, &key).await.ok().flatten() } else { None };
        if live.is_none() {
            match self.send(Method::POST, &collection, wanted).await {
                Err(error) if error.has_code(409) && duty.synchronizes => {
                    live = Some(self.engine.cluster.get(&own).await?)
                }
                Err(error)
                    if error.has_code(409)
                        || (error.is_namespace_gone() && (error.has_code(403) || !may_take_over)) => {}
                created if duty.synchronizes => self.made.note_written(wanted, &created?),
                created => drop(created?),
            }
        }
        let Some(live) =
            live.filter(|live| !self.made.is_as_wanted(wanted, live) && live.meta("deletionTimestamp").is_null())
        else {
            return Ok(());
        };
        // Two triggers that call for one object would otherwise take it from each other for ever. Labels that
        // we did not write prove no such claim.
        let [ours, theirs] = [wanted, &live].map(|object| origin(object.meta("labels")));
        if !may_take_over && ours != theirs && self.made.is_as_written(&live) {
            return Ok(());
        }
        let answer = match duty.applies_server_side {
            true => self.engine.cluster.apply(&own, BACKGROUND_MANAGER, wanted).await?,
            false => self.send(Method::PUT, &own, &replacement(wanted, &live)).await?,
        };
        self.made.note_written(wanted, &answer);
        Ok(())
    }

    /// Deletes a generated object, if its labels still say that it is this rule's for this trigger. If the rule has
    /// `sources`, a copy from a kind or a namespace that it no longer names is left alone.
    pub(super) async fn remove(
        &self,
        place: &Place,
        trigger: &Id,
        rule: &RuleId,
        sources: &[Selection],
    ) -> Result<(), Error> {
        let discovery = self.engine.kinds();
        let Ok(resource) = served(&discovery, &place.gvk) else { return Ok(()) };
        let is_ours = |live: &Value| {
            origin(live.meta("labels")) == (Id { name: Text::default(), ..trigger.clone() }, rule.clone())
        };
        let is_followed = |live: &Value| {
            let from = live
                .meta("labels")
                .get(&format!("{GENERATED}source-namespace"))
                .map(Value::text)
                .filter(|_| !sources.is_empty());

            from.is_none_or(|from| {
                sources.iter().any(|source| source.kind.covers(&place.gvk, "") && source.covers(from, &source.name))
            })
        };
        match self.made.get(resource, &place.key).await?.filter(is_ours).filter(is_followed) {
            Some(live) => self.delete(resource, &live).await,
            None => Ok(()),
        }
    }

    /// Deletes all that a rule has generated.
    pub(super) async fn retire(&self, rule: &RuleId, kinds: &[KindSelector]) -> Result<(), Error> {
        let discovery = self.engine.kinds();
        for resource in
            kinds.iter().flat_map(|kind| fairway_context::resources(kind, &discovery)).collect::<Vec<&Resource>>()
        {
            let (mut doomed, labelled) =
                (Vec::new(), format!("{}?labelSelector={GENERATED}trigger-uid", resource.path(None)));
            let mut pages = std::pin::pin!(self.engine.cluster.pages(&labelled, Form::MetadataList));
            while let Some(page) = pages.try_next().await? {
                doomed.extend(
                    page.field("items")
                        .items()
                        .iter()
                        .filter(|object| origin(object.meta("labels")).1 == *rule)
                        .cloned(),
                );
            }
            for object in doomed {
                self.delete(resource, &object).await?;
            }
        }
        Ok(())
    }

    async fn delete(&self, resource: &Resource, live: &Value) -> Result<(), Error> {
        let seen = object! { "uid": live.meta("uid"), "resourceVersion": live.meta("resourceVersion") };
        let is_going = !live.meta("deletionTimestamp").is_null();
        if is_going {
            Ok(())
        } else {
            self.engine
                .cluster
                .delete(&path(resource, live.namespace(), &[live.name()])?, seen, Some("Background"))
                .await
        }
    }

    /// Each write is conditional on the version that was read. One that fails does not keep the others from being made.
    pub(super) async fn patch_all(&self, patches: &[TargetPatch]) -> Result<(), Error> {
        let (discovery, mut outcome) = (self.engine.kinds(), Ok(()));
        for TargetPatch { selection, before, after } in patches {
            let (gvk, subresource) = (Gvk::of(before), selection.kind.subresource.as_str());
            let kinds = fairway_context::resources(&selection.kind, &discovery);
            let Some(resource) = kinds.into_iter().find(|resource| resource.gvk == gvk || !subresource.is_empty())
            else {
                continue;
            };
            // Roles written for Kyverno grant `update`, and often not `patch`.
            let whole = after.with(&["metadata", "resourceVersion"], before.meta("resourceVersion").clone());
            match self
                .send(Method::PUT, &path(resource, before.namespace(), &[before.name(), subresource])?, &whole)
                .await
            {
                Err(error) if !error.has_code(404) => outcome = Err(error),
                _ => {}
            }
        }
        outcome
    }
}

/// All of `wanted`, with what Kubernetes' own controllers have put on the live object.
fn replacement(wanted: &Value, live: &Value) -> Value {
    let is_theirs = |key: &str| {
        key.split_once('/')
            .is_some_and(|(domain, _)| domain.ends_with("kubernetes.io") && !domain.starts_with("kubectl."))
    };
    let theirs = live.meta("annotations").entries().iter().filter(|entry| is_theirs(&entry.key));
    let kept = object! {
        "annotations": Value::object(theirs.map(|entry| (entry.key.clone(), entry.value.clone()))),
        "finalizers": live.meta("finalizers"), "ownerReferences": live.meta("ownerReferences"), "resourceVersion": live.meta("resourceVersion"),
    };
    wanted.with(&["metadata"], kept.compact().merged(wanted.field("metadata")))
}
