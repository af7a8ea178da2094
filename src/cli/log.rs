//! The log, on standard error. It never holds an address.

use std::io::{self, IsTerminal};

use tracing_subscriber::EnvFilter;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    /// An object on each line
    Json,
}

/// `RUST_LOG` overrules the filter.
pub fn start(default_filter: &str, format: LogFormat) {
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new(default_filter));
    let log = tracing_subscriber::fmt()
        // At its finer levels, h2 can quote a URL, and so an address.
        .with_env_filter(filter.add_directive("h2=warn".parse().expect("the directive is valid")))
        .with_writer(io::stderr)
        // Reporting that standard error is closed would panic.
        .log_internal_errors(false);
    match format {
        LogFormat::Text => log
            .with_ansi(
                io::stderr().is_terminal()
                    && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()),
            )
            .init(),
        LogFormat::Json => log.json().flatten_event(true).init(),
    }
    // A panic's own message can quote the text that was being sliced.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(location = panic.location().map(tracing::field::display), "a bug caused a panic");
    }));
}
