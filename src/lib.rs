//! Splits French postal addresses, as people type them, into labelled parts.
//!
//! ```
//! let parser = facteur::Parser::new(&facteur::Model::small()?)?;
//! let address = parser.parse("mr toto 1 rue de la victoire bp 795 paris")?;
//! assert_eq!(address.fields["nom_voie"], "rue de la victoire");
//! assert_eq!(address.query, "1 rue de la victoire paris");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod address;
mod cryptography;
mod parser;
mod tagging;

// These serve the binary, the tests and the benchmarks. They are no stable interface.
#[doc(hidden)]
pub mod client;
#[doc(hidden)]
pub mod encoder;
#[doc(hidden)]
pub mod geocode;
#[doc(hidden)]
pub mod labelled;
#[doc(hidden)]
pub mod load;
#[doc(hidden)]
pub mod model;
#[doc(hidden)]
pub mod proto;
#[doc(hidden)]
pub mod relay;
#[doc(hidden)]
pub mod scheduler;
#[doc(hidden)]
pub mod score;
#[doc(hidden)]
pub mod server;
#[doc(hidden)]
pub mod synth;
#[doc(hidden)]
pub mod table;

pub use self::address::Address;
pub use self::model::{Model, ModelError};
pub use self::parser::{ModelInfo, ParseError, Parser};
#[doc(hidden)]
pub use self::tagging::Tokens;
pub use self::tagging::{Span, TextError, Token};
