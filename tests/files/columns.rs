//! Which columns make the address, and what the parser learns from them.

use serde_json::json;

use crate::common::run;
use crate::{assert_refused, parse, rows};

/// The first row's address, with ` | ` between its cells.
fn text(table: &str, flags: &str) -> String {
    rows("a.csv", table, flags)[0]["text"].as_str().unwrap().replace('\n', " | ")
}

#[test]
fn every_part_of_the_address_is_found_and_put_in_postal_order() {
    for (table, expected) in [
        ("Nom;Adresse;CP;Ville\nA;Chantilly;32000;Auch", "Chantilly | 32000 | Auch"),
        (
            "Ville;Code postal;Adresse 2;Adresse 1\nCaen;14000;4 rue Haute;Bât. B",
            "Bât. B | 4 rue Haute | 14000 | Caen",
        ),
        (
            "Name,Street,ZIP,City,Country\nA,4 rue Haute,14000,Caen,France",
            "4 rue Haute | 14000 | Caen | France",
        ),
        (
            "NUMVOI;TYPVOI;ADRVOIENOM;ADRBP;ADRCPOST;ADRLIBCOM\n4;R;HAUTE;12;14000;CAEN",
            "4 R HAUTE | BP 12 | 14000 | CAEN",
        ),
        (
            "numero;rep;nom_voie;code_insee;nom_commune\n4;bis;Rue Haute;14118;Caen",
            "4 bis Rue Haute | Caen | 14",
        ),
        ("N°;Adresse;Ville\n12;rue Haute;Caen\n4;rue Basse;Caen", "12 rue Haute | Caen"),
        ("Rue;Complément;Ville\nRue Haute;3;Caen", "Complément 3 | Rue Haute | Caen"),
        ("Street;Number;Country\nRing 4;4;DE", "Ring 4 | DE"),
        ("Rue;Étage;Ville\n4 rue Haute;3;Caen", "Étage 3 | 4 rue Haute | Caen"),
        ("Adresse client;CP;Ville\n4 rue Haute;14000;Caen", "4 rue Haute | 14000 | Caen"),
        ("Localisation;CP;Ville\n4 rue Haute;14000;Caen", "4 rue Haute | 14000 | Caen"),
        ("Adresse;Adresse;CP;Ville\nBât. B;4 rue Haute;NULL;Caen", "Bât. B | 4 rue Haute | Caen"),
        (
            "Adresse;CP;Ville du magasin;Pays du client\nPostfach 12;3000;Berne;Suisse",
            "Postfach 12 | 3000 | Berne | Suisse",
        ),
        (
            "Votre adresse;Code postal (5 chiffres);Dans quelle ville habitez-vous ?\nChantilly;32000;Auch",
            "Chantilly | 32000 | Auch",
        ),
        ("Straße;Hausnummer;PLZ;Ort;Land\nRing;4;50667;Köln;DE", "Ring 4 | 50667 | Köln | DE"),
        ("Rue;N°;Boîte;Localité\nRue de Nimy;12;3;Mons", "Boîte 3 | 12 Rue de Nimy | Mons"),
        ("Adresse;Localité;Commune\n4 rue Haute;Venoix;Caen", "4 rue Haute | Venoix | Caen"),
        ("Nom;Numéro;Complément;Rue\nA;1;bis;rue Haute\nB;2;;rue Basse", "1 bis rue Haute"),
        ("Nom;Numéro;Type;Voie\nA;8;rue;8 Mai 1945", "8 rue 8 Mai 1945"),
        ("Num;Voie\n1;rue Haute\n2;rue Haute\n3;rue Haute", "1 rue Haute"),
    ] {
        assert_eq!(text(table, ""), expected);
    }
    let said = parse("a.csv", "Nom;Adresse;CP;Ville\nA;Chantilly;32000;Auch", "").stderr;
    assert!(said.contains(r#"reading the address from "Adresse", "CP", "Ville""#), "{said}");
}

#[test]
fn a_postcode_and_its_town_are_found_under_any_name() {
    for header in ["Code;Ville", "CP;Agglo", "Code P.;Vile", ";"] {
        let table = format!("Nom;Adresse;{header}\nA;Chantilly;32000;Auch");
        assert_eq!(text(&table, ""), "Chantilly | 32000 | Auch", "{header}");
    }
    // A number and a surname are no such pair, and a birthplace is not the address's.
    for (header, row) in [("Réf;Contact", "32000;Nancy"), ("Code naissance;Lieu naissance", "32000;Auch")] {
        assert_eq!(text(&format!("Adresse;{header}\nChantilly;{row}"), ""), "Chantilly", "{header}");
    }
}

#[test]
fn a_department_is_read_only_beside_one_of_its_towns_and_with_no_postcode() {
    for (name, row, expected) in [
        ("Département", "Valence;Drôme", "Valence | 26"),
        ("Département", "Valence;26 - Drôme", "Valence | 26"),
        ("Dept", "Privas;7", "Privas | 07"),
        ("N° département", "Ajaccio;2A", "Ajaccio | 20"),
        ("Code INSEE", "Bastia;2B033", "Bastia | 20"),
        ("codeInsee", "Privas;7186", "Privas | 07"),
        ("INSEE commune", "Saint-Denis;97411", "Saint-Denis | 974"),
        ("Département", "Valence;Achats", "Valence"),
        ("Department", "Valence;10", "Valence"),
        ("Code INSEE", "Valence;82121", "Valence"),
        ("Département de naissance", "Valence;26", "Valence"),
    ] {
        assert_eq!(text(&format!("Ville;{name}\n{row}"), ""), expected, "{name} {row}");
    }
    assert_eq!(text("CP;Ville;Département\n26000;Valence;26", ""), "26000 | Valence");
    assert_eq!(rows("a.jsonl", r#"{"ville": "Valence", "departement": 26}"#, "")[0]["text"], "Valence\n26");
    for flags in ["", "--column 1 --column 2 --column 3"] {
        let row = &rows("a.csv", "Dept;Adresse;Ville\n13;Rue Haute;Marseille", flags)[0];
        assert_eq!(row["text"], "Rue Haute\nMarseille\n13");
        assert_eq!(row["fields"], json!({"nom_voie": "Rue Haute", "nom_commune": "Marseille"}));
    }
}

#[test]
fn columns_that_only_sound_like_an_address_are_left_out() {
    for table in [
        "Adresse de messagerie;Adresse;Ville\na@b.fr;4 rue Haute;Caen",
        "Adresse du site;Adresse;Ville\nwww.b.fr;4 rue Haute;Caen",
        "Adresse;Adresse vérifiée;Ville;Ville de naissance\n4 rue Haute;oui;Caen;Brest",
        "N°;Adresse;Ville\n7;4 rue Haute;Caen",
        "Numéro;Nom;Adresse;Commune;Ville\n7;A;4 rue Haute;14118;Caen",
        "Adresse;Voie d'accès;Ville;Pays\n4 rue Haute;goudron;Caen;Pays du Bessin",
        "Adresse;Ville;Adresse du site\n4 rue Haute;Caen;exemple.fr",
        "Adresse;Ville;Adresse du site\n4 rue Haute;Caen;",
        "Adresse;Com;Ville;Lead;Pays d'origine\n4 rue Haute;à rappeler;Caen;salon;Italie",
        "Type;Adresse;Ville\nPlace;4 rue Haute;Caen",
    ] {
        assert_eq!(text(table, ""), "4 rue Haute | Caen", "{table}");
    }
    assert_eq!(text("N°;Adresse\n1;Le Bourg\n2;Les Pins\n5;Le Port", ""), "Le Bourg");
    assert_eq!(text("Nom;N° client;Adresse client\nA;1023;Le Bourg", ""), "Le Bourg");
    assert_eq!(text("Adresse;Ville agence\n4 rue Haute 14000 Caen;Brest", ""), "4 rue Haute 14000 Caen");
    assert_refused(&parse("a.csv", "Nom;Adresse de messagerie\nA;a@b.fr", ""), 2, "its columns are");
}

#[test]
fn what_two_columns_both_say_is_parsed_once() {
    for table in [
        "Adresse;CP;Ville\n4 rue Haute, 14000 CAEN;14000;Caen",
        "Adresse complète;Rue;CP;Ville\n4 r. Haute Caen;4 rue Haute;14000;Caen",
        "Adresse;Numéro;Voie;CP;Ville\n4 rue Haute;4;Rue Haute;14000;Caen",
        "Numéro de voie;Voie;CP;Ville\n4;4 rue Haute;14000;Caen",
        "Numéro de voie;Type de voie;Voie;CP;Ville\n4;R;4 rue Haute;14000;Caen",
        "Adresse;CP;Ville;Commune\n4 rue Haute;14000;Caen;CAEN",
        "Adresse;CP;Localité;Commune\n4 rue Haute;14000;CAEN;Caen",
        "Adresse;CP;Ville;Commune\n4 rue Haute;14000;;Caen\n2 av Foch;29200;Brest;Brest",
    ] {
        assert_eq!(text(table, ""), "4 rue Haute | 14000 | Caen", "{table}");
    }
}

#[test]
fn two_addresses_are_refused_and_listed() {
    for (header, listed) in [
        (
            "Adresse facturation;CP fact;Adresse livraison;CP liv",
            r#""Adresse facturation", "CP fact" and "Adresse livraison""#,
        ),
        ("Adresse;Ville;Billing street;Billing city", r#""Adresse", "Ville" and "Billing street""#),
        ("Adresse 1;CP 1;Adresse 2;CP 2", r#""Adresse 1", "CP 1", "Adresse 2""#),
        ("Adresse;Ville;Adresse;Ville", r#""Adresse", "Ville", "Adresse""#),
        ("Rue facturation;Ville livraison", r#""Rue facturation" and "Ville livraison""#),
        ("Adresse;CP;Livraison;CP liv;Ville liv", r#""Adresse", "CP" and "CP liv", "Ville liv""#),
        ("Adresse 1;Ville 1;Adresse 2;Ville 2", r#""Adresse 1", "Ville 1", "Adresse 2", "Ville 2""#),
        ("Adresse d'origine;Adresse de destination", r#""Adresse d'origine" and "Adresse de destination""#),
        ("Adresse 1;Adresse 2\n4 rue Haute 14000 Caen;2 av Foch 29200 Brest", r#""Adresse 1", "Adresse 2""#),
    ] {
        assert_refused(
            &parse("a.csv", format!("{header}\n"), ""),
            2,
            &format!("several addresses ({listed}"),
        );
    }
}

#[test]
fn a_table_with_no_header_loses_no_row() {
    for (table, expected) in [
        (
            "10234;Martin;4 rue Haute;14000;Caen\n10871;Petit;2 av Foch;29200;Brest",
            "4 rue Haute | 14000 | Caen",
        ),
        ("A;4;RUE;HAUTE;14000;CAEN\nB;9;AV;FOCH;29200;BREST", "4 RUE HAUTE | 14000 | CAEN"),
        ("A;Chantilly;32000;Auch\nB;Le Bourg;29200;Brest", "Chantilly | 32000 | Auch"),
        ("A;Le Bourg;7300;Tournon\nB;Les Pins;1000;Bourg-en-Bresse", "Le Bourg | 07300 | Tournon"),
        ("A;Caen;14000;4 rue Haute\nB;Brest;29200;2 av Foch", "4 rue Haute | 14000 | Caen"),
        ("A;4 rue Haute 14000 Caen;12345\nB;2 av Foch 29200 Brest;54321", "4 rue Haute 14000 Caen"),
        ("4, rue Haute, Caen\n2, av Foch, Brest", "4, rue Haute, Caen"),
        ("Rue Lecourbe\nRue Haute", "Rue Lecourbe"),
    ] {
        assert_eq!((text(table, "").as_str(), rows("a.csv", table, "").len()), (expected, 2));
    }
    assert_eq!(text("A;4 rue Haute\nB;Caen", "--column 2"), "4 rue Haute");
    assert_eq!(text("A;Brest\nB;Caen", "--column 2 --no-header"), "Brest");
}

#[test]
fn columns_are_chosen_by_a_loose_name_or_by_number() {
    let table = "Ville;N° et  Rue;Code Postal\nTournon;4 rue Haute;7300.0\n";
    for flags in ["--column n_et_rue --column CODEPOSTAL --column ville", "--column 1 --column 2 --column 3"]
    {
        assert_eq!(text(table, flags), "4 rue Haute | 07300 | Tournon");
    }
    assert_eq!(
        text("x;x;y\nBât. B;4 rue Haute;Caen", "--column x --column y"),
        "Bât. B | 4 rue Haute | Caen"
    );
    assert_eq!(text("a;b\n12;rue Haute", "--column a --column b"), "12 rue Haute");
    assert_refused(&parse("a.csv", "rue;x;Rue\na;b;c\n", "--column RUE"), 2, "--column 1 or --column 3");
    assert_refused(&parse("a.csv", table, "--column 4"), 2, r#"no column "4""#);
}

#[test]
fn choosing_part_of_the_address_says_what_is_left_out() {
    let said = parse("a.csv", "Adresse;CP;Ville\nChantilly;32000;Auch", "--column adresse").stderr;
    assert!(said.contains(r#"not reading "CP", "Ville""#), "{said}");
}

#[test]
fn a_postcode_is_read_however_a_spreadsheet_left_it() {
    for postcode in
        ["07300", "7300", "7300.0", "7 300", "7\u{a0}300", "7,300", "7.3E+03", "=\"07300\"", "'07300"]
    {
        assert_eq!(text(&format!("CP;Ville\n{postcode};Tournon"), ""), "07300 | Tournon", "{postcode}");
    }
    assert_eq!(text("CP;Ville\n14.000;Caen", ""), "14000 | Caen");
}

#[test]
fn a_cell_that_says_it_has_no_value_is_empty() {
    for cells in ["NC;NC", "00000;Inconnue", "#N/A;#N/A", "-;NULL"] {
        assert_eq!(text(&format!("Adresse;CP;Ville\n4 rue Haute Caen;{cells}"), ""), "4 rue Haute Caen");
    }
}

#[test]
fn a_street_that_runs_over_two_lines_is_one_cell() {
    for (lines, expected) in [
        ("12;rue Lecourbe", "12 rue Lecourbe"),
        ("12 rue;Lecourbe", "12 rue Lecourbe"),
        ("12 av. du Maréchal de;Lattre", "12 av. du Maréchal de Lattre"),
        ("12 Grande Rue;Martin", "12 Grande Rue | Martin"),
        ("Résidence du Parc Bât A;Rue Haute", "Résidence du Parc Bât A | Rue Haute"),
    ] {
        assert_eq!(text(&format!("Adresse 1;Adresse 2\n{lines}"), ""), expected);
    }
}

#[test]
fn no_field_crosses_the_edge_of_a_cell() {
    let table = "Adresse 1;Adresse 2;CP;Ville\nCentury 21;Rue Lecourbe;75015;Paris\n\
                 Rue Lecourbe;3 étage;75015;Paris\nAppartement;12 rue Lecourbe;75015;Paris\n";
    let queries: Vec<_> = rows("a.csv", table, "").iter().map(|row| row["query"].clone()).collect();
    assert_eq!(
        queries,
        ["rue lecourbe 75015 paris", "rue lecourbe 75015 paris", "12 rue lecourbe 75015 paris"]
    );
}

#[test]
fn a_foreign_postcode_is_not_made_french() {
    let table = "Adresse;CP;Ville;Pays\nPostfach 12;3000;Berne;Suisse\nRing 1;1010;Wien;Autriche\n";
    let rows = rows("a.csv", table, "");
    let found =
        |row: usize| json!([rows[row]["fields"]["code_postal"], rows[row]["country"], rows[row]["abroad"]]);
    assert_eq!([found(0), found(1)], [json!(["3000", "CH", true]), json!(["1010", "", true])]);
    assert_eq!(rows[0]["citycode"], "");
}

#[test]
fn the_country_comes_from_its_column_then_from_the_flag_then_from_the_postcode() {
    let countries = |table: &str, flags: &str| -> Vec<_> {
        rows("a.csv", table, flags).iter().map(|row| row["country"].clone()).collect()
    };
    let table = "Adresse;Ville;Pays;Country code\nRue Haute;Mons;;\nRue Haute;Mons;France;FR\nRue Haute;Mons;;CH\nRing;Wien;Autriche;";
    assert_eq!(countries(table, "--country be"), ["BE", "FR", "CH", ""]);
    assert_eq!(countries("Adresse\nRue Haute", "--country Luxembourg"), ["LU"]);
    assert_eq!(
        countries("Adresse;CP;Ville\nRue de Nimy 12;7000;Mons\nRue Haute;7300;Tournon", ""),
        ["BE", "FR"]
    );
    assert_eq!(countries("Adresse;CP;Ville;Pays\nRue Haute;14000;Caen;Frnace", ""), ["FR"]);
    assert!(
        run(&["parse", "--country", "BE", "--format", "jsonl", "Mons"], b"")
            .stdout
            .contains(r#""country":"BE""#)
    );
    assert_refused(&parse("a.csv", table, "--country XX"), 2, "one of FR, BE");
}

#[test]
fn json_keys_are_found_as_columns_are() {
    let lines =
        "{\"nom\":\"A\",\"ville\":\"Tournon\",\"CP\":7300,\"rue\":\"4 rue Haute\"}\n{\"adresse\":\"Caen\"}";
    let rows = rows("a.jsonl", lines, "");
    assert_eq!([&rows[0]["text"], &rows[1]["text"]], ["4 rue Haute\n07300\nTournon", "Caen"]);
    assert_refused(&parse("a.jsonl", lines, "--column rue --column vile"), 2, r#"no row has the key "vile""#);
}
