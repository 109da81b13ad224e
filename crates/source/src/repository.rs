//! One clone for each repository and set of credentials, shared by all Applications that use them.

use std::{
    sync::{Arc, Mutex, PoisonError, Weak},
    time::Duration,
};

use fairway_manifest::{Text, Value};
use tokio::{sync::Semaphore, time::Instant};

use crate::{
    Access, Error, Snapshot,
    charts::Chart,
    git::Git,
    revision::{Refs, is_commit},
    snapshot::{Node, Store, Tree},
};

/// How many commits' listings are kept for one repository.
const KEPT_TREES: usize = 8;
/// A remote is asked no more often than this, so that a burst of refreshes shares a few answers.
const ASK_INTERVAL: Duration = Duration::from_millis(500);
const CONCURRENT_READS: usize = 4;
const SYMLINK: &str = "120000";
const SUBMODULE: &str = "160000";

type OnRequest = dyn Fn(&str, &str, Duration) + Send + Sync;

/// A clone is removed when the last Application that uses it lets go of it.
pub struct Repositories {
    open: Mutex<Vec<Weak<Repository>>>,
    charts: Mutex<Vec<Weak<Chart>>>,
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

/// Keeps a clone or a chart for the next look.
#[derive(Clone)]
pub enum Hold {
    Clone(Arc<Repository>),
    Chart(Arc<Chart>),
}

impl Repositories {
    /// `on_change` is called when a remote is found to have moved. `on_request` is told the URL, the command and the
    /// time of each request to one.
    pub fn new(
        on_change: impl Fn() + Send + Sync + 'static,
        on_request: impl Fn(&str, &str, Duration) + Send + Sync + 'static,
    ) -> Self {
        Self {
            open: Mutex::default(),
            charts: Mutex::default(),
            on_change: Arc::new(on_change),
            on_request: Arc::new(on_request),
        }
    }

    /// Those that are in use.
    pub fn urls(&self) -> Vec<String> {
        let open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        open.iter().filter_map(Weak::upgrade).map(|repository| repository.access.url.clone()).collect()
    }

    /// The files of a source at `revision`, by what the remote said at `fresh_since` or later.
    pub async fn snapshot(
        &self,
        access: Access,
        source: &Value,
        revision: &str,
        fresh_since: Instant,
        holds: &mut Vec<Hold>,
    ) -> Result<Snapshot, Error> {
        if let Some(name) = source.field("chart").as_str().filter(|name| !name.is_empty()) {
            let chart = self.chart(access, name, revision);
            holds.push(Hold::Chart(chart.clone()));
            return chart.snapshot(fresh_since).await;
        }
        let repository = self.open(access)?;
        holds.push(Hold::Clone(repository.clone()));
        let (commit, target) =
            (repository.resolve(revision, fresh_since).await?, source.field("targetRevision").text());
        let is_named =
            matches!(&*repository.refs.lock().await, Some((_, Ok(refs))) if refs.resolve(target) == Some(&commit));
        Ok(Snapshot {
            tree: repository.tree(&commit, is_named).await?,
            revision: commit,
            store: Store::Git(repository),
        })
    }

    /// A range that has been pulled also serves for the version that it gave.
    fn chart(&self, access: Access, name: &str, version: &str) -> Arc<Chart> {
        let mut charts = self.charts.lock().unwrap_or_else(PoisonError::into_inner);
        charts.retain(|chart| chart.strong_count() > 0);
        let alike: Vec<Arc<Chart>> =
            charts.iter().filter_map(Weak::upgrade).filter(|one| one.access == access && one.name == name).collect();
        alike.iter().find(|chart| chart.version == version).cloned().unwrap_or_else(|| {
            let pulled = alike.iter().filter_map(|chart| chart.pulled.try_lock().ok()?.clone());
            let pulled = pulled
                .into_iter()
                .find(|(_, pulled)| pulled.as_ref().is_ok_and(|snapshot| snapshot.revision == version));
            let chart = Arc::new(Chart { access, name: name.into(), version: version.into(), pulled: pulled.into() });
            charts.push(Arc::downgrade(&chart));
            chart
        })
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
    async fn resolve(&self, revision: &str, fresh_since: Instant) -> Result<Text, Error> {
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

    /// The content of each blob.
    pub(crate) async fn read(&self, ids: &[&Text]) -> Result<Vec<Vec<u8>>, Error> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let _turn = self.readers.acquire().await;
        let batch =
            self.git.run(&["cat-file", "--batch"], &ids.iter().flat_map(|id| [id, "\n"]).collect::<String>()).await?;
        let blobs = std::iter::successors(next_blob(&batch), |(_, rest)| next_blob(rest));
        let contents: Vec<Vec<u8>> = blobs.map(|(content, _)| content.to_vec()).collect();
        if contents.len() == ids.len() {
            Ok(contents)
        } else {
            Err(Error("the clone lacks a file of its commit".to_owned()))
        }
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
        let (mut tree, mut links) = (Tree::new(), Vec::new());
        for (facts, path) in String::from_utf8_lossy(&listing).split('\0').filter_map(|entry| entry.split_once('\t')) {
            match *facts.split_whitespace().collect::<Vec<&str>>() {
                [SUBMODULE, ..] => drop(tree.insert(path.into(), Node::Submodule)),
                [SYMLINK, _, id, size] if size.len() <= 4 => links.push((Text::from(path), Text::from(id))),
                [_, _, id, size] => {
                    drop(tree.insert(path.into(), Node::File { id: id.into(), size: size.parse().unwrap_or(0) }))
                }
                _ => {}
            }
        }
        let targets = self.read(&links.iter().map(|(_, id)| id).collect::<Vec<&Text>>()).await?;
        tree.extend(
            links
                .into_iter()
                .zip(targets)
                .map(|((path, _), target)| (path, Node::Link(String::from_utf8_lossy(&target).into()))),
        );
        let tree = Arc::new(tree);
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

fn next_blob(batch: &[u8]) -> Option<(&[u8], &[u8])> {
    let (header, rest) = batch.split_at(batch.iter().position(|byte| *byte == b'\n')? + 1);
    let (_, size) = str::from_utf8(header).ok()?.trim_end().split_once(" blob ")?;
    let (content, rest) = rest.split_at_checked(size.parse().ok()?)?;
    Some((content, rest.get(1..)?))
}
