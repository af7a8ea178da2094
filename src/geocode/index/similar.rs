//! Picks the few streets that are worth comparing with a name that none has, by their signatures alone.

use super::error::IndexError;
use super::keys::{street_key, street_signature};
use super::reader::Directory;

const MOST_NAMES: usize = 6;
/// A typo changes two pairs of letters at most, and an initial or a number in digits as many again.
const MAX_CHANGED_PAIRS: u32 = 4;
/// Added to the distance of a street that is not in a likely town.
const OTHER_TOWN_DISTANCE: u32 = 4;

/// Their keys, nearest first, without that of `street` itself.
pub fn similar_streets(
    directory: &Directory,
    street: &str,
    likely: &[u32],
    others: &[u32],
) -> Result<Vec<u32>, IndexError> {
    let asked = street_signature(street);
    let mut similar = Vec::new();
    for (towns, penalty) in [(likely, 0), (others, OTHER_TOWN_DISTANCE)] {
        for &town in towns {
            let streets = directory.streets(town)?;
            for (number, &signature) in streets.signatures.iter().enumerate() {
                if let Some(distance) = distance(asked, signature) {
                    similar.push((distance + penalty, streets.key(number)));
                }
            }
        }
    }
    similar.sort_unstable();
    let own_key = street_key(street);
    let mut keys = Vec::new();
    for (_, key) in similar {
        if key != own_key && !keys.contains(&key) {
            keys.push(key);
        }
        if keys.len() == MOST_NAMES {
            break;
        }
    }
    Ok(keys)
}

/// `None` if the two names cannot be one street's.
fn distance(asked: u64, found: u64) -> Option<u32> {
    let shared = (asked & found).count_ones();
    let lost = asked.count_ones() - shared;
    let added = found.count_ones() - shared;
    // The longer name may have whole words more, which cost little, but it must hold nearly all of the shorter one.
    let changed = lost.min(added);
    let extra = lost.abs_diff(added);
    (changed <= MAX_CHANGED_PAIRS && changed < shared).then_some(6 * changed + extra)
}
