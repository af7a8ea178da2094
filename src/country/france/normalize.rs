//! The canonical form of each field. What could mean two things is left as it is.

use super::numbers::number_in_words;
use super::short_forms::{ends_road_type, street_type, title, town_word, unglued};
use crate::country::label::{ARRONDISSEMENT, BP, CEDEX, CODE_POSTAL, NOM_COMMUNE, NOM_VOIE, NUMERO};
use crate::country::rules::{plain_form, without_thousands_separator, write_postcode};

pub(super) const POSTCODE_DIGITS: usize = 5;

/// From 1 to 20, the last arrondissement of Paris.
pub const ROMAN_NUMERALS: [&str; 20] = [
    "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii", "xiii", "xiv", "xv", "xvi",
    "xvii", "xviii", "xix", "xx",
];

pub(super) const ORDINALS: [&str; 20] = [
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

/// The canonical form of a field of a French address.
pub fn normalize(label: &str, text: &str) -> String {
    let mut normalized = String::with_capacity(text.len());
    write_normal_form(label, &plain_form(&without_thousands_separator(label, text)), &mut normalized);
    normalized
}

pub(super) fn write_normal_form(label: &str, plain: &str, output: &mut String) {
    match label {
        NUMERO => write_number(plain, number_in_words, output),
        NOM_VOIE => write_street(plain, output),
        CODE_POSTAL if plain.bytes().all(|byte| byte.is_ascii_digit() || byte == b' ') => {
            write_postcode(POSTCODE_DIGITS, plain, output);
        }
        NOM_COMMUNE => {
            for (index, word) in words(plain).enumerate() {
                output.extend((index > 0).then_some(' '));
                output.push_str(town_word(index, word));
            }
        }
        CEDEX => {
            output.push_str("cedex");
            output.extend(first_number(plain).into_iter().flat_map(|number| [" ", number]));
        }
        ARRONDISSEMENT => write_number(plain, spelt_arrondissement, output),
        BP => match post_box(plain) {
            Some((kind, code)) => output.extend([kind, " "].into_iter().chain(words(code))),
            None => output.push_str(plain),
        },
        _ => output.push_str(plain),
    }
}

/// Appends the first number in digits, else the one that `read_words` finds, else `plain` itself.
fn write_number(plain: &str, read_words: fn(&str) -> Option<usize>, output: &mut String) {
    if let Some(number) = first_number(plain) {
        output.push_str(number);
    } else if let Some(number) = read_words(plain) {
        output.push_str(itoa::Buffer::new().format(number));
    } else {
        output.push_str(plain);
    }
}

fn words(plain: &str) -> impl Iterator<Item = &str> + Clone {
    plain.split_ascii_whitespace()
}

fn write_street(plain: &str, output: &mut String) {
    let mut rest = words(plain);
    let Some(first) = rest.next() else { return };
    let (first, glued_name) = unglued(first).map_or((first, None), |[kind, name]| (kind, Some(name)));
    let mut name = glued_name.into_iter().chain(rest).peekable();
    let is_number = |word: Option<&str>| word.and_then(first_number).is_some();

    let mut previous = match (first, name.peek().copied()) {
        ("rd" | "rond", Some("pt" | "point")) => {
            name.next();
            "rond point"
        }
        // The R of `R.N. 7` and `R.D. 14` is no rue.
        ("r", Some("n" | "d")) if is_number(name.clone().nth(1)) => first,
        _ => street_type(first),
    };
    output.push_str(previous);
    // As in `GDE R` and `ANC RTE DE LYON`.
    if matches!(previous, "grande" | "petite" | "anc" | "ancien" | "ancienne" | "vieux" | "vieille") {
        output.extend(name.next().into_iter().flat_map(|second| [" ", street_type(second)]));
    }
    while let Some(word) = name.next() {
        let next = name.peek().copied();
        if matches!(word, "n" | "no" | "num" | "numero") && ends_road_type(previous) && is_number(next) {
            continue;
        }
        // A title comes before a name, so a last word is not one.
        previous = next.map_or(word, |next| title(word, next));
        output.push(' ');
        output.push_str(previous);
    }
}

/// As in `XVe` and `quinzième`.
fn spelt_arrondissement(plain: &str) -> Option<usize> {
    let word = words(plain).next()?;
    let mut numerals = ["", "e", "er", "em", "eme", "ieme"].iter().filter_map(|end| word.strip_suffix(end));
    let roman = numerals.find_map(|numeral| ROMAN_NUMERALS.iter().position(|roman| *roman == numeral));
    Some(1 + roman.or_else(|| ORDINALS.iter().position(|ordinal| plain.starts_with(ordinal)))?)
}

/// Its kind, and all from its first digit on, or from the letter of a box such as Nouméa's `BP K3`.
fn post_box(plain: &str) -> Option<(&'static str, &str)> {
    let first_digit = plain.find(|c: char| c.is_ascii_digit())?;
    let has_letter = matches!(plain.as_bytes()[..first_digit], [.., b'p', b' ', letter] if letter != b'n' && letter != b' ');
    let (keyword, number) = plain.split_at(first_digit - usize::from(has_letter));
    let opens_with =
        |opening: &str| words(keyword).flat_map(str::bytes).take(opening.len()).eq(opening.bytes());
    let kinds = [("bp", "bp"), ("boite", "bp"), ("cs", "cs"), ("tsa", "tsa")];
    kinds.into_iter().find(|(opening, _)| opens_with(opening)).map(|(_, kind)| (kind, number))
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
            (NUMERO, "Vingt-quatre", "24"),
            (NOM_VOIE, "Vc N°17", "voie communale 17"),
            (NOM_VOIE, "Route Départementale no 14", "route departementale 14"),
            (NOM_VOIE, "Route N 7", "route n 7"),
            (NOM_VOIE, "place de l'Ã‰glise", "place de l eglise"),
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
            (BP, "B.P. K3", "bp k3"),
            (BP, "BP n°3", "bp 3"),
            (BP, "B.P.3", "bp 3"),
            (NUMERO, "1 200", "1200"),
            (NUMERO, "98 100", "98"),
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
