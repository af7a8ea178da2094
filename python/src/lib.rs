//! The native half of the Python package: conversions between Python, Arrow and the library.
//!
//! A call on many texts reads a `column`, makes `rows` of it, and has `parser` share them among `threads`.
//! Each chunk of results then becomes `address` objects or part of a `table`. A whole `frame` is read as a file is.

mod address;
mod column;
mod error;
mod frame;
mod geocoder;
mod lookup;
mod matching;
mod parser;
mod postal;
mod rows;
mod table;
mod threads;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;
    use std::io::Write;
    use std::process::ExitCode;

    use pyo3::prelude::*;
    use pyo3::types::PyString;

    #[pymodule_export]
    use crate::address::{Address, Span};
    #[pymodule_export]
    use crate::error::ParseError;
    #[pymodule_export]
    use crate::geocoder::Geocoder;
    #[pymodule_export]
    use crate::matching::{Likeness, compare, dedupe_table, match_table};
    #[pymodule_export]
    use crate::parser::Parser;
    #[pymodule_export]
    use crate::postal::{expand_address, parse_address};
    #[pymodule_export]
    use crate::table::Table;

    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");

    /// Parses one address with the default model. Raises `ParseError` if the text is refused.
    #[pyfunction]
    #[pyo3(signature = (text, *, country = None))]
    fn parse(text: &Bound<PyString>, country: Option<&str>) -> PyResult<Address> {
        Parser::small()?.parse(text, country)
    }

    /// Parses texts on all cores, in order. A missing text gives `None`, and a refused one an address with an `error`.
    #[pyfunction]
    #[pyo3(signature = (texts, *, country = None))]
    fn parse_many(texts: &Bound<PyAny>, country: Option<&Bound<PyAny>>) -> PyResult<Vec<Option<Address>>> {
        Parser::small()?.parse_many(texts, country)
    }

    /// Parses a column of texts on all cores, into an Arrow table with a column for each label.
    #[pyfunction]
    #[pyo3(signature = (column, *, country = None, normalized = false))]
    fn parse_arrow(
        column: &Bound<PyAny>,
        country: Option<&Bound<PyAny>>,
        normalized: bool,
    ) -> PyResult<Table> {
        Parser::small()?.parse_arrow(column, country, normalized)
    }

    /// Finds a table's address as the command does, and gives its columns followed by those of `parse_arrow`.
    #[pyfunction]
    #[pyo3(signature = (frame, *, columns = None, country = None, prefix = "", normalized = false, postal_lines = false))]
    fn parse_table<'py>(
        frame: &Bound<'py, PyAny>,
        columns: Option<&Bound<'py, PyAny>>,
        country: Option<&str>,
        prefix: &str,
        normalized: bool,
        postal_lines: bool,
    ) -> PyResult<Table> {
        Parser::small()?.parse_table(frame, columns, country, prefix, normalized, postal_lines)
    }

    /// Runs the `facteur` command, and returns its exit status.
    #[pyfunction]
    fn run_command(py: Python, arguments: Vec<OsString>) -> u8 {
        let status = py.detach(|| facteur::internal::run(arguments));
        // Rust does this when its own `main` returns.
        std::io::stdout().flush().ok();
        // An `ExitCode` can be compared, but does not give its number.
        (0..=u8::MAX).find(|&number| ExitCode::from(number) == status).unwrap_or(1)
    }
}
