//! The batching policy, with no clock, thread or socket in it.

use std::collections::VecDeque;

/// Where a job came from.
#[derive(Clone, Copy)]
pub enum Lane {
    Calls,
    Streams,
}

pub trait Queued {
    fn tokens(&self) -> usize;
    /// Whether its caller has gone.
    fn is_abandoned(&self) -> bool;
}

/// First in, first out within a lane. The lanes take turns, so that a bulk stream cannot starve a call.
pub struct Queue<Job> {
    lanes: [VecDeque<Job>; 2],
    turn: usize,
}

impl<Job: Queued> Queue<Job> {
    pub fn new() -> Self {
        Self { lanes: Default::default(), turn: 0 }
    }

    pub fn len(&self) -> usize {
        self.lanes.iter().map(VecDeque::len).sum()
    }

    pub fn extend(&mut self, lane: Lane, jobs: impl IntoIterator<Item = Job>) {
        self.lanes[lane as usize].extend(jobs);
    }

    /// The next jobs that fit in `budget` tokens. A job over the budget goes alone.
    pub fn take_batch(&mut self, budget: usize) -> Vec<Job> {
        let (mut batch, mut tokens) = (Vec::new(), 0);
        loop {
            if self.lanes[self.turn].is_empty() {
                self.turn ^= 1;
            }
            let fits = |job: &mut Job| batch.is_empty() || tokens + job.tokens() <= budget;
            let Some(job) = self.lanes[self.turn].pop_front_if(fits) else { return batch };
            if !job.is_abandoned() {
                tokens += job.tokens();
                batch.push(job);
                self.turn ^= 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A job is its token count, negative once abandoned.
    impl Queued for i32 {
        fn tokens(&self) -> usize {
            self.unsigned_abs() as usize
        }

        fn is_abandoned(&self) -> bool {
            *self < 0
        }
    }

    fn batches(calls: &[i32], streams: &[i32], budget: usize) -> Vec<Vec<i32>> {
        let mut queue = Queue::new();
        queue.extend(Lane::Streams, streams.iter().copied());
        queue.extend(Lane::Calls, calls.iter().copied());
        std::iter::repeat_with(|| queue.take_batch(budget)).take_while(|batch| !batch.is_empty()).collect()
    }

    #[test]
    fn batches_are_cut_at_the_token_budget() {
        assert_eq!(batches(&[4, 6, 1, 9, 2], &[], 10), [vec![4, 6], vec![1, 9], vec![2]]);
    }

    #[test]
    fn a_job_over_the_budget_goes_alone() {
        assert_eq!(batches(&[], &[2, 50, 3], 10), [[2], [50], [3]]);
    }

    #[test]
    fn calls_and_streams_take_turns_even_in_batches_of_one() {
        assert_eq!(batches(&[1, 2], &[5, 6, 7], 100), [[1, 5, 2, 6, 7]]);
        assert_eq!(batches(&[1, 2], &[5, 6, 7], 1), [[1], [5], [2], [6], [7]]);
    }

    #[test]
    fn abandoned_jobs_are_dropped_and_cost_no_budget() {
        assert_eq!(batches(&[-9, 5, -5, 5], &[-1], 10), [[5, 5]]);
    }
}
