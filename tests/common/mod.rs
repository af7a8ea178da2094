#![allow(dead_code, reason = "each test file uses its own part")]

pub mod random;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::de::DeserializeOwned;

#[allow(unused_imports, reason = "each test file uses its own part")]
pub use self::random::{assert_close, seeded};

pub const EXAMPLE: &str = "mr toto 1 rue de la victoire bp 795 paris";

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

pub fn copy_of(directory: &Path) -> tempfile::TempDir {
    let copy = tempfile::tempdir().unwrap();
    for entry in std::fs::read_dir(directory).unwrap().map(Result::unwrap) {
        std::fs::copy(entry.path(), copy.path().join(entry.file_name())).unwrap();
    }
    copy
}

pub fn json_lines<T: DeserializeOwned>(text: &str) -> Vec<T> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn fixture_rows<T: DeserializeOwned>(name: &str) -> Vec<T> {
    json_lines(&std::fs::read_to_string(fixture(name)).unwrap())
}

pub fn facteur(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_facteur"));
    command.args(args).env_clear().current_dir(fixture(""));
    // So that a GPU changes no answer's last digits.
    command.env("FACTEUR_DEVICE", "cpu");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// The binary on the stand-in for libcuda that `kernels/check` provides, with one of its faults.
pub fn emulated(args: &[&str], fault: &str) -> Command {
    let mut command = facteur(args);
    for name in ["LD_LIBRARY_PATH", "LD_PRELOAD", "ASAN_OPTIONS"] {
        command.env(name, std::env::var(name).expect("kernels/check sets it"));
    }
    command.env("FACTEUR_DEVICE", "auto").env("STAND_IN_FAULT", fault);
    command
}

pub struct Finished {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

/// Runs the binary in the fixtures' folder.
pub fn run(args: &[&str], stdin: &[u8]) -> Finished {
    finish(&mut facteur(args), stdin)
}

pub fn finish(command: &mut Command, stdin: &[u8]) -> Finished {
    let mut child = command.spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || pipe.write_all(stdin));
        child.wait_with_output().unwrap()
    });
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Finished { status: output.status.code().unwrap(), stdout, stderr }
}

/// A scratch folder to run the binary in.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(name: &str, bytes: impl AsRef<[u8]>) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        std::fs::write(folder.path(name), bytes).unwrap();
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// In order, parted by spaces.
    pub fn names(&self) -> String {
        let entries = std::fs::read_dir(&self.0).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names.join(" ")
    }

    pub fn command(&self, words: &str) -> Command {
        let mut command = facteur(&words.split_whitespace().collect::<Vec<_>>());
        command.current_dir(&self.0);
        command
    }

    pub fn run(&self, words: &str) -> Finished {
        finish(&mut self.command(words), b"")
    }
}
