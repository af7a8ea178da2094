//! What surrounds a sheet's rows: the parts that ECMA-376 asks of a workbook of one sheet.

use std::io::{self, BufWriter, Write};

use quick_xml::escape::escape;
use zip::ZipWriter;
use zip::write::{SimpleFileOptions, StreamWriter};

use super::sheet::{ADVICE, column_letters};
use crate::files::read::{NumberFormat, Sheet};
use crate::files::value::MAX_DIGITS;
use crate::files::write::destination::Destination;
use crate::files::write::rendered::{Hyperlink, Rendered};

const SPREADSHEET: &str = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
const RELATIONSHIPS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const PACKAGE: &str = "http://schemas.openxmlformats.org/package/2006";
const FIRST_CUSTOM_FORMAT: usize = 164;
/// One thread compresses, and higher levels would keep the others waiting.
const COMPRESSION_LEVEL: i64 = 2;

pub struct Package {
    archive: ZipWriter<StreamWriter<FailsOnce>>,
    sheet_name: String,
    columns: usize,
    /// So far, below the header.
    rows: usize,
    sheet_bytes: usize,
    links: Vec<Hyperlink>,
}

impl Package {
    /// Writes all that comes before the rows. The sheet's name and number formats are those of `input`.
    pub fn start(destination: Destination, input: Option<&Sheet>, columns: usize) -> io::Result<Self> {
        let mut package = Self {
            archive: ZipWriter::new_stream(FailsOnce {
                writer: BufWriter::new(destination),
                has_failed: false,
            }),
            sheet_name: input.map_or("Sheet1", |sheet| &sheet.name).into(),
            columns,
            rows: 0,
            sheet_bytes: 0,
            links: Vec::new(),
        };
        package.part("[Content_Types].xml", &content_types())?;
        package.part("_rels/.rels", &relationships([("officeDocument", "xl/workbook.xml")]))?;
        let targets = [("worksheet", "worksheets/sheet1.xml"), ("styles", "styles.xml")];
        package.part("xl/_rels/workbook.xml.rels", &relationships(targets))?;
        package.part("xl/styles.xml", &styles(input.map_or(&[], Sheet::number_formats)))?;
        package.part(
            "xl/worksheets/sheet1.xml",
            &format!(
                "<worksheet xmlns=\"{SPREADSHEET}\" xmlns:r=\"{RELATIONSHIPS}\"><sheetViews><sheetView workbookViewId=\"0\">\
                 <pane ySplit=\"1\" topLeftCell=\"A2\" activePane=\"bottomLeft\" state=\"frozen\"/></sheetView></sheetViews>\
                 <cols><col min=\"1\" max=\"256\" width=\"18\" customWidth=\"1\"/></cols><sheetData>"
            ),
        )?;
        Ok(package)
    }

    pub fn write(&mut self, rendered: Rendered) -> io::Result<()> {
        self.rows += rendered.rows;
        self.links.extend(rendered.links);
        self.sheet_bytes += rendered.bytes.len();
        if u32::try_from(self.sheet_bytes).is_err() {
            return Err(io::Error::other(format!("a sheet holds 4 GiB at most; {ADVICE}")));
        }
        self.archive.write_all(&rendered.bytes)
    }

    /// Writes all that depends on the rows: the filter over them, and their hyperlinks.
    pub fn finish(mut self) -> io::Result<Destination> {
        let (last_column, last_row) = (column_letters(self.columns - 1), self.rows + 1);
        write!(self.archive, "</sheetData><autoFilter ref=\"A1:{last_column}{last_row}\"/>")?;
        let links = std::mem::take(&mut self.links);
        if links.is_empty() {
            write!(self.archive, "</worksheet>")?;
        } else {
            let link = |(id, link): (usize, &Hyperlink)| {
                format!("<hyperlink ref=\"{}\" r:id=\"rId{id}\"/>", link.cell)
            };
            let list: String = links.iter().enumerate().map(link).collect();
            write!(self.archive, "<hyperlinks>{list}</hyperlinks></worksheet>")?;
            let targets = links.iter().map(|link| ("hyperlink", &*link.target));
            self.part("xl/worksheets/_rels/sheet1.xml.rels", &relationships(targets))?;
        }
        let filtered = format!("'{}'!$A$1:${last_column}${last_row}", self.sheet_name.replace('\'', "''"));
        let workbook = format!(
            "<workbook xmlns=\"{SPREADSHEET}\" xmlns:r=\"{RELATIONSHIPS}\"><bookViews><workbookView/></bookViews>\
             <sheets><sheet name=\"{}\" sheetId=\"1\" r:id=\"rId0\"/></sheets><definedNames>\
             <definedName name=\"_xlnm._FilterDatabase\" localSheetId=\"0\" hidden=\"1\">{}</definedName>\
             </definedNames></workbook>",
            escape(&self.sheet_name),
            escape(filtered),
        );
        self.part("xl/workbook.xml", &workbook)?;
        Ok(self.archive.finish().map_err(zip_error)?.into_inner().writer.into_inner()?)
    }

    /// Starts a part, to which more can then be written.
    fn part(&mut self, name: &str, xml: &str) -> io::Result<()> {
        let options = SimpleFileOptions::default().compression_level(Some(COMPRESSION_LEVEL));
        self.archive.start_file(name, options).map_err(zip_error)?;
        write!(self.archive, "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n{xml}")
    }
}

/// Keeps a full disk or a closed pipe as it is.
fn zip_error(error: zip::result::ZipError) -> io::Error {
    match error {
        zip::result::ZipError::Io(cause) => cause,
        other => io::Error::other(other),
    }
}

/// A dropped archive tries to finish itself, and would print a second error after ours.
struct FailsOnce {
    writer: BufWriter<Destination>,
    has_failed: bool,
}

impl Write for FailsOnce {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.has_failed {
            self.writer.write_all(bytes).inspect_err(|_| self.has_failed = true)?;
        }
        Ok(bytes.len())
    }

    /// The package flushes once it is whole.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn content_types() -> String {
    const TYPE: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml";
    format!(
        "<Types xmlns=\"{PACKAGE}/content-types\">\
         <Default Extension=\"rels\" ContentType=\"application/vnd.openxmlformats-package.relationships+xml\"/>\
         <Default Extension=\"xml\" ContentType=\"application/xml\"/>\
         <Override PartName=\"/xl/workbook.xml\" ContentType=\"{TYPE}.sheet.main+xml\"/>\
         <Override PartName=\"/xl/worksheets/sheet1.xml\" ContentType=\"{TYPE}.worksheet+xml\"/>\
         <Override PartName=\"/xl/styles.xml\" ContentType=\"{TYPE}.styles+xml\"/></Types>"
    )
}

/// Each is a kind and a target. Their identifiers count from `rId0`.
fn relationships<'a>(targets: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let relationship = |(id, (kind, target)): (usize, (&str, &str))| {
        let mode = if kind == "hyperlink" { " TargetMode=\"External\"" } else { "" };
        format!(
            "<Relationship Id=\"rId{id}\" Type=\"{RELATIONSHIPS}/{kind}\" Target=\"{}\"{mode}/>",
            escape(target)
        )
    };
    let list: String = targets.into_iter().enumerate().map(relationship).collect();
    format!("<Relationships xmlns=\"{PACKAGE}/relationships\">{list}</Relationships>")
}

/// In the order that `style` gives.
fn styles(input_formats: &[NumberFormat]) -> String {
    let style = |format: usize, font: usize| {
        format!(
            "<xf numFmtId=\"{format}\" fontId=\"{font}\" fillId=\"0\" borderId=\"0\" xfId=\"0\" \
             applyNumberFormat=\"1\" applyFont=\"1\"/>"
        )
    };
    let mut styles = vec![style(0, 0), style(0, 1), style(0, 2)];
    let mut codes = Vec::new();
    let decimals = (1..=MAX_DIGITS).map(|decimals| NumberFormat::Code(format!("{:.decimals$}", 0.0)));
    for format in decimals.chain(input_formats.iter().cloned()) {
        let id = match format {
            NumberFormat::General => 0,
            NumberFormat::BuiltIn(id) => id as usize,
            NumberFormat::Code(code) => {
                let id = FIRST_CUSTOM_FORMAT + codes.len();
                codes.push(format!("<numFmt numFmtId=\"{id}\" formatCode=\"{}\"/>", escape(code)));
                id
            }
        };
        styles.push(style(id, 0));
    }
    let list = |name: &str, items: &[String]| {
        format!("<{name} count=\"{}\">{}</{name}>", items.len(), items.concat())
    };
    let font = |(weight, color)| {
        format!("<font>{weight}<sz val=\"11\"/><color rgb=\"{color}\"/><name val=\"Calibri\"/></font>")
    };
    let fill = |pattern| format!("<fill><patternFill patternType=\"{pattern}\"/></fill>");
    let lists = [
        list("numFmts", &codes),
        list("fonts", &[("", "FF000000"), ("<b/>", "FF000000"), ("<u/>", "FF0563C1")].map(font)),
        list("fills", &["none", "gray125"].map(fill)),
        list("borders", &["<border><left/><right/><top/><bottom/><diagonal/></border>".into()]),
        list("cellStyleXfs", &["<xf numFmtId=\"0\" fontId=\"0\" fillId=\"0\" borderId=\"0\"/>".into()]),
        list("cellXfs", &styles),
        list("cellStyles", &["<cellStyle name=\"Normal\" xfId=\"0\" builtinId=\"0\"/>".into()]),
    ];
    format!("<styleSheet xmlns=\"{SPREADSHEET}\">{}</styleSheet>", lists.concat())
}
