//! `parse`, `eval` and `synth`, run as a user runs them.

mod common;

use std::io::{BufRead, BufReader, Write};

use common::{EXAMPLE, facteur, json_lines, run};
use serde_json::{Value, json};

fn parse(stdin: &[u8]) -> (i32, Vec<Value>) {
    let finished = run(&["parse", "--format", "jsonl", "--threads", "3"], stdin);
    (finished.status, json_lines(&finished.stdout))
}

#[test]
fn an_argument_gives_a_table_with_control_characters_escaped() {
    let finished = run(&["parse", &format!("{EXAMPLE}\x1b")], b"");
    assert_eq!(finished.status, 0);
    assert!(finished.stdout.starts_with(&format!("{EXAMPLE}\\u{{1b}}\n")));
    assert!(finished.stdout.contains("  nom_voie        rue de la victoire"));
}

#[test]
fn jsonl_has_the_text_and_every_field_but_tokens() {
    let (status, rows) = parse(EXAMPLE.as_bytes());
    assert_eq!(status, 0);
    let keys: Vec<_> = rows[0].as_object().unwrap().keys().map(String::as_str).collect();
    assert_eq!(
        keys,
        ["abroad", "citycode", "confidence", "country", "fields", "normalized", "query", "spans", "text"]
    );
    assert_eq!(rows[0]["query"], "1 rue de la victoire paris");
}

#[test]
fn every_line_is_answered_in_order_blank_ones_too() {
    let lines: Vec<_> =
        (0..5000).map(|n| if n % 7 == 0 { String::new() } else { format!("{n} rue Haute") }).collect();
    let (_, rows) = parse((lines.join("\n") + "\n").as_bytes());
    assert!(rows.iter().map(|row| row["text"].as_str().unwrap()).eq(&lines));
    assert_eq!(rows[4999]["spans"][0]["text"], "4999");
}

#[test]
fn files_as_windows_and_excel_save_them_read_the_same() {
    let clean = "4 allée des Lilas\nCréteil\n";
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [windows.into_bytes(), utf16, clean.replace('\n', "\r").into_bytes()] {
        assert_eq!(parse(&saved), parse(clean.as_bytes()));
    }
}

#[test]
fn a_stray_carriage_return_adds_no_row() {
    let (_, rows) = parse(b"4 rue Haute\rBrest\r\r\nCaen\n");
    assert_eq!(rows.iter().map(|row| &row["query"]).collect::<Vec<_>>(), ["4 rue haute brest", "caen"]);
}

#[test]
fn json_lines_are_recognised_however_they_are_spaced() {
    assert_eq!(parse(b"\n { \"text\": \"Brest\" }\n"), parse(b"Brest"));
}

#[test]
fn eval_reads_what_parse_writes() {
    let parsed = run(&["parse", "--format", "jsonl", EXAMPLE], b"").stdout;
    assert!(run(&["eval", "-"], parsed.as_bytes()).stdout.contains("100.00%"));
}

#[test]
fn a_bad_row_carries_its_error_and_the_rest_go_on() {
    let too_long = json!({"text": "é".repeat(1001)}).to_string();
    let lines = [
        too_long.as_bytes(),
        b"{\"text\": \"Zo\xc3\xa9, Cr\xe9teil\"}",
        b"{\"text\"",
        b"{}",
        b"",
        br#"{"text": "Brest"}"#,
    ];
    let (status, rows) = parse(&lines.join(&b'\n'));
    assert_eq!((status, rows.len()), (3, 5));
    for (row, cause) in rows.iter().zip([
        "1000 characters",
        "line 2 is only partly UTF-8",
        "line 3",
        "line 4 has no \"text\"",
    ]) {
        assert!(row["error"]["message"].as_str().unwrap().contains(cause), "{row}");
        assert!(row.get("fields").is_none());
    }
    assert_eq!(rows[4]["fields"], json!({"nom_commune": "Brest"}));
}

#[test]
fn a_line_is_answered_before_the_input_ends() {
    let mut child = facteur(&["parse"]).spawn().unwrap();
    writeln!(child.stdin.as_mut().unwrap(), "Brest").unwrap();
    assert_eq!(BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap(), "Brest");
    assert!(child.wait().unwrap().success());
}

#[cfg(feature = "cuda")]
#[test]
fn a_gpu_is_looked_for_only_when_the_job_is_large() {
    let looks_for_gpu = |lines: usize, flags: &str| {
        let text = "\n".repeat(lines);
        let folder = common::Folder::with("a.txt", &text);
        let mut command = folder.command(&format!("parse --device auto --threads 1 {flags}"));
        // It says which device it then uses, with or without a GPU.
        common::finish(command.env("RUST_LOG", "info"), text.as_bytes()).stderr.contains("using ")
    };
    for flags in ["--input a.txt", "--input -"] {
        assert_eq!([100, 51_000].map(|lines| looks_for_gpu(lines, flags)), [false, true], "{flags}");
    }
}

#[test]
fn failures_exit_with_1_and_wrong_usage_with_2() {
    for (args, status, cause) in [
        (&["parse", "--input", "absent.txt"][..], 1, "absent.txt"),
        (&["parse", "--input", "addresses.csv", "--column", "absent"], 2, "its columns are"),
        (&["parse", "--model", "absent", "Brest"], 1, "small, base or a directory"),
        (&["parse", "--device", "cuda:999", "Brest"], 1, "cannot use the GPU cuda:999"),
        (&["parse", "--device", "cuda:x", "Brest"], 2, "cuda:N"),
        (&["eval", "odd.jsonl"], 1, "line 1"),
        (&["calibrate", "odd", "labelled.jsonl"], 1, "add more"),
        (&["synth", "addresses.csv", "--rows", "traps.jsonl", "--encode-for", "odd"], 1, "has no label"),
        (&["synth", "addresses.csv", "--rows", "traps.jsonl", "--rows-rate", "2"], 2, "0 to 1"),
        (&["parse", "addresses.csv"], 2, "--input addresses.csv"),
        (&["serve", "--listen", "50051"], 2, "a host and a port"),
        (&["calibrate", "small", "labelled.jsonl"], 1, "copy"),
        (&["parse", "--threads", "0"], 2, "--threads"),
        (&["serve", "--queue-size", "15"], 2, "16"),
    ] {
        let finished = run(args, b"");
        assert_eq!((finished.status, finished.stdout.as_str()), (status, ""), "{args:?}");
        assert!(finished.stderr.contains(cause), "{}", finished.stderr);
    }
}

#[test]
fn eval_scores_rows_and_shows_the_wrong_ones_on_request() {
    let right = json!({"text": "29200 Brest", "fields": {"code_postal": "29200", "nom_commune": "BREST"}});
    let wrong =
        json!({"text": "14000 Caen Cedex", "fields": {"code_postal": "14000", "nom_commune": "Caen"}});
    let rows = format!("{right}\n{wrong}\n");
    let report = run(&["eval", "-"], rows.as_bytes()).stdout;
    let squeezed = report.split_whitespace().collect::<Vec<_>>().join(" ");
    for line in [
        "full parse 50.00%",
        "core parse 100.00%",
        "100.00% of rows, 50.00% of them right",
        "cedex 0.00% - 0",
        "nom_commune 100.00% 100.00% 2",
    ] {
        assert!(squeezed.contains(line), "{report}");
    }
    let mistake = "14000 Caen Cedex\n  cedex: expected nothing, found \"Cedex\"\n";
    assert_eq!(run(&["eval", "-", "--errors"], rows.as_bytes()).stdout, format!("{mistake}{report}"));
}

#[test]
fn calibrate_brings_confidence_to_the_share_of_rows_that_are_right() {
    let model = common::copy_of(&common::fixture("../../models/small"));
    let directory = model.path().to_str().unwrap();
    let mut rows: Vec<Value> = json_lines(&run(&["synth", "addresses.csv", "--count", "3000"], b"").stdout);
    rows.retain(|row| row["text"].as_str().unwrap().len() < 200);
    rows.iter_mut().step_by(3).for_each(|row| row["fields"] = json!({"bp": "never found"}));
    let rows: String = rows.iter().map(|row| format!("{row}\n")).collect();
    assert!(run(&["calibrate", directory, "-"], rows.as_bytes()).stdout.contains("0.5 to 0.9"));

    let parses: Vec<Value> =
        json_lines(&run(&["parse", "--model", directory, "--format", "jsonl"], rows.as_bytes()).stdout);
    let claimed =
        parses.iter().map(|parse| parse["confidence"].as_f64().unwrap()).sum::<f64>() / parses.len() as f64;
    assert!((0.58..0.68).contains(&claimed), "{claimed}");
}

#[test]
fn synth_writes_until_its_reader_leaves_and_then_ends_quietly() {
    let mut child = facteur(&["synth", "addresses.csv"]).spawn().unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().take(2000).count(), 2000);
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn faithful_examples_keep_the_number_and_postcode_of_their_row() {
    let table = std::fs::read_to_string(common::fixture("addresses.csv")).unwrap();
    let mut checked = 0;
    for seed in 0..20 {
        for row in json_lines::<Value>(
            &run(&["synth", "addresses.csv", "--faithful", "--seed", &seed.to_string()], b"").stdout,
        ) {
            let source: Vec<_> = table
                .lines()
                .map(|line| line.split(';').collect::<Vec<_>>())
                .find(|cells| row["id"] == cells[0])
                .unwrap();
            for (label, column) in [("numero", 1), ("code_postal", 4)] {
                let Some(value) = row["fields"][label].as_str().filter(|_| !source[column].is_empty()) else {
                    continue;
                };
                assert!(value.replace(' ', "").contains(source[column].trim_start_matches('0')), "{row}");
                checked += 1;
            }
        }
    }
    assert!(checked > 50);
}

#[test]
fn every_help_has_an_example_and_completions_know_the_flags() {
    for command in ["", "serve", "parse", "geocode", "eval", "bench", "synth", "calibrate", "completions"] {
        let words: Vec<_> = command.split_whitespace().chain(["--help"]).collect();
        let help = run(&words, b"").stdout;
        assert!(help.contains(&format!(":\n  facteur {command}")) && !help.contains('\x1b'), "{help}");
    }
    assert!(run(&["completions", "bash"], b"").stdout.contains("--metrics-listen"));
}
