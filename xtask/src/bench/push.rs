//! From a push webhook to the live object, for one of many Helm and Kustomize Applications in one repository.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use anyhow::ensure;
use serde_json::json;
use xtask::{
    client::Client,
    control_plane::ControlPlane,
    repository::Repository,
    server::{NAMESPACE, Server},
};

use super::delivery::{TEAMS, application, manifests, wait_until_delivered};

pub(super) fn run(fairway: &Path, count: usize) -> anyhow::Result<()> {
    let plane = ControlPlane::start()?;
    let repository = Repository::serve(&plane.folder().join("git"))?;
    let files: Vec<(String, String)> = (0..count).flat_map(source).collect();
    let first = repository
        .commit(&files.iter().map(|(name, text)| (name.as_str(), Some(text.as_str()))).collect::<Vec<_>>())?;
    (0..TEAMS).try_for_each(|team| plane.create_namespace(&format!("team-{team}")))?;
    let (client, server, began) =
        (Client::new(&plane)?, Server::install(fairway, &plane, "gitops,api")?, Instant::now());
    plane.must(
        &format!("create -f - -n {NAMESPACE}"),
        &(0..count).map(|index| application(index, repository.url()).to_string()).collect::<String>(),
    )?;
    wait_until_delivered(&plane, count, &first)?;
    println!(
        "\n{count} Applications, of Helm and Kustomize in turn\n\nfirst sync  {:.1} s",
        began.elapsed().as_secs_f64()
    );
    let renderings =
        || anyhow::Ok(super::background::total(&server.health("/metrics")?, "fairway_renderings_total", |_| true));
    for index in (1..=6).map(|round| round * 37 % count) {
        let (name, text) = source(index).find(|(name, _)| name.ends_with("settings-0.yaml")).unwrap_or_default();
        let (commit, before) = (repository.commit(&[(&name, Some(&text.replace("first", "pushed")))])?, renderings()?);
        std::thread::sleep(Duration::from_secs(1));
        let (began, event) = (Instant::now(), json!({"repository": {"clone_url": repository.url()}}));
        ensure!(server.push(&["X-GitHub-Event: push"], &event.to_string())? == "200", "the webhook refused the event");
        while !client
            .get(&format!("/api/v1/namespaces/team-{}/configmaps/app-{index}-settings-0", index % TEAMS))?
            .contains("pushed")
        {
            ensure!(began.elapsed() < Duration::from_secs(60), "the commit was not delivered");
            std::thread::sleep(Duration::from_millis(25));
        }
        let seconds = began.elapsed().as_secs_f64();
        wait_until_delivered(&plane, count, &commit)?;
        println!(
            "{:<10}  live after {seconds:.2} s; renderings: {}",
            if index % 2 == 0 { "Helm" } else { "Kustomize" },
            renderings()? - before
        );
    }
    Ok(())
}

fn source(index: usize) -> impl Iterator<Item = (String, String)> {
    let (files, is_chart) = (manifests(index), index.is_multiple_of(2));
    let names: Vec<&str> = files.iter().filter_map(|(name, _)| name.rsplit('/').next()).collect();
    let head = match is_chart {
        true => (format!("app-{index}/Chart.yaml"), "apiVersion: v2\nname: app\nversion: 1.0.0".to_owned()),
        false => (format!("app-{index}/kustomization.yaml"), json!({"resources": names}).to_string()),
    };
    files
        .into_iter()
        .map(move |(name, text)| (if is_chart { name.replace('/', "/templates/") } else { name }, text))
        .chain([head])
}
