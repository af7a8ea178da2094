//! `facteur geocode`: parses, then asks a geocoder for each position.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use http::Uri;
use indicatif::HumanDuration;

use super::Usage;
use super::job;
use super::progress::{Progress, say};
use super::values::{positive_duration, rate, share};
use crate::files::{Counts, Job};
use crate::geocode::{
    Client, Findings, Geocoded, Journal, NATIONAL_URL, Patience, Report, Survey, query_of, raw_query,
};

/// The answers from which an unpaced run's duration is reckoned.
const FIRST_ANSWERS: usize = 32;

#[derive(clap::Args)]
#[group(skip)]
#[command(
    after_help = "Example:\n  facteur geocode --input clients.xlsx --column adresse --output located.xlsx --report report.html"
)]
pub struct Args {
    /// An addok service, up to and including /search. Each row's query is sent to it
    #[arg(long, default_value = NATIONAL_URL, value_name = "URL", value_parser = url)]
    geocoder: Uri,
    /// The least score to trust
    #[arg(long, default_value_t = 0.7, value_name = "SCORE", value_parser = share)]
    cutoff: f64,
    /// Also write a page that sums up the run
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Also send each row's raw text, names and all, and show in the report how it scores
    #[arg(long, requires = "report")]
    compare_raw: bool,
    /// Calls a second [default: 40 for the national service, and no limit for another]
    #[arg(long, value_name = "N", value_parser = rate)]
    rate: Option<f64>,
    /// How long one call may take
    #[arg(long, default_value = "10s", value_name = "TIME", value_parser = positive_duration)]
    timeout: Duration,
    /// How many times a failed call is tried again
    #[arg(long, default_value_t = 4, value_name = "N")]
    retries: u32,
    #[command(flatten)]
    job: job::Args,
}

fn url(text: &str) -> Result<Uri, &'static str> {
    let url = text.parse().ok().filter(|url: &Uri| matches!(url.scheme_str(), Some("http" | "https")));
    url.ok_or("expected a URL such as http://127.0.0.1:7878/search")
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let job = args.job.open(true)?;
    let output = args.job.output().filter(|path| path.is_file() || !path.exists());
    let journal_path = output.map(|path| path.with_added_extension("journal"));
    let is_output = |report: &Path| {
        output.into_iter().chain(journal_path.as_deref()).any(|path| resolved(path) == resolved(report))
    };
    ensure!(
        !args.report.as_deref().is_some_and(is_output),
        Usage("--report names the output, or its journal".into())
    );
    let page = args.report.as_deref().map(|path| job.create(path)).transpose()?;
    let journal = match &journal_path {
        Some(path) => {
            job.refuse_if_input(path)?;
            Journal::open(path).with_context(|| format!("cannot use the journal {}", path.display()))?
        }
        None => Journal::temporary()?,
    };
    let patience = Patience { timeout: args.timeout, retries: args.retries };
    let geocoder = Client::new(args.geocoder.clone(), args.rate, patience);
    let name = geocoder.name();

    let survey = list_queries(&job, Survey::new(geocoder, journal)?, args.compare_raw)?;
    let sent = if args.compare_raw {
        "each row's query and its raw text, names and all,"
    } else {
        "only the number, street, postcode and town"
    };
    say(format_args!("sending {sent} to {name}"));
    let findings = ask(survey).inspect_err(|_| mention(journal_path.as_deref()))?;

    let input_name =
        Path::new(job.input_name()).file_name().unwrap_or_default().to_string_lossy().into_owned();
    let report = Mutex::new(Report::new(input_name, name, args.cutoff, args.compare_raw));
    let Counts { rows, failed_rows, remarks } = job.write(
        |row, parsed| {
            let answer = Geocoded::new(parsed, &findings, args.cutoff)?;
            report.lock().unwrap_or_else(PoisonError::into_inner).add(row, &answer, &findings)?;
            Ok(answer)
        },
        |_, _| Ok(()),
    )?;
    remarks.iter().for_each(say);
    let report = report.into_inner().unwrap_or_else(PoisonError::into_inner);
    if let Some(mut page) = page {
        page.write_all(report.html()?.as_bytes())
            .and_then(|()| page.finish())
            .context("cannot write the report")?;
    }

    say(format_args!("rows: {rows}, of which {} are trusted", report.trusted));
    let failure =
        findings.passing_failure().inspect(|failure| say(format_args!("some calls failed: {failure}")));
    match &journal_path {
        Some(path) if failure.is_none() => std::fs::remove_file(path).context("cannot remove the journal")?,
        kept => mention(kept.as_deref()),
    }
    Ok(super::finished(failed_rows))
}

fn resolved(path: &Path) -> Option<PathBuf> {
    let absolute = std::path::absolute(path).ok()?;
    path.canonicalize()
        .ok()
        .or_else(|| Some(absolute.parent()?.canonicalize().ok()?.join(absolute.file_name()?)))
}

fn mention(journal: Option<&Path>) {
    if let Some(path) = journal {
        say(format_args!(
            "the answers so far are in {}; the same command asks only for the rest",
            path.display()
        ));
    }
}

fn list_queries(job: &Job<Geocoded>, mut survey: Survey, compare_raw: bool) -> anyhow::Result<Survey> {
    job.each(
        |parsed| {
            let mut queries = Vec::new();
            for (row, address) in parsed.filter_map(|(row, parsed)| Some((row, parsed.ok()?.to_address()))) {
                let raw = raw_query(row.text()).filter(|_| compare_raw);
                queries.extend(query_of(&address).into_iter().chain(raw).map(str::to_owned));
            }
            Ok(queries)
        },
        |queries| Ok(queries.iter().try_for_each(|query| survey.add(query))?),
    )?;
    Ok(survey)
}

fn ask(survey: Survey) -> anyhow::Result<Findings> {
    let (total, paced) = (survey.to_ask, survey.expected_duration());
    if survey.already_answered() > 0 {
        say(format_args!("resuming: the journal has {} answers", survey.already_answered()));
    }
    match paced {
        Some(duration) => {
            say(format_args!("distinct queries: {total}, which will take about {}", HumanDuration(duration)))
        }
        None if total <= FIRST_ANSWERS => {
            say(format_args!("distinct queries: {total}, which should take a few seconds at most"))
        }
        None => say(format_args!("distinct queries: {total}")),
    }
    let (progress, start, done) = (Progress::new("queries", false), Instant::now(), AtomicUsize::new(0));
    survey.ask(|| {
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        let share = done as f64 / total as f64;
        progress.advance(1, || Some(share));
        if paced.is_none() && done == FIRST_ANSWERS && done < total {
            progress.say(format_args!(
                "at this speed it will take about {}",
                HumanDuration(start.elapsed().div_f64(share))
            ));
        }
    })
}
