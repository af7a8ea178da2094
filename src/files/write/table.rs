//! The columns of an output table: the input's, then ours.

use std::io;

use super::render::Answered;
use crate::files::answer::Answer;
use crate::files::columns::{PARSE_COLUMNS, PREFIX};
use crate::files::layout::prefixed;
use crate::files::value::Value;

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
