//! `facteur synth`: writes training examples.

use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use serde::Serialize;

use super::engine::load_on_cpu;
use super::values::share;
use crate::training::encode::ExampleEncoder;
use crate::training::labelled::LabelledRow;
use crate::training::synth::{DataFiles, Generator, Split, focus};

const DEFAULT_ROWS_RATE: f64 = 0.01;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  facteur synth adresses-35.csv.gz --count 5")]
pub struct SynthArgs {
    /// French address files in the format of the Base Adresse Nationale, plain or .gz
    #[arg(required = true, value_name = "FILE")]
    addresses: Vec<PathBuf>,
    /// A folder of longer French word lists: towns, names, companies
    #[arg(long, value_name = "DIR")]
    lists: Option<PathBuf>,
    /// A folder with a folder for each other country, such as be, which holds its addresses.csv and towns.csv
    #[arg(long, value_name = "DIR")]
    countries: Option<PathBuf>,
    /// The share of the generated addresses that are in the other countries
    #[arg(long, default_value_t = 0.0, value_name = "SHARE", value_parser = share)]
    abroad_rate: f64,
    /// Labelled rows to mix in, as `eval` reads them. Repeat it for more files
    #[arg(long, value_name = "FILE")]
    rows: Vec<PathBuf>,
    /// The share of the examples that come from --rows. Repeat it for each file [default: 0.01]
    #[arg(long, value_name = "SHARE", value_parser = share, requires = "rows")]
    rows_rate: Vec<f64>,
    /// Draw from the streets, names and rows of one side of the validation split
    #[arg(long, value_enum, default_value = "all")]
    split: SplitSide,
    /// Drop most of the examples that this model is sure of
    #[arg(long, value_name = "MODEL")]
    judge: Option<PathBuf>,
    /// Write each token's id, type and tag for this model, as little-endian 32-bit integers, in place of JSON
    #[arg(long, value_name = "MODEL")]
    encode_for: Option<PathBuf>,
    /// Write each street once, roughened but still the same address, with the `id` of its row: to test geocoding
    #[arg(long, conflicts_with_all = ["rows", "judge", "encode_for", "abroad_rate"])]
    faithful: bool,
    /// The same seed and files give the same examples
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Stop after this many examples [default: never]
    #[arg(long, value_name = "N")]
    count: Option<usize>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum SplitSide {
    All,
    Training,
    Validation,
}

#[derive(Serialize)]
struct ExampleWithId {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Box<str>>,
    #[serde(flatten)]
    row: LabelledRow,
}

pub fn run(args: SynthArgs) -> anyhow::Result<ExitCode> {
    let parser = args.encode_for.as_deref().map(load_on_cpu).transpose()?;
    let mut encoder = parser.map(|parser| ExampleEncoder::new(parser, args.seed));
    let mut output = BufWriter::new(std::io::stdout().lock());
    for example in examples(&args)?.take(args.count.unwrap_or(usize::MAX)) {
        match &mut encoder {
            Some(encoder) => {
                for value in encoder.encode(&example.row)?.as_flattened() {
                    output.write_all(&value.to_le_bytes())?;
                }
            }
            None => writeln!(output, "{}", serde_json::to_string(&example)?)?,
        }
    }
    output.flush()?;
    Ok(ExitCode::SUCCESS)
}

fn examples(args: &SynthArgs) -> anyhow::Result<Box<dyn Iterator<Item = ExampleWithId>>> {
    let generator = generator(args)?;
    let anonymous = |row| ExampleWithId { id: None, row };
    Ok(match &args.judge {
        Some(judge) => Box::new(focus(generator, load_on_cpu(judge)?, args.seed).map(anonymous)),
        None if args.faithful => {
            Box::new(generator.faithful()?.map(|(id, row)| ExampleWithId { id: Some(id), row }))
        }
        None => Box::new(generator.map(anonymous)),
    })
}

fn generator(args: &SynthArgs) -> anyhow::Result<Generator> {
    ensure!(args.rows_rate.len() <= args.rows.len(), "give --rows-rate at most once for each --rows");
    let files = DataFiles {
        addresses: &args.addresses,
        lists: args.lists.as_deref(),
        countries: args.countries.as_deref(),
    };
    let split = match args.split {
        SplitSide::All => Split::All,
        SplitSide::Training => Split::Training,
        SplitSide::Validation => Split::Validation,
    };
    let mut generator = Generator::new(&files, split, args.seed)?;
    generator.set_abroad_rate(args.abroad_rate);
    for (index, path) in args.rows.iter().enumerate() {
        let rate = args.rows_rate.get(index).copied().unwrap_or(DEFAULT_ROWS_RATE);
        let rows = LabelledRow::read_all(path)?;
        generator.mix_in(&rows, rate).with_context(|| format!("cannot use {}", path.display()))?;
    }
    Ok(generator)
}
