//! `xtask-install FILE SHA256 FOLDER PROGRAM…` unpacks programs from a conda-forge package into a folder.
//!
//! They are single files, so nothing needs solving or linking.

use std::{
    io::{Cursor, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, bail, ensure};
use rattler_conda_types::{Channel, ChannelConfig, Subdir};
use sha2::{Digest, Sha256};
use ureq::tls::{RootCerts, TlsConfig};

fn main() -> anyhow::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [file, sha256, folder, programs @ ..] = arguments.as_slice() else {
        bail!("expected FILE SHA256 FOLDER PROGRAM…")
    };
    let archive = download(file)?;
    let digest: String = Sha256::digest(&archive).iter().map(|byte| format!("{byte:02x}")).collect();
    ensure!(digest == *sha256, "{file} has the SHA-256 {digest}, not the pinned {sha256}");
    let Some(stem) = file.strip_suffix(".conda") else {
        return extract(bzip2::read::BzDecoder::new(archive.as_slice()), Path::new(folder), programs);
    };
    let mut zip = zip::ZipArchive::new(Cursor::new(archive))?;
    extract(zstd::Decoder::new(zip.by_name(&format!("pkg-{stem}.tar.zst"))?)?, Path::new(folder), programs)
}

fn download(file: &str) -> anyhow::Result<Vec<u8>> {
    let mut config = ChannelConfig::default_with_root_dir(PathBuf::new());
    if let Ok(mirror) = std::env::var("CONDA_CHANNEL_ALIAS") {
        config.channel_alias = mirror.parse().context("CONDA_CHANNEL_ALIAS is not a URL")?;
    }
    let url = Channel::from_name("conda-forge", &config).platform_url(Subdir::Linux64).join(file)?;
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
    let response = ureq::Agent::config_builder().tls_config(tls).build().new_agent().get(url.as_str()).call();
    let mut bytes = Vec::new();
    response.with_context(|| format!("cannot download {url}"))?.into_body().into_reader().read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn extract(tar: impl Read, folder: &Path, programs: &[String]) -> anyhow::Result<()> {
    for entry in tar::Archive::new(tar).entries()? {
        let mut entry = entry?;
        let path = entry.path()?.into_owned();
        if let Some(name) =
            programs.iter().find(|name| ["bin", "lib"].iter().any(|folder| path == Path::new(folder).join(name)))
        {
            entry.unpack(folder.join(name))?;
        }
    }
    match programs.iter().find(|name| !folder.join(name).is_file()) {
        Some(name) => bail!("the package has no {name}"),
        None => Ok(()),
    }
}
