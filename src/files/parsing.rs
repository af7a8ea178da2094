//! Parses a chunk's rows, and gives each its parse or its error.

use super::answer::RowError;
use super::rows::{Row, Rows};
use crate::parser::{Backend, BackendError, Parse, Parses};

/// What one thread reuses from chunk to chunk.
#[derive(Default)]
pub struct ParseBuffers {
    parses: Parses,
    errors: Vec<Option<RowError>>,
}

impl ParseBuffers {
    /// A failed device or server fails the run, and not a row.
    pub fn parse<'a>(
        &'a mut self,
        rows: &'a Rows,
        backend: &dyn Backend,
    ) -> Result<impl Iterator<Item = (Row<'a>, Result<Parse<'a>, &'a RowError>)> + use<'a>, BackendError>
    {
        let Self { parses, errors } = self;
        let inputs: Vec<_> = rows.iter().map(Row::input).collect();
        backend.parse_many(&inputs, parses)?;
        errors.clear();
        let parsed = rows.iter().zip(parses.iter());
        errors.extend(parsed.map(|(row, parse)| row.fault().cloned().or(parse.err().map(RowError::from))));
        Ok(rows.iter().zip(parses.iter()).zip(&*errors).filter_map(|((row, parse), error)| match error {
            Some(error) => Some((row, Err(error))),
            None => Some((row, Ok(parse.ok()?))),
        }))
    }
}
