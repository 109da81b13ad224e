//! What a rule that counts the Pods of a full namespace adds to a request, by the API server's own metrics.

use std::{path::Path, time::Duration};

use anyhow::ensure;
use serde_json::json;
use xtask::{client::Client, control_plane::ControlPlane, server::Server};

use super::{background::total, usage::peak_mebibytes};

const PODS: usize = 5000;
const REQUESTS: usize = 200;

pub(super) fn run(fairway: &Path) -> anyhow::Result<()> {
    let plane = ControlPlane::start()?;
    let (mut client, server) = (Client::new(&plane)?, Server::install(fairway, &plane, "admission")?);
    let pod =
        json!({"metadata": {"generateName": "pod-"}, "spec": {"containers": [{"name": "web", "image": "web:1"}]}});
    let pods = |count: usize| std::iter::repeat_n(("/api/v1/namespaces/default/pods".to_owned(), pod.clone()), count);
    ensure!(client.create(pods(PODS))?.0 == PODS, "not every Pod was stored");
    client.writers = 1;
    // The milliseconds for each request in the webhook and in writes of the ledger.
    let measure = |source: serde_json::Value| {
        let rule = json!({"name": "limit", "match": {"resources": {"kinds": ["Pod"], "operations": ["CREATE"]}}, "context": [source], "validate": {
            "failureAction": "Enforce", "deny": {"conditions": [{"key": "{{ count }}", "operator": "GreaterThan", "value": 2 * PODS}]}}});
        let policy = json!({"apiVersion": "kyverno.io/v1", "kind": "ClusterPolicy", "metadata": {"name": "limit"}, "spec": {"background": false, "rules": [rule]}});
        plane.must("apply -f -", &policy.to_string())?;
        plane.must("wait --for=condition=Ready cpol --all", "")?;
        // The first request starts the watch.
        client.create(pods(1))?;
        std::thread::sleep(Duration::from_secs(3));
        let sums = || {
            let metrics = client.get("/metrics")?;
            let webhook = total(&metrics, "apiserver_admission_webhook_admission_duration_seconds_sum", |line| {
                line.contains("svc-fail")
            });
            let is_write = |line: &str| line.contains("ledgers") && (line.contains("PUT") || line.contains("POST"));
            let [sum, count] = ["sum", "count"]
                .map(|part| total(&metrics, &format!("apiserver_request_duration_seconds_{part}"), is_write));
            anyhow::Ok([webhook, sum, count])
        };
        let before = sums()?;
        ensure!(client.create(pods(REQUESTS))?.0 == REQUESTS, "a Pod was refused");
        let ([webhook, writing, writes], [webhook_before, writing_before, writes_before]) = (sums()?, before);
        anyhow::Ok(
            [(webhook - webhook_before) / REQUESTS as f64, (writing - writing_before) / (writes - writes_before)]
                .map(|seconds| 1000.0 * seconds),
        )
    };
    let [plain, _] = measure(json!({"name": "count", "variable": {"value": 0}}))?;
    let call = json!({"urlPath": "/api/v1/namespaces/{{ request.namespace }}/pods", "jmesPath": "items | length(@)"});
    let [counting, write] = measure(json!({"name": "count", "apiCall": call}))?;
    let peak: f64 = server.process.iter().map(peak_mebibytes).sum::<anyhow::Result<f64>>()?;
    println!("\nA count over {PODS} Pods, mean of {REQUESTS} creates\n");
    println!(
        "webhook, no count   {plain:.2} ms\nwebhook, counting   {counting:.2} ms\nthe ledger's write  {write:.2} ms"
    );
    println!("the count adds      {:.2} ms besides that; admission peaks at {peak:.1} MiB", counting - plain - write);
    Ok(())
}
