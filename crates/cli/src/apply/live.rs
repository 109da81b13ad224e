//! `apply --cluster`: lists the kinds that the policies name.

use std::collections::HashSet;

use anyhow::{Context, ensure};
use fairway_cluster::Form;
use fairway_manifest::Value;
use rayon::prelude::*;

use super::{Arguments, Judged};
use crate::{
    input::{Located, Place},
    judge::Judge,
    remote::Remote,
    terminal::Progress,
};

impl Remote {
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
