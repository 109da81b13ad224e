//! The variables that an expression can see: built-in ones, context entries and loop elements.

use std::cell::{Cell, OnceCell};

use fairway_jmespath::{Budget, Error};
use fairway_manifest::{Text, Value, text};

use super::context::Entry;
use crate::{Answer, Evaluation, Need, Operation, Phase, Policy, Request, Rule, World};

pub(crate) const BUILT_IN_VARIABLES: [&str; 4] = ["request", "images", "serviceAccountName", "serviceAccountNamespace"];

/// How many context entries may be waiting on each other at once.
const MAX_ENTRY_CHAIN: usize = 64;

/// One rule over one request.
pub(crate) struct Run<'a> {
    pub(crate) phase: Phase,
    pub(crate) request: &'a Request,
    pub(crate) world: &'a dyn World,
    pub(crate) now: jiff::Timestamp,
    pub(crate) policy: &'a Policy,
    pub(crate) rule: &'a Rule,
    pub(crate) budget: &'a Budget,
    /// What the last [`Error::Pending`] was for.
    pub(crate) pending: &'a Cell<Option<Need>>,
    /// The last context entry that there was nobody to ask for.
    pub(crate) unavailable: Cell<Option<Text>>,
    values: OnceCell<Option<Value>>,
    entry_chain: Cell<usize>,
}

#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub(crate) run: &'a Run<'a>,
    parent: Option<&'a Scope<'a>>,
    frame: Frame<'a>,
    /// What patterns are matched against, in place of the object.
    pub(super) element: Option<&'a Value>,
    pub(super) loops: usize,
}

#[derive(Clone, Copy)]
enum Frame<'a> {
    Root,
    Element(&'a Value, usize),
    Entries(&'a [Slot<'a>]),
    Variable(&'static str, &'a Value),
}

/// A context entry, loaded when it is first used.
pub(super) struct Slot<'a>(&'a Entry, OnceCell<Result<Option<Value>, Error>>);

impl<'a> Run<'a> {
    pub(crate) fn new(
        evaluation: Evaluation<'a>,
        policy: &'a Policy,
        rule: &'a Rule,
        budget: &'a Budget,
        pending: &'a Cell<Option<Need>>,
    ) -> Self {
        let Evaluation { phase, request, world, now, .. } = evaluation;
        Self {
            phase,
            request,
            world,
            now,
            policy,
            rule,
            budget,
            pending,
            unavailable: Cell::new(None),
            values: OnceCell::new(),
            entry_chain: Cell::new(0),
        }
    }

    pub(crate) fn with_request(&self, request: &'a Request) -> Self {
        Self { request, unavailable: Cell::new(None), values: self.values.clone(), entry_chain: Cell::new(0), ..*self }
    }

    /// Asks the world. This is the one way out of a policy, so a namespaced one is confined here.
    pub(crate) fn look_up(&self, need: Need) -> Result<Option<Value>, Error> {
        let permission = match (&self.policy.namespace, &need) {
            (None, _) | (_, Need::Roles(_)) => Ok(()),
            (Some(namespace), Need::Api { method, path, .. }) => path.confine(*method, namespace),
            (Some(own), Need::NamespaceLabels(namespace)) if own == namespace => Ok(()),
            (Some(own), Need::Objects(selection))
                if *own == selection.namespace && matches!(&*selection.kind.subresource, "" | "status" | "scale") =>
            {
                Ok(())
            }
            // Whoever makes the call checks its host against the administrator's list.
            (Some(_), Need::Service(call)) if call.is_confined => Ok(()),
            (Some(_), _) => Err("a Policy may not look anything up outside its namespace".to_owned()),
        };
        match (self.world.answer(&need), permission) {
            (Some(Answer::Unavailable), _) => Ok(None),
            (_, Err(cause)) | (Some(Answer::Failed(cause)), _) => Err(Error::Host(cause)),
            (Some(Answer::Found(value)), Ok(())) => Ok(Some(value)),
            (None, Ok(())) => Err(self.wait_for(need)),
        }
    }

    /// The error that ends this evaluation, so that the caller can fetch something.
    pub(crate) fn wait_for(&self, need: Need) -> Error {
        self.pending.set(Some(need));
        Error::Pending
    }

    fn given_values(&self) -> Option<&Value> {
        self.values.get_or_init(|| self.world.values(self.policy, &self.rule.name)).as_ref()
    }

    fn built_in(&self, name: &str) -> Result<Option<Value>, Error> {
        let request = self.request;
        let own = match name {
            "request" => {
                let requester = self.rule.reads_roles.then(|| request.requester()).flatten();
                let roles = requester.map(|requester| self.look_up(Need::Roles(requester))).transpose()?.flatten();
                Some(roles.map_or_else(|| request.review.clone(), |roles| roles.merged(&request.review)))
            }
            "images" => request.images().map_err(Error::Host)?,
            "serviceAccountNamespace" => request.service_account().map(|(namespace, _)| namespace.into()),
            "serviceAccountName" => request.service_account().map(|(_, name)| name.into()),
            _ => None,
        };
        Ok(match self.given_values().and_then(|values| values.get(name)) {
            Some(given) => Some(own.unwrap_or_default().merged(given)),
            None => own,
        })
    }
}

impl<'a> Scope<'a> {
    pub(crate) fn root(run: &'a Run<'a>) -> Self {
        Self { run, parent: None, frame: Frame::Root, element: None, loops: 0 }
    }

    pub(super) fn slots(entries: &[Entry]) -> Vec<Slot<'_>> {
        entries.iter().map(|entry| Slot(entry, OnceCell::new())).collect()
    }

    pub(super) fn with_entries(&'a self, slots: &'a [Slot<'a>]) -> Self {
        Self { parent: Some(self), frame: Frame::Entries(slots), ..*self }
    }

    pub(super) fn with_variable(&'a self, name: &'static str, value: &'a Value) -> Self {
        Self { parent: Some(self), frame: Frame::Variable(name, value), ..*self }
    }

    pub(super) fn with_element(&'a self, element: &'a Value, index: usize, is_subject: bool) -> Self {
        let subject = if is_subject { Some(element) } else { self.element };
        Self {
            run: self.run,
            parent: Some(self),
            frame: Frame::Element(element, index),
            element: subject,
            loops: self.loops + 1,
        }
    }

    pub(crate) fn is_deletion(&self) -> bool {
        self.run.request.operation == Operation::Delete
    }

    pub(super) fn variable(&self, name: &str) -> Result<Option<Value>, Error> {
        let Some(parent) = self.parent else { return self.run.built_in(name) };
        let is_own = |rest: &str| rest.is_empty() || rest.parse() == Ok(parent.loops);
        match self.frame {
            Frame::Element(element, _) if name.strip_prefix("element").is_some_and(is_own) => Ok(Some(element.clone())),
            Frame::Element(_, index) if name.strip_prefix("elementIndex").is_some_and(is_own) => Ok(Some(index.into())),
            Frame::Variable(own, value) if own == name => Ok(Some(value.clone())),
            Frame::Entries(slots) => {
                self.run.budget.spend(slots.len() / 4)?;
                let last = slots.iter().enumerate().rfind(|(_, slot)| slot.0.root() == name);
                let Some((position, Slot(entry, loaded))) = last else { return parent.variable(name) };
                // An entry sees only those before it, so none can depend on itself.
                let earlier = Self { frame: Frame::Entries(slots.get(..position).unwrap_or_default()), ..*self };
                loaded.get_or_init(|| earlier.load(entry)).clone()
            }
            _ => parent.variable(name),
        }
    }

    /// Every variable, as one map.
    pub(super) fn variables(&self) -> Result<Value, Error> {
        let mut names: Vec<Text> = BUILT_IN_VARIABLES.map(Text::from).into();
        names.extend(self.run.given_values().into_iter().flat_map(Value::entries).map(|entry| entry.key.clone()));
        for scope in std::iter::successors(Some(self), |scope| scope.parent) {
            match scope.frame {
                Frame::Root => {}
                Frame::Variable(name, _) => names.push(name.into()),
                Frame::Element(..) => names.extend(
                    ["element", "elementIndex"]
                        .into_iter()
                        .flat_map(|name| [name.into(), text!("{name}{}", scope.loops - 1)]),
                ),
                Frame::Entries(slots) => names.extend(slots.iter().map(|slot| slot.0.root().into())),
            }
        }
        let mut pairs = Vec::new();
        for name in names {
            pairs.extend(self.variable(&name)?.map(|value| (name, value)));
        }
        let variables = Value::object(pairs);
        self.run.budget.weigh(&variables).map(|()| variables)
    }

    fn load(&self, entry: &Entry) -> Result<Option<Value>, Error> {
        let chain = self.run.entry_chain.get();
        if chain >= MAX_ENTRY_CHAIN {
            return Err(Error::Exhausted);
        }
        self.run.entry_chain.set(chain + 1);
        let loaded = entry.load(self);
        self.run.entry_chain.set(chain);
        loaded
    }
}
