//! `facteur geocode`: parses, then finds each position in an index or asks a service for it.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use http::Uri;
use indicatif::HumanDuration;

use super::file_args::finish;
use super::job::JobArgs;
use super::next_command::next_command;
use super::progress::{Progress, say};
use super::status::Usage;
use super::values::{positive_duration, rate, share};
use crate::files::Destination;
use crate::files::geocode::{
    CandidateSource, Geocoding, GeocodingSummary, Review, create_report, journal_path, open_journal,
    refuse_if_index,
};
use crate::geocode::addok::{AddokAnswers, AddokClient, NATIONAL_URL, QueryList, RetryPolicy};
use crate::geocode::{DEFAULT_CUTOFF, Geocoder, default_index};

const NATIONAL: &str = "national";
/// With no rate limit, a run's duration is estimated from this many answers.
const FIRST_ANSWERS: usize = 32;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const DEFAULT_RETRIES: usize = 4;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  facteur geocode --input clients.xlsx --output located.xlsx --report report.html
  facteur geocode --geocoder bretagne.index --input clients.csv --output located.geojson\n
Both use an index, and send nothing. To get your own: facteur index --download france")]
pub struct GeocodeArgs {
    /// A file from `facteur index`. Or a service, which is sent each row's query: `national`, or the URL of an addok
    /// up to and including /search [default: the file that FACTEUR_INDEX names, or else your own index]
    #[arg(long, value_name = "FILE|URL|national", value_parser = url_or_file)]
    geocoder: Option<UrlOrFile>,
    /// The least score to trust
    #[arg(long, default_value_t = DEFAULT_CUTOFF, value_name = "SCORE", value_parser = share)]
    cutoff: f64,
    /// Also write a page that sums up the run, and in which to decide the rows to review
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Apply the decisions that were saved from a report's page, to every row with their address
    #[arg(long, value_name = "FILE.csv")]
    decisions: Option<PathBuf>,
    /// Also send each row's raw text, names and all, and show in the report how it scores
    #[arg(long, requires = "report")]
    compare_raw: bool,
    /// Calls a second [default: 40 for the national service, and no limit for another]
    #[arg(long, value_name = "N", value_parser = rate)]
    rate: Option<f64>,
    /// How long one call may take [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = positive_duration)]
    timeout: Option<Duration>,
    /// How many times a failed call is tried again [default: 4]
    #[arg(long, value_name = "N")]
    retries: Option<usize>,
    #[command(flatten)]
    job: JobArgs,
}

#[derive(Clone)]
enum UrlOrFile {
    Url(Uri),
    File(PathBuf),
}

fn url_or_file(text: &str) -> Result<UrlOrFile, &'static str> {
    match text.parse::<Uri>() {
        // Someone who means their file must not have addresses sent away.
        _ if text == NATIONAL && Path::new(text).is_file() => Err(
            "a file here has that name; write ./national for it, or run from another folder for the service",
        ),
        _ if text == NATIONAL => Ok(UrlOrFile::Url(Uri::from_static(NATIONAL_URL))),
        Ok(url) if matches!(url.scheme_str(), Some("http" | "https")) => Ok(UrlOrFile::Url(url)),
        _ if Path::new(text).exists() => Ok(UrlOrFile::File(text.into())),
        _ => Err(
            "there is no such file, and it is neither `national` nor a URL such as http://127.0.0.1:7878/search",
        ),
    }
}

pub fn run(args: GeocodeArgs) -> anyhow::Result<ExitCode> {
    match &args.geocoder {
        Some(UrlOrFile::Url(url)) => with_service(&args, url),
        Some(UrlOrFile::File(path)) => with_index(&args, path),
        None => {
            let hint = "To send the addresses to the national service instead, add --geocoder national";
            with_index(&args, &default_index().map_err(|error| Usage(format!("{error}. {hint}")))?)
        }
    }
}

fn with_index(args: &GeocodeArgs, path: &Path) -> anyhow::Result<ExitCode> {
    let service_flags = [
        ("compare-raw", args.compare_raw),
        ("rate", args.rate.is_some()),
        ("timeout", args.timeout.is_some()),
        ("retries", args.retries.is_some()),
    ];
    for (flag, is_given) in service_flags {
        ensure!(!is_given, Usage(format!("--{flag} has no effect with an index, since nothing is sent")));
    }
    for written in args.job.output().into_iter().chain(args.report.as_deref()) {
        refuse_if_index(written, path)?;
    }
    let index = Geocoder::open(path).with_context(|| format!("cannot use {}", path.display()))?;
    // If the reader of standard output stops early, the report needs a pass of its own.
    let job = args.job.open(args.report.is_some() && args.job.output().is_none())?;
    let page = args.report.as_deref().map(|path| create_report(&job, path, args.job.output())).transpose()?;
    let mut source_name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    source_name.extend(index.base_date().map(|date| format!(" (BAN {date})")));
    let geocoding = Geocoding {
        job: &job,
        source: CandidateSource::Index(&index.with_cutoff(args.cutoff)),
        source_name: &source_name,
        cutoff: args.cutoff,
        compares_raw: false,
        review: &review(args)?,
    };
    write(&geocoding, page)
}

fn with_service(args: &GeocodeArgs, url: &Uri) -> anyhow::Result<ExitCode> {
    let review = review(args)?;
    let job = args.job.open(true)?;
    let page = args.report.as_deref().map(|path| create_report(&job, path, args.job.output())).transpose()?;
    let journal_path = args.job.output().and_then(journal_path);
    let policy = RetryPolicy {
        timeout: args.timeout.unwrap_or(DEFAULT_TIMEOUT),
        retries: args.retries.unwrap_or(DEFAULT_RETRIES),
    };
    let answers = AddokAnswers::new(
        AddokClient::new(url.clone(), args.rate, policy),
        open_journal(&job, journal_path.as_deref())?,
    );
    let geocoding = Geocoding {
        job: &job,
        source: CandidateSource::Service(&answers),
        source_name: &answers.service_name(),
        cutoff: args.cutoff,
        compares_raw: args.compare_raw,
        review: &review,
    };

    let outcome = send_all(&geocoding, &answers).and_then(|()| write(&geocoding, page));
    let failure = answers.temporary_failure().filter(|_| outcome.is_ok());
    if let Some(failure) = &failure {
        say(format_args!("some calls failed: {failure}"));
    }
    let is_unfinished = outcome.is_err() || failure.is_some();
    match journal_path {
        Some(path) if is_unfinished && answers.count() > 0 => {
            say(format_args!(
                "the answers so far are in {}; the same command asks only for the rest",
                path.display()
            ));
        }
        Some(path) => std::fs::remove_file(path).context("cannot remove the journal")?,
        None => {}
    }
    outcome
}

fn review(args: &GeocodeArgs) -> anyhow::Result<Review> {
    let decisions = args.decisions.as_deref();
    Review::open(decisions, args.job.output(), args.report.as_deref(), next_command(decisions.is_some()))
}

fn send_all(geocoding: &Geocoding, answers: &AddokAnswers) -> anyhow::Result<()> {
    let mut queries = geocoding.queries_to_send(answers)?;
    let sent = if geocoding.compares_raw {
        "each row's query and its raw text, names and all,"
    } else {
        "each row's number, street, postcode and town, with any name that the parser takes for part of them,"
    };
    say(format_args!("sending {sent} to {}", geocoding.source_name));
    if answers.count() > 0 {
        say(format_args!("resuming: the journal has {} answers", answers.count()));
    }
    let mut title = "distinct queries";
    while queries.count() > 0 {
        send(answers, queries, title)?;
        queries = geocoding.queries_to_send(answers)?;
        title = "follow-up queries";
    }
    Ok(())
}

fn send(answers: &AddokAnswers, queries: QueryList, title: &str) -> anyhow::Result<()> {
    let total = queries.count();
    let duration = answers.time_to_send(&queries);
    match duration {
        Some(duration) => {
            say(format_args!("{title}: {total}, which will take about {}", HumanDuration(duration)))
        }
        None if total <= FIRST_ANSWERS => {
            say(format_args!("{title}: {total}, which should take a few seconds at most"))
        }
        None => say(format_args!("{title}: {total}")),
    }
    let progress = Progress::new("queries", false);
    let start = Instant::now();
    let done = AtomicUsize::new(0);
    answers.send(queries, || {
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        let share = done as f64 / total as f64;
        progress.advance(1, || Some(share));
        if duration.is_none() && done == FIRST_ANSWERS && done < total {
            let duration = HumanDuration(start.elapsed().div_f64(share).max(Duration::from_secs(1)));
            progress.say(format_args!("at this speed it will take about {duration}"));
        }
    })
}

fn write(geocoding: &Geocoding, page: Option<Destination>) -> anyhow::Result<ExitCode> {
    let GeocodingSummary { counts, trusted } = geocoding.write(page)?;
    Ok(finish(geocoding.job, &counts, format_args!(", of which {trusted}")))
}
