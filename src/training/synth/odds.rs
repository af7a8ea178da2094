//! How often each rule applies. The weights of single phrases are in `phrases.txt`.

// Kinds of text. The rest are postal addresses.
pub const SEARCH_QUERY: f64 = 0.36;
pub const IN_A_SENTENCE: f64 = 0.05;
pub const NO_ADDRESS: f64 = 0.018;
pub const FOREIGN: f64 = 0.005;
pub const LONG_TEXT: f64 = 0.01;

// Choosing among examples.
pub const OTHER_TOWN_IN_GIVEN_ROW: f64 = 0.6;
pub const KEEP_EASY_EXAMPLE: f64 = 0.12;

/// The odds that differ between an envelope, a search box and a sentence.
pub struct Style {
    pub way: f64,
    pub postcode: f64,
    pub town: f64,
    pub cedex: f64,
    pub bp: f64,
    /// Scales the odds of all unlabelled parts.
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
    way: 0.95,
    postcode: 0.91,
    town: 0.93,
    cedex: 0.14,
    bp: 0.16,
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
    postcode: 0.22,
    town: 0.6,
    cedex: 0.01,
    bp: 0.015,
    clutter: 0.1,
    opening: 0.03,
    openings: "opening",
    continuation: 0.002,
    preposition_before_town: 0.03,
    only_spaces: 0.88,
    typo: 0.16,
    shuffle: 0.05,
};
pub const SENTENCE: Style = Style {
    way: 0.92,
    postcode: 0.4,
    town: 0.92,
    cedex: 0.03,
    bp: 0.03,
    clutter: 0.2,
    opening: 0.85,
    openings: "opening_clause",
    continuation: 0.6,
    preposition_before_town: 0.65,
    only_spaces: 0.6,
    typo: 0.03,
    shuffle: 0.0,
};

// What stands where the street goes. The rest are the address files' own.
pub const INVENTED_STREET: f64 = 0.22;
pub const NUMBERED_ROAD: f64 = 0.03;
pub const AREA_ALONE: f64 = 0.04;

// The street line.
pub const SWAP_STREET_TYPE: f64 = 0.5;
pub const DROP_STREET_TYPE: f64 = 0.015;
pub const DROP_ARTICLE: f64 = 0.03;
pub const NUMBER_ON_STREET: f64 = 0.8;
pub const NUMBER_AFTER_DECOY: f64 = 0.65;
pub const NUMBER_ELSEWHERE: f64 = 0.22;
pub const INVENT_NUMBER: f64 = 0.6;
pub const NUMBER_RANGE: f64 = 0.022;
pub const INVENT_SUFFIX: f64 = 0.14;
pub const DASH_BEFORE_SUFFIX: f64 = 0.02;
pub const NUMBER_SIGN: f64 = 0.012;
pub const NUMBER_LAST: f64 = 0.012;
pub const COMMA_AFTER_NUMBER: f64 = 0.2;
pub const QUOTED_PLACE: f64 = 0.02;

// The town line.
pub const LISTED_TOWN: f64 = 0.8;
pub const TOWN_WITH_BARE_NAME: f64 = 0.5;
pub const SHORTENED_TOWN: f64 = 0.015;
pub const REPEATED_TOWN: f64 = 0.025;
pub const CEDEX_WITHOUT_TOWN: f64 = 0.02;
pub const CEDEX_TOWN: f64 = 0.6;
pub const ARRONDISSEMENT: f64 = 0.5;
pub const ARRONDISSEMENT_WITH_CEDEX: f64 = 0.1;
pub const ARRONDISSEMENT_FIRST: f64 = 0.03;
pub const ROUTING_NAME: f64 = 0.012;
pub const TOWN_BEFORE_POSTCODE: f64 = 0.06;
pub const SPACED_POSTCODE: f64 = 0.025;
pub const LOST_LEADING_ZERO: f64 = 0.1;
pub const MISTYPED_POSTCODE: f64 = 0.004;
pub const COUNTRY_PREFIX: f64 = 0.008;
pub const DEPARTMENT_FOR_POSTCODE: f64 = 0.03;
pub const TOWN_FIRST: f64 = 0.03;
pub const BP_WITHOUT_STREET: f64 = 0.2;
pub const BP_FIRST: f64 = 0.13;
pub const BP_LAST: f64 = 0.04;

// Unlabelled parts, before `Style::clutter` scales them.
pub const RECIPIENT: f64 = 0.05;
pub const ORGANISATION: f64 = 0.2;
pub const DIVISION: f64 = 0.04;
pub const DIVISION_BESIDE_STREET: f64 = 0.02;
pub const BARE_ORGANISATION: f64 = 0.07;
pub const BUILDING: f64 = 0.15;
pub const AREA_BESIDE_STREET: f64 = 0.15;
pub const ROAD_BESIDE_STREET: f64 = 0.02;
pub const LOCALITY: f64 = 0.11;
pub const DIRECTIONS: f64 = 0.015;
pub const CLOSING: f64 = 0.08;

// Unlabelled parts in any style.
pub const VENUE_WITHOUT_STREET: f64 = 0.16;
pub const LEAD_IN_TO_STREET: f64 = 0.025;
pub const AFTER_TOWN_ALONE: f64 = 0.12;
pub const STRAY_PUNCTUATION: f64 = 0.015;
pub const REST_AREA_ON_MOTORWAY: f64 = 0.6;
pub const COMPLEMENT_BEFORE_STREET: f64 = 0.55;
pub const LOCALITY_BEFORE_STREET: f64 = 0.35;
pub const BRACKETS: f64 = 0.1;
pub const QUOTES: f64 = 0.004;

// Between parts.
pub const ODD_SEPARATOR: f64 = 0.25;
pub const SEPARATOR_IN_TOWN_LINE: f64 = 0.1;
pub const GLUED_NUMBER: f64 = 0.012;
pub const SET_LOCALITY_APART: f64 = 0.15;
pub const RUN_LOCALITY_ON: f64 = 0.1;

// Spelling.
pub const ABBREVIATING_WRITER: f64 = 0.4;
pub const ABBREVIATE_FIRST_WORD: f64 = 0.8;
pub const ABBREVIATE_SAINT: f64 = 0.6;
pub const ABBREVIATE_OTHER_WORD: f64 = 0.12;
pub const DOT_AFTER_ABBREVIATION: f64 = 0.12;
/// Scales `Style::typo`.
pub const TYPO_OUTSIDE_STREET: f64 = 0.4;
pub const DASHES_TO_SPACES: f64 = 0.45;
pub const SPACES_TO_DASHES: f64 = 0.025;
pub const GLUED_WORDS: f64 = 0.015;
pub const WRAPPED_LINE: f64 = 0.004;
pub const DAMAGED_ACCENTS: f64 = 0.015;
