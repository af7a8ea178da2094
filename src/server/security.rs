//! Who may call: TLS, client certificates and the bearer token. A reload replaces them.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Context, anyhow};
use arc_swap::ArcSwapOption;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::crypto::ring;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::{RootCertStore, ServerConfig};
use x509_cert::Certificate;
use x509_cert::der::Decode;

const EXPIRY_WARNING: Duration = Duration::from_hours(7 * 24);

#[derive(Default)]
pub struct Security {
    pub tls: ArcSwapOption<Tls>,
    pub token: ArcSwapOption<BearerToken>,
}

impl Security {
    pub fn accepts(&self, bearer_token: Option<&str>) -> bool {
        self.token.load().as_ref().is_none_or(|token| bearer_token.is_some_and(|given| token.is(given)))
    }

    pub fn certificate_expiry(&self) -> Option<SystemTime> {
        self.tls.load().as_ref()?.expiry
    }

    pub fn warn_of_expiry(&self) {
        match self.certificate_expiry().map(|expiry| expiry.duration_since(SystemTime::now())) {
            Some(Err(_)) => tracing::warn!("the TLS certificate has expired; replace it, then send SIGHUP"),
            Some(Ok(left)) if left < EXPIRY_WARNING => {
                tracing::warn!("the TLS certificate expires in {} hours", left.as_secs() / 3600);
            }
            _ => {}
        }
    }
}

/// Kept as a hash, so that comparing takes the same time whatever the lengths.
pub struct BearerToken([u8; 32]);

impl BearerToken {
    pub fn new(secret: &str) -> Self {
        Self(Sha256::digest(secret).into())
    }

    fn is(&self, given: &str) -> bool {
        self.0.ct_eq(&Self::new(given).0).into()
    }
}

pub struct Tls {
    pub(super) acceptor: TlsAcceptor,
    expiry: Option<SystemTime>,
}

impl Tls {
    /// From PEM. With `client_authorities`, every client must show a certificate that one of them signed.
    pub fn new(chain: &str, key: &str, client_authorities: Option<&str>) -> anyhow::Result<Self> {
        #[expect(
            deprecated,
            reason = "it has no post-quantum key exchange, but builds far sooner than the other"
        )]
        let provider = Arc::new(ring::default_provider());
        let verifier = match client_authorities {
            Some(pem) => {
                let mut roots = RootCertStore::empty();
                certificates(pem, "the clients' CA")?.into_iter().try_for_each(|root| roots.add(root))?;
                WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone()).build()?
            }
            None => WebPkiClientVerifier::no_client_auth(),
        };
        let key = PrivateKeyDer::from_pem_slice(key.as_bytes())
            .map_err(|_| anyhow!("the key file holds no unencrypted key in PEM"))?;
        let chain = certificates(chain, "the certificate")?;
        let expiry = expiry(&chain[0]);
        let mut config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_client_cert_verifier(verifier)
            .with_single_cert(chain, key)?;
        config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
        Ok(Self { acceptor: Arc::new(config).into(), expiry })
    }

    pub(super) fn has_expired(&self) -> bool {
        self.expiry.is_some_and(|expiry| expiry < SystemTime::now())
    }
}

/// Never empty.
fn certificates(pem: &str, file: &str) -> anyhow::Result<Vec<CertificateDer<'static>>> {
    let found = CertificateDer::pem_slice_iter(pem.as_bytes()).collect::<Result<Vec<_>, _>>();
    found
        .ok()
        .filter(|found| !found.is_empty())
        .with_context(|| format!("{file} file holds no certificate in PEM"))
}

fn expiry(certificate: &CertificateDer) -> Option<SystemTime> {
    let certificate = Certificate::from_der(certificate).ok()?;
    let last_date = certificate.tbs_certificate().validity().not_after;
    SystemTime::UNIX_EPOCH.checked_add(last_date.to_unix_duration())
}
