use std::path::Path;

use facteur::geocode::{GeocodeError, Geocoder, IndexError};

use crate::common::Folder;
use crate::{BASE, PARSER, assert_verdicts, index_bytes, locate};

const TEXT: &str = "2 bis rue des Tilleuls 14000 Caen";

fn open(folder: &Folder, bytes: &[u8]) -> Result<Geocoder, IndexError> {
    std::fs::write(folder.path("base.index"), bytes).unwrap();
    Geocoder::open(folder.path("base.index"))
}

/// Users keep their indexes. Never rebuild this one: add another for a new format.
#[test]
fn an_index_of_format_1_opens_and_answers() {
    let geocoder =
        Geocoder::open(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/index/format-1.index")).unwrap();
    geocoder.verify().unwrap();
    assert_verdicts(
        &geocoder,
        &[
            (TEXT, "14118_0010_00002_bis"),
            ("3 rue Philippe Rousso 14000", "14118_0040_00003"),
            ("5 avenue Hugo Caen", "14118_0020_00005"),
            ("41 rue des Tours, Courbevoiie", "92026_0010_00041"),
            ("3 rue de l'Église 49500 Marans", "49331_0020_00003"),
        ],
    );
    let position = locate(&geocoder, TEXT).position.unwrap();
    assert_eq!([position.lon, position.lat], [-0.368997, 49.18002]);
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    let bytes = index_bytes(BASE);
    let folder = Folder::with("base.index", "");
    for length in (0..64).chain((64..bytes.len()).step_by(37)).chain([bytes.len() - 1]) {
        let error = open(&folder, &bytes[..length]).err().unwrap();
        assert!(
            matches!(error, IndexError::Damaged { .. } | IndexError::NotAnIndex { .. }),
            "{length}: {error}"
        );
    }
}

#[test]
fn a_changed_byte_is_always_noticed_and_never_changes_an_answer() {
    let bytes = index_bytes(BASE);
    let folder = Folder::with("base.index", "");
    let expected = locate(&open(&folder, &bytes).unwrap(), TEXT);
    let mut refused_at_first_use = 0;
    for place in (0..64).chain((64..bytes.len()).step_by(7)) {
        let mut damaged = bytes.clone();
        damaged[place] ^= 1 << (place % 8);
        let Ok(geocoder) = open(&folder, &damaged) else { continue };
        match geocoder.geocode(&PARSER, TEXT) {
            Ok((_, location)) => assert_eq!(location, expected, "byte {place}"),
            Err(GeocodeError::Index(IndexError::Damaged { .. })) => refused_at_first_use += 1,
            Err(error) => panic!("byte {place}: {error}"),
        }
        assert!(geocoder.verify().is_err(), "byte {place}");
    }
    assert!(refused_at_first_use > 0);
}

#[test]
fn a_loaded_index_is_checked_whole_and_outlives_any_write_to_its_file() {
    let mut bytes = index_bytes(BASE);
    let folder = Folder::with("base.index", &bytes);
    let path = folder.path("base.index");
    let loaded = Geocoder::load(&path).unwrap();
    let in_a_street = bytes.windows(6).position(|window| window == b"Marans").unwrap();
    bytes[in_a_street] = b'B';
    std::fs::write(&path, bytes).unwrap();
    assert!(matches!(Geocoder::load(&path), Err(IndexError::Damaged { .. })));
    std::fs::write(&path, "").unwrap();
    assert_verdicts(&loaded, &[(TEXT, "14118_0010_00002_bis")]);
}

#[test]
fn another_kind_of_file_or_a_later_format_is_named_as_such() {
    let folder = Folder::with("base.index", "");
    let message = |bytes: &[u8]| open(&folder, bytes).err().unwrap().to_string();
    assert!(message(BASE.as_bytes()).contains("base.index is not an index"));
    let mut later = index_bytes(BASE);
    later[8] = 2;
    assert!(message(&later).contains("format 2, and this facteur reads format 1"));
}
