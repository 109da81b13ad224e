//! One clone for each repository and set of credentials, shared by all Applications that use them.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, PoisonError, Weak},
    time::Duration,
};

use fairway_manifest::{Text, Value};
use tokio::{sync::Semaphore, time::Instant};

use crate::{
    Access, Error, Rendered, directory,
    git::Git,
    revision::{Refs, is_commit},
};

/// How many commits' listings are kept for one repository.
const KEPT_TREES: usize = 8;
/// A remote is asked no more often than this, so that a burst of refreshes shares a few answers.
const ASK_INTERVAL: Duration = Duration::from_millis(500);
const CONCURRENT_READS: usize = 4;

type OnRequest = dyn Fn(&str, &str, Duration) + Send + Sync;

/// A clone is removed when the last Application that uses it lets go of it.
pub struct Repositories {
    open: Mutex<Vec<Weak<Repository>>>,
    on_change: Arc<dyn Fn() + Send + Sync>,
    on_request: Arc<OnRequest>,
}

pub struct Repository {
    access: Access,
    git: Git,
    /// The last answer of the remote, and when it was asked for. Whoever waits here then shares that answer.
    refs: tokio::sync::Mutex<Option<(Instant, Result<Refs, Error>)>>,
    trees: tokio::sync::Mutex<Vec<(Text, Arc<Tree>)>>,
    readers: Semaphore,
    on_change: Arc<dyn Fn() + Send + Sync>,
    on_request: Arc<OnRequest>,
}

/// The files of a commit, by path.
pub(crate) type Tree = BTreeMap<Text, File>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct File {
    pub(crate) blob: Text,
    pub(crate) mode: Text,
    pub(crate) size: usize,
}

impl Repositories {
    /// `on_change` is called when a remote is found to have moved. `on_request` is told the URL, the command and the
    /// time of each request to one.
    pub fn new(
        on_change: impl Fn() + Send + Sync + 'static,
        on_request: impl Fn(&str, &str, Duration) + Send + Sync + 'static,
    ) -> Self {
        Self { open: Mutex::default(), on_change: Arc::new(on_change), on_request: Arc::new(on_request) }
    }

    /// Those that are in use.
    pub fn urls(&self) -> Vec<String> {
        let open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        open.iter().filter_map(Weak::upgrade).map(|repository| repository.access.url.clone()).collect()
    }

    pub fn open(&self, access: Access) -> Result<Arc<Repository>, Error> {
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        open.retain(|repository| repository.strong_count() > 0);
        if let Some(found) = open.iter().filter_map(Weak::upgrade).find(|repository| repository.access == access) {
            return Ok(found);
        }
        let (git, on_change, readers) = (Git::new(&access)?, self.on_change.clone(), Semaphore::new(CONCURRENT_READS));
        let repository = Arc::new(Repository {
            access,
            git,
            refs: Default::default(),
            trees: Default::default(),
            readers,
            on_change,
            on_request: self.on_request.clone(),
        });
        open.push(Arc::downgrade(&repository));
        Ok(repository)
    }
}

impl Repository {
    /// Whether the remote answers.
    pub async fn check(&self) -> Result<(), Error> {
        self.with_refs(Instant::now(), |_| ()).await
    }

    /// The commit of a revision, by what the remote said at `fresh_since` or later.
    pub async fn resolve(&self, revision: &str, fresh_since: Instant) -> Result<Text, Error> {
        if is_commit(revision) {
            return Ok(revision.to_lowercase().into());
        }
        let mut commit = self.with_refs(fresh_since, |refs| refs.resolve(revision).map(Text::from)).await?;
        if commit.is_none() && revision.len() >= 7 && revision.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            commit = self.lengthen(revision).await?;
        }
        commit.ok_or_else(|| {
            Error(format!("`{revision}` is no branch, tag, commit id or range of tags in {}", self.access.url))
        })
    }

    /// The manifests of a directory source. If it reads the same files as `before` did, that is returned.
    pub async fn render(
        &self,
        commit: &str,
        source: &Value,
        before: Option<Arc<Rendered>>,
    ) -> Result<Arc<Rendered>, Error> {
        let revision = source.field("targetRevision").text();
        let is_named =
            matches!(&*self.refs.lock().await, Some((_, Ok(refs))) if refs.resolve(revision) == Some(commit));
        let files = directory::select(&*self.tree(commit, is_named).await?, source, commit)?;
        if let Some(before) = before.filter(|before| before.files == files) {
            return Ok(before);
        }
        let contents = self.read(&files).await?;
        tokio::task::block_in_place(|| directory::parse(files, directory::blobs(&contents))).map(Arc::new)
    }

    /// The text of each file that was rendered, by its path.
    pub async fn texts(&self, rendered: &Rendered) -> Result<Vec<(Text, String)>, Error> {
        let contents = self.read(&rendered.files).await?;
        let text = |((path, _), content): (&(Text, Text), Option<&[u8]>)| {
            Some((path.clone(), fairway_manifest::decode(content?).ok()?.into_owned()))
        };
        Ok(rendered.files.iter().zip(directory::blobs(&contents)).filter_map(text).collect())
    }

    async fn read(&self, files: &[(Text, Text)]) -> Result<Vec<u8>, Error> {
        let _turn = self.readers.acquire().await;
        let names: String = files.iter().map(|(_, name)| format!("{name}\n")).collect();
        self.git.run(&["cat-file", "--batch", "--follow-symlinks"], &names).await
    }

    async fn ask(&self, arguments: &[&str]) -> Result<Vec<u8>, Error> {
        let (began, answer) = (Instant::now(), self.git.ask(&self.access, arguments).await);
        (self.on_request)(&self.access.url, arguments.first().unwrap_or(&""), began.elapsed());
        answer
    }

    /// The commit whose id starts so, if there is just one.
    async fn lengthen(&self, start: &str) -> Result<Option<Text>, Error> {
        let _turn = self.trees.lock().await;
        let find = async || self.git.run(&["rev-parse", "--verify", &format!("{start}^{{commit}}")], "").await.ok();
        let mut found = find().await;
        if found.is_none() {
            self.fetch(start, false).await?;
            found = find().await;
        }
        Ok(found.map(|id| String::from_utf8_lossy(&id).trim().into()))
    }

    async fn with_refs<R>(&self, fresh_since: Instant, read: impl FnOnce(&Refs) -> R) -> Result<R, Error> {
        let mut known = self.refs.lock().await;
        let (_, refs) = match &mut *known {
            Some(answer) if answer.0 >= fresh_since => answer,
            stale => {
                if let Some((last, _)) = stale {
                    tokio::time::sleep_until(*last + ASK_INTERVAL).await;
                }
                let (asked, url) = (Instant::now(), &self.access.url);
                let listing = self
                    .ask(&["ls-remote", "--", url])
                    .await
                    .map_err(|error| Error(format!("cannot reach {url}: {error}")));
                let refs = listing.map(|listing| Refs::parse(&String::from_utf8_lossy(&listing)));
                if refs.is_ok() && stale.as_ref().is_some_and(|(_, old)| *old != refs) {
                    (self.on_change)();
                }
                stale.insert((asked, refs))
            }
        };
        refs.as_ref().map(read).map_err(Error::clone)
    }

    async fn tree(&self, commit: &str, is_named: bool) -> Result<Arc<Tree>, Error> {
        let mut trees = self.trees.lock().await;
        if let Some((_, tree)) = trees.iter().find(|(known, _)| known == commit) {
            return Ok(tree.clone());
        }
        let list = async || self.git.run(&["ls-tree", "-r", "-z", "-l", &format!("{commit}^{{commit}}")], "").await;
        let listing = match list().await {
            Ok(listing) => listing,
            Err(_) => {
                self.fetch(commit, is_named).await?;
                list()
                    .await
                    .map_err(|_| Error(format!("no branch or tag of {} has the commit {commit}", self.access.url)))?
            }
        };
        let file = |entry: &str| {
            let (facts, path) = entry.split_once('\t')?;
            let [mode, _, blob, size] = facts.split_whitespace().collect::<Vec<&str>>().try_into().ok()?;
            Some((path.into(), File { blob: blob.into(), mode: mode.into(), size: size.parse().unwrap_or(0) }))
        };
        let tree: Arc<Tree> = Arc::new(String::from_utf8_lossy(&listing).split('\0').filter_map(file).collect());
        trees.insert(0, (commit.into(), tree.clone()));
        trees.truncate(KEPT_TREES);
        Ok(tree)
    }

    /// Fetches the branches and tags. The commit itself is asked for only if the source names a ref that leads to it,
    /// since by id a server may hand out a commit of a fork.
    async fn fetch(&self, commit: &str, is_named: bool) -> Result<(), Error> {
        let url = &self.access.url;
        let mut arguments = vec![
            "fetch",
            "--quiet",
            "--force",
            "--prune",
            "--no-tags",
            "--",
            url,
            "refs/heads/*:refs/heads/*",
            "refs/tags/*:refs/tags/*",
        ];
        arguments.extend(is_named.then_some(commit));
        self.ask(&arguments).await.map(drop).map_err(|error| Error(format!("cannot fetch {url}: {error}")))
    }
}
