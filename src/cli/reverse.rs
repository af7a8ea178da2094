//! `facteur reverse`: finds the address nearest to each point.

use std::path::PathBuf;
use std::process::ExitCode;

use super::engine::ThreadsArg;
use super::file_args::{FileArgs, finish, with_commands};
use super::index::named_or_default;
use super::progress::say;
use super::status::Usage;
use super::values::one_of;
use crate::files::FileJob;
use crate::files::geocode::refuse_if_index;
use crate::files::reverse::{NoParser, Reversed};
use crate::geocode::{Filters, Geocoder, Kind, MAX_RADIUS, ReverseOptions};

const POINTS_HELP: &str =
    "Points, in degrees. Put -- before any that starts with a minus. With none, they are read from --input";
const COLUMNS_HELP: &str = "lat=NAME and lon=NAME, or one column that holds the latitude and then the longitude [default: told from names]";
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
#[command(mut_arg("arguments", |arg| arg.value_name("LAT,LON").help(POINTS_HELP)))]
#[command(mut_arg("columns", |arg| arg.help(COLUMNS_HELP)))]
pub struct ReverseArgs {
    /// A file from `facteur index` [default: the file that FACTEUR_INDEX names, or else your own index]
    #[arg(long, alias = "geocoder", value_name = "FILE")]
    index: Option<PathBuf>,
    /// How far to look
    #[arg(long, default_value_t = MAX_RADIUS, value_name = "METRES", value_parser = radius)]
    radius: f64,
    /// What to look for; repeat it to take the nearest of several
    #[arg(long = "type", default_value = "housenumber", value_name = "TYPE", value_parser = one_of(KINDS))]
    kinds: Vec<Kind>,
    #[command(flatten)]
    files: FileArgs,
    #[command(flatten)]
    threads: ThreadsArg,
}

fn radius(text: &str) -> Result<f64, Usage> {
    let radius = text.parse().ok().filter(|radius| (0.0..=MAX_RADIUS).contains(radius));
    radius.ok_or_else(|| Usage(format!("expected metres, from 0 to {MAX_RADIUS}")))
}

pub fn run(args: ReverseArgs) -> anyhow::Result<ExitCode> {
    let index = named_or_default(args.index.as_deref())?;
    args.files.output().map_or(Ok(()), |output| refuse_if_index(output, &index))?;
    let geocoder = Geocoder::open(&index)?;
    geocoder.check_lookups()?;
    let mut settings = args.files.settings(args.threads.count());
    settings.options.columns = latitude_first(&settings.options.columns)?;
    settings.options.has_points = true;
    let job = FileJob::open(settings, |_| Ok(Box::new(NoParser))).map_err(with_commands)?;
    job.remarks().iter().for_each(say);

    let filters = Filters { kinds: args.kinds, ..Filters::default() };
    // Nobody else waits for this process, so every answer may take the steps that it needs.
    let options =
        ReverseOptions { radius: args.radius, filters, max_steps: usize::MAX, ..ReverseOptions::default() };
    let mut found = 0;
    let counts = job.write(
        |row, _| Ok(Reversed::of(row, &geocoder, &options)?),
        |answer, _| {
            found += usize::from(answer.is_found());
            Ok(())
        },
    )?;
    Ok(finish(&job, &counts, format_args!(", of which {found} have a place within {} m", args.radius)))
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
