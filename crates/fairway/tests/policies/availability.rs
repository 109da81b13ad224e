use std::{
    net::{Shutdown, TcpListener, TcpStream},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    thread,
};

use xtask::{release, server::Server};

use crate::{FAIRWAY, Stage, deny_all, eventually};

/// Does a Service's work: each connection goes to the next of these ports. It returns its own.
pub(crate) fn balance(endpoints: Arc<Mutex<Vec<u16>>>) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        for (turn, client) in listener.incoming().flatten().enumerate() {
            let ports = endpoints.lock().unwrap().clone();
            let Ok(server) = TcpStream::connect(("127.0.0.1", ports[turn % ports.len()])) else { continue };
            for (mut from, mut to) in [(client.try_clone().unwrap(), server.try_clone().unwrap()), (server, client)] {
                thread::spawn(move || (std::io::copy(&mut from, &mut to), to.shutdown(Shutdown::Both)));
            }
        }
    });
    port
}

/// Steady requests, good and bad.
#[derive(Default)]
struct Load {
    is_over: AtomicBool,
    rounds: AtomicUsize,
    bad_admitted: AtomicUsize,
    good_refused: Mutex<Vec<String>>,
}

impl Load {
    fn run(&self, plane: &xtask::control_plane::ControlPlane) {
        let maps =
            |name: &str| format!("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\n").repeat(10);
        while !self.is_over.load(Relaxed) {
            let reply =
                plane.kubectl("create --dry-run=server --validate=false -f -", &(maps("good") + &maps("bad"))).unwrap();
            self.bad_admitted.fetch_add(reply.stdout.matches("bad").count(), Relaxed);
            if reply.stdout.matches("good").count() < 10 {
                self.good_refused.lock().unwrap().push(reply.stderr);
            }
            self.rounds.fetch_add(1, Relaxed);
        }
    }

    fn go_on(&self) {
        let before = self.rounds.load(Relaxed);
        eventually(|| self.rounds.load(Relaxed) > before + 3);
    }
}

/// Ends the load also when an assertion fails.
struct End<'a>(&'a Load);

impl Drop for End<'_> {
    fn drop(&mut self) {
        self.0.is_over.store(true, Relaxed);
    }
}

#[test]
fn replicas_are_replaced_rotated_and_killed_under_load() {
    let mut stage = Stage::install("");
    let endpoints = Arc::new(Mutex::new(Vec::new()));
    let service = balance(endpoints.clone());
    stage.server.process.take().unwrap().terminate().unwrap();
    let start = || {
        let mut replica = release::replica(FAIRWAY.as_ref(), &stage.plane, "admission-controller").unwrap();
        replica.registered_port = service;
        replica.flags.push("--shutdown-delay=1s".into());
        // The first is ready only when the API server has reached it.
        let is_first = endpoints.lock().unwrap().is_empty();
        endpoints.lock().unwrap().extend(is_first.then_some(replica.webhook_port));
        replica.start().unwrap();
        endpoints.lock().unwrap().extend((!is_first).then_some(replica.webhook_port));
        replica
    };
    let withdraw = |replica: &Server| endpoints.lock().unwrap().retain(|port| *port != replica.webhook_port);
    let mut replicas = vec![start(), start(), start()];
    stage.enforce(&deny_all("names", "kinds: [ConfigMap], names: [bad]"));

    let (load, plane) = (Load::default(), &stage.plane);
    thread::scope(|scope| {
        let _end = End(&load);
        scope.spawn(|| load.run(plane));
        for _ in 0..3 {
            replicas.push(start());
            let mut old = replicas.remove(0);
            withdraw(&old);
            old.process.take().unwrap().terminate().unwrap();
        }
        let bundle = || stage.webhooks()[0]["clientConfig"]["caBundle"].clone();
        let before = bundle();
        stage.must("delete secret fairway-webhook-tls -n kyverno", "");
        eventually(|| bundle() != before);
        // Long enough for every replica to change to the new certificate.
        thread::sleep(std::time::Duration::from_secs(8));
        replicas.push(start());
        load.go_on();
        assert_eq!(*load.good_refused.lock().unwrap(), Vec::<String>::new());

        let holder = || stage.get("lease kyverno -n kyverno")["spec"]["holderIdentity"].as_str().unwrap().to_owned();
        let leader = holder();
        let killed =
            replicas.iter_mut().find(|replica| leader.ends_with(&format!(":{}", replica.health_port))).unwrap();
        killed.process = None;
        load.go_on();
        withdraw(killed);
        eventually(|| holder() != leader);
        stage.enforce(&deny_all("later", "kinds: [Secret]"));
        stage.denied("create secret generic a", "", "later:");
    });
    assert_eq!(load.bad_admitted.load(Relaxed), 0);
}
