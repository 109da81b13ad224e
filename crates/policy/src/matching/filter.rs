//! A `match` or `exclude` block, as a tree of tests.

use fairway_jmespath::Error;
use fairway_manifest::{Path, Text, Value, text};

use super::{KindSelector, Reach, Selector};
use crate::{
    Answer, Need, Operation, Operations,
    compile::{Compiler, Source},
    language::Run,
};

#[derive(Debug)]
pub(crate) enum Filter {
    All(Vec<Filter>),
    Any(Vec<Filter>),
    Kinds(Vec<KindSelector>),
    Operations(Operations),
    Names(Vec<Text>),
    Namespaces(Vec<Text>),
    Labels(Selector),
    Annotations(Selector),
    NamespaceLabels(Selector),
    Users(Vec<Text>),
    Groups(Vec<Text>),
    /// The field of the requester's roles to look in, and the names to look for.
    Roles(&'static str, Vec<Text>),
}

/// With no requester, Kyverno's command line lets tests of the requester pass in `match` and fail in `exclude`. In a
/// scan they all fail.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Match,
    Exclude,
}

pub(crate) enum Undecided {
    Needs(Need),
    Failed(String),
}

impl From<Error> for Undecided {
    fn from(error: Error) -> Self {
        Self::Failed(error.to_string())
    }
}

impl Filter {
    /// Compiles a block or an entry, and adds what each entry under it can reach to `entries`.
    pub(crate) fn compile(
        source: &Source<'_>,
        compiler: &mut Compiler,
        entries: &mut Vec<(Path, Reach)>,
    ) -> Option<Self> {
        let mut parts = Self::of_resources(&source.field("resources"), compiler);
        parts.extend(Self::of_requester(source.value));
        for (key, group) in [("all", Self::All as fn(Vec<Self>) -> Self), ("any", Self::Any)] {
            let mut children = Vec::new();
            for entry in source.field(key).items() {
                let child = Self::compile(&entry, compiler, entries);
                match &child {
                    Some(child) => entries.push((entry.path.clone(), Reach::of(child))),
                    None if compiler.has_error_in(&entry) => {}
                    None => compiler.warn(&entry, "this entry can never apply: it is empty"),
                }
                children.push(child.unwrap_or(Self::Any(Vec::new())));
            }
            parts.extend((!children.is_empty()).then(|| group(children)));
        }
        if parts.len() > 1 { Some(Self::All(parts)) } else { parts.pop() }
    }

    /// The tests of a `resources` map, cheapest first.
    pub(crate) fn of_resources(source: &Source<'_>, compiler: &mut Compiler) -> Vec<Self> {
        let resources = source.value;
        let mut kinds = Vec::new();
        for kind in source.field("kinds").items() {
            match KindSelector::parse(kind.value.text()) {
                Some(selector) => kinds.push(selector),
                None => {
                    compiler.error(&kind, format!("{} is not of the form group/version/Kind/subresource", kind.value))
                }
            }
        }
        let operations = resources.field("operations");
        let name = resources.get("name").filter(|name| !name.is_empty());
        let annotations = resources.get("annotations").filter(|pairs| !pairs.is_empty());
        let mut selector = |key: &str| source.given(key).map(|selector| Selector::compile(&selector, compiler));
        let parts = [
            (!kinds.is_empty()).then_some(Self::Kinds(kinds)),
            (!operations.is_empty())
                .then(|| Self::Operations(operations.texts().filter_map(Operation::parse).collect())),
            name.map(|name| Self::Names(vec![name.to_text()])),
            texts(resources.field("names")).map(Self::Names),
            texts(resources.field("namespaces")).map(Self::Namespaces),
            selector("selector").map(Self::Labels),
            selector("labelSelector").map(Self::Labels),
            annotations.map(|pairs| Self::Annotations(Selector::of_pairs(pairs))),
            selector("annotationSelector").map(Self::Annotations),
            selector("namespaceSelector").map(Self::NamespaceLabels),
        ];
        parts.into_iter().flatten().collect()
    }

    fn of_requester(entry: &Value) -> impl Iterator<Item = Self> {
        let subjects = entry.field("subjects").items();
        let subject = |subject: &Value| {
            let (name, namespace) = (subject.field("name").text(), subject.field("namespace").text());
            match subject.kind() {
                "Group" => Self::Groups(vec![name.into()]),
                "ServiceAccount" => Self::Users(vec![text!("system:serviceaccount:{namespace}:{name}")]),
                _ => Self::Users(vec![name.into()]),
            }
        };
        let roles = |key: &'static str| texts(entry.field(key)).map(|names| Self::Roles(key, names));
        let subjects = (!subjects.is_empty()).then(|| Self::Any(subjects.iter().map(subject).collect()));
        [texts(entry.field("users")).map(Self::Users), subjects, roles("roles"), roles("clusterRoles")]
            .into_iter()
            .flatten()
    }

    /// The operations for which this holds whatever else the request is.
    pub(crate) fn certain_operations(&self) -> Operations {
        match self {
            Self::Operations(operations) => *operations,
            Self::Any(parts) => {
                parts.iter().fold(Operations::default(), |all, part| all.union(part.certain_operations()))
            }
            _ => Operations::default(),
        }
    }

    pub(crate) fn tests_requester(&self) -> bool {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().any(Self::tests_requester),
            test => matches!(test, Self::Users(_) | Self::Groups(_) | Self::Roles(..)),
        }
    }

    pub(crate) fn holds(&self, run: &Run<'_>, side: Side) -> Result<bool, Undecided> {
        let request = run.request;
        let any_matches = |patterns: &[Text], text: &str| -> Result<bool, Undecided> {
            Ok(patterns
                .iter()
                .try_fold(false, |found, pattern| Ok::<bool, Error>(found || run.budget.matches(pattern, text)?))?)
        };
        match (self, request.user()) {
            (Self::All(parts), _) => decide(parts, false, run, side),
            (Self::Any(parts), _) => decide(parts, true, run, side),
            (Self::Kinds(kinds), _) => Ok(kinds.iter().any(|kind| kind.covers(&request.kind, &request.subresource))),
            (Self::Operations(operations), _) => Ok(operations.contains(request.operation)),
            (Self::Names(names), _) => any_matches(names, request.name()),
            (Self::Namespaces(names), _) => any_matches(names, request.home()),
            (Self::Labels(selector), _) => Ok(selector.selects(request.subject.meta("labels"), run.budget)?),
            (Self::Annotations(selector), _) => Ok(selector.selects(request.subject.meta("annotations"), run.budget)?),
            (Self::NamespaceLabels(_), _) if request.is_about_namespace() => Ok(false),
            (Self::NamespaceLabels(selector), _) => {
                let need = (!request.namespace.is_empty()).then(|| Need::NamespaceLabels(request.namespace.clone()));
                Ok(selector.selects(&look_up(need, run)?, run.budget)?)
            }
            (Self::Users(_) | Self::Groups(_) | Self::Roles(..), None) => Ok(side == Side::Match && !request.is_scan),
            (Self::Users(names), Some(user)) => any_matches(names, user.field("username").text()),
            (Self::Groups(names), Some(user)) => {
                user.field("groups").texts().try_fold(false, |found, group| Ok(found || any_matches(names, group)?))
            }
            (Self::Roles(key, names), Some(_)) => {
                let roles = look_up(request.requester().map(Need::Roles), run)?;
                Ok(roles.field(key).texts().any(|held| names.iter().any(|name| name == held)))
            }
        }
    }
}

/// One part that comes out as `decisive` settles a group, even if another could not be decided.
fn decide(parts: &[Filter], decisive: bool, run: &Run<'_>, side: Side) -> Result<bool, Undecided> {
    let mut undecided = None;
    for part in parts {
        match part.holds(run, side) {
            Ok(found) if found == decisive => return Ok(decisive),
            Ok(_) => {}
            Err(Undecided::Needs(need)) => undecided = Some(Undecided::Needs(need)),
            Err(failed) => undecided = undecided.or(Some(failed)),
        }
    }
    undecided.map_or(Ok(!decisive), Err)
}

pub(super) fn look_up(need: Option<Need>, run: &Run<'_>) -> Result<Value, Undecided> {
    let Some(need) = need else { return Ok(Value::Null) };
    match run.world.answer(&need) {
        Some(Answer::Found(value)) => Ok(value),
        Some(Answer::Unavailable) => Ok(Value::Null),
        Some(Answer::Failed(cause)) => Err(Undecided::Failed(cause)),
        None => Err(Undecided::Needs(need)),
    }
}

fn texts(list: &Value) -> Option<Vec<Text>> {
    (!list.items().is_empty()).then(|| list.texts().map(Text::from).collect())
}
