//! The short forms that can mean only one thing where they stand.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::lexicon::{WordRole, other_names_of, sure_forms};

/// Most words are in neither table, and a miss is much faster than a search among a word's meanings.
type ShortForms = LazyLock<HashMap<&'static str, &'static str>>;

static STREET_TYPES: ShortForms =
    LazyLock::new(|| sure_forms(|role| role.is_street_type() || role == WordRole::Qualifier));
static TITLES: ShortForms = LazyLock::new(|| {
    sure_forms(|role| matches!(role, WordRole::Title | WordRole::Contrast | WordRole::Word))
});

/// For a street's first word.
#[inline]
pub fn street_type(word: &str) -> &str {
    written_out(word, &STREET_TYPES)
}

/// For a word within a street's name, before `next`.
#[inline]
pub fn title<'a>(word: &'a str, next: &str) -> &'a str {
    // `Mal` is also a word: `rue du Mal Assis`.
    if word == "mal" && (next == "de" || other_names_of(next).contains(&"marechal")) {
        return "marechal";
    }
    written_out(word, &TITLES)
}

#[inline]
fn written_out<'a>(word: &'a str, short_forms: &ShortForms) -> &'a str {
    short_forms.get(word).copied().unwrap_or_else(|| saint(word))
}

/// For the word with this index in a town's name.
#[inline]
pub fn town_word(index: usize, word: &str) -> &str {
    if index > 0 && word == "ss" { "sous" } else { saint(word) }
}

/// Whether a road's number follows `word`, so that an `N` between the two is a number sign.
pub fn ends_road_type(word: &str) -> bool {
    matches!(
        word,
        "cd" | "cr"
            | "rd"
            | "rn"
            | "voie communale"
            | "communal"
            | "communale"
            | "departemental"
            | "departementale"
            | "nationale"
            | "rural"
    )
}

#[inline]
pub fn saint(word: &str) -> &str {
    match word {
        "st" => "saint",
        "ste" => "sainte",
        "sts" => "saints",
        "stes" => "saintes",
        _ => word,
    }
}

/// The type and the name, if `word` is the two with no space.
#[inline]
pub fn unglued(word: &str) -> Option<[&str; 2]> {
    const SINGLE_WORDS: [&str; 6] = ["ruel", "ruet", "rueil", "rues", "avenues", "impasses"];
    let split = |kind: &'static str| Some([kind, word.strip_prefix(kind).filter(|name| name.len() > 1)?]);
    let parts = split("rue")
        .or_else(|| split("avenue"))
        .or_else(|| split("boulevard"))
        .or_else(|| split("impasse"))?;
    (!SINGLE_WORDS.iter().any(|start| word.starts_with(start))).then_some(parts)
}
