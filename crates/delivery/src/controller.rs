//! Starts, wakes and stops the workers, and looks after projects.

use std::{
    collections::HashMap,
    sync::{Arc, PoisonError},
    time::Duration,
};

use fairway_cluster::{Error, Key, Lease, Method};
use fairway_gitops::{Project, Setup, unbuilt, with_cascade};
use fairway_manifest::{Value, duration, object};
use fairway_server::{Health, Shutdown};
use tokio::{
    sync::watch,
    task::{AbortHandle, JoinSet},
    time::Instant,
};

use crate::{
    Workspace, projects_path,
    worker::{Alarm, Worker},
    workspace::Wake,
};

const DEFAULT_POLL: Duration = Duration::from_secs(120);
const PROJECT_CHECK: Duration = Duration::from_secs(2);

/// Runs until the shutdown begins. A sync that is cut off then is carried on from its status by the next leader.
pub async fn run(workspace: Arc<Workspace>, lease: Lease, health: &Health, shutdown: &Shutdown) {
    let prepare = async {
        while let Err(error) = create_default_project(&workspace).await {
            tracing::warn!("cannot create the project `default`: {error}");
            tokio::time::sleep(PROJECT_CHECK).await;
        }
        health.set_ready("gitops");
    };
    tokio::select! {
        () = prepare => lease.lead(shutdown.begun(), || lead(&workspace)).await,
        () = shutdown.begun() => {}
    }
}

async fn lead(workspace: &Arc<Workspace>) {
    let projects = async {
        loop {
            if let Err(error) = release_projects(workspace).await {
                tracing::warn!("cannot release a deleted project: {error}");
            }
            tokio::time::sleep(PROJECT_CHECK).await;
        }
    };
    tokio::join!(projects, dispatch(workspace));
}

async fn dispatch(workspace: &Arc<Workspace>) {
    let (mut wakes, polls) = (workspace.wakes.subscribe(), watch::Sender::new(Instant::now()));
    // The workers end with this set, when the lead is lost.
    let mut tasks = JoinSet::new();
    let mut workers: HashMap<Key, (Arc<Alarm>, AbortHandle)> = HashMap::new();
    let (mut woken, mut ignored) = (Wake::Anything, Vec::new());
    loop {
        let all = || {
            workspace.applications.read(|all| all.keys().chain(workers.keys()).cloned().collect()).unwrap_or_default()
        };
        let keys = match &woken {
            Wake::Anything => {
                warn_of_ignored(workspace, &mut ignored);
                all()
            }
            Wake::Application(key) | Wake::Owned(key) => vec![key.clone()],
        };
        for key in keys {
            let Ok(found) = workspace.application(&key) else { continue };
            if found.is_some() && workspace.is_enabled(&key.0) {
                let start = || {
                    let wake = Arc::new(Alarm::default());
                    (wake.clone(), tasks.spawn(Worker::run(workspace.clone(), key.clone(), wake, polls.subscribe())))
                };
                workers.entry(key.clone()).and_modify(|(wake, _)| wake.ring(&woken)).or_insert_with(start);
            } else if let Some((_, task)) = workers.remove(&key) {
                task.abort();
            }
        }
        while tasks.try_join_next().is_some() {}
        let next_poll = poll_interval(workspace).and_then(|interval| polls.borrow().checked_add(interval));
        woken = tokio::select! {
            // If wakes were missed, everything is looked at.
            wake = wakes.recv() => wake.unwrap_or(Wake::Anything),
            () = tokio::time::sleep_until(next_poll.unwrap_or_else(Instant::now)), if next_poll.is_some() => {
                polls.send_replace(Instant::now());
                workspace.sites.lock().unwrap_or_else(PoisonError::into_inner).values().for_each(|site| site.forget_unused());
                Wake::Anything
            }
        };
    }
}

/// Names, once, each setting that is not built and that does not stop a sync.
fn warn_of_ignored(workspace: &Workspace, known: &mut Vec<String>) {
    let settings = workspace.config("argocd-cm").unwrap_or_default();
    let found = workspace.projects.read(|all| unbuilt::without_effect(&settings, all.values())).unwrap_or_default();
    found
        .iter()
        .filter(|what| !known.contains(what))
        .for_each(|what| tracing::warn!("{what} is not supported by Fairway yet, and has no effect"));
    *known = found;
}

/// `timeout.reconciliation`, where 0 turns polling off.
fn poll_interval(workspace: &Workspace) -> Option<Duration> {
    match workspace
        .config("argocd-cm")
        .ok()
        .and_then(|data| duration::parse(data.field("timeout.reconciliation").text().trim()))
    {
        Some(0) => None,
        given => Some(given.map_or(DEFAULT_POLL, |nanoseconds| {
            Duration::from_nanos(nanoseconds.max(duration::SECOND).unsigned_abs())
        })),
    }
}

async fn create_default_project(workspace: &Workspace) -> Result<(), Error> {
    let Project(project) = Project::permissive(workspace.home());
    if workspace.project("default")?.is_none() {
        workspace
            .projects
            .caught_up(&workspace.cluster.save(&projects_path(&workspace.options.namespace), None, &project).await?)
            .await;
    }
    Ok(())
}

/// Lets a deleted project go once no Application uses it.
async fn release_projects(workspace: &Workspace) -> Result<(), Error> {
    let is_held =
        |project: &&Value| !project.meta("deletionTimestamp").is_null() && with_cascade(project, None) != **project;
    for project in
        workspace.projects.read(|all| all.values().filter(is_held).cloned().map(Project).collect::<Vec<Project>>())?
    {
        if !workspace.is_in_use(&project)? {
            let metadata = object! { "finalizers": with_cascade(&project.0, None).meta("finalizers"), "resourceVersion": project.0.meta("resourceVersion") };
            let path = format!("{}/{}", projects_path(&workspace.options.namespace), project.name());
            workspace.cluster.write(Method::PATCH, &path, &object! { "metadata": metadata }).await?;
        }
    }
    Ok(())
}
