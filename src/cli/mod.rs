//! Arguments and exit statuses. Each command has its own file.

mod calibrate;
mod engine;
mod eval;
mod parse;
mod serve;
mod synth;

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::process::ExitCode;

use clap::Parser;
use tracing_subscriber::EnvFilter;

/// Splits French postal addresses, as people type them, into labelled parts
#[derive(Parser)]
#[command(name = "facteur", version)]
enum Command {
    /// Run the gRPC server
    Serve(serve::Args),
    /// Parse addresses from arguments, a file or standard input
    Parse(parse::Args),
    /// Score a model on labelled rows
    Eval(eval::Args),
    /// Write labelled training examples
    Synth(synth::Args),
    /// Fit a model directory's confidence to labelled rows
    Calibrate(calibrate::Args),
}

pub fn run() -> ExitCode {
    let command = Command::parse();
    start_log(if matches!(command, Command::Serve(_)) { "warn,facteur=info" } else { "warn" });
    let outcome = match command {
        Command::Serve(args) => serve::run(args),
        Command::Parse(args) => parse::run(args),
        Command::Eval(args) => eval::run(args),
        Command::Synth(args) => synth::run(args),
        Command::Calibrate(args) => calibrate::run(args),
    };
    outcome.unwrap_or_else(|error| {
        // The reader has had enough, as `head` does.
        if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        writeln!(io::stderr(), "error: {error:#}").ok();
        ExitCode::FAILURE
    })
}

fn start_log(default_filter: &str) {
    tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new(default_filter)))
        .with_writer(io::stderr)
        .with_ansi(io::stderr().is_terminal())
        .init();
}

/// The status of a run that reached the end of its input.
fn finished(failed_rows: usize) -> ExitCode {
    if failed_rows == 0 {
        return ExitCode::SUCCESS;
    }
    writeln!(io::stderr(), "rows that could not be parsed: {failed_rows}").ok();
    ExitCode::from(3)
}
