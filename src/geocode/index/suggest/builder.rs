//! Builds the inverted index that `documents` describes.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::documents::{Document, TownDocuments, WordRecord, is_minor};
use crate::country::france::{Citycode, normalize};
use crate::country::label::NOM_COMMUNE;
use crate::geocode::index::feature::importance;
use crate::geocode::index::format::{Section, to_u32};
use crate::geocode::index::reader::Streets;

/// Takes each town's streets, then the towns.
#[derive(Default)]
pub struct DocumentsBuilder {
    /// In the order in which they came, each with whether it is minor.
    words: IndexMap<Box<str>, bool, RandomState>,
    /// By their town's number.
    streets: BTreeMap<u32, Vec<Unnumbered>>,
    /// Each town's documents, after the size that ranks it.
    towns: Vec<(u32, Vec<Unnumbered>)>,
}

pub struct TownNames<'a> {
    pub citycode: Citycode,
    /// In normal form, the present one first.
    pub names: Vec<&'a str>,
    pub postcodes: &'a [String],
    pub addresses: u32,
    /// Those of the whole city, for an arrondissement.
    pub city_addresses: u32,
}

/// A document whose words have not yet been numbered alphabetically.
struct Unnumbered {
    document: Document,
    words: Box<[u32]>,
    houses: usize,
}

impl DocumentsBuilder {
    pub fn add_streets(&mut self, town: u32, streets: &Streets) {
        let mut documents = Vec::new();
        for whole in streets.wholes() {
            let parts = whole.clone().map(|part| streets.get(part));
            let places = parts.clone().flat_map(|part| [part.fields.former_town, part.fields.hamlet]);
            let context: Vec<_> =
                places.filter(|name| !name.is_empty()).map(|name| normalize(NOM_COMMUNE, name)).collect();
            let highest = parts.clone().filter_map(|part| Some(part.houses.last()?.number())).max();
            let document = Document {
                town,
                street: whole.start as u32,
                numbers_end: highest.map_or(0, |number| u16::try_from(number + 1).unwrap_or(u16::MAX)),
                ..Document::default()
            };
            let houses = parts.map(|part| part.houses.len()).sum();
            documents.push(self.with_words(document, houses, streets.get(whole.start).normal_form, &context));
        }
        documents.sort_by_key(|street| Reverse(street.houses));
        self.streets.insert(town, documents);
    }

    /// Towns come in the order of their numbers.
    pub fn add_town(&mut self, town: &TownNames) {
        let number = self.towns.len() as u32;
        let (name, other_names) = town.names.split_first().unwrap_or((&"", &[]));
        let mut context: Vec<_> = other_names.iter().map(|&name| name.to_owned()).collect();
        context.extend(town.postcodes.iter().cloned());
        context.push(town.citycode.department().to_ascii_lowercase());
        let city = town.citycode.city();
        if let Some(district) =
            (1..=20).find(|&district| city.arrondissement(district) == Some(town.citycode))
        {
            context.push(format!("{district} {district}e {district}er {district}eme arrondissement"));
        }
        let document = Document {
            town: number,
            street: Document::TOWN,
            importance: importance(town.addresses, 0) as f32,
            ..Document::default()
        };
        let mut documents = vec![self.with_words(document, 0, name, &context)];
        for mut street in self.streets.remove(&number).unwrap_or_default() {
            street.document.importance = importance(town.city_addresses, street.houses) as f32;
            documents.push(street);
        }
        self.towns.push((town.city_addresses, documents));
    }

    pub fn finish(mut self, mut write: impl FnMut(Section, &[u8]) -> io::Result<()>) -> io::Result<()> {
        let (vocabulary, numbers) = self.vocabulary().map_err(io::Error::other)?;
        let mut towns = vec![TownDocuments::default(); self.towns.len()];
        let mut documents = Vec::new();
        let mut document_words = Vec::new();
        // For each word, its postings and the number of documents that they lead to.
        let mut lists = vec![(Vec::<u32>::new(), 0); numbers.len()];
        self.towns.sort_by_key(|&(addresses, _)| Reverse(addresses));
        for (_, town) in self.towns {
            let count = town.len();
            for Unnumbered { document, words, .. } in town {
                let number = to_u32(documents.len())?;
                if document.is_town() {
                    towns[document.town as usize] =
                        TownDocuments { start: number, end: to_u32(documents.len() + count)? };
                }
                documents.push(Document { first_word: to_u32(document_words.len())?, ..document });
                for word in words.iter().map(|&word| numbers[word as usize]) {
                    document_words.push(word);
                    let (postings, reached) = &mut lists[word as usize];
                    if postings.last() != Some(&number) {
                        postings.push(number);
                        *reached += if document.is_town() { count } else { 1 };
                    }
                }
            }
        }
        let mut words = vec![WordRecord::default()];
        let mut postings = Vec::new();
        let mut documents_before = 0;
        for (list, reached) in lists {
            postings.extend(list);
            documents_before += reached;
            words.push(WordRecord {
                first_posting: to_u32(postings.len())?,
                documents_before: to_u32(documents_before)?,
            });
        }
        write(Section::Vocabulary, &vocabulary)?;
        write(Section::Words, bytemuck::cast_slice(&words))?;
        write(Section::Postings, bytemuck::cast_slice(&postings))?;
        write(Section::Documents, bytemuck::cast_slice(&documents))?;
        write(Section::DocumentWords, bytemuck::cast_slice(&document_words))?;
        write(Section::TownDocuments, bytemuck::cast_slice(&towns))
    }

    fn with_words(
        &mut self,
        document: Document,
        houses: usize,
        name: &str,
        context: &[String],
    ) -> Unnumbered {
        let mut name: Vec<_> = name
            .split_ascii_whitespace()
            .take(Document::MAX_NAME_WORDS)
            .map(|word| self.intern(word))
            .collect();
        name.sort_by_key(|&(_, is_minor)| is_minor);
        let main_words = name.partition_point(|&(_, is_minor)| !is_minor) as u8;
        let mut context: Vec<_> = context
            .iter()
            .flat_map(|text| text.split_ascii_whitespace())
            .map(|word| self.intern(word))
            .collect();
        context.sort_unstable();
        context.dedup();
        Unnumbered {
            document: Document { main_words, name_words: name.len() as u8, ..document },
            words: name.iter().chain(&context).map(|&(word, _)| word).collect(),
            houses,
        }
    }

    /// The word's place among those met so far, and whether it is minor.
    fn intern(&mut self, word: &str) -> (u32, bool) {
        let index = self.words.get_index_of(word);
        let index = index.unwrap_or_else(|| self.words.insert_full(word.into(), is_minor(word)).0);
        (index as u32, self.words[index])
    }

    /// The bytes of the map from words to their numbers, and the number of each word met.
    fn vocabulary(&self) -> fst::Result<(Vec<u8>, Vec<u32>)> {
        let mut sorted: Vec<_> = self.words.keys().zip(0..).collect();
        sorted.sort_unstable();
        let mut numbers = vec![0; sorted.len()];
        let mut map = fst::MapBuilder::memory();
        for ((word, index), number) in sorted.into_iter().zip(0u32..) {
            numbers[index] = number;
            map.insert(word.as_bytes(), number.into())?;
        }
        Ok((map.into_inner()?, numbers))
    }
}
