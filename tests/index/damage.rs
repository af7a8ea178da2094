use std::path::Path;

use facteur::geocode::{Coordinates, GeocodeError, Geocoder, IndexError};

use crate::common::Folder;
use crate::{BASE, PARSER, assert_verdicts, forged, index_bytes, locate};

const TEXT: &str = "2 bis rue des Tilleuls 14000 Caen";

fn open(folder: &Folder, bytes: &[u8]) -> Result<Geocoder, IndexError> {
    std::fs::write(folder.path("base.index"), bytes).unwrap();
    Geocoder::open(folder.path("base.index"))
}

/// Users keep their indexes. Never rebuild these: add another for a new format.
fn stored(format: u32) -> Geocoder {
    Geocoder::load(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/index/format-{format}.index")))
        .unwrap()
}

#[test]
fn an_index_of_each_format_opens_and_answers() {
    [1, 2].map(stored).iter().for_each(assert_answers);
}

#[test]
fn only_format_1_asks_to_be_rebuilt_for_suggestions_and_reverse_geocoding() {
    let point = Coordinates::new(49.18002, -0.368997).unwrap();
    let [old, new] = [1, 2].map(stored);
    for error in [old.suggest(TEXT, &Default::default()), old.reverse(point, &Default::default())] {
        assert!(error.unwrap_err().to_string().contains("build it again"));
    }
    for found in [new.suggest(TEXT, &Default::default()), new.reverse(point, &Default::default())] {
        assert_eq!(found.unwrap().features[0].id(), "14118_0010_00002_bis");
    }
    assert_eq!([old.check_lookups().is_ok(), new.check_lookups().is_ok()], [false, true]);
    assert_eq!([old.base_date(), new.base_date()], [None, "2026-12-31".parse().ok()]);
    let feature = old.feature(&locate(&old, TEXT).position.unwrap()).unwrap().unwrap();
    assert_eq!((feature.context().as_str(), feature.ban_id().unwrap()), ("14, Calvados, Normandie", None));
}

#[test]
fn writing_over_an_open_index_gives_an_error_and_no_wrong_answer() {
    let bytes = index_bytes(BASE);
    let folder = Folder::with("base.index", "");
    let moved = index_bytes(&BASE.replace("43.70", "43.71").replace("Tours", "Hautes Tours"));
    for new in [&[][..], &moved] {
        let geocoder = open(&folder, &bytes).unwrap();
        let before = locate(&geocoder, TEXT);
        std::fs::write(folder.path("base.index"), new).unwrap();
        assert_eq!(locate(&geocoder, TEXT), before);
        let error = geocoder.geocode(&PARSER, "1 promenade des Palmiers 06000 Nice").unwrap_err();
        assert!(matches!(error, GeocodeError::Index(IndexError::Overwritten { .. })), "{error}");
    }
}

fn assert_answers(geocoder: &Geocoder) {
    assert_verdicts(
        geocoder,
        &[
            (TEXT, "14118_0010_00002_bis"),
            ("3 rue Philippe Rousso 14000", "14118_0040_00003"),
            ("5 avenue Hugo Caen", "14118_0020_00005"),
            ("41 rue des Tours, Courbevoiie", "92026_0010_00041"),
            ("3 rue de l'Église 49500 Marans", "49331_0020_00003"),
        ],
    );
    let position = locate(geocoder, TEXT).position.unwrap();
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
fn a_malformed_tree_is_refused_though_its_checksum_is_right() {
    const TREE_START: &[u8] = b"\xfb\x35\x10\x00";
    let bytes = index_bytes(BASE);
    let tree = bytes.windows(4).position(|window| window == TREE_START).unwrap();
    let runs = usize::from(bytes[tree + 4]);
    let nodes = runs + runs.div_ceil(16) + usize::from(runs > 16);
    let (node_size, first_child_of_root) = (tree + 2, tree + 8 + 16 * nodes + 2 * (nodes - 1));
    for (place, value) in
        [(node_size, 1), (first_child_of_root, 255), (first_child_of_root, 4 * (nodes as u8 - 1))]
    {
        let mut damaged = bytes.clone();
        damaged[place] = value;
        let geocoder = forged::open(&damaged).unwrap();
        let found = geocoder.reverse(Coordinates::new(49.18, -0.369).unwrap(), &Default::default());
        assert!(matches!(found, Err(IndexError::Damaged { .. })), "byte {place}");
    }
}

#[test]
fn no_changed_byte_causes_a_panic_though_the_checksums_are_right() {
    let bytes = index_bytes(BASE);
    let mut opened = 0;
    for place in (0..bytes.len()).step_by(11) {
        let mut damaged = bytes.clone();
        damaged[place] ^= 0xff;
        if let Ok(geocoder) = forged::open(&damaged) {
            forged::look_up_places(&geocoder);
            opened += 1;
        }
    }
    assert!(opened > bytes.len() / 12, "{opened}");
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
    later[8] = 3;
    assert!(message(&later).contains("format 3, and this facteur reads formats up to 2"));
}
