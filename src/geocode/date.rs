//! The day on which a base was published.

use std::fmt;
use std::str::FromStr;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Serialize, Serializer};

/// A day in UTC, written as `2026-12-31`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Date([u8; 10]);

/// The text is not a [`Date`].
#[derive(Debug, thiserror::Error)]
#[error("expected a day such as 2026-12-31")]
pub struct DateError;

impl Date {
    /// `None` unless the time is after the start of 1970, which often stands for no time.
    pub fn of(time: SystemTime) -> Option<Self> {
        use fmt::Write;

        let mut text = String::new();
        write!(text, "{}", humantime::format_rfc3339(Some(time).filter(|&time| time > UNIX_EPOCH)?)).ok()?;
        text.as_bytes().first_chunk().copied().map(Self)
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default()
    }
}

impl FromStr for Date {
    type Err = DateError;

    fn from_str(text: &str) -> Result<Self, DateError> {
        let noon = humantime::parse_rfc3339(&format!("{text}T12:00:00Z")).ok();
        noon.and_then(Self::of).filter(|date| date.as_str() == text).ok_or(DateError)
    }
}

impl fmt::Display for Date {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

impl fmt::Debug for Date {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

impl Serialize for Date {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
