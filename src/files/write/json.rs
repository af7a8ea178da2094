//! Writes a row as a JSON object.

use std::io;

use indexmap::IndexMap;
use serde_json::to_writer;
use serde_json::value::RawValue;

use super::answered::Answered;
use crate::files::answer::Answer;
use crate::files::layout::{json_prefix, nameless};
use crate::files::results::{ENVELOPE_KEYS, ResultOptions};
use crate::files::value::Value;

/// One line of JSON Lines: the input's keys, `text`, the parse and the answer. Ours have the prefix before them.
pub fn write_line<A: Answer>(
    answered: &Answered<A>,
    options: &ResultOptions,
    output: &mut Vec<u8>,
) -> io::Result<()> {
    let prefix = &options.prefix;
    let row = answered.row;
    let layout = row.layout();
    output.push(b'{');
    for column in &layout.kept {
        let is_text = || {
            (layout.address.is_only(column.index) && row.fault().is_none())
                || row.value(column.index).into_text() == row.text()
        };
        if column.key == "text" && prefix.is_empty() && is_text() {
            continue;
        }
        output.extend(column.json_prefix.as_bytes());
        match row.json(column.index).map_or_else(|| row.value(column.index), Value::Json) {
            Value::Empty => output.extend(b"\"\""),
            value => write_value(value, output)?,
        }
        output.push(b',');
    }
    for index in row.extra_columns() {
        output.extend(json_prefix(&nameless(index)).as_bytes());
        write_value(row.value(index), output)?;
        output.push(b',');
    }
    if prefix.is_empty() {
        write_results(answered, options, output)?;
    } else {
        let mut results = b"{".to_vec();
        write_results(answered, options, &mut results)?;
        for (key, value) in serde_json::from_slice::<IndexMap<&str, &RawValue>>(&results)? {
            output.extend([&json_prefix(&format!("{prefix}{key}")), value.get(), ","].concat().as_bytes());
        }
        output.pop();
        output.push(b'}');
    }
    output.push(b'\n');
    Ok(())
}

/// Our members, and the closing brace.
fn write_results<A: Answer>(
    answered: &Answered<A>,
    options: &ResultOptions,
    output: &mut Vec<u8>,
) -> io::Result<()> {
    let Answered { row, parse, answer } = answered;
    let parse = &parse.map(|parse| answer.parse(parse));
    output.extend(b"\"text\":");
    to_writer(&mut *output, row.text())?;
    if let Ok(parse) = parse
        && A::HAS_PARSE
    {
        output.push(b',');
        parse.write_json_members(output);
    }
    if options.with_postal_lines
        && let Some(envelope) = answered.envelope()
    {
        for (key, values) in
            ENVELOPE_KEYS.into_iter().zip([envelope.filled_lines(), envelope.warning_names()])
        {
            output.push(b',');
            output.extend(json_prefix(key).as_bytes());
            to_writer(&mut *output, &values)?;
        }
    }
    if let Some(error) = answered.error() {
        output.extend(b",\"error\":");
        to_writer(&mut *output, error)?;
    }
    // The answer's own braces become a comma and the row's end.
    let start = output.len();
    to_writer(&mut *output, answer)?;
    if output[start..] == *b"{}" {
        output.remove(start);
    } else {
        output[start] = b',';
    }
    Ok(())
}

pub fn write_value(value: Value, output: &mut Vec<u8>) -> io::Result<()> {
    match value {
        Value::Empty => output.extend(b"null"),
        Value::Bool(value) => to_writer(output, &value)?,
        Value::Number(value) => to_writer(output, &value)?,
        Value::Amount(json, _) | Value::Json(json) => output.extend(json.as_bytes()),
        text => to_writer(output, &text.into_text())?,
    }
    Ok(())
}
