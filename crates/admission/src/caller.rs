//! Tells the API server's calls from those of anyone else who reaches the port.
//!
//! Few API servers show a client certificate. So the registered paths end in a token that only a reader of the
//! registration or of our namespace knows: the UID of admission's Lease.

use fairway_cluster::{Key, Mirror, Watched};
use fairway_context::Engine;
use fairway_manifest::{Text, Value};
use tokio::sync::watch;

use crate::controller::LEASE;

const MARK: &str = "/token-";

/// The current token, and the one before it, which stays registered for a moment if the Lease is made anew.
#[derive(Clone)]
pub(crate) struct Tokens {
    pub(crate) known: watch::Receiver<[Text; 2]>,
    lease: Mirror<Value>,
}

impl Tokens {
    pub(crate) fn follow(engine: &Engine) -> Self {
        let (sender, known) = watch::channel(<[Text; 2]>::default());
        let observe = move |_: &Key, old: Option<&Value>, new: Option<&Value>| {
            let [old, new] = [old, new].map(|lease| Some(lease?.meta("uid").to_text()));
            if let Some(new) = new.filter(|new| old.as_ref() != Some(new)) {
                sender.send_modify(|[current, before]| *before = std::mem::replace(current, new));
            }
        };
        let watched = Watched::named(&engine.lease(LEASE).collection(), LEASE);
        Self { known, lease: Mirror::observed(&engine.cluster, watched, |lease: &Value, _| lease.clone(), observe) }
    }

    /// Who holds the Lease, once somebody does.
    pub(crate) async fn leader(&self) -> Text {
        let holder = |lease: &Value| Text::from(lease.at(&["spec", "holderIdentity"]).text());
        self.lease.until(|all| all.values().any(|lease| !holder(lease).is_empty())).await;
        self.lease.read_last(|all| all.values().next().map(holder).unwrap_or_default())
    }

    /// What a registered path ends in.
    pub(crate) fn suffix(&self) -> Option<String> {
        let [current, _] = &*self.known.borrow();
        (!current.is_empty()).then(|| format!("{MARK}{current}"))
    }

    /// The path without its token, and whether that was ours.
    pub(crate) async fn check<'a>(&self, path: &'a str) -> (&'a str, bool) {
        self.lease.started().await;
        let bare = |token: &Text| path.strip_suffix(token.as_str())?.strip_suffix(MARK).filter(|_| !token.is_empty());
        match self.known.borrow().iter().find_map(bare) {
            Some(bare) => (bare, true),
            None => (path.rsplit_once(MARK).map_or(path, |(bare, _)| bare), false),
        }
    }
}
