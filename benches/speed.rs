//! Speed on one thread, as ratios measured side by side in one run.
//!
//!     cargo bench -- [FILE.jsonl...] [--peer COMMAND] [--model DIR]...

use std::hint::black_box;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use facteur::encoder::{Batch, Encoder, Reference, cpu};
use facteur::labelled::LabelledRow;
use facteur::table::Input;
use facteur::{Model, Parser};

const ROUNDS: usize = 5;
const BATCH: usize = 64;

#[derive(clap::Parser)]
struct Args {
    /// Labelled rows, of which only the text is used
    #[arg(default_value = "tests/fixtures/labelled.jsonl")]
    files: Vec<PathBuf>,
    /// A command that is given the files and prints {"addresses_per_cpu_second": N}
    #[arg(long)]
    peer: Option<String>,
    /// A model directory to time beside the built-in ones
    #[arg(long)]
    model: Vec<PathBuf>,
    /// Passed by cargo
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> anyhow::Result<()> {
    let args: Args = clap::Parser::parse();
    let mut texts = Vec::new();
    for file in &args.files {
        texts.extend(Input::open(file)?.records::<LabelledRow>()?.into_iter().map(|row| row.text));
    }
    let model = Model::small()?;
    let parser = Parser::new(&model)?;
    let inputs = texts.iter().map(|text| parser.tokenize(text)).collect::<Result<Vec<_>, _>>()?;
    let batches: Vec<Batch> =
        inputs.chunks(BATCH).map(|inputs| inputs.iter().map(|input| input.ids()).collect()).collect();
    let tokens: usize = batches.iter().map(Batch::tokens).sum();
    println!("{} addresses of {:.1} tokens on average", texts.len(), tokens as f64 / texts.len() as f64);

    println!("\nForward pass, in batches of {BATCH}");
    let forward = |encoder: &dyn Encoder| {
        rate(texts.len(), || batches.iter().map(|batch| encoder.forward(batch)).collect::<Vec<_>>())
    };
    let reference = forward(&Reference(model.weights().clone()));
    report("cpu (reference)", reference, reference);
    for encoder in [cpu::portable(model.weights()), cpu::fastest(model.weights())] {
        report(encoder.device(), forward(&*encoder), reference);
    }

    println!("\nText to spans");
    let alone = rate(texts.len(), || texts.iter().map(|text| parser.parse(text)).collect::<Vec<_>>());
    let batched = rate(texts.len(), || parser.parse_batch(&texts));
    let peer = args.peer.map(|command| peer_rate(&command, &args.files)).transpose()?;
    if let Some(peer) = peer {
        report("peer", peer, peer);
    }
    report("one at a time", alone, peer.unwrap_or(alone));
    report("in batches", batched, peer.unwrap_or(alone));
    for other in [Model::base()].into_iter().chain(args.model.iter().map(|path| Model::from_directory(path)))
    {
        let parser = Parser::new(&other?)?;
        let name = format!("{}, in batches", parser.info().name);
        report(&name, rate(texts.len(), || parser.parse_batch(&texts)), peer.unwrap_or(alone));
    }
    Ok(())
}

/// Addresses a second, in the median round.
fn rate<T>(addresses: usize, work: impl Fn() -> T) -> f64 {
    let mut rates = [0.0; ROUNDS].map(|_| {
        let (start, mut done) = (Instant::now(), 0);
        while start.elapsed() < Duration::from_millis(500) {
            black_box(work());
            done += addresses;
        }
        done as f64 / start.elapsed().as_secs_f64()
    });
    rates.sort_by(f64::total_cmp);
    rates[ROUNDS / 2]
}

fn peer_rate(command: &str, files: &[PathBuf]) -> anyhow::Result<f64> {
    let output = Command::new("sh").args(["-c", &format!("{command} \"$@\""), "sh"]).args(files).output()?;
    ensure!(output.status.success(), "the peer failed: {}", String::from_utf8_lossy(&output.stderr));
    let figures: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    figures["addresses_per_cpu_second"].as_f64().context("the peer printed no addresses_per_cpu_second")
}

fn report(name: &str, rate: f64, baseline: f64) {
    println!("  {name:18}{rate:>8.0} addresses/s {:>7.1}×", rate / baseline);
}
