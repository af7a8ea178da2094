//! The batching policy, with no clock, thread or socket in it.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// Each lane is first in, first out, and has a place in every batch.
#[derive(Clone, Copy)]
pub enum Lane {
    /// One text, from a call or a stream.
    Single,
    /// A few dozen at most, which should not wait behind thousands.
    Short,
    Calls,
    Streams,
}

pub const LANES: usize = 4;
/// With less than this waiting, even work that seems late is given its chance.
const BACKLOG_BATCHES: usize = 3;

pub trait Part {
    fn size(&self) -> usize;
    /// Whether its caller has gone.
    fn is_abandoned(&self) -> bool;
}

/// The texts that one caller submitted at once.
pub struct Work<P> {
    /// Never empty.
    pub parts: VecDeque<P>,
    pub arrival: Instant,
    /// Begun any later, it would probably miss its deadline.
    pub latest_start: Option<Instant>,
}

pub struct Cut<P> {
    pub batch: Vec<P>,
    /// Given up, in favour of work that can still be on time.
    pub too_late: Vec<P>,
}

pub struct Queue<P> {
    lanes: [VecDeque<Work<P>>; LANES],
    /// The lane that wins a tie.
    turn: usize,
    size: usize,
}

impl<P: Part> Queue<P> {
    pub fn new() -> Self {
        Self { lanes: Default::default(), turn: 0, size: 0 }
    }

    pub fn push(&mut self, lane: Lane, work: Work<P>) {
        self.size += work.parts.iter().map(P::size).sum::<usize>();
        self.lanes[lane as usize].push_back(work);
    }

    /// When to cut the next batch: once it is full, or its oldest work has waited `wait`. `None` if empty.
    pub fn due(&self, budget: usize, wait: Duration) -> Option<Instant> {
        let oldest = self.lanes.iter().filter_map(|lane| Some(lane.front()?.arrival)).min()?;
        Some(if self.size >= budget { oldest } else { oldest + wait })
    }

    /// Takes parts up to `budget`, each from the lane that has the least in the batch. One over the budget goes alone.
    /// Beside single texts, which a full batch would hold up, each other lane gets about one part's worth.
    pub fn cut(&mut self, budget: usize, now: Instant) -> Cut<P> {
        let (mut cut, mut taken) = (Cut { batch: Vec::new(), too_late: Vec::new() }, [0; LANES]);
        let share = if self.lanes[Lane::Single as usize].is_empty() { budget } else { budget / LANES };
        loop {
            let used: usize = taken.iter().sum();
            let fits = |&lane: &usize| {
                let Some(part) = self.lanes[lane].front().and_then(|work| work.parts.front()) else {
                    return false;
                };
                let size = part.size();
                let is_within_share =
                    lane == Lane::Single as usize || taken[lane] == 0 || taken[lane] + size <= share;
                used == 0 || part.is_abandoned() || (is_within_share && used + size <= budget)
            };
            let in_turn = (0..LANES).map(|offset| (self.turn + offset) % LANES);
            let Some(lane) = in_turn.filter(fits).min_by_key(|&lane| taken[lane]) else { return cut };
            if let Some(part) = self.pop(lane, budget, now, &mut cut.too_late) {
                taken[lane] += part.size();
                cut.batch.push(part);
                self.turn = (lane + 1) % LANES;
            }
        }
    }

    pub fn into_parts(self) -> impl Iterator<Item = P> {
        self.lanes.into_iter().flatten().flat_map(|work| work.parts)
    }

    /// The lane's next part, unless it is not worth computing.
    fn pop(&mut self, lane: usize, budget: usize, now: Instant, too_late: &mut Vec<P>) -> Option<P> {
        let lane = &mut self.lanes[lane];
        let mut work = lane.pop_front()?;
        // Or under overload every call would be begun just before it expires, and none finished.
        if work.latest_start.take().is_some_and(|latest| latest < now)
            && let others = self.size - work.parts.iter().map(P::size).sum::<usize>()
            && others >= BACKLOG_BATCHES * budget
            && !lane.is_empty()
        {
            self.size = others;
            too_late.extend(work.parts);
            return None;
        }
        let part = work.parts.pop_front()?;
        self.size -= part.size();
        if !work.parts.is_empty() {
            lane.push_front(work);
        }
        (!part.is_abandoned()).then_some(part)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;

    use super::Lane::*;
    use super::*;

    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    const SECOND: Duration = Duration::from_secs(1);

    /// A part is its size, negative once abandoned.
    impl Part for i32 {
        fn size(&self) -> usize {
            self.unsigned_abs() as usize
        }

        fn is_abandoned(&self) -> bool {
            *self < 0
        }
    }

    fn work(parts: &[i32]) -> Work<i32> {
        Work { parts: parts.iter().copied().collect(), arrival: *START, latest_start: None }
    }

    fn batches(submitted: &[(Lane, &[i32])], budget: usize) -> Vec<Vec<i32>> {
        let mut queue = Queue::new();
        submitted.iter().for_each(|&(lane, parts)| queue.push(lane, work(parts)));
        let batches = std::iter::repeat_with(|| queue.cut(budget, *START).batch);
        batches.take_while(|batch| !batch.is_empty()).collect()
    }

    #[test]
    fn batches_are_cut_at_the_budget_and_a_part_over_it_goes_alone() {
        assert_eq!(
            batches(&[(Calls, &[4, 6, 1]), (Calls, &[9, 50, 2])], 10),
            [&[4, 6][..], &[1, 9], &[50], &[2]]
        );
    }

    #[test]
    fn small_work_passes_bulk_work_but_takes_only_its_share() {
        let batches = batches(&[(Streams, &[4; 9]), (Calls, &[5; 9]), (Single, &[1; 9])], 14);
        assert_eq!(batches[0], [1, 5, 4, 1, 1, 1, 1]);
        assert_eq!(super::tests::batches(&[(Short, &[8; 9]), (Single, &[1])], 10)[0], [1, 8]);
    }

    #[test]
    fn a_batch_with_small_work_in_it_is_kept_short() {
        assert_eq!(batches(&[(Streams, &[4; 4]), (Single, &[1])], 16), [&[1, 4][..], &[4, 4, 4]]);
    }

    #[test]
    fn lanes_take_turns_even_in_batches_of_one() {
        assert_eq!(batches(&[(Streams, &[5, 6, 7]), (Single, &[1, 2])], 1), [[1], [5], [2], [6], [7]]);
    }

    #[test]
    fn abandoned_parts_are_dropped_and_cost_no_budget() {
        assert_eq!(batches(&[(Calls, &[-9, 5, -5, 5]), (Streams, &[-1])], 10), [[5, 5]]);
    }

    #[test]
    fn a_batch_is_due_when_it_is_full_or_has_waited() {
        let mut queue = Queue::new();
        assert_eq!(queue.due(10, SECOND), None);
        queue.push(Calls, work(&[9]));
        assert_eq!(queue.due(10, SECOND), Some(*START + SECOND));
        queue.push(Single, Work { arrival: *START + SECOND, ..work(&[1]) });
        assert_eq!(queue.due(10, SECOND), Some(*START));
    }

    #[test]
    fn late_work_is_given_up_only_if_it_is_not_begun_and_much_else_waits() {
        let mut queue = Queue::new();
        for parts in [[1, 2], [3, 4], [5, 6], [7, 8]] {
            queue.push(Calls, Work { latest_start: Some(*START), ..work(&parts) });
        }
        assert_eq!(queue.cut(1, *START).batch, [1]);
        let Cut { batch, too_late } = queue.cut(7, *START + SECOND);
        assert_eq!((batch, too_late, queue.size), (vec![2, 5], vec![3, 4], 21));
    }
}
