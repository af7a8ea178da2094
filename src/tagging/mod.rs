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

pub use self::decode::{CUTOFF, LOW_CUTOFF, SpanDecoder, Tagged};
pub use self::fold::{Folded, Offsets, Word, WordKind};
pub use self::plain::{plain_words, simplify, write_plain_words};
pub use self::stretch::{SplitText, Stretch};
pub use self::tags::{TagSet, TagSetError};
pub use self::tokenizer::{MAX_CHARACTERS, TextError, Tokenized, Tokenizer};
