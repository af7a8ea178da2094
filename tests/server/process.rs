//! The real binary, serving on a free port.

use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command};
use std::thread::{self, JoinHandle};

use crate::common;

pub struct Server {
    pub process: Child,
    pub log: Option<JoinHandle<String>>,
    pub address: String,
}

impl Server {
    pub fn start() -> Self {
        Self::logging_at("info")
    }

    pub fn logging_at(log_level: &str) -> Self {
        Self::spawn(common::facteur(&["serve"]).env("RUST_LOG", log_level))
    }

    pub fn spawn(command: &mut Command) -> Self {
        let mut process = command.env("FACTEUR_LISTEN", "127.0.0.1:0").spawn().unwrap();
        let mut log = BufReader::new(process.stderr.take().unwrap());
        let line = (&mut log).lines().map(Result::unwrap).find(|line| line.contains("listening on")).unwrap();
        let address = line.split(' ').find(|word| word.starts_with("127.0.0.1:")).expect(&line).to_owned();
        let log = Some(thread::spawn(|| io::read_to_string(log).unwrap()));
        Self { process, log, address }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
