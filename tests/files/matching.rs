//! `dedupe` and `match`.

use serde_json::{Value, json};

use super::common::{Folder, json_lines, run};
use super::{assert_refused, cell, table};

fn duplicate_of(texts: &[&str]) -> Vec<Option<u64>> {
    let finished = run(&[&["dedupe", "--format", "jsonl"], texts].concat(), b"");
    assert_eq!(finished.status, 0, "{}", finished.stderr);
    json_lines::<Value>(&finished.stdout).iter().map(|row| row["duplicate_of"].as_u64()).collect()
}

/// Each pair, in both orders.
#[track_caller]
fn assert_pairs(pairs: &[[&str; 2]], expected: Option<u64>) {
    for &[a, b] in pairs {
        for texts in [[a, b], [b, a]] {
            assert_eq!(duplicate_of(&texts), [None, expected], "{texts:?}");
        }
    }
}

#[test]
fn two_spellings_of_an_address_are_duplicates() {
    let pairs = [
        ["12 bis rue Victor Hugo 69002 Lyon", "12B r V. Hugo, LYON"],
        ["8 avenue de la Gare BP 40 14076 Caen Cedex 5", "8 av Gare 14000"],
        ["3 avenue de Suffren 75007 Paris", "3-5 avenue de Sufren Paris"],
        ["5 rue Étienne Marcel 75001 Paris", "5 rue Etienne Marcel 75002"],
        ["6 boulevard du Général Leclerc 29200 Brest", "6 bd Leclerc Brest"],
        ["12 bis A rue Pasteur 44000 Nantes", "12 B A rue Pasteur 44000 Nantes"],
        ["12À14 RUE PASTEUR 44000 NANTES", "12 rue Pasteur 44000 Nantes"],
        ["Paris, rue Mozart 2bis", "2 bis rue Mozart Paris"],
        ["12 rue D 59000 Lille", "12 RUE D, 59000 Lille"],
        ["BP 40 14000 Caen", "B.P. 40, 14000 Caen Cedex"],
        ["Hauptstr. 5, 10827 Berlin", "Hauptstraße 5, 10827 Berlin, Deutschland"],
        ["2 av. de la Gare L-1610 Luxembourg", "2, Avenue de la Gare 1610 Luxembourg"],
        ["Rue de la Loi 16, 1000 Bruxelles", "16 rue de la Loi, 1000 Brussel, Belgique"],
    ];
    assert_pairs(&pairs, Some(1));
}

#[test]
fn near_misses_and_rows_with_no_address_are_not() {
    let pairs = [
        ["12 bis rue Victor Hugo Lyon", "12 rue Victor Hugo Lyon"],
        ["12 rue Victor Hugo Lyon", "rue Victor Hugo Lyon"],
        ["12 rue Victor Hugo Lyon", "12 avenue Victor Hugo Lyon"],
        ["12 rue Victor Hugo Lyon", "12 rue Victor Hugo"],
        ["9 rue Poissonnière Paris", "9 rue du Faubourg Poissonnière Paris"],
        ["2 rue de Paris 93200 Saint-Denis", "2 rue de Paris 97400 Saint-Denis"],
        ["1 rue de l'Église 49500 Nyoiseau", "1 rue de l'Église 49500 Aviré"],
        ["Rue de Nimy 12 A, 7000 Mons", "Rue de Nimy 12, 7000 Mons"],
        ["1 200 route de Grasse 06000 Nice", "1 450 route de Grasse 06000 Nice"],
        ["Via Roma 3, 20121 Milano", "Viale Roma 3, 20121 Milano"],
        ["Hauptstraße 5, 10827 Berlin", "Hauptstraße 5, 13158 Berlin"],
        ["Hauptstraße 12, 54595 Prüm", "Hauptstraße 12, 54595 Weinsheim"],
        ["12 rue Pasteur 13001 Marseille", "12 rue Pasteur 13011 Marseille"],
        ["12 rue Victor Hugo 59000 Lille", "12 rue Victor Hugo 59160 Lomme"],
        ["Route de Paris BP 12 44000 Nantes", "Route de Paris BP 99 44000 Nantes"],
        ["BP 12 Paris Cedex 08", "BP 12 Paris Cedex 15"],
        ["BP 12, 1000 Bruxelles, Belgique", "BP 12, 1000 Lausanne, Suisse"],
        ["Le Bourg 22100", "Le Bourg 22100 Quévert"],
        ["69002 Lyon", "69002 Lyon"],
        ["Adresse inconnue 69002 Lyon", "Adresse inconnue 69002 Lyon"],
        ["NPAI 69002 Lyon", "NPAI 69002 Lyon"],
        ["", ""],
    ];
    assert_pairs(&pairs, None);
}

#[test]
fn a_vague_row_does_not_tie_two_addresses_together() {
    let [vague, pierre, marie] =
        ["4 rue Curie 29200 Brest", "4 rue Pierre Curie 29200 Brest", "4 rue Marie Curie 29200 Brest"];
    assert_eq!(duplicate_of(&[vague, pierre, marie]), [None, Some(1), None]);
    assert_eq!(duplicate_of(&[pierre, marie, vague]), [None, None, None]);
}

#[test]
fn repeats_are_told_from_other_flats_and_addressees_and_a_second_run_replaces_its_columns() {
    let folder = Folder::with("in.csv", include_str!("../../examples/data/contacts.csv"));
    assert_eq!(folder.run("dedupe --input in.csv --output out.csv").status, 0);
    let rows = table(&folder.read("out.csv"));
    let column = |name| [1, 2, 3, 4].map(|row| cell(&rows, row, name));
    assert_eq!(column("duplicate_of"), ["", "1", "1", ""]);
    assert_eq!(column("repeat_of"), ["", "1", "", ""]);
    assert_eq!(column("duplicate_differences"), ["", "postcode", "flat addressee", ""]);
    assert_eq!(table(&folder.run("dedupe --input out.csv").stdout), rows);
}

#[test]
fn a_duplicate_that_may_be_somebody_elses_is_no_repeat() {
    for [a, b] in [
        ["12 rue Pasteur BP 12 44000 Nantes", "12 rue Pasteur BP 99 44000 Nantes"],
        ["3 rue de l'Église 93200 Saint-Denis", "3 rue de l'Église Saint-Denis"],
        [
            "12 rue Pasteur, lieu-dit Kervran, 29000 Quimper",
            "12 rue Pasteur, lieu-dit Penhars, 29000 Quimper",
        ],
        ["Kerkstraat 12-1, 1017 GA Amsterdam", "Kerkstraat 12-3, 1017 GA Amsterdam"],
        ["4/12 rue Pasteur 44000 Nantes", "4/58 rue Pasteur 44000 Nantes"],
        ["3 rue Mozart Cidex 4 44000 Nantes", "3 rue Mozart Cidex 5 44000 Nantes"],
        ["rue Pasteur 44000 Nantes", "rue Pasteur 44000 Nantes"],
    ] {
        let rows = json_lines::<Value>(&run(&["dedupe", "--format", "jsonl", a, b], b"").stdout);
        assert_eq!([&rows[1]["duplicate_of"], &rows[1]["repeat_of"]], [&json!(1), &Value::Null], "{b}");
    }
}

#[test]
fn an_account_a_phone_or_a_department_does_not_hide_a_repeat() {
    let table = "Nom;Compte;Adresse\nRoux;411001;12 rue Pasteur 44000 Nantes\n\
        Roux;411002;12 rue Pasteur 44000 Nantes (44)\nRoux;411003;12 rue Pasteur 44000 Nantes 02 40 01 02 03\n";
    let folder = Folder::with("in.csv", table);
    let rows = json_lines::<Value>(&folder.run("dedupe --input in.csv --format jsonl").stdout);
    let repeats: Vec<_> = rows.iter().map(|row| row["repeat_of"].as_u64()).collect();
    assert_eq!(repeats, [None, Some(1), Some(1)]);
}

#[test]
fn two_people_at_one_address_are_no_repeat_whatever_the_heading() {
    for header in [
        "Agence;Patient;Adresse\n",
        "Société;Contact;Adresse\n",
        "Code;Hôte;Adresse\n",
        "Structure;Résident;Adresse\n",
        "Contact;Élève;Adresse\n",
        "Prénom;Nom de naissance;Adresse\n",
        "",
    ] {
        let rows =
            ["Dupont", "Roux", "Roux"].map(|name| format!("Anne;{name};12 rue Pasteur 44000 Nantes\n"));
        let folder = Folder::with("in.csv", [header, &rows.concat()].concat());
        let rows = json_lines::<Value>(&folder.run("dedupe --input in.csv --format jsonl").stdout);
        let repeats: Vec<_> = rows.iter().map(|row| row["repeat_of"].as_u64()).collect();
        assert_eq!(repeats, [None, None, Some(2)], "{header}");
    }
}

#[test]
fn a_number_that_tells_two_rows_apart_is_kept_beside_a_name_or_a_phone() {
    for table in [
        "Etablissement;Patient;Adresse\nCHU;1001;12 rue Pasteur 44000 Nantes\nCHU;1002;12 rue Pasteur 44000 Nantes\n",
        "Nom;Adresse\nRoux;12 rue Pasteur 44000 Nantes 0601020304 4/58\nRoux;12 rue Pasteur 44000 Nantes 0601020304 4/59\n",
    ] {
        let rows = json_lines::<Value>(
            &Folder::with("in.csv", table).run("dedupe --input in.csv --format jsonl").stdout,
        );
        let found = ["duplicate_of", "repeat_of"].map(|column| rows[1][column].as_u64());
        assert_eq!(found, [Some(1), None], "{table}");
    }
}

/// The BAN lists such houses apart.
#[test]
fn a_second_suffix_makes_another_address() {
    let texts =
        ["12 bis A", "12 bis", "12 bis B", "12bis a"].map(|house| format!("{house} rue Pasteur Nantes"));
    let rows =
        json_lines::<Value>(&run(&["dedupe", "--format", "jsonl"], texts.join("\n").as_bytes()).stdout);
    let duplicates: Vec<_> = rows.iter().map(|row| row["duplicate_of"].as_u64()).collect();
    assert_eq!(duplicates, [None, None, None, Some(1)]);
}

#[test]
fn a_name_with_damaged_accents_repeats_the_clean_one() {
    let list =
        "Nom;Adresse\nHélène Dupré;12 rue Pasteur 44000 Nantes\nH?l?ne Dupré;12 rue Pasteur 44000 Nantes\n";
    let rows = table(&Folder::with("in.csv", list).run("dedupe --input in.csv").stdout);
    assert_eq!(cell(&rows, 2, "repeat_of"), "1");
}

#[test]
fn rows_are_numbered_across_chunks() {
    let lines: String =
        (0..900).map(|index| format!("{} rue Haute 29200 Brest\n", index % 450 + 1)).collect();
    let found = json_lines::<Value>(&run(&["dedupe", "--format", "jsonl"], lines.as_bytes()).stdout);
    let numbers: Vec<_> = found.iter().map(|row| row["duplicate_of"].as_u64()).collect();
    assert_eq!(numbers, [vec![None; 450], (1..=450).map(Some).collect()].concat());
}

#[test]
fn a_match_is_the_row_with_the_same_flat_or_else_the_first() {
    let list = "29200 Brest\n4 allée des Lilas 29200 Brest\nappartement 7, 4 allée des Lilas 29200 Brest\n";
    let folder = Folder::with("list.txt", list);
    let input = "apt 7, 4 all des Lilas 29200 Brest\napt 9, 4 allée des Lilas Brest\n29200 Brest\n";
    std::fs::write(folder.path("in.txt"), input).unwrap();
    let rows =
        json_lines::<Value>(&folder.run("match --input in.txt --against list.txt --format jsonl").stdout);
    let found = |row: usize| [&rows[row]["match"]["row"], &rows[row]["match"]["differences"]];
    assert_eq!(found(0), [&json!(3), &json!([])]);
    assert_eq!(found(1), [&json!(2), &json!(["postcode", "flat"])]);
    assert_eq!(rows[2].get("match"), Some(&Value::Null));

    assert_refused(
        &folder.run("match --input in.txt --against list.txt --output list.txt"),
        2,
        "is the input",
    );
    assert_eq!(folder.read("list.txt"), list);
}

#[test]
fn a_base_settles_what_the_texts_cannot() {
    let folder = Folder::with("base.csv", include_str!("../../examples/data/adresses.csv"));
    std::fs::write(folder.path("in.txt"), "12 rue Lecourbe 75015 Paris\n12 avenue Lecourbe 75015 Paris\n")
        .unwrap();
    assert_eq!(folder.run("index base.csv --output base.index").status, 0);
    for (flags, expected) in [("", Value::Null), ("--geocoder base.index", json!(1))] {
        let finished = folder.run(&format!("dedupe --input in.txt --format jsonl {flags}"));
        assert_eq!(json_lines::<Value>(&finished.stdout)[1]["duplicate_of"], expected);
    }
}
