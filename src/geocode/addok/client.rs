//! Asks an addok service for one query, and retries while that may help.

use std::net::IpAddr;
use std::time::{Duration, SystemTime};

use backon::{BlockingRetryable, ConstantBuilder, ExponentialBuilder};
use http::{Response, StatusCode, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, Proxy};

use super::hit::{Hit, hits};
use super::query::AddokQuery;
use super::rate_limit::RateLimit;
use crate::geocode::cryptography;

pub const NATIONAL_URL: &str = "https://data.geopf.fr/geocodage/search";
const NATIONAL_HOSTS: [&str; 2] = ["data.geopf.fr", "api-adresse.data.gouv.fr"];
/// Calls a second, as advised. Its limit is 50.
const NATIONAL_RATE: f64 = 40.0;
/// addok computes this many anyway, and fewer would hide rivals.
const HITS: &str = "10";
const USUAL_RETRY_AFTER: Duration = Duration::from_secs(5);
const LONGEST_RETRY_AFTER: Duration = Duration::from_mins(10);
/// For one call. Being told to wait is not a failure, but must not go on for ever.
const MAX_PAUSES: usize = 10;
/// Jitter makes each backoff up to twice as long.
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(16);

#[derive(Clone, Copy)]
pub struct RetryPolicy {
    pub timeout: Duration,
    pub retries: usize,
}

/// Its message never holds the query.
#[derive(Debug, Clone, thiserror::Error)]
pub enum CallFailure {
    #[error("the geocoder could not be reached: {0}")]
    Unreachable(String),
    #[error("the geocoder answered {0}{hint}", hint = if .0.as_u16() == 404 { "; its URL should end in /search" } else { "" })]
    Status(StatusCode),
    #[error("the geocoder's answer is not addok's GeoJSON")]
    Garbled,
    #[error("the geocoder asks for a pause of {} s", .0.as_secs())]
    Throttled(Duration),
}

impl CallFailure {
    /// Whether it tells of this query, and not of the service.
    pub fn is_about_the_query(&self) -> bool {
        matches!(self, Self::Status(status) if [400, 413, 414, 422].contains(&status.as_u16()))
    }

    /// Whether the service asks for a longer pause than a run should wait.
    pub fn is_long_pause(&self) -> bool {
        matches!(self, Self::Throttled(pause) if *pause > LONGEST_RETRY_AFTER)
    }

    fn is_worth_a_retry(&self) -> bool {
        match self {
            Self::Unreachable(_) | Self::Garbled => true,
            Self::Status(status) => status.is_server_error() || *status == StatusCode::REQUEST_TIMEOUT,
            Self::Throttled(_) => false,
        }
    }
}

pub struct AddokClient {
    pub(super) url: Uri,
    pub(super) rate_limit: RateLimit,
    agent: Agent,
    retries: usize,
}

impl AddokClient {
    /// With no `rate`, only the national service has a rate limit.
    pub fn new(url: Uri, rate: Option<f64>, policy: RetryPolicy) -> Self {
        let host =
            url.host().unwrap_or_default().trim_matches(['[', ']']).trim_end_matches('.').to_lowercase();
        let rate = rate.or(NATIONAL_HOSTS.contains(&host.as_str()).then_some(NATIONAL_RATE));
        let is_local = host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(cryptography::provider().into());
        let agent = Agent::config_builder()
            .tls_config(tls.build())
            .proxy(Proxy::try_from_env().filter(|_| !is_local))
            // Queries go only where the user was told.
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_global(Some(policy.timeout))
            .max_idle_connections_per_host(10)
            .user_agent(concat!("facteur/", env!("CARGO_PKG_VERSION")));
        let interval = rate.map_or(Duration::ZERO, |rate| Duration::from_secs_f64(rate.recip()));
        Self {
            url,
            rate_limit: RateLimit::new(interval),
            agent: agent.build().new_agent(),
            retries: policy.retries,
        }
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

    pub(super) fn search(&self, query: &AddokQuery) -> Result<Vec<Hit>, CallFailure> {
        // The pause is the rate limit's, so that it holds back every thread.
        let pauses = ConstantBuilder::new().with_delay(Duration::ZERO).with_max_times(MAX_PAUSES);
        let call_when_allowed = || {
            (|| self.call(query))
                .retry(pauses)
                .when(|failure| matches!(failure, CallFailure::Throttled(_)) && !failure.is_long_pause())
                .notify(|failure, _| self.pause_as_asked(failure))
                .call()
        };
        let backoff = ExponentialBuilder::new()
            .with_min_delay(FIRST_BACKOFF)
            .with_max_delay(LONGEST_BACKOFF)
            .with_jitter()
            .with_max_times(self.retries);
        call_when_allowed.retry(backoff).when(CallFailure::is_worth_a_retry).call()
    }

    fn pause_as_asked(&self, failure: &CallFailure) {
        let &CallFailure::Throttled(pause) = failure else { return };
        if pause > 2 * USUAL_RETRY_AFTER {
            tracing::warn!("waiting {} s, as the geocoder asks", pause.as_secs());
        }
        self.rate_limit.pause(pause);
    }

    fn call(&self, query: &AddokQuery) -> Result<Vec<Hit>, CallFailure> {
        let unreachable = |error| match error {
            ureq::Error::BadUri(_) => CallFailure::Unreachable("its URL is not valid".into()),
            other => CallFailure::Unreachable(other.to_string()),
        };
        let parameters = [("q", query.text.as_str()), ("autocomplete", "0"), ("limit", HITS)];
        let filters = query.filters.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let request = self.agent.get(&self.url).query_pairs(parameters).query_pairs(filters);
        self.rate_limit.wait_for_turn();
        let mut response = request.call().map_err(unreachable)?;
        match (response.status(), retry_after(&response)) {
            (StatusCode::OK, _) => {
                hits(&response.body_mut().read_to_vec().map_err(unreachable)?).ok_or(CallFailure::Garbled)
            }
            (StatusCode::TOO_MANY_REQUESTS, pause) | (StatusCode::SERVICE_UNAVAILABLE, pause @ Some(_)) => {
                Err(CallFailure::Throttled(pause.unwrap_or(USUAL_RETRY_AFTER)))
            }
            (status, _) => Err(CallFailure::Status(status)),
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

    fn geocoder(url: &str) -> AddokClient {
        let policy = RetryPolicy { timeout: Duration::ZERO, retries: 0 };
        AddokClient::new(url.parse().unwrap(), None, policy)
    }

    #[test]
    fn only_the_national_service_has_a_rate_limit_by_default() {
        assert_eq!(geocoder(NATIONAL_URL).rate_limit.interval, Duration::from_millis(25));
        assert_eq!(geocoder("http://127.0.0.1/search").rate_limit.interval, Duration::ZERO);
    }

    #[test]
    fn its_name_keeps_no_secret() {
        assert_eq!(
            geocoder("http://me:secret@127.0.0.1:1/search?key=secret").name(),
            "http://127.0.0.1:1/search"
        );
    }
}
