//! Chooses the documents that are worth comparing with the text: those that have its rarest word.
//!
//! If they are too many for the budget, it keeps those of the largest towns, and adds the streets of the towns that the
//! filters or the bias point favour.

use std::ops::Range;

use super::documents::Documents;
use super::term::Term;
use crate::geocode::index::geometry::DistanceOrigin;
use crate::geocode::index::lookup::{AllowedTowns, StepBudget};

/// In metres. Farther from the bias point, a town gains too little to be favoured.
const NEAR: f64 = 50_000.0;
/// For listing a document and sorting the list, and for finding a word's postings.
const LISTING_STEPS: usize = 2;

pub struct Shortlist<'s> {
    pub documents: &'s Documents<'s>,
    pub towns: &'s AllowedTowns,
    pub origin: Option<&'s DistanceOrigin>,
}

impl Shortlist<'_> {
    /// Up to `most` documents, in order, that have one of the `rarest` rarest terms.
    pub fn choose(&self, terms: &[Term], rarest: usize, most: usize, budget: &mut StepBudget) -> Vec<u32> {
        let has_main_term = terms.iter().any(Term::is_main);
        let count =
            |words: &[Range<u32>]| words.iter().map(|range| self.documents.count(range)).sum::<usize>();
        let mut lists: Vec<_> =
            terms.iter().filter(|term| term.is_main() || !has_main_term).map(Term::words).collect();
        lists.retain(|words| count(words) > 0);
        lists.sort_by_cached_key(|words| count(words));
        lists.truncate(rarest);

        let allowed = self.towns.0.as_deref();
        let allowed_count =
            allowed.map(|towns| towns.iter().map(|&town| self.documents.of_town(town).len()).sum());
        let total: usize = lists.iter().map(|words| count(words)).sum();
        if let Some((towns, allowed_count)) = allowed.zip(allowed_count)
            && allowed_count <= total.min(most)
        {
            return in_order(self.of_towns(self.by_size(towns), allowed_count, budget));
        }

        let favoured = if total > most { self.favoured_towns(budget) } else { Vec::new() };
        let mut chosen = self.of_towns(favoured, most / 2, budget);
        let mut left = most - chosen.len();
        for (index, words) in lists.iter().enumerate() {
            // The rarest comes first, and leaves what it does not need to the next.
            let share = left / (lists.len() - index);
            let found = self.with_words(words, count(words), share, budget);
            left -= found.len();
            chosen.extend(found);
        }
        in_order(chosen)
    }

    /// The first `most` of the `count` documents that `words` lead to.
    fn with_words(
        &self,
        words: &[Range<u32>],
        count: usize,
        most: usize,
        budget: &mut StepBudget,
    ) -> Vec<u32> {
        // Each word's list is cut at the same document, where about enough should have been found.
        let end = (self.documents.all.len() as u64)
            .saturating_mul(most as u64)
            .checked_div(count as u64)
            .unwrap_or(0);
        budget.is_complete &= count <= most;
        let mut postings = Vec::new();
        for word in words.iter().cloned().flatten() {
            let list = self.documents.with_word(word);
            let list = &list[..list.partition_point(|&document| u64::from(document) < end).min(most)];
            if !budget.spend(LISTING_STEPS * (1 + list.len())) {
                break;
            }
            postings.extend_from_slice(list);
        }
        let mut found = Vec::new();
        let mut next = 0;
        for number in in_order(postings) {
            let Some(document) = self.documents.all.get(number as usize) else { continue };
            let end = if document.is_town() { self.documents.of_town(document.town).end } else { number + 1 };
            found.extend((number.max(next)..end).take(most - found.len()));
            next = next.max(end);
            if found.len() == most {
                break;
            }
        }
        found
    }

    /// Those near the bias point, nearest first, or else those that the filters allow, largest first.
    fn favoured_towns(&self, budget: &mut StepBudget) -> Vec<u32> {
        let bounds = self.documents.town_bounds;
        let Some(origin) = self.origin.filter(|_| budget.spend(bounds.len() / 2)) else {
            return self.by_size(self.towns.0.as_deref().unwrap_or_default());
        };
        let mut near: Vec<_> = (bounds.iter().zip(0..))
            .map(|(&bounds, town)| (origin.least_square(bounds), town))
            .filter(|&(square, town)| square < NEAR * NEAR && self.towns.contains(town))
            .collect();
        if near.is_empty() {
            return self.by_size(self.towns.0.as_deref().unwrap_or_default());
        }
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        near.into_iter().map(|(_, town)| town).collect()
    }

    fn by_size(&self, towns: &[u32]) -> Vec<u32> {
        let mut towns = towns.to_vec();
        towns.sort_by_cached_key(|&town| self.documents.of_town(town).start);
        towns
    }

    fn of_towns(&self, towns: Vec<u32>, most: usize, budget: &mut StepBudget) -> Vec<u32> {
        let documents: Vec<_> =
            towns.into_iter().flat_map(|town| self.documents.of_town(town)).take(most).collect();
        if budget.spend(documents.len()) { documents } else { Vec::new() }
    }
}

fn in_order(mut documents: Vec<u32>) -> Vec<u32> {
    // The stable sort is quick on a few runs that are already sorted.
    documents.sort();
    documents.dedup();
    documents
}
