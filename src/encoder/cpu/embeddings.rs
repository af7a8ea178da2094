//! The first states of a tile: each token's embeddings, added up and normalised.

use half::f16;

use super::math::transpose;
use super::norm::normalise;
use super::simd::{LANES, Simd};
use crate::model::{Norm, Weights};

/// The rows that a token takes from the three tables.
#[derive(Clone, Copy)]
pub struct EmbeddingRows {
    pub id: u32,
    pub token_type: u8,
    pub position: usize,
}

/// Each table is `[row][block of columns]`, with zeros past the last column.
pub struct Embeddings<S: Simd> {
    simd: S,
    blocks: usize,
    ids: Vec<[f16; LANES]>,
    types: Vec<[f16; LANES]>,
    positions: Vec<[f32; LANES]>,
    norm: Norm,
}

impl<S: Simd> Embeddings<S> {
    pub fn new(simd: S, weights: &Weights) -> Self {
        let hidden = weights.hidden;
        Self {
            simd,
            blocks: hidden.div_ceil(LANES),
            ids: in_blocks(&weights.token_embeddings, hidden),
            types: in_blocks(&weights.type_embeddings, hidden),
            positions: in_blocks(&weights.position_embeddings, hidden),
            norm: weights.embedding_norm.clone(),
        }
    }

    /// `tokens` are `LANES` at most. The spare lanes get zeros.
    pub fn apply(&self, tokens: &[EmbeddingRows], tile: &mut [S::Vector]) {
        let Self { simd, blocks, .. } = *self;
        simd.vectorise(
            #[inline(always)]
            || {
                for (block, columns) in tile.chunks_mut(LANES).enumerate() {
                    let mut rows = [simd.splat(0.0); LANES];
                    for (row, token) in rows.iter_mut().zip(tokens) {
                        let id = simd.widen(self.ids[token.id as usize * blocks + block]);
                        let token_type =
                            simd.widen(self.types[usize::from(token.token_type) * blocks + block]);
                        let position = bytemuck::cast(self.positions[token.position * blocks + block]);
                        *row = simd.add(id, simd.add(position, token_type));
                    }
                    for (column, vector) in columns.iter_mut().zip(&transpose(simd, rows)) {
                        *column = *vector;
                    }
                }
            },
        );
        normalise(simd, &self.norm, tile);
    }
}

fn in_blocks<Value: Copy + Default>(table: &[Value], columns: usize) -> Vec<[Value; LANES]> {
    let blocks = columns.div_ceil(LANES);
    let mut padded = vec![[Value::default(); LANES]; table.len() / columns * blocks];
    for (row, values) in padded.chunks_mut(blocks).zip(table.chunks(columns)) {
        row.as_flattened_mut()[..columns].copy_from_slice(values);
    }
    padded
}
