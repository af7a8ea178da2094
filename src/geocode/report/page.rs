//! Puts the page's markup, style, script and data in one file.

use std::io::{self, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Map, Value, json};

macro_rules! modules {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../templates/report/", $name)))),*]
    };
}

/// The script's modules. An import map holds them all, so that they import each other with no bundler.
const MODULES: &[(&str, &str)] = &modules![
    "advice.js",
    "choices.js",
    "clusters.js",
    "csv.js",
    "data.js",
    "decisions.js",
    "dom.js",
    "drawing.js",
    "filter.js",
    "geometry.js",
    "language.js",
    "list.js",
    "main.js",
    "map.js",
    "saving.js",
    "strings.js",
    "summary.js",
    "words.js"
];

pub fn write(data: &Value, output: &mut impl Write) -> io::Result<()> {
    let import = |(name, source): &(&str, &str)| {
        (
            format!("report/{name}"),
            format!("data:text/javascript;base64,{}", BASE64_STANDARD.encode(source)).into(),
        )
    };
    write!(
        output,
        include_str!("../../../templates/report/page.html"),
        // It lets the page's own script elements run, and no other.
        nonce = rand::random::<u128>(),
        style = include_str!("../../../templates/report/style.css"),
        import_map = json!({ "imports": MODULES.iter().map(import).collect::<Map<_, _>>() }),
        // Only a `<` can end the element that holds the JSON.
        data = data.to_string().replace('<', "\\u003c"),
    )
}
