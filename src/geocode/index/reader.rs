//! An open index file, read in place. Nothing is handed out of it before its checksum has been verified.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use bytemuck::Pod;
use memmap2::{Mmap, MmapMut};

use super::error::IndexError;
use super::format::{
    Header, HouseRecord, MAGIC, Point, StreetFields, StreetRecord, TownRecord, VERSION, next_field,
    unpack_postings, write_regular_id,
};
use super::keys::word_key;
use crate::country::france::departments::department_of_citycode;

pub struct IndexFile {
    path: PathBuf,
    bytes: Mmap,
    header: Header,
    /// In all towns.
    streets: u64,
    departments: BTreeSet<String>,
    /// Whether each town's block has been found to match its checksum.
    verified: Box<[AtomicBool]>,
}

/// The towns of an index, and the way to their streets.
pub struct Directory<'a> {
    file: &'a IndexFile,
    pub towns: &'a [TownRecord],
    postings: &'a [u32],
    lookup: fst::Map<&'a [u8]>,
    text: &'a [u8],
}

#[derive(Clone, Copy, Default)]
pub struct Town<'a> {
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
pub struct Street<'a> {
    pub normal_form: &'a str,
    pub fields: StreetFields<'a>,
    pub centre: Point,
    pub houses: &'a [HouseRecord],
    variants: &'a str,
}

#[derive(Clone, Copy)]
pub struct House<'a> {
    pub number: u32,
    pub suffix: &'a str,
    pub position: Point,
    id_end: &'a str,
}

impl IndexFile {
    /// Reads from the file as its parts are needed.
    pub fn map(path: &Path) -> Result<Self, IndexError> {
        Self::open(path, map_file)
    }

    /// Keeps a copy in memory, and lets go of the file.
    pub fn copy(path: &Path) -> Result<Self, IndexError> {
        Self::open(path, copy_file)
    }

    fn open(path: &Path, read: fn(File) -> io::Result<Mmap>) -> Result<Self, IndexError> {
        let path = path.to_owned();
        let bytes = match open_if_index(&path).and_then(|file| file.map(read).transpose()) {
            Ok(Some(bytes)) => bytes,
            Ok(None) => return Err(IndexError::NotAnIndex { path }),
            Err(cause) => return Err(IndexError::Read { path, cause }),
        };
        let Some(&[header]) = take::<Header>(&mut &bytes[..], 1) else {
            return Err(IndexError::Damaged { path });
        };
        if header.version != VERSION {
            return Err(IndexError::UnknownVersion { path, version: header.version });
        }
        if directory_bytes(&bytes, &header).is_none_or(|bytes| header.checksum_with(bytes) != header.checksum)
        {
            return Err(IndexError::Damaged { path });
        }
        let file =
            Self { path, bytes, header, streets: 0, departments: BTreeSet::new(), verified: Box::default() };
        let towns = file.directory()?.towns;
        let streets = towns.iter().map(|town| u64::from(town.streets)).sum();
        let mut departments: Vec<_> =
            towns.iter().filter_map(|town| department_of_citycode(town.citycode())).collect();
        departments.dedup();
        let departments = departments.into_iter().map(str::to_owned).collect();
        let verified = towns.iter().map(|_| AtomicBool::new(false)).collect();
        Ok(Self { streets, departments, verified, ..file })
    }

    pub fn directory(&self) -> Result<Directory<'_>, IndexError> {
        let read = || {
            let bytes = &mut directory_bytes(&self.bytes, &self.header)?;
            Some(Directory {
                file: self,
                towns: take(bytes, self.header.towns)?,
                postings: take(bytes, self.header.postings)?,
                lookup: fst::Map::new(take(bytes, self.header.lookup_bytes)?).ok()?,
                text: take(bytes, self.header.text_bytes)?,
            })
        };
        read().ok_or_else(|| self.damaged())
    }

    fn damaged(&self) -> IndexError {
        IndexError::Damaged { path: self.path.clone() }
    }
}

/// `None` if the file does not begin as an index does.
fn open_if_index(path: &Path) -> io::Result<Option<File>> {
    let mut file = File::open(path)?;
    let mut magic = Vec::new();
    (&file).take(MAGIC.len() as u64).read_to_end(&mut magic)?;
    file.rewind()?;
    Ok((magic == MAGIC).then_some(file))
}

#[allow(unsafe_code)]
fn map_file(file: File) -> io::Result<Mmap> {
    // SAFETY: a mapping is sound while nothing writes to its file. The builder never does: it renames a new file
    // over the old one, which stays as it was. `Geocoder::open` asks the same of its callers.
    unsafe { Mmap::map(&file) }
}

/// Unlike a `Vec<u8>`, mapped memory is aligned for every record.
fn copy_file(mut file: File) -> io::Result<Mmap> {
    let length = usize::try_from(file.metadata()?.len()).map_err(io::Error::other)?;
    let mut bytes = MmapMut::map_anon(length)?;
    file.read_exact(&mut bytes)?;
    bytes.make_read_only()
}

fn directory_bytes<'a>(file: &'a [u8], header: &Header) -> Option<&'a [u8]> {
    file.get(usize::try_from(header.directory_start).ok()?..)
}

/// Takes an array off the front of `bytes`.
fn take<'a, T: Pod>(bytes: &mut &'a [u8], count: u32) -> Option<&'a [T]> {
    bytemuck::try_cast_slice(bytes.split_off(..size_of::<T>().checked_mul(count as usize)?)?).ok()
}

/// The part of `all` that belongs to a record, which ends where the next record's starts.
fn part_of<'a, Record, T>(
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

    /// The share of all streets that have `word` in their name.
    pub fn word_frequency(&self, word: &str) -> f64 {
        self.lookup.get(word_key(word)).map_or(0.0, |count| count as f64 / self.file.streets as f64)
    }

    pub fn with_citycode(&self, citycode: &str) -> Option<u32> {
        let citycode: [u8; 5] = citycode.as_bytes().try_into().ok()?;
        self.towns.binary_search_by_key(&citycode, |town| town.citycode).ok().map(|number| number as u32)
    }

    pub fn has_department(&self, department: &str) -> bool {
        self.file.departments.contains(department)
    }

    pub fn citycode(&self, town: u32) -> &'a str {
        self.towns.get(town as usize).map_or("", TownRecord::citycode)
    }

    pub fn town(&self, number: u32) -> Town<'a> {
        let Some(record) = self.towns.get(number as usize) else { return Town::default() };
        let text = part_of(self.text, self.towns, number as usize, |town| town.text_start);
        let mut text = str::from_utf8(text).unwrap_or_default();
        let [name, district, postcodes] = [(); 3].map(|()| next_field(&mut text));
        Town { citycode: record.citycode(), name, district, centre: record.centre, postcodes }
    }

    pub fn streets(&self, town: u32) -> Result<Streets<'a>, IndexError> {
        let read = || {
            let record = self.towns.get(town as usize)?;
            let start = usize::try_from(record.block_start).ok()?;
            let bytes = &mut self.file.bytes.get(start..)?.get(..record.block_bytes as usize)?;
            let verified = self.file.verified.get(town as usize)?;
            if !verified.load(Ordering::Relaxed) {
                if crc32fast::hash(bytes) != record.block_checksum {
                    return None;
                }
                verified.store(true, Ordering::Relaxed);
            }
            Some(Streets {
                signatures: take(bytes, record.streets)?,
                keys: take(bytes, record.streets)?,
                records: take(bytes, record.streets)?,
                houses: take(bytes, record.houses)?,
                text: bytes,
            })
        };
        read().ok_or_else(|| self.file.damaged())
    }
}

impl<'a> Town<'a> {
    /// From most to least used.
    pub fn postcodes(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.postcodes.split_ascii_whitespace()
    }
}

impl<'a> Streets<'a> {
    pub fn with_key(&self, key: u32) -> Range<usize> {
        let start = self.keys.partition_point(|&other| other < key);
        start..start + self.keys[start..].iter().take_while(|&&other| other == key).count()
    }

    pub fn key(&self, number: usize) -> u32 {
        self.keys[number]
    }

    pub fn get(&self, number: usize) -> Street<'a> {
        let text = part_of(self.text, self.records, number, |street| street.text_start);
        let mut text = str::from_utf8(text).unwrap_or_default();
        let normal_form = next_field(&mut text);
        let (fields, variants) = StreetFields::read(text);
        let houses = part_of(self.houses, self.records, number, |street| street.first_house);
        Street { normal_form, fields, centre: self.records[number].centre, houses, variants }
    }
}

impl<'a> Street<'a> {
    /// One for each suffix that the number has.
    pub fn houses_numbered(&self, number: u32) -> impl Iterator<Item = House<'a>> + Clone + use<'a> {
        let start = self.houses.partition_point(|house| house.number() < number);
        let variants = self.variants;
        self.houses[start..].iter().take_while(move |house| house.number() == number).map(move |house| {
            let mut rest = variants;
            let mut variant = ["", ""];
            for _ in 0..house.variant() {
                variant = [next_field(&mut rest), next_field(&mut rest)];
            }
            let [suffix, id_end] = variant;
            House { number, suffix, position: house.position, id_end }
        })
    }

    pub fn house_id(&self, house: &House) -> String {
        let mut id = String::with_capacity(self.fields.id.len() + "_00000".len() + house.id_end.len());
        if house.id_end.is_empty() || house.id_end.starts_with('_') {
            write_regular_id(self.fields.id, house.number, &mut id);
        }
        id + house.id_end
    }
}
