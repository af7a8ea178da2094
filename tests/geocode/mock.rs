//! An HTTP server that answers as a test tells it to.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::time::Instant;

/// The status with any headers, and the body. With `None`, the call hangs.
pub type Reply = Option<(&'static str, &'static str)>;

pub const NOTHING: Reply = Some(("200 OK", r#"{"features": []}"#));

pub struct Mock {
    pub url: String,
    calls: Arc<Mutex<Vec<(String, Instant)>>>,
}

impl Mock {
    /// `reply` is given the count of calls before this one, and its query string.
    pub fn start(reply: impl Fn(usize, &str) -> Reply + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock =
            Self { url: format!("http://{}/search", listener.local_addr().unwrap()), calls: Arc::default() };
        let calls = mock.calls.clone();
        std::thread::spawn(move || {
            let mut hanging = Vec::new();
            for mut socket in listener.incoming().map(Result::unwrap) {
                let head: Vec<_> = BufReader::new(&socket)
                    .lines()
                    .map_while(Result::ok)
                    .take_while(|line| !line.is_empty())
                    .collect();
                let Some(query) = head.first().and_then(|line| line.split(['?', ' ']).nth(2)) else {
                    continue;
                };
                let mut calls = calls.lock().unwrap();
                calls.push((query.replace("%20", " ").replace('+', " "), Instant::now()));
                match reply(calls.len() - 1, &calls[calls.len() - 1].0) {
                    Some((status, body)) => {
                        drop(write!(socket, "HTTP/1.1 {status}\r\nConnection: close\r\n\r\n{body}"))
                    }
                    None => hanging.push(socket),
                }
            }
        });
        mock
    }

    pub fn queries(&self) -> Vec<String> {
        self.calls.lock().unwrap().iter().map(|(query, _)| query.clone()).collect()
    }

    /// From the first call to each.
    pub fn seconds(&self) -> Vec<f64> {
        let calls = self.calls.lock().unwrap();
        calls.iter().map(|(_, time)| (*time - calls[0].1).as_secs_f64()).collect()
    }
}
