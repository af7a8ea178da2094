//! What is sent, how fast, and what becomes of calls that fail.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::Value;

use crate::common::{EXAMPLE, Finished, Folder, copy_of, finish, json_lines};
use crate::mock::{Mock, NOTHING};

fn streets(count: usize) -> Folder {
    Folder::with("in.txt", (1..=count).map(|number| format!("{number} rue Haute Caen\n")).collect::<String>())
}

fn command(mock: &Mock, flags: &str) -> String {
    format!("geocode --input in.txt --output out.jsonl --geocoder {} {flags}", mock.url)
}

fn geocode(folder: &Folder, mock: &Mock, flags: &str) -> Finished {
    folder.run(&command(mock, flags))
}

#[test]
fn only_the_query_is_sent_and_only_once() {
    let mock = Mock::start(|_, _| NOTHING);
    let folder = Folder::with(
        "in.txt",
        format!("{EXAMPLE}\nMarie Dupont BP 12\nmme titi, 1 R. de la Victoire, Paris\n"),
    );
    let finished = geocode(&folder, &mock, "");
    assert_eq!(mock.queries(), ["q=1 rue de la victoire paris&autocomplete=0&limit=10"]);
    assert!(finished.status == 0 && finished.stderr.contains(&mock.url), "{}", finished.stderr);
    let rows: Vec<Value> = json_lines(&folder.read("out.jsonl"));
    let reasons: Vec<_> = rows.iter().map(|row| &row["geocode"]["reason"]).collect();
    assert_eq!(reasons, ["not_found", "no_query", "not_found"]);
    assert_eq!(folder.names(), "in.txt out.jsonl");
}

#[test]
fn a_name_beside_a_number_is_not_sent() {
    let mock = Mock::start(|_, _| NOTHING);
    let folder = Folder::with("in.txt", "Dupont Jean 1985\nDupont Marie 45 ans\n12 Jean Dupont\n");
    assert_eq!((geocode(&folder, &mock, "").status, mock.queries()), (0, vec![]));
}

#[test]
fn the_raw_text_is_sent_only_on_request() {
    let mock = Mock::start(|_, _| NOTHING);
    let folder = Folder::with("in.txt", EXAMPLE);
    let finished = geocode(&folder, &mock, "--report report.html --compare-raw");
    assert!(finished.stderr.contains("names and all"), "{}", finished.stderr);
    assert!(mock.queries().iter().any(|query| query.contains(EXAMPLE)));
    assert_eq!(crate::report::data_of(&folder)["run"]["comparesRaw"], true);
}

#[test]
fn the_chosen_models_places_tell_a_town_from_a_persons_name() {
    let model = copy_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("models/small"));
    let gazetteer = model.path().join("gazetteer.safetensors");
    // With tables of zeros, it knows no place.
    let mut bytes = std::fs::read(&gazetteer).unwrap();
    let header_length = u64::from_le_bytes(*bytes.first_chunk().unwrap()) as usize;
    bytes[8 + header_length..].fill(0);
    std::fs::write(gazetteer, bytes).unwrap();
    std::fs::remove_file(model.path().join("SHA256SUMS")).unwrap();

    let mock = Mock::start(|_, _| NOTHING);
    let folder = Folder::with("in.txt", "Marseille\n");
    let finished = geocode(&folder, &mock, &format!("--model {}", model.path().display()));
    assert_eq!((finished.status, mock.queries().len()), (0, 0), "{}", finished.stderr);
    geocode(&folder, &mock, "");
    assert_eq!(mock.queries(), ["q=marseille&autocomplete=0&limit=10"]);
}

#[test]
fn calls_keep_to_the_rate_and_all_stop_for_a_429() {
    let mock =
        Mock::start(
            |call, _| if call == 0 { Some(("429 Too Many\r\nRetry-After: 2", "<html>")) } else { NOTHING },
        );
    let finished = geocode(&streets(3), &mock, "--rate 2 --retries 0");
    assert!(finished.status == 0 && finished.stderr.contains("will take about"), "{}", finished.stderr);
    let [_, resumed, _, last] = mock.seconds()[..] else { panic!() };
    assert!(resumed >= 2.0 && last >= 3.0, "{:?}", mock.seconds());
}

#[test]
fn a_temporary_failure_is_retried() {
    let mock = Mock::start(|call, _| if call == 0 { Some(("502 Bad Gateway", "")) } else { NOTHING });
    assert_eq!((geocode(&streets(1), &mock, "").status, mock.queries().len()), (0, 2));
}

#[test]
fn a_failed_call_is_an_error_on_its_row_which_keeps_its_parse_and_alone_is_asked_again() {
    let replies = [
        None,
        Some(("500 Oops", "")),
        Some(("200 OK", "<html>")),
        Some(("200 OK", "{}")),
        Some(("302 Found\r\nLocation: /elsewhere", "")),
        NOTHING,
    ];
    let mock = Mock::start(
        move |call, query| if call < 6 { replies[usize::from(query.as_bytes()[2] - b'1')] } else { NOTHING },
    );
    let folder = streets(6);
    assert_eq!(geocode(&folder, &mock, "--retries 0 --timeout 2s").status, 3);
    let rows: Vec<Value> = json_lines(&folder.read("out.jsonl"));
    for (row, cause) in rows.iter().zip(["timeout", "500", "GeoJSON", "GeoJSON", "302"]) {
        assert!(row["error"]["message"].as_str().unwrap().contains(cause), "{row}");
        assert!(row["geocode"]["reason"] == "error" && row["fields"]["nom_commune"] == "Caen");
    }
    assert_eq!(
        (
            geocode(&folder, &mock, "").status,
            mock.queries().iter().filter(|query| query.contains("haute")).count(),
            folder.names().as_str()
        ),
        (0, 11, "in.txt out.jsonl")
    );
}

#[test]
fn an_outage_stops_the_run_with_no_output() {
    for reply in [("503 Down", ""), ("429 Too Many\r\nRetry-After: 86400", "")] {
        let mock = Mock::start(move |_, _| Some(reply));
        let folder = streets(500);
        let finished = geocode(&folder, &mock, "--retries 0");
        assert!(finished.status == 1 && finished.stderr.contains("is not answering"), "{}", finished.stderr);
        assert!(mock.queries().len() < 60 && !folder.path("out.jsonl").exists());
    }
}

#[test]
fn an_outage_with_few_queries_leaves_the_old_output() {
    let mock = Mock::start(|_, _| Some(("503 Down", "")));
    let folder = streets(2);
    std::fs::write(folder.path("out.jsonl"), "yesterday's").unwrap();
    let finished = geocode(&folder, &mock, "--retries 0");
    assert!(finished.status == 1 && finished.stderr.contains("is not answering"), "{}", finished.stderr);
    assert_eq!([folder.read("out.jsonl"), folder.names()], ["yesterday's", "in.txt out.jsonl"]);
}

#[test]
fn a_row_abroad_is_never_sent() {
    let mock = Mock::start(|_, _| NOTHING);
    let table = "adresse;pays\n12 rue Haute 7000 Mons;Belgique\nHauptstraße 5, 10827 Berlin;\n";
    let folder = Folder::with("in.csv", table);
    let flags = "--input in.csv --format jsonl --report report.html --compare-raw";
    for model in ["small", "base"] {
        let finished = folder.run(&format!("geocode --geocoder {} --model {model} {flags}", mock.url));
        let rows: Vec<Value> = json_lines(&finished.stdout);
        assert_eq!([&rows[0]["geocode"]["reason"], &rows[1]["geocode"]["reason"]], ["abroad"; 2], "{model}");
    }
    assert_eq!(mock.queries(), [""; 0]);
}

#[test]
fn a_killed_run_resumes_from_its_private_journal() {
    let mock = Mock::start(|call, _| if (20..28).contains(&call) { None } else { NOTHING });
    let folder = streets(50);
    let mut child = folder.command(&command(&mock, "--timeout 1m")).spawn().unwrap();
    while mock.queries().len() < 28 {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::yield_now();
    }
    child.kill().unwrap();
    child.wait().unwrap();
    let journal = folder.path("out.jsonl.journal");
    assert_eq!(folder.names(), "in.txt out.jsonl.journal");
    assert_eq!(journal.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    std::fs::write(&journal, folder.read("out.jsonl.journal") + "[123,[{\"id").unwrap();

    assert_eq!(geocode(&folder, &mock, "").status, 0);
    assert_eq!((mock.queries().len(), folder.read("out.jsonl").lines().count()), (28 + 30, 50));
    assert!(!journal.exists());
}

#[test]
fn neither_the_report_nor_the_journal_can_overwrite_another_file() {
    let mock = Mock::start(|_, _| NOTHING);
    let folder = Folder::with("out.csv.journal", "Caen\n");
    for flags in ["--report out.csv.journal", "--output a.csv --report ./a.csv", "--output out.csv"] {
        assert_eq!(
            folder.run(&format!("geocode --input out.csv.journal --geocoder {} {flags}", mock.url)).status,
            2,
            "{flags}"
        );
    }
    assert_eq!((folder.read("out.csv.journal").as_str(), mock.queries().len()), ("Caen\n", 0));
}

#[test]
fn a_run_of_queries_that_always_fail_is_no_outage() {
    let mock = Mock::start(|_, query| if query.contains("haute") { Some(("500 Oops", "")) } else { NOTHING });
    let finished = geocode(&streets(40), &mock, "--retries 0");
    assert!(finished.status == 3 && finished.stderr.contains("answered 500"), "{}", finished.stderr);
}

#[test]
fn a_missing_temporary_folder_is_named() {
    let mock = Mock::start(|_, _| NOTHING);
    let folder = streets(1);
    let finished = finish(folder.command(&command(&mock, "")).env("TMPDIR", folder.path("missing")), b"");
    let names_the_cause = finished.stderr.contains("/missing") && finished.stderr.contains("TMPDIR");
    assert!(finished.status == 1 && names_the_cause, "{}", finished.stderr);
    assert_eq!(folder.names(), "in.txt");
}
