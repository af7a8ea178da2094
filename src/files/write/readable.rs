//! Writes a row for a person to read.

use std::io::{self, Write};

use super::answered::Answered;
use crate::files::answer::Answer;
use crate::files::results::ResultOptions;

pub fn write_row<A: Answer>(
    answered: &Answered<A>,
    options: &ResultOptions,
    output: &mut Vec<u8>,
) -> io::Result<()> {
    let Answered { row, parse, answer } = answered;
    let parse = &parse.map(|parse| answer.parse(parse));
    let is_joined = row.input().cells.len() > 1;
    writeln!(
        output,
        "{}",
        if is_joined { printable(&row.text().replace('\n', " | ")) } else { printable(row.text()) }
    )?;
    if let Ok(parse) = parse
        && A::HAS_PARSE
    {
        let address = parse.to_address();
        let spans =
            address.spans.iter().map(|span| (span.label.as_str(), printable(&span.text), span.confidence));
        let lines: Vec<_> = spans.chain([("query", printable(&address.query), address.confidence)]).collect();
        let width = lines.iter().map(|(_, value, _)| value.chars().count()).max().unwrap_or(0);
        for (label, value, confidence) in lines {
            writeln!(output, "  {label:16}{value:width$}  {confidence:.2}")?;
        }
    }
    if let Some(error) = answered.error() {
        writeln!(output, "  error: {}", printable(&error.message))?;
    }
    answer.describe(output)?;
    if options.with_postal_lines
        && let Some(envelope) = answered.envelope()
    {
        for (number, line) in (1..).zip(&envelope.lines).filter(|(_, line)| !line.is_empty()) {
            writeln!(output, "  line {number:<11}{}", printable(line))?;
        }
        envelope.warning_names().iter().try_for_each(|name| writeln!(output, "  {:16}{name}", "warning"))?;
    }
    writeln!(output)
}

/// Escapes control characters, which a terminal would obey.
pub fn printable(text: &str) -> String {
    let mut printable = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
            printable.extend(character.escape_default());
        } else {
            printable.push(character);
        }
    }
    printable
}
