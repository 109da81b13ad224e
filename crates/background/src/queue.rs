//! Work that waits. A key waits once, and is never worked on twice at a time.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    hash::Hash,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use tokio::{sync::Notify, task::JoinSet, time::Instant};

pub(crate) struct Queue<K> {
    state: Mutex<State<K>>,
    bell: Notify,
}

struct State<K> {
    /// The newest is taken first, so that a fresh change does not wait behind a scan of everything.
    stack: Vec<K>,
    waiting: HashSet<K>,
}

impl<K: Clone + Hash + Ord + Send + 'static> Queue<K> {
    pub(crate) fn new() -> Arc<Self> {
        Arc::new(Self { state: State { stack: Vec::new(), waiting: HashSet::new() }.into(), bell: Notify::new() })
    }

    /// Puts a key first, even if it is waiting already.
    pub(crate) fn push(&self, key: K) {
        let mut state = self.lock();
        if state.waiting.insert(key.clone()) || state.stack.last() != Some(&key) {
            state.stack.push(key);
        }
        self.bell.notify_one();
    }

    /// Puts keys behind all others.
    pub(crate) fn extend(&self, keys: Vec<K>) {
        let mut state = self.lock();
        let fresh: Vec<K> = keys.into_iter().filter(|key| state.waiting.insert(key.clone())).collect();
        state.stack.splice(..0, fresh);
        self.bell.notify_one();
    }

    /// Works until it is dropped. `work` returns how soon its key must be looked at again, if at all.
    pub(crate) async fn run<Work>(&self, workers: usize, work: impl Fn(K) -> Work)
    where
        Work: Future<Output = Option<Duration>> + Send + 'static,
    {
        let (mut tasks, mut running) = (JoinSet::new(), HashMap::new());
        let (mut timers, mut due): (BTreeSet<(Instant, K)>, HashMap<K, Instant>) = Default::default();
        loop {
            while running.len() < workers
                && let Some(key) = self.take(|key| running.values().any(|other| other == key))
            {
                due.remove(&key).map(|at| timers.remove(&(at, key.clone())));
                running.insert(tasks.spawn(work(key.clone())).id(), key);
            }
            let next = timers.first().map(|(at, _)| *at);
            tokio::select! {
                () = self.bell.notified() => {}
                () = tokio::time::sleep_until(next.unwrap_or_else(Instant::now)), if next.is_some() => {
                    timers.pop_first().into_iter().for_each(|(_, key)| self.push(key));
                }
                Some(ended) = tasks.join_next_with_id() => {
                    let (task, pause) = ended.unwrap_or_else(|error| (error.id(), None));
                    let Some(key) = running.remove(&task) else { continue };
                    if self.lock().waiting.contains(&key) {
                        self.push(key);
                    } else if let Some(at) = pause.and_then(|pause| Instant::now().checked_add(pause)) {
                        due.insert(key.clone(), at);
                        timers.insert((at, key));
                    }
                }
            }
        }
    }

    /// A key that is being worked on stays waiting, and is put back when that work ends.
    fn take(&self, is_running: impl Fn(&K) -> bool) -> Option<K> {
        let mut state = self.lock();
        while let Some(key) = state.stack.pop() {
            if !is_running(&key) && state.waiting.remove(&key) {
                return Some(key);
            }
        }
        state.stack.shrink_to(1024);
        state.waiting.shrink_to(1024);
        None
    }

    fn lock(&self) -> MutexGuard<'_, State<K>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_change_goes_before_a_scan_and_one_during_work_is_not_lost() {
        let (queue, (sender, mut started)) = (Queue::new(), tokio::sync::mpsc::unbounded_channel());
        queue.push(9);
        queue.extend(vec![1, 2, 9]);
        queue.push(1);
        let work = |key: u8| {
            sender.send(key).unwrap();
            tokio::task::yield_now().then(move |()| async move { (key == 2).then_some(Duration::from_millis(1)) })
        };
        let watch = async {
            let mut order = vec![started.recv().await.unwrap()];
            queue.push(1);
            while order.len() < 5 {
                order.push(started.recv().await.unwrap());
            }
            order
        };
        tokio::select! {
            () = queue.run(1, work) => {}
            order = watch => assert_eq!(order, [1, 1, 9, 2, 2]),
        }
    }

    use futures::FutureExt;
}
