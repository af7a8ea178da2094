//! Which index a command uses when it is given none.

#![cfg(unix)]

use std::io::{BufRead, BufReader};
use std::process::Command;

use crate::common::{Finished, Folder, finish};
use crate::{BASE, index_bytes};

const GEOCODE: &str = "geocode --format jsonl --input rows.csv";

fn home() -> Folder {
    let folder = Folder::with("base.csv", BASE);
    std::fs::write(folder.path("rows.csv"), "adresse\n5 avenue Victor Hugo Caen\n").unwrap();
    folder
}

fn at_home(folder: &Folder, words: &str) -> Command {
    let mut command = folder.command(words);
    command.env("HOME", folder.path(""));
    command
}

fn run(folder: &Folder, words: &str) -> Finished {
    finish(&mut at_home(folder, words), b"")
}

#[test]
fn with_no_index_a_command_stops_and_says_how_to_get_one() {
    let folder = home();
    // With no row, so that nothing could be sent even if this broke.
    for words in ["geocode", "serve --listen 127.0.0.1:0 --index"] {
        let run = run(&folder, words);
        assert_eq!((run.status, run.stdout.as_str()), (2, ""), "{}", run.stderr);
        assert!(run.stderr.contains("facteur index --download france"), "{}", run.stderr);
    }
}

#[test]
fn the_variable_comes_before_the_users_own_index() {
    let folder = home();
    assert_eq!(run(&folder, "index base.csv").status, 0);
    assert!(folder.path(".local/share/facteur/addresses.index").is_file());
    assert!(run(&folder, GEOCODE).stdout.contains("14118_0020_00005"));

    std::fs::write(folder.path("other.index"), index_bytes(&BASE.replace("14118_0020", "14118_0021")))
        .unwrap();
    let with_variable = |path| finish(at_home(&folder, GEOCODE).env("FACTEUR_INDEX", path), b"");
    assert!(with_variable("other.index").stdout.contains("14118_0021_00005"));
    assert!(with_variable("absent.index").stderr.contains("cannot read absent.index"));
}

#[test]
fn a_server_starts_on_the_users_own_index() {
    let folder = home();
    run(&folder, "index base.csv");
    let mut server = at_home(&folder, "serve --index --listen 127.0.0.1:0").spawn().unwrap();
    let mut log = BufReader::new(server.stderr.take().unwrap()).lines();
    let has_started = log.any(|line| line.unwrap().contains("listening on"));
    server.kill().unwrap();
    server.wait().unwrap();
    assert!(has_started);
}

#[test]
fn a_file_named_national_is_not_taken_for_the_service() {
    let run = Folder::with("national", index_bytes(BASE)).run("geocode --geocoder national");
    assert_eq!(run.status, 2);
    assert!(run.stderr.contains("./national"), "{}", run.stderr);
}
