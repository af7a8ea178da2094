//! Reads rows from JSON Lines.

use std::borrow::Cow;

use super::cell::Cell;
use super::columns::{is_address, join, same_name};
use super::error::InputError;
use super::lines::{Line, Lines};
use super::row::{Object, Record, Row};

pub struct Objects {
    lines: Lines,
    /// The address's keys. With none, it is under `text`, or else the only plausible key.
    wanted: Vec<String>,
    /// Of those, once there has been a row. Some rows may lack a key, but if all do it is mistyped.
    never_seen: Option<Vec<String>>,
}

impl Objects {
    pub fn new(lines: Lines, wanted: &[String]) -> Self {
        Self { lines, wanted: wanted.into(), never_seen: None }
    }

    /// Empty only at the end.
    pub fn next(&mut self, most: usize) -> Result<Vec<Row>, InputError> {
        while let lines = self.lines.next(most)?
            && !lines.is_empty()
        {
            let rows: Vec<_> =
                lines.iter().filter(|line| !line.is_blank()).map(|line| self.row(line)).collect();
            if !rows.is_empty() {
                return Ok(rows);
            }
        }
        match self.never_seen.take().as_deref() {
            Some([key, ..]) => Err(InputError::Usage(format!("no row has the key {key:?}"))),
            _ => Ok(Vec::new()),
        }
    }

    fn row(&mut self, line: &Line) -> Row {
        let object: Object = match line.json() {
            Ok(object) => object,
            Err(fault) => return line.faulty(fault),
        };
        let never_seen = self.never_seen.get_or_insert_with(|| self.wanted.clone());
        never_seen.retain(|name| !object.keys().any(|key| same_name(key, name)));
        let (text, fault) = match address(&object, &self.wanted) {
            Ok(text) => (text, None),
            Err(lack) => (String::new(), Some(format!("line {} {lack}", line.number))),
        };
        Row { number: line.number, text, fault, record: Record::Object(object) }
    }
}

fn address(object: &Object, wanted: &[String]) -> Result<String, String> {
    let entries: Vec<_> = if wanted.is_empty() {
        let text = object.get_key_value("text");
        text.map_or_else(|| object.iter().filter(|(key, _)| is_address(key)).collect(), |text| vec![text])
    } else {
        let find = |name: &String| {
            object.get_key_value(name).or_else(|| object.iter().find(|(key, _)| same_name(key, name)))
        };
        wanted.iter().filter_map(find).collect()
    };
    match (wanted, &entries[..]) {
        ([], [(key, value)]) if value.get() == "null" => return Err(format!("has null under {key:?}")),
        ([], [_]) => {}
        ([], _) => return Err("has no \"text\"; name the address's key with --column".into()),
        (_, []) => return Err(format!("has none of the keys {wanted:?}")),
        _ => {}
    }
    let is_no_text =
        |json: &str| json.starts_with(['[', '{', '"']) && !matches!(cell_of(json), Cell::Text(_));
    if let Some((key, _)) = entries.iter().find(|(_, value)| is_no_text(value.get())) {
        return Err(format!("has no text under {key:?}"));
    }
    Ok(join(
        entries
            .iter()
            .map(|(key, value)| (key.as_str(), Cow::Owned(cell_of(value.get()).text().into_owned()))),
    ))
}

/// Arrays and objects stay as their JSON.
pub fn cell_of(json: &str) -> Cell {
    match json {
        "null" => Cell::Empty,
        "true" | "false" => Cell::Bool(json == "true"),
        _ => match json.parse::<f64>() {
            Ok(number) if number.to_string() == json => Cell::Number(number, None),
            _ => serde_json::from_str(json).map_or_else(|_| Cell::Untyped(json.into()), Cell::Text),
        },
    }
}
