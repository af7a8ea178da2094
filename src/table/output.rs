//! Writes parses, for people or for programs.

use std::io::{self, Write};

use serde::Serialize;

use crate::address::Address;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    /// A small table for each address, to read
    Table,
    /// One JSON object for each input row, in order
    Jsonl,
}

pub fn write_row(
    output: &mut impl Write,
    format: Format,
    text: &str,
    result: &Result<Address, String>,
) -> io::Result<()> {
    match format {
        Format::Table => write_table(output, text, result),
        Format::Jsonl => write_json(output, text, result),
    }
}

fn write_json(output: &mut impl Write, text: &str, result: &Result<Address, String>) -> io::Result<()> {
    #[derive(Serialize)]
    struct Line<'a> {
        text: &'a str,
        #[serde(flatten)]
        address: Option<&'a Address>,
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<Error<'a>>,
    }

    /// The same shape as over gRPC.
    #[derive(Serialize)]
    struct Error<'a> {
        code: i32,
        message: &'a str,
    }

    const INVALID_ARGUMENT: i32 = 3;
    let error = result.as_ref().err().map(|message| Error { code: INVALID_ARGUMENT, message });
    serde_json::to_writer(&mut *output, &Line { text, address: result.as_ref().ok(), error })?;
    writeln!(output)
}

fn write_table(output: &mut impl Write, text: &str, result: &Result<Address, String>) -> io::Result<()> {
    writeln!(output, "{}", printable(text))?;
    let rows = match result {
        Ok(address) => {
            let spans = address
                .spans
                .iter()
                .map(|span| (span.label.as_str(), printable(&span.text), span.confidence));
            spans.chain([("query", address.query.clone(), address.confidence)]).collect::<Vec<_>>()
        }
        Err(message) => return writeln!(output, "  error: {}\n", printable(message)),
    };
    let width = rows.iter().map(|(_, value, _)| value.chars().count()).max().unwrap_or(0);
    for (label, value, confidence) in rows {
        writeln!(output, "  {label:16}{value:width$}  {confidence:.2}")?;
    }
    writeln!(output)
}

/// Escapes control characters, which a terminal would obey.
pub fn printable(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}
