//! Which columns make the address, and what the parser learns from them.

use serde_json::json;

use crate::common::run;
use crate::{assert_refused, parse, rows};

/// The first row's address, with ` | ` between its cells.
fn text(table: &str, flags: &str) -> String {
    rows("a.csv", table, flags)[0]["text"].as_str().unwrap().replace('\n', " | ")
}

#[test]
fn a_row_that_leaves_the_main_columns_empty_is_read_from_the_others() {
    for (table, expected) in [
        (
            "Adresse;CP;Ville;Département\n2 rue Haute;;Valence;16\n4 rue Haute;14000;Caen;14",
            "2 rue Haute | Valence | 16",
        ),
        ("Adresse;CP;Ville;Département\n4 rue Haute;14000;Caen;14", "4 rue Haute | 14000 | Caen"),
        (
            "Adresse complète;Rue;CP;Ville\n3 rue de Siam 29200 Brest;;29200;Brest\n4 rue Haute 14000 Caen;4 rue Haute;14000;Caen",
            "3 rue de Siam | 29200 | Brest",
        ),
        (
            "Adresse complète;Rue;CP;Ville\n29200 Brest, France;;29200;Brest\n4 rue Haute 14000 Caen;4 rue Haute;14000;Caen",
            "29200 | Brest",
        ),
        (
            "Rue;CP Ville;CP;Ville\n3 rue de Siam;29200 Brest;;\n4 rue Haute;14000 Caen;14000;Caen",
            "3 rue de Siam | 29200 Brest",
        ),
        (
            "Nom;N°;Rue;CP;Ville\nA;12;rue de Siam;29200;Brest\nB;4;4 rue Haute;14000;Caen",
            "12 rue de Siam | 29200 | Brest",
        ),
        (
            "Nom;N°;Rue;Ville\nA;12 bis;12 rue de Siam;Brest\nB;4;rue Haute;Caen\nC;9;rue Basse;Caen\nD;2;rue Neuve;Caen",
            "12 bis rue de Siam | Brest",
        ),
        (
            "numero;rep;rue;ville\n5;bc;Rue de Madrid;Paris\n6;B;Rue Lecourbe;Paris",
            "5 bc Rue de Madrid | Paris",
        ),
    ] {
        assert_eq!(text(table, ""), expected);
    }
}

#[test]
fn a_distance_and_the_country_of_something_else_are_no_part_of_the_address() {
    for (heading, value) in [("Dist", "12"), ("Pays du passeport", "Maroc")] {
        let table = format!("Adresse;CP;Ville;{heading}\n4 rue Haute;14000;Caen;{value}\n;;;{value}");
        assert_eq!(text(&table, ""), "4 rue Haute | 14000 | Caen");
    }
}

#[test]
fn the_number_of_a_dwelling_or_a_room_is_not_the_houses() {
    for (heading, expected) in [("N° logement", "Appartement 12"), ("N° de chambre", "Chambre 12")] {
        for suffix in ["", " B", " bis"] {
            let table = format!("Nom;{heading};Rue;CP;Ville\nRoux;12{suffix};rue Haute;14000;Caen");
            assert_eq!(text(&table, ""), format!("{expected}{suffix} | rue Haute | 14000 | Caen"));
        }
    }
}

#[test]
fn a_row_in_monaco_or_with_the_wrong_country_does_not_cost_the_others_theirs() {
    for other in ["2 rue Grimaldi;98000;Monaco;Monaco", "4 rue Haute;14000;Caen;Belgique"] {
        let table = format!(
            "Adresse;CP;Ville;Pays de livraison du colis\n3 rue de Fès;20000;Casablanca;Maroc\n{other}"
        );
        assert!(text(&table, "").ends_with("Maroc"), "{other}");
    }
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
            "4 bis Rue Haute | Caen | 14118",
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
        ("Département", "Valence;Achats", "Valence"),
        ("Department", "Valence;10", "Valence"),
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
        "Numéro;Nom;Adresse;Ville\n7;A;4 rue Haute;Caen",
        "Adresse;Voie d'accès;Ville;Pays\n4 rue Haute;goudron;Caen;Pays du Bessin",
        "Adresse;Ville;Adresse du site\n4 rue Haute;Caen;exemple.fr",
        "Adresse;Ville;Adresse du site\n4 rue Haute;Caen;",
        "Adresse;Com;Ville;Lead;Pays d'origine\n4 rue Haute;à rappeler;Caen;salon;Italie",
        "Adresse;Ville;Étiquette\n4 rue Haute;Caen;4 R HAUTE CAEN",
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
fn the_public_registers_lose_no_part_of_their_addresses() {
    for (table, expected) in [
        (
            "siret;complementAdresseEtablissement;numeroVoieEtablissement;indiceRepetitionEtablissement;\
             dernierNumeroVoieEtablissement;typeVoieEtablissement;libelleVoieEtablissement;codePostalEtablissement;\
             libelleCommuneEtablissement;libelleCommuneEtrangerEtablissement;codeCommuneEtablissement;\
             codeCedexEtablissement;codePaysEtrangerEtablissement;numeroVoie2Etablissement;libelleVoie2Etablissement;\
             codePostal2Etablissement;libelleCommune2Etablissement\n1;[ND];4;B;6;RUE;HAUTE;14000;CAEN;;14118;;;;;;",
            "4 B RUE HAUTE | 14000 | CAEN | 14118",
        ),
        (
            "No disposition;No voie;B/T/Q;Type de voie;Code voie;Voie;Code postal;Commune;Code departement;Code commune;\
             Type local\n1;4;T;AV;0310;CARNOT;5000;GAP;05;61;Maison",
            "4 T AV CARNOT | 05000 | GAP | 05061",
        ),
        (
            "rs;complrs;compldistrib;numvoie;typvoie;voie;compvoie;lieuditbp;commune;departement;ligneacheminement\n\
             PHARMACIE PLACE CARNOT;SELARL;;4;R;HAUTE;B;BP 12;118;14;14000 CAEN",
            "4 B R HAUTE | BP 12 | 14000 CAEN | 14118",
        ),
        (
            "Numéro Voie (coord. structure);Indice répétition voie (coord. structure);Code type de voie (coord. structure);\
             Libellé type de voie (coord. structure);Libellé Voie (coord. structure);Bureau cedex (coord. structure);\
             Code postal (coord. structure);Libellé commune (coord. structure);Code pays (coord. structure)\n\
             4;B;R;Rue;HAUTE;14000 CAEN;14000;Caen;99000",
            "4 B Rue HAUTE | 14000 | Caen",
        ),
        (
            "adresse_numero;adresse_suffixe;adresse_nom_voie;adresse_code_voie;code_postal;code_commune;nom_commune;\
             lot1_numero\n4;B;RUE HAUTE;0310;14000;14118;Caen;7",
            "4 B RUE HAUTE | 14000 | Caen | 14118",
        ),
        (
            "commune_insee;commune_nom;commune_deleguee_insee;commune_deleguee_nom;voie_nom;lieudit_complement_nom;numero;\
             suffixe\n74010;Annecy;74011;Annecy-le-Vieux;Rue Haute;;4;bis",
            "4 bis Rue Haute | Annecy-le-Vieux | Annecy | 74011",
        ),
        (
            "ADR_NUM_TER;ADR_LIBVOIE_TER;ADR_LOCALITE_TER;ADR_CODPOST_TER\n4;RUE HAUTE;CAEN;14000",
            "4 RUE HAUTE | 14000 | CAEN",
        ),
        (
            "Numéro de voie;Type de voie (rue, avenue, boulevard, etc.);Nom de la voie;CP\n4;rue;Haute;14000",
            "4 rue Haute | 14000",
        ),
        (
            "Adresse_1;Code_postal;Voie_professionnelle;Voie_generale\n4 rue Haute;14000;;1",
            "4 rue Haute | 14000",
        ),
        ("Nom;N°;Rang;Rue;CP\nA;4;;rue Haute;14000", "4 rue Haute | 14000"),
        ("Etablissement;CP;Ville\nPharmacie de la Place Carnot;14000;Caen", "14000 | Caen"),
        ("street;zip;country_id/id\n5 rue Haute;5000;base.be", "5 rue Haute | 5000 | be"),
        ("Adresse;Ville;Ancienne commune\n4 rue Haute;Lille;Hellemmes", "4 rue Haute | Hellemmes | Lille"),
        ("Adresse;Ville;Ancienne commune\n4 rue Haute;Lille;Brest", "4 rue Haute | Lille"),
        ("Raison sociale;CP;Ville\nGarage route de Paris;14000;Caen", "14000 | Caen"),
        ("street;street2;zip;country_id\n5 rue Haute;;5000;Belgique", "5 rue Haute | 5000 | Belgique"),
        (
            "address1_line2;address1_line1;address1_city;address2_line1;address2_city\nBât. B;4 rue Haute;Caen;;",
            "4 rue Haute | Bât. B | Caen",
        ),
    ] {
        assert_eq!(text(table, ""), expected);
    }
}

#[test]
fn an_insee_code_names_the_commune_and_is_never_a_postcode() {
    for (header, row, expected) in [
        ("Code INSEE", "05006", "05006"),
        ("codgeo", "5006.0", "05006"),
        ("Commune;Code commune", "Bastia;2B033", "2B033"),
        ("Ville;Commune", "Saint-Denis;97411", "97411"),
        ("Ville;Secteur", "Valence;26362", "26362"),
        ("Ville;Arrondissement", "Lyon;3e", "69383"),
        ("Arrondissement", "75015", "75115"),
        ("Arrondissement", "PARIS 15E ARRONDISSEMENT", "75115"),
        ("Code INSEE;Arrondissement", "13055;11", "13211"),
    ] {
        let row = &rows("a.csv", format!("Adresse;{header}\n2 rue Haute;{row}"), "")[0];
        assert!(row["text"].as_str().unwrap().ends_with(expected), "{header}: {row}");
        assert_eq!(
            json!([row["citycode"], row["fields"]["code_postal"]]),
            json!([expected, null]),
            "{header}"
        );
    }
    assert_eq!(text("Ville;Arrondissement\nCaen;2", ""), "Caen");
    assert_eq!(text("Ville;N° INSEE\nCaen;1850575123456", ""), "Caen");
    assert_eq!(text("Ville;Code commune\nCaen;14000", ""), "14000 | Caen");
    assert_eq!(rows("a.csv", "Adresse;Code INSEE\n2 rue Haute;99131", "")[0]["abroad"], true);
}

/// The `--column` values of each command that a refusal offers.
fn choices(table: &str) -> Vec<String> {
    let finished = parse("a.csv", table, "");
    assert_refused(&finished, 2, "Choose one of:");
    let values = |command: &str| {
        let words = shlex::split(command).unwrap();
        assert_eq!(words[1..4], ["parse", "--input", "a.csv"]);
        words[5..].iter().step_by(2).cloned().collect::<Vec<_>>().join(";")
    };
    finished.stderr.lines().skip(1).map(values).collect()
}

#[test]
fn two_addresses_are_refused_with_a_command_for_each() {
    for (table, first, second) in [
        (
            "Adresse facturation;CP fact;Adresse livraison;CP liv",
            "line=Adresse facturation;postcode=CP fact",
            "line=Adresse livraison;postcode=CP liv",
        ),
        (
            "Adresse;Ville;Billing street;Billing city",
            "line=Adresse;town=Ville",
            "street=Billing street;town=Billing city",
        ),
        ("Adresse 1;CP 1;Adresse 2;CP 2", "line=Adresse 1;postcode=CP 1", "line=Adresse 2;postcode=CP 2"),
        ("Adresse;Ville;Adresse;Ville", "line=1;town=2", "line=3;town=4"),
        ("Rue facturation;Ville livraison", "street=Rue facturation", "town=Ville livraison"),
        (
            "Adresse;CP;Livraison;CP liv;Ville liv",
            "line=Adresse;postcode=CP",
            "postcode=CP liv;town=Ville liv",
        ),
        ("Adresse d'origine;Adresse de destination", "line=Adresse d'origine", "line=Adresse de destination"),
        (
            "Adresse 1;Adresse 2\n4 rue Haute 14000 Caen;2 av Foch 29200 Brest",
            "line=Adresse 1",
            "line=Adresse 2",
        ),
        (
            "Adresse;CP;Situation du risque;CP risque\n4 rue Haute;14000;2 av Foch;29200",
            "line=Adresse;postcode=CP",
            "line=Situation du risque;postcode=CP risque",
        ),
        (
            "Adresse;Ville;Lieu des travaux;Commune des travaux\n4 rue Haute;Caen;Le Bourg;Brest",
            "line=Adresse;town=Ville",
            "line=Lieu des travaux;town=Commune des travaux",
        ),
        (
            "Adresse;Ville;Dépôt\n4 rue Haute;Saint-Germain-en-Laye;9 rue Basse Saint-Germain-en-Laye",
            "line=Adresse;town=Ville",
            "line=Dépôt",
        ),
        (
            "Adresse;Ville;Chantier\n4 rue Haute;Caen;2 av Foch Brest",
            "line=Adresse;town=Ville",
            "line=Chantier",
        ),
        (
            "A;4 rue Haute;14000;2 av Foch;29200\nB;9 rue Basse;14000;1 rue de Siam;29200",
            "line=column 2;postcode=column 3",
            "line=column 4;postcode=column 5",
        ),
    ] {
        assert_eq!(choices(&format!("{table}\n")), [first, second]);
    }
}

#[test]
fn codes_that_may_be_postcodes_or_insee_codes_are_refused_until_a_role_settles_it() {
    let table = "Adresse;Commune\n4 rue Haute;26260\n";
    assert_eq!(choices(table), ["line=Adresse;postcode=Commune", "line=Adresse;citycode=Commune"]);
    let found = |flags| {
        let row = &rows("a.csv", table, flags)[0];
        json!([row["query"], row["citycode"]])
    };
    assert_eq!(found("--column citycode=Commune"), json!(["4 rue haute", "26260"]));
    assert_eq!(found("--column line=1 --column code_postal=2")[0], "4 rue haute 26260");
    assert_refused(&parse("a.csv", table, "--column colour=Commune"), 2, "the roles are complement, line");
}

#[test]
fn a_role_for_one_column_chooses_its_whole_address() {
    let table = "Adresse;CP;Livraison;CP_livraison;x\n4 rue Haute;14000;2 av Foch;29200;Brest";
    assert_eq!(text(table, "--column street=Livraison"), "2 av Foch | 29200 | Brest");
    assert_eq!(text(table, "--column town=x --column street=Adresse"), "4 rue Haute | Brest");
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

#[test]
fn a_suffix_reaches_its_number_whatever_the_other_cells_hold() {
    for (table, expected) in [
        ("No voie;B/T/Q;Type de voie;Voie\n48;B;AV;MOZART\n12;1;RUE;HAUTE\n12;2;RUE;HAUTE", "48 B AV MOZART"),
        ("N°;rep;Rue\n48;B;av Mozart\n12;1;rue Haute\n12;2;rue Haute", "48 B av Mozart"),
        ("Numéro de voie;Indice de répétition;Adresse\n48;B;48 avenue Mozart", "48 B avenue Mozart"),
        ("Numéro de voie;Indice de répétition;Adresse\n48;B;48 bis avenue Mozart", "48 bis avenue Mozart"),
        ("Adresse;Indice de répétition;Ville\n48 avenue Mozart;B;Paris", "48 B avenue Mozart | Paris"),
        ("Adresse;Indice de répétition\nLes Pins, 48 avenue Mozart;B", "Les Pins, 48 B avenue Mozart"),
        ("Adresse 1;Adresse 2;rep\n48 Le Bourg;Bât 3;bis", "48 bis Le Bourg | Bât 3"),
        ("Adresse;Indice\n48 avenue Mozart;B", "48 avenue Mozart"),
    ] {
        assert_eq!(text(table, ""), expected, "{table}");
    }
    assert_eq!(text("Adresse;x\n48 avenue Mozart;B", "--column suffix=x"), "48 B avenue Mozart");
}

#[test]
fn suffixes_and_complements_in_one_column_are_told_apart_cell_by_cell() {
    for heading in ["Complément de numéro", "Complément", "Indice de répétition"] {
        let table = format!("Numéro;{heading};Rue\n48;B;av Mozart\n12;Bat A;rue Haute\n10;et 12;rue Carnot");
        let texts: Vec<_> = rows("a.csv", table, "").iter().map(|row| row["text"].clone()).collect();
        assert_eq!(texts, ["48 B av Mozart", "Bat A\n12 rue Haute", "10 et 12 rue Carnot"], "{heading}");
    }
}

#[test]
fn a_former_insee_code_does_not_overrule_the_rest_of_the_row() {
    for (table, expected) in [
        ("Code INSEE;Ancien code commune\n4 rue Haute;05061;05006", "4 rue Haute | 05061"),
        ("CP;Ville;Ancien code INSEE\n4 rue Haute;75015;Paris;05061", "4 rue Haute | 75015 | Paris"),
        ("Ville;Code INSEE;Ancien code INSEE\n4 rue Haute;Gap;05061;05006", "4 rue Haute | Gap | 05061"),
        ("Ville;Ancien code INSEE\n4 rue Haute;Gap;05006", "4 rue Haute | Gap"),
        ("CP;Ancien code INSEE\n4 rue Haute;75015;05061", "4 rue Haute | 75015"),
        ("Ville;Ancien code INSEE\n4 rue Haute;Annecy;74011", "4 rue Haute | Annecy | 74011"),
    ] {
        assert_eq!(text(&format!("Adresse;{table}"), ""), expected);
    }
}
