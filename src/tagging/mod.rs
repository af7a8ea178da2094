//! Both ends of the model, for any language: text to tokens, and tag scores to spans.

mod decode;
mod fold;
mod plain;
mod probabilities;
mod readings;
mod search;
mod stretch;
mod tags;
mod tokenizer;
mod word;

pub use self::decode::{CUTOFF, LOW_CUTOFF, SpanDecoder, Tagged};
pub use self::fold::Folded;
pub use self::plain::{plain_words, simplify, write_plain_words};
pub use self::probabilities::RULED_OUT;
pub use self::stretch::{SplitText, Stretch};
pub use self::tags::{TagSet, TagSetError};
pub use self::tokenizer::{MAX_CHARACTERS, TextError, TextRanges, Tokenized, Tokenizer};
pub use self::word::{Offsets, Word, WordKind};
