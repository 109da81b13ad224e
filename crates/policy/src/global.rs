//! `GlobalContextEntry`: data that is fetched once for all policies.

use std::{net::IpAddr, time::Duration};

use fairway_jmespath::{Budget, Error, Expression, Host};
use fairway_manifest::{Text, Value, duration};

use crate::{
    ApiPath, FULL_STEPS, Method, Need, Problem, ServiceCall, Setting,
    compile::{Compiler, Source, check_global},
    world::key_values,
};

const DEFAULT_INTERVAL: &str = "10m";
const DEFAULT_ATTEMPTS: i64 = 3;

pub struct Global {
    pub origin: GlobalOrigin,
    projections: Vec<(Text, Expression)>,
}

pub enum GlobalOrigin {
    /// A collection to watch.
    Watch(ApiPath),
    Poll {
        need: Need,
        interval: Duration,
        attempts: i64,
    },
}

impl Global {
    pub fn compile(object: &Value) -> Result<Self, Vec<Problem>> {
        let (root, mut compiler) = (Source::root(object), Compiler::new(Setting::Cluster, None, false));
        check_global(&root, &mut compiler);
        let spec = root.field("spec");
        let origin = compiler.one_of(&spec, &["kubernetesResource", "apiCall"]).and_then(|(kind, source)| {
            let origin = if kind == "apiCall" { poll(&source, &mut compiler)? } else { watch(source.value) };
            origin.map_err(|message| compiler.error(&source, message)).ok()
        });
        let mut projections = Vec::new();
        for projection in spec.field("projections").items() {
            match Expression::parse(projection.value.field("jmesPath").text()) {
                Ok(expression) => projections.push((projection.value.field("name").to_text(), expression)),
                Err(error) => compiler.error(&projection.field("jmesPath"), format!("invalid expression: {error}")),
            }
        }
        let problems = compiler.into_problems();
        origin.filter(|_| problems.is_empty()).map(|origin| Self { origin, projections }).ok_or(problems)
    }

    /// What a projection makes of the entry's data.
    pub fn project(&self, name: &str, data: &Value, now: jiff::Timestamp) -> Result<Value, String> {
        let (_, expression) = self
            .projections
            .iter()
            .find(|(own, _)| own == name)
            .ok_or_else(|| format!("it has no projection `{name}`"))?;
        expression.search(data, &Alone(Budget::new(FULL_STEPS), now)).map_err(|error| error.to_string())
    }
}

fn watch(resource: &Value) -> Result<GlobalOrigin, String> {
    let [group, version, plural, namespace] =
        ["group", "version", "resource", "namespace"].map(|key| resource.field(key).text());
    let root = if group.is_empty() { vec!["api", version] } else { vec!["apis", group, version] };
    let scope = if namespace.is_empty() { vec![plural] } else { vec!["namespaces", namespace, plural] };
    ApiPath::from_segments(root.into_iter().chain(scope).map(Text::from).collect()).map(GlobalOrigin::Watch)
}

fn poll(source: &Source<'_>, compiler: &mut Compiler) -> Option<Result<GlobalOrigin, String>> {
    let (call, (kind, target)) = (source.value, compiler.one_of(source, &["urlPath", "service"])?);
    let method = if call.field("method").text() == "POST" { Method::Post } else { Method::Get };
    if method == Method::Get && !call.field("data").is_empty() {
        return Some(Err("An External API call with data should have method as POST".to_owned()));
    }
    let body = if method == Method::Post { key_values(call.field("data")).to_text() } else { Text::default() };
    let need = match kind {
        "service" => Ok(Need::Service(ServiceCall::new(target.value, method, body, false))),
        _ => ApiPath::parse(target.value.text()).map(|path| Need::Api { method, path, body, is_counted: false }),
    };
    let interval =
        duration::parse(call.given("refreshInterval").map_or(DEFAULT_INTERVAL, Value::text)).filter(|span| *span > 0);
    let interval = interval.map(|span| Duration::from_nanos(span.max(duration::SECOND).unsigned_abs()));
    let attempts = call.field("retryLimit").as_i64().unwrap_or(DEFAULT_ATTEMPTS).clamp(1, 100);
    Some(need.and_then(|need| {
        Ok(GlobalOrigin::Poll {
            need,
            interval: interval.ok_or("`refreshInterval` must be a duration above zero")?,
            attempts,
        })
    }))
}

struct Alone(Budget, jiff::Timestamp);

impl Host for Alone {
    fn budget(&self) -> &Budget {
        &self.0
    }

    fn now(&self) -> jiff::Timestamp {
        self.1
    }

    fn resolve(&self, _: &str) -> Result<Vec<IpAddr>, Error> {
        Err(Error::Host("a projection resolves no host names".to_owned()))
    }
}
