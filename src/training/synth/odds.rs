//! How often each rule applies. The weights of single phrases are in each country's phrase file.

// Kinds of text. The rest are postal addresses.
pub const SEARCH_QUERY: f64 = 0.34;
pub const SEARCH_QUERY_ABROAD: f64 = 0.15;
pub const IN_A_SENTENCE: f64 = 0.04;
pub const NO_ADDRESS: f64 = 0.018;
pub const OTHER_COUNTRY: f64 = 0.025;
/// An address from a town with a system of its own, in a country that has one.
pub const LOCAL_ADDRESS: f64 = 0.012;
pub const LONG_TEXT: f64 = 0.005;
pub const TWO_STREETS: f64 = 0.008;
pub const TWO_TOWN_LINES: f64 = 0.004;

// With `--judge`: the share kept of the examples that the judge is sure of.
pub const KEEP_EASY_EXAMPLE: f64 = 0.12;

// Given rows.
pub const OTHER_TOWN_IN_GIVEN_ROW: f64 = 0.8;
pub const OTHER_NUMBER_IN_GIVEN_ROW: f64 = 0.6;
pub const OTHER_STREET_IN_GIVEN_ROW: f64 = 0.45;
pub const OTHER_WORD_IN_GIVEN_NAME: f64 = 0.5;
pub const OTHER_ADDRESSEE_IN_GIVEN_ROW: f64 = 0.15;
pub const OTHER_SEPARATORS_IN_GIVEN_ROW: f64 = 0.3;
pub const RESPELL_GIVEN_ROW: f64 = 0.3;
pub const NO_POSTCODE_IN_GIVEN_ROW: f64 = 0.06;

/// The odds that differ between an envelope, a search box and a sentence.
pub struct Style {
    pub way: f64,
    /// A house number, where the way is a street.
    pub number: f64,
    pub postcode: f64,
    pub town: f64,
    pub cedex: f64,
    pub bp: f64,
    pub country: f64,
    pub venue_without_street: f64,
    /// Scales the odds of the parts beside the address.
    pub clutter: f64,
    pub opening: f64,
    /// The list that an opening is drawn from.
    pub openings: &'static str,
    /// Words that carry the sentence on after the address.
    pub continuation: f64,
    pub preposition_before_town: f64,
    pub only_spaces: f64,
    pub typo: f64,
    pub shuffle: f64,
}

pub const POSTAL: Style = Style {
    way: 0.92,
    number: 0.8,
    postcode: 0.91,
    town: 0.93,
    cedex: 0.14,
    bp: 0.14,
    country: 0.06,
    venue_without_street: 0.3,
    clutter: 1.0,
    opening: 0.02,
    openings: "opening",
    continuation: 0.004,
    preposition_before_town: 0.06,
    only_spaces: 0.42,
    typo: 0.04,
    shuffle: 0.03,
};
pub const QUERY: Style = Style {
    way: 0.85,
    number: 0.8,
    postcode: 0.22,
    town: 0.48,
    cedex: 0.01,
    bp: 0.015,
    country: 0.01,
    venue_without_street: 0.2,
    clutter: 0.1,
    opening: 0.03,
    openings: "opening",
    continuation: 0.002,
    preposition_before_town: 0.03,
    only_spaces: 0.88,
    typo: 0.16,
    shuffle: 0.05,
};
pub const POSTAL_ABROAD: Style = Style {
    way: 0.93,
    number: 0.88,
    town: 0.98,
    bp: 0.08,
    country: 0.3,
    venue_without_street: 0.6,
    clutter: 0.7,
    only_spaces: 0.25,
    shuffle: 0.01,
    ..POSTAL
};
pub const QUERY_ABROAD: Style = Style { way: 0.93, postcode: 0.35, town: 0.92, country: 0.12, ..QUERY };
pub const SENTENCE: Style = Style {
    way: 0.92,
    number: 0.8,
    postcode: 0.4,
    town: 0.92,
    cedex: 0.03,
    bp: 0.03,
    country: 0.01,
    venue_without_street: 0.2,
    clutter: 0.2,
    opening: 0.85,
    openings: "opening_clause",
    continuation: 0.6,
    preposition_before_town: 0.65,
    only_spaces: 0.6,
    typo: 0.03,
    shuffle: 0.0,
};

// What replaces the street of an address file.
pub const INVENTED_STREET: f64 = 0.29;
pub const NUMBERED_ROAD: f64 = 0.035;
pub const AREA_ALONE: f64 = 0.04;
pub const INVENTED_HAMLET: f64 = 0.06;

// The street line.
pub const SWAP_STREET_TYPE: f64 = 0.5;
pub const DROP_STREET_TYPE: f64 = 0.015;
pub const REPEAT_STREET_TYPE: f64 = 0.005;
pub const DROP_ARTICLE: f64 = 0.03;
pub const NUMBER_AFTER_DECOY: f64 = 0.45;
pub const NUMBER_ELSEWHERE: f64 = 0.25;
pub const INVENT_NUMBER: f64 = 0.6;
pub const NUMBER_RANGE: f64 = 0.022;
pub const INVENT_SUFFIX: f64 = 0.14;
pub const SUFFIX_AFTER_STREET: f64 = 0.008;
pub const QUOTED_PLACE: f64 = 0.02;

// The town line.
pub const LISTED_TOWN: f64 = 0.8;
pub const LISTED_TOWN_ABROAD: f64 = 0.65;
pub const MAIN_CITY: f64 = 0.15;
pub const CORSICAN_TOWN: f64 = 0.005;
pub const CORSICAN_DEPARTMENT: f64 = 0.3;
pub const REPEATED_TOWN: f64 = 0.03;
pub const REPEATED_TOWN_FIRST: f64 = 0.005;
pub const CEDEX_CODE_WITHOUT_CEDEX: f64 = 0.015;
pub const WRONG_POSTCODE: f64 = 0.04;
pub const TOWN_WITH_BARE_NAME: f64 = 0.5;
pub const SHORTENED_TOWN: f64 = 0.015;
pub const CEDEX_WITHOUT_TOWN: f64 = 0.02;
pub const CEDEX_TOWN: f64 = 0.8;
pub const ARRONDISSEMENT: f64 = 0.5;
pub const ARRONDISSEMENT_WITH_CEDEX: f64 = 0.1;
pub const SPACED_POSTCODE: f64 = 0.025;
pub const LOST_LEADING_ZERO: f64 = 0.1;
pub const MISTYPED_POSTCODE: f64 = 0.004;
pub const TOWN_FIRST: f64 = 0.03;
pub const BP_WITHOUT_STREET: f64 = 0.2;
pub const BP_FIRST: f64 = 0.13;
pub const BP_LAST: f64 = 0.04;

// Parts beside the address, before `Style::clutter` scales them.
pub const RECIPIENT: f64 = 0.07;
pub const ORGANISATION: f64 = 0.23;
pub const DIVISION: f64 = 0.04;
pub const DIVISION_BESIDE_STREET: f64 = 0.02;
pub const BARE_ORGANISATION: f64 = 0.09;
pub const BUILDING: f64 = 0.13;
pub const AREA_BESIDE_STREET: f64 = 0.12;
pub const ROAD_BESIDE_STREET: f64 = 0.02;
pub const LOCALITY: f64 = 0.11;
pub const OTHER_TOWN_WITHOUT_STREET: f64 = 0.05;
pub const OTHER_TOWN_WITHOUT_POSTCODE: f64 = 0.04;
pub const DIRECTIONS: f64 = 0.015;
pub const CLOSING: f64 = 0.06;

// Parts beside the address, in any style.
pub const RECIPIENT_WITHOUT_STREET: f64 = 0.25;
pub const RECIPIENT_ANYWHERE: f64 = 0.05;
pub const RECIPIENT_AFTER_STREET: f64 = 0.055;
/// Scales the odds of a recipient, in a text with no postcode.
pub const RECIPIENT_WITHOUT_POSTCODE: f64 = 0.35;
pub const AFTER_TOWN_ALONE: f64 = 0.12;
pub const STRAY_PUNCTUATION: f64 = 0.015;
pub const COMPLEMENT_BEFORE_STREET: f64 = 0.55;
pub const LOCALITY_BEFORE_STREET: f64 = 0.3;
/// A bare name before a house number is more often an addressee's.
pub const LOCALITY_BEFORE_NUMBER: f64 = 0.17;
pub const OTHER_TOWN_AFTER_AREA: f64 = 0.6;
pub const BRACKETS: f64 = 0.1;
pub const QUOTES: f64 = 0.004;

// Between parts.
pub const ODD_SEPARATOR: f64 = 0.25;
pub const WORD_GLUED_TO_NUMBER: f64 = 0.012;
pub const NUMBER_GLUED_TO_WORD: f64 = 0.006;
pub const LOST_LINE_BREAK: f64 = 0.006;
pub const SET_LOCALITY_APART: f64 = 0.15;
pub const RUN_LOCALITY_ON: f64 = 0.25;

// Spelling.
pub const ABBREVIATING_WRITER: f64 = 0.4;
pub const ABBREVIATE_FIRST_WORD: f64 = 0.8;
pub const ABBREVIATE_SAINT: f64 = 0.6;
pub const ABBREVIATE_OTHER_WORD: f64 = 0.12;
pub const DOT_AFTER_ABBREVIATION: f64 = 0.12;
/// These two scale `Style::typo`, which is the street's.
pub const TYPO_IN_TOWN: f64 = 0.8;
pub const TYPO_ELSEWHERE: f64 = 0.4;
pub const DASHES_TO_SPACES: f64 = 0.45;
pub const SPACES_TO_DASHES: f64 = 0.025;
pub const GLUED_WORDS: f64 = 0.015;
pub const WRAPPED_LINE: f64 = 0.004;
pub const DAMAGED_ACCENTS: f64 = 0.025;
