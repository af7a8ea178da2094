//! The columns of an output table: the input's, then ours.

use std::io;

use super::answered::Answered;
use crate::files::answer::Answer;
use crate::files::layout::prefixed;
use crate::files::own_names::CLASH_PREFIX;
use crate::files::results::ResultColumns;
use crate::files::rows::Row;
use crate::files::value::Value;

pub struct OutputTable {
    pub header: Vec<String>,
    pub results: ResultColumns,
    input_width: usize,
}

impl OutputTable {
    pub fn new(input_names: &[String], results: ResultColumns) -> Self {
        let own = results.columns.iter().map(|(name, _)| free_name(input_names, name));
        let header = input_names.iter().cloned().chain(own).collect();
        Self { header, input_width: input_names.len(), results }
    }

    /// The name that one more column of ours would get.
    pub fn free_name(&self, name: &str) -> String {
        free_name(&self.header, &format!("{}{name}", self.results.prefix))
    }

    /// Gives `write` a value for each column, as a spreadsheet's cell holds it, with the input column that it comes
    /// from, if any. Cells past the input's header go after ours, which thus stay under their names.
    pub fn for_each_value<A: Answer>(
        &self,
        answered: &Answered<A>,
        mut write: impl FnMut(Value, Option<usize>) -> io::Result<()>,
    ) -> io::Result<()> {
        let row = answered.row;
        self.for_each_input(row, &mut write)?;
        self.for_each_result(answered, |value| write(value.flattened(), None))?;
        row.extra_columns().try_for_each(|index| write(row.value(index), Some(index)))
    }

    pub fn for_each_input<Error>(
        &self,
        row: Row,
        mut write: impl FnMut(Value, Option<usize>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut kept = row.layout().kept.iter().peekable();
        (0..self.input_width).try_for_each(|position| {
            let index = kept.next_if(|column| column.position == position).map(|column| column.index);
            write(index.map_or(Value::Empty, |index| row.value(index)), index)
        })
    }

    pub fn for_each_result<A: Answer, Error>(
        &self,
        answered: &Answered<A>,
        write: impl FnMut(Value) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let error = answered.error().map(|error| error.message.as_str());
        self.results.for_each_value(answered.parse.ok(), error, Some(&answered.answer), write)
    }
}

/// The input's names are kept, so ours give way.
pub fn free_name(taken: &[String], name: &str) -> String {
    prefixed(CLASH_PREFIX, name, |name| taken.iter().any(|taken| taken.trim().eq_ignore_ascii_case(name)))
}
