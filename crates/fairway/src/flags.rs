//! The flags of `fairway serve`.

use std::{
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    time::Duration,
};

use fairway_admission::Account;
use tracing_subscriber::filter::LevelFilter;

const COMPONENTS: [&str; 6] = ["admission", "reports", "background", "cleanup", "gitops", "api"];

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The components to run: admission, reports, background, cleanup, gitops, api
    #[arg(long, value_delimiter = ',', value_parser = component, default_value = "admission,reports,background,cleanup", value_name = "LIST")]
    pub(crate) components: Vec<String>,
    /// Fairway's own namespace. It holds certificates, Leases, projects and settings
    #[arg(long, value_parser = name, default_value = "kyverno")]
    pub(crate) namespace: String,
    /// Where /readyz, /healthz and /metrics are served [default: port 8080; on loopback outside a cluster]
    #[arg(long, value_name = "IP:PORT")]
    pub(crate) health_listen: Option<SocketAddr>,
    /// The address at which the other components reach this process
    #[arg(long, env = "POD_IP", default_value = "127.0.0.1", value_name = "IP")]
    pub(crate) pod_ip: IpAddr,
    /// How long requests are still taken after SIGTERM [default: 5s in a cluster]
    #[arg(long, value_parser = duration, value_name = "DURATION")]
    pub(crate) shutdown_delay: Option<Duration>,
    /// The least level that is logged: error, warn, info or debug
    #[arg(long, default_value = "info", value_name = "LEVEL")]
    pub(crate) log_level: LevelFilter,

    /// The ConfigMap with Kyverno's settings, in our namespace
    #[arg(long, value_parser = name, default_value = "kyverno", value_name = "NAME", help_heading = "Policies")]
    pub(crate) settings: String,
    /// Honour PolicyExceptions
    #[arg(long, requires = "exception_namespace", help_heading = "Policies")]
    pub(crate) enable_policy_exceptions: bool,
    /// The namespace whose exceptions count, or * for all
    #[arg(long, value_parser = name_or_all, requires = "enable_policy_exceptions", value_name = "NAME", help_heading = "Policies")]
    pub(crate) exception_namespace: Option<String>,
    /// Hosts that a namespaced Policy may call, with wildcards. One named in full may be on loopback or link-local
    #[arg(long, value_delimiter = ',', value_name = "LIST", help_heading = "Policies")]
    pub(crate) allowed_hosts: Vec<String>,
    /// Whether stored objects are judged for reports
    #[arg(long, default_value_t = true, action = clap::ArgAction::Set, value_name = "BOOL", help_heading = "Policies")]
    pub(crate) background_scan: bool,
    /// How often everything is judged again, for what no watch can see
    #[arg(long, value_parser = interval, default_value = "1h", value_name = "DURATION", help_heading = "Policies")]
    pub(crate) background_scan_interval: Duration,

    /// Where the API server's calls arrive [default: port 9443; on loopback outside a cluster]
    #[arg(long, value_name = "IP:PORT", help_heading = "Admission")]
    pub(crate) webhook_listen: Option<SocketAddr>,
    /// Register this URL and not a Service. It is needed outside a cluster
    #[arg(long, value_parser = origin, value_name = "https://HOST:PORT", help_heading = "Admission")]
    pub(crate) webhook_url: Option<url::Url>,
    /// The Service, in our namespace, whose port 443 leads to the webhook
    #[arg(long, value_parser = name, default_value = "fairway", value_name = "NAME", help_heading = "Admission")]
    pub(crate) webhook_service: String,
    /// A ClusterRole whose deletion takes the webhooks with it
    #[arg(long, value_name = "NAME", help_heading = "Admission")]
    pub(crate) webhook_owner: Option<String>,
    /// The user that a controller in another process runs as, so that a policy's needs can be checked
    #[arg(long, value_parser = assignment, value_name = "COMPONENT=USER", help_heading = "Admission")]
    controller_user: Vec<(String, String)>,

    /// The port where admission's results arrive [default: any that is free]
    #[arg(long, default_value_t = 0, hide_default_value = true, value_name = "PORT", help_heading = "Reports")]
    pub(crate) reports_port: u16,
    /// Write the kinds of openreports.io, and not those of wgpolicyk8s.io
    #[arg(long, help_heading = "Reports")]
    pub(crate) openreports: bool,
    /// Delete the reports of older Kyvernos, which are not about one object
    #[arg(long, help_heading = "Reports")]
    pub(crate) remove_old_reports: bool,

    /// Where Argo CD's API is served [default: port 8443; on loopback outside a cluster]
    #[arg(long, value_name = "IP:PORT", help_heading = "Delivery")]
    pub(crate) api_listen: Option<SocketAddr>,
    /// Other namespaces that may hold Applications: names, globs or /regex/ [default: from argocd-cmd-params-cm]
    #[arg(long, value_name = "LIST", help_heading = "Delivery")]
    pub(crate) application_namespaces: Option<String>,
}

impl Arguments {
    pub(crate) fn has(&self, component: &str) -> bool {
        self.components.iter().any(|name| name == component)
    }

    pub(crate) fn account(&self, component: &str) -> Account {
        let named =
            self.controller_user.iter().find(|(own, _)| own == component).map(|(_, user)| Account::Named(user.clone()));
        named.unwrap_or(if self.has(component) { Account::Own } else { Account::Unknown })
    }

    /// In a Pod with an IPv6 address, every address includes those.
    pub(crate) fn or_port(&self, given: Option<SocketAddr>, port: u16) -> SocketAddr {
        let mut address = given.unwrap_or_else(|| {
            (if is_in_cluster() { Ipv4Addr::UNSPECIFIED } else { Ipv4Addr::LOCALHOST }, port).into()
        });
        if address.ip().is_unspecified() && self.pod_ip.is_ipv6() {
            address.set_ip(Ipv6Addr::UNSPECIFIED.into());
        }
        address
    }
}

pub(crate) fn is_in_cluster() -> bool {
    std::env::var_os("KUBERNETES_SERVICE_HOST").is_some()
}

fn component(name: &str) -> Result<String, String> {
    COMPONENTS
        .contains(&name)
        .then(|| name.to_owned())
        .ok_or_else(|| fairway_policy::unknown("component", name, COMPONENTS))
}

fn assignment(text: &str) -> Result<(String, String), String> {
    let (name, user) = text.split_once('=').ok_or("expected COMPONENT=USER")?;
    Ok((component(name)?, user.to_owned()))
}

pub(crate) fn name(text: &str) -> Result<String, &'static str> {
    let is_label =
        (1..=63).contains(&text.len()) && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
    is_label.then(|| text.to_owned()).ok_or("a name has up to 63 lower-case letters, digits and dashes")
}

fn name_or_all(text: &str) -> Result<String, &'static str> {
    if text == "*" { Ok(text.to_owned()) } else { name(text) }
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let nanoseconds = fairway_manifest::duration::parse(text).and_then(|span| u64::try_from(span).ok());
    nanoseconds.map(Duration::from_nanos).ok_or("expected a duration such as 30s or 1h")
}

fn interval(text: &str) -> Result<Duration, &'static str> {
    Some(duration(text)?).filter(|span| span.as_secs() > 0).ok_or("it must be a second or more")
}

fn origin(text: &str) -> Result<url::Url, &'static str> {
    let is_origin = |url: &url::Url| {
        url.scheme() == "https" && url.as_str().trim_end_matches('/') == url.origin().ascii_serialization()
    };
    url::Url::parse(text).ok().filter(is_origin).ok_or("expected https://HOST:PORT, with no path")
}
