//! The canonical form of each field. What could mean two things is left as it is.

use super::accents::mended;
use super::short_forms::{saint, street_type, title, unglued};
use crate::country::label::{ARRONDISSEMENT, BP, CEDEX, CODE_POSTAL, NOM_COMMUNE, NOM_VOIE, NUMERO};
use crate::tagging::plain_words;

/// From 1 to 20, the last arrondissement of Paris.
pub const ROMAN_NUMERALS: [&str; 20] = [
    "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii", "xiii", "xiv", "xv", "xvi",
    "xvii", "xviii", "xix", "xx",
];

const ORDINALS: [&str; 20] = [
    "premier",
    "deuxieme",
    "troisieme",
    "quatrieme",
    "cinquieme",
    "sixieme",
    "septieme",
    "huitieme",
    "neuvieme",
    "dixieme",
    "onzieme",
    "douzieme",
    "treizieme",
    "quatorzieme",
    "quinzieme",
    "seizieme",
    "dix septieme",
    "dix huitieme",
    "dix neuvieme",
    "vingtieme",
];

pub fn normalize(label: &str, text: &str) -> String {
    let plain = plain_words(&mended(text));
    let canonical = match label {
        NUMERO => first_number(&plain).map(str::to_owned),
        NOM_VOIE => Some(street(&plain)),
        CODE_POSTAL => postcode(&plain),
        NOM_COMMUNE => town(&plain),
        CEDEX => Some(first_number(&plain).map_or("cedex".to_owned(), |number| format!("cedex {number}"))),
        ARRONDISSEMENT => arrondissement(&plain),
        BP => post_box(&plain),
        _ => None,
    };
    canonical.unwrap_or(plain)
}

/// `None` if there is nothing to write out, as is most often so.
fn town(plain: &str) -> Option<String> {
    let written_out = |(index, word)| match word {
        "ss" if index > 0 => "sous",
        _ => saint(word),
    };
    (plain.contains("st") || plain.contains(" ss "))
        .then(|| plain.split(' ').enumerate().map(written_out).collect::<Vec<_>>().join(" "))
}

fn street(plain: &str) -> String {
    let mut words: Vec<_> = plain.split(' ').collect();
    if let Some(parted) = unglued(words[0]) {
        words.splice(..1, parted);
    }
    if let ["rd" | "rond", "pt" | "point", ..] = words[..] {
        words[..2].copy_from_slice(&["rond", "point"]);
    }
    let written_out = words.iter().enumerate().map(|(index, &word)| match index {
        // The R of `R.N. 7` and `R.D. 14` is no rue.
        0 if matches!(words[..], ["r", "n" | "d", number, ..] if first_number(number).is_some()) => word,
        0 => street_type(word),
        // As in `GDE R` and `ANC RTE DE LYON`.
        1 if matches!(
            street_type(words[0]),
            "grande" | "petite" | "anc" | "ancien" | "ancienne" | "vieux" | "vieille"
        ) =>
        {
            street_type(word)
        }
        // A title comes before a name, so a last word is not one.
        _ if index + 1 < words.len() => title(word, words[index + 1]),
        _ => word,
    });
    written_out.collect::<Vec<_>>().join(" ")
}

fn postcode(plain: &str) -> Option<String> {
    let mut digits = plain.to_owned();
    digits.retain(|character| character != ' ');
    match digits.len() {
        _ if !digits.bytes().all(|byte| byte.is_ascii_digit()) => None,
        // Spreadsheets drop the leading zero.
        4 if !digits.starts_with('0') => Some(format!("0{digits}")),
        _ => Some(digits),
    }
}

fn arrondissement(plain: &str) -> Option<String> {
    first_number(plain).map(str::to_owned).or_else(|| {
        let word = plain.split(' ').next()?;
        let mut numerals =
            ["", "e", "er", "em", "eme", "ieme"].iter().filter_map(|end| word.strip_suffix(end));
        let roman = numerals.find_map(|numeral| ROMAN_NUMERALS.iter().position(|roman| *roman == numeral));
        let index = roman.or_else(|| ORDINALS.iter().position(|ordinal| plain.starts_with(ordinal)))?;
        Some((index + 1).to_string())
    })
}

fn post_box(plain: &str) -> Option<String> {
    let compact = plain.replace(' ', "");
    let (words, number) = compact.split_at(compact.find(|c: char| c.is_ascii_digit())?);
    let kinds = [("bp", "bp"), ("boite", "bp"), ("cs", "cs"), ("tsa", "tsa")];
    let (_, kind) = kinds.into_iter().find(|(opening, _)| words.starts_with(opening))?;
    Some(format!("{kind} {number}"))
}

/// Without its leading zeros.
fn first_number(plain: &str) -> Option<&str> {
    let number = plain.split(|c: char| !c.is_ascii_digit()).find(|run| !run.is_empty())?;
    Some(&number[number.find(|digit| digit != '0').unwrap_or(number.len() - 1)..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_field_has_one_spelling() {
        for (label, text, expected) in [
            (NUMERO, "012-14", "12"),
            (NUMERO, "00", "0"),
            (NOM_VOIE, "BD du Gal. Leclerc", "boulevard du general leclerc"),
            (NOM_VOIE, "RD-PT ST ÉLOI", "rond point saint eloi"),
            (CODE_POSTAL, "7300", "07300"),
            (CODE_POSTAL, "75 002", "75002"),
            (NOM_COMMUNE, "Ste-Foy-lès-Lyon", "sainte foy les lyon"),
            (CEDEX, "CÉDEX 02", "cedex 2"),
            (ARRONDISSEMENT, "XVe", "15"),
            (ARRONDISSEMENT, "Ier", "1"),
            (ARRONDISSEMENT, "IIIème", "3"),
            (ARRONDISSEMENT, "IIIième", "3"),
            (ARRONDISSEMENT, "05ème arrondissement", "5"),
            (ARRONDISSEMENT, "Dix-huitième", "18"),
            (NOM_VOIE, "AllÃ©e du Mal Ney", "allee du marechal ney"),
            (NOM_VOIE, "Avenuede la Gare", "avenue de la gare"),
            (NOM_COMMUNE, "AULNAY SS BOIS", "aulnay sous bois"),
            (BP, "B.P. N° 40 415", "bp 40415"),
            (BP, "Boîte postale 7", "bp 7"),
            (BP, "CS50510", "cs 50510"),
            ("another_label", "Côté Cour", "cote cour"),
        ] {
            assert_eq!(normalize(label, text), expected);
        }
    }

    #[test]
    fn what_is_ambiguous_is_not_written_out() {
        for street in [
            "avenue r schuman",
            "ch des vignes",
            "rue du gal",
            "rue du mal assis",
            "ruelle basse",
            "dom perignon",
            "r n 7",
            "r d 14",
        ] {
            assert_eq!(normalize(NOM_VOIE, street), street);
        }
    }
}
