//! Splits French postal addresses, as people type them, into labelled parts.
//!
//! Make a [`Parser`] from a [`Model`] once, and share it among threads. It needs no runtime, server or file.
//!
//! ```
//! let parser = facteur::Parser::new(&facteur::Model::small()?)?;
//! let address = parser.parse("mr toto 1 rue de la victoire bp 795 paris")?;
//! assert_eq!(address.fields["nom_voie"], "rue de la victoire");
//! assert_eq!(address.query, "1 rue de la victoire paris");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! With `default-features = false` it is the parser alone. The feature `geocode` adds the offline geocoder, and
//! `cuda` NVIDIA GPUs.

// Only the command uses all of every module, so it is the full build that finds dead code.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(any(feature = "geocode", feature = "training"))]
mod ban;
#[cfg(feature = "server")]
mod bench;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "server")]
mod client;
mod country;
#[cfg(any(feature = "files", feature = "geocode"))]
mod draft;
mod encoder;
#[cfg(feature = "files")]
mod envelope;
#[cfg(feature = "files")]
mod files;
#[cfg(feature = "geocode")]
pub mod geocode;
#[cfg(any(feature = "files", feature = "geocode"))]
mod house;
mod model;
mod parser;
#[cfg(feature = "server")]
mod server;
mod tagging;
#[cfg(feature = "training")]
mod training;

pub use self::country::Country;
pub use self::country::france::Citycode;
pub use self::country::gazetteer::Gazetteer;
pub use self::encoder::DeviceError;
pub use self::model::{Model, ModelError};
pub use self::parser::{
    Address, Cell, CellKind, Device, Field, Input, ModelInfo, Parse, ParseError, Parser, Parses, Span,
    SpanRef, Token, TokenRef, postal,
};
pub use self::tagging::TextError;

/// For this package's own binary, tests and benchmarks. It may change in any release.
#[doc(hidden)]
pub mod internal {
    #[cfg(feature = "cli")]
    pub use crate::cli::run;
    pub use crate::encoder::internal as encoder;
    #[cfg(all(feature = "files", feature = "geocode"))]
    pub mod tables {
        pub use crate::country::france::places::is_another_country;
        pub use crate::envelope::Envelope;
        pub use crate::files::geocode::Geocoded;
        pub use crate::files::matching::{Deduped, Matched, prepare};
        pub use crate::files::reverse::{NoParser, Reversed};
        pub use crate::files::{
            AddressColumns, Answer, CloseCall, FileError, Frame, NoAnswer, ReadOptions, ResultColumns,
            ResultOptions, Role, Row, RowError, Upload, results_batch,
        };
        pub use crate::geocode::matching::{AddressList, Matcher, Prepared, expand};
        pub use crate::tagging::plain_words;
    }
    pub use crate::parser::{Backend, map_in_order};
    #[cfg(feature = "server")]
    pub use crate::server::internal as server;
    #[cfg(feature = "training")]
    pub use crate::training::internal as training;
}
