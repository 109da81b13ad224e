//! A filter as a tree of clauses, each beside the value that it saw.

use fairway_manifest::{Text, Value};

use super::{Filter, Side, Undecided, filter::look_up};
use crate::{Clause, Mark, Need, Operation, language::Run};

impl Filter {
    /// Every clause is marked by [`Self::holds`] itself, also where an earlier one has settled its group.
    pub(crate) fn explain(&self, run: &Run<'_>, side: Side) -> Clause {
        let (request, user) = (run.request, run.request.user().unwrap_or(&Value::Null));
        let list = |name: &str, items: &[Text]| format!("{name}: [{}]", items.join(", "));
        let fetched = |need: Option<Need>| look_up(need, run).unwrap_or_default();
        let (text, saw): (String, Value) = match self {
            Self::All(_) => ("all of".to_owned(), Value::Null),
            Self::Any(parts) if parts.is_empty() => ("an empty entry".to_owned(), Value::Null),
            Self::Any(_) => ("any of".to_owned(), Value::Null),
            Self::Kinds(kinds) => {
                let kinds: Vec<Text> = kinds.iter().map(|kind| kind.to_string().into()).collect();
                let own = [request.kind.api_version(), request.kind.kind.clone(), request.subresource.clone()];
                (list("kinds", &kinds), own.join("/").trim_end_matches('/').into())
            }
            Self::Operations(operations) => {
                let names: Vec<Text> = operations.iter().map(Operation::name).map(Text::from).collect();
                (list("operations", &names), request.operation.name().into())
            }
            Self::Names(names) => (list("names", names), request.name().into()),
            Self::Namespaces(names) => (list("namespaces", names), request.home().into()),
            Self::Labels(selector) => (format!("selector: {selector}"), request.subject.meta("labels").compact()),
            Self::Annotations(selector) => {
                let is_short = |entry: &&fairway_manifest::Entry| !entry.key.ends_with("/last-applied-configuration");
                let annotations = request.subject.meta("annotations").entries().iter().filter(is_short);
                (
                    format!("annotations: {selector}"),
                    Value::object(annotations.map(|one| (one.key.clone(), one.value.clone()))),
                )
            }
            Self::NamespaceLabels(selector) => {
                let need = (!request.namespace.is_empty()).then(|| Need::NamespaceLabels(request.namespace.clone()));
                let saw =
                    need.map_or("no namespace".into(), |need| fetched(Some(need)).merged(&Value::object::<&str>([])));
                (format!("namespaceSelector: {selector}"), saw)
            }
            Self::Users(names) => (list("users", names), user.field("username").clone()),
            Self::Groups(names) => (list("groups", names), user.field("groups").clone()),
            Self::Roles(key, names) => {
                let held = fetched(request.requester().map(Need::Roles));
                (list(key, names), held.field(key).clone())
            }
        };
        let parts: Vec<Clause> = match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().map(|part| part.explain(run, side)).collect(),
            _ => Vec::new(),
        };
        let (mark, saw) = match self.holds(run, side) {
            _ if user.is_null() && parts.is_empty() && self.tests_requester() => (Mark::Open, "no user".into()),
            Ok(holds)
                if user.is_null()
                    && parts.iter().any(|part| part.mark == Mark::Open)
                    && holds == (side == Side::Match)
                    && !self.is_settled_by(&parts) =>
            {
                (Mark::Open, saw)
            }
            Ok(holds) => (holds.into(), saw),
            Err(_) if !parts.is_empty() => (Mark::Open, saw),
            Err(Undecided::Needs(need)) => (Mark::Open, format!("nothing: it needs {need}").into()),
            Err(Undecided::Failed(cause)) => (Mark::Open, format!("an error: {cause}").into()),
        };
        Clause { mark, text, saw: (!saw.is_null()).then(|| saw.to_text().into()), parts }
    }

    fn is_settled_by(&self, parts: &[Clause]) -> bool {
        parts.iter().any(|part| part.mark == matches!(self, Self::Any(_)).into())
    }
}
