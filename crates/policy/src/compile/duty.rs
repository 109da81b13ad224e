//! What the background controller must know of a generate rule, or of a mutate rule with targets.

use fairway_manifest::{Text, Value};

use super::{Compiler, Source};
use crate::{KindSelector, Operation, RuleKind, Target};

const ABOUT_THE_REQUEST: [&str; 6] =
    ["request.operation", "oldObject", "userInfo", "serviceAccountName", "request.roles", "clusterRoles"];

#[derive(Debug, Default)]
pub struct Duty {
    /// Whether it also runs for the objects that exist, when its policy is stored and from time to time.
    pub covers_existing: bool,
    /// Whether what it made is kept as the rule says, and goes with its trigger.
    pub synchronizes: bool,
    /// Whether what it made goes with the rule.
    pub takes_its_objects: bool,
    /// Whether it makes a list of objects, so that one which is no longer in the list is to go.
    pub makes_many: bool,
    pub applies_server_side: bool,
    pub skips_own_requests: bool,
    /// Whether the stored trigger is not enough to work out what the rule does.
    pub needs_request: bool,
    pub reads_old_object: bool,
    pub permissions: Vec<Permission>,
}

/// What a controller must be allowed to do. A part that has variables or wildcards is empty.
#[derive(Clone, Debug)]
pub struct Permission {
    pub verbs: &'static [&'static str],
    pub kind: KindSelector,
    pub namespace: Text,
    pub name: Text,
    /// For the kind of a generated object, whether the rule gives it a namespace.
    pub generates_in_namespace: Option<bool>,
}

impl Duty {
    /// The kinds that it generates, as far as they are named without variables.
    pub fn made_kinds(&self) -> impl Iterator<Item = &KindSelector> {
        self.permissions
            .iter()
            .filter(|permission| permission.generates_in_namespace.is_some())
            .map(|permission| &permission.kind)
    }
}

impl Permission {
    pub fn new(verbs: &'static [&'static str], kind: KindSelector, namespace: &str) -> Self {
        Self { verbs, kind, namespace: namespace.into(), name: Text::default(), generates_in_namespace: None }
    }
}

pub(super) fn compile(
    source: &Source<'_>,
    spec: &Value,
    kind: RuleKind,
    targets: &[Target],
    compiler: &mut Compiler,
) -> Duty {
    let (generate, mutate) = (source.field("generate"), source.field("mutate"));
    let mentions = |word: &str| source.value.any_string(&|text| text.contains(word));
    let flag = |own: &Source<'_>, key: &str| own.value.given(key).unwrap_or(spec.field(key)).is_true();
    if kind == RuleKind::Mutate && flag(&mutate, "mutateExistingOnPolicyUpdate") {
        compiler.error(&mutate, "`mutateExistingOnPolicyUpdate` needs `targets`");
    }
    if !matches!(kind, RuleKind::Generate | RuleKind::MutateExisting) {
        return Duty::default();
    }
    // A deletion or a subresource leaves no trigger to follow.
    let is_lasting = targets.iter().all(|target| {
        target.kind.subresource.is_empty()
            && target.operations.iter().any(|one| matches!(one, Operation::Create | Operation::Update))
    }) && !source.value.field("match").any_string(&|text| text == "DELETE");
    let synchronizes = generate.value.field("synchronize").is_true() && is_lasting;
    let patterns: Vec<Source<'_>> = generate.field("foreach").items().chain([generate.clone()]).collect();
    let is_copy = |pattern: &Source<'_>| ["clone", "cloneList"].iter().any(|key| !pattern.value.field(key).is_empty());
    let mut permissions: Vec<Permission> =
        patterns.iter().flat_map(|pattern| of_pattern(pattern, synchronizes, compiler)).collect();
    let applies_server_side = spec.field("useServerSideApply").is_true();
    let made =
        permissions.iter().filter(|one| one.generates_in_namespace.is_some() && synchronizes && applies_server_side);
    permissions.extend(
        made.map(|one| Permission::new(&["patch"], one.kind.clone(), &one.namespace)).collect::<Vec<Permission>>(),
    );
    for target in mutate.field("targets").items() {
        let is_listed = ["name", "namespace"]
            .iter()
            .any(|key| target.value.field(key).is_empty() || target.value.field(key).text().contains('*'));
        permissions.extend(permission(
            &target,
            target.value,
            if is_listed { &["get", "list", "update"] } else { &["get", "update"] },
            compiler,
        ));
    }
    Duty {
        covers_existing: if kind == RuleKind::Generate {
            flag(&generate, "generateExisting") || spec.field("generateExistingOnPolicyUpdate").is_true()
        } else {
            flag(&mutate, "mutateExistingOnPolicyUpdate")
        },
        synchronizes,
        takes_its_objects: synchronizes
            && !generate.value.field("orphanDownstreamOnPolicyDelete").is_true()
            && !patterns.iter().any(is_copy),
        makes_many: ["foreach", "cloneList"].iter().any(|key| !generate.value.field(key).is_empty()),
        applies_server_side,
        skips_own_requests: source.value.field("skipBackgroundRequests").as_bool() != Some(false),
        needs_request: ABOUT_THE_REQUEST.into_iter().any(mentions),
        reads_old_object: mentions("oldObject"),
        permissions,
    }
}

fn of_pattern(source: &Source<'_>, synchronizes: bool, compiler: &mut Compiler) -> Vec<Permission> {
    let (clone, list) = (source.field("clone"), source.field("cloneList"));
    let listed = list.value.field("kinds").items().iter().map(|kind| Value::Null.with(&["kind"], kind.clone()));
    let kinds: Vec<Value> = if list.value.is_empty() { vec![source.value.clone()] } else { listed.collect() };
    let writes: &[&str] =
        if synchronizes { &["get", "list", "watch", "create", "update", "delete"] } else { &["get", "create"] };
    let mut all = Vec::new();
    for kind in &kinds {
        let made = permission(source, kind, writes, compiler);
        let generates_in_namespace = Some(!source.value.field("namespace").is_empty());
        all.extend(made.map(|made| Permission { name: Text::default(), generates_in_namespace, ..made }));
        for (from, verbs) in
            [(&clone, &["get"][..]), (&list, &["list"])].into_iter().filter(|(from, _)| !from.value.is_empty())
        {
            all.extend(permission(from, kind, if synchronizes { &["get", "list", "watch"] } else { verbs }, compiler));
        }
    }
    all
}

/// `place` has the namespace and the name, and `kind` the type.
fn permission(
    place: &Source<'_>,
    kind: &Value,
    verbs: &'static [&'static str],
    compiler: &mut Compiler,
) -> Option<Permission> {
    let fixed = |text: &Value| Some(text.text()).filter(|text| !text.contains(['{', '*', '?'])).map(Text::from);
    let namespace = fixed(place.value.field("namespace")).unwrap_or_default();
    if let Some(own) = compiler.namespace.clone().filter(|own| !namespace.is_empty() && *own != namespace) {
        compiler
            .error_in_cluster(&place.field("namespace"), format!("a Policy may only act in its own namespace `{own}`"));
    }
    let kind = KindSelector::of(&fixed(kind.field("apiVersion"))?, &fixed(kind.field("kind"))?)?;
    let name = fixed(place.value.field("name")).unwrap_or_default();
    Some(Permission { name, ..Permission::new(verbs, kind, compiler.namespace.as_ref().unwrap_or(&namespace)) })
}
