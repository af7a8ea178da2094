//! xlsx, in and out.

use std::fs::File;
use std::io::{BufReader, Cursor, Write};

use calamine::{Data, Reader, Xlsx};
use rust_xlsxwriter::{ExcelDateTime, Format, Note, Workbook, Worksheet};
use serde_json::json;

use crate::common::{self, Folder, fixture};
use crate::{assert_refused, cell, parse, rows, table};

/// A workbook whose one sheet has this header, and whatever `fill` adds.
fn workbook<const N: usize>(header: [&str; N], fill: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    let mut workbook = Workbook::new();
    fill(workbook.add_worksheet().write_row(0, 0, header).unwrap());
    workbook.save_to_buffer().unwrap()
}

fn open(folder: &Folder, name: &str) -> Xlsx<BufReader<File>> {
    calamine::open_workbook(folder.path(name)).unwrap()
}

fn cells(folder: &Folder, name: &str) -> Vec<Vec<Data>> {
    open(folder, name).worksheet_range_at(0).unwrap().unwrap().rows().map(Vec::from).collect()
}

fn part(folder: &Folder, workbook: &str, name: &str) -> String {
    let mut archive = zip::ZipArchive::new(File::open(folder.path(workbook)).unwrap()).unwrap();
    std::io::read_to_string(archive.by_name(name).unwrap()).unwrap()
}

fn shown_as(code: &str) -> Format {
    Format::new().set_num_format(code)
}

#[test]
fn a_number_that_a_sheet_would_change_stays_text() {
    for (name, input, expected) in [
        ("a.csv", "montant;adresse\n1.250;Caen\n12,50;Caen\n", "1.250"),
        ("a.jsonl", r#"{"id": 1234567890123456, "text": "Caen"}"#, "1234567890123456"),
    ] {
        let folder = Folder::with(name, input);
        assert_eq!(folder.run(&format!("parse --input {name} --output b.xlsx")).status, 0);
        assert_eq!(cells(&folder, "b.xlsx")[1][0], Data::String(expected.into()));
    }
}

#[test]
fn a_column_of_a_csv_file_becomes_all_numbers_or_all_text() {
    let input =
        "code;prix;formule;cp;adresse\n14118;-3,5;=1+1;75002;12-14 rue Haute\n01053;4;<&_x0041_\x01 ;;Caen\n";
    let folder = Folder::with("a.csv", input);
    assert_eq!(folder.run("parse --input a.csv --output b.xlsx").status, 0);
    let cells = cells(&folder, "b.xlsx");
    let text = |text: &str| Data::String(text.into());
    assert_eq!(
        cells[1][..6],
        [
            text("14118"),
            Data::Float(-3.5),
            text("=1+1"),
            text("75002"),
            text("12-14 rue Haute"),
            text("12-14")
        ]
    );
    assert_eq!(cells[2][..3], [text("01053"), Data::Float(4.0), text("<&_x0041_\x01 ")]);
    let confidence = cells[0].iter().position(|name| name == "confidence").unwrap();
    assert!(matches!(cells[1][confidence], Data::Float(0.0..=1.0)));
    assert!(open(&folder, "b.xlsx").worksheet_formula("Sheet1").unwrap().is_empty());
}

#[test]
fn a_code_or_a_key_that_comes_late_still_shapes_its_column() {
    let folder = Folder::with("a.csv", format!("code;adresse\n{}01053;\n", "14118;\n".repeat(5000)));
    folder.run("parse --input a.csv --output b.xlsx --threads 3");
    assert_eq!(cells(&folder, "b.xlsx")[1][0], Data::String("14118".into()));
    let lines = format!("{}{{\"late\":1,\"text\":\"\"}}", "{\"text\":\"\"}\n".repeat(5000));
    assert!(
        parse("a.jsonl", lines, "--format csv --threads 3").stdout.starts_with("\u{feff}text,late,numero")
    );
}

#[test]
fn a_workbook_needs_no_temporary_folder() {
    let folder = Folder::with("a.csv", "adresse\nCaen\n");
    let mut command = folder.command("parse --input a.csv --output b.xlsx");
    assert_eq!(common::finish(command.env("TMPDIR", folder.path("absent")), b"").status, 0);
    assert_eq!(cells(&folder, "b.xlsx")[1][0], "Caen");
}

#[test]
fn the_sheet_with_the_addresses_is_read_under_any_name() {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().write(0, 0, "Fichier des adresses").unwrap();
    let clients = workbook.add_worksheet();
    clients.write(0, 0, "Nos clients").unwrap().write_row(2, 0, ["Rue", "CP", "Actif"]).unwrap();
    clients.write(4, 0, "4 rue Haute").unwrap().write(4, 1, 7300).unwrap().write(4, 2, true).unwrap();
    let bytes = workbook.save_to_buffer().unwrap();
    for name in ["a.xlsx", "a.xls"] {
        let [row] = &rows(name, &bytes, "")[..] else { panic!() };
        assert_eq!(json!([row["text"], row["CP"], row["Actif"]]), json!(["4 rue Haute\n07300", 7300, true]));
    }
    let piped = common::run(&["parse"], &bytes);
    assert!(piped.stdout.contains("4 rue Haute;7300;true;4;") && piped.stderr.contains("empty rows"));
}

#[test]
fn addresses_on_several_sheets_are_refused_until_one_is_chosen() {
    let mut workbook = Workbook::new();
    for (name, cells) in
        [("Nord", ["Adresse", "Lille"]), ("Modèle", ["Adresse", ""]), ("Sud", ["Lieu", "4 rue Haute"])]
    {
        workbook.add_worksheet().set_name(name).unwrap().write_column(0, 0, cells).unwrap();
    }
    let bytes = workbook.save_to_buffer().unwrap();
    let finished = parse("a.xlsx", &bytes, "");
    assert_refused(&finished, 2, "a.xlsx --sheet Nord\n");
    assert!(
        finished.stderr.ends_with("--sheet Sud\n") && !finished.stderr.contains("Modèle"),
        "{}",
        finished.stderr
    );
    assert_eq!(rows("a.xlsx", &bytes, "--sheet sud")[0]["text"], "4 rue Haute");
}

#[test]
fn xls_and_ods_are_read_under_any_name() {
    for name in ["clients.xls", "clients.ods"] {
        let finished = parse("a", std::fs::read(fixture(name)).unwrap(), "");
        let table = table(&finished.stdout);
        assert_eq!(table[1][..6], ["Zoé", "4 rue Haute", "7300", "Tournon", "2024-03-01", "12,5"], "{name}");
        assert_eq!(cell(&table, 1, "query"), "4 rue haute 07300 tournon");
        assert_refused(&finished, 0, "to keep number formats");
    }
}

/// On its second sheet, the first row's numbers are stored as one run of cells, and the phone number alone.
#[test]
fn xls_keeps_leading_zeros() {
    let table = table(&parse("a.xls", std::fs::read(fixture("zeros.xls")).unwrap(), "").stdout);
    assert_eq!(table[1][..6], ["0042", "12", "07300", "Tournon", "4 rue Haute", "06 12 34 56 78"]);
    assert_eq!(table[2][..6], ["1234", "42", "29200", "Brest", "4 allée des Lilas", "+33 2 98 00 80 80"]);
}

#[test]
fn ods_keeps_merged_cells_leading_zeros_and_times() {
    let text = |text: &str| {
        format!(r#"<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>"#)
    };
    let number = |value: &str, shown: &str| {
        text(shown).replace(r#""string""#, &format!(r#""float" office:value="{value}""#))
    };
    let time = text("08:30").replace(r#""string""#, r#""time" office:time-value="PT08H30M00S""#);
    let street = text("4 rue Haute").replacen(' ', r#" table:number-rows-spanned="2" "#, 1);
    let rows = [
        ["Adresse", "Ville", "Tél"].map(text),
        [street, text("Caen"), number("612345678", "06 12 34 56 78")],
        ["<table:covered-table-cell/>".into(), text("Brest"), number("5", "05,00")],
        [text("1 rue Basse"), text("Caen"), number("612345679", "+33 6 12 34 56 79")],
        [text("2 rue Basse"), text("Caen"), time],
    ];
    let rows = rows.map(|cells| format!("<table:table-row>{}</table:table-row>", cells.concat())).concat();
    let blank_rows =
        r#"<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>"#;
    let content = format!(r#"<table:table table:name="A &amp; B">{blank_rows}{rows}</table:table>"#);
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, part) in [
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", ""),
        ("content.xml", &content),
    ] {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(part.as_bytes()).unwrap();
    }
    let table = table(&parse("a.ods", archive.finish().unwrap().into_inner(), "").stdout);
    assert_eq!(table[1][..3], ["4 rue Haute", "Caen", "06 12 34 56 78"]);
    assert_eq!(table[2][..3], ["4 rue Haute", "Brest", "5"]);
    assert_eq!([&table[3][2], &table[4][2]], ["+33 6 12 34 56 79", "08:30:00"]);
}

#[test]
fn a_currency_that_follows_the_readers_language_does_not_become_dollars() {
    let bytes = workbook(["Adresse", "Prix", "Total"], |sheet| {
        for (column, id) in [(1, 7), (2, 44)] {
            sheet.write_with_format(1, column, 12.5, &Format::new().set_num_format_index(id)).unwrap();
        }
    });
    let folder = Folder::with("a.xlsx", bytes);
    folder.run("parse --input a.xlsx --output b.xlsx");
    let styles = part(&folder, "b.xlsx", "xl/styles.xml");
    assert!(
        styles.contains("numFmtId=\"7\"") && styles.contains("numFmtId=\"44\"") && !styles.contains('$'),
        "{styles}"
    );
}

#[test]
fn the_header_is_frozen_and_has_a_filter_over_every_row() {
    let folder = Folder::with("a.csv", "adresse\nCaen\nBrest\n");
    folder.run("parse --input a.csv --output b.xlsx");
    let last_column = char::from(b'A' + cells(&folder, "b.xlsx")[0].len() as u8 - 1);
    let sheet = part(&folder, "b.xlsx", "xl/worksheets/sheet1.xml");
    assert!(
        sheet.contains("state=\"frozen\"")
            && sheet.contains(&format!("<autoFilter ref=\"A1:{last_column}3\"")),
        "{sheet}"
    );
}

#[test]
fn the_apostrophe_that_guards_a_csv_cell_does_not_reach_a_workbook() {
    let folder = Folder::with("a.csv", "note;nom;adresse\n=1+1;'t Hof;Caen\n");
    folder.run("parse --input a.csv --output b.csv");
    folder.run("parse --input b.csv --output c.xlsx");
    assert_eq!(cells(&folder, "c.xlsx")[1][..2], ["=1+1", "'t Hof"]);
    assert_eq!(folder.run("parse --input b.csv").stdout, folder.read("b.csv"));
}

#[test]
fn values_keep_their_meaning_in_every_format() {
    let bytes = workbook(["Adresse", "Depuis", "Tél", "Code", "Montant", "Site"], |sheet| {
        let date = ExcelDateTime::from_ymd(2024, 3, 1).unwrap();
        sheet.set_name("Clients & Cie").unwrap().write(1, 0, "Caen").unwrap();
        sheet.write_with_format(1, 1, date, &Format::new().set_num_format_index(14)).unwrap();
        sheet.write_with_format(1, 2, 474750750, &shown_as(r###"0#" "##" "##" "##" "##"###)).unwrap();
        sheet.write_with_format(1, 3, 42, &shown_as("0000")).unwrap();
        sheet.write_with_format(1, 4, 1234.5, &shown_as("#,##0.00 \"€\"")).unwrap();
        sheet.write_url_with_text(1, 5, "https://example.com/?a=1&b=2", "voir").unwrap();
    });
    let as_csv = parse("a.xlsx", &bytes, "");
    assert_eq!(table(&as_csv.stdout)[1][1..6], ["2024-03-01", "04 74 75 07 50", "0042", "1234,5", "voir"]);
    assert!(as_csv.stderr.contains("hyperlinks, which only a workbook keeps: 1"), "{}", as_csv.stderr);
    let row = &rows("a.xlsx", &bytes, "")[0];
    assert_eq!(json!([row["Depuis"], row["Code"], row["Montant"]]), json!(["2024-03-01", "0042", 1234.5]));

    let folder = Folder::with("a.xlsx", bytes);
    folder.run("parse --input a.xlsx --output b.xlsx");
    assert_eq!(cells(&folder, "b.xlsx")[1][..6], cells(&folder, "a.xlsx")[1]);
    assert_eq!(folder.run("parse --input b.xlsx").stdout, as_csv.stdout);
    let mut output = open(&folder, "b.xlsx");
    let [link] = &output.hyperlinks_by_sheet_name("Clients & Cie").unwrap()[..] else { panic!() };
    assert_eq!((link.range.start, link.target.as_deref()), ((1, 5), Some("https://example.com/?a=1&b=2")));
    let styles = output.worksheet_style("Clients & Cie").unwrap();
    assert_eq!(styles.get((1, 1)).unwrap().number_format.as_ref().unwrap().format_id, Some(14));
}

#[test]
fn an_address_that_was_never_computed_is_an_error_and_losses_are_told() {
    let bytes = workbook(["Adresse", "Ville"], |sheet| {
        sheet.write_formula(1, 0, "=Z1").unwrap().write(1, 1, "Caen").unwrap();
        sheet.write_formula(2, 0, "=Z2").unwrap().set_formula_result(2, 0, "4 rue Haute");
        sheet.write_formula(3, 0, "=Z3").unwrap().set_formula_result(3, 0, "#N/A");
        sheet.insert_note(1, 1, &Note::new("À vérifier")).unwrap();
    });
    let finished = parse("a.xlsx", bytes, "");
    let table = table(&finished.stdout);
    assert!(cell(&table, 1, "error").contains("never computed") && cell(&table, 1, "confidence").is_empty());
    assert_eq!(cell(&table, 1, "Adresse"), "#N/A");
    assert_eq!(cell(&table, 2, "query"), "4 rue haute");
    assert!(cell(&table, 3, "error").contains("a formula's error"), "{:?}", table[3]);
    for loss in ["only the values are kept: 2", "which have no value: 1", "comments are left out"] {
        assert_refused(&finished, 3, loss);
    }
}

#[test]
fn a_stray_cell_far_away_adds_one_column() {
    let bytes = workbook(["Adresse"], |sheet| {
        sheet.write(1, 0, "Caen").unwrap().write(1_048_575, 16_383, "stray").unwrap();
    });
    let table = table(&parse("a.xlsx", bytes, "").stdout);
    assert_eq!([&table[0][..3], &table[2][..3]], [["Adresse", "", "numero"], ["", "stray", ""]]);
}

#[test]
fn a_stray_cell_at_the_end_of_the_header_adds_one_column_too() {
    let bytes = workbook(["Adresse"], |sheet| {
        sheet.write(0, 16_383, "stray").unwrap().write(1, 0, "Caen").unwrap();
    });
    assert_eq!(table(&parse("a.xlsx", bytes, "").stdout)[0][..3], ["Adresse", "stray", "numero"]);
}

#[test]
fn a_town_merged_over_several_rows_counts_for_each() {
    let bytes = workbook(["Adresse", "Ville", "Total"], |sheet| {
        sheet.write_column(1, 0, ["4 rue Haute", "2 rue Basse", "9 rue Neuve"]).unwrap();
        sheet.merge_range(1, 1, 2, 1, "Caen", &Format::new()).unwrap();
        sheet.merge_range(1, 2, 2, 2, "12", &Format::new()).unwrap();
    });
    let finished = parse("a.xlsx", bytes, "");
    let table = table(&finished.stdout);
    assert_eq!([&table[2][..3], &table[3][..3]], [["2 rue Basse", "Caen", ""], ["9 rue Neuve", "", ""]]);
    assert!(
        finished.stderr.contains("merged cells, whose value stays in the first: 1"),
        "{}",
        finished.stderr
    );
}

#[test]
fn a_house_number_that_became_a_date_is_an_error() {
    let bytes = workbook(["Numéro de voie", "Rue"], |sheet| {
        let date = ExcelDateTime::from_ymd(2024, 12, 14).unwrap();
        sheet.write_with_format(1, 0, date, &shown_as("d-mmm")).unwrap().write(1, 1, "rue Haute").unwrap();
    });
    assert!(cell(&table(&parse("a.xlsx", bytes, "").stdout), 1, "error").contains("holds a date"));
}

#[test]
fn a_row_that_repeats_a_long_text_past_the_limit_is_refused() {
    let bytes = workbook(["Adresse"], |sheet| {
        sheet.write_row(1, 0, vec!["x".repeat(32_000); 300]).unwrap();
    });
    assert_refused(&parse("a.xlsx", bytes, ""), 1, "line 2 holds more than 8 MiB");
}
