//! tonic's service and the server's form of the requests, as `build.rs` generates them.

#![allow(clippy::all, reason = "generated code")]

include!(concat!(env!("OUT_DIR"), "/server/facteur.v1.rs"));
