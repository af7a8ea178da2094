//! How the name of a street in a text agrees with one in a base.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::pairing::{NameSide, Pairing, Spelling};
use super::words::{NameWord, SharedWords, StreetName};
use crate::country::france::lexicon::{WordRole, other_names_of};
use crate::country::france::people::is_a_person;
use crate::country::france::rarity::Rarity;
use crate::country::gazetteer::Gazetteer;

const MAX_WORDS_OF_A_PERSON: usize = 3;

/// How two names that may be one street's differ. Each kind of difference is listed from best to worst.
#[derive(Debug, Clone, PartialEq)]
pub struct StreetMatch {
    pub street_type: TypeMatch,
    /// That of the worst word.
    pub spelling: Spelling,
    pub articles: Articles,
    /// What the base's name has and the text lacks.
    pub missing: Gap,
    /// What the text has and the base's name lacks.
    pub extra: Gap,
    /// `None` from [`Self::exact`].
    pub shared: Option<SharedWords>,
    /// Where the name is in the text, going by the base.
    pub bytes: Range<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TypeMatch {
    Same,
    /// `rue Hent Glaz` for `Hent Glaz`.
    Regional,
    /// `faubourg Saint-Jean` for `Rue du Faubourg Saint-Jean`, or the reverse.
    Doubled,
    /// `Victor Hugo` for `Avenue Victor Hugo`.
    Missing,
    /// `Kerlaz` or `quartier Kerlaz` for `Chemin de Kerlaz`.
    Hamlet,
    /// `route de Kerlaz` for `Kerlaz`.
    Added,
    /// `rue` for `avenue`.
    OtherWay,
    /// `rue` for `place`, or `impasse` for `rue`.
    OtherFamily,
    /// `rue Vitruve` for `Square Vitruve`, which is named after a street that the base may lack.
    DeadEnd,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Articles {
    Same,
    /// `rue Victoire` for `Rue de la Victoire`, or the reverse.
    Missing,
    /// `rue du Moulin` for `Rue des Moulins`.
    Other,
}

/// The words that only one of the two names has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gap {
    None,
    /// Another name of a famous person: `Charles` or `Général` before `de Gaulle`.
    Alias,
    /// A title, a year or a remark.
    Optional,
    FirstName,
    /// A person or a building, beside the name.
    Detail,
    /// Other words, at the end.
    End,
    /// Other words, before the end or joined to it by `de`.
    Start,
    /// What tells two streets apart: `Faubourg`, `Haute`, or the surname after `rue Jean`.
    Contrast,
}

impl StreetMatch {
    /// For names that are the same in normal form.
    pub fn exact(bytes: Range<usize>) -> Self {
        Self {
            street_type: TypeMatch::Same,
            spelling: Spelling::Same,
            articles: Articles::Same,
            missing: Gap::None,
            extra: Gap::None,
            shared: None,
            bytes,
        }
    }

    /// Whether the names are the same but for short forms, spaces and accepted spellings.
    pub fn is_exact(&self) -> bool {
        self.street_type <= TypeMatch::Regional && self.has_same_words() && self.articles == Articles::Same
    }

    pub fn has_same_words(&self) -> bool {
        self.spelling <= Spelling::Variant && self.missing == Gap::None && self.extra == Gap::None
    }

    /// Whether the names differ as those of two streets of one town often do, and not by a slip.
    pub fn may_be_another_name(&self) -> bool {
        self.street_type > TypeMatch::Regional
            || self.missing.max(self.extra) >= Gap::End
            || self.spelling == Spelling::OtherWord
    }

    /// All the differences, to tell whether two streets match the text in the same way.
    pub fn differences(&self) -> (TypeMatch, Spelling, Articles, Gap, Gap) {
        (self.street_type, self.spelling, self.articles, self.missing, self.extra)
    }
}

/// `None` if they are two streets. `is_place` says whether some plain words name the place that `found` is
/// in, since the parser can take a village for the end of a street.
pub fn compare_streets(
    asked: &StreetName,
    found: &StreetName,
    gazetteer: &Gazetteer,
    is_place: impl Fn(&[&str]) -> bool,
) -> Option<StreetMatch> {
    let Pairing { mut asked, found } = Pairing::new(asked, found, gazetteer);
    let shared: Vec<_> = found.own.clone().filter(|&index| is_shared_word(&found, index)).collect();
    let is_sure =
        |&&index: &&usize| found.pairs[index].is_some_and(|pair| pair.spelling < Spelling::OtherWord);
    // `Victor` alone does not name `Victor Hugo`, nor `Grande` the `Grands Prés`.
    let opens_a_name = |word: &NameWord| word.has(WordRole::Qualifier) || word.is_of_a_person(gazetteer);
    let is_telling = |&index: &usize| found.is_last(index) || !opens_a_name(&found.words[index]);
    if !shared.iter().filter(is_sure).any(is_telling) {
        return None;
    }
    let around = take_beginning(&mut asked, &found).max(take_ending(&mut asked, &found, gazetteer, is_place));
    let missing = Unpaired::of(&found, &asked, gazetteer);
    let extra = Unpaired::of(&asked, &found, gazetteer);
    // `Martin Nadaud` is not `François Martin`, followed by a hamlet.
    let lacks_a_name = missing.gap >= Gap::End || (missing.gap == Gap::FirstName && shared.len() == 1);
    let has_other_words = lacks_a_name && extra.gap.max(around) >= Gap::End;
    let is_another_person = (missing.names_a_person && (extra.names_a_person || extra.gap >= Gap::Start))
        || (extra.names_a_person && (missing.gap >= Gap::Start || is_named_after_a_thing(&found)));
    // A base may add to a name, but a word of the text that it lacks is what names the street.
    let drops_a_word = extra.gap == Gap::Start;
    if has_other_words || is_another_person || drops_a_word || (missing.has_year && extra.has_year) {
        return None;
    }
    let own = &asked.words[asked.own.clone()];
    let articles = compare_articles(&extra.links, &missing.links);
    let shared_words =
        SharedWords::new(shared.iter().filter(is_sure).map(|&index| &found.words[index]), gazetteer);
    let spelling = worst_spelling(&found, &shared);
    // Many a town has both a `rue du Moulin` and a `rue des Moulins`.
    let is_another_word =
        spelling >= Spelling::Typo && articles == Articles::Other && shared_words.rarity <= Rarity::Common;
    Some(StreetMatch {
        street_type: compare_types(&asked, &found),
        spelling: if is_another_word { Spelling::OtherWord } else { spelling },
        articles,
        missing: missing.gap,
        extra: extra.gap.max(around),
        shared: Some(shared_words),
        bytes: own.iter().map(|word| word.bytes.start).min()?..own.iter().map(|word| word.bytes.end).max()?,
    })
}

fn is_shared_word(side: &NameSide, index: usize) -> bool {
    side.is_paired(index) && side.type_index != Some(index) && !side.is_link(index)
}

/// As `rue du Mas` and `rue des Prés` are, unlike `rue Dumas` and `rue du Bellay`.
fn is_named_after_a_thing(side: &NameSide) -> bool {
    let name = &side.words[side.type_index.map_or(side.own.start, |index| index + 1)..side.own.end];
    let [links @ .., noun] = name else { return false };
    let links: Vec<_> = links.iter().map(|word| &*word.text).collect();
    matches!(links[..], ["du" | "des"] | ["de", "la" | "l"]) && noun.rarity() == Rarity::Everywhere
}

/// Whether it is another name of a famous person whom `side` names.
fn is_other_name(word: &NameWord, side: &NameSide) -> bool {
    let mut names = side.words.iter().flat_map(|surname| other_names_of(&surname.text));
    names.any(|&name| name == word.text || word.meanings.iter().any(|meaning| meaning.word == name))
}

/// Takes off the text's name the words before its street type, as in `face avenue de Suffren`.
fn take_beginning(asked: &mut NameSide, found: &NameSide) -> Gap {
    let Some(start) = found.type_index.and_then(|index| Some(found.pairs[index]?.other)) else {
        return Gap::None;
    };
    let mut before = asked.own.start..start;
    let is_of_the_name = |index: usize| asked.is_paired(index) || asked.words[index].has(WordRole::Qualifier);
    if asked.type_index.is_some() || before.is_empty() || before.any(is_of_the_name) {
        return Gap::None;
    }
    asked.own.start = start;
    Gap::Detail
}

/// Takes off the text's name the words that follow the last paired one, and says what they are.
fn take_ending(
    asked: &mut NameSide,
    found: &NameSide,
    gazetteer: &Gazetteer,
    is_place: impl Fn(&[&str]) -> bool,
) -> Gap {
    let is_of_the_name = |&index: &usize| {
        let word = &asked.words[index];
        asked.is_paired(index) || word.is_year || is_other_name(word, found)
    };
    let end = asked.own.clone().rfind(is_of_the_name).map_or(asked.own.end, |last| last + 1);
    let (name, ending) = asked.words[asked.own.start..asked.own.end].split_at(end - asked.own.start);
    let ([.., last], [first, rest @ ..]) = (name, ending) else { return Gap::None };
    let texts: Vec<_> = ending.iter().map(|word| &*word.text).collect();
    let is_repeated = ending.iter().all(|word| word.is_link() || name.iter().any(|own| own.is_same_as(word)));
    // These stay in the name: `rue de la Grande Rue`, and `RN 43` for `Route Nationale`.
    let is_preposition = ending.iter().all(NameWord::is_link);
    if (is_repeated && !is_preposition) || (last.has(WordRole::Road) && first.number.is_some()) {
        return Gap::None;
    }
    asked.own.end = end;
    let is_suffix = rest.is_empty() && (first.text.len() == 1 || matches!(&*first.text, "bis" | "ter"));
    if is_suffix && name.iter().any(|word| word.has(WordRole::Road) && !word.is_link()) {
        // `RD 6C` is another road than `RD 6`.
        return Gap::Contrast;
    }
    if is_preposition || (is_suffix && first.number.is_none()) || is_place(&texts) {
        return Gap::None;
    }
    // `rue Jean` goes on with `Pierre Timbaud`, and `rue Blaise Pascal` is whole.
    let awaits_a_surname = last.is_of_a_person(gazetteer) && found.own.len() <= 2;
    // The base shows where the street ends, so the surname may come first too.
    let is_a_person = ending.len() <= MAX_WORDS_OF_A_PERSON
        && !ending.iter().any(|word| word.has(WordRole::Contrast))
        && (is_a_person(gazetteer, texts.iter().copied())
            || (is_a_person(gazetteer, texts.iter().copied().take(2).rev())
                && !last.is_of_a_person(gazetteer)));
    let opens_a_detail = !rest.is_empty() && (first.has(WordRole::Detail) || first.street_type().is_some());
    if opens_a_detail || first.is_remark || (is_a_person && !awaits_a_surname) {
        Gap::Detail
    } else if awaits_a_surname
        || last.has(WordRole::Qualifier)
        || (first.has(WordRole::Contrast) && first.number.is_none())
    {
        Gap::Contrast
    } else if first.is_link() && (first.text.starts_with('d') || first.text.starts_with("au")) {
        // `rue Haute des Tanneurs` is one name, and so is `rue de la Fontaine au Roi`.
        Gap::Start
    } else {
        Gap::End
    }
}

/// The words of one name that the other lacks.
struct Unpaired<'a> {
    gap: Gap,
    /// Whether one is a title or a first name, so that the other name must not have another.
    names_a_person: bool,
    has_year: bool,
    links: Vec<&'a str>,
}

impl<'a> Unpaired<'a> {
    fn of(side: &NameSide<'a>, other: &NameSide, gazetteer: &Gazetteer) -> Self {
        let mut unpaired =
            Self { gap: Gap::None, names_a_person: false, has_year: false, links: free_links(side) };
        let last_paired = side.own.clone().rfind(|&index| side.is_paired(index)).unwrap_or_default();
        // `rue Hugo` is named after Victor Hugo, and `rue du Moulin` is not named after Jean Moulin.
        let may_be_a_person = unpaired.links.len() >= free_links(other).len();
        let mut follows_a_title = false;
        for index in side.own.clone() {
            let word = &side.words[index];
            let is_repeated =
                || side.own.clone().any(|own| side.is_paired(own) && side.words[own].text == word.text);
            let is_counted = !side.is_paired(index) && !side.is_link(index) && side.type_index != Some(index);
            if is_counted && !is_repeated() {
                let is_before_the_name = index < last_paired;
                let gap = if is_other_name(word, other) {
                    Gap::Alias
                } else if word.is_remark || word.is_year {
                    Gap::Optional
                } else if word.has(WordRole::Contrast) || word.has(WordRole::Qualifier) {
                    Gap::Contrast
                } else if is_before_the_name && word.is_title() {
                    unpaired.names_a_person = true;
                    Gap::Optional
                } else if is_before_the_name && (follows_a_title || word.is_of_a_person(gazetteer)) {
                    unpaired.names_a_person = true;
                    if may_be_a_person { Gap::FirstName } else { Gap::Contrast }
                } else if is_before_the_name {
                    Gap::Start
                } else {
                    Gap::End
                };
                unpaired.gap = unpaired.gap.max(gap);
                unpaired.has_year |= word.is_year;
            }
            follows_a_title |= word.is_title();
        }
        unpaired
    }
}

/// Those before the last paired word: the others belong to the words that are missing.
fn free_links<'a>(side: &NameSide<'a>) -> Vec<&'a str> {
    let last_paired = side.own.clone().rfind(|&index| side.is_paired(index)).unwrap_or_default();
    let links = (side.own.start..last_paired).filter(|&index| side.is_link(index) && !side.is_paired(index));
    links.map(|index| &*side.words[index].text).collect()
}

fn compare_articles(asked: &[&str], found: &[&str]) -> Articles {
    let is_within = |some: &[&str], all: &[&str]| some.iter().all(|link| all.contains(link));
    // `du Village` is `de` and `le Village`.
    let contracts =
        |short: &[&str], long: &[&str]| matches!((short, long), (["le"], ["du"]) | (["les"], ["des"]));
    if asked == found {
        Articles::Same
    } else if is_within(asked, found)
        || is_within(found, asked)
        || contracts(asked, found)
        || contracts(found, asked)
    {
        Articles::Missing
    } else {
        Articles::Other
    }
}

fn worst_spelling(found: &NameSide, shared: &[usize]) -> Spelling {
    let pairs = || found.pairs.iter().flatten();
    let worst = pairs().map(|pair| pair.spelling).max().unwrap_or(Spelling::Same);
    let mut misspelt: Vec<_> =
        pairs().filter(|pair| pair.spelling >= Spelling::Typo).map(|pair| pair.other).collect();
    misspelt.dedup();
    let is_in_order =
        shared.iter().filter_map(|&index| found.pairs[index]).map(|pair| pair.other).is_sorted();
    match misspelt.len() {
        2.. => Spelling::OtherWord,
        _ if !is_in_order => worst.max(Spelling::Typo),
        _ => worst,
    }
}

fn compare_types(asked: &NameSide, found: &NameSide) -> TypeMatch {
    // A type that is not paired, by its family.
    let lone_type =
        |side: &NameSide| side.words[side.type_index.filter(|&index| !side.is_paired(index))?].street_type();
    let has_regional_type =
        |side: &NameSide| side.words[side.own.clone()].iter().any(|word| word.has(WordRole::Regional));
    let is_named_after_a_place = found.own.len() > 2 && found.is_link(found.own.start + 1);
    let is_a_dead_end = found.type_index.is_some_and(|index| found.words[index].has(WordRole::DeadEnd));
    match (lone_type(asked), lone_type(found)) {
        (None, None) => TypeMatch::Same,
        (Some(_), None) if has_regional_type(found) => TypeMatch::Regional,
        (Some(_), None) if found.type_index.is_some() => TypeMatch::Doubled,
        (None, Some(_)) if asked.type_index.is_some() => TypeMatch::Doubled,
        (Some(WordRole::Area), None) | (None, Some(WordRole::Area)) => TypeMatch::Doubled,
        (Some(_), None) => TypeMatch::Added,
        (None | Some(WordRole::Area), Some(_)) if is_named_after_a_place => TypeMatch::Hamlet,
        (None, Some(_)) => TypeMatch::Missing,
        (Some(WordRole::Way), Some(WordRole::Way)) | (Some(WordRole::Area), Some(WordRole::Area)) => {
            TypeMatch::OtherWay
        }
        (Some(WordRole::Way), Some(_)) if is_a_dead_end => TypeMatch::DeadEnd,
        (Some(_), Some(_)) => TypeMatch::OtherFamily,
    }
}
