//! Who may call: TLS, client certificates and the bearer token.

use std::error::Error;
use std::sync::Arc;

use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::{RootCertStore, ServerConfig};

type Failure = Box<dyn Error + Send + Sync>;

/// Kept as a hash, so that comparing takes the same time whatever the lengths.
pub struct Token([u8; 32]);

impl Token {
    pub fn new(secret: &str) -> Self {
        Self(Sha256::digest(secret).into())
    }

    pub fn is(&self, given: &str) -> bool {
        self.0.ct_eq(&Self::new(given).0).into()
    }
}

/// From PEM. With `client_authorities`, every client must show a certificate that one of them signed.
pub fn tls_acceptor(
    chain: &str,
    key: &str,
    client_authorities: Option<&str>,
) -> Result<TlsAcceptor, Failure> {
    let provider = Arc::new(crate::client::cryptography::provider());
    let verifier = match client_authorities {
        Some(pem) => {
            let mut roots = RootCertStore::empty();
            certificates(pem, "the clients' CA")?.into_iter().try_for_each(|root| roots.add(root))?;
            WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone()).build()?
        }
        None => WebPkiClientVerifier::no_client_auth(),
    };
    let key = PrivateKeyDer::from_pem_slice(key.as_bytes())
        .map_err(|_| "the key file holds no unencrypted key in PEM")?;
    let mut config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_client_cert_verifier(verifier)
        .with_single_cert(certificates(chain, "the certificate")?, key)?;
    config.alpn_protocols = vec![b"h2".into()];
    Ok(Arc::new(config).into())
}

fn certificates(pem: &str, file: &str) -> Result<Vec<CertificateDer<'static>>, String> {
    let found = CertificateDer::pem_slice_iter(pem.as_bytes()).collect::<Result<Vec<_>, _>>();
    found.ok().filter(|found| !found.is_empty()).ok_or(format!("{file} file holds no certificate in PEM"))
}
