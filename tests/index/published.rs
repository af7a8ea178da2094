//! The forms in which the BAN and the Bases Adresses Locales are really published.

use std::fs::File;
use std::time::{Duration, UNIX_EPOCH};

use facteur::geocode::{Coordinates, Geocoder, ReverseOptions};

use crate::common::Folder;
use crate::{BASE, assert_verdicts, geocoder, gzipped, locate, verdict};

#[test]
fn an_empty_file_and_a_lieu_dit_with_no_position_are_no_fault() {
    let folder = Folder::with("base.csv", BASE);
    std::fs::write(folder.path("984.csv"), "").unwrap();
    std::fs::write(folder.path("989.csv.gz"), gzipped("")).unwrap();
    let localities = "id;nom_lieu_dit;code_postal;code_insee;nom_commune;lon;lat\n\
                      35047_b012;Le Grand Pré;35170;35047;Bruz;-1.75;48.03\n\
                      35047_b013;La Noë Blanche;35170;35047;Bruz;;\n";
    std::fs::write(folder.path("lieux-dits.csv"), localities).unwrap();
    let run = folder.run("index 984.csv base.csv 989.csv.gz lieux-dits.csv --output base.index");
    assert_eq!(run.status, 0, "{}", run.stderr);
    for message in ["984.csv is empty", "989.csv.gz is empty", "gives them no position: 1", "addresses: 28,"]
    {
        assert!(run.stderr.contains(message), "{message}: {}", run.stderr);
    }
    let geocoder = Geocoder::open(folder.path("base.index")).unwrap();
    assert_verdicts(&geocoder, &[("lieu-dit le Grand Pré 35170 Bruz", "35047_b012")]);
    assert!(!locate(&geocoder, "lieu-dit la Noë Blanche 35170 Bruz").is_trusted());
}

#[test]
fn streets_with_no_code_are_told_apart() {
    let geocoder = geocoder(
        "cle_interop;commune_insee;commune_nom;commune_deleguee_insee;commune_deleguee_nom;toponyme;numero;long;lat\n\
         49331_xxxx_00003;49331;Segré-en-Anjou Bleu;49014;Aviré;Rue du Lavoir;3;-0.80;47.70\n\
         49331_xxxx_00005;49331;Segré-en-Anjou Bleu;49014;Aviré;Rue du Lavoir;5;-0.801;47.70\n\
         49331_xxxx_00003;49331;Segré-en-Anjou Bleu;49187;Marans;Rue du Lavoir;3;-0.81;47.70\n\
         49331_xxxx_00003;49331;Segré-en-Anjou Bleu;49187;Marans;Rue des Saules;3;-0.82;47.70\n",
    );
    let options = ReverseOptions { limit: 9, ..Default::default() };
    let found = geocoder.reverse(Coordinates::new(47.7, -0.8).unwrap(), &options).unwrap();
    let ids: Vec<_> = found.features.iter().map(|feature| feature.id()).collect();
    let streets: Vec<_> = ids.iter().map(|id| id.rsplit_once('_').unwrap().0).collect();
    assert_eq!(streets[0], streets[1]);
    assert!(streets[0] != streets[2] && streets[0] != streets[3] && streets[2] != streets[3], "{ids:?}");
    assert_eq!(verdict(&geocoder, "3 rue du Lavoir, Segré-en-Anjou Bleu"), "tie");
    assert_eq!(verdict(&geocoder, "3 rue du Lavoir, Marans 49500"), ids[2]);
}

#[test]
fn a_base_with_lasting_ids_alone_is_read_and_its_entrances_are_preferred() {
    let [town, street, house] =
        ["a", "b", "c"].map(|digit| format!("00000000-0000-4000-8000-{}", digit.repeat(12)));
    let geocoder = geocoder(&format!(
        "id_ban_commune;id_ban_toponyme;id_ban_adresse;commune_insee;commune_nom;toponyme;numero;suffixe;position;long;lat\n\
         {town};{street};{house};29019;Brest;Rue des Mouettes;6;;parcelle;-4.481;48.39\n\
         {town};{street};{house};29019;Brest;Rue des Mouettes;6;;entrée;-4.482;48.39\n\
         {town};{street};;29019;Brest;Rue des Mouettes;8;bis;entrée;-4.483;48.39\n"
    ));
    let position = |text| locate(&geocoder, text).position.unwrap();
    let found = position("6 rue des Mouettes Brest");
    assert_eq!((&found.id, found.lon), (&house, -4.482));
    assert_eq!(position("8 bis rue des Mouettes Brest").id, format!("{street}_00008_bis"));
    let ban_id = |text| geocoder.feature(&position(text)).unwrap().unwrap().ban_id().unwrap();
    let texts =
        ["29200 Brest", "rue des Mouettes Brest", "6 rue des Mouettes Brest", "8 bis rue des Mouettes Brest"];
    assert_eq!(texts.map(ban_id), [Some(town), Some(street), Some(house), None]);
}

#[test]
fn the_date_is_the_oldest_files_unless_it_is_given() {
    let folder = Folder::with("new.csv", BASE);
    std::fs::write(folder.path("old.csv"), BASE).unwrap();
    let old = File::options().write(true).open(folder.path("old.csv")).unwrap();
    old.set_modified(UNIX_EPOCH + Duration::from_secs(1_700_000_000)).unwrap();
    std::fs::write(folder.path("empty.csv.gz"), crate::gzipped("")).unwrap();
    let empty = File::options().write(true).open(folder.path("empty.csv.gz")).unwrap();
    empty.set_modified(UNIX_EPOCH + Duration::from_secs(1_600_000_000)).unwrap();
    for (flag, expected) in [("", "2023-11-14"), ("--date 2024-02-29", "2024-02-29")] {
        let run = folder.run(&format!("index new.csv old.csv empty.csv.gz --output base.index {flag}"));
        assert!(run.stderr.contains(&format!("date: {expected}")), "{}", run.stderr);
        let located = folder.run("geocode --geocoder base.index --format jsonl Caen").stdout;
        assert!(located.contains(&format!("\"base_date\":\"{expected}\"")), "{located}");
    }
    for date in ["2023-02-29", "31/12/2026", "2026-12-31T00:00:00Z"] {
        assert_eq!(folder.run(&format!("index new.csv --output base.index --date {date}")).status, 2);
    }
}
