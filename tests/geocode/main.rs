//! `facteur geocode`, on loopback: against a real addok, and against a mock for its failures.

mod addok;
#[path = "../common/mod.rs"]
mod common;
mod failures;
mod mock;
