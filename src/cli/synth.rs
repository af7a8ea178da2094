//! `facteur synth`: writes training examples.

use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use serde::Serialize;

use super::engine::load_on_cpu;
use super::values::share;
use crate::Parser;
use crate::files::records;
use crate::training::labelled::LabelledRow;
use crate::training::synth::{Generator, Split, focus};

/// The tag that PyTorch's cross-entropy ignores.
const NO_TAG: i32 = -100;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  facteur synth adresses-35.csv.gz --count 5")]
pub struct Args {
    /// Address files in the format of the Base Adresse Nationale, plain or .gz
    #[arg(required = true, value_name = "FILE")]
    addresses: Vec<PathBuf>,
    /// A folder of longer word lists: towns, names, companies
    #[arg(long, value_name = "DIR")]
    lists: Option<PathBuf>,
    /// Labelled rows to mix in, as `eval` reads them
    #[arg(long, value_name = "FILE")]
    rows: Option<PathBuf>,
    /// The share of the examples that come from --rows
    #[arg(long, default_value_t = 0.01, value_name = "SHARE", value_parser = share, requires = "rows")]
    rows_rate: f64,
    /// Draw from the streets and rows of one side of the validation split
    #[arg(long, value_enum, default_value_t)]
    split: Split,
    /// Drop most of the examples that this model is sure of
    #[arg(long, value_name = "MODEL")]
    judge: Option<PathBuf>,
    /// Write this model's token ids and tags, as pairs of little-endian 32-bit integers, in place of JSON
    #[arg(long, value_name = "MODEL")]
    encode_for: Option<PathBuf>,
    /// Write each street once, roughened but still the same address, with the `id` of its row: to test geocoding
    #[arg(long, conflicts_with_all = ["rows", "judge", "encode_for"])]
    faithful: bool,
    /// The same seed and files give the same examples
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Stop after this many examples [default: never]
    #[arg(long, value_name = "N")]
    count: Option<usize>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let student = args.encode_for.as_deref().map(load_on_cpu).transpose()?;
    let mut output = BufWriter::new(std::io::stdout().lock());
    for example in examples(&args)?.take(args.count.unwrap_or(usize::MAX)) {
        match &student {
            Some(student) => write_encoded(&mut output, student, &example.row)?,
            None => writeln!(output, "{}", serde_json::to_string(&example)?)?,
        }
    }
    output.flush()?;
    Ok(ExitCode::SUCCESS)
}

#[derive(Serialize)]
struct Example {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Box<str>>,
    #[serde(flatten)]
    row: LabelledRow,
}

fn examples(args: &Args) -> anyhow::Result<Box<dyn Iterator<Item = Example>>> {
    let mut generator = Generator::new(&args.addresses, args.lists.as_deref(), args.split, args.seed)?;
    if let Some(path) = &args.rows {
        let rows = records(path)?;
        ensure!(!rows.is_empty(), "{} has no rows", path.display());
        generator.mix_in(&rows, args.rows_rate).with_context(|| format!("cannot use {}", path.display()))?;
    }
    let anonymous = |row| Example { id: None, row };
    Ok(match &args.judge {
        Some(judge) => Box::new(focus(generator, load_on_cpu(judge)?, args.seed).map(anonymous)),
        None if args.faithful => {
            Box::new(generator.faithful().map(|(id, row)| Example { id: Some(id), row }))
        }
        None => Box::new(generator.map(anonymous)),
    })
}

/// Skips an example that is past the model's limits, since it would never be asked to parse one.
fn write_encoded(output: &mut impl Write, student: &Parser, example: &LabelledRow) -> anyhow::Result<()> {
    let Ok(input) = student.encode((&example.text).into(), None) else { return Ok(()) };
    for (id, tag) in input.ids().iter().zip(student.targets(
        &input,
        example.spans.iter().map(|(label, &[start, end])| (label.as_str(), start..end)),
        crate::parser::Origin::Unknown,
    )?) {
        output.write_all(&id.to_le_bytes())?;
        output.write_all(&tag.map_or(NO_TAG, |tag| tag as i32).to_le_bytes())?;
    }
    Ok(())
}
