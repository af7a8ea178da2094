//! What tells apart the rows at one address.

use super::entry::ListedAddress;
use super::hash::hash;
use super::likeness::Difference;
use crate::country::france::cells::is_phone;
use crate::country::france::departments::department_of_postcode;
use crate::country::france::lexicon::{WordRole, meanings};
use crate::country::label::{APPARTEMENT, BATIMENT, DESTINATAIRE, NUMERO, REP};
use crate::country::{digit_runs, plain_form};
use crate::parser::Parse;

/// Hashes, since they are only ever compared whole.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Details {
    building: u64,
    flat: u64,
    addressee: u64,
    /// Its box, its other numbers, and the communes that it may be in. A row that is vaguer than another is not surely
    /// a repeat of it.
    place: u64,
    /// A street with no number, box, building or addressee may be many people's.
    pub can_be_repeated: bool,
}

impl Details {
    pub fn new(parse: Parse, entry: &ListedAddress, name: &str) -> Self {
        let plain = |label| {
            let spans = parse.spans().filter(|span| span.label == label);
            plain_form(&spans.map(|span| span.text).collect::<Vec<_>>().join(" "))
        };
        let [building, flat, addressee, number, suffix] =
            [BATIMENT, APPARTEMENT, DESTINATAIRE, NUMERO, REP].map(plain);
        let name = plain_form(name);
        // `Dupont Marie` is `Marie Dupont`, but `escalier 1 porte 2` is not `escalier 2 porte 1`.
        let addressee = words(&addressee).chain(words(&name)).map(hash).fold(0, u64::wrapping_add);
        // The `A` of `12 bis A`, where a model parts the two, and the `3` of `Kerkstraat 12-3`. In France, `12-14` is a range.
        let after_house = words(&suffix).skip(1).chain(words(&number).skip(1).filter(|_| entry.is_abroad));
        let town = entry.communes.is_empty().then_some(&entry.town);
        Self {
            building: in_order(words(&building).chain(words(&entry.locality))),
            flat: in_order(words(&flat).chain(after_house)),
            addressee,
            place: hash((&entry.post_box, other_numbers(parse, entry), &entry.communes, town)),
            can_be_repeated: entry.number.is_some()
                || addressee != 0
                || !(entry.post_box.is_empty() && building.is_empty()),
        }
    }

    pub fn differences(self, other: Self) -> impl Iterator<Item = Difference> {
        let parts = [
            (Difference::Building, self.building != other.building),
            (Difference::Flat, self.flat != other.flat),
            (Difference::Addressee, self.addressee != other.addressee),
        ];
        parts.into_iter().filter_map(|(part, differs)| differs.then_some(part))
    }
}

/// Those that are not the house's, and have no label that explains them: the 58 of `4/58`, or the 4 of `Cidex 4`.
/// A phone number does not count, nor does the row's own department at the end.
fn other_numbers(parse: Parse, entry: &ListedAddress) -> u64 {
    let text = parse.text();
    let mut unexplained = Vec::new();
    let mut start = 0;
    for span in parse.spans().filter(|span| span.label != NUMERO) {
        unexplained.push(text.get(start..span.byte_start).unwrap_or_default());
        start = span.byte_end;
    }
    let end = &text[start..];
    let is_department = digit_runs(end).eq(department_of_postcode(&entry.postcode));
    if !is_department {
        unexplained.push(end);
    }
    unexplained.retain(|piece| !is_phone(piece));
    in_order(
        unexplained.into_iter().flat_map(digit_runs).filter(|digits| digits.parse().ok() != entry.number),
    )
}

fn in_order<'a>(words: impl Iterator<Item = &'a str>) -> u64 {
    words.fold(0, |before: u64, word| hash((before, word)))
}

/// With `apt`, `bat` and their like written out.
fn words(plain: &str) -> impl Iterator<Item = &str> {
    plain.split_ascii_whitespace().map(|word| {
        let detail = meanings(word).iter().find(|meaning| meaning.role == WordRole::Detail);
        detail.map_or(word, |meaning| meaning.word)
    })
}
