//! Tells which columns hold a table's addresses.

mod by_name;
mod by_value;
mod header;
mod join;
mod own;

pub use self::header::{Header, OPENING_ROWS, find_header, is_header_line};
pub use self::own::{OwnNames, PARSE_COLUMNS, PREFIX};
use super::error::FileError;
use super::layout::{Layout, nameless};
use super::read::ReadOptions;
use crate::country::france::columns::{ColumnName, Part};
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
}

/// A table's names and its first rows of data, which may be none.
#[derive(Clone, Copy)]
pub struct Sample<'a> {
    pub names: &'a [String],
    pub rows: &'a [Vec<String>],
}

impl AddressColumns {
    pub fn only(index: usize) -> Self {
        Self(vec![AddressColumn { index, part: Part::Line, keyword: None }])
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
        let names: Vec<_> = indexes.iter().map(|&index| by_name::read(sample, index)).collect();
        let column = |(&index, name): (&usize, &Option<ColumnName>)| AddressColumn {
            index,
            part: name.as_ref().map(|name| name.part).or(by_value[index]).unwrap_or(Part::Line),
            keyword: name.as_ref().and_then(|name| name.keyword),
        };
        let columns = indexes.iter().zip(&names).map(column).collect();
        if names.contains(&None) { Self(columns) } else { Self::in_postal_order(columns) }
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

    pub fn is_only(&self, index: usize) -> bool {
        self.indexes().eq([index])
    }

    pub fn remark(&self, names: &[String]) -> String {
        format!("reading the address from {}", listed(names, self.indexes()))
    }
}

/// The layout of a CSV file or a sheet, and what the user should know of how it is read.
/// `opening` is its first rows, and `header_cells` the whole text of the one that `header` points to.
pub fn table_layout(
    opening: &[Vec<String>],
    header: &Header,
    header_cells: Vec<String>,
    options: &ReadOptions,
    own: OwnNames,
) -> Result<(Layout, Vec<String>), FileError> {
    let names =
        if header.is_missing { (0..header_cells.len()).map(nameless).collect() } else { header_cells };
    let sample = Sample { names: &names, rows: &opening[header.first_data_row()..] };
    let stale = own.stale_columns(&names);
    let address = match &options.columns[..] {
        [] if header.is_missing => by_value::detect(sample).map(AddressColumns::in_postal_order),
        [] => AddressColumns::detect(sample, &stale),
        wanted => find_columns(&names, wanted).map(|indexes| AddressColumns::chosen(sample, &indexes)),
    };
    let address = address.map_err(|problem| {
        FileError::Usage(match header.is_missing {
            true => format!("{problem}; it has no header, so number its columns from 1 to {}", names.len()),
            false => format!("{problem}; its columns are {}", listed(&names, 0..names.len())),
        })
    })?;

    let mut remarks = Vec::new();
    if header.index > 0 {
        remarks.push(format!("rows above the header, which are left out: {}", header.index));
    }
    let is_by_number = options.columns.iter().any(|wanted| column_number(wanted).is_some());
    if header.is_missing {
        remarks.push("it has no header, so its columns are numbered".into());
    } else if is_by_number && !header.merit.may_name_address {
        remarks.push("taking the first row for a header; if it is not one, pass --no-header".into());
    }
    if options.columns.is_empty() || is_by_number {
        remarks.push(address.remark(&names));
    }
    let layout = Layout::new(names, address, &stale, own);
    if let replaced @ 1.. = layout.names.len() - layout.kept.len() {
        remarks.push(format!("columns of an earlier run, which are replaced: {replaced}"));
    }
    Ok((layout, remarks))
}

/// The columns that `--column` means. A name that neighbouring columns share means them all.
fn find_columns(names: &[String], wanted: &[String]) -> Result<Vec<usize>, String> {
    let mut indexes = Vec::new();
    for wanted in wanted {
        let found = match (columns_named(names, wanted), column_number(wanted)) {
            (found, _) if !found.is_empty() => found,
            (_, Some(number)) if number <= names.len() => vec![number - 1],
            _ => return Err(format!("it has no column {wanted:?}")),
        };
        if !are_neighbours(&found) {
            let numbers: Vec<_> = found.iter().map(|index| format!("--column {}", index + 1)).collect();
            return Err(format!("it has several columns {wanted:?}, so pass {}", numbers.join(" or ")));
        }
        for index in found {
            if !indexes.contains(&index) {
                indexes.push(index);
            }
        }
    }
    Ok(indexes)
}

/// Those with exactly this name, or else those with a name like it.
pub fn columns_named(names: &[String], wanted: &str) -> Vec<usize> {
    let exact: Vec<_> = (0..names.len()).filter(|&index| names[index] == wanted).collect();
    if exact.is_empty() {
        (0..names.len()).filter(|&index| same_name(&names[index], wanted)).collect()
    } else {
        exact
    }
}

fn column_number(wanted: &str) -> Option<usize> {
    wanted.parse().ok().filter(|&number| number > 0)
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
fn listed(names: &[String], indexes: impl Iterator<Item = usize>) -> String {
    const MOST: usize = 100;
    let quoted = |index: usize| format!("{:?}", names[index].chars().take(MOST).collect::<String>());
    let mut listed: Vec<_> = indexes.take(MOST + 1).map(quoted).collect();
    if let Some(last) = listed.get_mut(MOST) {
        *last = "and more".into();
    }
    listed.join(", ")
}
