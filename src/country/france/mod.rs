//! All that is French: normal forms, and the words that addresses and address files use.

mod accents;
pub mod cells;
mod citycode;
mod communes;
pub mod corsica;
pub mod departments;
pub mod lexicon;
#[cfg(feature = "training")]
pub mod lists;
#[cfg(feature = "geocode")]
pub mod main_words;
#[cfg(feature = "geocode")]
pub mod names;
mod normalize;
mod numbers;
#[cfg(feature = "geocode")]
pub mod official_names;
pub mod people;
pub mod placeholders;
pub mod places;
#[cfg(any(feature = "geocode", feature = "training"))]
pub mod rarity;
mod settle;
mod short_forms;
#[cfg(feature = "geocode")]
pub mod sounds;
#[cfg(feature = "training")]
pub mod synth;

pub use self::accents::mended;
pub use self::citycode::Citycode;
pub use self::communes::Communes;
pub use self::lexicon::is_street_type;
pub use self::normalize::{ROMAN_NUMERALS, normalize};
#[cfg(feature = "geocode")]
pub use self::numbers::UNITS;
pub use self::settle::settle_citycode;
pub use self::short_forms::town_word;
use super::Rules;

pub const RULES: Rules = Rules {
    code: "FR",
    // Country columns often name the overseas territory, which has French addresses.
    names: &[
        "france",
        "fra",
        "f",
        "250",
        "99100",
        "fr fr",
        "france metropolitaine",
        "france metropole",
        "metropole",
        "republique francaise",
        "frankreich",
        "francia",
        "frankrijk",
        "corse",
        "guadeloupe",
        "gp",
        "martinique",
        "mq",
        "guyane",
        "guyane francaise",
        "french guiana",
        "gf",
        "reunion",
        "la reunion",
        "ile de la reunion",
        "re",
        "mayotte",
        "yt",
        "saint pierre et miquelon",
        "pm",
        "saint barthelemy",
        "bl",
        "saint martin",
        "mf",
        "wallis et futuna",
        "wf",
        "polynesie francaise",
        "french polynesia",
        "pf",
        "nouvelle caledonie",
        "new caledonia",
        "dom",
        "dom tom",
        "outre mer",
    ],
    postcode_digits: normalize::POSTCODE_DIGITS,
    number_before_street: true,
    // What a short form means depends on where it stands, so `short_forms.rs` has them.
    short_words: &[],
    short_endings: &[],
    normal_form: |_, label, plain, output| normalize::write_normal_form(label, plain, output),
    #[cfg(feature = "training")]
    phrases: include_str!("phrases.txt"),
};
