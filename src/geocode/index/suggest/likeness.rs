//! How well the typed words match a document. Each goes to a word of the street's name, or to a word of where it is.

use super::documents::{Document, Documents};
use super::term::Term;

/// What a name's minor word counts for, beside a main one.
const MINOR_WEIGHT: f32 = 0.3;
/// The share of the likeness that depends on how much of the name was typed, and of its town's name.
const NAME_SHARE: f32 = 0.3;
const TOWN_SHARE: f32 = 0.03;
/// So that `Marans` favours the streets of that former commune over the others of its town.
const TOWN_CONTEXT_QUALITY: f32 = 0.95;
/// `rue de Paris Lyon` is not the Rue de Lyon in Paris, whose words it mixes with the town's.
const MIXED_ORDER_FACTOR: f32 = 0.9;

pub struct DocumentLikeness {
    /// From 0 to 1.
    pub value: f32,
    /// The main terms that match nothing.
    pub missing_terms: usize,
    /// Whether a main term says where the street is.
    pub names_the_place: bool,
}

/// A document's words, and which of those of its name have been given a term.
#[derive(Default)]
struct MatchedWords<'a> {
    name: &'a [u32],
    main_words: usize,
    context: &'a [u32],
    taken: u32,
}

/// How well a term matches a word, and that word's place in the name if it is there.
type WordMatch = (f32, Option<usize>);

pub fn likeness(terms: &[Term], documents: &Documents, number: u32, document: &Document) -> DocumentLikeness {
    let mut own = MatchedWords::of(documents, number);
    let mut town = if document.is_town() {
        MatchedWords::default()
    } else {
        MatchedWords::of(documents, documents.of_town(document.town).start)
    };
    let mut likeness = DocumentLikeness { value: 0.0, missing_terms: 0, names_the_place: false };
    let mut was_in_name = None;
    let mut switches = 0;
    for term in terms {
        let in_name = own.best_in_name(term);
        let in_town = town.best_in_name(term);
        let in_context = own.best_in_context(term).max(TOWN_CONTEXT_QUALITY * town.best_in_context(term));
        let in_place = in_town.0.max(in_context);
        let quality = in_name.0.max(in_place);
        if quality == 0.0 {
            likeness.missing_terms += usize::from(term.is_main());
            continue;
        }
        // A word that is in both goes with the word before it.
        let is_in_name =
            if in_name.0 == in_place { was_in_name.unwrap_or(true) } else { in_name.0 > in_place };
        if is_in_name {
            own.take(in_name);
        } else {
            town.take(in_town);
            likeness.names_the_place |= term.is_main();
        }
        switches += usize::from(was_in_name.replace(is_in_name) == Some(!is_in_name));
        likeness.value += term.weight * quality;
    }
    // Towns go by their postcodes and their first words, so what is missing of their names counts for half.
    let coverage = if document.is_town() { own.coverage().midpoint(1.0) } else { own.coverage() };
    let town_coverage = if town.taken == 0 { 1.0 } else { town.coverage() };
    likeness.value /= terms.iter().map(|term| term.weight).sum::<f32>();
    likeness.value *= 1.0 - NAME_SHARE * (1.0 - coverage) - TOWN_SHARE * (1.0 - town_coverage);
    if switches > 1 {
        likeness.value *= MIXED_ORDER_FACTOR;
    }
    likeness
}

impl<'a> MatchedWords<'a> {
    #[inline]
    fn of(documents: &Documents<'a>, number: u32) -> Self {
        let Some(document) = documents.all.get(number as usize) else { return Self::default() };
        let name_words = Document::MAX_NAME_WORDS.min(document.name_words.into());
        let (name, context) = documents.words_of(number).split_at_checked(name_words).unwrap_or_default();
        Self { name, main_words: document.main_words.into(), context, taken: 0 }
    }

    #[inline]
    fn best_in_name(&self, term: &Term) -> WordMatch {
        let mut best = (0.0, None);
        for (index, &word) in self.name.iter().enumerate() {
            let quality = term.quality(word);
            if quality > best.0 && !self.is_taken(index) {
                best = (quality, Some(index));
            }
        }
        best
    }

    #[inline]
    fn best_in_context(&self, term: &Term) -> f32 {
        self.context.iter().map(|&word| term.quality(word)).fold(0.0, f32::max)
    }

    fn take(&mut self, (_, index): WordMatch) {
        self.taken |= index.map_or(0, |index| 1 << index);
    }

    fn is_taken(&self, index: usize) -> bool {
        self.taken & (1 << index) != 0
    }

    /// The share of the name that was typed.
    fn coverage(&self) -> f32 {
        let weight = |index: usize| if index < self.main_words { 1.0 } else { MINOR_WEIGHT };
        let taken: f32 = (0..self.name.len()).filter(|&index| self.is_taken(index)).map(weight).sum();
        taken / (0..self.name.len()).map(weight).sum::<f32>().max(MINOR_WEIGHT)
    }
}
