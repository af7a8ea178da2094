//! The towns and postcodes of all countries, in one table that needs no work at load.
//!
//! It holds hashes, not names: it can say what a name is, and cannot list names.

#[cfg(feature = "training")]
mod builder;
mod format;
mod hints;
mod mentions;
#[cfg(feature = "training")]
mod misspellings;
mod place;
mod tables;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use safetensors::{Dtype, SafeTensorError, SafeTensors};

#[cfg(feature = "training")]
pub use self::builder::GazetteerBuilder;
use self::format::{NameEntry, NameHash, TENSORS, short_name};
pub use self::hints::{HINT_TYPES, Hints, begin_type};
pub use self::mentions::FoldedText;
pub use self::place::{Place, PlaceKind, Size};
use self::tables::{PostcodeLinks, Tables};
use super::Country;
use super::france::Citycode;
use super::plain_form;

/// A model's table of towns and postcodes.
#[derive(Default)]
pub struct Gazetteer {
    file: Cow<'static, [u8]>,
    /// Where each of `TENSORS` lies in `file`. Every read is checked, so their content needs no check at load.
    tables: [Range<usize>; 4],
}

#[derive(Debug, thiserror::Error)]
pub enum GazetteerError {
    #[error(transparent)]
    Format(#[from] SafeTensorError),
    #[error("it has no table of {0}")]
    NoTable(&'static str),
}

impl Gazetteer {
    /// That of the built-in models.
    pub fn built_in() -> &'static Arc<Self> {
        static BUILT_IN: LazyLock<Arc<Gazetteer>> = LazyLock::new(|| {
            let file = include_bytes!("../../../models/small/gazetteer.safetensors");
            Arc::new(Gazetteer::from_file(file.into()).expect("the tests open the same file"))
        });
        &BUILT_IN
    }

    pub(crate) fn from_file(file: Cow<'static, [u8]>) -> Result<Self, GazetteerError> {
        let tensors = SafeTensors::deserialize(&file)?;
        let mut tables: [Range<usize>; 4] = Default::default();
        for (table, name) in tables.iter_mut().zip(TENSORS) {
            let tensor = tensors.tensor(name).ok().filter(|tensor| tensor.dtype() == Dtype::U32);
            let bytes = tensor.ok_or(GazetteerError::NoTable(name))?.data();
            let start = bytes.as_ptr().addr() - file.as_ptr().addr();
            *table = start..start + bytes.len();
        }
        Ok(Self { file, tables })
    }

    /// The places with this name, however it is spelt: French ones first, and the largest first.
    pub(crate) fn named(&self, name: &str) -> impl Iterator<Item = Place> + Clone + use<'_> {
        self.named_plainly(&plain_form(name))
    }

    /// `named`, for a name that is already in plain words or in normal form.
    pub(crate) fn named_plainly(&self, name: &str) -> impl Iterator<Item = Place> + Clone + use<'_> {
        self.entries(name).filter_map(NameEntry::place)
    }

    /// The present communes with this name in plain words, the most populous first.
    pub(crate) fn communes_named(
        &self,
        name: &str,
    ) -> impl Iterator<Item = (Citycode, Size)> + Clone + use<'_> {
        let present = self.entries(name).filter(|entry| entry.kind() == Some(PlaceKind::Current));
        present.filter_map(|entry| Some((entry.citycode()?, Size::ALL[usize::from(entry.size())])))
    }

    /// The places that a postcode or a cedex code serves. A commune comes once for each of its names.
    pub(crate) fn served_by(
        &self,
        country: Country,
        postcode: &str,
    ) -> impl Iterator<Item = Place> + Clone + use<'_> {
        let tables = self.tables();
        self.links(country, postcode)
            .in_country(country)
            .filter_map(move |(entry, _)| tables.entry(entry).place())
    }

    /// Those of them that have this name in plain words or, if none has, whose name it shortens.
    pub(crate) fn named_in(
        &self,
        name: &str,
        country: Country,
        postcode: &str,
    ) -> impl Iterator<Item = Place> + Clone + use<'_> {
        self.entries_named_in(name, country, postcode).filter_map(NameEntry::place)
    }

    /// The same in France: each commune, its size, and what kind of name this is for it.
    #[cfg(feature = "geocode")]
    pub(crate) fn communes_in(
        &self,
        name: &str,
        postcode: &str,
    ) -> impl Iterator<Item = (Citycode, Size, PlaceKind)> + use<'_> {
        let entries = self.entries_named_in(name, Country::FRANCE, postcode);
        entries.filter_map(|entry| {
            Some((entry.citycode()?.city(), Size::ALL[usize::from(entry.size())], entry.kind()?))
        })
    }

    fn entries_named_in(
        &self,
        name: &str,
        country: Country,
        postcode: &str,
    ) -> impl Iterator<Item = NameEntry> + Clone + use<'_> {
        let tables = self.tables();
        let links = self.links(country, postcode);
        let to_name = links.to(&tables.entries(NameHash::of(name)));
        let is_served = to_name.in_country(country).next().is_some();
        let short = (!is_served)
            .then(|| short_name(name))
            .filter(|short| name.ends_with(short))
            .map(|short| NameHash::of(short).short_hash());
        (if is_served { to_name } else { links })
            .in_country(country)
            .filter(move |(_, link)| is_served || short == Some(link.short_name()))
            .map(move |(entry, _)| tables.entry(entry))
    }

    /// Whether a French code is a sorting office's, and no commune's postcode.
    pub(crate) fn is_cedex(&self, code: &str) -> bool {
        let mut links = self.links(Country::FRANCE, code).in_country(Country::FRANCE).peekable();
        links.peek().is_some() && links.all(|(_, link)| link.is_cedex())
    }

    /// Whether a plain word is a common first name.
    pub(crate) fn is_first_name(&self, word: &str) -> bool {
        self.entries(word).next().is_some_and(|entry| entry.has(NameEntry::FIRST_NAME))
    }

    fn entries(&self, plain_name: &str) -> impl Iterator<Item = NameEntry> + Clone + use<'_> {
        let tables = self.tables();
        tables.entries(NameHash::of(plain_name)).map(move |index| tables.entry(index))
    }

    /// The links of a postcode, if it has the form of one in `country`. Some may lead to other countries.
    fn links(&self, country: Country, postcode: &str) -> PostcodeLinks<'_> {
        // Dutch postcodes go on with letters, which say nothing more of the town.
        let digits = postcode.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == ' ');
        let number = digits.parse().ok().filter(|_| digits.len() == country.rules().postcode_digits);
        let tables = self.tables();
        tables.links(number.map_or(0..0, |number| tables.link_range(number)))
    }

    #[inline]
    fn tables(&self) -> Tables<'_> {
        let [buckets, entries, postcodes, links] = &self.tables;
        let bytes = |table: &Range<usize>| &self.file[table.clone()];
        Tables::new([bytes(buckets), bytes(entries), bytes(postcodes), bytes(links)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn codes(places: impl Iterator<Item = Place>) -> Vec<String> {
        places.filter_map(|place| Some(place.citycode?.to_string())).collect()
    }

    #[test]
    fn a_commune_is_known_however_it_is_spelt() {
        for (name, code) in [
            ("ST ETIENNE", "42218"),
            ("Lhay les Roses", "94038"),
            ("AULNAY SS BOIS", "93005"),
            ("CrÃ©teil", "94028"),
        ] {
            assert_eq!(codes(Gazetteer::built_in().named(name))[0], code);
        }
        assert_eq!(Gazetteer::built_in().named("Xqzwk").count(), 0);
    }

    #[test]
    fn former_and_postal_names_lead_to_the_present_commune() {
        let gazetteer = Gazetteer::built_in();
        assert_eq!(gazetteer.named("Annecy-le-Vieux").next().unwrap().kind, PlaceKind::Former);
        assert!(codes(gazetteer.named("La Défense")).contains(&"92062".into()));
        assert!(codes(gazetteer.named("Sophia Antipolis")).contains(&"06152".into()));
    }

    #[test]
    fn a_postcode_serves_the_places_of_its_own_country() {
        let gazetteer = Gazetteer::built_in();
        let belgium = Country::from_code("BE").unwrap();
        assert_eq!(gazetteer.named_in("mons", belgium, "7000").count(), 1);
        assert_eq!(gazetteer.named_in("mons", Country::FRANCE, "07000").count(), 0);
        assert!(gazetteer.is_cedex("14076") && !gazetteer.is_cedex("14000") && !gazetteer.is_cedex("abc"));
    }
}
