//! A matrix stored column by column, so that a vector of tokens can start at any token.

use std::slice::{ChunksExact, ChunksExactMut};

use bytemuck::Pod;

use super::simd::LANES;

/// Past its last token, a column has room for one more vector, which holds leftovers.
#[derive(Default)]
pub struct ColumnMatrix {
    values: Vec<f32>,
    /// Where the first cache line starts in `values`.
    start: usize,
    stride: usize,
}

impl ColumnMatrix {
    pub fn reshape(&mut self, columns: usize, tokens: usize) {
        // An odd number of cache lines spreads the columns over all the cache's sets.
        self.stride = ((tokens.div_ceil(LANES) + 1) | 1) * LANES;
        self.values.resize(self.values.len().max(columns * self.stride + LANES), 0.0);
        self.start = self.values.as_ptr().addr().wrapping_neg() / size_of::<f32>() % LANES;
    }

    #[inline(always)]
    pub fn starting_at(&self, first: usize) -> ChunksExact<'_, f32> {
        self.values[self.start + first * self.stride..].chunks_exact(self.stride)
    }

    #[inline(always)]
    pub fn starting_at_mut(&mut self, first: usize) -> ChunksExactMut<'_, f32> {
        self.values[self.start + first * self.stride..].chunks_exact_mut(self.stride)
    }
}

#[inline(always)]
pub fn read<Vector: Pod>(column: &[f32], first_token: usize) -> Vector {
    bytemuck::pod_read_unaligned(bytemuck::cast_slice(&column[first_token..][..LANES]))
}

#[inline(always)]
pub fn write(column: &mut [f32], first_token: usize, vector: impl Pod) {
    column[first_token..][..LANES].copy_from_slice(bytemuck::cast_slice(&[vector]));
}
