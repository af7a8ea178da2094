//! Connects our own commands to a server.

mod errors;
mod parser;
pub mod proto;
mod remote;

pub use self::errors::retry_after_goaway;
pub use self::parser::RemoteParser;
pub use self::remote::{AuthorizedChannel, MAX_RESPONSE_BYTES, Remote};
