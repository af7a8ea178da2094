//! Runs `small` over the lines of standard input on each instruction set, for `.ci/arm` to count instructions.
//!
//! It prints the name of the set before each pass, and `done` after it.

use std::error::Error;
use std::hint::black_box;

use facteur::internal::encoder::{Batch, cpu};
use facteur::{Model, Parser};

fn main() -> Result<(), Box<dyn Error>> {
    let model = Model::small()?;
    let parser = Parser::new(&model)?;
    let mut batch = Batch::default();
    for line in std::io::stdin().lines() {
        batch.push(parser.encode(line?.as_str().into(), None)?.sequence());
    }
    for encoder in cpu::all(model.weights()) {
        // The first pass allocates.
        encoder.forward(&batch)?;
        println!("{}", encoder.device());
        black_box(encoder.forward(&batch)?);
        println!("done");
    }
    Ok(())
}
