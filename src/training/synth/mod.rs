//! Turns clean address files into labelled examples of what people type.
//!
//! `layout` composes an example from a `street_line`, a `town_line` and `phrases`, with the probabilities
//! in `odds`. The words and their order come from each country's phrase file. The model never sees case, so it is left alone.

mod draft;
mod focus;
mod given;
mod layout;
mod lists;
mod odds;
mod phrases;
mod sources;
mod spelling;
mod split;
mod street_line;
mod streets;
mod template;
mod town_line;
mod way;
mod writer;

use std::path::{Path, PathBuf};

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

pub use self::focus::focus;
use self::given::GivenRow;
use self::phrases::Phrases;
use self::sources::{Entry, Sources};
pub use self::split::Split;
use self::writer::Writer;
use super::files::DataError;
use super::labelled::LabelledRow;
use crate::country::Country;
use crate::country::label::{APPARTEMENT, BATIMENT, DESTINATAIRE};

/// The `country` of a row from a country that facteur does not parse.
pub const OTHER_COUNTRY: &str = "other";

/// A named algorithm, so that a seed gives the same examples on every machine.
pub(super) type Dice = rand::rngs::Xoshiro256PlusPlus;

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

/// The sources of all the countries.
struct Corpus {
    france: Sources,
    abroad: Vec<Sources>,
    common: Phrases,
}

impl Corpus {
    fn sources_of(&self, country: Country) -> &Sources {
        self.abroad.iter().find(|sources| sources.country == country).unwrap_or(&self.france)
    }

    fn phrases_of(&self, code: &str) -> Option<&Phrases> {
        Some(&self.sources_of(Country::from_code(code)?).phrases)
    }
}

/// An endless iterator of examples.
pub struct Generator {
    corpus: Corpus,
    split: Split,
    /// Each set of rows with its share of the examples.
    given: Vec<(f64, Vec<GivenRow>)>,
    abroad_rate: f64,
    dice: Dice,
}

impl Generator {
    pub fn new(files: &DataFiles, split: Split, seed: u64) -> Result<Self, DataError> {
        let mut dice = Dice::seed_from_u64(seed);
        let mut france = Sources::france(files.addresses, split, &mut dice)?;
        if let Some(folder) = files.lists {
            lists::add_lists(&mut france, folder, split)?;
        }
        let folder_of =
            |country: Country| files.countries.map(|folder| folder.join(country.code().to_lowercase()));
        let countries = Country::all().filter(|&country| country != Country::FRANCE);
        if let Some(folder) = files.countries
            && !countries.clone().filter_map(folder_of).any(|folder| folder.is_dir())
        {
            return Err(DataError::NoCountries(folder.into()));
        }
        let abroad = countries
            .map(|country| Sources::abroad(country, folder_of(country).as_deref(), split, &mut dice));
        let abroad = abroad.collect::<Result<_, _>>()?;
        let common = Phrases::new(include_str!("../../country/common.txt"));
        Ok(Self {
            corpus: Corpus { france, abroad, common },
            split,
            given: Vec::new(),
            abroad_rate: 0.0,
            dice,
        })
    }

    /// Draws a share `rate`, from 0 to 1, of the generated addresses from the countries other than France.
    pub fn set_abroad_rate(&mut self, rate: f64) {
        self.abroad_rate = rate;
    }

    /// Draws a share `rate`, from 0 to 1, of the examples from `rows`. Their names also serve in generated examples.
    pub fn mix_in(&mut self, rows: &[LabelledRow], rate: f64) -> Result<(), DataError> {
        let located = rows.iter().zip(1..).map(|(row, number)| {
            GivenRow::new(row)
                .map(|given| (&row.text, given))
                .map_err(|fault| DataError::Row { number, fault })
        });
        let own_side = self.split.rows(located.collect::<Result<_, _>>()?, |(text, _)| (*text).clone());
        let rows: Vec<_> = own_side.into_iter().map(|(_, given)| given).collect();
        let lists =
            [(DESTINATAIRE, "listed_addressee"), (BATIMENT, "listed_building"), (APPARTEMENT, "listed_unit")];
        for row in rows.iter().filter(|row| row.country == Country::FRANCE) {
            for (label, list) in lists {
                let france = &mut self.corpus.france;
                // A zone is the street where there is no other, so it cannot stand just anywhere.
                for value in
                    row.values(label).filter(|value| france.keywords.list_for(value) != Some("listed_zone"))
                {
                    france.phrases.add(list, 1.0, value);
                }
            }
        }
        self.given.push((rate, rows));
        Ok(())
    }

    /// Examples that still stand for a real address, with the id of its row: one for each street, in a random order.
    pub fn faithful(mut self) -> Result<impl Iterator<Item = (Box<str>, LabelledRow)>, DataError> {
        let entries = &mut self.corpus.france.entries;
        entries.retain(Entry::has_real_number);
        if entries.is_empty() {
            return Err(DataError::NoHouseNumbers);
        }
        entries.shuffle(&mut self.dice);
        Ok((0..entries.len()).map(move |index| {
            let entry = &self.corpus.france.entries[index];
            let mut writer = Writer::new(&self.corpus, &self.corpus.france, &mut self.dice);
            writer.is_faithful = true;
            (entry.id.clone(), layout::example(&mut writer, entry).into_row())
        }))
    }

    fn given_example(&mut self) -> Option<LabelledRow> {
        let mut point = self.dice.random::<f64>();
        let (_, rows) = self.given.iter().find(|(rate, _)| {
            point -= rate;
            point < 0.0
        })?;
        let given = rows.choose(&mut self.dice)?;
        let mut writer = Writer::new(&self.corpus, self.corpus.sources_of(given.country), &mut self.dice);
        let mut row = given.example(&mut writer).into_row();
        if !given.marks_extras {
            // The row's unlabelled words may hold more, so it must not claim to mark them all.
            for (label, start, end) in row.extras.take().into_iter().flatten() {
                row.fields.insert(label.clone(), row.text.chars().take(end).skip(start).collect());
                row.spans.insert(label, [start, end]);
            }
        }
        Some(in_country(row, given.country))
    }

    fn generated_example(&mut self) -> LabelledRow {
        let abroad =
            self.corpus.abroad.choose(&mut self.dice).filter(|_| self.dice.random_bool(self.abroad_rate));
        let sources = abroad.unwrap_or(&self.corpus.france);
        let writer = &mut Writer::new(&self.corpus, sources, &mut self.dice);
        if writer.chance(odds::OTHER_COUNTRY) {
            return LabelledRow {
                country: OTHER_COUNTRY.to_owned(),
                ..writer.fill("elsewhere", &[]).into_row()
            };
        }
        let entry = layout::random_entry(writer);
        writer.town = &entry.town;
        if writer.has_list("no_address") && writer.chance(odds::NO_ADDRESS) {
            return writer.spelled("no_address").into_row();
        }
        in_country(layout::example(writer, entry).into_row(), sources.country)
    }
}

/// A text with no address is in no country.
fn in_country(row: LabelledRow, country: Country) -> LabelledRow {
    if row.fields.is_empty() { row } else { LabelledRow { country: country.code().to_owned(), ..row } }
}

impl Iterator for Generator {
    type Item = LabelledRow;

    fn next(&mut self) -> Option<LabelledRow> {
        Some(self.given_example().unwrap_or_else(|| self.generated_example()))
    }
}

#[cfg(test)]
mod tests {
    use super::template::Part;
    use super::*;

    #[test]
    fn every_placeholder_names_a_list() {
        let addresses = [Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/addresses.csv")];
        let files = DataFiles { addresses: &addresses, ..DataFiles::default() };
        let corpus = Generator::new(&files, Split::All, 0).unwrap().corpus;
        for home in Country::all().map(|country| corpus.sources_of(country)) {
            for part in home.phrases.parts().chain(corpus.common.parts()) {
                let Part::List { country, name } = part else { continue };
                let searched = match country {
                    Some(code) => vec![corpus.phrases_of(code).unwrap()],
                    None => vec![&home.phrases, &corpus.common],
                };
                let code = home.country.code();
                assert!(searched.iter().any(|phrases| phrases.list(name).is_some()), "{code} lacks {name}");
            }
        }
    }
}
