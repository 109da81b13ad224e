//! Waves and hooks. There is no kubelet, so a test ends each Pod itself.

use xtask::process::eventually;

use crate::{Stage, config_map};

fn annotated(annotations: &str) -> String {
    let each = |pair: &str| if pair.contains('/') { pair.to_owned() } else { format!("argocd.argoproj.io/{pair}") };
    format!("annotations: {{{}}}", annotations.split(", ").map(each).collect::<Vec<_>>().join(", "))
}

fn pod(name: &str, annotations: &str) -> String {
    format!(
        "---\napiVersion: v1\nkind: Pod\nmetadata: {{{name}, {}}}\nspec: {{restartPolicy: Never, containers: [{{name: a, image: a}}]}}\n",
        annotated(annotations)
    )
}

fn map(name: &str, annotations: &str) -> String {
    format!("---\n{}", config_map(&format!("{name}, {}", annotated(annotations)), "a"))
}

impl Stage {
    /// Ends the Pod that the sync is waiting for, and returns its name and UID.
    #[track_caller]
    fn end(&self, start: &str, phase: &str) -> String {
        let mut name = None;
        let is_awaited = || {
            let message =
                self.status("kyverno", "shop")["operationState"]["message"].as_str().unwrap_or_default().to_owned();
            name = message
                .strip_prefix("waiting for")
                .and_then(|rest| Some(rest.split_once("Pod/default/")?.1.to_owned()))
                .filter(|name| name.starts_with(start));
            name.is_some()
        };
        assert!(eventually(is_awaited), "{:#}", self.status("kyverno", "shop"));
        let patch = format!(
            r#"patch pod {} --subresource=status --type=merge -p {{"status":{{"phase":"{phase}"}}}} -o jsonpath={{.metadata.uid}}"#,
            name.unwrap()
        );
        self.must(&patch, "")
    }

    fn uid(&self, pod: &str) -> String {
        self.must(&format!("get pod {pod} -o jsonpath={{.metadata.uid}}"), "")
    }
}

#[test]
fn phases_and_waves_wait_for_each_other_across_a_restart() {
    let mut stage = Stage::start();
    let manifests = [
        pod("name: migrate", "hook: PreSync"),
        pod("name: first", "sync-wave: '-1'"),
        map("second", "sync-wave: '3'"),
        pod("generateName: smoke-", "helm.sh/hook: post-upgrade, helm.sh/hook-delete-policy: hook-succeeded"),
        map("alarm", "hook: SyncFail"),
        map("never", "hook: Skip"),
    ];
    stage.commit(&[("shop/all.yaml", Some(&manifests.concat()))]);
    stage.add("kyverno", "shop", "syncPolicy: {retry: {limit: 0}}");
    stage.status_says("kyverno", "shop", "waiting for completion of hook Pod/default/migrate");
    let created = stage.uid("migrate");
    // The next controller finds the hook, although the status has no word of it.
    stage.server.process.take().unwrap().terminate().unwrap();
    stage.must(r#"patch application shop -n kyverno --type=merge -p {"status":{"operationState":{"message":null,"syncResult":{"resources":null}}}}"#, "");
    stage.server.start().unwrap();
    assert!(!stage.exists("pod first") && stage.end("migrate", "Succeeded") == created);
    stage.status_says("kyverno", "shop", "waiting for healthy state of Pod/default/first");
    assert!(!stage.exists("configmap second"));
    stage.end("first", "Succeeded");
    stage.end("smoke-", "Succeeded");
    stage.status_says("kyverno", "shop", "successfully synced");
    assert_eq!(
        stage.must("get pod -o jsonpath={.items[*].metadata.name}{.items[*].metadata.finalizers}", ""),
        "first migrate"
    );
    assert!(stage.exists("configmap second") && !stage.exists("configmap alarm") && !stage.exists("configmap never"));
    assert_eq!(stage.status("kyverno", "shop")["sync"]["status"], "Synced");

    // The next sync makes the hook anew. When that fails, only the SyncFail hooks follow.
    stage.commit(&[("shop/more.yaml", Some(&config_map("more", "a")))]);
    assert_ne!(stage.end("migrate", "Failed"), created);
    stage.status_says("kyverno", "shop", r#""phase":"Failed""#);
    assert!(stage.exists("configmap alarm") && !stage.exists("configmap more"));
    stage.must("delete application shop -n kyverno --timeout=60s", "");
    assert!(!stage.exists("pod migrate") && !stage.exists("configmap alarm"));
}

#[test]
fn a_stuck_wave_gives_way_and_prunes_go_in_reverse() {
    let stage = Stage::start();
    let held =
        |name: &str, wave: u8| map(&format!("{name}, finalizers: [example.com/hold]"), &format!("sync-wave: '{wave}'"));
    stage.commit(&[("shop/a.yaml", Some(&(pod("name: stuck", "sync-wave: '0'") + &map("late", "sync-wave: '1'"))))]);
    stage.add("kyverno", "shop", "");
    stage.status_says("kyverno", "shop", "waiting for healthy state");
    let commit =
        stage.commit(&[("shop/a.yaml", Some(&(held("low", 1) + &held("high", 2) + &map("stays", "sync-wave: '0'"))))]);
    stage.synced("kyverno", "shop", &commit);
    assert!(!stage.exists("configmap late") && !stage.exists("pod stuck"));

    stage.commit(&[("shop/a.yaml", Some(&map("stays", "sync-wave: '0'")))]);
    stage.status_says("kyverno", "shop", "waiting for deletion of ConfigMap/default/high");
    assert_eq!(stage.must("get configmap low -o jsonpath={.metadata.deletionTimestamp}", ""), "");
    stage.must(r#"patch configmap low high --type=merge -p {"metadata":{"finalizers":null}}"#, "");
    assert!(eventually(|| !stage.exists("configmap low")));

    // A hook that is cut short is deleted. A later wave that is invalid stops the first from being written.
    stage.commit(&[("shop/b.yaml", Some(&(pod("name: endless", "hook: PreSync") + &map("next", "sync-wave: '0'"))))]);
    stage.status_says("kyverno", "shop", "hook Pod/default/endless");
    stage.log_in_as_admin();
    stage.says("admin", "app terminate-op shop", true, "");
    stage.status_says("kyverno", "shop", "Operation terminated");
    assert!(eventually(|| !stage.exists("pod endless")));
    stage.commit(&[("shop/c.yaml", Some(&map("Invalid", "sync-wave: '9'")))]);
    stage.status_says("kyverno", "shop", "shop/c.yaml:2");
    assert!(!stage.exists("pod endless") && !stage.exists("configmap next"));
}
