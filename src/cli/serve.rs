//! `facteur serve`: runs the gRPC server.

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;
use clap::builder::RangedU64ValueParser;
use facteur::scheduler::Scheduler;
use facteur::server::{MAX_BATCH_TEXTS, serve};
use tokio::net::TcpListener;

use super::engine::Engine;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  facteur serve --listen 0.0.0.0:50051 --threads 4")]
pub struct Args {
    /// The address and port to listen on
    #[arg(long, env = "FACTEUR_LISTEN", default_value = "127.0.0.1:50051", value_name = "HOST:PORT")]
    listen: String,
    /// The most tokens in one forward pass [default: 1024, or 16384 on a GPU]
    #[arg(long, env = "FACTEUR_BATCH_TOKENS", value_name = "N")]
    batch_tokens: Option<usize>,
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
    let (parser, settings) = args.engine.load_for_batches(args.batch_tokens)?;
    let scheduler =
        Scheduler::start(parser, &settings, args.queue_size).context("cannot start the compute threads")?;
    let scheduler = Arc::new(scheduler);
    // Or a worker would be freeing the GPU while the process, and the driver with it, shuts down.
    std::mem::forget(scheduler.clone());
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
    serve(listener, scheduler).await?;
    Ok(ExitCode::SUCCESS)
}
