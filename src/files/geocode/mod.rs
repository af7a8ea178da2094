//! Geocodes a file's rows, from an index or from an addok service, and writes them out with the report.
//!
//! An index needs one pass. A service needs passes that list its queries first, until every one has been sent.

mod answer;
mod paths;

use std::path::Path;

use anyhow::{Context, anyhow};

pub use self::answer::Geocoded;
pub use self::paths::{create_report, journal_path, open_journal, refuse_if_index};
use super::{Counts, Destination, Job, Row, RowError, Value, is_broken_pipe};
use crate::country::gazetteer::Gazetteer;
use crate::geocode::addok::{self, Answers, NoHits, QueryList};
use crate::geocode::report::{Report, RowToReview};
use crate::geocode::{Geocoder, Location, Reason, Wanted};
use crate::parser::Parse;

/// gRPC's code.
const UNAVAILABLE: i32 = 14;
/// The most characters of a row's text, or of its first column, that the report shows.
const REPORTED_CHARACTERS: usize = 300;

/// Where candidates come from.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Index(&'a Geocoder),
    Service(&'a Answers),
}

pub struct Geocoding<'a> {
    pub job: &'a Job<Geocoded>,
    pub source: Source<'a>,
    /// For messages and the report.
    pub source_name: &'a str,
    pub cutoff: f64,
    /// Whether a service is also sent each row's raw text.
    pub compares_raw: bool,
}

pub struct Summary {
    pub counts: Counts,
    pub trusted: usize,
}

impl Geocoding<'_> {
    /// Reads the input for the queries that `answers` lacks. Their hits may call for more.
    pub fn queries_to_send(&self, answers: &Answers) -> anyhow::Result<QueryList> {
        let mut list = QueryList::new()?;
        self.job.each(
            |rows| {
                let mut queries = Vec::new();
                for (row, parse) in rows {
                    let Ok(parse) = parse else { continue };
                    let wanted = Wanted::new(parse, self.gazetteer());
                    let outcomes = [
                        addok::locate(&wanted, answers, self.cutoff).err(),
                        self.raw_score(row, &wanted).err(),
                    ];
                    for no_hits in outcomes.into_iter().flatten() {
                        match no_hits {
                            NoHits::NotSent(more) => queries.extend(more),
                            NoHits::Failed(_) => {}
                            NoHits::Journal(_) => return Err(fatal(no_hits)),
                        }
                    }
                }
                Ok(queries)
            },
            |queries| Ok(queries.iter().try_for_each(|query| list.add(query, answers))?),
        )?;
        Ok(list)
    }

    /// Writes the output, and the report if there is a `page` for it.
    pub fn write(&self, page: Option<Destination>) -> anyhow::Result<Summary> {
        let has_report = page.is_some();
        let mut report = has_report.then(|| self.new_report()).transpose()?;
        let mut trusted = 0;
        let outcome = self.job.write(
            |row, parse| self.answer(row, parse, has_report),
            |answer, output_line| {
                trusted += usize::from(answer.location.is_trusted());
                report.as_mut().map_or(Ok(()), |report| add_to(report, &answer, Some(output_line)))
            },
        );
        if let Some((mut page, mut report)) = page.zip(report) {
            match &outcome {
                Ok(_) => {}
                // The output's reader has had enough, as `head` does. The report still covers every row.
                Err(error) if is_broken_pipe(error) => report = self.report_alone()?,
                Err(_) => return outcome.map(|counts| Summary { counts, trusted }),
            }
            report.write(&mut page).and_then(|()| page.finish()).context("cannot write the report")?;
        }
        Ok(Summary { counts: outcome?, trusted })
    }

    fn new_report(&self) -> anyhow::Result<Report> {
        let input = Path::new(self.job.input_name()).file_name().unwrap_or_default().to_string_lossy();
        Ok(Report::new(&input, self.source_name, self.cutoff, self.compares_raw)?)
    }

    fn report_alone(&self) -> anyhow::Result<Report> {
        let mut report = self.new_report()?;
        self.job.each(
            |rows| rows.map(|(row, parse)| self.answer(row, parse, true)).collect(),
            |answers: Vec<_>| answers.iter().try_for_each(|answer| add_to(&mut report, answer, None)),
        )?;
        Ok(report)
    }

    fn answer(
        &self,
        row: Row,
        parse: Result<Parse, &RowError>,
        has_report: bool,
    ) -> anyhow::Result<Geocoded> {
        let location = Location::nowhere(Reason::Error);
        let mut answer = Geocoded { location, error: None, raw_score: None, to_review: None };
        match (parse, self.source) {
            (Err(_), _) => {}
            (Ok(parse), Source::Index(index)) => {
                let location = match self.job.backend().local() {
                    Some(parser) => index.locate(parser, row.input(), parse),
                    None => index.locate_parse(self.gazetteer(), parse),
                };
                answer.location = location.with_context(|| format!("cannot use {}", self.source_name))?;
            }
            (Ok(parse), Source::Service(answers)) => {
                let wanted = Wanted::new(parse, self.gazetteer());
                answer.raw_score = self.raw_score(row, &wanted).map_err(fatal)?;
                match addok::locate(&wanted, answers, self.cutoff) {
                    Ok(location) => answer.location = location,
                    Err(NoHits::Failed(failure)) => {
                        answer.error = Some(RowError { code: UNAVAILABLE, message: failure.to_string() });
                    }
                    Err(no_hits) => return Err(fatal(no_hits)),
                }
            }
        }
        if has_report && !answer.location.is_trusted() {
            answer.to_review = Some(Box::new(to_review(row, parse, &answer)));
        }
        Ok(answer)
    }

    fn raw_score(&self, row: Row, wanted: &Wanted) -> Result<Option<f64>, NoHits> {
        match self.source {
            Source::Service(answers) if self.compares_raw && wanted.refusal() != Some(Reason::Abroad) => {
                addok::raw_score(row.text(), answers)
            }
            _ => Ok(None),
        }
    }

    /// That of the chosen model. A server does not share its own, so the built-in one stands in for it.
    fn gazetteer(&self) -> &Gazetteer {
        self.job.backend().local().map_or(Gazetteer::built_in(), |parser| parser.gazetteer())
    }
}

fn to_review(row: Row, parse: Result<Parse, &RowError>, answer: &Geocoded) -> RowToReview {
    let shortened = |text: &str| text.chars().take(REPORTED_CHARACTERS).collect::<String>();
    let score = answer.location.best_score().map(Value::share);
    RowToReview {
        line: row.line(),
        first_column: shortened(&row.first_column()),
        text: shortened(row.text()).replace('\n', ", "),
        query: parse.map_or("", Parse::query).to_owned(),
        error: parse.err().or(answer.error.as_ref()).map(|error| error.message.clone()),
        score: if let Some(Value::Number(rounded)) = score { Some(rounded) } else { None },
    }
}

fn add_to(report: &mut Report, answer: &Geocoded, output_line: Option<usize>) -> anyhow::Result<()> {
    report.count(&answer.location, answer.raw_score);
    let Some(row) = &answer.to_review else { return Ok(()) };
    report
        .list(row, &answer.location, output_line)
        .context("cannot keep the report's rows in a temporary file")
}

fn fatal(no_hits: NoHits) -> anyhow::Error {
    match no_hits {
        NoHits::NotSent(_) => anyhow!("the input changed during the run"),
        NoHits::Failed(failure) => failure.into(),
        NoHits::Journal(error) => anyhow!(error).context("cannot read the journal"),
    }
}
