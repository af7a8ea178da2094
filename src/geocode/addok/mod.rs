//! Candidates from an addok service.
//!
//! `locate` says which queries an address needs, and judges their hits. `answers` sends each distinct query once,
//! through `client` and within `rate_limit`, and keeps the hits in the `journal`.

mod answers;
mod client;
mod decided;
mod hit;
mod journal;
mod locate;
mod query;
mod rate_limit;

pub use self::answers::{AddokAnswers, NoHits, QueryList};
pub use self::client::{AddokClient, NATIONAL_URL, RetryPolicy};
pub use self::decided::look_up;
pub use self::journal::Journal;
pub use self::locate::{locate, raw_score};
