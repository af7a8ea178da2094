//! Weighs each column for each role. A score is the sum of the heading's weight and those of the clues that hold.
//!
//! `N°` weighs 1 as a house number. Values such as `12` add 1, and a street beside it with no numbers adds 3. That is
//! enough, unless the values only count the rows, which takes 3 away.

use super::codes::{
    bare_postcode, citycode, communes_named, communes_served, country_of, is_country_code,
    is_french_postcode, without_record_prefix,
};
use super::sample::{Sample, Values, filled};
use crate::country;
use crate::country::france::cells::{
    holds_postcode_and_town, is_house_number, is_local_area, is_online_address, is_street_type_alone,
    is_suffix, is_yes_or_no, looks_like_address, starts_with_house_number, starts_with_postcode,
    starts_with_street_type,
};
use crate::country::france::columns::Role::{self, *};
use crate::country::france::columns::{Heading, Weights};
use crate::country::gazetteer::Gazetteer;
use crate::files::value::{digits_of, is_digits, without_zero_decimals};

/// The least score with which a column takes a role.
pub const ENOUGH: i32 = 4;
/// How far away a column's heading or values can still speak for another's role.
const MAX_DISTANCE: usize = 20;
/// House numbers do not rise for so many rows by chance.
const LEAST_COUNTED_ROWS: usize = 8;
/// One INSEE code in eight is also a postcode, so this many are not all postcodes by chance.
const LEAST_POSTCODES: usize = 4;

/// Some roles, and the weight that each gets if a test passes.
type Clue<Test> = (&'static [Role], i32, Test);
type ValueTest = fn(&Values) -> bool;
type NeighbourTest = fn(Column) -> bool;

/// What a column's own values say.
const VALUE_CLUES: &[Clue<ValueTest>] = &[
    (&[Line, FullAddress, Street], 3, |values| values.often(is_line)),
    (&[Line, FullAddress], 2, |values| values.mostly(is_plainly_address)),
    (&[Street, Town, FormerTown, PostcodeAndTown], -8, |values| values.mostly(is_number)),
    (&[Number], 1, |values| values.mostly(is_stored_house_number)),
    (&[Number], -8, |values| values.seldom(is_stored_house_number)),
    (&[Suffix], 1, |values| values.mostly(is_written_suffix)),
    (&[Suffix], 3, |values| values.often(|value| value.len() > 1 && is_suffix(value))),
    (&[Suffix], -6, |values| values.mostly(|value| value.len() > "quinquies".len() || value.contains(' '))),
    (&[StreetType], 3, |values| values.mostly(is_street_type_alone)),
    (&[PostcodeAndTown], 6, |values| values.mostly(starts_with_postcode)),
    (&[Postcode], 1, |values| values.mostly(may_be_postcode)),
    (&[Postcode], 1, |values| values.mostly(is_french_postcode)),
    (&[Postcode], 2, are_surely_postcodes),
    (&[Postcode], -8, |values| values.mostly(|value| value.len() < 4 || !value.contains(char::is_numeric))),
    (&[Town], 1, |values| values.mostly(is_town)),
    (&[Country], 2, |values| values.mostly(is_country)),
    (&[Country], -8, |values| values.mostly(is_local_area)),
    (&[Country], -8, |values| values.mostly(|value| is_number(value) && !is_country(value))),
    (&[Citycode, FormerCitycode], 1, |values| values.mostly(may_be_citycode)),
    (&[Citycode, FormerCitycode], -10, |values| values.seldom(may_be_citycode)),
    (&[Citycode, FormerCitycode], -4, are_surely_postcodes),
];

/// What the other columns say, once each has been weighed alone.
const NEIGHBOUR_CLUES: &[Clue<NeighbourTest>] = &[
    (&[Complement], 2, |column| column.is_named(Complement) && column.street_beside().is_some()),
    (&[Line], 1, |column| column.may_be_the_only_street()),
    (&[Line], 2, |column| column.is_named(Line) && column.has_own_place()),
    (&[Line], 4, |column| column.heading().is_blank && column.is_line_before_place()),
    (&[Number], 3, |column| column.numbers_a_street()),
    (&[Number], 3, |column| column.holds(is_stored_house_number) && column.precedes_street_type()),
    (&[Number], -3, |column| column.counts_rows()),
    (&[Suffix], 2, |column| column.may_hold_suffixes() && column.street_beside().is_some()),
    (&[Suffix], 2, |column| {
        column.may_hold_suffixes() && column.previous().is_some_and(Column::may_hold_numbers)
    }),
    (&[StreetType], 2, |column| column.gives_next_its_type()),
    (&[Street], 4, |column| column.previous().is_some_and(Column::gives_next_its_type)),
    (&[Street], -3, |column| column.is_empty_and_alone()),
    (&[Postcode], 5, |column| column.near(Town).any(|town| column.serves(town))),
    (&[Postcode], 2, |column| column.holds(is_french_postcode) && column.follows_in_bare_table(Line)),
    (&[Town], 4, |column| column.near(Postcode).any(|postcode| postcode.serves(column))),
    (&[Town], 3, |column| column.holds(is_town) && column.follows_in_bare_table(Line)),
    (&[Town], 4, |column| column.holds(is_text) && column.follows_postcode_after_line()),
    (&[Town], 4, |column| column.holds(is_town) && column.near(Citycode).any(|code| code.names(column))),
    // `Localité` is the town, unless another column is.
    (&[Town], -8, |column| {
        column.is_named(Locality) && column.same_owner().any(Column::is_surely_named_town)
    }),
    (&[Country], 3, |column| column.heading().is_blank && column.holds(is_country)),
    (&[Citycode], 5, |column| {
        column.near(Town).chain(column.near(Postcode)).any(|place| column.names(place))
    }),
    (&[Citycode], -3, |column| column.contradicts_towns()),
];

/// One column, weighed.
pub struct Scored<'a> {
    pub heading: Heading,
    pub values: Values<'a>,
    pub scores: Weights,
}

pub fn score(sample: Sample) -> Vec<Scored> {
    let weigh_alone = |(index, heading): (usize, &String)| {
        let heading = Heading::read(heading);
        let values = sample.values(index);
        let mut scores = heading.weights;
        let is_online = |value: &str| is_online_address(without_record_prefix(value));
        if sample.excluded.contains(&index) || values.mostly(is_online) || values.mostly(is_yes_or_no) {
            scores = Weights::RULED_OUT;
        }
        add_clues(&mut scores, VALUE_CLUES, |holds| holds(&values));
        Scored { heading, values, scores }
    };
    let mut columns: Vec<_> = sample.headings.iter().enumerate().map(weigh_alone).collect();
    let with_neighbours = |index: usize| {
        let mut scores = columns[index].scores;
        add_clues(&mut scores, NEIGHBOUR_CLUES, |holds| holds(Column { sample, columns: &columns, index }));
        scores
    };
    let all_scores: Vec<_> = (0..columns.len()).map(with_neighbours).collect();
    for (column, scores) in columns.iter_mut().zip(all_scores) {
        column.scores = scores;
    }
    columns
}

fn add_clues<Test: Copy>(scores: &mut Weights, clues: &[Clue<Test>], holds: impl Fn(Test) -> bool) {
    for &(roles, weight, test) in clues {
        // No clues can make up for less, and testing them takes time.
        let can_matter = roles.iter().any(|&role| scores.of(role) >= -ENOUGH);
        if can_matter && holds(test) {
            roles.iter().for_each(|&role| scores.add(role, weight));
        }
    }
}

/// A column among the others, each with the scores of its own heading and values.
#[derive(Clone, Copy)]
struct Column<'a> {
    sample: Sample<'a>,
    columns: &'a [Scored<'a>],
    index: usize,
}

impl<'a> Column<'a> {
    fn heading(self) -> &'a Heading {
        &self.columns[self.index].heading
    }

    fn values(self) -> &'a Values<'a> {
        &self.columns[self.index].values
    }

    fn holds(self, test: fn(&str) -> bool) -> bool {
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

    fn is_named(self, role: Role) -> bool {
        self.heading().weights.of(role) > 0
    }

    fn is_named_street(self) -> bool {
        let (role, score) = self.best();
        role.is_street() && score >= ENOUGH && self.heading().weights.of(role) >= ENOUGH
    }

    fn is_surely_named_town(self) -> bool {
        self.seems(Town) && self.is_named(Town) && !self.is_named(Locality) && !self.is_named(PostcodeAndTown)
    }

    fn at(self, offset: isize) -> Option<Self> {
        let index = self.index.checked_add_signed(offset).filter(|&index| index < self.columns.len())?;
        Some(Self { index, ..self })
    }

    fn previous(self) -> Option<Self> {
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
    fn near(self, role: Role) -> impl Iterator<Item = Self> {
        let is_near = move |other: &Self| other.is_named(role) || other.index.abs_diff(self.index) <= 2;
        self.around().filter(is_near).filter(move |other| other.own(role) >= 0)
    }

    fn follows_in_bare_table(self, role: Role) -> bool {
        let opens_place = |other: Self| other.seems(role) && !other.holds(holds_postcode_and_town);
        self.heading().is_blank && self.previous().is_some_and(opens_place)
    }

    /// The street's column, if only other parts of an address lie between. With no heading, it must come after.
    fn street_beside(self) -> Option<Self> {
        let is_street = |other: &Self| {
            (other.best().0.is_street() && other.best().1 > 0)
                || other.previous().is_some_and(Self::gives_next_its_type)
        };
        let is_part = |other: Self| other.best().1 > 0 || other.may_hold_suffixes();
        let on_side =
            |step| self.side(step).find(|other| is_street(other) || !is_part(*other)).filter(is_street);
        on_side(1).or_else(|| on_side(-1).filter(|_| !self.heading().is_blank))
    }

    /// Whether it numbers the houses of the street beside it, which lacks numbers of its own.
    fn numbers_a_street(self) -> bool {
        let Some(street) = self.street_beside() else { return false };
        let is_street_name = street.is_named(Street);
        // `N° client` is no house number, even next to `Adresse client`.
        let numbers_its_owner =
            self.is_named(Number) && !self.heading().owner.is_empty() && (self.index == 0 || !is_street_name);
        let has_numbers =
            if self.values().is_empty() { is_street_name } else { self.holds(is_stored_house_number) };
        has_numbers && !numbers_its_owner && !street.values().often(starts_with_house_number)
    }

    fn counts_rows(self) -> bool {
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

    fn may_hold_numbers(self) -> bool {
        self.is_named(Number) || self.holds(is_stored_house_number)
    }

    /// Most houses have no suffix, so the first rows may show none.
    fn may_hold_suffixes(self) -> bool {
        let is_expected = self.is_named(Suffix) || (self.own(Suffix) == 0 && !self.sample.rows.is_empty());
        if self.values().is_empty() { is_expected } else { self.holds(is_written_suffix) }
    }

    fn gives_next_its_type(self) -> bool {
        let holds_names = |next: Self| next.holds(is_text) && !next.holds(starts_with_house_number);
        self.own(StreetType) > 0 && self.holds(is_street_type_alone) && self.at(1).is_some_and(holds_names)
    }

    fn precedes_street_type(self) -> bool {
        self.side(1).take(2).find(|other| !other.may_hold_suffixes()).is_some_and(Self::gives_next_its_type)
            && self.index > 0
    }

    fn same_owner(self) -> impl Iterator<Item = Self> {
        self.around().filter(move |other| other.heading().owner == self.heading().owner)
    }

    /// As `Lieu des travaux` has in `Commune des travaux`.
    fn has_own_place(self) -> bool {
        !self.heading().owner.is_empty() && self.same_owner().any(|other| other.best().0.is_place())
    }

    /// Such as `Voie_professionnelle`: nothing in it, and no postcode or town under the same words.
    fn is_empty_and_alone(self) -> bool {
        let is_empty = self.values().is_empty() && !self.sample.rows.is_empty();
        is_empty && !self.heading().owner.is_empty() && !self.has_own_place()
    }

    /// A street's type within a name, as in `Pharmacie de la Place Carnot`, is not enough.
    fn may_be_the_only_street(self) -> bool {
        let is_likely =
            |value: &str| is_plainly_address(value) || (is_line(value) && value.contains(char::is_numeric));
        self.values().often(is_likely) && !self.around().any(Self::is_named_street)
    }

    fn follows_postcode_after_line(self) -> bool {
        self.follows_in_bare_table(Postcode) && self.side(-1).any(|other| other.seems(Line))
    }

    /// Whether it is text between the first line and the postcode. With no line to go by, the last column before
    /// the postcode is the likeliest one, unless it is the very first, which is a name.
    fn is_line_before_place(self) -> bool {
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
    fn serves(self, towns: Self) -> bool {
        let serves = |postcode: &str, town: &str| country_of(&bare_postcode(postcode), town).is_some();
        self.holds(may_be_postcode) && self.sample.agree(self.index, towns.index, serves)
    }

    /// Whether its INSEE codes are those of the towns or postcodes in `places`.
    fn names(self, places: Self) -> bool {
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

    fn contradicts_towns(self) -> bool {
        let towns: Vec<_> =
            self.near(Town).filter(|other| other.is_named(Town) && other.holds(is_town)).collect();
        self.values().0.len() > 1 && !towns.is_empty() && !towns.into_iter().any(|towns| self.names(towns))
    }
}

/// A key such as `29019_rue_haute` has no space.
fn is_line(value: &str) -> bool {
    value.contains(' ') && looks_like_address(value)
}

fn is_plainly_address(value: &str) -> bool {
    value.contains(' ')
        && (starts_with_house_number(value)
            || starts_with_street_type(value)
            || holds_postcode_and_town(value))
}

fn is_text(value: &str) -> bool {
    value.contains(char::is_alphabetic) && !is_online_address(value)
}

fn is_number(value: &str) -> bool {
    digits_of(value).is_some()
}

fn is_stored_house_number(value: &str) -> bool {
    is_house_number(without_zero_decimals(value))
}

fn is_written_suffix(value: &str) -> bool {
    is_suffix(value) && is_text(value)
}

fn is_town(value: &str) -> bool {
    Gazetteer::built_in().named(value).next().is_some()
}

fn is_country(value: &str) -> bool {
    value.len() > 1 && (country::Country::from_name(value).is_some() || is_country_code(value))
}

fn may_be_postcode(value: &str) -> bool {
    let digits = bare_postcode(value);
    matches!(digits.len(), 4 | 5) && is_digits(&digits)
}

fn is_short_code(value: &str) -> bool {
    without_zero_decimals(value).len() <= 3
}

fn may_be_citycode(value: &str) -> bool {
    citycode(value, "01").is_some() || is_country_code(value)
}

fn are_surely_postcodes(values: &Values) -> bool {
    let mut distinct = values.0.clone();
    distinct.sort_unstable();
    distinct.dedup();
    distinct.len() >= LEAST_POSTCODES && Values(distinct).exceeds(0.75, is_french_postcode)
}
