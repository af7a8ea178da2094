//! facteur's side of `benches/compare_cpu.py`. It reads sequences of ids as JSON, and prints JSON.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use facteur::Model;
use facteur::internal::encoder::cpu::simd::{LANES, Simd};
use facteur::internal::encoder::{Batch, Sequence, cpu};
use serde_json::json;

#[derive(clap::Parser)]
struct Args {
    model: PathBuf,
    /// Sequences in a forward pass
    batch: usize,
    /// For each instruction set
    milliseconds: u64,
}

fn main() -> anyhow::Result<()> {
    let args: Args = clap::Parser::parse();
    let time = Duration::from_millis(args.milliseconds);
    let sequences: Vec<Vec<u32>> = serde_json::from_reader(std::io::stdin().lock())?;
    let batches: Vec<Batch> = sequences
        .chunks(args.batch)
        .map(|chunk| chunk.iter().map(|ids| Sequence { ids, types: &[] }).collect())
        .collect();
    let mut tokens = Vec::new();
    for encoder in cpu::all(Model::from_directory(&args.model)?.weights()) {
        let mut batches = batches.iter().cycle();
        let pass =
            || batches.next().inspect(|batch| _ = black_box(encoder.forward(batch))).map_or(0, Batch::tokens);
        tokens.push((encoder.device().to_owned(), rate(time, pass)));
    }
    let mut peaks = BTreeMap::new();
    #[cfg(target_arch = "x86_64")]
    {
        peaks.extend(cpu::avx512::Avx512::detect().map(|simd| peak(simd, time / 4)));
        peaks.extend(cpu::avx2::Avx2::detect().map(|simd| peak(simd, time / 4)));
    }
    println!("{}", json!({"tokens_per_second": tokens, "peak_products_per_second": peaks}));
    Ok(())
}

/// What `work` counts, in a second.
fn rate(time: Duration, mut work: impl FnMut() -> usize) -> f64 {
    work();
    let start = Instant::now();
    let mut done = 0;
    while start.elapsed() < time {
        done += work();
    }
    done as f64 / start.elapsed().as_secs_f64()
}

/// Of a loop that does nothing but multiply, with its weights in registers.
#[cfg(target_arch = "x86_64")]
fn peak<S: Simd>(simd: S, time: Duration) -> (&'static str, f64) {
    const PASSES: usize = 100;
    let inputs = [simd.inputs([simd.splat(123.0), simd.splat(-4567.0)], simd.splat(1.0)); 256];
    let multiply = || {
        simd.vectorise(
            #[inline(always)]
            || {
                let weights: [_; 16] =
                    black_box(std::array::from_fn(|index| S::weights([index as f32, 890.0])));
                let mut sums = [simd.no_sums(); 16];
                for _ in 0..PASSES {
                    for &input in black_box(&inputs) {
                        for output in 0..S::PANEL_OUTPUTS {
                            sums[output] = simd.dot(sums[output], input, &weights[output]);
                        }
                    }
                }
                black_box(sums);
            },
        );
        PASSES * inputs.len() * S::PANEL_OUTPUTS * LANES * 2
    };
    (S::DEVICE, rate(time, multiply))
}
