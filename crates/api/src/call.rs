//! One call: who makes it, and what they may do.

use std::sync::{Arc, PoisonError};

use fairway_delivery::Workspace;
use fairway_gitops::{Setup, project_name};
use fairway_manifest::Value;
use fairway_rbac::{Permission, Rules};

use crate::{
    Api,
    error::{Code, Result, denied},
    sessions::{self, Session},
};

pub(crate) struct Call {
    pub(crate) api: Arc<Api>,
    pub(crate) request: Value,
    /// `None` only for the few methods that are open to all.
    pub(crate) session: Option<Session>,
    token: String,
    rules: Arc<Rules>,
}

/// The rules, and what they were made from.
#[derive(Default)]
pub(crate) struct KnownRules {
    /// The last `argocd-rbac-cm` that could be read.
    sound: Value,
    made: Option<(Value, Vec<Value>, Arc<Rules>)>,
}

impl Api {
    fn rules(&self) -> Result<Arc<Rules>> {
        let (data, projects) = (
            self.workspace.config("argocd-rbac-cm")?,
            self.workspace.projects.read(|all| all.values().cloned().collect::<Vec<Value>>())?,
        );
        let mut known = self.rules.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, _, rules)) = known.made.as_ref().filter(|made| made.0 == data && made.1 == projects) {
            return Ok(rules.clone());
        }
        match Rules::read(&data) {
            Ok(_) => known.sound = data.clone(),
            Err(cause) => tracing::error!("argocd-rbac-cm is not used, and the earlier rules stay: {cause}"),
        }
        let mut rules = Rules::read(&known.sound).unwrap_or_default();
        for project in &projects {
            if let Err(cause) = rules.add_project(project) {
                tracing::error!("the roles of the project {} are not used: {cause}", project.name());
            }
        }
        Ok(known.made.insert((data, projects, rules.into())).2.clone())
    }
}

impl Call {
    /// Every call starts here.
    pub(crate) fn begin(api: Arc<Api>, token: String, is_open: bool) -> Result<Self> {
        let session = match sessions::authenticate(&api.workspace, &token) {
            Err(_) if is_open => None,
            session => Some(session?),
        };
        Ok(Self { rules: api.rules()?, api, request: Value::Null, session, token })
    }

    /// The same call under the sessions and rules of now.
    pub(crate) fn renewed(&self) -> Result<Self> {
        Ok(Self { request: self.request.clone(), ..Self::begin(self.api.clone(), self.token.clone(), false)? })
    }

    pub(crate) fn workspace(&self) -> &Workspace {
        &self.api.workspace
    }

    pub(crate) fn text(&self, key: &str) -> &str {
        self.request.field(key).text()
    }

    pub(crate) fn user(&self) -> &str {
        self.session.as_ref().map_or("", |session| &session.subject)
    }

    pub(crate) fn may(&self, permission: Permission<'_>) -> bool {
        self.session.is_some() && self.rules.allows(self.user(), permission)
    }

    pub(crate) fn require(&self, permission: Permission<'_>) -> Result<()> {
        if self.may(permission) { Ok(()) } else { Err(denied()) }
    }

    /// An empty namespace is our own.
    pub(crate) fn namespace_or_home<'a>(&'a self, namespace: &'a str) -> &'a str {
        if namespace.is_empty() { &self.workspace().options.namespace } else { namespace }
    }

    fn may_by_name(&self, action: &str, project: &str, namespace: &str, name: &str) -> bool {
        let is_home = namespace == self.workspace().options.namespace;
        let object = if is_home { format!("{project}/{name}") } else { format!("{project}/{namespace}/{name}") };
        self.workspace().is_enabled(namespace) && self.may(["applications", action, &object])
    }

    pub(crate) fn may_on(&self, action: &str, application: &Value) -> bool {
        self.may_by_name(action, project_name(application), application.namespace(), application.name())
    }

    /// The Application that the request names, if the caller may do this to it and its project admits it.
    pub(crate) fn application(&self, action: &str) -> Result<Value> {
        let name = self.request.given("applicationName").unwrap_or(self.request.field("name")).text();
        self.named_application(action, self.text("appNamespace"), name)
    }

    pub(crate) fn named_application(&self, action: &str, namespace: &str, name: &str) -> Result<Value> {
        let (namespace, name) = name.split_once('/').unwrap_or((self.namespace_or_home(namespace), name));
        let project = [self.request.field("project"), self.request.field("projects")]
            .into_iter()
            .find_map(|given| given.as_str().or(given.texts().next()));
        let found = self.workspace().application(&(namespace.into(), name.into()))?;
        let Some(application) = found.filter(|found| project.is_none_or(|project| project == project_name(found)))
        else {
            // Only one who could have seen it there is told that it is not there.
            let may_know = project.is_some_and(|project| self.may_by_name(action, project, namespace, name));
            return Err(if may_know {
                Code::NotFound.says(format!("applications.argoproj.io \"{name}\" not found"))
            } else {
                denied()
            });
        };
        if !self.may_on(action, &application) {
            return Err(denied());
        }
        self.admit(&application).map(|()| application)
    }

    pub(crate) fn admit(&self, application: &Value) -> Result<()> {
        let refuse = |_| {
            Code::InvalidArgument.says(format!(
                "app is not allowed in project \"{}\", or the project does not exist",
                project_name(application)
            ))
        };
        self.workspace().admit(application).map(drop).map_err(refuse)
    }
}
