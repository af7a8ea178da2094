//! The forward pass, put together from the kernels beside this file.

use half::f16;
use half::slice::HalfFloatSliceExt;

use super::attention::{Attention, Heads};
use super::linear::{Finish, PackedLinear};
use super::matrix::Matrix;
use super::norm::PackedNorm;
use super::simd::Simd;
use crate::encoder::{Batch, DeviceError, Encoder};
use crate::model::Weights;

/// Sequences go through all layers in groups of about this many tokens, which stay in cache.
const GROUP_TOKENS: usize = 96;

pub struct CpuEncoder<S: Simd> {
    simd: S,
    hidden: usize,
    feed_forward: usize,
    tags: usize,
    heads: Heads,
    token_embeddings: Vec<f16>,
    position_embeddings: Vec<f32>,
    embedding_norm: PackedNorm,
    layers: Vec<PackedLayer<S>>,
    classifier: PackedLinear<S>,
}

struct PackedLayer<S: Simd> {
    attention_input: PackedLinear<S>,
    attention_output: PackedLinear<S>,
    attention_norm: PackedNorm,
    expand: PackedLinear<S>,
    contract: PackedLinear<S>,
    output_norm: PackedNorm,
}

struct Workspace {
    states: Matrix,
    projected: Matrix,
    context: Matrix,
    wide: Matrix,
    logits: Matrix,
    attention: Attention,
}

impl<S: Simd> CpuEncoder<S> {
    pub fn new(simd: S, weights: &Weights) -> Self {
        let heads = Heads::new(weights.heads, weights.hidden);
        let layers = weights.layers.iter().map(|layer| PackedLayer {
            attention_input: PackedLinear::new(&heads.input_projection(layer)),
            attention_output: PackedLinear::new(&heads.output_projection(layer)),
            attention_norm: PackedNorm::new(&layer.attention_norm),
            expand: PackedLinear::new(&layer.expand),
            contract: PackedLinear::new(&layer.contract),
            output_norm: PackedNorm::new(&layer.output_norm),
        });
        Self {
            simd,
            hidden: weights.hidden,
            feed_forward: weights.layers.first().map_or(1, |layer| layer.expand.outputs()),
            tags: weights.classifier.outputs(),
            heads,
            token_embeddings: weights.token_embeddings.clone(),
            position_embeddings: weights.position_embeddings.clone(),
            embedding_norm: PackedNorm::new(&weights.embedding_norm),
            layers: layers.collect(),
            classifier: PackedLinear::new(&weights.classifier),
        }
    }

    fn workspace(&self) -> Workspace {
        Workspace {
            states: Matrix::new(self.hidden),
            projected: Matrix::new(3 * self.heads.columns()),
            context: Matrix::new(self.heads.columns()),
            wide: Matrix::new(self.feed_forward),
            logits: Matrix::new(self.tags),
            attention: Attention::new(self.heads),
        }
    }

    fn forward_group(&self, group: &[&[u32]], workspace: &mut Workspace, output: &mut Vec<f32>) {
        let Workspace { states, projected, context, wide, logits, attention } = workspace;
        let simd = self.simd;
        let tokens = group.iter().map(|ids| ids.len()).sum();
        for matrix in [&mut *states, projected, context, wide, logits] {
            matrix.set_rows(tokens);
        }

        self.embed(group, states);
        self.embedding_norm.apply(simd, states);
        for layer in &self.layers {
            layer.attention_input.apply(simd, states, Finish::Store, projected);
            let mut start = 0;
            for ids in group {
                attention.apply(simd, projected, start..start + ids.len(), context);
                start += ids.len();
            }
            layer.attention_output.apply(simd, context, Finish::AddToOutput, states);
            layer.attention_norm.apply(simd, states);
            layer.expand.apply(simd, states, Finish::Gelu, wide);
            layer.contract.apply(simd, wide, Finish::AddToOutput, states);
            layer.output_norm.apply(simd, states);
        }
        self.classifier.apply(simd, states, Finish::Store, logits);

        for row in logits.bands(1).take(tokens) {
            output.extend_from_slice(&row.as_flattened()[..self.tags]);
        }
    }

    fn embed(&self, group: &[&[u32]], states: &mut Matrix) {
        let hidden = self.hidden;
        let tokens = group.iter().flat_map(|ids| ids.iter().enumerate());
        for ((position, &id), row) in tokens.zip(states.bands_mut(1)) {
            let row = &mut row.as_flattened_mut()[..hidden];
            self.token_embeddings[id as usize * hidden..][..hidden].convert_to_f32_slice(row);
            for (value, offset) in
                row.iter_mut().zip(&self.position_embeddings[position * hidden..][..hidden])
            {
                *value += offset;
            }
        }
    }
}

impl<S: Simd> Encoder for CpuEncoder<S> {
    fn forward(&self, batch: &Batch) -> Result<Vec<f32>, DeviceError> {
        let mut logits = Vec::with_capacity(batch.tokens() * self.tags);
        let mut workspace = self.workspace();
        let (mut group, mut tokens) = (Vec::new(), 0);
        for ids in batch.sequences() {
            if tokens + ids.len() > GROUP_TOKENS {
                self.forward_group(&group, &mut workspace, &mut logits);
                group.clear();
                tokens = 0;
            }
            group.push(ids);
            tokens += ids.len();
        }
        self.forward_group(&group, &mut workspace, &mut logits);
        Ok(logits)
    }

    fn device(&self) -> &str {
        S::DEVICE
    }
}
