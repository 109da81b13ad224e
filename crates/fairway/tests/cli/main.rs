//! The built program, run as a user runs it, and beside Kyverno's command line and kubectl.
#![cfg(test)]

mod apply;
mod check;
mod explain;
mod peer_expressions;
mod peer_mutations;
mod peer_verdicts;
mod products;
mod sources;
mod testing;

use std::{
    fs,
    path::Path,
    process::{Command, Stdio},
};

const FAIRWAY: &str = env!("CARGO_BIN_EXE_fairway");

struct Run {
    code: i32,
    stdout: String,
    stderr: String,
}

/// A scratch folder, with the project's examples in it.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::os::unix::fs::symlink(xtask::root().join("examples"), folder.path().join("examples")).unwrap();
        for (name, text) in files {
            fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
            fs::write(folder.path().join(name), text).unwrap();
        }
        Self(folder)
    }

    /// The file named `stdin`, if there is one, is standard input.
    fn run<'a>(&self, program: impl AsRef<Path>, arguments: impl IntoIterator<Item = &'a str>) -> Run {
        let stdin = fs::File::open(self.0.path().join("stdin")).map_or(Stdio::null(), Stdio::from);
        let output = Command::new(program.as_ref())
            .current_dir(self.0.path())
            .env("KUBECONFIG", "/dev/null")
            .env("PATH", xtask::tools::search_path().unwrap())
            .args(arguments)
            .stdin(stdin)
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// The documents of a file.
    fn read(&self, name: &str) -> Vec<fairway_manifest::Value> {
        let documents = fairway_manifest::read(&fs::read_to_string(self.0.path().join(name)).unwrap()).unwrap();
        documents.into_iter().map(|document| document.value).filter(|value| !value.is_null()).collect()
    }

    /// Runs fairway, which must exit with `code` and print each of `expected` somewhere.
    #[track_caller]
    fn check(&self, arguments: &str, code: i32, expected: &[&str]) -> Run {
        let run = self.run(FAIRWAY, arguments.split(' '));
        let all = format!("{}{}", run.stdout, run.stderr);
        assert!(run.code == code && expected.iter().all(|text| all.contains(text)), "exit {}\n{all}", run.code);
        run
    }
}
