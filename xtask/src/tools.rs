//! Pinned programs from conda-forge, installed into a cache when they are first needed.

use std::{
    env::consts::{ARCH, OS},
    fs::{self, File},
    path::PathBuf,
};

use anyhow::{Context, ensure};

pub struct Package {
    file: &'static str,
    sha256: &'static str,
    programs: &'static [&'static str],
}

pub const CONTROL_PLANE: [Package; 3] = [
    Package {
        file: "etcd-3.4.16-ha8f183a_0.tar.bz2",
        sha256: "0ecaf7feef2caa0eb0d9f7fb5054c40a54d269167020ec870f8697617361e8a4",
        programs: &["etcd"],
    },
    Package {
        file: "kubernetes-server-1.34.3-h6950dcc_0.conda",
        sha256: "631a0431adb3dde7c9599b4dc0f8b8b2c53d2c7bb3b1dc558f66adef0024c907",
        programs: &["kube-apiserver", "kube-controller-manager"],
    },
    Package {
        file: "kubernetes-client-1.34.3-h6950dcc_0.conda",
        sha256: "1d64241b9bc5bd6513094543b98e19ce80918b9df392cee6e001aebaafadcc8e",
        programs: &["kubectl"],
    },
];

/// The oldest Kubernetes that is supported.
pub const OLDEST_SERVER: Package = Package {
    file: "kubernetes-server-1.25.3-h449c3f6_0.conda",
    sha256: "3b8410040ff355d871ce90bcbccc6fba8482d097411da99a73d7bfb7e13bf264",
    programs: &["kube-apiserver", "kube-controller-manager"],
};

pub const HELM_3: Package = Package {
    file: "kubernetes-helm-3.19.0-h519d9b9_0.conda",
    sha256: "fe3c66055645592d83f85603ad03392cb1df5fa205786f6b3dd5e8548009a899",
    programs: &["helm"],
};

pub const HELM_4: Package = Package {
    file: "kubernetes-helm-4.2.0-h519d9b9_0.conda",
    sha256: "3ffe57d53a8e727ac8c896efad0c2cd334bda2aa9d79332a0b63beccbbff693b",
    programs: &["helm"],
};

pub const KUSTOMIZE: Package = Package {
    file: "kustomize-5.8.1-ha8f183a_0.conda",
    sha256: "be2209a7226f840c39efa6a794706dbabcea5638fa4c31c658b513a95d3c8856",
    programs: &["kustomize"],
};

pub const KYVERNO: Package = Package {
    file: "kyverno-cli-1.17.1-hfc2019e_0.conda",
    sha256: "0d7c964c4e00883296a14f30045359565ffc4790445664bd0b819a3c3794c798",
    programs: &["kyverno"],
};

/// The CLI, which is also every server of Argo CD.
pub const ARGOCD: Package = Package {
    file: "argocd-cli-3.4.3-ha770c72_0.conda",
    sha256: "168a21319ac98dd1275f133484d08936e771acf57e2de4f2eea80fae611d4fe4",
    programs: &["argocd"],
};

/// For Argo CD in the benchmark.
const REDIS: [Package; 2] = [
    Package {
        file: "redis-server-8.8.0-h9a70dda_0.conda",
        sha256: "5b3e688329464e616cb933e24486ddb267390a742d37a4a72be98ddf586f51a7",
        programs: &["redis-server"],
    },
    Package {
        file: "openssl-3.6.5-h781a0a9_0.conda",
        sha256: "9c1533f1cf784f0e250919c0c9762d0b0e6bc727a79290ffb7cea1ceca1d038c",
        programs: &["libssl.so.3", "libcrypto.so.3"],
    },
];

/// The path of a program, which is installed first if need be.
pub fn program(name: &str) -> anyhow::Result<PathBuf> {
    let package = CONTROL_PLANE
        .iter()
        .chain([&KYVERNO, &ARGOCD, &HELM_3, &KUSTOMIZE])
        .chain(&REDIS)
        .find(|package| package.programs.contains(&name));
    Ok(package.with_context(|| format!("no package has {name}"))?.install()?.join(name))
}

/// A `PATH` with the programs that render sources, before our own.
pub fn search_path() -> anyhow::Result<String> {
    Ok(format!("{}:{}:{}", HELM_3.install()?.display(), KUSTOMIZE.install()?.display(), std::env::var("PATH")?))
}

impl Package {
    /// Returns the folder that holds its programs.
    pub fn install(&self) -> anyhow::Result<PathBuf> {
        let base = std::env::var_os("XDG_CACHE_HOME")
            .map(PathBuf::from)
            .or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let cache = base.context("neither XDG_CACHE_HOME nor HOME is set")?.join("fairway-tools");
        let folder = cache.join(self.file.trim_end_matches(".conda").trim_end_matches(".tar.bz2"));
        fs::create_dir_all(&cache)?;
        let lock = File::create(cache.join("lock"))?;
        lock.lock()?;
        if !folder.exists() {
            ensure!((OS, ARCH) == ("linux", "x86_64"), "the tools are pinned for Linux on x86-64 only");
            eprintln!("Installing {} from conda-forge", self.file);
            // The folder gets its name only when it is complete.
            let staging = tempfile::tempdir_in(&cache)?;
            let mut installer = crate::cargo();
            installer.args([
                "run",
                "--locked",
                "--manifest-path=xtask/install/Cargo.toml",
                "--target-dir=target/install",
                "--",
            ]);
            installer.args([self.file, self.sha256]).arg(staging.path()).args(self.programs);
            ensure!(installer.status()?.success(), "cannot install {}", self.file);
            fs::rename(staging.keep(), &folder)?;
        }
        Ok(folder)
    }
}
