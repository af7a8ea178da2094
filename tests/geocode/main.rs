//! `facteur geocode`, on loopback: against an index and a real addok, and against a mock for a service's failures.

#[path = "../common/mod.rs"]
mod common;
mod decisions;
mod failures;
mod mock;
mod places;
mod release_0_1;
mod report;
mod trust;
mod webdriver;
