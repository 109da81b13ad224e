//! `apply --cluster`: lists the kinds that the policies name.

use std::{collections::HashSet, sync::Arc};

use anyhow::{Context, ensure};
use fairway_cluster::{Cluster, Discovery, Form};
use fairway_context::{Limits, Session, Sources};
use fairway_manifest::Value;
use rayon::prelude::*;
use tokio::runtime::{Handle, Runtime};

use super::{Arguments, Judged};
use crate::{
    input::{Located, Place},
    judge::Judge,
    terminal::Progress,
};

pub(super) struct Live {
    runtime: Runtime,
    cluster: Cluster,
    discovery: Arc<Discovery>,
}

impl Live {
    pub(super) fn connect(arguments: &Arguments) -> anyhow::Result<Self> {
        let is_name =
            |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        ensure!(arguments.namespace.as_deref().is_none_or(is_name), "--namespace takes the name of a namespace");
        let runtime = Runtime::new()?;
        let cluster =
            runtime.block_on(Cluster::connect(arguments.kubeconfig.as_deref(), arguments.context.as_deref()))?;
        let discovery = runtime.block_on(Discovery::default().refreshed(&cluster))?.into();
        Ok(Self { runtime, cluster, discovery })
    }

    /// One session serves the whole run, so each look-up is made once. Judging changes nothing in the cluster.
    pub(super) fn session(&self) -> (Handle, Session) {
        let limits = Limits { deadline: None, bytes: usize::MAX, is_dry_run: true };
        let sources = Sources::new(self.cluster.clone(), tokio::sync::watch::channel(self.discovery.clone()).1, &[]);
        (self.runtime.handle().clone(), Session::new(sources.into(), limits))
    }

    pub(super) fn judge_all<'a>(&self, judge: &'a Judge, arguments: &Arguments) -> anyhow::Result<Vec<Judged<'a>>> {
        let takes_cluster_scope = arguments.namespace.is_none() || arguments.cluster_wide_resources;
        let mut seen = HashSet::new();
        let resources: Vec<_> = (self.discovery.resources.iter())
            .filter(|resource| resource.can_list && (resource.is_namespaced || takes_cluster_scope))
            .filter(|resource| {
                judge
                    .set
                    .policies()
                    .iter()
                    .flat_map(|policy| policy.targets())
                    .any(|target| target.kind.covers(&resource.gvk, ""))
            })
            .filter(|resource| seen.insert((&resource.gvk.group, &resource.plural)))
            .collect();
        let is_named = |object: &&Value| {
            arguments.resource.is_empty() || arguments.resource.iter().any(|name| name.as_os_str() == object.name())
        };
        let (progress, place) = (Progress::new(resources.len(), "kinds"), Place { file: "".into(), line: 0 });
        let mut judged = Vec::new();
        for resource in resources {
            let one = |object: &Value| {
                Judged::new(judge, &Located { value: resource.typed(object), place: place.clone() }, arguments)
            };
            // In a scope the work always leaves this thread, which may not wait for a look-up while it runs the listing.
            let take = |page: &[Value]| rayon::scope(|_| judged.par_extend(page.par_iter().filter(is_named).map(one)));
            let path = resource.path(arguments.namespace.as_deref());
            self.runtime
                .block_on(self.cluster.list(&path, Form::Whole, take))
                .with_context(|| format!("cannot list {}", resource.plural))?;
            progress.advance();
        }
        ensure!(
            arguments.resource.is_empty() || !judged.is_empty(),
            "with --cluster, --resource takes names, and nothing that the policies cover has one of those given"
        );
        judged.into_iter().collect()
    }
}
