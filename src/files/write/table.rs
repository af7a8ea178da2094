//! The columns of an output table: the input's, then ours.

use std::io;

use indexmap::IndexSet;

use super::format::Format;
use super::render::Answered;
use super::xlsx;
use crate::country::france::columns::{ColumnName, Part};
use crate::files::answer::Answer;
use crate::files::columns::{PARSE_COLUMNS, PREFIX};
use crate::files::error::FileError;
use crate::files::layout::{Layout, prefixed};
use crate::files::limits::MAX_COLUMNS;
use crate::files::read::Reader;
use crate::files::value::{Value, decimals_of_exact_number};

/// The input's share of an output table.
#[derive(Default)]
pub struct InputColumns {
    pub names: Vec<String>,
    /// For each, whether a workbook stores its untyped cells as numbers.
    pub is_numeric: Vec<bool>,
}

impl InputColumns {
    /// Reads the whole input if the table's shape depends on it: for the keys of JSON Lines, and before a
    /// workbook is written, to type its columns and to refuse now what would not fit later.
    pub fn survey(reader: &mut Reader, format: Format) -> Result<Self, FileError> {
        let names = reader.layout().map(Layout::kept_names);
        let is_for_sheet = format == Format::Xlsx;
        if !(is_for_sheet || (format.has_columns() && names.is_none())) {
            return Ok(Self { names: names.unwrap_or_default(), is_numeric: Vec::new() });
        }
        let has_decimal_comma = reader.separator() == b';';
        let mut is_numeric = reader.layout().map_or_else(Vec::new, may_be_numeric);
        let mut keys = IndexSet::new();
        let mut rows = 0;
        reader.for_each_row(|row| {
            rows += 1;
            for column in &row.layout().kept {
                if names.is_none() && !keys.contains(&column.key) {
                    keys.insert(column.key.clone());
                }
                if let Some(is_numeric @ true) = is_numeric.get_mut(column.position)
                    && let Value::Untyped(text) = row.value(column.index)
                {
                    *is_numeric = decimals_of_exact_number(text, has_decimal_comma).is_some();
                }
            }
            if keys.len() > MAX_COLUMNS {
                return Err(FileError::Content(format!(
                    "its rows have more than {MAX_COLUMNS} keys; write .jsonl"
                )));
            }
            if is_for_sheet { xlsx::check_fit(row, rows) } else { Ok(()) }
        })?;
        let names = names.unwrap_or_else(|| keys.iter().cloned().collect());
        reader.set_columns(keys);
        Ok(Self { names, is_numeric })
    }
}

/// Digits in an address or a postcode are never a number.
fn may_be_numeric(layout: &Layout) -> Vec<bool> {
    let is_postcode = |name| ColumnName::read(name).is_some_and(|name| name.part == Part::Postcode);
    layout
        .kept
        .iter()
        .map(|column| !layout.address.contains(column.index) && !is_postcode(&column.key))
        .collect()
}

pub struct Table {
    pub header: Vec<String>,
    input_width: usize,
    labels: Vec<String>,
    with_normalized: bool,
}

impl Table {
    /// The input's names are kept, so ours give way.
    pub fn new<A: Answer>(input_names: &[String], labels: &[String], with_normalized: bool) -> Self {
        let normalized = labels.iter().filter(|_| with_normalized).map(|label| format!("normalized_{label}"));
        let own = labels.iter().cloned().chain(PARSE_COLUMNS.map(String::from)).chain(normalized);
        let own = own.chain(A::COLUMNS.iter().map(|&name| name.into()));
        let is_taken = |name: &str| input_names.iter().any(|taken| taken.trim().eq_ignore_ascii_case(name));
        let header =
            input_names.iter().cloned().chain(own.map(|name| prefixed(PREFIX, &name, is_taken))).collect();
        Self { header, input_width: input_names.len(), labels: labels.into(), with_normalized }
    }

    /// Gives `write` a value for each column, with the input column that it comes from, if any. Cells past the
    /// input's header go after ours, which thus stay under their names.
    pub fn for_each_value<A: Answer>(
        &self,
        answered: &Answered<A>,
        mut write: impl FnMut(Value, Option<usize>) -> io::Result<()>,
    ) -> io::Result<()> {
        let Answered { row, parse, answer } = answered;
        let mut kept = row.layout().kept.iter().peekable();
        for position in 0..self.input_width {
            let index = kept.next_if(|column| column.position == position).map(|column| column.index);
            write(index.map_or(Value::Empty, |index| row.value(index)), index)?;
        }

        let parse = parse.ok();
        let mut write_own = |value: Option<Value>| write(value.unwrap_or(Value::Empty), None);
        let fields = || self.labels.iter().map(|label| parse?.field(label));
        fields().try_for_each(|field| write_own(field.map(|field| field.text.into())))?;
        write_own(parse.map(|parse| parse.query().into()))?;
        write_own(parse.map(|parse| Value::share(parse.confidence().into())))?;
        write_own(answered.error().map(|error| error.message.as_str().into()))?;
        write_own(parse.map(|parse| parse.citycode().into()))?;
        write_own(parse.and_then(|parse| parse.country()).map(|country| Value::Text(country.code().into())))?;
        if self.with_normalized {
            fields().try_for_each(|field| write_own(field.map(|field| field.normalized.into())))?;
        }
        answer.cells().try_for_each(|value| write_own(Some(value)))?;
        row.extra_columns().try_for_each(|index| write(row.value(index), Some(index)))
    }
}
