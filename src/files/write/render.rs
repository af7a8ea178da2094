//! Puts rows and their results in the output's format. Any thread may do this.

use std::io::{self, Write};

use arrow_array::RecordBatch;

use super::answered::Answered;
use super::batches::ArrowTable;
use super::csv::CsvWriter;
use super::rendered::Rendered;
use super::table::OutputTable;
use super::xlsx::SheetWriter;
use super::{json, readable};
use crate::files::answer::Answer;
use crate::files::layout::{distinct_keys, json_prefix, nameless};
use crate::files::results::ResultOptions;

pub enum Renderer {
    Readable(ResultOptions),
    JsonLines(ResultOptions),
    Csv(OutputTable, CsvWriter),
    Xlsx(OutputTable, SheetWriter),
    /// With what comes before each column's value.
    GeoJson(OutputTable, Vec<String>),
    Parquet(ArrowTable),
}

impl Renderer {
    pub fn geojson(table: OutputTable) -> Self {
        let keys = distinct_keys(table.header.iter().map(String::as_str).enumerate());
        Self::GeoJson(table, keys.iter().map(|key| json_prefix(key)).collect())
    }

    /// What comes before the first row.
    pub fn opening(&self) -> io::Result<Rendered> {
        let mut rendered = Rendered::default();
        let output = &mut rendered.bytes;
        match self {
            Self::Readable(_) | Self::JsonLines(_) | Self::Parquet(_) => {}
            Self::Csv(table, csv) => {
                // Without a byte-order mark, Excel reads it as Windows-1252.
                output.extend("\u{feff}".as_bytes());
                table.header.iter().for_each(|name| csv.cell(name.as_str().into(), output));
                csv.end_row(output);
            }
            Self::Xlsx(table, sheet) => sheet.header(&table.header, output)?,
            Self::GeoJson(..) => output.extend(b"{\"type\":\"FeatureCollection\",\"features\":[\n"),
        }
        Ok(rendered)
    }

    /// A run of rows, with none yet.
    pub fn start(&self) -> Rendered {
        match self {
            Self::Parquet(table) => Rendered { columns: table.builder(), ..Rendered::default() },
            _ => Rendered::default(),
        }
    }

    /// To call once a run of rows is rendered. `input` is the batch that they came from, if any.
    pub fn finish(&self, mut rendered: Rendered, input: Option<&RecordBatch>) -> io::Result<Rendered> {
        if let Self::Parquet(table) = self {
            let columns = std::mem::take(&mut rendered.columns);
            rendered.batch = Some(table.batch(input, columns).map_err(io::Error::other)?);
        }
        Ok(rendered)
    }

    /// What comes after the last row.
    pub fn closing(&self) -> &'static [u8] {
        if matches!(self, Self::GeoJson(..)) { b"]}\n" } else { b"" }
    }

    /// How many lines `bytes` take in the output. They are one row, or an opening that is not empty.
    pub fn lines(&self, bytes: &[u8]) -> usize {
        match self {
            Self::Readable(_) | Self::Csv(..) => memchr::memchr_iter(b'\n', bytes).count(),
            _ => 1,
        }
    }

    /// `index` counts the output's rows from 0.
    pub fn row<A: Answer>(
        &self,
        index: usize,
        answered: &Answered<A>,
        rendered: &mut Rendered,
    ) -> io::Result<()> {
        rendered.rows += 1;
        let output = &mut rendered.bytes;
        match self {
            Self::Readable(options) => readable::write_row(answered, options, output),
            Self::JsonLines(options) => json::write_line(answered, options, output),
            Self::Parquet(table) => {
                table.row(answered, &mut rendered.columns);
                Ok(())
            }
            Self::Csv(table, csv) => {
                table.for_each_value(answered, |value, _| {
                    csv.cell(value, output);
                    Ok(())
                })?;
                csv.end_row(output);
                Ok(())
            }
            Self::Xlsx(table, sheet) => sheet.row(table, index, answered, rendered),
            Self::GeoJson(table, prefixes) => {
                // The comma leads, since no row knows that it is the last.
                output.extend((index > 0).then_some(b','));
                write_feature(table, prefixes, answered, output)
            }
        }
    }
}

/// Its properties are the table's columns, which mapping programs handle better than nested objects.
fn write_feature<A: Answer>(
    table: &OutputTable,
    prefixes: &[String],
    answered: &Answered<A>,
    output: &mut Vec<u8>,
) -> io::Result<()> {
    output.extend(b"{\"type\":\"Feature\",\"geometry\":");
    match answered.answer.point() {
        Some(point) => write!(output, "{{\"type\":\"Point\",\"coordinates\":{}}}", serde_json::json!(point))?,
        None => output.extend(b"null"),
    }
    output.extend(b",\"properties\":{");
    let mut prefixes = prefixes.iter();
    table.for_each_value(answered, |value, index| {
        match prefixes.next() {
            Some(prefix) => output.extend(prefix.as_bytes()),
            None => output.extend(json_prefix(&nameless(index.unwrap_or(0))).as_bytes()),
        }
        json::write_value(value, output)?;
        output.write_all(b",")
    })?;
    output.pop();
    output.write_all(b"}}\n")
}
