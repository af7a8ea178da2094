//! The short forms that can mean only one thing where they stand.

/// For a street's first word.
pub fn street_type(word: &str) -> &str {
    match word {
        "al" | "all" | "alle" => "allee",
        "av" | "ave" | "aven" | "avn" => "avenue",
        "bd" | "bld" | "blv" | "blvd" | "boul" | "bould" | "bvd" => "boulevard",
        "carr" | "caref" => "carrefour",
        "che" | "chem" => "chemin",
        "chs" | "chse" | "chss" => "chaussee",
        "crs" => "cours",
        "espl" | "esp" => "esplanade",
        "fbg" | "fg" => "faubourg",
        "gde" => "grande",
        "ham" => "hameau",
        "imp" => "impasse",
        "ld" | "lieudit" => "lieu dit",
        "lot" | "lotis" | "lotiss" => "lotissement",
        "mte" => "montee",
        "pass" | "psg" | "psge" => "passage",
        "pl" | "plc" => "place",
        "prm" | "prom" => "promenade",
        "prv" => "parvis",
        "qu" => "quai",
        "qrt" | "quart" => "quartier",
        "r" => "rue",
        "res" | "resid" => "residence",
        "rle" => "ruelle",
        "rpt" | "rdpt" | "rondpoint" => "rond point",
        "rte" => "route",
        "sq" | "squ" => "square",
        "trav" => "traverse",
        "vc" => "voie communale",
        "ven" => "venelle",
        "vla" => "villa",
        _ => saint(word),
    }
}

/// For a word within a street's name, before `next`.
pub fn title<'a>(word: &'a str, next: &str) -> &'a str {
    /// `Mal` is also a word: `rue du Mal Assis`.
    const MARSHALS: [&str; 12] = [
        "de", "fayolle", "foch", "french", "gallieni", "joffre", "juin", "koenig", "lannes", "leclerc",
        "lyautey", "ney",
    ];
    match word {
        "cdt" | "cmdt" => "commandant",
        "cpt" | "cne" => "capitaine",
        "dr" | "doct" => "docteur",
        "fbg" | "fg" => "faubourg",
        "gal" | "gen" | "gl" => "general",
        "ht" => "haut",
        "hte" => "haute",
        "htes" => "hautes",
        "hts" => "hauts",
        "lt" | "ltn" => "lieutenant",
        "mal" if MARSHALS.contains(&next) => "marechal",
        "mgr" => "monseigneur",
        "nd" => "notre dame",
        "pdt" => "president",
        "prof" => "professeur",
        "rgt" | "regt" => "regiment",
        "sgt" => "sergent",
        _ => saint(word),
    }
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

/// An article, preposition or conjunction.
pub fn is_link(word: &str) -> bool {
    matches!(word, "a" | "au" | "aux" | "d" | "de" | "des" | "du" | "en" | "et" | "l" | "la" | "le" | "les")
}

/// A rank or title before a name, written out.
pub fn is_title(word: &str) -> bool {
    const TITLES: [&str; 14] = [
        "abbe",
        "amiral",
        "capitaine",
        "colonel",
        "commandant",
        "docteur",
        "general",
        "lieutenant",
        "marechal",
        "monseigneur",
        "pere",
        "president",
        "professeur",
        "sergent",
    ];
    TITLES.contains(&word)
}

/// Written out.
pub fn is_street_type(word: &str) -> bool {
    const TYPES: [&str; 31] = [
        "allee",
        "avenue",
        "boulevard",
        "carrefour",
        "chaussee",
        "chemin",
        "cite",
        "clos",
        "cour",
        "esplanade",
        "faubourg",
        "galerie",
        "hameau",
        "impasse",
        "lotissement",
        "mail",
        "montee",
        "parvis",
        "passage",
        "place",
        "promenade",
        "quai",
        "residence",
        "route",
        "rue",
        "ruelle",
        "sentier",
        "square",
        "traverse",
        "venelle",
        "villa",
    ];
    TYPES.contains(&word.strip_suffix('s').filter(|&stem| TYPES.contains(&stem)).unwrap_or(word))
}
