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

mod address;
mod cli;
mod client;
mod cryptography;
mod encoder;
mod geocode;
mod labelled;
mod load;
mod model;
mod parser;
mod proto;
mod relay;
mod scheduler;
mod score;
mod server;
mod synth;
mod table;
mod tagging;

pub use self::address::Address;
pub use self::model::{Model, ModelError};
pub use self::parser::{ModelInfo, ParseError, Parser};
pub use self::tagging::{Span, TextError, Token};

/// For this package's own binary, tests and benchmarks. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::cli::run;
    pub use crate::encoder::{Batch, DeviceError, Encoder, Reference, cpu, cuda};
    pub use crate::labelled::LabelledRow;
    pub use crate::load::built_in_texts;
    pub use crate::model::{Layer, Linear, Norm, Weights};
    pub use crate::scheduler::{Scheduler, Settings};
    pub use crate::score::Score;
    pub use crate::server::{Server, ServerError};
    pub use crate::synth::{Generator, Split, focus};
    pub use crate::table::records;

    pub mod proto {
        pub use crate::proto::*;
    }
}
