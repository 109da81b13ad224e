//! One replica's hold on one ledger. Requests take turns at it, and those that come together share one write.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, OnceLock},
    time::Duration,
};

use fairway_cluster::{Error, Form, Key, Method, Resource, version_of};
use fairway_context::{Engine, path_of};
use fairway_manifest::{Text, Value, json, object};
use fairway_policy::{ApiPath, Need, Request};
use tokio::{
    sync::{Mutex, MutexGuard},
    time::Instant,
};

use super::{
    Exists, IDLE, Refusal,
    ledger::{Ledger, key},
    roll::Roll,
};

/// How often places that are no longer needed are given up, so that a replica without a watch does not count them.
const TIDY: Duration = Duration::from_millis(250);

pub(super) struct Book {
    engine: Arc<Engine>,
    resource: Resource,
    namespace: Text,
    name: String,
    roll: Arc<Roll>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// With the places that are yet to be written. While a page is open there is one.
    ledger: Option<Ledger>,
    /// What comes of writing those.
    batch: Arc<OnceLock<Result<bool, String>>>,
    /// Consistent lists, and when each was asked for.
    lists: HashMap<Need, (Instant, Value)>,
    /// The UIDs of objects that were denied after they had taken a place.
    withdrawn: HashSet<Text>,
    used_at: Option<Instant>,
    is_being_tidied: bool,
}

/// A request's turn.
pub(super) struct Page<'a> {
    book: &'a Arc<Book>,
    state: MutexGuard<'a, State>,
}

/// A place that is yet to be written.
pub(super) struct Ticket<'a> {
    book: &'a Book,
    batch: Arc<OnceLock<Result<bool, String>>>,
}

impl Book {
    pub(super) fn new(
        engine: Arc<Engine>,
        resource: Resource,
        namespace: Text,
        is_tenant: bool,
        roll: Arc<Roll>,
    ) -> Arc<Self> {
        let scope = if namespace.is_empty() {
            "all".to_owned()
        } else {
            format!("{}-{namespace}", if is_tenant { "own" } else { "in" })
        };
        let name = format!("{scope}.{}.{}", resource.plural, resource.gvk.group).trim_end_matches('.').to_owned();
        Arc::new(Self { engine, resource, namespace, name, roll, state: Mutex::default() })
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn is_idle(&self) -> bool {
        self.state.try_lock().is_ok_and(|state| state.used_at.is_none_or(|at| at.elapsed() > IDLE))
    }

    /// Waits for a turn. The ledger is then as it was last known, or as it was at `fresh_since` or later.
    pub(super) async fn open(self: &Arc<Self>, fresh_since: Option<Instant>) -> Result<Page<'_>, String> {
        let mut state = self.state.lock().await;
        state.used_at = Some(Instant::now());
        if !std::mem::replace(&mut state.is_being_tidied, true) {
            tokio::spawn(self.clone().tidy());
        }
        self.settle(&mut state, fresh_since).await.map_err(|error| self.failure(&error))?;
        Ok(Page { book: self, state })
    }

    /// Gives up the place of an object that was denied after all. The next tidying writes that.
    pub(super) async fn withdraw(self: &Arc<Self>, object: &Value) {
        if let Ok(mut page) = self.open(None).await {
            page.state.withdrawn.insert(object.meta("uid").to_text());
        }
    }

    /// Gives up the places of objects that have come, and of those that no longer can.
    async fn settle(&self, state: &mut State, fresh_since: Option<Instant>) -> Result<(), Error> {
        if state.ledger.as_ref().is_none_or(|known| fresh_since.is_some_and(|since| known.read_at < since)) {
            let read = Ledger::read(&self.engine, &self.name).await?;
            match &mut state.ledger {
                Some(known) if known.is_same_version(&read) => known.read_at = read.read_at,
                // The places that were waiting to be written were granted on an older state.
                _ => (state.ledger, state.batch) = (Some(read), Arc::default()),
            }
        }
        let Some(ledger) = &mut state.ledger else { return Ok(()) };
        let mut released = Vec::new();
        for (key, place) in &ledger.places {
            match self.roll.sighting(key, place.object.meta("uid")) {
                Some(version) => released.push((key.clone(), version)),
                None if state.withdrawn.contains(place.object.meta("uid").text()) => released.push((key.clone(), 0)),
                None if place.is_overdue() => {
                    released.push((key.clone(), self.find(key).await?.as_ref().map_or(0, version_of)));
                }
                None => {}
            }
        }
        released.iter().for_each(|(key, version)| ledger.release(key, *version));
        Ok(())
    }

    /// The metadata of an object, by a consistent read. A policy needs only `list` for its look-up, so this does too.
    async fn find(&self, (namespace, name): &Key) -> Result<Option<Value>, Error> {
        let collection = path_of(&self.resource, namespace, &[]).map_err(Error::Answer)?;
        let name: String =
            url::form_urlencoded::byte_serialize(name.replace(',', "\\,").replace('=', "\\=").as_bytes()).collect();
        let (path, mut found) = (format!("{collection}?fieldSelector=metadata.name={name}"), None);
        self.engine
            .cluster
            .list(&path, Form::MetadataList, |page| found = page.first().cloned().or(found.take()))
            .await?;
        Ok(found)
    }

    /// Returns whether the places that were waiting are kept.
    async fn write(&self, state: &mut State) -> Result<bool, String> {
        // Both are taken first. If this request is cancelled, the others of its batch then start again.
        let (Some(ledger), batch) = (state.ledger.take(), std::mem::take(&mut state.batch)) else { return Ok(false) };
        let written = ledger.write(&self.engine, &self.name).await.map_err(|error| self.failure(&error));
        let outcome = written.map(|written| {
            state.ledger = written;
            state.ledger.is_some()
        });
        batch.get_or_init(|| outcome).clone()
    }

    async fn tidy(self: Arc<Self>) {
        loop {
            tokio::time::sleep(TIDY).await;
            let mut state = self.state.lock().await;
            state.lists.clear();
            let mut is_sound = self.settle(&mut state, None).await.is_ok();
            if state.ledger.as_ref().is_some_and(|ledger| ledger.is_changed) {
                is_sound &= self.write(&mut state).await.is_ok();
            }
            if !is_sound || state.ledger.is_some() {
                state.withdrawn.clear();
            }
            if !is_sound || state.ledger.as_ref().is_some_and(|ledger| ledger.places.is_empty()) {
                state.is_being_tidied = false;
                return;
            }
        }
    }

    fn failure(&self, error: &Error) -> String {
        let advice = if error.has_code(404) { ": install the CRDs of `fairway crds`" } else { "" };
        format!("cannot keep the Ledger {} of what was admitted: {error}{advice}", self.name)
    }
}

impl<'a> Page<'a> {
    /// What the list of `need` holds, with what was admitted before this request. It is read after the request
    /// `arrived`, unless only its length is wanted and that `may_lag`.
    pub(super) async fn list(
        &mut self,
        need: &Need,
        request: &Request,
        arrived: Instant,
        may_lag: bool,
    ) -> Result<Value, String> {
        let (State { ledger: Some(ledger), lists, .. }, Need::Api { path, .. }) = (&mut *self.state, need) else {
            return Err("this is no list".to_owned());
        };
        let (book, own) = (self.book, key(&request.subject));
        let is_counted = is_counted(need);
        let is_pending = |key: &Key, object: &Value| *key != own && path.selects(object) == Some(true);
        if is_counted && may_lag {
            let pending = ledger.places.iter().filter(|(key, place)| is_pending(key, &place.object));
            let pending: Vec<&Key> = pending.map(|(key, _)| key).collect();
            if let Some(count) = book.roll.count(path, &book.namespace, ledger.floor, &pending).await {
                return Ok(object! { "items": Value::array(std::iter::repeat_n(true, count)) });
            }
        }
        let is_usable = |(at, list): &&(Instant, Value)| *at >= arrived && version_of(list) >= ledger.floor;
        let list = match lists.get(need).filter(is_usable) {
            Some((_, list)) => list.clone(),
            None => {
                let (at, list) = (Instant::now(), fetch(&book.engine, path, is_counted).await?);
                lists.insert(need.clone(), (at, list.clone()));
                list
            }
        };
        let (items, mut shown) = (list.field("items").items(), HashSet::new());
        for item in items {
            let Some((key, place)) = ledger.places.get_key_value(&key(item)) else { continue };
            let (key, is_it) = (key.clone(), place.object.meta("uid") == item.meta("uid"));
            if is_it {
                ledger.release(&key, version_of(item));
            }
            shown.insert(key);
        }
        let pending =
            ledger.places.iter().filter(|(key, place)| !shown.contains(*key) && is_pending(key, &place.object));
        Ok(list.with(&["items"], Value::array(items.iter().chain(pending.map(|(_, place)| &place.object)))))
    }

    /// Takes a place, and ends the turn.
    pub(super) async fn reserve(mut self, request: &Request, is_counted: bool) -> Result<Ticket<'a>, Refusal> {
        let (book, own) = (self.book, key(&request.subject));
        let State { ledger: Some(ledger), lists, batch, .. } = &mut *self.state else {
            return Err(Refusal::Failed("there is no ledger".to_owned()));
        };
        let mut listed = lists.values().flat_map(|(_, list)| list.field("items").items());
        let may_exist =
            book.roll.has(&own) || ledger.places.contains_key(&own) || listed.any(|item| item.name() == own.1);
        if may_exist && book.find(&own).await.map_err(|error| Refusal::Failed(book.failure(&error)))?.is_some() {
            return Err(Refusal::Exists(Exists(format!("{} \"{}\" already exists", book.resource.plural, own.1))));
        }
        ledger.take(&request.subject, is_counted);
        Ok(Ticket { book, batch: batch.clone() })
    }
}

impl Ticket<'_> {
    /// Returns whether the place is kept. Turns are given in order, so all who were waiting join the batch first.
    pub(super) async fn commit(self) -> Result<bool, String> {
        let mut state = self.book.state.lock().await;
        if Arc::ptr_eq(&state.batch, &self.batch) {
            return self.book.write(&mut state).await;
        }
        self.batch.get().cloned().unwrap_or(Ok(false))
    }
}

/// Whether the names and the labels of the objects are all that it takes.
pub(super) fn is_counted(need: &Need) -> bool {
    matches!(need, Need::Api { path, is_counted: true, .. } if !path.query().contains("fieldSelector"))
}

async fn fetch(engine: &Engine, path: &ApiPath, is_counted: bool) -> Result<Value, String> {
    let form = if is_counted { Form::MetadataList } else { Form::Whole };
    let bytes = engine.cluster.send(Method::GET, &path.to_string(), Vec::new(), form).await;
    let bytes = bytes.map_err(|error| format!("GET {path}: {error}"))?;
    let parsed = tokio::task::spawn_blocking(move || json::parse(&bytes)).await.map_err(|error| error.to_string())?;
    parsed.map_err(|error| format!("the answer is not JSON: {error}"))
}
