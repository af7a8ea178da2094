//! What a model's outputs stand for: tags, read at each word, and countries, read at the begin marker.

use crate::country::Country;
use crate::model::Config;
use crate::tagging::{TagSet, TagSetError};

const COUNTRY_PREFIX: &str = "C-";

/// Where an address is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Origin {
    /// Nothing says. It is read as a French one.
    Unknown,
    Known(Country),
    /// In none of the countries that facteur knows.
    Elsewhere,
}

impl Origin {
    pub fn country(self) -> Option<Country> {
        match self {
            Self::Known(country) => Some(country),
            _ => None,
        }
    }

    pub fn is_abroad(self) -> bool {
        self.read_as() != Some(Country::FRANCE)
    }

    /// The country whose rules apply.
    pub fn read_as(self) -> Option<Country> {
        if self == Self::Unknown { Some(Country::FRANCE) } else { self.country() }
    }
}

pub struct Outputs {
    pub tags: TagSet,
    /// The outputs after the tags.
    pub origins: Vec<Origin>,
}

impl Outputs {
    pub fn new(config: &Config) -> Result<Self, TagSetError> {
        let names: Vec<_> = config.id2label.values().map(String::as_str).collect();
        let countries = names.iter().rev().take_while(|name| name.starts_with(COUNTRY_PREFIX)).count();
        let (tags, countries) = names.split_at(names.len() - countries);
        let origin = |name: &&str| {
            Country::from_code(&name[COUNTRY_PREFIX.len()..]).map_or(Origin::Elsewhere, Origin::Known)
        };
        Ok(Self {
            tags: TagSet::new(tags, &config.secondary_labels)?,
            origins: countries.iter().map(origin).collect(),
        })
    }

    pub fn count(&self) -> usize {
        self.tags.count() + self.origins.len()
    }

    /// From the logits of the begin marker.
    pub fn origin(&self, logits: &[f32]) -> Origin {
        let scored = self.origins.iter().zip(&logits[self.tags.count()..]);
        let unknown = (&Origin::Unknown, &logits[self.tags.outside]);
        *scored.fold(unknown, |best, next| if next.1 > best.1 { next } else { best }).0
    }
}
