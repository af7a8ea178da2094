//! `facteur serve`: runs the gRPC server.

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;
use clap::builder::RangedU64ValueParser;
use facteur::scheduler::{Scheduler, Settings};
use facteur::server::{MAX_BATCH_TEXTS, serve};
use tokio::net::TcpListener;
use tracing_subscriber::EnvFilter;

use super::engine::Engine;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  facteur serve --listen 0.0.0.0:50051 --threads 4")]
pub struct Args {
    /// The address and port to listen on
    #[arg(long, env = "FACTEUR_LISTEN", default_value = "127.0.0.1:50051", value_name = "HOST:PORT")]
    listen: String,
    /// The most tokens in one forward pass
    #[arg(long, env = "FACTEUR_BATCH_TOKENS", default_value_t = 1024, value_name = "N")]
    batch_tokens: usize,
    /// The most texts waiting or being computed: half for streams, half for calls
    #[arg(long, env = "FACTEUR_QUEUE_SIZE", default_value_t = 8192, value_name = "N", value_parser = queue_sizes())]
    queue_size: usize,
    #[command(flatten)]
    engine: Engine,
}

/// The calls' half must hold the largest batch, or an idle server would refuse it.
fn queue_sizes() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(2 * MAX_BATCH_TEXTS as u64..=10_000_000)
}

#[tokio::main]
pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    tracing_subscriber::fmt()
        .with_env_filter(
            EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new("warn,facteur=info")),
        )
        .with_writer(io::stderr)
        .with_ansi(io::stderr().is_terminal())
        .init();
    let settings = Settings {
        threads: args.engine.threads,
        batch_tokens: args.batch_tokens,
        queue_size: args.queue_size,
    };
    let scheduler =
        Scheduler::start(args.engine.load()?, &settings).context("cannot start the compute threads")?;
    let listener =
        TcpListener::bind(&args.listen).await.with_context(|| format!("cannot listen on {}", args.listen))?;
    let model = scheduler.model();
    tracing::info!(
        model = model.name,
        device = model.device,
        threads = settings.threads,
        "listening on {}",
        listener.local_addr()?
    );
    serve(listener, Arc::new(scheduler)).await?;
    Ok(ExitCode::SUCCESS)
}
