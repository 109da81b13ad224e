//! Policies indexed so that a request pays only for those that can match it.

use std::{collections::HashMap, sync::Arc};

use fairway_manifest::{Text, wildcard};

use crate::{Exception, Policy, Request};

#[derive(Debug, Default)]
pub struct PolicySet {
    policies: Vec<Arc<Policy>>,
    /// Positions in `policies`, by the policy's namespace and then by kind. `""` stands for any.
    index: HashMap<Text, HashMap<Text, Vec<usize>>>,
    reads_status: bool,
}

impl PolicySet {
    pub fn new(policies: Vec<Arc<Policy>>) -> Self {
        let mut index: HashMap<Text, HashMap<Text, Vec<usize>>> = HashMap::new();
        for (position, policy) in policies.iter().enumerate() {
            let by_kind = index.entry(policy.namespace.clone().unwrap_or_default()).or_default();
            for target in policy.targets() {
                let kind = Some(&target.kind.kind).filter(|kind| !wildcard::is_pattern(kind));
                let positions = by_kind.entry(kind.cloned().unwrap_or_default()).or_default();
                if positions.last() != Some(&position) {
                    positions.push(position);
                }
            }
        }
        let reads_status = policies.iter().flat_map(|policy| policy.rules.iter()).any(|rule| rule.reads_status);
        Self { policies, index, reads_status }
    }

    /// Each policy honours those of the exceptions that name it.
    pub fn with_exceptions(
        policies: impl IntoIterator<Item = Arc<Policy>>,
        exceptions: impl IntoIterator<Item = Arc<Exception>>,
    ) -> Self {
        let mut by_policy: HashMap<Text, Vec<Arc<Exception>>> = HashMap::new();
        for exception in exceptions {
            exception.policies().for_each(|id| by_policy.entry(id.clone()).or_default().push(exception.clone()));
        }
        let honouring = |policy: Arc<Policy>| match by_policy.get(&policy.id) {
            Some(own) => policy.with_exceptions(own.clone()).into(),
            None => policy,
        };
        Self::new(policies.into_iter().map(honouring).collect())
    }

    pub fn policies(&self) -> &[Arc<Policy>] {
        &self.policies
    }

    /// Whether a change to nothing but an object's status can change a finding.
    pub fn reads_status(&self) -> bool {
        self.reads_status
    }

    /// The policies that may have something to say, in the order that they were given.
    pub fn candidates(&self, request: &Request) -> impl Iterator<Item = &Arc<Policy>> {
        let by_kind = ["", &request.namespace].into_iter().filter_map(|namespace| self.index.get(namespace));
        let lists = by_kind.flat_map(|by_kind| ["", &request.kind.kind].map(|kind| by_kind.get(kind)));
        let mut positions: Vec<usize> = lists.flatten().flatten().copied().collect();
        positions.sort_unstable();
        positions.dedup();
        positions.into_iter().filter_map(|position| self.policies.get(position))
    }
}
