//! The webhook's certificates, kept in a Secret.
//!
//! They are self-signed, and the API server is told to trust three: the previous, the current and the next. The next
//! has been trusted for months when it takes over, so a rotation fails no request, whichever side learns of it first.

use std::sync::{Arc, PoisonError, RwLock};

use anyhow::Context;
use base64::{Engine, engine::general_purpose::STANDARD};
use fairway_cluster::Cluster;
use fairway_manifest::{Value, object};
use rustls::{
    crypto::aws_lc_rs,
    pki_types::{CertificateDer, PrivateKeyDer, ServerName, pem::PemObject},
    server::{ClientHello, ParsedCertificate, ResolvesServerCert},
    sign::CertifiedKey,
};
use time::{Duration, OffsetDateTime};

pub(crate) const SECRET: &str = "fairway-webhook-tls";

const LIFETIME: Duration = Duration::days(365);
/// A certificate waits this long as the next, and serves about as long.
const TURN: Duration = Duration::days(120);
/// How long a certificate is still trusted after it has served.
const FAREWELL: Duration = Duration::hours(1);
const CLOCK_SKEW: Duration = Duration::hours(1);

#[derive(Debug, Default)]
pub(crate) struct Identity(RwLock<State>);

#[derive(Debug, Default)]
struct State {
    /// What is being served, with its certificate in PEM.
    serving: Option<(String, Arc<CertifiedKey>)>,
    /// What the Secret says should be.
    current: Option<(String, Arc<CertifiedKey>)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Ring {
    previous: String,
    current: Pair,
    next: Pair,
}

/// A certificate and its key, in PEM.
#[derive(Clone, Debug, Default, PartialEq)]
struct Pair {
    certificate: String,
    key: String,
}

impl Identity {
    /// Makes or rotates the certificates as needed, and returns the bundle to trust. While the one being served is in
    /// that bundle it goes on being served, since the API server may not have the bundle yet.
    pub(crate) async fn renew(&self, cluster: &Cluster, namespace: &str, host: &str) -> anyhow::Result<String> {
        let secrets = format!("/api/v1/namespaces/{namespace}/secrets");
        let stored = cluster.find(&format!("{secrets}/{SECRET}")).await?;
        let serving = self
            .0
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .serving
            .clone()
            .map(|(pem, _)| pem)
            .unwrap_or_default();
        let lost = || Ring { current: Pair { certificate: serving.clone(), key: String::new() }, ..Ring::default() };
        let before = stored.as_ref().map_or_else(lost, Ring::from_secret);
        let ring = before.advanced(host, OffsetDateTime::now_utc())?;
        if ring != before {
            cluster.save(&secrets, stored.as_ref(), &ring.to_secret()).await?;
            tracing::info!("wrote new certificates for {host} to the Secret {namespace}/{SECRET}");
        }
        let bundle = [&*ring.previous, &ring.current.certificate, &ring.next.certificate].concat();
        self.0.write().unwrap_or_else(PoisonError::into_inner).current =
            Some((ring.current.certificate.clone(), ring.current.load()?.into()));
        if serving.is_empty() || !bundle.contains(&serving) {
            self.serve_current();
        }
        Ok(bundle)
    }

    pub(crate) fn serve_current(&self) {
        let mut state = self.0.write().unwrap_or_else(PoisonError::into_inner);
        state.serving = state.current.clone();
    }
}

impl ResolvesServerCert for Identity {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).serving.as_ref().map(|(_, key)| key.clone())
    }
}

impl Ring {
    fn advanced(&self, host: &str, now: OffsetDateTime) -> anyhow::Result<Self> {
        let lasts = |pair: &Pair, time: Duration| pair.expiry_for(host).is_some_and(|expiry| expiry > now + time);
        let can_serve = |pair: &Pair| lasts(pair, TURN / 4);
        if can_serve(&self.current) && lasts(&self.next, LIFETIME - TURN) {
            // The next was made when the previous stopped being served.
            let previous = if lasts(&self.next, LIFETIME - FAREWELL) { self.previous.clone() } else { String::new() };
            return Ok(Self { previous, ..self.clone() });
        }
        let current = match [&self.next, &self.current].into_iter().find(|pair| can_serve(pair)) {
            Some(pair) => pair.clone(),
            None => Pair::mint(host, now)?,
        };
        let previous =
            Some(self.current.certificate.clone()).filter(|old| CertificateDer::from_pem_slice(old.as_bytes()).is_ok());
        Ok(Self { previous: previous.unwrap_or_default(), current, next: Pair::mint(host, now)? })
    }

    /// Whatever is missing or damaged reads as empty, and is then replaced.
    fn from_secret(secret: &Value) -> Self {
        let read = |key: &str| {
            STANDARD
                .decode(secret.field("data").field(key).text())
                .ok()
                .and_then(|bytes| String::from_utf8(bytes).ok())
                .unwrap_or_default()
        };
        let pair = |name: &str| Pair { certificate: read(&format!("{name}.crt")), key: read(&format!("{name}.key")) };
        Self { previous: read("previous.crt"), current: pair("current"), next: pair("next") }
    }

    fn to_secret(&self) -> Value {
        let data = [
            ("previous.crt", &self.previous),
            ("current.crt", &self.current.certificate),
            ("current.key", &self.current.key),
            ("next.crt", &self.next.certificate),
            ("next.key", &self.next.key),
        ];
        let data = Value::object(data.map(|(key, text)| (key, STANDARD.encode(text).into())));
        object! { "apiVersion": "v1", "kind": "Secret", "metadata": object! { "name": SECRET }, "data": data }
    }
}

impl Pair {
    fn mint(host: &str, now: OffsetDateTime) -> anyhow::Result<Self> {
        let mut parameters = rcgen::CertificateParams::new([host.to_owned()])?;
        parameters.distinguished_name.push(rcgen::DnType::CommonName, "fairway webhook");
        parameters.extended_key_usages = vec![rcgen::ExtendedKeyUsagePurpose::ServerAuth];
        (parameters.not_before, parameters.not_after) = (now - CLOCK_SKEW, now + LIFETIME);
        let key = rcgen::KeyPair::generate()?;
        Ok(Self { certificate: parameters.self_signed(&key)?.pem(), key: key.serialize_pem() })
    }

    fn load(&self) -> anyhow::Result<CertifiedKey> {
        let certificate = CertificateDer::from_pem_slice(self.certificate.as_bytes())?;
        let key = PrivateKeyDer::from_pem_slice(self.key.as_bytes())?;
        CertifiedKey::from_der(vec![certificate], key, &aws_lc_rs::default_provider())
            .context("the key does not fit its certificate")
    }

    /// When it expires, if it is whole and names `host`.
    fn expiry_for(&self, host: &str) -> Option<OffsetDateTime> {
        let loaded = self.load().ok()?;
        let certificate = loaded.cert.first()?;
        rustls::client::verify_server_name(
            &ParsedCertificate::try_from(certificate).ok()?,
            &ServerName::try_from(host).ok()?,
        )
        .ok()?;
        Some(x509_parser::parse_x509_certificate(certificate).ok()?.1.validity().not_after.to_datetime())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOST: &str = "fairway.kyverno.svc";
    const START: OffsetDateTime = OffsetDateTime::UNIX_EPOCH.saturating_add(Duration::days(20_000));

    #[test]
    fn over_years_each_certificate_is_trusted_before_and_after_it_serves() {
        let mut ring = Ring::default().advanced(HOST, START).unwrap();
        let mut rotations = 0;
        for week in 1..200 {
            let now = START + Duration::weeks(week);
            let after = Ring::from_secret(&ring.to_secret()).advanced(HOST, now).unwrap();
            assert!(after.current.expiry_for(HOST).unwrap() > now + Duration::days(100));
            if after.current != ring.current {
                assert_eq!((&after.current, &after.previous), (&ring.next, &ring.current.certificate));
                rotations += 1;
            }
            ring = after;
        }
        assert_eq!(rotations, 11);
    }

    #[test]
    fn replaces_what_is_expired_damaged_or_for_another_host() {
        let ring = Ring::default().advanced(HOST, START).unwrap();
        let late = START + Duration::days(900);
        assert!(ring.advanced(HOST, late).unwrap().current.expiry_for(HOST).unwrap() > late);
        assert!(ring.advanced("127.0.0.1", START).unwrap().current.expiry_for("127.0.0.1").is_some());
        let mismatched = Ring { current: Pair { key: ring.next.key.clone(), ..ring.current.clone() }, ..ring.clone() };
        assert_eq!(mismatched.advanced(HOST, START).unwrap().current, ring.next);
    }
}
