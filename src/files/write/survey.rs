//! The first pass that some outputs need: for the keys of JSON Lines, to type the columns of a workbook or of Parquet,
//! and to refuse now what would not fit in a sheet later.

use indexmap::IndexMap;

use super::format::OutputFormat;
use super::xlsx;
use crate::files::columns::{Heading, Role};
use crate::files::error::FileError;
use crate::files::layout::Layout;
use crate::files::limits::MAX_COLUMNS;
use crate::files::read::Reader;
use crate::files::rows::Row;
use crate::files::value::{ColumnType, Value, decimals_of_exact_number};

/// The input's share of an output table.
pub struct InputColumns {
    pub names: Vec<String>,
    /// For each, whether a workbook stores its untyped cells as numbers.
    pub is_numeric: Vec<bool>,
    /// For each, the type that holds all its values in Parquet.
    pub types: Vec<ColumnType>,
}

impl InputColumns {
    /// Reads the whole input only if the table's shape depends on it.
    pub fn survey(reader: &mut Reader, format: OutputFormat, threads: usize) -> Result<Self, FileError> {
        let names = reader.layout().map(Layout::kept_names);
        let is_for_sheet = format == OutputFormat::Xlsx;
        let needs_keys = format.has_columns() && names.is_none();
        let needs_types = needs_keys || (format == OutputFormat::Parquet && reader.sheet().is_some());
        if !is_for_sheet && !needs_types {
            let names = names.unwrap_or_default();
            return Ok(Self { types: vec![ColumnType::Text; names.len()], names, is_numeric: Vec::new() });
        }
        let known_keys = reader
            .layout()
            .iter()
            .flat_map(|layout| &layout.kept)
            .map(|column| (column.key.clone(), None))
            .collect();
        let blank = Survey {
            types: needs_types.then_some(known_keys),
            numbers: reader.layout().map_or_else(Vec::new, may_be_numeric),
            has_decimal_comma: reader.separator() == Some(b';'),
        };
        let mut whole = blank.clone();
        reader.map_chunks(
            threads,
            |rows, rows_before| {
                let mut survey = blank.clone();
                for (count, row) in (rows_before + 1..).zip(rows.iter()) {
                    survey.add(row);
                    if is_for_sheet {
                        xlsx::check_fit(row, count)?;
                    }
                }
                Ok(survey)
            },
            |survey| whole.merge(survey),
        )?;
        let types = whole.types.unwrap_or_default();
        reader.set_columns(types.keys().cloned().collect());
        Ok(Self {
            names: names.unwrap_or_else(|| types.keys().cloned().collect()),
            is_numeric: whole
                .numbers
                .iter()
                .map(|numbers| numbers.with_points || numbers.with_commas)
                .collect(),
            types: types.into_values().map(|kind| kind.unwrap_or(ColumnType::Text)).collect(),
        })
    }
}

/// What some rows have shown.
#[derive(Clone)]
struct Survey {
    /// Each key, with its type once it has had a value.
    types: Option<IndexMap<String, Option<ColumnType>>>,
    numbers: Vec<AllNumbers>,
    has_decimal_comma: bool,
}

/// Whether all of a column's cells are numbers, by their decimal sign. Beside `12,50`, `1.250` is no decimal.
#[derive(Clone, Copy)]
struct AllNumbers {
    with_points: bool,
    with_commas: bool,
}

impl Survey {
    fn add(&mut self, row: Row) {
        for column in &row.layout().kept {
            if let Some(types) = &mut self.types {
                widen(types, &column.key, type_of(&row.value(column.index)));
            }
            if let Some(numbers) = self.numbers.get_mut(column.position)
                && let Value::Untyped(text) = row.value(column.index)
            {
                let is_number = decimals_of_exact_number(text, self.has_decimal_comma).is_some();
                numbers.with_points &= is_number && !text.contains(',');
                numbers.with_commas &= is_number && !text.contains('.');
            }
        }
    }

    fn merge(&mut self, later: Self) -> Result<(), FileError> {
        for (numbers, later) in self.numbers.iter_mut().zip(later.numbers) {
            numbers.with_points &= later.with_points;
            numbers.with_commas &= later.with_commas;
        }
        let Some((types, later_types)) = self.types.as_mut().zip(later.types) else { return Ok(()) };
        later_types.into_iter().for_each(|(key, kind)| widen(types, &key, kind));
        if types.len() > MAX_COLUMNS {
            return Err(FileError::Content(format!(
                "its rows have more than {MAX_COLUMNS} keys; write .jsonl"
            )));
        }
        Ok(())
    }
}

fn type_of(value: &Value) -> Option<ColumnType> {
    match value {
        Value::Empty => None,
        Value::Bool(_) => Some(ColumnType::Bool),
        Value::Amount(digits, number) if digits.parse() == Ok(number.value as i64) => {
            Some(ColumnType::Integer)
        }
        Value::Amount(..) => Some(ColumnType::Float64),
        _ => Some(ColumnType::Text),
    }
}

/// Makes the type of `key` hold values of type `added` too.
fn widen(types: &mut IndexMap<String, Option<ColumnType>>, key: &str, added: Option<ColumnType>) {
    use ColumnType::{Float64, Integer, Text};
    let Some(kind) = types.get_mut(key) else {
        types.insert(key.into(), added);
        return;
    };
    *kind = match (*kind, added) {
        (Some(held), Some(added)) if held == added => Some(held),
        (Some(Integer | Float64), Some(Integer | Float64)) => Some(Float64),
        (Some(_), Some(_)) => Some(Text),
        (held, added) => held.or(added),
    };
}

/// Digits in an address or a postcode are never a number.
fn may_be_numeric(layout: &Layout) -> Vec<AllNumbers> {
    let is_postcode = |name| Heading::read(name).role() == Some(Role::Postcode);
    layout
        .kept
        .iter()
        .map(|column| !layout.address.contains(column.index) && !is_postcode(&column.key))
        .map(|may_be| AllNumbers { with_points: may_be, with_commas: may_be })
        .collect()
}
