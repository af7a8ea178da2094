//! The batching policy, with no clock, thread or socket in it.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::time::{Duration, Instant};

use foldhash::HashMap;

/// Each lane has a place in every batch. Within a lane, connections share the time equally.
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
/// Late work is given up only if this many batches of other work are waiting.
const BACKLOG_BATCHES: usize = 3;

pub trait QueuedPart {
    fn cost(&self) -> usize;
    /// Whether its caller has gone.
    fn is_abandoned(&self) -> bool;
    /// What its client's earlier parts have cost beyond their estimates, since this was last asked.
    fn take_debt(&self) -> usize;
}

/// The texts that one caller submitted at once.
pub struct Work<P> {
    /// Never empty.
    pub parts: VecDeque<P>,
    pub client: u64,
    pub arrival: Instant,
    /// Begun any later, it would probably miss its deadline.
    pub latest_start: Option<Instant>,
}

impl<P: QueuedPart> Work<P> {
    fn cost(&self) -> usize {
        self.parts.iter().map(P::cost).sum()
    }

    fn charge_next_part(&self) -> u64 {
        (self.parts[0].cost() + self.parts[0].take_debt()) as u64
    }
}

pub struct NextBatch<P> {
    pub parts: Vec<P>,
    /// Abandoned, or given up in favour of work that can still be on time.
    pub skipped: Vec<P>,
}

/// Self-clocked fair queueing: the next part is that of the client which will then have been served least.
struct FairQueue<P> {
    /// Each client's work, first in, first out. Never empty.
    work: HashMap<u64, VecDeque<Work<P>>>,
    /// For each client: what `clock` will be once its next part is served, and its id.
    turns: BinaryHeap<Reverse<(u64, u64)>>,
    /// The cost served so far to a client that always had work waiting.
    clock: u64,
}

impl<P: QueuedPart> FairQueue<P> {
    fn new() -> Self {
        Self { work: HashMap::default(), turns: BinaryHeap::new(), clock: 0 }
    }

    fn push(&mut self, work: Work<P>) {
        let waiting = self.work.entry(work.client).or_default();
        if waiting.is_empty() {
            self.turns.push(Reverse((self.clock + work.charge_next_part(), work.client)));
        }
        waiting.push_back(work);
    }

    fn peek(&self) -> Option<&P> {
        let Reverse((_, client)) = self.turns.peek()?;
        self.work.get(client)?.front()?.parts.front()
    }

    /// Lets `take` remove parts from the work whose turn it is.
    fn serve<Taken>(&mut self, take: impl FnOnce(&mut Work<P>) -> Option<Taken>) -> Option<Taken> {
        let Reverse((clock, client)) = self.turns.pop()?;
        self.clock = clock;
        let waiting = self.work.get_mut(&client)?;
        let taken = take(waiting.front_mut()?);
        waiting.pop_front_if(|work| work.parts.is_empty());
        match waiting.front() {
            Some(next) => self.turns.push(Reverse((clock + next.charge_next_part(), client))),
            None => {
                self.work.remove(&client);
            }
        }
        taken
    }

    fn has_several(&self) -> bool {
        self.work.len() > 1 || self.work.values().any(|waiting| waiting.len() > 1)
    }
}

pub struct Queue<P> {
    lanes: [FairQueue<P>; LANES],
    /// The lane that wins a tie.
    turn: usize,
    cost: usize,
    /// When work last came to an empty queue.
    waiting_since: Option<Instant>,
}

impl<P: QueuedPart> Queue<P> {
    pub fn new() -> Self {
        Self { lanes: std::array::from_fn(|_| FairQueue::new()), turn: 0, cost: 0, waiting_since: None }
    }

    pub fn is_empty(&self) -> bool {
        self.cost == 0
    }

    pub fn push(&mut self, lane: Lane, work: Work<P>) {
        if self.is_empty() {
            self.waiting_since = Some(work.arrival);
        }
        self.cost += work.cost();
        self.lanes[lane as usize].push(work);
    }

    /// When to take the next batch: once it is full, or work has waited `wait`. `None` if empty.
    pub fn due(&self, budget: usize, wait: Duration) -> Option<Instant> {
        let since = self.waiting_since.filter(|_| !self.is_empty())?;
        Some(if self.cost >= budget { since } else { since + wait })
    }

    /// Takes parts up to `budget`, each from the lane that has the least in the batch. A part over the
    /// budget goes alone. A full batch would delay single texts, so beside them other lanes get less.
    pub fn next_batch(&mut self, budget: usize, now: Instant) -> NextBatch<P> {
        let mut batch = NextBatch { parts: Vec::new(), skipped: Vec::new() };
        let mut taken = [0; LANES];
        let has_singles = self.lanes[Lane::Single as usize].peek().is_some();
        let share = if has_singles { budget / LANES } else { budget };
        loop {
            let used: usize = taken.iter().sum();
            let fits = |&lane: &usize| {
                let Some(part) = self.lanes[lane].peek() else { return false };
                let is_within_share =
                    lane == Lane::Single as usize || taken[lane] == 0 || taken[lane] + part.cost() <= share;
                let has_room = is_within_share && used + part.cost() <= budget;
                used == 0 || has_room || part.is_abandoned()
            };
            let in_turn = (0..LANES).map(|offset| (self.turn + offset) % LANES);
            let Some(lane) = in_turn.filter(fits).min_by_key(|&lane| taken[lane]) else { return batch };
            if let Some(part) = self.pop(lane, budget, now, &mut batch.skipped) {
                taken[lane] += part.cost();
                batch.parts.push(part);
                self.turn = (lane + 1) % LANES;
            }
        }
    }

    pub fn into_parts(self) -> impl Iterator<Item = P> {
        self.lanes.into_iter().flat_map(|lane| lane.work.into_values()).flatten().flat_map(|work| work.parts)
    }

    /// The lane's next part, unless it is not worth computing.
    fn pop(&mut self, lane: usize, budget: usize, now: Instant, skipped: &mut Vec<P>) -> Option<P> {
        let has_other_work = self.lanes[lane].has_several();
        self.lanes[lane].serve(|work| {
            // Otherwise, under overload, every call would be begun just before it expires, and none finished.
            let is_late = work.latest_start.take().is_some_and(|latest| latest < now);
            let has_backlog = || has_other_work && self.cost - work.cost() >= BACKLOG_BATCHES * budget;
            if is_late && has_backlog() {
                self.cost -= work.cost();
                skipped.extend(work.parts.drain(..));
                return None;
            }
            let part = work.parts.pop_front()?;
            self.cost -= part.cost();
            if part.is_abandoned() {
                skipped.push(part);
                return None;
            }
            Some(part)
        })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;

    use super::Lane::*;
    use super::*;

    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    const SECOND: Duration = Duration::from_secs(1);
    const DEAR: i32 = 100;

    /// A part is its cost, negative once abandoned. One of `DEAR` takes three times that.
    impl QueuedPart for i32 {
        fn cost(&self) -> usize {
            self.unsigned_abs() as usize
        }

        fn is_abandoned(&self) -> bool {
            *self < 0
        }

        fn take_debt(&self) -> usize {
            if *self == DEAR { 2 * self.cost() } else { 0 }
        }
    }

    fn work(parts: &[i32]) -> Work<i32> {
        Work { parts: parts.iter().copied().collect(), client: 0, arrival: *START, latest_start: None }
    }

    fn batches(submitted: &[(Lane, &[i32])], budget: usize) -> Vec<Vec<i32>> {
        let mut queue = Queue::new();
        submitted.iter().for_each(|&(lane, parts)| queue.push(lane, work(parts)));
        let batches = std::iter::repeat_with(|| queue.next_batch(budget, *START).parts);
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
        assert_eq!(
            batches(&[(Streams, &[4; 9]), (Calls, &[5; 9]), (Single, &[1; 9])], 14)[0],
            [1, 5, 4, 1, 1, 1, 1]
        );
        assert_eq!(batches(&[(Short, &[8; 9]), (Single, &[1])], 10)[0], [1, 8]);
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
    fn connections_get_equal_cost_however_much_each_has_queued_and_whenever_it_came() {
        let mut queue = Queue::new();
        (0..10).for_each(|_| queue.push(Calls, work(&[6; 10])));
        assert_eq!(queue.next_batch(60, *START).parts, [6; 10]);
        queue.push(Calls, Work { client: 1, ..work(&[2; 100]) });
        assert_eq!(queue.next_batch(24, *START).parts, [2, 2, 6, 2, 2, 2, 6, 2]);
    }

    #[test]
    fn a_connection_whose_work_overruns_its_estimates_gets_fewer_turns() {
        let mut queue = Queue::new();
        queue.push(Calls, work(&[DEAR; 10]));
        queue.push(Calls, Work { client: 1, ..work(&[99; 10]) });
        assert_eq!(queue.next_batch(800, *START).parts, [99, 99, 99, DEAR, 99, 99, 99, DEAR]);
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
        assert_eq!(queue.next_batch(1, *START).parts, [1]);
        let NextBatch { parts, skipped } = queue.next_batch(7, *START + SECOND);
        assert_eq!((parts, skipped, queue.cost), (vec![2, 5], vec![3, 4], 21));
    }
}
