//! The cluster of a kubeconfig, for commands that wait for each answer.

use std::{path::PathBuf, sync::Arc};

use anyhow::Context;
use fairway_cluster::{Cluster, Discovery, Form, Resource};
use fairway_context::{Limits, Session, Sources};
use fairway_manifest::{Gvk, Text, Value};
use fairway_policy::{Answer, Need, World};
use tokio::runtime::Runtime;

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Flags {
    /// The kubeconfig file
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig context
    #[arg(long)]
    context: Option<String>,
}

pub(crate) struct Remote {
    /// It serves the whole run, so each look-up is made once. Judging changes nothing in the cluster.
    session: Session,
    pub(crate) cluster: Cluster,
    pub(crate) discovery: Arc<Discovery>,
    pub(crate) version: Text,
    pub(crate) runtime: Runtime,
}

impl Remote {
    pub(crate) fn connect(flags: &Flags) -> anyhow::Result<Self> {
        let runtime = Runtime::new()?;
        let cluster = runtime.block_on(Cluster::connect(flags.kubeconfig.as_deref(), flags.context.as_deref()))?;
        let discovery: Arc<Discovery> = runtime.block_on(Discovery::default().refreshed(&cluster))?.into();
        let sources = Sources::new(cluster.clone(), tokio::sync::watch::channel(discovery.clone()).1, &[]);
        let session = Session::new(sources.into(), Limits { deadline: None, bytes: usize::MAX, is_dry_run: true });
        Ok(Self { session, version: runtime.block_on(cluster.version())?, cluster, discovery, runtime })
    }

    pub(crate) fn answer(&self, need: &Need) -> Answer {
        let _context = self.runtime.enter();
        self.session.answer(need).unwrap_or_else(|| self.runtime.block_on(self.session.fetch(need.clone())))
    }

    /// In this very version if that is served, and otherwise in the preferred one.
    pub(crate) fn resource(&self, gvk: &Gvk) -> Option<&Resource> {
        self.discovery.of_kind(&gvk.group, &gvk.kind).min_by_key(|found| found.gvk != *gvk)
    }

    /// The object, or null if there is none.
    pub(crate) fn get(&self, gvk: &Gvk, namespace: &str, name: &str) -> anyhow::Result<Value> {
        let Some(resource) = self.resource(gvk) else { return Ok(Value::Null) };
        let path = fairway_context::path_of(resource, namespace, &[name]).map_err(anyhow::Error::msg)?;
        let found = self.runtime.block_on(self.cluster.find(&path.to_string()))?;
        Ok(found.map(|object| resource.typed(&object)).into())
    }

    /// None where the kind is not served.
    pub(crate) fn list(
        &self,
        group: &str,
        kind: &str,
        namespace: Option<&str>,
        query: &str,
    ) -> anyhow::Result<Vec<Value>> {
        let (Some(resource), mut objects) = (self.discovery.of_kind(group, kind).next(), Vec::new()) else {
            return Ok(Vec::new());
        };
        let path =
            fairway_context::path_of(resource, namespace.unwrap_or_default(), &[]).map_err(anyhow::Error::msg)?;
        let take = |page: &[Value]| objects.extend(page.iter().map(|object| resource.typed(object)));
        let listed = self.runtime.block_on(self.cluster.list(&format!("{path}{query}"), Form::Whole, take));
        listed.with_context(|| format!("cannot list {}", resource.plural)).map(|_| objects)
    }
}
