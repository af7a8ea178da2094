//! The forward pass: embeddings, the layers and the tag head, on tiles of 16 tokens.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard};

use super::attention::Attention;
use super::embeddings::{Embeddings, Token};
use super::layer::{PackedLayer, Scratch};
use super::linear::{Operand, PackedLinear};
use super::math::transpose;
use super::simd::{LANES, Simd};
use crate::encoder::{Batch, DeviceError, Encoder, Sequence};
use crate::model::Weights;

/// Sequences go through all the layers in groups of about this many tokens, which stay in cache.
const GROUP_TOKENS: usize = 256;

pub struct CpuEncoder<S: Simd> {
    simd: S,
    hidden: usize,
    heads: usize,
    /// The most columns that a tile has anywhere.
    widest: usize,
    tags: usize,
    embeddings: Embeddings<S>,
    layers: Vec<PackedLayer<S>>,
    classifier: PackedLinear<S>,
    /// One for each pass that has ever run at once.
    idle_workspaces: Mutex<Vec<Workspace<S>>>,
}

struct Workspace<S: Simd> {
    /// The group's tokens, and where each of its sequences lies among them.
    tokens: Vec<Token>,
    sequences: Vec<Range<usize>>,
    /// `[tile][column]`. The last tile's spare lanes are computed too, and never mix with the others.
    states: Vec<S::Vector>,
    scratch: Scratch<S>,
}

impl<S: Simd> CpuEncoder<S> {
    pub fn new(simd: S, weights: &Weights) -> Self {
        let hidden = weights.hidden;
        let tags = weights.classifier.outputs();
        Self {
            simd,
            hidden,
            heads: weights.heads,
            widest: weights
                .layers
                .iter()
                .map(|layer| layer.expand.outputs())
                .fold(hidden.max(tags.next_multiple_of(LANES)), usize::max),
            tags,
            embeddings: Embeddings::new(simd, weights),
            layers: weights.layers.iter().map(|layer| PackedLayer::new(simd, layer, weights)).collect(),
            classifier: PackedLinear::new(&weights.classifier, 1.0),
            idle_workspaces: Mutex::default(),
        }
    }

    /// It never waits: after a `fork`, the lock may be held by a thread that the child does not have.
    fn idle_workspaces(&self) -> Option<MutexGuard<'_, Vec<Workspace<S>>>> {
        self.idle_workspaces.try_lock().ok()
    }

    fn new_workspace(&self) -> Workspace<S> {
        let scratch = Scratch {
            attention: Attention::new(self.hidden, self.heads),
            operand: Operand::new(self.simd),
            tile: vec![self.simd.splat(0.0); self.widest],
        };
        Workspace { tokens: vec![], sequences: vec![], states: vec![], scratch }
    }

    /// Appends the logits of the workspace's group, which it empties.
    fn forward_group(&self, workspace: &mut Workspace<S>, logits: &mut Vec<f32>) {
        let Workspace { tokens, sequences, states, scratch } = workspace;
        states.resize(tokens.len().div_ceil(LANES) * self.hidden, self.simd.splat(0.0));
        for (tile, tokens) in states.chunks_mut(self.hidden).zip(tokens.chunks(LANES)) {
            self.embeddings.apply(tokens, tile);
        }
        scratch.attention.make_room(self.simd, tokens.len());
        for layer in &self.layers {
            layer.apply(states, sequences, scratch);
        }
        for (tile, tokens) in states.chunks(self.hidden).zip(tokens.chunks(LANES)) {
            self.classify(tile, tokens.len(), scratch, logits);
        }
        tokens.clear();
        sequences.clear();
    }

    fn classify(&self, states: &[S::Vector], tokens: usize, scratch: &mut Scratch<S>, logits: &mut Vec<f32>) {
        let Self { simd, tags, .. } = *self;
        let tile = &mut scratch.tile[..tags.next_multiple_of(LANES)];
        self.classifier.apply(
            simd,
            scratch.operand.set(simd, states),
            tile.iter_mut(),
            #[inline(always)]
            |place, output| *place = output,
        );
        simd.vectorise(
            #[inline(always)]
            || {
                let blocks = tile.as_chunks_mut::<LANES>().0;
                for block in blocks.iter_mut() {
                    *block = transpose(simd, *block);
                }
                for token in 0..tokens {
                    let end = logits.len() + tags;
                    for block in blocks.iter() {
                        logits.extend_from_slice(bytemuck::cast_ref::<_, [f32; LANES]>(&block[token]));
                    }
                    logits.truncate(end);
                }
            },
        );
    }
}

impl<S: Simd> Encoder for CpuEncoder<S> {
    fn forward(&self, batch: &Batch) -> Result<Vec<f32>, DeviceError> {
        let mut logits = Vec::with_capacity(batch.tokens() * self.tags + LANES);
        let idle = self.idle_workspaces().and_then(|mut idle| idle.pop());
        let mut workspace = idle.unwrap_or_else(|| self.new_workspace());
        for Sequence { ids, types } in batch.sequences() {
            if workspace.tokens.len() + ids.len() > GROUP_TOKENS {
                self.forward_group(&mut workspace, &mut logits);
            }
            let start = workspace.tokens.len();
            workspace.sequences.push(start..start + ids.len());
            let token = |(position, (&id, &token_type))| Token { id, token_type, position };
            workspace.tokens.extend(ids.iter().zip(types).enumerate().map(token));
        }
        self.forward_group(&mut workspace, &mut logits);
        if let Some(mut idle) = self.idle_workspaces() {
            idle.push(workspace);
        }
        Ok(logits)
    }

    fn device(&self) -> &str {
        S::DEVICE
    }
}
