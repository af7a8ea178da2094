//! The library's errors as Python exceptions. None of them quotes an address.

use std::io;
use std::path::Path;

use facteur::geocode::{DecisionsError, IndexError};
use facteur::{DeviceError, ModelError};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::{PyErr, create_exception};

create_exception!(
    facteur,
    ParseError,
    PyValueError,
    "A text was refused, most often because it is too long."
);

pub fn device_error(error: DeviceError) -> PyErr {
    PyRuntimeError::new_err(facteur::ParseError::Device(error).to_string())
}

pub fn model_error(error: &ModelError) -> PyErr {
    match error {
        ModelError::Read { source, .. } => io::Error::new(source.kind(), format!("{error}: {source}")).into(),
        ModelError::Device { .. } => PyRuntimeError::new_err(error.to_string()),
        _ => PyValueError::new_err(error.to_string()),
    }
}

pub fn decisions_error(error: &DecisionsError, path: &Path) -> PyErr {
    let message = format!("cannot use the decisions in {}: {error}", path.display());
    match error {
        DecisionsError::Read(cause) => io::Error::new(cause.kind(), message).into(),
        _ => PyValueError::new_err(message),
    }
}

pub fn index_error(error: IndexError) -> PyErr {
    match &error {
        IndexError::Read { cause, .. } => io::Error::new(cause.kind(), error.to_string()).into(),
        IndexError::NoIndex { .. } => io::Error::new(io::ErrorKind::NotFound, error.to_string()).into(),
        _ => PyValueError::new_err(error.to_string()),
    }
}
