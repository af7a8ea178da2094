//! Shortens a French name until it fits, and no further.

use crate::country::france::ROMAN_NUMERALS;
use crate::country::france::lexicon::is_link;
use crate::country::gazetteer::Gazetteer;

/// `plain` is in plain words. Its numerals and its last word are kept, so the result may still be too long.
pub fn shorten(plain: &str, room: usize) -> String {
    if plain.len() <= room {
        return plain.to_owned();
    }
    let mut name = ShortenedName::with_short_forms(plain, room);
    name.rewrite(|before, word| {
        // Not in `Saint Germain`, nor in `de la France`.
        let may_be_one = [before, word].iter().all(|word| short_saint(word).is_none()) && before != "la";
        (may_be_one && !is_link(word) && Gazetteer::built_in().is_first_name(word)).then(|| initial(word))
    });
    name.rewrite(|_, word| short_saint(word));
    name.rewrite(|_, word| is_link(word).then_some(""));
    name.rewrite(|_, word| {
        let is_numeral = word.contains(|c: char| c.is_ascii_digit()) || ROMAN_NUMERALS.contains(&word);
        (!is_numeral).then(|| initial(word))
    });
    name.words.join(" ")
}

/// The first step of `shorten`, which drops no word and makes no initial.
pub fn abbreviate(plain: &str, room: usize) -> String {
    ShortenedName::with_short_forms(plain, room).words.join(" ")
}

pub fn short_saint(word: &str) -> Option<&'static str> {
    match word {
        "saint" => Some("st"),
        "sainte" => Some("ste"),
        _ => None,
    }
}

/// A capital, so that the `L` of `Louis` is not then dropped as an article.
fn initial(word: &str) -> &str {
    const CAPITALS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    let first = word.chars().next().and_then(|letter| CAPITALS.find(letter.to_ascii_uppercase()));
    first.map_or(word, |index| &CAPITALS[index..=index])
}

struct ShortenedName<'a> {
    words: Vec<&'a str>,
    room: usize,
}

impl<'a> ShortenedName<'a> {
    fn with_short_forms(plain: &'a str, room: usize) -> Self {
        let mut name = Self { words: plain.split(' ').collect(), room };
        let mut paragraphs = include_str!("short_forms.txt").split("\n\n").skip(1);
        let types = paragraphs.next().unwrap_or_default();
        name.use_short_forms(types, 1);
        // Types come again, for those within the name, as in `rue du Faubourg Saint-Antoine`.
        paragraphs.chain([types]).for_each(|forms| name.use_short_forms(forms, usize::MAX));
        name
    }

    fn fits(&self) -> bool {
        self.words.iter().map(|word| word.chars().count() + 1).sum::<usize>() <= self.room + 1
    }

    /// Only on the forms that start among its first `reach` words.
    fn use_short_forms(&mut self, forms: &'static str, reach: usize) {
        for (long, short) in forms.split([',', '\n']).filter_map(|form| form.trim().rsplit_once(' ')) {
            let long: Vec<_> = long.split(' ').collect();
            let inner = &self.words[..self.words.len() - 1];
            let start = inner.windows(long.len()).take(reach).position(|words| words == long);
            if let Some(start) = start.filter(|_| !self.fits()) {
                self.words.splice(start..start + long.len(), [short]);
            }
        }
    }

    /// `shorter` gets the word before, and a word that is neither first nor last. An empty answer drops it.
    fn rewrite(&mut self, shorter: impl Fn(&'a str, &'a str) -> Option<&'a str>) {
        let mut index = 1;
        while index + 1 < self.words.len() && !self.fits() {
            match shorter(self.words[index - 1], self.words[index]) {
                Some("") => {
                    self.words.remove(index);
                    continue;
                }
                Some(word) => self.words[index] = word,
                None => {}
            }
            index += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_step_is_taken_only_if_those_before_are_not_enough() {
        let name = "avenue du general pierre de la tour du pin";
        for (room, expected) in [
            (42, name),
            (41, "av du general pierre de la tour du pin"),
            (34, "av du gal pierre de la tour du pin"),
            (32, "av du gal P de la tour du pin"),
            (24, "av gal P la tour du pin"),
            (1, "av G P T pin"),
        ] {
            assert_eq!(shorten(name, room), expected);
        }
        assert_eq!(shorten("rue du roi louis xiv en 1654 couronne", 1), "rue R L xiv 1654 couronne");
    }
}
