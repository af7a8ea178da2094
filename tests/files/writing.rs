//! What the output keeps and adds, and where it goes.

use std::fs;

use crate::common::{self, Folder};
use crate::{CLEAN, assert_refused, cell, parse, rows, table};

#[test]
fn csv_keeps_its_separator_and_cells_and_defuses_formulas() {
    let input = "=x;query;adresse\n=1+1;-1,5;Créteil\n\"a;\"\"b\"\"\"\n\na;b;Caen;extra\n";
    let finished = parse("a.csv", input, "");
    assert!(finished.stdout.starts_with("\u{feff}'=x;query;adresse;numero;rep;"), "{}", finished.stdout);
    let table = table(&finished.stdout);
    assert_eq!(table[1][..3], ["'=1+1", "-1,5", "Créteil"]);
    assert_eq!(["facteur_query", "citycode"].map(|name| cell(&table, 1, name)), ["creteil", "94028"]);
    assert_eq!((table[2][0].as_str(), table[2].len()), ("a;\"b\"", table[0].len()));
    assert!(cell(&table, 3, "error").contains("line 5 has 4 cells") && table[3][table[0].len()] == "extra");
    assert_refused(&finished, 3, "empty rows, which are left out: 1\nrows: 3\nrows that carry an error: 1");
}

#[test]
fn a_table_has_a_column_for_each_part_of_the_envelope() {
    let input = "Adresse 1;Adresse 2;Étage;CP;Ville;Pays\nBâtiment B;12 rue Lecourbe;3;75015;Paris;France\n";
    let table = table(&parse("a.csv", input, "").stdout);
    assert_eq!(table[0][14..19], ["destinataire", "appartement", "batiment", "lieu_dit", "facteur_pays"]);
    let found = ["batiment", "facteur_pays", "citycode", "country"].map(|name| cell(&table, 1, name));
    assert_eq!(found, ["Bâtiment B", "France", "75115", "FR"]);
}

#[test]
fn a_table_can_carry_the_normal_forms() {
    let table = table(&parse("a.csv", "adresse\n4 bd St Michel Paris\n", "--normalized").stdout);
    let found = ["nom_voie", "normalized_nom_voie"].map(|name| cell(&table, 1, name));
    assert_eq!(found, ["bd St Michel", "boulevard saint michel"]);
}

#[test]
fn a_second_run_replaces_our_columns_and_keeps_the_users_of_the_same_name() {
    let folder = Folder::with("a.csv", "numero;nom;adresse;code_postal;pays\n7;A;4 rue Haute;14000;France\n");
    folder.run("parse --input a.csv --output b.csv --normalized");
    for name in ["a.csv", "b.csv"] {
        fs::write(folder.path(name), folder.read(name).replacen("4 rue Haute", "9 rue Basse", 1)).unwrap();
    }
    let again = folder.run("parse --input b.csv");
    assert_eq!(again.stdout, folder.run("parse --input a.csv").stdout);
    assert!(again.stdout.contains("7;A;9 rue Basse;14000;France;9;") && again.stderr.contains("replaced"));

    // With our own postcode column deleted, the user's must not be taken for it.
    let header = "adresse;code_postal;numero;rep;nom_voie;nom_commune;cedex;arrondissement;bp;query";
    let output = parse("a.csv", format!("{header}\nCaen;14000\n"), "--column adresse").stdout;
    assert_eq!(cell(&table(&output), 1, "code_postal"), "14000");
    // Nor must what is left of ours be taken for the address.
    let cut_down = "adresse;numero;nom_voie;query;confidence\n9 rue Basse;4;rue Haute;;\n";
    assert_refused(&parse("a.csv", cut_down, ""), 2, "may be the result of an earlier run");
}

#[test]
fn a_prefix_keeps_the_results_of_two_addresses_in_one_file() {
    let folder = Folder::with("a.csv", "domicile;travail\n14000 Caen;29200 Brest\n");
    for extension in ["csv", "xlsx", "parquet", "jsonl"] {
        let run = |input: &str, flags: &str, output: &str| {
            let finished = folder.run(&format!("parse --input {input} {flags} --output {output}"));
            assert_eq!(finished.status, 0, "{}", finished.stderr);
        };
        let [first, second] = ["b", "c"].map(|name| format!("{name}.{extension}"));
        run("a.csv", "--column domicile --prefix d_", &first);
        run(&first, "--column travail --prefix t_", &second);
        run(&second, "--column travail --prefix t_", "d.jsonl");
        let output = folder.read("d.jsonl");
        let row = &common::json_lines::<serde_json::Value>(&output)[0];
        assert_eq!([&row["d_citycode"], &row["t_citycode"]], ["14118", "29019"], "{extension}");
        assert_eq!(output.matches("t_query").count(), 1, "{output}");
    }
}

#[test]
fn results_with_a_prefix_are_not_taken_for_an_address() {
    let first = parse("a.csv", "adresse\n4 rue Haute 14000 Caen\n", "--prefix a_").stdout;
    assert_refused(&parse("a.csv", first, ""), 0, "reading the address from \"adresse\"\n");
}

#[test]
fn a_second_run_replaces_our_keys() {
    let first = parse("a.jsonl", "{\"query\":1,\"text\":\"Caen\"}\n{\"text\":\"Br", "--format jsonl").stdout;
    let corrected = first.replace(r#""{\"text\":\"Br""#, r#""Brest""#);
    let clean = "{\"query\":1,\"text\":\"Caen\"}\n{\"text\":\"Brest\"}";
    assert_eq!(rows("a.jsonl", corrected, ""), rows("a.jsonl", clean, ""));
}

#[test]
fn a_second_run_reads_the_corrected_key_and_not_the_text_that_was_joined_from_it() {
    let first = parse("a.csv", "Adresse;Ville\n4 rue Haute;Caen\n", "--format jsonl").stdout;
    let corrected = first.replacen("Caen", "Brest", 1);
    assert_eq!(rows("a.jsonl", corrected, "")[0]["query"], "4 rue haute brest");
}

#[test]
fn names_of_formats_that_we_do_not_write_are_refused() {
    for (flags, cause) in [
        ("--output b.gpkg", "cannot write .gpkg"),
        ("--output b.csv.gz --format csv", "cannot write .gz"),
        ("--output b.dat", "cannot write .dat"),
        ("--output b.geojson", "use facteur geocode"),
        ("--output b.xlsx --format csv", "at odds"),
    ] {
        assert_refused(&parse("a.csv", CLEAN, flags), 2, cause);
    }
    assert_eq!(parse("a.csv", CLEAN, "--output b.dat --format csv").status, 0);
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_leaves_nothing_behind() {
    use std::io::Write;

    // A shell's background job ignores SIGINT, and so do its children, unless it has a handler.
    ctrlc::set_handler(|| std::process::exit(130)).unwrap();
    let folder = Folder::with("out.jsonl", "before");
    let mut child = folder.command("parse --output out.jsonl").spawn().unwrap();
    // More than a pipe and the reader's buffers hold, so some of it has been answered.
    let mut input = child.stdin.take().unwrap();
    input.write_all(format!("{:999}\n", "Caen").repeat(1000).as_bytes()).unwrap();
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert!(!child.wait().unwrap().success());
    assert_eq!((folder.read("out.jsonl"), folder.names()), ("before".into(), "out.jsonl".into()));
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

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_one_clear_error() {
    for format in ["xlsx", "csv", "parquet"] {
        let finished =
            parse("a.txt", "Caen\n".repeat(2000), &format!("--format {format} --output /dev/full"));
        assert!(
            finished.stderr.starts_with("error: cannot write /dev/full: No space"),
            "{}",
            finished.stderr
        );
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::with("a.txt", "Caen\n".repeat(20_000));
    let mut child = folder.command("parse --input a.txt --format csv").spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}
