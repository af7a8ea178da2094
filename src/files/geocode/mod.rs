//! Geocodes a file's rows, from an index or from an addok service, applies decisions, and writes the rows out with the
//! report.
//!
//! An index needs one pass. A service needs passes that list its queries first, until every one has been sent.

mod answer;
mod decisions;
mod name_columns;
mod paths;
mod reported;
mod trusted;

use std::path::Path;
use std::time::SystemTime;

use anyhow::{Context, anyhow};

pub use self::answer::Geocoded;
use self::decisions::DecisionCounts;
pub use self::decisions::{DEFAULT_DECISIONS, Review};
pub use self::name_columns::addressee;
pub use self::paths::{create_report, journal_path, open_journal, refuse_if_index};
use self::reported::{Reported, Reporter};
use self::trusted::TrustedCounts;
use super::{Counts, Destination, FileJob, Row, RowError, is_broken_pipe};
use crate::country::gazetteer::Gazetteer;
use crate::geocode::addok::{self, AddokAnswers, NoHits, QueryList};
use crate::geocode::decisions::Decision;
use crate::geocode::report::ReportedRun;
use crate::geocode::{Geocoder, Location, Reason, Wanted};
use crate::parser::Parse;

/// gRPC's code.
const UNAVAILABLE: i32 = 14;

/// Where candidates come from.
#[derive(Clone, Copy)]
pub enum CandidateSource<'a> {
    Index(&'a Geocoder),
    Service(&'a AddokAnswers),
}

pub struct Geocoding<'a> {
    pub job: &'a FileJob<Geocoded>,
    pub source: CandidateSource<'a>,
    /// For messages and the report.
    pub source_name: &'a str,
    pub cutoff: f64,
    /// Whether a service is also sent each row's raw text.
    pub compares_raw: bool,
    pub review: &'a Review,
}

pub struct GeocodingSummary {
    pub counts: Counts,
    pub trusted: TrustedCounts,
}

impl Geocoding<'_> {
    /// Reads the input for the queries that `answers` lacks. Their hits may call for more.
    pub fn queries_to_send(&self, answers: &AddokAnswers) -> anyhow::Result<QueryList> {
        let mut list = QueryList::new()?;
        self.job.each(
            |rows| {
                let mut queries = Vec::new();
                for (row, parse) in rows {
                    let Ok(parse) = parse else { continue };
                    let wanted = Wanted::new(parse, self.gazetteer());
                    let outcomes = [
                        self.locate_and_decide(row, &wanted, answers).err(),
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

    /// Asks `answers` for all that the row will need.
    fn locate_and_decide(
        &self,
        row: Row,
        wanted: &Wanted,
        answers: &AddokAnswers,
    ) -> Result<Location, NoHits> {
        let found = match addok::locate(wanted, answers, self.cutoff) {
            Err(NoHits::Failed(_)) => Location::nowhere(Reason::Error),
            outcome => outcome?,
        };
        match self.decision_about(row) {
            Some(decision) => decision.apply(&found, |place| addok::look_up(place, answers)),
            None => Ok(found),
        }
    }

    /// Writes the output, and the report if there is a `page` for it.
    pub fn write(&self, page: Option<Destination>) -> anyhow::Result<GeocodingSummary> {
        let has_report = page.is_some();
        let mut report = has_report.then(|| self.new_report());
        let mut trusted = TrustedCounts::default();
        let mut decided = DecisionCounts::default();
        let outcome = self.job.write(
            |row, parse| self.answer(row, parse, has_report),
            |answer, output_line| {
                trusted.count(&answer.location);
                decided.count(&answer);
                report.as_mut().map_or(Ok(()), |report| add_to(report, answer, Some(output_line)))
            },
        );
        if let Some((mut page, mut report)) = page.zip(report) {
            match &outcome {
                Ok(_) => {}
                // The output's reader has had enough, as `head` does. The report still covers every row.
                Err(error) if is_broken_pipe(error) => report = self.report_alone()?,
                Err(_) => return outcome.map(|counts| GeocodingSummary { counts, trusted }),
            }
            report.write(&mut page).and_then(|()| page.finish()).context("cannot write the report")?;
        }
        let mut counts = outcome?;
        counts.remarks.extend(decided.remarks(self.review));
        Ok(GeocodingSummary { counts, trusted })
    }

    fn new_report(&self) -> Reporter<'_> {
        let input = Path::new(self.job.input_name());
        let whole_path = std::path::absolute(input).unwrap_or_default();
        Reporter::new(ReportedRun {
            input: input.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            list_key: crc32fast::hash(whole_path.as_os_str().as_encoded_bytes()),
            started_at: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64,
            geocoder: self.source_name,
            cutoff: self.cutoff,
            compares_raw: self.compares_raw,
            decisions: &self.review.decisions,
            decisions_name: self.review.file_name(),
            next_command: &self.review.next_command,
        })
    }

    fn report_alone(&self) -> anyhow::Result<Reporter<'_>> {
        let mut report = self.new_report();
        self.job.each(
            |rows| rows.map(|(row, parse)| self.answer(row, parse, true)).collect(),
            |answers: Vec<_>| answers.into_iter().try_for_each(|answer| add_to(&mut report, answer, None)),
        )?;
        Ok(report)
    }

    fn answer(
        &self,
        row: Row,
        parse: Result<Parse, &RowError>,
        has_report: bool,
    ) -> anyhow::Result<Geocoded> {
        let mut answer = Geocoded::from(Location::nowhere(Reason::Error));
        let mut raw_score = None;
        match (parse, self.source) {
            (Err(_), _) => {}
            (Ok(parse), CandidateSource::Index(index)) => {
                let location = index.locate_parse(self.gazetteer(), parse);
                answer.location = location.with_context(|| self.cannot_use())?;
            }
            (Ok(parse), CandidateSource::Service(answers)) => {
                let wanted = Wanted::new(parse, self.gazetteer());
                raw_score = self.raw_score(row, &wanted).map_err(fatal)?;
                set_outcome(&mut answer, addok::locate(&wanted, answers, self.cutoff))?;
            }
        }
        if has_report {
            let reported = Reported::new(row, parse, &answer.location, answer.error.as_ref(), raw_score);
            answer.reported = Some(Box::new(reported));
        }
        if let Some(decision) = self.decision_about(row).filter(|_| parse.is_ok()) {
            self.apply(decision, &mut answer)?;
        }
        Ok(answer)
    }

    fn decision_about(&self, row: Row) -> Option<&Decision> {
        let decisions = &self.review.decisions;
        if decisions.count() == 0 { None } else { decisions.about(&row.whole_address()) }
    }

    fn apply(&self, decision: &Decision, answer: &mut Geocoded) -> anyhow::Result<()> {
        answer.decision_line = Some(decision.line);
        let found = &answer.location;
        match self.source {
            CandidateSource::Index(index) => {
                let decided = decision.apply(found, |place| index.look_up(place, found));
                answer.location = decided.with_context(|| self.cannot_use())?;
                Ok(())
            }
            CandidateSource::Service(answers) => {
                let decided = decision.apply(found, |place| addok::look_up(place, answers));
                set_outcome(answer, decided)
            }
        }
    }

    fn cannot_use(&self) -> String {
        format!("cannot use {}", self.source_name)
    }

    fn raw_score(&self, row: Row, wanted: &Wanted) -> Result<Option<f64>, NoHits> {
        match self.source {
            CandidateSource::Service(answers)
                if self.compares_raw && wanted.refusal() != Some(Reason::Abroad) =>
            {
                addok::raw_score(row.text(), answers)
            }
            _ => Ok(None),
        }
    }

    fn gazetteer(&self) -> &Gazetteer {
        self.job.gazetteer()
    }
}

fn add_to(report: &mut Reporter, answer: Geocoded, output_line: Option<usize>) -> anyhow::Result<()> {
    answer.reported.map_or(Ok(()), |reported| report.add(*reported, &answer.location, output_line))
}

/// A call that failed is the row's error, and not the run's.
fn set_outcome(answer: &mut Geocoded, outcome: Result<Location, NoHits>) -> anyhow::Result<()> {
    (answer.location, answer.error) = match outcome {
        Ok(location) => (location, None),
        Err(NoHits::Failed(failure)) => (
            Location::nowhere(Reason::Error),
            Some(RowError { code: UNAVAILABLE, message: failure.to_string() }),
        ),
        Err(no_hits) => return Err(fatal(no_hits)),
    };
    Ok(())
}

fn fatal(no_hits: NoHits) -> anyhow::Error {
    match no_hits {
        NoHits::NotSent(_) => anyhow!("the input changed during the run"),
        NoHits::Failed(failure) => failure.into(),
        NoHits::Journal(error) => anyhow!(error).context("cannot read the journal"),
    }
}
