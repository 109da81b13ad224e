//! `argocd-secret`: the signing key, the first password and the certificate.

use std::sync::{Arc, Mutex, PoisonError};

use base64::{
    Engine,
    engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD},
};
use fairway_delivery::Workspace;
use fairway_gitops::Stored;
use fairway_manifest::{Text, Value, object};
use rustls::{
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::{ClientHello, ResolvesServerCert},
    sign::CertifiedKey,
};

use crate::error::{Result, internal};

pub(crate) const SECRET: &str = "argocd-secret";
pub(crate) const SIGNING_KEY: &str = "server.secretkey";
const BCRYPT_COST: u32 = 10;

pub(crate) fn random_text<const BYTES: usize>() -> Result<String> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).map_err(internal)?;
    // It must not start with a dash, or a password would read as a flag.
    Ok(URL_SAFE_NO_PAD.encode(bytes).replace('-', "x"))
}

pub(crate) fn hash_password(password: &str) -> Result<String> {
    tokio::task::block_in_place(|| bcrypt::hash(password, BCRYPT_COST)).map_err(internal)
}

/// Creates or changes a Secret of ours, and waits until the watch shows it. `change` gives the keys to set, with null
/// for those to remove, and is asked again if another write comes first.
pub(crate) async fn edit_secret(
    workspace: &Workspace,
    metadata: &Value,
    change: impl Fn(&Stored) -> Result<Value>,
) -> Result<()> {
    let secrets = format!("/api/v1/namespaces/{}/secrets", workspace.options.namespace);
    let mut attempts = 0;
    loop {
        let current = workspace.cluster.find(&format!("{secrets}/{}", metadata.field("name").text())).await?;
        let changes = change(&current.as_ref().map(Stored::read).unwrap_or_default())?;
        if changes.is_empty() {
            return Ok(());
        }
        let encoded = changes.entries().iter().map(|entry| {
            (
                entry.key.clone(),
                (!entry.value.is_null()).then(|| STANDARD.encode(entry.value.to_text().as_bytes())).into(),
            )
        });
        let base = current.clone().unwrap_or_else(|| object! { "apiVersion": "v1", "kind": "Secret" });
        let secret = fairway_merge::patched(&base, &object! { "metadata": metadata, "data": Value::object(encoded) });
        match workspace.cluster.save(&secrets, current.as_ref(), &secret).await {
            Err(error) if error.has_code(409) && attempts < 10 => attempts += 1,
            saved => {
                workspace.secrets.caught_up(&saved?).await;
                return Ok(());
            }
        }
    }
}

pub(crate) async fn edit_own_secret(workspace: &Workspace, change: impl Fn(&Stored) -> Result<Value>) -> Result<()> {
    edit_secret(workspace, &object! { "name": SECRET }, change).await
}

/// Fills in what is missing, and leaves the rest as it is.
pub(crate) async fn prepare(workspace: &Workspace) -> Result<()> {
    let mut first_password = None;
    if workspace.secret(SECRET)?.unwrap_or_default().text("admin.password").is_empty() {
        // It is stored before its hash, so that it cannot be lost, and replicas that start together agree on it.
        let (name, fresh) = ("argocd-initial-admin-secret", random_text::<15>()?);
        edit_secret(workspace, &object! { "name": name }, |stored| {
            Ok(object! { "password": stored.text("password").is_empty().then_some(fresh.as_str()) }.compact())
        })
        .await?;
        let stored = workspace
            .cluster
            .get(&format!("/api/v1/namespaces/{}/secrets/{name}", workspace.options.namespace))
            .await?;
        first_password = Some(hash_password(Stored::read(&stored).text("password"))?);
    }
    let fill = |stored: &Stored| {
        let mut missing: Vec<(&str, Value)> = Vec::new();
        if stored.text(SIGNING_KEY).is_empty() {
            missing.push((SIGNING_KEY, random_text::<33>()?.into()));
        }
        if let Some(hash) = first_password.as_deref().filter(|_| stored.text("admin.password").is_empty()) {
            missing.extend([("admin.password", hash.into()), ("admin.passwordMtime", fairway_cluster::now())]);
        }
        if stored.text("tls.crt").is_empty() {
            let names = [
                "localhost".to_owned(),
                "127.0.0.1".to_owned(),
                format!("argocd-server.{}.svc", workspace.options.namespace),
            ];
            let made = rcgen::generate_simple_self_signed(names).map_err(internal)?;
            missing.extend([("tls.crt", made.cert.pem().into()), ("tls.key", made.signing_key.serialize_pem().into())]);
        }
        Ok(Value::object(missing))
    };
    edit_own_secret(workspace, fill).await
}

/// Serves `argocd-server-tls` if there is one, and otherwise our own. A renewed certificate is used at once.
pub(crate) struct Certificates {
    workspace: Arc<Workspace>,
    loaded: Mutex<Option<(Text, Arc<CertifiedKey>)>>,
}

impl Certificates {
    pub(crate) fn new(workspace: Arc<Workspace>) -> Self {
        Self { workspace, loaded: Mutex::default() }
    }
}

impl ResolvesServerCert for Certificates {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        let stored = ["argocd-server-tls", SECRET].into_iter().find_map(|name| self.workspace.secret(name).ok()?);
        if let Some(stored) =
            stored.filter(|stored| loaded.as_ref().is_none_or(|(chain, _)| chain != stored.text("tls.crt")))
        {
            match load(&stored) {
                Ok(key) => *loaded = Some((stored.text("tls.crt").into(), key.into())),
                Err(error) => {
                    tracing::warn!("cannot use the certificate in {}: {error}", stored.metadata.field("name"))
                }
            }
        }
        loaded.as_ref().map(|(_, key)| key.clone())
    }
}

fn load(stored: &Stored) -> anyhow::Result<CertifiedKey> {
    let chain = CertificateDer::pem_slice_iter(stored.text("tls.crt").as_bytes())
        .collect::<std::result::Result<Vec<_>, _>>()?;
    Ok(CertifiedKey::from_der(
        chain,
        PrivateKeyDer::from_pem_slice(stored.text("tls.key").as_bytes())?,
        &rustls::crypto::aws_lc_rs::default_provider(),
    )?)
}

impl std::fmt::Debug for Certificates {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("Certificates")
    }
}
