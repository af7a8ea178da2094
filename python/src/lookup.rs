//! The arguments and results of `Geocoder.suggest` and `Geocoder.reverse`.

use facteur::geocode::{
    Coordinates, Feature, Filters, Found, Geocoder, IndexError, MAX_LIMIT, MAX_RADIUS, ReverseOptions,
};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyDict;

use crate::error::index_error;

pub fn point(lat: f64, lon: f64) -> PyResult<Coordinates> {
    Coordinates::new(lat, lon).ok_or_else(|| {
        PyValueError::new_err("a latitude must be from -90 to 90, and a longitude from -180 to 180")
    })
}

pub fn limit(limit: usize) -> PyResult<usize> {
    let error = || PyValueError::new_err(format!("limit must be from 1 to {MAX_LIMIT}"));
    (1..=MAX_LIMIT).contains(&limit).then_some(limit).ok_or_else(error)
}

/// With no bound on the steps, so that the results are always exact.
pub fn reverse_options(
    count: usize,
    radius: f64,
    keywords: Option<&Bound<PyDict>>,
) -> PyResult<ReverseOptions> {
    if !(0.0..=MAX_RADIUS).contains(&radius) {
        return Err(PyValueError::new_err(format!("radius must be from 0 to {MAX_RADIUS} metres")));
    }
    Ok(ReverseOptions { limit: limit(count)?, radius, filters: filters(keywords)?, max_steps: usize::MAX })
}

/// From keyword arguments, each a text, several, or `None`.
pub fn filters(keywords: Option<&Bound<PyDict>>) -> PyResult<Filters> {
    let mut filters = Filters::default();
    for (name, value) in keywords.into_iter().flatten() {
        let values = match value.extract::<Option<String>>() {
            Ok(one) => Vec::from_iter(one),
            Err(_) => value.extract::<Vec<String>>()?,
        };
        match name.extract::<String>()?.as_str() {
            "type" => {
                filters.kinds = serde_json::from_value(values.into())
                    .map_err(|error| PyValueError::new_err(format!("type: {error}")))?;
            }
            "postcode" => filters.postcodes = values,
            "citycode" => filters.citycodes = values,
            "department" => filters.departments = values,
            "town" => filters.towns = values,
            other => return Err(PyTypeError::new_err(format!("unexpected keyword argument '{other}'"))),
        }
    }
    Ok(filters)
}

/// Runs a look-up without the GIL, and gives a list of `facteur.location.Feature`.
pub fn features<'py, 'a>(
    py: Python<'py>,
    geocoder: &'a Geocoder,
    look_up: impl FnOnce(&'a Geocoder) -> Result<Found<'a>, IndexError> + Send,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    static CLASS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let class = CLASS.import(py, "facteur.location", "Feature")?;
    let found = py.detach(|| look_up(geocoder)).map_err(index_error)?;
    found.features.iter().map(|feature| class.call((), Some(&members(py, feature)?))).collect()
}

fn members<'py>(py: Python<'py>, feature: &Feature) -> PyResult<Bound<'py, PyDict>> {
    let members = PyDict::new(py);
    let texts = [
        ("label", &*feature.label()),
        ("type", feature.kind.name()),
        ("id", &feature.id()),
        ("name", &feature.name()),
        ("number", &feature.number()),
        ("street", feature.street),
        ("postcode", feature.postcode),
        ("town", feature.town),
        ("citycode", feature.citycode),
        ("district", feature.district),
        ("former_town", feature.former_town),
        ("former_citycode", feature.former_citycode),
        ("context", &feature.context()),
    ];
    texts.into_iter().try_for_each(|(name, text)| members.set_item(name, text))?;
    let (x, y) = feature.projected().unzip();
    let numbers = [
        ("lat", Some(feature.lat)),
        ("lon", Some(feature.lon)),
        ("distance", feature.distance),
        ("score", Some(feature.score)),
        ("importance", Some(feature.importance().map_err(index_error)?)),
        ("x", x),
        ("y", y),
    ];
    numbers.into_iter().try_for_each(|(name, number)| members.set_item(name, number))?;
    members.set_item("town_addresses", feature.town_addresses().map_err(index_error)?)?;
    members.set_item("ban_id", feature.ban_id().map_err(index_error)?)?;
    Ok(members)
}
