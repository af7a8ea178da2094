//! How far a stream may read ahead of the answers that it has sent, by cost.
//!
//! The limit starts low and grows as the client takes answers, so a client that never reads wastes little work.

/// About 64 addresses.
const MIN_CHUNK_COST: usize = 1024;
/// Large chunks wake the network's threads less often, and fill their writes.
const MAX_CHUNK_COST: usize = 4 * MIN_CHUNK_COST;
/// One chunk is computed while another is sent.
const MIN_LIMIT: usize = 2 * MIN_CHUNK_COST;

pub struct ReadAhead {
    /// Read, and not yet sent.
    unsent: usize,
    limit: usize,
    max_limit: usize,
}

impl ReadAhead {
    pub fn new(max_limit: usize) -> Self {
        Self { unsent: 0, limit: MIN_LIMIT, max_limit: max_limit.max(MIN_LIMIT) }
    }

    /// The most to read at once.
    pub fn chunk_cost(&self) -> usize {
        (self.limit / 4).clamp(MIN_CHUNK_COST, MAX_CHUNK_COST)
    }

    pub fn is_full(&self) -> bool {
        self.unsent + self.chunk_cost() > self.limit
    }

    pub fn has_unsent(&self) -> bool {
        self.unsent > 0
    }

    pub fn on_read(&mut self, cost: usize) {
        self.unsent += cost;
    }

    pub fn on_sent(&mut self, cost: usize, is_memory_short: bool) {
        self.unsent -= cost;
        let limit = if is_memory_short { self.limit.saturating_sub(cost) } else { self.limit + cost / 4 };
        self.limit = limit.clamp(MIN_LIMIT, self.max_limit);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Reads until it is full, then sends it all. Returns the cost.
    fn round(read_ahead: &mut ReadAhead, is_memory_short: bool) -> usize {
        while !read_ahead.is_full() {
            read_ahead.on_read(read_ahead.chunk_cost());
        }
        let cost = read_ahead.unsent;
        read_ahead.on_sent(cost, is_memory_short);
        cost
    }

    #[test]
    fn it_grows_as_answers_are_sent_and_shrinks_when_memory_is_short() {
        let mut read_ahead = ReadAhead::new(16_384);
        let growing: Vec<_> = (0..20).map(|_| round(&mut read_ahead, false)).collect();
        assert_eq!([growing[0], growing[19]], [MIN_LIMIT, 16_384]);
        round(&mut read_ahead, true);
        assert_eq!(round(&mut read_ahead, true), MIN_LIMIT);
    }
}
