//! The forward pass: embeddings, the layers and the tag head, on tiles of 16 tokens.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use half::f16;
use half::slice::HalfFloatSliceExt;

use super::attention::Attention;
use super::layer::{PackedLayer, Scratch};
use super::linear::{Operand, PackedLinear};
use super::norm::normalise;
use super::simd::{LANES, Simd};
use crate::encoder::{Batch, DeviceError, Encoder, Sequence};
use crate::model::{Norm, Weights};

/// Sequences go through all the layers in groups of about this many tokens, which stay in cache.
const GROUP_TOKENS: usize = 256;

pub struct CpuEncoder<S: Simd> {
    simd: S,
    hidden: usize,
    heads: usize,
    /// The most columns that a tile has anywhere.
    widest: usize,
    tags: usize,
    token_embeddings: Vec<f16>,
    position_embeddings: Vec<f32>,
    type_embeddings: Vec<f32>,
    embedding_norm: Norm,
    layers: Vec<PackedLayer<S>>,
    classifier: PackedLinear<S>,
    /// One for each pass that has ever run at once.
    idle_workspaces: Mutex<Vec<Workspace<S>>>,
}

struct Workspace<S: Simd> {
    /// The group's tokens, and where each of its sequences lies among them.
    ids: Vec<u32>,
    types: Vec<u8>,
    sequences: Vec<Range<usize>>,
    /// `[tile][column]`. The last tile's spare lanes are computed too, and never mix with the others.
    states: Vec<S::Vector>,
    embedding: Vec<f32>,
    scratch: Scratch<S>,
}

impl<S: Simd> CpuEncoder<S> {
    pub fn new(simd: S, weights: &Weights) -> Self {
        let (hidden, tags) = (weights.hidden, weights.classifier.outputs());
        Self {
            simd,
            hidden,
            heads: weights.heads,
            widest: weights
                .layers
                .iter()
                .map(|layer| layer.expand.outputs())
                .fold(hidden.max(tags), usize::max),
            tags,
            token_embeddings: weights.token_embeddings.clone(),
            position_embeddings: weights.position_embeddings.clone(),
            type_embeddings: weights.type_embeddings.to_f32_vec(),
            embedding_norm: weights.embedding_norm.clone(),
            layers: weights.layers.iter().map(|layer| PackedLayer::new(simd, layer, weights)).collect(),
            classifier: PackedLinear::new(&weights.classifier, 1.0),
            idle_workspaces: Mutex::default(),
        }
    }

    fn idle_workspaces(&self) -> MutexGuard<'_, Vec<Workspace<S>>> {
        self.idle_workspaces.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn new_workspace(&self) -> Workspace<S> {
        let scratch = Scratch {
            attention: Attention::new(self.simd, self.hidden, self.heads),
            operand: Operand::new(self.simd),
            tile: vec![self.simd.splat(0.0); self.widest],
        };
        Workspace {
            ids: vec![],
            types: vec![],
            sequences: vec![],
            states: vec![],
            embedding: vec![0.0; self.hidden],
            scratch,
        }
    }

    /// Appends the logits of the workspace's group, which it empties.
    fn forward_group(&self, workspace: &mut Workspace<S>, logits: &mut Vec<f32>) {
        self.embed(workspace);
        let Workspace { ids, types, sequences, states, scratch, .. } = workspace;
        scratch.attention.make_room(self.simd, ids.len());
        for layer in &self.layers {
            layer.apply(states, sequences, scratch);
        }
        for (tile, ids) in states.chunks(self.hidden).zip(ids.chunks(LANES)) {
            self.classify(tile, ids.len(), scratch, logits);
        }
        ids.clear();
        types.clear();
        sequences.clear();
    }

    fn embed(&self, Workspace { ids, types, sequences, states, embedding, .. }: &mut Workspace<S>) {
        let hidden = self.hidden;
        states.clear();
        states.resize(ids.len().div_ceil(LANES) * hidden, self.simd.splat(0.0));
        let columns: &mut [[f32; LANES]] = bytemuck::cast_slice_mut(states);
        for (position, token) in sequences.iter().flat_map(|tokens| tokens.clone().enumerate()) {
            self.token_embeddings[ids[token] as usize * hidden..][..hidden].convert_to_f32_slice(embedding);
            let position = &self.position_embeddings[position * hidden..][..hidden];
            let token_type = &self.type_embeddings[usize::from(types[token]) * hidden..][..hidden];
            for ((value, position), token_type) in embedding.iter_mut().zip(position).zip(token_type) {
                *value += position + token_type;
            }
            for (column, &value) in columns[token / LANES * hidden..].iter_mut().zip(embedding.iter()) {
                column[token % LANES] = value;
            }
        }
        for tile in states.chunks_mut(hidden) {
            normalise(self.simd, &self.embedding_norm, tile);
        }
    }

    fn classify(&self, states: &[S::Vector], tokens: usize, scratch: &mut Scratch<S>, logits: &mut Vec<f32>) {
        let tile = &mut scratch.tile[..self.tags];
        self.classifier.apply(
            self.simd,
            scratch.operand.set(self.simd, states),
            tile.iter_mut(),
            #[inline(always)]
            |place, output| *place = output,
        );
        let columns: &[[f32; LANES]] = bytemuck::cast_slice(tile);
        for lane in (0..LANES).take(tokens) {
            logits.extend(columns.iter().map(|column| column[lane]));
        }
    }
}

impl<S: Simd> Encoder for CpuEncoder<S> {
    fn forward(&self, batch: &Batch) -> Result<Vec<f32>, DeviceError> {
        let mut logits = Vec::with_capacity(batch.tokens() * self.tags);
        let idle = self.idle_workspaces().pop();
        let mut workspace = idle.unwrap_or_else(|| self.new_workspace());
        for Sequence { ids, types } in batch.sequences() {
            if workspace.ids.len() + ids.len() > GROUP_TOKENS {
                self.forward_group(&mut workspace, &mut logits);
            }
            workspace.sequences.push(workspace.ids.len()..workspace.ids.len() + ids.len());
            workspace.ids.extend(ids);
            workspace.types.extend(types);
        }
        self.forward_group(&mut workspace, &mut logits);
        self.idle_workspaces().push(workspace);
        Ok(logits)
    }

    fn device(&self) -> &str {
        S::DEVICE
    }
}
