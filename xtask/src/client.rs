//! Plain requests to the API server. They are made by curl, so that the client's own cost is small.

use std::{
    fs,
    process::Command,
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use serde_json::Value;

use crate::control_plane::ControlPlane;

pub struct Client<'a> {
    plane: &'a ControlPlane,
    server: String,
    /// How many requests are open at a time. It starts as 16, which each of Fairway's controllers has.
    pub writers: usize,
}

impl<'a> Client<'a> {
    pub fn new(plane: &'a ControlPlane) -> anyhow::Result<Self> {
        Ok(Self {
            plane,
            writers: 16,
            server: plane.must("config view -o jsonpath={.clusters[0].cluster.server}", "")?,
        })
    }

    /// Posts each object to its collection. Returns how many were created, and in how many seconds.
    pub fn create(&self, objects: impl Iterator<Item = (String, Value)>) -> anyhow::Result<(usize, f64)> {
        let post = |(path, object): (String, Value)| {
            let body = object.to_string().replace('\\', "\\\\").replace('"', "\\\"");
            self.request(&path)
                + &format!(
                    "header = \"Content-Type: application/json\"\ndata-raw = \"{body}\"\noutput = /dev/null\nwrite-out = \"%{{http_code}} \"\n"
                )
        };
        let (codes, seconds) = self.run(&objects.map(post).collect::<Vec<String>>().join("next\n"))?;
        Ok((codes.matches("201").count(), seconds))
    }

    pub fn get(&self, path: &str) -> anyhow::Result<String> {
        Ok(self.run(&self.request(path))?.0)
    }

    pub fn items(&self, collection: &str) -> anyhow::Result<Vec<Value>> {
        let list: Value = serde_json::from_str(&self.get(collection)?)?;
        list.get("items").and_then(Value::as_array).cloned().context("the answer is no list")
    }

    pub fn wait_for(&self, collection: &str, count: usize) -> anyhow::Result<()> {
        let began = Instant::now();
        loop {
            let page: Value = serde_json::from_str(&self.get(&format!("{collection}?limit=1"))?)?;
            if page
                .pointer("/metadata/remainingItemCount")
                .and_then(Value::as_u64)
                .is_some_and(|more| more + 1 >= count as u64)
            {
                return Ok(());
            }
            ensure!(began.elapsed() < Duration::from_secs(900), "{collection} never had {count} objects");
            std::thread::sleep((began.elapsed() / 50).max(Duration::from_millis(200)));
        }
    }

    fn request(&self, path: &str) -> String {
        format!(
            "url = \"{}{path}\"\ncacert = server.crt\ncert = admin.crt\nkey = admin.key\nnoproxy = *\n",
            self.server
        )
    }

    fn run(&self, config: &str) -> anyhow::Result<(String, f64)> {
        fs::write(self.plane.folder().join("requests"), config)?;
        let (mut curl, began) = (Command::new("curl"), Instant::now());
        curl.current_dir(self.plane.folder()).args([
            "--no-progress-meter",
            "--parallel",
            "--parallel-max",
            &self.writers.to_string(),
            "--config",
            "requests",
        ]);
        let output = curl.output().context("cannot run curl")?;
        ensure!(output.status.success(), "curl: {}", String::from_utf8_lossy(&output.stderr));
        Ok((String::from_utf8(output.stdout)?, began.elapsed().as_secs_f64()))
    }
}

/// A stored object as it could be created anew under another name.
pub fn anew(object: &Value, name: &str) -> Value {
    let mut copy = object.clone();
    if let Some(metadata) = copy.get_mut("metadata").and_then(Value::as_object_mut) {
        metadata.retain(|key, _| ["labels", "namespace", "ownerReferences"].contains(&key.as_str()));
        metadata.insert("name".to_owned(), name.into());
    }
    copy
}
