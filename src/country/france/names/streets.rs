//! Whether two names are those of one street.

use super::parts::{Street, Word, with_numbers_in_digits};
use super::spelling::{
    differs_by_a_double_letter, is_abbreviation, is_contraction, is_initial_of, is_slip, is_typo, letters,
    singular,
};
use super::{is_link, is_title};
use crate::country::france::is_street_type;
use crate::country::gazetteer::Gazetteer;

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
    /// What was asked has no street type, and could be any name: `Chantilly` for `Rue de Chantilly`, or `Paul Martin`.
    pub is_bare: bool,
}

pub fn compare_streets<'a>(asked: &'a str, found: &str, gazetteer: &Gazetteer) -> Option<StreetMatch<'a>> {
    let has_digits = letters(asked).chain(letters(found)).any(|letter| letter.is_ascii_digit());
    if letters(asked).eq(letters(found))
        || (has_digits && with_numbers_in_digits(asked) == with_numbers_in_digits(found))
    {
        return Some(StreetMatch::new(Likeness::Same));
    }
    compare_parts(asked, found, gazetteer)
        .or_else(|| compare_glued(asked, found))
        .or_else(|| compare_letters(asked, found))
}

/// It cannot if it is only a street type, or ends with an article.
pub fn can_be_a_whole_name(words: &str) -> bool {
    !is_street_type(words) && !words.rsplit(' ').next().is_some_and(is_link)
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
    // `rue Jean` may go on, but `rue des Lilas`, `rue Sainte-Catherine` and `rue Blaise Pascal` are whole.
    let parts = Street::new(street);
    let is_one_word = parts.words.len() == 1 && (parts.links.is_empty() || !parts.titles.is_empty());
    let awaits_a_name = is_title(last)
        || (is_one_word && gazetteer.is_first_name(last))
        || matches!(last, "pasteur" | "freres" | "saint" | "sainte" | "pont" | "porte" | "mont");
    match rest.split(' ').collect::<Vec<_>>()[..] {
        [first, _, ..] if OPENINGS.contains(&first) => true,
        [first, second] | [first, _, second]
            if !awaits_a_name && !is_link(first) && !first.starts_with("saint") =>
        {
            // After `rue Jean-Pierre`, a surname is the rest of the street's name.
            let may_be_surname_first = !gazetteer.is_first_name(last);
            is_first_name(first, gazetteer) || (may_be_surname_first && is_first_name(second, gazetteer))
        }
        _ => false,
    }
}

impl StreetMatch<'_> {
    pub fn new(likeness: Likeness) -> Self {
        Self { likeness, typo: None, is_bare: false }
    }

    fn lower_to(&mut self, likeness: Likeness) {
        self.likeness = self.likeness.min(likeness);
    }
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

    if !titles_agree(&asked.titles, &found.titles) {
        return None;
    }
    if asked.words.len() != found.words.len() {
        outcome.lower_to(Likeness::Incomplete);
        let is_same = lacks_first_names(&asked, &found, gazetteer)
            || has_first_name_for_title(&asked, &found)
            || differs_by_a_year(&asked.words, &found.words);
        return is_same.then_some(outcome);
    }

    for (index, pair) in asked.words.iter().zip(&found.words).enumerate().filter(|(_, (a, b))| a != b) {
        let (&Word::Text(a), &Word::Text(b)) = pair else { return None };
        let is_last = index + 1 == asked.words.len();
        let is_initial = !is_last && (is_initial_of(a, b) || is_initial_of(b, a));
        if is_initial || (is_contraction(a, b) && (!is_last || a.len() > 2)) {
            continue;
        }
        // With another article or title as well, it is another name: `rue de Poitiers` and `rue des Potiers`.
        let has_other_links = !has_same_links && !asked.links.is_empty();
        let has_other_titles = asked.titles != found.titles && !asked.titles.is_empty();
        if outcome.likeness == Likeness::Misspelt || has_other_links || has_other_titles {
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
        // A person's name has several spellings, and the rest of it shows who was meant.
        let is_name_variant = asked.words.len() + asked.titles.len() > 1 && differs_by_a_double_letter(a, b);
        outcome.typo = (!is_plural_slip && !is_name_variant).then_some(a);
    }
    Some(outcome)
}

/// Leclerc is both `général` and `maréchal`, but `docteur Roux` is not `abbé Roux`.
fn titles_agree(asked: &[&str], found: &[&str]) -> bool {
    const CAREERS: [[&str; 2]; 2] = [["general", "marechal"], ["docteur", "professeur"]];
    let agree = |a, b| a == b || CAREERS.iter().any(|career| career.contains(a) && career.contains(b));
    asked.is_empty() || found.is_empty() || asked.iter().any(|a| found.iter().any(|b| agree(a, b)))
}

/// `rue Hugo` is named after Victor Hugo, and `rue du Moulin` is not named after Jean Moulin.
fn lacks_first_names(asked: &Street, found: &Street, gazetteer: &Gazetteer) -> bool {
    let is_a_person = asked.links == found.links || asked.links.is_empty() || !found.titles.is_empty();
    let are_first_names = |words: &[Word]| {
        words.iter().all(|word| matches!(word, Word::Text(text) if is_first_name(text, gazetteer)))
    };
    is_a_person
        && !asked.is_main_street()
        && found.words.strip_suffix(&asked.words[..]).is_some_and(are_first_names)
}

/// `Charles de Gaulle` is `Général de Gaulle`, but `Léon Giraud` is not `Général Giraud`.
fn has_first_name_for_title(asked: &Street, found: &Street) -> bool {
    const PEOPLE: [[&str; 2]; 10] = [
        ["albert", "calmette"],
        ["albert", "schweitzer"],
        ["alphonse", "juin"],
        ["charles", "gaulle"],
        ["ferdinand", "foch"],
        ["franklin", "roosevelt"],
        ["jean", "lattre"],
        ["john", "kennedy"],
        ["joseph", "joffre"],
        ["philippe", "leclerc"],
    ];
    let [Word::Text(first_name), Word::Text(surname), ..] = asked.words[..] else { return false };
    !found.titles.is_empty() && asked.words[1..] == found.words && PEOPLE.contains(&[first_name, surname])
}

/// As `8 mai` does from `8 mai 1945`.
fn differs_by_a_year<'a>(a: &[Word<'a>], b: &[Word<'a>]) -> bool {
    matches!(a.strip_prefix(b).or(b.strip_prefix(a)), Some([Word::Number(1000..)]))
}

/// `Saint` is given as a first name, but `rue Martin` is not `rue Saint-Martin`.
fn is_first_name(word: &str, gazetteer: &Gazetteer) -> bool {
    !word.starts_with("saint") && gazetteer.is_first_name(word)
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
            let may_be_a_person = asked.links.is_empty() && asked.titles.is_empty();
            let is_bare = may_be_a_person || asked.links != found.links;
            return Some(StreetMatch { is_bare, ..StreetMatch::new(Likeness::Incomplete) });
        }
    };
    Some(StreetMatch::new(likeness))
}

/// The name with its spaces anywhere, after a shortened type or none: `avdes tilleuls`, `victorhugo`.
fn compare_glued<'a>(asked: &str, found: &str) -> Option<StreetMatch<'a>> {
    if asked.split(' ').next().is_some_and(is_street_type) {
        return None;
    }
    let (kind, name) = found.split_once(' ').filter(|&(kind, _)| is_street_type(kind))?;
    let asked_letters = asked.replace(' ', "");
    let asked_kind = asked_letters.strip_suffix(&name.replace(' ', ""))?;
    let is_same = asked_kind.is_empty() || is_abbreviation(asked_kind, kind);
    is_same
        .then_some(StreetMatch { is_bare: asked_kind.is_empty(), ..StreetMatch::new(Likeness::Incomplete) })
}

/// One slip in an article, or beside a missing or added space.
fn compare_letters<'a>(asked: &'a str, found: &str) -> Option<StreetMatch<'a>> {
    if letters(asked).count().abs_diff(letters(found).count()) > 1 {
        return None;
    }
    let [asked_letters, found_letters] = [asked, found].map(|name| name.replace(' ', ""));
    let numbers = |name| Street::new(name).words.into_iter().filter(|word| matches!(word, Word::Number(_)));
    let last_word = asked.rsplit(' ').next();
    let changes_last_word =
        asked_letters.len() == found_letters.len() && last_word != found.rsplit(' ').next();
    let is_misspelt = found_letters.len() >= LEAST_LETTERS_FOR_ANY_SLIP
        && is_slip(&asked_letters, &found_letters)
        && !changes_last_word
        && numbers(asked).eq(numbers(found));
    // A short word is in too many names to prove anything, unless it ends this one.
    let mut unmatched = asked.split(' ').filter(|word| !found.split(' ').any(|other| other == *word));
    let typo = unmatched.find(|&word| word.len() > 3 || Some(word) == last_word);
    is_misspelt.then_some(StreetMatch { typo, ..StreetMatch::new(Likeness::Misspelt) })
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
            ("avenue pierre 1er de serbie", "avenue pierre ier de serbie", Same),
            ("allee de la 2eme db", "allee de la deuxieme d b", Same),
            ("quai henri 4", "quai henri iv", Same),
            ("rue grande rue", "grande rue", Same),
            ("rue du pt prince", "rue du petit prince", Same),
            ("rue du ctre", "rue du centre", Same),
            ("avdes tilleuls", "avenue des tilleuls", Incomplete),
            ("rue victoire", "rue de la victoire", Incomplete),
            ("avenue hugo", "avenue victor hugo", Incomplete),
            ("victor hugo", "avenue victor hugo", Incomplete),
            ("aveue victor hugo", "avenue victor hugo", Incomplete),
            ("rue du 8 mai", "rue du 8 mai 1945", Incomplete),
            ("rue du general leclerc", "rue du marechal leclerc", Incomplete),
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
            ("rue du poison", "rue du poisson", Some("poison")),
            ("rue du general marguerite", "rue du general margueritte", None),
            ("rue e la gare", "rue de la gare", None),
        ] {
            assert_eq!(compare(asked, found).unwrap().typo, typo);
        }
    }

    #[test]
    fn a_name_with_no_type_is_bare_unless_it_reads_like_a_street() {
        for (asked, found, is_bare) in [
            ("chantilly", "rue de chantilly", true),
            ("la villette", "boulevard de la villette", true),
            ("martin", "rue martin", true),
            ("de la gare", "rue de la gare", false),
            ("paul martin", "rue paul martin", true),
            ("general leclerc", "avenue general leclerc", false),
        ] {
            assert_eq!(compare(asked, found).unwrap().is_bare, is_bare, "{asked}");
        }
    }

    #[test]
    fn a_person_can_follow_a_street_unless_its_name_may_go_on() {
        for (street, rest, is_apart) in [
            ("rue blaise pascal", "julie roux", true),
            ("rue sainte catherine", "marc petit", true),
            ("rue des lilas", "claire fontaine", true),
            ("rue jean", "pierre timbaud", false),
            ("rue du docteur pierre", "marie roux", false),
            ("rue jean pierre", "timbaud marie", false),
            ("rue ledru", "rollin", false),
        ] {
            assert_eq!(is_apart_from_street(street, rest, Gazetteer::built_in()), is_apart, "{street}");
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
            ("rue saint michel", "rue du docteur michel"),
            ("grand rue", "rue louis le grand"),
            ("rue leon giraud", "rue du general giraud"),
            ("rue docteur bardon", "rue baron"),
            ("rue du docteur roux", "rue de l abbe roux"),
            ("rue du 8 mai", "rue du 1 mai"),
            ("rue du 42e de ligne", "rue du 43e de ligne"),
            ("rue du moulin", "rue du fer a moulin"),
            ("rue pont", "rue petit pont"),
            ("rue neuve de rivoli", "rue de rivoli"),
            ("rue marcel bonaparte", "rue bonaparte"),
            ("rue sainte paule", "rue saint paul"),
            ("rue de la gare", "rue de la mare"),
            ("allee a", "allee d"),
            ("rue basse", "ruelle basse"),
            ("rue du pre", "rue du presbytere"),
            ("rue louis xiv", "rue louis xv"),
            ("rue pierre curie", "rue marie curie"),
        ] {
            assert_eq!(compare(asked, found), None, "{asked}");
        }
    }
}
