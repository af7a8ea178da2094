//! `facteur reverse`: finds the address nearest to each point.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::value_parser;
use encoding_rs::Encoding;

use super::Usage;
use super::engine::{MAX_THREADS, cores};
use super::index::named_or_default;
use super::job::{FORMATS, INPUT_FORMATS, encoding, one_of, progress_bar};
use super::progress::say;
use crate::files::geocode::refuse_if_index;
use crate::files::reverse::{NoParser, Reversed};
use crate::files::{Counts, Format, InputFormat, Job, ReadOptions, ResultOptions, Settings};
use crate::geocode::{Filters, Geocoder, Kind, MAX_RADIUS, ReverseOptions};

const KINDS: &[(&str, Kind, &str)] = &[
    ("housenumber", Kind::HouseNumber, "An address"),
    ("street", Kind::Street, "The street of the nearest address"),
    ("locality", Kind::Locality, "A lieu-dit"),
    ("municipality", Kind::Municipality, "The town of the nearest address or lieu-dit"),
];

#[derive(clap::Args)]
#[command(after_help = "Examples:
  facteur reverse 48.8441,2.3088
  facteur reverse --input points.csv --output addresses.xlsx --radius 200")]
pub struct Args {
    /// Points, in degrees. Put -- before any that starts with a minus. With none, they are read from --input
    #[arg(value_name = "LAT,LON", conflicts_with_all = ["input", "columns", "no_header", "sheet", "encoding", "input_format"])]
    points: Vec<String>,
    /// A file from `facteur index` [default: the file that FACTEUR_INDEX names, or else your own index]
    #[arg(long, alias = "geocoder", value_name = "FILE")]
    index: Option<PathBuf>,
    /// How far to look
    #[arg(long, default_value_t = MAX_RADIUS, value_name = "METRES", value_parser = radius)]
    radius: f64,
    /// What to look for; repeat it to take the nearest of several
    #[arg(long = "type", default_value = "housenumber", value_name = "TYPE", value_parser = one_of(KINDS))]
    kinds: Vec<Kind>,
    /// Any file that `parse` reads; `-` is standard input
    #[arg(long, default_value = "-", value_name = "FILE")]
    input: PathBuf,
    /// lat=NAME and lon=NAME, or one column that holds the latitude and then the longitude [default: told from names]
    #[arg(long = "column", value_name = "[ROLE=]NAME|NUMBER")]
    columns: Vec<String>,
    /// The table's first row is data
    #[arg(long)]
    no_header: bool,
    /// The workbook's sheet [default: the one that has points]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Such as utf-8, windows-1252 or macintosh [default: detected]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    /// What the input is [default: told from its name and its first line]
    #[arg(long, value_name = "FORMAT", value_parser = one_of(INPUT_FORMATS))]
    input_format: Option<InputFormat>,
    /// Where to write the results [default: standard output]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// How to write them [default: as for `parse`]
    #[arg(long, value_parser = one_of(FORMATS))]
    format: Option<Format>,
    /// Put this before the name of each result, so that a file can keep those of two points
    #[arg(long, value_name = "TEXT")]
    prefix: Option<String>,
    /// Compute threads
    #[arg(long, env = "FACTEUR_THREADS", default_value_t = cores(), value_name = "N", value_parser = value_parser!(u16).range(1..=i64::from(MAX_THREADS)))]
    threads: u16,
}

fn radius(text: &str) -> Result<f64, String> {
    let radius = text.parse().ok().filter(|radius| (0.0..=MAX_RADIUS).contains(radius));
    radius.ok_or_else(|| format!("expected metres, from 0 to {MAX_RADIUS}"))
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let index = named_or_default(args.index.as_deref())?;
    let output = args.output.as_deref().filter(|&path| path != "-");
    output.map_or(Ok(()), |output| refuse_if_index(output, &index))?;
    let geocoder = Geocoder::open(&index)?;
    geocoder.check_lookups()?;
    let settings = Settings {
        addresses: &args.points,
        input: &args.input,
        options: ReadOptions {
            columns: latitude_first(&args.columns)?,
            no_header: args.no_header,
            sheet: args.sheet,
            encoding: args.encoding,
            format: args.input_format,
            has_points: true,
            ..ReadOptions::default()
        },
        output,
        format: args.format,
        results: ResultOptions { prefix: args.prefix.unwrap_or_default(), ..ResultOptions::default() },
        reads_twice: false,
        threads: args.threads.into(),
        progress: progress_bar,
    };
    let job = Job::open(settings, |_| Ok(Box::new(NoParser)))?;
    job.remarks().iter().for_each(say);

    let filters = Filters { kinds: args.kinds, ..Filters::default() };
    // Nobody else waits for this process, so every answer may take the steps that it needs.
    let options =
        ReverseOptions { radius: args.radius, filters, max_steps: usize::MAX, ..ReverseOptions::default() };
    let mut found = 0;
    let Counts { rows, failed_rows, remarks } = job.write(
        |row, _| Ok(Reversed::of(row, &geocoder, &options)?),
        |answer, _| {
            found += usize::from(answer.is_found());
            Ok(())
        },
    )?;
    remarks.iter().for_each(say);
    if job.is_batch() {
        say(format_args!("rows: {rows}, of which {found} have a place within {} m", args.radius));
    }
    Ok(super::finished(failed_rows))
}

/// The names that `--column` gives, without their roles.
fn latitude_first(columns: &[String]) -> Result<Vec<String>, Usage> {
    let named = |role: &str| columns.iter().find_map(|column| column.strip_prefix(role)).map(str::to_owned);
    match (columns.len(), named("lat="), named("lon=")) {
        (0 | 1, None, None) => Ok(columns.to_vec()),
        (2, Some(lat), Some(lon)) => Ok(vec![lat, lon]),
        _ => {
            Err(Usage("give --column lat=NAME and --column lon=NAME, or one --column that holds both".into()))
        }
    }
}
