//! Renders rows in the output's format, and writes them.

mod csv;
mod destination;
mod format;
mod json;
mod readable;
mod render;
mod survey;
mod table;
mod xlsx;

use std::io::{self, Write};

pub use self::csv::CsvWriter;
pub use self::destination::Destination;
pub use self::format::{Format, extension_of};
pub use self::readable::printable;
pub use self::render::{Answered, Rendered, Renderer};
pub use self::survey::InputColumns;
pub use self::table::Table;
use self::xlsx::Package;
pub use self::xlsx::SheetWriter;

/// Takes rendered rows, in order.
pub enum Output {
    Text(Destination),
    Workbook(Box<Package>),
}

impl Output {
    pub fn start(destination: Destination, renderer: &Renderer) -> io::Result<Self> {
        Ok(match renderer {
            Renderer::Xlsx(_, sheet) => {
                Self::Workbook(Package::start(destination, sheet.input.as_deref())?.into())
            }
            _ => Self::Text(destination),
        })
    }

    pub fn write(&mut self, rendered: &Rendered) -> io::Result<()> {
        match self {
            Self::Text(destination) => destination.write_all(&rendered.bytes),
            Self::Workbook(package) => package.write(rendered),
        }
    }

    pub fn finish(self, renderer: &Renderer) -> io::Result<()> {
        let mut destination = match self {
            Self::Text(destination) => destination,
            Self::Workbook(package) => package.finish()?,
        };
        destination.write_all(renderer.closing())?;
        destination.finish()
    }
}
