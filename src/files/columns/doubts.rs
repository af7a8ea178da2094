//! Names with two meanings, such as `N°` and `Commune`, and the values that settle them.

use super::sample::{Sample, is_online_address};
use crate::country::france::cells::{
    is_house_number, is_local_area, is_street_type_alone, is_suffix, is_yes_or_no, looks_like_address,
    starts_with_house_number,
};
use crate::country::france::columns::{ColumnName, Part};
use crate::files::value::{digits_of, without_zero_decimals};

/// House numbers do not rise for so many rows by chance.
const LEAST_COUNTED_ROWS: usize = 8;

/// A column whose name is that of a part of an address.
#[derive(Clone)]
pub struct Named {
    pub index: usize,
    pub name: ColumnName,
}

impl Named {
    /// For a column whose part was told by other means than `read`, such as its values.
    pub fn of(index: usize, part: Part) -> Self {
        Self { index, name: ColumnName::of(part) }
    }

    pub fn read(sample: Sample, index: usize) -> Option<Self> {
        let mut name = ColumnName::read(&sample.names[index])?;
        let values = sample.values(index);
        let is_word = |value: &str| value.len() > 1 && is_suffix(value);
        name.part = match name.part {
            // `N°, rue`, unlike `N° rue`.
            Part::Number if !name.is_vague && values.mostly(looks_like_address) => Part::Street,
            // `Code postal de la commune`.
            Part::PostcodeAndTown if values.mostly(is_number) => Part::Postcode,
            // Of the number, and not of the address.
            Part::Complement if name.is_vague && values.often(is_word) => Part::Suffix,
            part => part,
        };
        Some(Self { index, name })
    }

    pub fn is(&self, parts: &[Part]) -> bool {
        parts.contains(&self.name.part)
    }

    /// Whether its values can be what its name says.
    pub fn fits(&self, sample: Sample) -> bool {
        let values = sample.values(self.index);
        let is_misnamed = match self.name.part {
            // INSEE codes, or a count of roads.
            Part::Town | Part::Street => values.mostly(is_number),
            Part::Country => values.mostly(is_number) || values.mostly(is_local_area),
            Part::Postcode => values.mostly(|value| value.len() < 4 || !value.contains(char::is_numeric)),
            _ => false,
        };
        !is_misnamed && !values.mostly(is_online_address) && !values.mostly(is_yes_or_no)
    }

    /// For a vague name next to the `street`'s.
    fn goes_with(&self, street: &Self, sample: Sample) -> bool {
        let values = sample.values(self.index);
        let is_street_name = street.is(&[Part::Street]);
        match self.name.part {
            Part::Number if values.is_empty() => is_street_name,
            // `N° client` is no house number, even next to `Adresse client`.
            Part::Number if !self.name.owner.is_empty() && (self.index == 0 || !is_street_name) => false,
            Part::Number => holds_house_numbers(sample, self.index, street.index),
            Part::StreetType => {
                self.index + 1 == street.index
                    && values.mostly(is_street_type_alone)
                    && !sample.values(street.index).mostly(starts_with_house_number)
            }
            Part::Suffix => !values.mostly(|value| value.len() > "quater".len()),
            _ => true,
        }
    }
}

fn is_number(value: &str) -> bool {
    digits_of(value).is_some()
}

/// Keeps a name such as `N°` only among the columns that adjoin the street's.
pub fn drop_vague_names(sample: Sample, group: &mut Vec<Named>) {
    let find = |part| group.iter().find(|column| column.is(&[part])).cloned();
    let Some(street) = find(Part::Street).or_else(|| find(Part::Line)) else {
        return group.retain(|column| !column.name.is_vague);
    };
    let indexes: Vec<_> = group.iter().map(|column| column.index).collect();
    let adjoins =
        |index: usize| (index.min(street.index)..index.max(street.index)).all(|at| indexes.contains(&at));
    group.retain(|column| {
        !column.name.is_vague || (adjoins(column.index) && column.goes_with(&street, sample))
    });
    if !group.iter().any(|column| column.is(&[Part::Number])) {
        group.retain(|column| !column.is(&[Part::Suffix]));
    }
}

/// Whether a `column` numbers the houses of the `street` column, and not the rows or the customers.
pub fn holds_house_numbers(sample: Sample, column: usize, street: usize) -> bool {
    let values = sample.values(column);
    let streets = sample.values(street);
    let numbers: Option<Vec<u32>> = values.0.iter().map(|value| value.parse().ok()).collect();
    let counts_rows = numbers.is_some_and(|numbers| {
        let opens_table = column == 0 && matches!(numbers[..], [1, 2, ..]);
        numbers.is_sorted_by(|a, b| a < b) && (opens_table || numbers.len() >= LEAST_COUNTED_ROWS)
    });
    // A list that goes from door to door rises too.
    let repeats = streets.0.windows(2).filter(|pair| pair[0] == pair[1]).count();
    let is_door_to_door = 2 * repeats > streets.0.len();
    values.mostly(|value| is_house_number(without_zero_decimals(value)))
        && (!counts_rows || is_door_to_door)
        && !streets.often(starts_with_house_number)
}
