//! Users' tables, in and out of `parse`.

mod common;

use std::fs;

use calamine::{Data, Reader, Xlsx};
use common::{Finished, Folder, json_lines};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
use serde_json::{Value, json};

const CLEAN: &str = "nom;Adresse\nZoé;4 allée des Lilas Brest\nLéo;\"12-14 rue Haute\nCaen\"\n";
const OURS: &str =
    "numero;rep;nom_voie;code_postal;nom_commune;cedex;arrondissement;bp;query;confidence;error";

fn parse(name: &str, bytes: impl AsRef<[u8]>, flags: &str) -> Finished {
    Folder::with(name, bytes).run(&format!("parse --input {name} {flags}"))
}

fn rows(name: &str, bytes: impl AsRef<[u8]>, flags: &str) -> Vec<Value> {
    let finished = parse(name, bytes, &format!("--format jsonl {flags}"));
    assert!(matches!(finished.status, 0 | 3), "{}", finished.stderr);
    json_lines(&finished.stdout)
}

fn sheet(folder: &Folder, name: &str) -> Vec<Vec<Data>> {
    let mut workbook: Xlsx<_> = calamine::open_workbook(folder.path(name)).unwrap();
    assert!(workbook.worksheet_formula("Sheet1").unwrap().is_empty());
    workbook.worksheet_range("Sheet1").unwrap().rows().map(Vec::from).collect()
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let expected = rows("a.csv", CLEAN, "");
    assert_eq!([&expected[0]["nom"], &expected[1]["query"]], ["Zoé", "12 rue haute caen"]);
    let tabs = CLEAN.replace(';', "\t");
    let saved: [(&str, Vec<u8>); 9] = [
        ("a.csv", format!("Export;2026\n{CLEAN}").into()),
        ("a.csv", CLEAN.replace(';', ",").into()),
        ("a.tsv", tabs.clone().into()),
        ("a.txt", format!("\u{feff}{tabs}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("a.csv", encoding_rs::WINDOWS_1252.encode(CLEAN).0.into()),
        ("A.CSV", format!("\u{feff}{}", CLEAN.replace("t\n", "t\r\n").replace("sse\n", "sse\r\n")).into()),
        ("a.csv", format!("Adresses, en 2026;\n\n;\n{CLEAN}").into()),
        ("a.csv", format!("sep=;\n{}", CLEAN.trim_end()).into()),
        ("a.csv", CLEAN.replace("Léo", "\n;\n ; \nLéo").into()),
    ];
    for (name, bytes) in saved {
        assert_eq!(rows(name, &bytes, ""), expected, "{}", String::from_utf8_lossy(&bytes));
    }
    assert_eq!(
        json_lines::<Value>(&common::run(&["parse", "--format", "jsonl"], CLEAN.as_bytes()).stdout),
        expected
    );
}

#[test]
fn the_first_accent_may_come_late_and_the_guess_can_be_overruled() {
    let late = |accent: &[u8]| {
        [format!("note;adresse\n{};Caen\nx;Cr", "x".repeat(1 << 20)).as_bytes(), accent, b"teil\n"].concat()
    };
    for (accent, flags) in [(&b"\xe9"[..], ""), ("é".as_bytes(), ""), (b"\x8e", "--encoding macintosh")] {
        assert_eq!(rows("a.csv", late(accent), flags)[1]["text"], "Créteil");
    }
}

#[test]
fn columns_are_named_loosely_and_joined_with_their_postcodes_mended() {
    let table = "Ville;N° et  Rue;Code Postal\nTournon;4 rue Haute;7300\nTournon;;7300.0\n";
    let rows = rows("a.csv", table, "--column n_et_rue --column CODEPOSTAL --column ville");
    assert_eq!(
        [&rows[0]["text"], &rows[1]["text"], &rows[1]["Code Postal"]],
        ["4 rue Haute 07300 Tournon", "07300 Tournon", "7300.0"]
    );
}

#[test]
fn a_lone_column_keeps_its_commas_and_an_email_column_is_no_rival() {
    assert_eq!(rows("a.csv", "adresse\n4, rue Haute; Caen\n", "")[0]["text"], "4, rue Haute; Caen");
    assert_eq!(rows("a.csv", "Adresse e-mail,adresse postale\na@b.fr,Caen\n", "")[0]["text"], "Caen");
}

#[test]
fn what_is_ambiguous_or_broken_stops_with_its_cause() {
    for (table, flags, status, cause) in [
        ("adresse 1;adresse 2\nadresse inconnue;x\n", "", 2, r#"its columns are "adresse 1", "adresse 2""#),
        ("nom;lieu\nZoé;adresse inconnue\n", "", 2, r#"its columns are "nom", "lieu""#),
        ("4 rue Haute\nCaen\n", "", 2, "--column"),
        (
            "Liste des adresses;;\nnom;rue;ville\nZoé;rue Haute;Caen\n",
            "",
            2,
            r#"its columns are "nom", "rue""#,
        ),
        (CLEAN, "--column rue", 2, r#"no column "rue""#),
        ("rue;Rue\na;b\n", "--column RUE", 2, "several columns"),
        ("nom;adresse\nZoé;Caen\nLéo;\"Brest\nEva;Nice\n", "", 1, "opened on line 3"),
        ("nom;adresse\r\n\r\nZoé;Caen\r\nLéo;\"Brest\r\nEva;Nice", "", 1, "opened on line 4"),
        ("", "", 1, "empty"),
        ("a\0d\0r\0", "", 1, "utf-16le"),
    ] {
        let folder = Folder::with("a.csv", table);
        fs::write(folder.path("out.csv"), "before").unwrap();
        let finished = folder.run(&format!("parse --input a.csv --output out.csv {flags}"));
        assert!(finished.status == status && finished.stderr.contains(cause), "{table}: {}", finished.stderr);
        assert_eq!((folder.read("out.csv"), folder.names()), ("before".into(), "a.csv out.csv".into()));
    }
}

#[test]
fn csv_keeps_its_separator_and_cells_and_defuses_formulas() {
    let finished = parse("a.csv", "=x;code_postal;adresse\n=1+1;-1,5;Créteil\nshort\na;b;Caen;extra\n", "");
    let lines: Vec<_> = finished.stdout.lines().collect();
    assert_eq!(
        lines[0],
        format!("\u{feff}'=x;code_postal;adresse;{}", OURS.replace("code_postal", "facteur_code_postal"))
    );
    assert!(lines[1].starts_with("'=1+1;-1,5;Créteil;;;;;Créteil;;;;creteil;0."), "{}", lines[1]);
    assert!(lines[2].starts_with("short;;;") && lines[2].split(';').count() == 14);
    assert!(lines[3].contains("line 4 has 4 cells") && lines[3].ends_with(";extra"), "{}", lines[3]);
    assert!(finished.status == 3 && finished.stderr.contains("rows: 3\nrows that carry an error: 1"));
}

#[test]
fn json_keeps_every_key_in_order_and_every_digit() {
    let lines = "{\"z\":12345678901234567890.10,\"text\":\"Caen\",\"query\":[1]}\n{\"late\":\"=1\",\"text\":\"Brest\"}\n";
    let json = parse("a.jsonl", lines, "--format jsonl").stdout;
    assert!(
        json.starts_with(r#"{"z":12345678901234567890.10,"input_query":[1],"text":"Caen","spans""#),
        "{json}"
    );
    let csv = common::run(&["parse", "--format", "csv"], lines.as_bytes()).stdout;
    assert!(csv.starts_with("\u{feff}z,text,query,late,numero") && csv.contains("\n,Brest,,'=1,"), "{csv}");
    assert_eq!(
        rows("a.jsonl", r#"{"CP": 7300, "ville": "Tournon"}"#, "--column cp --column ville")[0]["text"],
        "07300 Tournon"
    );
}

#[test]
fn a_workbook_gets_typed_cells() {
    let folder = Folder::with(
        "a.csv",
        "a;b;c;d;cp;adresse\n07300;12-14;=1+1;-3,5;75002;12-14 rue Haute 07300 Tournon\n",
    );
    assert_eq!(folder.run("parse --input a.csv --output out.xlsx").status, 0);
    let (row, text) = (&sheet(&folder, "out.xlsx")[1], |text: &str| Data::String(text.into()));
    assert_eq!(row[..5], [text("07300"), text("12-14"), text("=1+1"), Data::Float(-3.5), text("75002")]);
    assert_eq!([&row[6], &row[9]], [&text("12-14"), &text("07300")]);
    assert!(matches!(row[15], Data::Float(confidence) if confidence > 0.5));
}

#[test]
fn a_workbook_is_read_from_the_sheet_with_the_addresses_and_keeps_its_types() {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().write(0, 0, "Fichier des adresses").unwrap();
    let clients = workbook.add_worksheet();
    clients
        .write(0, 0, "Nos clients")
        .unwrap()
        .write_row(2, 0, ["Rue", "CP", "Depuis", "Actif", "Code"])
        .unwrap();
    clients.write(4, 0, "4 rue Haute").unwrap().write(4, 1, 7300).unwrap().write(4, 3, true).unwrap();
    let shown_as = |code| Format::new().set_num_format(code);
    clients
        .write_with_format(4, 2, ExcelDateTime::from_ymd(2024, 3, 1).unwrap(), &shown_as("dd/mm/yyyy"))
        .unwrap();
    clients.write_with_format(4, 4, 42, &shown_as("0000")).unwrap();
    let folder = Folder::with("a.xlsx", workbook.save_to_buffer().unwrap());

    let command = "parse --input a.xlsx --column rue --column cp";
    let [row] = &json_lines::<Value>(&folder.run(&format!("{command} --format jsonl")).stdout)[..] else {
        panic!()
    };
    let found = ["text", "CP", "Depuis", "Actif", "Code"].map(|key| &row[key]);
    assert_eq!(json!(found), json!(["4 rue Haute 07300", 7300, "2024-03-01", true, "0042"]));
    folder.run(&format!("{command} --output out.xlsx"));
    let row = &sheet(&folder, "out.xlsx")[1];
    assert!(
        matches!(row[1..4], [Data::Float(7300.0), Data::DateTime(date), Data::Bool(true)] if date.as_f64() == 45352.0)
    );
}

#[test]
fn the_input_is_never_overwritten_under_any_name() {
    let folder = Folder::with("a.csv", CLEAN);
    fs::hard_link(folder.path("a.csv"), folder.path("b.csv")).unwrap();
    for output in ["a.csv", "./a.csv", "b.csv"] {
        assert_eq!(folder.run(&format!("parse --input a.csv --output {output}")).status, 2);
    }
    let piped =
        folder.command("parse --output a.csv").stdin(fs::File::open(folder.path("a.csv")).unwrap()).output();
    assert_eq!((piped.unwrap().status.code(), folder.read("a.csv")), (Some(2), CLEAN.into()));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::with("a.txt", "Caen\n".repeat(20_000));
    let mut child = folder.command("parse --input a.txt --format csv").spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn neither_an_unnamed_index_nor_a_row_that_speaks_of_addresses_misleads() {
    assert_eq!(rows("a.csv", ",adresse\n0,22 rue Haute\n1,4 rue Basse\n", "")[0]["text"], "22 rue Haute");
    assert_eq!(rows("a.csv", "nom;adresse;\nA;Caen;\nB;adresse inconnue;NPAI\nC;Brest;\n", "").len(), 3);
    assert_eq!(rows("a.csv", "nom;adresse client;type\nA;Caen;Adresse postale\nB;Brest;x\n", "").len(), 2);
    assert_eq!(rows("a.csv", "nom,adresse\nA,\"12,rue Haute\nCaen\"\n", "")[0]["query"], "12 rue haute caen");
    assert_eq!(rows("a.csv", "Clients 2026\nadresse\nCaen\n", "").len(), 1);
    assert_eq!(rows("a.txt", "Adresse, 4 rue Haute\nCaen\n", "").len(), 2);
}

#[test]
fn rows_run_together_by_stray_quotes_carry_an_error() {
    let rows = rows("a.csv", "nom;adresse\nA;\"Le Clos\nB;Caen\nC;\"Les Pins\" Brest\nD;Nice\n", "");
    assert!(rows[0]["error"]["message"].as_str().unwrap().contains("stray quote on line 2"), "{rows:?}");
}

#[test]
fn one_odd_line_does_not_decide_the_encoding() {
    let windows = b"adresse\nRUE REN\xc9\xa0COTY\nCr\xe9teil\nLa Fert\xe9";
    assert_eq!(rows("a.csv", windows, "")[2]["text"], "La Ferté");
    assert_eq!(rows("a.txt", b"Orl\xe9ans\nS\xc3\xa8te\n", "")[1]["text"], "Sète");
    assert_eq!(rows("a.txt", "\u{feff}Sète", "--encoding windows-1252")[0]["text"], "Sète");
}

#[test]
fn a_key_that_no_row_has_is_wrong_usage() {
    assert_eq!(
        parse("a.jsonl", r#"{"rue": "rue Haute", "ville": "Caen"}"#, "--column rue --column vile").status,
        2
    );
}
