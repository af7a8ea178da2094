//! Whether two normalised names are those of one street, or one town, allowing for how people write.

use crate::country::france::{ROMAN_NUMERALS, is_street_type};

const LINKS: [&str; 15] =
    ["a", "au", "aux", "d", "de", "des", "du", "en", "et", "l", "la", "le", "les", "sous", "sur"];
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

/// They tell one street from its neighbour.
const QUALIFIERS: [&str; 9] = ["bas", "grand", "haut", "neu", "nouv", "petit", "saint", "vieil", "vieux"];

/// What was asked may lack its type, a title or a first name.
pub fn same_street(asked: &str, found: &str) -> bool {
    let ((asked_type, mut asked_name), (found_type, found_name)) =
        (type_and_name(asked), type_and_name(found));
    match (asked_type, found_type) {
        (Some(asked), Some(found)) if asked.trim_end_matches('s') != found.trim_end_matches('s') => {
            return false;
        }
        // The first word may then be a type that is mistyped or cut short.
        (None, Some(found)) if asked_name.len() > 1 && is_short_for(asked_name[0], found) => {
            asked_name.remove(0);
        }
        _ => {}
    }
    // `rue Hugo` is named after someone, and `rue du Moulin` is not.
    let is_a_person = found_name.iter().any(|word| TITLES.contains(word))
        || !asked.split(' ').any(|word| LINKS.contains(&word));
    is_misspelt(asked, found)
        || differ_by_a_slip(&asked_name, &found_name)
        || same_but_for_first_names(&asked_name, &found_name, is_a_person)
}

/// Whatever their spaces and articles.
pub fn same_town(asked: &str, found: &str) -> bool {
    asked.replace(' ', "") == found.replace(' ', "") || words(asked) == words(found)
}

pub fn is_mistyped_town(asked: &str, found: &str) -> bool {
    differ_by_a_slip(&words(asked), &words(found))
}

/// As `Aix` does `Aix-en-Provence`, or `Cannes` does `Cannes la Bocca`.
pub fn one_town_begins_the_other(a: &str, b: &str) -> bool {
    let (a, b) = (words(a), words(b));
    a.iter().zip(&b).all(|(a, b)| a == b) && a.iter().zip(&b).any(|(word, _)| !word.starts_with("saint"))
}

fn type_and_name(street: &str) -> (Option<&str>, Vec<&str>) {
    let mut name = words(street.strip_prefix("lieu dit ").unwrap_or(street));
    let kind = (name.len() > 1 && is_street_type(name[0])).then(|| name.remove(0));
    (kind, name)
}

/// A last word is no link, even in `allée A`.
fn words(name: &str) -> Vec<&str> {
    let (rest, last) = name.rsplit_once(' ').unwrap_or(("", name));
    rest.split_whitespace().filter(|word| !LINKS.contains(word)).chain([last]).collect()
}

fn same_but_for_first_names(asked: &[&str], found: &[&str], is_a_person: bool) -> bool {
    let (Some((asked_last, asked)), Some((found_last, found))) = (asked.split_last(), found.split_last())
    else {
        return false;
    };
    let had_title = found.iter().any(|word| TITLES.contains(word));
    let [asked, found] = [asked, found]
        .map(|words| words.iter().copied().filter(|word| !TITLES.contains(word)).collect::<Vec<_>>());
    let may_be_first_name = |word: &str| {
        word.starts_with(char::is_alphabetic)
            && !is_street_type(word)
            && !QUALIFIERS.iter().any(|start| word.starts_with(start))
    };
    asked_last == found_last
        && match (&asked[..], &found[..]) {
            ([], [left_out]) => is_a_person && may_be_first_name(left_out),
            // As `Charles de Gaulle` is `Général de Gaulle`.
            ([added], []) => had_title && may_be_first_name(added),
            _ => {
                asked.len() == found.len()
                    && asked
                        .iter()
                        .zip(&found)
                        .all(|(a, b)| a == b || is_short_for(a, b) || is_short_for(b, a))
            }
        }
}

/// An initial, a beginning, or a slip.
fn is_short_for(short: &str, full: &str) -> bool {
    is_slip(short, full) || (full.starts_with(short) && !is_number(short))
}

/// The same letters but one, however they are spaced. Unless it is lost or added, that one is not in the last word.
fn is_misspelt(asked: &str, found: &str) -> bool {
    let (glued_asked, glued_found) = (asked.replace(' ', ""), found.replace(' ', ""));
    let numbers = |name: &str| name.split(' ').filter(|word| is_number(word)).collect::<String>();
    let is_harmless =
        glued_asked.len() != glued_found.len() || asked.rsplit(' ').next() == found.rsplit(' ').next();
    glued_asked == glued_found
        || (glued_found.len() >= 8
            && is_harmless
            && numbers(asked) == numbers(found)
            && is_slip(&glued_asked, &glued_found))
}

/// One at most, in all their words.
fn differ_by_a_slip(a: &[&str], b: &[&str]) -> bool {
    if a.len() != b.len() {
        return is_misspelt(&a.join(" "), &b.join(" "));
    }
    let mut differing = a.iter().zip(b).filter(|(a, b)| a != b);
    differing.next().is_none_or(|(a, b)| is_slip(a, b)) && differing.next().is_none()
}

/// A letter lost, added or changed. In a short word, a changed one makes another word: `gare` and `mare`.
fn is_slip(a: &str, b: &str) -> bool {
    let least_length = if a.len() == b.len() { 5 } else { 3 };
    a.len().max(b.len()) >= least_length && !is_number(a) && !is_number(b) && strsim::osa_distance(a, b) <= 1
}

fn is_number(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit()) || (word.len() > 1 && ROMAN_NUMERALS.contains(&word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_street_is_itself_however_it_is_cut_or_mistyped() {
        for (asked, found) in [
            ("rue victoire", "rue de la victoire"),
            ("rue de la vitcoire", "rue de la victoire"),
            ("rue de lafontaine", "rue de la fontaine"),
            ("rue ed la gare", "rue de la gare"),
            ("avenue hugo", "avenue victor hugo"),
            ("avenue v hugo", "avenue victor hugo"),
            ("victor hugo", "avenue victor hugo"),
            ("aveue victor hugo", "avenue victor hugo"),
            ("ch des vignes", "chemin des vignes"),
            ("place charles de gaulle", "place du general de gaulle"),
            ("lieu dit le bourg", "le bourg"),
        ] {
            assert!(same_street(asked, found), "{asked}");
        }
    }

    #[test]
    fn a_near_name_is_another_street() {
        for (asked, found) in [
            ("avenue victoire", "rue de la victoire"),
            ("avenue victoire", "avenue victoria"),
            ("avenue victoire", "avenue victor hugo"),
            ("rue pasteur", "rue du pasteur wagner"),
            ("rue saint denis", "rue du faubourg saint denis"),
            ("rue martin", "rue saint martin"),
            ("rue du 8 mai", "rue du 1 mai"),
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
            assert!(!same_street(asked, found), "{asked}");
        }
    }
}
