//! A compressed table, for the page's script to read.
//!
//! Each column is a JSON array, gzipped on its own, since its values are more like each other than a row's are.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::Serialize;

#[derive(Default)]
pub struct CompressedTable {
    columns: BTreeMap<String, BufWriter<GzEncoder<Vec<u8>>>>,
    pub records: usize,
}

impl CompressedTable {
    /// Adds a struct, whose fields are the columns, and gives its index.
    pub fn push(&mut self, record: &impl Serialize) -> io::Result<usize> {
        let serde_json::Value::Object(fields) = serde_json::to_value(record)? else {
            return Err(io::Error::other("a record must be a struct"));
        };
        for (name, value) in fields {
            let new_column = || BufWriter::new(GzEncoder::new(Vec::new(), Compression::default()));
            let column = self.columns.entry(name).or_insert_with(new_column);
            column.write_all(if self.records == 0 { b"[" } else { b"," })?;
            serde_json::to_writer(column, &value)?;
        }
        self.records += 1;
        Ok(self.records - 1)
    }

    /// Each column in base64, by name.
    pub fn finish(self) -> io::Result<BTreeMap<String, String>> {
        let mut encoded = BTreeMap::new();
        for (name, mut column) in self.columns {
            column.write_all(b"]")?;
            encoded.insert(name, BASE64_STANDARD.encode(column.into_inner()?.finish()?));
        }
        Ok(encoded)
    }
}
