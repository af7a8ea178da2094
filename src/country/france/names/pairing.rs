//! Finds which words of two names stand for each other. Sure pairs are made first, so that no word is taken for a typo
//! of one that has its match elsewhere.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::spelling::{
    differs_by_a_double_letter, is_abbreviation, is_contraction, is_cut_from, is_initial_of, is_slip,
    singular, sounds_the_same,
};
use super::words::{NameWord, StreetName};
use crate::country::france::lexicon::WordRole;
use crate::country::france::rarity::Rarity;
use crate::country::gazetteer::Gazetteer;

/// How many words of each name may be written as one: `delattre`, `la fayette`, `a la croix`.
const GLUED_RUNS: [(usize, usize); 5] = [(1, 2), (2, 1), (1, 3), (3, 1), (2, 2)];
/// In fewer letters, a slip as well as a lost space is too likely to give another name.
const LEAST_LETTERS_FOR_A_GLUED_SLIP: usize = 7;
/// Registers keep only so many letters, so the last word of a name of this many words may have been cut.
const LEAST_WORDS_IN_A_CUT_NAME: usize = 5;

/// How one word is written for another, from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Spelling {
    /// In full or in a known short form.
    Same,
    /// Another accepted way: an initial, a contraction, other spaces, or `Henry` for `Henri`.
    Variant,
    Typo,
    /// A word of other streets' names that sounds the same: `Belmond` for `Belmont`, or a plural.
    Sound,
    /// A typo that gives a word of other streets' names, such as `Balard` for `Bayard`. Or a second typo.
    OtherWord,
}

#[derive(Debug, Clone, Copy)]
pub struct Pair {
    /// The index of the word in the other name.
    pub other: usize,
    pub spelling: Spelling,
}

/// One of the two names.
pub struct NameSide<'a> {
    pub words: &'a [NameWord],
    pub type_index: Option<usize>,
    /// The words of the name, with those around it that were paired.
    pub own: Range<usize>,
    /// For each of `words`.
    pub pairs: Vec<Option<Pair>>,
}

pub struct Pairing<'a> {
    pub asked: NameSide<'a>,
    pub found: NameSide<'a>,
}

impl<'a> NameSide<'a> {
    fn new(name: &'a StreetName) -> Self {
        let pairs = vec![None; name.words.len()];
        Self { words: &name.words, type_index: name.type_index(), own: name.own.clone(), pairs }
    }

    pub fn is_paired(&self, index: usize) -> bool {
        self.pairs[index].is_some()
    }

    pub fn is_last(&self, index: usize) -> bool {
        index + 1 >= self.own.end
    }

    /// A last word is part of the name, even in `allée A`.
    pub fn is_link(&self, index: usize) -> bool {
        self.words[index].is_link() && !self.is_last(index)
    }

    /// Its words joined, if none of them is paired yet.
    fn free_run(&self, run: Range<usize>) -> Option<String> {
        let is_free = run.end <= self.own.end && run.clone().all(|index| !self.is_paired(index));
        is_free.then(|| self.words[run].iter().map(|word| &*word.text).collect())
    }
}

impl<'a> Pairing<'a> {
    pub fn new(asked: &'a StreetName, found: &'a StreetName, gazetteer: &Gazetteer) -> Self {
        let mut pairing = Self { asked: NameSide::new(asked), found: NameSide::new(found) };
        pairing.pair_words(|pairing, a, f| pairing.are_same(a, f).then_some(Spelling::Same));
        pairing.pair_runs(Self::glued);
        pairing.pair_words(|pairing, a, f| pairing.alike(a, f, gazetteer));
        pairing.pair_runs(Self::glued_with_a_slip);
        pairing.pair_words_around();
        pairing
    }

    fn pair(&mut self, asked: Range<usize>, found: Range<usize>, spelling: Spelling) {
        self.asked.pairs[asked.clone()].fill(Some(Pair { other: found.start, spelling }));
        self.found.pairs[found].fill(Some(Pair { other: asked.start, spelling }));
    }

    fn pair_words(&mut self, spelling: impl Fn(&Self, usize, usize) -> Option<Spelling>) {
        for a in self.asked.own.clone() {
            // A link of one letter may be an initial.
            if self.asked.is_paired(a) || (self.asked.is_link(a) && self.asked.words[a].text.len() > 1) {
                continue;
            }
            let mut free = self.found.own.clone().filter(|&f| !self.found.is_paired(f));
            if let Some((f, spelling)) = free.find_map(|f| Some((f, spelling(self, a, f)?))) {
                self.pair(a..a + 1, f..f + 1, spelling);
            }
        }
    }

    fn pair_runs(&mut self, spelling: impl Fn(&Self, Range<usize>, Range<usize>) -> Option<Spelling>) {
        let is_done =
            |side: &NameSide| side.own.clone().all(|index| side.is_paired(index) || side.is_link(index));
        if is_done(&self.asked) && is_done(&self.found) {
            return;
        }
        for (asked_length, found_length) in GLUED_RUNS {
            for a in self.asked.own.clone() {
                for f in self.found.own.clone() {
                    let (asked, found) = (a..a + asked_length, f..f + found_length);
                    // Most runs are ruled out by their first letters, before they are joined.
                    let [asked_start, found_start] =
                        [&self.asked.words[a], &self.found.words[f]].map(|word| word.text.bytes().next());
                    if asked_start == found_start
                        && let Some(spelling) = spelling(self, asked.clone(), found.clone())
                    {
                        self.pair(asked, found, spelling);
                    }
                }
            }
        }
    }

    /// The parser can start a name late or end it early. The words beside it join it for as long as the base has them.
    fn pair_words_around(&mut self) {
        let Range { start, end } = self.asked.own;
        for a in end..self.asked.words.len() {
            let last_paired = self.found.pairs.iter().rposition(Option::is_some).unwrap_or_default();
            if self.pair_with_one_of(a, last_paired..self.found.own.end) {
                self.asked.own.end = a + 1;
            } else if !self.asked.words[a].is_link() {
                break;
            }
        }
        for a in (0..start).rev() {
            if self.pair_with_one_of(a, self.found.own.clone()) {
                self.asked.own.start = a;
            } else if !self.asked.words[a].is_link() {
                break;
            }
        }
    }

    fn pair_with_one_of(&mut self, a: usize, mut found: Range<usize>) -> bool {
        let same = found.find(|&f| !self.found.is_paired(f) && self.are_same(a, f));
        same.inspect(|&f| self.pair(a..a + 1, f..f + 1, Spelling::Same)).is_some()
    }

    fn are_same(&self, a: usize, f: usize) -> bool {
        if self.asked.is_link(a) || self.found.is_link(f) {
            return false;
        }
        let [asked, found] = [&self.asked.words[a], &self.found.words[f]];
        let is_another_word = if self.found.type_index == Some(f) {
            // Within a name, `R` is an initial and no `rue`.
            asked.text.len() == 1 && a != self.asked.own.start
        } else {
            // `Routes` is a slip for the type, but `rue des Cités` is not `rue de la Cité`.
            asked.text != found.text && singular(&asked.text) == singular(&found.text)
        };
        !is_another_word && asked.is_same_as(found)
    }

    fn alike(&self, a: usize, f: usize, gazetteer: &Gazetteer) -> Option<Spelling> {
        let [asked, found] = [&self.asked.words[a], &self.found.words[f]];
        let [asked_text, found_text] = [&*asked.text, &*found.text];
        if self.asked.type_index == Some(a) || (asked.number.is_some() && found.number.is_some()) {
            return None;
        }
        if self.asked.is_link(a) {
            let is_first_name = !self.found.is_last(f) && gazetteer.is_first_name(found_text);
            let has_no_link = self.found.own.clone().all(|index| !self.found.is_link(index));
            return (is_first_name && has_no_link && found_text.starts_with(asked_text))
                .then_some(Spelling::Variant);
        }
        if self.found.type_index == Some(f) {
            let opens_name = a == self.asked.own.start && !self.asked.is_last(a);
            let is_the_type = is_abbreviation(asked_text, found_text) || is_slip(asked_text, found_text);
            return (opens_name && is_the_type).then_some(Spelling::Variant);
        }
        if self.found.is_link(f) {
            let is_typo = asked_text.len() <= 3 && strsim::osa_distance(asked_text, found_text) <= 1;
            return (is_typo && !self.asked.is_last(a)).then_some(Spelling::Typo);
        }
        let is_inner = !self.asked.is_last(a) && !self.found.is_last(f);
        // The `C` of `Voie C/16` is a code, and no initial of the `CQ` of `Voie CQ/16`.
        let are_codes = is_inner
            && asked_text.len().max(found_text.len()) <= 2
            && self.found.words[f + 1].number.is_some();
        let may_be_initial = is_inner && !are_codes;
        let shortens = |short: &str, full: &str| {
            (may_be_initial && is_initial_of(short, full))
                || (is_contraction(short, full) && (may_be_initial || short.len() > 2))
        };
        if shortens(asked_text, found_text) || shortens(found_text, asked_text) {
            return Some(Spelling::Variant);
        }
        let is_plural = singular(asked_text) == singular(found_text);
        let is_feminine =
            asked.has(WordRole::Contrast) && is_slip(asked_text, found_text) && found.has(WordRole::Contrast);
        if is_plural
            || is_feminine
            || asked.sounds_like(found)
            || differs_by_a_double_letter(asked_text, found_text)
        {
            let is_first_name = gazetteer.is_first_name(found_text) && self.found.own.len() > 2;
            return Some(match typo_in(asked) {
                _ if is_first_name => Spelling::Variant,
                Spelling::OtherWord => Spelling::Sound,
                typo => typo,
            });
        }
        let is_long = self.asked.own.len() >= LEAST_WORDS_IN_A_CUT_NAME;
        if is_long && self.asked.is_last(a) && is_cut_from(asked_text, found_text) {
            return Some(Spelling::Typo);
        }
        let is_cut = |short: &str, full: &str| {
            is_cut_from(short, full) && (is_inner || 3 * short.len() > 2 * full.len())
        };
        let is_typo = is_slip(asked_text, found_text)
            || is_cut(asked_text, found_text)
            || is_cut(found_text, asked_text);
        is_typo.then(|| typo_in(asked))
    }

    fn glued(&self, asked: Range<usize>, found: Range<usize>) -> Option<Spelling> {
        let [asked_text, found_text] =
            [self.asked.free_run(asked.clone())?, self.found.free_run(found.clone())?];
        let [first, rest @ ..] = &self.found.words[found.clone()] else { return None };
        // `jp` for `Jean-Pierre`.
        let initials = [first].into_iter().chain(rest).filter_map(|word| word.text.chars().next());
        let are_initials =
            !rest.is_empty() && !self.found.is_last(found.end - 1) && asked_text.chars().eq(initials);
        // `avdes` for `avenue des`.
        let short_type =
            asked_text.strip_suffix(&found_text[first.text.len()..]).filter(|start| start.len() > 1);
        let has_short_type = self.found.type_index == Some(found.start)
            && self.asked.type_index.is_none()
            && short_type.is_some_and(|start| is_abbreviation(start, &first.text));
        let are_links = |side: &NameSide, mut run: Range<usize>| run.all(|index| side.is_link(index));
        let is_glued =
            asked_text == found_text || (are_initials && !self.found.is_link(found.start)) || has_short_type;
        (is_glued && !(are_links(&self.asked, asked) && are_links(&self.found, found)))
            .then_some(Spelling::Variant)
    }

    fn glued_with_a_slip(&self, asked: Range<usize>, found: Range<usize>) -> Option<Spelling> {
        let [asked_text, found_text] =
            [self.asked.free_run(asked.clone())?, self.found.free_run(found.clone())?];
        let words = &self.asked.words[asked];
        if found_text.len() < LEAST_LETTERS_FOR_A_GLUED_SLIP || words.iter().any(|word| word.number.is_some())
        {
            None
        } else if sounds_the_same(&asked_text, &found_text) {
            Some(Spelling::Typo)
        } else {
            // `du Serre` is a name of its own, and no slip for `Duperré`.
            is_slip(&asked_text, &found_text).then(|| words.iter().map(typo_in).min())?
        }
    }
}

fn typo_in(word: &NameWord) -> Spelling {
    if Rarity::of(&word.text) == Rarity::Unlisted { Spelling::Typo } else { Spelling::OtherWord }
}
