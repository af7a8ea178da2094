//! Suggestions as one types.
//!
//! `builder` writes the inverted index that `documents` reads. A text then goes through these steps:
//!
//! 1. `typed` splits it into a house number and words, and `term` finds those words in the index.
//! 2. `shortlist` chooses the streets and towns that have the rarest, and `likeness` compares each with the text.
//! 3. `ranking` adds importance and nearness, and looks the number up in the best. If too few match, it runs step 2
//!    again, allowing for typos.

pub mod builder;
mod documents;
mod likeness;
mod ranking;
mod shortlist;
mod term;
mod typed;

pub use self::ranking::SuggestOptions;
use self::ranking::suggestions;
use super::error::IndexError;
use super::geocoder::Geocoder;
use super::lookup::Found;

impl Geocoder {
    /// The places that a person who has typed `text` so far may mean, best first. Only its first 200 characters count.
    ///
    /// ```no_run
    /// use facteur::geocode::{Geocoder, SuggestOptions};
    ///
    /// let geocoder = Geocoder::open("france.index")?;
    /// for feature in geocoder.suggest("12 rue lecou", &SuggestOptions::default())?.features {
    ///     println!("{}", feature.label());
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn suggest(&self, text: &str, options: &SuggestOptions) -> Result<Found<'_>, IndexError> {
        suggestions(&self.file.directory()?, text, options)
    }
}
