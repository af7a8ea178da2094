//! What differs from one country to the next.

pub mod france;
pub mod label;
