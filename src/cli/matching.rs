//! `facteur dedupe` and `facteur match`: the rows with one address, in one list or in two.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};

use super::file_args::finish;
use super::job::JobArgs;
use super::progress::say;
use super::status::Usage;
use crate::files::geocode::refuse_if_index;
use crate::files::matching::{Deduped, Matched, prepare};
use crate::files::{Answer, FileJob};
use crate::geocode::Geocoder;
use crate::geocode::matching::{AddressList, Matcher, Prepared};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  facteur dedupe --input clients.xlsx --output groups.xlsx")]
pub struct DedupeArgs {
    /// A file from `facteur index`, whose base then decides between the rows that it trusts [default: none]
    #[arg(long, value_name = "FILE")]
    geocoder: Option<PathBuf>,
    #[command(flatten)]
    job: JobArgs,
}

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  facteur match --input clients.xlsx --against portfolio.parquet --output matched.xlsx"
)]
pub struct MatchArgs {
    /// The list in which to look for each row, in any format that --input takes
    #[arg(long, value_name = "FILE")]
    against: PathBuf,
    /// As --column, for that list
    #[arg(long, value_name = "[ROLE=]NAME|NUMBER")]
    against_column: Vec<String>,
    /// As --sheet, for that list
    #[arg(long, value_name = "NAME")]
    against_sheet: Option<String>,
    #[command(flatten)]
    common: DedupeArgs,
}

pub fn dedupe(args: DedupeArgs) -> anyhow::Result<ExitCode> {
    let geocoder = args.open_geocoder()?;
    let job = args.job.open::<Deduped>(true)?;
    let matcher = Matcher { gazetteer: job.gazetteer(), geocoder: geocoder.as_ref() };
    let mut list = AddressList::new(matcher.gazetteer);
    let mut duplicates = Vec::new();
    each_prepared(&job, matcher, |row| duplicates.push(list.push(row)))?;
    drop(list);

    let counts = job.write(
        |row, _| {
            Ok(Deduped(duplicates.get(row.index()).context("the input changed during the run")?.clone()))
        },
        |_, _| Ok(()),
    )?;
    let found = duplicates.iter().flatten();
    let repeats = found.clone().filter(|duplicate| duplicate.repeat_of.is_some()).count();
    Ok(finish(&job, &counts, format_args!(", duplicates: {}, of which repeats: {repeats}", found.count())))
}

pub fn match_rows(args: MatchArgs) -> anyhow::Result<ExitCode> {
    let MatchArgs { against, against_column, against_sheet, common } = args;
    ensure!(
        against != Path::new("-"),
        Usage("--against needs a file; only --input can be standard input".into())
    );
    let geocoder = common.open_geocoder()?;
    let other = common.job.open_against(&against, against_column, against_sheet)?;
    common.job.output().map_or(Ok(()), |output| other.refuse_if_input(output))?;
    let job = common.job.open::<Matched>(false)?;
    let matcher = Matcher { gazetteer: job.gazetteer(), geocoder: geocoder.as_ref() };
    let mut list = AddressList::new(matcher.gazetteer);
    let mut rows_with_no_address = 0;
    each_prepared(&other, matcher, |row| {
        rows_with_no_address += usize::from(row.is_none());
        list.push(row);
    })?;
    if rows_with_no_address > 0 {
        say(format_args!("rows of {} with no address to match: {rows_with_no_address}", other.input_name()));
    }

    let mut matched = 0;
    let counts = job.write(
        |row, parse| Ok(Matched { found: prepare(matcher, row, parse)?.and_then(|row| list.find(&row)) }),
        |answer, _| {
            matched += usize::from(answer.found.is_some());
            Ok(())
        },
    )?;
    Ok(finish(&job, &counts, format_args!(", matched: {matched}")))
}

impl DedupeArgs {
    fn open_geocoder(&self) -> anyhow::Result<Option<Geocoder>> {
        let Some(path) = &self.geocoder else { return Ok(None) };
        let hint = "--geocoder must be a file from `facteur index`; this command sends nothing to a service";
        ensure!(path.is_file(), Usage(hint.into()));
        self.job.output().map_or(Ok(()), |output| refuse_if_index(output, path))?;
        Ok(Some(Geocoder::open(path).with_context(|| format!("cannot use {}", path.display()))?))
    }
}

/// Prepares the rows on all threads, and gives them to `collect` in order.
fn each_prepared<A: Answer>(
    job: &FileJob<A>,
    matcher: Matcher,
    mut collect: impl FnMut(Option<Prepared>) + Send,
) -> anyhow::Result<()> {
    job.each(
        |rows| Ok(rows.map(|(row, parse)| prepare(matcher, row, parse)).collect::<Result<Vec<_>, _>>()?),
        |rows| {
            rows.into_iter().for_each(&mut collect);
            Ok(())
        },
    )
}
