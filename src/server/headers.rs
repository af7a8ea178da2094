//! What a call's headers ask for. A malformed one counts as absent.

use std::time::Duration;

use http::header::{ACCEPT_ENCODING, AUTHORIZATION, CONTENT_ENCODING, CONTENT_LENGTH, CONTENT_TYPE};
use http::request::Parts;
use http::{HeaderMap, HeaderName};

const CONNECT_TIMEOUT: HeaderName = HeaderName::from_static("connect-timeout-ms");
const GRPC_ENCODING: HeaderName = HeaderName::from_static("grpc-encoding");
const GRPC_TIMEOUT: HeaderName = HeaderName::from_static("grpc-timeout");
const TRACEPARENT: HeaderName = HeaderName::from_static("traceparent");

/// About the memory that a request's head takes.
pub fn size(head: &Parts) -> usize {
    let headers: usize =
        head.headers.iter().map(|(name, value)| 128 + name.as_str().len() + value.len()).sum();
    headers + head.uri.path_and_query().map_or(0, |path| path.as_str().len())
}

/// The media type alone, without parameters such as `charset`.
pub fn content_type(headers: &HeaderMap) -> &str {
    text(headers, CONTENT_TYPE).and_then(|value| value.split(';').next()).unwrap_or_default().trim()
}

pub fn content_length(headers: &HeaderMap) -> Option<usize> {
    text(headers, CONTENT_LENGTH)?.parse().ok()
}

pub fn is_grpc(headers: &HeaderMap) -> bool {
    matches!(content_type(headers), "application/grpc" | "application/grpc+proto")
}

/// How the body or its messages are compressed, if they are.
pub fn compression(headers: &HeaderMap) -> Option<&str> {
    let name = if is_grpc(headers) { GRPC_ENCODING } else { CONTENT_ENCODING };
    text(headers, name).filter(|&encoding| encoding != "identity")
}

/// Whether `accept-encoding` lists gzip, with a weight other than 0.
pub fn accepts_gzip(headers: &HeaderMap) -> bool {
    text(headers, ACCEPT_ENCODING).unwrap_or_default().split(',').any(|entry| {
        let (name, weight) = entry.split_once(';').unwrap_or((entry, ""));
        let is_refused = weight.trim().strip_prefix("q=").is_some_and(|weight| weight.parse() == Ok(0.0));
        name.trim().eq_ignore_ascii_case("gzip") && !is_refused
    })
}

/// From `connect-timeout-ms`, or from `grpc-timeout`, which is up to eight digits and a unit.
pub fn timeout(headers: &HeaderMap) -> Option<Duration> {
    if let Some(milliseconds) = text(headers, CONNECT_TIMEOUT) {
        return milliseconds.parse().ok().filter(|_| milliseconds.len() <= 10).map(Duration::from_millis);
    }
    let text = text(headers, GRPC_TIMEOUT)?;
    let (digits, unit) = text.split_at(text.len().checked_sub(1).filter(|&digits| digits <= 8)?);
    let unit = match unit {
        "H" => Duration::from_hours(1),
        "M" => Duration::from_mins(1),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(digits.parse().ok()?)
}

pub fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = text(headers, AUTHORIZATION)?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
}

/// The caller's trace. It is kept as numbers, so that a caller can put no text in the logs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Trace {
    pub id: u128,
    pub span_id: u64,
    pub is_sampled: bool,
}

/// From the W3C's `traceparent`.
pub fn trace(headers: &HeaderMap) -> Option<Trace> {
    let mut fields = text(headers, TRACEPARENT)?.split('-');
    let mut hexadecimal =
        |digits| u128::from_str_radix(fields.next().filter(|field| field.len() == digits)?, 16).ok();
    let [version, id, parent, flags] = [hexadecimal(2)?, hexadecimal(32)?, hexadecimal(16)?, hexadecimal(2)?];
    (version != 0xff && id != 0 && parent != 0).then_some(Trace {
        id,
        span_id: parent as u64,
        is_sampled: flags & 1 == 1,
    })
}

fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn header(name: &str, value: &str) -> HeaderMap {
        HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())])
    }

    #[test]
    fn a_timeout_is_digits_and_a_unit() {
        let read = |value| timeout(&header("grpc-timeout", value));
        assert_eq!(read("1500m"), Some(Duration::from_millis(1500)));
        assert_eq!(read("99999999H"), Some(Duration::from_hours(99_999_999)));
        assert_eq!(["", "S", "5", "5s", "-5S", "123456789S"].map(read), [None; 6]);
    }

    #[test]
    fn only_a_well_formed_trace_is_kept() {
        let read =
            |id: &str, flags| trace(&header("traceparent", &format!("00-{id:0>32}-{:016}-{flags}", 1)));
        assert_eq!(read("2a", "01"), Some(Trace { id: 42, span_id: 1, is_sampled: true }));
        assert_eq!(read("2a", "00"), Some(Trace { id: 42, span_id: 1, is_sampled: false }));
        assert_eq!([read("0", "01"), read("rue haute", "01"), read("2a", "1")], [None; 3]);
    }
}
