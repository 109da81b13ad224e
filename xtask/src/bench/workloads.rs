//! Seeded Pods, Deployments and CronJobs, from careful to careless.

use std::{
    fs::File,
    io::{BufWriter, Write},
    path::Path,
};

use fastrand::Rng;
use serde_json::{Value, json};

pub(super) fn write(path: &Path, count: usize, seed: u64) -> anyhow::Result<()> {
    let mut out = BufWriter::new(File::create(path)?);
    for object in generate(seed).take(count) {
        write!(out, "---\n{}", serde_saphyr::to_string(&object)?)?;
    }
    Ok(out.flush()?)
}

pub(super) fn generate(seed: u64) -> impl Iterator<Item = Value> {
    let mut random = Rng::with_seed(seed);
    (0..).map(move |index| {
        let carelessness = [0.0, 0.05, 0.3].get(random.usize(..3)).copied().unwrap_or_default();
        let mut object = Generator { carelessness, random: &mut random }.workload(index);
        drop_nulls(&mut object);
        object
    })
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(map) => {
            map.retain(|_, child| !child.is_null());
            map.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

struct Generator<'a> {
    random: &'a mut Rng,
    /// The chance that each setting is not the safe one.
    carelessness: f64,
}

impl Generator<'_> {
    fn workload(&mut self, index: usize) -> Value {
        let app = format!("{}-{index}", self.pick(&["api", "cart", "search", "billing", "ingest", "mailer"]));
        let labels = json!({"app": app, "team": self.pick(&["payments", "platform", "growth"])});
        let metadata = json!({"name": app, "namespace": format!("team-{}", self.random.u8(..20)), "labels": labels});
        let profile =
            self.setting(Value::Null, json!({"container.apparmor.security.beta.kubernetes.io/main-0": "unconfined"}));
        let template = json!({"metadata": {"labels": labels, "annotations": profile}, "spec": self.pod_spec()});
        match self.random.u8(..10) {
            0..4 => json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template.get("spec")}),
            4..8 => json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": {
                "replicas": self.random.u8(1..9), "selector": {"matchLabels": {"app": app}}, "template": template}}),
            // Kyverno looks for the profile on the Job, and Fairway on the Pod template.
            _ => json!({"apiVersion": "batch/v1", "kind": "CronJob", "metadata": metadata, "spec": {
                "schedule": format!("{} * * * *", self.random.u8(..60)), "jobTemplate": {"metadata": {"annotations": profile}, "spec": {"template": template}}}}),
        }
    }

    fn pod_spec(&mut self) -> Value {
        let containers: Vec<Value> =
            (0..self.random.u8(1..4)).map(|index| self.container(&format!("main-{index}"))).collect();
        let init = (self.random.u8(..4) == 0).then(|| [self.container("setup")]);
        let volumes: Vec<Value> = (0..self.random.u8(..4)).map(|index| self.volume(index)).collect();
        let sysctl = self.setting(json!("net.ipv4.tcp_syncookies"), json!("kernel.msgmax"));
        json!({
            "containers": containers,
            "initContainers": init,
            "volumes": (!volumes.is_empty()).then_some(volumes),
            "hostNetwork": self.setting(Value::Null, json!(true)),
            "hostPID": self.setting(Value::Null, json!(true)),
            "securityContext": {
                "runAsNonRoot": self.setting(json!(true), Value::Null),
                "runAsUser": self.setting(json!(1000), json!(0)),
                "seccompProfile": self.setting(json!({"type": "RuntimeDefault"}), Value::Null),
                "sysctls": (self.random.u8(..5) == 0).then(|| json!([{"name": sysctl, "value": "1"}])),
            },
        })
    }

    fn container(&mut self, name: &str) -> Value {
        let env: Vec<Value> = (0..self.random.u8(..6))
            .map(|index| json!({"name": format!("SETTING_{index}"), "value": format!("v{}", self.random.u32(..))}))
            .collect();
        let added = self.pick(&["NET_BIND_SERVICE", "CHOWN", "SYS_ADMIN", "NET_RAW"]);
        let context = json!({
            "allowPrivilegeEscalation": self.setting(json!(false), json!(true)),
            "privileged": self.setting(Value::Null, json!(true)),
            "procMount": self.setting(Value::Null, json!("Unmasked")),
            "seLinuxOptions": self.setting(Value::Null, json!({"type": "spc_t", "user": "system_u"})),
            "seccompProfile": self.setting(Value::Null, json!({"type": "Unconfined"})),
            "capabilities": {"drop": self.setting(json!(["ALL"]), json!(["NET_RAW"])), "add": self.setting(Value::Null, json!([added]))},
        });
        json!({
            "name": name,
            "image": format!("registry.example/{}:1.{}.{}", self.pick(&["web", "worker", "proxy"]), self.random.u8(..30), self.random.u8(..9)),
            "env": (!env.is_empty()).then_some(env),
            "ports": [{"containerPort": self.random.u16(1024..9000), "hostPort": self.setting(Value::Null, json!(8080))}],
            "resources": {"requests": {"cpu": format!("{}m", self.random.u16(10..900)), "memory": format!("{}Mi", self.random.u16(32..2048))}},
            "securityContext": self.setting(context, Value::Null),
        })
    }

    fn volume(&mut self, index: u8) -> Value {
        let name = format!("data-{index}");
        let safe = if self.random.bool() {
            json!({"name": name, "emptyDir": {}})
        } else {
            json!({"name": name, "configMap": {"name": "settings"}})
        };
        self.setting(safe, json!({"name": name, "hostPath": {"path": "/var/run"}}))
    }

    fn setting(&mut self, safe: Value, careless: Value) -> Value {
        if self.random.f64() < self.carelessness { careless } else { safe }
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        self.random.choice(choices).copied().unwrap_or_default()
    }
}
