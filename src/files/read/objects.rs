//! Reads rows from JSON Lines.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::HashMap;
use indexmap::IndexSet;
use serde::de::{Deserializer as _, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::decoding::not_utf8;
use super::options::ReadOptions;
use super::records::{RecordBlock, TextRecord};
use super::table::refusal;
use crate::files::columns::{
    AddressColumns, TableSample, choose, columns_named, detect, point_columns, split_role,
};
use crate::files::error::FileError;
use crate::files::layout::Layout;
use crate::files::limits::MAX_COLUMNS;
use crate::files::own_names::OwnNames;
use crate::files::rows::{Rows, ValueKind};
use crate::files::value::Value;

/// How many bytes of keys a thread remembers the shapes of.
const MAX_CACHED_BYTES: usize = 256 << 10;

pub struct Objects {
    /// The address's keys. With none, it is under `text`, or else under the keys that are named like one.
    wanted: Vec<String>,
    /// For each of those, whether a row has had it. Some rows may lack a key, but if all do it is mistyped.
    seen: Vec<AtomicBool>,
    has_points: bool,
    own: OwnNames,
    /// When the output is a table, its columns: every row's keys.
    columns: Option<IndexSet<String>>,
    /// For a line that is not a JSON object, which is kept as text.
    bad_line: Arc<Layout>,
}

/// What follows from one list of keys.
struct Shape {
    layout: Arc<Layout>,
    /// Why such rows have no address.
    lack: Option<String>,
}

/// What one thread reuses from row to row.
#[derive(Default)]
pub struct ObjectBuffers {
    /// The current row's keys as they are written, each followed by a comma.
    keys: String,
    values: Vec<Range<usize>>,
    shapes: HashMap<String, Shape>,
    cached_bytes: usize,
}

impl Objects {
    pub fn new(options: &ReadOptions, own: &OwnNames) -> Self {
        let wanted = &options.columns[..];
        let seen = wanted.iter().map(|_| AtomicBool::new(false)).collect();
        Self {
            wanted: wanted.into(),
            seen,
            has_points: options.has_points,
            own: own.clone(),
            columns: None,
            bad_line: Layout::of_lines(own).into(),
        }
    }

    /// Which keys the first line's address is under, when that was found from their names.
    pub fn remark(&self, first_line: &str) -> Option<String> {
        let mut buffers = ObjectBuffers::default();
        buffers.read(first_line).ok()?;
        let Shape { layout, lack } = self.shape(&buffers.keys);
        let is_detected = self.wanted.is_empty()
            && lack.is_none()
            && layout.address.indexes().all(|at| layout.names[at] != "text");
        is_detected.then(|| layout.address.remark(&layout.names))
    }

    pub fn set_columns(&mut self, columns: IndexSet<String>) {
        self.columns = Some(columns);
        self.bad_line = self.placed(Layout::of_lines(&self.own));
    }

    /// To call once rows have been read to the end.
    pub fn check_wanted_keys(&self) -> Result<(), FileError> {
        match self.wanted.iter().zip(&self.seen).find(|(_, seen)| !seen.load(Ordering::Relaxed)) {
            Some((key, _)) => Err(FileError::Usage(format!("no row has the key {key:?}"))),
            None => Ok(()),
        }
    }

    pub fn decode(&self, block: &RecordBlock, buffers: &mut ObjectBuffers, rows: &mut Rows) {
        for TextRecord { line, text, is_garbled, .. } in block.iter() {
            let fault = match buffers.read(text) {
                _ if is_garbled => not_utf8(line),
                Ok(()) => {
                    self.push_row(line, text, buffers, rows);
                    continue;
                }
                Err(error) => {
                    // The parser saw this line alone, so its own line number would mislead.
                    let cause = error.to_string().replace(" at line 1 column ", " at column ");
                    format!("line {line} is not the expected JSON: {cause}")
                }
            };
            rows.push_value(text, ValueKind::Text);
            rows.end_row(line, &self.bad_line, Some(fault));
        }
    }

    fn push_row(&self, line: usize, json: &str, buffers: &mut ObjectBuffers, rows: &mut Rows) {
        let ObjectBuffers { keys, values, shapes, cached_bytes } = buffers;
        let shape = match shapes.get(keys) {
            Some(shape) => shape,
            None => {
                *cached_bytes += keys.len();
                if *cached_bytes > MAX_CACHED_BYTES {
                    shapes.clear();
                    *cached_bytes = keys.len();
                }
                shapes.entry(keys.clone()).or_insert(self.shape(keys))
            }
        };
        let Layout { names, address, .. } = &*shape.layout;
        let lack_at = |index: usize| match &json[values[index].clone()] {
            "null" if self.wanted.is_empty() && address.is_only(index) => {
                Some(format!("has null under {:?}", names[index]))
            }
            value if is_no_text(value) => Some(format!("has no text under {:?}", names[index])),
            _ => None,
        };
        let lack = shape.lack.clone().or_else(|| address.indexes().find_map(lack_at));
        rows.push_values(json, values.iter().cloned(), ValueKind::Json);
        rows.end_row(line, &shape.layout, lack.map(|lack| format!("line {line} {lack}")));
    }

    /// `keys` is as in `ObjectBuffers`.
    fn shape(&self, keys: &str) -> Shape {
        let has_own_error = keys.ends_with(OWN_ERROR);
        let list = format!("[{}]", keys.trim_end_matches([',', OWN_ERROR]));
        let raw_keys: Vec<&RawValue> = serde_json::from_str(&list).unwrap_or_default();
        let names: Vec<_> =
            raw_keys.iter().map(|key| Value::from_json(key.get()).into_text().into_owned()).collect();
        let stale = self.own.stale_keys(&names, has_own_error);
        let (address, lack) =
            match self.address(TableSample { headings: &names, rows: &[], excluded: &stale }) {
                Ok(address) => (address, None),
                Err(lack) => (AddressColumns::default(), Some(lack.to_string())),
            };
        Shape { layout: self.placed(Layout::new(names, address, &stale, &self.own)), lack }
    }

    fn address(&self, sample: TableSample) -> Result<AddressColumns, FileError> {
        let keys = sample.headings;
        let lack = FileError::Content;
        if self.has_points {
            let columns = point_columns(keys, &self.wanted, sample.excluded);
            self.seen.iter().for_each(|seen| _ = seen.fetch_or(columns.is_ok(), Ordering::Relaxed));
            return columns.map_err(|error| lack(format!("has no clear point; {error}")));
        }
        if self.wanted.is_empty() {
            let detected = || detect(sample, &[]).map(|detected| detected.address);
            let Some(text) = keys.iter().rposition(|key| key == "text") else {
                return detected()
                    .map_err(|undecided| lack(format!("has no \"text\"; {}", refusal(undecided, keys))));
            };
            // In our own output, `text` was joined from the keys that the user may since have corrected.
            let joined_from = (!sample.excluded.is_empty()).then(detected).and_then(Result::ok);
            let joined_from = joined_from.filter(|keys| keys.has_street() && !keys.contains(text));
            return Ok(joined_from.unwrap_or_else(|| AddressColumns::only(text)));
        }
        let mut chosen = Vec::new();
        for (wanted, seen) in self.wanted.iter().zip(&self.seen) {
            let (role, name) = split_role(wanted);
            if let Some(index) = columns_named(keys, name).pop() {
                seen.store(true, Ordering::Relaxed);
                chosen.push((index, role));
            }
        }
        if chosen.is_empty() {
            return Err(lack(format!("has none of the keys {:?}", self.wanted)));
        }
        choose(sample, &chosen)
            .map_err(|undecided| lack(format!("has no clear address; {}", refusal(undecided, keys))))
    }

    /// Gives each key its position among the output table's columns.
    fn placed(&self, mut layout: Layout) -> Arc<Layout> {
        if let Some(columns) = &self.columns {
            layout
                .kept
                .retain_mut(|kept| columns.get_index_of(&kept.key).map(|at| kept.position = at).is_some());
            layout.kept.sort_by_key(|kept| kept.position);
        }
        layout.into()
    }
}

/// An array, an object, or a string with an escape that stands for no character.
fn is_no_text(json: &str) -> bool {
    json.starts_with(['[', '{']) || (json.contains("\\u") && matches!(Value::from_json(json), Value::Json(_)))
}

/// Ends the list of keys when `error` holds what we write there, which makes it another shape.
const OWN_ERROR: char = '!';

impl ObjectBuffers {
    /// Finds an object's keys and values, and decodes neither.
    fn read(&mut self, json: &str) -> serde_json::Result<()> {
        self.keys.clear();
        self.values.clear();
        let mut deserializer = serde_json::Deserializer::from_str(json);
        deserializer.deserialize_map(Members { buffers: self, json })?;
        deserializer.end()
    }
}

struct Members<'a> {
    buffers: &'a mut ObjectBuffers,
    json: &'a str,
}

impl<'de> Visitor<'de> for Members<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<Map: MapAccess<'de>>(self, mut map: Map) -> Result<(), Map::Error> {
        let ObjectBuffers { keys, values, .. } = self.buffers;
        let mut has_own_error = false;
        while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            if values.len() == MAX_COLUMNS {
                return Err(serde::de::Error::custom(format_args!("it has more than {MAX_COLUMNS} keys")));
            }
            let value = value.get();
            let start = value.as_ptr().addr() - self.json.as_ptr().addr();
            values.push(start..start + value.len());
            keys.extend([key.get(), ","]);
            has_own_error |=
                key.get() == "\"error\"" && value.starts_with("{\"code\":") && value.contains("\"message\":");
        }
        keys.extend(has_own_error.then_some(OWN_ERROR));
        Ok(())
    }
}
