//! The cryptography behind all of our TLS: the addok client's, and the server's.

use rustls::crypto::{CryptoProvider, ring};

#[expect(deprecated, reason = "it has no post-quantum key exchange, but builds far sooner than the other")]
pub fn provider() -> CryptoProvider {
    ring::default_provider()
}
