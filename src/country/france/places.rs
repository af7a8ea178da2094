//! What comparing two French addresses takes, besides their names: suffixes, arrondissements and other countries.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::citycode::Citycode;
use super::departments::{department_named, region_names};
use super::lexicon::{is_link, is_street_type};

/// A town that any French geocoder knows.
pub const CAPITAL: &str = "paris";

/// In full, and short.
const SUFFIXES: [(&str, &str); 3] = [("bis", "b"), ("ter", "t"), ("quater", "q")];

/// In French and in English, in plain words, parted by commas. None has more than three words.
const OTHER_COUNTRIES: &str = "afrique du sud,algeria,algerie,allemagne,andorra,andorre,angleterre,argentina,\
    argentine,australia,australie,austria,autriche,belgie,belgique,belgium,benin,brazil,bresil,bulgaria,bulgarie,\
    burkina faso,cameroon,cameroun,canada,chile,chili,china,chine,chypre,colombie,congo,coree du sud,cote d ivoire,\
    croatia,croatie,cyprus,czech republic,danemark,denmark,deutschland,ecosse,egypt,egypte,emirats arabes unis,\
    england,espagne,espana,estonia,estonie,etats unis,finland,finlande,gabon,germany,grande bretagne,grece,greece,\
    guinee,haiti,hollande,hongrie,hungary,iceland,inde,india,ireland,irlande,islande,israel,italia,italie,italy,japan,\
    japon,latvia,lebanon,lettonie,liban,liechtenstein,lithuania,lituanie,luxembourg,madagascar,mali,malta,malte,maroc,\
    mexico,mexique,monaco,morocco,nederland,netherlands,new zealand,niger,norvege,norway,nouvelle zelande,osterreich,\
    pays bas,perou,poland,pologne,portugal,quebec,republique tcheque,romania,roumanie,royaume uni,russia,russie,\
    schweiz,scotland,senegal,serbia,serbie,singapore,singapour,slovakia,slovaquie,slovenia,slovenie,spain,suede,suisse,\
    svizzera,sweden,switzerland,tchequie,thailand,thailande,togo,tunisia,tunisie,turkey,turquie,uk,ukraine,\
    united kingdom,united states,usa,vietnam";

/// Whether two house number suffixes are the same. The BAN has both `bis` and `b`.
pub fn same_suffix(a: &str, b: &str) -> bool {
    let [a, b] =
        [a, b].map(|suffix| suffix_parts(suffix).flat_map(str::bytes).map(|byte| byte.to_ascii_lowercase()));
    a.eq(b)
}

/// The short form of each word: `b` and `A` for `bis-A`.
pub fn suffix_parts(suffix: &str) -> impl Iterator<Item = &str> {
    suffix.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(short_suffix)
}

/// `word` in lower case, if it is a suffix in full.
pub fn full_suffix(word: &str) -> Option<&'static str> {
    SUFFIXES.iter().map(|&(long, _)| long).find(|long| long.eq_ignore_ascii_case(word))
}

pub fn short_suffix(suffix: &str) -> &str {
    SUFFIXES.iter().find(|(long, _)| long.eq_ignore_ascii_case(suffix)).map_or(suffix, |(_, short)| short)
}

/// No two streets of Paris have the same name: one that is in two arrondissements runs through both.
pub fn has_unique_street_names(citycode: Citycode) -> bool {
    citycode.city().as_str() == "75056"
}

/// The official name of one of a city's arrondissements, in plain words. `None` if `citycode` is a commune's.
pub fn arrondissement_name(city: &str, citycode: Citycode) -> Option<String> {
    let number = (1..=20).find(|&number| citycode.city().arrondissement(number) == Some(citycode))?;
    Some(format!("{city} {number}{} arrondissement", if number == 1 { "er" } else { "e" }))
}

/// `Paris` for `Paris 15e Arrondissement`. No commune has a digit in its name.
pub fn without_arrondissement(name: &str) -> &str {
    name.split(|c: char| c.is_ascii_digit()).next().unwrap_or(name).trim_end()
}

/// Whether plain words beside a town's name only say where the town is: `dordogne nouvelle aquitaine france`.
pub fn only_situate_a_town(words: &str, department: &str) -> bool {
    let words = region_names(department).iter().fold(words.to_owned(), |words, name| words.replace(name, ""));
    words.split_whitespace().all(is_town_filler)
        || department_named(without_france(&words)) == Some(department)
}

pub fn without_france(words: &str) -> &str {
    ["france", " fra", " fr"].iter().find_map(|name| words.strip_suffix(name)).unwrap_or(words).trim()
}

/// Whether a word beside a town's name leaves the text meaning that town and nothing more precise.
fn is_town_filler(word: &str) -> bool {
    is_link(word)
        || matches!(
            word,
            "france" | "f" | "fr" | "commune" | "ville" | "arrondissement" | "arr" | "arrt" | "cedex"
        )
}

/// Whether plain words are the name of a country other than France.
pub fn is_another_country(words: &str) -> bool {
    static COUNTRIES: LazyLock<HashSet<&str>> = LazyLock::new(|| OTHER_COUNTRIES.split(',').collect());
    COUNTRIES.contains(words)
}

/// Whether plain words end with another country, as `berne suisse` does, and `rue de suisse` does not.
pub fn ends_with_another_country(words: &str) -> bool {
    words.rmatch_indices(' ').take(3).any(|(space, _)| {
        let previous = words[..space].rsplit(' ').next().unwrap_or_default();
        is_another_country(&words[space + 1..]) && !is_link(previous) && !is_street_type(previous)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suffix_is_itself_in_full_or_short() {
        assert!(
            same_suffix("b", "BIS")
                && same_suffix("ter", "T")
                && same_suffix("a", "A")
                && same_suffix("bis-A", "b  a")
                && same_suffix("", "")
        );
        assert!(!same_suffix("bis", "ter") && !same_suffix("q", "quinquies") && !same_suffix("", "b"));
    }

    #[test]
    fn only_its_own_department_and_region_situate_a_town() {
        for words in ["", "france", "24", "dordogne nouvelle aquitaine france", "nouvelle aquitaine"] {
            assert!(only_situate_a_town(words, "24"), "{words}");
        }
        for words in ["12", "gironde", "bretagne", "mairie"] {
            assert!(!only_situate_a_town(words, "24"), "{words}");
        }
    }

    #[test]
    fn a_street_named_after_a_country_is_not_abroad() {
        assert!(["vienne autriche", "1 main street paris usa"].into_iter().all(ends_with_another_country));
        assert!(
            !["paris place d italie", "nice avenue suisse", "suisse"]
                .into_iter()
                .any(ends_with_another_country)
        );
    }
}
