use crate::{GRANTS, Stage};

fn cleanup(kind: &str, kinds: &str, more: &str) -> String {
    format!(
        "---\napiVersion: kyverno.io/v2\nkind: {kind}\nmetadata: {{name: sweep}}\nspec: {{schedule: '* * * * *', match: {{any: [{{resources: {{{kinds}}}}}]}}, {more}}}\n"
    )
}

#[test]
fn policies_and_the_ttl_label_delete_what_they_name_and_no_more() {
    let stage = Stage::install(GRANTS);
    let _cleanup = stage.run("cleanup-controller");
    stage.denied(
        "apply -f -",
        &cleanup("ClusterCleanupPolicy", "kinds: [Secret]", ""),
        "aggregate-to-cleanup-controller",
    );
    stage.denied(
        "apply -f -",
        &cleanup("CleanupPolicy", "kinds: [ConfigMap]", "").replace("* * * * *", "often"),
        "schedule",
    );
    stage.plane.create_namespace("other").unwrap();
    let maps = [
        "stale --from-literal=state=stale",
        "fresh --from-literal=state=fresh",
        "stale-spared --from-literal=state=stale",
    ];
    for map in maps.into_iter().chain(["local", "local -n other", "brief", "past", "lasting"]) {
        stage.must(&format!("create cm {map}"), "");
    }
    let stale = "exclude: {any: [{resources: {names: ['*-spared']}}]},
        conditions: {all: [{key: \"{{ target.data.state || '' }}\", operator: Equals, value: stale}]}";
    let policies = cleanup("ClusterCleanupPolicy", "kinds: [ConfigMap]", stale)
        + &cleanup("CleanupPolicy", "kinds: [ConfigMap], names: [local]", "");
    stage.must("apply -f -", &policies);
    for (name, ttl) in [("brief", "3s"), ("past", "2020-01-01"), ("lasting", "1d")] {
        stage.must(&format!("label cm {name} cleanup.kyverno.io/ttl={ttl}"), "");
    }
    let reply = stage.plane.kubectl("label cm fresh cleanup.kyverno.io/ttl=soon", "").unwrap();
    assert!(reply.succeeded && reply.stderr.contains("Warning"), "{reply:?}");

    stage.must("wait --for=delete cm/brief cm/past cm/stale cm/local --timeout=90s", "");
    stage.becomes("cm", ".items[*].metadata.name", Some("fresh kube-root-ca.crt lasting stale-spared"));
    stage.must("get cm local -n other", "");
    stage.must("wait --for=jsonpath={.status.lastExecutionTime} clustercleanuppolicy/sweep", "");
}
