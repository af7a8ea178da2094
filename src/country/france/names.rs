//! Whether two names in normal form are those of one street, or one town, allowing for how people write.

use super::normalize::ROMAN_NUMERALS;
use super::numbers::number_in_words;
use super::short_forms::is_street_type;
use super::sounds::sound;
use crate::country::gazetteer::Gazetteer;

const ORDINAL_ENDINGS: [&str; 8] = ["e", "er", "ere", "re", "em", "eme", "ieme", "me"];
/// A street type that people put before a hamlet's name, which has none in the BAN.
const HAMLET_TYPES: [&str; 3] = ["hameau", "lotissement", "residence"];
/// A last word may have been cut short in a street name of this length, since many registers keep only so much.
const TRUNCATED_LENGTH: usize = 24;
/// In a shorter name, a slip anywhere but within one word is too likely to give another name.
const LEAST_LETTERS_FOR_ANY_SLIP: usize = 8;

/// How well a street's name matches, from worst to best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    /// It is followed by words that are no part of it.
    Extended,
    Misspelt,
    /// An article, a title, a first name, a year or the street type is missing or added.
    Incomplete,
    /// But for spaces, abbreviations and the way that numbers are written.
    Same,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct StreetMatch<'a> {
    pub likeness: Likeness,
    /// What was taken for a typo. If it is a real word, it is not one, and there is no match.
    pub typo: Option<&'a str>,
    /// What was asked has no street type, and lacks the article too: `Chantilly` for `Rue de Chantilly`.
    pub is_bare: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TownMatch {
    /// Whatever their spaces and articles.
    Same,
    Misspelt,
    /// As `Aix` is for `Aix-en-Provence`.
    Shortened,
    /// As `Cannes la Bocca` is for `Cannes`.
    Extended,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Word<'a> {
    Text(&'a str),
    /// In digits, in words or in Roman numerals.
    Number(usize),
}

/// A street's name, taken apart.
#[derive(Default)]
struct Street<'a> {
    kind: Option<&'a str>,
    links: Vec<&'a str>,
    titles: Vec<&'a str>,
    words: Vec<Word<'a>>,
}

/// An article or a preposition.
pub fn is_link(word: &str) -> bool {
    matches!(word, "a" | "au" | "aux" | "d" | "de" | "des" | "du" | "en" | "et" | "l" | "la" | "le" | "les")
}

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

pub fn compare_streets<'a>(asked: &'a str, found: &str, gazetteer: &Gazetteer) -> Option<StreetMatch<'a>> {
    if letters(asked).eq(letters(found)) {
        return Some(StreetMatch::new(Likeness::Same));
    }
    compare_parts(asked, found, gazetteer).or_else(|| compare_letters(asked, found))
}

/// Whether `rest`, which follows the whole name of `street`, is a person or a building, and not more of the name.
pub fn is_apart_from_street(street: &str, rest: &str, gazetteer: &Gazetteer) -> bool {
    const OPENINGS: [&str; 20] = [
        "app",
        "appartement",
        "appt",
        "apt",
        "bat",
        "batiment",
        "chez",
        "escalier",
        "etage",
        "immeuble",
        "madame",
        "mlle",
        "mme",
        "monsieur",
        "mr",
        "residence",
        "za",
        "zac",
        "zi",
        "zone",
    ];
    let last = street.rsplit(' ').next().unwrap_or(street);
    let awaits_a_name = is_title(last)
        || gazetteer.is_first_name(last)
        || matches!(last, "pasteur" | "freres" | "saint" | "sainte" | "pont" | "porte" | "mont");
    match rest.split(' ').collect::<Vec<_>>()[..] {
        [first, _, ..] if OPENINGS.contains(&first) => true,
        [first, second] | [first, _, second]
            if !awaits_a_name && !is_link(first) && !first.starts_with("saint") =>
        {
            gazetteer.is_first_name(first) || gazetteer.is_first_name(second)
        }
        _ => false,
    }
}

pub fn compare_towns(asked: &str, found: &str) -> Option<TownMatch> {
    if letters(asked).eq(letters(found)) {
        return Some(TownMatch::Same);
    }
    let [asked_words, found_words] = [asked, found].map(|name| {
        let is_kept = |word: &&str| !is_link(word) && !matches!(*word, "sur" | "sous" | "s" | "lez");
        name.split_whitespace().filter(is_kept).collect::<Vec<_>>()
    });
    let pairs = asked_words.iter().zip(&found_words);
    if pairs.clone().all(|(a, b)| a == b) && pairs.clone().any(|(word, _)| !word.starts_with("saint")) {
        return Some(match asked_words.len().cmp(&found_words.len()) {
            std::cmp::Ordering::Less => TownMatch::Shortened,
            std::cmp::Ordering::Equal => TownMatch::Same,
            std::cmp::Ordering::Greater => TownMatch::Extended,
        });
    }
    let is_misspelt = is_typo(&asked_words.concat(), &found_words.concat())
        || is_typo(&asked.replace(' ', ""), &found.replace(' ', ""));
    is_misspelt.then_some(TownMatch::Misspelt)
}

impl StreetMatch<'_> {
    pub fn new(likeness: Likeness) -> Self {
        Self { likeness, typo: None, is_bare: false }
    }

    fn lower_to(&mut self, likeness: Likeness) {
        self.likeness = self.likeness.min(likeness);
    }
}

impl<'a> Street<'a> {
    fn new(name: &'a str) -> Self {
        let all: Vec<_> = name.strip_prefix("lieu dit ").unwrap_or(name).split(' ').collect();
        let mut street = Self::default();
        let mut rest = &all[..];
        if let [first, _, ..] = *rest
            && is_street_type(first)
        {
            street.kind = Some(first);
            rest = &rest[1..];
        }
        // `Grande Rue` is also written `rue Grande` and `rue Grande Rue`.
        if let [first @ ("grande" | "grand"), "rue"] = *rest {
            return Self { kind: street.kind.or(Some("rue")), words: vec![Word::Text(first)], ..street };
        }
        while let [word, after @ ..] = rest {
            if let Some((number, length)) = leading_number(rest) {
                street.words.push(Word::Number(number));
                rest = &rest[length..];
                continue;
            }
            // A last word is part of the name, even in `allée A`.
            match word {
                _ if !after.is_empty() && is_link(word) => street.links.push(word),
                _ if !after.is_empty() && is_title(word) => street.titles.push(word),
                _ => street.words.push(Word::Text(word)),
            }
            rest = after;
        }
        street
    }
}

/// The number that `words` begin with, and how many of them spell it.
fn leading_number(words: &[&str]) -> Option<(usize, usize)> {
    let first = *words.first()?;
    let ending = first.trim_start_matches(|c: char| c.is_ascii_digit());
    if let Ok(number) = first[..first.len() - ending.len()].parse() {
        let has_ending_apart = words.get(1).is_some_and(|next| ORDINAL_ENDINGS.contains(next));
        let is_number = ending.is_empty() || ORDINAL_ENDINGS.contains(&ending);
        return is_number.then_some((number, 1 + usize::from(has_ending_apart)));
    }
    if first == "premier" {
        return Some((1, 1));
    }
    // Before a name, a single letter is an initial.
    let roman = ROMAN_NUMERALS.iter().position(|&numeral| numeral == first);
    if let Some(index) = roman.filter(|_| first.len() > 1 || words.len() == 1) {
        return Some((index + 1, 1));
    }
    let spelt =
        (1..=words.len()).map_while(|length| Some((number_in_words(&words[..length].join(" "))?, length)));
    spelt.filter(|&(_, length)| words[length - 1] != "et").last()
}

fn compare_parts<'a>(
    asked_name: &'a str,
    found_name: &str,
    gazetteer: &Gazetteer,
) -> Option<StreetMatch<'a>> {
    let mut asked = Street::new(asked_name);
    let found = Street::new(found_name);
    let mut outcome = compare_types(&mut asked, &found)?;
    let has_same_links = asked.links == found.links;
    if !has_same_links || asked.titles != found.titles {
        outcome.lower_to(Likeness::Incomplete);
    }

    let are_first_names = |words: &[Word]| {
        words.iter().all(|word| matches!(word, Word::Text(text) if gazetteer.is_first_name(text)))
    };
    let is_year = |words: &[Word]| matches!(words, [Word::Number(1000..)]);
    if asked.words.len() != found.words.len() {
        // `rue Hugo` is named after someone, and `rue du Moulin` is not named after Jean Moulin.
        let is_a_person = has_same_links || asked.links.is_empty() || !found.titles.is_empty();
        let is_same = found.words.strip_suffix(&asked.words[..]).is_some_and(|rest| is_a_person && are_first_names(rest))
            // As `Charles de Gaulle` is `Général de Gaulle`.
            || (asked.words.strip_suffix(&found.words[..]).is_some_and(are_first_names) && !found.titles.is_empty())
            || found.words.strip_prefix(&asked.words[..]).or(asked.words.strip_prefix(&found.words[..])).is_some_and(is_year);
        outcome.lower_to(Likeness::Incomplete);
        return is_same.then_some(outcome);
    }

    for (index, pair) in asked.words.iter().zip(&found.words).enumerate().filter(|(_, (a, b))| a != b) {
        let (&Word::Text(a), &Word::Text(b)) = pair else { return None };
        let is_last = index + 1 == asked.words.len();
        if !is_last && (is_initial_of(a, b) || is_initial_of(b, a)) {
            continue;
        }
        // With another article as well, it is another name: `rue de Poitiers` and `rue des Potiers`.
        if outcome.likeness == Likeness::Misspelt || !(has_same_links || asked.links.is_empty()) {
            return None;
        }
        let is_cut_short =
            b.starts_with(a) && a.len() > 2 && (!is_last || asked_name.len() >= TRUNCATED_LENGTH);
        if !is_cut_short && !is_typo(a, b) {
            return None;
        }
        outcome.lower_to(Likeness::Misspelt);
        // A plural's mark is silent, and the article shows which was meant.
        let is_plural_slip = has_same_links && !asked.links.is_empty() && singular(a) == singular(b);
        outcome.typo = (!is_plural_slip).then_some(a);
    }
    Some(outcome)
}

/// Takes a mistyped or shortened type off the front of `asked`.
fn compare_types<'a>(asked: &mut Street<'a>, found: &Street) -> Option<StreetMatch<'a>> {
    let likeness = match (asked.kind, found.kind, &asked.words[..]) {
        (Some(a), Some(b), _) => (singular(a) == singular(b)).then_some(Likeness::Same)?,
        (Some(kind), None, _) => HAMLET_TYPES.contains(&kind).then_some(Likeness::Incomplete)?,
        (None, None, _) => Likeness::Same,
        (None, Some(kind), &[Word::Text(first), _, ..])
            if asked.words.len() > found.words.len()
                && (is_abbreviation(first, kind) || is_slip(first, kind)) =>
        {
            asked.words.remove(0);
            if is_slip(first, kind) { Likeness::Incomplete } else { Likeness::Same }
        }
        (None, Some(_), _) => {
            let is_bare = asked.links.is_empty() && !found.links.is_empty();
            return Some(StreetMatch { is_bare, ..StreetMatch::new(Likeness::Incomplete) });
        }
    };
    Some(StreetMatch::new(likeness))
}

/// One slip in an article, or beside a missing or added space.
fn compare_letters<'a>(asked: &'a str, found: &str) -> Option<StreetMatch<'a>> {
    let [asked_letters, found_letters] = [asked, found].map(|name| name.replace(' ', ""));
    let numbers = |name| Street::new(name).words.into_iter().filter(|word| matches!(word, Word::Number(_)));
    let changes_last_word =
        asked_letters.len() == found_letters.len() && asked.rsplit(' ').next() != found.rsplit(' ').next();
    let is_misspelt = found_letters.len() >= LEAST_LETTERS_FOR_ANY_SLIP
        && is_slip(&asked_letters, &found_letters)
        && !changes_last_word
        && numbers(asked).eq(numbers(found));
    // A short word is in too many names to prove anything, unless it ends this one.
    let mut unmatched = asked.split(' ').filter(|word| !found.split(' ').any(|other| other == *word));
    let typo = unmatched.find(|word| word.len() > 3 || asked.ends_with(word));
    is_misspelt.then_some(StreetMatch { typo, ..StreetMatch::new(Likeness::Misspelt) })
}

fn letters(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().filter(|&byte| byte != b' ')
}

fn singular(word: &str) -> &str {
    word.strip_suffix(['s', 'x']).unwrap_or(word)
}

fn is_initial_of(short: &str, full: &str) -> bool {
    short.len() <= 2 && full.starts_with(short)
}

/// Its first letter, then some of the others in order.
fn is_abbreviation(short: &str, full: &str) -> bool {
    let mut rest = full.bytes();
    short.bytes().next() == full.bytes().next() && short.bytes().all(|letter| rest.any(|next| next == letter))
}

fn is_typo(a: &str, b: &str) -> bool {
    let [sound_a, sound_b] = [a, b].map(|word| {
        let mut key = String::new();
        sound(word, &mut key);
        key
    });
    is_slip(a, b) || (sound_a == sound_b && sound_a.len() > 2)
}

/// One letter lost, added, changed or swapped. In a short word, a changed one makes another word: `gare` and `mare`.
fn is_slip(a: &str, b: &str) -> bool {
    let sum = |word: &str| word.bytes().map(usize::from).sum::<usize>();
    let is_changed = a.len() == b.len() && sum(a) != sum(b);
    let digits = |word| letters(word).filter(u8::is_ascii_digit);
    a.len().max(b.len()) >= if is_changed { 5 } else { 3 }
        && a.len().abs_diff(b.len()) <= 1
        && digits(a).eq(digits(b))
        && strsim::osa_distance(a, b) <= 1
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compare<'a>(asked: &'a str, found: &str) -> Option<StreetMatch<'a>> {
        compare_streets(asked, found, Gazetteer::built_in())
    }

    #[test]
    fn a_street_is_itself_however_it_is_cut_or_mistyped() {
        use Likeness::{Incomplete, Misspelt, Same};
        for (asked, found, likeness) in [
            ("rue de lafontaine", "rue de la fontaine", Same),
            ("avenue v hugo", "avenue victor hugo", Same),
            ("ch des vignes", "chemin des vignes", Same),
            ("lieu dit le bourg", "le bourg", Same),
            ("rue du 42eme de ligne", "rue du 42e de ligne", Same),
            ("rue du 42 eme de ligne", "rue du 42e de ligne", Same),
            ("rue du dix huit juin", "rue du 18 juin", Same),
            ("avenue albert premier", "avenue albert 1er", Same),
            ("quai henri 4", "quai henri iv", Same),
            ("rue grande rue", "grande rue", Same),
            ("rue victoire", "rue de la victoire", Incomplete),
            ("avenue hugo", "avenue victor hugo", Incomplete),
            ("victor hugo", "avenue victor hugo", Incomplete),
            ("aveue victor hugo", "avenue victor hugo", Incomplete),
            ("rue du 8 mai", "rue du 8 mai 1945", Incomplete),
            ("place charles de gaulle", "place du general de gaulle", Incomplete),
            ("rue de la vitcoire", "rue de la victoire", Misspelt),
            ("rue ed la gare", "rue de la gare", Misspelt),
            ("rue rousso", "rue rousseau", Misspelt),
        ] {
            assert_eq!(compare(asked, found).map(|found| found.likeness), Some(likeness), "{asked}");
        }
    }

    #[test]
    fn the_word_taken_for_a_typo_is_named() {
        for (asked, found, typo) in [
            ("rue balard", "rue bayard", Some("balard")),
            ("rue paul bert", "rue pauline bert", Some("paul")),
            ("rue des tilleul", "rue des tilleuls", None),
        ] {
            assert_eq!(compare(asked, found).unwrap().typo, typo);
        }
    }

    #[test]
    fn a_near_name_is_another_street() {
        for (asked, found) in [
            ("avenue victoire", "rue de la victoire"),
            ("avenue victoire", "avenue victoria"),
            ("avenue victoire", "avenue victor hugo"),
            ("rue de poitiers", "rue des potiers"),
            ("rue du moulin", "rue des moulins"),
            ("rue du moulin", "rue jean moulin"),
            ("rue blanche", "rue croix blanche"),
            ("route de kerlaz", "kerlaz"),
            ("rue sous le bois", "rue du bois"),
            ("rue pasteur", "rue du pasteur wagner"),
            ("rue saint denis", "rue du faubourg saint denis"),
            ("rue martin", "rue saint martin"),
            ("rue du 8 mai", "rue du 1 mai"),
            ("rue du 42e de ligne", "rue du 43e de ligne"),
            ("rue du moulin", "rue du fer a moulin"),
            ("rue pont", "rue petit pont"),
            ("rue neuve de rivoli", "rue de rivoli"),
            ("rue marcel bonaparte", "rue bonaparte"),
            ("rue sainte paule", "rue saint paul"),
            ("rue de la gare", "rue de la mare"),
            ("allee a", "allee d"),
            ("rue louis xiv", "rue louis xv"),
            ("rue pierre curie", "rue marie curie"),
        ] {
            assert_eq!(compare(asked, found), None, "{asked}");
        }
    }
}
