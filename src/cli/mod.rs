//! The list of commands. Each has its own file.

mod bench;
mod calibrate;
mod checksum;
mod credentials;
mod download;
mod encode;
mod engine;
mod eval;
mod file_args;
mod fit_geocoder;
mod gazetteer;
mod geocode;
mod index;
mod job;
mod log;
mod matching;
mod next_command;
mod parse;
mod progress;
mod reverse;
mod serve;
mod status;
mod synth;
mod typed_flags;
mod values;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use clap_complete::Shell;

use self::log::LogFormat;
use self::progress::say;
use crate::files::is_broken_pipe;

/// Splits French postal addresses, as people type them, into labelled parts
#[derive(Parser)]
#[command(
    name = "facteur",
    version,
    after_help = "Example:\n  facteur parse '12 bis r Victor Hugo 69002 Lyon'"
)]
enum Command {
    /// Run the server, for gRPC and HTTP
    Serve(serve::ServeArgs),
    /// Parse addresses from arguments, a file or standard input
    Parse(parse::ParseArgs),
    /// Parse addresses, then find their positions with a geocoder
    Geocode(geocode::GeocodeArgs),
    /// Find the address nearest to each point
    Reverse(reverse::ReverseArgs),
    /// Find the rows of a list that have the same address
    Dedupe(matching::DedupeArgs),
    /// Find each row's address in another list
    Match(matching::MatchArgs),
    /// Download the BAN or read its files, and build an index to geocode offline
    Index(index::IndexArgs),
    /// Score a model on labelled rows
    Eval(eval::EvalArgs),
    /// Load a running server, and measure it
    Bench(bench::BenchArgs),
    /// Write labelled training examples
    Synth(synth::SynthArgs),
    /// Fit a model directory's confidence to labelled rows
    Calibrate(calibrate::CalibrateArgs),
    /// Write a model's token ids and types for each text, to run it with `transformers`
    Encode(encode::EncodeArgs),
    /// Write a model's table of towns and postcodes
    Gazetteer(gazetteer::GazetteerArgs),
    /// Record the checksums of a model directory, so that damage is noticed
    Checksum(checksum::ChecksumArgs),
    /// Fit the weights of the geocoder's comparison
    #[command(hide = true)]
    FitGeocoder(fit_geocoder::FitGeocoderArgs),
    /// Print a shell's completions
    #[command(
        after_help = "Example:\n  facteur completions bash > ~/.local/share/bash-completion/completions/facteur"
    )]
    Completions { shell: Shell },
}

/// `arguments` start with the program's name. It sets up the log and signal handlers, so a process runs it once.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let command = Command::parse_from(arguments);
    let (filter, format) = match &command {
        Command::Serve(args) => ("warn,facteur=info", args.log_format),
        _ => ("warn", LogFormat::Text),
    };
    log::start(filter, format);
    let outcome = match command {
        Command::Serve(args) => serve::run(args),
        Command::Parse(args) => parse::run(args),
        Command::Geocode(args) => geocode::run(args),
        Command::Reverse(args) => reverse::run(args),
        Command::Dedupe(args) => matching::dedupe(args),
        Command::Match(args) => matching::match_rows(args),
        Command::Index(args) => index::run(args),
        Command::Eval(args) => eval::run(args),
        Command::Bench(args) => bench::run(args),
        Command::Synth(args) => synth::run(args),
        Command::Calibrate(args) => calibrate::run(args),
        Command::Encode(args) => encode::run(args),
        Command::Gazetteer(args) => gazetteer::run(args),
        Command::Checksum(args) => checksum::run(args),
        Command::FitGeocoder(args) => fit_geocoder::run(args),
        Command::Completions { shell } => completions(shell),
    };
    outcome.unwrap_or_else(|error| {
        if is_broken_pipe(&error) {
            return ExitCode::SUCCESS;
        }
        match format {
            LogFormat::Text => say(format_args!("error: {error:#}")),
            LogFormat::Json => tracing::error!("{error:#}"),
        }
        status::failed(&error)
    })
}

fn completions(shell: Shell) -> anyhow::Result<ExitCode> {
    // Through memory, as the library panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "facteur", &mut script);
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}
