//! `cargo xtask demo`: one admission and one denial, through a real API server.

use std::{fs, io::IsTerminal, path::Path, sync::mpsc};

use anyhow::ensure;
use xtask::{control_plane::ControlPlane, server::Server, tools};

pub(crate) fn run(binary: &Path) -> anyhow::Result<()> {
    tools::CONTROL_PLANE.iter().try_for_each(|package| package.install().map(drop))?;
    // With a handler, Ctrl-C no longer ends us before the programs that we started are stopped.
    let (interrupt, interrupted) = mpsc::channel();
    ctrlc::set_handler(move || interrupt.send(()).unwrap_or_default())?;
    std::env::set_current_dir(xtask::root())?;

    println!("Starting etcd, kube-apiserver, kube-controller-manager and fairway on loopback...");
    let plane = ControlPlane::start()?;
    let _server = Server::install(binary, &plane)?;
    show(&plane, "apply -f examples/policies", true)?;
    plane.must("wait --for=condition=Ready cpol --all", "")?;
    show(&plane, "get cpol", true)?;
    show(&plane, "apply -f examples/resources/good-deployment.yaml", true)?;
    show(&plane, "apply -f examples/resources/bad-deployment.yaml", false)?;

    let kubectl = fs::canonicalize(tools::program("kubectl")?)?;
    println!("\nTo try it, in another shell:\n\n  export KUBECONFIG={}", plane.kubeconfig().display());
    println!(
        "  export PATH={}:$PATH\n  kubectl scale deployment shop --replicas=9\n",
        kubectl.parent().unwrap_or(&kubectl).display()
    );
    if std::io::stdin().is_terminal() && std::io::stdout().is_terminal() {
        println!("Press Ctrl-C to stop and clean up.");
        interrupted.recv()?;
    } else {
        println!("There is no terminal, so the demo stops and cleans up now.");
    }
    Ok(())
}

fn show(plane: &ControlPlane, arguments: &str, should_succeed: bool) -> anyhow::Result<()> {
    let reply = plane.kubectl(arguments, "")?;
    print!("\n$ kubectl {arguments}\n{}{}", reply.stdout, reply.stderr);
    let is_as_meant = if should_succeed { reply.succeeded } else { reply.stderr.contains("denied the request") };
    ensure!(is_as_meant, "that is not what the demo expects");
    Ok(())
}
