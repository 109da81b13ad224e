//! One report for each object that policies have something to say about, from scans and from admission.

mod inbox;
mod scan;
mod shelf;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    net::SocketAddr,
    sync::{Arc, Mutex},
    time::Duration,
};

use fairway_cluster::{Events, Resource};
use fairway_context::{Engine, Loaded, relay};
use fairway_manifest::{Gvk, Text, Value};
use fairway_policy::{KindSelector, Policy, RuleKind};
use tokio::{net::TcpListener, sync::watch, time::Instant};

use self::{inbox::Inbox, shelf::Shelf};
use crate::{
    objects::{Change, Id, Objects, Observer, relabelled},
    queue::Queue,
};

const WORKERS: usize = 16;
/// A report about one of these would call for another.
const UNREPORTED_GROUPS: [&str; 4] = ["wgpolicyk8s.io", "openreports.io", "reports.kyverno.io", "events.k8s.io"];

pub struct Options {
    /// Where admission's results arrive. It is also the address that admission is told.
    pub listen: SocketAddr,
    /// Whether to write the kinds of openreports.io, and not those of wgpolicyk8s.io.
    pub uses_open_reports: bool,
    /// Whether to delete the reports of older Kyvernos, which are about a policy and not about one object.
    pub removes_old_reports: bool,
}

struct Reporter {
    engine: Arc<Engine>,
    view: watch::Receiver<Arc<View>>,
    shelf: Shelf,
    inbox: Arc<Inbox>,
    events: Events,
    /// Look-ups are shared by the objects that are judged at about the same time.
    session: Mutex<Option<(Instant, Arc<fairway_context::Session>)>>,
}

/// The policies and the watches that they call for. They change together, or a report could be taken for an orphan.
#[derive(Default)]
struct View {
    loaded: Arc<Loaded>,
    objects: Objects,
    /// The [`shelf::rule_key`] of every rule whose results are reported.
    rules: HashSet<u64>,
}

pub async fn serve(engine: Arc<Engine>, options: Options) -> anyhow::Result<()> {
    let listener = fairway_server::bind(options.listen).await?;
    engine.health.set_ready("reports");
    let lease = relay::lease(&engine, listener.local_addr()?);
    lease.lead(engine.shutdown.begun(), || lead(&engine, &options, &listener)).await;
    Ok(())
}

async fn lead(engine: &Arc<Engine>, options: &Options, listener: &TcpListener) {
    let (queue, inbox, views) = (Queue::<Id>::new(), Arc::<Inbox>::default(), watch::Sender::<Arc<View>>::default());
    let reporter = Arc::new(Reporter {
        engine: engine.clone(),
        view: views.subscribe(),
        shelf: Shelf::watch(&engine.cluster, options, queue.clone()),
        inbox: inbox.clone(),
        events: Events::start(&engine.cluster, "kyverno-scan"),
        session: Mutex::default(),
    });
    let observer: Observer = {
        let (queue, inbox, policies) = (queue.clone(), inbox.clone(), engine.policies.clone());
        Arc::new(move |id: Id, change: Change| {
            let reads_status = || policies.borrow().set.reads_status();
            if change != Change::Status || inbox.has(&id.uid) || reads_status() {
                queue.push(id);
            }
        })
    };
    let (arrivals, mut first_view) = (queue.clone(), views.subscribe());
    let current = views.subscribe();
    let take = move |message: Value| {
        let id = inbox.add(message);
        // An object that is not there yet is queued when it comes.
        if let Some(id) = if id.uid.is_empty() { current.borrow().objects.named(id) } else { Some(id) } {
            arrivals.push(id);
        }
    };
    let work = async {
        drop(first_view.changed().await);
        reporter.shelf.ready().await;
        queue.run(WORKERS, |id| reporter.clone().reconcile(id)).await;
    };
    tokio::join!(relay::receive(engine, listener, take), follow(engine, &views, &queue, &observer), work);
}

/// Keeps the view current, and queues what each change touches.
async fn follow(engine: &Engine, views: &watch::Sender<Arc<View>>, queue: &Queue<Id>, observer: &Observer) {
    let (mut policies, mut discovery) = (engine.policies.clone(), engine.discovery.clone());
    let (mut namespaces, mut labels) = (engine.sources.namespaces().clone(), BTreeMap::new());
    let interval = engine.options.scan_interval.unwrap_or(Duration::from_secs(u32::MAX.into()));
    let mut rescans = tokio::time::interval_at(Instant::now() + interval, interval);
    policies.mark_changed();
    loop {
        let current = views.borrow().clone();
        tokio::select! {
            _ = policies.changed() => {}
            _ = discovery.changed() => {}
            _ = rescans.tick() => {
                queue.extend(current.objects.ids(|_| true, None));
                continue;
            }
            () = namespaces.changed() => {
                for name in relabelled(&namespaces, &mut labels) {
                    queue.extend(current.objects.ids(|_| true, Some(&name)));
                }
                continue;
            }
        }
        let next = Arc::new(current.next(engine, observer));
        views.send_replace(next.clone());
        queue.extend(next.objects.ids(|gvk| !current.objects.has_kind(&gvk.group, &gvk.kind), None));
        let is_all_touched = next.loaded.settings.default_registry != current.loaded.settings.default_registry;
        for (view, other) in [(&current, &next), (&next, &current)] {
            let others: HashMap<&Text, &Arc<Policy>> =
                other.loaded.set.policies().iter().map(|one| (&one.id, one)).collect();
            let is_changed = |policy: &&Arc<Policy>| {
                is_all_touched || !others.get(&policy.id).is_some_and(|same| same.is_same(policy))
            };
            for policy in view.loaded.set.policies().iter().filter(is_changed) {
                let is_matched = |gvk: &Gvk| reported_kinds(policy).any(|kind| kind.covers_parent(gvk));
                queue.extend(view.objects.ids(is_matched, policy.namespace.as_ref()));
            }
        }
    }
}

fn reported_kinds(policy: &Policy) -> impl Iterator<Item = &KindSelector> {
    let rules = policy.rules.iter().filter(|rule| policy.is_reported && rule.kind != RuleKind::Cleanup);
    rules.flat_map(|rule| &rule.targets).map(|target| &target.kind)
}

impl View {
    fn next(&self, engine: &Engine, observer: &Observer) -> Self {
        let (loaded, discovery) = (engine.loaded(), engine.kinds());
        let kinds: BTreeSet<&KindSelector> =
            loaded.set.policies().iter().flat_map(|policy| reported_kinds(policy)).collect();
        let is_reported = |resource: &&Resource| {
            !UNREPORTED_GROUPS.contains(&resource.gvk.group.as_str())
                && (resource.gvk.group.as_str(), resource.gvk.kind.as_str()) != ("", "Event")
        };
        let wanted =
            kinds.into_iter().flat_map(|kind| fairway_context::resources(kind, &discovery)).filter(is_reported);
        let reported = loaded.set.policies().iter().filter(|policy| policy.is_reported);
        let rules = reported
            .flat_map(|policy| policy.rules.iter().map(|rule| shelf::rule_key(&policy.id, &rule.name)))
            .collect();
        Self { objects: self.objects.covering(wanted, &engine.cluster, observer), rules, loaded }
    }
}
