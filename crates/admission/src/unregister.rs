//! Takes the webhooks out of a cluster, for an uninstall.

use std::time::Duration;

use anyhow::Context;
use fairway_cluster::{Cluster, Method};
use fairway_manifest::{Value, object};

use crate::audience::Stage;

const PAUSE: Duration = Duration::from_millis(250);
/// How many looks in a row must find no replica and no configuration.
const QUIET_ROUNDS: usize = 12;

/// A running replica would register them again, so its Deployment is scaled down first. It answers for a few seconds
/// more, in which they are removed.
pub async fn unregister(cluster: &Cluster, namespace: &str, deployment: Option<&str>) -> anyhow::Result<()> {
    let scale = deployment.map(|name| format!("/apis/apps/v1/namespaces/{namespace}/deployments/{name}/scale"));
    let mut quiet = 0;
    while quiet < QUIET_ROUNDS {
        quiet += 1;
        if let Some(scale) = &scale {
            match cluster.write(Method::PATCH, scale, &object! { "spec": object! { "replicas": 0 } }).await {
                Ok(scale) if scale.at(&["status", "replicas"]).as_i64() > Some(0) => quiet = 0,
                Err(error) if !error.has_code(404) => return Err(error).context("cannot scale admission down"),
                _ => {}
            }
        }
        for (stage, name) in Stage::ALL.into_iter().flat_map(|stage| stage.names().map(|name| (stage, name))) {
            let path = format!("{}/{name}", stage.collection());
            if cluster.find(&path).await?.is_some() {
                cluster.delete(&path, Value::Null, None).await.with_context(|| format!("cannot delete {name}"))?;
                quiet = 0;
            }
        }
        tokio::time::sleep(PAUSE).await;
    }
    Ok(())
}
