//! The scan and generation, each beside the time that the API server needs to store the same objects.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use serde_json::{Value, json};
use xtask::{
    client::{Client, anew},
    control_plane::ControlPlane,
    process::eventually,
    server::{self, Server},
};

use super::{
    usage::{cpu_seconds, peak_mebibytes},
    workloads,
};

const TEAMS: usize = 10;
const REPORTS: &str = "/apis/wgpolicyk8s.io/v1alpha2";
const GENERATED: [(&str, &str); 2] = [("/apis/networking.k8s.io/v1", "networkpolicies"), ("/api/v1", "limitranges")];

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Arguments {
    /// How many Pods to scan
    #[arg(long, default_value_t = 10_000)]
    pods: usize,
    /// How many namespaces to generate objects for
    #[arg(long, default_value_t = 1000)]
    namespaces: usize,
}

pub(super) fn scan(fairway: &Path, &Arguments { pods, .. }: &Arguments) -> anyhow::Result<()> {
    let plane = ControlPlane::start()?;
    let client = Client::new(&plane)?;
    server::prepare(fairway, &plane)?;
    apply_examples(&plane, "pod-security")?;
    (0..TEAMS).try_for_each(|team| plane.create_namespace(&format!("team-{team}")))?;
    // Some careless Pods are not valid, so more are made until there are enough.
    let is_pod = |object: &Value| object.get("kind").is_some_and(|kind| kind == "Pod");
    let (mut source, mut stored) = (workloads::generate(1).filter(is_pod).enumerate(), 0);
    while stored < pods {
        let placed = |(index, mut pod): (usize, Value)| {
            pod.get_mut("metadata").and_then(Value::as_object_mut).map(|metadata| metadata.remove("namespace"));
            (format!("/api/v1/namespaces/team-{}/pods", index % TEAMS), pod)
        };
        stored += client.create(source.by_ref().take(pods - stored).map(placed))?.0;
        ensure!(stored > 0, "the API server took no Pod");
    }

    let mut server = Server::new(fairway, &plane, vec!["--components=reports".to_owned()])?;
    let began = Instant::now();
    server.start()?;
    client.wait_for(&format!("{REPORTS}/policyreports"), pods)?;
    let (wall, first) = (began.elapsed().as_secs_f64(), finish(&mut server, pods)?);
    let written = writes(&client)?;
    ensure!(written >= pods as f64, "the API server's metrics do not count the reports");
    server.start()?;
    let (second, rewritten) = (finish(&mut server, pods)?, writes(&client)? - written);

    let mut alone = 0.0;
    for team in 0..TEAMS {
        let path = format!("{REPORTS}/namespaces/team-{team}/policyreports");
        let reports = client.items(&path)?;
        let (count, seconds) = client.create(
            reports.iter().enumerate().map(|(index, report)| (path.clone(), anew(report, &format!("copy-{index}")))),
        )?;
        ensure!(count == reports.len(), "not every copy of a report was stored");
        alone += seconds;
    }
    println!("\nA scan of {pods} Pods\n");
    println!("first scan     {wall:.1} s, {:.2} CPU s, {:.1} MiB, {written} writes", first.0, first.1);
    println!("second scan    {:.2} CPU s, {:.1} MiB, {rewritten} writes", second.0, second.1);
    println!("storing alone  {alone:.1} s; the first scan takes {:.2} times that", wall / alone);
    Ok(())
}

/// Stops the server once it has judged every Pod and come to rest. Returns its CPU seconds and its peak.
fn finish(server: &mut Server, pods: usize) -> anyhow::Result<(f64, f64)> {
    let process = server.process.take().context("it is not running")?;
    let judged =
        || server.health("/metrics").map_or(0.0, |metrics| total(&metrics, "kyverno_policy_results_total", |_| true));
    let mut before = 0.0;
    let is_done = || {
        std::thread::sleep(Duration::from_secs(2));
        std::mem::replace(&mut before, judged()) == before && before >= pods as f64
    };
    ensure!(eventually(is_done), "the scan did not end");
    let used = (cpu_seconds(std::slice::from_ref(&process))?, peak_mebibytes(&process)?);
    process.terminate().map(|()| used)
}

fn writes(client: &Client<'_>) -> anyhow::Result<f64> {
    let is_write = |line: &str| {
        line.contains("resource=\"policyreports\"")
            && ["POST", "PUT", "PATCH", "DELETE"].iter().any(|verb| line.contains(verb))
    };
    Ok(total(&client.get("/metrics")?, "apiserver_request_total", is_write))
}

pub(super) fn total(metrics: &str, name: &str, is_counted: impl Fn(&str) -> bool) -> f64 {
    let lines = metrics.lines().filter(|line| line.starts_with(name) && is_counted(line));
    lines.filter_map(|line| line.rsplit(' ').next()?.parse::<f64>().ok()).sum()
}

pub(super) fn generate(fairway: &Path, &Arguments { namespaces: count, .. }: &Arguments) -> anyhow::Result<()> {
    let namespaces = || {
        (0..count)
            .map(|index| ("/api/v1/namespaces".to_owned(), json!({"metadata": {"name": format!("team-{index}")}})))
    };
    let (wall, admitted, cpu, peak, made) = {
        let plane = ControlPlane::start()?;
        let (client, server) = (Client::new(&plane)?, Server::install(fairway, &plane, "admission,background")?);
        apply_examples(&plane, "generation")?;
        plane.must("wait --for=condition=Ready cpol --all", "")?;
        let began = Instant::now();
        let (_, admitted) = client.create(namespaces())?;
        GENERATED.iter().try_for_each(|(group, plural)| client.wait_for(&format!("{group}/{plural}"), count))?;
        let (wall, mut made) = (began.elapsed().as_secs_f64(), Vec::new());
        for (group, plural) in GENERATED {
            for object in client.items(&format!("{group}/{plural}"))? {
                let namespace = object.pointer("/metadata/namespace").and_then(Value::as_str).unwrap_or_default();
                made.push((format!("{group}/namespaces/{namespace}/{plural}"), anew(&object, "copy")));
            }
        }
        let processes = server.process.as_slice();
        (
            wall,
            admitted,
            cpu_seconds(processes)?,
            processes.iter().map(peak_mebibytes).sum::<anyhow::Result<f64>>()?,
            made,
        )
    };
    let plane = ControlPlane::start()?;
    server::prepare(fairway, &plane)?;
    let (client, total) = (Client::new(&plane)?, count + made.len());
    let (stored, alone) = client.create(namespaces().chain(made))?;
    ensure!(stored == total, "not every object was stored");
    println!("\n{count} new namespaces, with {} generated objects each\n", GENERATED.len());
    println!(
        "Fairway        {wall:.1} s, {cpu:.2} CPU s, {peak:.1} MiB; the last namespace was created after {admitted:.1} s"
    );
    println!("storing alone  {alone:.1} s; Fairway takes {:.2} times that", wall / alone);
    Ok(())
}

fn apply_examples(plane: &ControlPlane, folder: &str) -> anyhow::Result<()> {
    for file in std::fs::read_dir(xtask::root().join("examples").join(folder))? {
        plane.must("apply -f -", &std::fs::read_to_string(file?.path())?)?;
    }
    Ok(())
}
