//! Tells which columns hold a table's addresses.

mod by_name;
mod by_value;
mod department;
mod doubts;
mod header;
mod join;
mod own;
mod postcode;
mod sample;
mod table;

use self::doubts::Named;
pub use self::header::{Header, OPENING_ROWS, find_header, is_header_line};
pub use self::own::{OwnNames, PREFIX};
pub use self::sample::Sample;
pub use self::table::{columns_named, table_layout};
use crate::country::france::columns::{Part, names_department};
use crate::tagging::plain_words;

/// Of two that read a header equally well, the later wins.
pub const SEPARATORS: [char; 4] = ['|', ',', '\t', ';'];

const ADVICE: &str = "say which columns hold the address, with --column for each";

/// The columns that make an address, in the order in which they are joined.
#[derive(Default)]
pub struct AddressColumns(Vec<AddressColumn>);

#[derive(Clone, Copy)]
struct AddressColumn {
    index: usize,
    part: Part,
    keyword: Option<&'static str>,
    /// It is read only where the columns of the same part before it are empty.
    is_spare: bool,
}

impl AddressColumn {
    fn new(index: usize, part: Part) -> Self {
        Self { index, part, keyword: None, is_spare: false }
    }
}

impl From<&Named> for AddressColumn {
    fn from(Named { index, name }: &Named) -> Self {
        Self { keyword: name.keyword, ..Self::new(*index, name.part) }
    }
}

impl AddressColumns {
    pub fn only(index: usize) -> Self {
        Self(vec![AddressColumn::new(index, Part::Line)])
    }

    /// Finds them by their names, among all but the `stale` columns.
    pub fn detect(sample: Sample, stale: &[usize]) -> Result<Self, String> {
        let address = Self::in_postal_order(by_name::detect(sample, stale)?);
        let left_over =
            address.indexes().find(|&index| OwnNames::may_be_left_over(sample.names, index, stale));
        match left_over {
            Some(index) => {
                Err(format!("{:?} may be the result of an earlier run, so {ADVICE}", sample.names[index]))
            }
            None => Ok(address),
        }
    }

    /// The columns that the user chose. Their order is kept, unless each one's name says where it goes.
    pub fn chosen(sample: Sample, indexes: &[usize]) -> Self {
        let by_value = by_value::parts(sample);
        let mut names: Vec<_> = indexes.iter().map(|&index| Named::read(sample, index)).collect();
        if names.iter().flatten().any(|named| named.is(&[Part::Town]))
            && let Some(at) = indexes.iter().position(|&index| names_department(&sample.names[index]))
        {
            names[at] = Some(Named::of(indexes[at], Part::Department));
        }
        let column = |(&index, named): (&usize, &Option<Named>)| match named {
            Some(named) => named.into(),
            None => AddressColumn::new(index, by_value[index].unwrap_or(Part::Line)),
        };
        let columns = indexes.iter().zip(&names).map(column).collect();
        if names.iter().all(Option::is_some) { Self::in_postal_order(columns) } else { Self(columns) }
    }

    fn in_postal_order(mut columns: Vec<AddressColumn>) -> Self {
        let has = |part| columns.iter().any(|column| column.part == part);
        // In `N°;Adresse`, the line is the rest of the street.
        if (has(Part::Number) || has(Part::StreetType))
            && !has(Part::Street)
            && let Some(line) = columns.iter_mut().find(|column| column.part == Part::Line)
        {
            line.part = Part::Street;
        }
        columns.sort_by_key(|column| column.part);
        Self(columns)
    }

    pub fn indexes(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|column| column.index)
    }

    pub fn contains(&self, index: usize) -> bool {
        self.indexes().any(|own| own == index)
    }

    pub fn has_street(&self) -> bool {
        self.0.iter().any(|column| matches!(column.part, Part::Line | Part::Street))
    }

    pub fn is_only(&self, index: usize) -> bool {
        self.indexes().eq([index])
    }

    pub fn remark(&self, names: &[String]) -> String {
        format!("reading the address from {}", listed(names, self.indexes()))
    }
}

fn are_neighbours(indexes: &[usize]) -> bool {
    indexes.windows(2).all(|pair| pair[0] + 1 == pair[1])
}

/// Whatever their case, accents, spacing and punctuation.
pub fn same_name(a: &str, b: &str) -> bool {
    let key = |name| plain_words(name).replace(' ', "");
    a == b || (key(a) == key(b) && !key(a).is_empty())
}

/// Names for a message, which must stay short whatever the file holds.
fn listed(names: &[String], indexes: impl IntoIterator<Item = usize>) -> String {
    const MOST: usize = 100;
    let quoted = |index: usize| format!("{:?}", names[index].chars().take(MOST).collect::<String>());
    let mut listed: Vec<_> = indexes.into_iter().take(MOST + 1).map(quoted).collect();
    if let Some(last) = listed.get_mut(MOST) {
        *last = "and more".into();
    }
    listed.join(", ")
}
