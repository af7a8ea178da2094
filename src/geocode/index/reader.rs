//! An open index file. Nothing is handed out of it before its checksum has been verified.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use bytemuck::Pod;

use super::error::IndexError;
use super::format::{
    Contents, HouseRecord, IndexHeader, MAGIC, Point, Section, StreetFields, StreetRecord, TownRecord,
    VERSION, next_field, unpack_postings, write_regular_id,
};
use super::storage::{AlignedBytes, LoadedPart, Storage};
use super::word_map::WordMap;
use crate::country::france::Citycode;
use crate::country::france::departments::department_of_citycode;
use crate::geocode::date::Date;

pub struct IndexFile {
    storage: Storage,
    header: IndexHeader,
    directory: AlignedBytes,
    /// `None` in format 1.
    contents: Option<Contents>,
    pub date: Option<Date>,
    /// Set by the first reverse look-up.
    pub has_sound_tree: OnceLock<bool>,
    departments: BTreeSet<String>,
    /// Each town's number. A search of the towns' records would miss the processor's cache at every step.
    by_citycode: foldhash::HashMap<[u8; 5], u32>,
    blocks: Box<[LoadedPart]>,
    sections: [LoadedPart; Section::COUNT],
}

/// The towns of an index, and the way to their streets.
pub struct Directory<'a> {
    pub file: &'a IndexFile,
    pub towns: &'a [TownRecord],
    postings: &'a [u32],
    lookup: WordMap<'a>,
    text: &'a [u8],
}

#[derive(Clone, Copy, Default)]
pub struct IndexedTown<'a> {
    pub citycode: &'a str,
    pub name: &'a str,
    pub district: &'a str,
    pub centre: Point,
    postcodes: &'a str,
}

/// One town's streets, by their number.
pub struct Streets<'a> {
    pub signatures: &'a [u64],
    keys: &'a [u32],
    records: &'a [StreetRecord],
    houses: &'a [HouseRecord],
    text: &'a [u8],
}

#[derive(Clone, Copy)]
pub struct StreetPart<'a> {
    pub normal_form: &'a str,
    pub fields: StreetFields<'a>,
    pub centre: Point,
    pub houses: &'a [HouseRecord],
    variants: &'a str,
}

#[derive(Clone, Copy)]
pub struct IndexedHouse<'a> {
    pub number: u32,
    pub suffix: &'a str,
    pub position: Point,
    id_end: &'a str,
}

impl IndexFile {
    /// Reads the directory. The other parts are read as they are needed.
    pub fn open(path: &Path) -> Result<Self, IndexError> {
        let storage = Storage::open(path)?;
        if !begins_as_an_index(&storage)? {
            return Err(IndexError::NotAnIndex { path: storage.path });
        }
        let header: IndexHeader =
            bytemuck::pod_read_unaligned(storage.read(0, size_of::<IndexHeader>() as u64)?.as_slice());
        if !(1..=VERSION).contains(&header.version) {
            return Err(IndexError::UnknownVersion { path: storage.path, version: header.version });
        }
        let directory =
            storage.read(header.directory_start, storage.length().saturating_sub(header.directory_start))?;
        if header.checksum_with(directory.as_slice()) != header.checksum {
            return Err(storage.damaged());
        }
        let contents = contents(&mut directory.as_slice(), &header).and_then(<[_]>::first).copied();
        let date = contents.and_then(|contents| str::from_utf8(&contents.date).ok()?.parse().ok());
        let file = Self {
            storage,
            header,
            directory,
            contents,
            date,
            has_sound_tree: OnceLock::new(),
            departments: BTreeSet::new(),
            by_citycode: foldhash::HashMap::default(),
            blocks: Box::default(),
            sections: Default::default(),
        };
        let towns = file.directory()?.towns;
        let mut departments: Vec<_> =
            towns.iter().filter_map(|town| department_of_citycode(town.citycode())).collect();
        departments.dedup();
        let departments = departments.into_iter().map(str::to_owned).collect();
        let blocks = towns.iter().map(|_| LoadedPart::default()).collect();
        let by_citycode = towns.iter().map(|town| town.citycode).zip(0..).collect();
        Ok(Self { departments, by_citycode, blocks, ..file })
    }

    /// Reads every part that has not yet been read. After it, the file is not needed.
    pub fn read_all(&self) -> Result<(), IndexError> {
        let directory = self.directory()?;
        (0..directory.towns.len() as u32).try_for_each(|town| directory.streets(town).map(drop))?;
        let extents = self.contents.iter().flat_map(|contents| &contents.sections);
        extents.zip(&self.sections).try_for_each(|(extent, part)| self.storage.get(extent, part).map(drop))
    }

    pub fn directory(&self) -> Result<Directory<'_>, IndexError> {
        let read = || {
            let bytes = &mut self.directory.as_slice();
            contents(bytes, &self.header)?;
            Some(Directory {
                file: self,
                towns: take(bytes, self.header.towns)?,
                postings: take(bytes, self.header.postings)?,
                lookup: WordMap::new(take(bytes, self.header.lookup_bytes)?)?,
                text: take(bytes, self.header.text_bytes)?,
            })
        };
        read().ok_or_else(|| self.damaged())
    }

    pub fn has_sections(&self) -> bool {
        self.contents.is_some()
    }

    pub fn section<T: Pod>(&self, section: Section) -> Result<&[T], IndexError> {
        let Some(contents) = &self.contents else {
            return Err(IndexError::NeedsRebuilding { path: self.storage.path.clone() });
        };
        let bytes =
            self.storage.get(&contents.sections[section as usize], &self.sections[section as usize])?;
        bytemuck::try_cast_slice(bytes).map_err(|_| self.damaged())
    }

    pub fn damaged(&self) -> IndexError {
        self.storage.damaged()
    }
}

pub fn begins_as_an_index(storage: &Storage) -> Result<bool, IndexError> {
    Ok(storage.read(0, storage.length().min(MAGIC.len() as u64))?.as_slice() == MAGIC)
}

/// Takes the [`Contents`] off the front of the directory: one, or none in format 1.
fn contents<'a>(directory: &mut &'a [u8], header: &IndexHeader) -> Option<&'a [Contents]> {
    take(directory, u32::from(header.version > 1))
}

/// Takes an array off the front of `bytes`.
fn take<'a, T: Pod>(bytes: &mut &'a [u8], count: u32) -> Option<&'a [T]> {
    bytemuck::try_cast_slice(bytes.split_off(..size_of::<T>().checked_mul(count as usize)?)?).ok()
}

/// The part of `all` that belongs to a record, which ends where the next record's starts.
#[inline]
pub fn part_of<'a, Record, T>(
    all: &'a [T],
    records: &[Record],
    number: usize,
    start: fn(&Record) -> u32,
) -> &'a [T] {
    let start_of = |number| records.get(number).map_or(all.len(), |record| start(record) as usize);
    all.get(start_of(number)..start_of(number + 1)).unwrap_or_default()
}

impl<'a> Directory<'a> {
    /// The numbers of the towns that are filed under `key`, in order.
    pub fn filed_under(&self, key: &str) -> &'a [u32] {
        self.lookup.get(key).and_then(|value| self.postings.get(unpack_postings(value))).unwrap_or_default()
    }

    pub fn with_citycode(&self, citycode: &str) -> Option<u32> {
        let citycode: [u8; 5] = citycode.as_bytes().try_into().ok()?;
        self.file.by_citycode.get(&citycode).copied()
    }

    pub fn has_department(&self, department: &str) -> bool {
        self.file.departments.contains(department)
    }

    pub fn citycode(&self, town: u32) -> &'a str {
        self.towns.get(town as usize).map_or("", TownRecord::citycode)
    }

    pub fn town(&self, number: u32) -> IndexedTown<'a> {
        let Some(record) = self.towns.get(number as usize) else { return IndexedTown::default() };
        let text = part_of(self.text, self.towns, number as usize, |town| town.text_start);
        let mut text = str::from_utf8(text).unwrap_or_default();
        let [name, district, postcodes] = [(); 3].map(|()| next_field(&mut text));
        IndexedTown { citycode: record.citycode(), name, district, centre: record.centre, postcodes }
    }

    /// A town and, if it is Paris, Lyon or Marseille, its arrondissements.
    pub fn with_arrondissements(&self, code: Citycode) -> impl Iterator<Item = u32> {
        let codes = [code].into_iter().chain((1..).map_while(move |number| code.arrondissement(number)));
        codes.filter_map(|code| self.with_citycode(code.as_str()))
    }

    /// In a town, with its arrondissements.
    pub fn addresses(&self, code: Citycode) -> u32 {
        self.with_arrondissements(code)
            .fold(0, |sum, town| sum.saturating_add(self.towns[town as usize].houses))
    }

    pub fn streets(&self, town: u32) -> Result<Streets<'a>, IndexError> {
        let town = self.towns.get(town as usize).zip(self.file.blocks.get(town as usize));
        let (record, part) = town.ok_or_else(|| self.file.damaged())?;
        let block = self.file.storage.get(&record.block, part)?;
        Streets::new(block, record).ok_or_else(|| self.file.damaged())
    }
}

impl<'a> IndexedTown<'a> {
    /// From most to least used.
    pub fn postcodes(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.postcodes.split_ascii_whitespace()
    }
}

impl<'a> Streets<'a> {
    /// `None` if `block` is too short, or is not aligned.
    pub fn new(mut block: &'a [u8], town: &TownRecord) -> Option<Self> {
        let bytes = &mut block;
        Some(Self {
            signatures: take(bytes, town.streets)?,
            keys: take(bytes, town.streets)?,
            records: take(bytes, town.streets)?,
            houses: take(bytes, town.houses)?,
            text: bytes,
        })
    }

    pub fn count(&self) -> usize {
        self.records.len()
    }

    /// All the parts of the street that `number` is a part of, the largest first.
    pub fn whole(&self, number: usize) -> Range<usize> {
        let identity = |part: usize| (self.get(part).fields.id, self.get(part).fields.name);
        let is_same =
            |&other: &usize| self.keys[other] == self.keys[number] && identity(other) == identity(number);
        let before = (0..number).rev().take_while(is_same).count();
        number - before..number + 1 + (number + 1..self.count()).take_while(is_same).count()
    }

    /// The parts of each street.
    pub fn wholes(&self) -> impl Iterator<Item = Range<usize>> {
        let from = |start: usize| (start < self.count()).then(|| self.whole(start));
        std::iter::successors(from(0), move |whole| from(whole.end))
    }

    /// Quicker than [`Self::get`], since it reads no text.
    pub fn houses(&self, number: usize) -> &'a [HouseRecord] {
        part_of(self.houses, self.records, number, |street| street.first_house)
    }

    pub fn with_key(&self, key: u32) -> Range<usize> {
        // Keys are hashes, and so evenly spread. Walking from where this one should be reads less memory than
        // bisecting does.
        let (before, after) =
            self.keys.split_at(((u64::from(key) * self.keys.len() as u64) >> u32::BITS) as usize);
        let start = before.len() - before.iter().rev().take_while(|&&other| other >= key).count()
            + after.iter().take_while(|&&other| other < key).count();
        start..start + self.keys[start..].iter().take_while(|&&other| other == key).count()
    }

    pub fn key(&self, number: usize) -> u32 {
        self.keys[number]
    }

    pub fn get(&self, number: usize) -> StreetPart<'a> {
        let text = part_of(self.text, self.records, number, |street| street.text_start);
        let mut text = str::from_utf8(text).unwrap_or_default();
        let normal_form = next_field(&mut text);
        let (fields, variants) = StreetFields::read(text);
        StreetPart {
            normal_form,
            fields,
            centre: self.records[number].centre,
            houses: self.houses(number),
            variants,
        }
    }
}

impl<'a> StreetPart<'a> {
    /// One for each suffix that the number has.
    pub fn houses_numbered(&self, number: u32) -> impl Iterator<Item = IndexedHouse<'a>> + Clone + use<'a> {
        // The processor fetches ahead of a scan, and not of a bisection.
        let start = self.houses.iter().take_while(|house| house.number() < number).count();
        let count = self.houses[start..].iter().take_while(|house| house.number() == number).count();
        let street = *self;
        (start..start + count).filter_map(move |index| street.house(index))
    }

    /// By its place in `houses`.
    pub fn house(&self, index: usize) -> Option<IndexedHouse<'a>> {
        let house = self.houses.get(index)?;
        let mut rest = self.variants;
        let mut variant = ["", ""];
        for _ in 0..house.variant() {
            variant = [next_field(&mut rest), next_field(&mut rest)];
        }
        let [suffix, id_end] = variant;
        Some(IndexedHouse { number: house.number(), suffix, position: house.position, id_end })
    }

    pub fn house_id(&self, house: &IndexedHouse) -> String {
        let mut id = String::with_capacity(self.fields.id.len() + "_00000".len() + house.id_end.len());
        if house.id_end.is_empty() || house.id_end.starts_with('_') {
            write_regular_id(self.fields.id, house.number, &mut id);
        }
        id + house.id_end
    }
}
