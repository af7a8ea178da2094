//! Writes the index file: the towns' blocks, the sections, then the directory that finds them.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use indexmap::{IndexMap, IndexSet};

use super::block::{TownBlock, centre};
use super::format::{
    Bounds, Contents, FileExtent, IndexHeader, MAGIC, SEPARATOR, Section, StreetFields, TownRecord, VERSION,
    pack_postings, to_u32,
};
use super::keys::{TownKey, town_keys};
use super::reader::Streets;
use super::reverse::runs::{HouseRun, runs, tree};
use super::rows::{Base, TownRows};
use super::suggest::builder::{DocumentsBuilder, TownNames};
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
struct DirectoryEntry {
    record: TownRecord,
    name: String,
    district: String,
    postcodes: Vec<String>,
    former_citycodes: IndexSet<String>,
    /// In normal form, the present one first.
    names: IndexSet<String>,
}

/// The file being written, and where its sections are.
struct IndexWriter<W> {
    file: W,
    length: u64,
    contents: Contents,
}

pub fn write_index(base: Base, path: &Path) -> io::Result<IndexContents> {
    let draft = Draft::create(path)?;
    let contents = write_base(base, BufWriter::new(&draft.file))?;
    draft.finish()?;
    Ok(contents)
}

fn write_base(mut base: Base, file: impl Write + Seek) -> io::Result<IndexContents> {
    let mut totals = IndexContents { towns: base.towns.len() as u64, ..IndexContents::default() };
    let mut output = IndexWriter { file, length: 0, contents: Contents::default() };
    output.append(bytemuck::bytes_of(&IndexHeader::default()))?;

    // Towns are numbered with the cities that `add_cities` will add.
    let citycodes: BTreeSet<_> =
        base.towns.keys().flat_map(|&code| [code, city_of(code).unwrap_or(code)]).collect();
    let mut entries = BTreeMap::new();
    let mut documents = DocumentsBuilder::default();
    let mut all_runs = Vec::new();
    for (citycode, number) in citycodes.into_iter().zip(0..) {
        let Some(mut town) = base.towns.remove(&citycode) else { continue };
        let block = TownBlock::new(&mut town, &base.variants)?;
        let bytes = block.bytes();
        let record = TownRecord {
            block: output.append(bytes.as_slice())?,
            streets: to_u32(block.streets.len())?,
            houses: to_u32(block.houses.len())?,
            centre: block.centre,
            citycode,
            ..TownRecord::default()
        };
        let streets = Streets::new(bytes.as_slice(), &record).ok_or(io::ErrorKind::InvalidData)?;
        documents.add_streets(number, &streets);
        all_runs.extend(runs(number, &streets));
        entries.insert(citycode, DirectoryEntry::new(record, &town));
        totals.addresses += block.houses.len() as u64;
        totals.repeats += block.repeats;
    }
    add_cities(&mut entries);

    write_spatial_sections(all_runs, &entries, &mut output)?;
    write_suggestion_sections(documents, &entries, &mut output)?;
    base.ban_ids.sort_by_key(|record| record.key);
    base.ban_ids.dedup_by_key(|record| record.key);
    output.section(Section::BanIds, bytemuck::cast_slice(&base.ban_ids))?;
    if let Some(date) = base.date {
        output.contents.date.copy_from_slice(date.as_str().as_bytes());
    }

    let (header, directory) = directory(entries.into_values(), &output.contents, output.length)?;
    output.append(&directory)?;
    output.file.rewind()?;
    output.file.write_all(bytemuck::bytes_of(&header))?;
    output.file.flush()?;
    Ok(IndexContents { bytes: output.length, ..totals })
}

impl<W: Write> IndexWriter<W> {
    fn append(&mut self, bytes: &[u8]) -> io::Result<FileExtent> {
        let extent =
            FileExtent { start: self.length, bytes: to_u32(bytes.len())?, checksum: crc32fast::hash(bytes) };
        self.file.write_all(bytes)?;
        self.length += bytes.len() as u64;
        Ok(extent)
    }

    fn section(&mut self, section: Section, bytes: &[u8]) -> io::Result<()> {
        self.contents.sections[section as usize] = self.append(bytes)?;
        Ok(())
    }
}

fn write_spatial_sections(
    mut runs: Vec<(HouseRun, Bounds)>,
    entries: &BTreeMap<[u8; 5], DirectoryEntry>,
    output: &mut IndexWriter<impl Write>,
) -> io::Result<()> {
    let mut towns: Vec<Bounds> = entries.values().map(|entry| entry.record.centre.into()).collect();
    for (run, bounds) in &runs {
        let town = &mut towns[run.town as usize];
        *town = town.union(*bounds);
    }
    output.section(Section::TownBounds, bytemuck::cast_slice(&towns))?;
    output.section(Section::Tree, &tree(&mut runs))?;
    let runs: Vec<_> = runs.into_iter().map(|(run, _)| run).collect();
    output.section(Section::Runs, bytemuck::cast_slice(&runs))
}

fn write_suggestion_sections(
    mut documents: DocumentsBuilder,
    entries: &BTreeMap<[u8; 5], DirectoryEntry>,
    output: &mut IndexWriter<impl Write>,
) -> io::Result<()> {
    let mut addresses = BTreeMap::<_, u32>::new();
    for (&code, entry) in entries {
        for code in [code].into_iter().chain(city_of(code)) {
            *addresses.entry(code).or_default() += entry.record.houses;
        }
    }
    for (&code, entry) in entries {
        documents.add_town(&TownNames {
            citycode: Citycode::new(entry.record.citycode()).ok_or(io::ErrorKind::InvalidData)?,
            names: entry.names.iter().map(String::as_str).collect(),
            postcodes: &entry.postcodes,
            addresses: addresses[&code],
            city_addresses: addresses[&city_of(code).unwrap_or(code)],
        });
    }
    documents.finish(|section, bytes| output.section(section, bytes))
}

impl DirectoryEntry {
    fn new(record: TownRecord, town: &TownRows) -> Self {
        let is_district = city_of(record.citycode).is_some();
        let name = if is_district { without_arrondissement(&town.name) } else { &town.name };
        let mut postcodes = IndexMap::<&str, usize>::new();
        let mut names = IndexSet::from([name]);
        let mut former_citycodes = IndexSet::new();
        for (text, rows) in &town.streets {
            let (street, _) = StreetFields::read(text);
            former_citycodes.insert(street.former_citycode);
            *postcodes.entry(street.postcode).or_default() += rows.houses.len();
            names.insert(street.former_town);
        }
        postcodes.shift_remove("");
        postcodes.sort_by(|_, a, _, b| b.cmp(a));
        let names = names.into_iter().chain(town.postal_names.iter().map(AsRef::as_ref));
        Self {
            record,
            name: name.to_owned(),
            district: if is_district { town.name.clone() } else { String::new() },
            former_citycodes: former_citycodes
                .into_iter()
                .filter(|code| !code.is_empty())
                .map(str::to_owned)
                .collect(),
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
        let former_codes = self.former_citycodes.iter().map(|code| TownKey::FormerCitycode.of(code));
        postcodes.chain(former_codes).chain(self.names.iter().flat_map(|name| town_keys(name)))
    }
}

/// The code of the city that a town is an arrondissement of.
fn city_of(town: [u8; 5]) -> Option<[u8; 5]> {
    let city = Citycode::new(str::from_utf8(&town).ok()?)?.city();
    city.as_str().as_bytes().try_into().ok().filter(|&city| city != town)
}

/// The addresses of Paris, Lyon and Marseille are filed by arrondissement, so each city needs a centre of its own.
fn add_cities(entries: &mut BTreeMap<[u8; 5], DirectoryEntry>) {
    let mut cities = BTreeMap::<[u8; 5], Vec<&DirectoryEntry>>::new();
    for entry in entries.values() {
        if let Some(city) = city_of(entry.record.citycode) {
            cities.entry(city).or_default().push(entry);
        }
    }
    let city = |(citycode, districts): ([u8; 5], Vec<&DirectoryEntry>)| DirectoryEntry {
        record: TownRecord {
            centre: centre(districts.iter().map(|district| district.record.centre)),
            citycode,
            ..TownRecord::default()
        },
        name: districts[0].name.clone(),
        district: String::new(),
        postcodes: Vec::new(),
        former_citycodes: IndexSet::new(),
        names: districts[0].names.iter().take(1).cloned().collect(),
    };
    for city in cities.into_iter().map(city).collect::<Vec<_>>() {
        entries.entry(city.record.citycode).or_insert(city);
    }
}

fn directory(
    entries: impl Iterator<Item = DirectoryEntry>,
    contents: &Contents,
    start: u64,
) -> io::Result<(IndexHeader, Vec<u8>)> {
    let mut records = Vec::new();
    let mut text = String::new();
    let mut keys = Vec::new();
    for entry in entries {
        let town = to_u32(records.len())?;
        records.push(TownRecord { text_start: to_u32(text.len())?, ..entry.record });
        entry.write_text(&mut text);
        keys.extend(entry.keys().map(|key| (key, town)));
    }
    let (postings, lookup) = lookup(keys).map_err(io::Error::other)?;
    let directory = [
        bytemuck::bytes_of(contents),
        bytemuck::cast_slice(&records),
        bytemuck::cast_slice(&postings),
        &lookup[..],
        text.as_bytes(),
    ]
    .concat();
    let header = IndexHeader {
        magic: MAGIC,
        version: VERSION,
        checksum: 0,
        directory_start: start,
        towns: to_u32(records.len())?,
        postings: to_u32(postings.len())?,
        lookup_bytes: to_u32(lookup.len())?,
        text_bytes: to_u32(text.len())?,
    };
    Ok((IndexHeader { checksum: header.checksum_with(&directory), ..header }, directory))
}

/// The postings and the lookup. Keys with the same towns share a range.
fn lookup(mut keys: Vec<(String, u32)>) -> fst::Result<(Vec<u32>, Vec<u8>)> {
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
    Ok((postings, map.into_inner()?))
}
