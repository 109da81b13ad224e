//! The calls that policies make: to the API server, and to other HTTP services.

use std::{
    collections::HashMap,
    net::{IpAddr, SocketAddr},
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use bytes::Bytes;
use fairway_cluster::{Cluster, Form};
use fairway_manifest::{Text, wildcard};
use fairway_policy::{ApiPath, Method, ServiceCall};
use reqwest::{
    Certificate, Client, Url,
    dns::{Addrs, Name, Resolve, Resolving},
    header::CONTENT_TYPE,
};

const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_SERVICE_BYTES: usize = 10 << 20;
const MAX_CLIENTS: usize = 64;

pub(crate) struct Caller {
    pub(crate) cluster: Cluster,
    hosts: AllowedHosts,
    /// By the certificates that they trust.
    clients: Mutex<HashMap<Text, Client>>,
}

/// Patterns for the hosts that a `Policy` may call, and that may be on loopback or link-local addresses.
#[derive(Clone)]
struct AllowedHosts(Arc<[String]>);

type Failure = Box<dyn std::error::Error + Send + Sync>;

impl Caller {
    pub(crate) fn new(cluster: Cluster, allowed_hosts: &[String]) -> Self {
        Self { cluster, hosts: AllowedHosts(allowed_hosts.into()), clients: Mutex::default() }
    }

    pub(crate) async fn api(
        &self,
        method: Method,
        path: &ApiPath,
        body: &str,
        is_dry_run: bool,
    ) -> Result<Bytes, String> {
        // The webhook promises to have no side effects on a dry run.
        let target = match method {
            Method::Post if is_dry_run => {
                format!("{path}{}dryRun=All", if path.query().is_empty() { '?' } else { '&' })
            }
            _ => path.to_string(),
        };
        let sent = self.cluster.send(http_method(method), &target, body.into(), Form::Whole).await;
        sent.map_err(|cause| format!("{} {path}: {cause}", method.name()))
    }

    /// No redirect is followed, no proxy is used, and no credential of ours is sent.
    pub(crate) async fn service(&self, call: &ServiceCall) -> Result<Bytes, String> {
        let url = Url::parse(&call.url).map_err(|error| format!("the service's URL cannot be read: {error}"))?;
        let origin = url.origin().ascii_serialization();
        self.exchange(call, url).await.map_err(|error| {
            let causes = std::iter::successors(Some(&*error as &dyn std::error::Error), |error| error.source());
            format!("{} {origin}: {}", call.method.name(), causes.last().map(ToString::to_string).unwrap_or_default())
        })
    }

    async fn exchange(&self, call: &ServiceCall, url: Url) -> Result<Bytes, Failure> {
        let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        if call.is_confined && !self.hosts.lists(host) {
            return Err("a Policy may call only the hosts that --allowed-hosts lists".into());
        }
        // An address in the URL is not resolved, so it is checked here.
        host.parse().map_or(Ok(()), |address| self.hosts.check(host, address))?;
        let mut request = self.client(&call.authorities)?.request(http_method(call.method), url);
        request =
            call.headers.iter().fold(request, |request, (name, value)| request.header(name.as_str(), value.as_str()));
        if call.method == Method::Post {
            let has_type = call.headers.iter().any(|(name, _)| name.eq_ignore_ascii_case(CONTENT_TYPE.as_str()));
            request = if has_type { request } else { request.header(CONTENT_TYPE, "application/json") }
                .body(call.body.to_string());
        }
        let (mut answer, mut bytes) = (request.send().await.map_err(reqwest::Error::without_url)?, Vec::new());
        if !answer.status().is_success() {
            return Err(format!("it answered {}", answer.status()).into());
        }
        while let Some(chunk) = answer.chunk().await.map_err(reqwest::Error::without_url)? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > MAX_SERVICE_BYTES {
                return Err(format!("the answer is larger than {} MiB", MAX_SERVICE_BYTES >> 20).into());
            }
        }
        Ok(bytes.into())
    }

    fn client(&self, authorities: &Text) -> Result<Client, Failure> {
        let mut clients = self.clients.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(client) = clients.get(authorities) {
            return Ok(client.clone());
        }
        let mut builder = Client::builder().user_agent("fairway").timeout(TIMEOUT).no_proxy();
        builder = builder.redirect(reqwest::redirect::Policy::none()).dns_resolver(self.hosts.clone());
        if !authorities.is_empty() {
            builder = builder.tls_certs_only(Certificate::from_pem_bundle(authorities.as_bytes())?);
        }
        if clients.len() >= MAX_CLIENTS {
            clients.clear();
        }
        Ok(clients.entry(authorities.clone()).or_insert(builder.build()?).clone())
    }
}

fn http_method(method: Method) -> reqwest::Method {
    if method == Method::Post { reqwest::Method::POST } else { reqwest::Method::GET }
}

impl AllowedHosts {
    fn lists(&self, host: &str) -> bool {
        self.0.iter().any(|pattern| wildcard::matches(pattern, host))
    }

    /// A wildcard does not open a local address, since anyone may point a name at one.
    fn check(&self, host: &str, address: IpAddr) -> Result<(), Failure> {
        let is_local = match address.to_canonical() {
            IpAddr::V4(address) => {
                address.is_loopback() || address.is_link_local() || address.octets().starts_with(&[0])
            }
            IpAddr::V6(address) => address.is_loopback() || address.is_unicast_link_local() || address.is_unspecified(),
        };
        if is_local && !self.0.iter().any(|listed| listed == host) {
            return Err(format!(
                "{address} is a loopback or link-local address, and --allowed-hosts does not name {host}"
            )
            .into());
        }
        Ok(())
    }
}

impl Resolve for AllowedHosts {
    fn resolve(&self, name: Name) -> Resolving {
        let hosts = self.clone();
        Box::pin(async move {
            let found: Vec<SocketAddr> = tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            found.iter().try_for_each(|address| hosts.check(name.as_str(), address.ip()))?;
            Ok(Box::new(found.into_iter()) as Addrs)
        })
    }
}
