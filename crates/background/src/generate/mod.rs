//! Generate rules, and mutate rules with targets. Work is done trigger by trigger.
//!
//! A trigger is served once for each request that admission recorded. If its rule synchronizes, it is then looked at
//! again whenever it, its rule, a source or something that was made for it changes.

mod ledger;
mod made;
mod serve;
mod writes;

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Mutex},
    time::Duration,
};

use fairway_cluster::{Events, Key, Mirror, Watched};
use fairway_context::{Engine, Loaded};
use fairway_manifest::{Gvk, Text, Value, object};
use fairway_policy::{KindSelector, Policy, Rule};
use tokio::{sync::watch, time::Instant};

use self::{ledger::Ledger, made::Made};
use crate::{
    objects::{Id, Objects, Observer},
    queue::Queue,
};

const LEASE: &str = "kyverno-background-controller";
const WORKERS: usize = 16;
const DEFAULT_INTERVAL: Duration = Duration::from_secs(3600);

/// A policy's id, and the name of one of its rules.
type RuleId = (Text, Text);

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Task {
    /// By its UID.
    Trigger(Text),
    /// A record that has been served, by its name.
    Record(Text),
    /// A rule that is gone, and the kinds of the objects that go with it.
    Retired(RuleId, Vec<KindSelector>),
}

struct Generator {
    engine: Arc<Engine>,
    view: watch::Receiver<Arc<View>>,
    ledger: Arc<Ledger>,
    made: Made,
    /// A watch on each kind and namespace that a synchronizing rule copies from.
    sources: Mutex<HashMap<(Gvk, Text), Mirror<u64>>>,
    events: Events,
}

#[derive(Default)]
struct View {
    loaded: Arc<Loaded>,
    triggers: Objects,
    policies: HashMap<Text, Arc<Policy>>,
}

pub async fn serve(engine: Arc<Engine>) {
    engine.health.set_ready("background");

    engine.lease(LEASE).lead(engine.shutdown.begun(), || lead(&engine)).await;
}

async fn lead(engine: &Arc<Engine>) {
    let (queue, views) = (Queue::<Task>::new(), watch::Sender::<Arc<View>>::default());
    let (ledger, mut first_view) = (Arc::new(Ledger::new(queue.clone())), views.subscribe());
    let generator = Arc::new(Generator {
        engine: engine.clone(),
        view: views.subscribe(),
        made: Made::new(&engine.cluster, ledger.clone()),
        ledger: ledger.clone(),
        sources: Mutex::default(),
        events: Events::start(&engine.cluster, "kyverno-generate"),
    });
    let take = move |(_, name): &Key, old: Option<&Value>, new: Option<&Value>| {
        new.filter(|_| old.is_none()).into_iter().for_each(|entries| ledger.add_record(name, entries.items()));
    };
    let _records = Mirror::observed(
        &engine.cluster,
        Watched::whole(engine.trigger_records()),
        |record, _| record.field("entries").clone(),
        take,
    );
    let work = async {
        drop(first_view.changed().await);
        queue.run(WORKERS, |task| generator.clone().work(task)).await;
    };
    tokio::join!(generator.follow(&views, &queue), work);
}

fn deferred_rules(loaded: &Loaded) -> impl Iterator<Item = (&Arc<Policy>, &Rule)> {
    let all = loaded.set.policies().iter().flat_map(|policy| policy.rules.iter().map(move |rule| (policy, rule)));
    all.filter(|(_, rule)| rule.kind.is_deferred())
}

impl View {
    fn rule(&self, (policy, rule): &RuleId) -> Option<(&Policy, usize, &Rule)> {
        let policy = self.policies.get(policy)?;
        policy
            .rule(rule)
            .filter(|(_, rule)| rule.kind.is_deferred())
            .map(|(position, rule)| (&**policy, position, rule))
    }
}

impl Generator {
    /// Keeps the view current, and queues what each change touches.
    async fn follow(&self, views: &watch::Sender<Arc<View>>, queue: &Queue<Task>) {
        let (engine, ledger) = (&self.engine, self.ledger.clone());
        let observer: Observer = Arc::new(move |id: Id, change| ledger.note_trigger(id, change));
        let (mut policies, mut discovery) = (engine.policies.clone(), engine.discovery.clone());
        let (mut namespaces, mut labels) = (engine.sources.namespaces().clone(), Default::default());
        let interval = engine.options.scan_interval.unwrap_or(DEFAULT_INTERVAL);
        let mut rounds = tokio::time::interval_at(Instant::now() + interval, interval);
        // The rules whose existing triggers are yet to be queued, because their kinds are not listed yet.
        let mut unswept: HashSet<RuleId> = HashSet::new();
        policies.mark_changed();
        loop {
            let (current, mut is_round) = (views.borrow().clone(), false);
            unswept.retain(|rule| !self.sweep(&current, rule));
            tokio::select! {
                _ = policies.changed() => {}
                _ = discovery.changed() => {}
                _ = rounds.tick() => is_round = true,
                () = tokio::time::sleep(crate::AFTER_CONFLICT), if !unswept.is_empty() => continue,
                () = namespaces.changed() => {
                    let relabelled = crate::objects::relabelled(&namespaces, &mut labels);
                    if !relabelled.is_empty() {
                        self.ledger.requeue(|trigger| relabelled.contains(&trigger.id.namespace));
                    }
                    continue;
                }
            }
            let (loaded, kinds) = (engine.loaded(), engine.kinds());
            let resources = |kind: &KindSelector| fairway_context::resources(kind, &kinds);
            let wanted =
                deferred_rules(&loaded).flat_map(|(_, rule)| &rule.targets).flat_map(|target| resources(&target.kind));
            let triggers = current.triggers.covering(wanted, &engine.cluster, &observer);
            let policies = deferred_rules(&loaded).map(|(policy, _)| (policy.id.clone(), policy.clone())).collect();
            let next = Arc::new(View { loaded, triggers, policies });
            views.send_replace(next.clone());
            let synchronized = deferred_rules(&next.loaded).filter(|(_, rule)| rule.duty.synchronizes);
            synchronized
                .flat_map(|(_, rule)| rule.duty.made_kinds())
                .flat_map(resources)
                .for_each(|resource| drop(self.made.watch(resource)));

            let is_changed =
                |policy: &Policy| is_round || !current.policies.get(&policy.id).is_some_and(|old| old.is_same(policy));
            let changed: Vec<(&Arc<Policy>, &Rule)> =
                deferred_rules(&next.loaded).filter(|(policy, _)| is_changed(policy)).collect();
            let id = |(policy, rule): &(&Arc<Policy>, &Rule)| -> RuleId { (policy.id.clone(), rule.name.clone()) };
            unswept.extend(changed.iter().filter(|(_, rule)| rule.duty.covers_existing).map(id));
            let changed: HashSet<RuleId> = changed.iter().map(id).collect();
            if !changed.is_empty() {
                self.ledger.requeue(|trigger| trigger.rules.keys().any(|rule| changed.contains(rule)));
            }
            for old in deferred_rules(&current.loaded)
                .filter(|old| old.1.duty.takes_its_objects && next.rule(&id(old)).is_none())
            {
                queue.push(Task::Retired(id(&old), old.1.duty.made_kinds().cloned().collect()));
            }
        }
    }

    /// Queues every stored object that a rule may match. Returns whether that could be done yet.
    fn sweep(&self, view: &View, id: &RuleId) -> bool {
        let Some((policy, _, rule)) = view.rule(id) else { return true };
        let is_matched = |gvk: &Gvk| rule.targets.iter().any(|target| target.kind.covers(gvk, ""));
        let is_listed = view.triggers.is_listed(is_matched);
        for trigger in view.triggers.ids(is_matched, policy.namespace.as_ref()).into_iter().filter(|_| is_listed) {
            self.ledger.add_existing(trigger, object! { "rules": Value::array([Value::array([&id.0, &id.1])]) });
        }
        is_listed
    }
}
