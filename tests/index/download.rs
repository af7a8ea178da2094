//! `index --download`, against a server on loopback that misbehaves as it is told to.

use std::collections::{HashMap, VecDeque};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use facteur::geocode::Geocoder;

use crate::common::{Finished, Folder, finish};
use crate::{BASE, assert_verdicts, gzipped, index_bytes};

const ADDRESSES: &str = "adresses-35.csv.gz";
const LOCALITIES: &str = "lieux-dits-35-beta.csv.gz";
const LOCALITY_ROWS: &str = "id;nom_lieu_dit;code_postal;code_insee;nom_commune;lon;lat\n\
                             35047_b012;Le Grand Pré;35170;35047;Bruz;-1.75;48.03\n";

#[derive(Clone, Copy)]
enum Fault {
    Status(u16),
    /// After so many bytes of the body.
    Cut(usize),
    Stall(usize),
    CutWithNoLength(usize),
    IgnoresRange,
}

#[derive(Default)]
struct State {
    files: HashMap<String, Vec<u8>>,
    /// One for each of the next requests.
    faults: VecDeque<Fault>,
    /// The name and the first byte of each file asked for, and `CONNECT` or `SOCKS` for each tunnel.
    log: Vec<String>,
}

struct Site {
    url: String,
    state: Arc<Mutex<State>>,
}

impl Site {
    fn start(faults: &[Fault]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let state =
            Arc::new(Mutex::new(State { faults: faults.iter().copied().collect(), ..State::default() }));
        let site = Self { url, state: state.clone() };
        site.put(ADDRESSES, gzipped(BASE));
        site.put(LOCALITIES, gzipped(LOCALITY_ROWS));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = state.clone();
                std::thread::spawn(move || answer(BufReader::new(stream), &state));
            }
        });
        site
    }

    fn put(&self, name: &str, bytes: Vec<u8>) {
        self.state.lock().unwrap().files.insert(name.into(), bytes);
    }

    fn take_log(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().unwrap().log)
    }

    fn download(&self, folder: &Folder, flags: &str) -> Finished {
        folder.run(&format!("index --output base.index --download-from {}/csv {flags}", self.url))
    }
}

fn answer(mut stream: BufReader<TcpStream>, state: &Mutex<State>) -> Option<()> {
    if stream.fill_buf().ok()?.first() == Some(&5) {
        state.lock().unwrap().log.push("SOCKS".into());
        accept_socks(&mut stream).ok()?;
    }
    let head: Vec<_> =
        (&mut stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    if head.first()?.starts_with("CONNECT") {
        state.lock().unwrap().log.push("CONNECT".into());
        stream.get_mut().write_all(b"HTTP/1.1 200 OK\r\n\r\n").ok()?;
        return answer(stream, state);
    }
    let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name));
    let name = head[0].split(' ').nth(1)?.split_once("/csv/")?.1;
    let mut state = state.lock().unwrap();
    let fault = state.faults.pop_front();
    let file = state.files.get(name).cloned();
    let bytes = file.as_deref().unwrap_or_default();
    let tag = format!("\"{}\"", crc32fast::hash(bytes));
    let resumes = header("if-range: ") == Some(&tag) && !matches!(fault, Some(Fault::IgnoresRange));
    let start = header("range: bytes=")
        .filter(|_| resumes)
        .map_or(0, |range| range.trim_end_matches('-').parse().unwrap());
    state.log.push(format!("{name} {start}"));
    drop(state);

    let length = bytes.len();
    let (status, range, body) = match fault {
        Some(Fault::Status(status)) => (status, String::new(), &[][..]),
        _ if file.is_none() => (404, String::new(), bytes),
        _ if start == 0 => (200, String::new(), bytes),
        _ if start == length => (416, format!("content-range: bytes */{length}\r\n"), &[][..]),
        _ => (206, format!("content-range: bytes {start}-{}/{length}\r\n", length - 1), &bytes[start..]),
    };
    let announced = match fault {
        Some(Fault::CutWithNoLength(_)) => String::new(),
        _ => format!("content-length: {}\r\n", body.len()),
    };
    let head = format!(
        "HTTP/1.1 {status} -\r\n{range}{announced}etag: {tag}\r\nconnection: close\r\n\
         last-modified: Wed, 30 Dec 2026 03:00:00 GMT\r\n\r\n"
    );
    let sent = match fault {
        Some(Fault::Cut(sent) | Fault::Stall(sent) | Fault::CutWithNoLength(sent)) => sent.min(body.len()),
        _ => body.len(),
    };
    stream.get_mut().write_all(&[head.as_bytes(), &body[..sent]].concat()).ok()?;
    if let Some(Fault::Stall(_)) = fault {
        stream.read_to_end(&mut Vec::new()).ok()?;
    }
    Some(())
}

/// SOCKS 5, with no password, to an IPv4 address.
fn accept_socks(stream: &mut BufReader<TcpStream>) -> std::io::Result<()> {
    let mut greeting = [0; 2];
    stream.read_exact(&mut greeting)?;
    stream.read_exact(&mut vec![0; greeting[1].into()])?;
    stream.get_mut().write_all(&[5, 0])?;
    stream.read_exact(&mut [0; 10])?;
    stream.get_mut().write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])
}

fn with_old_index() -> Folder {
    Folder::with("base.index", index_bytes(BASE))
}

#[track_caller]
fn assert_indexed(run: &Finished, folder: &Folder) {
    assert_eq!(run.status, 0, "{}", run.stderr);
    assert_eq!(folder.names(), "base.index");
    let geocoder = Geocoder::open(folder.path("base.index")).unwrap();
    assert_eq!(geocoder.base_date().unwrap().as_str(), "2026-12-30");
    assert_verdicts(
        &geocoder,
        &[
            ("71 route de Redon 35170 Bruz", "35047_0010_00071"),
            ("lieu-dit le Grand Pré 35170 Bruz", "35047_b012"),
        ],
    );
}

#[track_caller]
fn assert_failed(run: &Finished, folder: &Folder, message: &str) {
    assert_eq!(run.status, 1);
    assert!(run.stderr.contains(message), "{}", run.stderr);
    assert!(std::fs::read(folder.path("base.index")).unwrap() == index_bytes(BASE));
}

#[test]
fn departments_or_all_france_are_fetched_once_each_and_indexed() {
    let (site, folder) = (Site::start(&[]), with_old_index());
    site.put("adresses-984.csv.gz", Vec::new());
    site.put("lieux-dits-984-beta.csv.gz", gzipped(""));
    assert_indexed(&site.download(&folder, "--download 35,984,35"), &folder);
    assert_eq!(site.take_log().len(), 4);

    site.put("adresses-france.csv.gz", gzipped(BASE));
    site.put("lieux-dits-beta-france.csv.gz", gzipped(LOCALITY_ROWS));
    assert_indexed(&site.download(&folder, "--download 35,France"), &folder);
    assert_eq!(site.take_log(), ["adresses-france.csv.gz 0", "lieux-dits-beta-france.csv.gz 0"]);

    assert_eq!(site.download(&folder, "--download 35,20").status, 2);
    assert!(site.take_log().is_empty());
}

#[test]
fn a_download_goes_on_from_where_it_was_cut() {
    let site = Site::start(&[
        Fault::Cut(100),
        Fault::Status(503),
        Fault::Cut(50),
        Fault::Status(429),
        Fault::Cut(50),
    ]);
    let folder = with_old_index();
    assert_indexed(&site.download(&folder, "--download 35 --retries 1"), &folder);
    assert_eq!(
        site.take_log()[..6],
        [0, 100, 100, 150, 150, 200].map(|start| format!("{ADDRESSES} {start}"))
    );
}

#[test]
fn a_server_that_stalls_or_cannot_resume_is_asked_again() {
    let (site, folder) = (Site::start(&[Fault::Stall(100), Fault::IgnoresRange]), with_old_index());
    assert_indexed(&site.download(&folder, "--download 35 --timeout 500ms"), &folder);
}

#[test]
fn a_failure_leaves_the_old_index_and_the_next_run_resumes() {
    let (site, folder) = (Site::start(&[Fault::Cut(100), Fault::Cut(0)]), with_old_index());
    assert_failed(&site.download(&folder, "--download 35 --retries 0"), &folder, "the connection failed");
    site.take_log();

    site.state.lock().unwrap().files.remove(LOCALITIES);
    assert_failed(&site.download(&folder, "--download 35"), &folder, "beta.csv.gz: the server answered 404");
    assert_eq!(site.take_log(), [format!("{ADDRESSES} 100"), format!("{LOCALITIES} 0")]);

    site.put(LOCALITIES, gzipped(LOCALITY_ROWS));
    assert_indexed(&site.download(&folder, "--download 35"), &folder);
    assert_eq!(site.take_log()[0], format!("{ADDRESSES} {}", gzipped(BASE).len()));
}

#[test]
fn the_start_of_one_days_file_is_not_joined_to_the_end_of_the_next() {
    let (site, folder) = (Site::start(&[Fault::Cut(300), Fault::Cut(0)]), with_old_index());
    site.put(ADDRESSES, gzipped(&BASE.replace("Tilleuls", "Ormes")));
    assert_eq!(site.download(&folder, "--download 35 --retries 0").status, 1);
    site.put(ADDRESSES, gzipped(BASE));
    assert_indexed(&site.download(&folder, "--download 35"), &folder);
}

#[test]
fn a_response_with_no_length_is_resumed_until_its_gzip_is_whole() {
    let site = Site::start(&[0, 5, 95, usize::MAX, 0].map(Fault::CutWithNoLength));
    let folder = with_old_index();
    assert_indexed(&site.download(&folder, "--download 35 --retries 1"), &folder);
    let addresses = [0, 0, 5, 100].map(|start| format!("{ADDRESSES} {start}"));
    assert_eq!(
        site.take_log(),
        [&addresses[..], &[0, 0].map(|start| format!("{LOCALITIES} {start}"))].concat()
    );
}

#[test]
fn a_department_that_comes_with_no_addresses_leaves_the_old_index() {
    let (site, folder) = (Site::start(&[]), with_old_index());
    site.put("lieux-dits-93-beta.csv.gz", Vec::new());
    for empty in [Vec::new(), gzipped(""), gzipped(BASE.lines().next().unwrap())] {
        site.put("adresses-93.csv.gz", empty);
        let run = site.download(&folder, "--download 35,93");
        assert_failed(&run, &folder, "adresses-93.csv.gz again: the server sent no addresses");
    }
}

#[test]
fn a_file_that_is_no_base_is_the_only_one_to_be_fetched_again() {
    let (site, folder) = (Site::start(&[]), with_old_index());
    site.put(LOCALITIES, b"<html>Maintenance</html>".to_vec());
    assert_failed(&site.download(&folder, "--download 35"), &folder, "has no column");
    assert!(!folder.path("base.index.download").join(LOCALITIES).exists());
    site.take_log();

    site.put(LOCALITIES, gzipped(LOCALITY_ROWS));
    assert_indexed(&site.download(&folder, "--download 35"), &folder);
    assert_eq!(site.take_log(), [format!("{ADDRESSES} {}", gzipped(BASE).len()), format!("{LOCALITIES} 0")]);
}

#[test]
fn the_proxy_variables_are_honoured() {
    let (site, proxy, folder) = (Site::start(&[]), Site::start(&[]), with_old_index());
    let mut command =
        folder.command(&format!("index -o base.index --download 35 --download-from {}/csv/", site.url));
    assert_indexed(&finish(command.env("http_proxy", &proxy.url), b""), &folder);
    assert!(site.take_log().is_empty() && !proxy.take_log().is_empty());
    assert_indexed(&finish(command.env("ALL_PROXY", proxy.url.replace("http", "socks5")), b""), &folder);
    assert!(site.take_log().is_empty() && proxy.take_log()[0] == "SOCKS");
    assert_indexed(&finish(command.env("NO_PROXY", "127.0.0.1"), b""), &folder);
    assert!(!site.take_log().is_empty() && proxy.take_log().is_empty());
}
