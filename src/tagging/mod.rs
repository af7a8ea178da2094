//! Both ends of the model, for any language: text to tokens, and tag scores to spans.

mod decode;
mod encode;
mod fold;
mod search;
mod stretch;
mod tags;
mod tokenizer;

pub use self::decode::{Span, Tagged, Token, Tokens, decode};
pub use self::encode::{UnknownLabel, encode};
pub use self::fold::plain_words;
pub use self::tags::TagSet;
pub use self::tokenizer::{MAX_CHARACTERS, TextError, Tokenized, Tokenizer};
