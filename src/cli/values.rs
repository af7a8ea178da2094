//! Kinds of value that the flags of several commands take.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
use bytesize::ByteSize;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use encoding_rs_io::DecodeReaderBytesBuilder;

const TOKEN_VARIABLE: &str = "FACTEUR_TOKEN";

/// Bounded, so that it can be added to any instant.
pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let duration =
        humantime::parse_duration(text).ok().filter(|&time| time <= Duration::from_hours(366 * 24));
    duration.ok_or("expected a time such as 500ms, 20s or 5m, of a year at most")
}

pub fn positive_duration(text: &str) -> Result<Duration, &'static str> {
    Some(duration(text)?).filter(|duration| !duration.is_zero()).ok_or("expected more than zero")
}

/// The least is twice the largest request.
pub fn memory_size(text: &str) -> Result<usize, &'static str> {
    let bytes = text.parse().ok().and_then(|ByteSize(bytes)| usize::try_from(bytes).ok());
    bytes
        .filter(|&bytes| bytes >= 16 << 20)
        .ok_or("expected a size such as 256MiB or 2GiB, of 16MiB at least")
}

pub fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("expected a number from 0 to 1")
}

/// A number a second.
pub fn rate(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|rate| (1e-3..=1e6).contains(rate))
        .ok_or("expected a number from 0.001 to a million")
}

/// Each choice has its name, its value and its help.
pub fn one_of<T: Copy + Send + Sync>(
    choices: &'static [(&str, T, &str)],
) -> impl TypedValueParser<Value = T> {
    let names = choices.iter().map(|&(name, _, help)| PossibleValue::new(name).help(help));
    PossibleValuesParser::new(names).try_map(|typed| {
        choices
            .iter()
            .find(|(name, ..)| *name == typed)
            .map(|&(_, value, _)| value)
            .ok_or("it is not a choice")
    })
}

/// A small text file, without its byte-order mark.
pub fn read_text(path: &Path) -> anyhow::Result<String> {
    let decode = |file| io::read_to_string(DecodeReaderBytesBuilder::new().strip_bom(true).build(file));
    File::open(path).and_then(decode).with_context(|| format!("cannot read {}", path.display()))
}

/// The token itself is no flag, since other users can read a process's arguments.
#[derive(clap::Args)]
pub struct TokenSource {
    /// A file that holds the server's bearer token [default: the value of FACTEUR_TOKEN, if set]
    #[arg(long, env = "FACTEUR_TOKEN_FILE", value_name = "FILE")]
    token_file: Option<PathBuf>,
}

impl TokenSource {
    pub fn read(&self) -> anyhow::Result<Option<String>> {
        let (token, source) = match (&self.token_file, std::env::var_os(TOKEN_VARIABLE)) {
            (Some(path), _) => (read_text(path)?, path.display().to_string()),
            (None, Some(value)) => (value.to_string_lossy().into_owned(), TOKEN_VARIABLE.to_owned()),
            (None, None) => return Ok(None),
        };
        let token = token.trim();
        ensure!(!token.is_empty(), "the token in {source} is empty");
        ensure!(
            token.chars().all(|c| c.is_ascii_graphic()),
            "the token in {source} must be one word of ASCII"
        );
        Ok(Some(token.to_owned()))
    }
}
