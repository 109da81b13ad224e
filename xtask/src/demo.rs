//! `cargo xtask demo`: a denial, a sync, a bad commit stopped whole, and its fix, through a real API server.

use std::{fs, io::IsTerminal, path::Path, process::Command, sync::mpsc};

use anyhow::ensure;
use xtask::{control_plane::ControlPlane, repository::Repository, server::Server, tools};

pub(crate) fn run(binary: &Path) -> anyhow::Result<()> {
    tools::CONTROL_PLANE.iter().chain([&tools::ARGOCD]).try_for_each(|package| package.install().map(drop))?;
    // With a handler, Ctrl-C no longer ends us before the programs that we started are stopped.
    let (interrupt, interrupted) = mpsc::channel();
    ctrlc::set_handler(move || interrupt.send(()).unwrap_or_default())?;
    std::env::set_current_dir(xtask::root())?;

    println!("Starting etcd, kube-apiserver, kube-controller-manager and fairway on loopback...");
    let plane = ControlPlane::start()?;
    let server = Server::install(binary, &plane, "admission,gitops,api")?;
    show(&plane, "apply -f examples/policies", true)?;
    plane.must("wait --for=condition=Ready cpol --all", "")?;
    show(&plane, "get cpol", true)?;
    show(&plane, "apply -f examples/resources/good-deployment.yaml", true)?;
    show(&plane, "apply -f examples/resources/bad-deployment.yaml", false)?;

    let repository = deliver(&plane)?;
    stop_a_commit(binary, &plane, &repository)?;

    let folders = ["kubectl", "argocd"].map(|name| tools::program(name).map(|path| path.with_file_name("")));
    let path = std::env::join_paths(folders.into_iter().collect::<anyhow::Result<Vec<_>>>()?)?;
    println!("\nTo try it, in another shell:\n\n  export KUBECONFIG={}", plane.kubeconfig().display());
    println!("  export PATH={}:$PATH\n  kubectl scale deployment shop --replicas=9", path.display());
    println!(
        "  argocd login 127.0.0.1:{} --insecure --username admin --password {}",
        server.api_port,
        Server::admin_password(&plane)?
    );
    println!("  argocd app get team-shop/shop --refresh    # after a commit in {}\n", repository.folder().display());
    if std::io::stdin().is_terminal() && std::io::stdout().is_terminal() {
        println!("Press Ctrl-C to stop and clean up.");
        interrupted.recv()?;
    } else {
        println!("There is no terminal, so the demo stops and cleans up now.");
    }
    Ok(())
}

/// Syncs a team's Application from a repository on loopback.
fn deliver(plane: &ControlPlane) -> anyhow::Result<Repository> {
    let repository = Repository::serve(&plane.folder().join("git"))?;
    release(&repository, 1, 2)?;
    let team =
        fs::read_to_string("examples/gitops/team.yaml")?.replace("https://git.example/shop.git", repository.url());
    plane.must("apply -f -", &team)?;
    println!("\nApplied examples/gitops/team.yaml, with the repository {}", repository.url());
    plane.must("wait application/shop -n team-shop --for=jsonpath={.status.sync.status}=Synced --timeout=60s", "")?;
    println!("There is no kubelet here, so its Pods stay Pending and it stays Progressing.");
    show(plane, "get applications,deployments -n team-shop", true).map(|()| repository)
}

fn release(repository: &Repository, version: u8, replicas: u8) -> anyhow::Result<String> {
    let deployment = fs::read_to_string("examples/resources/good-deployment.yaml")?
        .replace("replicas: 2", &format!("replicas: {replicas}"));
    let settings =
        format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: settings}}\ndata: {{version: '{version}'}}\n");
    repository.commit(&[("shop/deployment.yaml", Some(&deployment)), ("shop/settings.yaml", Some(&settings))])
}

fn stop_a_commit(binary: &Path, plane: &ControlPlane, repository: &Repository) -> anyhow::Result<()> {
    let sync = |version: u8, replicas: u8, phase: &str, live_version: &str| {
        println!("\nCommitting version {version} of the settings, and a Deployment of {replicas} replicas.");
        let (commit, state) = (
            release(repository, version, replicas)?,
            "application/shop -n team-shop --for=jsonpath={.status.operationState",
        );
        plane.must("annotate application/shop -n team-shop --overwrite argocd.argoproj.io/refresh=normal", "")?;
        plane.must(&format!("wait {state}.syncResult.revision}}={commit}"), "")?;
        plane.must(&format!("wait {state}.phase}}={phase}"), "")?;
        show(plane, "get application/shop -n team-shop -o jsonpath={.status.operationState.message}", true)?;
        let live = plane.must("get configmap/settings -n team-shop -o jsonpath={.data.version}", "")?;
        println!("\n\nThe cluster has version {live} of the settings.");
        ensure!(live == live_version, "that is not what the demo expects");
        Ok(())
    };
    sync(2, 8, "Failed", "1")?;
    let arguments = ["check", "examples/gitops", "examples/policies/limit-replicas.yaml", "--repo"];
    println!(
        "\nIts pull request could have been told so, with no cluster:\n\n$ fairway {} URL=DIR",
        arguments.join(" ")
    );
    let checked = Command::new(binary)
        .args(arguments)
        .arg(format!("https://git.example/shop.git={}", repository.folder().display()))
        .status()?;
    ensure!(checked.code() == Some(1), "that is not what the demo expects");
    sync(3, 4, "Succeeded", "3")
}

fn show(plane: &ControlPlane, arguments: &str, should_succeed: bool) -> anyhow::Result<()> {
    let reply = plane.kubectl(arguments, "")?;
    print!("\n$ kubectl {arguments}\n{}{}", reply.stdout, reply.stderr);
    let is_as_meant = if should_succeed { reply.succeeded } else { reply.stderr.contains("denied the request") };
    ensure!(is_as_meant, "that is not what the demo expects");
    Ok(())
}
