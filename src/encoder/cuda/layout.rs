//! Lays out the weights and the batches as the kernels read them. Each `kernels/*.cuh` says how.

use half::f16;

use super::error::Unusable;
use crate::encoder::Sequence;
use crate::model::{Layer, Linear, Norm, Weights};

pub const TILE: usize = 16;
pub const LANES: usize = 32;
pub const BLOCK_TOKENS: usize = 64;
const STAGE_STRIPS: usize = 4;
const SLICE_COLUMNS: usize = 256;
const HIDDEN_SIZES: [usize; 2] = [64, 128];

/// One launch, with its share of the model.
#[derive(Clone)]
pub struct Operation {
    pub kernel: &'static str,
    pub matrices: Vec<f16>,
    pub vectors: Vec<f32>,
    pub outputs: usize,
}

/// How a launch shares out its work.
#[derive(Clone, Copy)]
pub enum Grid {
    /// So many blocks for each `BLOCK_TOKENS`.
    Tokens(usize),
    QueryTiles,
}

impl Operation {
    pub fn grid(&self) -> Grid {
        match self.kernel {
            "attend" => Grid::QueryTiles,
            "feed_slice" => Grid::Tokens(self.outputs / SLICE_COLUMNS),
            _ => Grid::Tokens(1),
        }
    }
}

/// How many rows of the hidden size a token needs in the buffer of projections.
pub fn projections(weights: &Weights) -> usize {
    weights.layers.iter().map(|layer| layer.expand.outputs().div_ceil(SLICE_COLUMNS)).fold(3, usize::max)
}

pub fn check_shape(weights: &Weights) -> Result<(), Unusable> {
    let Weights { hidden, heads, .. } = *weights;
    if HIDDEN_SIZES.contains(&hidden) && hidden == heads * TILE {
        return Ok(());
    }
    Err(Unusable::OtherShape { hidden, heads })
}

/// The forward pass, in order.
pub fn operations(weights: &Weights) -> Vec<Operation> {
    let hidden = weights.hidden;
    let embed = Operation {
        kernel: "embed",
        matrices: [&weights.token_embeddings[..], &weights.type_embeddings].concat(),
        vectors: [norm(&weights.embedding_norm, hidden), weights.position_embeddings.clone()].concat(),
        outputs: hidden,
    };
    let tags = weights.classifier.outputs();
    let padded_tags = tags.next_multiple_of(STAGE_STRIPS * TILE);
    let classify = Operation {
        kernel: "classify",
        matrices: starts(padded_tags)
            .flat_map(|tag| output_strip(&weights.classifier, tag, hidden))
            .collect(),
        vectors: padded(&weights.classifier.bias, padded_tags),
        outputs: tags,
    };
    let layers = weights.layers.iter().flat_map(|layer| layer_operations(layer, hidden));
    [embed].into_iter().chain(layers).chain([classify]).collect()
}

fn layer_operations(layer: &Layer, hidden: usize) -> Vec<Operation> {
    let projections = [&layer.query, &layer.key, &layer.value];
    let project = Operation {
        kernel: "project",
        matrices: (projections.iter())
            .flat_map(|linear| starts(hidden).flat_map(|output| output_strip(linear, output, hidden)))
            .collect(),
        vectors: projections.map(|linear| padded(&linear.bias, hidden)).concat(),
        outputs: 3 * hidden,
    };
    let attend = Operation { kernel: "attend", matrices: Vec::new(), vectors: Vec::new(), outputs: hidden };
    let merge = Operation {
        kernel: "merge",
        matrices: starts(hidden)
            .flat_map(|input| input_strip(&layer.attention_output, input, hidden))
            .collect(),
        vectors: [norm(&layer.attention_norm, hidden), padded(&layer.attention_output.bias, hidden)].concat(),
        outputs: hidden,
    };
    [vec![project, attend, merge], feed_forward(layer, hidden)].concat()
}

fn feed_forward(layer: &Layer, hidden: usize) -> Vec<Operation> {
    let is_sliced = layer.expand.outputs() > SLICE_COLUMNS;
    let wide = layer.expand.outputs().next_multiple_of(if is_sliced {
        SLICE_COLUMNS
    } else {
        STAGE_STRIPS / 2 * TILE
    });
    let couple = |at| output_strip(&layer.expand, at, hidden).chain(input_strip(&layer.contract, at, hidden));
    let biases = [padded(&layer.contract.bias, hidden), padded(&layer.expand.bias, wide)];
    let whole = Operation {
        kernel: "feed_forward",
        matrices: starts(wide).flat_map(couple).collect(),
        vectors: [norm(&layer.output_norm, hidden), biases.concat()].concat(),
        outputs: wide,
    };
    if !is_sliced {
        return vec![whole];
    }
    let join = Operation {
        kernel: "join_slices",
        matrices: Vec::new(),
        vectors: whole.vectors.clone(),
        outputs: wide,
    };
    vec![Operation { kernel: "feed_slice", ..whole }, join]
}

fn starts(size: usize) -> impl Iterator<Item = usize> {
    (0..size).step_by(TILE)
}

fn output_strip(linear: &Linear, first_output: usize, hidden: usize) -> impl Iterator<Item = f16> {
    starts(hidden).flat_map(move |first_input| tile(linear, first_output, first_input))
}

fn input_strip(linear: &Linear, first_input: usize, hidden: usize) -> impl Iterator<Item = f16> {
    starts(hidden).flat_map(move |first_output| tile(linear, first_output, first_input))
}

/// An `Operand` of `kernels/tile.cuh` for each lane, with zeros past the matrix's edges.
fn tile(linear: &Linear, first_output: usize, first_input: usize) -> impl Iterator<Item = f16> {
    let outputs = linear.outputs();
    let inputs = linear.inputs();
    (0..TILE * TILE).map(move |at| {
        let lane = at / 8;
        let pair = at / 2 % 4;
        let half = at % 2;
        let output = first_output + lane / 4 + 8 * (pair % 2);
        let input = first_input + 2 * (lane % 4) + 8 * (pair / 2) + half;
        if output < outputs && input < inputs { linear.weight[output * inputs + input] } else { f16::ZERO }
    })
}

fn norm(norm: &Norm, hidden: usize) -> Vec<f32> {
    [padded(&norm.gain, hidden), padded(&norm.bias, hidden), vec![norm.epsilon, 0.0]].concat()
}

fn padded(vector: &[f32], length: usize) -> Vec<f32> {
    vector.iter().copied().chain(std::iter::repeat(0.0)).take(length).collect()
}

/// The most words that `batch_words` gives for so many tokens: each could be a sequence of its own.
pub fn max_batch_words(tokens: usize) -> usize {
    2 + (3 + 3) * tokens
}

/// A `Batch` of `kernels/arguments.cuh`: its two counts, its tokens, then its query tiles.
pub fn batch_words<'a>(sequences: &'a [Sequence], vocabulary: u32) -> impl Iterator<Item = u32> + 'a {
    let lengths = || sequences.iter().map(|sequence| sequence.ids.len() as u32);
    let counts = [lengths().sum(), lengths().map(|length| length.div_ceil(TILE as u32)).sum()];
    let token = move |((&id, &token_type), position)| [id, vocabulary + u32::from(token_type), position];
    let tokens = sequences
        .iter()
        .flat_map(move |Sequence { ids, types }| ids.iter().zip(*types).zip(0..).flat_map(token));
    let places = lengths().scan(0, |end, length| Some((std::mem::replace(end, *end + length), length)));
    let query_tiles = places
        .flat_map(|(start, length)| (0..length).step_by(TILE).flat_map(move |query| [start, length, query]));
    counts.into_iter().chain(tokens).chain(query_tiles)
}
