//! Puts rows and their answers in the output's format.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::{self, Write};
use std::marker::PhantomData;

use serde::{Serialize, Serializer};

use super::answer::{Answer, printable};
use super::cell::Cell;
use super::columns::is_postcode;
use super::layout::Layout;
use super::objects::cell_of;
use super::row::{Record, Row};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// A small table for each address, to read
    Table,
    /// One JSON object for each input row, in order
    Jsonl,
    /// The input's columns, then ours
    Csv,
    /// The same, in an Excel workbook
    Xlsx,
}

/// A run of rows, ready to be written.
#[derive(Default)]
pub struct Rendered {
    pub(super) bytes: Vec<u8>,
    /// For a workbook, in place of bytes.
    pub(super) cells: Vec<Vec<Cell>>,
    pub rows: usize,
    pub failed_rows: usize,
}

pub struct Renderer<A> {
    pub(super) format: Format,
    pub(super) layout: Layout,
    labels: Vec<String>,
    /// The columns' names as keys of JSON, which cannot be blank or repeated.
    keys: Vec<String>,
    answers: PhantomData<fn(A)>,
}

impl<A: Answer> Renderer<A> {
    pub fn new(format: Format, layout: Layout, labels: Vec<String>) -> Self {
        let mut seen = HashSet::new();
        let key = |(at, name): (usize, &String)| {
            let name = if name.trim().is_empty() { nameless(at) } else { name.clone() };
            let key = prefixed("other_", &name, |key| seen.contains(key)).into_owned();
            seen.insert(key.clone());
            key
        };
        Self {
            keys: layout.columns.iter().enumerate().map(key).collect(),
            format,
            layout,
            labels,
            answers: PhantomData,
        }
    }

    /// The input's names are kept, so ours give way.
    pub(super) fn header(&self) -> io::Result<Rendered> {
        let theirs = &self.layout.columns;
        let is_taken = |name: &str| theirs.iter().any(|column| column.trim().eq_ignore_ascii_case(name));
        let ours = A::columns(&self.labels)
            .into_iter()
            .map(|name| prefixed("facteur_", &name, is_taken).into_owned());
        let (names, mut header) =
            (theirs.iter().cloned().chain(ours).map(Cell::Text).collect(), Rendered::default());
        match self.format {
            // Without a byte-order mark, Excel reads it as Windows-1252.
            Format::Csv => header.bytes.extend("\u{feff}".as_bytes()),
            Format::Xlsx => {}
            Format::Table | Format::Jsonl => return Ok(header),
        }
        header.cells.push(names);
        self.finish(header)
    }

    pub fn render(
        &self,
        answered: impl Iterator<Item = anyhow::Result<(A, Row)>>,
    ) -> anyhow::Result<Rendered> {
        let mut rendered = Rendered::default();
        for answered in answered {
            let (answer, row) = answered?;
            rendered.rows += 1;
            rendered.failed_rows += usize::from(answer.has_failed());
            let output = &mut rendered.bytes;
            match self.format {
                Format::Table => {
                    writeln!(output, "{}", printable(&row.text))?;
                    answer.describe(output)?;
                    writeln!(output)?;
                }
                Format::Jsonl => {
                    serde_json::to_writer(
                        &mut *output,
                        &Line { kept: Kept(self, &row), text: &row.text, answer: &answer },
                    )?;
                    writeln!(output)?;
                }
                Format::Csv | Format::Xlsx => rendered.cells.push(self.cells(row, &answer)),
            }
        }
        Ok(self.finish(rendered)?)
    }

    fn finish(&self, mut rendered: Rendered) -> io::Result<Rendered> {
        if self.format == Format::Csv {
            let mut builder = csv::WriterBuilder::new();
            let mut writer =
                builder.delimiter(self.layout.separator).flexible(true).from_writer(&mut rendered.bytes);
            for cells in rendered.cells.drain(..) {
                cells.iter().try_for_each(|cell| writer.write_field(cell.defused().as_bytes()))?;
                writer.write_record(None::<&[u8]>)?;
            }
            writer.flush()?;
        }
        Ok(rendered)
    }

    /// Cells past the header go after ours, which thus stay under their names.
    fn cells(&self, row: Row, answer: &A) -> Vec<Cell> {
        let columns = self.layout.columns.iter();
        let mut cells: Vec<_> = match row.record {
            Record::Cells(cells) => cells,
            Record::Object(object) => {
                columns.map(|key| object.get(key).map_or(Cell::Empty, |json| cell_of(json.get()))).collect()
            }
            Record::Line => columns
                .map(|key| if key == "text" { Cell::Text(row.text.clone()) } else { Cell::Empty })
                .collect(),
        };
        let width = self.layout.columns.len();
        cells.splice(width..width, answer.cells(&self.labels));
        cells
    }

    /// The columns in which digits are no number.
    pub(super) fn text_columns(&self) -> Vec<bool> {
        let Layout { columns, address, .. } = &self.layout;
        columns.iter().enumerate().map(|(at, name)| address.contains(&at) || is_postcode(name)).collect()
    }
}

#[derive(Serialize)]
#[serde(bound = "A: Answer")]
struct Line<'a, A> {
    #[serde(flatten)]
    kept: Kept<'a, A>,
    text: &'a str,
    #[serde(flatten)]
    answer: &'a A,
}

/// The input's keys. Programs rely on ours, so these give way.
struct Kept<'a, A>(&'a Renderer<A>, &'a Row);

impl<A: Answer> Serialize for Kept<'_, A> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(Renderer { keys, .. }, Row { text, record, .. }) = self;
        let is_ours = |key: &str| key == "text" || A::KEYS.contains(&key);
        let renamed = |key: &str, exists: &dyn Fn(&str) -> bool| {
            prefixed("input_", key, |name| is_ours(name) || (name != key && exists(name))).into_owned()
        };
        match record {
            Record::Line => serializer.collect_map([("", ""); 0]),
            Record::Object(object) => {
                let kept = object.iter().filter(|(key, json)| {
                    *key != "text" || !matches!(cell_of(json.get()), Cell::Text(own) if own == *text)
                });
                serializer.collect_map(
                    kept.map(|(key, json)| (renamed(key, &|name| object.contains_key(name)), json)),
                )
            }
            Record::Cells(cells) => {
                let names = keys.iter().map(|key| renamed(key, &|name| keys.iter().any(|key| key == name)));
                let kept = names.chain((keys.len()..).map(nameless)).zip(cells);
                serializer.collect_map(kept.filter(|(key, cell)| key != "input_text" || cell.text() != *text))
            }
        }
    }
}

fn nameless(index: usize) -> String {
    format!("column {}", index + 1)
}

fn prefixed<'a>(prefix: &str, name: &'a str, is_taken: impl Fn(&str) -> bool) -> Cow<'a, str> {
    let mut name = Cow::from(name);
    while is_taken(&name) {
        name = format!("{prefix}{name}").into();
    }
    name
}
