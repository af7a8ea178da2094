//! pypostal's `parse_address`.

use facteur::{Country, Parse, postal};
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
    let read_with = |parser: &Parser| {
        let convert = |_: &Chunk, parse: Parse| Ok((postal::components(parse), parse.is_abroad()));
        py.detach(|| parser.map_row(&row, convert))
    };
    let (components, is_abroad) = read_with(Parser::small()?)?;
    // These pairs cannot say "abroad", so such an address goes to the model that can read it.
    if is_abroad { Ok(read_with(Parser::base()?)?.0) } else { Ok(components) }
}
