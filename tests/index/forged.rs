//! Looks places up in a damaged index that passes its checksums, as one from a faulty writer would. The fuzzer does too.

use std::io::Write;
use std::sync::LazyLock;

use facteur::geocode::{
    Coordinates, Feature, Filters, Geocoder, IndexError, Kind, ReverseOptions, SuggestOptions,
};
use facteur::{Gazetteer, Model, Parser, Parses};
use tempfile::NamedTempFile;

const VERSION: usize = 8;
const HEADER_CHECKSUM: usize = 12;
const DIRECTORY_START: usize = 16;
const TOWNS: usize = 24;
const HEADER_BYTES: usize = 40;
const DATE_BYTES: usize = 16;
const SECTIONS: usize = 10;
/// A start, a length and a checksum. A town's record begins with one.
const EXTENT_BYTES: usize = 16;
const TOWN_BYTES: usize = 48;

/// They are in the stored indexes, or nearly.
const ADDRESSES: [&str; 7] = [
    "2 bis rue des Tilleuls 14000 Caen",
    "3 rue Philippe Rousso 14000",
    "6 avenue Hugo Caen",
    "41 rue des Tours, Courbevoiie",
    "3 rue de l'Église 49500 Marans",
    "1 promenade des Palm Nice",
    "Caen",
];

pub static PARSES: LazyLock<Parses> = LazyLock::new(|| {
    let mut parses = Parses::default();
    Parser::new(&Model::small().unwrap()).unwrap().parse_into(ADDRESSES, &mut parses).unwrap();
    parses
});

pub fn saved(bytes: &[u8]) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    file
}

/// With right checksums in place of those in `bytes`.
pub fn open(bytes: &[u8]) -> Result<Geocoder, IndexError> {
    let mut bytes = bytes.to_vec();
    set_checksums(&mut bytes);
    Geocoder::open(saved(&bytes))
}

/// Any answer and any error will do.
pub fn look_up_places(geocoder: &Geocoder) {
    geocoder.verify().ok();
    for parse in PARSES.iter().flatten() {
        let Ok(location) = geocoder.locate_parse(Gazetteer::built_in(), parse) else { continue };
        location.position.iter().filter_map(|position| geocoder.feature(position).ok()?).for_each(read_whole);
    }
    let point = Coordinates::new(49.18, -0.369).unwrap();
    let kinds = vec![Kind::Street, Kind::Locality, Kind::Municipality];
    let narrow =
        Filters { kinds, departments: vec!["14".into()], towns: vec!["Caen".into()], ..Filters::default() };
    for (text, near, filters) in
        [(ADDRESSES[1], None, Filters::default()), ("caen av vic", Some(point), narrow)]
    {
        let suggest = SuggestOptions { near, filters: filters.clone(), ..SuggestOptions::default() };
        let reverse =
            ReverseOptions { limit: 5, filters, max_steps: usize::MAX, ..ReverseOptions::default() };
        let found = [geocoder.suggest(text, &suggest), geocoder.reverse(point, &reverse)];
        found.into_iter().flatten().flat_map(|found| found.features).for_each(read_whole);
    }
}

fn read_whole(feature: Feature) {
    let texts = [feature.id(), feature.label(), feature.context()];
    std::hint::black_box((texts, feature.projected(), feature.importance().ok(), feature.ban_id().ok()));
}

/// Stops where the file is too short.
fn set_checksums(bytes: &mut [u8]) -> Option<()> {
    let directory = number_at(bytes, DIRECTORY_START)?;
    let (first_section, sections) =
        if number_at(bytes, VERSION)? > 1 { (directory + DATE_BYTES, SECTIONS) } else { (directory, 0) };
    let first_town = first_section + sections * EXTENT_BYTES;
    let sections = (0..sections).map(|section| first_section + section * EXTENT_BYTES);
    let towns = (0..number_at(bytes, TOWNS)?).map(|town| first_town + town * TOWN_BYTES);
    for extent in sections.chain(towns) {
        let (start, length) = (number_at(bytes, extent)?, number_at(bytes, extent + 8)?);
        let checksum = crc32fast::hash(bytes.get(start..start + length).unwrap_or_default());
        set_number(bytes, extent + 12, checksum)?;
    }
    set_number(bytes, HEADER_CHECKSUM, 0)?;
    let checksum = crc32fast::hash(&[bytes.get(..HEADER_BYTES)?, bytes.get(directory..)?].concat());
    set_number(bytes, HEADER_CHECKSUM, checksum)
}

fn number_at(bytes: &[u8], place: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(place..)?.first_chunk()?) as usize)
}

fn set_number(bytes: &mut [u8], place: usize, number: u32) -> Option<()> {
    *bytes.get_mut(place..)?.first_chunk_mut()? = number.to_le_bytes();
    Some(())
}
