//! The forward pass: embeddings, the layers and the tag head, on tiles of 16 tokens.
//!
//! The layers are cut into stages, each of which ends in the tag head. A model with early exits has a stage for
//! each layer, and any other has one stage. A sequence that the model is sure of leaves after its stage. The others
//! are packed into the group that waits for the next one, which runs once it is full, or when the batch ends.

use std::sync::{Mutex, MutexGuard};

use super::attention::Attention;
use super::classifier::{Classified, Classifier};
use super::embeddings::{EmbeddingRows, Embeddings};
use super::group::Group;
use super::layer::{PackedLayer, Scratch};
use super::operand::Operand;
use super::simd::{LANES, Simd};
use crate::encoder::{Batch, DeviceError, Encoder, Sequence};
use crate::model::{Layer, Shortcuts, Weights};

pub struct CpuEncoder<S: Simd> {
    simd: S,
    hidden: usize,
    heads: usize,
    /// The most columns that a tile has anywhere.
    widest: usize,
    shortcuts: Shortcuts,
    embeddings: Embeddings<S>,
    stages: Vec<Vec<PackedLayer<S>>>,
    classifier: Classifier<S>,
    /// One for each pass that has ever run at once.
    idle_workspaces: Mutex<Vec<Workspace<S>>>,
}

struct Workspace<S: Simd> {
    /// The tokens of the first stage's group.
    tokens: Vec<EmbeddingRows>,
    /// One for each stage.
    queues: Vec<StageQueue<S>>,
    scratch: Scratch<S>,
}

/// The group that waits for a stage, and room for its results.
struct StageQueue<S: Simd> {
    group: Group<S>,
    classified: Classified,
}

impl<S: Simd> CpuEncoder<S> {
    pub fn new(simd: S, weights: &Weights) -> Self {
        let Weights { hidden, heads, shortcuts, .. } = *weights;
        let padded_tags = weights.classifier.outputs().next_multiple_of(LANES);
        let stage_layers = if shortcuts.exit_confidence.is_some() { 1 } else { weights.layers.len() };
        let pack =
            |layers: &[Layer]| layers.iter().map(|layer| PackedLayer::new(simd, layer, weights)).collect();
        let wide = weights.layers.iter().map(|layer| layer.expand.outputs());
        Self {
            simd,
            hidden,
            heads,
            widest: wide.fold(hidden.max(padded_tags), usize::max),
            shortcuts,
            embeddings: Embeddings::new(simd, weights),
            stages: weights.layers.chunks(stage_layers).map(pack).collect(),
            classifier: Classifier::new(simd, &weights.classifier),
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
        let queue = |_| StageQueue { group: Group::new(self.hidden), classified: Classified::default() };
        Workspace { tokens: Vec::new(), queues: self.stages.iter().map(queue).collect(), scratch }
    }

    fn run_first_stage(&self, workspace: &mut Workspace<S>, logits: &mut [f32]) {
        let Workspace { tokens, queues, scratch } = workspace;
        for (tile, tokens) in queues[0].group.states().chunks_mut(self.hidden).zip(tokens.chunks(LANES)) {
            self.embeddings.apply(tokens, tile);
        }
        tokens.clear();
        self.run_stage(0, queues, scratch, logits);
    }

    /// Empties the group of `stage`. `queues` starts with that stage's, and `logits` are those of the whole batch.
    fn run_stage(
        &self,
        stage: usize,
        queues: &mut [StageQueue<S>],
        scratch: &mut Scratch<S>,
        logits: &mut [f32],
    ) {
        let [StageQueue { group, classified }, later @ ..] = queues else { return };
        scratch.attention.make_room(self.simd, group.tokens());
        for layer in &self.stages[stage] {
            layer.apply(group, scratch);
        }
        classified.logits.clear();
        classified.confidences.clear();
        for tile in group.states().chunks(self.hidden) {
            self.classifier.apply(tile, scratch, classified);
        }
        let tags = self.classifier.tags;
        for member in &group.members {
            let tokens = member.tokens.clone();
            if later.is_empty() || self.shortcuts.may_exit(&classified.confidences[tokens.clone()]) {
                let own = &classified.logits[tokens.start * tags..tokens.end * tags];
                logits[member.first_in_batch * tags..][..own.len()].copy_from_slice(own);
                continue;
            }
            if !later[0].group.has_room(tokens.len()) {
                self.run_stage(stage + 1, later, scratch, logits);
            }
            later[0].group.push_from(group, member);
        }
        group.members.clear();
    }
}

impl<S: Simd> Encoder for CpuEncoder<S> {
    fn forward(&self, batch: &Batch) -> Result<Vec<f32>, DeviceError> {
        let mut logits = vec![0.0; batch.tokens() * self.classifier.tags];
        let idle = self.idle_workspaces().and_then(|mut idle| idle.pop());
        let mut workspace = idle.unwrap_or_else(|| self.new_workspace());
        let mut first_token = 0;
        for Sequence { ids, types } in batch.sequences() {
            if !workspace.queues[0].group.has_room(ids.len()) {
                self.run_first_stage(&mut workspace, &mut logits);
            }
            workspace.queues[0].group.push(first_token, ids.len());
            first_token += ids.len();
            let rows = |(position, (&id, &token_type))| EmbeddingRows { id, token_type, position };
            workspace.tokens.extend(ids.iter().zip(types).enumerate().map(rows));
        }
        self.run_first_stage(&mut workspace, &mut logits);
        for stage in 1..self.stages.len() {
            self.run_stage(stage, &mut workspace.queues[stage..], &mut workspace.scratch, &mut logits);
        }
        if let Some(mut idle) = self.idle_workspaces() {
            idle.push(workspace);
        }
        Ok(logits)
    }

    fn device(&self) -> &str {
        S::DEVICE
    }
}
