//! Tells which columns hold a table's addresses, and joins them.

use std::borrow::Cow;

use super::cell::digits_of;
use super::error::InputError;

/// Of two that read a header equally well, the later wins.
pub const SEPARATORS: [char; 4] = ['|', ',', '\t', ';'];
use crate::tagging::plain_words;

pub fn select(header: &[String], wanted: &[String]) -> Result<Vec<usize>, InputError> {
    let matching =
        |test: &dyn Fn(&str) -> bool| (0..header.len()).filter(|&at| test(&header[at])).collect::<Vec<_>>();
    let refusal = |problem: String| {
        let names: Vec<_> = header.iter().map(|name| format!("{name:?}")).collect();
        InputError::Usage(format!("{problem}; its columns are {}", names.join(", ")))
    };
    if wanted.is_empty() {
        let plausible = Some(matching(&is_address)).filter(|plausible| plausible.len() == 1);
        return plausible.ok_or_else(|| {
            refusal("say which columns hold the address, with --column NAME for each".into())
        });
    }
    let find = |wanted: &String| match (
        &matching(&|name| name == wanted)[..],
        &matching(&|name| same_name(name, wanted))[..],
    ) {
        (&[only], _) | (_, &[only]) => Ok(only),
        (_, []) => Err(refusal(format!("it has no column {wanted:?}"))),
        _ => Err(refusal(format!("it has several columns {wanted:?}, so rename all but one"))),
    };
    wanted.iter().map(find).collect()
}

/// The address that these columns' values make together.
pub fn join<'a>(values: impl ExactSizeIterator<Item = (&'a str, Cow<'a, str>)>) -> String {
    let (is_alone, mut text) = (values.len() == 1, String::new());
    for (name, value) in values.filter(|(_, value)| !value.trim().is_empty()) {
        if !text.is_empty() {
            text.push(' ');
        }
        // What is left of 07300 once it has been stored as a number.
        match digits_of(value.trim()).filter(|(_, decimals)| decimals.bytes().all(|digit| digit == b'0')) {
            Some((whole, _)) if whole.len() == 4 && is_postcode(name) => text.extend(["0", whole]),
            _ if is_alone => text.push_str(&value),
            Some((whole, _)) => text.push_str(whole),
            None => text.push_str(value.trim()),
        }
    }
    text
}

fn key(name: &str) -> String {
    plain_words(name).replace(' ', "")
}

/// Whatever their case, accents, spacing and punctuation.
pub fn same_name(a: &str, b: &str) -> bool {
    a == b || key(a) == key(b)
}

pub fn is_address(name: &str) -> bool {
    const OF_ANOTHER_KIND: [&str; 10] =
        ["mail", "email", "mel", "courriel", "electronique", "ip", "mac", "web", "url", "id"];
    let (plain, key) = (plain_words(name), key(name));
    (key == "text"
        || key.contains("adresse")
        || key.contains("address")
        || has_word(&plain, &["ad", "adr", "addr"]))
        && plain.split(' ').count() <= 5
        && !(has_word(&plain, &OF_ANOTHER_KIND) || key.ends_with("mail") || key.starts_with("compl"))
        && !(is_postcode(name) || is_town(name))
}

pub fn is_plainly_address(name: &str) -> bool {
    ["adresse", "adresses", "address", "adr", "adressepostale", "adressecomplete"]
        .contains(&key(name).as_str())
}

/// Whether the first line of a text is surely a header, and no address.
pub fn is_header(line: &str) -> bool {
    line.contains(SEPARATORS) && !line.contains(", ") && line.split(SEPARATORS).any(is_plainly_address)
}

pub fn is_postcode(name: &str) -> bool {
    let key = key(name);
    ["codepost", "cpost", "postcode", "postalcode", "zip"].iter().any(|part| key.contains(part))
        || has_word(&plain_words(name), &["cp"])
}

pub fn is_town(name: &str) -> bool {
    let plain = plain_words(name);
    has_word(&plain, &["ville", "commune", "city", "town", "localite"])
        && !has_word(&plain, &["code", "insee"])
}

fn has_word(plain: &str, words: &[&str]) -> bool {
    plain.split(' ').any(|word| words.contains(&word))
}
