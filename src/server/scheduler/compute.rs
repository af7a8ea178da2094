//! Turns one batch of jobs into their written answers.

use std::sync::Arc;
use std::time::Instant;

use prometheus::local::LocalHistogram;

use super::Pipeline;
use super::job::{Admitted, Answer, Job, Output, TextFailure};
use super::metrics::Metrics;
use super::texts::Task;
use crate::encoder::DeviceError;
use crate::geocode::Location;
use crate::parser::{Input, Parse, ParseError, Parses};

/// One thread's working memory.
pub struct Worker<'a> {
    parses: Parses,
    writer: Writer<'a>,
}

struct Writer<'a> {
    bytes: Vec<u8>,
    metrics: &'a Metrics,
    /// Flushed once a batch, so that threads do not contend for it.
    confidence: LocalHistogram,
}

impl<'a> Worker<'a> {
    pub fn new(metrics: &'a Metrics) -> Self {
        let writer = Writer { bytes: Vec::new(), metrics, confidence: metrics.confidence.local() };
        Self { parses: Parses::default(), writer }
    }

    /// One output for each job.
    pub fn compute(&mut self, batch: &[Job], start: Instant) -> Result<Vec<Output>, DeviceError> {
        let mut outputs = Vec::with_capacity(batch.len());
        // There is a single group, except just after a reload.
        for jobs in batch.chunk_by(|one, next| Arc::ptr_eq(&one.admitted.pipeline, &next.admitted.pipeline)) {
            let inputs = jobs.iter().flat_map(Job::texts).filter_map(|text| text.input.ok());
            jobs[0].admitted.pipeline.parser.parse_into(inputs, &mut self.parses)?;
            self.writer.metrics.tokens.inc_by(self.parses.model_tokens() as u64);
            let mut parses = self.parses.iter();
            outputs.extend(jobs.iter().map(|job| self.writer.write(job, &mut parses, start)));
        }
        self.writer.confidence.flush();
        Ok(outputs)
    }

    /// The outputs of a batch that panicked: an error for each text.
    pub fn fail(&mut self, batch: &[Job], start: Instant) -> Vec<Output> {
        batch.iter().map(|job| self.writer.write(job, &mut std::iter::empty(), start)).collect()
    }
}

impl Writer<'_> {
    /// Takes a parse for each of the job's texts that was not refused.
    fn write<'p>(
        &mut self,
        job: &Job,
        parses: &mut impl Iterator<Item = Result<Parse<'p>, &'p ParseError>>,
        start: Instant,
    ) -> Output {
        let submission = &job.admitted.submission;
        let mut first_failure = None;
        self.bytes.clear();
        for (index, text) in job.range.clone().zip(job.texts()) {
            let mut location = None;
            let parse = text.input.map_err(TextFailure::Refused).and_then(|input| {
                let parse = parses.next().ok_or(TextFailure::Lost)?;
                let parse = parse.map_err(|error| TextFailure::Parse(error.clone()))?;
                location = locate(&job.admitted, input, parse)?;
                Ok(parse)
            });
            match &parse {
                Ok(parse) => self.confidence.observe(parse.confidence().into()),
                Err(TextFailure::Refused(_) | TextFailure::Parse(ParseError::Text(_))) => {
                    self.metrics.invalid_items.inc();
                }
                Err(_) => self.metrics.failed_items.inc(),
            }
            let answer = Answer { index, text, parse: parse.as_ref().copied(), location: location.as_ref() };
            (submission.write)(&answer, &mut self.bytes);
            first_failure = first_failure.or(parse.err());
        }
        Output {
            bytes: self.bytes.clone(),
            first_failure,
            computed: start..Instant::now(),
            _charge: submission.account.charge(self.bytes.len()),
        }
    }
}

/// `None` unless the task is to geocode.
fn locate(admitted: &Admitted, input: Input, parse: Parse) -> Result<Option<Location>, TextFailure> {
    let Pipeline { parser, geocoder } = &*admitted.pipeline;
    let geocoder = geocoder.as_ref().filter(|_| admitted.submission.texts.task() == Task::Geocode);
    // The index's own error names a file, which is not for clients to see.
    geocoder.map(|geocoder| geocoder.locate(parser, input, parse)).transpose().map_err(|_| TextFailure::Index)
}
