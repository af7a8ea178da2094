//! What each country's file says, and the normal forms and query that follow from it.

use std::borrow::Cow;

use super::france::mended;
use super::label::{CODE_POSTAL, NOM_VOIE, NUMERO};
use super::main_fields::MainFields;
use crate::tagging::write_plain_words;

pub struct Rules {
    /// ISO 3166 alpha-2, in capitals.
    pub code: &'static str,
    /// What people call it, in plain words.
    pub names: &'static [&'static str],
    pub postcode_digits: usize,
    pub number_before_street: bool,
    /// Short forms of a whole word of a street's name, and what they stand for.
    pub short_words: &'static [(&'static str, &'static str)],
    /// The same for the end of a word, as in `Hauptstr.`
    pub short_endings: &'static [(&'static str, &'static str)],
    /// Appends a field's normal form, given its label and its plain words.
    pub normal_form: fn(&Self, &str, &str, &mut String),
    /// What generated examples are made of. `common.txt` describes the syntax.
    #[cfg(feature = "training")]
    pub phrases: &'static str,
}

impl Rules {
    /// Appends the normal form of a field as it was written. `plain` is scratch space.
    pub fn write_normal_form(&self, label: &str, text: &str, plain: &mut String, output: &mut String) {
        // House numbers and postcodes are mostly plain already.
        if text.bytes().all(|byte| byte.is_ascii_digit()) {
            return (self.normal_form)(self, label, text, output);
        }
        plain.clear();
        write_plain_form(&without_thousands_separator(label, text), plain);
        (self.normal_form)(self, label, plain, output);
    }

    /// The `normal_form` of a country that needs no code of its own.
    pub fn common_normal_form(&self, label: &str, plain: &str, output: &mut String) {
        match label {
            NOM_VOIE => {
                for (index, word) in plain.split(' ').enumerate() {
                    output.push_str(if index > 0 { " " } else { "" });
                    output.extend(self.written_out(word));
                }
            }
            CODE_POSTAL => write_postcode(self.postcode_digits, plain, output),
            _ => output.push_str(plain),
        }
    }

    fn written_out<'a>(&self, word: &'a str) -> [&'a str; 2] {
        let whole = self.short_words.iter().find(|(short, _)| *short == word).map(|&(_, long)| ["", long]);
        let ending =
            || self.short_endings.iter().find_map(|&(short, long)| Some([word.strip_suffix(short)?, long]));
        whole.or_else(ending).unwrap_or([word, ""])
    }

    /// Appends what to send a geocoder.
    pub fn write_query(&self, fields: &MainFields, output: &mut String) {
        // The query takes the 63 of `63-65ter`, and the suffix belongs to 65.
        let suffix = fields.suffix.filter(|_| !is_range(fields.written_number));
        // Address bases write `12bis`, and geocoders score by likeness to them.
        let is_suffix_glued = suffix.is_some_and(|suffix| suffix.starts_with(char::is_alphabetic));
        // With a cedex, the postcode is a sorting office's, which geocoders do not know.
        let postcode = fields.postcode.filter(|_| fields.cedex.is_none());
        let start = output.len();
        let mut write = |part: Option<&str>, is_glued: bool| {
            let Some(part) = part else { return };
            if !is_glued && output.len() > start {
                output.push(' ');
            }
            output.push_str(part);
        };
        write(fields.street.filter(|_| !self.number_before_street), false);
        write(fields.number, false);
        write(suffix, is_suffix_glued);
        write(fields.street.filter(|_| self.number_before_street), false);
        write(postcode, false);
        write(fields.town, false);
    }
}

/// Appends a postcode without its spaces, for a country whose postcodes have `usual_digits`.
pub fn write_postcode(usual_digits: usize, plain: &str, output: &mut String) {
    let digits = plain.bytes().filter(u8::is_ascii_digit).count();
    // Spreadsheets drop the leading zero of five digits. No postcode of four has one.
    if usual_digits == 5 && digits == 4 && !plain.starts_with('0') {
        output.push('0');
    }
    if digits == plain.len() {
        output.push_str(plain);
    } else {
        output.extend(plain.split(' '));
    }
}

/// The normal form that holds in any country: plain words, with damaged accents mended.
pub fn plain_form(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    write_plain_form(text, &mut plain);
    plain
}

/// Appends the [`plain_form`] of `text`.
pub fn write_plain_form(text: &str, output: &mut String) {
    write_plain_words(&mended(text), output);
}

/// Whether a house number, as it was written, is a range such as `63-65`.
pub fn is_range(number: &str) -> bool {
    digit_runs(&without_thousands_separator(NUMERO, number)).count() > 1
}

pub fn digit_runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty())
}

/// `1200` for the house number `1 200` or `1.200`. Country roads are numbered in metres. Any other text is left as it is.
pub fn without_thousands_separator<'a>(label: &str, text: &'a str) -> Cow<'a, str> {
    let is_digits = |part: &str, count| part.len() == count && part.bytes().all(|byte| byte.is_ascii_digit());
    match (label == NUMERO).then(|| text.split_once(|c: char| c == '.' || c.is_whitespace())).flatten() {
        Some((thousands, rest)) if is_digits(thousands, 1) && is_digits(rest, 3) => {
            [thousands, rest].concat().into()
        }
        _ => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::country::Country;
    use crate::country::label::{BP, CEDEX, NOM_COMMUNE, REP};

    fn query(country: &str, fields: &[(&str, &str)]) -> String {
        let rules = Country::from_code(country).unwrap().rules();
        let normal_form = |&(label, text): &(&str, &str)| {
            let mut output = String::new();
            rules.write_normal_form(label, text, &mut String::new(), &mut output);
            output
        };
        let normalized: Vec<_> = fields.iter().map(normal_form).collect();
        let mut query = String::new();
        let forms =
            fields.iter().zip(&normalized).map(|(&(label, text), normalized)| [label, text, normalized]);
        rules.write_query(&MainFields::new(forms), &mut query);
        query
    }

    #[test]
    fn the_query_is_in_the_countrys_postal_order_whatever_the_texts() {
        let fields = [
            (NOM_COMMUNE, "Tournon"),
            (CODE_POSTAL, "7300"),
            (NOM_VOIE, "BD Haut"),
            (NUMERO, "4"),
            (REP, "Bis"),
        ];
        assert_eq!(query("FR", &fields), "4bis boulevard haut 07300 tournon");
        assert_eq!(query("BE", &fields), "boulevard haut 4bis 7300 tournon");
        assert_eq!(
            query("DE", &[(NUMERO, "4"), (NOM_VOIE, "Hauptstr."), (CODE_POSTAL, "1067")]),
            "hauptstrasse 4 01067"
        );
    }

    #[test]
    fn the_query_has_no_cedex_code_or_box() {
        let fields = [(BP, "BP 4"), (CODE_POSTAL, "14076"), (NOM_COMMUNE, "Caen"), (CEDEX, "Cedex 5")];
        assert_eq!(query("FR", &fields), "caen");
    }
}
