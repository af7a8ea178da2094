//! Weighs each column for each role. A score is the sum of the heading's weight and those of the clues that hold.
//!
//! `N°` weighs 1 as a house number. Values such as `12` add 1, and a street beside it with no numbers adds 3. That is
//! enough, unless the values only count the rows, which takes 3 away.

use super::codes::{is_french_postcode, without_record_prefix};
use super::heading::Heading;
use super::neighbours::{ENOUGH, Scored, TableColumn};
use super::role::Role::{self, *};
use super::role::RoleWeights;
use super::sample::{TableSample, Values};
use super::shapes::{
    are_surely_postcodes, is_country, is_line, is_number, is_plainly_address, is_stored_house_number,
    is_text, is_town, is_written_suffix, may_be_citycode, may_be_postcode,
};
use super::suffixes::is_longer_than_a_suffix;
use crate::country::france::cells::{
    is_local_area, is_online_address, is_street_type_alone, is_suffix, is_yes_or_no, starts_with_postcode,
};

/// Some roles, and the weight that each gets if a test passes.
type Clue<Test> = (&'static [Role], i32, Test);
type ValueTest = fn(&Values) -> bool;
type NeighbourTest = fn(TableColumn) -> bool;

/// What a column's own values say.
const VALUE_CLUES: &[Clue<ValueTest>] = &[
    (&[Line, FullAddress, Street], 3, |values| values.often(is_line)),
    (&[Line, FullAddress], 2, |values| values.mostly(is_plainly_address)),
    (&[Street, Town, FormerTown, PostcodeAndTown], -8, |values| values.mostly(is_number)),
    (&[Number], 1, |values| values.mostly(is_stored_house_number)),
    (&[Number], -8, |values| values.seldom(is_stored_house_number)),
    (&[Suffix], 1, |values| values.mostly(is_written_suffix)),
    (&[Suffix], 3, |values| values.often(|value| value.len() > 1 && is_suffix(value))),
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
    // With no word such as `Étage` before it, a number would pass for the house's.
    (&[Complement], -8, |column| column.heading().keyword.is_none() && column.holds(is_number)),
    (&[Line], 1, |column| column.may_be_the_only_street()),
    (&[Line], 2, |column| column.is_named(Line) && column.has_own_place()),
    (&[Line], 4, |column| column.heading().is_blank && column.is_line_before_place()),
    (&[Number], 3, |column| column.numbers_a_street()),
    (&[Number], 3, |column| column.holds(is_stored_house_number) && column.precedes_street_type()),
    (&[Number], -3, |column| column.counts_rows()),
    (&[Suffix], -6, |column| column.holds(is_longer_than_a_suffix) && !column.is_named_suffix_alone()),
    (&[Suffix], 2, |column| column.may_hold_suffixes() && column.street_beside().is_some()),
    (&[Suffix], 2, |column| {
        column.may_hold_suffixes() && column.previous().is_some_and(TableColumn::may_hold_numbers)
    }),
    (&[StreetType], 2, |column| column.gives_next_its_type()),
    (&[Street], 4, |column| column.previous().is_some_and(TableColumn::gives_next_its_type)),
    (&[Street], -3, |column| column.is_empty_and_alone()),
    (&[Postcode], 5, |column| column.near(Town).any(|town| column.serves(town))),
    (&[Postcode], 2, |column| column.holds(is_french_postcode) && column.follows_in_bare_table(Line)),
    (&[Town], 4, |column| column.near(Postcode).any(|postcode| postcode.serves(column))),
    (&[Town], 3, |column| column.holds(is_town) && column.follows_in_bare_table(Line)),
    (&[Town], 4, |column| column.holds(is_text) && column.follows_postcode_after_line()),
    (&[Town], 4, |column| column.holds(is_town) && column.near(Citycode).any(|code| code.names(column))),
    // `Localité` is the town, unless another column is.
    (&[Town], -8, |column| {
        column.is_named(Locality) && column.same_owner().any(TableColumn::is_surely_named_town)
    }),
    (&[Country], 3, |column| column.heading().is_blank && column.holds(is_country)),
    (&[Country], -8, |column| column.is_named(Country) && column.is_country_of_something_else()),
    (&[Citycode], 5, |column| {
        column.near(Town).chain(column.near(Postcode)).any(|place| column.names(place))
    }),
    (&[Citycode], -3, |column| column.contradicts_towns()),
];

pub fn score(sample: TableSample) -> Vec<Scored> {
    let weigh_alone = |(index, heading): (usize, &String)| {
        let heading = Heading::read(heading);
        let values = sample.values(index);
        let mut scores = heading.weights;
        let is_online = |value: &str| is_online_address(without_record_prefix(value));
        if sample.excluded.contains(&index) || values.mostly(is_online) || values.mostly(is_yes_or_no) {
            scores = RoleWeights::RULED_OUT;
        }
        add_clues(&mut scores, VALUE_CLUES, |holds| holds(&values));
        Scored { heading, values, scores }
    };
    let mut columns: Vec<_> = sample.headings.iter().enumerate().map(weigh_alone).collect();
    let with_neighbours = |index: usize| {
        let mut scores = columns[index].scores;
        add_clues(&mut scores, NEIGHBOUR_CLUES, |holds| {
            holds(TableColumn { sample, columns: &columns, index })
        });
        scores
    };
    let all_scores: Vec<_> = (0..columns.len()).map(with_neighbours).collect();
    for (column, scores) in columns.iter_mut().zip(all_scores) {
        column.scores = scores;
    }
    columns
}

fn add_clues<Test: Copy>(scores: &mut RoleWeights, clues: &[Clue<Test>], holds: impl Fn(Test) -> bool) {
    for &(roles, weight, test) in clues {
        // No clues can make up for less, and testing them takes time.
        let can_matter = roles.iter().any(|&role| scores.of(role) >= -ENOUGH);
        if can_matter && holds(test) {
            roles.iter().for_each(|&role| scores.add(role, weight));
        }
    }
}
