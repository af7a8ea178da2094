//! A list's rows, gathered into a group for each address.
//!
//! A row joins a group only if it is the same address as each spelling that the group has so far. So `12 Victor Hugo`
//! cannot tie `12 rue Victor Hugo` to `12 avenue Victor Hugo`.

use std::cell::LazyCell;

use foldhash::HashMap;
use serde::Serialize;

use super::details::Details;
use super::entry::ListedAddress;
use super::keys::LetterPairs;
use super::likeness::{Difference, Likeness};
use super::matcher::Prepared;
use crate::country::gazetteer::Gazetteer;
use crate::geocode::compare::weights::rounded_down;

// These three bound the work for one row, so that time grows no faster than the list.
const MAX_GROUPS_FOR_A_KEY: u32 = 32;
const MAX_GROUPS_COMPARED: usize = 8;
const MAX_SPELLINGS_COMPARED: usize = 16;

/// An index into `AddressList::spellings`. That of a group's first spelling stands for the group.
type SpellingId = u32;

pub struct AddressList<'a> {
    gazetteer: &'a Gazetteer,
    rows: usize,
    spellings: Vec<AddressSpelling>,
    by_exact_key: HashMap<u64, SpellingId>,
    /// The groups with a key are at its value, and at the values that follow it.
    by_shared_key: HashMap<u32, SpellingId>,
    /// Those after each group's first.
    other_spellings: HashMap<SpellingId, Vec<SpellingId>>,
    /// The first row of a group with these details, and its spelling, unless it is the group's first row.
    by_details: HashMap<(SpellingId, Details), (usize, SpellingId)>,
}

/// One way of writing an address, and the first row that has it.
struct AddressSpelling {
    entry: ListedAddress,
    letter_pairs: LetterPairs,
    group: SpellingId,
    row: usize,
    details: Details,
    /// To the group's first spelling.
    likeness: Likeness,
}

/// A row whose address an earlier row has. Rows are numbered from 1.
#[derive(Debug, Clone, PartialEq)]
pub struct Duplicate {
    /// The first row at that address, with which the others compare it.
    pub of: usize,
    /// The first that also has its building, flat and addressee.
    pub repeat_of: Option<usize>,
    pub confidence: f64,
    pub differences: Vec<Difference>,
}

/// The row of a list that has an address.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Match {
    /// From 1.
    pub row: usize,
    pub confidence: f64,
    pub differences: Vec<Difference>,
    /// That row's, in normal form.
    pub address: String,
}

impl<'a> AddressList<'a> {
    pub fn new(gazetteer: &'a Gazetteer) -> Self {
        Self {
            gazetteer,
            rows: 0,
            spellings: Vec::new(),
            by_exact_key: HashMap::default(),
            by_shared_key: HashMap::default(),
            other_spellings: HashMap::default(),
            by_details: HashMap::default(),
        }
    }

    /// Adds the next row, which is `None` if it has no address.
    pub fn push(&mut self, row: Option<Prepared>) -> Option<Duplicate> {
        self.rows += 1;
        let row = row?;
        let details = row.details;
        let id = self.equal_spelling(&row).unwrap_or_else(|| self.add_spelling(row));
        let AddressSpelling { group, likeness, .. } = &self.spellings[id as usize];
        let first = &self.spellings[*group as usize];
        if first.row == self.rows {
            return None;
        }
        let same_details = if details == first.details {
            first.row
        } else {
            self.by_details.entry((*group, details)).or_insert((self.rows, id)).0
        };
        Some(Duplicate {
            of: first.row,
            repeat_of: (details.can_be_repeated && same_details != self.rows).then_some(same_details),
            confidence: likeness.confidence,
            differences: likeness
                .differences
                .iter()
                .copied()
                .chain(details.differences(first.details))
                .collect(),
        })
    }

    /// The first row at that address with the same building, flat and addressee, or else the first at that address.
    pub fn find(&self, row: &Prepared) -> Option<Match> {
        let (group, confidence) = match self.equal_spelling(row) {
            Some(id) => (self.spelling(id).group, 1.0),
            None => self.best_group(row).map(|(group, likeness)| (group, likeness.confidence))?,
        };
        let first = self.spelling(group);
        let (number, spelling, details) = match self.by_details.get(&(group, row.details)) {
            Some(&(number, id)) => (number, self.spelling(id), row.details),
            None => (first.row, first, first.details),
        };
        let mut likeness = if spelling.entry == row.entry {
            Likeness::of_equals(&row.entry)
        } else {
            Likeness::new(&row.wanted(self.gazetteer), &row.entry, &spelling.entry)
        };
        likeness.differences.extend(row.details.differences(details));
        Some(Match {
            row: number,
            // The comparison is not quite symmetrical, and the two rows may have joined in the other order.
            confidence: if likeness.is_same() { &likeness } else { &spelling.likeness }
                .confidence
                .min(confidence),
            differences: likeness.differences,
            address: spelling.entry.label(),
        })
    }

    fn spelling(&self, id: SpellingId) -> &AddressSpelling {
        &self.spellings[id as usize]
    }

    fn equal_spelling(&self, row: &Prepared) -> Option<SpellingId> {
        self.by_exact_key.get(&row.keys.exact).copied().filter(|&id| self.spelling(id).entry == row.entry)
    }

    fn add_spelling(&mut self, row: Prepared) -> SpellingId {
        let id = self.spellings.len() as SpellingId;
        let (group, likeness) =
            self.best_group(&row).unwrap_or_else(|| (id, Likeness::of_equals(&row.entry)));
        let Prepared { entry, details, keys, .. } = row;
        if group == id {
            for &key in &keys.shared {
                slots(key).find(|&slot| *self.by_shared_key.entry(slot).or_insert(id) == id);
            }
        } else {
            self.other_spellings.entry(group).or_default().push(id);
        }
        self.by_exact_key.insert(keys.exact, id);
        let letter_pairs = keys.letter_pairs;
        self.spellings.push(AddressSpelling {
            entry,
            letter_pairs,
            group,
            row: self.rows,
            details,
            likeness,
        });
        id
    }

    /// With the row's likeness to its first spelling. `None` also if another group fits nearly as well.
    fn best_group(&self, row: &Prepared) -> Option<(SpellingId, Likeness)> {
        let wanted = LazyCell::new(|| row.wanted(self.gazetteer));
        let likeness_to = |id| Likeness::new(&wanted, &row.entry, &self.spelling(id).entry);
        let fits_the_others = |group: SpellingId| {
            let others = self.other_spellings.get(&group).into_iter().flatten();
            others.take(MAX_SPELLINGS_COMPARED).all(|&id| likeness_to(id).is_same())
        };
        let groups = self.near_groups(row).into_iter().map(|group| (group, likeness_to(group)));
        let fitting: Vec<_> =
            groups.filter(|(group, likeness)| likeness.is_same() && fits_the_others(*group)).collect();
        let odds = |likeness: &Likeness| likeness.confidence / (1.0 - likeness.confidence).max(f64::EPSILON);
        let all_odds: f64 = fitting.iter().map(|(_, likeness)| odds(likeness)).sum();
        let has_rival = fitting.len() > 1;
        let (group, mut best) =
            fitting.into_iter().max_by(|(_, a), (_, b)| a.confidence.total_cmp(&b.confidence))?;
        if has_rival {
            best.confidence = rounded_down(odds(&best) / (1.0 + all_odds));
        }
        best.is_same().then_some((group, best))
    }

    fn near_groups(&self, row: &Prepared) -> Vec<SpellingId> {
        let groups_with = |&key: &u64| slots(key).map_while(|slot| self.by_shared_key.get(&slot).copied());
        let is_near = |other: &AddressSpelling| {
            let is_placed_by_base = row.entry.in_base.is_some() && other.entry.in_base.is_some();
            other.entry.number == row.entry.number
                && (is_placed_by_base || other.letter_pairs.resemble(row.keys.letter_pairs))
        };
        let mut groups = Vec::new();
        for group in row.keys.shared.iter().flat_map(groups_with) {
            if !groups.contains(&group) && is_near(self.spelling(group)) {
                groups.push(group);
                if groups.len() == MAX_GROUPS_COMPARED {
                    break;
                }
            }
        }
        groups
    }
}

/// Half of a hash will do, since keys that collide only cost a comparison.
fn slots(key: u64) -> impl Iterator<Item = u32> {
    (0..MAX_GROUPS_FOR_A_KEY).map(move |offset| (key as u32).wrapping_add(offset))
}
