//! The example generator.

mod common;

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::Path;

use facteur::internal::training::{DataFiles, Generator, LabelledRow, Split, focus};
use facteur::{Country, Model, Parser};

fn generator(addresses: &Path, split: Split, seed: u64) -> Generator {
    Generator::new(&DataFiles { addresses: &[addresses.into()], ..DataFiles::default() }, split, seed)
        .unwrap()
}

fn examples(addresses: &Path, lists: Option<&Path>, seed: u64) -> Vec<LabelledRow> {
    let files = DataFiles { addresses: &[addresses.into()], lists, countries: None };
    Generator::new(&files, Split::All, seed).unwrap().take(5000).collect()
}

fn plain_examples(seed: u64) -> Vec<LabelledRow> {
    examples(&common::fixture("addresses.csv"), None, seed)
}

fn values(rows: &[LabelledRow], label: &str) -> BTreeSet<String> {
    rows.iter().filter_map(|row| row.fields.get(label)).cloned().collect()
}

fn extras(row: &LabelledRow) -> impl Iterator<Item = (&str, String)> {
    let text = |start, end| row.text.chars().take(end).skip(start).collect();
    row.extras.iter().flatten().map(move |(label, start, end)| (label.as_str(), text(*start, *end)))
}

#[test]
fn the_seed_decides_the_examples() {
    assert!(plain_examples(1) == plain_examples(1));
    assert!(plain_examples(1) != plain_examples(2));
}

#[test]
fn spans_point_at_their_fields_and_never_overlap() {
    for row in plain_examples(0) {
        let mut characters: Vec<_> = row.text.chars().map(Some).collect();
        assert!(row.spans.keys().eq(row.fields.keys()));
        for (label, &[start, end]) in &row.spans {
            let taken: Option<String> = characters[start..end].iter_mut().map(Option::take).collect();
            assert_eq!(taken.as_ref(), Some(&row.fields[label]), "{row:?}");
        }
        for &(_, start, end) in row.extras.iter().flatten() {
            assert!(characters[start..end].iter_mut().all(|character| character.take().is_some()), "{row:?}");
        }
    }
}

#[test]
fn an_address_file_alone_gives_every_kind_of_variation() {
    let rows = plain_examples(0);
    for (label, spellings) in [
        (
            "nom_voie",
            &["Rue des Alouettes", "r des Alouettes", "Avenue des Alouettes", "Les Trois Pommiers"][..],
        ),
        ("nom_commune", &["Tournon-sur-Rhône", "Tournon sur Rhône", "st-Étienne", "Paris"]),
        ("arrondissement", &["12", "12e", "12ème", "XIIe"]),
        ("code_postal", &["07300", "7300", "07 300"]),
        ("cedex", &["Cedex", "Cedex 2"]),
        ("rep", &["bis", "B"]),
    ] {
        let found = values(&rows, label);
        assert!(spellings.iter().all(|spelling| found.contains(*spelling)), "{label}: {found:?}");
    }
    assert!(
        ["BP ", "B.P. ", "CS", "TSA"]
            .iter()
            .all(|kind| values(&rows, "bp").iter().any(|bp| bp.starts_with(kind)))
    );
    assert!(values(&rows, "nom_voie").iter().any(|street| street.contains("Alouetes")), "typos");
    assert!(!values(&rows, "nom_commune").iter().any(|town| town.contains("Arrondissement")));

    let starts = |row: &LabelledRow| Some((row.spans.get("nom_commune")?[0], row.spans.get("nom_voie")?[0]));
    assert!(rows.iter().filter_map(starts).any(|(town, street)| town < street), "shuffled parts");
}

#[test]
fn a_zone_is_the_street_only_when_there_is_no_other() {
    let rows = plain_examples(0);
    let with_zone = || rows.iter().filter(|row| row.text.contains("ZAC "));
    let street = |row: &LabelledRow| row.fields.get("nom_voie").cloned().unwrap_or_default();
    assert!(with_zone().any(|row| street(row).starts_with("ZAC ")));
    assert!(with_zone().any(|row| street(row) == "Rue des Alouettes"));
    assert!(with_zone().all(|row| !street(row).is_empty()));
}

#[test]
fn the_rest_of_the_envelope_is_labelled() {
    let rows = plain_examples(0);
    for (label, start) in [
        ("destinataire", "Chez "),
        ("appartement", "Appt "),
        ("batiment", "Bâtiment "),
        ("lieu_dit", "Le Bourg"),
        ("pays", "France"),
        ("nom_voie", "Rue "),
    ] {
        assert!(
            rows.iter().flat_map(extras).any(|(found, text)| found == label && text.starts_with(start)),
            "{label}"
        );
    }
}

#[test]
fn a_town_mostly_has_its_own_postcode() {
    let rows = plain_examples(0);
    let in_rennes =
        rows.iter().filter(|row| row.fields.get("nom_commune").is_some_and(|town| town == "Rennes"));
    let (own, wrong): (Vec<_>, Vec<_>) = in_rennes
        .filter_map(|row| row.fields.get("code_postal"))
        .partition(|code| code.replace(' ', "") == "35000");
    assert!(!wrong.is_empty() && own.len() > 10 * wrong.len());
}

#[test]
fn each_country_is_written_in_its_own_order_and_from_its_own_files() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("de")).unwrap();
    let addresses = "number;street;postcode;town\n7;Zwergweg;37073;Göttingen\n";
    fs::write(folder.path().join("de/addresses.csv"), addresses).unwrap();
    let files = DataFiles {
        addresses: &[common::fixture("addresses.csv")],
        lists: None,
        countries: Some(folder.path()),
    };
    let mut generator = Generator::new(&files, Split::All, 0).unwrap();
    generator.set_abroad_rate(0.8);
    let rows: Vec<_> = generator.take(5000).collect();
    for country in Country::all() {
        let own = rows.iter().filter(|row| row.country == country.code());
        let is_number_first = |row: &LabelledRow| Some(row.spans.get("numero")? < row.spans.get("nom_voie")?);
        let (first, last): (Vec<bool>, Vec<bool>) =
            own.filter_map(is_number_first).partition(|&is_first| is_first);
        assert!(first.len() + last.len() > 200, "{country:?}");
        assert_eq!(first.len() > last.len(), ["FR", "LU"].contains(&country.code()), "{country:?}");
    }
    let from_file: Vec<_> = rows.iter().filter(|row| row.text.contains("Zwergweg 7")).collect();
    assert!(!from_file.is_empty() && from_file.iter().all(|row| row.country == "DE"));
}

#[test]
fn addresses_in_other_countries_are_labelled_too() {
    let rows: Vec<_> = plain_examples(0).into_iter().filter(|row| row.country == "other").collect();
    assert!(rows.len() > 50 && rows.iter().all(|row| !row.fields.is_empty()));
    assert!(values(&rows, "nom_commune").contains("London"));
    assert!(values(&rows, "nom_voie").iter().any(|street| street.ends_with(" Street")));
}

#[test]
fn a_suffix_may_follow_the_street() {
    let follows_street = |row: &LabelledRow| {
        let [number, street, suffix] = ["numero", "nom_voie", "rep"].map(|label| row.spans.get(label));
        number.is_some() && number < street && street < suffix
    };
    assert!(plain_examples(0).iter().any(follows_street));
}

#[test]
fn the_department_beside_a_corsican_town_has_no_label() {
    let folder =
        common::Folder::with("a.csv", "numero;nom_voie;code_postal;nom_commune\n1;Rue Haute;20260;Calvi\n");
    let rows: Vec<LabelledRow> = common::json_lines(&folder.run("synth a.csv --count 300").stdout);
    let with_department: Vec<_> = rows.iter().filter(|row| row.text.ends_with("Calvi 2B")).collect();
    assert!(!with_department.is_empty());
    for row in with_department {
        assert!(row.spans.values().all(|&[_, end]| end < row.text.chars().count()), "{row:?}");
    }
}

#[test]
fn a_gzipped_file_gives_the_same_examples() {
    let file = tempfile::Builder::new().suffix(".csv.gz").tempfile().unwrap();
    let mut gzip = flate2::write::GzEncoder::new(&file, flate2::Compression::fast());
    gzip.write_all(&fs::read(common::fixture("addresses.csv")).unwrap()).unwrap();
    gzip.finish().unwrap();
    assert!(examples(file.path(), None, 0) == plain_examples(0));
}

#[test]
fn a_folder_adds_towns_and_names() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("communes.csv"),
        "nom_commune;codes_postaux;population\nZuydcoote;59123;1600\n",
    )
    .unwrap();
    fs::write(folder.path().join("surnames.txt"), "Quenottier\n").unwrap();
    let rows = examples(&common::fixture("addresses.csv"), Some(folder.path()), 0);
    assert!(values(&rows, "nom_commune").contains("Zuydcoote"));
    assert!(rows.iter().any(|row| row.text.contains("Quenottier")));
}

#[test]
fn training_and_validation_share_no_street_whatever_the_seed() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let streets: String =
        (1000..1400).flat_map(|n| [1, 2].map(|at| format!("{at};Rue Zz{n}z;Brest\n"))).collect();
    fs::write(&file, format!("numero;nom_voie;nom_commune\n{streets}")).unwrap();
    let streets = |split, seed| -> BTreeSet<String> {
        let rows = generator(file.path(), split, seed).take(5000);
        let texts: Vec<_> = rows.filter_map(|mut row| row.fields.remove("nom_voie")).collect();
        // A street that comes up once or twice is another one, mistyped.
        let names = (1000..1400).map(|n| format!("Zz{n}z"));
        names.filter(|name| texts.iter().filter(|text| text.contains(name)).count() > 2).collect()
    };
    let training = streets(Split::Training, 1);
    let validation = streets(Split::Validation, 2);
    assert!(training.len() > 300 && (5..30).contains(&validation.len()));
    assert!(training.is_disjoint(&validation));
}

#[test]
fn given_rows_are_mixed_in_at_their_rate_with_varied_towns() {
    let given = r#"{"text": "Quai Zz, Igé", "fields": {"dock": "Quai Zz", "nom_commune": "Igé"}}"#;
    let mut generator = generator(&common::fixture("addresses.csv"), Split::Training, 0);
    generator.mix_in(&common::json_lines(given), 0.25).unwrap();
    let rows: Vec<_> = generator.take(4000).filter(|row| row.fields.contains_key("dock")).collect();
    assert!((900..1100).contains(&rows.len()));
    assert!(values(&rows, "nom_commune").is_superset(&["Igé".into(), "Rennes".into()].into()));
}

#[test]
fn a_given_row_changes_its_town_and_postcode_together_and_keeps_its_extras() {
    let given = r#"{"text": "Zoé 71960 Igé", "fields": {"code_postal": "71960", "nom_commune": "Igé"}, "extras": [["destinataire", 0, 3]]}"#;
    let mut generator = generator(&common::fixture("addresses.csv"), Split::All, 0);
    generator.mix_in(&common::json_lines(given), 1.0).unwrap();
    let rows: Vec<_> = generator.take(1000).collect();
    assert!(rows.iter().all(|row| extras(row).any(|(label, _)| label == "destinataire")));
    assert!(rows.iter().any(|row| row.text == "Zoé 35000 Rennes"));
    assert!(!rows.iter().any(|row| row.text.contains("71960 Rennes")));
}

#[test]
fn each_file_of_rows_has_its_own_rate() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, r#"{"text": "Zz", "fields": {"dock": "Zz"}}"#).unwrap();
    let path = file.path().to_str().unwrap();
    let rows = ["--rows", path, "--rows-rate", "0.25", "--rows", "traps.jsonl", "--rows-rate", "0.75"];
    let finished = common::run(&[&["synth", "addresses.csv", "--count", "1000"], &rows[..]].concat(), b"");
    let rows: Vec<LabelledRow> = common::json_lines(&finished.stdout);
    assert!((200..300).contains(&rows.iter().filter(|row| row.text == "Zz").count()));
    // Generated examples mark their extras, and these files do not.
    assert!(rows.len() == 1000 && rows.iter().all(|row| row.extras.is_none()));
}

#[test]
fn training_and_validation_share_no_given_row() {
    let rows: String =
        (0..80).map(|n| format!("{{\"text\": \"{n}\", \"fields\": {{\"dock\": \"{n}\"}}}}\n")).collect();
    let [training, validation] = [Split::Training, Split::Validation].map(|split| {
        let mut generator = generator(&common::fixture("addresses.csv"), split, 0);
        generator.mix_in(&common::json_lines(&rows), 1.0).unwrap();
        values(&generator.take(2000).collect::<Vec<_>>(), "dock")
    });
    assert!(
        training.is_disjoint(&validation) && training.len() + validation.len() == 80 && training.len() > 60
    );
}

#[test]
fn a_judge_thins_out_only_what_it_is_sure_of() {
    let kept = |text: &str| {
        let rows = std::iter::repeat_n(LabelledRow { text: text.into(), ..Default::default() }, 500);
        focus(rows, Parser::new(&Model::small().unwrap()).unwrap(), 0).count()
    };
    assert!((30..100).contains(&kept("4 rue des Lilas 29200 Brest")));
    assert_eq!(kept("xqzw kvbn wwpq 7 zzt"), 500);
}

#[test]
fn the_hard_rows_can_be_mixed_in_and_none_is_a_test_row() {
    let hard: Vec<LabelledRow> = common::fixture_rows("../../models/recipe/hard.jsonl");
    let mut generator = generator(&common::fixture("addresses.csv"), Split::All, 0);
    generator.mix_in(&hard, 1.0).unwrap();
    for row in ["held_out.jsonl", "traps.jsonl"].into_iter().flat_map(common::fixture_rows::<LabelledRow>) {
        assert!(hard.iter().all(|hard| hard.text != row.text), "{}", row.text);
    }
}

#[test]
fn a_file_in_another_format_is_refused_with_the_column_it_lacks() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "numero;rue;nom_commune\n1;Rue Haute;Brest\n").unwrap();
    let finished = common::run(&["synth", file.path().to_str().unwrap()], b"");
    assert_eq!(finished.status, 1);
    assert!(finished.stderr.contains("nom_voie"), "{}", finished.stderr);
}

#[test]
fn a_file_that_a_spreadsheet_saved_gives_the_same_examples() {
    let examples = |file| common::Folder::with("a.csv", file).run("synth a.csv --count 50").stdout;
    let published = examples("numero;rep;nom_voie;code_postal;nom_commune\n12;;Rue Haute;07300;Mauves\n");
    assert!(published.contains("Mauves"));
    assert!(
        examples("NUMERO,REP,NOM_VOIE,CODE_POSTAL,NOM_COMMUNE\r\n12.0,NA,Rue Haute,7300,Mauves\r\n")
            == published
    );
}

#[test]
fn faithful_examples_need_a_house_number() {
    let folder = common::Folder::with("a.csv", "numero;nom_voie;nom_commune\n99999;Rue Haute;Brest\n");
    let finished = folder.run("synth a.csv --faithful");
    assert!(finished.status == 1 && finished.stderr.contains("house number"), "{}", finished.stderr);
}
