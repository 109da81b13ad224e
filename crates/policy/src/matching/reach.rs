//! What a filter can cover, known before any request: for registration, for the index, and to find dead entries.
//!
//! A reach may be wider than the truth, and is never narrower.

use fairway_manifest::Text;

use super::{Filter, KindSelector, kind::narrower};
use crate::{Operations, Request};

/// Past this many combinations, an `all` keeps the wider reach of its earlier parts.
const MAX_COMBINATIONS: usize = 1024;

/// A kind, and the operations on it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    pub kind: KindSelector,
    pub operations: Operations,
}

#[derive(Clone, Debug)]
pub(crate) struct Reach(Vec<Region>);

/// `None` leaves a dimension open.
#[derive(Clone, Debug, PartialEq)]
struct Region {
    kind: Option<KindSelector>,
    operations: Operations,
    namespace: Option<Text>,
}

const EVERYTHING: Region = Region { kind: None, operations: Operations::ALL, namespace: None };

impl Target {
    pub(crate) fn covers(&self, request: &Request) -> bool {
        self.kind.covers(&request.kind, &request.subresource) && self.operations.contains(request.operation)
    }
}

impl Reach {
    pub(crate) fn of(filter: &Filter) -> Self {
        Self(match filter {
            Filter::All(parts) => {
                return parts.iter().fold(Self(vec![EVERYTHING]), |reach, part| reach.intersect(&Self::of(part)));
            }
            Filter::Any(parts) => {
                return parts.iter().fold(Self(Vec::new()), |reach, part| reach.union(Self::of(part)));
            }
            Filter::Kinds(kinds) => {
                kinds.iter().map(|kind| Region { kind: Some(kind.clone()), ..EVERYTHING }).collect()
            }
            Filter::Namespaces(names) => {
                names.iter().map(|name| Region { namespace: Some(name.clone()), ..EVERYTHING }).collect()
            }
            Filter::Operations(operations) => vec![Region { operations: *operations, ..EVERYTHING }],
            _ => vec![EVERYTHING],
        })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Where no kind is named, every kind is a target.
    pub(crate) fn targets(&self, among: Operations) -> Vec<Target> {
        let target = |region: &Region| {
            let kind = region.kind.clone().unwrap_or_else(|| KindSelector::new("*", "*", "*", ""));
            Some(Target { kind, operations: region.operations.intersect(among)? })
        };
        let mut targets: Vec<Target> = self.0.iter().filter_map(target).collect();
        targets.sort();
        targets.dedup();
        targets
    }

    /// Why nothing is within both reaches, if that is so.
    pub(crate) fn conflict(&self, other: &Self) -> Option<&'static str> {
        let apart = |keep: fn(&Region) -> Region| {
            Self(self.0.iter().map(keep).collect()).intersect(&Self(other.0.iter().map(keep).collect())).is_empty()
        };
        if !apart(Region::clone) {
            None
        } else if apart(|region| Region { kind: region.kind.clone(), ..EVERYTHING }) {
            Some("kinds")
        } else if apart(|region| Region { namespace: region.namespace.clone(), ..EVERYTHING }) {
            Some("namespaces")
        } else if apart(|region| Region { operations: region.operations, ..EVERYTHING }) {
            Some("operations")
        } else {
            Some("combinations of kind, namespace and operation")
        }
    }

    /// Once the reach is large, further parts are added without their namespaces.
    fn union(mut self, mut other: Self) -> Self {
        if self.0.len() > MAX_COMBINATIONS {
            other.0.iter_mut().for_each(|region| region.namespace = None);
            other.0.dedup();
        }
        self.0.append(&mut other.0);
        self
    }

    fn intersect(self, other: &Self) -> Self {
        if self.0.len() > 1 && other.0.len() > 1 && self.0.len() * other.0.len() > MAX_COMBINATIONS {
            return self;
        }
        Self(self.0.iter().flat_map(|own| other.0.iter().filter_map(|theirs| own.intersect(theirs))).collect())
    }
}

impl Region {
    fn intersect(&self, other: &Self) -> Option<Self> {
        let kind = match (&self.kind, &other.kind) {
            (Some(own), Some(theirs)) => Some(own.intersect(theirs)?),
            (own, theirs) => own.as_ref().or(theirs.as_ref()).cloned(),
        };
        let namespace = match (&self.namespace, &other.namespace) {
            (Some(own), Some(theirs)) => Some(narrower(own, theirs)?.into()),
            (own, theirs) => own.as_ref().or(theirs.as_ref()).cloned(),
        };
        Some(Self { kind, operations: self.operations.intersect(other.operations)?, namespace })
    }
}
