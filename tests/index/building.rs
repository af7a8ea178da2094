use facteur::geocode::Geocoder;

use crate::common::Folder;
use crate::{BASE, assert_verdicts, geocoder, gzipped, index_bytes, verdict};

const BUILD: &str = "index base.csv --output base.index --date 2026-12-31";

#[test]
fn a_file_gives_the_same_index_however_it_was_saved() {
    let windows = format!("\u{feff}{};;;;;;;;;;;;\r\n  \r\n", BASE.replace('\n', "\r\n"));
    let (start, end) = BASE.split_at(BASE.find("Caen").unwrap());
    for bytes in [
        gzipped(BASE),
        [gzipped(start), gzipped(end)].concat(),
        windows.into_bytes(),
        BASE.replace(';', ",").into_bytes(),
        BASE.replace(";06", ";6").replace(";12;", ";12.0;").replace(";49014;", ";49014.0;").into_bytes(),
        BASE.replace('.', ",").into_bytes(),
        BASE.replace(";;", ";NA;").replace(";;", ";NA;").replace(";\n", ";NA\n").into_bytes(),
        BASE.replacen("35047_0020", &format!("{}\n35047_0020", BASE.lines().next().unwrap()), 1).into_bytes(),
        BASE.replace(
            "Église;49500;49331;Segré-en-Anjou Bleu;49187",
            "Église (Marans);49500;49331;Segré-en-Anjou Bleu;49187",
        )
        .into_bytes(),
    ] {
        let folder = Folder::with("base.csv", bytes);
        let run = folder.run(BUILD);
        assert_eq!(run.status, 0, "{}", run.stderr);
        assert!(run.stderr.contains("addresses: 28, towns: 12"), "{}", run.stderr);
        assert!(std::fs::read(folder.path("base.index")).unwrap() == index_bytes(BASE));
        assert_eq!(folder.names(), "base.csv base.index");
    }
}

#[test]
fn a_base_adresse_locale_is_read_and_found_by_a_postcode_that_it_lacks() {
    let geocoder = geocoder(
        "uid_adresse;cle_interop;commune_insee;commune_nom;voie_nom;numero;suffixe;position;long;lat\n\
         ;29019_0001_00006_c;29019;Brest;Rue des Mouettes;6;C;entrée;-4.48;48.39\n\
         ;29019_0001_8;29019;Brest;Rue des Mouettes;8;;entrée;-4.49;48.39\n",
    );
    assert_verdicts(
        &geocoder,
        &[
            ("6C rue des Mouettes 29200 Brest", "29019_0001_00006_c"),
            ("8 rue des Mouettes 29200", "29019_0001_8"),
        ],
    );
}

#[test]
fn a_file_of_lieux_dits_is_read() {
    let geocoder = geocoder(
        "id;nom_lieu_dit;code_postal;code_insee;nom_commune;x;y;lon;lat\n\
         35047_b012;Le Grand Pré;35170;35047;Bruz;;;-1.75;48.03\n",
    );
    assert_verdicts(&geocoder, &[("lieu-dit le Grand Pré 35170 Bruz", "35047_b012")]);
}

#[test]
fn bad_rows_are_counted_by_cause_and_the_rest_is_kept() {
    let good = "14118_0090_00001;1;;Rue Neuve;14000;14118;Caen;;;-0.3;49.1;;\n";
    let mut csv = [BASE.lines().next().unwrap(), "\n", good, good].concat().into_bytes();
    for (from, to) in [
        ("-0.3;49.1", ";"),
        ("-0.3;49.1", "0;0"),
        ("49.1", "NaN"),
        (";1;", ";un;"),
        ("Rue Neuve", "-"),
        ("Rue Neuve", "Rue\tNeuve"),
        (";14118;", ";141;"),
        ("14000", "140"),
        ("14118_0090_00001", "7"),
        ("Caen;", ""),
    ] {
        csv.extend(good.replace(from, to).bytes());
    }
    csv.extend(good.bytes().map(|byte| if byte == b'N' { 0xe9 } else { byte }));
    csv.extend([&good.replace("Rue", "\"Rue"), good, good].concat().bytes());
    let folder = Folder::with("base.csv", csv);
    let run = folder.run(BUILD);
    assert_eq!(run.status, 3);
    for message in [
        "longitude and latitude: 3 (the first is line 4 of base.csv)",
        "under 100,000: 1 (the first is line 7 ",
        "no street name: 1",
        "control character: 1",
        "five characters: 1",
        "five digits: 1",
        "commune_street_number: 1",
        "not closed: 4",
        "not UTF-8: 1",
        "first position is kept: 1",
        "addresses: 1,",
    ] {
        assert!(run.stderr.contains(message), "{message}: {}", run.stderr);
    }
    assert_eq!(
        verdict(&Geocoder::open(folder.path("base.index")).unwrap(), "1 rue Neuve Caen"),
        "14118_0090_00001"
    );
}

#[test]
fn a_failed_build_leaves_the_old_index_alone() {
    let whole = gzipped(BASE);
    for (bytes, message) in [
        (&whole[..whole.len() - 20], "cannot read base.csv"),
        (BASE.replacen("id", "code", 1).as_bytes(), "base.csv has no column \"id\""),
        (BASE.lines().next().unwrap().as_bytes(), "no usable address"),
    ] {
        let folder = Folder::with("base.csv", bytes);
        std::fs::write(folder.path("base.index"), index_bytes(BASE)).unwrap();
        let run = folder.run(BUILD);
        assert_eq!(run.status, 1);
        assert!(run.stderr.contains(message), "{}", run.stderr);
        assert!(std::fs::read(folder.path("base.index")).unwrap() == index_bytes(BASE));
        assert_eq!(folder.names(), "base.csv base.index");
    }
}

#[test]
fn an_input_is_never_overwritten() {
    let folder = Folder::with("base.csv", BASE);
    assert_eq!(folder.run("index base.csv --output ./base.csv").status, 2);
    assert_eq!(folder.read("base.csv"), BASE);
}

#[test]
fn only_an_index_is_replaced() {
    let folder = Folder::with("adresses-14.csv.gz", gzipped(BASE));
    std::fs::write(folder.path("adresses-35.csv.gz"), gzipped(BASE)).unwrap();
    // What the shell makes of `index -o adresses-*.csv.gz`.
    let run = folder.run("index -o adresses-14.csv.gz adresses-35.csv.gz");
    assert_eq!(run.status, 2);
    assert!(run.stderr.contains("adresses-14.csv.gz exists and is not an index"), "{}", run.stderr);
    assert_eq!(std::fs::read(folder.path("adresses-14.csv.gz")).unwrap(), gzipped(BASE));
}

#[cfg(unix)]
#[test]
fn an_open_index_outlives_its_replacement() {
    let folder = Folder::with("base.csv", BASE);
    folder.run(BUILD);
    let old = Geocoder::open(folder.path("base.index")).unwrap();
    std::fs::write(folder.path("base.csv"), BASE.replace("14118_0020", "14118_0021")).unwrap();
    folder.run(BUILD);
    let new = Geocoder::open(folder.path("base.index")).unwrap();
    assert_eq!(
        [old, new].map(|index| verdict(&index, "avenue Victor Hugo Caen")),
        ["14118_0020", "14118_0021"]
    );
}
