//! The library's geocoder: from a text or a parse to a judged position.

use std::path::Path;

use super::error::{GeocodeError, IndexError};
use super::reader::IndexFile;
use super::readings::{self, MOST_READINGS};
use super::score::is_real_word;
use super::search::candidates;
use super::street_name::street_in_base;
use super::towns::{lacks_larger_namesake, lacks_town, likely_towns};
use crate::country::gazetteer::Gazetteer;
use crate::geocode::trust::{Wanted, judge};
use crate::geocode::{DEFAULT_CUTOFF, Location, Reason};
use crate::parser::{Address, Input, Parse, ParseError, Parser, Parses};

/// Finds addresses in an index that `facteur index` built. Any number of threads can share one.
///
/// ```no_run
/// let parser = facteur::Parser::new(&facteur::Model::small()?)?;
/// let geocoder = facteur::geocode::Geocoder::open("france.index")?;
/// let (_, location) = geocoder.geocode(&parser, "mr toto 1 rue de la victoire bp 795 paris")?;
/// if let Some(position) = location.position.as_ref().filter(|_| location.is_trusted()) {
///     println!("{} is at {}, {}", position.label, position.lat, position.lon);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Geocoder {
    pub(super) file: IndexFile,
    cutoff: f64,
}

impl Geocoder {
    /// Reads the list of towns. Each town's streets are read and checked when first used, and then kept in memory.
    ///
    /// If the file is written to while it is open, a call that needs a part not yet read fails with
    /// [`IndexError::Overwritten`]. Renaming another file over it, as `facteur index` does, is harmless.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, IndexError> {
        Ok(Self { file: IndexFile::open(path.as_ref())?, cutoff: DEFAULT_CUTOFF })
    }

    /// Reads and checks the whole file. No later call finds it damaged, whatever becomes of it.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, IndexError> {
        let geocoder = Self::open(path)?;
        geocoder.verify()?;
        Ok(geocoder)
    }

    /// Sets the least score that is trusted, in place of [`DEFAULT_CUTOFF`].
    pub fn with_cutoff(self, cutoff: f64) -> Self {
        Self { cutoff, ..self }
    }

    /// Reads the whole file now, so that no later call can find it damaged.
    pub fn verify(&self) -> Result<(), IndexError> {
        self.file.read_all()
    }

    /// Parses a text, and finds where it is.
    pub fn geocode<'a>(
        &self,
        parser: &Parser,
        input: impl Into<Input<'a>>,
    ) -> Result<(Address, Location), GeocodeError> {
        let input = input.into();
        let mut parses = Parses::default();
        parser.parse_into([input], &mut parses).map_err(ParseError::Device)?;
        let parse = parses.get(0).map_err(Clone::clone)?;
        Ok((parse.to_address(), self.locate(parser, input, parse)?))
    }

    /// Finds where `parse` is, which `parser` made of `input`. If the base lacks it and the parser hesitated, the
    /// other readings of `input` are tried too. Fails only if the index is damaged.
    pub fn locate(&self, parser: &Parser, input: Input, parse: Parse) -> Result<Location, IndexError> {
        let location = self.locate_parse(parser.gazetteer(), parse)?;
        if !readings::are_worth_trying(parse, &location) {
            return Ok(location);
        }
        let mut readings = Parses::default();
        // If the device fails, the first reading's verdict stands.
        if parser.readings_into(input, MOST_READINGS, &mut readings).is_err() {
            return Ok(location);
        }
        Ok(self.dated(self.settle(parser.gazetteer(), parse, &readings)?.unwrap_or(location)))
    }

    /// [`locate`](Self::locate), with no other reading tried: for a parse that came from a server.
    pub fn locate_parse(&self, gazetteer: &Gazetteer, parse: Parse) -> Result<Location, IndexError> {
        Ok(self.dated(self.find(&Wanted::new(parse, gazetteer))?))
    }

    fn find(&self, wanted: &Wanted) -> Result<Location, IndexError> {
        let has_no_town = wanted.town.is_none() && wanted.postcode.is_none();
        if let Some(reason) = wanted.refusal().or(has_no_town.then_some(Reason::NoTown)) {
            return Ok(Location::nowhere(reason));
        }
        let directory = &self.file.directory()?;
        let likely = likely_towns(directory, wanted);
        let street = street_in_base(directory, wanted, &likely)?.or(wanted.street);
        let wanted = &Wanted { street, ..*wanted };
        let candidates = candidates(directory, wanted, &likely, self.cutoff)?;
        let location = judge(wanted, &candidates, self.cutoff, |word| is_real_word(directory, wanted, word));
        let is_not_indexed = match &location.position {
            Some(position) => lacks_larger_namesake(directory, wanted, &position.citycode),
            None => location.reason != Some(Reason::Tie) && lacks_town(directory, wanted),
        };
        Ok(if is_not_indexed { Location::nowhere(Reason::NotIndexed) } else { location })
    }

    pub(super) fn settle(
        &self,
        gazetteer: &Gazetteer,
        first: Parse,
        readings: &Parses,
    ) -> Result<Option<Location>, IndexError> {
        readings::settle(first, readings.iter().flatten(), |reading| {
            self.find(&Wanted { is_unsure: false, ..Wanted::new(reading, gazetteer) })
        })
    }
}
