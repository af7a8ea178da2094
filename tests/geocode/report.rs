//! The report, as a file and in a browser.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::read::GzDecoder;
use serde_json::{Value, json};

use crate::common::{Folder, fixture, json_lines};
use crate::decisions::outcome;
use crate::places::{build_index, geocode};
use crate::webdriver::{Browser, DESKTOP, DOWN, ENTER, PHONE};

const MARKUP: &str = "</script><img src=x onerror=alert(1)>";
const FLAGS: &str = "--input in.csv --output out.jsonl --report report.html";

/// Two trusted rows, of which one takes two lines and one has a change, then five to review.
fn clients(more_rows: &str) -> Folder {
    let table = format!(
        "réf;téléphone;Nom du client;adresse\n\
         C-1;0601020304;\"Lebœuf\nd’Aurevilly\";12 rue Lecourbe 75015 Paris\n\
         \n\
         C-2;;Martin;999 rue Lecourbe 75015 Paris\n\
         C-3;;{MARKUP};10 boulevard des Pins Marseille\n\
         C-4;;Faure;3 rue de l'Église 49500 Segré-en-Anjou Bleu\n\
         C-5;;Roux;=1+1 rue \"Inconnue\", 06560 Valbonne\n\
         C-6;;Blanc;1 rue Balard 55500 Ligny-en-Barrois\n\
         C-7;;Meyer;10 BOULEVARD DES PINS, MARSEILLE\n\
         {more_rows}"
    );
    let folder = Folder::with("in.csv", table);
    build_index(&folder);
    folder
}

/// What the page's script is given.
pub fn data_of(folder: &Folder) -> Value {
    let page = folder.read("report.html");
    let (_, data) = page.split_once("id=\"data\">").unwrap();
    serde_json::from_str(data.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn the_report_covers_every_row_when_the_outputs_reader_stops_early() {
    let folder = clients(&"C-8;;Joly;24100 Bergerac\n".repeat(2000));
    let mut child = folder
        .command("geocode --geocoder places.index --input in.csv --report report.html")
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
    let outcomes = json!({"house": 1, "street": 1, "town": 2000, "decided": 0, "review": 5, "rejected": 0});
    assert_eq!(data_of(&folder)["summary"]["outcomes"], outcomes);
}

#[test]
fn phones_emails_and_accounts_stay_out_of_the_page_whatever_their_heading() {
    let private = ["06 01 02 03 04", "zoe@ example.org", "FR76 3000 6000 0112 3456 7890 189"];
    for (name, siret) in [("Lebœuf", "552 100 554 00013"), ("Bed @ Home", "552.100.554.00013")] {
        let row = format!("{};{name} 0601020304;{siret};12 rue Lecourbe 75015 Paris\n", private.join(";"));
        let folder = Folder::with("in.csv", format!("Numéro;Contact;Compte;Nom;SIRET;Adresse\n{row}"));
        build_index(&folder);
        geocode(&folder, "places.index", FLAGS);
        let column =
            BASE64_STANDARD.decode(data_of(&folder)["tables"]["rows"]["names"].as_str().unwrap()).unwrap();
        let names: Vec<String> = serde_json::from_reader(GzDecoder::new(&column[..])).unwrap();
        assert_eq!(names, [format!("{name} · {siret}")]);
    }
}

#[test]
fn the_text_of_a_decision_cannot_end_the_pages_data() {
    let folder = clients("");
    std::fs::write(folder.path("decisions.csv"), format!("address;decision\n{MARKUP};reject\n")).unwrap();
    geocode(&folder, "places.index", &format!("{FLAGS} --decisions decisions.csv"));
    assert_eq!(data_of(&folder)["run"]["decisions"]["entries"][0]["address"], MARKUP);
}

fn outcomes(folder: &Folder) -> Vec<String> {
    json_lines::<Value>(&folder.read("out.jsonl")).iter().map(|row| outcome(&row["geocode"])).collect()
}

/// Saves the decisions, and runs the command that the page gives.
fn save_and_run(browser: &Browser, folder: &Folder) {
    browser.click("#save");
    std::fs::write(folder.path("decisions.csv"), browser.take_download("decisions.csv")).unwrap();
    let finished = folder.run(browser.text("#command").strip_prefix("facteur ").unwrap());
    assert_eq!(finished.status, 0, "{}", finished.stderr);
    browser.reload();
}

fn check_round_trip(geocoder: &str, width: u32) {
    let folder = clients("");
    geocode(&folder, geocoder, FLAGS);
    let browser = Browser::open(&folder.path("report.html"), width);
    assert_eq!(browser.text("#progress"), "5 rows left to review");

    // Each decision opens the next row to review.
    browser.click("#row-2 .heading");
    assert!(browser.text(".panel").contains("12 km from no. 1"), "{}", browser.text(".panel"));
    assert_eq!(browser.evaluate("document.documentElement.scrollWidth <= innerWidth && innerWidth"), width);
    browser.click_text(".choice", "13015");
    browser.click_text(".choice", "(Marans)");
    browser.press(&format!("p55.45 -20.88{ENTER}"));
    assert!(browser.text(".position small").starts_with("The latitude comes first"));
    browser.click("#row-4 .heading");
    browser.click("#row-4 .heading");
    browser.press(&format!("p43,6415 7,0089{ENTER}cur"));
    browser.click("#tab-changed");
    browser.click("#row-1 .choice[aria-keyshortcuts=C]");

    browser.reload();
    assert_eq!(browser.texts("#progress > *"), ["0 rows left to review", "5 decisions to save"]);
    save_and_run(&browser, &folder);
    let mut expected = [
        "trusted 75115_0144_00012",
        "decided 75115",
        "decided 13215_0001_00010",
        "decided 49331_0003_00003",
        "decided 43.6415 7.0089",
        "rejected at null",
        "decided 13215_0001_00010",
    ];
    assert_eq!(outcomes(&folder), expected);
    assert_eq!(
        folder.read("decisions.csv"),
        std::fs::read_to_string(fixture("format-1-decisions.csv")).unwrap()
    );
    assert_eq!(browser.texts("#progress > *"), ["0 rows left to review"]);
    assert_eq!(browser.texts("#outcomes li"), ["1 at the house", "5 placed by a decision", "1 rejected"]);

    // By hand: a column of notes, a decision for another list, a line removed, and a place that is not in the base.
    let file =
        folder.read("decisions.csv").replace("format\r\n", "format;note\r\nailleurs;reject;;;;;;vu\r\n");
    let file: String = file.split_inclusive('\n').filter(|line| !line.contains("Balard")).collect();
    std::fs::write(folder.path("decisions.csv"), file.replace("49331_0003_00003", "49331_0009_00003"))
        .unwrap();
    geocode(&folder, geocoder, &format!("{FLAGS} --decisions decisions.csv"));
    browser.reload();
    assert_eq!(browser.texts("#shown, #row-3 .badge"), ["Chosen place is gone", "1 to 2 of 2"]);
    browser.press(DOWN);
    browser.click_text(".choice", "(Aviré)");
    // A choice's text starts with its key.
    browser.press(&browser.texts(".choice").iter().find(|choice| choice.contains("Bayard")).unwrap()[..1]);
    browser.click("#tab-decided");
    browser.click("#row-1 .heading");
    browser.click(".remove");
    save_and_run(&browser, &folder);
    [expected[1], expected[3], expected[5]] =
        ["trusted 75115_0144", "decided 49331_0001_00003", "decided 55291_0001_00001"];
    assert_eq!(outcomes(&folder), expected);
    assert!(folder.read("decisions.csv").contains("format;note\r\nailleurs;reject;;;;;1;vu\r\n"));
    browser.assert_quiet();
}

#[test]
#[ignore = "needs chromium and chromedriver; .ci/run runs it"]
fn external_browser_makes_decisions_that_hold_with_an_index() {
    check_round_trip("places.index", DESKTOP);
}

#[test]
#[ignore = "needs addok, chromium and chromedriver; .ci/run runs it"]
fn external_browser_of_a_phone_makes_decisions_that_hold_with_addok() {
    check_round_trip(&std::env::var("ADDOK_URL").unwrap(), PHONE);
}

#[test]
#[ignore = "needs chromium and chromedriver; .ci/run runs it"]
fn external_browser_finds_any_row_by_its_name_or_on_the_map() {
    let overseas = "C-8;;Hoarau;4 rue de la Gare 97400 Saint-Denis\n".repeat(19_990)
        + "C-9;;Payet;1 rue Inconnue 97400 Saint-Denis\nC-10;;Grondin;\n";
    let folder = clients(&overseas);
    geocode(&folder, "places.index", FLAGS);
    let browser = Browser::open(&folder.path("report.html"), DESKTOP);
    assert_eq!(browser.text("#outcomes h2"), "99.9% trusted 19,992 of 19,999 rows");
    assert_eq!(browser.text(".chart > .bar"), "1none");

    let found = |search: &str| {
        browser.replace_text("#search", search);
        browser.texts(".number, .names")
    };
    assert_eq!(found("LEBOEUF d'aurevilly"), ["Row 2", "C-1 · Lebœuf, d’Aurevilly"]);
    assert_eq!(found("onerror"), ["Row 5", &format!("C-3 · {MARKUP}")]);
    assert_eq!(found("c-4 eglise"), ["Row 6", "C-4 · Faure"]);
    assert!(found("0601020304").is_empty());

    // One row to review is not hidden by the trusted rows of its town.
    browser.replace_text("#search", "");
    assert_eq!(browser.texts("#territories button")[0], "Réunion 19,991 ● 1");
    assert_eq!(browser.texts(".dot text"), ["20K", "Saint-Denis1 to review"]);
    browser.click(".dot .count");
    assert_eq!(browser.texts(".names"), ["C-9 · Payet"]);
    browser.click("#tab-all");
    assert_eq!(browser.text("#shown"), "1 to 50 of 19,991");
    browser.back();
    browser.back();
    assert_eq!(browser.texts("#tabs [aria-pressed=true], #shown"), ["To review 7", "1 to 7 of 7"]);

    browser.click("option[value=tie]");
    browser.click("#row-2 .heading");
    let note = &browser.texts(".choice small")[0];
    assert!(note.starts_with("house · ± ") && note.contains("% · score "), "{note}");
    assert_eq!(browser.texts(".pin"), ["C", "2", "1"]);
    browser.click("#language");
    browser.reload();
    assert_eq!(browser.texts("#detail :checked, #shown"), ["Plusieurs lieux possibles (3)", "1 à 3 sur 3"]);
    browser.assert_quiet();
}

#[test]
#[ignore = "needs chromium and chromedriver; .ci/run runs it"]
fn external_browser_gives_advice_that_settles_a_tie() {
    let ties = [
        "10 boulevard des Pins;;Marseille",
        "3 rue de l'Église;49500;Segré-en-Anjou Bleu",
        "3 avenue de la République;;Annecy",
        ";;Saint-Denis",
    ];
    let folder = Folder::with("in.csv", format!("adresse;cp;ville\n{}", ties.join("\n")));
    build_index(&folder);
    geocode(&folder, "places.index", FLAGS);
    assert_eq!(outcomes(&folder), ties.map(|_| "to review tie"));
    let browser = Browser::open(&folder.path("report.html"), DESKTOP);
    let corrected = ties.map(|tie| {
        browser.press(DOWN);
        let advice = browser.text(".advice");
        let mut cells: Vec<_> = tie.split(';').collect();
        cells[if advice.contains("postcode") { 1 } else { 2 }] = advice.split(['“', '”']).nth(1).unwrap();
        cells.join(";")
    });
    std::fs::write(folder.path("in.csv"), format!("adresse;cp;ville\n{}", corrected.join("\n"))).unwrap();
    geocode(&folder, "places.index", FLAGS);
    assert!(outcomes(&folder).iter().all(|outcome| outcome.starts_with("trusted")), "{corrected:?}");
}
