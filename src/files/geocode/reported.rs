//! What the report is told of each row of a file: its names, and its number as a spreadsheet shows it.

use std::io::{self, Write};

use anyhow::Context;

use super::name_columns::{name_columns, without_private_words};
use crate::files::{Row, RowError, Value};
use crate::geocode::Location;
use crate::geocode::report::{Report, ReportedRow, ReportedRun};
use crate::parser::Parse;
use crate::tagging::MAX_CHARACTERS;

const MOST_NAME_CHARACTERS: usize = 100;

/// A row on its way to the report. Its numbers depend on the rows before it, so `Reporter` settles them.
pub struct Reported {
    row: ReportedRow,
    /// Within the cells of a CSV file: this row's, and the header's.
    line_breaks: usize,
    header_line_breaks: usize,
}

/// Takes the rows in order.
pub struct Reporter<'a> {
    report: Report<'a>,
    rows: usize,
    /// Within the cells of the rows so far.
    line_breaks: usize,
    output_has_header: bool,
}

impl Reported {
    /// `found` is the geocoder's own answer, before any decision, and `failure` that of its call.
    pub fn new(
        row: Row,
        parse: Result<Parse, &RowError>,
        found: &Location,
        failure: Option<&RowError>,
        raw_score: Option<f64>,
    ) -> Self {
        let layout = row.layout();
        let names = layout
            .name_columns
            .get_or_init(|| name_columns(layout))
            .iter()
            .map(|&column| without_private_words(&row.value(column).into_text()))
            .map(|name| on_one_line(&name, MOST_NAME_CHARACTERS));
        let csv_cells = (0..row.extra_columns().end).filter_map(|column| match row.value(column) {
            Value::Untyped(text) => Some(text),
            _ => None,
        });
        let is_csv = csv_cells.clone().next().is_some();
        Self {
            row: ReportedRow {
                number: row.line(),
                output_number: None,
                names: names.filter(|name| !name.is_empty()).collect::<Vec<_>>().join(" · "),
                // Only a row that was parsed can be decided, and its decision needs every word.
                text: on_one_line(
                    &row.whole_address(),
                    if parse.is_ok() { usize::MAX } else { MAX_CHARACTERS },
                ),
                query: parse.ok().map(|parse| parse.query().to_owned()),
                error: parse.err().or(failure).map(|error| error.message.clone()),
                found: found.clone(),
                raw_score,
            },
            line_breaks: csv_cells.map(line_breaks).sum(),
            header_line_breaks: layout.names.iter().filter(|_| is_csv).map(|name| line_breaks(name)).sum(),
        }
    }
}

impl<'a> Reporter<'a> {
    pub fn new(run: ReportedRun<'a>) -> Self {
        Self { report: Report::new(run), rows: 0, line_breaks: 0, output_has_header: false }
    }

    pub fn add(
        &mut self,
        reported: Reported,
        location: &Location,
        output_line: Option<usize>,
    ) -> anyhow::Result<()> {
        let Reported { mut row, line_breaks, header_line_breaks } = reported;
        if self.rows == 0 {
            self.output_has_header = output_line > Some(1);
        }
        self.rows += 1;
        row.number = row.number.saturating_sub(header_line_breaks + self.line_breaks);
        row.output_number = output_line.map(|_| self.rows + usize::from(self.output_has_header));
        self.line_breaks += line_breaks;
        self.report.add(&row, location).context("cannot write the report")
    }

    pub fn write(self, output: &mut impl Write) -> io::Result<()> {
        self.report.write(output)
    }
}

fn on_one_line(text: &str, most_characters: usize) -> String {
    let kept: String = text.chars().take(most_characters).collect();
    kept.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(", ")
}

fn line_breaks(text: &str) -> usize {
    text.matches(['\r', '\n']).count() - text.matches("\r\n").count()
}
