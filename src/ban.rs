//! Reads the CSV files of the Base Adresse Nationale (BAN) and of a Base Adresse Locale, as published or as other
//! programs save them. The index and the example generator each take their own columns from the records.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read};

use csv::{ErrorKind, StringRecord};
use flate2::bufread::MultiGzDecoder;

/// What R and databases write in an empty cell.
const NO_VALUE: [&str; 2] = ["NA", "NULL"];
/// The published files have semicolons, and a spreadsheet may save them with any of these.
pub const SEPARATORS: [u8; 4] = *b";,\t|";
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const BUFFER_BYTES: usize = 1 << 17;

/// A column's name in the BAN, and in a Base Adresse Locale.
pub type ColumnNames = [&'static str; 2];

pub const ID: ColumnNames = ["id", "cle_interop"];
pub const SUFFIX: ColumnNames = ["rep", "suffixe"];
pub const TOWN: ColumnNames = ["nom_commune", "commune_nom"];
/// A Base Adresse Locale has none.
pub const POSTCODE: &str = "code_postal";

/// The BAN's name for a column that a file lacks.
pub struct MissingColumn(pub &'static str);

/// Why a line gives no record.
#[derive(Clone, Copy)]
pub enum RecordFault {
    Encoding,
    Columns,
}

pub struct BanFile<'a> {
    reader: csv::Reader<Box<dyn BufRead + 'a>>,
    header: StringRecord,
}

impl<'a> BanFile<'a> {
    /// Reads the header of `input`, which may be gzipped. `None` if it is empty.
    pub fn open(input: impl Read + 'a) -> io::Result<Option<Self>> {
        let mut input = decompressed(input)?;
        let delimiter = delimiter(input.fill_buf()?);
        let mut reader = csv::ReaderBuilder::new().delimiter(delimiter).flexible(true).from_reader(input);
        let header = StringRecord::from_byte_record_lossy(reader.byte_headers()?.clone());
        let is_empty = is_blank(&header) && reader.byte_records().next().is_none();
        Ok((!is_empty).then_some(Self { reader, header }))
    }

    pub fn column(&self, name: &str) -> Option<usize> {
        self.header.iter().position(|column| column.trim().eq_ignore_ascii_case(name))
    }

    pub fn optional(&self, [ban, bal]: ColumnNames) -> Option<usize> {
        self.column(bal).or_else(|| self.column(ban))
    }

    pub fn required(&self, names: ColumnNames) -> Result<usize, MissingColumn> {
        self.optional(names).ok_or(MissingColumn(names[0]))
    }

    /// The columns of the house number and of the street. A file of lieux-dits has no numbers.
    pub fn number_and_street(&self) -> Result<(Option<usize>, usize), MissingColumn> {
        let Some(number) = self.column("numero") else {
            return Ok((None, self.column("nom_lieu_dit").ok_or(MissingColumn("numero"))?));
        };
        let street = self.optional(["nom_voie", "voie_nom"]).or_else(|| self.column("toponyme"));
        Ok((Some(number), street.ok_or(MissingColumn("nom_voie"))?))
    }

    /// Calls `take` with each record and the number of its line.
    pub fn read(mut self, mut take: impl FnMut(u64, Result<&StringRecord, RecordFault>)) -> io::Result<()> {
        let mut record = StringRecord::new();
        loop {
            let line = self.reader.position().line();
            let fault = match self.reader.read_record(&mut record) {
                Ok(false) => return Ok(()),
                // Files that were joined end to end repeat their header.
                Ok(true) if is_blank(&record) || record == self.header => continue,
                Ok(true) if record.len() == self.header.len() => {
                    take(line, Ok(&record));
                    continue;
                }
                Ok(true) => RecordFault::Columns,
                Err(error) if matches!(error.kind(), ErrorKind::Utf8 { .. }) => RecordFault::Encoding,
                Err(error) => return Err(error.into()),
            };
            // An unclosed quote takes the next lines with it, and each of them is a lost row.
            for lost in line..self.reader.position().line().max(line + 1) {
                take(lost, Err(fault));
            }
        }
    }
}

fn is_blank(record: &StringRecord) -> bool {
    record.as_slice().trim_ascii().is_empty()
}

fn decompressed<'a>(input: impl Read + 'a) -> io::Result<Box<dyn BufRead + 'a>> {
    let mut input = BufReader::with_capacity(BUFFER_BYTES, input);
    let is_gzip = input.fill_buf()?.starts_with(&GZIP_MAGIC);
    if is_gzip {
        return Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, MultiGzDecoder::new(input))));
    }
    Ok(Box::new(input))
}

/// No column's name holds a separator.
fn delimiter(start: &[u8]) -> u8 {
    start.iter().copied().find(|byte| SEPARATORS.contains(byte)).unwrap_or(b';')
}

/// Empty if the file lacks the column.
pub fn cell(record: &StringRecord, column: Option<usize>) -> &str {
    let text = column.and_then(|column| record.get(column)).unwrap_or_default().trim_ascii();
    if NO_VALUE.contains(&text) { "" } else { text }
}

/// pandas writes `12.0` in a column of whole numbers that has a gap.
pub fn without_decimal(text: &str) -> &str {
    text.strip_suffix(".0").unwrap_or(text)
}

/// A spreadsheet reads a code as a number, and drops its first zero.
pub fn with_leading_zero(code: &str) -> Cow<'_, str> {
    let code = without_decimal(code);
    let has_lost_it = code.len() == 4 && code.bytes().all(|byte| byte.is_ascii_digit());
    if has_lost_it { format!("0{code}").into() } else { code.into() }
}
