//! The data of each GlobalContextEntry. A process starts to keep an entry current when a policy there first reads it.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, OnceLock, PoisonError},
    time::Duration,
};

use fairway_cluster::{Method, Mirror, Watched};
use fairway_manifest::{Text, Value, json, object};
use fairway_policy::{Global, GlobalOrigin, Need};
use tokio::sync::watch;

use crate::calls::Caller;

const ENTRIES: &str = "/apis/kyverno.io/v2beta1/globalcontextentries";
const BETWEEN_ATTEMPTS: Duration = Duration::from_millis(500);
/// After a failure the next refresh comes no later than this.
const AFTER_FAILURE: Duration = Duration::from_secs(10);

pub(crate) struct Globals(Mirror<Arc<Entry>>);

struct Entry {
    /// The UID and the generation that it was made from.
    origin: [Value; 2],
    global: Result<Global, String>,
    /// The latest data, once there is any. What fills it ends when this is dropped.
    feed: OnceLock<Feed>,
    /// The version of the data, and what was made of it, by the name of the projection.
    made: Mutex<(u64, HashMap<Text, Value>)>,
}

enum Feed {
    Watch(Mirror<Value>),
    Poll(watch::Receiver<(u64, Result<Value, String>)>),
}

impl Globals {
    pub(crate) fn watch(caller: &Caller) -> Self {
        Self(Mirror::start(&caller.cluster, Watched::whole(ENTRIES), |object, before| {
            let origin = ["uid", "generation"].map(|key| object.meta(key).clone());
            before.filter(|before| before.origin == origin).cloned().unwrap_or_else(|| {
                let global =
                    Global::compile(object).map_err(|problems| problems.iter().map(ToString::to_string).collect());
                Arc::new(Entry { origin, global, feed: OnceLock::new(), made: Mutex::default() })
            })
        }))
    }

    /// `name` is that of an entry, or `entry.projection`.
    pub(crate) async fn read(&self, name: &str, caller: &Arc<Caller>) -> Result<Value, String> {
        self.0.started().await;
        let readings = [Some((name, "")), name.rsplit_once('.')].into_iter().flatten();
        let find = |(name, projection)| {
            self.0
                .read(|all| Some((name, projection, all.get(&(Text::default(), Text::from(name)))?.clone())))
                .transpose()
        };
        let (name, projection, entry) =
            readings.into_iter().find_map(find).ok_or("there is no such entry")?.map_err(|error| error.to_string())?;
        let global = entry.global.as_ref().map_err(Clone::clone)?;
        let (version, data): (u64, Box<dyn FnOnce() -> Result<Value, String> + Send>) =
            match entry.feed.get_or_init(|| start(global, name, caller)) {
                Feed::Watch(mirror) => {
                    mirror.started().await;
                    (
                        mirror.version().map_err(|error| error.to_string())?,
                        Box::new(|| mirror.values().map(Value::from).map_err(|error| error.to_string())),
                    )
                }
                Feed::Poll(answers) => {
                    let (version, answer) = answers
                        .clone()
                        .wait_for(|(version, _)| *version > 0)
                        .await
                        .map_err(|error| error.to_string())?
                        .clone();
                    (version, Box::new(|| answer))
                }
            };
        let mut made = entry.made.lock().unwrap_or_else(PoisonError::into_inner);
        if made.0 != version {
            *made = (version, HashMap::new());
        }
        if let Some(known) = made.1.get(projection) {
            return Ok(known.clone());
        }
        let value = if projection.is_empty() {
            data()?
        } else {
            global.project(projection, &data()?, jiff::Timestamp::now())?
        };
        Ok(made.1.entry(projection.into()).or_insert(value).clone())
    }
}

fn start(global: &Global, name: &str, caller: &Arc<Caller>) -> Feed {
    match &global.origin {
        GlobalOrigin::Watch(path) => {
            Feed::Watch(Mirror::start(&caller.cluster, Watched::whole(path.to_string()), |object, _| {
                object.without(&["metadata", "managedFields"])
            }))
        }
        GlobalOrigin::Poll { need, interval, attempts } => {
            let (sender, receiver) = watch::channel((0, Ok(Value::Null)));
            let (caller, need, interval, attempts, status) =
                (caller.clone(), need.clone(), *interval, *attempts, format!("{ENTRIES}/{name}/status"));
            tokio::spawn(async move {
                while !sender.is_closed() {
                    let answer = refresh(&caller, &need, attempts).await;
                    let is_fresh = answer.is_ok();
                    sender.send_modify(|latest| *latest = (latest.0 + 1, answer));
                    if is_fresh {
                        let refreshed = object! { "status": object! { "lastRefreshTime": fairway_cluster::now() } };
                        drop(caller.cluster.write(Method::PATCH, &status, &refreshed).await);
                    }
                    drop(
                        tokio::time::timeout(
                            if is_fresh { interval } else { interval.min(AFTER_FAILURE) },
                            sender.closed(),
                        )
                        .await,
                    );
                }
            });
            Feed::Poll(receiver)
        }
    }
}

async fn refresh(caller: &Caller, need: &Need, mut attempts: i64) -> Result<Value, String> {
    loop {
        let answer = match need {
            Need::Api { method, path, body, .. } => caller.api(*method, path, body, false).await,
            Need::Service(call) => caller.service(call).await,
            _ => Err("this is no call".to_owned()),
        };
        attempts -= 1;
        if answer.is_ok() || attempts <= 0 {
            return json::parse(&answer?).map_err(|error| format!("the answer is not JSON: {error}"));
        }
        tokio::time::sleep(BETWEEN_ATTEMPTS).await;
    }
}
