//! What follows from a table's header, or from the keys of a JSON object. It is worked out once, not for each row.

use std::collections::{HashMap, HashSet};

use super::columns::AddressColumns;
use super::own_names::OwnNames;

pub struct Layout {
    pub names: Vec<String>,
    pub address: AddressColumns,
    /// The columns that the output keeps: all but the results of an earlier run.
    pub kept: Vec<KeptColumn>,
    /// Those by which the report names a row. Found when first needed.
    #[cfg(feature = "geocode")]
    pub name_columns: std::sync::OnceLock<Vec<usize>>,
    /// Found when rows are first compared.
    #[cfg(feature = "geocode")]
    pub addressee_columns: std::sync::OnceLock<AddresseeColumns>,
}

/// The columns that say whom a row is about.
#[cfg(feature = "geocode")]
pub struct AddresseeColumns {
    pub names: Vec<usize>,
    /// Those that may hold a name, an id or a phone number, as `Compte` and `Contact` do.
    pub contacts: Vec<usize>,
}

pub struct KeptColumn {
    pub index: usize,
    /// Where it goes in an output table. `kept` is in this order.
    pub position: usize,
    /// Its name, made distinct and not blank.
    pub key: String,
    /// What comes before its value in JSON Lines: `"key":`. Programs rely on our keys, so this one gives way.
    pub json_prefix: String,
}

impl Layout {
    /// `stale` are the indexes of an earlier run's results.
    pub fn new(names: Vec<String>, address: AddressColumns, stale: &[usize], own: &OwnNames) -> Self {
        let indexes = (0..names.len()).filter(|index| !stale.contains(index) || address.contains(*index));
        let indexes: Vec<_> = indexes.collect();
        let keys = distinct_keys(indexes.iter().map(|&index| (index, names[index].as_str())));
        let kept_column = |(position, (&index, key)): (usize, (&usize, &String))| {
            let is_taken =
                |name: &str| own.has_key(name) || (name != key && keys.iter().any(|key| key == name));
            let json_prefix = json_prefix(&prefixed("input_", key, is_taken));
            KeptColumn { index, position, key: key.clone(), json_prefix }
        };
        let kept = indexes.iter().zip(&keys).enumerate().map(kept_column).collect();
        Self {
            names,
            address,
            kept,
            #[cfg(feature = "geocode")]
            name_columns: Default::default(),
            #[cfg(feature = "geocode")]
            addressee_columns: Default::default(),
        }
    }

    /// For rows that are nothing but an address.
    pub fn of_lines(own: &OwnNames) -> Self {
        Self::new(vec!["text".into()], AddressColumns::only(0), &[], own)
    }

    pub fn kept_names(&self) -> Vec<String> {
        self.kept.iter().map(|column| self.names[column.index].clone()).collect()
    }
}

/// Keys of JSON for these columns, given by index and name.
pub fn distinct_keys<'a>(columns: impl Iterator<Item = (usize, &'a str)>) -> Vec<String> {
    let mut counts = HashMap::new();
    let mut keys = HashSet::new();
    let key_of = |(index, name): (usize, &'a str)| {
        let count = counts.entry(name).and_modify(|count| *count += 1).or_insert(1);
        let key = match *count {
            _ if name.trim().is_empty() => nameless(index),
            1 | 2 => name.to_owned(),
            count => format!("{name} {count}"),
        };
        let key = prefixed("other_", &key, |key| keys.contains(key));
        keys.insert(key.clone());
        key
    };
    columns.map(key_of).collect()
}

pub fn json_prefix(key: &str) -> String {
    format!("{}:", serde_json::Value::from(key))
}

pub fn nameless(index: usize) -> String {
    format!("column {}", index + 1)
}

/// `name`, with `prefix` before it as many times as it takes to be free.
pub fn prefixed(prefix: &str, name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut name = name.to_owned();
    while is_taken(&name) {
        name.insert_str(0, prefix);
    }
    name
}
