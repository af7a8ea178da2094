//! Reads one sheet of an xlsx workbook, whole.

mod cells;
mod features;
mod number_format;

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::BufReader;
use std::ops::Range;
use std::sync::Arc;

use calamine::{Reader, SheetType, SheetVisible, Xlsx};

use self::cells::{Cells, Content};
pub use self::features::Features;
pub use self::number_format::NumberFormat;
use super::ReadOptions;
use crate::files::columns::{Header, OPENING_ROWS, OwnNames, find_header, same_name, table_layout};
use crate::files::error::FileError;
use crate::files::layout::Layout;
use crate::files::limits::CHUNK_BYTES;
use crate::files::rows::{Kind, Rows};

/// As many as a sheet can have.
const MAX_LINKS: usize = 65_530;
/// How much of a cell is looked at to find the header and the address.
const SAMPLED_CHARACTERS: usize = 200;

type Workbook = Xlsx<BufReader<File>>;

pub struct Sheet {
    pub name: String,
    pub layout: Arc<Layout>,
    /// The target of each hyperlink, by line and column.
    pub links: HashMap<(usize, usize), Arc<str>>,
    cells: Cells,
}

/// A sheet that may be the one to read.
struct Candidate {
    name: String,
    cells: Cells,
    opening: Vec<Vec<String>>,
    header: Header,
}

impl Sheet {
    /// Without `--sheet`, the visible sheet that most plainly has the address's columns.
    pub fn open(
        file: File,
        features: Features,
        options: &ReadOptions,
        own: OwnNames,
    ) -> Result<(Self, Vec<String>), FileError> {
        let mut workbook = Workbook::new(BufReader::new(file))?;
        let Candidate { name, mut cells, mut opening, header } =
            best_sheet(&mut workbook, features, options)?;

        // Cells cannot shift here, so those past the header are in columns with no name. Empty ones are left out.
        let header_width = opening[header.index].len();
        let data = cells.of_rows(header.first_data_row()..cells.rows.len());
        let unnamed: BTreeSet<_> =
            data.iter().map(|cell| cell.column).filter(|&column| column >= header_width).collect();
        let unnamed: Vec<_> = unnamed.into_iter().collect();
        let column_of = |column: usize| match column < header_width {
            true => Some(column),
            false => unnamed.binary_search(&column).ok().map(|at| header_width + at),
        };
        let mut header_cells = cells.texts_of_row(header.index, usize::MAX);
        header_cells.resize(header_width + unnamed.len(), String::new());
        let header_line = cells.rows[header.index].line;
        cells.rows.drain(..header.first_data_row());
        cells.renumber_columns(column_of);
        opening.truncate(header.first_data_row());
        opening.extend(cells.opening());

        let (layout, mut remarks) = table_layout(&opening, &header, header_cells, options, own)?;
        if options.sheet.is_none() && workbook.sheet_names().len() > 1 {
            remarks.insert(0, format!("reading only the sheet {name:?}; --sheet chooses another"));
        }
        let (links, lost_links) = if features.may_have_links {
            read_links(&mut workbook, &name, column_of)?
        } else {
            Default::default()
        };
        let last_line = cells.rows.last().map_or(header_line, |row| row.line);
        let rows_below_header = cells.rows.len() - usize::from(header.is_missing);
        let losses = [
            ("empty rows, which are left out", last_line.saturating_sub(header_line + rows_below_header)),
            ("formulas, of which only the values are kept", cells.formulas - cells.uncomputed_formulas),
            ("formulas that were never computed, which are left empty", cells.uncomputed_formulas),
            ("hyperlinks within the workbook, which are left out", lost_links),
        ];
        remarks.extend(
            losses.iter().filter(|(_, count)| *count > 0).map(|(loss, count)| format!("{loss}: {count}")),
        );
        remarks.extend(features.has_comments.then(|| "the workbook's comments are left out".into()));
        Ok((Self { name, layout: layout.into(), links, cells }, remarks))
    }

    pub fn rows(&self) -> usize {
        self.cells.rows.len()
    }

    pub fn number_formats(&self) -> &[NumberFormat] {
        &self.cells.formats
    }

    /// Up to `most` rows from `start` on.
    pub fn chunk(&self, start: usize, most: usize) -> Range<usize> {
        let mut bytes = 0;
        let fits = |row: &&cells::Row| {
            let before = bytes;
            bytes += row.bytes;
            before < CHUNK_BYTES
        };
        start..start + self.cells.rows[start..].iter().take(most).take_while(fits).count()
    }

    pub fn decode(&self, chunk: Range<usize>, rows: &mut Rows) {
        let mut text = String::new();
        for index in chunk {
            let line = self.cells.rows[index].line;
            let mut fault = None;
            let mut next_column = 0;
            for cell in self.cells.of_rows(index..index + 1) {
                rows.push_values("", (next_column..cell.column).map(|_| 0..0), Kind::Text);
                next_column = cell.column + 1;
                let kind = self.cells.show(cell, &mut text);
                rows.push_value(&text, kind);
                let cause = match cell.content {
                    Content::Uncomputed => "a formula that was never computed; open the workbook and save it",
                    Content::Error(_) => "a formula's error",
                    _ => continue,
                };
                if self.layout.address.contains(cell.column) {
                    fault = Some(format!("the address on line {line} holds {cause}"));
                }
            }
            rows.end_row(line, &self.layout, fault);
        }
    }
}

fn best_sheet(
    workbook: &mut Workbook,
    features: Features,
    options: &ReadOptions,
) -> Result<Candidate, FileError> {
    let sheets = workbook.sheets_metadata().to_owned();
    let names = sheets.into_iter().filter(|sheet| match &options.sheet {
        Some(name) => same_name(name, &sheet.name),
        None => sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet,
    });
    let mut best: Option<Candidate> = None;
    for name in names.map(|sheet| sheet.name) {
        let cells = Cells::read(workbook, &name, features)?;
        let opening: Vec<_> = cells.opening().collect();
        let Some(header) = find_header(&opening, options) else { continue };
        let merit = header.merit;
        if best.as_ref().is_none_or(|held| merit > held.header.merit) {
            best = Some(Candidate { name, cells, opening, header });
        }
        if merit.surely_names_address {
            break;
        }
    }
    best.ok_or_else(|| {
        FileError::Usage(format!(
            "it has no such sheet with rows in it; its sheets are {:?}",
            workbook.sheet_names()
        ))
    })
}

impl Cells {
    fn opening(&self) -> impl Iterator<Item = Vec<String>> {
        (0..self.rows.len().min(OPENING_ROWS)).map(|index| self.texts_of_row(index, SAMPLED_CHARACTERS))
    }
}

/// The links that lead out of the workbook, and how many others there are.
fn read_links(
    workbook: &mut Workbook,
    sheet: &str,
    column_of: impl Fn(usize) -> Option<usize>,
) -> Result<(HashMap<(usize, usize), Arc<str>>, usize), FileError> {
    let mut links = HashMap::new();
    let mut internal = 0;
    let mut room = MAX_LINKS;
    for link in workbook.hyperlinks_by_sheet_name(sheet)? {
        let target: Arc<str> = match (link.target, link.location) {
            (Some(target), Some(location)) => format!("{target}#{location}").into(),
            (Some(target), None) => target.into(),
            (None, _) => {
                internal += 1;
                continue;
            }
        };
        let calamine::Dimensions { start, end } = link.range;
        let covered =
            (start.0..=end.0).flat_map(|row| (start.1..=end.1.max(start.1)).map(move |column| (row, column)));
        for (row, column) in covered.take(room) {
            room -= 1;
            links.extend(
                column_of(column as usize).map(|column| ((row as usize + 1, column), Arc::clone(&target))),
            );
        }
    }
    Ok((links, internal))
}
