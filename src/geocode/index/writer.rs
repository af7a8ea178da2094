//! Writes the index file: the towns' blocks, then the directory that finds them.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use indexmap::{IndexMap, IndexSet};

use super::block::{Block, WordCounts, centre, to_u32};
use super::builder::{TownRows, Variants};
use super::format::{Header, MAGIC, SEPARATOR, StreetFields, TownRecord, VERSION, pack_postings};
use super::keys::{TownKey, town_keys, word_key};
use crate::country::france::places::without_arrondissement;
use crate::country::france::{Citycode, normalize};
use crate::country::label::NOM_COMMUNE;
use crate::draft::Draft;

/// What an index holds.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct IndexContents {
    pub addresses: u64,
    /// Communes and arrondissements.
    pub towns: u64,
    /// Rows left out because their street already had that number and suffix.
    pub repeats: u64,
    /// The size of the file.
    pub bytes: u64,
}

/// A town as the directory has it.
struct Entry {
    record: TownRecord,
    name: String,
    district: String,
    postcodes: Vec<String>,
    /// In normal form, the present one first.
    names: IndexSet<String>,
}

pub fn write_index(
    towns: BTreeMap<[u8; 5], TownRows>,
    variants: &Variants,
    path: &Path,
) -> io::Result<IndexContents> {
    let draft = Draft::create(path)?;
    let contents = write_contents(towns, variants, &mut BufWriter::new(&draft.file))?;
    draft.finish()?;
    Ok(contents)
}

fn write_contents(
    towns: BTreeMap<[u8; 5], TownRows>,
    variants: &Variants,
    file: &mut (impl Write + Seek),
) -> io::Result<IndexContents> {
    let mut contents = IndexContents {
        towns: towns.len() as u64,
        bytes: size_of::<Header>() as u64,
        ..IndexContents::default()
    };
    let mut entries = BTreeMap::new();
    let mut words = WordCounts::default();
    file.write_all(bytemuck::bytes_of(&Header::default()))?;
    for (citycode, mut town) in towns {
        let block = Block::new(&mut town, variants, &mut words)?;
        let bytes = block.bytes();
        file.write_all(&bytes)?;
        let record = TownRecord {
            block_start: contents.bytes,
            block_bytes: to_u32(bytes.len())?,
            block_checksum: crc32fast::hash(&bytes),
            streets: to_u32(block.streets.len())?,
            houses: to_u32(block.houses.len())?,
            centre: block.centre,
            citycode,
            ..TownRecord::default()
        };
        entries.insert(citycode, Entry::new(record, &town));
        contents.addresses += block.houses.len() as u64;
        contents.repeats += block.repeats;
        contents.bytes += bytes.len() as u64;
    }
    add_cities(&mut entries);
    let (header, directory) = directory(entries.into_values(), words, contents.bytes)?;
    file.write_all(&directory)?;
    file.rewind()?;
    file.write_all(bytemuck::bytes_of(&header))?;
    file.flush()?;
    contents.bytes += directory.len() as u64;
    Ok(contents)
}

impl Entry {
    fn new(record: TownRecord, town: &TownRows) -> Self {
        let is_district = city_of(&record).is_some();
        let name = if is_district { without_arrondissement(&town.name) } else { &town.name };
        let mut postcodes = IndexMap::<&str, usize>::new();
        let mut names = IndexSet::from([name]);
        for (text, houses) in &town.streets {
            let (street, _) = StreetFields::read(text);
            *postcodes.entry(street.postcode).or_default() += houses.len();
            names.insert(street.former_town);
        }
        postcodes.shift_remove("");
        postcodes.sort_by(|_, a, _, b| b.cmp(a));
        let names = names.into_iter().chain(town.postal_names.iter().map(AsRef::as_ref));
        Self {
            record,
            name: name.to_owned(),
            district: if is_district { town.name.clone() } else { String::new() },
            postcodes: postcodes.into_keys().map(str::to_owned).collect(),
            names: names.map(|name| normalize(NOM_COMMUNE, name)).filter(|name| !name.is_empty()).collect(),
        }
    }

    fn write_text(&self, text: &mut String) {
        text.push_str(&self.name);
        for field in [&self.district, &self.postcodes.join(" ")] {
            text.push(SEPARATOR);
            text.push_str(field);
        }
    }

    fn keys(&self) -> impl Iterator<Item = String> {
        let postcodes = self.postcodes.iter().map(|postcode| TownKey::Postcode.of(postcode));
        postcodes.chain(self.names.iter().flat_map(|name| town_keys(name)))
    }
}

/// The code of the city that a town is an arrondissement of.
fn city_of(town: &TownRecord) -> Option<[u8; 5]> {
    let city = Citycode::new(town.citycode())?.city();
    city.as_str().as_bytes().try_into().ok().filter(|&city| city != town.citycode)
}

/// The addresses of Paris, Lyon and Marseille are filed by arrondissement, so each city needs a centre of its own.
fn add_cities(entries: &mut BTreeMap<[u8; 5], Entry>) {
    let mut cities = BTreeMap::<[u8; 5], Vec<&Entry>>::new();
    for entry in entries.values() {
        if let Some(city) = city_of(&entry.record) {
            cities.entry(city).or_default().push(entry);
        }
    }
    let city = |(citycode, districts): ([u8; 5], Vec<&Entry>)| Entry {
        record: TownRecord {
            centre: centre(districts.iter().map(|district| district.record.centre)),
            citycode,
            ..TownRecord::default()
        },
        name: districts[0].name.clone(),
        district: String::new(),
        postcodes: Vec::new(),
        names: districts[0].names.iter().take(1).cloned().collect(),
    };
    for city in cities.into_iter().map(city).collect::<Vec<_>>() {
        entries.entry(city.record.citycode).or_insert(city);
    }
}

fn directory(
    entries: impl Iterator<Item = Entry>,
    words: WordCounts,
    start: u64,
) -> io::Result<(Header, Vec<u8>)> {
    let mut records = Vec::new();
    let mut text = String::new();
    let mut keys = Vec::new();
    for entry in entries {
        let town = to_u32(records.len())?;
        records.push(TownRecord { text_start: to_u32(text.len())?, ..entry.record });
        entry.write_text(&mut text);
        keys.extend(entry.keys().map(|key| (key, town)));
    }
    let (postings, lookup) = lookup(keys, words).map_err(io::Error::other)?;
    let directory =
        [bytemuck::cast_slice(&records), bytemuck::cast_slice(&postings), &lookup[..], text.as_bytes()]
            .concat();
    let header = Header {
        magic: MAGIC,
        version: VERSION,
        checksum: 0,
        directory_start: start,
        towns: to_u32(records.len())?,
        postings: to_u32(postings.len())?,
        lookup_bytes: to_u32(lookup.len())?,
        text_bytes: to_u32(text.len())?,
    };
    Ok((Header { checksum: header.checksum_with(&directory), ..header }, directory))
}

/// The postings and the lookup. Keys with the same towns share a range.
fn lookup(mut keys: Vec<(String, u32)>, words: WordCounts) -> fst::Result<(Vec<u32>, Vec<u8>)> {
    keys.sort_unstable();
    keys.dedup();
    let mut postings = Vec::new();
    let mut ranges = IndexMap::new();
    let mut map = fst::MapBuilder::memory();
    for group in keys.chunk_by(|(a, _), (b, _)| a == b) {
        let towns: Vec<_> = group.iter().map(|&(_, town)| town).collect();
        let range = ranges.entry(towns).or_insert_with_key(|towns| {
            postings.extend_from_slice(towns);
            pack_postings(postings.len() - towns.len(), towns.len())
        });
        map.insert(&group[0].0, *range)?;
    }
    for (word, count) in BTreeMap::from_iter(words) {
        map.insert(word_key(&word), count)?;
    }
    Ok((postings, map.into_inner()?))
}
