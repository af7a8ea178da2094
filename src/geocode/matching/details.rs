//! What tells apart the rows at one address.

use super::keys::hash;
use super::likeness::Difference;
use crate::country::france::lexicon::{Role, meanings};
use crate::country::label::{APPARTEMENT, BATIMENT, DESTINATAIRE};
use crate::country::write_plain_form;
use crate::parser::Parse;

/// Hashes, since they are only ever compared whole.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Details {
    building: u64,
    flat: u64,
    addressee: u64,
}

impl Details {
    pub fn new(parse: Parse, name: &str) -> Self {
        let field = |label| parse.field(label).map_or("", |field| field.normalized);
        let mut plain_name = String::new();
        write_plain_form(name, &mut plain_name);
        // `Dupont Marie` is `Marie Dupont`, but `escalier 1 porte 2` is not `escalier 2 porte 1`.
        let addressee = words(field(DESTINATAIRE)).chain(words(&plain_name)).map(hash);
        let in_order = |label| words(field(label)).fold(0, |before: u64, word| hash((before, word)));
        Self {
            building: in_order(BATIMENT),
            flat: in_order(APPARTEMENT),
            addressee: addressee.fold(0, u64::wrapping_add),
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

/// With `apt`, `bat` and their like written out.
fn words(plain: &str) -> impl Iterator<Item = &str> {
    plain.split_ascii_whitespace().map(|word| {
        let detail = meanings(word).iter().find(|meaning| meaning.role == Role::Detail);
        detail.map_or(word, |meaning| meaning.word)
    })
}
