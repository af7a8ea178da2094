//! The real binary, serving on free ports.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command};
use std::thread::{self, JoinHandle};

use crate::{common, until};

/// Flags that hold texts in the queue until they make 2,000 tokens.
pub const HOLDING: [&str; 4] = ["--batch-wait", "1h", "--batch-tokens", "2000"];

pub struct Server {
    process: Child,
    log: Option<JoinHandle<String>>,
    pub address: String,
    pub monitoring: String,
}

impl Server {
    pub fn start(flags: &[&str]) -> Self {
        Self::spawn(common::facteur(&["serve"]).args(flags))
    }

    pub fn spawn(command: &mut Command) -> Self {
        let free_ports = ["FACTEUR_LISTEN", "FACTEUR_METRICS_LISTEN"].map(|name| (name, "127.0.0.1:0"));
        let mut process = command.envs(free_ports).spawn().unwrap();
        let mut log = BufReader::new(process.stderr.take().unwrap());
        let [monitoring, address] = ["metrics at http://", "listening on "].map(|words| {
            let mut lines = (&mut log).lines().map(Result::unwrap);
            let rest = lines.find_map(|line| Some(line.split_once(words)?.1.to_owned())).expect(words);
            rest.split(['/', ' ', '"']).next().unwrap().to_owned()
        });
        let log = Some(thread::spawn(|| io::read_to_string(log).unwrap()));
        Self { process, log, address, monitoring }
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.process.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Returns whether every file was accepted.
    pub async fn reload(&self) -> bool {
        let counts =
            || ["ok", "failed"].map(|result| self.metric(&format!("reloads_total{{result=\"{result}\"}}")));
        let before = counts();
        self.signal("HUP");
        until(|| counts() != before).await;
        counts()[1] == before[1]
    }

    pub async fn exit_code(&mut self) -> Option<i32> {
        until(|| self.process.try_wait().unwrap().is_some()).await;
        self.process.wait().unwrap().code()
    }

    /// Returns the log.
    pub fn kill(&mut self) -> String {
        self.process.kill().unwrap();
        self.log.take().unwrap().join().unwrap()
    }

    /// The status and the body.
    pub fn get(&self, path: &str) -> (u16, String) {
        get(&self.monitoring, path)
    }

    pub fn metric(&self, series: &str) -> f64 {
        metric(&self.monitoring, series)
    }

    /// The CPU time that the threads of this name have taken, in nanoseconds.
    #[cfg(target_os = "linux")]
    pub fn cpu_time(&self, name_prefix: &str) -> u64 {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.process.id())).unwrap();
        let time = |thread: std::path::PathBuf| {
            let read = |file| std::fs::read_to_string(thread.join(file)).unwrap();
            read("comm")
                .starts_with(name_prefix)
                .then(|| read("schedstat").split(' ').next().unwrap().parse::<u64>().unwrap())
        };
        threads.filter_map(|thread| time(thread.unwrap().path())).sum()
    }

    pub fn calls(&self, method: &str, code: &str) -> f64 {
        self.metric(&format!("calls_total{{code=\"{code}\",method=\"{method}\"}}"))
    }

    pub async fn until_queued(&self, texts: usize) {
        until(|| self.metric("queue_addresses") >= texts as f64).await;
    }

    /// Runs `facteur bench` on it, and returns the status and the report.
    pub fn bench(&self, flags: &str) -> (i32, serde_json::Value) {
        bench(&self.address, flags)
    }
}

fn get(address: &str, path: &str) -> (u16, String) {
    let mut socket = TcpStream::connect(address).unwrap();
    let mut response = String::new();
    socket.write_all(format!("GET {path} HTTP/1.1\r\nHost: test\r\n\r\n").as_bytes()).unwrap();
    socket.read_to_string(&mut response).unwrap();
    (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.to_owned())
}

/// `series` is written without its `facteur_`. Every one must exist from the start.
pub fn metric(address: &str, series: &str) -> f64 {
    let page = get(address, "/metrics").1;
    let start = format!("facteur_{series} ");
    page.lines().find_map(|line| line.strip_prefix(&start)).expect(series).parse().unwrap()
}

pub fn bench(address: &str, flags: &str) -> (i32, serde_json::Value) {
    let mut command = common::facteur(&["bench", "--format", "json", "--server", address]);
    let finished = common::finish(command.args(flags.split(' ')), b"");
    (finished.status, serde_json::from_str(&finished.stdout).expect(&finished.stderr))
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
