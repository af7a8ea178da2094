//! Texts with what the caller knows of them, and the results of a chunk of them.

use arrow_array::RecordBatch;
use facteur::internal::tables::{
    AddressColumns, Answer, ResultColumns, Role, is_another_country, plain_words, results_batch,
};
use facteur::{Cell, CellKind, Country, Input, Parse, Parses};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::column::{Column, Value, arrow_error};

const NOT_UNICODE: &str = "the text is not valid Unicode; it was probably read with the wrong encoding";

/// One text to parse.
pub struct Row<'a> {
    text: Value<'a>,
    country: Option<Country>,
    /// The text with its postcode, its INSEE code or a country that facteur does not read, as a table's cells.
    joined: Option<Box<(String, Vec<Cell>)>>,
}

impl<'a> Row<'a> {
    pub fn new(text: Value<'a>, country: Option<Country>) -> Self {
        Self { text, country, joined: None }
    }

    /// Unlike a column's value, an argument that makes no sense is an error. Any but `text` may be empty.
    pub fn of_arguments(
        text: Value<'a>,
        country: Option<&str>,
        postcode: &str,
        citycode: &str,
    ) -> PyResult<Self> {
        let row = Self::of_cells(text, checked_country(country)?, postcode, citycode);
        let is_abroad = row.country.map_or(country.is_some(), |country| country != Country::FRANCE);
        let has_code = row.input().cells.iter().any(|cell| cell.kind == CellKind::Citycode);
        if !citycode.trim().is_empty() && matches!(text, Value::Text(_)) && !has_code && !is_abroad {
            return Err(PyValueError::new_err(
                "citycode must be a commune's INSEE code, such as 29019 or 2A004",
            ));
        }
        Ok(row)
    }

    /// `country` is one for all the texts, or a column with one for each.
    pub fn all(texts: &'a Column, country: Option<&Bound<PyAny>>) -> PyResult<Vec<Self>> {
        let texts = texts.values()?;
        let Some(countries) = country.filter(|country| !country.is_instance_of::<PyString>()) else {
            let country = checked_country(country.map(|name| name.extract()).transpose()?)?;
            let known = read_country(country);
            let row = |text| {
                if known.is_some() { Self::new(text, known) } else { Self::of_cells(text, country, "", "") }
            };
            return Ok(texts.into_iter().map(row).collect());
        };
        let countries = Column::read(countries)?;
        let countries = countries.values()?;
        if countries.len() != texts.len() {
            let message = format!("got {} countries for {} texts", countries.len(), texts.len());
            return Err(PyValueError::new_err(message));
        }
        let row = |(text, country)| match country {
            Value::Text(name) => Self::of_cells(text, name, "", ""),
            Value::Missing => Self::new(text, None),
            Value::NotUnicode => Self::new(Value::NotUnicode, None),
        };
        Ok(texts.into_iter().zip(countries).map(row).collect())
    }

    fn of_cells(text: Value<'a>, country_name: &str, postcode: &str, citycode: &str) -> Self {
        let country = read_country(country_name);
        let others = [postcode, if country.is_some() { "" } else { country_name }, citycode];
        let (Value::Text(line), false) = (text, others.iter().all(|cell| cell.trim().is_empty())) else {
            return Self::new(text, country);
        };
        let columns = AddressColumns::of_roles(&[Role::Line, Role::Postcode, Role::Country, Role::Citycode]);
        let value_of = |index: usize| index.checked_sub(1).map_or(line, |other| others[other]).into();
        let (mut joined, mut cells) = Default::default();
        let country = columns.join(value_of, country, &mut joined, &mut cells);
        Self { text, country, joined: Some((joined, cells).into()) }
    }

    /// A row with no text is parsed as an empty one, so that rows and results have the same indexes.
    pub fn input(&self) -> Input<'_> {
        let (text, cells) = match (&self.joined, self.text) {
            (Some(joined), _) => (joined.0.as_str(), &joined.1[..]),
            (None, Value::Text(text)) => (text, &[][..]),
            (None, _) => ("", &[][..]),
        };
        Input { text, country: self.country, cells }
    }
}

fn read_country(name: &str) -> Option<Country> {
    // Reading a name is slow next to comparing a code.
    Country::from_code(name).or_else(|| Country::from_name(Some(name).filter(|name| !name.is_empty())?))
}

/// Refuses what is no country's code or name, since a slip would mark every address as abroad.
fn checked_country(name: Option<&str>) -> PyResult<&str> {
    let name = name.unwrap_or_default().trim();
    let is_code = (2..=3).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_alphabetic());
    if name.is_empty() || is_code || is_another_country(&plain_words(name)) {
        return Ok(name);
    }
    known_country(name).map(|_| name)
}

pub fn known_country(name: &str) -> PyResult<Country> {
    read_country(name).ok_or_else(|| {
        let codes: Vec<_> = Country::all().map(Country::code).collect();
        PyValueError::new_err(format!(
            "unknown country; expected a code, such as one of {}",
            codes.join(", ")
        ))
    })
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
        match (self.rows[index].text, self.parses.get(index)) {
            (Value::Missing, _) => Outcome::Missing,
            (Value::NotUnicode, _) => Outcome::Refused(NOT_UNICODE.to_owned()),
            (_, Err(error)) => Outcome::Refused(error.to_string()),
            (_, Ok(parse)) => Outcome::Parsed(parse),
        }
    }

    pub fn outcomes(&self) -> impl Iterator<Item = Outcome<'a>> {
        (0..self.rows.len()).map(|index| self.outcome(index))
    }

    /// The columns that the command adds to a table. `answers` has one for each row, or none.
    pub fn to_batch<A: Answer>(
        &self,
        results: &ResultColumns,
        answers: &[Option<A>],
    ) -> PyResult<RecordBatch> {
        let outcomes: Vec<_> = self.outcomes().collect();
        let rows = outcomes.iter().enumerate().map(|(index, outcome)| {
            (outcome.parse(), outcome.error(), answers.get(index).and_then(Option::as_ref))
        });
        results_batch(results, rows).map_err(arrow_error)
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
