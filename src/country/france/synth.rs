//! What the example generator needs to know of France, besides `phrases.txt`.

use super::ROMAN_NUMERALS;
use super::departments::department_of_citycode;
use crate::tagging::plain_words;

/// The number of the department, which has three digits overseas.
pub fn department_of(postcode: &str) -> &str {
    department_of_citycode(postcode).unwrap_or_default()
}

/// `2A` or `2B`, which look like a house number with its suffix. `None` outside Corsica.
pub fn corsican_department(postcode: &str) -> Option<&'static str> {
    match postcode.get(..3)? {
        "200" | "201" => Some("2A"),
        "202" | "206" => Some("2B"),
        _ => None,
    }
}

/// Takes the arrondissement out of `Paris 12e Arrondissement` or `PARIS 12`.
pub fn split_arrondissement(name: &str) -> (&str, Option<u8>) {
    let mut words = name.split(' ');
    let is_divided =
        |city: &&str| ["paris", "lyon", "marseille"].iter().any(|name| city.eq_ignore_ascii_case(name));
    let city = words.next().filter(is_divided);
    let number = words.next().and_then(|word| word.trim_end_matches(char::is_alphabetic).parse().ok());
    city.zip(number).map_or((name, None), |(city, number)| (city, Some(number)))
}

/// Fills in an entry of the list `arrondissement`.
pub fn spell_arrondissement(pattern: &str, number: u8) -> String {
    let pattern =
        if number == 1 { pattern.replace("#ème", "#er").replace("#e ", "#er ") } else { pattern.to_owned() };
    let roman = ROMAN_NUMERALS.get(usize::from(number).wrapping_sub(1));
    let roman = roman.map_or(number.to_string(), |roman| roman.to_uppercase());
    pattern.replace('#', &number.to_string()).replace('%', &format!("{number:02}")).replace('@', &roman)
}

/// Joins `de` to a name that opens with an article or a vowel: `de Le Mans` becomes `du Mans`.
pub fn contract(text: &str) -> String {
    const CONTRACTIONS: [(&str, &str); 8] = [
        (" de Le ", " du "),
        (" de LE ", " du "),
        (" de Les ", " des "),
        (" de LES ", " des "),
        (" de A", " d'A"),
        (" de É", " d'É"),
        (" de I", " d'I"),
        (" de O", " d'O"),
    ];
    if !text.contains(" de ") {
        return text.to_owned();
    }
    CONTRACTIONS.iter().fold(text.to_owned(), |text, (long, short)| text.replace(long, short))
}

pub fn is_saint(plain_word: &str) -> bool {
    matches!(plain_word, "saint" | "sainte" | "ste")
}

/// `Boulogne-Billancourt` becomes `Boulogne`, and `Saint-Maur-des-Fossés` becomes `Saint-Maur`.
pub fn shorten_town(name: &str) -> &str {
    let mut start = 0;
    for chunk in name.split_inclusive([' ', '-']) {
        let word = chunk.trim_end_matches([' ', '-']);
        let plain = plain_words(word);
        if plain.len() > 2 && plain != "les" && !is_saint(&plain) {
            return &name[..start + word.len()];
        }
        start += chunk.len();
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortened_town_keeps_its_first_distinctive_word() {
        let names = ["Aix-en-Provence", "Saint-Maur-des-Fossés", "Le Puy-en-Velay", "Eu"];
        assert_eq!(names.map(shorten_town), ["Aix", "Saint-Maur", "Le Puy", "Eu"]);
    }
}
