//! What release 0.1 documented of `parse` still holds, and its outputs can be run again.

use serde_json::{Value, json};

use crate::common::{Folder, finish, json_lines, run};
use crate::{assert_refused, cell, parse, rows, table};

const CLIENTS: &str = "nom;rue;code postal;ville\nA;4 rue Haute;7300;Tournon\n";
const LABELS: &str = "numero;rep;nom_voie;code_postal;nom_commune;cedex;arrondissement;bp";

#[test]
fn its_three_examples_run() {
    let shown = run(&["parse", "4 allée des Lilas 29200 Brest", "Marseille 11e"], b"").stdout;
    assert!(
        shown.contains("  nom_voie        allée des Lilas") && shown.contains("  arrondissement  11e"),
        "{shown}"
    );

    let row = &rows("addresses.txt", "4 allée des Lilas 29200 Brest\n", "")[0];
    for key in ["text", "spans", "fields", "normalized", "query", "confidence"] {
        assert!(row.get(key).is_some(), "{key}");
    }

    let folder = Folder::with("clients.csv", CLIENTS);
    let mut command = folder.command("parse --input clients.csv --column rue --column");
    assert_eq!(
        finish(command.args(["code postal", "--column", "ville", "--output", "parsed.xlsx"]), b"").status,
        0
    );
    let written = folder.run("parse --input parsed.xlsx --sheet Sheet1 --column query --format jsonl").stdout;
    assert_eq!(json_lines::<Value>(&written)[0]["text"], "4 rue haute 07300 tournon");
}

#[test]
fn every_value_of_its_flags_is_taken() {
    for (input, flags) in [
        ("Caen", "--input-format lines --model base --device cpu --threads 2"),
        ("{\"text\":\"Caen\"}", "--input-format jsonl --model small --device auto"),
        ("{\"lieu\":\"Caen\"}", "--column lieu"),
        ("nom|adresse\nA|Caen", "--input-format csv --encoding windows-1252"),
        ("nom\tadresse\nA\tCaen", "--input-format tsv --output -"),
    ] {
        assert_eq!(rows("a", input, flags)[0]["fields"], json!({"nom_commune": "Caen"}), "{flags}");
    }
    for (flags, start) in
        [("--format table", "4 rue"), ("--format csv", "\u{feff}nom;"), ("", "\u{feff}nom;")]
    {
        assert!(parse("a.csv", CLIENTS, flags).stdout.starts_with(start), "{flags}");
    }
    for output in ["b.jsonl", "b.ndjson", "b.json", "b.csv", "b.tsv", "b.txt", "b --format xlsx"] {
        assert_eq!(parse("a.csv", CLIENTS, &format!("--output {output}")).status, 0, "{output}");
    }
}

#[test]
fn its_variables_are_read() {
    let folder = Folder::with("a.txt", "Caen");
    for (variable, status) in [("FACTEUR_MODEL", 1), ("FACTEUR_DEVICE", 2), ("FACTEUR_THREADS", 2)] {
        assert_refused(
            &finish(folder.command("parse --input a.txt").env(variable, "absent"), b""),
            status,
            "absent",
        );
    }
}

#[test]
fn a_table_has_its_columns_in_the_same_order() {
    let header = table(&parse("a.csv", CLIENTS, "").stdout).remove(0);
    let released = format!("nom;rue;code postal;ville;{LABELS};query;confidence;error");
    let released: Vec<_> = released.split(';').collect();
    assert_eq!(header.iter().filter(|name| released.contains(&name.as_str())).collect::<Vec<_>>(), released);
}

#[test]
fn its_results_are_replaced_and_the_columns_that_the_user_added_are_kept() {
    let output =
        format!("adresse;{LABELS};query;confidence;error;batiment;country\nBrest;;;;;Caen;;;;caen;1;;B;FR\n");
    let table = table(&parse("a.csv", output, "").stdout);
    assert_eq!(table[0][..4], ["adresse", "batiment", "country", "numero"]);
    assert_eq!(cell(&table, 1, "nom_commune"), "Brest");
}
