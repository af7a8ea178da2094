//! Turns one batch of jobs into their written answers.

use std::sync::Arc;
use std::time::Instant;

use prometheus::local::LocalHistogram;
use tonic::{Code, Status};

use super::job::{Admitted, ComputeJob, WrittenAnswers};
use super::metrics::SchedulerMetrics;
use super::queue::QueuedPart;
use crate::encoder::DeviceError;
use crate::parser::{Parse, Parses};

/// One thread's working memory. Its histograms are flushed once a batch, so that threads do not contend for them.
pub struct Worker<'a> {
    parses: Parses,
    writer: AnswerWriter<'a>,
    queue_wait: LocalHistogram,
}

struct AnswerWriter<'a> {
    bytes: Vec<u8>,
    metrics: &'a SchedulerMetrics,
    confidence: LocalHistogram,
}

impl<'a> Worker<'a> {
    pub fn new(metrics: &'a SchedulerMetrics) -> Self {
        let writer = AnswerWriter { bytes: Vec::new(), metrics, confidence: metrics.confidence.local() };
        Self { parses: Parses::default(), writer, queue_wait: metrics.queue_wait.local() }
    }

    pub fn record_waits(&self, batch: &[ComputeJob], start: Instant) {
        for job in batch {
            self.queue_wait.observe((start - job.admitted.arrival).as_secs_f64());
        }
        self.queue_wait.flush();
    }

    /// The answers of each job.
    pub fn compute(
        &mut self,
        batch: &[ComputeJob],
        start: Instant,
    ) -> Result<Vec<WrittenAnswers>, DeviceError> {
        let mut answers = Vec::with_capacity(batch.len());
        // There is a single group, except just after a reload.
        for jobs in batch.chunk_by(|one, next| Arc::ptr_eq(&one.admitted.pipeline, &next.admitted.pipeline)) {
            let inputs = jobs
                .iter()
                .flat_map(|job| job.items.clone().filter_map(|item| job.admitted.task.input(item)));
            jobs[0].admitted.pipeline.parser.parse_into(inputs, &mut self.parses)?;
            self.writer.metrics.tokens.inc_by(self.parses.model_tokens() as u64);
            let mut parses = self.parses.iter();
            for job in jobs {
                let parse_of = |item| {
                    let parse = job.admitted.task.input(item).and_then(|_| parses.next());
                    parse.transpose().map_err(|error| {
                        let code = if error.is_bad_input() { Code::InvalidArgument } else { Code::Internal };
                        Status::new(code, error.to_string())
                    })
                };
                answers.push(self.writer.write(job, parse_of, start));
            }
        }
        self.writer.confidence.flush();
        Ok(answers)
    }

    /// The answers of a batch that panicked: an error for each item.
    pub fn fail(&mut self, batch: &[ComputeJob], start: Instant) -> Vec<WrittenAnswers> {
        let failure = |_| Err(Status::internal("the batch that held this text failed"));
        batch.iter().map(|job| self.writer.write(job, failure, start)).collect()
    }
}

impl AnswerWriter<'_> {
    fn write<'p>(
        &mut self,
        job: &ComputeJob,
        mut parse_of: impl FnMut(usize) -> Result<Option<Parse<'p>>, Status>,
        start: Instant,
    ) -> WrittenAnswers {
        let Admitted { task, client, pipeline, arrival, .. } = &*job.admitted;
        let own_start = Instant::now();
        let mut lengths = Vec::with_capacity(job.items.len());
        let mut first_failure = None;
        self.bytes.clear();
        for item in job.items.clone() {
            let parse = parse_of(item);
            if let Ok(Some(parse)) = parse {
                self.confidence.observe(parse.confidence().into());
            }
            let before = self.bytes.len();
            if let Err(failure) = task.answer(item, parse, pipeline, &mut self.bytes) {
                match failure.code() {
                    Code::InvalidArgument => self.metrics.invalid_items.inc(),
                    _ => self.metrics.failed_items.inc(),
                }
                first_failure.get_or_insert(failure);
            }
            lengths.push(self.bytes.len() - before);
        }
        let computed = start..Instant::now();
        // A parse's time can be estimated from its text, but a search of the index can take much longer.
        client.charge_overrun(job.cost(), computed.end - own_start);
        WrittenAnswers { bytes: self.bytes.clone(), lengths, first_failure, arrival: *arrival, computed }
    }
}
