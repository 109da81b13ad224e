//! Accepts connections, and speaks HTTP on them.

use std::{convert::Infallible, future::ready, net::SocketAddr, pin::pin, sync::Arc, time::Duration};

use anyhow::Context;

use bytes::Bytes;
use http::{
    HeaderValue, StatusCode, Version,
    header::{CONNECTION, CONTENT_TYPE, HOST, LOCATION},
    uri::{Authority, PathAndQuery},
};
use http_body_util::{BodyExt, Full, LengthLimitError, Limited, combinators::UnsyncBoxBody};
use hyper::{body::Incoming, service::service_fn};
use hyper_util::{
    rt::{TokioExecutor, TokioIo, TokioTimer},
    server::{conn::auto::Builder, graceful::GracefulShutdown},
};
use tokio::{
    net::{TcpListener, TcpStream},
    time::timeout,
};
use tokio_rustls::TlsAcceptor;

use crate::Shutdown;

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// Longer than the API server keeps an idle connection, so that it is never we who close one under a request.
const IDLE_TIMEOUT: Duration = Duration::from_secs(300);
const BODY_TIMEOUT: Duration = Duration::from_secs(30);
const DRAIN_TIMEOUT: Duration = Duration::from_secs(10);

pub type Request = http::Request<Incoming>;
pub type Response = http::Response<UnsyncBoxBody<Bytes, Infallible>>;

pub async fn bind(address: SocketAddr) -> anyhow::Result<TcpListener> {
    TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))
}

pub fn acceptor(certificates: Arc<dyn rustls::server::ResolvesServerCert>) -> anyhow::Result<TlsAcceptor> {
    let builder = rustls::ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into());
    let mut config =
        builder.with_safe_default_protocol_versions()?.with_no_client_auth().with_cert_resolver(certificates);
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    Ok(Arc::new(config).into())
}

/// The whole body, if it is within `limit` and arrives in time.
pub async fn read_body(body: Incoming, limit: usize) -> Result<Bytes, (StatusCode, String)> {
    match timeout(BODY_TIMEOUT, Limited::new(body, limit).collect()).await {
        Ok(Ok(collected)) => Ok(collected.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => {
            Err((StatusCode::PAYLOAD_TOO_LARGE, format!("the body is larger than {} KiB", limit >> 10)))
        }
        Ok(Err(error)) => Err((StatusCode::BAD_REQUEST, error.to_string())),
        Err(_) => Err((StatusCode::REQUEST_TIMEOUT, "the body did not arrive in time".to_owned())),
    }
}

pub fn response(status: StatusCode, content_type: &'static str, body: String) -> Response {
    let mut response = Response::new(Full::from(body).boxed_unsync());
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

pub fn text(status: StatusCode, body: &str) -> Response {
    response(status, "text/plain; charset=utf-8", format!("{body}\n"))
}

/// A TLS handshake starts with a control character, and an HTTP request with its method.
async fn is_plain_http(stream: &TcpStream) -> bool {
    let mut first = [0];
    timeout(HANDSHAKE_TIMEOUT, stream.peek(&mut first)).await.is_ok() && first.iter().all(u8::is_ascii_uppercase)
}

fn to_https(request: &Request) -> Response {
    let host = request.headers().get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let path = request.uri().path_and_query().map_or("/", PathAndQuery::as_str);
    let mut answer = text(StatusCode::BAD_REQUEST, "this port takes only HTTPS");
    if let Some(location) = host.and_then(|host| format!("https://{host}{path}").parse().ok()) {
        *answer.status_mut() = StatusCode::TEMPORARY_REDIRECT;
        answer.headers_mut().insert(LOCATION, location);
    }
    answer
}

pub async fn serve<Handler, Answer>(socket: TcpListener, tls: Option<TlsAcceptor>, shutdown: Shutdown, handler: Handler)
where
    Handler: Fn(Request) -> Answer + Clone + Send + 'static,
    Answer: Future<Output = Response> + Send + 'static,
{
    let (open, mut stop) = (GracefulShutdown::new(), pin!(shutdown.due()));
    loop {
        let accepted = tokio::select! {
            accepted = socket.accept() => accepted.and_then(|(stream, _)| stream.set_nodelay(true).map(|()| stream)),
            () = &mut stop => break,
        };
        let Ok(stream) = accepted.inspect_err(|error| tracing::warn!("cannot accept a connection: {error}")) else {
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        let (handler, tls, watcher, shutdown) = (handler.clone(), tls.clone(), open.watcher(), shutdown.clone());
        tokio::spawn(async move {
            let service = service_fn(move |request: Request| {
                // A client that is told to close moves to another replica. One that is cut off may lose a request.
                let is_last = shutdown.has_begun() && request.version() < Version::HTTP_2;
                futures::FutureExt::map(handler(request), move |mut response| {
                    response.headers_mut().extend(is_last.then_some((CONNECTION, HeaderValue::from_static("close"))));
                    Ok::<Response, Infallible>(response)
                })
            });
            let mut builder = Builder::new(TokioExecutor::new());
            builder.http1().timer(TokioTimer::new()).header_read_timeout(IDLE_TIMEOUT);
            let served = match tls {
                None => watcher.watch(builder.serve_connection(TokioIo::new(stream), service)).await,
                Some(_) if is_plain_http(&stream).await => {
                    let redirect = service_fn(|request| ready(Ok::<Response, Infallible>(to_https(&request))));
                    watcher.watch(builder.serve_connection(TokioIo::new(stream), redirect)).await
                }
                Some(tls) => match timeout(HANDSHAKE_TIMEOUT, tls.accept(stream)).await {
                    Ok(Ok(stream)) => watcher.watch(builder.serve_connection(TokioIo::new(stream), service)).await,
                    Ok(Err(error)) => Err(error.into()),
                    Err(elapsed) => Err(elapsed.into()),
                },
            };
            if let Err(error) = served {
                tracing::debug!("a connection ended badly: {error}");
            }
        });
    }
    drop(socket);
    if timeout(DRAIN_TIMEOUT, open.shutdown()).await.is_err() {
        tracing::warn!("stopping with requests still open");
    }
}
