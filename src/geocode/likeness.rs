//! Whether two normalised names are those of one street, or one town, allowing for how people write.

use crate::address::is_street_type;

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
    is_slip(&asked.replace(' ', ""), &found.replace(' ', ""))
        || is_slip(&asked_name.concat(), &found_name.concat())
        || same_but_for_first_names(&asked_name, &found_name, is_a_person)
}

pub fn same_town(asked: &str, found: &str) -> bool {
    is_slip(&asked.replace(' ', ""), &found.replace(' ', ""))
        || is_slip(&words(asked).concat(), &words(found).concat())
}

/// As `Aix` is to `Aix-en-Provence`, or `Cannes` to `Cannes la Bocca`.
pub fn is_part_of_town(a: &str, b: &str) -> bool {
    let (a, b) = (words(a), words(b));
    let (shorter, longer) = if a.len() < b.len() { (a, b) } else { (b, a) };
    shorter.iter().any(|word| !word.starts_with("saint")) && is_within(&shorter, &longer)
}

fn type_and_name(street: &str) -> (Option<&str>, Vec<&str>) {
    let mut name = words(street.strip_prefix("lieu dit ").unwrap_or(street));
    let kind = (name.len() > 1 && is_street_type(name[0])).then(|| name.remove(0));
    (kind, name)
}

fn words(name: &str) -> Vec<&str> {
    name.split(' ').filter(|word| !LINKS.contains(word)).collect()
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
            _ => asked.len() == found.len() && is_within(&asked, &found),
        }
}

/// Whether `shorter` is found in `longer`, in order.
fn is_within(shorter: &[&str], longer: &[&str]) -> bool {
    let mut rest = longer.iter();
    shorter.iter().all(|word| rest.any(|other| is_short_for(word, other) || is_short_for(other, word)))
}

/// An initial, a beginning, or a slip.
fn is_short_for(short: &str, full: &str) -> bool {
    is_slip(short, full) || (full.starts_with(short) && !short.starts_with(|c: char| c.is_ascii_digit()))
}

/// The same but for one slip of the hand, which is not in a number or a very short word.
fn is_slip(a: &str, b: &str) -> bool {
    let digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
    a == b
        || (a.len().max(b.len()) >= 5
            && a.len().abs_diff(b.len()) <= 1
            && strsim::osa_distance(a, b) <= 1
            && digits(a) == digits(b))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_street_is_itself_however_it_is_cut_or_mistyped() {
        for (asked, found) in [
            ("rue victoire", "rue de la victoire"),
            ("rue de la vitcoire", "rue de la victoire"),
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
            ("rue pierre curie", "rue marie curie"),
        ] {
            assert!(!same_street(asked, found), "{asked}");
        }
    }
}
