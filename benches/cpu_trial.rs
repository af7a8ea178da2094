//! facteur's side of `benches/compare_cpu.py`. It reads a list of texts as JSON, and prints JSON.

use std::hint::black_box;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use facteur::internal::encoder::{Batch, Encoder, cpu};
use facteur::{Model, Parser};
use serde_json::json;

#[derive(clap::Parser)]
struct Args {
    model: PathBuf,
    /// Texts in a forward pass
    batch: usize,
    /// For each instruction set
    milliseconds: u64,
}

fn main() -> anyhow::Result<()> {
    let args: Args = clap::Parser::parse();
    let time = Duration::from_millis(args.milliseconds);
    let model = Model::from_directory(&args.model)?;
    let parser = Parser::new(&model)?;
    let texts: Vec<String> = serde_json::from_reader(std::io::stdin().lock())?;
    let encoded = texts.iter().map(|text| parser.encode(text.into(), None)).collect::<Result<Vec<_>, _>>()?;
    let batches: Vec<Batch> =
        encoded.chunks(args.batch).map(|chunk| chunk.iter().map(|text| text.sequence()).collect()).collect();

    let mut rates = Vec::new();
    for encoder in cpu::all(model.weights()) {
        rates.push((encoder.device().to_owned(), tokens_per_second(&*encoder, &batches, time)?));
    }
    let whole = cpu::fastest(&model.weights().without_shortcuts());
    rates.push((
        format!("{}, all layers in 16 bits", whole.device()),
        tokens_per_second(&*whole, &batches, time)?,
    ));
    println!("{}", json!(rates));
    Ok(())
}

fn tokens_per_second(encoder: &dyn Encoder, batches: &[Batch], time: Duration) -> anyhow::Result<f64> {
    let start = Instant::now();
    let mut tokens = 0;
    for batch in batches.iter().cycle().take_while(|_| start.elapsed() < time) {
        black_box(encoder.forward(batch)?);
        tokens += batch.tokens();
    }
    Ok(tokens as f64 / start.elapsed().as_secs_f64())
}
