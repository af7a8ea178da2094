//! pypostal's `parse_address` and `expand_address`.

use facteur::internal::tables::expand;
use facteur::{Country, Gazetteer, Parse, postal};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyString};

use crate::column::Value;
use crate::parser::Parser;
use crate::rows::Row;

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
    read(address, country.and_then(Country::from_name), postal::components)
}

/// Gives a few normal forms. Two texts are one address if they have a form in common.
///
/// `languages` and pypostal's other options are ignored.
#[pyfunction]
#[pyo3(signature = (address, languages = None, **options))]
pub fn expand_address(
    address: &Bound<PyAny>,
    #[allow(unused_variables)] languages: Option<&Bound<PyAny>>,
    #[allow(unused_variables)] options: Option<&Bound<PyDict>>,
) -> PyResult<Vec<String>> {
    read(address, None, |parse| expand(parse, Gazetteer::built_in()))
}

fn read<T: Send>(address: &Bound<PyAny>, country: Option<Country>, convert: fn(Parse) -> T) -> PyResult<T> {
    let py = address.py();
    let text = match address.cast::<PyBytes>() {
        Ok(bytes) => str::from_utf8(bytes.as_bytes()).map_or(Value::NotUnicode, Value::Text),
        Err(_) => Value::of_string(address.cast::<PyString>()?),
    };
    let row = Row::new(text, country);
    let parser = Parser::small()?;
    py.detach(|| parser.map_row(&row, |_, parse| Ok(convert(parse))))
}
