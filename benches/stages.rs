//! Where an address's time goes, on one thread: in the encoder, or around it.
//!
//! `cargo bench --bench stages -- rows.jsonl [MODEL]`, where each row has a `text`. To profile one
//! stage, set `STAGE` to a word of its name.

use std::alloc::{GlobalAlloc, Layout, System};
use std::error::Error;
use std::hint::black_box;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use facteur::internal::encoder::{Batch, DeviceError, Encoder, cpu};
use facteur::{Model, Parser, Parses};

const BATCH_TEXTS: usize = 128;
const ROUNDS: usize = 30;

#[derive(serde::Deserialize)]
struct Row {
    text: String,
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut args = std::env::args().skip(1).filter(|arg| arg != "--bench");
    let Some(file) = args.next() else {
        println!("name a file of JSON Lines, each with a text");
        return Ok(());
    };
    let rows =
        std::fs::read_to_string(file)?.lines().map(serde_json::from_str).collect::<Result<Vec<Row>, _>>()?;
    let texts: Vec<_> = rows.into_iter().map(|row| row.text).collect();
    let model = Model::load(Path::new(&args.next().unwrap_or("small".into())))?;
    let parser = Parser::new(&model)?;
    let encoder = cpu::fastest(model.weights());

    let encoded: Vec<_> = texts.iter().flat_map(|text| parser.encode(text.into(), None)).collect();
    let batches: Vec<Batch> =
        encoded.chunks(BATCH_TEXTS).map(|chunk| chunk.iter().map(|text| text.sequence()).collect()).collect();
    let tokens: usize = batches.iter().map(Batch::tokens).sum();
    println!("{} texts, of {:.1} tokens on average", texts.len(), tokens as f64 / texts.len() as f64);

    let replayed = Parser::with_encoder(
        &model,
        Box::new(Replay { encoder: cpu::fastest(model.weights()), recorded: Mutex::default() }),
    )?;
    let mut parses = Parses::default();
    let mut json = Vec::new();
    let mut to_json = |parser: &Parser, texts: &[String]| {
        parser.parse_into(texts, &mut parses).expect("the CPU does not fail");
        json.clear();
        parses.iter().flatten().for_each(|parse| parse.write_json_members(&mut json));
        black_box(&json);
    };
    report("text to JSON", &texts, |_, texts| to_json(&parser, texts));
    report("the same with recorded logits", &texts, |_, texts| to_json(&replayed, texts));
    report("the encoder alone", &texts, |index, _| {
        _ = black_box(batches.get(index).map(|batch| encoder.forward(batch)))
    });
    report("parse_batch", &texts, |_, texts| _ = black_box(parser.parse_batch(texts)));
    report("parse, one at a time", &texts, |_, texts| {
        texts.iter().for_each(|text| _ = black_box(parser.parse(text)))
    });
    Ok(())
}

/// `work` gets each batch with its index. Each batch counts at its best round, which leaves out interruptions.
fn report(name: &str, texts: &[String], mut work: impl FnMut(usize, &[String])) {
    if std::env::var("STAGE").is_ok_and(|wanted| !name.contains(&wanted)) {
        return;
    }
    let mut best = vec![Duration::MAX; texts.len().div_ceil(BATCH_TEXTS)];
    let mut allocations = 0;
    for _ in 0..ROUNDS {
        let before = ALLOCATIONS.load(Ordering::Relaxed);
        for (index, texts) in texts.chunks(BATCH_TEXTS).enumerate() {
            let start = Instant::now();
            work(index, texts);
            best[index] = best[index].min(start.elapsed());
        }
        allocations = ALLOCATIONS.load(Ordering::Relaxed) - before;
    }
    let microseconds = 1e6 * best.iter().sum::<Duration>().as_secs_f64();
    let count = texts.len() as f64;
    println!("{name:32}{:6.2} µs {:6.2} allocations", microseconds / count, allocations as f64 / count);
}

/// Runs each batch once, and from then on gives a copy of its logits.
struct Replay {
    encoder: Box<dyn Encoder>,
    recorded: Mutex<Vec<(Batch, Vec<f32>)>>,
}

impl Encoder for Replay {
    fn forward(&self, batch: &Batch) -> Result<Vec<f32>, DeviceError> {
        let mut recorded = self.recorded.lock().expect("there is one thread");
        if let Some((_, logits)) = recorded.iter().find(|(known, _)| known == batch) {
            return Ok(logits.clone());
        }
        let logits = self.encoder.forward(batch)?;
        recorded.push((batch.clone(), logits.clone()));
        Ok(logits)
    }

    fn device(&self) -> &str {
        "recorded"
    }
}

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct CountingAllocator;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

#[allow(unsafe_code)]
// SAFETY: both methods pass their arguments on to the system's allocator, unchanged.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Ordering::Relaxed);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: `pointer` came from `System.alloc`, with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}
