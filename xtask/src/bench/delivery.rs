//! Fairway and Argo CD, each on a new control plane: the first sync of many Applications, then a one-file commit.

use std::{
    path::{Path, PathBuf},
    process::Command,
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use serde_json::{Value, json};
use xtask::{
    control_plane::ControlPlane,
    process::Process,
    repository::Repository,
    server::{self, NAMESPACE, Server},
    tools,
};

use super::usage::{cpu_seconds, peak_mebibytes};

pub(super) const TEAMS: usize = 10;
const OBJECTS_EACH: usize = 10;

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Arguments {
    /// How many Applications to deliver
    #[arg(long, default_value_t = 200)]
    pub(super) applications: usize,
    /// Leave Argo CD out, which takes minutes
    #[arg(long)]
    without_argo_cd: bool,
    /// The program to measure, when this is already in its network namespace
    #[arg(long, hide = true)]
    pub(super) isolated: Option<PathBuf>,
}

/// Argo CD's controller listens on every address, so the measuring is done in a network namespace of its own.
pub(super) fn run(fairway: &Path) -> anyhow::Result<()> {
    ["etcd", "kube-apiserver", "kubectl", "argocd", "redis-server", "libssl.so.3"]
        .into_iter()
        .try_for_each(|name| tools::program(name).map(drop))?;
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--net", "sh", "-c", "ip link set lo up && exec \"$@\"", "sh"]);
    command.arg(std::env::current_exe()?).args(std::env::args_os().skip(1)).arg("--isolated").arg(fairway);
    ensure!(
        command.status().context("cannot run unshare")?.success(),
        "the delivery benchmark failed; it needs `unshare` and `ip`"
    );
    Ok(())
}

pub(super) fn measure(fairway: &Path, arguments: &Arguments) -> anyhow::Result<()> {
    println!("\n{} Applications of {OBJECTS_EACH} objects in one repository\n", arguments.applications);
    let line =
        |name: &str, cells: [String; 5]| println!("{name:<16}{}", cells.map(|cell| format!("{cell:>15}")).concat());
    line("", ["sync wall s", "sync CPU s", "commit wall s", "commit CPU s", "peak MiB"].map(str::to_owned));
    let ours = deliver(arguments.applications, |plane| {
        Ok(Server::install(fairway, plane, "gitops,api")?.process.into_iter().collect())
    })?;
    line("Fairway", ours.map(|figure| format!("{figure:.2}")));
    if !arguments.without_argo_cd {
        let theirs = deliver(arguments.applications, |plane| {
            server::prepare(fairway, plane).and_then(|()| super::argo_cd::start(plane))
        })?;
        line("Argo CD 3.4.3", theirs.map(|figure| format!("{figure:.2}")));
        let mut ratios = theirs.into_iter().zip(ours).map(|(theirs, ours)| format!("{:.1}x", theirs / ours));
        line("ratio", std::array::from_fn(|_| ratios.next().unwrap_or_default()));
    }
    Ok(())
}

fn deliver(
    count: usize,
    start: impl FnOnce(&ControlPlane) -> anyhow::Result<Vec<Process>>,
) -> anyhow::Result<[f64; 5]> {
    let plane = ControlPlane::start()?;
    let repository = Repository::serve(&plane.folder().join("git"))?;
    let files: Vec<(String, String)> = (0..count).flat_map(manifests).collect();
    let first = repository
        .commit(&files.iter().map(|(name, text)| (name.as_str(), Some(text.as_str()))).collect::<Vec<_>>())?;
    (0..TEAMS).try_for_each(|team| plane.create_namespace(&format!("team-{team}")))?;
    let processes = start(&plane)?;
    plane.must(&format!("wait --for=create appproject/default -n {NAMESPACE}"), "")?;
    let timed = |revision: &str, arguments: &str, input: &str| {
        let (began, before) = (Instant::now(), cpu_seconds(&processes)?);
        plane.must(&format!("{arguments} -n {NAMESPACE}"), input)?;
        wait_until_delivered(&plane, count, revision)?;
        anyhow::Ok([began.elapsed().as_secs_f64(), cpu_seconds(&processes)? - before])
    };
    let applications: String = (0..count).map(|index| application(index, repository.url()).to_string()).collect();
    let [sync_wall, sync_cpu] = timed(&first, "create -f -", &applications)?;
    let second = repository
        .commit(&[("app-0/settings-0.yaml", Some(&config_map("app-0-settings-0", "changed").to_string()))])?;
    let [commit_wall, commit_cpu] =
        timed(&second, "annotate applications --all argocd.argoproj.io/refresh=normal", "")?;

    let kinds = "configmaps,secrets,serviceaccounts,services,roles,rolebindings,deployments";
    let names = plane.must(&format!("get {kinds} --all-namespaces -o name"), "")?;
    ensure!(names.matches("/app-").count() == count * OBJECTS_EACH, "not every object was delivered");
    ensure!(
        plane.must("get configmap app-0-settings-0 -n team-0 -o jsonpath={.data.mode}", "")? == "changed",
        "the commit was not delivered"
    );
    Ok([
        sync_wall,
        sync_cpu,
        commit_wall,
        commit_cpu,
        processes.iter().map(peak_mebibytes).sum::<anyhow::Result<f64>>()?,
    ])
}

/// The table that the API server prints is far cheaper to ask for than the objects.
pub(super) fn wait_until_delivered(plane: &ControlPlane, count: usize, revision: &str) -> anyhow::Result<()> {
    let began = Instant::now();
    let is_done = |line: &&str| line.split_whitespace().skip(1).take(3).eq(["Synced", "Healthy", revision]);
    while plane.must(&format!("get applications -n {NAMESPACE} -o wide"), "")?.lines().filter(is_done).count() < count {
        ensure!(began.elapsed() < Duration::from_secs(1200), "the Applications did not sync");
        std::thread::sleep((began.elapsed() / 30).max(Duration::from_millis(500)));
    }
    Ok(())
}

pub(super) fn application(index: usize, url: &str) -> Value {
    json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": format!("app-{index}")}, "spec": {
        "project": "default",
        "source": {"repoURL": url, "targetRevision": "main", "path": format!("app-{index}")},
        "destination": {"name": "in-cluster", "namespace": format!("team-{}", index % TEAMS)},
        "syncPolicy": {"automated": {"prune": true, "selfHeal": true}},
    }})
}

fn config_map(name: &str, mode: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {"mode": mode, "config.ini": "key = value\n".repeat(20)}})
}

/// The files of one Application.
pub(super) fn manifests(index: usize) -> Vec<(String, String)> {
    let app = format!("app-{index}");
    let (metadata, labels, rbac) = (json!({"name": app}), json!({"app": app}), "rbac.authorization.k8s.io/v1");
    let container = json!({"name": "web", "image": "registry.example/web:1", "ports": [{"containerPort": 8080}], "resources": {"requests": {"cpu": "100m"}}});
    let template =
        json!({"metadata": {"labels": labels}, "spec": {"serviceAccountName": app, "containers": [container]}});
    let objects = [
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": {"replicas": 0, "selector": {"matchLabels": labels}, "template": template}}),
        json!({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": {"selector": labels, "ports": [{"port": 80, "targetPort": 8080}]}}),
        json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata}),
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"token": app}}),
        json!({"apiVersion": rbac, "kind": "Role", "metadata": metadata, "rules": [{"apiGroups": [""], "resources": ["configmaps"], "verbs": ["get"]}]}),
        json!({"apiVersion": rbac, "kind": "RoleBinding", "metadata": metadata, "subjects": [{"kind": "ServiceAccount", "name": app}],
               "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": app}}),
    ];
    let settings = (0..OBJECTS_EACH - objects.len())
        .map(|number| (format!("settings-{number}"), config_map(&format!("{app}-settings-{number}"), "first")));
    let named =
        objects.into_iter().enumerate().map(|(number, object)| (format!("object-{number}"), object)).chain(settings);
    named
        .map(|(name, object)| (format!("{app}/{name}.yaml"), serde_saphyr::to_string(&object).unwrap_or_default()))
        .collect()
}
