//! The columns of an output table: the input's, then ours.

use std::io;

use super::render::Answered;
use crate::files::answer::Answer;
use crate::files::columns::PREFIX;
use crate::files::layout::prefixed;
use crate::files::results::ResultColumns;
use crate::files::value::Value;

pub struct Table {
    pub header: Vec<String>,
    input_width: usize,
    results: ResultColumns,
}

impl Table {
    /// The input's names are kept, so ours give way.
    pub fn new<A: Answer>(input_names: &[String], labels: &[String], with_normalized: bool) -> Self {
        let results = ResultColumns::new::<A>(labels, with_normalized);
        let is_taken = |name: &str| input_names.iter().any(|taken| taken.trim().eq_ignore_ascii_case(name));
        let header = input_names
            .iter()
            .cloned()
            .chain(results.columns.iter().map(|(name, _)| prefixed(PREFIX, name, is_taken)))
            .collect();
        Self { header, input_width: input_names.len(), results }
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

        let error = answered.error().map(|error| error.message.as_str());
        self.results
            .for_each_value(parse.ok(), error, Some(answer), |value| write(value.flattened(), None))?;
        row.extra_columns().try_for_each(|index| write(row.value(index), Some(index)))
    }
}
