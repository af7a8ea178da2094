//! What the columns around one column say of its role.

use super::codes::{bare_postcode, citycode, communes_named, communes_served, country_of};
use super::heading::Heading;
use super::role::Role::{self, *};
use super::role::RoleWeights;
use super::sample::{TableSample, Values, filled};
use super::shapes::{
    is_line, is_plainly_address, is_short_code, is_stored_house_number, is_text, is_town, is_written_suffix,
    may_be_postcode,
};
use crate::country::france::cells::{
    holds_postcode_and_town, is_street_type_alone, is_suffix, starts_with_house_number, starts_with_postcode,
};
use crate::country::france::places::is_another_country;
use crate::tagging::plain_words;

/// The least score with which a column takes a role.
pub const ENOUGH: i32 = 4;
/// The least weight of a heading that plainly names a house's suffix, as `B/T/Q` does and `Indice` does not.
pub const PLAIN_SUFFIX: i32 = 3;
/// How far away a column's heading or values can still speak for another's role.
const MAX_DISTANCE: usize = 20;
/// House numbers do not rise for so many rows by chance.
const LEAST_COUNTED_ROWS: usize = 8;

/// One column, weighed.
pub struct Scored<'a> {
    pub heading: Heading,
    pub values: Values<'a>,
    pub scores: RoleWeights,
}

/// A column among the others, each with the scores of its own heading and values.
#[derive(Clone, Copy)]
pub struct TableColumn<'a> {
    pub sample: TableSample<'a>,
    pub columns: &'a [Scored<'a>],
    pub index: usize,
}

impl<'a> TableColumn<'a> {
    pub fn heading(self) -> &'a Heading {
        &self.columns[self.index].heading
    }

    fn values(self) -> &'a Values<'a> {
        &self.columns[self.index].values
    }

    pub fn holds(self, test: fn(&str) -> bool) -> bool {
        self.values().mostly(test)
    }

    fn own(self, role: Role) -> i32 {
        self.columns[self.index].scores.of(role)
    }

    fn best(self) -> (Role, i32) {
        self.columns[self.index].scores.best()
    }

    /// Whether it is more likely that than anything else.
    fn seems(self, role: Role) -> bool {
        self.own(role) > 0 && self.own(role) == self.best().1
    }

    pub fn is_named(self, role: Role) -> bool {
        self.heading().weights.of(role) > 0
    }

    fn is_named_street(self) -> bool {
        let (role, score) = self.best();
        role.is_street() && score >= ENOUGH && self.heading().weights.of(role) >= ENOUGH
    }

    pub fn is_surely_named_town(self) -> bool {
        self.seems(Town) && self.is_named(Town) && !self.is_named(Locality) && !self.is_named(PostcodeAndTown)
    }

    fn at(self, offset: isize) -> Option<Self> {
        let index = self.index.checked_add_signed(offset).filter(|&index| index < self.columns.len())?;
        Some(Self { index, ..self })
    }

    pub fn previous(self) -> Option<Self> {
        self.at(-1)
    }

    /// Those to the right if `step` is 1, and to the left if it is -1. The nearest comes first.
    fn side(self, step: isize) -> impl Iterator<Item = Self> {
        (1..=MAX_DISTANCE as isize).map_while(move |distance| self.at(step * distance))
    }

    fn around(self) -> impl Iterator<Item = Self> {
        self.side(1).chain(self.side(-1))
    }

    /// The columns that may have `role`, if they are next to it or if their heading says so.
    pub fn near(self, role: Role) -> impl Iterator<Item = Self> {
        let is_near = move |other: &Self| other.is_named(role) || other.index.abs_diff(self.index) <= 2;
        self.around().filter(is_near).filter(move |other| other.own(role) >= 0)
    }

    pub fn follows_in_bare_table(self, role: Role) -> bool {
        let opens_place = |other: Self| other.seems(role) && !other.holds(holds_postcode_and_town);
        self.heading().is_blank && self.previous().is_some_and(opens_place)
    }

    /// The street's column, if only other parts of an address lie between. With no heading, it must come after.
    pub fn street_beside(self) -> Option<Self> {
        let is_street = |other: &Self| {
            (other.best().0.is_street() && other.best().1 > 0)
                || other.previous().is_some_and(Self::gives_next_its_type)
        };
        let is_part = |other: Self| other.best().1 > 0 || other.may_hold_suffixes();
        let on_side =
            |step| self.side(step).find(|other| is_street(other) || !is_part(*other)).filter(is_street);
        on_side(1).or_else(|| on_side(-1).filter(|_| !self.heading().is_blank))
    }

    /// Whether it numbers the houses of the street beside it, which lacks numbers of its own or repeats these.
    pub fn numbers_a_street(self) -> bool {
        let Some(street) = self.street_beside() else { return false };
        let is_street_name = street.is_named(Street);
        // `N° client` is no house number, even next to `Adresse client`.
        let numbers_its_owner =
            self.is_named(Number) && !self.heading().owner.is_empty() && (self.index == 0 || !is_street_name);
        let has_numbers =
            if self.values().is_empty() { is_street_name } else { self.holds(is_stored_house_number) };
        let mut pairs =
            self.sample.rows.iter().filter_map(|row| filled(row, self.index).zip(filled(row, street.index)));
        let is_repeated = self.is_named(Number)
            && pairs.all(|(number, street)| !starts_with_house_number(street) || street.starts_with(number));
        has_numbers && !numbers_its_owner && (is_repeated || !street.values().often(starts_with_house_number))
    }

    pub fn counts_rows(self) -> bool {
        let numbers: Option<Vec<u32>> = self.values().0.iter().map(|value| value.parse().ok()).collect();
        let rises = numbers.is_some_and(|numbers| {
            let opens_table = self.index == 0 && matches!(numbers[..], [1, 2, ..]);
            numbers.is_sorted_by(|a, b| a < b) && (opens_table || numbers.len() >= LEAST_COUNTED_ROWS)
        });
        // A list that goes from door to door rises too.
        let is_door_to_door = |street: Self| {
            let streets = &street.values().0;
            2 * streets.windows(2).filter(|pair| pair[0] == pair[1]).count() > streets.len()
        };
        rises && !self.street_beside().is_some_and(is_door_to_door)
    }

    pub fn may_hold_numbers(self) -> bool {
        self.is_named(Number) || self.holds(is_stored_house_number)
    }

    /// Most houses have no suffix, so the first rows may show none.
    pub fn may_hold_suffixes(self) -> bool {
        let is_expected = self.is_named(Suffix) || (self.own(Suffix) == 0 && !self.sample.rows.is_empty());
        if self.values().is_empty() {
            return is_expected;
        }
        // The land registry's suffixes may be digits, and Paris has `p2` and `bc`.
        let is_short =
            |value: &str| is_suffix(value) || (value.len() <= 3 && value.starts_with(char::is_alphabetic));
        let has_short_values = self.heading().role() == Some(Suffix) && self.holds(is_short);
        self.is_named_suffix_alone() || has_short_values || self.holds(is_written_suffix)
    }

    /// Unlike `Complément de numéro`, which may be read as a complement.
    pub fn is_named_suffix_alone(self) -> bool {
        self.heading().weights.of(Suffix) >= PLAIN_SUFFIX && !self.is_named(Complement)
    }

    pub fn gives_next_its_type(self) -> bool {
        let holds_names = |next: Self| next.holds(is_text) && !next.holds(starts_with_house_number);
        self.own(StreetType) > 0 && self.holds(is_street_type_alone) && self.at(1).is_some_and(holds_names)
    }

    pub fn precedes_street_type(self) -> bool {
        self.side(1).take(2).find(|other| !other.may_hold_suffixes()).is_some_and(Self::gives_next_its_type)
            && self.index > 0
    }

    pub fn same_owner(self) -> impl Iterator<Item = Self> {
        self.around().filter(move |other| other.heading().owner == self.heading().owner)
    }

    /// As `Lieu des travaux` has in `Commune des travaux`.
    pub fn has_own_place(self) -> bool {
        !self.heading().owner.is_empty() && self.same_owner().any(|other| other.best().0.is_place())
    }

    /// Such as `Voie_professionnelle`: nothing in it, and no postcode or town under the same words.
    pub fn is_empty_and_alone(self) -> bool {
        let is_empty = self.values().is_empty() && !self.sample.rows.is_empty();
        is_empty && !self.heading().owner.is_empty() && !self.has_own_place()
    }

    /// A street's type within a name, as in `Pharmacie de la Place Carnot`, is not enough.
    pub fn may_be_the_only_street(self) -> bool {
        let is_likely =
            |value: &str| is_plainly_address(value) || (is_line(value) && value.contains(char::is_numeric));
        self.values().often(is_likely) && !self.around().any(Self::is_named_street)
    }

    pub fn follows_postcode_after_line(self) -> bool {
        self.follows_in_bare_table(Postcode) && self.side(-1).any(|other| other.seems(Line))
    }

    /// Whether it is text between the first line and the postcode. With no line to go by, the last column before
    /// the postcode is the likeliest one, unless it is the very first, which is a name.
    pub fn is_line_before_place(self) -> bool {
        let is_line = |other: Self| other.seems(Line);
        let is_free_text = |other: &Self| other.values().is_empty() || other.holds(is_text);
        let is_place = |other: Self| other.holds(may_be_postcode) || other.holds(starts_with_postcode);
        let is_the_town = self.near(Postcode).any(|postcode| postcode.serves(self));
        if !is_free_text(&self) || is_the_town {
            return false;
        }
        let reaches_place =
            self.side(1).find(|other| !is_free_text(other) || is_place(*other)).is_some_and(is_place);
        let follows_line = self.side(-1).take_while(is_free_text).any(is_line);
        let is_only_hope = self.index > 0 && self.at(1).is_some_and(is_place) && !self.around().any(is_line);
        reaches_place && (follows_line || is_only_hope)
    }

    /// Neither says much alone, since many numbers have five digits and many surnames are towns.
    pub fn serves(self, towns: Self) -> bool {
        let serves = |postcode: &str, town: &str| country_of(&bare_postcode(postcode), town).is_some();
        self.holds(may_be_postcode) && self.sample.agree(self.index, towns.index, serves)
    }

    /// Whether its INSEE codes are those of the towns or postcodes in `places`.
    pub fn names(self, places: Self) -> bool {
        let department = self.around().find(|other| other.seems(Department) && other.holds(is_short_code));
        let agreements = self.sample.rows.iter().filter_map(|row| {
            let department = department.and_then(|column| filled(row, column.index)).unwrap_or_default();
            let (cell, place) = filled(row, self.index).zip(filled(row, places.index))?;
            let mut communes = communes_named(place).chain(communes_served(place));
            Some(
                citycode(cell, department).is_some_and(|code| communes.any(|commune| commune == code.city())),
            )
        });
        let agreements: Vec<_> = agreements.collect();
        2 * agreements.iter().filter(|&&agrees| agrees).count() >= agreements.len().max(1)
    }

    /// Whether it mostly names other countries beside a French postcode and town, as `Pays du passeport` may.
    pub fn is_country_of_something_else(self) -> bool {
        if self.heading().has_usual_owner || self.has_own_place() {
            return false;
        }
        let named = |role| self.around().find(|other| other.is_named(role) && other.seems(role));
        let Some((postcodes, towns)) = named(Postcode).zip(named(Town)) else { return false };
        let (in_france, abroad): (Vec<_>, Vec<_>) = (self.sample.rows.iter())
            .map(|row| [self, postcodes, towns].map(|column| filled(row, column.index).unwrap_or_default()))
            .filter(|[_, postcode, town]| !postcode.is_empty() && !town.is_empty())
            // Monaco has French postcodes.
            .filter(|[country, ..]| {
                is_another_country(&plain_words(country)) && !country.eq_ignore_ascii_case("monaco")
            })
            .partition(|[_, postcode, town]| {
                country_of(&bare_postcode(postcode), town) == Some(crate::country::Country::FRANCE)
            });
        in_france.len() > abroad.len()
    }

    pub fn contradicts_towns(self) -> bool {
        let towns: Vec<_> =
            self.near(Town).filter(|other| other.is_named(Town) && other.holds(is_town)).collect();
        self.values().0.len() > 1 && !towns.is_empty() && !towns.into_iter().any(|towns| self.names(towns))
    }
}
