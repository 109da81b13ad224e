//! Limits the guessing of passwords, in fixed memory.

use std::{
    hash::{BuildHasher, RandomState},
    time::{Duration, Instant},
};

use tokio::sync::Mutex;

use crate::{
    bootstrap::hash_password,
    error::{Code, Result},
};

const BUCKETS: usize = 16_384;
const ATTEMPTS: u8 = 5;
const WINDOW: Duration = Duration::from_secs(300);

/// Names are hashed into buckets, so that made-up names neither grow it nor push a real one out.
pub(crate) struct Throttle {
    hasher: RandomState,
    buckets: Mutex<Vec<Option<(Instant, u8)>>>,
}

impl Default for Throttle {
    fn default() -> Self {
        Self { hasher: RandomState::new(), buckets: vec![None; BUCKETS].into() }
    }
}

impl Throttle {
    /// Whether the password fits the hash. Attempts take turns, so concurrent ones gain nothing.
    pub(crate) async fn verify(&self, name: &str, password: &str, hash: Option<&str>) -> Result<bool> {
        let mut buckets = self.buckets.lock().await;
        let Some(bucket) = buckets.get_mut(self.hasher.hash_one(name) as usize % BUCKETS) else { return Ok(false) };
        let failures = bucket.filter(|(last, _)| last.elapsed() < WINDOW).map_or(0, |(_, count)| count);
        Code::ResourceExhausted.unless(failures < ATTEMPTS, "too many wrong passwords: try again in five minutes")?;
        let fits = match hash {
            Some(hash) => tokio::task::block_in_place(|| bcrypt::verify(password, hash)).unwrap_or(false),
            // This takes as long as a wrong password, so it does not tell which accounts exist.
            None => hash_password(password).map(|_| false)?,
        };
        *bucket = (!fits).then(|| (Instant::now(), failures + 1));
        Ok(fits)
    }
}
