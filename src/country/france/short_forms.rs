//! The short forms that can mean only one thing where they stand.

use super::lexicon::{WordRole, meanings, other_names_of};

/// For a street's first word.
pub fn street_type(word: &str) -> &str {
    written_out(word, |role| role.is_street_type() || role == WordRole::Qualifier)
}

/// For a word within a street's name, before `next`.
pub fn title<'a>(word: &'a str, next: &str) -> &'a str {
    // `Mal` is also a word: `rue du Mal Assis`.
    if word == "mal" && (next == "de" || other_names_of(next).contains(&"marechal")) {
        return "marechal";
    }
    written_out(word, |role| matches!(role, WordRole::Title | WordRole::Contrast | WordRole::Word))
}

fn written_out(word: &str, is_possible: impl Fn(WordRole) -> bool) -> &str {
    let meaning = meanings(word).iter().find(|meaning| meaning.is_sure && is_possible(meaning.role));
    meaning.map_or_else(|| saint(word), |meaning| meaning.word)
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
pub fn unglued(word: &str) -> Option<[&str; 2]> {
    let is_one_word =
        ["ruel", "ruet", "rueil", "rues", "avenues", "impasses"].iter().any(|start| word.starts_with(start));
    let split = |kind: &'static str| Some([kind, word.strip_prefix(kind).filter(|name| name.len() > 1)?]);
    ["rue", "avenue", "boulevard", "impasse"].into_iter().find_map(split).filter(|_| !is_one_word)
}
