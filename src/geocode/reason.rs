//! Why an address is not trusted.

use serde::{Serialize, Serializer};

/// Why an address is not trusted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Reason {
    Tie,
    OtherDepartment,
    OtherTown,
    OtherStreet,
    OtherNumber,
    TownOnly,
    NoTown,
    UnsureParse,
    LowScore,
    NotFound,
    NotIndexed,
    Abroad,
    NoQuery,
    Error,
    Rejected,
    PlaceGone,
}

impl Reason {
    /// Its name in the output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Tie => "tie",
            Self::OtherDepartment => "other_department",
            Self::OtherTown => "other_town",
            Self::OtherStreet => "other_street",
            Self::OtherNumber => "other_number",
            Self::TownOnly => "town_only",
            Self::NoTown => "no_town",
            Self::UnsureParse => "unsure_parse",
            Self::LowScore => "low_score",
            Self::NotFound => "not_found",
            Self::NotIndexed => "not_indexed",
            Self::Abroad => "abroad",
            Self::NoQuery => "no_query",
            Self::Error => "error",
            Self::Rejected => "rejected",
            Self::PlaceGone => "place_gone",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Tie => "Several places fit the text equally well",
            Self::OtherDepartment => "The best candidate is outside the address's department",
            Self::OtherTown => "The best candidate is in another town",
            Self::OtherStreet => "The best candidate is another street",
            Self::OtherNumber => "The best candidate has another house number",
            Self::TownOnly => "Only the town was found, and the text holds more than a town",
            Self::NoTown => "The text has neither a town nor a postcode",
            Self::UnsureParse => "The text can be read in several ways, or holds several addresses",
            Self::LowScore => "The score is under the cutoff",
            Self::NotFound => "The geocoder found nothing",
            Self::NotIndexed => "The index lacks the address's department or commune",
            Self::Abroad => "The address is outside France",
            Self::NoQuery => "The text holds no address that can be looked up",
            Self::Error => "The row could not be read, or the geocoder failed on it",
            Self::Rejected => "A decision rejects the address",
            Self::PlaceGone => "The place that a decision chose is no longer in the base",
        }
    }
}

impl Serialize for Reason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
