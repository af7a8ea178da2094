//! The forward pass in plain fp32 loops. Tests hold it to `transformers`, and the fast paths to it.

use std::f32::consts::FRAC_1_SQRT_2;

use half::f16;
use half::slice::HalfFloatSliceExt;

use super::{Batch, DeviceError, Encoder, Sequence};
use crate::model::{Linear, Norm, Shortcuts, Weights};

/// One vector for each token of a sequence.
type States = Vec<Vec<f32>>;

pub struct Reference(pub Weights);

impl Encoder for Reference {
    fn forward(&self, batch: &Batch) -> Result<Vec<f32>, DeviceError> {
        Ok(batch.sequences().flat_map(|sequence| logits(&self.0, sequence)).flatten().collect())
    }

    fn device(&self) -> &str {
        "cpu (reference)"
    }
}

fn logits(weights: &Weights, Sequence { ids, types }: Sequence) -> States {
    let hidden = weights.hidden;
    let embedding = |table: &[f16], row: usize| table[row * hidden..][..hidden].to_f32_vec();
    let typed_token = |(&id, &token_type): (&u32, &u8)| {
        let token = embedding(&weights.token_embeddings, id as usize);
        token.iter().zip(embedding(&weights.type_embeddings, token_type.into())).map(|(a, b)| a + b).collect()
    };
    let tokens = ids.iter().zip(types).map(typed_token).collect();
    let positions = weights.position_embeddings.chunks(hidden).take(ids.len()).map(Vec::from).collect();
    let mut states = add_and_normalise(tokens, positions, &weights.embedding_norm);
    let linear = |matrix: &Linear, states: &States| linear(matrix, states, weights.shortcuts.is_int8);
    let mut logits = Vec::new();
    for layer in &weights.layers {
        let projections = [&layer.query, &layer.key, &layer.value].map(|part| linear(part, &states));
        let attended = linear(&layer.attention_output, &attention(projections, hidden / weights.heads));
        states = add_and_normalise(states, attended, &layer.attention_norm);
        let mut wide = linear(&layer.expand, &states);
        wide.iter_mut().flatten().for_each(|x| *x = gelu(*x));
        states = add_and_normalise(states, linear(&layer.contract, &wide), &layer.output_norm);
        logits = linear(&weights.classifier, &states);
        let confidence = |scores: &Vec<f32>| softmax(scores.clone()).into_iter().fold(0.0, f32::max);
        if weights.shortcuts.may_exit(&logits.iter().map(confidence).collect::<Vec<_>>()) {
            break;
        }
    }
    logits
}

fn attention([queries, keys, values]: [States; 3], head_size: usize) -> States {
    let attend = |query: &Vec<f32>| {
        let mut context = vec![0.0; query.len()];
        for head in (0..query.len()).step_by(head_size).map(|first| first..first + head_size) {
            let score =
                |key: &Vec<f32>| dot(&query[head.clone()], &key[head.clone()]) / (head_size as f32).sqrt();
            for (share, value) in softmax(keys.iter().map(score).collect()).into_iter().zip(&values) {
                head.clone().for_each(|column| context[column] += share * value[column]);
            }
        }
        context
    };
    queries.iter().map(attend).collect()
}

fn linear(linear: &Linear, states: &States, is_int8: bool) -> States {
    let operand = |row: Vec<f32>, largest| if is_int8 { rounded(row, largest) } else { row };
    let rows = linear.weight.chunks(linear.inputs());
    let rows: Vec<_> = rows.map(|row| operand(row.to_f32_vec(), Shortcuts::LARGEST_WEIGHT)).collect();
    let outputs = |state: &Vec<f32>| {
        let inputs = operand(state.clone(), Shortcuts::LARGEST_INPUT);
        rows.iter().zip(&linear.bias).map(|(row, bias)| dot(row, &inputs) + bias).collect()
    };
    states.iter().map(outputs).collect()
}

/// To whole numbers of a unit, of which the largest magnitude has `largest`.
fn rounded(row: Vec<f32>, largest: f32) -> Vec<f32> {
    let unit = row.iter().fold(1e-10, |size, value| value.abs().max(size)) / largest;
    row.iter().map(|value| (value / unit).round_ties_even() * unit).collect()
}

fn add_and_normalise(states: States, updates: States, norm: &Norm) -> States {
    let normalise = |(state, update): (Vec<f32>, Vec<f32>)| {
        let sum: Vec<f32> = state.iter().zip(update).map(|(a, b)| a + b).collect();
        let mean = sum.iter().sum::<f32>() / sum.len() as f32;
        let variance = sum.iter().map(|x| (x - mean).powi(2)).sum::<f32>() / sum.len() as f32;
        let deviation = (variance + norm.epsilon).sqrt();
        sum.iter()
            .zip(&norm.gain)
            .zip(&norm.bias)
            .map(|((x, gain), bias)| (x - mean) / deviation * gain + bias)
            .collect()
    };
    states.into_iter().zip(updates).map(normalise).collect()
}

fn softmax(scores: Vec<f32>) -> Vec<f32> {
    let highest = scores.iter().copied().fold(f32::MIN, f32::max);
    let powers: Vec<f32> = scores.iter().map(|score| (score - highest).exp()).collect();
    let total: f32 = powers.iter().sum();
    powers.iter().map(|power| power / total).collect()
}

pub(super) fn gelu(x: f32) -> f32 {
    0.5 * x * (1.0 + libm::erff(x * FRAC_1_SQRT_2))
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
