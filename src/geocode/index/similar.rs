//! Picks the few streets that are worth comparing with a name that none has, by their signatures alone.

use super::error::IndexError;
use super::keys::street_signature;
use super::reader::Directory;
use crate::geocode::wanted::StreetLine;

const MOST_NAMES: usize = 10;
/// A typo changes two pairs of letters at most, and an initial or a number in digits as many again.
const MAX_CHANGED_PAIRS: u32 = 4;
/// The base's name may have whole words more, so a pair that it adds costs 1. The text's may too, but any short name
/// is nearly within a long one.
const COST_OF_A_LOST_PAIR: u32 = 2;
const COST_OF_A_CHANGED_PAIR: u32 = 6;
/// Added for a street that is not in a likely town, and for one that has only the name's most telling word.
const PENALTY: u32 = 4;

/// Their keys, nearest first.
pub fn similar_streets(
    directory: &Directory,
    line: &StreetLine,
    likely: &[u32],
    others: &[u32],
) -> Result<Vec<u32>, IndexError> {
    let [in_digits, in_words, telling_word] = line.name().search_forms();
    let mut forms = Vec::new();
    for (form, penalty) in
        [(&*line.normal_form, 0), (&in_digits, 0), (&in_words, 0), (&telling_word, PENALTY)]
    {
        let signature = street_signature(form);
        if forms.iter().all(|&(known, _)| known != signature) {
            forms.push((signature, penalty));
        }
    }
    let mut similar = Vec::new();
    for (towns, town_penalty) in [(likely, 0), (others, PENALTY)] {
        for &town in towns {
            let streets = directory.streets(town)?;
            for &(asked, penalty) in &forms {
                for (number, &signature) in streets.signatures.iter().enumerate() {
                    if let Some(distance) = distance(asked, signature) {
                        similar.push((distance + penalty + town_penalty, streets.key(number)));
                    }
                }
            }
        }
    }
    let mut keys = Vec::new();
    while keys.len() < MOST_NAMES
        && let Some(&(_, key)) = similar.iter().min()
    {
        keys.push(key);
        similar.retain(|&(_, other)| other != key);
    }
    Ok(keys)
}

/// `None` if the two names cannot be one street's.
fn distance(asked: u64, found: u64) -> Option<u32> {
    let shared = (asked & found).count_ones();
    let lost = asked.count_ones() - shared;
    let added = found.count_ones() - shared;
    let changed = lost.min(added);
    let cost = COST_OF_A_CHANGED_PAIR * changed + COST_OF_A_LOST_PAIR * (lost - changed) + (added - changed);
    (changed <= MAX_CHANGED_PAIRS && changed < shared).then_some(cost)
}
