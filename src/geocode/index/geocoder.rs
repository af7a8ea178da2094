//! The library's geocoder: from a text or a parse to a judged position.

use std::collections::BTreeSet;
use std::path::Path;

use super::error::{GeocodeError, IndexError};
use super::reader::IndexFile;
use super::search::candidates;
use crate::country::france::departments::department_of_citycode;
use crate::country::gazetteer::Gazetteer;
use crate::country::label::{NOM_VOIE, NUMERO};
use crate::geocode::trust::{Wanted, judge};
use crate::geocode::{DEFAULT_CUTOFF, Kind, Location, Position, Reason};
use crate::parser::{Address, Input, Parse, ParseError, Parser, Parses};

/// From this confidence up, the parser has no other reading worth a second forward pass.
const SURE_CONFIDENCE: f32 = 0.9;
const READINGS: usize = 4;
/// A reading less likely than this is not taken, even if the base has such an address.
const LEAST_READING_CONFIDENCE: f32 = 0.02;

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
    file: IndexFile,
    departments: BTreeSet<String>,
    cutoff: f64,
}

impl Geocoder {
    /// Maps the file into memory, and checks its list of towns. Each town's streets are checked when first used.
    ///
    /// While it is open, replace the file only by renaming another over it, as `facteur index` does. Writing to it
    /// can crash the program. One that runs for long should [`load`](Self::load) it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, IndexError> {
        Self::new(IndexFile::map(path.as_ref())?)
    }

    /// Copies the whole file into memory, and checks all of it. No later call fails, whatever becomes of the file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, IndexError> {
        let geocoder = Self::new(IndexFile::copy(path.as_ref())?)?;
        geocoder.verify()?;
        Ok(geocoder)
    }

    fn new(file: IndexFile) -> Result<Self, IndexError> {
        let towns = file.directory()?.towns;
        let mut departments: Vec<_> =
            towns.iter().filter_map(|town| department_of_citycode(town.citycode())).collect();
        departments.dedup();
        let departments = departments.into_iter().map(str::to_owned).collect();
        Ok(Self { file, departments, cutoff: DEFAULT_CUTOFF })
    }

    /// Sets the least score that is trusted, in place of [`DEFAULT_CUTOFF`].
    pub fn with_cutoff(self, cutoff: f64) -> Self {
        Self { cutoff, ..self }
    }

    /// Reads the whole file now, so that no later call can find it damaged.
    pub fn verify(&self) -> Result<(), IndexError> {
        let directory = self.file.directory()?;
        (0..directory.towns.len() as u32).try_for_each(|town| directory.streets(town).map(drop))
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

    /// Finds where `parse` is, which `parser` made of `input`. If it is not trusted and the parser hesitated, the
    /// other readings of `input` are tried too. Fails only if the index is damaged.
    pub fn locate(&self, parser: &Parser, input: Input, parse: Parse) -> Result<Location, IndexError> {
        let location = self.locate_parse(parser.gazetteer(), parse)?;
        let is_final =
            matches!(location.reason, None | Some(Reason::Tie | Reason::Abroad | Reason::NotIndexed));
        if is_final || parse.confidence() >= SURE_CONFIDENCE || holds_several_addresses(parse) {
            return Ok(location);
        }
        Ok(self.settle_reading(parser, input, parse)?.unwrap_or(location))
    }

    /// [`locate`](Self::locate), with no other reading tried: for a parse that came from a server.
    pub fn locate_parse(&self, gazetteer: &Gazetteer, parse: Parse) -> Result<Location, IndexError> {
        self.find(&Wanted::new(parse, gazetteer))
    }

    fn find(&self, wanted: &Wanted) -> Result<Location, IndexError> {
        if let Some(reason) = wanted.refusal().or_else(|| self.refusal(wanted)) {
            return Ok(Location::nowhere(reason));
        }
        let directory = self.file.directory()?;
        let candidates = candidates(&directory, wanted, self.cutoff)?;
        if candidates.is_empty() && wanted.department.is_some_and(|code| !self.departments.contains(code)) {
            return Ok(Location::nowhere(Reason::NotIndexed));
        }
        Ok(judge(wanted, &candidates, self.cutoff, |word| directory.has_street_word(word)))
    }

    fn refusal(&self, wanted: &Wanted) -> Option<Reason> {
        if wanted.town.is_none() && wanted.postcode.is_none() {
            return Some(Reason::NoTown);
        }
        let is_indexed =
            |code: &str| department_of_citycode(code).is_some_and(|code| self.departments.contains(code));
        if is_indexed(wanted.parse.citycode()) {
            return None;
        }
        let communes = wanted.communes();
        (!communes.is_empty() && !communes.iter().any(|code| is_indexed(code.as_str())))
            .then_some(Reason::NotIndexed)
    }

    /// The likeliest reading that the base holds, unless another one leads somewhere else.
    fn settle_reading(
        &self,
        parser: &Parser,
        input: Input,
        first: Parse,
    ) -> Result<Option<Location>, IndexError> {
        let mut readings = Parses::default();
        // If the device fails, the first reading's verdict stands, and it trusts nothing.
        if parser.readings_into(input, READINGS, &mut readings).is_err() {
            return Ok(None);
        }
        let mut settled = None::<Location>;
        for reading in readings.iter().flatten() {
            let drops_a_part = [NUMERO, NOM_VOIE]
                .iter()
                .any(|label| first.field(label).is_some() && reading.field(label).is_none());
            if reading.confidence() < LEAST_READING_CONFIDENCE
                || drops_a_part
                || holds_several_addresses(reading)
            {
                continue;
            }
            let location =
                self.find(&Wanted { is_unsure: false, ..Wanted::new(reading, parser.gazetteer()) })?;
            let Some(position) = location.position.as_ref().filter(|_| location.is_trusted()) else {
                continue;
            };
            match settled.as_ref().and_then(|settled| settled.position.as_ref()) {
                None if position.kind != Kind::Municipality => settled = Some(location),
                Some(likelier) if !agree(likelier, position) => return Ok(None),
                _ => {}
            }
        }
        Ok(settled)
    }
}

/// Whether `other` is the same place, or its street, or the same number with another suffix.
fn agree(likelier: &Position, other: &Position) -> bool {
    likelier.id.starts_with(&other.id)
        || (likelier.kind == Kind::HouseNumber && other.id.starts_with(&likelier.id))
}

/// The base cannot say which of two streets or numbers was meant.
fn holds_several_addresses(parse: Parse) -> bool {
    [NUMERO, NOM_VOIE].into_iter().any(|label| parse.spans().filter(|span| span.label == label).count() > 1)
}
