//! The stored reports. Only digests of them are kept, which is enough to tell whether one must be written.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use fairway_cluster::{Cluster, Error, Form, Key, Method, Mirror, Watched};
use fairway_manifest::{Text, Value, object};
use fairway_policy::{FROM_ADMISSION, RESULTS};

use super::Options;
use crate::{objects::Id, queue::Queue};

/// The annotation that sums up a report, so that only its metadata need be watched.
const CONTENTS: &str = "fairway.dev/contents";

pub(super) struct Shelf {
    cluster: Cluster,
    api_version: &'static str,
    /// The plural and the kind outside namespaces, and then inside them.
    kinds: [(&'static str, &'static str); 2],
    mirrors: [Mirror<Known>; 2],
    /// What we have just written, by UID. Its echo needs no second look.
    written: Arc<Mutex<HashMap<Text, Contents>>>,
}

#[derive(Clone)]
pub(super) struct Known {
    /// The object that it is about. For a report about none, the report itself under no kind.
    scope: Id,
    version: Text,
    generation: i64,
    pub(super) is_owned: bool,
    pub(super) contents: Contents,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Contents {
    /// The sum of the digests of the results from scans.
    pub(super) scanned: u64,
    /// The rule and the digest of each result from admission.
    pub(super) admitted: Box<[(u64, u64)]>,
}

pub(super) fn rule_key(policy: &str, rule: &str) -> u64 {
    Value::array([policy, rule]).digest()
}

/// The rule of a result, and a digest of all that it says but the time.
pub(super) fn identify(result: &Value) -> (u64, u64) {
    (rule_key(result.field("policy").text(), result.field("rule").text()), result.without(&["timestamp"]).digest())
}

pub(super) fn is_from_admission(result: &Value) -> bool {
    result.at(&["properties", "process"]).text() == FROM_ADMISSION
}

impl Contents {
    pub(super) fn of<'a>(results: impl IntoIterator<Item = &'a Value>) -> Self {
        let (admitted, scanned): (Vec<&Value>, Vec<&Value>) =
            results.into_iter().partition(|result| is_from_admission(result));
        Self {
            scanned: scanned.into_iter().fold(0, |sum, result| sum.wrapping_add(identify(result).1)),
            admitted: admitted.into_iter().map(identify).collect(),
        }
    }

    /// Numbers in hex: the generation of the report that it describes, the sum, and the pairs.
    fn to_text(&self, generation: i64) -> String {
        let pairs = self.admitted.iter().flat_map(|(rule, digest)| [*rule, *digest]);
        [generation as u64, self.scanned]
            .into_iter()
            .chain(pairs)
            .map(|number| format!("{number:x}"))
            .collect::<Vec<String>>()
            .join(" ")
    }

    fn parse(text: &str, generation: i64) -> Option<Self> {
        let numbers =
            text.split(' ').map(|number| u64::from_str_radix(number, 16).ok()).collect::<Option<Vec<u64>>>()?;
        let [described, scanned, pairs @ ..] = numbers.as_slice() else { return None };
        let admitted = pairs.as_chunks::<2>().0.iter().map(|[rule, digest]| (*rule, *digest)).collect();
        (generation as u64 <= *described).then_some(Self { scanned: *scanned, admitted })
    }
}

impl Shelf {
    /// Whatever others do to a report queues its object.
    pub(super) fn watch(cluster: &Cluster, options: &Options, queue: Arc<Queue<Id>>) -> Self {
        let (api_version, kinds) = match options.uses_open_reports {
            true => ("openreports.io/v1alpha1", [("clusterreports", "ClusterReport"), ("reports", "Report")]),
            false => (
                "wgpolicyk8s.io/v1alpha2",
                [("clusterpolicyreports", "ClusterPolicyReport"), ("policyreports", "PolicyReport")],
            ),
        };
        let (written, removes_old) = (Arc::<Mutex<HashMap<Text, Contents>>>::default(), options.removes_old_reports);
        let mirrors = kinds.map(|(plural, _)| {
            let (queue, written) = (queue.clone(), written.clone());
            let observe = move |(_, name): &Key, old: Option<&Known>, new: Option<&Known>| {
                let expected = written.lock().unwrap_or_else(PoisonError::into_inner).remove(name);
                let is_echo = new.is_some_and(|new| Some(&new.contents) == expected.as_ref());
                let is_same = old.map(|old| &old.version) == new.map(|new| &new.version);
                // A report that has lost its owner no longer says what it is about.
                let about = [new, old].into_iter().flatten().find(|known| !known.scope.kind.is_empty());
                if let Some(known) = about.or(new.filter(|_| removes_old)).filter(|_| !is_echo && !is_same) {
                    queue.push(known.scope.clone());
                }
            };
            let path = format!("/apis/{api_version}/{plural}?labelSelector=app.kubernetes.io/managed-by=kyverno");
            Mirror::observed(cluster, Watched::metadata(path), |report, _| Known::read(report), observe)
        });
        Self { cluster: cluster.clone(), api_version, kinds, mirrors, written }
    }

    pub(super) async fn ready(&self) {
        futures::future::join_all(self.mirrors.iter().map(Mirror::ready)).await;
    }

    /// The copy may lag behind our last write, so that write's echo will now be looked at after all.
    pub(super) fn known(&self, id: &Id) -> Result<Option<Known>, Error> {
        self.written.lock().unwrap_or_else(PoisonError::into_inner).remove(&id.uid);
        let [outside, inside] = &self.mirrors;
        (if id.namespace.is_empty() { outside } else { inside })
            .read(|all| all.get(&(id.namespace.clone(), id.uid.clone())).cloned())
    }

    /// The stored results from admission. If the report has changed meanwhile, the write that follows fails.
    pub(super) async fn admitted(&self, id: &Id) -> Result<Vec<Value>, Error> {
        let report = self.cluster.find(&format!("{}/{}", self.place(id).0, id.uid)).await?.unwrap_or_default();
        Ok(report.field("results").items().iter().filter(|result| is_from_admission(result)).cloned().collect())
    }

    /// Replaces `known` with these results, about the object that `scope` refers to.
    pub(super) async fn write(
        &self,
        id: &Id,
        scope: &Value,
        known: Option<&Known>,
        results: Vec<Value>,
    ) -> Result<(), Error> {
        let (collection, kind) = self.place(id);
        let count = |name: &str| results.iter().filter(|result| result.field("result").text() == name).count();
        let summary = Value::object(RESULTS.map(|name| (name, count(name).into())));
        let (contents, generation) = (Contents::of(&results), known.map_or(1, |known| known.generation + 1));
        let metadata = object! {
            "annotations": Value::object([(CONTENTS, contents.to_text(generation).into())]),
            "name": &id.uid, "labels": object! { "app.kubernetes.io/managed-by": "kyverno" },
            "ownerReferences": Value::array([scope.without(&["namespace"])]), "resourceVersion": known.map(|known| &known.version),
        };
        self.written.lock().unwrap_or_else(PoisonError::into_inner).insert(id.uid.clone(), contents);
        let report = object! {
            "apiVersion": self.api_version, "kind": kind, "metadata": metadata.compact(), "scope": scope, "summary": summary, "results": results,
        };
        let (method, path) = if known.is_some() {
            (Method::PUT, format!("{collection}/{}", id.uid))
        } else {
            (Method::POST, collection)
        };
        let sent = self
            .cluster
            .send(method, &format!("{path}?fieldValidation=Ignore"), report.to_string().into(), Form::Metadata)
            .await;
        sent.map(drop)
            .inspect_err(|_| drop(self.written.lock().unwrap_or_else(PoisonError::into_inner).remove(&id.uid)))
    }

    pub(super) async fn remove(&self, id: &Id, known: Option<&Known>) -> Result<(), Error> {
        let Some(known) = known else { return Ok(()) };
        self.cluster
            .delete(&format!("{}/{}", self.place(id).0, id.uid), object! { "resourceVersion": &known.version }, None)
            .await
    }

    /// The collection and the kind of an object's report.
    fn place(&self, id: &Id) -> (String, &'static str) {
        let ([outside, inside], api_version) = (self.kinds, self.api_version);
        match id.namespace.as_str() {
            "" => (format!("/apis/{api_version}/{}", outside.0), outside.1),
            namespace => (format!("/apis/{api_version}/namespaces/{namespace}/{}", inside.0), inside.1),
        }
    }
}

impl Known {
    fn read(report: &Value) -> Self {
        let owner =
            report.meta("ownerReferences").items().iter().find(|owner| owner.field("uid").text() == report.name());
        let generation = report.meta("generation").as_i64().unwrap_or_default();
        // What somebody else wrote fits no results and no rule, so it is read and written anew.
        let foreign = || Contents { scanned: u64::MAX, admitted: [(0, 0)].into() };
        Self {
            scope: Id { namespace: report.namespace().into(), uid: report.name().into(), ..Id::of(&owner.into()) },
            version: report.meta("resourceVersion").to_text(),
            generation,
            is_owned: owner.is_some(),
            contents: Contents::parse(report.meta("annotations").field(CONTENTS).text(), generation)
                .unwrap_or_else(foreign),
        }
    }
}
