//! Files as users save them.

use std::fs;
use std::io::Write;

use flate2::write::GzEncoder;
use serde_json::Value;

use crate::common::{self, Folder, json_lines};
use crate::{CLEAN, assert_refused, parse, rows};

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let expected = rows("a.csv", CLEAN, "");
    assert_eq!([&expected[0]["nom"], &expected[1]["query"]], ["Zoé", "12 rue haute caen"]);
    let tabs = CLEAN.replace(';', "\t");
    let mut compressed = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    compressed.write_all(CLEAN.as_bytes()).unwrap();
    let saved: [(&str, Vec<u8>); 12] = [
        ("a.csv", format!("Export;2026\n{CLEAN}").into()),
        ("a.csv", CLEAN.replace(';', ",").into()),
        ("a.csv.gz", compressed.finish().unwrap()),
        ("a.xls", tabs.clone().into()),
        ("a.csv", CLEAN.replace("t\n", "t\r").replace("sse\n", "sse\r").into()),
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
fn a_lone_column_keeps_its_commas_and_an_email_column_is_no_rival() {
    assert_eq!(rows("a.csv", "adresse\n4, rue Haute; Caen\n", "")[0]["text"], "4, rue Haute; Caen");
    assert_eq!(rows("a.csv", "Adresse e-mail,adresse postale\na@b.fr,Caen\n", "")[0]["text"], "Caen");
}

#[test]
fn what_is_ambiguous_or_broken_stops_with_its_cause() {
    for (table, flags, status, cause) in [
        ("nom;lieu\nZoé;adresse inconnue\n", "", 2, r#"its columns are "nom", "lieu""#),
        (CLEAN, "--column rue", 2, r#"no column "rue""#),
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
    for table in [
        "nom;adresse\nA;\"Le Clos\nB;Caen\nC;\"Les Pins\" Brest\nD;Nice\n",
        "nom;adresse;ville\n\"A;Le Clos;Caen\nB;Les Pins\";Brest\nC;Le Port;Nice\n",
    ] {
        let rows = rows("a.csv", table, "");
        assert!(rows[0]["error"]["message"].as_str().unwrap().contains("stray quote on line 2"), "{rows:?}");
    }
}

#[test]
fn rows_in_two_encodings_each_keep_their_accents() {
    let mixed = [b"nom;adresse\nL\xe9o;Orl\xe9ans\nAna\xefs;Caen\n", "Zoé;Sète\n".as_bytes()].concat();
    let names: Vec<_> = rows("a.csv", &mixed, "").iter().map(|row| row["nom"].clone()).collect();
    assert_eq!(names, ["Léo", "Anaïs", "Zoé"]);
    assert_refused(&parse("a.csv", &mixed, ""), 0, "read as Windows-1252: 2");
    assert_refused(&parse("a.csv", &mixed, "--encoding utf-8"), 3, "rows that carry an error: 2");
    assert_eq!(rows("a.txt", b"Orl\xe9ans\nS\xc3\xa8te\n", "")[1]["text"], "Sète");
    // Put end to end, these two cells would be one character of UTF-8.
    assert_eq!(rows("a.csv", b"nom;x;adresse\nREN\xc9;\xb0;Caen\n", "")[0]["nom"], "RENÉ");
    assert_eq!(rows("a.txt", "\u{feff}Sète", "--encoding windows-1252")[0]["text"], "Sète");
}

#[test]
fn a_row_that_is_only_partly_utf8_fails_alone_and_keeps_what_is() {
    let rows = rows("a.csv", ["nom;adresse\nA;Sète\nZoé;".as_bytes(), b"Orl\xe9ans\n"].concat(), "");
    assert!(
        rows[1]["error"]["message"].as_str().unwrap().contains("line 3 is only partly UTF-8"),
        "{rows:?}"
    );
    assert_eq!([&rows[0]["text"], &rows[1]["nom"]], ["Sète", "Zoé"]);
}

#[test]
fn other_kinds_of_file_and_broken_ones_are_refused_by_name() {
    let mut archive = zip::ZipWriter::new_stream(Vec::new());
    archive.start_file("a.csv", zip::write::SimpleFileOptions::default()).unwrap();
    for (name, bytes, kind) in [
        ("a.xls", &b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0"[..], "not a readable workbook"),
        ("a.xls", b"\xef\xbb\xbf\n<HTML><table><tr><td>Adresse", "HTML"),
        ("a.zip", &archive.finish().unwrap().into_inner(), "a zip archive"),
        ("a.parquet", b"PAR1\x15\x04", "not a readable Parquet file"),
        ("a.geojson", br#"{"type": "FeatureCollection", "features": []}"#, "GeoJSON"),
    ] {
        assert_refused(&parse(name, bytes, ""), 1, &format!("it is {kind}"));
    }
}

#[test]
fn flags_that_would_do_nothing_are_refused() {
    for (name, flags) in [
        ("a.csv", "--sheet Clients"),
        ("a.csv", "--input-format lines --column adresse"),
        ("a.jsonl", "--no-header"),
        ("a.csv", "--server 127.0.0.1:1 --model base"),
        ("a.csv", "--server 127.0.0.1:1 --device cpu"),
        ("a.csv", "--tls-ca ca.pem"),
        ("a.csv", "--token-file token"),
        ("a.csv", "--format jsonl --normalized"),
    ] {
        assert_refused(&parse(name, CLEAN, flags), 2, "effect");
    }
    let folder = Folder::with("a.csv", CLEAN);
    assert_eq!(
        common::finish(folder.command("parse Caen").env("FACTEUR_TOKEN_FILE", "token"), b"").status,
        0
    );
}

#[test]
fn windows_1252_that_is_partly_utf8_by_chance_is_read_whole() {
    for name in ["Café «\u{a0}Chez René\u{a0}»", "L’ABBÉ’S"] {
        let table = format!("nom;adresse\n{name};Caen\n");
        let row = &rows("a.csv", encoding_rs::WINDOWS_1252.encode(&table).0, "")[0];
        assert_eq!([&row["nom"], &row["query"]], [name, "caen"]);
    }
}

#[test]
fn a_row_with_two_readings_is_refused_only_among_rows_that_are_not_utf8() {
    for table in [
        "nom;adresse\nZoé;Caen\nCAFÉ\u{a0}DU PORT;Brest\n",
        "nom;adresse\nCAFÉ\u{a0}DU PORT;Brest\nZoé;Caen\n",
    ] {
        let bytes = encoding_rs::WINDOWS_1252.encode(table).0;
        assert_refused(&parse("a.csv", &bytes, ""), 2, "reads both as UTF-8 and as Windows-1252");
        assert_eq!(rows("a.csv", &bytes, "--encoding windows-1252"), rows("a.csv", table, ""));
    }
    assert_eq!(rows("a.csv", "nom;adresse\n北京;Caen\n", "")[0]["nom"], "北京");
}
