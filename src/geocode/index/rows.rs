//! The rows of a base in memory, by town and by street, between reading and writing.

use std::collections::{BTreeMap, HashMap};

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

use super::format::{BanIdRecord, Point, SEPARATOR, StreetFields};
use crate::country::plain_form;
use crate::geocode::date::Date;

#[derive(Default)]
pub struct Base {
    pub towns: BTreeMap<[u8; 5], TownRows>,
    pub variants: Variants,
    pub ban_ids: Vec<BanIdRecord>,
    pub date: Option<Date>,
}

/// Each distinct suffix and end of id, as the file has them. The first is that of a regular house.
pub struct Variants(pub IndexSet<Box<str>, RandomState>);

#[derive(Default)]
pub struct TownRows {
    pub name: String,
    pub postal_names: IndexSet<Box<str>, RandomState>,
    /// By their `StreetFields`, as text.
    pub streets: IndexMap<Box<str>, StreetRows, RandomState>,
    pub strays: Vec<StrayHouse>,
}

/// A house that the base lists as a street of its own.
pub struct StrayHouse {
    /// The `StreetFields` of that street, as text.
    pub listed_street: Box<str>,
    /// The name of the street that it is really in.
    pub true_name: Box<str>,
    pub house: HouseRow,
}

#[derive(Default)]
pub struct StreetRows {
    pub houses: Vec<HouseRow>,
    /// Those whose position is an entrance, until [`Self::sort`] puts them among the others.
    entrances: Vec<HouseRow>,
}

#[derive(Clone, Copy)]
pub struct HouseRow {
    /// [`Self::WHOLE_STREET`] for the position of the street itself.
    pub number: u32,
    /// Its place in [`Variants`].
    pub variant: u32,
    pub position: Point,
}

impl HouseRow {
    pub const WHOLE_STREET: u32 = u32::MAX;
}

impl TownRows {
    /// Puts each stray in the largest street with its name and postcode. With none, it stays as it is listed:
    /// under the true name, one house would stand for the whole street, and take all of its numbers.
    pub fn adopt_strays(&mut self) {
        if self.strays.is_empty() {
            return;
        }
        let key = |text: &str| {
            let (fields, _) = StreetFields::read(text);
            (plain_form(fields.name), fields.postcode.to_owned())
        };
        let mut by_size: Vec<_> = self.streets.iter().enumerate().collect();
        by_size.sort_by_key(|(_, (_, rows))| rows.houses.len() + rows.entrances.len());
        let largest: HashMap<_, _> =
            by_size.into_iter().map(|(index, (text, _))| (key(text), index)).collect();
        for StrayHouse { listed_street, true_name, house } in self.strays.drain(..) {
            let postcode = StreetFields::read(&listed_street).0.postcode.to_owned();
            let street = match largest.get(&(plain_form(&true_name), postcode)) {
                Some(&index) => &mut self.streets[index],
                None => self.streets.entry(listed_street).or_default(),
            };
            street.houses.push(house);
        }
    }
}

impl StreetRows {
    pub fn push(&mut self, house: HouseRow, is_entrance: bool) {
        let rows = if is_entrance { &mut self.entrances } else { &mut self.houses };
        rows.push(house);
    }

    /// Sorts the houses by number, each with one position: its entrance, as the BAN prefers, or else its first.
    /// Returns the number of rows that this leaves out.
    pub fn sort(&mut self) -> usize {
        self.houses.splice(..0, std::mem::take(&mut self.entrances));
        let count = self.houses.len();
        self.houses.sort_by_key(|row| (row.number, row.variant));
        self.houses.dedup_by_key(|row| (row.number, row.variant));
        count - self.houses.len()
    }
}

impl Default for Variants {
    fn default() -> Self {
        Self([SEPARATOR.to_string().into()].into_iter().collect())
    }
}
