//! The layout of an index file.
//!
//! ```text
//! Header
//! a block for each town:  signatures | keys | streets | houses | text
//! the sections, which suggestions and reverse look-ups read
//! the directory:          Contents | towns | postings | lookup | text
//! ```
//!
//! The header and the directory are checked against their CRC-32 when the file is opened, and a block or a section
//! when it is first used. Numbers are little-endian. A town or a street has one line of text, whose fields are parted
//! by tabs.
//!
//! Users keep these files: a change to the layout takes a new [`VERSION`], and the old ones must still open. Format 1
//! has no sections and no [`Contents`].

use std::io;

use bytemuck::{Pod, Zeroable};

pub const MAGIC: [u8; 8] = *b"FACTEUR\x01";
pub const VERSION: u32 = 2;
pub const SEPARATOR: char = '\t';

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct IndexHeader {
    pub magic: [u8; 8],
    pub version: u32,
    /// Of the header's other bytes, then of the directory.
    pub checksum: u32,
    /// The directory runs from here to the end of the file.
    pub directory_start: u64,
    pub towns: u32,
    pub postings: u32,
    pub lookup_bytes: u32,
    pub text_bytes: u32,
}

impl IndexHeader {
    pub fn checksum_with(self, directory: &[u8]) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(bytemuck::bytes_of(&Self { checksum: 0, ..self }));
        hasher.update(directory);
        hasher.finalize()
    }
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Contents {
    /// The base's date as text, or zeros.
    pub date: [u8; 10],
    pub padding: [u8; 6],
    pub sections: [FileExtent; Section::COUNT],
}

/// Each is one array. Its value is its place in [`Contents::sections`].
#[derive(Clone, Copy)]
pub enum Section {
    /// The [`Bounds`] of each town.
    TownBounds,
    /// Sorted [`BanIdRecord`]s. Most bases have none.
    BanIds,
    // `reverse/runs.rs` describes these.
    Tree,
    Runs,
    // `suggest/documents.rs` describes these.
    Vocabulary,
    Words,
    Postings,
    Documents,
    DocumentWords,
    TownDocuments,
}

impl Section {
    pub const COUNT: usize = Self::TownDocuments as usize + 1;
}

/// Where a block or a section is in the file.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct FileExtent {
    pub start: u64,
    pub bytes: u32,
    pub checksum: u32,
}

/// The BAN's lasting id of an address, a street or a commune, under a hash of its usual id.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct BanIdRecord {
    pub key: u64,
    pub uuid: [u8; 16],
}

/// A commune or an arrondissement. Towns are sorted by `citycode`.
///
/// Its text is the commune's name, the arrondissement's, then the postcodes from most to least used, with spaces
/// between them.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct TownRecord {
    pub block: FileExtent,
    pub streets: u32,
    pub houses: u32,
    /// Its text ends where the next town's starts.
    pub text_start: u32,
    pub centre: Point,
    pub citycode: [u8; 5],
    pub padding: [u8; 7],
}

impl TownRecord {
    pub fn citycode(&self) -> &str {
        str::from_utf8(&self.citycode).unwrap_or_default()
    }
}

/// The part of a street that has one postcode, one former commune and one hamlet: most often the whole street.
/// A town's streets are sorted by key.
///
/// Its text is its normal form, then the fields of [`StreetFields`], then its variants, of two fields each: a house
/// number's suffix, and the end of the house's id. An end that is empty or starts with `_` follows the street's id
/// and the number; any other is the whole id.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct StreetRecord {
    /// Its text and its houses end where the next street's start.
    pub text_start: u32,
    pub first_house: u32,
    pub centre: Point,
}

#[derive(Clone, Copy, Default)]
pub struct StreetFields<'a> {
    pub id: &'a str,
    pub name: &'a str,
    pub postcode: &'a str,
    pub former_town: &'a str,
    pub former_citycode: &'a str,
    /// The lieu-dit that its houses are in.
    pub hamlet: &'a str,
}

impl<'a> StreetFields<'a> {
    pub fn write(&self, text: &mut String) {
        text.push_str(self.id);
        for field in [self.name, self.postcode, self.former_town, self.former_citycode, self.hamlet] {
            text.push(SEPARATOR);
            text.push_str(field);
        }
    }

    /// Also returns the text that follows them.
    pub fn read(mut text: &'a str) -> (Self, &'a str) {
        let [id, name, postcode, former_town, former_citycode, hamlet] =
            [(); 6].map(|()| next_field(&mut text));
        (Self { id, name, postcode, former_town, former_citycode, hamlet }, text)
    }
}

/// Takes the first field off `text`. Past the last one, fields are empty.
pub fn next_field<'a>(text: &mut &'a str) -> &'a str {
    // Fields are so short that a plain loop beats `split_once`.
    let end = text.bytes().position(|byte| byte == SEPARATOR as u8).unwrap_or(text.len());
    let field = &text[..end];
    *text = text.get(end + 1..).unwrap_or_default();
    field
}

/// A street's houses are sorted by number.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct HouseRecord {
    number_and_variant: u32,
    pub position: Point,
}

impl HouseRecord {
    const VARIANT_BITS: u32 = 15;
    pub const MAX_VARIANT: usize = (1 << Self::VARIANT_BITS) - 1;

    /// `number` has five digits at most. `variant` counts the street's variants from 1, and is 0 for a house with
    /// no suffix and a regular id.
    pub fn new(number: u32, variant: usize, position: Point) -> Self {
        Self { number_and_variant: number << Self::VARIANT_BITS | variant as u32, position }
    }

    pub fn number(&self) -> u32 {
        self.number_and_variant >> Self::VARIANT_BITS
    }

    pub fn variant(&self) -> usize {
        self.number_and_variant as usize & Self::MAX_VARIANT
    }
}

/// Appends the id that the BAN gives a house with no suffix.
pub fn write_regular_id(street_id: &str, number: u32, id: &mut String) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(number);
    id.extend([street_id, "_", "00000".get(digits.len()..).unwrap_or_default(), digits]);
}

/// In ten-millionths of a degree, about a centimetre.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Point {
    pub lon: i32,
    pub lat: i32,
}

impl Point {
    pub const PER_DEGREE: f64 = 1e7;

    /// `None` if it is not on Earth, or is at 0, 0, which stands for no position.
    pub fn from_degrees(lon: f64, lat: f64) -> Option<Self> {
        let scaled = |degrees: f64| (degrees * Self::PER_DEGREE).round() as i32;
        let is_valid = lon.abs() <= 180.0 && lat.abs() <= 90.0 && (lon != 0.0 || lat != 0.0);
        is_valid.then(|| Self { lon: scaled(lon), lat: scaled(lat) })
    }

    pub fn lon_degrees(self) -> f64 {
        f64::from(self.lon) / Self::PER_DEGREE
    }

    pub fn lat_degrees(self) -> f64 {
        f64::from(self.lat) / Self::PER_DEGREE
    }
}

/// A box, with its edges.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Bounds {
    pub min: Point,
    pub max: Point,
}

impl Bounds {
    pub fn union(self, other: Self) -> Self {
        Self {
            min: Point { lon: self.min.lon.min(other.min.lon), lat: self.min.lat.min(other.min.lat) },
            max: Point { lon: self.max.lon.max(other.max.lon), lat: self.max.lat.max(other.max.lat) },
        }
    }

    pub fn meets(self, other: Self) -> bool {
        let starts_in_time = |a: Self, b: Self| a.min.lon <= b.max.lon && a.min.lat <= b.max.lat;
        starts_in_time(self, other) && starts_in_time(other, self)
    }
}

impl From<Point> for Bounds {
    fn from(point: Point) -> Self {
        Self { min: point, max: point }
    }
}

pub fn to_u32(count: usize) -> io::Result<u32> {
    count.try_into().map_err(|_| io::Error::other("a part of the index would take over 4 GiB"))
}

/// The lookup is an `fst` map. A town's key gives a range of the postings, which are towns' numbers. In format 1 it
/// also has the words of streets' names, which are not read.
pub fn pack_postings(start: usize, count: usize) -> u64 {
    (start as u64) << 32 | count as u64
}

pub fn unpack_postings(value: u64) -> std::ops::Range<usize> {
    let start = (value >> 32) as usize;
    start..start + value as u32 as usize
}
