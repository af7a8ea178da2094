//! pypostal's `parse_address`.

use facteur::{Country, postal};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

use crate::column::Value;
use crate::parser::Parser;
use crate::rows::{Chunk, Row};

/// Splits an address into `(value, label)` pairs with libpostal's labels, as pypostal does.
///
/// `language` is ignored, and so is a `country` that facteur does not read.
#[pyfunction]
#[pyo3(signature = (address, language = None, country = None))]
pub fn parse_address(
    address: &Bound<PyAny>,
    #[allow(unused_variables)] language: Option<&str>,
    country: Option<&str>,
) -> PyResult<Vec<(String, &'static str)>> {
    let py = address.py();
    let text = match address.cast::<PyBytes>() {
        Ok(bytes) => str::from_utf8(bytes.as_bytes()).map_or(Value::NotUnicode, Value::Text),
        Err(_) => Value::of_string(address.cast::<PyString>()?),
    };
    let row = Row::new(text, country.and_then(Country::from_name));
    let components = |parser: &Parser, is_wanted: fn(facteur::Parse) -> bool| {
        let convert = |chunk: &Chunk| {
            Ok(chunk.outcome(0).parse().filter(|&parse| is_wanted(parse)).map(postal::components))
        };
        py.detach(|| parser.map_row(row, convert))
    };
    // These pairs cannot say "abroad", so an address abroad goes to the model that can read it.
    match components(Parser::small()?, |parse| !parse.is_abroad())? {
        Some(french) => Ok(french),
        None => Ok(components(Parser::base()?, |_| true)?.unwrap_or_default()),
    }
}
