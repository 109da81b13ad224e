//! The entries of `context`: variables, ConfigMaps and calls.

use fairway_jmespath::Error;
use fairway_manifest::{Text, Value, object};

use super::{BUILT_IN_VARIABLES, Scope, Template, query::Query, tree::Tree};
use crate::{
    ApiPath, Method, Need, ServiceCall,
    compile::{Compiler, Source},
    world::key_values,
};

const SOURCES: [&str; 5] = ["variable", "configMap", "apiCall", "imageRegistry", "globalReference"];

#[derive(Debug)]
pub(super) struct Entry {
    /// A name with dots defines a field inside another variable.
    name: Text,
    origin: Origin,
    /// Applied to what the origin gives.
    query: Option<Query>,
    default: Option<Tree>,
}

#[derive(Debug)]
enum Origin {
    /// A given value. Without one, the query reads the rule's variables.
    Variable(Option<Tree>),
    ConfigMap {
        namespace: Option<Template>,
        name: Template,
    },
    Api {
        method: Method,
        path: Template,
        body: Tree,
        is_counted: bool,
    },
    Service {
        method: Method,
        service: Tree,
        body: Tree,
    },
    Image(Template),
    Global(Template),
}

impl Entry {
    /// Compiles an entry, and declares its name for what follows.
    pub(super) fn compile(source: &Source<'_>, compiler: &mut Compiler) -> Option<Self> {
        let name = source.value.field("name").text();
        if BUILT_IN_VARIABLES.contains(&name) || matches!(name, "element" | "elementIndex") {
            compiler.error(&source.field("name"), format!("`{name}` is the name of a built-in variable"));
        }
        let entry = compiler.one_of(source, &SOURCES).and_then(|(kind, source)| {
            let origin = Origin::compile(kind, &source, compiler)?;
            let query = match origin {
                Origin::Variable(None) => Query::over_variables(&source.field("jmesPath"), compiler),
                _ => Query::over_document(&source.field("jmesPath"), compiler),
            };
            let default = source.given("default").map(|default| Tree::compile(&default, compiler));
            Some(Self { name: name.into(), origin, query, default })
        });
        compiler.variables.push(name.split('.').next().unwrap_or(name).into());
        entry
    }

    /// The top-level variable that this entry defines or adds to.
    pub(super) fn root(&self) -> &str {
        self.name.split_once('.').map_or(&self.name, |(root, _)| root)
    }

    /// The value of [`Self::root`] after this entry. `scope` holds what came before it.
    pub(super) fn load(&self, scope: &Scope<'_>) -> Result<Option<Value>, Error> {
        let value = self.value(scope).map_err(|error| Error::Variable(self.name.clone(), Box::new(error)))?;
        match (value, self.name.split_once('.')) {
            (Some(value), None) => Ok(Some(value)),
            (Some(value), Some((root, inner))) => {
                let value = scope
                    .variable(root)?
                    .unwrap_or_default()
                    .with(&inner.split('.').take(16).collect::<Vec<&str>>(), value);
                scope.run.budget.weigh(&value).map(|()| Some(value))
            }
            (None, _) => {
                scope.run.unavailable.set(Some(self.root().into()));
                scope.variable(self.root())
            }
        }
    }

    fn value(&self, scope: &Scope<'_>) -> Result<Option<Value>, Error> {
        let or_default = |result: Result<Value, Error>| match (result, &self.default) {
            (Ok(Value::Null), Some(default)) => default.evaluate(scope),
            (Err(error), Some(default)) if !error.is_interruption() => default.evaluate(scope),
            (result, _) => result,
        };
        let narrow = |document: Value| {
            self.query.as_ref().map_or_else(|| Ok(document.clone()), |query| query.search(&document, scope))
        };
        let value = match &self.origin {
            Origin::Variable(Some(given)) => or_default(narrow(given.evaluate(scope)?))?,
            Origin::Variable(None) => {
                or_default(self.query.as_ref().map_or(Ok(Value::Null), |query| query.evaluate(scope)))?
            }
            fetched => {
                return match fetched.fetch(scope).transpose() {
                    Some(Ok(document)) => narrow(document).map(Some),
                    // The default of a call stands in for the result of its query, as in Kyverno.
                    Some(failed) => or_default(failed).map(Some),
                    None => Ok(None),
                };
            }
        };
        if value.is_null() { Err(Error::Failed("it is null, and has no default".to_owned())) } else { Ok(Some(value)) }
    }
}

impl Origin {
    fn compile(kind: &str, source: &Source<'_>, compiler: &mut Compiler) -> Option<Self> {
        let method = if source.value.field("method").text() == "POST" { Method::Post } else { Method::Get };
        let template =
            |source: Source<'_>, compiler: &mut Compiler| Template::compile(source.value.text(), &source, compiler);
        let origin = match kind {
            "variable"
                if source.given("value").is_none()
                    && source.value.field("jmesPath").is_empty()
                    && source.given("default").is_none() =>
            {
                compiler.error(source, "a variable needs a `value` or a `jmesPath`");
                return None;
            }
            "variable" => Self::Variable(source.given("value").map(|value| Tree::compile(&value, compiler))),
            "configMap" => Self::ConfigMap {
                namespace: Template::of_field(&source.field("namespace"), compiler),
                name: template(source.field("name"), compiler),
            },
            "apiCall" => {
                let body = Tree::compile(&source.field("data"), compiler);
                match compiler.one_of(source, &["urlPath", "service"])? {
                    ("service", service) => Self::Service { method, service: Tree::compile(&service, compiler), body },
                    (_, path) => {
                        let query = source.value.field("jmesPath").text().replace("[]", "").replace("[*]", "");
                        let is_counted =
                            matches!(&*query.replace(char::is_whitespace, ""), "items|length(@)" | "length(items)");
                        Self::Api { method, path: template(path, compiler), body, is_counted }
                    }
                }
            }
            "imageRegistry" => Self::Image(template(source.field("reference"), compiler)),
            _ => Self::Global(template(source.field("name"), compiler)),
        };
        if let Err(message) = origin.check_early(compiler.namespace.as_deref()) {
            compiler.error_in_cluster(source, message);
        }
        Some(origin)
    }

    /// Refuses at submission what would be refused at every use.
    fn check_early(&self, own_namespace: Option<&str>) -> Result<(), String> {
        let (method, path) = match self {
            Self::Api { method, path, .. } => (*method, path.fixed().map(|path| ApiPath::parse(&path))),
            Self::ConfigMap { namespace: Some(namespace), .. } => {
                (Method::Get, namespace.fixed().map(|namespace| config_map(&namespace, "name")))
            }
            Self::Global(_) if own_namespace.is_some() => {
                return Err("a Policy may not read the global context".to_owned());
            }
            _ => return Ok(()),
        };
        path.transpose()?.zip(own_namespace).map_or(Ok(()), |(path, namespace)| path.confine(method, namespace))
    }

    fn fetch(&self, scope: &Scope<'_>) -> Result<Option<Value>, Error> {
        let run = scope.run;
        match self {
            Self::Variable(_) => Ok(None),
            Self::ConfigMap { namespace, name } => {
                let namespace = namespace
                    .as_ref()
                    .map(|namespace| namespace.text(scope))
                    .transpose()?
                    .filter(|text| !text.is_empty());
                let namespace = namespace.as_deref().or(run.policy.namespace.as_deref()).unwrap_or("default");
                let path = config_map(namespace, &name.text(scope)?).map_err(Error::Host)?;
                let found =
                    run.look_up(Need::Api { method: Method::Get, path, body: Text::default(), is_counted: false })?;
                Ok(found.map(|found| object! { "data": found.field("data"), "metadata": found.field("metadata") }))
            }
            Self::Api { method, path, body, is_counted } => {
                let path = ApiPath::parse(&path.text(scope)?).map_err(Error::Host)?;
                run.look_up(Need::Api {
                    method: *method,
                    path,
                    body: body_text(*method, body, scope)?,
                    is_counted: *is_counted,
                })
            }
            Self::Service { method, service, body } => {
                let (body, is_confined) = (body_text(*method, body, scope)?, run.policy.namespace.is_some());
                run.look_up(Need::Service(ServiceCall::new(&service.evaluate(scope)?, *method, body, is_confined)))
            }
            Self::Image(reference) => run.look_up(Need::Image(reference.text(scope)?.into())),
            Self::Global(name) => run.look_up(Need::Global(name.text(scope)?.into())),
        }
    }
}

fn body_text(method: Method, pairs: &Tree, scope: &Scope<'_>) -> Result<Text, Error> {
    Ok(if method == Method::Post { key_values(&pairs.evaluate(scope)?).to_text() } else { Text::default() })
}

fn config_map(namespace: &str, name: &str) -> Result<ApiPath, String> {
    ApiPath::from_segments(["api", "v1", "namespaces", namespace, "configmaps", name].map(Text::from).into())
}
