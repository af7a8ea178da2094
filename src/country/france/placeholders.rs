//! What lists say in place of a value that they lack, such as `N/A` or `adresse inconnue`.

use super::lexicon::is_street_type;

/// There is no such value.
const NO_VALUE: &[&str] = &["99999", "99000", "null", "none", "nan", "n/a", "n a", "na", "\\n", "neant"];
/// There is a value, and nobody knows it.
const UNKNOWN: &[&str] = &[
    "[nd]",
    "nc",
    "n.c.",
    "n/c",
    "nr",
    "inconnu",
    "inconnue",
    "unknown",
    "non renseigne",
    "non renseignee",
    "non communique",
    "non communiquee",
    "a completer",
    // Of an address.
    "sans adresse",
    "pas d adresse",
    "sans domicile",
    "sans domicile fixe",
    "sdf",
    "npai",
    "pnd",
    // A spreadsheet's errors.
    "#n/a",
    "#ref!",
    "#value!",
    "#valeur!",
    "#name?",
    "#nom?",
];

/// Whether a text stands for no value, or for an unknown one.
pub fn is_placeholder(text: &str) -> bool {
    text.bytes().all(|byte| b"-.?0/*_".contains(&byte)) || is_listed(text, NO_VALUE) || says_unknown(text)
}

/// Whether a text says that there is a value, and that nobody knows it.
pub fn says_unknown(text: &str) -> bool {
    is_listed(text, UNKNOWN) || (!text.is_empty() && text.bytes().all(|byte| byte == b'?'))
}

/// Whether a street's normal form names no street, as `rue`, `adresse inconnue` and `npai` do. The parser may also
/// have cut a phrase short, to `sans` or `domicile fixe`.
pub fn is_placeholder_street(street: &str) -> bool {
    // One letter is a name in `rue D`.
    let words = street.split_ascii_whitespace().filter(|word| !is_street_type(word));
    let is_of_a_phrase = |word: &str| UNKNOWN.iter().any(|phrase| phrase.split(' ').any(|own| own == word));
    let is_one_letter = words.clone().count() == 1 && words.clone().all(|word| word.len() == 1);
    !is_one_letter && words.into_iter().all(|word| is_listed(word, NO_VALUE) || is_of_a_phrase(word))
}

/// Whatever its case and accents. It is called on every cell of a file, so it allocates nothing.
fn is_listed(text: &str, list: &[&str]) -> bool {
    let letters = text.chars().map(|letter| match letter {
        'é' | 'É' => 'e',
        'à' | 'À' => 'a',
        _ => letter.to_ascii_lowercase(),
    });
    list.iter().any(|listed| letters.clone().eq(listed.chars()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_value_is_told_from_an_unknown_one() {
        for text in ["", "-", "0", "NULL", "NÉANT", "N/A"] {
            assert!(is_placeholder(text) && !says_unknown(text), "{text}");
        }
        for text in ["??", "Non renseigné", "À compléter", "#REF!", "NPAI"] {
            assert!(is_placeholder(text) && says_unknown(text), "{text}");
        }
        assert!(!["Nantes", "N", "Néant-sur-Yvel", "10"].into_iter().any(is_placeholder));
    }

    #[test]
    fn a_street_needs_a_name() {
        let placeholders = ["rue", "adresse inconnue", "pas d adresse", "domicile fixe", "rue neant"];
        assert!(placeholders.into_iter().all(is_placeholder_street));
        let streets = ["rue d", "rue du soldat inconnu", "rue sans souci"];
        assert!(!streets.into_iter().any(is_placeholder_street));
    }
}
