//! `facteur bench`: loads a running server.

use std::io::{self, Write};
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, ensure};
use clap::value_parser;

use super::credentials::Credentials;
use super::values::{positive_duration, rate};
use crate::bench::{self, Load, Plan, Rpc};
use crate::client::proto::MAX_BATCH_TEXTS;
use crate::files::read_addresses;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  facteur bench --concurrency 64\n  \
                        facteur bench --server 10.0.0.7:50051 --rpc batch --rate 200 --duration 1m --format json")]
pub struct BenchArgs {
    /// The server to load
    #[arg(long, default_value = "127.0.0.1:50051", value_name = "HOST:PORT")]
    server: String,
    /// What to call
    #[arg(long, default_value = "parse")]
    rpc: RpcName,
    /// Keep this many requests out at once
    #[arg(long, default_value = "16", value_name = "N")]
    concurrency: NonZeroU16,
    /// Or send this many a second, and time each from when it was due
    #[arg(long, value_name = "N", value_parser = rate, conflicts_with = "concurrency")]
    rate: Option<f64>,
    /// Stop after this time [default: 10s, unless --requests is given]
    #[arg(long, value_name = "TIME", value_parser = positive_duration)]
    duration: Option<Duration>,
    /// Stop after this many requests
    #[arg(long, value_name = "N")]
    requests: Option<u64>,
    /// Addresses in a request, for all but `--rpc parse`
    #[arg(long, default_value_t = 100, value_name = "N", value_parser = value_parser!(u16).range(1..=MAX_BATCH_TEXTS as i64))]
    batch_size: u16,
    /// Connections to share the requests among
    #[arg(long, default_value = "1", value_name = "N")]
    connections: NonZeroU16,
    /// Each request's deadline
    #[arg(long, default_value = "10s", value_name = "TIME", value_parser = positive_duration)]
    timeout: Duration,
    /// Ask for answers without tokens
    #[arg(long)]
    omit_tokens: bool,
    /// The addresses to send, in a file that `parse` reads [default: a dozen that are built in]
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// How to write the results
    #[arg(long, default_value = "table")]
    format: ReportFormat,
    #[command(flatten)]
    credentials: Credentials,
}

#[derive(Clone, clap::ValueEnum)]
enum RpcName {
    /// Parse
    Parse,
    /// ParseBatch
    Batch,
    /// ParseStream, with one stream on each connection
    Stream,
    /// Geocode
    Geocode,
}

#[derive(Clone, clap::ValueEnum)]
enum ReportFormat {
    Table,
    Json,
}

#[tokio::main]
pub async fn run(args: BenchArgs) -> anyhow::Result<ExitCode> {
    let default_duration = if args.requests.is_some() { Duration::MAX } else { Duration::from_secs(10) };
    let plan = Plan {
        rpc: match args.rpc {
            RpcName::Parse => Rpc::Parse,
            RpcName::Batch => Rpc::Batch,
            RpcName::Stream => Rpc::Stream,
            RpcName::Geocode => Rpc::Geocode,
        },
        load: args.rate.map_or(Load::Concurrency(args.concurrency.get().into()), Load::Rate),
        texts: args.input.as_deref().map_or_else(
            || Ok(bench::built_in_texts()),
            |path| texts(path).with_context(|| format!("cannot read {}", path.display())),
        )?,
        batch_size: args.batch_size.into(),
        omit_tokens: args.omit_tokens,
        timeout: args.timeout,
        duration: args.duration.unwrap_or(default_duration),
        requests: args.requests.unwrap_or(u64::MAX),
    };
    rlimit::increase_nofile_limit(u64::MAX).ok();
    let remote = args.credentials.remote(&args.server)?;
    let mut connections = Vec::new();
    for _ in 0..args.connections.get() {
        connections.push(remote.connect().await?.0);
    }

    let report = bench::run(connections, plan).await;
    match args.format {
        ReportFormat::Table => writeln!(io::stdout(), "{report}")?,
        ReportFormat::Json => writeln!(io::stdout(), "{}", serde_json::to_string(&report)?)?,
    }
    Ok(if report.errors.is_empty() { ExitCode::SUCCESS } else { super::status::SOME_FAILED.into() })
}

fn texts(path: &Path) -> anyhow::Result<Vec<String>> {
    let texts = read_addresses(path)?;
    ensure!(!texts.is_empty(), "it has no rows");
    Ok(texts)
}
