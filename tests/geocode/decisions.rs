//! `--decisions`, with files that the page saved and that people edited.

use serde_json::{Value, json};

use crate::common::{Folder, fixture, json_lines};
use crate::mock::{Mock, NOTHING};
use crate::places::{build_index, geocode};

const HEADER: &str = "address;decision;id;label;lat;lon;format\n";
const TIE: &str = "10 boulevard des Pins Marseille";

fn folder_with(list: &str, decisions: impl AsRef<[u8]>) -> Folder {
    let folder = Folder::with("in.csv", list);
    std::fs::write(folder.path("decisions.csv"), decisions).unwrap();
    build_index(&folder);
    folder
}

/// Each row's `geocode` object, and the messages.
fn run(folder: &Folder, geocoder: &str) -> (Vec<Value>, String) {
    let finished = folder.run(&format!(
        "geocode --geocoder {geocoder} --input in.csv --decisions decisions.csv --format jsonl"
    ));
    assert_eq!(finished.status, 0, "{}", finished.stderr);
    (
        json_lines::<Value>(&finished.stdout).iter().map(|row| row["geocode"].clone()).collect(),
        finished.stderr,
    )
}

/// Such as `decided 24037`, or `to review tie`.
pub fn outcome(location: &Value) -> String {
    let [id, reason] = ["id", "reason"].map(|key| location[key].as_str());
    match (location["trusted"] == true, location["decided"] == true) {
        (true, true) if location["type"] == "point" => {
            format!("decided {} {}", location["lat"], location["lon"])
        }
        (true, true) => format!("decided {}", id.unwrap()),
        (true, false) => format!("trusted {}", id.unwrap()),
        (false, true) => format!("{} at {}", reason.unwrap(), location["lat"]),
        (false, false) => format!("to review {}", reason.unwrap()),
    }
}

fn outcomes(folder: &Folder, geocoder: &str) -> Vec<String> {
    run(folder, geocoder).0.iter().map(outcome).collect()
}

/// The page of the first release with decisions saved the fixture. This list is in another order, and typed otherwise.
fn check_format_1(geocoder: &str) {
    let list = "ville;adresse;cp\n\
        Paris;999 rue Lecourbe;75015\n\
        Bergerac;;24100\n\
        LIGNY EN BARROIS;1, RUE BALARD;55500\n\
        Marseille;10 boulevard des Pins;\n\
        Valbonne;=1+1 rue \"Inconnue\";6560\n\
        Segre en Anjou Bleu;3 rue de l’église;49500\n\
        MARSEILLE;10 Boulevard des Pins;\n\
        Marseille;45 boulevard des Pins;\n";
    let folder = folder_with(list, std::fs::read(fixture("format-1-decisions.csv")).unwrap());
    let expected = [
        "decided 75115",
        "trusted 24037",
        "rejected at null",
        "decided 13215_0001_00010",
        "decided 43.6415 7.0089",
        "decided 49331_0003_00003",
        "decided 13215_0001_00010",
        "to review tie",
    ];
    assert_eq!(outcomes(&folder, geocoder), expected);
    assert!(run(&folder, geocoder).1.contains("rows settled by a decision: 6\n"));
}

#[test]
fn a_file_of_format_1_holds_for_a_list_that_has_changed() {
    check_format_1("places.index");
}

#[test]
#[ignore = "needs addok; .ci/run runs it"]
fn external_addok_applies_a_file_of_format_1_and_checks_its_places() {
    let url = std::env::var("ADDOK_URL").unwrap();
    check_format_1(&url);
    check_places(&url);
}

fn check_places(geocoder: &str) {
    let list = format!(
        "adresse\n{TIE}\n12 rue Lecourbe 75015 Paris\n1 rue Bayard Ligny-en-Barrois\nchez Paul\nle dépôt\n"
    );
    let decisions = format!(
        "{HEADER}{TIE};place;13215_0001_00099;99 Boulevard des Pins\n\
         12 rue Lecourbe 75015 Paris;place;75115_9999_00012;12 Rue Disparue 75015 Paris\n\
         1 rue Bayard Ligny-en-Barrois;place;55291_0001_00001;1 Rue du Même Identifiant\n\
         chez Paul;place;75115_0144_00014_bis;14bis Rue Lecourbe 75015 Paris\n\
         le dépôt;place;06152_0001;Route des Lucioles 06560 Valbonne\n\
         another list's address;reject\n"
    );
    let (locations, messages) = run(&folder_with(&list, decisions), geocoder);
    let outcomes: Vec<_> = locations.iter().map(outcome).collect();
    assert_eq!(outcomes[..3], ["to review place_gone"; 3]);
    assert_eq!(outcomes[3..], ["decided 75115_0144_00014_bis", "decided 06152_0001"]);
    let overruled = &locations[1];
    assert_eq!(
        [&overruled["lat"], &overruled["candidates"][0]["id"]],
        [&json!(null), &json!("75115_0144_00012")]
    );
    assert!(messages.contains("has left the base: 3, on line 2, 3, 4 of decisions.csv"), "{messages}");
    assert!(messages.contains("is not in this list: 1\n"), "{messages}");
}

#[test]
fn any_place_of_the_base_can_be_chosen_and_one_that_has_left_it_goes_back_to_review() {
    check_places("places.index");
}

#[test]
fn a_file_that_a_spreadsheet_saved_again_gives_the_same_rows() {
    let list = "adresse\nle dépôt\nla forêt\n";
    let utf_16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let files = [
        format!("{HEADER}le dépôt;place;6152;Valbonne (06);;;1\r\n;;;;;;\r\nla forêt;position;;;43,5;-1,25;1\r\n").into(),
        "Mes décisions,,\nNote,Decision,Address,lon,lat,id\nvu,Place,le dépôt,,,06152\n,position,la forêt,-1.25,43.5".into(),
        utf_16("\u{feff}address\tdecision\tid\tlat\tlon\rle dépôt\tplace\t06152\rla forêt\tposition\t\t43.5\t-1.25"),
        format!("{HEADER}le dépôt;place;06152\n{HEADER}la forêt;position;;;43.5;-1.25\nLE DEPOT;place;06152\n").into(),
    ];
    let folder = folder_with(list, "");
    for file in files {
        std::fs::write(folder.path("decisions.csv"), file).unwrap();
        assert_eq!(outcomes(&folder, "places.index"), ["decided 06152", "decided 43.5 -1.25"]);
    }
}

#[test]
fn a_faulty_file_stops_the_run_and_names_its_line() {
    let folder = folder_with(&format!("adresse\n{TIE}\n"), "");
    let refusal = |file: &[u8]| {
        std::fs::write(folder.path("decisions.csv"), file).unwrap();
        let finished = folder.run("geocode --geocoder places.index --input in.csv --decisions decisions.csv");
        assert_eq!((finished.status, &*finished.stdout), (1, ""), "{}", finished.stderr);
        finished.stderr
    };
    for (line, message) in [
        ("x;oui", "needs \"place\", \"position\" or \"reject\""),
        (" - ;reject", "has no address"),
        ("x;place", "chooses a place, and has no id"),
        ("x;place;24037;;48.8;2.3", "has both a place and a position"),
        ("x;position;;;NaN;2.3", "needs lat and lon in degrees"),
        ("x;position;;;2.3;48.8", "has lat and lon the wrong way round"),
        ("x;position;;;55.45;-20.88", "has lat and lon the wrong way round"),
        ("x;position;;;-61.53;16.24", "has lat and lon the wrong way round"),
        ("x;position;;;0;0", "needs lat and lon in degrees"),
        ("\"x;reject\ny;reject\nz\";reject", "opens a quote"),
        ("x;reject;;;;;2", "is not in format 1"),
        ("x;y;reject;;;;;1", "has more cells than the header"),
        ("x;reject;;\"open\ny;reject", "opens a quote"),
        ("FIRST;place;24037", "decides the address of line 2 in another way"),
    ] {
        let error = refusal(format!("{HEADER}first;reject\n\n{line}\n").as_bytes());
        assert!(error.contains(&format!("decisions.csv: line 4 {message}")), "{error}");
    }
    assert!(refusal(b"nom;adresse\n").contains("no header"));
    assert!(refusal(b"address;decision\nd\xe9p\xf4t;reject\n").contains("CSV UTF-8"));
}

#[test]
fn no_output_can_replace_the_decisions() {
    let folder = folder_with("adresse\nParis\n", HEADER);
    for flag in ["--output", "--report"] {
        let command = format!(
            "geocode --geocoder places.index --input in.csv --decisions decisions.csv {flag} ./decisions.csv"
        );
        assert_eq!(folder.run(&command).status, 2);
        assert_eq!(folder.read("decisions.csv"), HEADER);
    }
}

#[test]
fn a_service_is_sent_only_the_label_of_a_chosen_place_and_its_key_stays_out_of_the_report() {
    let mock = Mock::start(|_, _| NOTHING);
    let folder = folder_with("adresse\nJean Dupont\n", format!("{HEADER}Jean Dupont;place;24037;Bergerac\n"));
    let flags = "--input in.csv --decisions decisions.csv --report report.html";
    assert!(geocode(&folder, &format!("{}?key=s3cret", mock.url), flags).contains("place_gone"));
    assert!(matches!(&mock.queries()[..], [only] if only.contains("q=Bergerac") && !only.contains("Dupont")));
    let page = folder.read("report.html");
    assert!(page.contains("--geocoder YOUR_URL --input in.csv") && !page.contains("s3cret"));
}

#[test]
fn a_decision_holds_only_for_rows_that_share_every_cell_of_the_address() {
    let list = "Adresse;Ville;Département\nLe Bourg;Saint-Machin;27\nLe Bourg;Saint-Machin;71\nLe Bourg;Saint-Machin;5\n";
    let decisions =
        "Le Bourg, Saint-Machin;position;;;49.1;1.4\nLe Bourg, Saint-Machin, 05;position;;;-20.88;55.45\n";
    let folder = folder_with(list, format!("{HEADER}{decisions}"));
    let (locations, _) = run(&folder, "places.index");
    assert_eq!(
        Vec::from_iter(locations.iter().map(|location| location["decided"] == true)),
        [false, false, true]
    );
}

#[test]
fn a_note_may_hold_line_breaks_but_no_other_decision() {
    let folder = folder_with("adresse\nx\n", "address;decision;note\nx;reject;\"seen\non site\"\n");
    assert_eq!(outcomes(&folder, "places.index"), ["rejected at null"]);
    std::fs::write(folder.path("decisions.csv"), "address;decision;note\nx;reject;\"seen\ny;reject;too\"\n")
        .unwrap();
    let finished = folder.run("geocode --geocoder places.index --input in.csv --decisions decisions.csv");
    assert!(finished.stderr.contains("line 2 opens a quote"), "{}", finished.stderr);
}
