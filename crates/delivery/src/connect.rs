//! From a cluster's Secret to a connection.

use fairway_cluster::{Cluster, Error};
use fairway_gitops::{IN_CLUSTER, Stored};
use fairway_manifest::{Value, json, object};

pub(crate) async fn connect(stored: &Stored, home: &Cluster) -> Result<Cluster, Error> {
    let server = stored.destination().server;
    let config = json::parse(Some(stored.text("config")).filter(|text| !text.is_empty()).unwrap_or("{}").as_bytes());
    let config =
        config.map_err(|error| Error::Config(format!("`config` in the cluster's Secret is not JSON: {error}")))?;
    let tls = config.field("tlsClientConfig");
    let exec = config
        .given("awsAuthConfig")
        .map(aws_program)
        .or_else(|| config.given("execProviderConfig").cloned())
        .map(|exec| {
            let env =
                exec.field("env").entries().iter().map(|entry| object! { "name": &entry.key, "value": &entry.value });
            exec.with(&["env"], Value::array(env)).with(&["interactiveMode"], "Never".into())
        });
    let user = object! {
        "token": config.field("bearerToken"), "username": config.field("username"), "password": config.field("password"),
        "client-certificate-data": tls.field("certData"), "client-key-data": tls.field("keyData"), "exec": exec,
    };
    if server == IN_CLUSTER && user.compact().is_empty() {
        return Ok(home.clone());
    }
    let cluster = object! {
        "server": server, "certificate-authority-data": tls.field("caData"), "tls-server-name": tls.field("serverName"),
        "insecure-skip-tls-verify": tls.field("insecure"), "proxy-url": config.field("proxyUrl"),
    };
    let named = |key: &str, value: Value| Value::array([object! { "name": "only" }.with(&[key], value.compact())]);
    let context = object! { "cluster": "only", "user": "only" };
    Cluster::with_kubeconfig(&object! { "current-context": "only", "clusters": named("cluster", cluster), "users": named("user", user), "contexts": named("context", context) }).await
}

/// EKS takes tokens that the AWS CLI signs with whatever identity this process has.
fn aws_program(aws: &Value) -> Value {
    let flags = [("cluster-name", "clusterName"), ("role-arn", "roleARN"), ("profile", "profile")];
    let given = flags
        .into_iter()
        .filter(|(_, key)| !aws.field(key).is_empty())
        .map(|(flag, key)| format!("--{flag}={}", aws.field(key).text()));
    let arguments = Value::array(["eks", "get-token", "--output=json"].map(str::to_owned).into_iter().chain(given));
    object! { "apiVersion": "client.authentication.k8s.io/v1beta1", "command": "aws", "args": arguments }
}
