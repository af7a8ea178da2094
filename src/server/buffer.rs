//! Received bytes, charged to their call.

use std::collections::VecDeque;
use std::sync::Arc;

use super::memory::{Account, Charge};

/// Blocks of one size are reused by the allocator, where growing vectors would leave holes.
const BLOCK_BYTES: usize = 16 << 10;

/// A queue of bytes. It copies them, since a small slice can keep a large read buffer alive.
pub struct Buffer {
    blocks: VecDeque<Vec<u8>>,
    /// Bytes already taken from the first block.
    taken: usize,
    len: usize,
    capacity: usize,
    charge: Charge,
}

impl Buffer {
    pub fn new(account: &Arc<Account>) -> Self {
        Self { blocks: VecDeque::new(), taken: 0, len: 0, capacity: 0, charge: account.charge(0) }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn push(&mut self, mut bytes: &[u8]) {
        self.len += bytes.len();
        while !bytes.is_empty() {
            let Some(block) = self.blocks.back_mut().filter(|block| block.len() < BLOCK_BYTES) else {
                self.blocks.push_back(Vec::new());
                continue;
            };
            let (fitting, rest) = bytes.split_at(bytes.len().min(BLOCK_BYTES - block.len()));
            self.capacity -= block.capacity();
            block.reserve_exact((block.len() + fitting.len()).next_power_of_two() - block.len());
            self.capacity += block.capacity();
            block.extend_from_slice(fitting);
            bytes = rest;
        }
        self.charge.resize(self.capacity);
    }

    /// Replaces the contents of `output` with the first `count` bytes, or all if there are fewer.
    pub fn take(&mut self, count: usize, output: &mut Vec<u8>) {
        let count = count.min(self.len);
        self.len -= count;
        output.clear();
        output.reserve(count);
        while output.len() < count {
            let block = &self.blocks[0];
            let end = block.len().min(self.taken + count - output.len());
            output.extend_from_slice(&block[self.taken..end]);
            self.taken = end;
            if end == block.len() {
                self.capacity -= block.capacity();
                self.blocks.pop_front();
                self.taken = 0;
            }
        }
        self.charge.resize(self.capacity);
    }

    /// Up to one block's worth of the first bytes.
    pub fn take_block(&mut self) -> Vec<u8> {
        let mut block = Vec::new();
        self.take(BLOCK_BYTES, &mut block);
        block
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::server::memory::tests::budget;

    #[test]
    fn bytes_come_out_as_they_went_in_and_are_charged_meanwhile() {
        let budget = budget(usize::MAX);
        let mut buffer = Buffer::new(&budget.open_account(0));
        let bytes: Vec<u8> = (0..100_000_u32).map(|number| (number % 251) as u8).collect();
        let mut taken: Vec<u8> = Vec::new();
        let mut piece = Vec::new();
        for (chunk, count) in bytes.chunks(20_001).zip([0, 1, 17_000, 43_002, usize::MAX]) {
            buffer.push(chunk);
            assert!((buffer.len()..buffer.len() + 2 * BLOCK_BYTES).contains(&budget.used()));
            buffer.take(count, &mut piece);
            taken.extend(&piece);
        }
        assert!(taken == bytes);
        assert_eq!(budget.used(), 0);
    }
}
