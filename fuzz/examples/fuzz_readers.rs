//! Feeds libFuzzer's inputs to the reader that `FUZZ_READER` names. An error is a fine answer, and a panic is not.

#![no_main]

#[path = "../../tests/index/forged.rs"]
mod forged;

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::panic;
use std::sync::LazyLock;
use std::time::Duration;

use facteur::Gazetteer;
use facteur::geocode::{Decisions, Geocoder};
use facteur::internal::tables::{ReadOptions, Upload};

const INDEX: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/index/format-2.index");

libfuzzer_sys::fuzz_target!(init: allow_panics_in_fst(), |bytes: &[u8]| {
    match std::env::var("FUZZ_READER").unwrap().as_str() {
        "index" => forged::open(bytes).iter().for_each(forged::look_up_places),
        "decisions" => decisions(bytes),
        "csv" => csv(bytes),
        "queries" => query(bytes),
        other => panic!("there is no reader {other}"),
    }
});

/// The index catches those. One that it misses still ends the run, when it reaches libFuzzer.
fn allow_panics_in_fst() {
    let abort = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !info.location().is_some_and(|location| location.file().contains("/fst-")) {
            abort(info);
        }
    }));
}

fn decisions(bytes: &[u8]) {
    static GEOCODER: LazyLock<Geocoder> = LazyLock::new(|| Geocoder::load(INDEX).unwrap());
    let Ok(decisions) = Decisions::open(forged::saved(bytes)) else { return };
    let found = GEOCODER.locate_parse(Gazetteer::built_in(), forged::PARSES.get(4).unwrap()).unwrap();
    for cell in String::from_utf8_lossy(bytes).split([';', '\n']) {
        GEOCODER.decide(&decisions, cell, found.clone()).unwrap();
    }
}

/// After the table, each null byte starts a value of `--column`. An empty one asks for points.
fn csv(bytes: &[u8]) {
    let mut parts = bytes.split(|&byte| byte == 0);
    let table = parts.next().unwrap().to_vec();
    let mut columns: Vec<_> = parts.map(|name| String::from_utf8_lossy(name).into_owned()).collect();
    let has_points = columns.pop_if(|name| name.is_empty()).is_some();
    let options = ReadOptions { columns, has_points, ..ReadOptions::default() };
    let Ok(upload) = Upload::open(table.into(), options, vec!["latitude", "result_score"], Vec::new()) else {
        return;
    };
    let mut output = upload.header();
    for rows in upload.chunks(3).into_iter().flatten().map_while(Result::ok) {
        for row in rows.iter() {
            let input = row.input();
            assert!(input.cells.iter().all(|cell| input.text.get(cell.bytes.clone()).is_some()), "{input:?}");
            assert!(row.whole_address().starts_with(row.text()));
            upload.write_row(row, std::iter::empty(), &mut output);
        }
    }
    assert!(str::from_utf8(&output).is_ok());
}

/// `bytes` are a URL's path and query.
fn query(bytes: &[u8]) {
    static SERVER: LazyLock<SocketAddr> = LazyLock::new(serve);
    let escaped =
        |&byte: &u8| if byte.is_ascii_graphic() { char::from(byte).into() } else { format!("%{byte:02X}") };
    let url: String = bytes.trim_ascii_end().iter().map(escaped).collect();
    let mut socket = TcpStream::connect(*SERVER).unwrap();
    socket.write_all(format!("GET {url} HTTP/1.0\r\n\r\n").as_bytes()).unwrap();
    let mut response = String::new();
    socket.read_to_string(&mut response).unwrap();
    assert!(matches!(response.get(9..10), Some("2" | "4")), "{url}: {response}");
}

/// Starts the server in this process, on loopback.
fn serve() -> SocketAddr {
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let command = format!(
        "facteur serve --listen {address} --metrics-listen 127.0.0.1:0 --threads 1 --device cpu --index"
    );
    let server =
        std::thread::spawn(move || facteur::internal::run(command.split(' ').chain([INDEX]).map(Into::into)));
    while TcpStream::connect(address).is_err() {
        assert!(!server.is_finished());
        std::thread::sleep(Duration::from_millis(10));
    }
    address
}
