//! What `dedupe` and `match` add to a row.

use std::io::{self, Write};

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::answer::{Answer, AnswerColumn, RowError};
use super::geocode::addressee;
use super::rows::Row;
use super::value::ColumnType::{Float64, Integer, List, Text};
use super::value::Value;
use super::write::printable;
use crate::geocode::IndexError;
use crate::geocode::matching::{Difference, Duplicate, Match, Matcher, Prepared};
use crate::parser::Parse;

/// With the addressee that the row's other columns name. `None` if it has no address.
pub fn prepare(
    matcher: Matcher,
    row: Row,
    parse: Result<Parse, &RowError>,
) -> Result<Option<Prepared>, IndexError> {
    let Ok(parse) = parse else { return Ok(None) };
    matcher.prepare(parse, &addressee(row))
}

pub struct Deduped(pub Option<Duplicate>);

#[derive(Serialize)]
pub struct Matched {
    #[serde(rename = "match")]
    pub found: Option<Match>,
}

impl Serialize for Deduped {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let duplicate = self.0.as_ref();
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("duplicate_of", &duplicate.map(|duplicate| duplicate.of))?;
        map.serialize_entry("repeat_of", &duplicate.and_then(|duplicate| duplicate.repeat_of))?;
        map.serialize_entry("duplicate_confidence", &duplicate.map(|duplicate| duplicate.confidence))?;
        map.serialize_entry("duplicate_differences", &duplicate.map(|duplicate| &duplicate.differences))?;
        map.end()
    }
}

impl Answer for Deduped {
    const KEYS: &[&str] = &["duplicate_of", "repeat_of", "duplicate_confidence", "duplicate_differences"];
    const COLUMNS: &[AnswerColumn<Self>] = &[
        AnswerColumn::new("duplicate_of", Integer, |row| Some(row_number(row.0.as_ref()?.of))),
        AnswerColumn::new("repeat_of", Integer, |row| Some(row_number(row.0.as_ref()?.repeat_of?))),
        AnswerColumn::new("duplicate_confidence", Float64, |row| {
            Some(Value::Share(row.0.as_ref()?.confidence))
        }),
        AnswerColumn::new("duplicate_differences", List, |row| Some(names(&row.0.as_ref()?.differences))),
    ];
    const HAS_POINT: bool = false;

    fn describe(&self, output: &mut Vec<u8>) -> io::Result<()> {
        let Some(Duplicate { of, repeat_of, confidence, differences }) = &self.0 else { return Ok(()) };
        writeln!(output, "  {:16}row {of}  {confidence:.2}", "duplicate of")?;
        repeat_of.map_or(Ok(()), |row| writeln!(output, "  {:16}row {row}", "repeat of"))?;
        describe_differences(differences, output)
    }

    fn error(&self) -> Option<&RowError> {
        None
    }

    fn point(&self) -> Option<[f64; 2]> {
        None
    }
}

impl Answer for Matched {
    const KEYS: &[&str] = &["match"];
    const COLUMNS: &[AnswerColumn<Self>] = &[
        AnswerColumn::new("match", Integer, |row| Some(row_number(row.found.as_ref()?.row))),
        AnswerColumn::new("match_confidence", Float64, |row| {
            Some(Value::Share(row.found.as_ref()?.confidence))
        }),
        AnswerColumn::new("match_differences", List, |row| Some(names(&row.found.as_ref()?.differences))),
        AnswerColumn::new("match_address", Text, |row| Some(row.found.as_ref()?.address.as_str().into())),
    ];
    const HAS_POINT: bool = false;

    fn describe(&self, output: &mut Vec<u8>) -> io::Result<()> {
        let Some(Match { row, confidence, differences, address }) = &self.found else {
            return writeln!(output, "  no match");
        };
        writeln!(output, "  {:16}row {row}: {}  {confidence:.2}", "match", printable(address))?;
        describe_differences(differences, output)
    }

    fn error(&self) -> Option<&RowError> {
        None
    }

    fn point(&self) -> Option<[f64; 2]> {
        None
    }
}

fn row_number(number: usize) -> Value<'static> {
    Value::Number(number as f64)
}

fn names(differences: &[Difference]) -> Value<'static> {
    Value::List(differences.iter().map(|difference| difference.name().into()).collect(), " ")
}

fn describe_differences(differences: &[Difference], output: &mut Vec<u8>) -> io::Result<()> {
    if differences.is_empty() {
        return Ok(());
    }
    writeln!(output, "  {:16}{}", "differs in", names(differences).into_text())
}
