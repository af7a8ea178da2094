//! The library's geocoder: from a text or a parse to a judged position.

use std::path::Path;

use super::error::{GeocodeError, IndexError};
use super::feature::Feature;
use super::format::{Bounds, Section};
use super::reader::IndexFile;
use super::search::IndexSearch;
use super::towns::{lacks_likely_namesake, lacks_town, with_stated_citycode};
use crate::country::gazetteer::Gazetteer;
use crate::geocode::date::Date;
use crate::geocode::judge::DEFAULT_CUTOFF;
use crate::geocode::judge::judge;
use crate::geocode::location::{Location, Position};
use crate::geocode::reason::Reason;
use crate::geocode::wanted::Wanted;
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

    /// The date of the base, which its licence asks users to give. `None` if the index was built without one.
    pub fn base_date(&self) -> Option<Date> {
        self.file.date
    }

    /// Fails as [`suggest`](Self::suggest) and [`reverse`](Self::reverse) would, if the index is of format 1.
    pub fn check_lookups(&self) -> Result<(), IndexError> {
        self.file.section::<Bounds>(Section::TownBounds).map(drop)
    }

    /// A position with all its further properties. `None` if it did not come from this index.
    pub fn feature(&self, position: &Position) -> Result<Option<Feature<'_>>, IndexError> {
        Feature::at(&self.file.directory()?, position)
    }

    /// Parses a text, and finds where it is.
    pub fn geocode<'a>(
        &self,
        parser: &Parser,
        input: impl Into<Input<'a>>,
    ) -> Result<(Address, Location), GeocodeError> {
        let mut parses = Parses::default();
        parser.parse_into([input], &mut parses).map_err(ParseError::Device)?;
        let parse = parses.get(0).map_err(Clone::clone)?;
        let location = self.locate_parse(parser.gazetteer(), parse)?;
        Ok((location.parse(parse).to_address(), location))
    }

    /// Finds where a parsed address is. `gazetteer` is that of its parser. Fails only if the index is damaged.
    pub fn locate_parse(&self, gazetteer: &Gazetteer, parse: Parse) -> Result<Location, IndexError> {
        Ok(Location { base_date: self.base_date(), ..self.find(Wanted::new(parse, gazetteer))? })
    }

    fn find(&self, mut wanted: Wanted) -> Result<Location, IndexError> {
        let directory = &self.file.directory()?;
        // A code may be that of a former commune, which an index does not always know. The town then says where it is.
        if wanted.town.is_some() || wanted.postcode.is_some() {
            wanted.citycode =
                wanted.citycode.filter(|&code| with_stated_citycode(directory, code).next().is_some());
        }
        let wanted = &wanted;
        if let Some(reason) = wanted.refusal().or((!wanted.has_place()).then_some(Reason::NoTown)) {
            return Ok(Location::nowhere(reason));
        }
        let search = IndexSearch::new(directory, wanted);
        let location = judge(wanted, &search.rankings()?, self.cutoff, || search.centres())?;
        let is_not_indexed = match &location.position {
            Some(position) => lacks_likely_namesake(directory, wanted, &position.citycode),
            // A town's only rivals may be namesakes that the index lacks.
            None if location.reason == Some(Reason::Tie) => location.candidates.len() == 1,
            None => lacks_town(directory, wanted),
        };
        Ok(if is_not_indexed { Location::nowhere(Reason::NotIndexed) } else { location })
    }
}
