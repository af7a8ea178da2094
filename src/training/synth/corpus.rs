//! Loads all that examples are made from, for every country.

use std::path::{Path, PathBuf};

use super::dice::Dice;
use super::lists::add_lists;
use super::phrases::Phrases;
use super::sources::CountrySources;
use super::split::Split;
use crate::country::Country;
use crate::training::files::{DataError, country_folder};

/// The files that examples are made from.
#[derive(Default)]
pub struct DataFiles<'a> {
    /// French addresses, in the format of the Base Adresse Nationale.
    pub addresses: &'a [PathBuf],
    /// A folder of French word lists.
    pub lists: Option<&'a Path>,
    /// A folder that holds one for each other country, named by its code in lower case.
    pub countries: Option<&'a Path>,
}

pub struct Corpus {
    pub france: CountrySources,
    pub abroad: Vec<CountrySources>,
    /// The lists that a country falls back on.
    pub common: Phrases,
    /// Addresses in the countries that facteur has no rules for.
    pub elsewhere: Phrases,
}

impl Corpus {
    pub fn load(files: &DataFiles, split: Split, dice: &mut Dice) -> Result<Self, DataError> {
        let mut france = CountrySources::france(files.addresses, split, dice)?;
        if let Some(folder) = files.lists {
            add_lists(&mut france, folder, split)?;
        }
        let folder_of = |country| country_folder(files.countries?, country);
        let countries = Country::all().filter(|&country| country != Country::FRANCE);
        if let Some(folder) = files.countries
            && countries.clone().all(|country| folder_of(country).is_none())
        {
            return Err(DataError::NoCountries(folder.into()));
        }
        let abroad = countries
            .map(|country| CountrySources::abroad(country, folder_of(country).as_deref(), split, dice));
        Ok(Self {
            france,
            abroad: abroad.collect::<Result<_, _>>()?,
            common: Phrases::new(include_str!("../../country/common.txt")),
            elsewhere: Phrases::new(include_str!("../../country/elsewhere.txt")),
        })
    }

    pub fn sources_of(&self, country: Country) -> &CountrySources {
        self.abroad.iter().find(|sources| sources.country == country).unwrap_or(&self.france)
    }

    pub fn phrases_of(&self, code: &str) -> Option<&Phrases> {
        Some(&self.sources_of(Country::from_code(code)?).phrases)
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::training::synth::template::TemplatePart;

    #[test]
    fn every_placeholder_names_a_list() {
        let addresses = [Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/addresses.csv")];
        let files = DataFiles { addresses: &addresses, ..DataFiles::default() };
        let corpus = Corpus::load(&files, Split::All, &mut Dice::seed_from_u64(0)).unwrap();
        let own = Country::all().map(|country| corpus.sources_of(country)).map(|home| (home, &home.phrases));
        for (home, phrases) in own.chain([(&corpus.france, &corpus.elsewhere)]) {
            for part in phrases.parts().chain(corpus.common.parts()) {
                let TemplatePart::List { country, name } = part else { continue };
                let searched = match country {
                    Some(code) => vec![corpus.phrases_of(code).unwrap()],
                    None => vec![phrases, &home.phrases, &corpus.common],
                };
                let code = home.country.code();
                assert!(searched.iter().any(|phrases| phrases.list(name).is_some()), "{code} lacks {name}");
            }
        }
    }
}
