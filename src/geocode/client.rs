//! Asks an addok service for one query, and tries again while that may help.

use std::net::IpAddr;
use std::time::{Duration, SystemTime};

use http::{Response, StatusCode, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, Proxy};

use super::hit::{Hit, hits};
use super::pace::Pace;

pub const NATIONAL_URL: &str = "https://data.geopf.fr/geocodage/search";
const NATIONAL_HOSTS: [&str; 2] = ["data.geopf.fr", "api-adresse.data.gouv.fr"];
/// Calls a second, as advised. Its limit is 50.
const NATIONAL_RATE: f64 = 40.0;
/// Enough to see a rival in another town.
const HITS: &str = "5";
const USUAL_RETRY_AFTER: Duration = Duration::from_secs(5);
const LONGEST_RETRY_AFTER: Duration = Duration::from_mins(10);
/// For one query. Being told to wait is no failure, but must not go on for ever.
const MAX_PAUSES: u32 = 10;

#[derive(Clone, Copy)]
pub struct Patience {
    pub timeout: Duration,
    pub retries: u32,
}

/// Its message never holds the query.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Failure {
    #[error("the geocoder could not be reached: {0}")]
    Unreachable(String),
    #[error("the geocoder answered {0}{hint}", hint = if .0.as_u16() == 404 { "; its URL should end in /search" } else { "" })]
    Status(StatusCode),
    #[error("the geocoder's answer is not addok's GeoJSON")]
    Garbled,
    #[error("the geocoder asks for a pause of {} s", .0.as_secs())]
    Throttled(Duration),
}

impl Failure {
    /// Whether it tells of this query, and not of the service.
    pub fn is_about_the_query(&self) -> bool {
        matches!(self, Self::Status(status) if [400, 413, 414, 422].contains(&status.as_u16()))
    }

    pub fn is_lasting(&self) -> bool {
        matches!(self, Self::Throttled(pause) if *pause > LONGEST_RETRY_AFTER)
    }

    fn may_pass(&self) -> bool {
        !matches!(self, Self::Status(status) if !status.is_server_error() && *status != StatusCode::REQUEST_TIMEOUT)
    }
}

pub struct Client {
    pub(super) url: Uri,
    pub(super) pace: Pace,
    agent: Agent,
    retries: u32,
}

impl Client {
    /// With no `rate`, only the national service is paced.
    pub fn new(url: Uri, rate: Option<f64>, patience: Patience) -> Self {
        let host =
            url.host().unwrap_or_default().trim_matches(['[', ']']).trim_end_matches('.').to_lowercase();
        let rate = rate.or(NATIONAL_HOSTS.contains(&host.as_str()).then_some(NATIONAL_RATE));
        let is_local = host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(crate::client::cryptography::provider().into());
        let agent = Agent::config_builder()
            .tls_config(tls.build())
            .proxy(Proxy::try_from_env().filter(|_| !is_local))
            // Queries go only where the user was told.
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_global(Some(patience.timeout))
            .max_idle_connections_per_host(10)
            .user_agent(concat!("facteur/", env!("CARGO_PKG_VERSION")));
        let interval = rate.map_or(Duration::ZERO, |rate| Duration::from_secs_f64(rate.recip()));
        Self { url, pace: Pace::new(interval), agent: agent.build().new_agent(), retries: patience.retries }
    }

    /// Its URL, without any password or key.
    pub fn name(&self) -> String {
        let host = self.url.authority().and_then(|authority| authority.as_str().rsplit('@').next());
        format!(
            "{}://{}{}",
            self.url.scheme_str().unwrap_or_default(),
            host.unwrap_or_default(),
            self.url.path()
        )
    }

    pub(super) fn search(&self, query: &str) -> Result<Vec<Hit>, Failure> {
        let (mut retries, mut pauses) = (0, 0);
        loop {
            self.pace.wait_for_turn();
            match self.ask(query) {
                Err(Failure::Throttled(pause)) if pause <= LONGEST_RETRY_AFTER && pauses < MAX_PAUSES => {
                    if pause > 2 * USUAL_RETRY_AFTER {
                        tracing::warn!("waiting {} s, as the geocoder asks", pause.as_secs());
                    }
                    self.pace.pause(pause);
                    pauses += 1;
                }
                Err(failure @ Failure::Throttled(_)) => return Err(failure),
                Err(failure) if failure.may_pass() && retries < self.retries => {
                    std::thread::sleep(
                        Duration::from_secs(1 << retries.min(5)).mul_f64(rand::random_range(0.5..1.0)),
                    );
                    retries += 1;
                }
                outcome => return outcome,
            }
        }
    }

    fn ask(&self, query: &str) -> Result<Vec<Hit>, Failure> {
        let unreachable = |error| match error {
            ureq::Error::BadUri(_) => Failure::Unreachable("its URL is not valid".into()),
            other => Failure::Unreachable(other.to_string()),
        };
        let request =
            self.agent.get(&self.url).query_pairs([("q", query), ("autocomplete", "0"), ("limit", HITS)]);
        let mut response = request.call().map_err(unreachable)?;
        match (response.status(), retry_after(&response)) {
            (StatusCode::OK, _) => {
                hits(&response.body_mut().read_to_vec().map_err(unreachable)?).ok_or(Failure::Garbled)
            }
            (StatusCode::TOO_MANY_REQUESTS, pause) | (StatusCode::SERVICE_UNAVAILABLE, pause @ Some(_)) => {
                Err(Failure::Throttled(pause.unwrap_or(USUAL_RETRY_AFTER)))
            }
            (status, _) => Err(Failure::Status(status)),
        }
    }
}

fn retry_after(response: &Response<Body>) -> Option<Duration> {
    let text = response.headers().get(http::header::RETRY_AFTER)?.to_str().ok()?.trim();
    let until = |date: SystemTime| date.duration_since(SystemTime::now()).unwrap_or_default();
    text.parse().map(Duration::from_secs).ok().or_else(|| httpdate::parse_http_date(text).map(until).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn geocoder(url: &str) -> Client {
        let patience = Patience { timeout: Duration::ZERO, retries: 0 };
        Client::new(url.parse().unwrap(), None, patience)
    }

    #[test]
    fn only_the_national_service_is_paced_by_default() {
        assert_eq!(geocoder(NATIONAL_URL).pace.interval, Duration::from_millis(25));
        assert_eq!(geocoder("http://127.0.0.1/search").pace.interval, Duration::ZERO);
    }

    #[test]
    fn its_name_keeps_no_secret() {
        assert_eq!(
            geocoder("http://me:secret@127.0.0.1:1/search?key=secret").name(),
            "http://127.0.0.1:1/search"
        );
    }
}
