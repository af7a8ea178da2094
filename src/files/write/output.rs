//! Takes rendered rows, in order, and writes them to their destination.

use std::io::{self, Write};

use parquet::arrow::ArrowWriter;

use super::destination::Destination;
use super::parquet::{parquet_error, parquet_writer};
use super::render::Renderer;
use super::rendered::Rendered;
use super::xlsx::Package;

pub enum OutputWriter {
    Text(Destination),
    Workbook(Box<Package>),
    Parquet(Box<ArrowWriter<Destination>>),
}

impl OutputWriter {
    pub fn start(destination: Destination, renderer: &Renderer) -> io::Result<Self> {
        Ok(match renderer {
            Renderer::Xlsx(table, sheet) => Self::Workbook(
                Package::start(destination, sheet.input.as_deref(), table.header.len())?.into(),
            ),
            Renderer::Parquet(table) => Self::Parquet(parquet_writer(destination, table)?.into()),
            _ => Self::Text(destination),
        })
    }

    pub fn write(&mut self, rendered: Rendered) -> io::Result<()> {
        match self {
            Self::Text(destination) => destination.write_all(&rendered.bytes),
            Self::Workbook(package) => package.write(rendered),
            Self::Parquet(writer) => {
                rendered.batch.map_or(Ok(()), |batch| writer.write(&batch).map_err(parquet_error))
            }
        }
    }

    pub fn finish(self, renderer: &Renderer) -> io::Result<()> {
        let mut destination = match self {
            Self::Text(destination) => destination,
            Self::Workbook(package) => package.finish()?,
            Self::Parquet(mut writer) => {
                // Its own last flush would turn a full disk or a closed pipe into plain text.
                writer.flush().map_err(parquet_error)?;
                writer.sync()?;
                writer.into_inner().map_err(parquet_error)?
            }
        };
        destination.write_all(renderer.closing())?;
        destination.finish()
    }
}
