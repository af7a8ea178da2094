//! The library's side of `benches/python.py`: the fastest way to parse in Rust, with the results left unread.
//!
//! `library TEXTS.json` reads an array of texts. Then, for each number of threads on a line of standard input,
//! it parses them all and prints the seconds that this took.

use std::error::Error;
use std::hint::black_box;
use std::sync::Mutex;
use std::time::Instant;
use std::{env, fs, io, thread};

use facteur::{Model, Parser, Parses};

const BATCH_TEXTS: usize = 256;

fn main() -> Result<(), Box<dyn Error>> {
    let file = env::args().nth(1).ok_or("name a JSON file that holds an array of texts")?;
    let texts: Vec<String> = serde_json::from_slice(&fs::read(file)?)?;
    let parser = Parser::new(&Model::small()?)?;
    for line in io::stdin().lines() {
        let threads = line?.parse()?;
        let start = Instant::now();
        parse_all(&parser, &texts, threads);
        println!("{}", start.elapsed().as_secs_f64());
    }
    Ok(())
}

fn parse_all(parser: &Parser, texts: &[String], threads: usize) {
    let batches = Mutex::new(texts.chunks(BATCH_TEXTS));
    let next_batch = || batches.lock().expect("no thread panics").next();
    let work = || {
        let mut parses = Parses::default();
        while let Some(batch) = next_batch() {
            parser.parse_into(batch, &mut parses).expect("the CPU does not fail");
            black_box(&parses);
        }
    };
    thread::scope(|scope| (0..threads).for_each(|_| _ = scope.spawn(work)));
}
