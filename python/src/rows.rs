//! Texts with their countries, and the results of a chunk of them.

use facteur::{Country, Input, Parse, Parses};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::column::{Column, Value};

const NOT_UNICODE: &str = "the text is not valid Unicode; it was probably read with the wrong encoding";

/// One text to parse.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub text: Value<'a>,
    country: Result<Option<Country>, UnknownCountry>,
}

#[derive(Clone, Copy)]
struct UnknownCountry;

impl<'a> Row<'a> {
    pub fn new(text: Value<'a>, country: Option<Country>) -> Self {
        Self { text, country: Ok(country) }
    }

    /// `country` is one for all the texts, or a column with one for each.
    pub fn all(texts: &'a Column, country: Option<&Bound<PyAny>>) -> PyResult<Vec<Self>> {
        let texts = texts.values()?;
        let Some(countries) = country.filter(|country| !country.is_instance_of::<PyString>()) else {
            let country = country_argument(country.map(|name| name.extract()).transpose()?)?;
            return Ok(texts.into_iter().map(|text| Self::new(text, country)).collect());
        };
        let countries = Column::read(countries)?;
        let countries = countries.values()?;
        if countries.len() != texts.len() {
            let message = format!("got {} countries for {} texts", countries.len(), texts.len());
            return Err(PyValueError::new_err(message));
        }
        let row = |(text, country)| Self { text, country: read_country(country) };
        Ok(texts.into_iter().zip(countries).map(row).collect())
    }

    /// A row with no text is parsed as an empty one, so that rows and results have the same indexes.
    pub fn input(&self) -> Input<'a> {
        let text = if let Value::Text(text) = self.text { text } else { "" };
        Input { country: self.country.unwrap_or_default(), ..text.into() }
    }
}

pub fn country_argument(name: Option<&str>) -> PyResult<Option<Country>> {
    read_country(name.map_or(Value::Missing, Value::Text))
        .map_err(|error| PyValueError::new_err(error.message()))
}

fn read_country(name: Value) -> Result<Option<Country>, UnknownCountry> {
    match name {
        Value::Missing => Ok(None),
        Value::Text(name) if name.trim().is_empty() => Ok(None),
        // Reading a name is slow next to comparing a code.
        Value::Text(name) => {
            Country::from_code(name).or_else(|| Country::from_name(name)).map(Some).ok_or(UnknownCountry)
        }
        Value::NotUnicode => Err(UnknownCountry),
    }
}

impl UnknownCountry {
    fn message(self) -> String {
        let codes: Vec<_> = Country::all().map(Country::code).collect();
        format!(
            "the country is not one that facteur reads; expected one of {}, or its name",
            codes.join(", ")
        )
    }
}

/// Some rows, and what the parser made of them.
pub struct Chunk<'a> {
    pub rows: &'a [Row<'a>],
    pub parses: &'a Parses,
}

pub enum Outcome<'a> {
    Parsed(Parse<'a>),
    /// With the reason.
    Refused(String),
    Missing,
}

impl<'a> Chunk<'a> {
    pub fn outcome(&self, index: usize) -> Outcome<'a> {
        let Row { text, country } = self.rows[index];
        match (text, country, self.parses.get(index)) {
            (Value::Missing, _, _) => Outcome::Missing,
            (Value::NotUnicode, _, _) => Outcome::Refused(NOT_UNICODE.to_owned()),
            (_, Err(unknown), _) => Outcome::Refused(unknown.message()),
            (_, _, Err(error)) => Outcome::Refused(error.to_string()),
            (_, _, Ok(parse)) => Outcome::Parsed(parse),
        }
    }

    pub fn outcomes(&self) -> impl Iterator<Item = Outcome<'a>> {
        (0..self.rows.len()).map(|index| self.outcome(index))
    }
}

impl<'a> Outcome<'a> {
    pub fn parse(&self) -> Option<Parse<'a>> {
        if let Self::Parsed(parse) = self { Some(*parse) } else { None }
    }

    pub fn error(&self) -> Option<&str> {
        if let Self::Refused(error) = self { Some(error) } else { None }
    }
}
