//! An image of one layer: `fairway`, Helm and Kustomize, and this machine's git, ssh and root certificates, with the
//! libraries they load.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{Write, empty},
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, ensure};
use serde_json::json;
use sha2::{Digest, Sha256};
use tar::{Builder, EntryType, Header};

/// ssh refuses to run for a user without a name.
const USERS: &str = "fairway:x:65532:65532::/tmp:/bin/sh\n";
const CERTIFICATES: &str = "/etc/ssl/certs/ca-certificates.crt";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The image's name
    #[arg(long, default_value = concat!("localhost/fairway:", env!("CARGO_PKG_VERSION")))]
    tag: String,
    /// Where the archive is written, in the format of `docker save`
    #[arg(long, default_value = "target/fairway-image.tar")]
    output: PathBuf,
    /// Cargo's profile
    #[arg(long, default_value = "release")]
    profile: String,
}

pub(crate) fn run(arguments: &Arguments) -> anyhow::Result<()> {
    ensure!(
        std::env::consts::OS == "linux",
        "this takes the machine's own programs, so it needs Linux: use the Containerfile"
    );
    let layer = layer(&crate::build(&arguments.profile)?)?;
    let digest: String = Sha256::digest(&layer).iter().map(|byte| format!("{byte:02x}")).collect();
    let config = json!({
        "os": "linux",
        "architecture": std::env::consts::ARCH.replace("x86_64", "amd64").replace("aarch64", "arm64"),
        "config": {"User": "65532:65532", "Env": ["PATH=/usr/bin:/bin"], "Entrypoint": ["/usr/bin/fairway"]},
        "rootfs": {"type": "layers", "diff_ids": [format!("sha256:{digest}")]},
    });
    let manifest = json!([{"Config": "config.json", "RepoTags": [arguments.tag], "Layers": ["layer.tar"]}]);
    let output = &arguments.output;
    output.parent().map(fs::create_dir_all).transpose()?;
    let mut archive = Builder::new(File::create(output).with_context(|| format!("cannot write {}", output.display()))?);
    add(&mut archive, "/manifest.json", 0o644, manifest.to_string().as_bytes())?;
    add(&mut archive, "/config.json", 0o644, config.to_string().as_bytes())?;
    add(&mut archive, "/layer.tar", 0o644, &layer)?;
    archive.finish()?;
    println!("{} holds {} ({} MiB)", output.display(), arguments.tag, layer.len() >> 20);
    Ok(())
}

fn layer(fairway: &Path) -> anyhow::Result<Vec<u8>> {
    let helpers = output(Command::new("git").arg("--exec-path"))?;
    let mut programs = vec![("/usr/bin/fairway".to_owned(), fairway.to_owned())];
    let own = ["http", "https"].map(|scheme| format!("{}/git-remote-{scheme}", helpers.trim()));
    let own = ["/usr/bin/git", "/usr/bin/ssh", "/bin/sh"].map(str::to_owned).into_iter().chain(own);
    programs.extend(own.map(|path| (path.clone(), path.into())));
    let mut libraries = BTreeSet::new();
    for (_, source) in &programs {
        let listing = output(Command::new("ldd").arg(source))?;
        libraries.extend(listing.split_whitespace().filter(|word| word.starts_with('/')).map(str::to_owned));
    }
    for name in ["helm", "kustomize"] {
        programs.push((format!("/usr/bin/{name}"), xtask::tools::program(name)?));
    }
    let mut layer = Builder::new(Vec::new());
    let copied = libraries.into_iter().chain([CERTIFICATES.to_owned()]).map(|path| (path.clone(), path.into()));
    for (path, source) in programs.into_iter().chain(copied) {
        add(
            &mut layer,
            &path,
            0o755,
            &fs::read(&source).with_context(|| format!("cannot read {}", source.display()))?,
        )?;
    }
    add(&mut layer, "/etc/passwd", 0o644, USERS.as_bytes())?;
    layer.append_data(&mut header(EntryType::Directory, 0o1777, 0), "tmp", empty())?;
    Ok(layer.into_inner()?)
}

fn add(archive: &mut Builder<impl Write>, path: &str, mode: u32, content: &[u8]) -> std::io::Result<()> {
    archive.append_data(&mut header(EntryType::Regular, mode, content.len()), path.trim_start_matches('/'), content)
}

/// With no time and no owner, so that the same files give the same digest.
fn header(kind: EntryType, mode: u32, size: usize) -> Header {
    let mut header = Header::new_gnu();
    header.set_entry_type(kind);
    header.set_mode(mode);
    header.set_size(size as u64);
    header.set_uid(0);
    header.set_gid(0);
    header
}

fn output(command: &mut Command) -> anyhow::Result<String> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
