//! The report, as a file and in a browser.

use serde_json::json;

use crate::common::Folder;
use crate::places::{build_index, geocode};
use crate::webdriver::Browser;

const MARKUP: &str = "</script><img src=x onerror=alert(1)>";

/// Three trusted rows, of which one takes two lines, then a tie with a high score, then streets that are not there.
fn clients(unknown_streets: usize) -> Folder {
    let mut table = format!(
        "nom,adresse\n\"Two\nlines\",12 rue Lecourbe 75015 Paris\nB,999 rue Lecourbe 75015 Paris\nC,24100 Bergerac\n\
         {MARKUP},10 boulevard des Pins Marseille\n"
    );
    table.extend(
        (1..=unknown_streets)
            .map(|number| format!("Client n°{number}.,1 rue Balard 55500 Ligny-en-Barrois\n")),
    );
    let folder = Folder::with("in.csv", table);
    build_index(&folder);
    folder
}

#[test]
fn the_report_covers_every_row_when_the_outputs_reader_stops_early() {
    let folder = clients(2000);
    let mut child = folder
        .command("geocode --geocoder places.index --input in.csv --report report.html")
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
    let page = folder.read("report.html");
    assert!(page.contains("<b>2004</b> rows") && page.contains("Client n°2000."));
    assert!(page.contains("alert(1)") && !page.contains("<img"));
}

#[test]
#[ignore = "needs chromium and chromedriver; .ci/run runs it"]
fn external_browser_shows_and_filters_every_row_to_review() {
    let folder = clients(250);
    geocode(&folder, "places.index", "--input in.csv --output out.jsonl --report report.html");
    let browser = Browser::open(&folder.path("report.html"));
    let texts = |selector| {
        browser
            .evaluate(&format!("[...document.querySelectorAll('{selector}')].map(node => node.textContent)"))
    };
    assert_eq!(texts("#houses b, #streets b, #towns b, #corrected b"), json!(["1", "1", "1", "1"]));
    let green =
        "[...document.querySelectorAll('rect.good')].reduce((sum, bar) => sum + +bar.dataset.rows, 0)";
    assert_eq!(browser.evaluate(green), 3);
    assert_eq!(browser.evaluate("document.querySelector('.dots.good').getBBox().height > 100"), true);

    let first = texts("#review tr:first-child td");
    assert_eq!([&first[0], &first[1], &first[2]], ["6", "4", MARKUP]);
    assert!(
        ["13008", "13015"].iter().all(|postcode| first[4].as_str().unwrap().contains(postcode)),
        "{first}"
    );
    assert!(first[6].as_str().unwrap().starts_with("Add what tells"), "{first}");

    assert_eq!(texts("#shown"), json!(["Showing 200 of 251"]));
    browser.click("#more");
    assert_eq!(texts("#shown"), json!(["Showing 251 of 251"]));
    browser.click("option[value=other_street]");
    assert_eq!(texts("#shown"), json!(["Showing 200 of 250"]));
    browser.type_into("#search", "CLIENT n°249.");
    assert_eq!(texts("#review td:nth-child(3)"), json!(["Client n°249."]));

    assert_eq!(
        browser.evaluate("document.images.length + performance.getEntriesByType('resource').length"),
        0
    );
    assert_eq!(browser.console(), json!([]));
}
