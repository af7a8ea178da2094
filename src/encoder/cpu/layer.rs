//! One layer of the encoder, put together from the kernels beside this file.

use super::attention::{Attention, query_factor};
use super::columns::{read, write};
use super::group::Group;
use super::linear::PackedLinear;
use super::math::gelu;
use super::norm::normalise;
use super::operand::Operand;
use super::simd::{LANES, Simd};
use crate::model::{Layer, Norm, Weights};

pub struct PackedLayer<S: Simd> {
    simd: S,
    hidden: usize,
    /// Queries, keys and values.
    projections: [PackedLinear<S>; 3],
    attention_output: PackedLinear<S>,
    attention_norm: Norm,
    wide: usize,
    expand: PackedLinear<S>,
    contract: PackedLinear<S>,
    output_norm: Norm,
}

/// What a layer works in. Nothing in it is read before it is written.
pub struct Scratch<S: Simd> {
    pub attention: Attention<S>,
    pub operand: Operand<S>,
    pub tile: Vec<S::Vector>,
}

impl<S: Simd> PackedLayer<S> {
    pub fn new(simd: S, layer: &Layer, &Weights { hidden, heads, .. }: &Weights) -> Self {
        let pack = |linear| PackedLinear::new(simd, linear, 1.0);
        let queries = PackedLinear::new(simd, &layer.query, query_factor(hidden / heads));
        Self {
            simd,
            hidden,
            projections: [queries, pack(&layer.key), pack(&layer.value)],
            attention_output: pack(&layer.attention_output),
            attention_norm: layer.attention_norm.clone(),
            wide: layer.expand.outputs(),
            expand: pack(&layer.expand),
            contract: pack(&layer.contract),
            output_norm: layer.output_norm.clone(),
        }
    }

    pub fn apply(&self, group: &mut Group<S>, scratch: &mut Scratch<S>) {
        for (index, tile) in group.states().chunks(self.hidden).enumerate() {
            self.project(tile, index * LANES, scratch);
        }
        for member in &group.members {
            scratch.attention.apply(self.simd, member.tokens.clone());
        }
        for (index, tile) in group.states().chunks_mut(self.hidden).enumerate() {
            self.merge(tile, index * LANES, scratch);
            self.feed_forward(tile, scratch);
        }
    }

    fn project(&self, states: &[S::Vector], first_token: usize, scratch: &mut Scratch<S>) {
        let simd = self.simd;
        let states = scratch.operand.set(simd, states);
        let [queries, keys, values] = &self.projections;
        let attention = &mut scratch.attention;
        queries.apply(
            states,
            attention.queries.starting_at_mut(0),
            #[inline(always)]
            move |column, output| write(column, first_token, output),
        );
        for (linear, tiles) in [(keys, &mut attention.keys), (values, &mut attention.values)] {
            linear.apply(
                states,
                tiles.tile_mut(first_token).iter_mut(),
                #[inline(always)]
                |place, output| *place = output,
            );
        }
    }

    fn merge(&self, states: &mut [S::Vector], first_token: usize, scratch: &mut Scratch<S>) {
        let simd = self.simd;
        let context = &mut scratch.tile[..self.hidden];
        simd.vectorise(
            #[inline(always)]
            || {
                for (vector, column) in context.iter_mut().zip(scratch.attention.context.starting_at(0)) {
                    *vector = read(column, first_token);
                }
            },
        );
        self.add_product(&self.attention_output, scratch.operand.set(simd, context), states);
        normalise(simd, &self.attention_norm, states);
    }

    fn feed_forward(&self, states: &mut [S::Vector], scratch: &mut Scratch<S>) {
        let simd = self.simd;
        let wide = &mut scratch.tile[..self.wide];
        self.expand.apply(
            scratch.operand.set(simd, states),
            wide.iter_mut(),
            #[inline(always)]
            |place, output| *place = gelu(simd, output),
        );
        self.add_product(&self.contract, scratch.operand.set(simd, wide), states);
        normalise(simd, &self.output_norm, states);
    }

    fn add_product(&self, linear: &PackedLinear<S>, input: &Operand<S>, states: &mut [S::Vector]) {
        linear.apply(
            input,
            states.iter_mut(),
            #[inline(always)]
            |state, output| *state = self.simd.add(*state, output),
        );
    }
}
