//! facteur's side of `benches/compare_gpu.py`. It prints one line of JSON.

use std::hint::black_box;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::ensure;
use facteur::internal::encoder::cuda::{BATCHES_IN_FLIGHT, CudaEncoder, DEFAULT_BATCH_TOKENS};
use facteur::internal::encoder::{Batch, Encoder, Reference};
use facteur::internal::training::LabelledRow;
use facteur::{Model, Parser};
use serde_json::json;

#[derive(clap::Parser)]
struct Args {
    task: Task,
    model: PathBuf,
    /// Labelled rows, of which only the text is used
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Take so many texts, evenly spaced, repeating them if need be [default: each once]
    #[arg(long)]
    addresses: Option<usize>,
}

#[derive(Clone, clap::ValueEnum)]
enum Task {
    /// Count the texts that get the reference encoder's fields
    Parity,
    /// Fail unless full batches, two at a time, give each text the logits that it gets alone
    Crowding,
    /// Time a forward pass, from ids in the host's memory to logits there
    Speed,
}

fn main() -> anyhow::Result<()> {
    let args: Args = clap::Parser::parse();
    let mut rows = Vec::new();
    for file in &args.files {
        rows.extend(LabelledRow::read_all(file)?);
    }
    ensure!(!rows.is_empty(), "there are no rows");
    let count = args.addresses.unwrap_or(rows.len());
    let texts: Vec<_> = (0..count).map(|index| &rows[index * rows.len() / count].text).collect();
    let model = Model::from_directory(&args.model)?;
    let figures = match args.task {
        Task::Parity => parity(&model, &texts)?,
        Task::Crowding => crowding(&model, &texts)?,
        Task::Speed => speed(&model, &texts)?,
    };
    println!("{figures}");
    Ok(())
}

fn parity(model: &Model, texts: &[&String]) -> anyhow::Result<serde_json::Value> {
    let gpu =
        Parser::with_encoder(model, Box::new(CudaEncoder::new(0, model.weights(), DEFAULT_BATCH_TOKENS)?))?;
    let reference = Parser::with_encoder(model, Box::new(Reference(model.weights().without_shortcuts())))?;
    let mut same = 0;
    for (found, expected) in gpu.parse_batch(texts).into_iter().zip(reference.parse_batch(texts)) {
        same += usize::from(found?.fields == expected?.fields);
    }
    Ok(json!({"device": gpu.info().device, "rows": texts.len(), "same": same}))
}

fn batch_of(parser: &Parser, texts: &[&String]) -> anyhow::Result<Batch> {
    let inputs = texts.iter().map(|text| parser.encode(text.into(), None)).collect::<Result<Vec<_>, _>>()?;
    Ok(inputs.iter().map(|input| input.sequence()).collect())
}

fn crowding(model: &Model, texts: &[&String]) -> anyhow::Result<serde_json::Value> {
    let parser = Parser::new(model)?;
    let longest = ",".repeat(parser.info().max_tokens - 2);
    let batch = batch_of(&parser, &[texts, &[&longest]].concat())?;
    let gpu = CudaEncoder::new(0, model.weights(), DEFAULT_BATCH_TOKENS)?;
    let alone = batch.sequences().map(|sequence| gpu.forward(&Batch::from_iter([sequence])));
    let alone = Ok(alone.collect::<Result<Vec<_>, _>>()?.concat());
    let same = std::thread::scope(|scope| {
        let threads = [(); BATCHES_IN_FLIGHT].map(|()| scope.spawn(|| gpu.forward(&batch) == alone));
        threads.into_iter().all(|thread| thread.join().unwrap_or(false))
    });
    ensure!(same, "a text's logits depend on its batch");
    Ok(json!({"tokens": batch.tokens()}))
}

fn speed(model: &Model, texts: &[&String]) -> anyhow::Result<serde_json::Value> {
    let batch = batch_of(&Parser::new(model)?, texts)?;
    let gpu = CudaEncoder::new(0, model.weights(), batch.tokens().max(DEFAULT_BATCH_TOKENS))?;
    let start = Instant::now();
    let mut times = Vec::new();
    while times.len() < 5 || start.elapsed() < Duration::from_secs(1) {
        let pass = Instant::now();
        black_box(gpu.forward(&batch)?);
        times.push(pass.elapsed());
    }
    times.sort();
    let ids: Vec<_> = batch.sequences().map(|sequence| sequence.ids).collect();
    Ok(json!({"seconds": times[times.len() / 2].as_secs_f64(), "ids": ids}))
}
