//! Requests, with JSON in and out.

use std::{path::Path, time::Duration};

use bytes::Bytes;
use fairway_manifest::{Text, Value, json, object};
use futures::{Stream, TryStreamExt};
pub use http::Method;
use http::header::{ACCEPT, CONTENT_TYPE, USER_AGENT};
use http_body_util::{BodyExt, Limited};
use kube::{
    client::Body,
    config::{KubeConfigOptions, Kubeconfig},
};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

pub(crate) const MAX_RESPONSE_BYTES: usize = 128 << 20;
const TIMEOUT: Duration = Duration::from_secs(60);
const PAGE_SIZE: usize = 250;
const FORCED_APPLY: &str = "&force=true";

#[derive(Clone)]
pub struct Cluster {
    client: kube::Client,
    /// The `userInfo` that requests are made as, or null for our own.
    acting_as: Value,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot load the kubeconfig: {0}")]
    Config(String),
    #[error("cannot reach the API server: {0}")]
    Transport(String),
    #[error("its watch has not listed it yet")]
    NotListed,
    #[error("{message}")]
    Refused { code: u16, message: String },
    #[error("cannot read the API server's answer: {0}")]
    Answer(String),
}

/// The form that an answer is asked for in.
#[derive(Clone, Copy, Debug)]
pub enum Form {
    Whole,
    /// An object's `metadata` alone.
    Metadata,
    MetadataList,
    Discovery,
}

impl Cluster {
    /// With no options, uses `KUBECONFIG`, then `~/.kube/config`, then the cluster that this runs in.
    pub async fn connect(kubeconfig: Option<&Path>, context: Option<&str>) -> Result<Self, Error> {
        let options = KubeConfigOptions { context: context.map(str::to_owned), ..KubeConfigOptions::default() };
        let config = match (kubeconfig.map(Kubeconfig::read_from), context) {
            (Some(file), _) => {
                kube::Config::from_custom_kubeconfig(file.map_err(config_error)?, &options).await.map_err(config_error)
            }
            (None, Some(_)) => kube::Config::from_kubeconfig(&options).await.map_err(config_error),
            (None, None) => kube::Config::infer().await.map_err(config_error),
        }?;
        kube::Client::try_from(config).map(Self::new).map_err(config_error)
    }

    /// Connects by a kubeconfig that is given as a value.
    pub async fn with_kubeconfig(kubeconfig: &Value) -> Result<Self, Error> {
        // The parser's message would quote the credentials.
        let kubeconfig = Kubeconfig::from_yaml(&kubeconfig.to_string())
            .map_err(|_| Error::Config("a setting has the wrong form".to_owned()))?;
        let config = kube::Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default())
            .await
            .map_err(config_error)?;
        // Making the client may run a credential program.
        tokio::task::spawn_blocking(|| kube::Client::try_from(config).map(Self::new).map_err(config_error))
            .await
            .map_err(config_error)?
    }

    fn new(client: kube::Client) -> Self {
        Self { client, acting_as: Value::Null }
    }

    /// The same cluster, with the permissions of another user.
    pub fn impersonating(&self, user: &Value) -> Self {
        Self { client: self.client.clone(), acting_as: user.clone() }
    }

    /// Such as `1.34.3`, without what a provider adds.
    pub async fn version(&self) -> Result<Text, Error> {
        let version = self.get("/version").await?;
        Ok(version
            .field("gitVersion")
            .text()
            .trim_start_matches('v')
            .split(['-', '+'])
            .next()
            .unwrap_or_default()
            .into())
    }

    /// Our own `username` and `groups`. It is null before Kubernetes 1.28, which does not tell.
    pub async fn identity(&self) -> Result<Value, Error> {
        let path = "/apis/authentication.k8s.io/v1/selfsubjectreviews";
        match self.write(Method::POST, path, &object! { "metadata": Value::Null }).await {
            Err(error) if error.has_code(404) || error.has_code(403) => Ok(Value::Null),
            answer => Ok(answer?.at(&["status", "userInfo"]).without(&["extra"]).without(&["uid"])),
        }
    }

    pub async fn get(&self, path: &str) -> Result<Value, Error> {
        self.get_as(path, Form::Whole).await
    }

    /// The object, or `None` if there is none.
    pub async fn find(&self, path: &str) -> Result<Option<Value>, Error> {
        match self.get(path).await {
            Err(error) if error.has_code(404) => Ok(None),
            other => other.map(Some),
        }
    }

    /// POST creates, PUT replaces, and PATCH is a JSON merge patch.
    pub async fn write(&self, method: Method, path: &str, object: &Value) -> Result<Value, Error> {
        parse(&self.send(method, path, object.to_string().into_bytes(), Form::Whole).await?)
    }

    /// A server-side apply that takes its fields from whoever has them.
    pub async fn apply(&self, path: &str, manager: &str, object: &Value) -> Result<Value, Error> {
        self.write(Method::PATCH, &format!("{path}?fieldManager={manager}{FORCED_APPLY}"), object).await
    }

    /// Deletes the very object that has these `preconditions`, such as a `uid`. It is no error if it is gone already.
    pub async fn delete(&self, path: &str, preconditions: Value, propagation: Option<&str>) -> Result<(), Error> {
        self.delete_with(path, &object! { "preconditions": preconditions, "propagationPolicy": propagation }.compact())
            .await
    }

    /// The same, with any DeleteOptions.
    pub async fn delete_with(&self, path: &str, options: &Value) -> Result<(), Error> {
        match self.write(Method::DELETE, path, options).await {
            Err(error) if !error.has_code(404) => Err(error),
            _ => Ok(()),
        }
    }

    /// Creates `object` in `collection`, or replaces `current` if that is still what is stored.
    pub async fn save(&self, collection: &str, current: Option<&Value>, object: &Value) -> Result<Value, Error> {
        let Some(current) = current else { return self.write(Method::POST, collection, object).await };
        let object = object.with(&["metadata"], current.field("metadata").merged(object.field("metadata")));
        self.write(Method::PUT, &format!("{collection}/{}", current.name()), &object).await
    }

    /// Whether `user`, or else we, may do what `attributes` say. A question that cannot be asked refuses nothing.
    pub async fn may(&self, attributes: Value, user: Option<&Value>) -> bool {
        let spec = user.unwrap_or(&Value::Null).with(&["resourceAttributes"], attributes);
        let path =
            format!("/apis/authorization.k8s.io/v1/{}subjectaccessreviews", if user.is_some() { "" } else { "self" });
        let answer = self.write(Method::POST, &path, &object! { "spec": spec }).await;
        answer.map_or(true, |answer| answer.at(&["status", "allowed"]).is_true())
    }

    /// Hands over a collection page by page, and returns the version that it was read at.
    pub async fn list(&self, path: &str, form: Form, mut take: impl FnMut(&[Value])) -> Result<Text, Error> {
        let (mut pages, mut version) = (std::pin::pin!(self.pages(path, form)), Text::default());
        while let Some(page) = pages.try_next().await? {
            take(page.field("items").items());
            version = page.meta("resourceVersion").text().into();
        }
        Ok(version)
    }

    /// The lists that a collection comes in. Each is asked for when the one before has been taken.
    pub fn pages(&self, path: &str, form: Form) -> impl Stream<Item = Result<Value, Error>> + Send {
        futures::stream::try_unfold(Some(String::new()), move |next| async move {
            let Some(next) = next else { return Ok(None) };
            let page = self.get_as(&with_query(path, &format!("limit={PAGE_SIZE}&continue={next}")), form).await?;
            let token = page.meta("continue").text();
            let next = (!token.is_empty()).then(|| utf8_percent_encode(token, NON_ALPHANUMERIC).to_string());
            Ok(Some((page, next)))
        })
    }

    /// The bytes of a successful answer.
    pub async fn send(&self, method: Method, path: &str, body: Vec<u8>, form: Form) -> Result<Bytes, Error> {
        let exchange = async { collect(self.open(method, path, body, form).await?).await };
        tokio::time::timeout(TIMEOUT, exchange)
            .await
            .map_err(|_| Error::Transport("it did not answer in time".to_owned()))?
    }

    pub(crate) async fn get_as(&self, path: &str, form: Form) -> Result<Value, Error> {
        parse(&self.send(Method::GET, path, Vec::new(), form).await?)
    }

    pub(crate) async fn open(&self, method: Method, path: &str, body: Vec<u8>, form: Form) -> Result<Body, Error> {
        let accept = match form {
            Form::Whole => "application/json",
            Form::Metadata => "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1",
            Form::MetadataList => "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1",
            Form::Discovery => "application/json;as=APIGroupDiscoveryList;g=apidiscovery.k8s.io;v=v2,application/json",
        };
        let content_type = match method {
            Method::PATCH if path.ends_with(FORCED_APPLY) => "application/apply-patch+yaml",
            Method::PATCH => "application/merge-patch+json",
            _ => "application/json",
        };
        let names = self.acting_as.field("username").as_str().map(|name| ("impersonate-user", name)).into_iter();
        let names = names.chain(self.acting_as.field("groups").texts().map(|group| ("impersonate-group", group)));
        let request =
            names.fold(http::Request::builder().method(method).uri(path), |all, (key, name)| all.header(key, name));
        let request = request.header(ACCEPT, accept).header(CONTENT_TYPE, content_type).header(USER_AGENT, "fairway");
        let response = self
            .client
            .send(request.body(Body::from(body)).map_err(transport_error)?)
            .await
            .map_err(transport_error)?;
        let status = response.status();
        if status.is_success() {
            return Ok(response.into_body());
        }
        let answer = parse(&collect(response.into_body()).await?).unwrap_or_default();
        let message =
            answer.field("message").as_str().map_or_else(|| format!("the API server answered {status}"), str::to_owned);
        Err(Error::Refused { code: status.as_u16(), message })
    }
}

impl Error {
    pub fn has_code(&self, wanted: u16) -> bool {
        matches!(self, Self::Refused { code, .. } if *code == wanted)
    }

    /// Whether a webhook, an admission policy or Pod Security has denied the request.
    pub fn is_denial(&self) -> bool {
        matches!(self, Self::Refused { message, .. } if ["denied the request", "denied request", "violates PodSecurity"].iter().any(|words| message.contains(words)))
    }

    pub fn is_starting(&self) -> bool {
        matches!(self, Self::NotListed)
    }

    /// Whether something could not be created because its namespace is gone, or is going.
    pub fn is_namespace_gone(&self) -> bool {
        let message = self.to_string();
        (self.has_code(404) && message.starts_with("namespaces "))
            || (self.has_code(403) && message.ends_with("being terminated"))
    }
}

pub(crate) fn with_query(path: &str, query: &str) -> String {
    format!("{path}{}{query}", if path.contains('?') { '&' } else { '?' })
}

pub(crate) fn parse(bytes: &[u8]) -> Result<Value, Error> {
    json::parse(bytes).map_err(|error| Error::Answer(error.to_string()))
}

async fn collect(body: Body) -> Result<Bytes, Error> {
    let collected = Limited::new(body, MAX_RESPONSE_BYTES).collect().await;
    Ok(collected.map_err(|error| Error::Answer(root_cause(&*error)))?.to_bytes())
}

fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

fn config_error(error: impl std::error::Error) -> Error {
    Error::Config(error.to_string())
}

pub(crate) fn transport_error(error: impl std::error::Error) -> Error {
    Error::Transport(root_cause(&error))
}
