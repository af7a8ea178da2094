//! The flags of every command that calls a server.

use std::path::PathBuf;

use anyhow::ensure;
use tonic::transport::{Certificate, ClientTlsConfig, Identity};

use super::status::Usage;
use super::values::{TokenSource, read_text};
use crate::client::{Remote, RemoteParser};

#[derive(clap::Args)]
#[command(next_help_heading = "With --server")]
pub struct Credentials {
    /// Use TLS, and trust this authority alone (PEM). With https:// and no flag, the system's are trusted
    #[arg(long, value_name = "FILE")]
    tls_ca: Option<PathBuf>,
    /// Use TLS, and show this certificate (PEM)
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// Its private key (PEM)
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    #[command(flatten)]
    token: TokenSource,
}

impl Credentials {
    pub fn connect(&self, server: &str) -> anyhow::Result<RemoteParser> {
        RemoteParser::connect(&self.remote(server)?)
    }

    /// `server` is `HOST:PORT`, or a URL.
    pub fn remote(&self, server: &str) -> anyhow::Result<Remote> {
        let wants_tls = self.tls_ca.is_some() || self.tls_cert.is_some();
        let (scheme, address) =
            server.split_once("://").unwrap_or((if wants_tls { "https" } else { "http" }, server));
        ensure!(
            scheme == "https" || (scheme == "http" && !wants_tls),
            Usage(format!("{server} must start with https://, or with its host"))
        );
        let tls = (scheme == "https").then(|| self.tls()).transpose()?;
        Remote::new(server, format!("{scheme}://{address}"), tls, self.token.read()?.as_deref())
    }

    fn tls(&self) -> anyhow::Result<ClientTlsConfig> {
        let tls = match &self.tls_ca {
            Some(authority) => {
                ClientTlsConfig::new().ca_certificate(Certificate::from_pem(read_text(authority)?))
            }
            None => ClientTlsConfig::new().with_native_roots(),
        };
        let Some((certificate, key)) = self.tls_cert.as_ref().zip(self.tls_key.as_ref()) else {
            return Ok(tls);
        };
        Ok(tls.identity(Identity::from_pem(read_text(certificate)?, read_text(key)?)))
    }
}
