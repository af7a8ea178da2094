//! Chooses the kind of each example: a given row, an address in some country, or a text with no address.

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

use super::corpus::{Corpus, DataFiles};
use super::dice::Dice;
use super::given::GivenRow;
use super::locate::LabelFault;
use super::sources::{CountrySources, StreetEntry};
use super::split::Split;
use super::writer::ExampleWriter;
use super::{layout, odds};
use crate::country::Country;
use crate::country::label::{APPARTEMENT, BATIMENT, DESTINATAIRE};
use crate::training::files::DataError;
use crate::training::labelled::{LabelledRow, OTHER_COUNTRY};

#[derive(Debug, thiserror::Error)]
#[error("row {number}: {fault}")]
pub struct UnusableRow {
    number: usize,
    fault: LabelFault,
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
        let corpus = Corpus::load(files, split, &mut dice)?;
        Ok(Self { corpus, split, given: Vec::new(), abroad_rate: 0.0, dice })
    }

    /// Draws a share `rate`, from 0 to 1, of the generated addresses from the countries other than France.
    pub fn set_abroad_rate(&mut self, rate: f64) {
        self.abroad_rate = rate;
    }

    /// Draws a share `rate`, from 0 to 1, of the examples from `rows`. Their names also serve in generated examples.
    pub fn mix_in(&mut self, rows: &[LabelledRow], rate: f64) -> Result<(), UnusableRow> {
        let located = rows.iter().zip(1..).map(|(row, number)| {
            GivenRow::new(row).map(|given| (&row.text, given)).map_err(|fault| UnusableRow { number, fault })
        });
        let own_side = self.split.rows(located.collect::<Result<_, _>>()?, |(text, _)| (*text).clone());
        let rows: Vec<_> = own_side.into_iter().map(|(_, given)| given).collect();
        for row in rows.iter().filter(|row| row.country == Country::FRANCE) {
            add_names_of(row, &mut self.corpus.france);
        }
        self.given.push((rate, rows));
        Ok(())
    }

    /// Examples that still stand for a real address, with the id of its row: one for each street, in a random order.
    pub fn faithful(mut self) -> Result<impl Iterator<Item = (Box<str>, LabelledRow)>, DataError> {
        let entries = &mut self.corpus.france.entries;
        entries.retain(StreetEntry::has_real_number);
        if entries.is_empty() {
            return Err(DataError::NoHouseNumbers);
        }
        entries.shuffle(&mut self.dice);
        Ok((0..entries.len()).map(move |index| {
            let entry = &self.corpus.france.entries[index];
            let mut writer = ExampleWriter::new(&self.corpus, &self.corpus.france, &mut self.dice);
            writer.is_faithful = true;
            (entry.id.clone(), layout::example(&mut writer, entry).into_row())
        }))
    }

    /// `None` when the example is to be a generated one.
    fn given_example(&mut self) -> Option<LabelledRow> {
        // The sets' rates are laid end to end from 0, and the draw falls in one of them or past them all.
        let mut point = self.dice.random::<f64>();
        let (_, rows) = self.given.iter().find(|(rate, _)| {
            point -= rate;
            point < 0.0
        })?;
        let given = rows.choose(&mut self.dice)?;
        let mut writer =
            ExampleWriter::new(&self.corpus, self.corpus.sources_of(given.country), &mut self.dice);
        let mut row = given.example(&mut writer).into_row();
        if !given.marks_extras {
            // `extras` would say that all the secondary parts are marked, so these few go among the fields.
            for (label, start, end) in row.extras.take().into_iter().flatten() {
                row.fields.insert(label.clone(), row.text.chars().take(end).skip(start).collect());
                row.spans.insert(label, [start, end]);
            }
        }
        Some(in_country(row, given.country))
    }

    fn generated_example(&mut self) -> LabelledRow {
        if self.dice.random_bool(odds::OTHER_COUNTRY) {
            let row = ExampleWriter::new(&self.corpus, &self.corpus.france, &mut self.dice)
                .address_elsewhere()
                .into_row();
            return LabelledRow { country: OTHER_COUNTRY.to_owned(), ..row };
        }
        let abroad =
            self.corpus.abroad.choose(&mut self.dice).filter(|_| self.dice.random_bool(self.abroad_rate));
        let sources = abroad.unwrap_or(&self.corpus.france);
        let writer = &mut ExampleWriter::new(&self.corpus, sources, &mut self.dice);
        if writer.has_list("local_address") && writer.chance(odds::LOCAL_ADDRESS) {
            return in_country(writer.spelled("local_address").into_row(), sources.country);
        }
        let entry = layout::random_entry(writer);
        writer.town = &entry.town;
        if writer.has_list("no_address") && writer.chance(odds::NO_ADDRESS) {
            return writer.spelled("no_address").into_row();
        }
        in_country(layout::example(writer, entry).into_row(), sources.country)
    }
}

/// Lets generated examples use the row's addressees, buildings and flats.
fn add_names_of(row: &GivenRow, sources: &mut CountrySources) {
    let lists =
        [(DESTINATAIRE, "listed_addressee"), (BATIMENT, "listed_building"), (APPARTEMENT, "listed_unit")];
    for (label, list) in lists {
        for value in row.values(label) {
            // A zone is the street where there is no other, so it cannot stand just anywhere.
            if sources.keywords.list_for(value) != Some("listed_zone") {
                sources.phrases.add(list, 1.0, value);
            }
        }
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
