//! The words of French street names: types, titles, short forms and famous people. They are listed in `names.txt`.

use std::sync::LazyLock;

use foldhash::HashMap;

static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| Lexicon::read(include_str!("names.txt")));

/// What a word does in a name. `names.txt` has a heading, and a comment, for each.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WordRole {
    Way,
    Lane,
    Square,
    Area,
    Regional,
    DeadEnd,
    Road,
    Link,
    Title,
    Qualifier,
    Contrast,
    Month,
    Detail,
    Word,
}

/// One thing that a form can stand for.
#[derive(Debug, Clone, Copy)]
pub struct Meaning {
    /// Written out.
    pub word: &'static str,
    pub role: WordRole,
    /// Whether the form is a short one that can mean nothing else.
    pub is_sure: bool,
    is_rare: bool,
}

#[derive(Default)]
struct Lexicon {
    meanings: HashMap<&'static str, Vec<Meaning>>,
    people: HashMap<&'static str, Vec<&'static str>>,
}

impl WordRole {
    pub fn is_street_type(self) -> bool {
        matches!(self, Self::Way | Self::Lane | Self::Square | Self::Area | Self::Regional)
    }

    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "way" => Self::Way,
            "lane" => Self::Lane,
            "square" => Self::Square,
            "area" => Self::Area,
            "regional" => Self::Regional,
            "dead end" => Self::DeadEnd,
            "road" => Self::Road,
            "link" => Self::Link,
            "title" => Self::Title,
            "qualifier" => Self::Qualifier,
            "contrast" => Self::Contrast,
            "month" => Self::Month,
            "detail" => Self::Detail,
            "word" => Self::Word,
            _ => return None,
        })
    }
}

impl Lexicon {
    fn read(text: &'static str) -> Self {
        let list = |words: &'static str| words.split(',').map(str::trim).filter(|word| !word.is_empty());
        let mut lexicon = Self::default();
        let mut heading = "";
        for line in text.lines().filter(|line| !line.starts_with('#')) {
            if line.starts_with('[') {
                heading = line.trim_matches(['[', ']']);
                continue;
            }
            let (words, forms) = line.split_once(':').unwrap_or((line, ""));
            let (sure, unsure) = forms.split_once('|').unwrap_or((forms, ""));
            for word in list(words) {
                if heading == "people" {
                    lexicon.people.insert(word, list(forms).collect());
                    continue;
                }
                let role =
                    list(heading).next().and_then(WordRole::named).expect("the tests read the same file");
                let meaning = Meaning { word, role, is_sure: false, is_rare: heading.ends_with("rare") };
                for form in list(unsure).chain([word]) {
                    lexicon.meanings.entry(form).or_default().push(meaning);
                }
                for form in list(sure) {
                    lexicon.meanings.entry(form).or_default().push(Meaning { is_sure: true, ..meaning });
                }
            }
        }
        lexicon
    }
}

/// All that a plain word, or a few, can stand for.
pub fn meanings(form: &str) -> &'static [Meaning] {
    LEXICON.meanings.get(form).map_or(&[], Vec::as_slice)
}

/// From each short form that can mean nothing else, in one of the wanted roles, to its word.
pub fn sure_forms(is_wanted: fn(WordRole) -> bool) -> HashMap<&'static str, &'static str> {
    let written_out = |meanings: &[Meaning]| {
        meanings.iter().find(|meaning| meaning.is_sure && is_wanted(meaning.role)).map(|meaning| meaning.word)
    };
    LEXICON.meanings.iter().filter_map(|(&form, meanings)| Some((form, written_out(meanings)?))).collect()
}

/// The titles and other names of the famous person with this surname: `general` and `charles` for `gaulle`.
pub fn other_names_of(surname: &str) -> &'static [&'static str] {
    LEXICON.people.get(surname).map_or(&[], Vec::as_slice)
}

/// An article, preposition or conjunction.
pub fn is_link(word: &str) -> bool {
    word.len() <= 3 && usual_role(word) == Some(WordRole::Link)
}

/// A word that people leave out of a town's name, or shorten.
pub fn is_town_link(word: &str) -> bool {
    is_link(word) || matches!(word, "sur" | "sous" | "s" | "lez")
}

/// A usual rank or title before a name, written out.
pub fn is_title(word: &str) -> bool {
    usual_role(word) == Some(WordRole::Title)
}

/// A usual street type, written out, in the singular or the plural.
pub fn is_street_type(word: &str) -> bool {
    let role = usual_role(word).or_else(|| usual_role(word.strip_suffix('s')?));
    role.is_some_and(WordRole::is_street_type)
}

fn usual_role(word: &str) -> Option<WordRole> {
    meanings(word).iter().find(|meaning| !meaning.is_rare && meaning.word == word).map(|meaning| meaning.role)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A change to these would leave the streets of users' indexes under keys that are no longer looked up.
    #[test]
    fn the_types_and_links_that_index_files_rely_on_are_fixed() {
        let listed = |is_listed: fn(&str) -> bool| {
            let mut words: Vec<_> = LEXICON.meanings.keys().copied().filter(|word| is_listed(word)).collect();
            words.sort_unstable();
            words.join(" ")
        };
        assert_eq!(listed(is_link), "a au aux d de des du en et l la le les");
        assert_eq!(
            listed(is_street_type),
            "allee avenue boulevard carrefour chaussee chemin cite clos cour cours esplanade faubourg galerie hameau \
             impasse lotissement mail montee parvis passage place promenade quai residence route rue ruelle sentier \
             square traverse venelle villa"
        );
    }
}
