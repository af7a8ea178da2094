//! Activations: one row for each token, sized so that the matrix product meets only whole tiles.

use std::slice::{ChunksExact, ChunksExactMut};

use super::simd::{LANES, Lanes};

/// A tile's 6 × 2 sums, two weights and one input take 15 of AVX2's 16 registers.
pub const TILE_ROWS: usize = 6;
pub const TILE_VECTORS: usize = 2;
pub const TILE_COLUMNS: usize = TILE_VECTORS * LANES;

/// Spare columns hold zeros. Spare rows hold leftovers, which no other row ever reads.
pub struct Matrix {
    vectors: Vec<Lanes>,
    /// Vectors in a row.
    width: usize,
}

impl Matrix {
    pub fn new(columns: usize) -> Self {
        Self { vectors: Vec::new(), width: vectors_in(columns) }
    }

    pub fn set_rows(&mut self, rows: usize) {
        self.vectors.resize(rows.next_multiple_of(TILE_ROWS) * self.width, [0.0; LANES]);
    }

    #[inline(always)]
    pub fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    pub fn row(&self, index: usize) -> &[Lanes] {
        &self.vectors[index * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, index: usize) -> &mut [Lanes] {
        &mut self.vectors[index * self.width..][..self.width]
    }

    /// `count` rows at a time.
    #[inline(always)]
    pub fn bands(&self, count: usize) -> ChunksExact<'_, Lanes> {
        self.vectors.chunks_exact(count * self.width)
    }

    #[inline(always)]
    pub fn bands_mut(&mut self, count: usize) -> ChunksExactMut<'_, Lanes> {
        self.vectors.chunks_exact_mut(count * self.width)
    }
}

/// `values` as a row, with zeros in the spare columns.
pub fn padded_row(values: &[f32]) -> Vec<Lanes> {
    let mut row = vec![[0.0; LANES]; vectors_in(values.len())];
    row.as_flattened_mut()[..values.len()].copy_from_slice(values);
    row
}

fn vectors_in(columns: usize) -> usize {
    columns.next_multiple_of(TILE_COLUMNS) / LANES
}
