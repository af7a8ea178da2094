//! Parses its arguments with no server: `cargo run --release --example in_process '4 allée des Lilas Brest'`

use facteur::{Model, Parser};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let parser = Parser::new(&Model::small()?)?;
    let texts: Vec<String> = std::env::args().skip(1).collect();
    for (number, result) in (1..).zip(parser.parse_batch(&texts)) {
        match result {
            Ok(address) => println!("{number} {:?}", address.fields),
            Err(error) => eprintln!("text {number}: {error}"),
        }
    }
    Ok(())
}
